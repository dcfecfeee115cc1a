"""The usual payoffs, a plain matrix of integers or of floats, read without delay."""

import sys
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import chain, starmap
from math import hypot, inf
from operator import countOf
from struct import Struct
from typing import Any

from .arrays import is_plain_array, read_tables
from .rationals import Ratio, binary_numerators, float_ratio
from .tables import IntegerRows, Table, Vector, column_difference

LISTED = 128  # up to this many entries, an array is read and searched sooner as lists


class FloatTable(Table):
    """A table that keeps the user's floats, and makes them exact only on demand.

    Each exact entry rounds to its float. So the two are ordered alike, and they differ by at most
    `rounding * size`.
    """

    rows: Any  # [a][b]
    size: float  # at least the largest magnitude
    array: Any = None  # the same numbers, if they came in a large numpy array
    rounding = 2.0**-53

    def __init__(self, rows: Any, size: float) -> None:
        fields = self.__dict__
        fields["rows"], fields["size"] = rows, size

    ratio = staticmethod(float_ratio)  # the exact value of an entry of `rows`

    def numerators(self, values: list[float]) -> tuple[Sequence[int], int]:
        """The exact values of some entries of `rows`, as integers over one denominator."""
        return binary_numerators(values) or Vector.of_ratios([*map(self.ratio, values)])

    def columns(self) -> Any:
        """[b][a]."""
        return list(zip(*self.rows)) if self.array is None else _LazyRows(self.array.T)

    def difference(self, b: int, k: int) -> list[float]:
        """Column b less column k, in floats."""
        if self.array is None:
            return column_difference(self.rows, b, k)
        difference: list[float] = (self.array[:, b] - self.array[:, k]).tolist()
        return difference

    def is_minus(self, other: "FloatTable") -> bool:
        """Whether the entries are plainly the negatives of the other's. Most differ in `size`."""
        if self.size != other.size or type(self) is not type(other):
            return False
        if self.array is None or other.array is None:
            return self.array is other.array and all(
                type(x) is type(y) is float and x == -y
                for x, y in zip(chain(*self.rows), chain(*other.rows))
            )
        return bool((self.array == -other.array).all())

    def refined(self) -> "FloatTable":
        """The same table, held in the doubles that are nearest to its exact entries."""
        return self

    def _as_given(self, floats: Any) -> Any:
        return floats

    @cached_property
    def _exact(self) -> Table:
        data = self._as_given(self.rows if self.array is None else self.array)
        return read_tables(data, (len(data), len(data[0])), 2, "payoffs")[0]

    @cached_property
    def wide(self) -> bool:  # type: ignore[override]
        return self._exact.wide

    @cached_property
    def integers(self) -> tuple[IntegerRows, int]:
        return self._exact.integers

    @cached_property
    def vectors(self) -> list[Vector]:
        return self._exact.vectors

    @cached_property
    def entries(self) -> tuple[tuple[Fraction, ...], ...]:
        return self._exact.entries


class _SingleTable(FloatTable):
    """Its floats are of single precision, though its `rows` hold them as doubles."""

    rounding = 2.0**-24

    def _as_given(self, floats: Any) -> Any:
        from numpy import float32

        return float32(floats)

    def ratio(self, value: float) -> Ratio:
        return float_ratio(self._as_given(value))

    def refined(self) -> FloatTable:
        from numpy import array

        doubles = array([[top / scale for top in tops] for tops, scale in self.vectors])
        table = _on_array(_SingleTable, doubles, float(abs(doubles).max()))
        table.__dict__["rounding"] = FloatTable.rounding
        return table

    def numerators(self, values: list[float]) -> tuple[Sequence[int], int]:
        return Vector.of_ratios([*map(self.ratio, values)])


class _LazyRows(dict[int, list[float]]):
    """An array's rows as lists, each made when it is first asked for."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __missing__(self, index: int) -> list[float]:
        row: list[float] = self.array[index].tolist()
        self[index] = row
        return row


def plain_matrix(data: Any) -> Table | None:
    """None: the data need reading entry by entry, perhaps to name a bad one."""
    if type(data) is not list:
        if not (is_plain_array(data) and data.ndim == 2 and data.size):
            return None
        if data.size > LISTED or data.dtype.char not in "dlf":
            return _from_array(data)
        if type((rows := data.tolist())[0][0]) is int:
            return Table(tuple(map(tuple, rows)))
        return _from_floats(rows, FloatTable if data.itemsize == 8 else _SingleTable)
    if not data or type(data[0]) is not list or not (width := len(data[0])):
        return None
    for row in data:
        if type(row) is not list or len(row) != width:
            return None
    kind, count = type(data[0][0]), len(data) * width
    if countOf(map(type, chain(*data)), kind) < count:
        return None
    if kind is not float:
        return Table(tuple(map(tuple, data))) if kind is int else None
    if count > 2 * LISTED and (numpy := sys.modules.get("numpy")):
        packed = b"".join(starmap(Struct(f"{width}d").pack, data))  # faster than numpy.array
        return _from_array(numpy.frombuffer(packed).reshape(-1, width))
    return _from_floats(tuple(map(tuple, data)))


def _from_floats(
    rows: Sequence[Sequence[float]], kind: type[FloatTable] = FloatTable
) -> Table | None:
    if rows[0][0].is_integer() and all(map(float.is_integer, chain(*rows))):
        return Table(tuple([tuple(map(int, row)) for row in rows]))
    size = hypot(*starmap(hypot, rows))
    return kind(rows, size) if size < inf else None


def _from_array(array: Any) -> Table | None:
    if array.dtype.kind in "iuf" and not array.item(0) % 1:
        from .numpy_numbers import whole_numbers

        if rows := whole_numbers(array):
            return Table(tuple(map(tuple, rows)))
    if array.dtype.char not in "df":
        return None
    sizes = abs(array)
    if not (size := sizes.item(sizes.argmax())) < inf:
        return None
    return _on_array(FloatTable if array.itemsize == 8 else _SingleTable, array.copy(), size)


def _on_array(kind: type[FloatTable], array: Any, size: float) -> FloatTable:
    table = kind(_LazyRows(array), size)
    table.__dict__["array"] = array
    return table
