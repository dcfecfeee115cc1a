"""Proofs of a user's lemmas: by z3 alone, and by a chain of steps."""

import subprocess
import sys
from fractions import Fraction as F
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NewType

import pytest
import z3
from small_lemmas import RARE, UNIT, checked, result_of

import snecheck
from snecheck import (
    All,
    AtMost,
    Below,
    Domain,
    Equal,
    Implies,
    Model,
    Sum,
    claim,
    require,
    symbol,
)
from snecheck.exact import exp, log, minimum, sqrt
from snecheck.proof import assume, definition, over, proof
from snecheck.strategies import simplex, sizes


@pytest.mark.parametrize(
    ("function", "facts"),
    [
        (lambda x: AtMost(x * (1 - x), F(1, 4)), []),
        (lambda x: x * x <= x, []),
        (lambda x: AtMost(max(x, 1 - x), 1 if x else 2), []),
        (lambda x: AtMost(x, sqrt(x) * sqrt(2)), []),
        (lambda x: AtMost(1 + x, exp(x)), ["exp_inverts_log", "log_product", "log_tangent"]),
        (lambda x: AtMost(x - x * x / 2, log(1 + x)), ["log_mean", "log_product", "log_tangent"]),
    ],
)
def test_a_lemma_in_a_few_numbers_is_proved(function, facts):
    result = checked(function)
    assert (result.verdict, result.evidence) == ("holds", "proof")
    assert result.facts == facts and result.assumes == []


def hidden_require(x):
    def conclusion():
        require(x != RARE, "a hypothesis of this branch alone")
        return True

    return [Implies(x > F(1, 2), conclusion), x != RARE]


def swallowed_branch(x):
    try:
        return AtMost(1 if x == RARE else 0, F(1, 2))
    except Exception:
        return True


@pytest.mark.parametrize(
    "function",
    [
        lambda x: Below(0, (x - RARE) ** 2),
        lambda x: AtMost(1 if x == RARE else 0, F(1, 2)),
        lambda x: AtMost(0 if x - RARE else 1, F(1, 2)),
        swallowed_branch,
    ],
)
def test_a_single_failing_point_is_found_and_confirmed(function):
    result = checked(function)
    assert result.verdict == "refuted" and str(RARE) in str(result.counterexample["inputs"])


@pytest.mark.parametrize(
    "function",
    [
        hidden_require,
        lambda x: AtMost(int(x in {RARE}), F(1, 2)),
        lambda x: AtMost(x.denominator, 10**30),
        lambda x: Below(0, (x - RARE) ** 2 if isinstance(x, F) else 1),
        lambda x: AtMost(int(10 * x), 10),
    ],
)
def test_what_a_formula_cannot_say_is_only_sampled(function):
    result = checked(function)
    assert result.verdict == "holds" and result.evidence != "proof"


def test_an_input_that_is_not_a_number_is_never_taken_for_its_default():
    result = checked(lambda x, p=(1, 0): AtMost(x * p[0], 1), x=UNIT, p=simplex(2).map(tuple))
    assert result.verdict == "holds" and result.evidence != "proof"


def test_a_failure_at_an_irrational_point_is_not_a_holds():
    result = checked(lambda x: Below(0, (2 * x * x - 1) ** 2))
    assert result.verdict == "inconclusive" and "x = 0.707106" in result.reason


def test_a_term_that_is_undefined_at_one_point_is_reported():
    with pytest.raises(snecheck.InputError, match="ZeroDivisionError"):
        checked(lambda x: Equal(0 * (1 / (x - RARE)), 0))


def test_contradictory_hypotheses_prove_nothing():
    def lemma(x):
        require(x > 2, "x > 2")
        return False

    assert checked(lemma).verdict == "inconclusive"


def test_every_check_of_the_statement_must_be_proved():
    lemma = claim("lemma", x=UNIT)(lambda x: AtMost(x, 1))
    lemma.also(p=simplex(2).map(tuple))(lambda p: AtMost(p[0], 1))
    assert result_of(lemma).evidence == "exact"


CHAIN = """
from snecheck import AtMost, Range, Sum, claim
from snecheck.proof import have, over, proof
from snecheck.strategies import sizes

@claim(n=sizes(1, 9))
def bounded(n):
    return AtMost(Sum(Range(1, n), lambda i: i), n * n)

@proof(bounded)
def term_by_term(n):
    yield AtMost(0, n)
    yield STEP
"""


def test_a_chain_of_steps_is_proved_explained_and_exported(cli):
    Path("lemma.py").write_text(CHAIN.replace("STEP", "over(Range(1, n), lambda i: have(i <= n))"))
    outcome = cli("check", "lemma.py", "--json", "--smt", "queries", "--effort", 0, "--jobs", 1)
    (result,) = outcome.json["claims"]
    assert (outcome.code, result["evidence"], result["assumes"], result["limits"]) == (
        0,
        "proof",
        [],
        [],
    )
    queries = list(Path("queries").glob("*.smt2"))
    assert len(queries) >= 3
    for query in queries:
        solver = z3.Solver()
        solver.from_file(str(query))
        assert solver.check() == z3.unsat
    assert "0 <= n" in cli("explain", "lemma.py").out


@pytest.mark.parametrize("step", ["AtMost(2, n)", "have(2 <= n)"])
def test_a_step_that_does_not_follow_is_shown_at_its_line(cli, step):
    Path("lemma.py").write_text(CHAIN.replace("STEP", step))
    outcome = cli("check", "lemma.py", "--effort", 0, "--jobs", 1)
    said = " ".join(outcome.out.split())
    assert outcome.code == 3 and "refuted" not in said
    assert "lemma.py, line 13" in said and "follow that 2 <= n" in said and "- 1 <= n" in said


def assuming(assumption):
    lemma = claim("lemma", x=UNIT, y=UNIT)(lambda x, y: AtMost(x * y, 1))
    proof(lemma)(lambda x, y: assume(assumption(x, y), "my guess"))
    return result_of(lemma)


def test_an_assumption_is_reported_unless_it_is_implied_and_fails_if_false():
    assert assuming(lambda x, y: log(1 + x) <= 1).assumes == ["my guess"]
    assert assuming(lambda x, y: minimum(x, y) <= 1).assumes == []
    false = assuming(lambda x, y: x + y < 0)
    assert false.verdict == "inconclusive" and "my guess" in false.reason


Item = NewType("Item", int)


class Weights(Model):
    scale = 1

    def __init__(self, p, scale):
        self.p, self.scale = p, scale

    @property
    @symbol
    def items(self) -> Domain[Item]:
        return range(len(self.p))

    @symbol
    def weight(self, i: Item) -> F:
        return self.p[i]


def about_weights(statement, known):
    def lemma(w: Weights):
        return statement(w)

    lemma = claim(p=simplex(3), scale=sizes(1, 2))(lemma)
    defined = definition("what a weight is")(lambda w: All(w.items, lambda i: known(w.weight(i))))
    proof(lemma)(lambda w: over(w.items, defined(w)))
    return result_of(lemma)


def test_a_models_definitions_are_evaluated_and_reported():
    def nonnegative(w):
        return AtMost(0, Sum(w.items, w.weight))

    assert about_weights(nonnegative, lambda p: p >= 0).assumes == [
        "items is not empty, and lists every Item once",
        "what a weight is",
    ]
    assert "false on a drawn case" in about_weights(nonnegative, lambda p: p == 0).reason


def test_a_field_of_the_drawn_case_is_not_a_constant():
    result = about_weights(lambda w: AtMost(w.scale, 2), lambda p: p >= 0)
    assert result.verdict == "inconclusive" and "scale belongs to a drawn case" in result.reason


def test_queries_do_not_depend_on_what_ran_before():
    program = (
        "import snecheck, sys, os; snecheck.check(*sys.argv[2:], examples=1, effort=0); "
        "snecheck.check('classics.pessimism', examples=20, effort=0, smt=sys.argv[1]); "
        "print(sorted(os.listdir(sys.argv[1])))"
    )
    with TemporaryDirectory() as first, TemporaryDirectory() as second:
        listed = [
            subprocess.check_output([sys.executable, "-c", program, folder, before], text=True)
            for folder, before in ((first, "classics.harmonic"), (second, "classics.greedy_loss"))
        ]
    assert listed[0] == listed[1] and listed[0].count(".smt2") > 20
