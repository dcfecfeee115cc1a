"""The known faults of planners, and how to tell each from its answers."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from math import ceil, log

import numpy as np

from snecheck.guard.guard_case import Array
from snecheck.guard.planners.mdp_case import MDPCase
from snecheck.guard.planners.planner_answers import PlannerAnswer
from snecheck.guard.trials import Attempt, Flaw, Suspect, Trial

PLANNER_FAULTS = {
    "tie-cycle": "policy iteration switches between tied actions for ever",
    "future-ignored": "it picks the action with the best immediate reward",
    "reward-discounted": "the first reward is discounted too",
    "minimises": "it takes rewards for costs, or costs for rewards",
    "axes-swapped": "the transitions are read as [a][x][x']",
    "max-from-zero": "a maximum starts from 0, so no value is negative",
    "stops-early": "value iteration stops before it has converged",
}
MAX_SWEEPS = 20_000

Variant = Callable[[PlannerAnswer, MDPCase, float], bool]  # whether it gives that answer


def planner_suspects(attempt: Attempt, sign: int) -> list[Suspect]:
    def cycles(trial: Trial) -> bool:
        return trial.symptom == "hung" and attempt(trial.case.nudged(0)).passed

    def fits(variant: Variant, trial: Trial) -> bool:
        try:
            answer = PlannerAnswer.read(trial.case, trial.call.answer, trial.tolerance, sign)
        except Flaw:
            return False
        return variant(answer, trial.case, trial.tolerance)

    variants: dict[str, Variant] = {
        "future-ignored": _greedy,
        "reward-discounted": _discounted_at_once,
        "minimises": _minimising,
        "axes-swapped": _swapped,
        "max-from-zero": _floored,
        "stops-early": _unconverged,
    }
    return [
        Suspect("tie-cycle", cycles, shown=True),
        *(Suspect(fault, partial(fits, variant)) for fault, variant in variants.items()),
    ]


def _solves(answer: PlannerAnswer, case: MDPCase, tolerance: float) -> bool:
    try:
        answer.judge(case, tolerance, 1)
    except Flaw:
        return False
    return True


def _greedy(answer: PlannerAnswer, case: MDPCase, tolerance: float) -> bool:
    """Its values are the best rewards, or else what the greedy policy really earns."""
    if answer.policy is not None:
        earned = case.values - case.losses(answer.policy)
        if answer.has_values(earned, case, tolerance):
            answer = answer._replace(values=None)
    return _solves(answer, replace(case, discount=0.0), tolerance)


def _discounted_at_once(answer: PlannerAnswer, case: MDPCase, tolerance: float) -> bool:
    return _solves(answer, case.with_payoffs(0, case.discount * case.rewards[0]), tolerance)


def _minimising(answer: PlannerAnswer, case: MDPCase, tolerance: float) -> bool:
    negated = answer._replace(values=None if answer.values is None else -answer.values)
    return _solves(negated, case.with_payoffs(0, -case.rewards[0]), tolerance)


def _swapped(answer: PlannerAnswer, case: MDPCase, tolerance: float) -> bool:
    """Only with as many actions as states can it go unnoticed and be imitated."""
    if case.states != case.actions[0]:
        return _solves(answer, case, tolerance)
    return _solves(answer, replace(case, transitions=case.transitions.swapaxes(0, 1)), tolerance)


def _floored(answer: PlannerAnswer, case: MDPCase, tolerance: float) -> bool:
    *_, last = _sweeps(case, tolerance, floor=0.0)
    return _stops_at(last, answer, case, tolerance, floor=0.0)


def _unconverged(answer: PlannerAnswer, case: MDPCase, tolerance: float) -> bool:
    return any(_stops_at(q, answer, case, tolerance) for q in _sweeps(case, tolerance))


def _stops_at(
    q: Array, answer: PlannerAnswer, case: MDPCase, tolerance: float, floor: float = -np.inf
) -> bool:
    """The values are this sweep's, and any policy is greedy in it or in the next."""
    values = q.max(axis=1, initial=floor)
    if not answer.has_values(values, case, tolerance):
        return False
    if answer.policy is None:
        return True
    tables = np.maximum([q, case.backup(values)], floor)
    given_up = tables.max(axis=2) - (tables * answer.policy).sum(axis=2)
    return bool(given_up.max(axis=1).min() <= tolerance * case.value_range)


def _sweeps(case: MDPCase, tolerance: float, floor: float = -np.inf) -> Iterator[Array]:
    """Each Q of value iteration from zero, until it is well within the tolerance of its limit."""
    values = np.zeros(case.states)
    needed = ceil(log(tolerance / 100) / log(case.discount)) if case.discount else 1
    for _ in range(min(needed, MAX_SWEEPS)):
        yield (q := case.backup(values))
        values = q.max(axis=1, initial=floor)
