"""Slips in a user's lemma that its result does not show, such as the float in `math.sqrt(x) <= y`.

Python lets them pass without a word, so the lemma's calls are watched as it runs. That is slow, so
only so many are. This finds slips, and is no guarantee that there is none.
"""

import dis
import fractions
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from inspect import CO_OPTIMIZED
from itertools import islice
from types import CodeType, FrameType, GeneratorType, TracebackType
from typing import Any

import numpy as np

from snecheck.verify.exact.reals import inexact

from .binders import All, Implies
from .blame import is_library
from .source_marks import Marks, marks_in
from .statements import Comparison, Statement

_EXACT = ("ceil", "floor", "trunc", "comb", "perm", "factorial", "gcd", "lcm", "isqrt", "prod")
_LOOKING = frozenset({"float", "isinf", "isfinite", "isnan"})  # a function that names one may look
_ROUNDING = {
    function
    for name, function in vars(math).items()
    if callable(function) and name not in (*_EXACT, *_LOOKING, "sumprod")
}
_ASSERTIONS = (Comparison, All, Implies, Statement)
_OVERFLOWS = "a numpy integer here can overflow; convert it with int()"
_NO_BOOL = "a list of assertions is always true to `and`, `all` and `if`; use +, is_true or len"

_is_library = lru_cache(maxsize=None)(is_library)


class Watch:
    """Each `with watch.watching():` uses up some of its `events`, which are calls and returns."""

    def __init__(self, events: int) -> None:
        self._events = events
        self._slip: TypeError | None = None
        self._marks = cache(marks_in)

    @contextmanager
    def watching(self) -> Iterator[None]:
        if self._events <= 0 or sys.getprofile() is not None:  # a profiler is not displaced
            yield
            return
        with np.errstate(over="call", call=self._overflowed):
            sys.setprofile(self._hear)
            try:
                yield
            finally:
                sys.setprofile(None)
        if self._slip:
            raise self._slip

    def _hear(self, frame: FrameType, event: str, given: Any) -> None:
        self._events -= 1
        if self._events <= 0 or self._slip:
            sys.setprofile(None)
        elif event == "return":
            self._hear_return(frame, given)
        elif event == "c_call" and _is_users(frame) and given in _ROUNDING:
            self._blame(frame, inexact(f"math.{given.__name__}(...)"))

    def _hear_return(self, frame: FrameType, result: Any) -> None:
        caller = frame.f_back if frame.f_back and _is_users(frame.f_back) else None
        if _is_users(frame):
            self._blame(frame, _lost_within(frame, self._marks(frame.f_code.co_filename)))
            self._blame(frame, None if _looks(frame) else _held_float(frame, result))
        elif caller:
            self._blame(caller, _slip_in_call(caller, frame, result))
        if caller and (_makes_assertion(frame) or _is_list_of_assertions(result)):
            position = next(islice(caller.f_code.co_positions(), caller.f_lasti // 2, None))
            if position in self._marks(caller.f_code.co_filename).tested_calls:
                self._blame(caller, TypeError(_NO_BOOL))

    def _overflowed(self, *_: Any) -> None:
        """Even `x <= n` multiplies, if x is a `Fraction`. Our own float guesses may overflow."""
        frame = sys._getframe(1)
        while frame.f_code.co_filename == fractions.__file__ and frame.f_back:
            frame = frame.f_back
        if _is_users(frame):
            self._blame(frame, TypeError(_OVERFLOWS))

    def _blame(self, frame: FrameType, slip: TypeError | None) -> None:
        if slip:
            line = TracebackType(None, frame, frame.f_lasti, frame.f_lineno)
            self._slip = slip.with_traceback(line)


def _is_users(frame: FrameType) -> bool:
    """Whether it runs a function of the user's, and not a library's or the top of a module."""
    return not _is_library(frame.f_code.co_filename) and bool(frame.f_code.co_flags & CO_OPTIMIZED)


def _looks(frame: FrameType) -> bool:
    return not _LOOKING.isdisjoint(frame.f_code.co_names)


def _held_float(frame: FrameType, result: Any) -> TypeError | None:
    for value in (*frame.f_locals.values(), result):
        if isinstance(value, float) and not math.isinf(value):
            return inexact(value)
    return None


def _slip_in_call(user: FrameType, called: FrameType, result: Any) -> TypeError | None:
    name = called.f_code.co_name
    if name == "__float__":
        return None if _looks(user) else inexact(result)
    if called.f_code.co_filename == fractions.__file__:
        parts = result.as_integer_ratio() if type(result) is fractions.Fraction else ()
        if name != "__new__" and not all(type(part) is int for part in parts):
            return TypeError(_OVERFLOWS)
        return _held_float(called, result)
    if name in ("all", "any") and isinstance(called.f_locals.get("a"), GeneratorType):
        return TypeError(f"numpy's {name} is true of every generator; use Python's own")
    if _makes_assertion(called) and _discards(user.f_code, user.f_lasti):
        return TypeError("this assertion would be ignored; return it or yield it")
    return None


def _makes_assertion(frame: FrameType) -> bool:
    name = frame.f_code.co_name
    made = name == "__init__" and isinstance(frame.f_locals.get("self"), _ASSERTIONS)
    return made or name == "Between"


def _is_list_of_assertions(value: Any) -> bool:
    return type(value) in (list, tuple) and any(
        isinstance(each, _ASSERTIONS) or _is_list_of_assertions(each) for each in value[:4]
    )


def _lost_within(frame: FrameType, marks: Marks) -> TypeError | None:
    code = frame.f_code
    for name in code.co_freevars if code.co_name == "<genexpr>" else ():
        if (code.co_firstlineno, name) in marks.stored_generators:
            return TypeError(f"this generator would see only the last {name}; make it a list")
    for line, name in marks.tested_names:
        is_behind = code.co_firstlineno <= line <= frame.f_lineno
        if is_behind and _is_list_of_assertions(frame.f_locals.get(name)):
            return TypeError(_NO_BOOL)
    return None


@lru_cache(maxsize=256)
def _discards(code: CodeType, call: int) -> bool:
    """Whether the call at that offset is a statement of its own."""
    following = (each.opname for each in dis.get_instructions(code) if each.offset > call)
    return next(following, None) == "POP_TOP"
