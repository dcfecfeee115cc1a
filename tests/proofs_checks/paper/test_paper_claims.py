"""The paper's claims as they are sampled. Their proofs are tested in test_proofs.py."""

import json
from fractions import Fraction

import numpy as np
import pytest
from places import ROOT
from public_names import private_imports

import snecheck
from snecheck import DiscountedGame, Game
from snecheck.api.selecting import select
from snecheck.proofs_checks.paper.small_games import fork, signed_fork
from snecheck.properties.campaign import runner

NOTES = ["step-after-C.53", "step-G.1"]
CLAIMS = {each.claim.id: each.claim for each in (*select(()), *select(NOTES))}
LEMMAS = [name for name, claim in CLAIMS.items() if not claim.step_of]
CAUSES = [
    {"existence"},
    {"C.1", "F.1"},
    {"C.8", "C.2"},
    {"C.4", "F.3"},
    {"C.33", "C.5", "3.3", "F.4", "4.2", "4.3"},
    {"E.2"},
    {"E.1-remark"},
    {"alg-5"},
]
PROVED_PARTS = ("- **Standing", "- **Proof")
SHARP = {"C.4", "F.3", "C.5", "F.4", "3.3", "4.2", "E.3"}


@pytest.fixture(autouse=True)
def without_proofs(monkeypatch):
    monkeypatch.setattr(runner, "is_worth_trying", lambda *_: False)


def test_the_pack_imports_only_public_names():
    pack = ROOT / "proofs_checks" / "paper"
    for path in pack.rglob("*.py"):
        assert not private_imports(path.read_text(), len(path.relative_to(pack).parts)), path


def test_sixteen_errata_have_eight_causes_and_the_notes_are_left_out():
    causes = {name: CLAIMS[name].erratum.cause for name in LEMMAS if CLAIMS[name].erratum}
    groups = [{name for name in causes if causes[name] == cause} for cause in set(causes.values())]
    assert len(LEMMAS) == 28 and sorted(map(sorted, groups)) == sorted(map(sorted, CAUSES))
    assert len(select(())) == 34 and all(CLAIMS[name].note for name in NOTES)


@pytest.mark.parametrize("name", CLAIMS)
def test_each_claim_holds_or_is_refuted_as_printed_and_holds_repaired(name):
    report = snecheck.check(name, examples=20)
    sound, printed = report[name], report[name, "printed"]
    assert report and sound.verdict == "holds" and sound.informative >= 2
    assert printed.verdict == ("refuted" if CLAIMS[name].erratum else "holds")
    assert name not in SHARP or Fraction(9, 10) <= sound.sharpness <= 1
    assert (sound.covers == "steps") == (name in ("C.7", "C.9", "E.1", "E.2"))
    if printed.counterexample:
        assert snecheck.recheck(json.loads(json.dumps(printed.counterexample)))


@pytest.mark.parametrize("name", LEMMAS)
def test_each_claim_catches_its_faults(name):
    report = snecheck.check(name, faults=True)
    assert report.faults and all(fault.caught_by for fault in report.faults)


@pytest.mark.parametrize("name", LEMMAS)
def test_a_check_without_a_fault_is_one_that_refutes_the_printed_form(name):
    bare = [check.name for check in CLAIMS[name].checks if not check.catches]
    assert all(each.endswith("at_the_papers_beta") for each in bare)


@pytest.mark.parametrize("name", ["C.5", "3.3", "F.4", "4.2", "4.3"])
def test_deleting_hypothesis_m_is_a_fault(name):
    faults = [fault.name for check in CLAIMS[name].checks for fault in check.catches]
    assert "delete hypothesis M" in faults


@pytest.mark.parametrize("name", ["existence", "C.4", "F.3", "C.33"])
def test_the_search_alone_refutes_the_printed_form(name):
    printed = snecheck.check(name, examples=100, seed=3, pinned=False)[name, "printed"]
    assert printed.verdict == "refuted" and snecheck.recheck(printed.counterexample)


def test_f3_is_refuted_at_the_papers_beta():
    inputs = snecheck.check("F.3", examples=5)["F.3", "printed"].counterexample["inputs"]
    assert "beta" not in inputs and inputs["bits"] == 64


@pytest.mark.parametrize("slip", [{"factor": 0}, {"lines": {"dict": [["ties", "optimistic"]]}}])
def test_a_saved_case_cannot_slip_the_claim_itself(slip):
    saved = snecheck.check("C.4", examples=5)["C.4", "printed"].counterexample
    forged = saved | {"form": "repaired", "inputs": saved["inputs"] | slip}
    assert "is not an input" in snecheck.recheck(forged).problems[0]


_STILL, _REWARDS = [[[[1, 0]]] * 2] * 2, [[[[[1, 0]]] * 2] * 2] * 2


@pytest.mark.parametrize(
    ("game", "hypothesis"),
    [
        (Game.from_arrays(_REWARDS, [[[[[1, 0], [0, 1]]]] * 2] * 2), "only the leader"),
        (Game.from_arrays(_REWARDS, _STILL, features=[[[3]]] * 2), "exactly linear"),
        (signed_fork(Fraction(1, 10)), "hypothesis M"),
    ],
)
def test_a_failed_hypothesis_makes_a_claim_inapplicable(game, hypothesis):
    result = snecheck.check("C.5", game=game, examples=10)["C.5"]
    assert result.verdict == "inapplicable" and hypothesis in result.reason


@pytest.mark.parametrize(
    ("actions", "movers", "horizon", "features"),
    [
        ((2,), 1, 2, None),
        ((1, 1), 1, 1, None),
        ((2, 2), 2, 2, None),
        ((2, 2), 1, 2, 3 * np.eye(4, dtype=int).reshape(2, 2, 4)),
        ((2, 2, 2), 1, 2, None),
        ((2, 2, 2, 2), 1, 1, None),
    ],
)
def test_every_kind_of_game_gets_a_verdict_on_every_claim(actions, movers, horizon, features):
    random = np.random.default_rng(1)
    rewards = random.integers(-2, 3, (len(actions), horizon, 2, *actions)) / 2
    moves = random.multinomial(4, [0.5, 0.5], (horizon, 2, *actions[:movers])) / 4
    report = snecheck.check(game=Game.from_arrays(rewards, moves, features=features), examples=3)
    assert len({result.id for result in report}) == 28 and report["C.8"].cases == 3
    assert not [result.id for result in report if result.status == "finding"]


def test_rewards_are_scaled_and_a_discount_is_kept_and_both_are_said():
    game = DiscountedGame(fork((-40, 40), (5, 0)), "1/2")
    report = snecheck.check("C.4", game=game, examples=10)
    assert report["C.4"].verdict == "holds"
    assert "(1/2)^h" in report.notes[0] and "divided by 20, 1" in report.notes[1]


def test_the_printed_theorems_are_refuted_on_a_users_signed_game():
    report = snecheck.check("3.3", "C.33", "4.2", game=signed_fork(), examples=100)
    assert [result.verdict for result in report] == ["refuted", "inapplicable"] * 3


def test_the_manuals_page_of_claims_is_current_apart_from_the_proofs(cli):
    def lines(page):
        return [line for line in page.splitlines() if not line.startswith(PROVED_PARTS)]

    found = cli("explain", "paper", "--markdown").out
    assert lines(found) == lines((ROOT / "docs/claims.md").read_text())


def test_the_page_says_what_a_bound_on_a_chance_needs_beyond_its_core():
    entry = (ROOT / "docs/claims.md").read_text().split("### C.5")[1].split("###")[0]
    assert r"$`H \ge 2`$" in entry.split("It also needs")[1]


def test_a_saved_case_with_a_missing_or_garbled_input_is_bad_input():
    saved = snecheck.check("C.4", examples=5)["C.4", "printed"].counterexample
    without_game = {name: value for name, value in saved["inputs"].items() if name != "game"}
    for inputs in (without_game, saved["inputs"] | {"rival": "x"}):
        with pytest.raises(snecheck.InputError):
            snecheck.recheck(saved | {"inputs": inputs, "form": "repaired"})
