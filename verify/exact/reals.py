"""Exact real numbers: the rationals, and all that roots, logarithms and exponentials give."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from numbers import Rational
from typing import Any

from flint import arb, ctx, fmpz

from ..errors import UndecidedError, quoted
from .expressions import FIRST_BITS, Expression, formula
from .infinity import Infinity
from .rationals import decimal, simplest_between
from .signs import BITS_BEFORE_ALGEBRA, LAST_BITS, sign
from .steering import is_steering
from .symbolic import Symbolic

MAX_BITS = 1 << 20  # of a rational made by a power or as a bound
ACCURATE_BITS = 64


def _operator(
    exactly: Callable[[Any, Any], Any], in_floats: Callable[[Any, Any], Any]
) -> Callable[["Real", Any], Any]:
    def method(self: "Real", other: Any) -> Any:
        if type(other) not in _FINITE:
            if isinstance(other, Symbolic | Infinity) or not _is_scalar(other):
                return NotImplemented
            other = number(other)
            if type(other) is float:
                return in_floats(float(self), other)
            if isinstance(other, Infinity):  # it was math.inf
                return in_floats(self, other)
        return exactly(self, other)

    return method


def _arithmetic(exactly: Callable[[Any, Any], Any], in_floats: Callable[[Any, Any], Any]) -> Any:
    """An operator and its reflection."""
    reflected = _operator(lambda a, b: exactly(b, a), lambda a, b: in_floats(b, a))
    return _operator(exactly, in_floats), reflected


def _order(relation: Callable[[Any, Any], bool]) -> Callable[["Real", Any], bool]:
    return _operator(lambda left, right: relation(_decided(left, right), 0), relation)


def _add(left: Any, right: Any) -> Any:
    if not isinstance(left, Real):
        left, right = right, left
    return Real("add", left, right) if isinstance(right, Real) or right else left


def _multiply(left: Any, right: Any) -> Any:
    """A rational factor comes first, where `signs` looks for it."""
    if not isinstance(right, Real):
        left, right = right, left
    if isinstance(left, Real) or left not in (0, 1):
        return Real("multiply", left, right)
    return right if left else Fraction(0)


def real_power(base: Any, exponent: Any) -> Any:
    """A power of finite numbers. It is rational wherever that is plain."""
    if isinstance(exponent, Real):
        if base == 0 and exponent > 0:
            return Fraction(0)
        return real_exp(exponent * real_log(base))
    if root := _as_root(base):
        return real_power(root[0], root[1] * exponent)
    if exponent.denominator > 1 or exponent < 0:
        side = _decided(base, 0)
        if side == 0 and exponent < 0:
            raise ZeroDivisionError("division by zero")
        if side < 0 and exponent.denominator > 1:
            raise ArithmeticError(f"a root of {decimal_text(base)}, which is negative")
        if side == 0:
            return Fraction(0)
    if isinstance(base, Real):
        return Real("power", base, exponent) if exponent else Fraction(1)
    if base == 1:
        return Fraction(1)
    top, bottom = (_whole_root(n, exponent.denominator) for n in base.as_integer_ratio())
    if top is None or bottom is None:
        return Real("power", base, exponent)
    if ((top * bottom).bit_length() - 1) * abs(exponent.numerator) > MAX_BITS:
        return Real("power", base, exponent)
    return Fraction(top, bottom) ** exponent.numerator


def _as_root(value: Any) -> tuple[Any, ...] | None:
    """The base and exponent of a fractional power. Such a base is always positive."""
    is_power = isinstance(value, Real) and value.operation == "power"
    return value.operands if is_power and value.operands[1].denominator > 1 else None


def _whole_root(n: int, degree: int) -> int | None:
    if degree == 1 or n == 1:
        return n
    if degree > n.bit_length():
        return None
    root = int(fmpz(n).root(degree))
    return root if root**degree == n else None


def real_log(value: Any) -> Any:
    if isinstance(value, Real) and value.operation == "exp":
        return value.operands[0]
    if root := _as_root(value):
        return root[1] * real_log(root[0])
    if value <= 0:
        raise ArithmeticError(f"the logarithm of {decimal_text(value)}, which is not positive")
    if isinstance(value, Real):
        return Real("log", value)
    return Real("log", Fraction(value)) if value != 1 else Fraction(0)


def real_exp(value: Any) -> Any:
    if isinstance(value, Real):
        return value.operands[0] if value.operation == "log" else Real("exp", value)
    return Real("exp", Fraction(value)) if value else Fraction(1)


class Real(Expression):
    """A real number, kept as the formula that made it. It computes and compares like a `Fraction`.

    A comparison that can be decided neither way raises `UndecidedError`.
    """

    __slots__ = ()

    __add__, __radd__ = _arithmetic(_add, operator.add)
    __sub__, __rsub__ = _arithmetic(lambda a, b: _add(a, -b), operator.sub)
    __mul__, __rmul__ = _arithmetic(_multiply, operator.mul)
    __truediv__, __rtruediv__ = _arithmetic(
        lambda a, b: _multiply(a, real_power(b, -1)), operator.truediv
    )
    __pow__, __rpow__ = _arithmetic(real_power, operator.pow)
    __lt__, __le__ = _order(operator.lt), _order(operator.le)
    __gt__, __ge__ = _order(operator.gt), _order(operator.ge)
    __eq__ = _order(operator.eq)

    def __neg__(self) -> "Real":
        return Real("multiply", -1, self)

    def __pos__(self) -> "Real":
        return self

    def __abs__(self) -> "Real":
        return -self if self < 0 else self

    def __bool__(self) -> bool:
        return _decided(self, 0) != 0

    def __floor__(self) -> int:
        bits = FIRST_BITS + max(abs(int(end)).bit_length() for end in enclosure(self))
        nearest = (
            round(_fraction(self.ball(bits).mid())) if bits > FIRST_BITS else 0
        )  # else |x| < 1
        if not 4 * self.ball(bits).rad() < 1:
            raise UndecidedError(f"cannot decide the whole part of {self}")
        return nearest if self >= nearest else nearest - 1

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __int__(self) -> int:
        return math.floor(self) if self >= 0 else math.ceil(self)

    def __round__(self, digits: int | None = None) -> int | Fraction:
        unit = Fraction(10) ** -(digits or 0)
        raised = self / unit + Fraction(1, 2)
        nearest: int = math.floor(raised)
        if nearest % 2 and raised == nearest:  # a tie goes to the even side, as for a `Fraction`
            nearest -= 1
        return nearest if digits is None else nearest * unit

    def __format__(self, spec: str) -> str:
        return format(float(self), spec) if spec else repr(self)

    def __float__(self) -> float:
        return float(_narrow_ball(self))

    def __hash__(self) -> int:
        """That of the nearest float, or of a short fraction that may well be the same number."""
        if not math.isfinite(nearest := float(self)):
            return hash(nearest)
        simplest = simplest_between(*enclosure(self))
        short = (simplest.numerator * simplest.denominator).bit_length() < ACCURATE_BITS - 8
        return hash(simplest if short else nearest)

    def __repr__(self) -> str:
        return formula(self) or f"about {decimal_text(self)}"


Value = int | Fraction | Real | Infinity
_FINITE = (int, Fraction, Real)


def _is_scalar(value: object) -> bool:
    return isinstance(value, float | Rational) or getattr(value, "shape", None) == ()


def inexact(what: object) -> TypeError:
    return TypeError(
        f"{what} is a float, and floats are not exact. Write Fraction(1, 2) for 0.5 or 1 / 2, "
        "and use snecheck.exact's sqrt, log, exp and power"
    )


def number(value: Any) -> Any:
    """The exact number that a value is. A float is refused, unless the search is steering."""
    kind = type(value)
    if kind is int or kind is Real:
        return value
    if kind is Fraction and type(value.numerator) is type(value.denominator) is int:
        return value
    if isinstance(value, float):
        if is_steering():
            return float(value)
        if math.isinf(value):
            return Infinity(1 if value > 0 else -1)
        raise inexact(value)
    if isinstance(value, Infinity | Symbolic):
        return value
    if isinstance(value, Rational):
        top, bottom = int(value.numerator), int(value.denominator)
        return top if bottom == 1 else Fraction(top, bottom)
    if _is_scalar(value) and type(item := value.item()) is not kind:  # numpy's other scalars
        return number(item)
    raise TypeError(
        f"expected an int, a Fraction, or a root, log or exp of them, found {quoted(value)}"
    )


def compare(left: Any, right: Any) -> int | None:
    """The sign of left - right, or None if it cannot be decided."""
    left, right = number(left), number(right)
    if isinstance(left, Real) or isinstance(right, Real):
        difference = left - right
        if isinstance(difference, Real):
            return sign(difference)
        left, right = difference, 0
    return int(left > right) - int(left < right)


def _decided(left: Any, right: Any) -> int:
    if (found := compare(left, right)) is None:
        raise UndecidedError(f"cannot decide how {left} compares with {right}")
    return found


def _narrow_ball(value: Real) -> arb:
    """An interval with many right digits, unless terms cancel beyond every precision tried."""
    for bits in (FIRST_BITS, BITS_BEFORE_ALGEBRA, LAST_BITS[0]):
        if (ball := value.ball(bits)).rel_accuracy_bits() >= ACCURATE_BITS:
            break
    return ball


def enclosure(value: Value) -> tuple[Fraction, Fraction]:
    """Rational lower and upper bounds, which are equal for a rational number."""
    if isinstance(value := number(value), int | Fraction | float):  # a float only while steering
        return Fraction(value), Fraction(value)
    limit = arb((1, MAX_BITS))
    if isinstance(value, Infinity) or not (ball := _narrow_ball(value)).abs_upper() < limit:
        raise OverflowError(f"{value} is too large to bound by a fraction")
    if 0 < ball.abs_upper() * limit < 1:
        tiny = Fraction(1, 1 << MAX_BITS)
        return Fraction(0) if ball >= 0 else -tiny, Fraction(0) if ball <= 0 else tiny
    with ctx.workprec(FIRST_BITS):
        return _fraction(ball.lower()), _fraction(ball.upper())


def _fraction(point: arb) -> Fraction:
    mantissa, exponent = point.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def approximate(value: Any) -> float:
    """The nearest float, which is infinite for a number beyond their range."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def decimal_text(value: Value, digits: int = 10) -> str:
    """A rounded decimal for people to read, at any magnitude."""
    if isinstance(value, Infinity):
        return str(value)
    if not isinstance(value, Real):
        return decimal(value, digits)
    ball = _narrow_ball(value)
    if not ball.is_finite():
        return "(too large to write)"
    return "0" if ball.contains(0) and ball.rad() < 1 else str(ball.str(digits, radius=False))
