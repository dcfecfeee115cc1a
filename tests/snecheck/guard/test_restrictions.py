"""Code with a legitimate restriction: what can be declared, skipped, accepted or supplied."""

import json

import numpy as np
import pytest
from guard_faulty import follower_scale, pure_only, report_of
from guard_right import JIN, all_equilibria, by_vertices, jin, lsvi, markov, pessimistic_by_vertices
from guard_right_wider import Refitting, policy_iteration, typed_by_vertices
from places import ROOT, SUPPORT

import snecheck
from snecheck.verify.model.game_data import any_game_from_dict

RIGHT = f"{SUPPORT / 'guard_right.py'}:by_vertices"
PURE_ONLY = f"{SUPPORT / 'guard_faulty.py'}:pure_only"


@pytest.fixture(autouse=True)
def quick_diagnosis(monkeypatch):
    monkeypatch.setattr("snecheck.guard.diagnosis.SHRINK_SECONDS", 0)
    monkeypatch.setattr("snecheck.guard.diagnosis.Diagnosis.passing_alternative", lambda _: None)


def only_if(condition, code):
    def restricted(*arguments):
        assert condition(*arguments)
        return code(*arguments)

    return restricted


def minimiser(leader, follower):
    p, b, value = by_vertices(-leader, -follower)
    return p, b, -value


def cost_planner(costs, transitions, discount):
    values, policy = policy_iteration(-costs, transitions, discount)
    return -values, policy


def pessimistic_pure(leader, follower):
    gains = np.where(follower == follower.max(axis=1, keepdims=True), leader, np.inf)
    a = gains.min(axis=1).argmax()
    return a, gains[a].argmin()


def pure_equilibria(row, column):
    return [(p, q) for p, q in all_equilibria(row, column) if min(p.max(), q.max()) > 1 - 1e-9]


def within(low, high):
    return lambda *tables: all(low <= t.min() and t.max() <= high for t in tables[:2])


RESTRICTED = [  # the kind of guard, the code, its restriction and its other options
    ("solver", lambda a, b: by_vertices(a, -a), {"zero_sum": True}, {}),
    ("nash", lambda a, b: all_equilibria(a, -a), {"zero_sum": True}, {}),
    ("solver", pure_only, {"pure": True}, {}),
    ("solver", pessimistic_pure, {"pure": True}, {"ties": "pessimistic"}),
    ("nash", pure_equilibria, {"pure": True}, {"complete": True}),
    ("solver", only_if(lambda a, b: min(a.shape) >= 3, by_vertices), {"min_size": 3}, {}),
    ("planner", only_if(lambda r, *_: min(r.shape) > 1, policy_iteration), {"min_size": 2}, {}),
    ("solver", only_if(within(0.1, 0.9), by_vertices), {"payoffs": (0.1, 0.9)}, {}),
    ("solver", only_if(within(-np.inf, -1), minimiser), {"payoffs": (None, -1)}, {"costs": True}),
    ("solver", only_if(within(0, 1), markov), {"payoffs": (0, 1)}, {"markov": True}),
    ("agent", only_if(lambda f, r, _: r.min() >= 0, Refitting), {"payoffs": (0, 1)}, {}),
    ("solver", minimiser, {"costs": True}, {}),
    ("planner", cost_planner, {"costs": True}, {}),
    ("learner", lambda f, r, s, b: -lsvi(f, -r, s, b), {"costs": True}, {}),
    ("planner", lambda r, p, _: policy_iteration(r, p, 0.9), {"discount": 0.9}, {}),
    ("learner", only_if(lambda f, *_: set(f.flat) <= {0, 1}, lsvi), {"one_hot": True}, {}),
    ("learner", only_if(lambda f, *_: f.shape[2] <= 2, lsvi), {"max_dimension": 2}, {}),
    ("solver", lambda *game: by_vertices(*game)[2], {"returns": "value"}, {}),
    ("solver", lambda *game: typed_by_vertices(*game)[0], {"returns": "commitment"}, {"types": 2}),
    (
        "solver",
        lambda *game: pessimistic_by_vertices(*game)[0],
        {"returns": "commitment"},
        {"ties": "pessimistic"},
    ),
]


@pytest.mark.parametrize(("kind", "code", "restriction", "options"), RESTRICTED)
def test_restricted_code_passes_once_it_says_so(kind, code, restriction, options):
    options = {"examples": 40, "max_size": 5, **options}
    assert report_of(kind, code, **options, **restriction).verdict == "pass"
    assert report_of(kind, code, **options).verdict == "fail"


@pytest.mark.parametrize(
    ("code", "options", "holds"),
    [
        (pure_only, {"zero_sum": True}, lambda a, b: np.array_equal(a, -b)),
        (pure_only, {"min_size": 3}, lambda a, b: a.shape == (3, 3)),
        (pure_only, {"payoffs": (1, 9)}, within(1, 9)),
        (pessimistic_pure, {"pure": True}, lambda a, b: a.shape == (1, 2)),
        (lambda a, b: by_vertices(a, -a)[2], {"returns": "value"}, lambda a, b: a.size == 2),
        (lambda *game: pure_only(*game)[0], {"returns": "commitment"}, lambda a, b: a.size == 4),
        (lambda a, b: by_vertices(-a, -b), {"costs": True}, lambda a, b: a.size == 1),
    ],
)
def test_a_fault_is_still_found_and_shrunk_within_the_restrictions(
    code, options, holds, monkeypatch
):
    monkeypatch.setattr("snecheck.guard.diagnosis.SHRINK_SECONDS", 60)
    [finding] = report_of(
        "solver", code, examples=60, max_size=5, scaling=False, **options
    ).findings
    assert holds(*finding.arguments.values())


@pytest.mark.parametrize("skip", [snecheck.Skip, pytest.skip])
def test_skips_are_counted_and_too_many_are_inconclusive(skip):
    def skipping(condition):
        def solve(leader, follower):
            if condition(leader):
                raise skip("not for me")
            return by_vertices(leader, follower)

        return report_of("solver", solve, examples=50, max_size=5)

    some = skipping(lambda leader: len(leader) != 2)
    assert some.verdict == "pass" and some.skipped == 50 - some.cases > 0
    assert f"{some.skipped} more skipped" in some.summary()
    assert skipping(lambda leader: leader.size > 1).verdict == "inconclusive"


def test_a_skip_reaches_the_command(cli, tmp_path):
    for module, line in (("snecheck", "raise snecheck.Skip"), ("pytest", "pytest.skip()")):
        (tmp_path / "s.py").write_text(f"import {module}\ndef solve(a, b): {line}")
        outcome = cli("guard", "solver", "s.py:solve", "--examples", 5, "--json")
        assert (outcome.code, outcome.json["skipped"], outcome.json["cases"]) == (3, 5, 0)


def test_a_known_fault_is_accepted_and_the_rest_are_kept():
    options = {"examples": 200, "max_size": 5}
    accepted = snecheck.testing.assert_solver(follower_scale, known="follower-scale", **options)
    assert accepted.known["follower-scale"] > 0 == accepted.failed

    def both(leader, follower):
        return pure_only(leader, follower if abs(follower).max() > 1e-6 else 0 * follower)

    for known, left in (("follower-scale", "pure-only"), ("pure-only", "follower-scale")):
        assert [f.fault for f in report_of("solver", both, known=[known], **options).findings] == [
            left
        ]
    always_first = report_of(
        "solver", lambda a, b: (np.eye(len(a))[0], b[0].argmax()), known=["pure-only"], **options
    )
    assert always_first.verdict == "fail"


@pytest.mark.parametrize("known", [[], ["stops-early", "max-from-zero"]])
def test_a_fault_of_the_values_does_not_explain_a_wrong_policy(known):
    def myopic_policy(rewards, transitions, discount):
        return policy_iteration(rewards, transitions, discount)[0], rewards.argmax(axis=1)

    report = report_of("planner", myopic_policy, known=known, examples=30)
    assert [finding.fault for finding in report.findings] == [None]


def bonus_unless_greedy(features, rewards, steps, beta):
    return jin(features, rewards, steps, beta, bonus=lambda b, u: b and b * np.sqrt(u) + u)


@pytest.mark.parametrize(
    ("kind", "code", "declared"),
    [
        ("solver", follower_scale, {"scaling": False}),
        ("learner", bonus_unless_greedy, JIN | {"linear_bonus": 1}),
    ],
)
def test_a_finding_is_not_replayed_once_it_is_declared_away(kind, code, declared, tmp_path):
    options = {"examples": 60, "max_size": 4, "out": tmp_path}
    assert report_of(kind, code, **options).verdict == "fail"
    assert report_of(kind, code, **options, **declared).verdict == "pass"


def test_a_discount_too_near_one_for_floats_is_refused():
    game = snecheck.EndlessGame.from_arrays([[[1]]], [[[1]]], "0.999999999999")
    with pytest.raises(snecheck.InputError, match="so near 1"):
        snecheck.testing.assert_planner(policy_iteration, games=[game])


def test_own_games_come_first_and_are_reported_by_name(cli, tmp_path):
    (tmp_path / "thirds.json").write_text(json.dumps({"payoffs": [[["1/3", 0.1]], [[0.3, 0.3]]]}))
    games = "--game", "thirds.json", "--game", ROOT / "examples" / "inspection.csv"
    assert cli("guard", "solver", RIGHT, *games, "--examples", 1).code == 0
    report = cli("guard", "solver", PURE_ONLY, *games, "--examples", 1, "--json").json
    assert [game["outcome"] for game in report["games"]] == ["passed", "failed"]
    assert (report["verdict"], report["cases"]) == ("fail", 3)


def test_own_games_of_every_kind():
    types = {
        "prior": ["1/3", "2/3"],
        "types": [[[[1, 0], [0, 2]], [[0, 1], [1, 0]]], [[[1], [3]], [[0], [0]]]],
    }
    mdp = {
        "stationary": True,
        "discount": "0.99",
        "rewards": [[[5, 10], [-1, 2]]],
        "transitions": [[[0.5, 0.5], [0, 1]], [[0.8, 0.2], [0.1, 0.9]]],
    }
    linear = {
        "rewards": [[[[0.1, 0], [1, -0.3]]] * 3],
        "transitions": [[[[0.2, 0.8], [0.6, 0.4]]] * 2] * 3,
        "features": [[[0.6, 0], [0, 0.3]]] * 2,
    }
    for kind, code, data, options in [
        ("solver", typed_by_vertices, types, {"types": 2}),
        ("planner", policy_iteration, mdp, {}),
        ("learner", lsvi, linear, {}),
        ("agent", Refitting, linear, {}),
    ]:
        calls, game = [], any_game_from_dict(json.loads(json.dumps(data), parse_float=str))
        report = report_of(
            kind,
            only_if(lambda *a, calls=calls: [calls.append(a)], code),
            games=[game],
            examples=1,
            **options,
        )
        assert (report.verdict, report.games[0].outcome) == ("pass", "passed")
        given = np.concatenate([np.ravel(argument) for argument in calls[1]])
        assert {"solver": 1 / 3, "planner": 0.99}.get(kind, 0.6) in given


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (
            ["solver", "--game", ROOT / "examples" / "markov.json"],
            "markov.json: expected a game of one step",
        ),
        (["planner", "--game", ROOT / "examples" / "markov.json"], "stationary and discounted"),
        (["solver", "--zero-sum", "--game", ROOT / "examples" / "inspection.csv"], "not zero-sum"),
        (["solver", "--known", "bonus-form"], "known: expected one of"),
        (["solver", "--min-size", 4, "--max-size", 3], "max-size"),
        (["solver", "--payoffs", 1, 1], "empty"),
        (["solver", "--types", 2, "--markov"], "do not go together"),
        (["solver", "--types", 0], "types"),
        (["planner", "--zero-sum"], "two players"),
        (["planner", "--discount", 1], "discount"),
        (["planner", "--pure"], "--pure does not apply"),
        (["nash", "--complete", "--min-size", 9], "at most 7"),
        (["learner", "--one-hot", "--min-size", 2, "--max-dimension", 3], "no game meets"),
    ],
)
def test_what_cannot_be_meant_is_refused(cli, arguments, says):
    outcome = cli("guard", arguments[0], RIGHT, *arguments[1:])
    assert (outcome.code, says in outcome.err) == (2, True), outcome.err
