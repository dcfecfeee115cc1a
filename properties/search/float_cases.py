"""A case in floats, for steering, and keeping those floats out of the exact pass."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import is_dataclass
from fractions import Fraction
from functools import cached_property
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from snecheck.verify.exact.arrays import nest
from snecheck.verify.exact.tables import Table
from snecheck.verify.model.game import Game

from ..language.blame import is_library
from ..language.cases import Case
from ..language.snapshots import copied_input, with_attributes


def _cells(tables: list[Table]) -> list[float]:
    return [n / scale for t in tables for rows, scale in [t.integers] for row in rows for n in row]


class _FloatGame(Game):
    """The arrays that a lemma reads are floats. The engine still has the exact tables."""

    @cached_property
    def rewards(self) -> Any:  # type: ignore[override,unused-ignore]
        players = range(len(self.actions))
        tables = [stage.payoffs[i] for i in players for step in self.stages for stage in step]
        return nest(_cells(tables), (-1, self.horizon, self.states, *self.actions))

    @cached_property
    def transitions(self) -> Any:  # type: ignore[override,unused-ignore]
        movers = self.actions[:1] if self.leader_controller else self.actions
        cells = _cells([table for step in self.moves for table in step])
        return nest(cells, (self.horizon, self.states, *movers, self.states))


class _FloatCase(Case):
    def policy(self, name: str) -> Any:
        return in_floats(self.get(name))


def in_floats(value: Any) -> Any:
    """A copy with a float for each `Fraction`. Integers stay, as they may be sizes or indices."""
    kind = type(value)
    if kind is Fraction:
        return float(value)
    if kind is list or kind is tuple:
        return kind(
            [x.numerator / x.denominator if type(x) is Fraction else in_floats(x) for x in value]
        )
    if kind is dict:
        return {key: in_floats(item) for key, item in value.items()}
    if kind is np.ndarray:
        fractional = value.size and type(value.flat[0]) is Fraction
        return value.astype(float) if fractional else value.copy()
    if kind is Game:
        return _FloatGame(value.stages, value.moves, value.start, value.linear)
    if kind is Case:
        return _FloatCase(in_floats(value.game), value.parameters)
    if isinstance(value, dict | set):
        return copied_input(value)
    if kind is int or not _is_authors_class(kind):
        return value
    if hasattr(value, "_make"):
        return value._make(map(in_floats, value))
    if is_dataclass(kind):
        return with_attributes(value, in_floats)
    return value


def _is_authors_class(kind: Any) -> bool:
    """A file of lemmas need not be among the imported modules."""
    module = sys.modules.get(kind.__module__)
    return module is None or _is_authors(getattr(module, "__file__", None))


class Caches:
    """The caches that a function can reach in its author's code.

    As 0.5 == Fraction(1, 2), a result that one remembered from floats would answer an exact call.
    """

    def __init__(self, *functions: Any) -> None:
        self._clearers: list[Callable[[], None]] = []
        self._tables: list[dict[Any, Any]] = []
        self._lengths: list[int] | None = None  # of the tables, while floats are about
        seen: dict[int, Any] = {}
        waiting = list(functions)
        while waiting:
            value = waiting.pop()
            if id(value) not in seen:
                seen[id(value)] = value
                waiting += self._visit(value)

    def _visit(self, value: Any) -> Iterator[Any]:
        if type(value) in (dict, defaultdict):
            self._tables.append(value)
        elif isinstance(value, ModuleType | type):
            is_class = isinstance(value, type)
            if _is_authors_class(value) if is_class else _is_authors(vars(value).get("__file__")):
                yield from _public(vars(value))
        elif isinstance(value, FunctionType):
            for cell in value.__closure__ or ():
                with suppress(ValueError):  # the cell is still empty
                    yield cell.cell_contents
            if _is_authors(value.__code__.co_filename):
                yield from (*_public(value.__globals__), *(value.__defaults__ or ()))
        elif hasattr(type(value), "cache_clear"):
            code = getattr(getattr(value, "__wrapped__", None), "__code__", None)
            if code and _is_authors(code.co_filename):
                self._clearers.append(value.cache_clear)
                yield value.__wrapped__

    def before_floats(self) -> None:
        if self._lengths is None:
            self._clear()  # so that the guesses do not depend on what ran before
            self._lengths = list(map(len, self._tables))

    def after_floats(self) -> None:
        """Drop whatever may have been remembered from floats."""
        if self._lengths is not None:
            self._clear()
            for table, length in zip(self._tables, self._lengths):
                while len(table) > length:
                    table.popitem()
            self._lengths = None

    def _clear(self) -> None:
        for clear in self._clearers:
            clear()


def _is_authors(file: str | None) -> bool:
    """A built-in pack is written as a user would write it."""
    return file is not None and ("proofs_checks" in file or not is_library(file))


def _public(namespace: Any) -> list[Any]:
    return [value for name, value in namespace.items() if not name.startswith("__")]
