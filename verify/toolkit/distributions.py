"""Means and divergences of finite distributions.

A distribution lists the probabilities of 0, 1, 2 and so on, or maps outcomes to them. An array
of several axes holds one along its last axis, and gives an array.
"""

from collections.abc import Mapping
from fractions import Fraction
from numbers import Integral
from typing import Any

import numpy as np

from ..errors import InputError
from ..exact.infinity import inf
from ..exact.reals import enclosure
from ..exact.scalars import exp, log, scalar, sqrt
from ..exact.steering import is_steering
from .linear_algebra import Array, array, unboxed


def probabilities(data: Any, place: str = "distribution") -> Array:
    """The array, if each of its rows is a distribution."""
    rows = array(data)
    if not rows.ndim or not rows.shape[-1]:
        raise InputError(f"{place}: expected a list of probabilities")
    for index in () if is_steering() else np.ndindex(rows.shape[:-1]):
        where, row = place + "".join(f"[{i}]" for i in index), rows[index].tolist()
        if negative := [p for p in row if p < 0]:
            raise InputError(f"{where}: the probability {negative[0]} is negative")
        low, high = enclosure(sum(row))  # for a softmax, algebra would cost more than the lemma
        if not low <= 1 <= high:
            raise InputError(f"{where}: the probabilities sum to {sum(row)}, not 1")
    return rows


def mean(distribution: Any, values: Any = None) -> Any:
    """The mean of `values`: an array, a function of the outcome, or by default the outcome."""
    p, x = _with_values(distribution, values)
    return _total(p * x)


def variance(distribution: Any, values: Any = None) -> Any:
    """The variance of `values`, which are given as to `mean`."""
    p, x = _with_values(distribution, values)
    deviation = x - (p * x).sum(axis=-1, keepdims=True)
    return _total(p * deviation * deviation)


def tv(first: Any, second: Any) -> Any:
    """The total variation distance: half the L1 distance."""
    p, q = _aligned(first, second)
    return _total(abs(p - q)) / 2


def hellinger(first: Any, second: Any) -> Any:
    """The Hellinger distance, sqrt(sum (sqrt p - sqrt q)^2 / 2), which is at most 1."""
    p, q = _aligned(first, second)
    gap = sqrt(p) - sqrt(q)
    return sqrt(_total(gap * gap) / 2)


def kl(first: Any, second: Any) -> Any:
    """The Kullback-Leibler divergence sum p log(p / q). It is `inf` if q misses an outcome of p."""
    divergence = _total(_relative_entropy(*_aligned(first, second)))
    return abs(divergence) if is_steering() else divergence  # rounding can take it below 0


def entropy(distribution: Any) -> Any:
    """Shannon's entropy, -sum p log p."""
    p, _ = _aligned(distribution, distribution)
    return -_total(_relative_entropy(p, scalar(1)))


def softmax(scores: Any) -> Array:
    """The distribution proportional to exp(scores), along the last axis."""
    x = array(scores)
    if not x.ndim or not x.shape[-1]:
        raise InputError("softmax: expected a list of scores")
    weights = exp(x - x.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def _total(terms: Array) -> Any:
    sums = unboxed(terms.sum(axis=-1))
    return array(sums) if isinstance(sums, np.ndarray) else sums


def _one_relative_entropy(p: Any, q: Any) -> Any:
    return p if p == 0 else scalar(inf) if q == 0 else p * log(p / q)


_relative_entropy = np.frompyfunc(_one_relative_entropy, 2, 1)


def _as_mapping(distribution: Any) -> Mapping[Any, Any]:
    return distribution if isinstance(distribution, Mapping) else dict(enumerate(distribution))


def _aligned(first: Any, second: Any) -> tuple[Array, Array]:
    if isinstance(first, Mapping) or isinstance(second, Mapping):
        laws = _as_mapping(first), _as_mapping(second)
        outcomes = {**laws[0], **laws[1]}
        first, second = ([law.get(each, Fraction(0)) for each in outcomes] for law in laws)
    p, q = probabilities(first, "p"), probabilities(second, "q")
    if p.shape[-1] != q.shape[-1]:
        raise InputError(f"p has {p.shape[-1]} outcomes, but q has {q.shape[-1]}")
    return p, q


def _with_values(distribution: Any, values: Any) -> tuple[Array, Array]:
    keyed = isinstance(distribution, Mapping)
    p = probabilities([*distribution.values()] if keyed else distribution)
    outcomes = distribution if keyed else range(p.shape[-1])
    if values is None:
        values = list(outcomes)
    elif callable(values):
        values = [*map(values, outcomes)]
    elif keyed or isinstance(values, Mapping):
        negative = (isinstance(outcome, Integral) and outcome < 0 for outcome in outcomes)
        if isinstance(values, list | tuple | np.ndarray) and any(negative):
            raise InputError("a list has no value for a negative outcome; give a function")
        values = [values[outcome] for outcome in outcomes]
    x = array(values)
    if x.shape[-1:] != p.shape[-1:]:
        raise InputError(f"there are {p.shape[-1]} outcomes, but values of shape {x.shape}")
    return p, x
