import copy
import json
import math
import pickle
from fractions import Fraction as F
from random import Random

import mpmath
import numpy as np
import pytest

from snecheck.verify.errors import InputError, UndecidedError
from snecheck.verify.exact.infinity import inf
from snecheck.verify.exact.rationals import sqrt_up
from snecheck.verify.exact.real_data import from_data, to_data
from snecheck.verify.exact.reals import approximate, compare, decimal_text, enclosure, number
from snecheck.verify.exact.scalars import clip, exp, log, maximum, minimum, power, sqrt, total
from snecheck.verify.exact.steering import steering
from snecheck.verify.exact.symbolic import Symbolic

P, Q = 2**89 - 1, 2**107 - 1  # primes that nobody should try to factor
THIRD = F(1, 3)


def as_mpf(value):
    return mpmath.mpf(value.numerator) / value.denominator


def random_formula(random, depth):
    """The same positive number in snecheck and in mpmath."""
    if not depth:
        value = F(random.randint(1, 50), random.choice([1, 7, 2 ** random.randint(1, 60)]))
        return value, as_mpf(value)
    (a, x), (b, y) = random_formula(random, depth - 1), random_formula(random, depth - 1)
    return random.choice(
        [
            lambda: (a + b, x + y),
            lambda: (abs(a - b) + 1, abs(x - y) + 1),
            lambda: (a * b, x * y),
            lambda: (a / b, x / y),
            lambda: (sqrt(a), mpmath.sqrt(x)),
            lambda: (log(1 + a), mpmath.log(1 + x)),
            lambda: (exp(a / (a + b)), mpmath.exp(x / (x + y))),
            lambda: (power(a, F(-2, 3)), x ** as_mpf(F(-2, 3))),
            lambda: (minimum(a, b), min(x, y)),
        ]
    )()


def test_enclosures_hold_what_mpmath_computes_at_high_precision():
    random = Random(0)
    with mpmath.workprec(3000):
        for _ in range(400):
            ours, theirs = random_formula(random, random.randint(1, 4))
            low, high = map(as_mpf, enclosure(ours))
            slack = theirs * mpmath.mpf(2) ** -2000
            assert low - slack <= theirs <= high + slack and high - low <= theirs / 2**60


@pytest.mark.parametrize("k", [*range(1, 130), 1000, 5000])
def test_exp_and_log_lie_on_the_right_side_of_their_tangents(k):
    x = F(1, 2**k)
    assert 1 + x < exp(x) < 1 + x + x * x and x - x * x < log(1 + x) < x


IDENTITIES = {
    "log of a square": lambda: (log(36), 2 * log(6)),
    "log of large primes": lambda: (log(F(P * P, Q)), 3 * log(P) - log(P * Q)),
    "product of roots": lambda: (sqrt(2) * sqrt(6), sqrt(12)),
    "root of large primes": lambda: (sqrt(P * P * Q), P * sqrt(Q)),
    "square of a sum": lambda: ((sqrt(2) + sqrt(3)) ** 2, 5 + 2 * sqrt(6)),
    "nested root": lambda: (sqrt(3 + 2 * sqrt(2)), 1 + sqrt(2)),
    "nested divisor": lambda: (F(3, 7) / sqrt(5 + 2 * sqrt(6)), (sqrt(27) - sqrt(18)) / 7),
    "nested cube root": lambda: (power(2 + sqrt(5), F(1, 3)), (1 + sqrt(5)) / 2),
    "root of a square": lambda: (sqrt((1 - log(5)) ** 2), log(5) - 1),
    "cube root": lambda: (power(2, THIRD) ** 3, 2),
    "exp of a sum": lambda: (exp(THIRD + log(5) / 2), exp(THIRD) * sqrt(5)),
    "irrational exponent": lambda: (2 ** (log(3) / log(2)), 3),
    "log of a root": lambda: (log(2 * sqrt(3)), log(12) / 2),
    "log of a fine power": lambda: (log(power(3, F(1234567, 10**9))), F(1234567, 10**9) * log(3)),
    "log of a log": lambda: (
        log(F(10, 7) * log(F(403, 400))),
        log(F(10, 7)) + log(log(F(403, 400))),
    ),
    "log-sum-exp": lambda: (log(exp(1) + exp(3)), 1 + log(1 + exp(2))),
    "softmax": lambda: (
        sum(exp(F(i, 7)) / total(exp([F(j, 7) for j in range(9)])) for i in range(9)),
        1,
    ),
    "telescoping logs": lambda: (sum(log(F(i + 1, i)) for i in range(1, 200)), log(200)),
    "telescoping roots": lambda: (sum(1 / (sqrt(i) + sqrt(i + 1)) for i in range(1, 25)), 4),
    "both orders": lambda: (sum(map(sqrt, range(3000))), sum(map(sqrt, range(2999, 0, -1)))),
}


@pytest.mark.parametrize("name", IDENTITIES)
def test_an_identity_is_equal_and_a_near_miss_is_not(name):
    left, right = IDENTITIES[name]()
    assert left == right and hash(left) == hash(right)
    assert compare(left, right + F(1, 2**1100)) == -1


def test_a_tiny_number_is_not_mistaken_for_its_conjugate_zero():
    zero, other = sqrt(3 + 2 * sqrt(2)) - 1 - sqrt(2), sqrt(5 + 2 * sqrt(6)) + sqrt(2) + sqrt(3)
    assert zero + other / 10**1000 > 0


def test_a_denominator_may_have_zero_as_a_conjugate():
    a, b = F(19, 5), F(7, 9)
    plain = a + b * sqrt(6)
    nested = power(a**3 + 18 * a * b**2 + (3 * a**2 * b + 6 * b**3) * sqrt(6), F(1, 3))
    assert 1 / (plain + nested) == 1 / (2 * plain)


def test_what_cannot_be_decided_is_never_false():
    left, right = exp(exp(exp(exp(10)))), exp(exp(exp(exp(11))))
    assert compare(left, right) is None
    for ask in (lambda: left == right, lambda: left != right, lambda: min(left, right)):
        with pytest.raises(UndecidedError, match=r"exp\(exp\(exp\(exp\(1"):
            ask()


def test_precision_rises_until_the_sides_part():
    above = sqrt_up(2, 6000)
    assert above - F(1, 2**6000) < sqrt(2) < above


def test_a_sum_of_100000_roots():
    assert 2 * sqrt(100_000) - 2 < sum(1 / sqrt(i) for i in range(1, 100_001)) < 2 * sqrt(100_000)


def test_astronomical_numbers_are_compared_or_refused():
    huge = exp(10**30)
    assert 0 < 1 / huge < 10**100 < huge < huge + 1 < power(3, 10**30) < exp(exp(100)) < inf
    assert compare(exp(10**30 * log(2)), power(2, 10**30)) in (0, None)
    assert approximate(huge) == math.inf and decimal_text(huge, 3).startswith("4.03e+43429")
    assert enclosure(1 / huge)[0] == 0 < enclosure(1 / huge)[1]
    with pytest.raises(OverflowError):
        enclosure(huge)


def test_order_rounding_and_copies():
    assert sorted([2, sqrt(2), F(3, 2), log(2)]) == [log(2), sqrt(2), F(3, 2), 2]
    assert clip(sqrt(7), 0, 1) == 1 and maximum([1, abs(-sqrt(2))]) == sqrt(2)
    assert math.floor(log(8) / log(2)) == math.ceil(log(8) / log(2)) == 3 and int(-sqrt(2)) == -1
    assert math.floor(exp(200)) < exp(200) < math.floor(exp(200)) + 1
    assert (round(sqrt(3)), round(sqrt(2), 2), f"{sqrt(2):.2f}") == (2, F(141, 100), "1.41")
    assert (math.floor(-exp(-(10**30))), math.floor(exp(-1))) == (-1, 0)
    assert not sqrt(2) * sqrt(2) - 2 and sqrt(log(4) - 2 * log(2)) == 0
    assert pickle.loads(pickle.dumps(log(3))) == copy.deepcopy(log(3)) != "log(3)"
    assert repr(1 - 2 * log(3) + sqrt(1 + exp(THIRD))) == "-2*log(3) + 1 + sqrt(exp(1/3) + 1)"


def test_rational_results_are_fractions():
    results = [sqrt(F(9, 4)), power(F(8, 27), F(-2, 3)), log(1), exp(0), minimum(1, 2), total([])]
    assert results == [F(3, 2), F(9, 4), 0, 1, 1, 0] and {type(r) for r in results} == {F}


@pytest.mark.parametrize(
    "undefined",
    [
        lambda: log(0),
        lambda: log(1 - sqrt(2)),
        lambda: sqrt(-1),
        lambda: power(-log(2), THIRD),
        lambda: 1 / (log(4) - 2 * log(2)),
        lambda: inf - inf,
        lambda: inf / inf,
    ],
)
def test_an_undefined_number_is_an_error(undefined):
    with pytest.raises(ArithmeticError):
        undefined()


def test_infinity():
    assert -inf < -exp(100) < 10**400 < inf == sqrt(inf / 2) == log(inf) + log(2) == math.inf
    assert exp(-inf) == 1 / inf == 0 * inf == 0 and log(F(1, 2)) * inf == -inf
    assert compare(inf, inf) == 0 and compare(sqrt(2), inf) == -1 and minimum(inf, 3) == 3


def test_numpy_integers_and_booleans_do_not_overflow():
    big = np.int64(2**40)
    assert power(big, 2) == number(F(big)) ** 2 == 2**80 == (big * sqrt(2)) ** 2 / 2
    assert sqrt(2) + np.True_ == 1 + sqrt(np.uint8(2)) and sqrt(np.array([4, 9])).tolist() == [2, 3]


@pytest.mark.parametrize(
    "use",
    [
        lambda: sqrt(0.5),
        lambda: log(2) + 0.5,
        lambda: sqrt(2) < 1.5,
        lambda: minimum(1, np.float32(0.5)),
        lambda: exp(np.array([0.5])),
    ],
)
def test_a_float_is_refused_unless_it_only_steers(use):
    with pytest.raises(TypeError, match="float"):
        use()
    with steering():
        assert np.isfinite(use())


def test_a_term_of_a_proof_is_handed_the_function():
    class Term(Symbolic):
        def apply(self, function, *arguments):
            return function, len(arguments)

        def __rmul__(self, other):
            return "product"

    x = Term()
    assert [sqrt(x), log(x), maximum(0, x), log(2) * x] == [
        ("sqrt", 1),
        ("log", 1),
        ("max", 2),
        "product",
    ]


def test_a_number_is_saved_and_read_back():
    value = power(3, THIRD) * log(sqrt(2) + exp(-1)) - THIRD
    assert from_data(json.loads(json.dumps(to_data(value)))) == value
    for damaged in ([], [["log", "0"]], [["eval", "1"]], [["exp", 4]], "log"):
        with pytest.raises(InputError):
            from_data(damaged)


@pytest.mark.parametrize("halves", range(-7, 8, 2))
def test_a_tie_is_rounded_as_a_fraction_is(halves):
    tie = F(halves, 2)
    assert round(tie * sqrt(2) * sqrt(2) / 2) == round(tie)


def test_the_float_infinity_is_ours_and_nan_is_no_number():
    assert sqrt(2) * math.inf == math.inf - sqrt(2) == inf + math.inf == inf
    with pytest.raises(ArithmeticError):
        inf - math.inf
    with pytest.raises(TypeError):
        inf * math.nan
