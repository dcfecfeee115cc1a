"""What a claim says about one case: comparisons with both of their sides, still undecided."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, ClassVar, Literal

import numpy as np

from snecheck.verify.errors import UndecidedError, quoted
from snecheck.verify.exact.reals import compare, inexact, number
from snecheck.verify.exact.symbolic import Symbolic

from .snapshots import snapshot

Form = Literal["printed", "repaired"]
FORMS: tuple[Form, ...] = ("printed", "repaired")
UNNAMED = "the claim"

_RATIONAL = (int, Fraction)
_ARRAY = (np.ndarray, list, tuple)
_BOOL = (bool, np.bool_)


@dataclass(frozen=True, slots=True, eq=False)
class Comparison:
    """Each side is a number or an array. Arrays are compared entry by entry."""

    left: Any
    right: Any
    name: str = UNNAMED  # comparisons of one name share a tightest ratio
    at: str = ""  # where in the case this one stands

    relation: ClassVar[str]
    signs: ClassVar[tuple[int, ...]]  # those of left - right for which it is true

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise TypeError(f"{type(self).__name__}: {misplaced(self.name)}")
        for which, side in (("left", self.left), ("right", self.right)):
            if isinstance(side, float):
                number(side)  # refused here, so that the message names the user's line
            elif isinstance(side, _ARRAY):
                object.__setattr__(self, which, snapshot(side))

    def decide(self) -> bool | None:
        """None if neither intervals nor algebra can tell."""
        left, right = number(self.left), number(self.right)
        if type(left) in _RATIONAL and type(right) in _RATIONAL:
            difference = left.numerator * right.denominator - right.numerator * left.denominator
            return (difference > 0) - (difference < 0) in self.signs
        sign = compare(left, right)
        return None if sign is None else sign in self.signs

    def __bool__(self) -> bool:
        raise TypeError("return comparisons in a list: `and`, `or` and `all` would ignore them")


def misplaced(name: object) -> str:
    """For a further side or condition, which would otherwise pass for a name and be ignored."""
    return f"found {quoted(name)} where its name belongs; put several comparisons in a list"


class AtMost(Comparison):
    """left <= right."""

    relation, signs = "<=", (-1, 0)


class Below(Comparison):
    """left < right."""

    relation, signs = "<", (-1,)


class Equal(Comparison):
    """left = right. The sides may also be polynomials, of FLINT or of sympy."""

    relation, signs = "=", (0,)

    def decide(self) -> bool | None:
        if is_polynomial(self.left) or is_polynomial(self.right):
            difference = self.left - self.right  # sympy's own == tells ZZ from QQ
            if not getattr(getattr(difference, "domain", None), "is_Exact", True):
                raise inexact("a coefficient of a polynomial")
            return bool(difference == 0)
        return super().decide()


class Holds(Comparison):
    """A yes-or-no condition, named like a comparison."""

    relation = "is"

    def __init__(self, condition: Any, name: str = UNNAMED, at: str = "") -> None:
        super().__init__(settled(condition), True, name, at)

    def decide(self) -> bool | None:
        return is_true(self.left)


@dataclass(frozen=True, eq=False)
class BigO(Comparison):
    """|left| is at most a constant times right, as the input named by `grows` grows.

    No single case refutes it. The worst ratio is sought at several values of that input.
    """

    grows: str = field(kw_only=True)

    relation = "= O of"

    def decide(self) -> bool | None:
        return True


def is_polynomial(value: object) -> bool:
    return hasattr(value, "monoms")


Assertion = Comparison | bool | Iterable["Assertion"]
Point = tuple[Any, ...]
Place = tuple[tuple[Callable[[Point], str], Point], ...]  # points, each with what would name it


class Quantified:
    """An assertion about each of many points."""

    def instances(self) -> Iterator[tuple[Point, Assertion]]:
        raise NotImplementedError

    def name_of(self, point: Point) -> str:
        raise NotImplementedError

    def __iter__(self) -> Iterator[Assertion]:
        return (assertion for _, assertion in self.instances())

    __bool__ = Comparison.__bool__


def placed(assertion: Any, place: Place = ()) -> Iterator[tuple[Comparison, Place]]:
    """Each comparison of single numbers, with its place, which is only named if it is shown."""
    if isinstance(assertion, Comparison):
        arrays = isinstance(assertion.left, _ARRAY) or isinstance(assertion.right, _ARRAY)
        if arrays and not isinstance(assertion, Holds):
            yield from _entries(assertion, place)
        else:
            yield assertion, place
    elif isinstance(assertion, _BOOL):
        yield Holds(assertion), place
    elif isinstance(assertion, Quantified):
        for point, instance in assertion.instances():
            yield from placed(instance, (*place, (assertion.name_of, point)))
    elif isinstance(assertion, np.ndarray):
        for index, entry in np.ndenumerate(assertion):
            yield from placed(entry, (*place, (_entry_name, index)))
    elif isinstance(assertion, Iterable) and not isinstance(assertion, str | Mapping):
        for part in parts_of(assertion):
            yield from placed(part, place)
    else:
        raise TypeError(f"expected a comparison, a bool or a list of them, not {quoted(assertion)}")


def parts_of(assertions: Iterable[Any]) -> Iterator[Any]:
    """What a generator returns is asserted too, as well as what it yields."""
    last = yield from assertions  # type: ignore[func-returns-value]
    if last is not None:
        yield last


def settled(assertion: Any) -> Any:
    """The assertion as it stands now. A generator is run, as its variables may change later."""
    if isinstance(assertion, (Iterator, list, tuple)):
        return [settled(part) for part in parts_of(assertion)]
    return snapshot(assertion)


def _entries(comparison: Comparison, place: Place) -> Iterator[tuple[Comparison, Place]]:
    left, right = (np.asarray(side, object) for side in (comparison.left, comparison.right))
    if left.shape != right.shape and left.ndim and right.ndim:
        raise TypeError(f"arrays of the shapes {left.shape} and {right.shape} cannot be compared")
    pairs = np.broadcast(left, right)
    for index, (low, high) in zip(np.ndindex(pairs.shape), pairs):
        if isinstance(low, _ARRAY) or isinstance(high, _ARRAY):
            raise TypeError("an array whose rows differ in length cannot be compared")
        yield replace(comparison, left=low, right=high), (*place, (_entry_name, index))


def _entry_name(index: Point) -> str:
    return f"entry {list(index)}" if index else ""


def place_name(comparison: Comparison, place: Place) -> str:
    """Such as `h = 2, x = 0, entry [1]`."""
    parts = [*(name(point) for name, point in place), str(comparison.at)]
    return ", ".join(filter(None, parts))


def comparisons(assertion: Assertion) -> Iterator[Comparison]:
    return (comparison for comparison, _ in placed(assertion))


def is_true(condition: Any) -> bool:
    """Decide a condition. One that cannot be decided raises, and is never taken as false."""
    if type(condition) is bool:
        return condition
    if not isinstance(condition, Comparison | Iterable):
        if callable(condition):
            raise TypeError("a function is not a condition, and would always be true; call it")
        truth = bool(condition)
        if not isinstance(condition, Symbolic) and condition != truth:  # such as None, or ~True
            raise TypeError(f"a condition is a bool or an assertion, not {quoted(condition)}")
        return truth
    undecided = None
    for comparison in comparisons(condition):
        if isinstance(comparison, BigO):
            raise TypeError("a BigO is not a condition, as no single case decides it; return it")
        verdict = comparison.decide()
        if verdict is False:
            return False
        if verdict is None:
            undecided = comparison
    if undecided is not None:
        raise UndecidedError(undecided_text(undecided))
    return True


def undecided_text(comparison: Comparison) -> str:
    return f"cannot decide whether {comparison.left} {comparison.relation} {comparison.right}"


@dataclass(frozen=True)
class Statement:
    """Assertions, with their hypotheses and what to report about them.

    A form is an assertion, a `Statement` whose hypotheses are that form's alone, or a function
    without arguments that gives one of those. A form left as None is one that this check says
    nothing about. The last three fields may also be functions, which are called only if needed.
    """

    printed: Any = None
    repaired: Any = None
    given: Mapping[str, Any] = field(default_factory=dict)  # each hypothesis, by its name
    informative: Any = True  # false where the claim could not have failed
    shown: Any = field(default_factory=dict)  # numbers for a counterexample to show, by name
    counted: Any = field(default_factory=dict)  # counts that are summed over all cases, by name

    def __bool__(self) -> bool:
        raise TypeError("a Statement is the whole result of a claim, and not a condition")
