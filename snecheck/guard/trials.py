"""One answer of the code under test: what may be wrong with it, and what that may point to."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from snecheck.guard.guard_case import Array
from snecheck.guard.timing import Call
from snecheck.verify.errors import quoted

FlawKind = Literal["wrong", "incomplete", "invalid", "raised", "hung", "exited"]


class Flaw(Exception):
    """What is wrong with one answer. Failures with the same `symptom` are probably one fault."""

    def __init__(self, kind: FlawKind, symptom: str, message: str) -> None:
        super().__init__(message)
        self.kind, self.symptom = kind, symptom


class CannotJudge(Exception):
    """The exact answer is not known closely enough to judge this case."""


class Trial(NamedTuple):
    case: Any  # of the guard's own class
    call: Call
    tolerance: float
    flaw: Flaw | None = None
    decided: bool = True  # False if the case was skipped or could not be judged

    @property
    def passed(self) -> bool:
        return self.decided and self.flaw is None

    @property
    def symptom(self) -> str | None:
        return self.flaw.symptom if self.flaw else None

    def answering(self, answer: Any) -> "Trial":
        return self._replace(call=self.call._replace(answer=answer))


Attempt = Callable[[Any], Trial]  # runs the code under test on another case


class Suspect(NamedTuple):
    """A known fault, and whether a trial looks like it.

    For most, `fits` says whether a variant with that fault gives the trial's answer, right or
    wrong. One answer may agree by chance, so the variant must agree with the run as a whole. A
    suspect that is `shown` is established by each failure that fits, through an experiment on it.
    """

    fault: str | None  # None: an explanation with no name, which a named one has to beat
    fits: Callable[[Trial], bool]
    shown: bool = False

    def explains(self, trial: Trial) -> bool:
        """A stale trial holds a right answer, so a fault could fit it only by chance."""
        return trial.symptom != "stale" and self.fits(trial)


def numbers(answer: Any, what: str, *shapes: tuple[int, ...]) -> Array:
    """Part of an answer as a finite array, of one of the shapes if any are given."""
    cells = np.array(answer, dtype=object)
    if not set(map(type, cells.ravel())) <= {float}:
        raise Flaw("invalid", "shape", f"{what} is {quoted(answer, 60)}, not an array of numbers")
    if shapes and cells.shape not in shapes:
        raise Flaw("invalid", "shape", f"{what} has the shape {cells.shape}, not {shapes[0]}")
    array = cells.astype(float)
    if not np.isfinite(array).all():
        raise Flaw("invalid", "nan", f"{what} holds NaN or an infinity")
    return array


def mixes(answer: Any, what: str, shape: tuple[int, ...], tolerance: float) -> Array:
    """Distributions along the last axis, with their rounding errors taken out."""
    array = numbers(answer, what, shape)
    slack = min(0.5, tolerance * shape[-1])
    if array.min() < -slack or array.max() > 2 or np.abs(array.sum(axis=-1) - 1).max() > slack:
        raise Flaw("invalid", "distribution", f"{what} is not a probability distribution")
    cleaned: Array = array / array.sum(axis=-1, keepdims=True)
    return cleaned


def choices(answer: Any, what: str, shape: tuple[int, ...], tolerance: float) -> Array:
    """As `mixes`, but the answer may give an action in place of each distribution."""
    given, count = numbers(answer, what, shape[:-1], shape), shape[-1]
    if given.shape == shape:
        return mixes(answer, what, shape, tolerance)
    if not set(given.flat) <= set(range(count)):
        raise Flaw("invalid", "shape", f"{what} is not one of the actions 0 to {count - 1}")
    certain: Array = np.eye(count)[given.astype(int)]
    return certain


def spread(payoffs: Array) -> float:
    """The range that a player's tolerance follows. If it is 0, only rounding needs room."""
    return float(np.ptp(payoffs) or np.abs(payoffs).max() or 1.0)
