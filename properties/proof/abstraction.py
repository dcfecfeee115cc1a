"""The model that stands for all of its cases: its symbols are unknown functions."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from inspect import unwrap
from types import FunctionType, UnionType
from typing import Any, ClassVar, NewType, Union, get_args, get_origin, get_type_hints

from snecheck.verify.exact.reals import Real

from ..language.models import Model
from .nodes import BOOL, INT, REAL, Node, ProofError, Sort, Symbol, make, variable, whole
from .terms import Outcomes, Term, node_of, presented

Method = Callable[..., Any]


class Vocabulary(Outcomes):
    """The sorts and symbols of one class of model, and the method that computes each."""

    def __init__(self, model_class: type[Model]) -> None:
        self.model_class, self.sort = model_class, Sort(self)
        self.symbols: dict[Method, Symbol] = {}
        self.methods: dict[Symbol, tuple[Method, bool]] = {}  # and whether it is random
        self.domains: dict[Sort, Method] = {}
        self.outcome = variable("outcome", self.sort)
        self._abstract = type(model_class.__name__, (model_class,), dict(_ABSTRACT))

    @property
    def is_built_in(self) -> bool:
        return self.model_class.__module__.startswith("snecheck.")

    def model(self, outcome: Node) -> Model:
        model: Model = object.__new__(self._abstract)
        object.__setattr__(model, "abstraction", _Reader(self, Term(outcome)))
        return model

    def symbol(self, method: Method, random: bool) -> Symbol:
        if method not in self.symbols:
            hints, code = get_type_hints(method), unwrap(method).__code__
            names = [*code.co_varnames[1 : code.co_argcount], "return"]
            if missing := [name for name in names if name not in hints]:
                raise ProofError(f"the symbol {method.__name__} needs a type for {missing[0]}")
            *parameters, result = [self.sort] * random + [self._sort(hints[n]) for n in names]
            if result.source == "set" and (
                parameters or self.domains.setdefault(result, method) is not method
            ):
                raise ProofError(f"{method.__name__}: a sort has one domain, which lists all of it")
            self.symbols[method] = symbol = Symbol(method.__name__, tuple(parameters), result)
            self.methods[symbol] = method, random
        return self.symbols[method]

    def _sort(self, annotation: Any) -> Sort:
        origin, parts = get_origin(annotation), get_args(annotation)
        if origin is Mapping:
            return Sort("distribution", self._sort(parts[0]))
        if origin is Iterable and isinstance(parts[0], NewType):
            return Sort("set", self._sort(parts[0]))
        if isinstance(annotation, NewType):
            return Sort(annotation)
        if annotation in (bool, int):
            return BOOL if annotation is bool else INT
        kinds = parts if origin in (Union, UnionType) else [annotation]
        if all(kind in (int, Fraction, Real) for kind in kinds):
            return REAL
        if annotation in self.model_class.__mro__:
            return self.sort
        raise ProofError(f"a symbol cannot have the type {annotation}")


vocabulary: Callable[[type], Vocabulary] = cache(Vocabulary)


@dataclass(frozen=True, eq=False)
class _Reader:
    vocabulary: Vocabulary
    outcome: Term

    def read(self, method: Method, random: bool, arguments: tuple[Any, ...]) -> Any:
        symbol = self.vocabulary.symbol(method, random)
        if symbol.result.source == "set" and symbol.result.element:
            return Term(whole(symbol.result.element))
        return presented(make(symbol, *[self.outcome.node] * random, *map(node_of, arguments)))


def _attribute(model: Model, name: str) -> Any:
    """Only code is shared with the drawn cases. A field's default would pass for a constant."""
    owner = next((each for each in type(model).__mro__ if name in vars(each)), None)
    is_code = owner and isinstance(
        vars(owner)[name], FunctionType | property | cached_property | staticmethod | classmethod
    )
    if is_code or name == "abstraction" or name.startswith("__") or _is_constant(type(model), name):
        return object.__getattribute__(model, name)
    raise ProofError(f"{name} belongs to a drawn case; read it through a symbol")


# Two outcomes may be equal. By Python's identity they never would be, and facts would be false.
_ABSTRACT = {
    "__getattribute__": _attribute,
    "__eq__": lambda model, other: Term(node_of(model)) == other,
    "__ne__": lambda model, other: Term(node_of(model)) != other,
    "__hash__": None,
}


def _is_constant(model_class: type, name: str) -> bool:
    return get_origin(_hints(model_class).get(name)) is ClassVar


_hints: Callable[[type], Mapping[str, Any]] = cache(get_type_hints)
