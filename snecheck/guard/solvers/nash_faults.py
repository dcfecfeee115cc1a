"""The known faults of Nash solvers, and how to tell each from its answers."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from snecheck.guard.solvers.commitment_cases import MarkovCase
from snecheck.guard.solvers.nash_facts import is_degenerate
from snecheck.guard.solvers.units import SCALE_FAULTS, scale_suspects
from snecheck.guard.trials import Attempt, Suspect, Trial

NASH_FAULTS = {
    "pivot-hang": "pivoting cycles or overflows, until it is stopped",
    "bad-vector": "a strategy holds NaN, has the wrong length or is not a distribution",
    **SCALE_FAULTS,
    "extreme-missing": "it claims every equilibrium and omits some, usually in degenerate games",
    "rounding-drops-support": "a rounding error, as in a zero that is -1e-16, rejects the support",
    "vertex-none": "ties give a vertex extra labels, and then nothing is found",
    "trivial-game-raises": "one action, or equal payoffs, break it",
}
NUDGES = 8
CYCLING_SECONDS, CYCLING_SLOWDOWN = 0.02, 50  # how a call that ran into its iteration limit shows


def nash_suspects(attempt: Attempt, failures: Sequence[Trial]) -> list[Suspect]:
    def nudged(trial: Trial) -> Iterator[Trial]:
        return (attempt(trial.case.nudged(seed)) for seed in range(NUDGES))

    def found_when_nudged(trial: Trial) -> bool:
        return any(other.passed or other.symptom == "missing" for other in nudged(trial))

    def cycles(trial: Trial) -> bool:
        """It hangs, or gives up after far more work than it needs once the ties are broken."""
        if trial.symptom == "hung":
            return True
        case = trial.case
        if trial.call.seconds < CYCLING_SECONDS or case.scaled or not is_degenerate(case):
            return False
        quick = trial.call.seconds / CYCLING_SLOWDOWN
        return any(other.passed and other.call.seconds < quick for other in nudged(trial))

    def rounding(trial: Trial) -> bool:
        """Exact arithmetic would take the same steps on a nondegenerate game and on one near it."""
        return (
            trial.symptom == "none" and not is_degenerate(trial.case) and found_when_nudged(trial)
        )

    @cache
    def none_without_ties(case: MarkovCase) -> bool:
        """In everyday units, so that scaling is not the cause."""
        return not is_degenerate(case) and attempt(case.unscaled(0, 1)).symptom == "none"

    def vertex_none(trial: Trial) -> bool:
        return (
            trial.symptom == "none"
            and is_degenerate(trial.case)
            and not any(none_without_ties(t.case) for t in failures if t.symptom == "none")
            and found_when_nudged(trial)
        )

    def trivial(trial: Trial) -> bool:
        flat = min(map(np.ptp, trial.case.matrices)) == 0 or min(trial.case.actions) == 1
        return trial.passed or (trial.call.status == "raised" and bool(flat))

    return [
        Suspect("pivot-hang", cycles, shown=True),
        Suspect("bad-vector", lambda t: t.symptom in ("shape", "nan", "distribution"), shown=True),
        *scale_suspects(attempt, failures),
        Suspect("extreme-missing", lambda t: t.symptom == "missing", shown=True),
        Suspect("rounding-drops-support", rounding, shown=True),
        Suspect("vertex-none", vertex_none, shown=True),
        Suspect("trivial-game-raises", trivial),
    ]
