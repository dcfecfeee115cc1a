"""Deciding one case, exactly."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from snecheck.verify.errors import UndecidedError
from snecheck.verify.exact.reals import Real

from .checks import Check, Fault, Values
from .hypotheses import Inapplicable, Listener
from .reading import Reading, read
from .statements import (
    FORMS,
    Comparison,
    Form,
    Place,
    is_polynomial,
    placed,
    undecided_text,
)

Evidence = Literal["exact", "interval", "probability", "symbolic", "proof"]
EVIDENCE: tuple[Evidence, ...] = ("exact", "interval", "probability", "symbolic", "proof")


class FormOutcome(NamedTuple):
    """What one case shows about one form."""

    unmet: str | None = None  # the hypothesis that it misses
    undecided: str | None = None  # what could not be decided
    comparisons: Sequence[Comparison] = ()
    places: Sequence[Place] = ()  # of the comparisons
    failing: Sequence[int] = ()  # the positions of those that are false
    informative: bool = False


class Judgement(NamedTuple):
    forms: dict[Form, FormOutcome]
    heard: Sequence[tuple[str, Form | None]]  # each hypothesis, and the form whose own it is
    took_chance: bool = False
    reading: Reading | None = None  # None if the check was left before it stated its forms

    def hypotheses(self, form: Form) -> list[str]:
        return list(dict.fromkeys(name for name, own in self.heard if own in (None, form)))

    def evidence(self, form: Form) -> Evidence:
        sides = [side for c in self.forms[form].comparisons for side in (c.left, c.right)]
        kinds = set(map(type, sides))
        if any(map(is_polynomial, kinds)):
            return "symbolic"
        if self.took_chance:
            return "probability"
        return "interval" if any(issubclass(kind, Real) for kind in kinds) else "exact"


def judge(check: Check, case: Values, fault: Fault | None) -> Judgement:
    with Listener() as listener:
        try:
            reading = read(check, case, fault)
        except (Inapplicable, UndecidedError) as obstacle:
            return Judgement(dict.fromkeys(FORMS, _stopped(obstacle)), list(listener.names_heard))
        outcomes = {}
        for form in reading.forms:
            listener.form = form
            try:
                outcomes[form] = _decide(reading, form)
            except (Inapplicable, UndecidedError) as obstacle:
                outcomes[form] = _stopped(obstacle)
    heard = list(listener.names_heard)
    return Judgement(outcomes, heard, listener.took_chance, reading)


def _stopped(obstacle: Exception) -> FormOutcome:
    if isinstance(obstacle, Inapplicable):
        return FormOutcome(unmet=str(obstacle))
    return FormOutcome(undecided=str(obstacle))


def _decide(reading: Reading, form: Form) -> FormOutcome:
    assertion = reading.forms[form]
    if isinstance(assertion, Inapplicable):
        return _stopped(assertion)
    comparisons: list[Comparison] = []
    places, failing, undecided = [], [], None
    for comparison, place in placed(assertion):
        verdict = comparison.decide()
        if verdict is None:
            undecided = undecided or undecided_text(comparison)
        elif not verdict:
            failing.append(len(comparisons))
        comparisons.append(comparison)
        places.append(place)
    if failing:
        return FormOutcome(None, None, comparisons, places, failing, informative=True)
    informative = bool(comparisons) and reading.is_informative(form)
    return FormOutcome(None, undecided, comparisons, places, (), informative)
