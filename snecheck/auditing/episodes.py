"""Recompute each recorded episode from the steps before it, and compare."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import chain, repeat
from operator import add, sub
from typing import NamedTuple

from flint import fmpq

from snecheck.auditing.records import (
    Header,
    Mismatch,
    Record,
    Rows,
    rationals,
    shown,
)
from snecheck.guard.solvers.margins import MARGIN, least_depth
from snecheck.verify.exact.algebraic import rational
from snecheck.verify.exact.arrays import index_text
from snecheck.verify.exact.rationals import exact
from snecheck.verify.exact.tables import Vector
from snecheck.verify.learners.choices import Choice, choice_of
from snecheck.verify.learners.planner import Data, Plan, Planner
from snecheck.verify.learners.regression import Regression
from snecheck.verify.learners.settings import Settings
from snecheck.verify.model.dynamics import mix_of
from snecheck.verify.model.stages import DEFAULT_WITHIN, Profile, payoff, pure
from snecheck.verify.solvers.replies import reply

FLOAT_TOLERANCE = Fraction(1, 10**6)
UNDECLARED_ROUNDING = Fraction(1, 10**9)  # exact numbers, but who knows how the bonus was rounded


class Played(NamedTuple):
    """A recorded profile for one stage."""

    choice: Choice
    probabilities: list[fmpq]  # by joint action


class RecordedPlanner(Planner):
    """The paper's pass, but taking each stage's profile from the record where there is one."""

    def __init__(self, header: Header, tolerance: Fraction | None) -> None:
        game = header.game
        # With one follower, eta = 0 makes the planner's own choices reach the exact supremum.
        eta = DEFAULT_WITHIN if game.followers > 1 else Fraction(0)
        bits = 32 if header.precision is None else header.precision
        beta = header.beta or Fraction(0)
        super().__init__(
            game, Settings(beta, eta=eta, ties=header.ties, ridge=header.ridge, bits=bits)
        )
        self.header, self.tolerance = header, tolerance
        self.rewards = [
            [rational(r) for stage in step for r in chain(*stage.payoffs[0].entries)]
            for step in game.stages
        ]
        self.played: list[list[Played]] = []  # [h][x], if the episode has a policy
        self._played = lru_cache(maxsize=4096)(self._read_profile)
        self._require_reply = lru_cache(maxsize=4096)(self._check_reply)
        self.room = lru_cache(self._room)
        self._allowed_loss = lru_cache(maxsize=4096)(self._loss)

    def _room(self, exact_numbers: bool) -> fmpq:
        """The tolerance times the range of Q."""
        rounding = UNDECLARED_ROUNDING if self.header.precision is None else 0
        default = rounding if exact_numbers else FLOAT_TOLERANCE
        return rational(2 * self.horizon * (default if self.tolerance is None else self.tolerance))

    def _read_profile(self, h: int, x: int, rows: Rows) -> Played:
        mixes, slack = [], max(self.tolerance or FLOAT_TOLERANCE, FLOAT_TOLERANCE)
        for player, row in enumerate(rows):
            weights: list[Fraction] = list(map(exact, row))
            allowed = min(slack * len(row), Fraction(1, 2))
            if min(weights) < -slack or not 1 - allowed <= sum(weights) <= 1 + allowed:
                raise Mismatch("policy", f"policy[{player}][{h}][{x}]", "is not a distribution")
            whole, _ = Vector.of([weight * (weight > 0) for weight in weights])
            mixes.append(mix_of(whole))
        choice = choice_of(self.game, h, x, tuple(mixes), Fraction(0))
        return Played(choice, rationals(choice.joint))

    def load(self, record: Record) -> None:
        """Take up an episode's policy, and check that its steps could have come from it."""
        game, policy, state = self.game, record.policy, self.game.start
        self.played = [
            [self._played(h, x, rows) for x, rows in enumerate(step)]
            for h, step in enumerate(policy)
        ]
        for h, (x, a, b, following) in enumerate(record.steps):
            problem = None
            if x != state:
                problem = f"is in state {x}, but should be in state {state}"
            elif self.played and not self.played[h][x].probabilities[a * game.replies + b]:
                problem = "plays an action that the recorded policy never plays"
            elif (
                h + 1 < self.horizon
                and not game.moves[h][x].integers[0][game.move_row(a, b)][following]
            ):
                problem = f"moves to state {following}, which has probability 0"
            if problem:
                raise Mismatch("steps", f"steps[{h}]", problem)
            state = following

    def choose(self, h: int, net_g: Vector) -> Sequence[Choice]:
        if self.played:
            return [played.choice for played in self.played[h]]
        return super().choose(h, net_g)

    def verify(self, record: Record, data: Data) -> list[list[fmpq]]:
        """Check from the last step to the first, the order in which errors spread. Returns Q."""
        plan, room, tables = self.plan(data), self.room(record.exact), []
        for h in reversed(range(self.horizon)):
            g = chain.from_iterable(map(repeat, rationals(plan[h].g), repeat(self.game.replies)))
            tables.append(list(map(add, self.rewards[h], g)))
            if record.weights:
                due = rationals(plan[h].weights)
                self._compare("weights", record.weights, due, (self.game.dimension,), plan, h, room)
            if record.q:
                shape = self.game.states, *self.game.actions
                self._compare("q", record.q, tables[-1], shape, plan, h, room)
            if record.policy:
                self._verify_policy(record.policy[h], record.exact, plan, h)
            elif not self.game.followers:
                x, a, _, _ = record.steps[h]
                row = tables[-1][x * self.actions : (x + 1) * self.actions]
                lost = max(row) - row[a] - room - rational(self.header.slack(h))
                if lost > 0 and lost > 2 * self._uncertainty(plan, h, room):
                    message = f"action {a} is worth {shown(row[a])}, but the best {shown(max(row))}"
                    raise Mismatch("steps", f"steps[{h}]", message, expected=max(row), got=row[a])
        return tables[::-1]

    def _compare(
        self,
        name: str,
        recorded: list[fmpq],
        due: list[fmpq],
        shape: tuple[int, ...],
        plan: Plan,
        h: int,
        room: fmpq,
    ) -> None:
        got = recorded[h * len(due) : (h + 1) * len(due)]
        if got == due:
            return
        misses = list(map(abs, map(sub, got, due)))
        if max(misses) <= room or max(misses) <= (room := room + self._uncertainty(plan, h, room)):
            return
        i = next(i for i, miss in enumerate(misses) if miss > room)
        message = f"is {shown(got[i])}, but the earlier episodes give {shown(due[i])}"
        entry = f"{name}[{h}]{index_text(i, shape)}"
        raise Mismatch(name, entry, message, expected=due[i], got=got[i])

    def _uncertainty(self, plan: Plan, h: int, room: fmpq) -> fmpq:
        """How far a right step h may be from ours, if the later policies were not recorded."""
        uncertainty = fmpq(0)
        if not self.played:
            for later in reversed(range(h + 1, self.horizon)):
                uncertainty += self._allowed_loss(later, room)
                uncertainty *= self._gain(plan[later - 1].regression) if self.game.linear else 1
        return uncertainty

    def _gain(self, regression: Regression) -> fmpq:
        """The most that a weight or a prediction moves when each target moves by at most 1."""

        def responses() -> Iterator[list[fmpq]]:
            for cell, counts in enumerate(regression.counts):
                push = [sum(counts) * (other == cell) for other in range(len(regression.counts))]
                weights = self.weights(regression, Vector(push, 1))
                yield [
                    *map(abs, rationals(weights)),
                    *map(abs, rationals(regression.predict(weights))),
                ]

        return max(sum(column, fmpq(0)) for column in zip(*responses()))

    def _loss(self, h: int, room: fmpq) -> fmpq:
        """What a right policy may lose in one stage: as declared, or else to a safety margin."""
        loss = rational(self.header.slack(h) + self.settings.eta)
        if self.header.eta is None:
            loss += max(room, self.room(False)) * self._margin_costs[h]
        return loss

    @cached_property
    def _margin_costs(self) -> list[int]:
        """By step, the tolerances that a pessimistic solver may lose by keeping off ties."""
        if self.game.followers != 1 or self.header.ties == "optimistic":
            return [1 if self.game.followers < 2 else MARGIN] * self.horizon
        every = [range(self.game.replies)]
        thinnest = (
            min(least_depth(stage.payoffs[1:], every) for stage in step)
            for step in self.game.stages
        )
        return [int(MARGIN / max(0.01, room)) for room in thinnest]

    def _verify_policy(self, profiles: Sequence[Rows], exactly: bool, plan: Plan, h: int) -> None:
        step, room = plan[h], self.room(exactly)
        suprema = rationals(self.values(best := super().choose(h, step.g), step.g))
        for x, (value, supremum) in enumerate(zip(rationals(step.values), suprema)):
            self._require_reply(h, x, profiles[x], exactly)
            if abs(supremum - value) <= room:
                continue
            if value > supremum + room + rational(best[x].shortfall):
                message = "counts on a response that the followers can refuse"
            elif value < supremum - room - self._allowed_loss(h, room):
                message = "is not the best commitment for Q"
            else:
                continue
            message += f": it is worth {shown(value)}, and the supremum is {shown(supremum)}"
            raise Mismatch("policy", f"policy[0][{h}][{x}]", message, expected=supremum, got=value)

    def _check_reply(self, h: int, x: int, rows: Rows, exactly: bool) -> None:
        """Floats may fall on either side of a tie, so only exact numbers meet the tie rule here."""
        stage, profile = self.game.stages[h][x], self._played(h, x, rows).choice.profile
        for player, table in enumerate(stage.payoffs[1:], 1):
            entries = list(chain(*table.entries))
            allowed = self.room(exactly) * rational(max(entries) - min(entries))
            best = max(payoff(table, other) for other in _deviations(profile, player))
            if (gain := rational(best - payoff(table, profile))) > allowed:
                message = f"is not a best response: the follower can gain {shown(gain)}"
                raise Mismatch("policy", f"policy[{player}][{h}][{x}]", message)
        if exactly and len(rows) > 1:
            ruled = (profile[0], *reply(stage, profile[0], self.header.ties))
            got, due = (rational(payoff(stage.payoffs[0], p)) for p in (profile, ruled))
            if abs(got - due) > self.room(exactly):
                message = (
                    f"pays the leader {shown(got)}, but {self.header.ties} ties pay {shown(due)}"
                )
                raise Mismatch("policy", f"policy[1][{h}][{x}]", message, expected=due, got=got)


def _deviations(profile: Profile, player: int) -> Iterator[Profile]:
    count = len(profile[player])
    return ((*profile[:player], pure(b, count), *profile[player + 1 :]) for b in range(count))
