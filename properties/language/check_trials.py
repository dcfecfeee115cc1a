"""A trial: one check being run on case after case, with the tally of what they showed."""

from collections import defaultdict
from fractions import Fraction
from hashlib import blake2b
from math import inf
from time import monotonic
from typing import Any

from snecheck.verify.errors import InputError
from snecheck.verify.exact.rationals import text
from snecheck.verify.workers import working_on

from .blame import on_case
from .case_files import counterexample, described, heading
from .checks import Check, Fault, Values
from .claims import Claim
from .judging import EVIDENCE, FormOutcome, Judgement, judge
from .ratios import estimated_ratio, ratio_below
from .reading import Reading, called, read
from .saved import save_inputs
from .sizes import sizes_of
from .snapshots import copied_input
from .statements import FORMS, BigO, Form, Holds
from .tallies import Saved, Tallies, Tally, keep_largest
from .watching import Watch

REPORT_SECONDS = 0.1  # between the float pass's signs of life
FIRST_EVENTS, COUNTEREXAMPLE_EVENTS = 20_000, 500_000  # calls and returns that are watched


class TimeUp(BaseException):
    """Leaves the search at once, which an `Exception` would not."""


class CheckTrial:
    """`seconds` limits each case, in a worker. After `budget` seconds no further case begins."""

    def __init__(
        self,
        claim: Claim,
        check: Check,
        fault: Fault | None = None,
        *,
        hunts_printed: bool = True,
        seconds: float = inf,
        budget: float = inf,
    ) -> None:
        self.claim, self.check, self.fault = claim, check, fault
        self.tallies: Tallies = defaultdict(Tally)
        self.evaluations = 0
        self._hunts_printed, self._seconds = hunts_printed and not fault, seconds
        self._deadline, self._reported = monotonic() + budget, -inf
        self._spoken_of: set[Form] = set()
        self._recorded: set[bytes] = set()  # digests: a judgement holds all that a case computed
        self._counted: set[bytes] = set()
        self._estimates: dict[tuple[Any, ...], float] = {}
        self._watch = Watch(0 if claim.pack.name else FIRST_EVENTS)

    @property
    def hunted(self) -> list[Form]:
        """The forms to steer at and shrink. A printed form that is known to be false is not one."""
        forms = [form for form in FORMS if form in self._spoken_of] or [self.claim.sound_form]
        return forms if self._hunts_printed or not forms[1:] else [self.claim.sound_form]

    @property
    def valid(self) -> int:
        """The drawn cases that met the hypotheses: those of the repaired form, if there is one."""
        return self.tallies[self.hunted[-1]].cases

    def refuted(self, form: Form) -> bool:
        return self.tallies[form].counterexample is not None

    def read(self, case: Values) -> Reading:
        """The check's assertions, undecided, as for a case in floats."""
        if (now := monotonic()) > self._reported + REPORT_SECONDS:
            self._begin(None, self._seconds + REPORT_SECONDS)
            self._reported = now
        self.evaluations += 1
        return read(self.check, case, self.fault)

    def judge(self, case: Values) -> Judgement:
        """Decide a case exactly, and record what it shows unless that has been done."""
        saved = save_inputs(case)
        self.evaluations += 1
        return self._judge(case, saved, _digest(saved))

    def add_example(self, case: Values) -> None:
        """Judge a drawn or listed case, and count it unless it has been counted."""
        saved = save_inputs(case)
        self.evaluations += 1
        if (key := _digest(saved)) not in self._counted:
            judgement = self._judge(case, saved, key)
            self._counted.add(key)
            with on_case(case):
                self._count(judgement)

    def keep(self, form: Form, case: Values) -> None:
        """Show this counterexample, in place of the first one found."""
        judgement = self.judge(case)
        if judgement.forms.get(form, FormOutcome()).failing:
            saved = self._heading(form) | save_inputs(case)
            with on_case(case):
                self._refute(form, case, saved, judgement)

    def finished(self) -> Tallies:
        for tally in self.tallies.values():
            tally.evaluations = self.evaluations
        return dict(self.tallies)

    def _judge(self, case: Values, saved: Saved, key: bytes) -> Judgement:
        self._begin(saved, self._seconds)
        with on_case(case):
            judgement = self._watched(case, self._watch)
            if key not in self._recorded:
                self._recorded.add(key)
                self._record(case, saved, judgement)
        self._reported = -inf
        return judgement

    def _watched(self, case: Values, watch: Watch) -> Judgement:
        copied = copied_input(dict(case))
        with watch.watching():
            return judge(self.check, copied, self.fault)

    def _refute(self, form: Form, case: Values, saved: Saved, judgement: Judgement) -> None:
        """A user's lemma must fail in the same way again, under a closer watch."""
        if not self.claim.pack.name:
            self._working_on(saved, self._seconds)
            again = self._watched(case, Watch(COUNTEREXAMPLE_EVENTS))
            if _failure(again, form) != _failure(judgement, form):
                raise InputError(
                    f"{self.check.name} says something else when it is run again; keep no state "
                    "between cases, and draw any seed with `seeds()`"
                )
        self.tallies[form].counterexample = counterexample(saved, judgement, form)

    def _begin(self, saved: Saved | None, seconds: float) -> None:
        if self.evaluations > 1 and monotonic() > self._deadline:
            raise TimeUp
        self._working_on(saved, seconds)

    def _working_on(self, saved: Saved | None, seconds: float) -> None:
        if seconds < inf:
            running = saved and self._heading(self.claim.sound_form) | saved
            working_on((self.finished(), running), seconds)

    def _heading(self, form: Form) -> Saved:
        return heading(self.claim, self.check, form, self.fault)

    def _count(self, judgement: Judgement) -> None:
        for form, outcome in judgement.forms.items():
            tally = self.tallies[form]
            if outcome.unmet is not None:
                tally.unmet[outcome.unmet] += 1
            elif judgement.reading:
                tally.cases += 1
                tally.informative += outcome.informative
                for name, count in called(judgement.reading.counted).items():
                    tally.counted[name] += int(count)

    def _record(self, case: Values, inputs: Saved, judgement: Judgement) -> None:
        if judgement.reading:
            self._spoken_of.update(judgement.forms)
        for form, outcome in judgement.forms.items():
            tally, saved = self.tallies[form], self._heading(form) | inputs
            names = judgement.hypotheses(form)
            keep_largest(tally.hypotheses, {name: i for i, name in enumerate(names)})
            if outcome.unmet is not None:
                continue
            if outcome.undecided:
                tally.undecided += 1
                tally.unsettled = tally.unsettled or saved | {"unsettled": outcome.undecided}
            if outcome.failing:
                tally.refuting += 1
                if not tally.counterexample:
                    self._refute(form, case, saved, judgement)
            tally.evidence = max(tally.evidence, judgement.evidence(form), key=EVIDENCE.index)
            tally.has_sides |= not all(isinstance(each, Holds) for each in outcome.comparisons)
            keep_largest(tally.sizes, sizes_of(case, self.check.inputs))
            if outcome.informative:
                self._measure(case, saved, form, outcome)

    def _measure(self, case: Values, saved: Saved, form: Form, outcome: FormOutcome) -> None:
        """Floats pick out the comparisons that set a record, whose ratios are then exact."""
        records = {}
        for position, comparison in enumerate(outcome.comparisons):
            estimate = estimated_ratio(comparison)
            rate = _rate(comparison, case) if isinstance(comparison, BigO) else ()
            key = (form, comparison.name, *rate)
            if estimate is not None and estimate > self._estimates.get(key, -inf):
                self._estimates[key], records[key] = estimate, position
        tally = self.tallies[form]
        for key, position in records.items():
            ratio = ratio_below(outcome.comparisons[position], self._estimates[key])
            if key[2:]:
                keep_largest(tally.rates, {key[1:]: ratio})
                continue
            if tally.sharpness is None or ratio > tally.sharpness:
                nearest = {"nearest": described(outcome, position), "sharpness": text(ratio)}
                tally.sharpest = saved | nearest
            keep_largest(tally.tightest, {key[1]: ratio})


def _failure(judgement: Judgement, form: Form) -> dict[str, str] | None:
    outcome = judgement.forms.get(form, FormOutcome())
    return described(outcome, outcome.failing[0]) if outcome.failing else None


def _digest(saved: Saved) -> bytes:
    return blake2b(repr(saved).encode(), digest_size=16).digest()


def _rate(comparison: BigO, case: Values) -> tuple[str, Fraction]:
    size = case.get(comparison.grows)
    if not isinstance(size, int | Fraction):
        raise InputError(f"BigO: `grows` names {comparison.grows!r}, which is not a number input")
    return comparison.grows, Fraction(size)
