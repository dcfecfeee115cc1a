"""False claims whose function, or whose model, would show the prover something else."""

import sys
from contextlib import suppress
from fractions import Fraction as F
from functools import cached_property
from typing import NewType

import numpy as np
import pytest
from small_lemmas import RARE, UNIT, checked

import snecheck
from snecheck import (
    All,
    AtMost,
    Distribution,
    Domain,
    If,
    Implies,
    Mean,
    Model,
    Range,
    Sum,
    constant,
    random_symbol,
    require,
    symbol,
)
from snecheck.exact import log
from snecheck.proof import assume, definition, over, square
from snecheck.strategies import arrays, sizes

Item = NewType("Item", int)


def no_steps():
    """A written proof that leaves it all to z3."""


def is_exact(x):
    return type(x) is F


def denominator(x):
    try:
        return x.denominator
    except AttributeError:
        return 1


def suppressed(x):
    with suppress(ZeroDivisionError):
        return [1 / (x - RARE), True][1]
    return False


def matched(x):
    match x:
        case F():
            return x != RARE
    return True


TELLING = [
    ("`isinstance`", lambda x: x != RARE if isinstance(x, F) else True),
    ("`type`", lambda x: x != RARE if is_exact(x) else True),
    ("`hasattr`", lambda x: x != RARE if hasattr(x, "numerator") else True),
    ("`getattr`", lambda x: getattr(x, "denominator", 1) != RARE.denominator),
    ("`isscalar`", lambda x: x != RARE if np.isscalar(x) else True),
    ("`__class__`", lambda x: x != RARE if x.__class__ == F else True),
    ("`is`", lambda x: (x == RARE) is not True),
    ("a class pattern", matched),
    ("`try`", lambda x: denominator(x) != RARE.denominator),
    ("`with`", lambda x: Implies(x >= 0, lambda: suppressed(x))),
]


@pytest.mark.parametrize(("used", "false"), TELLING)
def test_code_that_could_tell_an_unknown_from_a_number_is_not_proved(used, false):
    assert not snecheck.is_true(false(RARE))
    sampled = checked(lambda x: [x <= 1, false(x)])
    assert (sampled.verdict, sampled.evidence) == ("holds", "exact")
    written = checked(lambda x: [x <= 1, false(x)], no_steps)
    assert written.verdict == "inconclusive"
    assert used in written.reason and f"{__file__}, line" in written.reason


def test_a_test_for_none_is_harmless_and_a_debugger_is_put_back():
    def debugger(*event):
        return None

    before = sys.gettrace()
    sys.settrace(debugger)
    try:
        result = checked(lambda x, c=None: AtMost(x, 1 + (c is None)))
        assert sys.gettrace() is debugger
    finally:
        sys.settrace(before)
    assert result.evidence == "proof"


def test_a_loop_in_all_or_any_is_harmless():
    assert checked(lambda v: all(x <= 1 for x in v), v=arrays(2)).evidence == "proof"


def test_what_an_inner_generator_returns_is_part_of_the_formula():
    def parts(x):
        yield x <= 1
        return x != RARE

    assert checked(lambda x: [parts(x)]).verdict == "refuted"


def counts_its_terms(n, x):
    seen = []

    def term(i):
        seen.append(i)
        return len(seen)

    return [x <= 1, Implies(x == RARE, Sum(Range(1, n), term) <= n)]


def remembers_the_last(n, x):
    last = 0

    def small(i):
        nonlocal last
        before, last = last, i
        return Implies(x == RARE, before <= 0)

    return [x <= 1, All(Range(1, n), small)]


@pytest.mark.parametrize("function", [counts_its_terms, remembers_the_last])
def test_a_body_that_keeps_state_is_not_taken_for_its_first_run(function):
    assert checked(function, n=sizes(1, 9), x=UNIT).verdict == "refuted"
    written = checked(lambda n, x: function(n, x), no_steps, n=sizes(1, 9), x=UNIT)
    assert written.verdict == "inconclusive" and "keeps state" in written.reason


def test_a_choice_between_arrays_is_not_a_value_unlike_any_other():
    zeros = np.array([0, 0], object)
    result = checked(
        lambda x, v: [x <= 1, Implies(x == RARE, If(x >= 0, v, v) != zeros)], x=UNIT, v=arrays(2)
    )
    assert (result.verdict, result.evidence) == ("holds", "exact")


def test_a_number_over_an_array_is_proved():
    assert checked(lambda x, v: AtMost(x / v, 1), x=UNIT, v=arrays(2, 1, 2)).evidence == "proof"


def test_an_unused_logarithm_is_no_failure_at_an_irrational_point():
    def true(x):
        if 2 * x * x == 1:
            1 / (log(1 + x) - F(53, 100))  # the logarithm is 0.5348
        return AtMost(x, 1)

    assert checked(true).verdict == "holds"


class Point(Model):
    x: F = constant()

    def __init__(self, x, side=0):
        self.x, self._side = x, side

    def rarely(self, value):
        """On a drawn case: the value at the rare point, and its opposite elsewhere."""
        return F(value if self.x == RARE else -value)


class Cached(Point):
    @cached_property
    def hit(self):
        return 0 if self.x != RARE else 1


def test_what_a_model_caches_on_one_branch_is_not_used_on_the_other():
    def false(m: Cached):
        return AtMost(m.hit, 0)

    def true(m: Cached):
        return AtMost(m.hit, 1)

    assert "does not follow" in checked(false, no_steps).reason
    assert checked(true, no_steps).evidence == "proof"


class Misdeclared(Point):
    def __init__(self, x, side=0):
        super().__init__(x, side)
        self.bonus = lambda: self.rarely(1)

    def bonus(self):
        return 0

    @symbol
    def gap(self) -> F | None:
        return None if self.x == RARE else self.x

    @symbol
    def count(self) -> int:
        return F(1, 2) if self.x == RARE else self.x + 1

    @symbol
    def signed(self) -> Distribution[Item]:
        return {0: F(2), 1: F(-1)}

    @symbol
    def rank(self, i: Item) -> int:
        return i

    @symbol
    def visited(self) -> Domain[Item]:
        return [0, 1, 0]

    @symbol
    def law(self) -> Distribution["Misdeclared"]:
        return {Misdeclared(self.x, side): F(1, 2) for side in (0, 1)}

    @symbol
    def gain(self) -> F:
        return self.rarely(self._side)


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        (lambda m: m.gap() is not None, "cannot have the type"),
        (lambda m: Implies(m.count() > 0, m.count() >= 1), "declared an int"),
        (lambda m: Mean(m.law(), lambda w: w.gain()) <= m.gain(), "use `random_symbol`"),
        (lambda m: Sum(m.visited(), lambda i: 0 * m.x) == 0, "lists an element twice"),
        (lambda m: AtMost(m.x + m.bonus(), m.x), "says something else"),
    ],
)
def test_a_model_is_held_to_its_annotations(statement, words):
    def lemma(m: Misdeclared):
        return statement(m)

    sampled = checked(lemma)
    assert (sampled.verdict, sampled.evidence) == ("holds", "exact")
    assert words in checked(lemma, no_steps).reason


def test_a_definition_may_not_take_a_mean_under_a_signed_measure():
    """A mean of positive terms is positive, so this definition would prove anything."""
    negative = definition("signed")(lambda m: Mean(m.signed(), lambda i: m.rank(i) ** 2) == -1)

    def false(m: Misdeclared):
        return m.x != RARE

    def argument(m):
        return negative(m), over(m.signed(), lambda i: square(m.rank(i)))

    with pytest.raises(snecheck.InputError, match="-1 is negative"):
        checked(false, argument)


Row = NewType("Row", np.ndarray)


class Coin(Point):
    @random_symbol
    def side(self) -> int:
        return self._side

    @symbol
    def chances(self) -> Distribution[Item]:
        return [self.x, 1 - self.x]

    @symbol
    def row(self) -> Row:
        return np.array([self.x, 1], object)

    @symbol
    def first(self, row: Row) -> F:
        return row[0]

    @symbol
    def items(self) -> Domain[Item]:
        return [0, 1]

    @symbol
    def top(self) -> Item:
        return 1

    @symbol
    def weight(self, i: Item) -> F:
        return F(i)


def test_a_hypothesis_or_an_assumption_about_this_outcome_is_evaluated():
    def true(m: Coin):
        require(m.side() >= 0, "a side")
        return AtMost(-1, m.side())

    def assuming(m: Coin):
        return AtMost(0, m.side())

    assert checked(true).evidence == "proof"
    assert "false on a drawn" in checked(assuming, lambda m: assume(m.side() >= 1, "heads")).reason


def test_a_symbol_may_give_a_list_of_chances_or_an_array():
    def lemma(m: Coin):
        return AtMost(Mean(m.chances(), lambda i: m.first(m.row())), m.first(m.row()))

    assert checked(lemma).evidence == "proof"


def test_a_domain_is_reported_though_only_a_definition_reads_it():
    positive = definition("weights")(lambda m: All(m.items(), lambda i: m.weight(i) >= 0))

    def lemma(m: Coin):
        return AtMost(0, m.weight(m.top()))

    assumes = checked(lemma, lambda m: positive(m)(m.top())).assumes
    assert assumes == ["items is not empty, and lists every Item once", "weights"]
