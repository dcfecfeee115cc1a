"""Every extreme equilibrium of a two-player game, degenerate or not."""

from collections.abc import Sequence
from functools import reduce
from itertools import chain
from operator import or_

from ...exact.cones import MANY_RAYS, extreme_rays, holders, members
from ...model.dynamics import mix_of
from ...model.stages import Mix

Rows = Sequence[Sequence[int]]
Weights = tuple[int, ...]  # a mix, up to scale
Vertex = tuple[Weights, int, int]


def extreme_equilibria(row_payoffs: Rows, column_payoffs: Rows) -> list[tuple[Mix, Mix]]:
    """Both tables are [row][column]. Mixes that favour low-numbered actions come first."""
    pairs = equilibrium_weights(row_payoffs, column_payoffs)
    return sorted([(mix_of(rows), mix_of(columns)) for rows, columns in pairs], reverse=True)


def equilibrium_weights(row_payoffs: Rows, column_payoffs: Rows) -> list[tuple[Weights, Weights]]:
    """The completely labelled pairs of vertices of the two best-response polytopes."""
    if len(row_payoffs) > 3:
        rows, columns = _undominated(row_payoffs, column_payoffs)
        tables = ([[t[i][j] for j in columns] for i in rows] for t in (row_payoffs, column_payoffs))
        return [
            (_spread(y, rows, len(row_payoffs)), _spread(z, columns, len(row_payoffs[0])))
            for y, z in _complementary(*tables)
        ]
    return _complementary(row_payoffs, column_payoffs)


def _undominated(row_payoffs: Rows, column_payoffs: Rows) -> tuple[list[int], list[int]]:
    """What is left after removing strictly dominated actions, again and again."""

    def survivors(payoffs: Rows, own: list[int], theirs: list[int]) -> list[int]:
        return [
            i
            for i in own
            if not any(all(payoffs[i][j] < payoffs[k][j] for j in theirs) for k in own)
        ]

    transposed = [*zip(*column_payoffs)]
    left = [*range(len(row_payoffs))], [*range(len(transposed))]
    while left != (fewer := (survivors(row_payoffs, *left), survivors(transposed, *left[::-1]))):
        left = fewer
    return left


def _spread(weights: Weights, actions: list[int], count: int) -> Weights:
    by_action = dict(zip(actions, weights))
    return tuple([by_action.get(action, 0) for action in range(count)])


def _complementary(row_payoffs: Rows, column_payoffs: Rows) -> list[tuple[Weights, Weights]]:
    against_rows = _vertices(list(zip(*column_payoffs)))
    if len(against_rows) >= MANY_RAYS:
        return _paired_by_index(against_rows, _vertices(row_payoffs))
    return [
        (rows, columns)
        for columns, used_columns, worse_rows in _vertices(row_payoffs)
        for rows, used_rows, worse_columns in against_rows
        if not (used_rows & worse_rows or used_columns & worse_columns)
    ]


def _paired_by_index(
    against_rows: Sequence[Vertex], against_columns: Sequence[Vertex]
) -> list[tuple[Weights, Weights]]:
    """The same pairs, without trying each."""
    mixes, supports, beaten = zip(*against_rows)
    using, beating = holders(supports, len(mixes[0])), holders(beaten, len(against_columns[0][0]))
    pairs = []
    for columns, used_columns, worse_rows in against_columns:
        clashes = [using[a] for a in members(worse_rows)]
        clashes += [beating[b] for b in members(used_columns)]
        partners = (1 << len(mixes)) - 1 & ~reduce(or_, clashes)
        pairs += [(mixes[i], columns) for i in members(partners)]
    return pairs


def _vertices(payoffs: Rows) -> list[Vertex]:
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
