"""The fixed point of V = stage value of (r + discount P V), for at most one follower.

The follower cannot move the state, so V only adds a number to each row of the leader's payoffs.
The leader thus faces an MDP whose actions are the corners of the follower's regions, and the
stage solver is the improvement step of policy iteration.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm
from time import monotonic

import numpy as np

from ...errors import InputError
from ...exact.rationals import quotients
from ...exact.tables import Vector, dot
from ...model.discounted import EndlessGame, discounted
from ...model.policies import next_states, q_table
from ...model.stages import Profile, Stage, StageAnswer, Ties, payoff, pure
from ..one_follower.commitment import Commitment
from ..variants import StageSolver
from .linear import solve_system
from .mdp import optimal_actions


def solve_endless(
    game: EndlessGame, ties: Ties, within: Fraction, deadline: float | None, solver: StageSolver
) -> tuple[StageAnswer, ...]:
    """Each state's answer. If time runs out they are sound enclosures."""
    step = game.undiscounted
    count, *followers = step.actions
    if len(followers) > 1 or (followers and not step.leader_controller):
        raise InputError(
            "an endless game is solved only for an MDP, or for one follower who cannot move the "
            "state; give this game a `horizon`"
        )
    if followers:
        values = [Fraction(0)] * game.states
    else:
        vector, actions = optimal_actions(game, deadline)
        values = quotients(*vector)
        if actions:
            return tuple(
                [StageAnswer(v, v, True, (pure(a, count),), v) for v, a in zip(values, actions)]
            )
    while True:
        later = discounted(values, game.discount)
        stages = [
            own.with_leader(q_table(step, 0, x, later)) for x, own in enumerate(step.stages[0])
        ]
        answers = [solver(stage, ties, within * (1 - game.discount), deadline) for stage in stages]
        settled = all(a.lower == a.upper == v for a, v in zip(answers, values))
        if settled and all(a.attained for a in answers):
            return tuple(answers)
        if settled or (deadline is not None and monotonic() > deadline):
            return _enclosed(game, values, answers, settled)
        rows = [
            next_states(step, 0, x, _limit(stage, ties, answer))
            for x, (stage, answer) in enumerate(zip(stages, answers))
        ]
        expected = (Fraction(dot(r.numerators, later.numerators), r.scale) for r in rows)
        rewards = [a.lower - e / later.scale for a, e in zip(answers, expected)]
        values = list(chain_values(rows, rewards, game.discount))


def _limit(stage: Stage, ties: Ties, answer: StageAnswer) -> Profile:
    """The leader's commitment that earns the stage's value, or at which it is approached."""
    assert answer.profile
    if answer.earned == answer.lower:
        return answer.profile
    solver = Commitment(stage, ties)
    solver.solve(within=Fraction(1))
    return (solver.limit_mix(),)


def _enclosed(
    game: EndlessGame, values: Sequence[Fraction], answers: Sequence[StageAnswer], settled: bool
) -> tuple[StageAnswer, ...]:
    """The answers, with what their profiles earn for ever, and bounds from the Bellman residual."""
    earned = policy_values(game, [answer.profile or () for answer in answers])
    if settled:
        return tuple(answer._replace(earned=paid) for answer, paid in zip(answers, earned))
    rise = max(a.upper - v for a, v in zip(answers, values)) * game.discount / (1 - game.discount)
    return tuple(
        StageAnswer(paid, answer.upper + rise, None, answer.profile, paid)
        for answer, paid in zip(answers, earned)
    )


def policy_values(
    game: EndlessGame, profiles: Sequence[Profile], player: int = 0
) -> tuple[Fraction, ...]:
    """What the player earns from each state, if each state's profile is played for ever."""
    step = game.undiscounted
    rows = [next_states(step, 0, x, profile) for x, profile in enumerate(profiles)]
    rewards = [payoff(stage.payoffs[player], own) for stage, own in zip(step.stages[0], profiles)]
    return chain_values(rows, rewards, game.discount)


def chain_values(
    rows: Sequence[Vector], rewards: Sequence[Fraction], discount: Fraction
) -> tuple[Fraction, ...]:
    """The solution of V = rewards + discount * rows @ V."""
    (ahead, per), unit = discount.as_integer_ratio(), lcm(*[r.denominator for r in rewards])
    matrix = np.array([row.numerators for row in rows], object) * -ahead
    diagonal = [per * row.scale for row in rows]
    matrix[np.diag_indices(len(rows))] += np.array(diagonal, object)
    sides = [size * n for size, n in zip(diagonal, Vector.of(rewards).over(unit))]
    small = max(diagonal) < 2**62
    values, scale = solve_system(matrix.astype(np.int64) if small else matrix, sides)
    return tuple(quotients(values, scale * unit))
