"""Confirm a vertex that floats propose. Only the entries that define it become exact.

The vertex is solved in integers. Every other row and action is then ruled out by an inequality in
floats that holds with room for all rounding. Where one has no such room, as at a tie, there is
no answer.

The room: each float is within `rounding * size` of its exact entry. With n actions of both players
together, a sum has at most n terms, so its arithmetic is off by less than (n + 4) 2^-53 times the
sum of their magnitudes. `FloatGame` allows over twice both. Tables of an extreme size are left out
and multipliers are capped, so nothing overflows, and what underflows is far below that room.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import inf

from ...exact.tables import dot, mix_rows
from ...model.stages import StageAnswer, Ties, pure
from .float_search import HEAVIEST, FloatGame, FloatMultipliers
from .pessimism import shortening
from .vertex import tied_vertex

_ZERO = Fraction(0)


def confirm_pure(
    game: FloatGame, ceilings: list[float], action: int, unit: int
) -> StageAnswer | None:
    """Floats are ordered as their entries are, so comparing two of them needs no room."""
    (a,) = game.support
    best, scores = game.gains[action][a], game.follower.rows[a]
    if scores[action] < max(scores) or scores.count(scores[action]) > 1:
        return None
    saddle = game.zero_sum and best == max(game.gains[action])
    if not (saddle or _none_beats(game, ceilings, best, best - game.gain_error)):
        return None
    return even_answer(game, game.support, action, unit)


def even_answer(game: FloatGame, rows: list[int], action: int, unit: int) -> StageAnswer:
    """The answer if an even mix of these rows is optimal. The action pays the same in each."""
    pay, scale = game.leader.ratio(game.gains[action][rows[0]])
    value, mix = Fraction(pay, scale * unit), pure(rows[0], game.size)
    if len(rows) > 1:
        mix = tuple([Fraction(a in rows, len(rows)) for a in range(game.size)])
    return StageAnswer(value, value, True, (mix, pure(action, game.width)), value)


def best_of_tied(game: FloatGame, tied: list[int]) -> int | None:
    """The first of these actions that pays most at the vertex where they tie."""
    count = len(tied)
    pays, _ = game.leader.numerators([game.gains[b][a] for b in tied for a in game.support])
    if not (vertex := tied_vertex(pays[:count], _scores(game, tied)[0])):
        return None
    paid = {b: dot(vertex[0], pays[i * count : (i + 1) * count]) for i, b in enumerate(tied)}
    action = max(sorted(tied), key=paid.__getitem__)
    game.rivals, game.level = [b for b in tied if b != action], len(set(paid.values())) == 1
    return action


def _scores(game: FloatGame, tied: list[int]) -> tuple[Sequence[int], int]:
    rows, scores = game.follower.rows, []
    for a in game.support:
        for b in tied:
            scores.append(rows[a][b])
    return game.follower.numerators(scores)


def confirm_mixed(
    game: FloatGame, ceilings: list[float], action: int, unit: int, ties: Ties, within: Fraction
) -> StageAnswer | None:
    """Under pessimistic ties the value is missed, unless the tied actions are `level`.

    That is because the optimum is the only one, and some rival that ties there pays less.
    """
    support, tied = game.support, [action, *game.rivals]
    gains, floats = game.gains[action], []
    for a in support:
        floats.append(gains[a])
    pays, scale = game.leader.numerators(floats)
    tied_scores, follower_scale = _scores(game, tied)
    if not (vertex := tied_vertex(pays, tied_scores)):
        return None
    point, prices, direction = vertex
    total, pay, multipliers = sum(point), dot(point, pays), []
    for j, rival in enumerate(game.rivals):
        price = prices[j] * follower_scale / (total * scale)
        multipliers.append((price, game.follower.difference(action, rival)))
    limit = pay / (total * scale) - game.gain_error
    ceilings[action] = -inf  # its multipliers are exact ones, rounded: the support is settled
    # In a zero-sum game, multipliers of sum at most 1 are a mix that holds every program down.
    saddle = game.zero_sum and sum(prices) * follower_scale <= total * scale
    if not (
        _below(game, action, multipliers, limit, support)
        and (saddle or _none_beats(game, ceilings, limit, limit))
        and _only(game, tied, point, total)
    ):
        return None
    value = earned = Fraction(pay, total * scale * unit)
    attained = ties == "optimistic" or game.level
    if not attained:
        loss = -dot(direction, pays)
        power = shortening(zip(point, direction), loss, within, total * scale * unit)
        point, total = [z * power + step for z, step in zip(point, direction)], total * power
        earned = Fraction(pay * power - loss, total * scale * unit)
        if not _only(game, tied, point, total):
            return None
    mix = [_ZERO] * game.size
    for i, weight in enumerate(point):
        mix[support[i]] = Fraction(weight, total)
    profile = tuple(mix), pure(min(tied) if game.level else action, game.width)
    return StageAnswer(value, value, attained, profile, earned)


def _none_beats(game: FloatGame, ceilings: list[float], level: float, limit: float) -> bool:
    """Whether each program has a ceiling of at most `level`, or multipliers that beat `limit`."""
    for action, ceiling in enumerate(ceilings):
        if ceiling > level and not _below(
            game, action, game.multipliers.get(action, ()), limit, ()
        ):
            return False
    return True


def _below(
    game: FloatGame, action: int, multipliers: FloatMultipliers, limit: float, spared: Sequence[int]
) -> bool:
    """Whether gains + y . margins is surely below the limit in every row but the spared."""
    row, mass = [*game.gains[action]], 0.0
    for y, margins in multipliers:
        if y > 0:
            for a, margin in enumerate(margins):
                row[a] += y * margin
            mass += y
    for a in spared:
        row[a] = -inf
    return mass < HEAVIEST and bool(max(row) < limit - mass * game.margin_error)


def _only(game: FloatGame, tied: list[int], point: Sequence[int], total: int) -> bool:
    """Whether, at this point of the support, the first of these actions beats all but them."""
    weights = {}
    for i, weight in enumerate(point):
        weights[game.support[i]] = weight / total
    scores = mix_rows(weights, game.follower.rows)
    limit = scores[tied[0]] - game.margin_error
    for b in tied:
        scores[b] = -inf
    return max(scores) < limit
