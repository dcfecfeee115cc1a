"""Copies that keep a value as it is now, whatever a lemma goes on to do."""

from collections import deque
from collections.abc import Callable
from copy import copy
from dataclasses import fields, is_dataclass
from fractions import Fraction
from functools import partial
from operator import is_
from types import CellType, FunctionType
from typing import Any

import numpy as np

from snecheck.verify.model.kinds import AnyGame

_CHANGEABLE = (FunctionType, np.ndarray, list, tuple, dict, set, deque, partial)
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


def snapshot(value: Any, copies: dict[int, Any] | None = None) -> Any:
    """An array, a collection or a function's own variables as they stand, at any depth.

    An assertion is decided after the lemma has returned. Without this, each one that was made in a
    loop would speak of the last turn. `copies` holds what has been copied so far, by its `id`.
    """
    if not isinstance(value, _CHANGEABLE):
        return value
    copies = {} if copies is None else copies
    if id(value) not in copies:
        copies[id(value)] = _copied(value, copies)
    return copies[id(value)]


def _copied(value: Any, copies: dict[int, Any]) -> Any:
    if isinstance(value, FunctionType):
        return _with_own_variables(value, copies)
    if isinstance(value, partial):
        given = snapshot(value.args, copies), snapshot(value.keywords, copies)
        return partial(snapshot(value.func, copies), *given[0], **given[1])
    if isinstance(value, tuple):
        if _PLAIN.issuperset(map(type, value)):
            return value
        items = [snapshot(item, copies) for item in value]
        return value if all(map(is_, items, value)) else tuple.__new__(type(value), items)
    own = copies[id(value)] = copy(value)  # first, as a collection may hold itself
    if isinstance(value, dict | list | deque):
        keyed = isinstance(value, dict)
        if not _PLAIN.issuperset(map(type, own.values() if keyed else own)):
            for key, item in [*(own.items() if keyed else enumerate(own))]:
                own[key] = snapshot(item, copies)
    return own


def _with_own_variables(function: FunctionType, copies: dict[int, Any]) -> FunctionType:
    if not (function.__closure__ or function.__defaults__ or function.__kwdefaults__):
        return function
    closure = tuple([_own_cell(cell, copies) for cell in function.__closure__ or ()])
    defaults = snapshot(function.__defaults__, copies)
    own = FunctionType(
        function.__code__, function.__globals__, function.__name__, defaults, closure
    )
    own.__kwdefaults__, own.__dict__ = snapshot(function.__kwdefaults__, copies), function.__dict__
    return own


def _own_cell(cell: CellType, copies: dict[int, Any]) -> CellType:
    if id(cell) not in copies:
        try:
            value = cell.cell_contents
        except ValueError:  # the variable is assigned later
            return cell
        copies[id(cell)] = own = CellType()  # first, as a function may call itself
        own.cell_contents = snapshot(value, copies)
    found: CellType = copies[id(cell)]
    return found
