import json
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import strategies as st
from places import ROOT

import snecheck
from snecheck import AtMost, Equal, Fault, InputError, Statement, claim, strategies

EXAMPLES = ROOT / "examples"


def only(function, effort=0, **how):
    (result,) = snecheck.check(claim(**how)(function), examples=60, effort=effort)
    return result


def test_the_true_example_holds_and_writes_nothing(cli):
    outcome = cli("check", EXAMPLES / "true_lemma.py", "--effort", 0, "--json")
    (result,) = outcome.json["claims"]
    assert outcome.code == 0 and result["verdict"] == "holds" and result["cases"] == 200
    assert not list(Path().iterdir())


def test_the_hint_names_the_lemmas_own_file_and_not_a_folder_that_begins_alike(cli):
    Path("false").mkdir()
    Path("false/true.py").write_text((EXAMPLES / "true_lemma.py").read_text())
    Path("false_lemma.py").write_text((EXAMPLES / "false_lemma.py").read_text())
    outcome = cli("check", "false", "false_lemma.py", "--effort", 0, "--jobs", 1)
    assert outcome.code == 1 and "--lemma false_lemma.py" in outcome.err


def test_the_false_example_is_shrunk_saved_and_replayed(cli):
    lemma = EXAMPLES / "false_lemma.py"
    assert cli("check", lemma, "--jobs", 1, "--junit", "report.xml").code == 1
    (path,) = Path("snecheck-findings").iterdir()
    saved = json.loads(path.read_text())
    leader, follower = saved["game"]["payoffs"]
    assert sorted(leader[0]) in (["0", "1"], ["-1", "0"]) and follower == [["0", "0"]]
    assert cli("recheck", path, "--lemma", lemma).code == 0
    assert cli("recheck", path).code == 2
    path.write_text(json.dumps(saved | {"game": {"payoffs": [[[0]], [[0]]]}}))
    assert cli("recheck", path, "--lemma", lemma).code == 1
    assert ElementTree.parse("report.xml").find("testsuite").get("failures") == "1"


def test_a_markov_counterexample_shrinks_to_the_smallest_shape():
    result = only(lambda game: snecheck.solve(game).attained, over=strategies.games(followers=1))
    assert np.shape(result.counterexample["game"]["payoffs"]) == (2, 2, 2)


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        (lambda game: Statement(True, informative=False), "0 cases were informative"),
        (lambda game: [], "0 cases were informative"),
        (lambda game: Statement(True, given={"nine states": game.states == 9}), "nine states"),
    ],
)
def test_vacuous_claims_are_inconclusive(statement, reason):
    result = only(statement)
    assert result.verdict == result.status == "inconclusive" and reason in result.reason


def test_a_hypothesis_met_by_a_few_cases_is_not_enough():
    result = only(lambda n: Statement(True, given={"n = 0": n == 0}), over=st.integers(0, 10**9))
    assert (result.verdict, result.cases) == ("inconclusive", 1)


def test_repeated_cases_count_once_and_the_tightest_ratio_is_kept():
    result = only(lambda n: AtMost(n, 8, "n <= 8"), over=st.integers(0, 4))
    assert (result.verdict, result.cases, result.tightest) == (
        "holds",
        5,
        {"n <= 8": Fraction(1, 2)},
    )


def test_targeting_finds_a_corner_that_sampling_would_miss():
    result = only(
        lambda xs: AtMost(sum(xs), 298), over=st.tuples(*[st.integers(0, 100)] * 3), effort=500
    )
    assert result.verdict == "refuted"


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        (lambda game: AtMost(0.1, 1), "Fraction"),
        (lambda game: None, "nothing to check"),
        (lambda game: Equal(0, 1) and Equal(0, 0), "in a list"),
        (lambda game: 1 // 0, "test_own_lemmas.py, line"),
        (lambda game: exit(0), "SystemExit"),
    ],
)
def test_a_broken_lemma_is_bad_input_and_never_a_pass(statement, cause):
    with pytest.raises(InputError, match=cause):
        only(statement)


@dataclass
class Scaled:
    game: snecheck.Game
    factor: Fraction


def test_a_structured_case_is_saved_and_replayed(cli, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    Path("lemma.py").write_text(
        "from fractions import Fraction\n"
        "from hypothesis import strategies as st\n"
        "from snecheck import AtMost, claim, solve, strategies\n"
        "from test_own_lemmas import Scaled\n"
        "print('noise')\n"
        "scaled = st.builds(Scaled, strategies.matrix_games(), st.just(Fraction(3, 2)))\n"
        "@claim('../odd <id>', over=st.tuples(scaled, st.just({'k': 1})))\n"
        "def bounded(case):\n"
        "    print('noise')\n"
        "    return AtMost(case[0].factor * solve(case[0].game).value, case[1]['k'])\n"
    )
    outcome = cli("check", "lemma.py", "--jobs", 1, "--json")
    assert outcome.code == 1 and outcome.json["claims"][0]["counterexample"]["game"]["payoffs"]
    (path,) = Path("snecheck-findings").iterdir()
    assert cli("recheck", path, "--lemma", "lemma.py").code == 0


@pytest.mark.parametrize(
    ("code", "cause"),
    [("def (", "SyntaxError"), ("x = 1", "no function"), ("\nimport absent", "line 2")],
)
def test_a_file_that_does_not_load_exits_2(cli, code, cause):
    Path("lemma.py").write_text(code)
    outcome = cli("check", "lemma.py")
    assert outcome.code == 2 and "lemma.py" in outcome.err and cause in outcome.err


def test_a_fault_that_survives_is_a_finding():
    @claim(over=st.integers(0, 9), catches=[Fault("too low", bound=8), Fault("too high", bound=10)])
    def digits(n, bound=9):
        return AtMost(n, bound)

    report = snecheck.check(digits, faults=True)
    assert [fault.caught_by for fault in report.faults] == ["digits", None]
    assert report.status == "finding" and not report


def test_a_refuted_lemma_marks_what_rests_on_it():
    lemma = claim("lemma", over=st.booleans())(lambda truth: truth)
    theorem = claim("theorem", over=st.booleans(), uses=["lemma", "C.4"])(lambda truth: True)
    under = snecheck.check(lemma, theorem).rests_on(theorem)
    assert under["rests_on_refuted"] == ["lemma"] and "C.4" in under["rests_on_repaired"]
