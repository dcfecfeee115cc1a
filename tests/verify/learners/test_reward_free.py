from collections import Counter
from dataclasses import replace
from fractions import Fraction as F
from itertools import product
from random import Random

import pytest
from robust_oracle import random_game, worst_value

from snecheck.verify.errors import InputError
from snecheck.verify.learners.euler import euler
from snecheck.verify.learners.exploration import (
    estimate,
    explore,
    least_reach_ratio,
    observe,
    reach,
    route_policy,
    value_error,
)
from snecheck.verify.learners.reward_free import learn_reward_free
from snecheck.verify.learners.watch import Watch
from snecheck.verify.model.discounted import DiscountedGame
from snecheck.verify.model.game import Game
from snecheck.verify.model.policies import evaluate, occupancies
from snecheck.verify.solvers.stackelberg import solve_game


def lock(horizon=4, actions=3):
    """State 0 is kept only by the action h mod A, so random play keeps it with chance A^-h."""
    moves = [
        [[[1, 0] if a == h % actions else [0, 1] for a in range(actions)], [[0, 1]] * actions]
        for h in range(horizon)
    ]
    return Game.from_arrays([[[[0] * actions] * 2] * horizon], moves)


def test_euler_opens_a_lock_that_random_play_does_not():
    game = lock()
    best, explored = reach(game, (3, 0), explore(game, 3000, Random(0))[3, 0])
    assert best == 1 and explored > F(1, 2)


def test_observations_follow_the_explorers_and_the_rewards():
    game, episodes = random_game(Random(3), 2, 2, top=2, scale=2), 20_000
    explorers = explore(game, 10, Random(0))
    seen = list(observe(game, explorers, episodes, Random(1)))
    assert {reward for _, rewards in seen for reward in rewards} == {-1, 1}
    policies = [route_policy(game, r) for routes in explorers.values() for r in routes.elements()]
    counts = Counter(cell for cell, _ in seen)
    for h, x, a, b in product(range(2), repeat=4):
        chance = sum(occupancies(game, p)[h][x] * p[0][h][x][a] / 2 for p in policies) / 40
        assert abs(F(counts[h, x, a, b], episodes) - chance) < F(1, 80)
    assert max(value_error(game, estimate(game, seen), i) for i in (0, 1)) < F(1, 10)


def test_the_estimate_is_each_cells_mean_and_zero_if_unvisited():
    game = Game.from_payoffs([[1, 1]], [[1, 1]])
    seen = [((0, 0, 0, 0), rewards) for rewards in ([1, -1], [1, -1], [-1, -1])]
    assert estimate(game, seen) == Game.from_payoffs([[F(1, 3), 0]], [[-1, 0]])


@pytest.mark.parametrize("seed", range(6))
def test_the_figures_are_those_of_the_policy(seed):
    game = random_game(Random(seed), 1 + seed % 2, 1 + seed % 2, top=2, scale=2)
    result = learn_reward_free(game, 6000, seed, accuracy=F(1))
    earned = worst_value(game, result.policy[0], 0)
    assert result.suboptimality == solve_game(game, "pessimistic").value - earned
    assert result.bound_applies and result.suboptimality <= result.bound
    assert 0 <= result.follower_loss <= 1
    assert 0 <= result.gap_upper - result.gap_lower <= F(1, 10**6)
    for player in (0, 1):
        true, believed = (evaluate(g, result.policy, player) for g in (game, result.committed.game))
        assert abs(true[0][0] - believed[0][0]) <= result.largest_value_error


def test_a_run_depends_only_on_its_seed():
    game = random_game(Random(0), 2, 2, top=2, scale=2)
    first, again, other = (learn_reward_free(game, 50, seed).to_dict() for seed in (1, 1, 2))
    assert first == again and first["largest_value_error"] != other["largest_value_error"]
    assert first["bound_applies"] is False


def test_noise_does_not_draw_the_leader_into_a_tie():
    game = Game.from_payoffs([[1, -1], [0, 0]], [[0, 0], [1, 1]])
    results = [learn_reward_free(game, 400, seed, accuracy=F(1, 2)) for seed in range(10)]
    assert all(result.gap == 0 and result.suboptimality < F(1, 4) for result in results)


@pytest.mark.parametrize(
    "game",
    [
        Game.from_payoffs([-1, 1]),
        Game.from_payoffs(*[[[[1, -1], [-1, -1]], [[-1, -1], [-1, -1]]]] * 3),
        Game.from_arrays([[[[[-1, 1]]] * 2] * 2] * 2, [[[[[1, 0], [0, 1]]]] * 2] * 2),
    ],
)
def test_other_games_use_the_ordinary_solver_and_say_so(game):
    data = learn_reward_free(game, 200, 0, ties="optimistic").to_dict()
    assert data["method"].startswith("the estimated game's equilibrium")
    assert (data["suboptimality"], data["gap"], data["bound"]) == ("0", None, None)


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="accuracy"):
        learn_reward_free(Game.from_payoffs([0]), 1, 0, accuracy=F(0))


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: explore(DiscountedGame(lock(), F(1, 2)), 1, Random(0)), "with a discount"),
        (lambda: explore(lock(), 0, Random(0)), "episodes"),
        (lambda: euler(lock(), 1, 2, 1, Random(0)), "state"),
        (lambda: reach(lock(), (4, 0), Counter([()])), "step"),
        (lambda: next(observe(Game.from_payoffs([2]), {}, 1, Random(0))), r"\[-1, 1\]"),
        (lambda: value_error(lock(), replace(lock(), start=1), 0), "only in their rewards"),
        (lambda: value_error(lock(), lock(), -1), "player"),
    ],
)
def test_the_steps_of_algorithm_4_refuse_what_they_would_get_wrong(use, message):
    with pytest.raises(InputError, match=message):
        use()


def test_the_least_reach_ratio_by_hand():
    """Action 0 reaches state 1 with chance 1/2 and action 1 with 1/5. State 1 itself is sure to."""
    moves = [[["1/2", "1/2"], ["4/5", "1/5"]], [[0, 1], [0, 1]]]
    game = Game.from_arrays([[[[0, 0]] * 2] * 2], [moves] * 2)
    first, second = ((0, 0),), ((1, 0),)
    explorers = {(0, 0): Counter([()]), (1, 0): Counter([first]), (1, 1): Counter([second])}
    assert least_reach_ratio(game, explorers, Watch()) == F(1, 5) / F(1, 2)
    explorers[1, 1] = Counter([first, second])
    assert least_reach_ratio(game, explorers, Watch()) == F(1, 2) / F(4, 5)


@pytest.mark.parametrize("seed", range(5))
def test_the_least_reach_ratio_is_the_least_of_all_targets(seed):
    game = lock() if seed == 0 else random_game(Random(seed), 3, 3, top=2, scale=2)
    explorers = explore(game, 5 * seed + 1, Random(seed))
    reaches = [reach(game, *each) for each in explorers.items()]
    due = min(explored / best for best, explored in reaches if best)
    assert least_reach_ratio(game, explorers, Watch()) == due
