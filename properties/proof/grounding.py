"""Holding a proof against drawn cases, so that it is not about other code, or about nothing."""

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from snecheck.verify.errors import UndecidedError

from ..language.checks import Check, Values
from ..language.hypotheses import Inapplicable, Listener
from ..language.reading import read
from ..language.snapshots import copied_input
from ..language.statements import Form, Holds, comparisons
from .evaluation import Interpretation, NoValueError, may_equal
from .matching import subterms
from .nodes import Node, ProofError, Symbol
from .proving import Proved, is_definition, name_of
from .terms import Outcomes, Term
from .unknowns import nodes_in


class Depth(NamedTuple):
    """How closely a proof is held against drawn cases."""

    cases: int
    outcomes: int  # at which a definition is evaluated; a probability is still over all of them
    compares: bool  # whether the formula is evaluated beside the function


THOROUGH = Depth(cases=10, outcomes=8, compares=True)
QUICK = Depth(cases=3, outcomes=4, compares=False)  # for our own packs, whose tests are thorough


def ground(check: Check, form: Form, proved: Proved, cases: Iterable[Values], depth: Depth) -> int:
    """Evaluate what the proof assumes on cases that meet the hypotheses, and count those cases."""
    met = 0
    for case in cases:
        with suppress(Inapplicable, UndecidedError), Listener():
            met += _evaluated(check, form, proved, case, depth)
        if met == depth.cases:
            break
    return met


def _evaluated(check: Check, form: Form, proved: Proved, case: Values, depth: Depth) -> bool:
    goal = proved.goal
    scalars: dict[Any, Any] = {}
    for name, unknown in goal.unknowns.items():
        if isinstance(unknown, Term | np.ndarray):
            drawn = np.asarray(case[name], object)
            if drawn.shape != getattr(unknown, "shape", ()):
                return False
            scalars |= {node.operator: x for node, x in zip(nodes_in(unknown), drawn.flat)}
        elif not nodes_in(unknown) and case[name] != unknown:
            return False
    model = check.values(case)[check.model[0]] if check.model else None
    if check.model and type(model) is not check.model[1]:
        raise ProofError(f"the proof is about {check.model[1].__name__}, not a subclass of it")
    values = Interpretation(scalars, model)
    if not all(map(values.value, goal.hypotheses)):
        return False
    for law in filter(_is_law, subterms(goal.statement)):
        every, half = list(values.value(law)), depth.outcomes // 2
        values.outcomes = every[:half] + every[half:][-half:]
    for hypothesis in values.settled(proved.assumed):
        try:
            if not values.value(hypothesis):
                raise ProofError(
                    f"it rests on what is false on a drawn case: {name_of(hypothesis)}"
                )
        except NoValueError:
            if is_definition(hypothesis):
                raise
    if depth.compares:
        _require_same_sides(check, form, goal.statement, values, case)
    return True


def _is_law(node: Node) -> bool:
    element = node.sort.element
    is_constant = isinstance(node.operator, Symbol) and not node.arguments
    return is_constant and element is not None and isinstance(element.source, Outcomes)


def _require_same_sides(
    check: Check, form: Form, statement: Node, values: Interpretation, case: Values
) -> None:
    """Each comparison that the function makes on the case must be one that its formula makes."""
    said = read(check, copied_input(dict(case)), forms=[form]).forms.get(form, ())
    if isinstance(said, Inapplicable):
        raise said
    compared = values.sides_compared(statement)
    rational = {sides for sides in compared if all(isinstance(x, int | Fraction) for x in sides)}
    for each in comparisons(said):
        if isinstance(each, Holds) or (each.left, each.right) in rational or not each.decide():
            continue
        if not any(may_equal(each.left, a) and may_equal(each.right, b) for a, b in compared):
            raise ProofError("the function says something else of numbers than of unknowns")
