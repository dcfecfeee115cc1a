"""From draws to scores, within a count of evaluations: in floats where they can be trusted."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from hypothesis.errors import UnsatisfiedAssumption

from snecheck.verify.exact.steering import steering

from ..language.check_trials import CheckTrial
from ..language.snapshots import copied_input
from ..language.statements import Form
from ..strategies.strategy import Strategy
from .float_cases import Caches, in_floats
from .internals import Player
from .scores import Scores, measure
from .tapes import Draws, Fill, repeating

EXACT_COST = 3  # in evaluations, where floats cannot be used
ENTRIES_PER_EVALUATION = 1000  # a larger case counts as several
FIRST_AUDITS = 8
AUDIT_EVERY = 128
CLOSE_CALL_EVERY = 32
REMEMBERED_ENTRIES = 3  # so small a case is likely to come again


class Point(NamedTuple):
    draws: Draws
    scores: Scores


class Evaluator:
    """`scores.failing` of a point that it returns has always been decided exactly."""

    def __init__(
        self, trial: CheckTrial, strategy: Strategy[Any], refill: Fill, floats: bool
    ) -> None:
        self.trial, self.strategy, self.spent = trial, strategy, 0
        self.floats, self._shows_every_case = floats, not floats
        self.disagreements = 0
        self.settled: set[Form] = set()  # forms whose failures need no more confirming
        self._player = Player(refill)
        check = trial.check
        derived = [getattr(each, "function", None) for each in check.inputs.values()]
        self._caches = Caches(check.function, check.model and check.model[1], *derived)
        self.cost = max(part.cost for part in strategy.parts())
        self._float_runs = self._errors = self._audits = self._close_calls = 0
        self._remembered: dict[Any, Point] = {}

    def case(self, draws: Draws) -> Mapping[str, Any] | None:
        played = self._player.play(self.strategy, draws, repeating)
        return played[0] if played else None

    def draws(self, known: Draws, fill: Fill) -> Draws | None:
        """The draws of a case, which is not evaluated."""
        played = self._player.play(self.strategy, known, fill)
        return played[1] if played else None

    def judge(self, point: Point, drawn: bool = False) -> None:
        """Put a point on the record. Its case is made afresh, as a lemma may change its own."""
        case = self.case(point.draws)
        self._caches.after_floats()
        if case is not None:
            with suppress(UnsatisfiedAssumption):
                (self.trial.add_example if drawn else self.trial.judge)(case)

    def visit(self, known: Draws, fill: Fill = repeating, exactly: bool = False) -> Point | None:
        self.spent += self.cost
        if not (played := self._player.play(self.strategy, known, fill)):
            return None
        case, draws = played
        entries = sum([block.values.size for block in draws.values()])
        self.spent += entries // ENTRIES_PER_EVALUATION
        key = None
        if entries <= REMEMBERED_ENTRIES:
            key = self.strategy, exactly, *[(at, b.values.tobytes()) for at, b in draws.items()]
            if key in self._remembered:
                return self._remembered[key]
        try:
            guess = self._guess(case) if self.floats and not exactly else None
            trusted = guess is not None and not self._needs_confirming(guess)
            point = Point(draws, guess if guess and trusted else self._confirm(case, draws, guess))
        except UnsatisfiedAssumption:
            return None
        if key:
            self._remembered[key] = point
        return point

    def finish(self) -> None:
        self._caches.after_floats()

    def _guess(self, case: Any) -> Scores | None:
        self._float_runs += 1
        self._caches.before_floats()
        try:
            with steering():
                return measure(self.trial, in_floats(case))
        except UnsatisfiedAssumption:
            raise
        except Exception:  # the exact pass shows whether the lemma or the floats are at fault
            self._errors += 1
            self.floats = self._errors < 4 + self._float_runs / 3
            return None

    def _needs_confirming(self, guess: Scores) -> bool:
        self._close_calls += guess.close
        guess.failing -= self.settled
        return (
            bool(guess.failing)
            or self._audit_is_due()
            or (guess.close and (self._close_calls < 4 or not self._close_calls % CLOSE_CALL_EVERY))
        )

    def _audit_is_due(self) -> bool:
        return self._float_runs <= FIRST_AUDITS or not self._float_runs % AUDIT_EVERY

    def _confirm(self, case: Any, draws: Draws, guess: Scores | None) -> Scores:
        self._caches.after_floats()
        if guess is None:
            self.spent += (EXACT_COST - 1) * self.cost
        if self._shows_every_case:
            self.trial.judge(case)
        try:
            scores = measure(self.trial, copied_input(case))
        except Exception:
            self.judge(Point(draws, Scores()))  # which raises it again, or finds the case undecided
            return Scores()
        if guess is None:
            return scores
        agreed = guess.agrees_with(scores)
        self.disagreements += not agreed
        if self._audit_is_due():
            self._audits += 1 if agreed else -3
            self.floats &= self._audits > -6
        return scores
