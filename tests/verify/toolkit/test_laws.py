from fractions import Fraction as F
from itertools import accumulate, product
from math import prod

import pytest

from snecheck import InputError
from snecheck.exact import (
    Law,
    bernoulli,
    binomial,
    enclosure,
    mean,
    multinomial,
    process,
    sample_mean,
    sqrt,
    sum_of,
    total,
    tv,
)
from snecheck.verify.exact.steering import steering
from snecheck.verify.toolkit import laws

DIE = [F(1, 2), F(1, 3), F(1, 6)]


def brute_force(chances, n, summary):
    law = {}
    for path in product(range(len(chances)), repeat=n):
        law[summary(path)] = law.get(summary(path), 0) + prod(chances[i] for i in path)
    return law


def test_sums_and_counts_agree_with_listing_every_path():
    assert sum_of(5, DIE) == brute_force(DIE, 5, sum)
    assert (
        binomial(6, F(1, 3))
        == sum_of(6, bernoulli(F(1, 3)))
        == brute_force([F(2, 3), F(1, 3)], 6, sum)
    )
    assert sample_mean(4, DIE) == brute_force(DIE, 4, lambda path: F(sum(path), 4))
    assert multinomial(4, DIE) == brute_force(DIE, 4, lambda p: tuple(map(p.count, range(3))))


def test_a_walk_and_its_running_maximum():
    def step(t, state):
        return Law(DIE).map(lambda i: (state[0] + i - 1, max(state[1], state[0] + i - 1)))

    highest = brute_force(DIE, 6, lambda path: max(accumulate((i - 1 for i in path), initial=0)))
    assert process((0, 0), step, 6).map(lambda state: state[1]) == highest
    assert len(process((0, 0), step, 30)) < 1000


def test_moments_events_and_conditioning():
    heads = binomial(10, F(1, 4))
    assert (heads.mean(), heads.variance()) == (F(5, 2), F(15, 8))
    assert heads.chance(lambda k: k > sqrt(99)) == F(1, 4**10)
    assert heads.given(lambda k: k > 8) == {9: F(30, 31), 10: F(1, 31)}
    assert binomial(3, 0) == {0: 1} and tv(bernoulli(1), bernoulli(F(1, 4))) == F(3, 4)
    assert Law(DIE).map(lambda i: sqrt(2) * sqrt(2) if i else 2) == {2: 1}


def test_outcomes_are_never_used_as_indices_from_the_end():
    half = F(1, 2)
    assert multinomial(2, Law([0, half, half])) == multinomial(2, [0, half, half])
    assert (
        Law({-1: half, 1: half}).mean({-1: 10, 1: 20}) == 15 == mean([half, half], {0: 10, 1: 20})
    )
    with pytest.raises(InputError, match="found -1"):
        multinomial(2, {-1: half, 1: half})
    with pytest.raises(InputError, match="negative outcome"):
        mean({-1: half, 1: half}, [10, 20])


def test_a_probability_may_be_text_even_while_steering():
    assert binomial(1, "1/4") == bernoulli("1/4") == {0: F(3, 4), 1: F(1, 4)}
    with steering():
        assert tv(["1/4", "3/4"], [0.5, 0.5]) == 0.25


def test_a_total_or_an_enclosure_of_floats_is_refused():
    for function, argument in ((total, [F(1), 0.1]), (enclosure, 0.1)):
        with pytest.raises(TypeError, match="float"):
            function(argument)


def test_bad_laws_are_refused(monkeypatch):
    with pytest.raises(InputError, match="sum to 12"):
        process(0, lambda t, state: {0: 5, 1: 7}, 1)
    with pytest.raises(InputError, match="negative"):
        binomial(3, 2)
    with pytest.raises(TypeError, match="float"):
        binomial(3, F(1, 2)).map(lambda k: k / 3)
    monkeypatch.setattr(laws, "MAX_OUTCOMES", 100)
    with pytest.raises(InputError, match="over 100 outcomes"):
        process((), lambda t, path: Law(DIE).map(lambda i: (*path, i)), 50)
