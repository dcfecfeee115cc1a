"""The two infinite numbers, for a divergence or a bound that may be infinite."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import inf as float_inf
from math import isfinite, isinf
from numbers import Real
from operator import eq, ge, gt, le, lt
from typing import Any

from .expressions import Expression


def _is_finite(value: object) -> bool:
    if isinstance(value, float):
        return isfinite(value)
    return isinstance(value, Real | Expression)


def _is_infinite(value: object) -> bool:
    return isinstance(value, Infinity) or (isinstance(value, float) and isinf(value))


def _order(relation: Callable[[float, float], bool]) -> Callable[["Infinity", Any], Any]:
    def method(self: "Infinity", other: Any) -> Any:
        if _is_finite(other):
            return relation(float(self), 0)
        return relation(float(self), float(other)) if _is_infinite(other) else NotImplemented

    return method


@dataclass(frozen=True, eq=False, repr=False)
class Infinity:
    """Zero times it is zero, as in a mean. `inf - inf` and `inf / inf` are errors."""

    sign: int

    __lt__, __le__, __gt__, __ge__ = map(_order, (lt, le, gt, ge))
    __eq__ = _order(eq)

    def __add__(self, other: Any) -> Any:
        if _is_infinite(other) and other != self:
            raise ArithmeticError("inf - inf is undefined")
        return self if _is_infinite(other) or _is_finite(other) else NotImplemented

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __mul__(self, other: Any) -> Any:
        if not (_is_infinite(other) or _is_finite(other)):
            return NotImplemented
        return self if other > 0 else -self if other < 0 else Fraction(0)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Any:
        if _is_infinite(other) or (_is_finite(other) and other == 0):
            raise ArithmeticError(f"{self} / {other} is undefined")
        return self * other if _is_finite(other) else NotImplemented

    def __rtruediv__(self, other: Any) -> Any:
        return Fraction(0) if _is_finite(other) else NotImplemented

    def __pow__(self, exponent: Any) -> Any:
        if self.sign < 0 or exponent == 0:
            raise ArithmeticError(f"{self} to the power {exponent} is undefined")
        return self if exponent > 0 else Fraction(0)

    def __neg__(self) -> "Infinity":
        return Infinity(-self.sign)

    def __abs__(self) -> "Infinity":
        return inf

    def __float__(self) -> float:
        return self.sign * float_inf

    def __hash__(self) -> int:
        return hash(float(self))

    def __repr__(self) -> str:
        return str(float(self))


inf = Infinity(1)
