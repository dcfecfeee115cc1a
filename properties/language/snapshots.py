"""Copies that keep a value as it is now, whatever a lemma goes on to do."""

from dataclasses import fields, is_dataclass, replace
from fractions import Fraction
from types import CellType, FunctionType
from typing import Any

import numpy as np

from snecheck.verify.model.kinds import AnyGame

_CHANGEABLE = (np.ndarray, list, dict, set)


def copied_input(value: Any) -> Any:
    """A lemma may change what it is given. Numbers and games cannot be changed, and are shared."""
    kind = type(value)
    if kind is Fraction or kind is int or isinstance(value, AnyGame):
        return value
    if kind is list or kind is tuple or kind is set:
        return kind(map(copied_input, value))
    if isinstance(value, dict):
        copy = value.copy()
        for key, item in value.items():
            copy[key] = copied_input(item)
        return copy
    if isinstance(value, np.ndarray):
        return value.copy()
    if hasattr(value, "_make"):
        return value._make(map(copied_input, value))
    if is_dataclass(value) and not isinstance(value, type):
        given = (each.name for each in fields(value) if each.init)
        return replace(value, **{name: copied_input(getattr(value, name)) for name in given})
    return value


def snapshot(value: Any, cells: dict[int, CellType] | None = None) -> Any:
    """An array, a collection or a function's local variables, as they stand.

    An assertion is decided after the lemma has returned. Without this, each one that was made in a
    loop would speak of the last turn. `cells` holds the variables that have been copied so far.
    """
    if type(value) is FunctionType:
        return _with_own_variables(value, {} if cells is None else cells)
    if type(value) is list and value and isinstance(value[0], list | np.ndarray):
        return [snapshot(row) for row in value]
    return value.copy() if isinstance(value, _CHANGEABLE) else value


def _with_own_variables(function: FunctionType, cells: dict[int, CellType]) -> FunctionType:
    if not function.__closure__:
        return function
    closure = tuple([_own_cell(cell, cells) for cell in function.__closure__])
    copy = FunctionType(
        function.__code__, function.__globals__, function.__name__, function.__defaults__, closure
    )
    copy.__kwdefaults__, copy.__dict__ = function.__kwdefaults__, function.__dict__
    return copy


def _own_cell(cell: CellType, cells: dict[int, CellType]) -> CellType:
    if id(cell) not in cells:
        try:
            value = cell.cell_contents
        except ValueError:  # the variable is assigned later
            return cell
        cells[id(cell)] = own = CellType()  # first, as a function may call itself
        own.cell_contents = snapshot(value, cells)
    return cells[id(cell)]
