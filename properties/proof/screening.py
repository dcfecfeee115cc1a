"""Finding where a claim's code could tell an unknown from a number.

A claim's formula is what its function does with unknowns. That is what it does with numbers only if
it never asks what kind of thing it holds, and never carries on after an error.
"""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dis import Instruction, get_instructions
from itertools import pairwise
from types import CodeType, FrameType
from typing import Any

from ..language.blame import is_library

_TESTS_OF_KIND = {"isinstance", "type", "hasattr", "getattr", "id", "isscalar"}
_KIND_ATTRIBUTES = {"__class__", "isscalar"}
# From 3.14, Python itself compiles a test with `is` into a call such as `all(...)`.
_NEVER_A_NUMBER = {"None", "tuple", "list", "set", repr(all), repr(any)}

Calls = dict[int, tuple[CodeType, Mapping[str, Any]]]  # by the code's id: it, and its globals


@contextmanager
def watching() -> Iterator[Calls]:
    """Gathers the functions that run within the block."""
    calls: Calls = {}

    def note(frame: FrameType, event: str, argument: Any) -> None:
        calls[id(frame.f_code)] = frame.f_code, frame.f_globals

    debugger = sys.gettrace()
    sys.settrace(note)
    try:
        yield calls
    finally:
        sys.settrace(debugger)


def doubt_about(calls: Calls, home: Mapping[str, Any]) -> str:
    """The first place that could tell an unknown from a number, or "" if there is none.

    Libraries are trusted, but for the package of the claim, whose globals are `home`.
    """
    for code, namespace in calls.values():
        if is_library(code.co_filename) and _package(namespace) != _package(home):
            continue
        line = code.co_firstlineno
        for previous, instruction in pairwise(get_instructions(code)):
            line = (instruction.positions and instruction.positions.lineno) or line
            if used := _telling(previous, instruction):
                place = f"{code.co_filename}, line {line}"
                return f"the claim could tell an unknown from a number, by {used} at {place}"
    return ""


def _package(namespace: Mapping[str, Any]) -> Any:
    return namespace.get("__package__") or namespace.get("__name__")


def _telling(previous: Instruction, instruction: Instruction) -> str:
    operation, name = instruction.opname, instruction.argval
    if operation == "LOAD_GLOBAL" and name in _TESTS_OF_KIND:
        return f"`{name}`"
    if operation in ("LOAD_ATTR", "LOAD_METHOD") and name in _KIND_ATTRIBUTES:
        return f"`{name}`"
    if operation == "IS_OP":
        constant = previous.opname in ("LOAD_CONST", "LOAD_COMMON_CONSTANT")
        return "" if constant and previous.argrepr in _NEVER_A_NUMBER else "`is`"
    return {"MATCH_CLASS": "a class pattern", "PUSH_EXC_INFO": "`try` or `with`"}.get(operation, "")
