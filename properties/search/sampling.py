"""The examples: cases that Hypothesis generates, each judged exactly and counted."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from hypothesis.errors import Flaky

from ..language.check_trials import CheckTrial
from ..language.statements import FORMS, Form
from ..strategies.raw_draws import Axis, Grid, Integers
from ..strategies.strategy import AnyStrategy, Drawn, HypothesisSource, Strategy
from .examples import Enough, explore, scratch_storage
from .internals import without_local_constants
from .tapes import Block, Draws, Key

MAX_ROUNDS = 12
MIN_ROUND = 20
SHRINKING_CALLS = 2000


def sample(strategy: AnyStrategy, examples: int, seed: str) -> list[Any]:
    """Some values of a strategy, the same whatever ran before, with no file left behind."""
    drawn: list[Any] = []
    with scratch_storage(), without_local_constants():
        explore(strategy, drawn.append, examples, seed)
    return drawn


class _Recorder(HypothesisSource):
    """Keeps the draws of our own strategies as a tape would, so that they can be rounded."""

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.draws: dict[Key, Block] = {}
        self._path: Key = ()

    def draw(self, name: str, strategy: AnyStrategy) -> Any:
        return self._under((*self._path, name), name, strategy)

    def draw_input(self, name: str, strategy: AnyStrategy) -> Any:
        return self._under((name,), name, strategy)

    def _under(self, path: Key, name: str, strategy: AnyStrategy) -> Any:
        outer, self._path = self._path, path
        try:
            return super().draw(name, strategy)
        finally:
            self._path = outer

    def integer(self, name: str, grid: Grid) -> int:
        return self._kept(name, (), grid, super().integer(name, grid))

    def integers(self, name: str, axes: Sequence[Axis], grid: Grid) -> Integers:
        return self._kept(name, axes, grid, super().integers(name, axes, grid))

    def _kept(self, name: str, axes: Sequence[Axis], grid: Grid, drawn: Drawn) -> Drawn:
        names = tuple([axis for axis, _ in axes])
        self.draws[*self._path, name, len(axes)] = Block(np.array(drawn, dtype=float), names, grid)
        return drawn


class _Recorded(Strategy[tuple[Any, Draws]]):
    def __init__(self, strategy: Strategy[Any]) -> None:
        super().__init__()
        self.strategy = strategy

    def do_draw(self, data: Any) -> tuple[Any, Draws]:
        source = _Recorder(data)
        return self.strategy.build(source), source.draws


class _RefutedError(Exception):
    pass


class Sampler:
    """`simplify` shrinks a counterexample from its draws. If it cannot, Hypothesis does."""

    def __init__(
        self, trial: CheckTrial, strategy: Strategy[Any], simplify: Callable[[Draws, Form], bool]
    ) -> None:
        self._trial, self._strategy, self._simplify = trial, _Recorded(strategy), simplify
        self._shrinking: Form | None = None
        self._calls = 0

    def run(self, examples: int, attempts: int, seed: str) -> None:
        """Draw until that many distinct cases have met the hypotheses, or the attempts run out."""
        self._examples, self._attempts = examples, attempts
        for turn in range(MAX_ROUNDS):
            if self._finished():
                break
            known, self._shrinking = self._counted(), None
            size = max(MIN_ROUND, 2 * (examples - self._trial.valid))
            with suppress(_RefutedError, Flaky):
                explore(self._strategy, self._test, size, f"{seed} {turn}", shrink=True)
            if self._counted() == known:
                break  # the domain is used up

    def _counted(self) -> int:
        tally = self._trial.tallies[self._trial.hunted[-1]]
        return tally.cases + tally.unmet.total()

    def _finished(self) -> bool:
        trial = self._trial
        attempts = self._attempts if trial.valid else min(self._attempts, 2 * self._examples)
        done = trial.valid >= self._examples or self._counted() >= attempts
        return done or all(map(trial.refuted, trial.hunted))

    def _test(self, drawn: tuple[Any, Draws]) -> None:
        (case, draws), trial = drawn, self._trial
        if self._shrinking:
            self._calls += 1
            outcome = trial.judge(case).forms.get(self._shrinking)
            if self._calls > SHRINKING_CALLS:
                raise Enough
            if outcome and outcome.failing:
                self._refute(self._shrinking, case)
            return
        earlier = [form for form in FORMS if form in trial.tallies and trial.refuted(form)]
        trial.add_example(case)
        for form in trial.hunted:
            if trial.refuted(form) and form not in earlier and not self._simplify(draws, form):
                self._shrinking, self._calls = form, 0
                self._refute(form, case)
        if self._finished():
            raise Enough

    def _refute(self, form: Form, case: Any) -> None:
        self._trial.keep(form, case)  # Hypothesis runs its smallest failure last
        raise _RefutedError
