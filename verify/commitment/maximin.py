"""Zero-sum games."""

from collections.abc import Sequence
from fractions import Fraction

from snecheck.verify.commitment.search import maximise
from snecheck.verify.commitment.simplex import Weights
from snecheck.verify.stages import Mix
from snecheck.verify.tables import Vector


def maximin(rows: Sequence[Sequence[int]], deadline: float | None = None) -> tuple[Fraction, Mix]:
    """The most that a mix of the rows guarantees in every column, and such a mix."""
    return saddle(rows, deadline)[:2]


def saddle(
    rows: Sequence[Sequence[int]], deadline: float | None = None
) -> tuple[Fraction, Mix, Mix]:
    """The value, and a vertex of each player's optimal mixes: the rows' and the columns'."""
    program = maximise(list(zip(*rows)), deadline=deadline)

    def mix(weights: Weights, count: int) -> Mix:
        return Vector([weights.get(i, 0) for i in range(count)], program.determinant).fractions()

    return (
        Fraction(program.cost[-1], program.determinant),
        mix(program.point(), len(rows)),
        mix(program.multipliers().objectives, len(rows[0])),
    )
