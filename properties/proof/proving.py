"""Running the proof of a check, and saying what it rests on."""

from collections.abc import Callable, Iterator, Mapping
from inspect import signature
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from snecheck.verify.errors import InputError, quoted

from ..language.checks import Check, Fault
from ..language.claims import Claim
from . import kernel
from .automatic import LIMIT, decide
from .display import shown
from .goals import Goal
from .kernel import Theorem
from .lemmas import ASSUMPTIONS, TITLES, titled
from .nodes import Node, ProofError
from .tactics import Step, cited, derive, knowing, parts_of
from .terms import Term

Argument = Callable[..., Any]


class Written(NamedTuple):
    argument: Argument
    printed: Mapping[str, Any] | Callable[..., Step] | None


WRITTEN: WeakKeyDictionary[Callable[..., Any], Written] = WeakKeyDictionary()


def proof(
    target: Claim | Callable[..., Any],
    printed: Mapping[str, Any] | Callable[..., Step] | None = None,
) -> Callable[[Argument], Argument]:
    """Attach a proof to a claim, or to a function that was added to one with `also`.

    The proof takes the claim's inputs and constants that it names, now unknowns. It yields or
    returns its steps: an assertion, which must follow from the hypotheses and the steps before it,
    or a `Step` that a tactic made. The claim must then follow from them all.

    For a claim with an erratum, `printed` says how the printed proof differs: by its values for
    the constants, or by lacking a definition. `explain` then finds the step that fails.
    """
    if not callable(target):
        raise InputError(f"@proof(...) takes the claim that it proves, not {quoted(target)}")

    def attach(argument: Argument) -> Argument:
        function = target.checks[0].function if isinstance(target, Claim) else target
        if WRITTEN.setdefault(function, Written(argument, printed)).argument is not argument:
            raise InputError(f"{function.__name__} already has a proof")
        return argument

    return attach


class Proved(NamedTuple):
    """A theorem whose claim is the goal's formula."""

    goal: Goal
    theorem: Theorem

    @property
    def assumed(self) -> list[Node]:
        """Its hypotheses that are not the statement's own, by name."""
        beyond = self.theorem.hypotheses - {*self.goal.hypotheses, *self.goal.limits}
        return sorted(beyond, key=name_of)

    def ancestry(self) -> list[Theorem]:
        """Every theorem under this one, each after those that it cites."""
        found: dict[Theorem, None] = {}
        waiting = [(self.theorem, False)]
        while waiting:
            each, ready = waiting.pop()
            if ready:
                found[each] = None
            elif each not in found:
                waiting += [(each, True), *[(parent, False) for parent in each.parents[::-1]]]
        return list(found)


def name_of(hypothesis: Node) -> str:
    return ASSUMPTIONS[hypothesis].name if hypothesis in ASSUMPTIONS else shown(hypothesis)


def is_definition(hypothesis: Node) -> bool:
    return hypothesis in ASSUMPTIONS and ASSUMPTIONS[hypothesis].defines


def prove(check: Check, goal: Goal, fault: Fault | None = None, limit: int = LIMIT) -> Proved:
    """By the check's written proof, or else by z3 alone. Raises `ProofError` if a step fails."""
    own = [Step(kernel.assume(each)) for each in goal.hypotheses]
    limits = [Step(kernel.assume(each)) for each in goal.limits]
    with knowing(own, afresh=True):
        if check.function not in WRITTEN:
            step = decide(goal.formula, [*own, *limits], limit)
        else:
            argument = WRITTEN[check.function].argument
            given = [part for step in own for part in parts_of(step)]
            steps = list(_steps(argument, _arguments(argument, check, goal, fault, limits), given))
            with titled("the claim itself, from the steps"):
                step = derive(Term(goal.formula), steps, given)
        theorem = _discharged(step.theorem, goal)
    if kernel.checked(theorem).claim is not goal.formula:
        raise ProofError("the proof is of something else")
    return Proved(goal, theorem)


def _arguments(
    argument: Argument, check: Check, goal: Goal, fault: Fault | None, limits: list[Step]
) -> dict[str, Any]:
    parameters = signature(check.function).parameters.values()
    values = {each.name: each.default for each in parameters if each.default is not each.empty}
    named = {name: Step(kernel.assume(node)) for node, name in goal.hypotheses.items()}
    values = {"given": named, "limits": limits, **values, **goal.unknowns}
    values |= fault.swaps if fault else {}
    return {name: values[name] for name in signature(argument).parameters if name in values}


def _steps(argument: Argument, values: dict[str, Any], given: list[Step]) -> Iterator[Step]:
    said, done = argument(**values), list(given)
    for each in said if isinstance(said, Iterator) else [] if said is None else [said]:
        if not _is_proved(each):
            try:
                each = derive(each, done)
            except ProofError as error:
                # Raised where the proof stands, so that the report names that line.
                getattr(said, "throw", lambda _: None)(error)
                raise
            TITLES[each.theorem] = f"step {len(done) - len(given) + 1}"
        for theorem in cited(each):
            done.append(Step(theorem))
            yield done[-1]


def _is_proved(value: Any) -> bool:
    return isinstance(value, Step) or (
        isinstance(value, list | tuple) and any(map(_is_proved, value))
    )


def _discharged(theorem: Theorem, goal: Goal) -> Theorem:
    """Without those of its assumptions that the statement's hypotheses imply."""
    for hypothesis in Proved(goal, theorem).assumed:
        if not is_definition(hypothesis):
            try:
                implied = derive(
                    Term(hypothesis), [Step(kernel.assume(h)) for h in goal.hypotheses]
                )
            except ProofError:
                continue
            theorem = kernel.follows(
                theorem.claim, [kernel.discharge(hypothesis, theorem), implied.theorem]
            )
    return theorem
