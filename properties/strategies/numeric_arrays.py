"""Strategies for arrays, distributions, vectors and matrices: numpy arrays of `Fraction`."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from math import isqrt, prod
from numbers import Rational
from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from snecheck.verify.errors import InputError
from snecheck.verify.exact.tables import Vector
from snecheck.verify.toolkit.linear_algebra import is_semidefinite

from .ranges import (
    Number,
    Size,
    as_number,
    as_size,
    grid_between,
    number_argument,
    require_range,
    size_argument,
)
from .raw_draws import EXACT_IN_FLOATS, Axis, Grid, Integers, Role
from .strategy import AnyStrategy, Drawer, Named, Strategy, outside

Array = NDArray[Any]

UNIT = 1200
ENTRY_UNIT = 120_000
MAX_ENTRIES = 1_000_000
SIGNED = Grid(-UNIT, UNIT, Role.NUMBER, UNIT)


def _array(entries: Sequence[Any], axes: Sequence[Axis]) -> Array:
    flat = np.fromiter(entries, dtype=object, count=len(entries))
    return flat.reshape([length for _, length in axes])


def draw_entries(
    source: Drawer, name: str, axes: Sequence[Axis], low: Fraction, high: Fraction
) -> Array:
    """Fractions from `low` to `high`."""
    if low > high:
        source.reject()
    grid = grid_between(low, high, ENTRY_UNIT, 10**4)
    drawn = _draw_on(source, name, axes, grid).ravel().tolist()
    first, last, _, unit = grid
    return _array(
        [low if n == first else high if n == last else Fraction(n, unit) for n in drawn], axes
    )


def _draw_on(source: Drawer, name: str, axes: Sequence[Axis], grid: Grid) -> Integers:
    """Draws are carried by floats, which may round a large end to just outside the grid."""
    reach = max(-grid.low, grid.high)
    if reach >= 2**62:
        raise InputError("the bounds of an array's entries are too large, or too close together")
    drawn = source.integers(name, axes, grid)
    return drawn if reach <= EXACT_IN_FLOATS else drawn.clip(grid.low, grid.high)


class Shaped(Strategy[Array]):
    """An array whose axes are the arguments named in `lengths`."""

    def __init__(self, lengths: dict[str, Size | None], **arguments: AnyStrategy) -> None:
        given = {
            name: size_argument(size, name, 0 if name == "count" else 1)
            for name, size in lengths.items()
            if size is not None
        }
        super().__init__(**given, **arguments)
        self.lengths = list(given)

    def axes(self, source: Drawer) -> list[Axis]:
        axes = []
        for name in self.lengths:
            size, length = self.arguments[name], self.take(source, name)
            label = size.text if isinstance(size, Named) else name
            axes.append((label, as_size(length, name, 0 if name == "count" else 1)))
        if prod(length for _, length in axes) > MAX_ENTRIES:
            raise InputError(f"an array may have at most {MAX_ENTRIES:,} entries")
        return axes

    def needs(self, value: Any) -> str | None:
        array = np.asarray(value, dtype=object)
        if array.ndim != len(self.lengths) or not all(isinstance(x, Rational) for x in array.flat):
            return f"to be a {len(self.lengths)}-dimensional array of rational numbers"
        for name, length in zip(self.lengths, array.shape):
            if lacking := outside(self.arguments[name], length):
                return f"its {name} {lacking}"
        return self.entries_need(array)

    def entries_need(self, array: Array) -> str | None:
        raise NotImplementedError


class Arrays(Shaped):
    whole = False

    def build(self, source: Drawer) -> Array:
        axes = self.axes(source)
        low, high = (as_number(self.take(source, end), "arrays") for end in ("low", "high"))
        if not self.whole:
            return draw_entries(source, "entries", axes, low, high)
        grid = Grid(-(-low // 1), high // 1)
        if grid.low > grid.high:
            source.reject()
        return _draw_on(source, "entries", axes, grid).astype(object)

    def entries_need(self, array: Array) -> str | None:
        low, high = self.known("low"), self.known("high")
        inside = all(low <= x <= high and not (self.whole and x % 1) for x in array.flat)
        return None if inside else f"{'whole ' * self.whole}entries in [{low}, {high}]"


class Simplex(Shaped):
    positive = False

    def build(self, source: Drawer) -> Array:
        axes = self.axes(source)
        rows = source.weights("weights", axes, self.positive).reshape(-1, axes[-1][1]).tolist()
        return _array(
            [Fraction(n, total) for row in rows for total in [sum(row)] for n in row], axes
        )

    def entries_need(self, array: Array) -> str | None:
        signs = all(x > 0 if self.positive else x >= 0 for x in array.flat)
        if signs and np.all(array.sum(axis=-1) == 1):
            return None
        return f"{'positive' if self.positive else 'non-negative'} entries that sum to 1"


class Vectors(Shaped):
    def build(self, source: Drawer) -> Array:
        """A point of the cube that is outside the ball is moved to just inside it."""
        axes = self.axes(source)
        top, bottom = as_number(self.take(source, "norm"), "norm", 0).as_integer_ratio()
        entries = []
        for row in source.integers("entries", axes, SIGNED).reshape(-1, axes[-1][1]).tolist():
            square = sum(n * n for n in row)
            length = isqrt(square - 1) + 1 if square > UNIT**2 else UNIT
            entries += [Fraction(top * n, bottom * length) for n in row]
        return _array(entries, axes)

    def entries_need(self, array: Array) -> str | None:
        norm = self.known("norm")
        return None if np.all((array**2).sum(axis=-1) <= norm**2) else f"a norm of at most {norm}"


class _Definite(Shaped):
    def build(self, source: Drawer) -> Array:
        """A diagonal matrix, turned in each plane by a rotation with rational entries."""
        axis = self.axes(source)[0]
        ends = (as_number(self.take(source, end), end, 0) for end in ("least", "greatest"))
        eigenvalues = draw_entries(source, "eigenvalues", [axis], *ends)
        planes = list(combinations(range(axis[1]), 2))
        angles = source.integers("angles", [("plane", len(planes))], SIGNED).tolist()
        turn, scale = np.identity(axis[1], dtype=object), 1
        for (i, j), angle in zip(planes, angles):
            p, q = Fraction(angle, UNIT).as_integer_ratio()  # the tangent of half the angle
            cosine, sine, radius = q * q - p * p, 2 * p * q, p * p + q * q
            rows = cosine * turn[i] - sine * turn[j], sine * turn[i] + cosine * turn[j]
            turn, scale = turn * radius, scale * radius
            turn[i], turn[j] = rows
        weights, common = Vector.of(eigenvalues.tolist())
        whole = (turn * np.array(weights, dtype=object)) @ turn.T
        return _array([Fraction(n, common * scale**2) for n in whole.flat], [axis, axis])

    def needs(self, value: Any) -> str | None:
        matrix = np.asarray(value, dtype=object)
        if matrix.ndim != 2 or not np.array_equal(matrix, matrix.T):
            return "to be a symmetric matrix"
        return super().needs(matrix.diagonal()) or self._spectrum_needs(matrix)

    def entries_need(self, array: Array) -> str | None:
        return None

    def _spectrum_needs(self, matrix: Array) -> str | None:
        least, greatest = self.known("least"), self.known("greatest")
        identity = np.identity(len(matrix), dtype=object)
        gaps = matrix - least * identity, greatest * identity - matrix
        inside = all(is_semidefinite(gap.tolist()) for gap in gaps)
        return None if inside else f"eigenvalues in [{least}, {greatest}]"


def arrays(
    shape: Size | Sequence[Size], low: Number = 0, high: Number = 1, *, whole: bool = False
) -> st.SearchStrategy[Array]:
    """Arrays with entries from `low` to `high`. The shape is a size, or a size for each axis."""
    lengths: Sequence[Any] = shape if isinstance(shape, tuple | list) else [shape]
    ends = number_argument(low, "arrays"), number_argument(high, "arrays")
    require_range(*ends, "arrays")
    axes: dict[str, Size | None] = {f"axis {i}": size for i, size in enumerate(lengths)}
    strategy = Arrays(axes, low=ends[0], high=ends[1])
    strategy.whole = whole
    return strategy


def simplex(
    size: Size, *, count: Size | None = None, positive: bool = False
) -> st.SearchStrategy[Array]:
    """Distributions on `size` outcomes, or `count` of them as rows. `positive` forbids zeros."""
    strategy = Simplex({"count": count, "size": size})
    strategy.positive = positive
    return strategy


def vectors(
    dimension: Size, *, count: Size | None = None, norm: Number = 1
) -> st.SearchStrategy[Array]:
    """Vectors of Euclidean length at most `norm`, or `count` of them as rows."""
    lengths = {"count": count, "dimension": dimension}
    return Vectors(lengths, norm=number_argument(norm, "norm", 0))


def definite(dimension: Size, least: Number = 1, greatest: Number = 10) -> st.SearchStrategy[Array]:
    """Symmetric matrices with eigenvalues from `least` to `greatest`; 0 allows singular ones."""
    ends = number_argument(least, "least", 0), number_argument(greatest, "greatest", 0)
    require_range(*ends, "definite")
    return _Definite({"dimension": dimension}, least=ends[0], greatest=ends[1])
