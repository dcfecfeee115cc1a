"""Group a run's failures by likely fault, and shrink one of each group."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from snecheck.guard.guard_case import GuardCase
from snecheck.guard.guard_run import Budget, GuardRun
from snecheck.guard.guards import Guard
from snecheck.guard.shrinking import complexity, plainness, shrink
from snecheck.guard.trials import Suspect, Trial

SHRINK_SECONDS = 3.0
LEAST_EVIDENCE = 100  # cases; after a shorter run, more are tried before a fault is named
MAX_FINDINGS = 12
STALLS = ("hung", "exited")


class Failure(NamedTuple):
    """A shrunk trial, standing for all the failures that have its likely fault."""

    trial: Trial
    fault: str | None
    plain: Trial | None = None  # another, if that one is too trivial to show the fault


class Diagnosis:
    """A fault is named only if an experiment shows it, or a variant with it answers alike."""

    def __init__(self, run: GuardRun) -> None:
        self.run, self.failures = run, sorted(run.failures, key=lambda t: complexity(t.case))
        self._fitting: dict[tuple[Suspect, int], tuple[bool, Trial]] = {}
        self._variant = cache(self._best_variant)
        if not any(trial.symptom in STALLS for trial in self.failures):
            self._gather_evidence()

    def _gather_evidence(self) -> None:
        run, random = self.run, np.random.default_rng([self.run.budget.seed, 1])
        for case in islice(run.guard.drawn(random), max(0, LEAST_EVIDENCE - run.counts.total())):
            trial = run.attempt(case)
            if trial.symptom in STALLS:
                return
            if not (trial.flaw and run.known_fault(trial)):
                run.keep(trial)

    def _fits(self, suspect: Suspect, trial: Trial) -> bool:
        if (key := (suspect, id(trial))) not in self._fitting:
            self._fitting[key] = suspect.explains(trial), trial  # kept, so its id stays its own
        return self._fitting[key][0]

    def _shown(self, trial: Trial) -> Suspect | None:
        return next((s for s in self.run.suspects if s.shown and self._fits(s, trial)), None)

    def _best_variant(self, kind: str) -> Suspect | None:
        """It gives every right answer, and most wrong ones of the kind that nothing else shows."""
        alike = (t for t in self.run.failures if t.flaw and t.flaw.kind == kind)
        wrong = sorted((t for t in alike if not self._shown(t)), key=lambda t: complexity(t.case))
        best, allowed = None, (len(wrong) - 1) // 2
        for suspect in (suspect for suspect in self.run.suspects if not suspect.shown):
            misses = (trial for trial in wrong if not self._fits(suspect, trial))
            missed = len(list(islice(misses, allowed + 1)))
            if missed <= allowed and all(self._fits(suspect, t) for t in self.run.passes):
                best, allowed = suspect, missed - 1
        return best

    def fault_of(self, trial: Trial) -> str | None:
        assert trial.flaw
        if shown := self._shown(trial):
            return shown.fault
        variant = self._variant(trial.flaw.kind)
        return variant.fault if variant and self._fits(variant, trial) else None

    def findings(self) -> list[Failure]:
        groups: dict[tuple[str | None, str], list[Trial]] = defaultdict(list)
        for trial in self.failures:
            assert trial.flaw
            fault = self.fault_of(trial)
            groups[fault, trial.flaw.kind if fault else trial.flaw.symptom].append(trial)
        named_first = sorted(groups, key=lambda key: (key[0] is None, -len(groups[key])))
        found = (self._failure(key[0], groups[key]) for key in named_first[:MAX_FINDINGS])
        return [failure for failure in found if failure]

    def _failure(self, fault: str | None, trials: Sequence[Trial]) -> Failure | None:
        """`trials` has the simplest first."""
        run, smallest = self.run, self._shrunk(fault, trials[0], lambda _: True)
        if smallest.symptom == "hung" and smallest is not run.first_hang:
            # So far it has had only a short time.
            if (confirmed := run.attempt(smallest.case, patient=True)).symptom == "hung":
                return Failure(confirmed, fault)
            first = next((trial for trial in trials if trial is run.first_hang), None)
            return first and Failure(first, fault)
        start = max(trials, key=lambda trial: plainness(trial.case))
        level = plainness(start.case)
        if smallest.symptom in STALLS or plainness(smallest.case) or not level:
            return Failure(smallest, fault)
        plain = self._shrunk(fault, start, lambda case: plainness(case) >= level)
        return Failure(smallest, fault, plain)

    def _shrunk(self, fault: str | None, best: Trial, suits: Callable[[GuardCase], bool]) -> Trial:
        def still_fails(case: GuardCase) -> bool:
            nonlocal best
            if not suits(case) or (trial := self.run.experiment(case)).symptom != best.symptom:
                return False
            if self.fault_of(trial) != fault or self.run.known_fault(trial):
                return False
            best = trial
            return True

        shrink(best.case, self.run.guard.restrictions.completed, still_fails, SHRINK_SECONDS)
        return best

    def passing_alternative(self) -> Guard[Any] | None:
        """Another declaration under which code that is merely wrong passes a whole run."""
        run = self.run
        if any(trial.symptom in STALLS for trial in self.failures):
            return None
        budget = replace(run.budget, examples=max(run.budget.examples, Budget.examples))
        for guard in run.guard.alternatives(run.experiment):
            other = GuardRun(guard, run.caller, budget)
            if not any(other.attempt(case).flaw for case in other.cases()):
                return guard
        return None
