"""Users' nested lists and numpy arrays, checked for shape and made exact."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import chain
from math import prod
from typing import Any

from snecheck.verify.errors import InputError, quoted
from snecheck.verify.rationals import Exact, exact
from snecheck.verify.tables import Table

MAX_DEPTH = 32


def _is_nested(data: Any) -> bool:
    return isinstance(data, list | tuple) or getattr(data, "ndim", 0) > 0


def shape_of(data: Any, place: str) -> tuple[int, ...]:
    """The shape that the first entry at each depth implies; `flatten` holds the rest to it."""
    shape: list[int] = []
    while _is_nested(data):
        if len(data) == 0:
            raise InputError(f"{place}{'[0]' * len(shape)}: the list is empty")
        if len(shape) == MAX_DEPTH:
            raise InputError(f"{place}: nested more than {MAX_DEPTH} deep")
        shape.append(len(data))
        data = data[0]
    return tuple(shape)


def index_text(position: int, shape: Sequence[int]) -> str:
    """`[1][0][2]`, for a position in row-major order."""
    return "".join(f"[{position // prod(shape[i + 1 :]) % n}]" for i, n in enumerate(shape))


def flatten(data: Any, shape: Sequence[int], place: str) -> list[Exact]:
    """The entries in row-major order."""
    level = [data]
    for depth, size in enumerate(shape):
        for position, item in enumerate(level):
            if not _is_nested(item) or len(item) != size:
                found = f"{len(item)} entries" if _is_nested(item) else quoted(item)
                where = place + index_text(position, shape[:depth])
                raise InputError(f"{where}: expected a list of {size}, found {found}")
        level = list(chain.from_iterable(level))
    if set(map(type, level)) == {int}:
        return level
    known: dict[tuple[type, Any], Fraction] = {}
    entries: list[Exact] = []
    for position, item in enumerate(level):
        try:
            key = type(item), item
            if key not in known:
                known[key] = exact(item)
            entries.append(known[key])
        except (InputError, TypeError):
            entries.append(exact(item, place + index_text(position, shape)))
    return entries


def nest(entries: Sequence[Any], shape: Sequence[int]) -> Any:
    """The inverse of `flatten`, as tuples."""
    for size in reversed(shape[1:]):
        entries = [tuple(entries[i : i + size]) for i in range(0, len(entries), size)]
    return tuple(entries)


def read_array(data: Any, shape: Sequence[int], place: str) -> Any:
    """Nested tuples of `Fraction`, of the given shape."""
    return nest([Fraction(entry) for entry in flatten(data, shape, place)], shape)


def read_table(data: Any, actions: Sequence[int], place: str) -> Table:
    """Payoffs [a][b1]...[bN], as one row for each a and one column for each joint b."""
    return Table.of(nest(flatten(data, actions, place), (actions[0], prod(actions[1:]))))
