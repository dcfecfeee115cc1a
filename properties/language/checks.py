"""A check: a function, the inputs that it is run on, and the faults that it must catch."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from inspect import Parameter, getdoc, signature, unwrap
from typing import Any, Literal

import numpy as np
from hypothesis.strategies import SearchStrategy

from snecheck.verify.errors import InputError, quoted
from snecheck.verify.exact.rationals import exact
from snecheck.verify.toolkit.linear_algebra import array

from ..strategies.markov_games import games
from ..strategies.named_inputs import Inputs
from ..strategies.numeric_arrays import Shaped
from ..strategies.ranges import Numbers
from .blame import is_library
from .models import Model

Function = Callable[..., Any]
Values = Mapping[str, Any]  # one case: a value for each input's name
Listed = Iterable[Any] | Callable[[], Iterable[Any]]
Covers = Literal["statement", "steps"]

_OPTIONS = ("cases", "pinned", "catches", "covers", "share", "effort")
_RETIRED = {
    "evidence": "evidence is set by the method that ran, and cannot be declared",
    "hypotheses": 'state each hypothesis in the function, with require(condition, "its name")',
}


class Fault:
    """A slip that a claim must notice, as keyword arguments for the claim's function."""

    def __init__(self, name: str, /, **swaps: Any) -> None:
        self.name, self.swaps = name, swaps


@dataclass(frozen=True, eq=False)
class Check:
    """One way to test a claim."""

    function: Function
    inputs: Mapping[str, Any]  # a strategy for each name, as declared
    strategy: Inputs  # of the cases
    parameters: Collection[str] | None  # those of the function; None if it takes any keyword
    whole_case: str | None  # with `over=`, the one input, which is passed by position
    over_games: Function | None  # an `over=` that makes its strategy from a strategy of games
    model: tuple[str, type[Model]] | None  # the parameter that is a model, and its class
    model_inputs: Collection[str]  # the names that the model is built from
    cases: Listed = ()  # a fixed list, such as a grid of sizes
    pinned: Listed = ()  # known counterexamples, and known sharp cases
    catches: Sequence[Fault] = ()
    covers: Covers = "statement"
    share: Fraction = Fraction(1)  # of the examples asked for
    effort: Fraction = Fraction(1)  # of the search's evaluations

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", "check")

    @property
    def method(self) -> str:
        return prose(self.function)

    @property
    def namespace(self) -> Mapping[str, Any]:
        return _namespace(self.function)

    @cached_property
    def _lists_by_hand(self) -> bool:
        """A built-in pack lists each value as it is meant, and as its saved files show it."""
        return bool(self.cases or self.pinned) and not is_library(
            self.namespace.get("__file__", "")
        )

    def listed(self, pinned: bool = True) -> list[Values]:
        sources = (self.cases, self.pinned) if pinned else (self.cases,)
        found = [case for each in sources for case in (each() if callable(each) else each)]
        if self.whole_case:
            return [{self.whole_case: case} for case in found]
        if not all(isinstance(case, Mapping) for case in found):
            raise InputError("each of `cases` and `pinned` is a dict, with a value for each input")
        return found

    def fault(self, name: str | None) -> Fault | None:
        faults: dict[str | None, Fault] = {fault.name: fault for fault in self.catches}
        if name is not None and name not in faults:
            raise InputError(f"fault: {self.name} names no fault {quoted(name)}")
        return faults.get(name)

    def values(self, case: Values, fault: Fault | None = None) -> dict[str, Any]:
        """The case with its derived inputs, its model and the fault's slips."""
        if self._lists_by_hand:
            case = {name: _as_drawn(self.inputs.get(name), value) for name, value in case.items()}
        values = {**self.strategy.complete(case), **(fault.swaps if fault else {})}
        if self.model and self.model[0] not in values:
            name, kind = self.model
            values[name] = kind(**{key: values[key] for key in self.model_inputs if key in values})
        return values

    def call(self, case: Values, fault: Fault | None = None) -> Any:
        values = self.values(case, fault)
        first = [values.pop(self.whole_case)] if self.whole_case else []
        if self.parameters is not None:
            values = {name: value for name, value in values.items() if name in self.parameters}
        return self.function(*first, **values)


def _as_drawn(strategy: Any, value: Any) -> Any:
    """A listed case may have an int for a fraction and a list for an array, which act otherwise."""
    if isinstance(strategy, Numbers) and type(value) is int:
        return Fraction(value)
    if isinstance(strategy, Shaped) and isinstance(value, list | tuple):
        return np.array(value, object) if getattr(strategy, "whole", False) else array(value)
    return value


def is_input(value: object) -> bool:
    return isinstance(value, SearchStrategy)


def prose(function: Function) -> str:
    return " ".join((getdoc(function) or "").split())


def declare_check(function: Function, keywords: Mapping[str, Any], share: Fraction) -> Check:
    """From the keywords of `@claim`: each is an input's strategy, `over`, or a field of `Check`."""
    options = {k: v for k, v in keywords.items() if k in _OPTIONS and not is_input(v)}
    inputs = {k: v for k, v in keywords.items() if k not in options and k != "over"}
    options = _validated(options, share)
    for name in _RETIRED.keys() & inputs.keys():
        if not is_input(inputs[name]):
            raise InputError(f"{name}: {_RETIRED[name]}")
    parameters = signature(function).parameters
    model = _model_parameter(function, parameters)
    over = keywords.get("over")
    if over is not None and inputs:
        raise InputError(f"give either `over` or named inputs such as {next(iter(inputs))!r}")
    unnamed = not (inputs or model or _lists_inputs(options)) and len(_required(parameters)) == 1
    if over is None and unnamed and not options["cases"]:
        over = games()
    whole_case = next(iter(parameters), "case") if unnamed or over is not None else None
    over_games = over if callable(over) and not is_input(over) else None
    if whole_case and over is not None:
        inputs = {whole_case: over_games() if over_games else over}
        if not is_input(inputs[whole_case]):
            raise InputError(f"over: expected a Hypothesis strategy, found {quoted(over)}")
    if not inputs and not _required(parameters):
        options["cases"] = options["cases"] or [{}]
    built = model and model[0] not in inputs
    open_ended = any(each.kind is Parameter.VAR_KEYWORD for each in parameters.values())
    check = Check(
        function,
        inputs,
        Inputs(inputs),
        None if open_ended else frozenset(parameters),
        whole_case,
        over_games,
        model,
        frozenset(signature(model[1]).parameters if model and built else ()),
        **options,
    )
    _require_arguments(check, parameters)
    return check


def _lists_inputs(options: Mapping[str, Any]) -> bool:
    """Whether its listed cases are dicts by input name, and not values of one unnamed input."""
    lists = (options[name] for name in ("cases", "pinned"))
    return any(callable(each) or any(isinstance(c, Mapping) for c in each) for each in lists)


def _namespace(function: Function) -> Mapping[str, Any]:
    return getattr(unwrap(function), "__globals__", {})


def _required(parameters: Mapping[str, Parameter]) -> list[str]:
    gathering = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
    return [k for k, p in parameters.items() if p.default is p.empty and p.kind not in gathering]


def _model_parameter(
    function: Function, parameters: Mapping[str, Parameter]
) -> tuple[str, type[Model]] | None:
    for name, parameter in parameters.items():
        kind = parameter.annotation
        if isinstance(kind, str):  # annotations may be postponed
            kind = _namespace(function).get(kind)
        if isinstance(kind, type) and issubclass(kind, Model):
            return name, kind
    return None


def _validated(options: Mapping[str, Any], share: Fraction) -> dict[str, Any]:
    if options.get("covers", "statement") not in ("statement", "steps"):
        raise InputError('covers: expected "statement" or "steps"')
    catches = options.get("catches", ())
    if not isinstance(catches, Sequence) or not all(isinstance(f, Fault) for f in catches):
        raise InputError('catches: expected a list such as [Fault("drop the 2", c=1)]')
    if len({fault.name for fault in catches}) < len(catches):
        raise InputError("catches: two faults have one name")
    share = exact(options.get("share", share), "share")
    effort = exact(options.get("effort", share), "effort")
    if min(share, effort) < 0:
        raise InputError("`share` and `effort` cannot be negative")
    lists = {name: options.get(name, ()) for name in ("cases", "pinned")}
    for name, each in lists.items():
        if not (callable(each) or isinstance(each, Iterable)):
            raise InputError(f"{name}: expected a list of cases, found {quoted(each)}")
    lists = {name: each if callable(each) else list(each) for name, each in lists.items()}
    return {**options, **lists, "share": share, "effort": effort}


def _require_arguments(check: Check, parameters: Mapping[str, Parameter]) -> None:
    """Every parameter gets a value, and every fault's value reaches a parameter."""
    needed = _required(parameters)
    if check.model and check.model[0] not in check.inputs:
        needed = [name for name in needed if name != check.model[0]]
        needed += _required(signature(check.model[1]).parameters)
    missing = [name for name in needed if name not in check.inputs]
    if missing and (check.inputs or not (check.cases or check.pinned)):
        known = f"the inputs are {', '.join(check.inputs)}" if check.inputs else "none is declared"
        raise InputError(f"{check.name} takes {missing[0]!r}, which is not an input; {known}")
    for fault in check.catches if check.parameters is not None else ():
        for name in fault.swaps.keys() - {*parameters, *check.model_inputs}:
            raise InputError(f"the fault {fault.name!r} sets {name!r}, which {check.name} lacks")
