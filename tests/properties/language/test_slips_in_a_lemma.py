"""Natural ways to write a lemma mean what they say or are refused, and never pass by accident."""

from fractions import Fraction as F

import pytest

import snecheck
from snecheck import (
    MDP,
    All,
    AtMost,
    Between,
    BigO,
    Chance,
    Game,
    Holds,
    Implies,
    InputError,
    Mean,
    Statement,
    claim,
    require,
)
from snecheck.exact import inf, softmax, zeros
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
