"""Strategies for one size, number or choice, and how any strategy's arguments are read."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import ceil, floor
from numbers import Integral, Rational
from typing import Any

import numpy as np
from hypothesis import strategies as st

from snecheck.verify.errors import InputError, quoted
from snecheck.verify.exact.rationals import brief, exact

from .raw_draws import EXACT_IN_FLOATS, Grid, Role
from .strategy import AnyStrategy, Drawer, Fixed, Known, Named, Strategy

Size = int | str | tuple[int | str, int | str] | AnyStrategy  # a pair is (least, greatest)
Number = int | Fraction | str | AnyStrategy

FINE_UNIT = 720_720 * 10**4  # every denominator up to 16 divides it
LARGEST = 10**100


def argument(value: Any) -> AnyStrategy:
    """A strategy stands for its draw, a name for that input, and anything else for itself."""
    if isinstance(value, st.SearchStrategy):
        return value
    return Named(value) if _is_name(value) else Fixed(value)


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and all(map(str.isidentifier, value.split(".")))


def number_argument(value: Number, place: str, least: int | None = None) -> AnyStrategy:
    if isinstance(value, st.SearchStrategy) or _is_name(value):
        return argument(value)
    return Fixed(as_number(exact(value, place) if isinstance(value, str) else value, place, least))


def size_argument(value: Size, place: str, least: int | None = 1) -> AnyStrategy:
    if isinstance(value, tuple | list) and len(value) == 2:
        return Sizes(value[0], value[1], place, least)
    if isinstance(value, st.SearchStrategy) or _is_name(value):
        return argument(value)
    return Fixed(as_size(value, place, least))


def as_number(value: Any, place: str, least: int | None = None) -> Fraction:
    if isinstance(value, float):
        advice = f'write Fraction("{value}")' if abs(value) < LARGEST else "give a finite bound"
        raise InputError(f"{place}: {value} is a float, which is not exact; {advice}")
    if not isinstance(value, Rational):
        raise InputError(f"{place}: expected an int or a Fraction, found {quoted(value)}")
    number = exact(value, place)
    if least is not None and number < least:
        raise InputError(f"{place}: must be at least {least}, found {brief(number)}")
    if abs(number.numerator) > LARGEST * number.denominator:
        raise InputError(f"{place}: must be at most 10^100 in size")
    return number


def as_size(value: Any, place: str, least: int | None = 1) -> int:
    whole = type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))
    if not whole or (least is not None and value < least) or abs(value) > LARGEST:
        due = "a whole number" if least is None else f"a whole number of at least {least}"
        found = value if isinstance(value, Fraction) else quoted(value)
        raise InputError(f"{place}: expected {due}, found {found}")
    return int(value)


def require_range(low: AnyStrategy, high: AnyStrategy, place: str, strict: bool = False) -> None:
    if not (isinstance(low, Fixed) and isinstance(high, Fixed)):
        return
    if low.value > high.value or (strict and low.value == high.value):
        raise InputError(f"{place}: the range from {low} to {high} is empty")


@lru_cache(maxsize=256)
def grid_between(low: Fraction, high: Fraction, unit: int, steps: int) -> Grid:
    """A grid that covers the range in at least that many steps, and may overshoot by one."""
    while 0 < (high - low) * unit < steps:
        unit *= 10
    return Grid(floor(low * unit), ceil(high * unit), Role.NUMBER, unit)


def _draw_point(source: Drawer, name: str, grid: Grid) -> int:
    """Draws are carried by floats, so a range that is far from 0 is counted from its near end."""
    if abs(origin := grid.zero) <= EXACT_IN_FLOATS:
        return source.integer(name, grid)
    moved = grid._replace(low=grid.low - origin, high=grid.high - origin)
    return origin + source.integer(name, moved)


class Interval(Strategy[Any]):
    """A number between two ends, each a number or the name of an input."""

    exclude_low = exclude_high = False

    @property
    def low(self) -> Any:
        return self._end("low")

    @property
    def high(self) -> Any:
        return self._end("high")

    def _end(self, name: str) -> Any:
        end = self.arguments[name]
        return end.text if isinstance(end, Named) else end.value if isinstance(end, Known) else end

    def needs(self, value: Any) -> str | None:
        if not isinstance(value, Rational):
            return "to be a rational number"
        low, high = self.known("low"), self.known("high")
        excluded = (self.exclude_low and value == low) or (self.exclude_high and value == high)
        if low <= value <= high and not excluded:
            return None
        return f"to be in {'[('[self.exclude_low]}{low}, {high}{'])'[self.exclude_high]}"


class Sizes(Interval):
    def __init__(self, low: Size, high: Size, place: str, least: int | None) -> None:
        super().__init__(
            low=size_argument(low, place, least), high=size_argument(high, place, least)
        )
        require_range(self.arguments["low"], self.arguments["high"], place)
        self.place = place

    def build(self, source: Drawer) -> int:
        low = as_size(self.take(source, "low"), self.place, None)
        high = as_size(self.take(source, "high"), self.place, None)
        if low > high:
            source.reject()
        return _draw_point(source, "size", Grid(low, high, Role.SIZE))

    def needs(self, value: Any) -> str | None:
        return super().needs(value) if isinstance(value, Integral) else "to be a whole number"


class Numbers(Interval):
    def __init__(self, low: Number, high: Number, exclude_low: bool, exclude_high: bool) -> None:
        ends = number_argument(low, "numbers"), number_argument(high, "numbers")
        require_range(*ends, "numbers", strict=exclude_low or exclude_high)
        super().__init__(low=ends[0], high=ends[1])
        self.exclude_low, self.exclude_high = exclude_low, exclude_high

    def build(self, source: Drawer) -> Fraction:
        low = as_number(self.take(source, "low"), "numbers")
        high = as_number(self.take(source, "high"), "numbers")
        if low >= high and (low > high or self.exclude_low or self.exclude_high):
            source.reject()
        grid = grid_between(low, high, FINE_UNIT, 10**6)
        first, last = grid.low + self.exclude_low, grid.high - self.exclude_high
        drawn = min(last, max(first, _draw_point(source, "number", grid)))
        if drawn in grid[:2]:
            return low if drawn == grid.low else high
        return Fraction(drawn, grid.unit)


class Choices(Strategy[Any]):
    def __init__(self, options: Sequence[Any]) -> None:
        super().__init__()
        self.options = options

    def build(self, source: Drawer) -> Any:
        return source.choice("choice", self.options)

    def needs(self, value: Any) -> str | None:
        if isinstance(self.options, range):
            return Sizes(self.options[0], self.options[-1], "seeds", None).needs(value)
        if any(_same(value, option) for option in self.options):
            return None
        return f"to be one of {', '.join(map(str, self.options))}"


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return np.array_equal(first, second)
    return bool(first == second)


def sizes(low: int | str, high: int | str) -> st.SearchStrategy[int]:
    """Whole numbers from `low` to `high`, both included. A wide range is drawn on a log scale."""
    return Sizes(low, high, "sizes", None)


def numbers(
    low: Number, high: Number, *, exclude_low: bool = False, exclude_high: bool = False
) -> st.SearchStrategy[Fraction]:
    """Fractions from `low` to `high`: the ends, short fractions, tiny ones, and any in between."""
    return Numbers(low, high, exclude_low, exclude_high)


def choices(*options: Any) -> AnyStrategy:
    """One of the options, of which the first is the simplest. A string here is just a string."""
    if not options:
        raise InputError("choices: there is nothing to choose from")
    for option in options:
        if isinstance(option, float):
            as_number(option, "choices")
    return Choices(options)


def seeds() -> st.SearchStrategy[int]:
    """Seeds for anything random, such as a learner's run."""
    return Choices(range(2**16))
