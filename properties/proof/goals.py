"""What there is to prove: a check's own function, run on unknowns."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from ..language.checks import Check, Fault
from ..language.hypotheses import Listener
from ..language.reading import read
from ..language.statements import Form
from .nodes import (
    BINDERS,
    TRUE,
    Node,
    ProofError,
    Symbol,
    bind,
    element_of,
    make,
    number,
    opened,
    whole,
)
from .screening import doubt_about, watching
from .terms import branching, computing, formula, nested, rehearsing, setting
from .unknowns import Unknowns, for_all_sizes, inputs_read, nodes_in

MAX_BRANCHES, MAX_PATHS = 12, 64


@dataclass(frozen=True)
class Goal:
    """Under the hypotheses and the limits, `statement` is to be true, and its terms defined."""

    statement: Node
    hypotheses: Mapping[Node, str]
    limits: Mapping[Node, str]  # the greatest sizes, which a proof for all sizes does without
    unknowns: Mapping[str, Any]  # by the name of the input or the model
    doubt: str  # why the function may say something else of numbers, if it may
    needs: tuple[Node, ...] = ()  # that what the function computes is defined, even if it is unused

    @property
    def formula(self) -> Node:
        return make("and", self.statement, defined(self.statement), *self.needs)


def goal_of(check: Check, form: Form, fault: Fault | None = None) -> Goal | None:
    """For a written proof, which cites hypotheses by name. None if the form is not spoken of."""
    unknowns = for_all_sizes(check)
    paths, doubt = _confirmed_paths(check, form, fault, unknowns.values)
    if len(paths) > 1 or paths[0].said is None:
        return _joined(paths, unknowns, doubt)
    hypotheses = {**unknowns.hypotheses, **dict(paths[0].conditions)}
    return Goal(paths[0].said, hypotheses, unknowns.limits, unknowns.values, doubt)


def goal_for_z3(check: Check, form: Form, unknowns: Unknowns) -> Goal | None:
    """For z3 alone, which also looks for a point where the function raises an error."""
    paths, doubt = _confirmed_paths(check, form, None, unknowns.values)
    needs = dict.fromkeys(need for path in paths for need in path.needs)
    goal = _joined(paths, unknowns, doubt)
    return goal and replace(goal, needs=tuple(needs))


def _confirmed_paths(
    check: Check, form: Form, fault: Fault | None, values: Mapping[str, Any]
) -> tuple[list["_Path"], str]:
    """The function is run twice, as one that keeps state or draws lots has no one formula."""
    paths = _paths(check, form, fault, values)
    with setting(rehearsing, True), watching() as calls:
        again = _paths(check, form, fault, values)
    if [(p.said, p.conditions) for p in paths] != [(p.said, p.conditions) for p in again]:
        raise ProofError("the claim keeps state: it says something else when it is run again")
    return paths, doubt_about(calls, check.namespace)


def _paths(
    check: Check, form: Form, fault: Fault | None, values: Mapping[str, Any]
) -> list["_Path"]:
    paths = [_Path(form, values, {})]
    for path in paths:
        path.follow(check, fault)
        paths += [_Path(form, values, taken) for taken in path.alternatives]
        if len(paths) > MAX_PATHS:
            raise ProofError(f"the statement has more than {MAX_PATHS} branches")
    return paths


def _joined(paths: list["_Path"], unknowns: Unknowns, doubt: str) -> Goal | None:
    """Each path's conditions become part of the statement, so they too must be defined."""
    if all(path.said is None for path in paths):
        return None
    parts = []
    for path in paths:
        parts.append(path.said or TRUE)
        for condition, _ in reversed(path.conditions):
            parts[-1] = make("=>", condition, parts[-1])
    return Goal(make("and", *parts), unknowns.hypotheses, unknowns.limits, unknowns.values, doubt)


class _Path(Listener):
    """One run of the function. An `if` on an unknown takes a given branch, or else the true one."""

    def __init__(self, wanted: Form, unknowns: Mapping[str, Any], taken: dict[Node, bool]) -> None:
        super().__init__()
        self.wanted, self.unknowns, self.taken = wanted, unknowns, taken
        self.said: Node | None = None
        self.conditions: list[tuple[Node, str]] = []
        self.alternatives: list[dict[Node, bool]] = []
        self.needs: list[Node] = []  # one for each root, logarithm and quotient that was computed
        self.objection = ""

    def follow(self, check: Check, fault: Fault | None) -> None:
        case = dict.fromkeys(set(check.strategy.derived) - inputs_read(check))
        # The function may sort an array in place, and a model may cache what one branch gave.
        case |= {name: copy(value) for name, value in self.unknowns.items()}
        with self, setting(branching, self.branch), setting(computing, self.compute):
            said = read(check, case, fault, [self.wanted]).forms.get(self.wanted)
            self.said = None if said is None else formula(said)
        if self.objection:
            raise ProofError(self.objection)

    def hear(self, condition: Any, name: str) -> None:
        if (name, self.form) not in self.names_heard:
            return  # it is not listed among the hypotheses, so the proof must do without it
        if nested.get():
            self.objection = "`require` stands under a binder or a condition"
        self.conditions.append((formula(condition), name))

    def compute(self, node: Node) -> None:
        """On numbers this could raise, even if its value is never used."""
        met = make("and", *[condition for condition, _ in self.conditions])
        self.needs.append(make("=>", met, defined(node)))

    def branch(self, condition: Node) -> bool:
        if condition not in self.taken:
            if not all(map(self.is_fixed, condition.free)):
                self.objection = "an `if` depends on a binder's variable; use `If` or `Implies`"
            if len(self.taken) == MAX_BRANCHES:
                self.objection = f"the statement branches more than {MAX_BRANCHES} times in a row"
            if self.objection:
                raise ProofError(self.objection)
            self.alternatives.append(self.taken | {condition: False})
            self.taken[condition] = True
        met = condition if self.taken[condition] else make("not", condition), ""
        if met not in self.conditions:
            self.conditions.append(met)
        return self.taken[condition]

    def is_fixed(self, symbol: Symbol) -> bool:
        return any(
            symbol in node.free or symbol in getattr(node.sort.source, "methods", ())
            for unknown in self.unknowns.values()
            for node in nodes_in(unknown)
        )


@lru_cache(maxsize=1 << 12)
def defined(node: Node) -> Node:
    """That no root, logarithm or quotient in the node is undefined where its value is needed."""
    if node.operator in BINDERS:
        domain = node.arguments[0]
        bound = element_of(domain, "x")
        inner, over = (
            defined(opened(node, bound)),
            whole(bound.sort) if node.operator == "mean" else domain,
        )
        parts = [defined(domain), inner if inner is TRUE else bind("all", over, bound, inner)]
    else:
        parts = [defined(each) for each in node.arguments]
    if node.operator == "=>" and parts[1] is not TRUE:
        parts[1] = make("=>", node.arguments[0], parts[1])
    elif node.operator == "inverse":
        parts.append(make("not", make("=", number(0), *node.arguments)))
    elif node.operator in ("sqrt", "log"):
        parts.append(make("<=" if node.operator == "sqrt" else "<", number(0), *node.arguments))
    needed = dict.fromkeys(
        each for part in parts for each in (part.arguments if part.operator == "and" else [part])
    )
    return next(iter(needed)) if len(needed) == 1 else make("and", *needed)
