"""For all, a sum and a mean. On a drawn case they are loops; in a proof they build a term."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, MappingView
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from snecheck.verify.exact.reals import Value
from snecheck.verify.exact.scalars import total
from snecheck.verify.exact.steering import is_steering
from snecheck.verify.exact.symbolic import Symbolic, symbolic_among
from snecheck.verify.exact.tables import Vector
from snecheck.verify.toolkit.distributions import probabilities
from snecheck.verify.toolkit.laws import Law

from .hypotheses import current_listener
from .snapshots import Moment
from .statements import (
    UNNAMED,
    Assertion,
    AtMost,
    Comparison,
    Point,
    Quantified,
    is_true,
    misplaced,
    settled,
)
from .variables import variable_names

_PASSING: Any = (Iterator, MappingView)
_NUMBER: Any = Value | float | np.generic


@dataclass(frozen=True)
class Range:
    """The integers from `first` to `last`, both included, as under a sum sign."""

    first: Any
    last: Any

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.first, self.last + 1))


def unknown_in(domain: Any) -> Symbolic | None:
    """In a proof: the domain, or an end of it, if that is an unknown."""
    return symbolic_among(*((domain.first, domain.last) if isinstance(domain, Range) else [domain]))


def _lasting(domain: Any) -> Any:
    """A domain that would be gone or changed by the time of use becomes a list."""
    if not isinstance(domain, _PASSING):
        return domain
    elements, used = [*domain], current_listener().used_up
    if elements and isinstance(domain, Iterator):
        used[id(domain)] = domain
    elif id(domain) in used:
        raise TypeError("this domain is an iterator that has been used up; make it a list")
    return elements


class All(Quantified):
    """`All(domain, ..., body)`: the body holds for one element of each domain, whichever."""

    def __init__(self, *domains_then_body: Any) -> None:
        self.moment = Moment()
        *domains, self.body = map(self.moment.kept, list(map(_lasting, domains_then_body)))
        if not domains or not callable(self.body):
            raise TypeError("All takes domains and then a function, as in All(xs, lambda x: ...)")
        self.domains = domains

    def instances(self) -> Iterator[tuple[Point, Assertion]]:
        if self.moment.objects:
            return self._at_its_moment()
        return ((point, self.body(*point)) for point in product(*self.domains))

    def _at_its_moment(self) -> Iterator[tuple[Point, Assertion]]:
        found = []
        try:
            with self.moment:
                for point in product(*self.domains):
                    found.append((point, settled(self.body(*point))))
        finally:  # an error counts only if the reader gets that far
            yield from found

    def name_of(self, point: Point) -> str:
        names = variable_names(self.body, len(point))
        text = ", ".join(f"{name} = {x}" if name else str(x) for name, x in zip(names, point))
        return re.sub(" at 0x[0-9a-fA-F]+>", ">", text)  # an address differs from run to run


@dataclass(frozen=True)
class Implies:
    """Where the condition fails, nothing is asserted, and a conclusion in a lambda is not run."""

    condition: Assertion
    conclusion: Assertion | Callable[[], Assertion]
    moment: Moment = field(default_factory=Moment, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        condition, conclusion = settled(self.condition), self.conclusion
        if not isinstance(conclusion, Iterator):
            conclusion = self.moment.kept(conclusion)
        elif (truth := _truth(condition)) is not None:  # no generator can be copied, so run it now
            conclusion = settled(conclusion) if truth else []
        object.__setattr__(self, "condition", condition)
        object.__setattr__(self, "conclusion", conclusion)

    def concluded(self) -> Assertion:
        if not callable(self.conclusion):
            return self.conclusion
        with self.moment:
            conclusion = self.conclusion()
            return settled(conclusion) if self.moment.objects else conclusion

    def __iter__(self) -> Iterator[Assertion]:
        if is_true(self.condition):
            yield self.concluded()

    __bool__ = Comparison.__bool__


def _sides(condition: Any) -> tuple[Any, ...]:
    return (condition.left, condition.right) if isinstance(condition, Comparison) else (condition,)


def _truth(condition: Any) -> bool | None:
    """None if it may hold an unknown of a proof. A false part spares those after it."""
    if isinstance(condition, All) and any(unknown_in(d) is not None for d in condition.domains):
        return None
    if isinstance(condition, All | list | tuple | np.ndarray):
        truths = map(_truth, getattr(condition, "flat", condition))
        return next((truth for truth in truths if not truth), True)
    entries = (x for side in _sides(condition) for x in np.asarray(side, object).flat)
    return is_true(condition) if all(isinstance(x, _NUMBER) for x in entries) else None


class _Both(list[Assertion]):
    __bool__ = Comparison.__bool__


def Between(low: Any, value: Any, high: Any, name: str = UNNAMED) -> Assertion:
    """low <= value <= high."""
    if not isinstance(name, str):
        raise TypeError(f"Between: {misplaced(name)}")
    below, above = f"{name}, from below", f"{name}, from above"
    return _Both([AtMost(low, value, below), AtMost(value, high, above)])


def Sum(domain: Iterable[Any], term: Callable[[Any], Any]) -> Any:
    """The sum of `term(i)` over the domain."""
    if (abstract := unknown_in(domain)) is not None:
        return abstract.apply("sum", domain, term)
    return total([term(element) for element in _lasting(domain)])


def Mean(distribution: Any, term: Callable[[Any], Any]) -> Any:
    """The distribution maps outcomes to probabilities, or lists those of 0, 1, 2 and so on."""
    if (abstract := symbolic_among(distribution)) is not None:
        return abstract.apply("mean", distribution, term)
    return total([weight * term(outcome) for outcome, weight in _support(distribution)])


def Chance(distribution: Any, event: Callable[[Any], Assertion]) -> Any:
    """The probability of an event, summed exactly over the distribution."""
    if (abstract := symbolic_among(distribution)) is not None:
        return abstract.apply("chance", distribution, event)
    current_listener().took_chance = True
    return total([weight for outcome, weight in _support(distribution) if is_true(event(outcome))])


def _support(distribution: Any) -> list[tuple[Any, Any]]:
    pairs = distribution.items() if isinstance(distribution, Mapping) else enumerate(distribution)
    support = [(outcome, weight) for outcome, weight in pairs if weight]
    if not (is_steering() or isinstance(distribution, Law)):
        _require_distribution([weight for _, weight in support])
    return support


def _require_distribution(weights: list[Any]) -> None:
    """Means are taken very often, so rationals that pass are spared the general test."""
    if {int, Fraction}.issuperset(map(type, weights)):
        numerators, scale = Vector.of(weights)
        if sum(numerators) == scale and min(numerators) > 0:
            return
    if symbolic_among(*weights) is None:
        probabilities(weights or [0], "the distribution of a Mean or a Chance")


def If(condition: Any, then: Any, otherwise: Any) -> Any:
    """A choice between two numbers, on a condition such as `h < H`."""
    if isinstance(condition, np.ndarray) and condition.ndim:
        raise TypeError("If takes one condition; choose entry by entry with numpy.where")
    if (abstract := symbolic_among(*_sides(condition))) is not None:
        return abstract.apply("if", condition, then, otherwise)
    return then if is_true(condition) else otherwise
