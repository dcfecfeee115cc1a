"""Where a strategy's raw integers come from: Hypothesis, the search, or a plain generator.

Every draw has a name and named axes. So the search can change one entry, or resize an axis, and
leave the meaning of every other entry alone.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Axis = tuple[str, int]  # a name and a length; axes of one name are resized together

EXACT_IN_FLOATS = 2**52  # every integer up to this size


class Role(Enum):
    NUMBER = "number"
    WEIGHT = "weight"  # each row along the last axis is divided by its sum
    SIZE = "size"
    CHOICE = "choice"  # one of some options, of which the first is the simplest


class Grid(NamedTuple):
    """The integers from `low` to `high`, each standing for that many times 1 / `unit`."""

    low: int
    high: int
    role: Role = Role.NUMBER
    unit: int = 1

    @property
    def zero(self) -> int:
        """The simplest value."""
        return min(self.high, max(self.low, 0))

    def nearest(self, value: float) -> int:
        """A float cannot hold a large end exactly, so the ends are matched as floats."""
        if value >= float(self.high):
            return self.high
        return self.low if value <= float(self.low) else round(value)


WEIGHTS = Grid(0, 12_000, Role.WEIGHT)

# How an array is filled: on a lattice of that many parts, which makes ties, or as named.
STYLES = (2, 1, 4, 20, 2, 24, "uniform", "uniform", "uniform", "uniform", "sparse", "logarithmic")


def styled(style: int | str, shares: Floats, grid: Grid) -> Floats:
    """Turn numbers in [0, 1) into values on the grid. In every style, 0 gives the simplest."""
    low, high, zero = float(grid.low), float(grid.high), float(grid.zero)
    if grid.role is Role.CHOICE:
        return np.asarray(np.floor(low + shares * (high - low + 1)))
    if isinstance(style, int):
        lattice = _lattice(grid.low, grid.high, style)
        return np.asarray(lattice[(shares * len(lattice)).astype(int)])
    if style == "sparse":
        shares = np.maximum(0, 2.5 * shares - 1.5)
    if style == "logarithmic":
        ends = np.where(shares * 256 % 2 < 1, high if high > zero else low, low or high)
        reach = (high if low >= 0 else ends) - zero
        return np.asarray(np.rint(zero + np.sign(reach) * ((np.abs(reach) + 1) ** shares - 1)))
    values = zero + np.floor(shares * (high - low + 1))
    return np.where(values > high, zero + high - values, values)


@lru_cache(maxsize=1024)
def _lattice(low: int, high: int, parts: int) -> Floats:
    order = sorted(range(parts + 1), key=lambda k: (Fraction(k, parts).denominator, k))
    points = [low + (high - low) * k // parts for k in order]
    if high <= 0:
        points = [low + high - point for point in points]
    return np.array(sorted(points, key=bool), dtype=float)


class Source(ABC):
    """The draws that a strategy may make."""

    @abstractmethod
    def integers(self, name: str, axes: Sequence[Axis], grid: Grid) -> Integers:
        """An array, which the caller may change."""

    def integer(self, name: str, grid: Grid) -> int:
        return int(self.integers(name, (), grid))

    def choice(self, name: str, options: Sequence[Any]) -> Any:
        return options[self.integer(name, Grid(0, len(options) - 1, Role.CHOICE))]

    def weights(self, name: str, axes: Sequence[Axis], positive: bool = False) -> Integers:
        """Rows of weights along the last axis, none of them all zero."""
        if axes[-1][1] == 1:
            return np.ones([length for _, length in axes], dtype=np.int64)
        rows = self.integers(name, axes, WEIGHTS)
        if positive:
            return np.maximum(rows, 1)
        rows[..., 0] += ~rows.any(axis=-1)
        return rows


class RandomSource(Source):
    """Draws from a numpy generator, each array in a style of its own unless one is given."""

    def __init__(self, random: np.random.Generator, style: int | str | None = None) -> None:
        self.random, self.style = random, style

    def integers(self, name: str, axes: Sequence[Axis], grid: Grid) -> Integers:
        style = self.style or STYLES[self.random.integers(len(STYLES))]
        shares = self.random.random([length for _, length in axes])
        return np.array(styled(style, np.asarray(shares), grid), dtype=np.int64)
