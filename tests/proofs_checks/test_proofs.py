"""The packs' proofs: they go through, they need each constant and hypothesis, and they are about
the code that runs."""

from dataclasses import replace
from fractions import Fraction as F
from functools import cache

import pytest

from snecheck import Fault
from snecheck.api.selecting import select
from snecheck.exact import log, sqrt
from snecheck.proof import FACTS, ProofError
from snecheck.properties.campaign.proof_shards import drawn_cases
from snecheck.properties.proof.attempts import failing_printed_step
from snecheck.properties.proof.goals import goal_of
from snecheck.properties.proof.grounding import QUICK, THOROUGH, ground
from snecheck.properties.proof.proving import WRITTEN, is_definition, name_of, prove
from snecheck.properties.proof.terms import formula

pytestmark = pytest.mark.xdist_group("proofs")  # so that one process proves the shared lemmas

CLAIMS = {claim.id: claim for claim, *_ in select(["paper", "classics"])}
CHECKS = {
    claim.pack.prefix + check.name: (claim, check)
    for claim in CLAIMS.values()
    for check in claim.checks
    if check.function in WRITTEN
}


@cache
def proved(name):
    claim, check = CHECKS[name]
    return prove(check, goal_of(check, claim.sound_form))


def is_proved(name, fault=None, without=None):
    claim, check = CHECKS[name]
    try:
        goal = goal_of(check, claim.sound_form, fault)
        kept = {node: text for node, text in goal.hypotheses.items() if text != without}
        return all(map(is_definition, prove(check, replace(goal, hypotheses=kept), fault).assumed))
    except (ProofError, KeyError, ValueError):  # a proof may ask for a hypothesis by name
        return False


@pytest.mark.parametrize("name", CHECKS)
def test_it_is_proved_for_all_sizes_from_definitions_that_real_runs_meet(name):
    claim, check = CHECKS[name]
    assert is_proved(name) and not proved(name).theorem.hypotheses & set(proved(name).goal.limits)
    depth = THOROUGH._replace(cases=6)
    assert ground(check, claim.sound_form, proved(name), drawn_cases(check), depth) >= 3


def test_every_fact_is_needed():
    assert set().union(*(proved(name).theorem.facts for name in CHECKS)) == set(FACTS)


# Where a check's own faults slip only the engine, or nothing, these slip its statement.
SLIPS = {
    "chance_of_small_noise": {"factor": F(1, 2)},
    "chance_of_small_randomness": {"bound": lambda K, H, p: sqrt(K * H**3 * log(4 / p))},
    "chance_of_low_regret": {"constant": 22},
    "chance_of_low_suboptimality": {"factor": F(29, 10)},
    "chance_under_coverage": {"factor": F(29, 10)},
    "fixed_value_in_a_game": {"bound": lambda d, H, K, q: H**2 * (log(1 / q) + d * log(1 + K))},
    "bonus_sum": {"factor": F(199, 100)},
    "online_optimisation": {"factor": F(199, 100)},
}
SLIPPED = [(name, Fault("a slipped constant", **swaps)) for name, swaps in SLIPS.items()] + [
    (name, fault)
    for name, (_, check) in CHECKS.items()
    for fault in check.catches
    if fault.swaps.keys() <= check.parameters
]


@pytest.mark.parametrize(("name", "fault"), SLIPPED, ids=lambda each: getattr(each, "name", each))
def test_a_slip_in_the_statement_breaks_the_proof(name, fault):
    assert not is_proved(name, fault)


@pytest.mark.parametrize("name", CHECKS)
def test_the_opposite_is_not_proved(name):
    """Were the definitions contradictory in a way that the steps touch, False would follow."""
    claim, check = CHECKS[name]
    goal = goal_of(check, claim.sound_form)
    with pytest.raises(ProofError):
        prove(check, replace(goal, statement=formula(False)))


NEEDED = [
    *[(name, "only the leader moves") for name in ("online_replies", "offline_optimisation")],
    *[
        (name, "rewards in")
        for name in ("optimism", "regret", "chance_of_small_randomness", "bounded_weights")
    ],
    *[
        (name, "before the first episode")
        for name in ("bonus_sum", "covered_suboptimality", "fixed_value_in_a_game")
    ],
    *[
        (name, "hypothesis M")
        for name in (
            "ridge_term",
            "chance_of_optimism",
            "chance_of_pessimism",
            "chance_of_low_regret",
            "chance_of_low_suboptimality",
            "chance_under_coverage",
        )
    ],
    *[
        ("chance_of_small_noise", words)
        for words in (r"C \ge 7", r"H \ge 2", "fixed before the data", "paper's", "linear")
    ],
    ("covering", "textbook"),
    ("nested_replies", "value errors"),
    ("robust_commitment", "value errors"),
    ("classics.greedy_loss", "Q^*"),
    ("classics.ucbvi_optimism", "valid bonus"),
]


@pytest.mark.parametrize(("name", "words"), NEEDED)
def test_a_dropped_hypothesis_breaks_the_proof(name, words):
    (dropped,) = {text for text in proved(name).goal.hypotheses.values() if words in text}
    assert not is_proved(name, without=dropped)


ENGINE_FAULTS = [
    (name, fault)
    for name, (claim, check) in CHECKS.items()
    for fault in check.catches
    if "lines" in fault.swaps
]


@pytest.mark.parametrize(
    ("name", "fault"), ENGINE_FAULTS, ids=lambda each: getattr(each, "name", each)
)
def test_the_proof_is_not_about_a_faulty_learner(name, fault):
    claim, check = CHECKS[name]
    cases = ({**case, **fault.swaps} for case in drawn_cases(check))
    with pytest.raises(ProofError, match="false on a drawn case"):
        ground(check, claim.sound_form, proved(name), cases, QUICK._replace(cases=40))


def test_the_event_E_is_assumed_by_no_theorem():
    names = [
        *proved("chance_of_low_regret").goal.hypotheses.values(),
        *map(name_of, proved("chance_of_low_regret").assumed),
    ]
    assert len(names) > 20 and not [name for name in names if "event" in name]


@pytest.mark.parametrize(
    ("ids", "step"),
    [
        ("C.8 C.2", "(C.20)"),
        ("C.4 F.3", "(C.26)"),
        ("C.1 F.1", "(C.10)"),
        ("C.33 C.5 3.3 F.4 4.2 4.3", "(C.33)"),
        ("alg-5 E.1-remark", "(E.16)"),
        ("existence", "supremum"),
    ],
)
def test_the_printed_proof_fails_at_its_erratum(ids, step):
    for id in ids.split():
        assert step in failing_printed_step(CLAIMS[id])
