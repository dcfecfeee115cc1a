"""False claims that must not be proved, true ones that must not be doubted, and small arrays."""

from fractions import Fraction as F
from itertools import count
from typing import NewType

import pytest
from small_lemmas import RARE, UNIT, checked

from snecheck import (
    All,
    AtMost,
    Below,
    Distribution,
    Domain,
    Equal,
    Implies,
    Model,
    Sum,
    require,
    symbol,
)
from snecheck.exact import log, maximum, power
from snecheck.proof import ProofError, Support, definition, fact, have
from snecheck.proofs_checks.classics.proofs.mdp_definitions import horizon
from snecheck.properties.language.mdp_models import MDP
from snecheck.properties.proof.abstraction import vocabulary
from snecheck.properties.proof.proving import is_definition
from snecheck.strategies import arrays, choices, derived, numbers, simplex, sizes, vectors

Item = NewType("Item", int)


def catches_a_zero(x):
    try:
        require(abs(1 / (x - RARE)) >= 0, "a ratio")
    except ZeroDivisionError:
        return False
    return AtMost(x, 1)


def discards(compute):
    def lemma(x):
        try:
            compute(abs(x - RARE))
        except ArithmeticError:
            return False
        return AtMost(x, 1)

    return lemma


def sorts_in_place(v):
    first = v[0]
    v.sort()
    return Implies(first == RARE, AtMost(first, v[0]))


GAP = {"x": UNIT, "gap": derived(lambda x: x - RARE)}


@pytest.mark.parametrize(
    ("function", "inputs"),
    [
        (lambda hit: Equal(hit, 0), GAP | {"hit": derived(lambda gap: 1 if gap == 0 else 0)}),
        (lambda **case: case["gap"] != 0, GAP),
        (catches_a_zero, {}),
        (discards(lambda gap: 1 / gap), {}),
        (discards(log), {}),
        (sorts_in_place, {"v": arrays(2)}),
        (lambda p: Below(0, (p[-1] - RARE) ** 2 + 3 - len(p)), {"p": simplex((2, 3))}),
        (lambda p: p[1, 0] != RARE, {"p": simplex(2, count=2)}),
        (lambda v: v[0] != -2 * RARE - 1, {"v": vectors(2, norm=2)}),
        (lambda c, x: c * x != -RARE, {"c": choices(1, 2, -1), "x": UNIT}),
    ],
)
def test_a_rare_failure_is_refuted(function, inputs):
    assert checked(function, **inputs).verdict == "refuted"


def unlisted(x):
    require(x != RARE, "cheap to compute", listed=False)
    return x != RARE


CALLS = count()


@pytest.mark.parametrize(
    ("function", "inputs"),
    [
        (unlisted, {}),
        (lambda x: x <= 1 + next(CALLS), {}),
        (lambda x: next(CALLS) < 10**9, {}),
        (lambda x: AtMost(x, 2), {"x": numbers(0, numbers(1, 2))}),
        (lambda x: x * x != 2, {"a": UNIT, "b": derived(lambda a: a / 2), "x": numbers(0, "b")}),
        (lambda x: x / F(10) ** 5000 <= 1, {}),
        (lambda x: AtMost(sum([x] * 1500), 1500), {}),
        (lambda v: AtMost((sum(v) / 4) ** 40, 1), {"v": arrays(4)}),
        (lambda v: AtMost(sum(v), len(v)), {"v": arrays((sizes(1, 50),))}),
    ],
)
def test_it_is_only_sampled(function, inputs):
    result = checked(function, **inputs)
    assert result.verdict == "holds" and result.evidence != "proof"


def iterated(x):
    for _ in range(40):
        x = (x + x) / 2
    return AtMost(x, 1)


@pytest.mark.parametrize(
    ("function", "inputs", "limits"),
    [
        (iterated, {}, []),
        (lambda x, y: AtMost(0, power(x, y)), {"x": numbers(1, 5), "y": UNIT}, []),
        (
            lambda p, v: AtMost(p @ v, maximum(v)),
            {"n": sizes(1, 3), "p": simplex("n"), "v": arrays("n", -1, 1)},
            ["n <= 3"],
        ),
        (
            lambda n, x: Equal((1 - x) * sum(x**i for i in range(n)), 1 - x**n),
            {"n": sizes(1, 9), "x": UNIT},
            ["n <= 9"],
        ),
        (lambda v: AtMost(v, 2), {"v": vectors((1, 2), norm=2)}, ["the dimension of v <= 2"]),
        (lambda p: Below(0, p), {"p": simplex(2, positive=True)}, []),
        (lambda v: Below(0, abs(2 * v - 1)), {"v": arrays(2, 0, 5, whole=True)}, []),
        (lambda c, x: AtMost(c * x, 2), {"c": choices(1, 2), "x": UNIT}, []),
    ],
)
def test_it_is_proved_as_far_as_it_says(function, inputs, limits):
    result = checked(function, **inputs)
    assert (result.evidence, result.limits, result.assumes) == ("proof", limits, [])


class Urn(Model):
    def __init__(self, n):
        self.n = n

    @property
    @symbol
    def law(self) -> Distribution["Urn"]:
        return {self: F(1)}

    @property
    @symbol
    def items(self) -> Domain[Item]:
        return range(1 if self.n < 10**9 else 2)

    @property
    @symbol
    def draw(self) -> Distribution[Item]:
        return {0: F(1)}

    @symbol
    def weight(self, i: Item) -> F:
        return F(i)


def abstract(model_class):
    return vocabulary(model_class).model(vocabulary(model_class).outcome)


def test_two_outcomes_may_be_equal_within_a_fact():
    law = abstract(Urn).law
    for stated in (
        fact("mean_as_sum", law, lambda w: 1),
        fact("sifting", Support(law), abstract(Urn), lambda w: 1),
    ):
        with pytest.raises(ProofError):
            have(False, stated)
    with pytest.raises(TypeError):
        assert abstract(Urn) not in {abstract(Urn)}


def test_a_support_does_not_pass_for_its_whole_sort_in_a_claim():
    def lemma(urn: Urn):
        return Equal(Sum(Support(urn.draw), urn.weight), Sum(urn.items, urn.weight))

    result = checked(lemma, n=sizes(1, 9))
    assert result.verdict == "holds" and result.evidence != "proof"


def test_what_is_taken_for_granted_of_a_domain_is_reported():
    def lemma(urn: Urn):
        light = All(urn.items, lambda i: urn.weight(i) <= 1)
        return Implies(light, light)

    assert checked(lemma, n=sizes(1, 9)).assumes == [
        "items is not empty, and lists every Item once"
    ]


def test_only_our_definitions_of_our_models_are_part_of_a_statement():
    class Mine(MDP):
        pass

    def is_part(step):
        (hypothesis,) = step.theorem.hypotheses
        return is_definition(hypothesis)

    def wrapped(m):
        return m.H >= 2

    wrapped.__module__ = MDP.__module__  # as one of its methods has
    assert is_part(horizon(abstract(MDP))) and not is_part(horizon(abstract(Mine)))
    assert not is_part(definition("mine")(wrapped)(abstract(MDP)))
