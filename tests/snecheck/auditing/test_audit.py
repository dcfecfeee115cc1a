"""`snecheck audit`, on our own traces and on those of an independent float learner."""

import json
import tracemalloc
from copy import deepcopy
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from guard_faulty import stale_targets
from guard_right import by_vertices, jin, lsvi, pessimistic_by_vertices
from places import FIXTURES

import snecheck
from snecheck.auditing import records

FIXTURE = FIXTURES / "v1" / "audited-trace.jsonl"
TABLES = ("q", "policy", "weights")


def arrays(followers, dense):
    random = np.random.default_rng(3)
    rewards = random.integers(-4, 5, (1 + followers, 3, 2, 2, *[2] * followers)) / 4
    features = (
        random.multinomial(4, [1 / 3] * 3, (2, 2)) / 4 if dense else np.eye(4).reshape(2, 2, 4)
    )
    moves = (1 + random.multinomial(6, [0.5] * 2, (3, features.shape[2]))) / 8
    return rewards, np.einsum("xad,hdy->hxay", features, moves), features


def game_of(followers=1, dense=False):
    rewards, moves, features = arrays(followers, dense)
    return snecheck.Game.from_arrays(rewards, moves, features=features if dense else None)


@cache
def float_run(followers=0, dense=False, ties="pessimistic", beta=0.5, learner=lsvi):
    """A minimal header, an unrounded bonus, and the last of the tied actions."""
    rewards, moves, features = arrays(followers, dense)
    stage = pessimistic_by_vertices if ties == "pessimistic" else by_vertices
    lines = [
        {"version": 1, "game": game_of(followers, dense).to_dict(), "beta": beta, "ties": ties}
    ]
    random, past = np.random.default_rng(0), np.zeros((0, 3, 3 + followers), dtype=int)
    for number in range(1, 26):
        q = learner(features, rewards, past, beta, **({"stage": stage} if followers else {}))
        if followers:
            solved = [list(map(stage, *step)) for step in zip(q, rewards[1])]
            mixes, replies, values = (
                np.array([[s[i] for s in row] for row in solved]) for i in range(3)
            )
            policy = [mixes.clip(0), np.eye(2)[replies]]
        else:
            policy, values = [np.eye(2)[1 - q[..., ::-1].argmax(axis=2)]], q.max(axis=2)
        weights, steps, x = [], [], 0
        for h, later in enumerate([*values[1:], np.zeros(2)]):
            seen = features[past[:, h, 0], past[:, h, 1]]
            gram = np.eye(features.shape[2]) + seen.T @ seen
            weights.append(np.linalg.solve(gram, seen.T @ later[past[:, h, -1]]).tolist())
            played = [int(random.choice(2, p=own[h, x])) for own in policy]
            steps.append([x, *played, x := int(random.choice(2, p=moves[h, x, played[0]]))])
        policy = [own.tolist() for own in policy]
        lines.append(
            {
                "episode": number,
                "q": q.tolist(),
                "policy": policy,
                "weights": weights,
                "steps": steps,
            }
        )
        past = np.concatenate([past, [steps]])
    return lines


def only(lines, *kept):
    dropped = set(TABLES) - set(kept)
    return [{key: value for key, value in line.items() if key not in dropped} for line in lines]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "trace.jsonl"


@pytest.fixture
def audit(path):
    def run(lines, **options):
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        return snecheck.audit(path, **options)

    return run


@pytest.fixture
def own_run(path):
    def run(game, **options):
        result = snecheck.learn(game, **{"episodes": 25, "beta": "1/2", "trace": path, **options})
        return result, list(map(json.loads, path.read_text().splitlines()))

    return run


@pytest.mark.parametrize(
    ("followers", "dense", "options"),
    [
        (0, False, {}),
        (0, True, {"net": "drawn", "ridge": "1/3"}),
        (1, False, {"ties": "optimistic", "precision": 4}),
        (1, True, {"within": "1/100"}),
        (1, True, {"net": "parameters", "beta": 3, "episodes": 5}),
        (2, False, {"episodes": 5}),
    ],
)
def test_our_own_runs_pass_with_their_regret(own_run, audit, followers, dense, options):
    learned, lines = own_run(game_of(followers, dense), **options)
    result = audit(lines)
    assert (result.verdict, result.cases, result.unchecked) == ("pass", learned.episodes, ())
    assert result.regret == (learned.regret or pytest.approx(learned.regret_lower))
    assert sum(result.parts) == pytest.approx(float(learned.regret_lower))
    assert audit(lines, theory_only=True).verdict == "pass"
    assert [audit(only(lines, table)).verdict for table in TABLES] == ["pass"] * 3


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize(
    ("followers", "ties"), [(0, "optimistic"), (1, "optimistic"), (1, "pessimistic")]
)
def test_float_runs_pass_with_any_one_table(audit, followers, dense, ties):
    lines = float_run(followers, dense, ties)
    for kept in (TABLES, *zip(TABLES)):
        result = audit(only(lines, *kept))
        assert result.verdict == "pass", result.findings
        assert (result.regret is None) == ("policy" not in kept)
        assert bool(result.unchecked) == (kept != TABLES)
    six_places = json.loads(json.dumps(lines), parse_float=lambda text: round(float(text), 6))
    assert audit(six_places).verdict == "pass"


def test_an_exact_trace_is_held_to_equality(own_run, audit):
    _, lines = own_run(game_of())
    due = Fraction(lines[9]["q"][1][0][1][0])
    lines[9]["q"][1][0][1][0] = str(due + Fraction(1, 10**30))
    [finding] = audit(lines).findings
    assert (finding.episode, finding.entry, finding.expected) == (9, "q[1][0][1][0]", due)
    assert audit(lines, tolerance="1e-20").verdict == "pass"


@pytest.mark.parametrize(
    ("kept", "place", "change", "entry"),
    [
        ("q", ("q", 0, 1, 0, 1), lambda q: q + 1e-3, "q[0][1][0][1]"),
        ("weights", ("weights", 1, 2), lambda w: w - 1e-3, "weights[1][2]"),
        ("policy", ("policy", 0, 2, 1), lambda mix: [0.6, 0.6], "policy[0][2][1]"),
        ("q", ("steps", 0, 0), lambda x: 1, "steps[0]"),
        ("q", ("steps", 1, 0), lambda x: 1 - x, "steps[1]"),
        ("policy", ("steps", 2, 2), lambda b: 1 - b, "steps[2]"),
    ],
)
def test_the_first_wrong_episode_and_entry_are_named(audit, kept, place, change, entry):
    lines = deepcopy(only(float_run(1, True, "optimistic"), kept))
    for holder in (lines[7], lines[12]):
        for key in place[:-1]:
            holder = holder[key]
        holder[place[-1]] = change(holder[place[-1]])
    result = audit(lines)
    assert (result.verdict, result.cases) == ("fail", 7)
    assert [(finding.episode, finding.entry) for finding in result.findings] == [(7, entry)]


@pytest.mark.parametrize(
    ("leader", "follower", "says"),
    [
        (["1/2", "1/2"], [0, 1], "pessimistic ties pay"),  # the limit, which cannot be played
        (["1/2", "1/2"], [1, 0], "not the best commitment"),
        ([0.5, 0.5], [0, 1], None),  # in floats it may be a rounded right answer
        ([0.75, 0.25], [0, 1], "not a best response"),
        (["499999999/1000000000", "500000001/1000000000"], [0, 1], None),
    ],
)
def test_a_policy_must_be_optimal_under_the_tie_rule(audit, leader, follower, says):
    game = {"payoffs": [[[0.5, 1], [0.25, 0.75]], [[1, 0], [0, 1]]]}
    episode = {"policy": [[[leader]], [[follower]]], "steps": [[0, 0, follower[1], 0]]}
    result = audit([{"game": game, "beta": 1}, episode])
    assert [says in finding.message for finding in result.findings] == [True] * bool(says)


@pytest.mark.parametrize("fault", ["twice", "next gram"])
@pytest.mark.parametrize("table", TABLES)
def test_a_faulty_learner_fails_on_any_one_table(audit, fault, table):
    lines = float_run(beta=1, learner=lambda *case: lsvi(*case, fault=fault))
    assert audit(only(lines, table)).verdict == "fail"


def test_theory_only_accepts_another_optimistic_learner(audit):
    lines = float_run(beta=2, learner=jin)
    assert audit(lines).verdict == "fail"
    result = audit(lines, theory_only=True)
    assert result.verdict == "pass"
    assert sum(result.parts) == pytest.approx(result.regret)
    assert audit(only(lines, "policy"), theory_only=True).verdict == "inconclusive"


def test_the_summary_says_what_was_checked_and_no_more(audit):
    stale = float_run(beta=2, learner=lambda *case: np.array(stale_targets(*case)))
    assert audit(stale).verdict == "fail"
    lenient = audit(stale, theory_only=True)
    assert (lenient.verdict, lenient.checked) == ("pass", ("C.5", "C.8"))
    assert "right" not in lenient.summary() and "updates were not checked" in lenient.summary()
    assert audit(only(float_run(), "q", "weights")).summary().endswith("recorded q and weights")


@pytest.mark.parametrize("theory_only", [False, True])
def test_a_trace_that_is_cut_short_does_not_pass(own_run, audit, theory_only):
    _, lines = own_run(game_of(0), episodes=5)
    result = audit(lines[:-1], theory_only=theory_only)
    assert (result.verdict, result.cases) == ("inconclusive", 4)
    assert "episodes from 5 on" in result.unchecked[0]


def test_optimism_that_fails_on_the_event_is_a_fault_and_off_it_is_not(audit):
    greedy = float_run(beta=2, learner=lambda *case: lsvi(*case[:3], 0))
    assert [finding.check for finding in audit(greedy, theory_only=True).findings] == ["C.5"]
    assert (
        audit([greedy[0] | {"beta": None}, *greedy[1:]], theory_only=True).verdict == "inconclusive"
    )
    for theory_only in (False, True):
        unlucky = audit(float_run(beta=1 / 64), theory_only=theory_only)
        assert (unlucky.verdict, unlucky.off_event > 0) == ("pass", True)


def test_a_clip_that_is_too_low_for_the_rewards_is_not_optimism(audit):
    game = {"rewards": [[[[0, 0]], [[10, 0]]]], "transitions": [[[[1], [1]]]] * 2}
    lines = [{"game": game, "beta": 100}, {"q": [[[1, 1]], [[10, 0]]], "steps": [[0, 0, 0]] * 2}]
    [finding] = audit(lines, theory_only=True).findings
    assert (finding.check, finding.got, finding.expected) == ("C.5", 1, 10)
    assert audit(lines, theory_only=True).summary().startswith("fail: a violation after 0")
    papers = audit(lines)
    assert (papers.verdict, papers.optimistic, papers.checked) == ("pass", 0, ("q",))
    assert "rewards to be at most 1" in papers.unchecked[-1]


def test_a_learner_that_diverged_beyond_floats_is_bad_input(audit):
    game = {"payoffs": [[1, 0]]}
    episode = {"q": [[[1, "1e400"]]], "policy": [[[[0, 1]]]], "steps": [[0, 1, 0]]}
    with pytest.raises(snecheck.InputError, match="episode 1: the regret has a part beyond"):
        audit([{"game": game, "beta": 1}, episode], theory_only=True)


def test_a_wrong_decomposition_is_noticed(audit, monkeypatch):
    monkeypatch.setattr("snecheck.verify.learners.decomposition.Decomposition.zeta2", lambda *_: 0)
    assert [finding.check for finding in audit(float_run()).findings] == ["C.8"]


def test_memory_is_flat(own_run, path, monkeypatch):
    def peak(episodes):
        own_run(game_of(0), episodes=episodes, beta=100)
        tracemalloc.start()
        snecheck.audit(path)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    monkeypatch.setattr(records, "_parsed", records._parsed.__wrapped__)  # a cache of fixed size
    assert peak(225) - peak(25) < 200 * 400  # keeping an episode takes several thousand bytes


def test_the_command(cli, path):
    passed = cli("audit", FIXTURE, "--json")
    assert (passed.code, passed.json["verdict"], passed.json["cases"]) == (0, "pass", 3)
    header, *episodes = FIXTURE.read_text().splitlines()
    path.write_text(header)
    assert cli("audit", path).code == 3
    path.write_text("\n".join([json.dumps(json.loads(header) | {"beta": "1/4"}), *episodes]))
    failed = cli("audit", path, "--json")
    assert (failed.code, failed.json["findings"][0]["episode"]) == (1, 1)


@pytest.mark.parametrize(
    ("line", "change", "says"),
    [
        (0, {"version": 2}, "later snecheck"),
        (0, {"beta": None}, "'beta' is missing"),
        (0, {"beta": -1}, "line 1: beta"),
        (0, {"ties": "best"}, "line 1: ties"),
        (0, {"mode": "offline"}, "line 1: mode"),
        (0, {"episods": 99}, "line 1: unknown key 'episods'; did you mean 'episodes'?"),
        (2, {"q": None, "Q": [[1]]}, "line 3: unknown key 'Q'; did you mean 'q'?"),
        (2, {"episode": 3}, "line 3: episode: expected 2, found 3"),
        (2, {"q": [[1]]}, "line 3: q: expected a list of 3"),
        (2, {"weights": [["x"] * 4] * 3}, "line 3: weights[0][0]"),
        (2, {"policy": [None]}, "line 3: policy[0]"),
        (2, {"steps": [[0, 5, 0]] * 3}, "line 3: steps[0]: a: 5 is out of range"),
        (2, dict.fromkeys(TABLES), "line 3: an episode needs"),
    ],
)
def test_a_malformed_trace_is_bad_input(audit, line, change, says):
    lines = list(float_run())
    lines[line] = lines[line] | change
    with pytest.raises(snecheck.InputError, match=r"trace\.jsonl") as error:
        audit(lines)
    assert says in str(error.value)
