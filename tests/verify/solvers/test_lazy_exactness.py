"""Float payoffs give the answers of the all-exact solver, however close the call."""

import pickle
from collections import Counter
from contextlib import nullcontext
from fractions import Fraction

import numpy as np
import pytest
from float_games import KINDS, assert_as_if_exact, exact_copy

import snecheck
from snecheck import Game
from snecheck.verify.model.stages import DEFAULT_WITHIN, TIE_RULES
from snecheck.verify.solvers.one_follower import float_ceilings, float_search, floats, lazy

ODD_WEIGHTS = [0, 0.5, 3, -1, np.nan, np.inf, 1e308]


def confirmed(game, ties="optimistic"):
    return lazy.solve_lazily(game.stages[0][0], ties, DEFAULT_WITHIN, None) is not None


@pytest.mark.parametrize("kind", KINDS)
def test_agrees_with_the_exact_solver(kind):
    random = np.random.default_rng(1)
    for most in [4] * 60 + [9] * 15 + [16] * 4:
        assert_as_if_exact(*KINDS[kind](random, random.integers(most // 2, most + 1, 2)))


@pytest.mark.parametrize(
    "kind", ["normal", "single", "nearly opposed", "zero-sum", "integer follower"]
)
def test_games_in_general_position_never_become_exact(kind):
    random = np.random.default_rng(2)
    for shape in [(2, 2), (5, 3), (3, 9), (10, 10), (20, 14), (2, 50), (50, 1)] * 3:
        game = Game.from_payoffs(*KINDS[kind](random, shape))
        assert all(confirmed(game, ties) for ties in TIE_RULES)
        assert snecheck.solve(game).policy
        assert "_exact" not in vars(game.stages[0][0].payoffs[0])


@pytest.mark.parametrize("kind", ["constant-sum", "constant-sum up to rounding"])
def test_constant_sum_games_never_become_exact(kind):
    random, attained = np.random.default_rng(8), set()
    for shape in [(8, 8), (20, 14), (3, 50), (70, 2), (30, 30)] * 2:
        tables = KINDS[kind](random, shape)
        game = Game.from_payoffs(*tables)
        attained.add(snecheck.solve(game).attained)
        assert "_exact" not in vars(game.stages[0][0].payoffs[0])
        assert_as_if_exact(*tables)
    assert (False in attained) == ("rounding" in kind)


def test_single_precision_is_refined_where_it_leaves_no_room():
    tables = KINDS["constant-sum single"](np.random.default_rng(10), (24, 24))
    assert confirmed(Game.from_payoffs(*tables))
    assert_as_if_exact(*tables)


def all_but_two_optima(random):
    """Every action ties at the saddle. The first has no weight there, but for rounding."""
    leader, (p, q) = random.normal(size=(8, 8)), random.dirichlet(np.full(8, 3), 2)
    leader -= (leader[:, 1:] @ q[1:] / q[1:].sum())[:, None]
    leader -= p @ leader
    return leader, 10 - leader


@pytest.mark.parametrize("careless", [False, True])
def test_a_saddle_that_is_not_the_only_one_is_left_to_the_exact_search(careless, monkeypatch):
    if careless:
        monkeypatch.setattr(float_ceilings, "_has_one_optimum", lambda *_: True)
    random = np.random.default_rng(9)
    with pytest.raises(AssertionError) if careless else nullcontext():
        for _ in range(300 if careless else 40):
            assert_as_if_exact(*all_but_two_optima(random))


@pytest.mark.parametrize(("total", "trusted"), [(10, True), (1e15, False)])
def test_an_inverse_that_rounding_swamps_is_not_trusted(total, trusted, monkeypatch):
    monkeypatch.setattr(float_ceilings, "_has_one_optimum", lambda *_: True)
    leader = np.pi * np.eye(2)
    game = float_search.FloatGame(*Game.from_payoffs(leader, total - leader).stages[0][0][1], 2, 2)
    game.support = [0, 1]
    assert (float_ceilings.around_saddle(game, [0, 1]) is not None) == trusted


@pytest.mark.parametrize("kind", ["level", "nudged", "single tenths"])
def test_without_room_for_rounding_the_comparison_fails(kind, monkeypatch):
    search = float_search.FloatGame.search

    def careless(game, *arguments):
        action = search(game, *arguments)
        game.gain_error = game.margin_error = 0
        return action

    monkeypatch.setattr(float_search.FloatGame, "search", careless)
    random = np.random.default_rng(3)
    with pytest.raises(AssertionError):
        for _ in range(300):
            assert_as_if_exact(*KINDS[kind](random, (3, 4)))


def test_a_decimal_means_its_fraction():
    # The last action ties only at (1/2, 1/2). With the floats' binary values it never does.
    leader, follower = [[0.1, 0.1, 0.9]] * 2, [[0.1, 0.2, 0.15], [0.2, 0.1, 0.15]]
    assert Fraction(0.1) + Fraction(0.2) > 2 * Fraction(0.15)
    assert snecheck.solve(Game.from_payoffs(leader, follower), "optimistic").value == Fraction(
        9, 10
    )


def test_nonsense_from_the_floats_changes_no_answer(monkeypatch):
    random, search = np.random.default_rng(4), float_search.FloatGame.search

    def spoilt(self, *arguments):
        action = search(self, *arguments)
        if action is None or random.random() < 0.3:
            return action
        action, count = int(random.integers(self.width)), int(random.integers(1, 5))
        self.support = random.integers(self.size, size=count).tolist()
        self.rivals = random.integers(self.width, size=count - 1).tolist()
        for b, weights in self.multipliers.items():
            self.multipliers[b] = [(float(random.choice(ODD_WEIGHTS)), m) for _, m in weights]
        return action

    def run(self, cutoff, deadline):
        self.duals[:] = random.choice(ODD_WEIGHTS, self.duals.shape)
        return cutoff

    monkeypatch.setattr(float_search.FloatGame, "search", spoilt)
    for shape in [(3, 3)] * 400 + [(4, 4)] * 200:
        assert_as_if_exact(*KINDS[random.choice(["normal", "zero-sum"])](random, shape))
    monkeypatch.setattr(floats.Batch, "run", run)
    for _ in range(3):
        assert_as_if_exact(*KINDS["nearly opposed"](random, (9, 9)))
        assert_as_if_exact(*KINDS["zero-sum"](random, (9, 9)))


def test_near_zero_sum_integers_are_solved_in_floats():
    random, seen = np.random.default_rng(5), Counter()
    for scale in (1, 2**70, Fraction(1, 7)) * 4:
        leader = random.integers(-100, 101, (9, 10)).astype(object)
        game = Game.from_payoffs(leader * scale, random.integers(-10, 11, leader.shape) - leader)
        seen[confirmed(game)] += 1
        for ties in TIE_RULES:
            solution = snecheck.solve(game, ties)
            proof = solution.certificate()  # by the exact search alone
            assert (solution.value, solution.attained) == (
                Fraction(proof["value"]),
                proof["attained"],
            )
    assert seen[True] >= 9


@pytest.mark.parametrize("shape", [(3, 3), (8, 8), (15, 20)])
@pytest.mark.parametrize("convert", [np.array, np.ndarray.tolist, np.float32])
def test_a_game_keeps_its_own_copy(shape, convert):
    tables = [convert(table) for table in KINDS["normal"](np.random.default_rng(6), shape)]
    game, expected = Game.from_payoffs(*tables), exact_copy(*tables)
    tables[0][0][0] = tables[1][1][1] = 50.5
    assert snecheck.solve(game).value == snecheck.solve(expected).value
    assert pickle.loads(pickle.dumps(game)) == game == expected


@pytest.mark.parametrize("kind", ["normal", "nearly opposed"])
def test_no_time_gives_sound_bounds(kind):
    game = Game.from_payoffs(*KINDS[kind](np.random.default_rng(7), (12, 12)))
    found = snecheck.solve(game, timeout="1e-12")
    assert not found.finished and found.lower <= snecheck.solve(game).value <= found.upper
