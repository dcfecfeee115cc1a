"""Discounts, follower types, pure commitment and foresight, against second methods."""

from fractions import Fraction
from itertools import count, product
from random import Random

import numpy as np
import pytest
from stackelberg_oracle import small_markov
from wider_oracle import KINDS, assert_types_solved, tie_heavy_endless, types_earn

import snecheck
from snecheck import BayesianGame, DiscountedGame, EndlessGame, Game, solve
from snecheck.verify.exact import cones
from snecheck.verify.solvers.bayesian import branching, relaxation
from snecheck.verify.solvers.endless import iteration, linear, mdp
from snecheck.verify.solvers.followers import bimatrix

TIES = ["pessimistic", "optimistic"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_second_method_agrees(kind):
    (_, draw, check), random = KINDS[kind], Random(1)
    for _, ties in product(range(40 if "types" in kind else 12), TIES):
        assert check(draw(random), ties).finished


def random_types(seed, types, size, top):
    tables = np.random.default_rng(seed).integers(-top, top + 1, (types, 2, size, size))
    return [Fraction(1, types)] * types, tables.tolist()


@pytest.mark.parametrize("ties", TIES)
@pytest.mark.parametrize("top", [1, 9])
def test_types_over_several_batches_and_crowds_of_ties(ties, top, monkeypatch):
    for name, value in {"FEW": 0, "CROWD": 0, "BATCH_ENTRIES": 500}.items():
        monkeypatch.setattr(branching, name, value)
    for seed in range(6):
        assert_types_solved(random_types(seed, 4, 3, top), ties)


@pytest.mark.parametrize("ties", TIES)
def test_wrong_floats_change_no_value(ties, monkeypatch):
    propose, noise = relaxation.Relaxation.propose, np.random.default_rng(0)

    def wrongly(self, *arguments):
        found = propose(self, *arguments)
        weights = noise.exponential(size=found.rays.shape)
        return found._replace(points=found.points[::-1], multipliers=weights, rays=weights)

    monkeypatch.setattr(relaxation.Relaxation, "propose", wrongly)
    for seed in range(6):
        assert_types_solved(random_types(seed, 3, 3, 2), ties)


@pytest.mark.parametrize("ties", TIES)
def test_types_whose_payoffs_floats_cannot_hold(ties):
    prior, types = random_types(1, 3, 3, 2)
    types[0][0][0][0], types[1][1][1][2] = -(10**400), 10**400
    types[2][0][2][1] += Fraction(1, 10**30)
    assert_types_solved((prior, types), ties)


@pytest.mark.parametrize("ties", TIES)
def test_many_types_that_all_tie_are_not_listed(ties):
    prior, types = random_types(2, 30, 4, 9)
    indifferent = [(np.ones((4, 4)), follower) for _, follower in types]
    solution = solve(BayesianGame.from_payoffs(prior, indifferent), ties, timeout=20)
    assert (solution.value, solution.attained) == (1, True)


@pytest.mark.parametrize("ties", TIES)
@pytest.mark.parametrize("ticks", [0, 1, 2, 4])
def test_types_out_of_time_give_a_sound_enclosure(ties, ticks, monkeypatch):
    prior, types = random_types(5, 9, 5, 9)
    game = BayesianGame.from_payoffs(prior, types)
    value, clock = solve(game, ties).value, count()
    monkeypatch.setattr(branching, "monotonic", lambda: 0 if next(clock) < ticks else 1e99)
    stopped = solve(game, ties)
    assert not stopped.finished and stopped.lower <= value <= stopped.upper
    assert stopped.policy_value == types_earn(prior, types, stopped.policy[0][0][0], ties)


def random_mdp(states, grid, discount="99/100"):
    numbers = np.random.default_rng(states)
    moves = numbers.multinomial(grid, np.ones(states) / states, (states, 3)) / grid
    return EndlessGame.from_arrays([numbers.normal(size=(states, 3))], moves, discount)


def assert_optimal(game):
    solution, step = solve(game), game.undiscounted
    values, rewards = np.array(solution.values[0]), np.array(step.rewards[0][0])
    q = rewards + game.discount * np.array(step.transitions[0]) @ values
    assert (q.max(1) == values).all() and ((q * solution.policy[0][0]).sum(1) == values).all()


@pytest.mark.parametrize(
    ("states", "grid", "discount"),
    [(30, 20, "99/100"), (26, 10**5, "9/10"), (6, 2**50, "1/2"), (5, 4, 1 - Fraction(1, 10**30))],
)
def test_an_endless_mdp_meets_the_bellman_equation(states, grid, discount):
    assert_optimal(random_mdp(states, grid, discount))


def test_states_may_have_different_denominators():
    moves = [[["1/3", "2/3"], [1, 0]], [["1/7", "6/7"], ["1/2", "1/2"]]]
    assert_optimal(EndlessGame.from_arrays([[["1/5", 0], [-1, "-3/2"]]], moves, "9/10"))


@pytest.mark.parametrize("entry", [np.nan, np.inf, -0.25, 1.25, 0.5])
def test_a_bad_probability_in_a_large_array_is_placed(entry):
    moves = np.full((4, 3, 4), 0.25)
    moves[2, 1, 3] = entry
    with pytest.raises(snecheck.InputError, match=r"transitions\[2\]\[1\]"):
        EndlessGame.from_arrays([np.zeros((4, 3))], moves, "1/2")


@pytest.mark.parametrize("kind", [DiscountedGame, EndlessGame])
def test_only_a_plain_game_takes_a_discount(kind):
    for other in ([[1]], DiscountedGame(Game.from_payoffs([1]), "1/2")):
        with pytest.raises(snecheck.InputError, match="a Game without a discount"):
            kind(other, "1/2")


def test_wrong_guesses_change_no_endless_value(monkeypatch):
    monkeypatch.setattr(mdp._Mdp, "guess", lambda self: self.firsts.tolist())
    monkeypatch.setattr(linear, "_lifted", lambda _, sides, bits: linear.Vector(sides, 1))
    assert_optimal(random_mdp(26, 4))


@pytest.mark.parametrize("top", [9, 10**7])
def test_lifting_finds_the_solution_by_itself(top):
    matrix = -np.random.default_rng(1).integers(0, top, (30, 30))
    matrix[np.diag_indices(30)] = 31 * top
    sides = [(-7) ** i for i in range(30)]
    numerators, scale = linear._lifted(matrix, sides, linear._digit_bits(matrix))
    product = (matrix.astype(object) @ np.array(numerators, object)).tolist()
    assert product == linear.times(matrix, numerators) == [side * scale for side in sides]


@pytest.mark.parametrize("followers", [0, 1])
def test_endless_out_of_time_gives_a_sound_enclosure(followers, monkeypatch):
    random = Random(3)
    games = [tie_heavy_endless(random, followers, states=5) for _ in range(30)]
    values = [solve(game).value for game in games]
    monkeypatch.setattr(mdp, "BACKUPS", 0)
    for module in (iteration, mdp):
        monkeypatch.setattr(module, "monotonic", lambda: 1e99)
    stopped = [solve(game, timeout=100) for game in games]
    assert all(s.policy_value <= s.lower <= v <= s.upper for s, v in zip(stopped, values))
    assert not all(each.finished for each in stopped)


@pytest.mark.parametrize("followers", [(), (2, 2), (2, 1, 2), (2, 2, 2)])
@pytest.mark.parametrize("ties", TIES)
def test_a_pure_commitment_against_any_number_of_followers(followers, ties):
    shape = (1 + len(followers), 2, *followers)
    game = Game.from_payoffs(*np.random.default_rng(4).integers(-3, 4, shape))
    found = [snecheck.follower_equilibria(game, mix) for mix in ([1, 0], [0, 1])]
    best = max((each.worst if ties == "pessimistic" else each.best).value for each in found)
    solution = solve(game, ties, pure=True)
    assert solution.value == solution.policy_value == best and 1 in solution.policy[0][0][0]


def test_a_slack_counts_discounted_losses():
    game = DiscountedGame(small_markov(Random(2), general=False, horizon=2, states=1), "1/2")
    rewards = np.array(game.undiscounted.rewards)
    rewards[:, 1] /= 2
    weighted = Game.from_arrays(rewards, game.undiscounted.transitions)
    found, due = (solve(each, slack="1/4") for each in (game, weighted))
    assert (found.lower, found.upper, found.policy) == (due.lower, due.upper, due.policy)
    assert found.values[1] == snecheck.evaluate(game, found.policy)[1]
    assert found.lower != solve(game.undiscounted, slack="1/4").lower


@pytest.mark.parametrize("top", [1, 99])
def test_an_index_finds_the_equilibria_that_a_scan_does(top, monkeypatch):
    games = [Game.from_payoffs(*pair) for pair in random_types(3, 6, 6, top)[1]]
    found = []
    for many in (3, 10**9):
        for module in (cones, bimatrix):
            monkeypatch.setattr(module, "MANY_RAYS", many)
        found.append([snecheck.nash(game) for game in games])
    assert found[0] == found[1] and all(found[0])
