"""Vectors and matrices of rationals, held as integers over one denominator."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import chain
from math import lcm
from operator import mul
from typing import NamedTuple, NoReturn

from snecheck.verify.rationals import Exact

IntegerRows = tuple[tuple[int, ...], ...]


def dot(left: Iterable[int], right: Iterable[int]) -> int:
    return sum(map(mul, left, right))


class Vector(NamedTuple):
    """Entry i is numerators[i] / scale, with scale > 0 and not always the least such."""

    numerators: Sequence[int]
    scale: int

    @classmethod
    def of(cls, values: Sequence[Exact]) -> "Vector":
        scale = lcm(*{value.denominator for value in values})
        return cls([value.numerator * (scale // value.denominator) for value in values], scale)

    def fractions(self) -> tuple[Fraction, ...]:
        return tuple([Fraction(numerator, self.scale) for numerator in self.numerators])


class Table:
    """An immutable matrix with two views, `integers` and `entries`, each made on first use."""

    def __init__(self, rows: IntegerRows, scale: int = 1) -> None:
        self.__dict__["integers"] = rows, scale

    @classmethod
    def of(cls, rows: Iterable[Iterable[Exact]]) -> "Table":
        entries = tuple(map(tuple, rows))
        if set(map(type, chain.from_iterable(entries))) == {int}:
            return cls(entries)  # type: ignore[arg-type]
        table = cls.__new__(cls)
        table.__dict__["entries"] = tuple(
            tuple([Fraction(entry) if type(entry) is int else entry for entry in row])
            for row in entries
        )
        return table

    @cached_property
    def integers(self) -> tuple[IntegerRows, int]:
        """The rows of numerators, and their common denominator."""
        scale = lcm(*{entry.denominator for row in self.entries for entry in row})
        return tuple(
            tuple([entry.numerator * (scale // entry.denominator) for entry in row])
            for row in self.entries
        ), scale

    @cached_property
    def entries(self) -> tuple[tuple[Fraction, ...], ...]:
        rows, scale = self.integers
        return tuple(Vector(row, scale).fractions() for row in rows)

    def times(self, vector: Vector) -> Vector:
        rows, scale = self.integers
        return Vector([dot(row, vector.numerators) for row in rows], scale * vector.scale)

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
