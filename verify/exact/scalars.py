"""Functions of one number, for exact numbers, the terms of a proof, and floats that only steer.

Given an array or a list, each works entry by entry. None returns an `int`, whose `/` would round.
"""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from typing import Any

from .infinity import Infinity
from .reals import number, real_exp, real_log, real_power
from .steering import is_steering
from .symbolic import Symbolic, symbolic_among

HALF = Fraction(1, 2)


def sqrt(value: Any) -> Any:
    """The square root. It is a `Fraction` if the root is rational."""
    return _apply("sqrt", lambda x: _power(x, HALF), math.sqrt, value)


def log(value: Any) -> Any:
    """The natural logarithm of a positive number."""
    return _apply("log", _log, math.log, value)


def exp(value: Any) -> Any:
    """The exponential."""
    return _apply("exp", _exp, math.exp, value)


def power(base: Any, exponent: Any) -> Any:
    """`base ** exponent`, where Python's own would give a float, as for `Fraction(1, 3)`."""
    if symbolic_among(base, exponent) is not None:
        return base**exponent
    return _apply("power", _power, math.pow, base, exponent)


def minimum(*values: Any) -> Any:
    """The least of several numbers, or of one collection. Several arrays give an array."""
    return _extreme("min", min, values)


def maximum(*values: Any) -> Any:
    """The greatest of several numbers, or of one collection. Several arrays give an array."""
    return _extreme("max", max, values)


def clip(value: Any, low: Any, high: Any) -> Any:
    """The nearest number to `value` in [low, high]."""
    return minimum(maximum(value, low), high)


def total(values: Iterable[Any]) -> Any:
    """The sum, which is `Fraction(0)` if there is nothing to add."""
    summed = sum(values, 0.0 if is_steering() else Fraction(0))
    return number(summed) if isinstance(summed, float) else summed


def scalar(value: Any) -> Any:
    """A number fit to compute with: a float while steering, and otherwise never an `int`."""
    if is_steering():
        return float(value)
    value = number(value)
    return Fraction(value) if type(value) is int else value


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(exponent, Infinity):
        return _exp(exponent * _log(base))
    return base**exponent if isinstance(base, Infinity) else real_power(base, exponent)


def _log(value: Any) -> Any:
    return value if isinstance(value, Infinity) and value > 0 else real_log(value)


def _exp(value: Any) -> Any:
    return max(value, Fraction(0)) if isinstance(value, Infinity) else real_exp(value)


def _extreme(name: str, pick: Callable[..., Any], values: tuple[Any, ...]) -> Any:
    if len(values) == 1 and not isinstance(values[0], Symbolic):
        (only,) = values
        values = tuple(only.flat if hasattr(only, "flat") else only)
    if not values:
        raise ValueError(f"the {name}imum of no numbers is undefined")
    return _apply(name, pick, pick, *values) if len(values) > 1 else scalar(values[0])


def _apply(
    name: str, exactly: Callable[..., Any], in_floats: Callable[..., Any], *arguments: Any
) -> Any:
    for argument in arguments:
        if type(argument) is float or type(argument) is int:
            continue
        if isinstance(argument, Symbolic):
            return argument.apply(name, *arguments)
        if isinstance(argument, list | tuple) or getattr(argument, "shape", None):
            return _entrywise(name, exactly, in_floats, arguments)
    if is_steering():
        return float(in_floats(*arguments))
    return exactly(*map(scalar, arguments))


def _entrywise(
    name: str, exactly: Callable[..., Any], in_floats: Callable[..., Any], arrays: tuple[Any, ...]
) -> Any:
    import numpy as np

    if is_steering():
        floats = [np.asarray(each, dtype=float) for each in arrays]
        with np.errstate(all="raise", under="ignore"):
            if name in ("min", "max"):
                return reduce(getattr(np, f"{name}imum"), floats)
            return getattr(np, name)(*floats)
    each = np.frompyfunc(lambda *entry: _apply(name, exactly, in_floats, *entry), len(arrays), 1)
    return each(*(np.asarray(array, dtype=object) for array in arrays))
