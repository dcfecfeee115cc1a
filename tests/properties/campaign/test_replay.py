"""Saved cases of users' lemmas recheck in every version, and altered ones do not."""

import json

import pytest
from places import FIXTURES

import snecheck
from snecheck import InputError

SAVED = sorted(FIXTURES.glob("v*/own/*.json"))
EACH = pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
ARRAYS = FIXTURES / "v2" / "own" / "of_arrays.json"


def recheck(path, **changes):
    return snecheck.recheck(json.loads(path.read_text()) | changes, path.with_name("lemmas.py"))


def array(*entries):
    return {"array": {"shape": [len(entries)], "type": "object", "entries": list(entries)}}


@EACH
def test_it_rechecks_and_so_does_what_it_becomes(path):
    outcome = recheck(path)
    assert len(SAVED) == 7 and outcome.problems == []
    assert snecheck.recheck(outcome.counterexample, path.with_name("lemmas.py"))


@EACH
@pytest.mark.parametrize("key", ["left", "right", "relation"])
def test_an_altered_side_is_noticed(path, key):
    violated = json.loads(path.read_text())["violated"] | {key: "-999"}
    assert recheck(path, violated=violated).problems[0].startswith(f"violated.{key}")


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"p": array("2", "-1")}, "not one that the claim is about"),
        ({"n": 9}, "not one that the claim is about"),
        ({"c": 1}, "c is not an input"),
        ({"q": array("1", "0")}, "needs q is not too peaked"),
        ({"q": array("1/2", "1/2")}, "holds on this case"),
    ],
)
def test_the_domain_and_the_hypotheses_are_recomputed(changes, problem):
    inputs = json.loads(ARRAYS.read_text())["inputs"] | changes
    assert problem in recheck(ARRAYS, inputs=inputs).problems[0]


@pytest.mark.parametrize("changes", [{"hypotheses": []}, {"expect": {"invented": "1"}}])
def test_so_is_all_else_that_the_file_says(changes):
    assert not recheck(ARRAYS, **changes)


@pytest.mark.parametrize(
    "changes",
    [
        {"inputs": []},
        {"inputs": {}},
        {"inputs": {"p": {"eval": "1"}}},
        {"inputs": {"p": {"instance": ["Coin", {"other": 1}]}}},
        {"fault": "unknown"},
        {"fault": []},
        {"check": "unknown"},
        {"form": []},
        {"violated": 3},
        {"version": 3},
    ],
    ids=str,
)
def test_a_malformed_file_is_bad_input(changes):
    with pytest.raises(InputError):
        recheck(ARRAYS, **changes)


def test_a_whole_number_may_be_written_with_a_point(tmp_path):
    data = json.loads(ARRAYS.read_text())
    data["inputs"]["n"] = float(data["inputs"]["n"])
    (path := tmp_path / "saved.json").write_text(json.dumps(data))
    assert snecheck.recheck(path, ARRAYS.with_name("lemmas.py"))
