"""Lazy exactness: floats propose a vertex, and only the entries that define it become exact.

The vertex is solved in integers. Every other row and action is then ruled out by an inequality in
floats that holds with room for all rounding. Where one has no such room, as at a tie, this gives
no answer, and the exact search takes over.

The room: each float is within `rounding * size` of its exact entry. With n actions of both players
together, a sum has at most n terms, so its arithmetic is off by less than (n + 4) 2^-53 times the
sum of their magnitudes. `FloatGame` allows over twice both. Tables of an extreme size are left out
and multipliers are capped, so nothing overflows, and what underflows is far below that room.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import chain
from math import hypot, inf

from ...errors import OutOfTimeError
from ...exact.plain_matrices import FloatTable
from ...exact.tables import Table, dot, mix_rows
from ...model.stages import Stage, StageAnswer, Ties, pure
from .float_search import (
    BATCHED_ACTIONS,
    HEAVIEST,
    OPPOSED,
    ZERO_SUM,
    FloatGame,
    FloatMultipliers,
    alignment,
)
from .pessimism import shortening
from .vertex import tied_vertex

SMALLEST, LARGEST = 2.0**-200, 2.0**200  # the sizes of tables that are computed with in floats
_ZERO = Fraction(0)


def solve_lazily(
    stage: Stage, ties: Ties, within: Fraction, deadline: float | None
) -> StageAnswer | None:
    """The exact answer, if floats would find it sooner, and it is clear of every tie."""
    (size, width), (leader, follower), unit = stage.actions, stage.payoffs, 1
    try:
        if isinstance(leader, FloatTable) and isinstance(follower, FloatTable):
            opposed = False
        elif _worth_rounding(leader, follower, min(size, width)):
            opposed = not (isinstance(leader, FloatTable) or isinstance(follower, FloatTable))
            (leader, unit), (follower, _) = _in_floats(leader), _in_floats(follower)
        else:
            return None
        if not (SMALLEST < leader.size < LARGEST and SMALLEST < follower.size < LARGEST):
            return None
        game = FloatGame(leader, follower, size, width)
        ceilings, action = _propose(game, opposed, deadline)
        if action is None or len(game.support) != 1 + len(game.rivals):
            return None
        if len(game.support) == 1:
            return _confirm_pure(game, ceilings, action, unit)
        return _confirm_mixed(game, ceilings, action, unit, ties, within)
    except (ArithmeticError, OutOfTimeError):
        return None


def _worth_rounding(leader: Table, follower: Table, actions: int) -> bool:
    """On integers alone the exact search is the quicker, unless opposed interests make it long."""
    if isinstance(leader, FloatTable):
        return not follower.wide
    if isinstance(follower, FloatTable):
        return not leader.wide
    if actions < BATCHED_ACTIONS or leader.wide or follower.wide:
        return False
    return ZERO_SUM < alignment(leader.integers[0], follower.integers[0]) < OPPOSED


def _in_floats(table: Table) -> tuple[FloatTable, int]:
    """The table times a whole number, and that number. Numerators round as they are used."""
    if isinstance(table, FloatTable):
        return table, 1
    rows, scale = table.integers
    return FloatTable(rows, hypot(*chain(*rows))), scale


def _propose(
    game: FloatGame, opposed: bool, deadline: float | None
) -> tuple[list[float], int | None]:
    """A sure upper bound on each action's program, and the action that seems best."""
    if not opposed:
        if game.leader.array is None:
            ceilings = list(map(max, game.gains))
        else:
            from .float_ceilings import after_one_step

            ceilings = after_one_step(game)
        action = game.search(ceilings, deadline)
        if action is not None or not game.large or game.alignment < ZERO_SUM:
            return ceilings, action
    from .float_ceilings import after_all_steps

    return after_all_steps(game, deadline)


def _confirm_pure(
    game: FloatGame, ceilings: list[float], action: int, unit: int
) -> StageAnswer | None:
    """Floats are ordered as their entries are, so comparing two of them needs no room."""
    (a,) = game.support
    best, scores = game.gains[action][a], game.follower.rows[a]
    if scores[action] < max(scores) or scores.count(scores[action]) > 1:
        return None
    if not _none_beats(game, ceilings, best, best - game.gain_error):
        return None
    pay, scale = game.leader.ratio(best)
    value, profile = Fraction(pay, scale * unit), (pure(a, game.size), pure(action, game.width))
    return StageAnswer(value, value, True, profile, value)


def _confirm_mixed(
    game: FloatGame, ceilings: list[float], action: int, unit: int, ties: Ties, within: Fraction
) -> StageAnswer | None:
    """A rival ties at the only optimum and pays less, so under pessimistic ties it is missed."""
    support, tied = game.support, [action, *game.rivals]
    gains, rows, floats, scores = game.gains[action], game.follower.rows, [], []
    for a in support:
        floats.append(gains[a])
        for b in tied:
            scores.append(rows[a][b])
    pays, scale = game.leader.numerators(floats)
    tied_scores, follower_scale = game.follower.numerators(scores)
    if not (vertex := tied_vertex(pays, tied_scores)):
        return None
    point, prices, direction = vertex
    total, pay, multipliers = sum(point), dot(point, pays), []
    for j, rival in enumerate(game.rivals):
        price = prices[j] * follower_scale / (total * scale)
        multipliers.append((price, game.follower.difference(action, rival)))
    limit = pay / (total * scale) - game.gain_error
    ceilings[action] = -inf  # its multipliers are exact ones, rounded: the support is settled
    if not (
        _below(game, action, multipliers, limit, support)
        and _none_beats(game, ceilings, limit, limit)
        and _only(game, tied, point, total)
    ):
        return None
    value = earned = Fraction(pay, total * scale * unit)
    if ties == "pessimistic":
        loss = -dot(direction, pays)
        power = shortening(zip(point, direction), loss, within, total * scale * unit)
        point, total = [z * power + step for z, step in zip(point, direction)], total * power
        earned = Fraction(pay * power - loss, total * scale * unit)
        if not _only(game, tied, point, total):
            return None
    mix = [_ZERO] * game.size
    for i, weight in enumerate(point):
        mix[support[i]] = Fraction(weight, total)
    profile = tuple(mix), pure(action, game.width)
    return StageAnswer(value, value, ties == "optimistic", profile, earned)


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
