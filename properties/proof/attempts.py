"""One try at proving a check, and the record of it that a report is made from."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import tee
from os.path import dirname
from traceback import extract_tb
from typing import Any, NamedTuple

import numpy as np

from ..language.checks import Check, Fault, Values
from ..language.claims import Claim
from ..language.statements import Form
from .abstraction import vocabulary
from .deciding import Candidate, decided
from .display import shown
from .goals import Goal, goal_of
from .grounding import QUICK, THOROUGH, ground
from .kernel import DoesNotFollowError
from .lemmas import TITLES
from .matching import subterms
from .nodes import TRUE, ProofError
from .proving import WRITTEN, Proved, is_definition, name_of, prove
from .terms import Term

MAX_KNOWN = 12  # of the formulas that a failed step cited, in its report


class Attempt(NamedTuple):
    """The status is "proved"; "failed", if a written proof is wrong or z3 shows the claim false at
    an irrational point; "open", if there is no proof; or "silent", if there is nothing to prove."""

    status: str
    reason: str = ""  # why it failed, or is open
    known: Iterable[str] = ()  # at the step that failed
    facts: Iterable[str] = ()
    definitions: Iterable[str] = ()
    assumes: Iterable[str] = ()
    limits: Iterable[str] = ()  # the greatest sizes that it needed
    steps: Iterable[tuple[str, str]] = ()  # each title, with what it proved


def attempt(
    check: Check,
    form: Form,
    cases: Callable[[], Iterable[Values]],
    suspect: Callable[[Values], Any],
) -> Attempt:
    """`cases` are drawn ones to hold the proof against. A point at which z3 finds the claim false
    is handed to `suspect`, to be decided exactly."""
    if check.function not in WRITTEN:
        return _by_z3(check, form, cases, suspect)
    try:
        goal = _translated(check, form)
        return _recorded(check, form, [prove(check, goal)] if goal else [], cases)
    except ProofError as error:
        return _failure(error)


def _by_z3(
    check: Check,
    form: Form,
    cases: Callable[[], Iterable[Values]],
    suspect: Callable[[Values], Any],
) -> Attempt:
    candidates: list[Candidate] = []
    try:
        proofs, limits = decided(check, form, candidates)
        tried = _recorded(check, form, proofs, cases)
        return tried._replace(limits=[*tried.limits, *limits])
    except Exception as error:  # a function may do anything, and nobody asked for a proof
        reason = str(error)
    for candidate in candidates:
        suspect(candidate.point)
        if candidate.irrational:
            near = ", ".join(f"{name} = {_rounded(x)}" for name, x in candidate.point.items())
            return Attempt("failed", f"z3 finds it false at an irrational point, near {near}")
    return Attempt("open", reason)


def _rounded(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"[{', '.join(map(_rounded, value))}]"
    return f"{float(value):.9g}" if isinstance(value, Fraction) else str(value)


def _recorded(
    check: Check, form: Form, proofs: list[Proved], cases: Callable[[], Iterable[Values]]
) -> Attempt:
    """There is one proof, or one for each size."""
    if not proofs:
        return Attempt("silent")
    for proved in proofs:  # only now, as z3 may find a counterexample to such a function too
        if proved.goal.doubt:
            raise ProofError(proved.goal.doubt)
    drawn = tee(cases(), len(proofs))
    is_built_in = check.namespace.get("__name__", "").startswith("snecheck.")
    depth = QUICK if is_built_in and check.model else THOROUGH
    depth = depth._replace(cases=max(1, depth.cases // len(proofs)))
    if not sum(ground(check, form, each, some, depth) for each, some in zip(proofs, drawn)):
        return Attempt("open", "no drawn case met the hypotheses, so they may be contradictory")
    assumed = [each for proved in proofs for each in proved.assumed]
    return Attempt(
        "proved",
        facts=sorted({name for proved in proofs for name in proved.theorem.facts}),
        definitions=[name_of(each) for each in assumed if is_definition(each)],
        assumes=[
            *[name_of(each) for each in assumed if not is_definition(each)],
            *_about_domains(check, proofs[0]),
        ],
        limits=[
            text
            for proved in proofs
            for limit, text in proved.goal.limits.items()
            if limit in proved.theorem.hypotheses
        ],
        steps=[(TITLES[t], shown(t.claim)) for p in proofs for t in p.ancestry() if t in TITLES],
    )


def _about_domains(check: Check, proved: Proved) -> Iterator[str]:
    """A proof takes a domain for all of its sort, which only a user can vouch for in their own."""
    if check.model and not (known := vocabulary(check.model[1])).is_built_in:
        formulas = proved.goal.statement, *proved.goal.hypotheses, *proved.assumed
        sorts = {part.sort for each in formulas for part in subterms(each)}
        for sort, method in known.domains.items():
            if sort in sorts and sort.element:
                kind = sort.element.source.__name__
                yield f"{method.__name__} is not empty, and lists every {kind} once"


def _translated(check: Check, form: Form, fault: Fault | None = None) -> Goal | None:
    """A function may do anything with a number, so an exception only means it has no formula."""
    try:
        return goal_of(check, form, fault)
    except ProofError:
        raise
    except Exception as error:
        cause = f"the claim cannot be run on unknowns ({type(error).__name__}: {error})"
        raise ProofError(cause).with_traceback(error.__traceback__) from None


def _failure(error: ProofError) -> Attempt:
    here = dirname(dirname(__file__))
    frames = [
        f
        for f in extract_tb(error.__traceback__)
        if not f.filename.startswith(here) and "contextlib" not in f.filename
    ]
    place = [f"{frames[-1].filename}, line {frames[-1].lineno}"] if frames else []
    where = ", ".join(filter(None, [*place, error.title]))
    reason = f"the proof fails{where and f' at {where}'}: {error}"
    if not isinstance(error, DoesNotFollowError):
        return Attempt("failed", reason)
    known = [shown(each) for each in dict.fromkeys(error.cited) if each is not TRUE]
    return Attempt("failed", f"{reason} that {shown(error.goal)}", known[:MAX_KNOWN])


def _proofs(claim: Claim, form: Form) -> Iterator[Proved]:
    for check in claim.checks:
        with suppress(ProofError):  # a witness for the other form has no formula
            if check.covers == "statement" and check.function not in WRITTEN:
                yield from decided(check, form, [])[0]
            elif check.covers == "statement" and (goal := _translated(check, form)):
                yield prove(check, goal)


def queries(claim: Claim, form: Form) -> Iterator[str]:
    """What z3 found unsatisfiable in the proof of a claim that is proved, as SMT-LIB."""
    return (
        each.query for proved in _proofs(claim, form) for each in proved.ancestry() if each.query
    )


def failing_printed_step(claim: Claim) -> str | None:
    """The title of the first step that fails, when the proof is run as it is printed."""
    for check in claim.checks:
        printed = WRITTEN[check.function].printed if check.function in WRITTEN else None
        fault = Fault("as printed", **printed) if isinstance(printed, Mapping) else None
        if printed is None or (goal := _translated(check, claim.sound_form, fault)) is None:
            continue
        try:
            proved = prove(check, goal, fault)
        except ProofError as error:
            return error.title
        lacking = {each for each in proved.assumed if not is_definition(each)}
        if callable(printed):
            model = next(each for each in goal.unknowns.values() if not isinstance(each, Term))
            lacking |= printed(model).theorem.hypotheses
        return next(
            (TITLES[t] for t in proved.ancestry() if t in TITLES and t.hypotheses & lacking), None
        )
    return None
