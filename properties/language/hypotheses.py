"""Hypotheses. Each is told to a listener: the judge, the search or the prover."""

from contextvars import ContextVar
from typing import Any, Self

from .statements import Form, is_true, misplaced


class Inapplicable(Exception):
    """A hypothesis fails on this case. The message is the hypothesis."""


class Listener:
    """Hears the hypotheses of the case that is read within `with listener:`."""

    form: Form | None = None  # the form whose own hypotheses are being heard; None for shared ones
    took_chance = False  # whether a probability was summed over an exact law

    def hear(self, condition: Any, name: str) -> None:
        if not is_true(condition):
            raise Inapplicable(name)

    def __enter__(self) -> Self:
        self.form, self.took_chance = None, False
        self.names_heard: dict[tuple[str, Form | None], None] = {}
        self.used_up: dict[int, object] = {}  # the iterators that were domains, by their `id`
        self._token = _LISTENER.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _LISTENER.reset(self._token)


_LISTENER: ContextVar[Listener] = ContextVar("listener")


def current_listener() -> Listener:
    """Outside a check, as when a test calls a lemma's function, hypotheses are simply decided."""
    try:
        return _LISTENER.get()
    except LookupError:
        with Listener() as listener:
            return listener


def require(condition: Any, hypothesis: str, *, listed: bool = True) -> None:
    """State a hypothesis. A case that misses it is left at once, and is not counted.

    The condition is a bool or any assertion. The search can climb towards a comparison, such as
    `AtMost(x, 1)`, while a bool only filters. A condition that is no part of the statement, such
    as a limit on what can be computed, is left out of its hypotheses with `listed=False`.
    """
    if not isinstance(hypothesis, str):
        raise TypeError(f"require: {misplaced(hypothesis)}")
    listener = current_listener()
    if listed:
        listener.names_heard[hypothesis, listener.form] = None
    listener.hear(condition, hypothesis)
