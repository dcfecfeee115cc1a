"""Looking for a counterexample to one check: a directed search, and Hypothesis's examples."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from hypothesis import strategies as st

from snecheck.verify.model.kinds import AnyGame

from ..language.check_trials import CheckTrial
from ..language.hypotheses import Inapplicable
from ..language.statements import Form
from ..strategies.markov_games import Games
from ..strategies.named_inputs import Inputs
from ..strategies.ranges import Interval, Sizes
from ..strategies.strategy import Fixed, OutsideDomainError, Strategy, outside
from .evaluating import Evaluator
from .examples import scratch_storage, within_hypothesis
from .hunting import Hunt
from .internals import without_local_constants
from .moves import Chance
from .neighbours import stretched
from .rates import ladder
from .sampling import Sampler
from .tapes import Draws

DEFAULT_EFFORT = 8000
SURVEY = 40  # evaluations
STRETCHES = 8  # ways to start a larger size from the worst case of a smaller one
ATTEMPTS_PER_EXAMPLE = 10
MAX_MISSES = 40  # on a given game, which may never meet the hypotheses


def search(
    trial: CheckTrial,
    *,
    examples: int,
    evaluations: int,
    seed: str,
    game: AnyGame | None,
    floats: bool,
) -> None:
    """Put what is found on the trial's record. It depends on the arguments and nothing else.

    Raises `Inapplicable` if a game is given and the check is not about it.
    """
    strategy = trial.check.strategy if game is None else _on_game(trial, game)
    with scratch_storage(), without_local_constants():
        run = _Search(trial, strategy, seed, floats and evaluations > 0)
        if game is not None:  # time may run out on a large game, and the examples matter more
            run.sample(min(examples, MAX_MISSES), MAX_MISSES)
            if not trial.valid:
                return
            run.sample(examples, ATTEMPTS_PER_EXAMPLE * examples)
        if evaluations:
            within_hypothesis(lambda _: run.climb(evaluations))
        if game is None:
            run.sample(examples, (2 if run.hunt.valid else ATTEMPTS_PER_EXAMPLE) * examples)
        if trial.valid < examples and run.hunt.valid and run.hunt.open_forms:
            within_hypothesis(lambda _: run.top_up(examples))


def _on_game(trial: CheckTrial, game: AnyGame) -> Inputs:
    check = trial.check
    domain_is_known = any(isinstance(part, Games) for part in check.strategy.parts())
    if check.over_games and check.whole_case and not domain_is_known:
        return Inputs({check.whole_case: check.over_games(st.just(game))})
    try:
        return check.strategy.given(game, untested=trial.claim.unbounded_inputs(check))
    except OutsideDomainError as lacking:
        raise Inapplicable(str(lacking)) from None


class _Search:
    def __init__(self, trial: CheckTrial, strategy: Inputs, seed: str, floats: bool) -> None:
        self.trial, self.strategy, self.seed = trial, strategy, seed
        chance = Chance(seed)
        self.evaluator = Evaluator(
            trial, strategy, lambda shape, grid, _: chance.styled(shape, grid, "uniform"), floats
        )
        self.hunt = Hunt(self.evaluator, chance)

    def sample(self, examples: int, attempts: int) -> None:
        if examples:
            Sampler(self.trial, self.strategy, self._simplify).run(examples, attempts, self.seed)

    def _simplify(self, draws: Draws, form: Form) -> bool:
        if not all(
            isinstance(each, Strategy)
            for part in self.strategy.parts()
            for each in part.arguments.values()
        ):
            return False
        point = self.evaluator.visit(draws, exactly=True)
        if point is None or form not in point.scores.failing:
            return False
        self.hunt.shrink(point, form)
        return True

    def climb(self, evaluations: int) -> None:
        hunt, evaluator = self.hunt, self.evaluator
        evaluator.settled |= {form for form in self.trial.hunted if self.trial.refuted(form)}
        try:
            with np.errstate(all="ignore"):
                hunt.survey(min(evaluations, SURVEY))
                if hunt.grows in self.strategy.drawn:
                    self._climb_rungs(dict(self._rungs(str(hunt.grows))), evaluations)
                else:
                    hunt.run(evaluations - evaluator.spent)
                    hunt.record_sharpest(simplify=evaluations >= DEFAULT_EFFORT // 4)
        finally:
            evaluator.finish()

    def _climb_rungs(self, rungs: dict[Any, Strategy[Any]], evaluations: int) -> None:
        """Up, down and up again, so that what is learnt at one size reaches the others."""
        hunt, values = self.hunt, list(rungs)
        route, earlier = [*values, *values[-2::-1], *values[1:]], 0
        peaks: dict[Any, list[Draws]] = {}
        for value in route:
            starts = peaks.get(value, []) + [
                {**peak, **stretched(peak, int(earlier), int(value), at)}
                for peak in peaks.get(earlier, [])
                for at in range(0, int(earlier), 1 + int(earlier) // STRETCHES) or [0]
            ]
            self.evaluator.strategy = rungs[value]
            hunt.forget()
            hunt.run(evaluations // len(route), starts)
            hunt.record_sharpest(simplify=False)
            peaks[value], earlier = list(hunt.peaks()), value

    def _rungs(self, name: str) -> Iterator[tuple[Any, Strategy[Any]]]:
        """The strategy with the growing input held at each of a few values."""
        own = self.strategy.arguments[name]
        if isinstance(own, Interval) and all(
            isinstance(end, Fixed) for end in own.arguments.values()
        ):
            steps = ladder(Fraction(own.low), Fraction(own.high))
            values = [round(x) if isinstance(own, Sizes) else x for x in steps]
            for value in dict.fromkeys(values):
                if not outside(own, value):
                    yield value, self.strategy.with_arguments(**{name: Fixed(value)})
            return
        fills = (self.hunt.climber.fresh(sizes) for sizes in ("any", "large", "small") * 40)
        drawn = (self.evaluator.draws({}, fill) for fill in fills)
        cases = (self.evaluator.case(draws) for draws in drawn if draws is not None)
        if seen := [case[name] for case in cases if case]:
            steps = ladder(Fraction(min(seen)), Fraction(max(seen)))
            for value in dict.fromkeys(min(seen, key=lambda x: abs(x - step)) for step in steps):
                held = self.strategy.with_arguments(**{name: Fixed(value)})
                yield value, held.filter(lambda case: not outside(self.strategy, case))  # type: ignore[misc]

    def top_up(self, examples: int) -> None:
        """Where the hypotheses seldom hold, count cases that the search climbed to."""
        points, self.evaluator.strategy = self.hunt.valid, self.strategy
        for point in self.hunt.chance.sample(points, min(len(points), 2 * examples)):
            if self.trial.valid >= examples or not self.hunt.open_forms:
                break
            self.hunt.judge(point, drawn=True)
