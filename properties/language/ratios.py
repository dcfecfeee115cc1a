"""How near an inequality comes to failing. These figures describe, and refute nothing."""

from fractions import Fraction
from math import floor, inf, isfinite, log10
from typing import Any

from snecheck.verify.exact.infinity import Infinity
from snecheck.verify.exact.reals import approximate, compare, enclosure, number

from .statements import AtMost, Below, BigO, Comparison

DIGITS = 6
LARGEST = Fraction(10**100)


def estimated_ratio(comparison: Comparison) -> float | None:
    """left / right, or right / left where both are negative. None if there is no such ratio."""
    if isinstance(comparison, BigO):
        return _estimated_rate(number(comparison.left), number(comparison.right))
    if not isinstance(comparison, AtMost | Below):
        return None
    left, right = approximate(number(comparison.left)), approximate(number(comparison.right))
    if not (isfinite(left) and isfinite(right)):
        return None
    if right > 0:
        return left / right
    return right / left if right < 0 and left < 0 else None


def _estimated_rate(left: Any, right: Any) -> float | None:
    """|left| / right. The sides themselves may be infinite, or beyond the range of floats."""
    if compare(right, 0) != 1:
        return inf if compare(left, 0) else None
    if isinstance(right, Infinity):
        return 0.0
    return inf if isinstance(left, Infinity) else abs(approximate(Fraction(1) * left / right))


def ratio_below(comparison: Comparison, estimate: float) -> Fraction:
    """The same ratio from the exact sides, rounded down unless it is a short fraction."""
    if abs(estimate) > LARGEST:
        return LARGEST if estimate > 0 else -LARGEST
    left, right = number(comparison.left), number(comparison.right)
    if isinstance(comparison, BigO):
        quotient = Fraction(1) * left / right if estimate else 0
        quotient = -quotient if approximate(quotient) < 0 else quotient
    else:
        top, bottom = (left, right) if approximate(right) > 0 else (right, left)
        quotient = Fraction(1) * top / bottom
    ratio = enclosure(quotient)[0]
    if ratio.denominator <= 10**DIGITS:
        return ratio
    scale = 10 ** max(0, DIGITS - 1 - floor(log10(abs(estimate)))) if estimate else 1
    return Fraction(floor(ratio * scale), scale)
