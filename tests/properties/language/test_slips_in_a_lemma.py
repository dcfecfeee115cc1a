"""Natural ways to write a lemma mean what they say or are refused, and never pass by accident."""

from collections import defaultdict, deque
from dataclasses import InitVar, dataclass, field
from fractions import Fraction as F
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import sympy
from small_lemmas import RARE, checked

import snecheck
from snecheck import (
    MDP,
    All,
    AtMost,
    Between,
    BigO,
    Chance,
    Equal,
    Game,
    Holds,
    If,
    Implies,
    InputError,
    Mean,
    Statement,
    Sum,
    claim,
    require,
)
from snecheck.exact import inf, softmax, zeros
from snecheck.properties.language.saved import load_inputs
from snecheck.strategies import arrays, choices, mdps, numbers, sizes


def result(function, game=None, **inputs):
    lemma = claim("it", **inputs or {"x": numbers(0, 1)})(function)
    return snecheck.check(lemma, examples=20, effort=200, game=game)["it"]


def through_a_helper(x):
    def bound():
        return k

    for k in range(3):  # noqa: B007
        yield All([x], lambda y: AtMost(y, bound()))


def with_growing_counts(x):
    counts = [[0]]
    for _ in range(3):
        yield All([0], lambda i: AtMost(x, counts[i][0]))
        counts[0][0] += 1


def returning_the_last(x):
    yield AtMost(x, 1)
    return AtMost(x, 0)


@pytest.mark.parametrize(
    "lemma",
    [
        lambda x: [All([x], lambda y: AtMost(y, k)) for k in range(3)],  # noqa: B023
        lambda x: [Implies(x > 0, lambda: AtMost(x, k)) for k in range(3)],  # noqa: B023
        through_a_helper,
        with_growing_counts,
        returning_the_last,
        lambda x: All([x], returning_the_last),
        lambda x: All([x], bool),
    ],
)
def test_every_assertion_counts_as_it_stood_when_it_was_made(lemma):
    assert result(lemma).verdict == "refuted"


def test_an_array_may_be_changed_after_it_is_compared():
    def partial_sums(z):
        total = zeros(2)
        for k, row in enumerate(z, 1):
            total += row
            yield AtMost(total, k)

    assert result(partial_sums, z=arrays((3, 2))).verdict == "holds"


def test_a_body_may_call_itself_and_use_a_later_variable():
    def lemma(x):
        def down(n):
            return All(range(n), down) if n else AtMost(x, later)

        stated = down(3)
        later = 1
        return stated

    assert result(lemma).sharpness == 1


def test_the_search_does_not_let_a_lemma_change_its_options():
    def lemma(listed, members, x):
        listed.append(1)
        members.add(max(members) + 1)
        return AtMost(x * (len(listed) + len(members)), 4)

    found = result(lemma, listed=choices([1], [2]), members=choices({0}), x=numbers(0, 1))
    assert (found.verdict, found.sharpness) == ("holds", 1)


@pytest.mark.parametrize(
    ("lemma", "cause"),
    [
        (lambda x: all(Between(0, x + k, 1) for k in range(3)), "in a list"),
        (lambda x: AtMost(0, x, F(1, 2)), "where its name belongs"),
        (lambda x: Between(0, x, 1, F(1, 2)), "where its name belongs"),
        (lambda x: Holds(x >= 0, x > 2), "where its name belongs"),
        (lambda x: require(x > 0, x < 1) or True, "where its name belongs"),
        (lambda x: Holds(lambda: x > 2), "call it"),
        (lambda x: require(lambda: x > 2, "large") or True, "call it"),
        (lambda x: Implies(None, AtMost(x, 0)), "not None"),
        (lambda x: Holds(~int(x < 2)), "not -2"),
        (lambda x: AtMost(If(zeros(2) < x, 1, 0), 1), "one condition"),
        (lambda x: Holds(Statement(False)), "not a condition"),
        (lambda x: Holds(BigO(1, x, grows="x")), "not a condition"),
        (lambda x: Statement(Statement(True, False)), "one assertion"),
        (lambda x: AtMost(Mean([2, 3], lambda value: value), 9), "sum to 5"),
        (lambda x: AtMost(Chance({0: 2, 1: -1}, bool), 1), "negative"),
        (lambda x: AtMost(Chance([], bool), 1), "sum to 0"),
    ],
)
def test_what_would_be_ignored_is_refused(lemma, cause):
    with pytest.raises(InputError, match=cause):
        result(lemma)


def test_a_mean_takes_irrational_probabilities():
    found = result(lambda x: AtMost(Mean(softmax([0, x]), lambda i: i), F(3, 4)))
    assert found.verdict == "holds"


@pytest.mark.parametrize(
    ("sides", "verdict"),
    [
        (lambda n: (inf, n), "inconclusive"),
        (lambda n: (3**n, 2**n), "inconclusive"),
        (lambda n: (F(n, 2**n), F(1, 2**n)), "inconclusive"),
        (lambda n: (-(2**n), 2 ** (n + 1)), "holds"),
        (lambda n: (n, inf), "holds"),
    ],
)
def test_a_rate_is_fitted_beyond_the_range_of_floats(sides, verdict):
    assert result(lambda n: BigO(*sides(n), grows="n"), n=sizes(2000, 9000)).verdict == verdict


def test_a_ratio_that_grows_in_steps_is_seen():
    assert result(lambda n: BigO(n // 3, 1, grows="n"), n=sizes(1, 8)).verdict == "inconclusive"


@pytest.mark.parametrize("remainder", range(3))
@pytest.mark.parametrize("greatest", [30, 64, 1000])
def test_a_ratio_that_grows_at_some_sizes_alone_is_seen(greatest, remainder):
    def verdict(power):
        def lemma(n):
            return BigO(n**power if n % 3 == remainder else F(9 * n, 10), n, grows="n")

        return snecheck.check(claim("it", n=sizes(2, greatest))(lemma), effort=200)["it"].verdict

    assert (verdict(2), verdict(1)) == ("inconclusive", "holds")


@pytest.mark.parametrize(("high", "whole"), [(10**17 - 1, True), (10**13 - F(1, 1000), False)])
def test_large_entries_stay_within_their_bounds(high, whole):
    assert result(lambda z: AtMost(z, high), z=arrays(2, 0, high, whole=whole)).verdict == "holds"
    with pytest.raises(InputError, match="too large"):
        result(lambda z: AtMost(0, z), z=arrays(2, 0, 10**20, whole=whole))


def test_a_narrow_range_far_from_zero_is_drawn_throughout():
    found = result(lambda n: n % 2 == 0, n=sizes(10**20, 10**20 + 1000))
    assert found.counterexample["inputs"]["n"] - 10**20 in range(1, 1000, 2)
    assert type(found.cases) is type(found.informative) is int


def test_a_lemma_over_a_model_keeps_the_range_of_its_strategy():
    def lemma(model: MDP):
        return AtMost(0, model.value(model.best))

    losing = Game.from_arrays([[[[-1]]]], [[[[1]]]])
    assert result(lemma, losing, M=mdps(rewards=(0, 1))).verdict == "inapplicable"


@pytest.mark.parametrize(
    "stated",
    [
        lambda x, w: All([0], lambda i, w=w: AtMost(x, w[i])),
        lambda x, w: All([0], lambda i, *, w=w: AtMost(x, w[i])),
        lambda x, w: All([0], partial(lambda w, i: AtMost(x, w[i]), w)),
        lambda x, w: (lambda V: All([0], lambda i: AtMost(x, V[1][i])))({1: w}),
        lambda x, w: (lambda V: All([0], lambda i: AtMost(x, V[1][i])))([None, w]),
        lambda x, w: All(deque([w]), lambda row: AtMost(x, row)),
        lambda x, w: AtMost(x, (w, w)),
        lambda x, w: (AtMost(x, w[i]) for i in [0]),
        lambda x, w: Holds(x <= w[i] for i in [0]),
        lambda x, w: Implies(x > 0, (AtMost(1, w[i] / x) for i in [0])),
        lambda x, w: [True, Implies((w[i] == 0 for i in [0]), AtMost(x, 0))],
    ],
)
def test_an_update_in_place_does_not_reach_an_earlier_assertion(stated):
    def lemma(x):
        w = zeros(1)
        for _ in range(2):
            yield stated(x, w)
            w += 1

    assert result(lemma).verdict == "refuted"


class Count:
    def __init__(self):
        self.total, self.seen = 0, [0]

    def covers(self, x):
        return AtMost(x, self.total)


@dataclass(slots=True, eq=False)
class SlottedCount:
    total: int = 0
    seen: list = field(default_factory=lambda: [0])
    covers = Count.covers


class CountingList(list):
    __init__ = Count.__init__


@pytest.mark.parametrize("kind", [Count, SlottedCount])
@pytest.mark.parametrize(
    "stated",
    [
        lambda x, c: All([x], lambda y: AtMost(y, c.total)),
        lambda x, c: All([x], lambda y: (AtMost(y, c.seen[i]) for i in [0])),
        lambda x, c: All([x], c.covers),
        lambda x, c: All(np.array([c], object), lambda each: each.covers(x)),
        lambda x, c: All({c: 1}, lambda each: each.covers(x)),
        lambda x, c: All(frozenset([c]), lambda each: each.covers(x)),
        lambda x, c: All([c], lambda each: each.covers(x)),
        lambda x, c: All([x], lambda y: All([0], lambda i: AtMost(y, c.seen[i]))),
        lambda x, c: Implies(x > 0, lambda: c.covers(x)),
        lambda x, c: (lambda n: All([x], lambda y: n.c.covers(y)))(SimpleNamespace(c=c)),
        lambda x, c: Implies([x > 0, AtMost(x, 1)], (c.covers(y) for y in [x])),
        lambda x, c: Implies(All([x], lambda y: y > 0), (c.covers(y) for y in [x])),
    ],
)
def test_an_assertion_sees_an_object_as_it_stood(kind, stated):
    def lemma(x, first):
        count = kind()
        for _ in range(2):
            count.total = count.seen[0] = first + count.total
            yield stated(x, count)
            count.total += 1

    def listed(x, first):
        count, found = kind(), []
        count.total = count.seen[0] = first
        found.append(stated(x, count))
        count.total = count.seen[0] = 1 - first
        return found

    for function in (lemma, listed):
        assert result(function, x=numbers(0, 1), first=choices(0)).verdict == "refuted"
        assert result(function, x=numbers(0, 1), first=choices(1)).verdict == "holds"


def test_the_prover_sees_an_object_as_it_stood():
    def lemma(x):
        count = Count()
        stated = All([x], lambda y: AtMost(If(y == RARE, 1, 0), count.total))
        count.total = 1
        return [AtMost(x, 1), stated]

    assert checked(lemma).verdict == "refuted"


def test_an_object_stays_itself_and_gets_its_attributes_back():
    count = Count()
    limits = {count: 0}
    stated = All([count], lambda each: [each is count, Equal(each.total, limits[each])])
    failing = All([1, 0], lambda k: AtMost(F(1, k), count.total))
    count.total, count.added = 5, True
    assert snecheck.is_true(stated)
    assert not snecheck.is_true(failing)  # decided before the quotient by 0 is reached
    assert vars(count) == {"total": 5, "seen": [0], "added": True}


def test_a_list_of_ones_own_class_keeps_its_attributes():
    count = CountingList()
    stated = All([0], lambda i: Equal(count.seen[i], 0))
    count.seen[0] = 1
    assert snecheck.is_true(stated)


def test_an_object_that_holds_a_function_keeps_its_hash():
    @dataclass(frozen=True)
    class Arm:
        pays: tuple

    arms = [Arm((partial(max, k), lambda k=k: k)) for k in range(2)]
    played = set(arms)
    assert snecheck.is_true(All(arms, lambda arm: arm in played))


def test_a_false_condition_spares_those_after_it():
    positive, bounded = All([0], lambda z: z > 0), All([0], lambda z: F(1, z) <= 1)
    assert snecheck.is_true(Implies([positive, bounded], (False for _ in [0])))


def tree():
    return defaultdict(tree)


@pytest.mark.parametrize("default", [float, tree])
def test_a_default_that_cannot_be_saved_need_not_be_read(default):
    drawn = numbers(0, 1).map(lambda x: defaultdict(default, a=x))
    assert result(lambda d: AtMost(d["a"], 0), d=drawn).verdict == "refuted"


def test_objects_may_form_a_long_ring():
    ring = [Count() for _ in range(3000)]
    for i, count in enumerate(ring):
        count.before = ring[i - 1]
    stated = All([ring[0]], lambda count: Equal(count.before.total, 0))
    ring[-1].total = 1
    assert snecheck.is_true(stated)


def reusing_an_iterator(x, binder):
    pairs = enumerate([0, 1])
    return All([0, x], lambda y: binder(pairs, y))


@pytest.mark.parametrize(
    "binder",
    [
        lambda pairs, y: All(pairs, lambda pair: AtMost(y, pair[1])),
        lambda pairs, y: AtMost(Sum(pairs, lambda pair: y), 0),
    ],
)
def test_an_iterator_is_a_domain_only_once(binder):
    with pytest.raises(InputError, match="used up"):
        result(lambda x: reusing_an_iterator(x, binder))


@dataclass
class Halved:
    value: F
    later: F = field(init=False, default=F(0))

    def __post_init__(self):
        self.value /= 2


class Shelf:
    @dataclass
    class Arm:
        mean: F

        def gap(self):
            return 1 - self.mean


@dataclass
class Doubled:
    half: InitVar[F]
    value: F = field(init=False)

    def __post_init__(self, half):
        self.value = 2 * half


def with_later(value):
    record = Halved(value)
    record.later = value
    return record


@pytest.mark.parametrize(
    ("strategy", "side"),
    [
        (numbers(0, 1).map(Halved), lambda drawn: 2 * drawn.value),
        (numbers(0, 1).map(with_later), lambda drawn: drawn.later),
        (numbers(0, 1).map(Shelf.Arm), lambda drawn: drawn.gap()),
        (numbers(0, 1).map(Doubled), lambda drawn: drawn.value),
        (numbers(0, 1).map(lambda x: defaultdict(list, a=[x])), lambda d: sum(d["a"] + d["b"])),
        (choices({1}), lambda drawn: drawn.add(2) or len(drawn)),
        (choices(frozenset({1})), lambda drawn: len({drawn})),
    ],
)
def test_a_case_is_judged_and_rechecked_as_it_was_drawn(strategy, side):
    found = result(lambda drawn: AtMost(side(drawn), F(3, 4)), drawn=strategy)
    assert found.verdict == "refuted"
    loaded = load_inputs(found.counterexample, globals())["drawn"]
    assert side(loaded) == F(found.counterexample["violated"]["left"])


def test_a_pinned_int_or_list_stands_for_what_its_strategy_draws():
    def lemma(x, z):
        return Equal(sum(z + z) * len(z + z) + x / 3, 4 * sum(z) + F(1, 3) * x)

    pinned = [{"x": 1, "z": [1, 0]}]
    assert result(lemma, x=numbers(0, 1), z=arrays(2), pinned=pinned).verdict == "holds"


def test_equal_polynomials_may_differ_in_their_variables_and_domain():
    t, u = sympy.symbols("t u")
    assert Equal(sympy.Poly(t, t, u), sympy.Poly(t, t, domain="QQ")).decide()
    assert not Equal(sympy.Poly(t, t, u), sympy.Poly(u, u)).decide()
    with pytest.raises(TypeError, match="is a float"):
        Equal(sympy.Poly(0.1 * t) * 3, sympy.Poly(0.3 * t)).decide()


def test_a_conclusion_in_a_generator_can_be_proved():
    found = result(lambda x: Implies(AtMost(x, F(1, 2)), (AtMost(k * x, 1) for k in range(3))))
    assert found.evidence == "proof"
