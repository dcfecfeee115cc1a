"""A check with no written proof: z3 tries it for all sizes at once, and then size by size."""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ..language.checks import Check, Values
from ..language.statements import Form
from .automatic import LIMIT
from .goals import Goal, goal_for_z3
from .kernel import DoesNotFollowError
from .matching import subterms
from .nodes import BINDERS, INT, Node, ProofError
from .proving import Proved, prove
from .terms import Term
from .unknowns import Unknowns, for_all_sizes, greatest_sizes, nodes_in, size_by_size

SHARED_LIMIT = 4 * LIMIT  # among all sizes


class Candidate(NamedTuple):
    """A case of the declared domain, at which z3 thinks that the claim fails."""

    point: Values
    irrational: bool  # it fails for certain, but at a point that this one only approximates


def decided(
    check: Check, form: Form, candidates: list[Candidate]
) -> tuple[list[Proved], list[str]]:
    """Proofs that cover the declared inputs, and the greatest sizes that were gone through."""
    try:
        return _proofs(check, form, [for_all_sizes(check)], candidates), []
    except ProofError:
        if check.model:
            raise
        shapes = size_by_size(check)
        if all(isinstance(value, Term) for each in shapes for value in each.values.values()):
            raise
    return _proofs(check, form, shapes, candidates), list(greatest_sizes(check))


def _proofs(
    check: Check, form: Form, shapes: list[Unknowns], candidates: list[Candidate]
) -> list[Proved]:
    try:  # the largest first, as it is the likeliest to have too many branches
        goals = [goal for each in shapes[::-1] if (goal := goal_for_z3(check, form, each))]
    except Exception as error:
        raise ProofError(f"the claim cannot be run on unknowns: {error}") from None
    if goals and not (check.model or any(goal.statement.free for goal in goals)):
        raise ProofError("it speaks of no unknown, so it is a computation and needs no proof")
    proofs = []
    for goal in reversed(goals):
        try:
            proofs.append(prove(check, goal, limit=min(LIMIT, SHARED_LIMIT // len(goals))))
        except DoesNotFollowError as error:
            if error.status == "sat" and (candidate := _candidate(check, goal, error.values)):
                candidates.append(candidate)
            raise
    return proofs


def _candidate(check: Check, goal: Goal, values: dict[Node, str]) -> Candidate | None:
    """z3 may know less than the declared ranges, and may take a size for any real number."""
    if check.model or goal.unknowns.keys() != set(check.strategy.drawn):
        return None
    texts = {n: values.get(n, "0") for each in goal.unknowns.values() for n in nodes_in(each)}

    def value(unknown: Any) -> Any:
        if not isinstance(unknown, Term):
            return unknown
        exact = Fraction(texts[unknown.node].rstrip("?"))
        return int(exact) if unknown.node.sort == INT and exact.denominator == 1 else exact

    point = {name: np.frompyfunc(value, 1, 1)(each) for name, each in goal.unknowns.items()}
    if check.strategy.needs(point):
        return None
    is_algebraic = not any(p.operator in ("log", "exp", *BINDERS) for p in subterms(goal.formula))
    return Candidate(point, is_algebraic and any("?" in text for text in texts.values()))
