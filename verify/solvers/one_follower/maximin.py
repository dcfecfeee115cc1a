"""Zero-sum games."""

from collections.abc import Sequence
from fractions import Fraction

from ...exact.tables import Vector
from ...model.stages import Mix
from .best_first import maximise


def maximin(rows: Sequence[Sequence[int]]) -> tuple[Fraction, Mix]:
    """The most that a mix of the rows guarantees in every column, and such a mix."""
    program = maximise(list(zip(*rows)))
    point = program.point
    mix = Vector([point.get(a, 0) for a in range(len(rows))], program.determinant)
    return Fraction(program.bound, program.determinant), mix.fractions()
