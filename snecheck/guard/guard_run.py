"""A run of the guard: the cases that it tries, and what came of each."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, product, repeat
from statistics import median
from typing import Any

import numpy as np
from numpy.random import Generator

from snecheck.guard.calls import Caller
from snecheck.guard.guard_case import GuardCase
from snecheck.guard.guards import Guard
from snecheck.guard.shrinking import plainness
from snecheck.guard.timing import Call
from snecheck.guard.trials import Flaw, Trial
from snecheck.verify.errors import InputError, quoted
from snecheck.verify.exact.rationals import exact, seconds, whole_number

TOLERANCE = 1e-6
SINGLE_PRECISION_TOLERANCE = 1e-4
LEAST_TOLERANCE = 1e-13
SMALLEST_LARGE, LARGEST = 6, 20  # actions in a large game, unless `max_size` says otherwise
GROWING_CASES = 66
DEGENERATE_SHARE = 1 / 5  # of the cases; pivoting cycles on about one such game in a hundred
CYCLING_SIZE = 10  # below it, degenerate games add nothing to the small ones
QUICK_SECONDS = 0.05  # games stop growing once a call takes longer
WARM_UP_SECONDS, WARM_UP_TIMEOUTS = 20.0, 5  # the first call gets the longer of the two
STALL_SECONDS = 3.0  # spent on further hangs and crashes after the first
KEPT = 40  # failures of each symptom, and right answers, that a diagnosis looks at


@dataclass(frozen=True)
class Budget:
    examples: int = 400
    seed: int = 1
    tolerance: float | None = None  # None: by the precision of the answer
    timeout: float = 10.0
    known: tuple[str, ...] = ()  # faults that are accepted

    def __post_init__(self) -> None:
        checked = {
            "examples": whole_number(self.examples, "examples", 1, 10**9),
            "seed": whole_number(self.seed, "seed", 0, 2**128),
            "timeout": seconds(self.timeout, "timeout"),
            "known": (self.known,) if isinstance(self.known, str) else tuple(self.known),
        }
        if self.tolerance is not None:
            if not LEAST_TOLERANCE / 2 < (share := exact(self.tolerance, "tolerance")) <= 0.5:
                found = quoted(self.tolerance)
                raise InputError(f"tolerance: expected 1e-13 to 0.5, found {found}")
            checked["tolerance"] = float(share)
        for name, value in checked.items():
            object.__setattr__(self, name, value)


class GuardRun:
    def __init__(self, guard: Guard[Any], caller: Caller, budget: Budget) -> None:
        for fault in budget.known:
            if fault not in guard.faults:
                listed = ", ".join(guard.faults)
                raise InputError(f"known: expected one of {listed}; found {quoted(fault)}")
        self.guard, self.caller, self.budget = guard, caller, budget
        self.counts: Counter[str] = Counter()  # passed, failed, known, skipped, undecided
        self.known = dict.fromkeys(budget.known, 0)  # how many failures each explains
        self.outcomes: dict[GuardCase, tuple[str, Flaw | None]] = {}  # of the cases that were given
        self.passes: list[Trial] = []
        self.failures: list[Trial] = []
        self.suspects = guard.suspects(self.experiment, self.failures)
        self.first_hang: Trial | None = None  # confirmed at the full limit
        self._stalled = 0.0  # seconds
        self._latest = Trial(None, Call("skipped", None), TOLERANCE)

    def warm_up(self) -> None:
        """Give the code time to compile or load, on a plain game so that it gets that far."""
        case = max(islice(self.guard.drawn(np.random.default_rng(0)), 10), key=plainness)
        limit = max(WARM_UP_SECONDS, WARM_UP_TIMEOUTS * self.budget.timeout)
        if (call := self.caller.warm_up(self.guard.arguments(case), limit)).status == "hung":
            self.first_hang = self._trial(case, call, limit)
            self._record(self.first_hang)

    def attempt(self, case: GuardCase, *, patient: bool = False) -> Trial:
        """Once a call has hung, later ones get only many times what a usual call takes."""
        arguments, limit = self.guard.arguments(case), self.budget.timeout
        if self.first_hang and not patient:
            usual = median([trial.call.seconds for trial in self.passes] or [0])
            limit = min(limit, 0.05 + 20 * usual)
        call = self.caller(arguments, limit)
        if call.status == "hung" and not self.first_hang:
            call = self.caller(arguments, limit)  # the code or the machine may be slow just once
            if call.status == "hung":
                self.first_hang = self._trial(case, call, limit)
                return self.first_hang
        return self._trial(case, call, limit)

    def attempt_twice(self, case: GuardCase) -> Trial:
        """State that is left over from one call shows in the next."""
        siblings = case.siblings() if max(case.actions) < SMALLEST_LARGE and not case.scaled else {}
        trial = self.attempt(case)
        for changed, sibling in siblings.items():
            if trial.passed and self._is_stale(trial, sibling):
                # The flaw is this case's, so that trying it again repeats both calls.
                message = f"right here, but the next call, with {changed} in reverse order, "
                message += "wrongly gets the same answer, as if from a cache"
                return trial._replace(flaw=Flaw("wrong", "stale", message))
            trial = self.attempt(case) if trial.passed else trial
        return self.attempt(case) if trial.passed and not siblings else trial

    def _is_stale(self, trial: Trial, sibling: GuardCase) -> bool:
        """Whether the answer is repeated for a sibling, which the code can solve in other units."""
        other = self.experiment(sibling)
        if not other.flaw or other.call.answer != trial.call.answer:
            return False
        return self.experiment(replace(sibling, rewards=sibling.rewards / 2)).passed

    def experiment(self, case: GuardCase) -> Trial:
        """An attempt that counts as skipped if the case lies outside the restrictions."""
        if self.guard.admits(case):
            return self.attempt(case)
        return Trial(case, Call("skipped", None), TOLERANCE, decided=False)

    def _trial(self, case: GuardCase, call: Call, limit: float) -> Trial:
        default = SINGLE_PRECISION_TOLERANCE if call.single_precision else TOLERANCE
        trial = Trial(case, call, self.budget.tolerance or default)
        match call.status:
            case "returned":
                return self.guard.judged(trial)
            case "skipped":
                return trial._replace(decided=False)
            case "hung":
                flaw = Flaw("hung", "hung", f"gave no answer in {limit:g} s")
            case "exited":
                flaw = Flaw("exited", "exited", call.answer)
            case "raised":
                flaw = Flaw("raised", call.answer.partition(": ")[0], f"raised {call.answer}")
        return trial._replace(flaw=flaw)

    def known_fault(self, trial: Trial) -> str | None:
        """The accepted fault that explains a failure, if one does."""
        return next(
            (s.fault for s in self.suspects if s.fault in self.known and s.explains(trial)), None
        )

    def explore(
        self, first: Sequence[GuardCase] = (), progress: Callable[[int, int], None] | None = None
    ) -> None:
        """Try the given cases, then drawn ones."""
        for done, case in enumerate(chain(first, self.cases()), 1):
            if self._stalled > STALL_SECONDS:
                break
            start, hung_before = time.monotonic(), self.first_hang
            twice = done <= len(first) or done % 8 == 0
            trial = self.attempt_twice(case) if twice else self.attempt(case)
            stalls = trial.symptom == "exited" or (trial.symptom == "hung" and hung_before)
            outcome = self._record(trial)
            if done <= len(first):
                self.outcomes[case] = outcome, trial.flaw
            if outcome == "failed" and stalls:
                self._stalled += time.monotonic() - start
            if progress:
                progress(done, len(first) + self.budget.examples)

    def _record(self, trial: Trial) -> str:
        outcome = "failed" if trial.flaw else "passed" if trial.decided else "undecided"
        if trial.call.status == "skipped":
            outcome = "skipped"
        elif trial.flaw and (fault := self.known_fault(trial)):
            outcome = "known"
            self.known[fault] += 1
        else:
            self.keep(trial)
        self.counts[outcome] += 1
        self._latest = trial
        return outcome

    def keep(self, trial: Trial) -> None:
        """Hold on to a trial for the diagnosis, unless there are enough of its like."""
        kept = self.failures if trial.flaw else self.passes
        if trial.decided and sum(other.symptom == trial.symptom for other in kept) < KEPT:
            kept.append(trial)

    def cases(self) -> Iterator[GuardCase]:
        """Small cases, and last of all large ones for as long as the code keeps up."""
        random, total = np.random.default_rng(self.budget.seed), self.budget.examples
        growing, degenerate = min(GROWING_CASES, total // 4), int(total * DEGENERATE_SHARE)
        small = self.guard.drawn(random)
        large = self._large_cases(random.spawn(1)[0], growing)
        allowed = filter(self.guard.admits, map(self.guard.restrictions.fitted, large))
        return islice(chain(islice(small, total - growing - degenerate), allowed, small), total)

    def _large_cases(self, random: Generator, growing: int) -> Iterator[GuardCase]:
        """One more action at a time, so that a right but exponential method never times out."""
        limits, reached = self.guard.restrictions, 0
        least, largest = max(SMALLEST_LARGE, limits.min_size), limits.max_size or LARGEST
        sizes = range(least, largest, 1 + largest // 30)
        rising = product(sizes, ("opposed", "generic"))
        for size, family in islice(chain(rising, repeat((largest, "generic"))), growing):
            if size < least or not (case := self.guard.large_case(random, size, family)):
                return
            yield case
            if self._was_slow():
                yield case  # it may have been a pause, as for garbage or a second compilation
                if self._was_slow():
                    break
            reached = size
        while reached >= max(least, min(CYCLING_SIZE, largest)):
            size = int(random.integers(max(least, reached * 7 // 10), reached + 1))
            if not (case := self.guard.large_case(random, size, "degenerate")):
                return
            yield case
            if self._was_slow() and self._latest.flaw is None:  # cycling is slow at any size
                reached -= 1

    def _was_slow(self) -> bool:
        """A declared size is reached however slow the calls are."""
        quick = min(QUICK_SECONDS, self.budget.timeout / 40)
        return not self.guard.restrictions.max_size and self._latest.call.seconds > quick
