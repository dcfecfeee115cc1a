"""Transition probabilities and their linear structure, validated."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import chain
from math import gcd, prod
from typing import Any, NamedTuple

from ..errors import InputError
from ..exact.arrays import index_text, is_plain_array, nest, read_array, read_vectors, shape_of
from ..exact.rationals import MANY, Exact, brief, decimal
from ..exact.tables import Table, Vector
from .stages import Mix

ROUNDING = Fraction(1, 10**6)
ROUNDED_DECIMALS = range(3, 19)  # a row with fewer decimals is more likely wrong than rounded

Moves = tuple[tuple[Table, ...], ...]
Vectors = tuple[tuple[tuple[Fraction, ...], ...], ...]


class Linear(NamedTuple):
    """P_h(x'|x,a) = <features[x][a], measures[h][x']>, exactly or only up to rounding."""

    features: Vectors
    measures: Vectors
    exact: bool = True


def read_distributions(
    data: Any, shape: Sequence[int], place: str, notes: list[str]
) -> list[tuple[int, ...]]:
    """Each row along the last axis, as weights: a probability is its weight over the row's sum."""
    rows, rescaled = [], []
    for position, (weights, scale) in enumerate(read_vectors(data, shape, place)):
        total = sum(weights)
        if total != scale or min(weights) < 0:
            where = place + index_text(position, shape[:-1])
            if min(weights) < 0:
                least = brief(Fraction(min(weights), scale))
                raise InputError(f"{where}: the probability {least} is negative")
            if not _misses_by_rounding(weights, scale):
                raise InputError(
                    f"{where}: the row sums to {brief(Fraction(total, scale))}, not 1; "
                    'if it was rounded, write fractions such as "1/3"'
                )
            rescaled.append(where)
        rows.append(tuple(weights))
    if rescaled:
        others = f" and {len(rescaled) - 1} more rows" if rescaled[1:] else ""
        notes.append(f"{rescaled[0]}{others}: misses 1 by rounding, so divided by the sum")
    return rows


def _misses_by_rounding(weights: Sequence[int], scale: int) -> bool:
    """Whether the sum is within ROUNDING of 1, or half a last digit for each non-zero entry."""
    miss = Fraction(abs(sum(weights) - scale), scale)
    if miss <= ROUNDING:
        return True
    denominator = scale // gcd(scale, *weights)
    decimals = next((d for d in range(ROUNDED_DECIMALS.stop) if 10**d % denominator == 0), 0)
    return decimals in ROUNDED_DECIMALS and 2 * miss * 10**decimals <= sum(map(bool, weights))


def mix_of(weights: Sequence[int]) -> Mix:
    """The weights divided by their sum."""
    return Vector(weights, sum(weights)).fractions()


def table_of_weights(rows: Sequence[Sequence[int]]) -> Table:
    """Each row divided by its sum."""
    factors, scale = Vector.of_ratios([(1, sum(row)) for row in rows])
    return Table(tuple(tuple([f * n for n in row]) for f, row in zip(factors, rows)), scale)


def read_moves(data: Any, grid: Sequence[int], actions: Sequence[int], notes: list[str]) -> Moves:
    """`grid` is (H, S), or (S,) for the one step of a stationary game."""
    depth, states = len(shape_of(data, "transitions")), grid[-1]
    if depth - len(grid) - 1 not in (1, len(actions)):
        stage = "[h][x]" if len(grid) == 2 else "[x]"
        raise InputError(
            f"transitions: expected {stage}[a][x'] or {stage}[a][b1]...[x'], found {depth} axes"
        )
    movers = actions[: depth - len(grid) - 1]
    shape = (*grid, *movers, states)
    if len(movers) == 1 and prod(shape) >= MANY and _is_float_array(data, shape):
        from .grid_moves import grid_tables

        if tables := grid_tables(data):
            moves: Moves = nest(tables, (-1, states))
            return moves
    rows = read_distributions(data, shape, "transitions", notes)
    return moves_of_weights(rows, prod(grid[:-1]), states, prod(movers[1:]))


def _is_float_array(data: Any, shape: Sequence[int]) -> bool:
    return is_plain_array(data) and data.shape == shape and data.dtype.char == "d"


def moves_of_weights(
    rows: Sequence[Sequence[int]], horizon: int, states: int, replies: int
) -> Moves:
    """Rows in the order [h][x][a][b]. The b axis is dropped if it makes no difference."""
    if replies > 1 and all(
        n * total == m * sum(rows[i - i % replies])
        for i, row in enumerate(rows)
        if i % replies
        for total in [sum(row)]
        for n, m in zip(rows[i - i % replies], row)
    ):
        rows = rows[::replies]
    stages = nest(rows, (-1, len(rows) // (horizon * states)))
    moves: Moves = nest([table_of_weights(stage) for stage in stages], (horizon, states))
    return moves


def read_linear(
    features: Any, measures: Any, moves: Moves, grid: Sequence[int], actions: int, notes: list[str]
) -> Linear | None:
    if features is None:
        if measures is not None:
            raise InputError("measures: given without features")
        return None
    shape = shape_of(features, "features")
    if len(shape) != 3:
        raise InputError(f"features: expected [x][a][d], found the shape {list(shape)}")
    if len(moves[0][0].integers[0]) != actions:
        raise InputError("features: cannot give transitions that depend on the followers' actions")
    phi = read_array(features, (grid[-1], actions, shape[2]), "features")
    design = Table.of(chain(*phi))
    if measures is None:
        measures, grid = _shortest_measures(design, moves), (len(moves), grid[-1])
    mu = read_array(measures, (*grid, shape[2]), "measures")
    if len(grid) == 1:
        mu = (mu,)
    miss, where = _largest_miss(design, mu, moves)
    if miss > ROUNDING:
        raise InputError(f"features: they miss transitions{where} by {decimal(miss, 3)}")
    if miss:
        notes.append(f"features: they give the transitions only to within {decimal(miss, 3)}")
    return Linear(phi, mu, exact=not miss)


def _largest_miss(design: Table, measures: Vectors, moves: Moves) -> tuple[Exact, str]:
    miss: Exact = 0
    where = ""
    for h, step in enumerate(moves):
        rows = [(row, table.integers[1]) for table in step for row in table.integers[0]]
        for following, measure in enumerate(measures[h]):
            implied, scale = design.times(Vector.of(measure))
            for i, (row, total) in enumerate(rows):
                off = abs(implied[i] * total - row[following] * scale)
                if off and (size := Fraction(off, total * scale)) > miss:
                    x, a = divmod(i, len(rows) // len(step))
                    miss, where = size, f"[{h}][{x}][{a}][{following}]"
    return miss, where


def _shortest_measures(design: Table, moves: Moves) -> list[list[list[Fraction]]]:
    """The least-squares fit of least norm: if any measures meet a norm bound, these do."""
    from flint import fmpq_mat

    from ..exact.algebraic import fraction, matrix

    phi = matrix(design.entries)
    echelon, rank = phi.rref()
    if rank == 0:
        raise InputError("features: all are zero, so they cannot give the transitions")
    basis = fmpq_mat(echelon.tolist()[:rank]).transpose()
    reduced = (phi * basis).transpose()
    inverse = basis * (reduced * reduced.transpose()).solve(reduced)
    fits = (inverse * matrix(row for table in step for row in table.entries) for step in moves)
    return [[[*map(fraction, row)] for row in fit.transpose().tolist()] for fit in fits]
