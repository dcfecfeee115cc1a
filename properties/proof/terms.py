"""The language of claims, read as formulas.

A `Term` stands in for a number when a claim's function is run, and records what is done with it.
Whatever it cannot record raises, so that a proof is never about less than the text says.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from functools import partial, reduce
from inspect import ismethod
from numbers import Integral
from operator import add, mul
from typing import Any, NoReturn, TypeVar, cast

import numpy as np

from snecheck.verify.exact.reals import Real
from snecheck.verify.exact.symbolic import Symbolic
from snecheck.verify.toolkit.linear_algebra import det

from ..language.binders import All, Implies, Range, unknown_in
from ..language.models import Model
from ..language.statements import AtMost, Below, Equal, Holds, comparisons, parts_of
from .nodes import (
    BOOL,
    NUMBERS,
    TRUE,
    Node,
    ProofError,
    bind,
    element_of,
    make,
    number,
    substituted,
    variable,
    whole,
)

MAX_POWER = 64

branching: ContextVar[Callable[[Node], bool] | None] = ContextVar("branching", default=None)
computing: ContextVar[Callable[[Node], None] | None] = ContextVar("computing", default=None)
nested = ContextVar("nested", default=False)  # true under a binder or a condition
rehearsing = ContextVar("rehearsing", default=False)  # true if a binder's body is to be run twice

Value = TypeVar("Value")


class Outcomes:
    """The source of a sort whose terms are handed to a statement as models."""

    def model(self, outcome: Node) -> Model:
        raise NotImplementedError


class Term(Symbolic):
    """An unknown number, truth value, distribution or domain."""

    __slots__ = ("node",)
    __hash__ = None  # type: ignore[assignment]  # or `x in {0, 1}` would be false, unasked

    def __init__(self, node: Node) -> None:
        self.node = node

    def apply(self, function: str, *arguments: Any) -> "Term":
        if function == "chance":
            distribution, event = arguments
            name = parameter_name(event, 0)
            return Term(binder("mean", distribution, lambda x: indicator(event(x)), name))
        if function in ("sum", "mean"):
            return Term(binder(function, *arguments))
        if function in ("min", "max"):
            first, *rest = map(node_of, arguments)
            for other in rest:
                first = make(function, first, other)
            return Term(first)
        if function == "if":  # numpy would not step in for an array, as it does after an operator
            return Term(make("if", *map(node_of, arguments)))
        return _applied(function, *arguments)

    def __add__(self, other: Any) -> "Term":
        return _applied("+", self, other)

    def __radd__(self, other: Any) -> "Term":
        return _applied("+", other, self)

    def __mul__(self, other: Any) -> "Term":
        return _applied("*", self, other)

    def __rmul__(self, other: Any) -> "Term":
        return _applied("*", other, self)

    def __neg__(self) -> "Term":
        return -1 * self

    def __pos__(self) -> "Term":
        return self

    def __sub__(self, other: Any) -> "Term":
        return _applied("+", self, -1 * other)

    def __rsub__(self, other: Any) -> "Term":
        return _applied("+", other, -self)

    def __truediv__(self, other: Any) -> "Term":
        return self * _applied("inverse", other) if _is_single(other) else NotImplemented

    def __rtruediv__(self, other: Any) -> "Term":
        return _applied("*", other, _applied("inverse", self))

    def __abs__(self) -> "Term":
        return _applied("max", self, -self)

    def __pow__(self, exponent: Any) -> "Term":
        power = node_of(exponent).operator
        if not isinstance(power, Fraction) or power.denominator & (power.denominator - 1):
            return _applied("exp", exponent * _applied("log", self))
        if max(abs(power.numerator), power.denominator) > MAX_POWER:
            raise ProofError(f"a power past {MAX_POWER} is too large")
        if power.denominator > 1:
            return _applied("sqrt", self) ** (2 * power)
        product = _applied("*", *[self] * abs(power.numerator) or [0 * self + 1])
        return 1 / product if power < 0 else product

    def __rpow__(self, base: Any) -> "Term":
        return Term(node_of(base)) ** self

    def __le__(self, other: Any) -> "Term":
        return _applied("<=", self, other)

    def __lt__(self, other: Any) -> "Term":
        return _applied("<", self, other)

    def __ge__(self, other: Any) -> "Term":
        return _applied("<=", other, self)

    def __gt__(self, other: Any) -> "Term":
        return _applied("<", other, self)

    def __eq__(self, other: object) -> "Term":  # type: ignore[override]
        return _applied("=", self, other)

    def __ne__(self, other: object) -> "Term":  # type: ignore[override]
        return _applied("not", self == other)

    def __and__(self, other: Any) -> "Term":
        return _applied("and", self, other)

    __rand__ = __and__

    def __or__(self, other: Any) -> "Term":
        return _applied("=>", _applied("not", self), other)

    __ror__ = __or__

    def __bool__(self) -> bool:
        if (branch := branching.get()) is None:
            raise ProofError("an `if` here depends on an unknown value; use `If` or `cases`")
        return branch(formula(self != 0 if self.node.sort in NUMBERS else self))

    def __index__(self) -> NoReturn:
        raise ProofError("a size or an index here is unknown; use `All` or `Sum` over a `Range`")


def _is_single(value: Any) -> bool:
    return not isinstance(value, np.ndarray)


def _applied(operator: str, *arguments: Any) -> Term:
    if not all(map(_is_single, arguments)):
        return cast(Term, NotImplemented)  # numpy then applies it to each entry
    node = make(operator, *map(node_of, arguments))
    if operator in ("inverse", "sqrt", "log") and (note := computing.get()) and not nested.get():
        note(node)
    return Term(node)


def node_of(value: Any) -> Node:
    """The node for a number, an assertion, a range or a model's outcome."""
    if isinstance(value, Term):
        return value.node
    if isinstance(value, bool | np.bool_):
        return TRUE if value else make("not", TRUE)
    if isinstance(value, Integral | Fraction):
        return number(value if isinstance(value, Fraction) else int(value))
    if isinstance(value, Real):
        first, *rest = (Term(node_of(each)) for each in value.operands)
        operation: Any = {"add": add, "multiply": mul, "power": pow}.get(value.operation)
        return node_of(
            reduce(operation, rest, first) if operation else _applied(value.operation, first)
        )
    if isinstance(value, Range):
        return make("range", node_of(value.first), node_of(value.last))
    if isinstance(value, Model) and value.abstraction is not None:
        return node_of(value.abstraction.outcome)
    for kind, relation in ((AtMost, "<="), (Below, "<"), (Equal, "=")):
        if type(value) is kind:
            parts = [make(relation, node_of(c.left), node_of(c.right)) for c in comparisons(value)]
            return parts[0] if len(parts) == 1 else make("and", *parts)
    if type(value) is Holds:
        return formula(value.left)
    if type(value) is All:
        with value.moment:
            return _for_all(value.domains, value.body, ())
    if type(value) is Implies:
        with setting(nested, True):
            return make("=>", formula(value.condition), formula(value.concluded()))
    if isinstance(value, list | tuple | Iterator | np.ndarray):
        parts = [formula(part) for part in parts_of(value)]
        return parts[0] if len(parts) == 1 else make("and", *parts)
    raise ProofError(f"a {type(value).__name__} cannot be part of a proof")


def formula(assertion: Any) -> Node:
    if (node := node_of(assertion)).sort != BOOL:
        raise ProofError("expected a comparison, found a value")
    return node


def as_term(value: Any) -> Term:
    """The number as a term, so that a sum up to it or its logarithm is not worked out."""
    return Term(node_of(value))


def indicator(event: Any) -> Term:
    """1 where the event happens, and 0 elsewhere."""
    return Term(make("if", formula(event), number(1), number(0)))


def presented(node: Node) -> Any:
    """What a statement's function is handed for the node."""
    source = node.sort.source
    return source.model(node) if isinstance(source, Outcomes) else Term(node)


def binder(kind: str, domain: Any, body: Callable[[Any], Any], name: str = "") -> Node:
    """The body is run once for the whole domain. If it keeps state, a rehearsal changes it."""
    over = node_of(domain)
    bound = element_of(over, name or parameter_name(body, 0))
    with setting(nested, True):
        if rehearsing.get():
            with setting(rehearsing, False):
                node_of(body(presented(element_of(over, "x"))))
        return bind(kind, over, bound, node_of(body(presented(bound))))


def frozen(argument: Any) -> Any:
    """An argument for a fact. A function is run once, on variables, so it cannot vary."""
    return _Template(argument) if callable(argument) else as_term(argument)


class _Template:
    """Not a closure, as `All` and `Implies` copy those, and each copy would run the function."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.variables: list[Node] = []
        self.body: Node | None = None

    def __call__(self, *values: Any) -> Term:
        nodes = [node_of(value) for value in values]
        if self.body is None:
            self.variables = [variable("x", node.sort) for node in nodes]
            self.body = node_of(self.function(*map(presented, self.variables)))
        return Term(substituted(self.body, dict(zip(self.variables, nodes, strict=True))))


def parameter_name(function: Any, position: int) -> str:
    """For display only."""
    while isinstance(function, partial):
        function, position = function.func, position + len(function.args)
    code, position = getattr(function, "__code__", None), position + ismethod(function)
    return code.co_varnames[position] if code and position < code.co_argcount else "x"


def _for_all(domains: Iterable[Any], body: Callable[..., Any], chosen: tuple[Any, ...]) -> Node:
    if not domains:
        return formula(body(*chosen))
    domain, *rest = domains
    if unknown_in(domain) is None:
        return make("and", *[_for_all(rest, body, (*chosen, each)) for each in domain])
    name = parameter_name(body, len(chosen))
    return binder("all", domain, lambda x: Term(_for_all(rest, body, (*chosen, x))), name)


@contextmanager
def setting(context: ContextVar[Value], value: Value) -> Iterator[None]:
    """The context variable has the value within the block."""
    token = context.set(value)
    try:
        yield
    finally:
        context.reset(token)


def Support(distribution: Any) -> Any:
    """A domain that holds every outcome of the distribution. In a proof, its whole sort."""
    if branching.get():
        raise ProofError("`Support` is for proofs; in a claim, use the model's own domain")
    if isinstance(distribution, Term):
        return Term(whole(element_of(distribution.node, "x").sort))
    return distribution.keys()


def Determinant(size: Any, entry: Callable[[Any, Any], Any]) -> Any:
    """The determinant of the square matrix whose entries are `entry(i, j)`, counted from 1."""
    indices = Range(1, size)
    if isinstance(size, Term):
        return Term(
            binder("det", indices, lambda i: Term(binder("row", indices, lambda j: entry(i, j))))
        )
    return det([[entry(i, j) for j in indices] for i in indices])
