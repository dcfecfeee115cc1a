"""The exact mix of k rows at which an action ties with k - 1 rivals, and its multipliers."""

from collections.abc import Sequence
from math import gcd, lcm
from operator import mul
from typing import Any

# Over the sum of the first: each row's weight, each rival's multiplier, and the change of the
# weights that puts the action ahead of every rival by 1.
Vertex = tuple[Sequence[int], Sequence[int], Sequence[int]]


def tied_vertex(pays: Sequence[int], scores: Sequence[int]) -> Vertex | None:
    """None, unless every weight and multiplier is positive, so that no other mix pays as much.

    `scores` has k payoffs of the follower for each row in turn, with the action's first.
    """
    solve = _on_two if len(pays) == 2 else _on_three if len(pays) == 3 else _on_many
    vertex = solve(pays, scores)
    return vertex if vertex and min(vertex[0]) > 0 < min(vertex[1]) else None


def _on_two(pays: Sequence[int], scores: Sequence[int]) -> Vertex:
    own, rival, next_own, next_rival = scores
    first, second, loss = own - rival, next_own - next_rival, pays[0] - pays[1]
    if first < second:
        return (second, -first), (loss,), (-1, 1)
    return (-second, first), (-loss,), (1, -1)


def _on_three(pays: Sequence[int], scores: Sequence[int]) -> Vertex:
    """By Cramer's rule, on the margins u and v over the two rivals."""
    own0, first0, second0, own1, first1, second1, own2, first2, second2 = scores
    u0, u1, u2 = own0 - first0, own1 - first1, own2 - first2
    v0, v1, v2 = own0 - second0, own1 - second1, own2 - second2
    weights = u1 * v2 - u2 * v1, u2 * v0 - u0 * v2, u0 * v1 - u1 * v0
    if weights[0] < 0:  # the determinant is, and the rest is linear in the margins
        weights = -weights[0], -weights[1], -weights[2]
        u0, u1, u2, v0, v1, v2 = -u0, -u1, -u2, -v0, -v1, -v2
    loss1, loss2 = pays[0] - pays[1], pays[0] - pays[2]
    prices = loss1 * (v2 - v0) - loss2 * (v1 - v0), loss2 * (u1 - u0) - loss1 * (u2 - u0)
    gap0, gap1, gap2 = v0 - u0, v1 - u1, v2 - u2
    return weights, prices, (gap1 - gap2, gap2 - gap0, gap0 - gap1)


def _on_many(pays: Sequence[int], scores: Sequence[int]) -> Vertex | None:
    """Each row is cut to lowest terms, or its length would be that of all the denominators."""
    from flint import fmpz_mat

    count = len(pays)
    rows = [scores[first : first + count] for first in range(0, len(scores), count)]
    factors = [gcd(*row) or 1 for row in rows]
    unit = lcm(*factors)
    masses, entries = [unit // factor for factor in factors], []
    for row, factor, mass in zip(rows, factors, masses):
        entries.append(mass)
        for score in row[1:]:
            entries.append((row[0] - score) // factor)
    square: Any = fmpz_mat(count, count, entries)
    sides = fmpz_mat(count, 2, [unit, 0] + [0, 1] * (count - 1))
    try:
        primal, below = square.transpose().solve(sides).numer_denom()
    except ZeroDivisionError:
        return None
    dual, under = square.solve(fmpz_mat(count, 1, [*map(mul, pays, masses)])).numer_denom()
    common = below.lcm(under)
    both = [*map(int, (primal * (common // below)).entries())]
    prices = [*map(int, (dual * (-common // under)).entries()[1:])]
    return [*map(mul, both[::2], masses)], prices, [*map(mul, both[1::2], masses)]
