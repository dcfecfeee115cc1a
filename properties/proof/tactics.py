"""The steps in which proofs are written. They only call the kernel, so they need no trust."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from ..language.binders import Range
from . import kernel
from .display import usual_name
from .facts import FACTS
from .kernel import Theorem
from .matching import relevant_values
from .nodes import REAL, Node, ProofError, bind, element_of, make, opened, variable, whole
from .normal_form import normal
from .terms import Support, Term, formula, node_of, parameter_name, presented, setting

_known: ContextVar[tuple[Theorem, ...]] = ContextVar("known", default=())


class Step:
    """Something that has been proved. If it is about all of a domain, call it for an instance."""

    def __init__(self, theorem: Theorem) -> None:
        self.theorem = theorem

    @property
    def claim(self) -> Term:
        """What it says, for use in a later goal."""
        return Term(self.theorem.claim)

    @property
    def left(self) -> Term:
        """The left side of the comparison that it concludes."""
        return Term(_conclusion(self.theorem.claim).arguments[0])

    @property
    def right(self) -> Term:
        """The right side of the comparison that it concludes."""
        return Term(_conclusion(self.theorem.claim).arguments[1])

    def __call__(self, *values: Any) -> "Step":
        theorem = self.theorem
        for value in values:
            theorem = kernel.instance(theorem, node_of(value))
        return Step(theorem)

    def __getitem__(self, position: int) -> "Step":
        """One part of a conclusion that is a list."""
        return have(Term(_conclusion(self.theorem.claim).arguments[position]), self)


Cited = Step | Iterable["Cited"]


def cited(by: Cited) -> Iterator[Theorem]:
    if isinstance(by, Step):
        yield by.theorem
    elif isinstance(by, list | tuple | Iterator):
        for each in by:
            yield from cited(each)
    else:
        raise ProofError(f"only a proved step can be cited, not a {type(by).__name__}")


@contextmanager
def knowing(*by: Cited, afresh: bool = False) -> Iterator[None]:
    """Within the block, every step cites these as well."""
    with setting(_known, (*(() if afresh else _known.get()), *cited(by))):
        yield


def have(goal: Any, *by: Cited) -> Step:
    """The goal, by arithmetic from what is cited and from the hypotheses.

    A cited step about all of a domain is also used at the values where the goal reads its symbols.
    """
    target, theorems = formula(goal), list(cited(by))
    instances = [
        Step(theorem)(*map(Term, values)).theorem
        for theorem in theorems
        for values in relevant_values(theorem.claim, target)
    ]
    return Step(kernel.follows(target, [*theorems, *instances, *_known.get()]))


def together(*steps: Step) -> Step:
    """All of the steps, as one."""
    return have([step.claim for step in steps], steps)


def use(step: Step, *by: Cited) -> Step:
    """The conclusion of a step that has conditions, once those are met."""
    claim, conditions = step.theorem.claim, list[Node]()
    if claim.operator != "=>":
        return step
    while claim.operator == "=>":
        conditions, claim = [*conditions, claim.arguments[0]], claim.arguments[1]
    general = [derive(Term(each), by) for each in conditions if _is_general(each)]
    return have(Term(claim), step, general, by)


def _is_general(claim: Node) -> bool:
    return claim.operator == "all" or (
        claim.operator == "and" and any(map(_is_general, claim.arguments))
    )


def _conclusion(claim: Node) -> Node:
    return _conclusion(claim.arguments[1]) if claim.operator == "=>" else claim


def fact(name: str, *arguments: Any) -> Step:
    """An instance of a named fact: its conditions imply its conclusion."""
    if name not in FACTS:
        raise ProofError(f"there is no fact {name!r}; the facts are {', '.join(FACTS)}")
    return Step(kernel.fact(name, *arguments))


def suppose(condition: Any, proof: Callable[[Step], Step]) -> Step:
    """The condition implies what `proof` derives from it."""
    supposed = Step(kernel.assume(formula(condition)))
    with knowing(supposed):
        return Step(kernel.discharge(supposed.theorem.claim, proof(supposed).theorem))


def fix(*domains_then_proof: Any, name: str = "") -> Step:
    """What the proof derives for an arbitrary element of each domain, for all of them."""
    *domains, proof = domains_then_proof

    def within(chosen: tuple[Any, ...]) -> Theorem:
        if len(chosen) == len(domains):
            (theorem,) = cited(proof(*chosen))
            return theorem
        domain = node_of(domains[len(chosen)])
        bound = element_of(domain, name or parameter_name(proof, len(chosen)))
        with knowing(Step(kernel.assume(kernel.membership(bound, domain)))):
            return kernel.generalise(domain, bound, within((*chosen, presented(bound))))

    return Step(within(()))


def over(where: Any, proof: Callable[[Any], Step]) -> Step:
    """Sum a comparison over a domain, or average it under a distribution, term by term."""
    node = node_of(where)
    is_mean = node.sort.source == "distribution"
    everywhere = fix(Support(where) if is_mean else where, lambda x: use(proof(x)))
    return Step(kernel.monotone(everywhere.theorem, node if is_mean else None))


def derive(goal: Any, *by: Cited) -> Step:
    """Like `have`, but a goal made with `All`, `Implies` or a list is first taken apart."""
    target, steps = formula(goal), [Step(theorem) for theorem in cited(by)]
    parts = [Term(each) for each in target.arguments]
    stated = {normal(each) for step in steps for each in _conclusions(step.theorem.claim)}
    if target.operator not in ("all", "=>", "and") or normal(target) in stated:
        return have(goal, steps)
    if target.operator == "all":
        name = usual_name(parts[0].node)
        return fix(parts[0], lambda x: derive(Term(opened(target, node_of(x))), steps), name=name)
    if target.operator == "=>":
        return suppose(parts[0], lambda condition: derive(parts[1], steps, parts_of(condition)))
    return have(goal, [derive(part, steps) for part in parts])


def _conclusions(claim: Node) -> Iterator[Node]:
    yield claim
    if claim.operator in ("=>", "and"):
        for part in claim.arguments[claim.operator == "=>" :]:
            yield from _conclusions(part)


def parts_of(step: Step) -> list[Step]:
    claim = step.theorem.claim
    if claim.operator != "and":
        return [step]
    return [step[i] for i, part in enumerate(claim.arguments) if part.operator == "all"]


def induct(
    indices: Range,
    claim: Callable[[Any], Any],
    base: Callable[[Any], Cited],
    step: Callable[[Any, Step], Cited],
    downward: bool = False,
) -> Step:
    """`claim(n)` for all n in the range.

    `base(n)` returns what to cite for the first n, or the last if `downward`. `step(n, previous)`
    returns what to cite for any other n, given the claim at the n before it.
    """
    domain = node_of(indices)
    bound = element_of(domain, parameter_name(claim, 0))
    everywhere = bind("all", domain, bound, formula(claim(Term(bound))))

    def at(n: Any) -> Term:
        return Term(opened(everywhere, node_of(n)))

    def one(n: Term) -> Step:
        old, new = (n + 1, n) if downward else (n, n + 1)
        return suppose(at(old), lambda previous: derive(at(new), previous, step(new, previous)))

    end = Term(domain.arguments[downward])
    start = derive(at(end), base(end))
    steps = fix(Range(indices.first, indices.last - 1), one)
    return have(Term(everywhere), Step(kernel.induction(everywhere, downward)), start, steps)


def algebra(statement: Callable[..., Any], *values: Any) -> Step:
    """Prove a statement about any real numbers, then put the values in.

    This keeps a step with products small, however large the terms are.
    """
    reals = [variable(parameter_name(statement, i), REAL) for i in range(len(values))]
    theorem = kernel.follows(formula(statement(*map(Term, reals))), [])
    for bound in reversed(reals):
        theorem = kernel.generalise(whole(REAL), bound, theorem)
    return Step(theorem)(*values)


def Not(assertion: Any) -> Term:
    """The assertion is false."""
    return Term(make("not", formula(assertion)))
