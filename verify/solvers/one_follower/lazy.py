"""Lazy exactness: floats propose the answer and it is confirmed, or the exact search takes over."""

from fractions import Fraction
from itertools import chain
from math import hypot

from ...errors import OutOfTimeError
from ...exact.plain_matrices import FloatTable
from ...exact.tables import Table
from ...model.stages import Stage, StageAnswer, Ties
from .confirmation import best_of_tied, confirm_mixed, confirm_pure, even_answer
from .float_search import BATCHED_ACTIONS, CLOSE, OPPOSED, ZERO_SUM, FloatGame, alignment
from .obvious import at_ceiling

SMALLEST, LARGEST = 2.0**-200, 2.0**200  # the sizes of tables that are computed with in floats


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
        action: int | None
        if opposed or (game.zero_sum and game.worth_numpy):
            ceilings, action = _propose_on_numpy(game, deadline)
        else:
            ceilings = _first_ceilings(game)
            if found := at_ceiling(game.gains, ceilings, follower.rows, ties == "pessimistic"):
                return even_answer(game, *found, unit)
            action = game.search(ceilings, deadline)
            if action is None and game.large and game.alignment > ZERO_SUM:
                ceilings, action = _propose_on_numpy(game, deadline)
        answer = _confirmed(game, ceilings, action, unit, ties, within)
        if answer or not game.worth_numpy:
            return answer
        if max(leader.rounding, follower.rounding) > FloatTable.rounding and unit == 1:
            finer = Stage(stage.actions, (leader.refined(), follower.refined()))
            return solve_lazily(finer, ties, within, deadline)
        if game.align() < CLOSE:
            return _confirmed(game, *_propose_at_saddle(game, deadline), unit, ties, within)
        return None
    except (ArithmeticError, OutOfTimeError):
        return None


def _confirmed(
    game: FloatGame,
    ceilings: list[float],
    action: int | None,
    unit: int,
    ties: Ties,
    within: Fraction,
) -> StageAnswer | None:
    if action is None or len(game.support) != 1 + len(game.rivals):
        return None
    if len(game.support) == 1:
        return confirm_pure(game, ceilings, action, unit)
    return confirm_mixed(game, ceilings, action, unit, ties, within)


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


def _first_ceilings(game: FloatGame) -> list[float]:
    """A sure upper bound on each action's program."""
    if game.leader.array is None:
        return list(map(max, game.gains))
    from .float_ceilings import after_one_step

    return after_one_step(game)


def _propose_on_numpy(game: FloatGame, deadline: float | None) -> tuple[list[float], int]:
    from .float_ceilings import after_all_steps, at_saddle

    return (at_saddle if game.zero_sum else after_all_steps)(game, deadline)


def _propose_at_saddle(game: FloatGame, deadline: float | None) -> tuple[list[float], int | None]:
    from .float_ceilings import around_saddle, at_saddle

    tied = [at_saddle(game, deadline)[1], *game.rivals]
    if len(tied) != len(game.support) or not (ceilings := around_saddle(game, tied)):
        return [], None
    return ceilings, best_of_tied(game, tied) if game.rivals else tied[0]
