"""Stage solvers for other rules: a pure commitment, and a far-sighted opponent."""

from collections.abc import Callable
from fractions import Fraction
from time import monotonic

from ..errors import InputError
from ..exact.rationals import texts
from ..exact.tables import Table
from ..model.game import Game
from ..model.stages import Stage, StageAnswer, Ties, payoff, pure
from .one_follower.commitment import solve_one_follower
from .replies import reply, without_bystanders

StageSolver = Callable[[Stage, Ties, Fraction, float | None], StageAnswer]


def solve_pure(stage: Stage, ties: Ties, within: Fraction, deadline: float | None) -> StageAnswer:
    """The best single action, and the first of several such."""
    count = stage.actions[0]
    answers = [_committed(stage, a, ties, within, deadline) for a in range(count)]
    a = max(range(count), key=lambda a: (answers[a].lower, answers[a].profile is not None))
    best, upper = answers[a], max(answer.upper for answer in answers)
    described = best.algebraic_policy
    return best._replace(
        upper=upper,
        attained=True if best.profile or described else None,
        profile=best.profile and (pure(a, count), *best.profile[1:]),
        minimal_polynomial=None,
        algebraic_policy=described and described | {"commitment": texts(pure(a, count))},
    )


def only_action(stage: Stage, action: int) -> Stage:
    """The stage in which the leader has no other action."""
    rows = [table.vectors[action] for table in stage.payoffs]
    tables = [Table((tuple(row.numerators),), row.scale) for row in rows]
    return Stage((1, *stage.actions[1:]), tuple(tables))


def _committed(
    stage: Stage, action: int, ties: Ties, within: Fraction, deadline: float | None
) -> StageAnswer:
    row, players = only_action(stage, action), without_bystanders(stage).actions
    quick = len(players) == 3 and max(players[1:]) <= 8 and (not deadline or monotonic() < deadline)
    if len(players) < 3 or quick:
        profile = pure(0, 1), *reply(row, pure(0, 1), ties)
        value = payoff(row.payoffs[0], profile)
        return StageAnswer(value, value, True, profile, value)
    from .followers.optimum import solve_followers

    return solve_followers(row, ties, within, deadline)


def solve_minimax(
    stage: Stage, ties: Ties, within: Fraction, deadline: float | None
) -> StageAnswer:
    """The follower holds the leader's payoff down. Both players get a minimax strategy."""
    stage = opposed(stage)
    answer = solve_one_follower(stage, "optimistic", within, deadline)
    rows, scale = stage.payoffs[1].integers
    swapped = Stage(stage.actions[::-1], (Table(tuple(zip(*rows)), scale),))
    counter = solve_one_follower(opposed(swapped), "optimistic", within, deadline)
    if answer.profile and counter.profile and counter.lower == -answer.lower:
        return answer._replace(profile=(answer.profile[0], counter.profile[0]))
    return answer


def solve_pure_minimax(
    stage: Stage, ties: Ties, within: Fraction, deadline: float | None
) -> StageAnswer:
    return solve_pure(opposed(stage), ties, within, deadline)


def opposed(stage: Stage) -> Stage:
    """The stage in which the follower loses what the leader gains."""
    rows, scale = stage.payoffs[0].integers
    negated = Table(tuple([tuple([-n for n in row]) for row in rows]), scale)
    return Stage(stage.actions, (stage.payoffs[0], negated))


def require_zero_sum(game: Game) -> None:
    """A sum that depends on the step alone will do, as no player can change it."""
    if game.followers != 1:
        raise InputError(f"follower: far-sighted needs one follower, found {game.followers}")
    for h, step in enumerate(game.stages):
        sums: set[Fraction] = set()
        for x, stage in enumerate(step):
            (own, scale), (other, unit) = (table.integers for table in stage.payoffs)
            totals = {m * unit + n * scale for rows in zip(own, other) for m, n in zip(*rows)}
            sums.update(Fraction(total, scale * unit) for total in totals)
            if len(sums) > 1:
                same = "; it cannot move the state, so the default is right for it too"
                raise InputError(
                    "follower: far-sighted needs a zero-sum game, as backward induction does not "
                    f"give the value of a general-sum one, and the rewards' sum varies in step "
                    f"{h}, state {x}{same * (game.leader_controller or game.horizon == 1)}"
                )
