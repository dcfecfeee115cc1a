"""One stage, against the definition."""

import json
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from stackelberg_oracle import assert_solved, earns, tie_heavy, two_row_value, z3_agrees

import snecheck
from snecheck import Game, InputError
from snecheck.verify.certificates.checker import check_certificate
from snecheck.verify.errors import OutOfTimeError
from snecheck.verify.exact.tables import Table
from snecheck.verify.model.game_data import game_from_dict
from snecheck.verify.model.stages import TIE_RULES
from snecheck.verify.solvers.one_follower import best_first as search
from snecheck.verify.solvers.one_follower import floats, pessimism, simplex
from snecheck.verify.solvers.one_follower.maximin import maximin

UNATTAINED = [[0, 0], [1, 0]], [[1, 0], [0, 1]]


def solve(leader, follower, /, ties="pessimistic", **options):
    return snecheck.solve(Game.from_payoffs(leader, follower), ties, **options)


def opposed(random, size, noise=10):
    leader = [[random.randint(-100, 100) for _ in range(size)] for _ in range(size)]
    return leader, [[random.randint(-noise, noise) - x for x in row] for row in leader]


@pytest.fixture
def always_guess(monkeypatch):
    monkeypatch.setattr(search.Search, "work", 10**4)
    monkeypatch.setattr(search.Search, "_floats_would_pay", lambda self: self.guesses < 2)


@pytest.mark.parametrize("ties", TIE_RULES)
def test_agrees_with_z3_on_tie_heavy_games(ties):
    random = Random(1)
    attained = [assert_solved(*tie_heavy(random), ties).attained for _ in range(300)]
    assert attained.count(False) >= 30 if ties == "pessimistic" else all(attained)


def test_the_oracle_rejects_wrong_answers():
    half = Fraction(1, 2)
    assert z3_agrees(*UNATTAINED, "pessimistic", half, False)
    assert not z3_agrees(*UNATTAINED, "pessimistic", half, True)
    assert not z3_agrees(*UNATTAINED, "optimistic", half, False)
    for error in (Fraction(1, 10**20), Fraction(-1, 10**20)):
        assert not z3_agrees(*UNATTAINED, "pessimistic", half + error, False)


@pytest.mark.parametrize("ties", TIE_RULES)
def test_agrees_with_brute_force_on_two_rows(ties):
    random = Random(2)
    for _ in range(300):
        game = tie_heavy(random, rows=2, columns=7)
        if len(game[0]) == 2:
            solution = solve(*game, ties)
            assert (solution.value, solution.attained) == two_row_value(*game, ties)


@pytest.mark.parametrize("ties", TIE_RULES)
def test_a_pure_commitment_at_a_repeated_top(ties):
    random, pure = np.random.default_rng(8), 0
    for top in [1, 2, 4] * 20:
        tables = random.integers(0, top + 1, (2, *random.permutation([7, random.integers(2, 6)])))
        solution = assert_solved(*tables.tolist(), ties)
        assert solve(*(tables / 10), ties).value * 10 == solution.value
        pure += solution.value == top and 1 in solution.policy[0][0][0]
    assert 10 < pure < 60


@pytest.mark.parametrize("unit", [1, 0.3])
def test_an_even_mix_breaks_the_ties_of_both_its_rows(unit):
    # Action 0 pays the most. It ties with 1 in the first row and with 2 in the second.
    leader = np.array([[1, 0, 0, 1, 0, 0, 0], [1, 0, 0, 0, 0, 0, 0]]) * unit
    solution = solve(leader, np.array([[1, 1, 0, 0, 0, 0, 0], [1, 0, 1, 0, 0, 0, 0]]) * unit)
    assert (solution.value, solution.attained) == (Fraction(str(unit)), True)
    assert solution.policy[0][0][0] == (Fraction(1, 2), Fraction(1, 2))


def test_actions_that_plainly_miss_the_value_are_dropped_soundly(monkeypatch):
    random, dropped, misses = np.random.default_rng(11), [], pessimism._misses

    def counted(*arguments):
        dropped.append(misses(*arguments))
        return dropped[-1]

    def disagreements():
        for top in [1, 2, 3] * 50:
            shape = random.integers(2, 7), random.integers(5, 25)
            solution = solve(*random.integers(0, top + 1, (2, *shape)).tolist())
            proof = solution.certificate()  # which drops nothing
            assert check_certificate(proof) == []
            yield (Fraction(proof["value"]), proof["attained"]) != (
                solution.value,
                solution.attained,
            )

    monkeypatch.setattr(pessimism, "_misses", counted)
    assert not any(disagreements()) and sum(dropped) > 100
    monkeypatch.setattr(pessimism, "_misses", lambda search, b, top: search.tops[b] == top)
    assert any(disagreements())


def test_dropping_actions_stops_at_the_deadline():
    with pytest.raises(OutOfTimeError):
        pessimism._misses(search.Search([[1], [1]], [[0, 0]], None, deadline=0), 0, 1)


@pytest.mark.parametrize("ties", TIE_RULES)
def test_opposed_interests_are_settled_by_one_program(ties):
    random = np.random.default_rng(12)
    for top in [1, 3, 50] * 15:
        leader = random.integers(0, top + 1, random.integers(1, 6, 2))
        shifts = random.integers(-9, 9, (len(leader), 1))
        solution = assert_solved((2 * leader).tolist(), (shifts - 3 * leader).tolist(), ties)
        assert solution.attained and check_certificate(solution.certificate()) == []


def test_attained_only_inside_an_optimal_face():
    # Action 0 pays 1 on p in [1/3, 2/3], and at both ends a rival that pays 0 ties with it.
    solution = assert_solved([[1, 0, 0], [1, 0, 0]], [[0, 1, -2], [0, -2, 1]], "pessimistic")
    assert (solution.value, solution.attained) == (1, True)
    assert Fraction(1, 3) < solution.policy[0][0][0][0] < Fraction(2, 3)


def test_float_guesses_change_no_answer(always_guess):
    random = Random(3)
    for index in range(200):
        assert_solved(*tie_heavy(random, 5, 6), TIE_RULES[index % 4 == 0])


def test_nonsense_from_the_floats_changes_no_answer(always_guess, monkeypatch):
    noise = np.random.default_rng(4)

    def run(self, cutoff, deadline):
        self.duals[:] = noise.choice([0, 0, 0.5, 3, -1, np.nan, np.inf], self.duals.shape)
        for labels in self.labels:
            labels[:] = noise.permutation(self.duals.shape[1])[: len(labels)]
        return cutoff

    monkeypatch.setattr(floats.Batch, "run", run)
    random = Random(4)
    for _ in range(150):
        assert_solved(*tie_heavy(random, 5, 6), "pessimistic")


def test_blands_rule_alone_gives_the_same_answers(monkeypatch):
    monkeypatch.setattr(simplex.Program, "stalled", property(lambda _: 10**6, lambda *_: None))
    random = Random(5)
    for _ in range(100):
        assert_solved(*tie_heavy(random, 5, 6), "pessimistic")


@pytest.mark.parametrize("guess", [False, True])
def test_unrelated_denominators(guess, request):
    if guess:
        request.getfixturevalue("always_guess")
    random, wide = Random(6), 0
    for index in range(80):
        leader, follower = tie_heavy(random)
        # A shift of a row of the follower's payoffs keeps every tie.
        shifts = [Fraction(1, random.getrandbits(400) + 1) for _ in follower]
        follower = [[x + shift for x in row] for row, shift in zip(follower, shifts)]
        if index % 2:
            leader = [[x + shift for x in row] for row, shift in zip(leader, shifts)]
        solution = solve(leader, follower, ties := TIE_RULES[index % 3 == 0])
        stage = solution.game.stages[0][0]
        common = stage._replace(payoffs=tuple(Table(*t.integers) for t in stage.payoffs))
        plain = snecheck.solve(Game.from_stage(common), ties)
        assert (solution.value, solution.attained) == (plain.value, plain.attained)
        assert earns(leader, follower, solution.policy[0][0][0], ties)[0] == solution.policy_value
        assert solution.value - solution.policy_value <= Fraction(1, 10**9)
        assert check_certificate(solution.certificate()) == []
        wide += stage.payoffs[1].wide
    assert wide >= 40


@pytest.mark.parametrize("noise", [0, 1, 10])
@pytest.mark.parametrize("factor", [1, 10**400, Fraction(1, 10**400)], ids=["1", "huge", "tiny"])
def test_hard_games_agree_with_exact_pivoting(noise, factor, monkeypatch):
    leader, follower = opposed(Random(noise), 14, noise)
    scaled = [[factor * x for x in row] for row in leader]
    solutions = [solve(scaled, follower, ties) for ties in TIE_RULES]
    for solution in solutions:
        assert check_certificate(solution.certificate()) == []
        mix = solution.policy[0][0][0]
        assert earns(scaled, follower, mix, solution.ties)[0] == solution.policy_value
    monkeypatch.setattr(search.Search, "guess", lambda self, floor: None)
    assert [s.value for s in solutions] == [
        factor * solve(leader, follower, t).value for t in TIE_RULES
    ]


def test_a_good_guess_leaves_few_exact_steps(monkeypatch):
    steps, improve = [], simplex.Program.improve
    monkeypatch.setattr(simplex.Program, "improve", lambda self: steps.append(1) or improve(self))
    for noise in (0, 10):
        solve(*opposed(Random(7), 40, noise))
    assert len(steps) < 150


@pytest.mark.parametrize("twist", ["offset", "forbidden", "repeated rows", "twins", "floats"])
def test_awkward_large_games_are_certified(twist):
    numbers = np.random.default_rng(10)
    leader, follower = map(np.array, opposed(Random(10), 30))
    picks = numbers.integers(0, 15, 30)
    game = {
        "offset": (leader + 10**15, follower + picks[:, None] * 10**14),
        "forbidden": (leader - (leader > 98) * 10**12, follower - (follower % 50 == 0) * 10**12),
        "repeated rows": (leader[picks], follower[picks]),
        "twins": (leader[:, picks] + picks[::-1] % 3, follower[:, picks]),
        "floats": (leader / np.pi, 1 - leader / np.pi),
    }[twist]
    solution = solve(*game)
    proof = solution.certificate()
    assert check_certificate(proof) == []
    assert (Fraction(proof["value"]), proof["attained"]) == (solution.value, solution.attained)


def test_maximin_is_met_by_the_minimax():
    random = Random(8)
    for size in [*range(1, 7)] * 20 + [30]:
        rows = [[random.randint(-3, 3) for _ in range(size + 1)] for _ in range(size)]
        value, mix = maximin(rows)
        opposite, other = maximin([[-x for x in column] for column in zip(*rows)])
        assert sum(mix) == sum(other) == 1 and min(mix + other) >= 0
        assert value == -opposite == min(np.dot(mix, rows)) == max(np.dot(rows, other))


@pytest.mark.parametrize("within", ["1/3", 5, 1e-3, "1e-60"])
def test_the_policy_comes_within_eta_with_short_numbers(within):
    solution, eta = solve(*UNATTAINED, within=within), Fraction(str(within))
    mix = solution.policy[0][0][0]
    assert 0 < solution.value - earns(*UNATTAINED, mix, "pessimistic")[0] <= eta
    assert mix[0].denominator <= 20 / min(eta, 1)


def test_no_follower():
    solution = snecheck.solve(Game.from_payoffs([1, "7/2", 3.5]))
    assert (solution.value, solution.attained) == (Fraction(7, 2), True)
    assert solution.policy == ((((0, 1, 0),),),)


@pytest.mark.parametrize("ties", TIE_RULES)
def test_every_moment_of_running_out_gives_a_sound_answer(ties, monkeypatch):
    random, cut_short = Random(9), 0
    for _ in range(60):
        game = tie_heavy(random, 5, 6)
        truth = solve(*game, ties)
        for ticks in range(12):
            clock = iter([0] * ticks)
            with monkeypatch.context() as patch:
                patch.setattr(search, "monotonic", lambda clock=clock: next(clock, float("inf")))
                found = solve(*game, ties, timeout=1000)
            assert found.policy_value <= found.lower <= truth.value <= found.upper
            assert found.policy_value == earns(*game, found.policy[0][0][0], ties)[0]
            assert found.attained == (truth.attained if found.finished else None)
            cut_short += not found.finished
    assert cut_short > 50


def test_the_second_player_leads():
    solution = solve([[1, 0], [0, 1], [0, 0]], [[2, 1], [4, 3], [0, 0]], "optimistic", leader=1)
    assert (solution.value, solution.game.actions) == (Fraction(7, 2), (2, 3))


@pytest.mark.parametrize(
    "options",
    [
        {"ties": "strong"},
        {"within": 0},
        {"within": "soon"},
        {"timeout": -1},
        {"timeout": float("nan")},
        {"leader": 2},
        {"leader": 0.5},
        {"slack": -1},
        {"slack": 1, "ties": "optimistic"},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        solve(*UNATTAINED, **options)


def test_reported_games(shared_cases):
    cases = json.loads((shared_cases / "reports.json").read_text())
    cases = [case for case in cases if case["kind"] == "stackelberg"]
    assert cases
    for case in cases:
        for ties in TIE_RULES:
            solution = snecheck.solve(game_from_dict(case["game"]), ties)
            assert solution.value == Fraction(case["expect"][ties]), case["name"]
            assert check_certificate(solution.certificate()) == []


def test_gambit_games(shared_cases):
    expected = json.loads((shared_cases / "nfg" / "expected.json").read_text())
    cases = [
        (name, t, known[t]) for name, known in expected.items() for t in TIE_RULES if t in known
    ]
    assert cases
    for name, ties, value in cases:
        game = snecheck.load(shared_cases / "nfg" / name)
        assert snecheck.solve(game, ties).value == Fraction(value), name
