"""A slip that a lemma's result would hide ends the run at its line, and decides nothing."""

import math
import sys
from fractions import Fraction as F
from itertools import count

import numpy as np
import pytest

import snecheck
from snecheck import All, AtMost, Between, Implies, InputError, Statement, claim
from snecheck.exact import kl, sqrt
from snecheck.strategies import numbers, sizes


def result(function, **options):
    lemma = claim("it", x=numbers(0, 1), n=sizes(1, 30), **options)(function)
    return snecheck.check(lemma, examples=20, effort=200)["it"]


def filling_numpys_zeros(x):
    values = np.zeros(1)
    values[0] = x
    return values[0] <= 1


def dividing_ints(n):
    step = 1 / n
    return step + step + step == 3 / n


def catching_everything(x):
    try:
        return x <= 0.3 or x > 0.3
    except Exception:
        return True


@pytest.mark.parametrize(
    "lemma",
    [
        lambda x: math.sqrt(x) ** 2 <= x,
        lambda n: AtMost(math.ceil(math.log(5**n, 5)), n),
        lambda x: x / 10 < 0.1,
        lambda x: not x > math.nan,
        lambda x: ((x + 1) ** F(1, 2)) ** 2 <= x + 1,
        lambda x: AtMost(x / 3, F(1 / 3) * x),
        lambda x: Implies(np.array([x]) >= 0.1, AtMost(x, 1)),
        lambda n: sum(1 / n for _ in range(n)) <= 1,
        filling_numpys_zeros,
        dividing_ints,
        catching_everything,
    ],
)
def test_a_float_that_only_leads_to_a_bool_is_refused(lemma):
    with pytest.raises(InputError, match=r"test_watching.py, line \d+: .* is a float"):
        result(lemma)
    assert sys.getprofile() is None


def test_a_counterexample_is_watched_however_late_it_comes():
    def lemma(n):
        busy = sum(F(1, k) for k in range(1, 500))
        return math.sqrt(n) ** 2 == n if n == 2 else AtMost(0, busy)

    with pytest.raises(InputError, match="is a float"):
        result(lemma, cases=[{"x": 0, "n": n} for n in range(30, 0, -1)])


@pytest.mark.parametrize(
    "lemma",
    [
        lambda x: Statement(AtMost(x, 1), shown={"x": float(x), "root": f"{sqrt(x + 2):.3f}"}),
        lambda x: math.isinf(kl([x, 1 - x], [1, 0])) == (x < 1),
        lambda x: AtMost(min(math.inf, x), x + math.inf),
        lambda x, n: AtMost(math.prod([x, math.ceil(x)]), math.comb(n, 1) + math.isqrt(n)),
        lambda x: AtMost(x * np.int64(2), 2 + sqrt(F(1, np.int64(3)))),
        lambda n: AtMost(F(np.int64(n), np.int64(30)), 1),
    ],
)
def test_a_float_to_look_at_and_what_is_exact_are_let_be(lemma):
    assert result(lemma).verdict == "holds"


def forgetting_to_yield(x):
    AtMost(x, 0)
    yield AtMost(x, 1)


def forgetting_a_between(x):
    Between(2, x, 3)
    return True


def forgetting_an_all(x):
    All([x], lambda y: AtMost(y, 0))
    return True


@pytest.mark.filterwarnings("ignore:overflow")  # where the prover runs it
@pytest.mark.parametrize(
    ("lemma", "cause"),
    [
        (forgetting_to_yield, "would be ignored"),
        (forgetting_a_between, "would be ignored"),
        (forgetting_an_all, "would be ignored"),
        (lambda x: np.all(x < -k for k in range(3)), "every generator"),
        (lambda: AtMost(F(2, 3) ** np.int64(50), 1), "overflow"),
        (lambda: F(1, 2**62) <= np.int64(2), "overflow"),
    ],
)
def test_other_silent_slips_are_refused(lemma, cause):
    with pytest.raises(InputError, match=cause):
        result(lemma)


def test_a_failure_that_does_not_come_again_is_no_counterexample():
    calls = count()
    with pytest.raises(InputError, match="when it is run again"):
        result(lambda x: AtMost(next(calls), x))


def bounds(x, k):
    return [AtMost(x, k), AtMost(-k, x)]


def joining_variables(x):
    first, second = bounds(x, 0), bounds(x, 1)
    return first and second


def keeping_the_join(x):
    first = [x >= 0, *bounds(x, 0)]
    both = first and bounds(x, 1)
    return both


def asking_all_of_a_variable(x):
    groups = [bounds(x, k) for k in range(2)]
    yield all(groups)


def storing_generators(x):
    groups = []
    for k in range(2):
        groups.append(AtMost(sign * x, k) for sign in (1, -1))
    return groups


@pytest.mark.parametrize(
    ("lemma", "cause"),
    [
        (lambda x: bounds(x, 0) and bounds(x, 1), "always true"),
        (lambda x: bounds(x, 0) or bounds(x, 1), "always true"),
        (lambda x: [AtMost(x, k) for k in range(2)] and True, "always true"),
        (lambda x: True if bounds(x, 0) else AtMost(x, 0), "always true"),
        (lambda x: all(bounds(x, k) for k in range(2)), "always true"),
        (lambda x: all([bounds(x, 0), bounds(x, 1)]), "always true"),
        (joining_variables, "always true"),
        (keeping_the_join, "always true"),
        (asking_all_of_a_variable, "always true"),
        (lambda x: [(AtMost(y, k) for y in [x]) for k in range(2)], "only the last k"),
        (storing_generators, "only the last k"),
    ],
)
def test_assertions_that_python_would_lose_are_refused(lemma, cause):
    with pytest.raises(InputError, match=rf"test_watching.py, line \d+: .*{cause}"):
        result(lemma)


def asking_whether_there_are_any(x, n):
    found = [AtMost(x, k) for k in range(2, n)]
    if not found:
        found = [True]
    found = found or [False]
    return found if found else False


def extending_by_generators(x):
    found = []
    for k in range(1, 3):
        found.extend(AtMost(sign * x, k) for sign in (1, -1))
        found.append(AtMost(x, bound) for bound in [k])
        found.append(AtMost(sum(y for _ in [0]), 1) for y in [x])
    return found


@pytest.mark.parametrize(
    "lemma",
    [
        asking_whether_there_are_any,
        extending_by_generators,
        lambda x: all(snecheck.is_true(bounds(x, k)) for k in range(1, 3)),
        lambda x: x >= 0 and bounds(x, 1),
        lambda x: bounds(x, 1) or True,
        lambda x: all(map(snecheck.is_true, map(AtMost, [x], [1]))) and True,
        lambda x: bounds(x, 1) if len(bounds(x, 0)) else False,
        lambda x: [sum(x * k for _ in range(2)) <= 2 * k for k in range(3)],
    ],
)
def test_lists_and_generators_that_lose_nothing_are_let_be(lemma):
    assert result(lemma).verdict == "holds"
