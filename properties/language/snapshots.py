"""Copies that keep a value as it is now, whatever a lemma goes on to do."""

import sys
from collections import deque
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import fields, is_dataclass
from fractions import Fraction
from functools import lru_cache, partial
from operator import is_
from types import CellType, FunctionType, MethodType, SimpleNamespace
from typing import Any

import numpy as np

from snecheck.verify.model.kinds import AnyGame

from .blame import is_library
from .models import Model

_CALLED: Any = (FunctionType, MethodType, partial)
_COPIED: Any = (*_CALLED, np.ndarray, list, tuple, dict, set, frozenset, deque)
_PLAIN = frozenset({int, Fraction, float, bool, str})


def copied_input(value: Any) -> Any:
    """A lemma may change what it is given. Numbers and games cannot be changed, and are shared."""
    kind = type(value)
    if kind is Fraction or kind is int or isinstance(value, AnyGame):
        return value
    if kind is list or kind is tuple or kind is set:
        return kind(map(copied_input, value))
    if isinstance(value, dict):
        own = value.copy()
        for key, item in value.items():
            own[key] = copied_input(item)
        return own
    if isinstance(value, np.ndarray):
        return value.copy()
    if hasattr(value, "_make"):
        return value._make(map(copied_input, value))
    if is_dataclass(value) and not isinstance(value, type):
        return with_attributes(value, copied_input)
    return value


def with_attributes(record: Any, convert: Callable[[Any], Any]) -> Any:
    """A dataclass with each attribute converted. Its `__post_init__` is not run a second time."""
    other = copy(record)
    for name in {*getattr(other, "__dict__", ()), *(each.name for each in fields(other))}:
        if hasattr(other, name):
            object.__setattr__(other, name, convert(getattr(other, name)))
    return other


class Moment:
    """Values as they stand now, at any depth.

    An assertion is decided after the lemma has returned. Without this, each one that was made in a
    loop would speak of the last turn. Arrays, collections and a function's variables are copied.
    An object of the user's may be a key, so it stays itself: it has the attributes of this moment
    again within `with moment:`.
    """

    def __init__(self) -> None:
        self._copies: dict[int, Any] = {}  # by the original's `id`
        self._waiting: list[Any] = []
        self._in_object = False
        self.objects: list[tuple[Any, dict[str, Any]]] = []  # each with its other attributes

    def __enter__(self) -> None:
        self.objects = [(each, _exchange(each, attributes)) for each, attributes in self.objects]

    def __exit__(self, *_: object) -> None:
        self.__enter__()

    def kept(self, value: Any) -> Any:
        kept, self._in_object = self._kept(value), True
        while self._waiting:  # not by recursion, as objects may form a long chain
            each = self._waiting.pop()
            self.objects.append((each, {k: self._kept(v) for k, v in _attributes(each).items()}))
        self._in_object = False
        return kept

    def _kept(self, value: Any) -> Any:
        kind: type = type(value)
        if not _may_change(kind):
            return value
        if self._in_object and isinstance(value, (*_CALLED, tuple)):
            # The copy of a function is another function, and would change the object's hash.
            return self._copied(value) if isinstance(value, tuple) else value
        if id(value) not in self._copies:
            self._copies[id(value)] = self._copied(value)
        return self._copies[id(value)]

    def _copied(self, value: Any) -> Any:
        if isinstance(value, FunctionType):
            return self._with_own_variables(value)
        if isinstance(value, MethodType):
            return MethodType(value.__func__, self._kept(value.__self__))
        if isinstance(value, partial):
            return partial(
                self._kept(value.func), *self._kept(value.args), **self._kept(value.keywords)
            )
        if isinstance(value, tuple):
            if _PLAIN.issuperset(map(type, value)):
                return value
            items = list(map(self._kept, value))
            return value if all(map(is_, items, value)) else tuple.__new__(type(value), items)
        # It is listed before its parts, among which it may be.
        own = self._copies[id(value)] = copy(value) if isinstance(value, _COPIED) else value
        if not isinstance(own, _COPIED) or getattr(own, "__dict__", None):
            self._waiting.append(own)
        if isinstance(value, dict | list | deque):
            keyed = isinstance(value, dict)
            if not _PLAIN.issuperset(map(type, own.values() if keyed else own)):
                for key, item in [*(own.items() if keyed else enumerate(own))]:
                    own[key] = self._kept(item)
        for member in _fixed_members(value):
            self._kept(member)
        return own

    def _with_own_variables(self, function: FunctionType) -> FunctionType:
        if not (function.__closure__ or function.__defaults__ or function.__kwdefaults__):
            return function
        closure = tuple(map(self._own_cell, function.__closure__ or ()))
        defaults = self._kept(function.__defaults__)
        own = FunctionType(
            function.__code__, function.__globals__, function.__name__, defaults, closure
        )
        own.__kwdefaults__, own.__dict__ = self._kept(function.__kwdefaults__), function.__dict__
        return own

    def _own_cell(self, cell: CellType) -> CellType:
        if id(cell) not in self._copies:
            try:
                value = cell.cell_contents
            except ValueError:  # the variable is assigned later
                return cell
            self._copies[id(cell)] = own = CellType()  # first, as a function may call itself
            own.cell_contents = self._kept(value)
        found: CellType = self._copies[id(cell)]
        return found


def _fixed_members(value: Any) -> Iterable[Any]:
    """Keys, and the entries of an array that is not of numbers. Objects may be among them."""
    if isinstance(value, np.ndarray):
        kind: type = type(value.flat[0]) if value.size else int
        return value.flat if _may_change(kind) else ()
    is_keyed = isinstance(value, dict | set | frozenset)
    return value if is_keyed and not _PLAIN.issuperset(map(type, value)) else ()


def snapshot(value: Any) -> Any:
    """An array or a collection as it stands."""
    return Moment().kept(value) if isinstance(value, _COPIED) else value


@lru_cache(maxsize=256)
def _may_change(kind: type) -> bool:
    """A model stands for one case, so it does not change, but for what it remembers."""
    if issubclass(kind, (*_COPIED, SimpleNamespace)):
        return True
    if issubclass(kind, (Model, type)) or kind.__module__ in sys.stdlib_module_names:
        return False
    return not is_library(getattr(sys.modules.get(kind.__module__), "__file__", None) or "")


def _attributes(value: Any) -> dict[str, Any]:
    state: Any = object.__getstate__(value)
    in_dict, in_slots = state if isinstance(state, tuple) else (state, {})
    return {**(in_dict or {}), **in_slots}


def _exchange(value: Any, attributes: dict[str, Any]) -> dict[str, Any]:
    """Give it these attributes, and return those that it had."""
    before = _attributes(value)
    for name in before.keys() - attributes.keys():
        object.__delattr__(value, name)
    for name, attribute in attributes.items():
        if name not in before or before[name] is not attribute:
            object.__setattr__(value, name, attribute)
    return before
