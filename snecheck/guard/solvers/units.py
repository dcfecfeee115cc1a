"""Faults that show when a player's payoffs are given in other units."""

from collections.abc import Sequence

from snecheck.guard.trials import Attempt, Suspect, Trial

SCALE_FAULTS = {
    "follower-scale": "the answer depends on the units of the second player's payoffs",
    "leader-scale": "the answer depends on the units of the first player's payoffs",
}


def in_everyday_units(symptom: str | None, failures: Sequence[Trial]) -> list[Trial]:
    """The failures with this symptom that no scaling can have caused."""
    return [t for t in failures if t.symptom == symptom and not t.case.scaled]


def scale_suspects(attempt: Attempt, failures: Sequence[Trial]) -> tuple[Suspect, Suspect]:
    """Units are powers of two, so a change in the answer is never a matter of rounding."""

    def changes(trial: Trial, *players: int) -> bool:
        if any(trial.case.unit(player) == 1 for player in players):
            return False
        if trial.symptom == "value" and in_everyday_units("value", failures):
            return False  # any other quantity taken for the value changes with the units too
        other = attempt(trial.case.unscaled(*players))
        return other.decided and other.symptom != trial.symptom

    def follower_scale(trial: Trial) -> bool:
        return changes(trial, 1) or (changes(trial, 0, 1) and not changes(trial, 0))

    return (
        Suspect("follower-scale", follower_scale, shown=True),
        Suspect("leader-scale", lambda trial: changes(trial, 0), shown=True),
    )
