"""Vectors and matrices of rationals, held as integers over one denominator."""

from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import chain, starmap
from math import gcd, lcm
from operator import mul
from typing import NamedTuple, NoReturn, TypeVar

from .rationals import Exact, Ratio

IntegerRows = tuple[tuple[int, ...], ...]
Scalar = TypeVar("Scalar", int, float)
WIDE_BITS = 256


def dot(left: Iterable[int], right: Iterable[int]) -> int:
    return sum(map(mul, left, right))


def products(rows: Iterable[Sequence[Scalar]], vector: Collection[Scalar]) -> list[Scalar]:
    """A matrix times a vector. Short ones are the usual case, and twice as fast spelt out."""
    size = len(vector)
    if size == 2:
        u, v = vector
        return [u * a + v * b for a, b in rows]
    if size == 3:
        u, v, w = vector
        return [u * a + v * b + w * c for a, b, c in rows]
    if size == 4:
        u, v, w, x = vector
        return [u * a + v * b + w * c + x * d for a, b, c, d in rows]
    return [sum(map(mul, row, vector)) for row in rows]


def mix_rows(weights: dict[int, Scalar], rows: Sequence[Sequence[Scalar]]) -> list[Scalar]:
    """The weighted sum of rows. On two or three short ones, plain loops are twice as fast."""
    mixed = []
    if len(weights) == 2:
        i, j = weights
        u, v, second = weights[i], weights[j], rows[j]
        for b, entry in enumerate(rows[i]):
            mixed.append(u * entry + v * second[b])
    elif len(weights) == 3:
        i, j, k = weights
        u, v, w, second, third = weights[i], weights[j], weights[k], rows[j], rows[k]
        for b, entry in enumerate(rows[i]):
            mixed.append(u * entry + v * second[b] + w * third[b])
    else:
        return products(zip(*map(rows.__getitem__, weights)), weights.values())
    return mixed


def column_difference(rows: Sequence[Sequence[Scalar]], b: int, k: int) -> list[Scalar]:
    """Column b less column k."""
    difference = []
    for row in rows:
        difference.append(row[b] - row[k])
    return difference


class Vector(NamedTuple):
    """Entry i is numerators[i] / scale, with scale > 0 and not always the least such."""

    numerators: Sequence[int]
    scale: int

    @classmethod
    def of(cls, values: Sequence[Exact]) -> "Vector":
        return cls.of_ratios([value.as_integer_ratio() for value in values])

    @classmethod
    def of_ratios(cls, ratios: Sequence[Ratio]) -> "Vector":
        numerators, scale = [], 1
        for _, q in ratios:
            if scale % q:
                scale = lcm(scale, q)
        for p, q in ratios:
            numerators.append(p * (scale // q))
        return cls(numerators, scale)

    def over(self, scale: int) -> tuple[int, ...]:
        """The numerators over a multiple of this vector's scale."""
        factor = scale // self.scale
        return tuple([factor * numerator for numerator in self.numerators])

    def fractions(self) -> tuple[Fraction, ...]:
        return tuple([Fraction(numerator, self.scale) for numerator in self.numerators])


class Table:
    """An immutable matrix with two views, `integers` and `entries`, each made on first use.

    A table with many unrelated denominators is `wide`. Its common denominator is as long as all
    of them together, so what must stay fast on large tables works on `vectors`, row by row.
    """

    wide = False
    _ratios: Sequence[Sequence[Ratio]]  # the rows of a wide table

    def __init__(self, rows: IntegerRows, scale: int = 1) -> None:
        self.__dict__["integers"] = rows, scale

    @classmethod
    def of(cls, rows: Iterable[Iterable[Exact]]) -> "Table":
        entries = tuple(map(tuple, rows))
        if set(map(type, chain.from_iterable(entries))) == {int}:
            return cls(entries)  # type: ignore[arg-type]
        return cls.of_ratios([[entry.as_integer_ratio() for entry in row] for row in entries])

    @classmethod
    def of_ratios(cls, rows: Sequence[Sequence[Ratio]]) -> "Table":
        denominators = {q for row in rows for _, q in row}
        scale = max(denominators, default=1)
        limit = scale << WIDE_BITS
        for denominator in denominators:
            if scale % denominator and (scale := lcm(scale, denominator)) > limit:
                table = cls.__new__(cls)
                table.__dict__.update(wide=True, _ratios=rows)
                return table
        factors = {q: scale // q for q in denominators}
        return cls(tuple([tuple([p * factors[q] for p, q in row]) for row in rows]), scale)

    @cached_property
    def integers(self) -> tuple[IntegerRows, int]:
        """The rows of numerators, and their common denominator."""
        scale = lcm(*[row.scale for row in self.vectors])
        return tuple([row.over(scale) for row in self.vectors]), scale

    @cached_property
    def vectors(self) -> list[Vector]:
        if self.wide:
            return [Vector.of_ratios(row) for row in self._ratios]
        rows, scale = self.integers
        return [Vector(row, scale) for row in rows]

    @cached_property
    def entries(self) -> tuple[tuple[Fraction, ...], ...]:
        if self.wide:
            return tuple([tuple(starmap(Fraction, row)) for row in self._ratios])
        return tuple([row.fractions() for row in self.vectors])

    def times(self, vector: Vector) -> Vector:
        rows, scale = self.integers
        return Vector(products(rows, vector.numerators), scale * vector.scale)

    def scaled(self, factor: Exact) -> "Table":
        """Every entry times a number, over the least denominator."""
        (rows, scale), (top, bottom) = self.integers, factor.as_integer_ratio()
        common = gcd(top * gcd(*chain(*rows)), scale * bottom)
        rows = tuple(tuple([top * n // common for n in row]) for row in rows)
        return Table(rows, scale * bottom // common)

    def plus(self, shift: Vector) -> "Table":
        """Add one number to each row, or, given that many, one to each entry."""
        rows, scale = self.integers
        common = lcm(scale, shift.scale)
        up, width = common // scale, len(rows[0])
        shifts = [numerator * (common // shift.scale) for numerator in shift.numerators]
        if len(shifts) == len(rows):
            shifts = [numerator for numerator in shifts for _ in range(width)]
        each = iter(shifts)
        return Table(tuple(tuple([up * n + next(each) for n in row]) for row in rows), common)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.entries == other.entries

    def __hash__(self) -> int:
        return hash(self.entries)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Table is immutable")

    def __repr__(self) -> str:
        return f"Table.of({self.entries!r})"
