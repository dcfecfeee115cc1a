"""Every extreme equilibrium of a two-player game, degenerate or not."""

from collections.abc import Sequence
from itertools import chain

from snecheck.verify.cones import extreme_rays
from snecheck.verify.stages import Mix
from snecheck.verify.tables import Vector

Rows = Sequence[Sequence[int]]
Weights = tuple[int, ...]  # a mix, up to scale


def extreme_equilibria(row_payoffs: Rows, column_payoffs: Rows) -> list[tuple[Mix, Mix]]:
    """Both tables are [row][column]. Mixes that favour low-numbered actions come first."""
    pairs = equilibrium_weights(row_payoffs, column_payoffs)
    return sorted([(mix_of(rows), mix_of(columns)) for rows, columns in pairs], reverse=True)


def equilibrium_weights(row_payoffs: Rows, column_payoffs: Rows) -> list[tuple[Weights, Weights]]:
    """The completely labelled pairs of vertices of the two best-response polytopes."""
    against_rows = _vertices(list(zip(*column_payoffs)))
    return [
        (rows, columns)
        for columns, used_columns, worse_rows in _vertices(row_payoffs)
        for rows, used_rows, worse_columns in against_rows
        if not (used_rows & worse_rows or used_columns & worse_columns)
    ]


def mix_of(weights: Sequence[int]) -> Mix:
    return Vector(weights, sum(weights)).fractions()


def _vertices(payoffs: Rows) -> list[tuple[Weights, int, int]]:
    """Mixes over the columns, each with the bits of its support and of the rows that do worse."""
    count, floor = len(payoffs[0]), min(chain(*payoffs)) - 1
    # The last coordinate is the best row's payoff above the floor, so it is never 0.
    rays = extreme_rays(count + 1, [[*[floor - n for n in row], 1] for row in payoffs])
    columns, rows = (1 << count) - 1, (1 << len(payoffs)) - 1
    return [
        (direction[:-1], columns & ~tight, rows & ~(tight >> count + 1))
        for direction, tight in rays
        if columns & ~tight
    ]
