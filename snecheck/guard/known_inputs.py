"""Test vectors: a small input for each known fault, with its exact answer computed on demand."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from snecheck.guard.guard_case import GuardCase
from snecheck.guard.guards import Guard
from snecheck.guard.learners.agent_guard import AgentGuard
from snecheck.guard.learners.conventions import Convention
from snecheck.guard.learners.learner_case import LearnerCase, one_hot
from snecheck.guard.learners.learner_guard import LearnerGuard
from snecheck.guard.planners.mdp_case import MDPCase
from snecheck.guard.planners.planner_guard import PlannerGuard
from snecheck.guard.solvers.commitment_cases import MarkovCase, TypesCase
from snecheck.guard.solvers.nash_guard import NashGuard
from snecheck.guard.solvers.solver_guard import MarkovSolverGuard, SolverGuard, TypesSolverGuard
from snecheck.verify.exact.rationals import texts
from snecheck.verify.solvers.one_follower.maximin import maximin

Exposure = tuple[str, Guard[Any], GuardCase]
Rows = list[list[int]]

HUGE, TINY = 2.0**30, 2.0**-30


def _game(first: Rows, second: Rows, units: tuple[float, float] = (1, 1)) -> MarkovCase:
    return MarkovCase.of_matrices(np.multiply(first, units[0]), np.multiply(second, units[1]))


def _solver_cases() -> Iterator[Exposure]:
    strong, weak = SolverGuard(), SolverGuard("pessimistic")
    mixed = [[3, 0, -1], [1, 2, -2], [-3, -1, 0]], [[-2, 1, 0], [2, -1, -3], [0, -2, 3]]
    lopsided = [[0, 1], [3, 0]], [[0, 3], [1, 0]]
    for unit in (HUGE, TINY):
        for payoffs in (mixed, lopsided):
            yield "follower-scale", strong, _game(*payoffs, (1, unit))
            yield "leader-scale", strong, _game(*payoffs, (unit, 1))
    yield "not-a-distribution", strong, _game(*mixed, (HUGE, TINY))
    yield "failure-as-infeasible", strong, _game(*lopsided, (TINY, HUGE))
    yield "pure-only", strong, _game([[3, 0], [0, 1]], [[0, 1], [2, 0]])
    yield "nash-for-commitment", strong, _game([[1, 4], [0, 3]], [[1, 0], [0, 2]])
    yield "first-tie", strong, _game([[1, 4], [0, 3]], [[1, 0], [0, 1]])
    yield "first-tie", strong, _game([[4, 1], [3, 0]], [[0, 1], [1, 0]])
    yield "thin-region-lost", strong, _game([[0, 1, 0], [0, 1, 0]], [[4, 0, -4], [-3, 0, 3]])
    yield "roles-transposed", strong, _game([[2, 0, 1], [0, 3, -1]], [[0, 1, 2], [3, 1, 0]])
    yield "pessimistic-as-optimistic", weak, _game([[0, 2], [1, 1]], [[1, 1], [0, 0]])
    yield "pessimistic-as-optimistic", weak, _game([[3, 0], [0, 0]], [[0, 0], [0, 1]])
    # Action 0 pays 1 now; action 1 leads to the state that pays 4.
    rewards = np.zeros((2, 2, 2, 2, 1))
    rewards[0, 0, :, 0], rewards[0, 1, 1] = 1, 4
    moves = np.tile(np.eye(2), (2, 2, 1, 1))
    yield "myopic-leader", MarkovSolverGuard(markov=True), MarkovCase(rewards, moves)


def _types_cases() -> Iterator[Exposure]:
    """An inspector of two sites, and two types who care more for different ones."""
    leaders = [[[2, -1], [-1, 1]], [[1, -3], [-1, 4]]]
    followers = [[[-1, 1], [3, -1]], [[-1, 3], [1, -1]]]
    guard, rewards = TypesSolverGuard(types=2), np.array([leaders, followers], dtype=float)
    for fault in ("prior-ignored", "types-averaged", "one-type-only", "type-foreseen"):
        for first in (1 / 4, 5 / 8, 7 / 8):
            yield fault, guard, TypesCase(rewards, np.array([first, 1 - first]))
    yield "pure-only", guard, TypesCase(rewards, np.array([1 / 2, 1 / 2]))
    # Both types tie at the even mix, and no commitment nearby leads both the leader's way.
    rewards = np.array([[[[0, 1]] * 2, [[1, 0]] * 2], [np.eye(2)] * 2], dtype=float)
    weak = TypesSolverGuard("pessimistic", types=2)
    yield "pessimistic-as-optimistic", weak, TypesCase(rewards, np.array([3 / 4, 1 / 4]))


def _planner_cases() -> Iterator[Exposure]:
    def mdp(rewards: Rows, following: Rows, discount: float) -> MDPCase:
        return MDPCase(np.array([rewards], dtype=float), np.eye(len(rewards))[following], discount)

    guard, patience = PlannerGuard(), mdp([[1, 0], [3, 2]], [[0, 1], [1, 1]], 3 / 4)
    for fault in ("future-ignored", "reward-discounted", "minimises"):
        yield fault, guard, patience
    yield "axes-swapped", guard, mdp([[1, 0], [3, 2]], [[0, 1], [0, 0]], 3 / 4)
    yield "max-from-zero", guard, mdp([[-1, -2], [-3, -1]], [[0, 1], [0, 1]], 1 / 2)
    yield "stops-early", guard, mdp([[1, 0], [2, 2]], [[0, 1], [1, 1]], 127 / 128)
    yield "tie-cycle", guard, mdp([[1, 1], [2, 2]], [[1, 1], [0, 0]], 1 / 2)


def _nash_cases() -> Iterator[Exposure]:
    every = NashGuard(complete=True)
    yield "extreme-missing", every, _game([[1, -1], [0, 0]], [[0, 0], [0, 0]])
    for column in ([[0, -1], [0, 12], [2, 0]], [[0, 4], [1, 8], [4, 0]]):
        yield "rounding-drops-support", every, _game([[0, 0], [1, 0], [0, 1]], column)
    yield "rounding-drops-support", every, _game([[3, -4, 0], [0, 0, -1]], [[0, 1, 0], [0, 0, 1]])
    yield "vertex-none", every, _game([[0, 0], [0, 1]], [[0, 1], [0, 0]])
    yield (
        "bad-vector",
        every,
        _game([[1, 1, 0], [0, 1, 1], [1, 0, 1]], [[0, 0, 1], [1, 0, 0], [0, 0, 0]]),
    )
    yield "trivial-game-raises", every, _game([[1, 2, 3]], [[2, 0, 1]])
    yield "trivial-game-raises", every, _game([[0, 0], [0, 0]], [[0, 0], [0, 0]])
    noise = np.reshape([pow(5, 40 + n, 1_000_003) for n in range(400)], (20, 20)) / 2**20
    yield "pivot-hang", NashGuard(), MarkovCase.of_matrices(noise, -noise)


def _run(rewards: list[list[float]], actions: Rows, beta: float) -> LearnerCase:
    """One state, with rewards [h][a] and the actions [episode][h] taken so far."""
    horizon, count = np.shape(rewards)
    steps = np.zeros((len(actions), horizon, 3), dtype=np.int64)
    steps[..., 1] = np.reshape(actions, (-1, horizon))
    table = np.array(rewards, dtype=float)[None, :, None]
    return LearnerCase(table, one_hot(1, count), steps, beta)


def _overshooting() -> LearnerCase:
    """Two features whose fitted values, 1 and -1, put a third far below the paper's clip."""
    features = np.array([[[0.5, 0.5], [0.625, 0.375], [1, 0]]] * 2)
    rewards = np.array([[[[0] * 3] * 2, [[1] * 3, [-1] * 3]]], dtype=float)
    episodes = [[[0, 0, 0], [0, 0, 0]], [[0, 1, 1], [1, 0, 0]]] * 40
    return LearnerCase(rewards, features, np.array(episodes), 0.0)


def _learner_cases() -> Iterator[Exposure]:
    paper = LearnerGuard()
    capped = LearnerGuard(0, Convention(cap="H", floor="none", rewards="regressed"))
    offline = LearnerGuard(0, Convention(True, cap="H-h", floor=Fraction(0), rewards="regressed"))
    yield "bonus-past-horizon", capped, _run([[0]], [[0]] * 3, 1 / 2)
    for order in (1, -1):
        episodes = [[0, 0, 0], [0, 1, 0], [0, 0, 1]][::order]
        yield "stale-targets", paper, _run([[0, 0], [0, 0], [1, 0]], episodes, 1 / 4)
    yield "bonus-not-propagated", paper, _run([[0, 0]] * 3, [[0, 0, 0]] * 3, 1 / 2)
    yield "bonus-not-propagated", capped, _run([[0, 0]] * 2, [[0, 0]] * 3, 1 / 2)
    yield "step-ignored", paper, _run([[1, 0], [0, 1]], [[0, 0], [1, 1]], 1 / 4)
    yield "wrong-step-gram", paper, _run([[0, 0]] * 3, [[0, 1, 0]] * 3, 1 / 2)
    yield "gram-counted-twice", paper, _run([[0], [1]], [[0, 0]] * 3, 1 / 4)
    yield "floor-missing", offline, _run([[1, 1]], [[0]] * 3, 1)
    yield "floor-missing", paper, _overshooting()
    yield "cap-missing", capped, _run([[0, 0]], [[0]] * 3, 4)
    counted = [[a, a] for a, count in enumerate((0, 1, 4, 16)) for _ in range(count)]
    yield "bonus-form", paper, _run([[0, 0, 0, 0]] * 2, counted, 1 / 2)


def _agent_cases() -> Iterator[Exposure]:
    run = _run([[0, 0], [0, 0], [1, 0]], [[0, 0, 0], [0, 1, 0], [0, 0, 1]], 1 / 4)
    for fault in ("gram-counted-twice", "plan-not-refreshed", "stale-targets"):
        yield fault, AgentGuard(), run


def vectors() -> Iterator[dict[str, Any]]:
    numbers: Counter[str] = Counter()
    kinds = _solver_cases, _nash_cases, _learner_cases, _types_cases, _planner_cases, _agent_cases
    for fault, guard, case in (exposure for kind in kinds for exposure in kind()):
        numbers[fault] += 1
        expected = guard.expected(case)
        if expected == {"equilibria": None}:  # too large to list, but zero-sum
            assert isinstance(case, MarkovCase)
            row, column = case.integer_matrices
            expected = {"equilibria": [(maximin(row)[1], maximin(list(zip(*column)))[1])]}
        about = {"id": f"{fault}-{numbers[fault]}", "kind": guard.name, "fault": fault}
        yield texts({**about, "options": guard.assumed(), **case.to_dict(), "expected": expected})
