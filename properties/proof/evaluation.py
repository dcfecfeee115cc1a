"""A formula's exact value on one drawn case, to see that a proof is about the real thing."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from math import prod
from numbers import Rational
from typing import Any, NewType

import numpy as np

from snecheck.verify.errors import UndecidedError
from snecheck.verify.exact.reals import Real
from snecheck.verify.exact.scalars import exp, log, sqrt, total
from snecheck.verify.toolkit.linear_algebra import det

from ..language.binders import Mean
from ..language.models import Model
from .abstraction import vocabulary
from .matching import subterms
from .nodes import BINDERS, BOOL, INT, NUMBERS, Bound, Node, ProofError, Sort, Symbol

MAX_MET = 3
_PLAIN = (BOOL, *NUMBERS)
_BY_IDENTITY = (Model, Mapping, list, np.ndarray)  # arguments that may have no hash

Values = tuple[Any, ...]  # of the bound variables, innermost first
Compiled = Callable[["Interpretation", Values], Any]


class NoValueError(ProofError):
    """A formula ranges over something that a drawn case does not list, such as the reals."""


class Interpretation:
    """Values for the variables, and a model whose methods give the other symbols theirs."""

    def __init__(self, variables: Mapping[Any, Any], model: Model | None = None) -> None:
        self.vocabulary = None if model is None else vocabulary(type(model))
        self.variables, self.model = dict(variables), model
        if self.vocabulary:
            self.variables[self.vocabulary.outcome.operator] = model
        self.outcomes = [model]
        self.compared: list[tuple[Any, Any]] | None = None  # if kept, each comparison's sides
        self.shared: dict[tuple[Any, ...], tuple[Any, Values]] = {}  # within one formula
        self._without_repeats: set[Sort] = set()
        self._met: dict[Sort | None, list[Any]] = {}
        self._results: dict[tuple[Any, ...], Any] = {}

    def value(self, node: Node) -> Any:
        self.shared = {}
        return _compiled(node)(self, ())

    def sides_compared(self, formula: Node) -> list[tuple[Any, Any]]:
        """Both sides of each comparison that is made in evaluating the formula."""
        self.compared = []
        self.value(formula)
        return self.compared

    def call(self, symbol: Symbol, *arguments: Any) -> Any:
        if symbol in self.variables:
            return self.variables[symbol](*arguments) if arguments else self.variables[symbol]
        key = (symbol, *[id(a) if isinstance(a, _BY_IDENTITY) else a for a in arguments])
        if key not in self._results:
            result = self._computed(symbol, arguments)
            if isinstance(symbol.result.source, NewType):
                met = self._met.setdefault(symbol.result, [])
                if len(met) < MAX_MET and not _is_among(result, met):
                    met.append(result)
            self._results[key] = result, arguments  # whose ids stay taken
        return self._results[key][0]

    def _computed(self, symbol: Symbol, arguments: Values) -> Any:
        """What the symbol's method gives, if that is what its annotation and its mark promise."""
        if self.vocabulary is None or symbol not in self.vocabulary.methods:
            raise NoValueError(f"{symbol.name} has no value on a drawn case")
        method, random = self.vocabulary.methods[symbol]
        result = method(*arguments) if random else method(self.model, *arguments)
        if symbol.result in NUMBERS and not _is_number(result, symbol.result):
            kind = "an int" if symbol.result == INT else "a finite exact number"
            raise ProofError(f"{symbol.name} is declared {kind}, but is {result}")
        is_doubted = not (random or self.vocabulary.is_built_in) and symbol.result in _PLAIN
        for outcome in self.outcomes if is_doubted else ():
            if outcome is not self.model and not may_equal(method(outcome, *arguments), result):
                raise ProofError(f"{symbol.name} depends on the outcome; use `random_symbol`")
        return result

    def elements(self, domain: Sort) -> Sequence[Any]:
        """A drawn case lists only some policies, say, so those that a symbol gave are added."""
        if domain in self.variables:
            return list(self.variables[domain])
        known = self.vocabulary
        if known and domain.element == known.sort:
            return self.outcomes
        if not known or domain not in known.domains:
            raise NoValueError("a sort has no domain that lists its elements")
        listed = list(known.domains[domain](self.model))
        return listed + [x for x in self._met.get(domain.element, ()) if not _is_among(x, listed)]

    def summands(self, domain: Sort) -> Sequence[Any]:
        """The elements, of which a sum in a proof takes each once."""
        elements = self.elements(domain)
        if domain not in self._without_repeats:
            if any(_is_among(each, elements[:i]) for i, each in enumerate(elements)):
                raise ProofError("a sum is over a domain that lists an element twice")
            self._without_repeats.add(domain)
        return elements

    def settled(self, formulas: Sequence[Node]) -> Iterator[Node]:
        """The formulas; and again those about a sort of which evaluating them met new elements."""
        known = self.vocabulary.domains if self.vocabulary else {}
        sizes = []
        for formula in formulas:
            domains = [part.sort for part in subterms(formula) if part.sort in known]
            sizes.append((formula, domains, [len(self.elements(each)) for each in domains]))
            yield formula
        for formula, domains, before in sizes:
            if before != [len(self.elements(each)) for each in domains]:
                yield formula


def _is_number(value: Any, sort: Sort) -> bool:
    if sort == INT:
        return isinstance(value, Rational) and value.denominator == 1
    return isinstance(value, Rational | Real)


def may_equal(first: Any, second: Any) -> bool:
    try:
        return _same(first, second)
    except UndecidedError:
        return True


def _is_among(value: Any, others: Sequence[Any]) -> bool:
    return any(_same(value, other) for other in others)


def _same(left: Any, right: Any) -> bool:
    if isinstance(left, np.ndarray):
        return np.array_equal(left, right)
    if isinstance(left, Mapping):
        return {x: p for x, p in left.items() if p} == {x: p for x, p in right.items() if p}
    return bool(left == right)


_EAGER: dict[Any, Any] = {
    "+": lambda *terms: sum(terms),
    "*": lambda *factors: prod(factors),
    "inverse": lambda x: Fraction(1) / x,
    "range": lambda first, last: range(int(first), int(last) + 1),
    **{function.__name__: function for function in (min, max, sqrt, log, exp)},
    "not": operator.not_,
}
_RELATIONS: dict[Any, Callable[[Any, Any], Any]] = {"<=": operator.le, "<": operator.lt, "=": _same}


@lru_cache(maxsize=1 << 14)
def _compiled(node: Node) -> Compiled:
    """A sum, or a part without bound variables, is worked out once for the values that it reads."""
    compute = _computing(node)
    if not node.arguments or (node.loose and node.operator not in ("sum", "mean", "det")):
        return compute
    indices = _read_by(node)

    def recall(case: Interpretation, at: Values) -> Any:
        key = (node, *[id(at[index]) for index in indices])
        if key not in case.shared:
            case.shared[key] = compute(case, at), at  # whose ids stay taken
        return case.shared[key][0]

    return recall


@lru_cache(maxsize=1 << 14)
def _read_by(node: Node) -> frozenset[int]:
    """The indices of the variables in the node that are bound outside it."""
    if isinstance(node.operator, Bound):
        return frozenset([node.operator.index])
    shifts = (0, 1) if node.operator in BINDERS else [0] * len(node.arguments)
    return frozenset(
        index - shift
        for part, shift in zip(node.arguments, shifts)
        for index in _read_by(part)
        if index >= shift
    )


def _computing(node: Node) -> Compiled:
    symbol, parts = node.operator, [_compiled(each) for each in node.arguments]
    if isinstance(symbol, Fraction):
        constant = int(symbol) if node.sort == INT else symbol
        return lambda case, at: constant
    if isinstance(symbol, Bound):
        return lambda case, at: at[symbol.index]
    if isinstance(symbol, Symbol):
        return lambda case, at: case.call(symbol, *[part(case, at) for part in parts])
    if symbol == "sum" and (domain := node.arguments[0]).operator == "whole":
        return _loop("sum", lambda case, at: case.summands(domain.sort), parts[1])
    if symbol in BINDERS:
        return _loop(symbol, *parts)
    if symbol == "whole":
        return lambda case, at: case.elements(node.sort)
    if symbol == "and":
        return lambda case, at: all(part(case, at) for part in parts)
    if symbol == "=>":
        return lambda case, at: not parts[0](case, at) or parts[1](case, at)
    if symbol == "if":
        return lambda case, at: parts[1 if parts[0](case, at) else 2](case, at)
    if symbol in _RELATIONS:
        return _comparison(_RELATIONS[symbol], *parts)
    function = _EAGER[symbol]
    return lambda case, at: function(*[part(case, at) for part in parts])


def _comparison(relation: Callable[[Any, Any], Any], left: Compiled, right: Compiled) -> Compiled:
    def decide(case: Interpretation, at: Values) -> Any:
        sides = left(case, at), right(case, at)
        if case.compared is not None:
            case.compared.append(sides)
        return relation(*sides)

    return decide


def _loop(binder: str, domain: Compiled, body: Compiled) -> Compiled:
    if binder == "mean":
        return lambda case, at: Mean(domain(case, at), lambda x: body(case, (x, *at)))
    gathers: dict[str, Any] = {"all": all, "row": list, "sum": total, "det": _determinant}
    gather = gathers[binder]
    return lambda case, at: gather(body(case, (x, *at)) for x in domain(case, at))


def _determinant(rows: Iterator[list[Any]]) -> Any:
    return det(matrix) if (matrix := list(rows)) else 1
