"""Zero-sum games."""

from collections.abc import Sequence
from fractions import Fraction

from snecheck.verify.commitment.search import maximise
from snecheck.verify.stages import Mix
from snecheck.verify.tables import Vector


def maximin(rows: Sequence[Sequence[int]]) -> tuple[Fraction, Mix]:
    """The most that a mix of the rows guarantees in every column, and such a mix."""
    program = maximise(list(zip(*rows)))
    point = program.point()
    mix = Vector([point.get(a, 0) for a in range(len(rows))], program.determinant)
    return Fraction(program.cost[-1], program.determinant), mix.fractions()
