"""The guard's judgement: each fault is caught and named, and right code is left alone."""

import sys
from fractions import Fraction
from functools import partial
from types import SimpleNamespace

import guard_right
import numpy as np
import pytest
from guard_faulty import FAULTY, UNNAMED, pure_only, report_of
from guard_faulty_wider import EVERY_FAULTY
from guard_right import JIN, PEVI, all_equilibria, by_vertices, jin, lsvi
from guard_right_wider import (
    EVERY_RIGHT,
    HOEFFDING,
    UCBVI,
    Incremental,
    policy_iteration,
    value_iteration,
)

import snecheck
from snecheck.guard.catalogue import set_up
from snecheck.guard.diagnosis import Diagnosis
from snecheck.guard.guarding import saved_case
from snecheck.guard.solvers.commitment_cases import MarkovCase
from snecheck.guard.solvers.nash_faults import nash_suspects
from snecheck.guard.trials import CannotJudge

RARE = dict.fromkeys(
    ("failure-as-infeasible", "leader-scale", "thin-region-lost", "floor-missing"), 200
)
RARE |= {"trivial-game-raises": 100, "pivot-hang": 160}
RARE["rounding-drops-support"] = 400  # where it shows depends on the processor


@pytest.fixture
def no_other_conventions(monkeypatch):
    monkeypatch.setattr(Diagnosis, "passing_alternative", lambda _: None)


@pytest.fixture
def no_shrinking(monkeypatch, no_other_conventions):
    monkeypatch.setattr("snecheck.guard.diagnosis.SHRINK_SECONDS", 0)


def right_counterpart(kind, options):
    if kind == "nash":
        return all_equilibria
    return next(code for k, code, declared in EVERY_RIGHT if (k, declared) == (kind, options))


def run_pasted(test, function):
    """The test, with another function in place of the one that it imports."""
    names = {"assert_answer": snecheck.testing.assert_answer, "function": function}
    exec(test[test.index("def test_") :], names)
    next(value for name, value in names.items() if name.startswith("test_"))()


@pytest.mark.parametrize(("fault", "kind", "code", "options"), EVERY_FAULTY)
def test_each_fault_and_no_other_is_named_and_its_test_tells_faulty_from_right(
    fault, kind, code, options, no_other_conventions, monkeypatch
):
    monkeypatch.setattr("snecheck.guard.diagnosis.SHRINK_SECONDS", 0.02)
    monkeypatch.setattr("snecheck.guard.guard_run.STALL_SECONDS", 0.1)
    findings = report_of(kind, code, examples=RARE.get(fault, 40), **options).findings
    assert {finding.fault for finding in findings} - {None} == {fault}
    if findings[0].kind != "hung":
        with pytest.raises(AssertionError):
            run_pasted(findings[0].test, code)
        run_pasted(findings[0].test, right_counterpart(kind, options))


@pytest.mark.parametrize(("kind", "function", "options"), UNNAMED)
def test_other_faults_are_caught_and_get_no_name(kind, function, options, no_shrinking):
    report = report_of(kind, function, examples=100, max_size=5, scaling=False, **options)
    assert {finding.fault for finding in report.findings if finding.kind == "wrong"} == {None}


@pytest.mark.parametrize("unscaled", ["none", None])
def test_ties_are_not_blamed_if_a_scaled_game_without_them_fails_in_any_units(unscaled):
    pennies = np.array([[1.0, 0], [0, 1]])
    tied, generic = (
        SimpleNamespace(symptom="none", case=MarkovCase.of_matrices(row, -row))
        for row in (0 * pennies, 2**20 * pennies)
    )
    suspects = nash_suspects(
        lambda _: SimpleNamespace(symptom=unscaled, passed=True), [tied, generic]
    )
    (vertex_none,) = (each for each in suspects if each.fault == "vertex-none")
    assert vertex_none.explains(tied) == (unscaled is None)


def exact_pure_equilibria(row, column):
    best = (row == row.max(axis=0)) & (column == column.max(axis=1, keepdims=True))
    return [(np.eye(len(row))[a], np.eye(len(row.T))[b]) for a, b in np.argwhere(best)]


def wrong_at_the_last_step(features, rewards, steps, beta):
    return lsvi(features, rewards, steps, beta) + (len(steps) and steps[-1, 0, 1])


@pytest.mark.parametrize(
    ("kind", "function", "options"),
    [
        ("nash", exact_pure_equilibria, {}),  # it finds nothing, but not by rounding
        ("learner", wrong_at_the_last_step, {}),  # the order matters, but no target is stale
        ("solver", lambda *game: (*guard_right.markov(*game), 1e3), {"markov": True}),  # not myopic
    ],
)
def test_an_impossible_fault_is_not_named(kind, function, options, no_shrinking):
    report = report_of(kind, function, examples=100, scaling=False, **options)
    assert {finding.fault for finding in report.findings} == {None}


@pytest.mark.parametrize("respond", [lambda tied: tied / tied.sum(), np.flatnonzero])
def test_another_way_with_ties_is_neither_the_first_nor_nash(respond, no_shrinking, monkeypatch):
    def solve(leader, follower):
        p = by_vertices(leader, follower)[0]
        replies = p @ guard_right.unit_range(follower)
        response = respond(replies > replies.max() - 1e-9)
        return p, response if response.dtype == float else min(response, key=(p @ leader).item)

    report = report_of("solver", solve, examples=100, max_size=4, scaling=False)
    assert {finding.fault for finding in report.findings} == {None}


def test_a_wrong_objective_is_not_a_failed_program(no_shrinking):
    report = report_of("solver", lambda a, b: by_vertices(a + b, b)[:2], examples=200, max_size=4)
    faults = {finding.fault for finding in report.findings}
    assert None in faults and "failure-as-infeasible" not in faults


def without_rare_moves(solve):
    def rounding(rewards, transitions, *rest):
        common = transitions * (transitions > 0.001)
        return solve(rewards, common / common.sum(axis=-1, keepdims=True), *rest)

    return rounding


def nearly_square(axis):
    """It loses the actions that one player has beyond five more than the other."""

    def solve(leader, follower):
        kept = range(min(leader.shape[axis], leader.shape[1 - axis] + 5))
        p, response = guard_right.by_linprog(leader.take(kept, axis), follower.take(kept, axis))
        return np.pad(p, (0, len(leader) - len(p))), response.argmax()

    return solve


def small_supports(row, column):
    return [(p, q) for p, q in all_equilibria(row, column) if np.count_nonzero(p > 1e-9) < 5]


@pytest.mark.parametrize(
    ("kind", "function", "options"),
    [
        ("planner", lambda *mdp: (None, value_iteration(*mdp, sweeps=50)[1]), {}),
        ("planner", without_rare_moves(policy_iteration), {}),
        ("solver", without_rare_moves(guard_right.markov), {"markov": True}),
        *(
            (
                "solver",
                without_rare_moves(lambda *game: guard_right.markov_pessimistic(*game)[:2]),
                {"markov": True, "ties": "pessimistic", "seed": seed},
            )
            for seed in (2, 5)
        ),
        *(("solver", nearly_square(axis), {"examples": 120, "max_size": 12}) for axis in (0, 1)),
        ("nash", small_supports, {"complete": True, "examples": 40, "max_size": 7}),
    ],
)
def test_a_shortcut_that_everyday_games_forgive_is_caught(kind, function, options, no_shrinking):
    assert report_of(kind, function, **options).verdict == "fail"


@pytest.mark.parametrize("part", [0, slice(-1), slice(None)])
def test_every_entry_of_a_markov_solvers_values_is_judged(part, no_shrinking):
    def solve(*game, slip=0):
        policy, responses, table = guard_right.markov_with_values(*game)
        table[part].flat[-1] += slip * (table[part].size > 1)
        return policy, responses, table[part]

    options = {"markov": True, "examples": 20, "scaling": False}
    assert report_of("solver", solve, **options).verdict == "pass"
    [finding] = report_of("solver", partial(solve, slip=1), **options).findings
    assert "of the values is" in finding.message


def cached(players, size):
    """A solver that remembers its last answers by these players' payoffs."""
    answers = {}

    def solve(*game):
        key = str([game[player].tolist() for player in players])
        answers[key] = answers.get(key) or by_vertices(*game)
        if len(answers) > size:
            del answers[next(iter(answers))]
        return answers[key]

    return solve


@pytest.mark.parametrize("size", [1, 1000])
@pytest.mark.parametrize("player", [0, 1])
def test_a_cache_that_ignores_a_player_is_caught_and_replayed(player, size, no_shrinking, tmp_path):
    options = {"max_size": 5, "out": tmp_path}
    findings = report_of("solver", cached([player], size), examples=100, **options).findings
    [stale] = [finding for finding in findings if "from a cache" in finding.message]
    assert stale.fault is None
    with pytest.raises(AssertionError, match="from a cache"):
        run_pasted(stale.test, cached([player], size))
    again = report_of("solver", cached([player], size), examples=1, **options)
    assert stale.case in [finding.case for finding in again.findings]
    snecheck.testing.assert_solver(cached([0, 1], size), examples=40, **options)


def test_an_answer_with_too_many_axes_is_a_finding(no_shrinking):
    deep = np.zeros([1] * 40)
    assert report_of("planner", lambda *_: (deep, None), examples=2).findings[0].kind == "invalid"


@pytest.mark.parametrize(("kind", "code", "options"), EVERY_RIGHT)
def test_right_code_passes(kind, code, options):
    report = getattr(snecheck.testing, f"assert_{kind}")(code, examples=30, max_size=5, **options)
    assert (report.verdict, report.cases, report.findings) == ("pass", 30, ())


def test_a_plain_game_is_shown_beside_a_trivial_one():
    def needs_a_positive_value(leader, follower):
        answer = by_vertices(leader, follower)
        return answer if answer[2] > 0 else None

    [finding] = report_of("solver", needs_a_positive_value, scaling=False, max_size=5).findings
    assert [table.tolist() for table in finding.arguments.values()] == [[[0]], [[0]]]
    leader, follower = finding.plain.arguments.values()
    assert leader.shape == (2, 2) and leader.all() and len(np.unique(leader)) == 4
    assert by_vertices(leader, follower)[2] <= 0
    assert "on a plainer game" in "\n".join(finding.lines())


def test_large_degenerate_games_come_in_proportion_to_the_examples(monkeypatch):
    monkeypatch.setattr("snecheck.guard.guard_run.QUICK_SECONDS", 1)
    seen = set()

    def count(row, column):
        if len(row) >= 14 and set(row.flat) == {-1, 0, 1}:
            seen.add(row.tobytes())
        raise snecheck.Skip

    for examples in (300, 1200):
        seen.clear()
        report_of("nash", count, examples=examples)
        assert len(seen) >= examples // 5


def test_a_failure_shows_the_smallest_game_with_got_beside_expected():
    with pytest.raises(AssertionError, match="likely fault: pure-only") as failure:
        snecheck.testing.assert_solver(pure_only, examples=40)
    assert "from guard_faulty import pure_only" in str(failure.value)
    [finding] = report_of("solver", pure_only, examples=40).findings
    leader, follower = finding.arguments.values()
    assert leader.shape == (2, 2)
    assert abs(leader).max() == abs(follower).max() == 1
    assert finding.expected["value"] == Fraction(by_vertices(leader, follower)[2])


def test_distinct_faults_are_all_reported():
    def several(leader, follower):
        if len(leader) == 1:
            raise IndexError("one row")
        if follower.shape[1] == 1:
            return np.full(len(leader), np.nan), 0
        return pure_only(leader, follower if abs(follower).max() > 1e-6 else 0 * follower)

    found = {(f.kind, f.fault) for f in report_of("solver", several, examples=200).findings}
    assert found == {
        ("raised", None),
        ("invalid", None),
        ("wrong", "pure-only"),
        ("wrong", "follower-scale"),
    }


@pytest.mark.parametrize(
    ("kind", "code", "declared", "flags"),
    [
        ("learner", jin, {}, "--cap H --floor none --rewards regressed"),
        (
            "learner",
            guard_right.pevi,
            PEVI | {"offline": False},
            "--offline --cap H-h --floor 0 --rewards regressed",
        ),
        ("learner", lsvi, JIN, ""),
        (
            "learner",
            lambda *case: jin(*case, ridge=0.1, discount=0.99).astype(np.float32),
            {},
            "--cap H --floor none --rewards regressed --ridge 1/10 --discount 99/100",
        ),
        ("agent", Incremental, {}, "--cap H --floor none --rewards regressed"),
        ("learner", FAULTY["bonus-form"][1], {}, None),
    ],
)
def test_another_convention_is_recognised(kind, code, declared, flags, monkeypatch):
    monkeypatch.setattr(Diagnosis, "_failure", lambda *_: None)
    monkeypatch.setattr("snecheck.guard.guard_run.Budget.examples", 20)
    assert report_of(kind, code, examples=20, **declared).passes_with == flags


def test_a_declared_bonus_is_held_to(no_shrinking):
    def one_episode_late(h, k, n, u, beta, horizon):
        return HOEFFDING["bonus"](h, k + 1, n, u, beta, horizon)

    assert report_of("agent", UCBVI, examples=20, **HOEFFDING | {"bonus": one_episode_late}).failed
    squared = FAULTY["bonus-form"][1]
    snecheck.testing.assert_learner(squared, examples=20, bonus=lambda h, k, n, u, beta: beta * u)
    for options, says in [
        ({"bonus": lambda h, k, n, u: 1 / n}, "n=0, u=.*ZeroDivisionError"),
        (HOEFFDING | {"cap": "none"}, "needs a cap"),
    ]:
        with pytest.raises(snecheck.InputError, match=says):
            snecheck.testing.assert_agent(UCBVI, **options)


def test_data_left_over_from_an_earlier_call_is_caught(no_shrinking):
    seen = {}

    def refits(features, rewards, steps, beta):
        key = features.tobytes(), rewards.tobytes(), rewards.shape, steps.tobytes(), beta
        seen[key] = seen.get(key, 0) + 1
        return lsvi(features, rewards, np.concatenate([steps] * seen[key]), beta)

    [finding, *_] = report_of("learner", refits, examples=40).findings
    assert finding.fault == "gram-counted-twice"
    seen.clear()
    with pytest.raises(AssertionError):
        run_pasted(finding.test, refits)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("solver", {}),
        ("solver", {"markov": True, "costs": True}),
        ("solver", {"types": 3, "payoffs": ("0.1", "0.7")}),
        ("planner", {}),
        ("learner", {"followers": 1}),
    ],
)
def test_arguments_hold_the_reported_game_exactly(kind, options):
    guard, _ = set_up(kind, options)
    for case, _ in zip(guard.drawn(np.random.default_rng(5)), range(30)):
        arguments = guard.arguments(case)
        saved = saved_case(case.to_dict(), guard)  # validates the game, and its linear structure
        for again in (saved, guard.case_of_arguments(*map(np.array, arguments))):
            assert all(map(np.array_equal, arguments, guard.arguments(again)))
        game = getattr(case.game, "undiscounted", case.game)
        if hasattr(game, "rewards"):
            assert np.array_equal(np.ravel(game.rewards), case.rewards.ravel())


def test_mostly_undecided_is_inconclusive(monkeypatch):
    def unsure(guard, case, answer, tolerance):
        if case.states > 1:
            raise CannotJudge

    monkeypatch.setattr("snecheck.guard.planners.planner_guard.PlannerGuard.judge", unsure)
    assert report_of("planner", policy_iteration, examples=30).verdict == "inconclusive"


def test_in_process_an_exit_is_a_finding_and_arguments_may_be_changed():
    def scribbles(leader, follower):
        answer = by_vertices(leader, follower)
        leader[:], follower[:] = 0, np.nan
        return answer

    snecheck.testing.assert_solver(scribbles, examples=20)
    with pytest.raises(AssertionError, match=r"exited: called sys.exit\(0\)"):
        snecheck.testing.assert_nash(lambda *game: sys.exit(0), examples=5)
