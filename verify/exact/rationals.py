"""Numbers enter and leave the engine here, and nowhere else."""

import math
import re
import sys
from collections.abc import Sequence
from decimal import Decimal, localcontext
from fractions import Fraction
from numbers import Rational, Real
from typing import Any, NamedTuple, cast

from ..errors import InputError, quoted

Exact = int | Fraction
Ratio = tuple[int, int]  # in lowest terms, with a positive denominator
Numbers = tuple[list[Any], int | None]  # numerators and their denominator, or `Ratio`s and None
Number = int | Fraction | float | str  # what public functions accept

MAX_EXPONENT = 10_000
MAX_FLOAT_DENOMINATOR = 10**6
MAX_SECONDS = 2 * 10**6  # 23 days: poll() counts milliseconds in 31 bits
MANY = 40  # from this many floats, numpy reads them faster than a loop
DENSE_DOUBLES = 4096  # below this, only a double's last simple convergent can round to it
LONG = 24  # characters, past which a number is not taken in at a glance
PLAIN_DIGITS = 600  # int() and str() may be capped as low as 640 digits

_RATIO = re.compile(r"([+-]?[0-9]+)(?:\s*/\s*([0-9]+))?")
_DECIMAL = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]+))?")


def exact(value: Any, place: str = "") -> Fraction:
    """The rational that a user's number stands for."""
    if type(value) is Fraction and type(value.numerator) is type(value.denominator) is int:
        return value
    try:
        return Fraction(_convert(value))
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from None


def _convert(value: Any) -> Exact:
    if type(value) is int:
        return value
    if isinstance(value, str | Decimal):
        return parse(str(value))
    if isinstance(value, Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, Real) and hasattr(value, "is_integer") and not isinstance(value, bool):
        return from_float(value)
    raise InputError(f"expected a number, found {quoted(value)}")


def parse(text: str) -> Exact:
    """An integer, `p/q` or decimal, exact as written, in time nearly linear in its length."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if ratio := _RATIO.fullmatch(text):
        top, bottom = ratio.groups()
        if bottom is None:
            return _integer(top)
        if not bottom.strip("0"):
            raise InputError(f"{quoted(text)} divides by zero")
        return quotient(_integer(top), _integer(bottom))
    decimal = _DECIMAL.fullmatch(text)
    if not decimal:
        raise InputError(f"expected an integer, a decimal or p/q, found {quoted(text)}")
    sign, whole, part, power = decimal.groups("")
    exponent = _integer(power) if power else 0
    if abs(exponent) > MAX_EXPONENT:
        raise InputError(f"the exponent of {quoted(text)} is beyond the limit of {MAX_EXPONENT:,}")
    digits, shift = _integer(sign + whole + part), exponent - len(part)
    return digits * 10**shift if shift >= 0 else quotient(digits, 10**-shift)


def _integer(digits: str) -> int:
    if len(digits) <= PLAIN_DIGITS:
        return int(digits)
    from flint import fmpz

    return int(fmpz(digits.removeprefix("+")))


@Rational.register
class _LowestTerms(NamedTuple):
    """`Fraction` trusts a `Rational` to be reduced, and skips its own quadratic gcd."""

    numerator: int
    denominator: int


def quotient(top: int, bottom: int) -> Fraction:
    """`Fraction(top, bottom)`, in less than quadratic time."""
    if bottom.bit_length() < 20_000:
        return Fraction(top, bottom)
    from flint import fmpq

    reduced = fmpq(top, bottom)
    return Fraction(cast(Rational, _LowestTerms(int(reduced.p), int(reduced.q))))


def quotients(tops: Sequence[int], bottom: int) -> list[Fraction]:
    """Each top over `bottom` > 0. One long gcd, of their product, holds every common factor."""
    if bottom.bit_length() < 400:
        return [Fraction(top, bottom) for top in tops]
    from flint import fmpz

    product, modulus = fmpz(1), fmpz(bottom)
    for top in tops:
        product = product * top % modulus
    shared = int(product.gcd(modulus))
    return [
        Fraction(cast(Rational, _LowestTerms(top // factor, bottom // factor)))
        for top in tops
        for factor in [math.gcd(top, shared)]
    ]


def from_float(value: Any) -> Exact:
    """The simplest fraction that rounds to a float, if it is simple; else its binary value."""
    numerator, denominator = float_ratio(value)
    return numerator if denominator == 1 else Fraction(numerator, denominator)


def float_ratio(value: Any) -> Ratio:
    """`from_float`, without the cost of a `Fraction`."""
    try:
        numerator, denominator = value.as_integer_ratio()
    except (OverflowError, ValueError):
        raise InputError(f"expected a finite number, found {value}") from None
    if denominator == 1:
        return int(numerator), 1
    if isinstance(value, float) and -DENSE_DOUBLES < value < DENSE_DOUBLES:
        if _far_from_simple(float(value)):
            return numerator, denominator
        a, b, q, following = denominator, numerator % denominator, 0, 1
        while b and following <= MAX_FLOAT_DENOMINATOR:
            q, following = following, a // b * following + q
            a, b = b, a % b
        if following > MAX_FLOAT_DENOMINATOR and (p := round(value * q)) / q == value:
            return p, q
        return numerator, denominator
    size = abs(value)
    if isinstance(value, float):
        neighbours = math.nextafter(size, 0), math.nextafter(size, math.inf)
    else:  # a numpy float rounds at its own width
        from numpy import nextafter

        neighbours = nextafter(size, 0), nextafter(size, math.inf)
    (a, b), (c, d) = (neighbour.as_integer_ratio() for neighbour in neighbours)
    n = abs(numerator)
    p, q = _simplest(
        a * denominator + n * b, 2 * b * denominator, c * denominator + n * d, 2 * d * denominator
    )
    if q > MAX_FLOAT_DENOMINATOR:
        return numerator, denominator
    return (p if numerator > 0 else -p), q


def _far_from_simple(value: float) -> bool:
    """A quick and sufficient test that a double stands for its binary value."""
    # Euclid's remainders |q value - p| are exact in floats. Those of later convergents than
    # the first to fall this low have q > 10^6, and this one may be too large to round away.
    previous, rest = 1.0, (size := abs(value)) % 1.0
    while rest > 4e-7:
        previous, rest = rest, previous % rest
    return rest > size * 2e-10 and size < DENSE_DOUBLES


def binary_numerators(values: Sequence[float]) -> tuple[list[int], int] | None:
    """Doubles as integers over one power of two, if a quick look shows that to be their meaning."""
    least, numerators = 1.0, []
    for value in values:
        if not _far_from_simple(value):
            return None
        if -least < value < least:
            least = abs(value)
    if least < 1e-200:  # the scale must be a double too
        return None
    scale = 1 / math.ulp(least)
    for value in values:
        numerators.append(int(value * scale))
    return numerators, int(scale)


def simplest_between(low: Exact, high: Exact) -> Fraction:
    """The fraction of smallest denominator in the closed interval [low, high]."""
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest_between(-high, -low)
    return Fraction(*_simplest(low.numerator, low.denominator, high.numerator, high.denominator))


def _simplest(a: int, b: int, c: int, d: int) -> tuple[int, int]:
    """Follow the continued fractions of 0 < a/b <= c/d until they part."""
    p, q, previous_p, previous_q = 1, 0, 0, 1
    while True:
        whole, rest = divmod(a, b)
        ceiling = whole + (rest > 0)
        if ceiling * d <= c:
            return ceiling * p + previous_p, ceiling * q + previous_q
        p, q, previous_p, previous_q = whole * p + previous_p, whole * q + previous_q, p, q
        a, b, c, d = d, c - whole * d, b, rest


def whole_number(value: Any, place: str, minimum: int = 0, maximum: int | None = None) -> int:
    """A count or an index given by a user."""
    number = exact(value, place)
    if number.denominator != 1 or number < minimum:
        raise InputError(
            f"{place}: expected a whole number of at least {minimum}, found {brief(number)}"
        )
    if maximum is not None and number > maximum:
        raise InputError(f"{place}: {brief(number)} is beyond the limit of {maximum:,}")
    return number.numerator


def seconds(value: Any, place: str) -> float:
    """A user's time limit, cut to the longest wait that every system can time."""
    number = exact(value, place)
    if number <= 0:
        raise InputError(f"{place}: expected a positive number of seconds, found {brief(number)}")
    return max(float(min(number, Fraction(MAX_SECONDS))), sys.float_info.min)


def sqrt_up(value: Exact, bits: int) -> Fraction:
    """The square root, rounded up to a multiple of 2^-bits."""
    return Fraction(isqrt_up(value.numerator << 2 * bits, value.denominator), 1 << bits)


def isqrt_up(numerator: int, denominator: int) -> int:
    """The least integer whose square is at least numerator/denominator."""
    return math.isqrt((numerator - 1) // denominator) + 1 if numerator else 0


def text(value: Exact) -> str:
    """`"7/2"` or `"3"`, with every digit."""
    if max(value.numerator.bit_length(), value.denominator.bit_length()) <= 3 * PLAIN_DIGITS:
        return str(value)
    from flint import fmpz

    top = str(fmpz(value.numerator))
    return top if value.denominator == 1 else f"{top}/{fmpz(value.denominator)}"


def texts(data: Any) -> Any:
    """Nested data ready for JSON: each `Fraction` becomes its exact string.

    So does an integer too long for `json` to write.
    """
    if isinstance(data, Fraction) or (type(data) is int and data.bit_length() > 14_000):
        return text(data)
    if isinstance(data, dict):
        return {key: texts(item) for key, item in data.items()}
    if isinstance(data, list | tuple):
        return [texts(item) for item in data]
    return data


def decimal(value: Exact, digits: int = 10) -> str:
    """A rounded decimal for people to read, at any magnitude."""
    top, bottom = value.as_integer_ratio()
    excess = [max(0, part.bit_length() - 256) for part in (top, bottom)]
    with localcontext(prec=digits, Emax=10**9, Emin=-(10**9)):
        if not any(excess):
            return f"{Decimal(top) / bottom:g}"
        with localcontext(prec=digits + 30):  # so that only the last rounding shows
            near = Decimal(top >> excess[0]) / (bottom >> excess[1])
            near *= Decimal(2) ** (excess[0] - excess[1])
        return f"{near.normalize():g}"


def abridged(value: Exact) -> str:
    """`7/2`, with the middle of any very long integer left out."""
    return "/".join(
        part if len(part) <= LONG else f"{part[:6]}...{part[-4:]}[{len(part.lstrip('-'))} digits]"
        for part in text(value).split("/")
    )


def brief(value: Exact) -> str:
    """`7/2 (3.5)` for text output. A long number leads with its decimal, and may be abridged."""
    written = abridged(value)
    if len(written) > LONG or "..." in written:
        return f"{decimal(value)} ({written})"
    return written if value.denominator == 1 else f"{written} ({decimal(value)})"
