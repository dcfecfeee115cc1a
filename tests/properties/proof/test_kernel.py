"""The kernel refuses what is not a proof."""

import copy
import pickle
from dataclasses import replace
from fractions import Fraction
from itertools import count
from typing import NewType

import pytest

from snecheck import All, Implies, Mean, Range, Sum
from snecheck.exact import log, sqrt
from snecheck.proof import ProofError, Step, Support, assume, fact, fix, have, induct, over, use
from snecheck.properties.proof import kernel
from snecheck.properties.proof.goals import defined
from snecheck.properties.proof.nodes import INT, REAL, TRUE, Sort, Symbol, make, variable, whole
from snecheck.properties.proof.terms import Term, as_term, formula, node_of

State = Sort(NewType("State", int))
x, y = (Term(variable(name, REAL)) for name in "xy")
n, m = (Term(variable(name, INT)) for name in "nm")
law, other_law = (Term(variable(name, Sort("distribution", State))) for name in ("law", "law"))
FALSE = formula(False)


def function(*sorts):
    symbol = Symbol("f", sorts[:-1], sorts[-1])
    return lambda *values: Term(make(symbol, *map(node_of, values)))


f, g, V = function(INT, REAL), function(INT, REAL), function(State, REAL)
table = function(INT, INT, REAL)


@pytest.mark.parametrize(
    "truth",
    [
        lambda: (x + y) ** 2 >= 4 * x * y,
        lambda: Implies(x >= 0, sqrt(x) ** 2 == x),
        lambda: Implies(n > m, n >= m + 1),
        lambda: (
            Sum(Range(1, n), lambda i: x * f(i) + g(i))
            == x * Sum(Range(1, n), f) + Sum(Range(1, n), g)
        ),
        lambda: Implies(n >= 0, Sum(Range(1, n), lambda i: 2) == 2 * n),
        lambda: Implies(n < 0, Sum(Range(1, n), lambda i: 2) == 0),
        lambda: Mean(law, lambda s: V(s) + x) == Mean(law, V) + x,
        lambda: Implies(n == m, Sum(Range(1, n), f) == Sum(Range(1, m), f)),
    ],
)
def test_it_follows(truth):
    assert not have(truth()).theorem.hypotheses


@pytest.mark.parametrize(
    "falsehood",
    [
        lambda: sqrt(x) ** 2 == x,
        lambda: sqrt(x) >= 0,
        lambda: x / x == 1,
        lambda: 1 / as_term(0) == 0,
        lambda: Implies(x > y, x >= y + 1),
        lambda: Implies(n == 1, n / 2 == 0),
        lambda: Sum(Range(1, n), lambda i: 1) == n,
        lambda: Sum(Range(1, n), f) == Sum(Range(1, n), g),
        lambda: Sum(Range(1, n), f) == Sum(Range(0, n), f),
        lambda: (
            Sum(Range(1, n), lambda i: f(i) * g(i)) == Sum(Range(1, n), f) * Sum(Range(1, n), g)
        ),
        lambda: Sum(Range(1, n), lambda i: table(i, m)) == Sum(Range(1, n), lambda i: table(m, i)),
        lambda: Sum(Range(1, n), lambda i: table(i, i)) == Sum(Range(1, n), lambda i: table(i, n)),
        lambda: (
            Sum(Range(1, n), lambda i: Sum(Range(1, i), lambda j: f(i)))
            == Sum(Range(1, n), lambda i: Sum(Range(1, i), f))
        ),
        lambda: Mean(law, V) == Mean(other_law, V),
        lambda: Mean(law, lambda s: abs(V(s))) == abs(Mean(law, V)),
        lambda: Sum(Support(law), lambda s: 1) == 1,
        lambda: Implies(All(Range(1, n), lambda i: f(i) > 0), All(Range(1, m), lambda i: f(i) > 0)),
    ],
)
def test_it_does_not_follow(falsehood):
    with pytest.raises(kernel.DoesNotFollowError):
        have(falsehood())


def test_a_variable_that_something_is_assumed_of_is_not_arbitrary():
    with pytest.raises(ProofError, match="not arbitrary"):
        fix(Range(1, n), lambda i: assume(f(i) > 0, "a guess"))
    with pytest.raises(ProofError, match="not arbitrary"):
        kernel.generalise(node_of(Range(1, n)), n.node, have(n == n).theorem)


def test_an_instance_keeps_its_range_and_its_sort():
    small = fix(Range(1, 2), lambda i: have(i <= 2))
    with pytest.raises(kernel.DoesNotFollowError):
        have(False, small(3))
    with pytest.raises(ProofError, match="wrong kind"):
        fix(Range(0, 1), lambda i: have((i == 0) | (i == 1)))(Fraction(1, 2))


def test_a_strict_comparison_is_not_summed_as_the_range_may_be_empty():
    with pytest.raises(ProofError, match="only a comparison"):
        over(Range(1, n), lambda i: have(f(i) < f(i) + 1))


def test_a_mean_needs_every_outcome():
    integers = variable("law", Sort("distribution", INT))
    with pytest.raises(ProofError, match="every outcome"):
        kernel.monotone(fix(Range(1, 2), lambda i: have(i <= 2)).theorem, integers)


def test_an_infinite_sum_is_not_a_term():
    with pytest.raises(ProofError):
        Sum(Term(whole(INT)), f)


@pytest.mark.parametrize("downward", [False, True])
def test_induction_needs_its_base_and_its_step(downward):
    for claim in (lambda i: f(0) > 0, lambda i: i == (n if downward else 1)):
        with pytest.raises(kernel.DoesNotFollowError):
            induct(Range(1, n), claim, lambda _: [], lambda *_: [], downward)


def test_a_function_cannot_change_its_mind_within_a_fact():
    calls = count()
    stated = fact("first_term", 1, 1, lambda i: next(calls)), fact("empty_sum", 2, 1, lambda i: 0)
    with pytest.raises(kernel.DoesNotFollowError):
        have(False, stated)


def test_a_function_is_run_once_though_a_fact_reads_it_in_its_conditions_and_its_conclusion():
    calls = count()
    fact("determinant_update", n, table, table, lambda i: next(calls), f)
    assert next(calls) == 1


def test_a_fact_keeps_its_conditions_and_its_name():
    with pytest.raises(kernel.DoesNotFollowError):
        use(fact("log_product", x, y))
    assert use(fact("log_product", 2, 3)).theorem.facts == {"log_product"}
    with pytest.raises(ProofError, match="no fact"):
        fact("anything")


def test_only_the_kernel_makes_or_changes_a_theorem():
    theorem, forged = assume(False, "nonsense").theorem, object.__new__(kernel.Theorem)
    for name, value in {"claim": FALSE, "hypotheses": frozenset(), "facts": frozenset()}.items():
        object.__setattr__(forged, name, value)
    with pytest.raises(ProofError, match="expected a theorem"):
        have(False, Step(forged))
    for attempt in (
        lambda: kernel.Theorem(FALSE),
        lambda: setattr(theorem, "hypotheses", frozenset()),
        lambda: copy.copy(theorem),
        lambda: pickle.loads(pickle.dumps(theorem)),
    ):
        with pytest.raises(TypeError):
            attempt()
    assert have(False, Step(theorem)).theorem.hypotheses == {FALSE}


def test_a_node_from_elsewhere_is_refused():
    inside = formula(All(Range(1, n), lambda i: f(i) > 0)).arguments[1]
    for node in (replace(TRUE, operator="not"), inside):
        with pytest.raises(ProofError):
            kernel.assume(node)


def test_a_name_means_nothing_to_the_solver():
    for name in ("x", "true", "t0", ") (assert false", "%"):
        first, second = (Term(variable(name, REAL)) for _ in range(2))
        with pytest.raises(kernel.DoesNotFollowError):
            have(first == second)


@pytest.mark.parametrize(
    ("partial", "where"),
    [
        (lambda: 0 * (1 / x) == 0, lambda: x != 0),
        (lambda: sqrt(x) == sqrt(x), lambda: x >= 0),
        (lambda: log(x) == log(x), lambda: x > 0),
        (lambda: Implies(y > 0, 1 / x == 1 / x), lambda: Implies(y > 0, x != 0)),
    ],
)
def test_a_statement_must_be_defined(partial, where):
    assert have(Term(defined(formula(partial()))) == Term(formula(where())))
