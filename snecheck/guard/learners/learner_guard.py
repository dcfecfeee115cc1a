"""The guard of learners: one planning pass of least-squares value iteration."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import Any, ClassVar, Self

import numpy as np
from numpy.random import Generator

from snecheck.guard.guard_case import Array
from snecheck.guard.guards import Guard, UnsuitedError
from snecheck.guard.learners.conventions import Convention
from snecheck.guard.learners.hard_data import DataSizes, learner_case, random_play
from snecheck.guard.learners.learner_case import LearnerCase
from snecheck.guard.learners.learner_faults import (
    LEARNER_FAULTS,
    Variant,
    counting,
    learner_variants,
    repeated,
)
from snecheck.guard.learners.other_conventions import candidates
from snecheck.guard.learners.reference import Reference
from snecheck.guard.trials import Attempt, CannotJudge, Flaw, Suspect, Trial, numbers
from snecheck.verify.errors import InputError
from snecheck.verify.exact.arrays import nest
from snecheck.verify.exact.rationals import whole_number
from snecheck.verify.model.game import Game
from snecheck.verify.model.kinds import AnyGame

MAX_FOLLOWERS = 3
DENSE_DIMENSION = 4  # the most that drawn features have, unless they are one-hot
SAMPLES = 60  # answers that another convention must match before it is tried in full
OWN_GAME_DATA = ((0, 1), (1, 1 / 2), (4, 1 / 4), (16, 1), (40, 1 / 16))  # episodes and beta
MAX_REFITS = 4


@dataclass(frozen=True)
class LearnerGuard(Guard[LearnerCase]):
    name = "learner"
    faults: ClassVar[Mapping[str, str]] = LEARNER_FAULTS
    data: ClassVar = DataSizes((0, 1, 1, 2, 3, 4, 4, 8, 16, 16, 40, 300), steep_share=0.15)

    followers: int = 0
    convention: Convention = Convention()  # noqa: RUF009 (it is frozen)
    one_hot: bool = False
    max_dimension: int | None = None

    def __post_init__(self) -> None:
        followers = whole_number(self.followers, "followers", 0, MAX_FOLLOWERS)
        object.__setattr__(self, "followers", followers)
        self.require_two_players(1 + followers)
        if self.max_dimension is not None:
            dimension = whole_number(self.max_dimension, "max-dimension", 1)
            object.__setattr__(self, "max_dimension", dimension)
        if followers > 1 and self.restrictions.min_size > 2:
            raise InputError("min-size: at most 2 with several followers, who are slow to solve")

    @property
    def tabular(self) -> bool:
        return self.one_hot or not self.convention.ridge

    @property
    def parameters(self) -> tuple[str, ...]:
        return "features", "rewards", "steps", "beta"

    def arguments(self, case: LearnerCase) -> Sequence[Any]:
        return case.features, self.restrictions.signed(case.rewards), case.steps, case.beta

    def case_of_arguments(self, *arguments: Any) -> LearnerCase:
        features, rewards, steps, beta = arguments
        steps = steps.astype(np.int64).reshape(-1, rewards.shape[1], 2 + len(rewards))
        return LearnerCase(self.restrictions.signed(rewards), features, steps, float(beta))

    def case_of_game(self, game: AnyGame, saved: Mapping[str, Any]) -> LearnerCase:
        case = LearnerCase.of_game(game, saved)
        if (followers := len(case.actions) - 1) != self.followers:
            raise UnsuitedError(f"it needs --followers {followers}")
        return case

    def cases_of_game(self, game: AnyGame, random: Generator) -> list[LearnerCase]:
        blank = self.case_of_game(game, {"steps": [], "beta": 0})
        assert isinstance(game, Game)
        return [
            replace(blank, steps=random_play(game, episodes, random), beta=float(beta))
            for episodes, beta in OWN_GAME_DATA
        ]

    def draw(self, random: Generator) -> LearnerCase:
        return learner_case(
            random,
            self.restrictions,
            self.data,
            followers=self.followers,
            max_dimension=0 if self.tabular else self.max_dimension or DENSE_DIMENSION,
            stationary=self.convention.gram == "pooled",
        )

    def sizes(self, case: LearnerCase) -> tuple[int, ...]:
        return *case.actions, case.states

    def obstacle(self, case: LearnerCase) -> str | None:
        if self.tabular and case.dense:
            return "its features are not one-hot"
        if self.max_dimension and case.features.shape[2] > self.max_dimension:
            return f"it has more features than --max-dimension {self.max_dimension}"
        if self.convention.gram == "pooled" and (case.rewards != case.rewards[:, :1]).any():
            return "--gram pooled needs the same rewards at every step"
        if not case.beta and (self.convention.linear_bonus or self.convention.constant_bonus):
            return "libraries differ on whether a beta of 0 switches the other bonuses off"
        return super().obstacle(case)

    def admits(self, case: LearnerCase) -> bool:
        everyday = self.restrictions.payoffs or np.abs(case.rewards).max() <= 1
        return bool(everyday) and super().admits(case)

    def assumed(self) -> dict[str, Any]:
        convention = {
            name: value for name, value in vars(self.convention).items() if name != "bonus"
        }
        return {"followers": self.followers, **convention}

    def exact_q(self, case: LearnerCase, steps: Array) -> Any:
        tables = Reference(case, steps, self.convention).planning_pass()
        cells = [self.restrictions.sign * q for t in tables for row in t.entries for q in row]
        return nest(cells, case.rewards.shape[1:])

    def expected(self, case: LearnerCase) -> dict[str, Any]:
        return {"q": self.exact_q(case, case.steps)}

    def judge(self, case: LearnerCase, answer: Any, tolerance: float) -> None:
        Reference(case, case.steps, self.convention).judge(
            answer, tolerance, self.restrictions.sign
        )

    def telling_answers(self, trial: Trial) -> list[tuple[Array, Any]]:
        """The Qs by which to recognise a fault, each after its steps. The last has them all."""
        return [(trial.case.steps, trial.call.answer)]

    def imitates(self, variant: Variant, trial: Trial) -> bool:
        if trial.symptom not in (None, "q"):
            return False
        with suppress(Flaw, CannotJudge, InputError):
            for steps, q in self.telling_answers(trial):
                reference = variant(trial.case, steps, self.convention)
                reference.judge(q, trial.tolerance, self.restrictions.sign)
            return True
        return False

    def variants(self) -> Iterator[tuple[str, Variant]]:
        return learner_variants()

    def suspects(self, attempt: Attempt, failures: Sequence[Trial]) -> list[Suspect]:
        def keeps_earlier_calls(trial: Trial) -> bool:
            """Right the first time that it sees some data, and counting them again ever after."""
            refits = (partial(repeated, times=times) for times in range(2, MAX_REFITS + 1))
            again = (variant for counted in refits for variant in counting(counted))
            return trial.passed or any(self.imitates(variant, trial) for variant in again)

        imitated = [Suspect(fault, partial(self.imitates, v)) for fault, v in self.variants()]
        return [*imitated, Suspect("gram-counted-twice", keeps_earlier_calls)]

    def alternatives(self, attempt: Attempt) -> Iterator[Self]:
        def last_q(trial: Trial) -> Array:
            """NaN is near nothing."""
            shape = trial.case.rewards.shape[1:]
            if trial.decided and trial.symptom in (None, "q"):
                return self.restrictions.sign * numbers(self.telling_answers(trial)[-1][1], "Q")
            return np.full(shape, np.nan)

        # Cases for this convention suit every other.
        widest = replace(self.convention, gram="pooled", linear_bonus=Fraction(1))
        cases = replace(self, convention=widest).drawn(np.random.default_rng(0))
        samples = [t for t in map(attempt, islice(cases, SAMPLES)) if t.decided]
        if not samples:
            return
        answers = list(map(last_q, samples))
        for other in candidates(
            self.convention, self.followers, lambda c: last_q(attempt(c)), answers
        ):
            guard = replace(self, convention=other)
            if all(guard.imitates(Reference, trial) for trial in samples):
                yield guard
