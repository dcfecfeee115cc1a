"""Optimism (C.5) and the regret decomposition (C.8), on the tables that a run recorded."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import chain

from flint import fmpq

from snecheck.auditing.episodes import RecordedPlanner
from snecheck.auditing.records import (
    Mismatch,
    Record,
    nested_rationals,
    rationals,
    shown,
)
from snecheck.verify.errors import InputError
from snecheck.verify.exact.algebraic import fraction, rational
from snecheck.verify.exact.arrays import index_text, nest
from snecheck.verify.exact.tables import Table, Vector
from snecheck.verify.learners.decomposition import (
    Cells,
    Comparator,
    Decomposition,
    Parts,
    PlayerView,
    chances_of,
)
from snecheck.verify.learners.planner import Data
from snecheck.verify.learners.regression import Regression
from snecheck.verify.learners.regret import ExactSum
from snecheck.verify.solvers.stackelberg import solve_game, solve_stage

LARGEST_PART = 10**200  # of one episode's regret, as the parts are summed in floats


class Theory:
    """`is_papers` says that the tables are known to be those of the paper's learner."""

    def __init__(self, planner: RecordedPlanner, *, is_papers: bool) -> None:
        self.planner, self.game, self.is_papers = planner, planner.game, is_papers
        model = PlayerView.of(self.game)
        self.model = model._replace(
            rewards=nested_rationals(model.rewards), moves=nested_rationals(model.moves)
        )
        self.top_reward = max(fmpq(1), *chain(*planner.rewards))
        self.clipped_too_low = is_papers and self.top_reward > 1  # C.5 promises nothing then
        self.optimum = solve_game(self.game, planner.header.ties)
        policy = self.optimum.policy
        self.comparator = policy and Comparator.of(
            self.model, nested_rationals(chances_of(self.game, policy))
        )
        self.optimistic = self.excused = self.decomposed = 0  # counts of episodes
        self.parts = [0.0, 0.0, 0.0]  # each term is exact, then rounded
        self.earned: ExactSum | None = ExactSum()  # given up at the first float
        self._latest: tuple[Cells, Decomposition] | None = None

    def add(self, record: Record, data: Data, q: list[list[fmpq]]) -> None:
        played = self.planner.played
        probabilities = [[own.probabilities for own in step] for step in played]
        width = self.game.actions[0] * self.game.replies
        decomposition = Decomposition(
            self.model, [nest(step, (-1, width)) for step in q], probabilities
        )
        if not played:
            decomposition.values = [
                *map(self._suprema, range(len(q)), decomposition.q),
                [0] * self.game.states,
            ]
        if self.game.leader_controller and not self.clipped_too_low:
            self._check_optimism(decomposition, data, self.planner.room(record.exact))
        if played and self.comparator:
            self._decompose(decomposition, self.comparator, record)

    def _suprema(self, h: int, tables: Sequence[Sequence[fmpq]]) -> list[fmpq]:
        if not self.game.followers:
            return list(map(max, tables))
        values = []
        for stage, cells in zip(self.game.stages[h], tables):
            table = Table.of(nest(list(map(fraction, cells)), (-1, self.game.replies)))
            values.append(
                rational(solve_stage(stage.with_leader(table), self.planner.header.ties).lower)
            )
        return values

    def _check_optimism(self, decomposition: Decomposition, data: Data, room: fmpq) -> None:
        """A bound that fails where the regression is off by more than the bonus is bad luck."""
        planner, room, held = self.planner, 4 * room, True
        if not planner.played:  # then V is known only up to what its policy lost
            room += 2 * planner.horizon * rational(planner.header.slack(0) + planner.settings.eta)
        both_sides = self.is_papers and self.game.rewards_within_one()
        for h, regression in enumerate(data):
            clip, deltas = planner.horizon - 1 - h, list(chain(*decomposition.delta[h]))
            bonus = rationals(planner.bonus(regression))
            floors = [-2 * min(width, fmpq(clip)) - room for width in bonus]
            errors = None
            for i, delta in enumerate(deltas):
                cell = i // self.game.replies
                if delta <= room and (not both_sides or delta >= floors[cell]):
                    continue
                x, j = divmod(i, len(deltas) // self.game.states)
                q, reward = decomposition.q[h][x][j], self.model.rewards[h][x][j]
                if delta > 0 and q >= reward + clip * self.top_reward - room:
                    continue  # no policy can earn more, whatever the V after it says
                held, errors = False, errors or self._errors(h, regression, decomposition)
                if planner.header.beta is not None and errors[cell] <= bonus[cell]:
                    entry = f"q[{h}]{index_text(i, (self.game.states, *self.game.actions))}"
                    side = "below" if delta > 0 else "more than twice the bonus above"
                    message = f"is {shown(q)}, {side} r + PV = {shown(q + delta)}"
                    cause = "although the regression there is within the bonus (C.5)"
                    raise Mismatch("C.5", entry, f"{message}, {cause}", expected=q + delta, got=q)
        self.optimistic += held
        self.excused += not held

    def _errors(self, h: int, regression: Regression, decomposition: Decomposition) -> list[fmpq]:
        """|phi^T w - P V| by cell, for the recorded V: the event E says it is within the bonus."""
        planner = self.planner

        def misses(targets: Vector, exact_means: list[fmpq]) -> list[fmpq]:
            fit = rationals(regression.predict(planner.weights(regression, targets)))
            return [estimate - true for estimate, true in zip(fit, exact_means)]

        later = Vector.of([fraction(fmpq(value)) for value in decomposition.values[h + 1]])
        means = [mean for moves in self.game.moves[h] for mean in rationals(moves.times(later))]
        errors = misses(planner.targets(h, regression, later), means)
        if self.is_papers or self.game.followers:
            return list(map(abs, errors))
        # Another learner may regress the rewards too, and then has that error as well.
        rewards = planner.rewards[h]
        sums = Vector.of([sum(n) * fraction(r) for n, r in zip(regression.counts, rewards)])
        return [max(abs(e), abs(e + more)) for e, more in zip(errors, misses(sums, rewards))]

    def _decompose(
        self, decomposition: Decomposition, comparator: Comparator, record: Record
    ) -> None:
        if self._latest and self._latest[0] == decomposition.played:  # policies change seldom
            decomposition.true_values = self._latest[1].true_values
        self._latest = decomposition.played, decomposition
        parts = decomposition.parts(comparator, record.steps)
        earned = fmpq(decomposition.true_values[1][0][self.game.start])
        assert self.optimum.policy_value is not None
        regret, total = rational(self.optimum.policy_value) - earned, fmpq(sum(parts))
        if total != regret:
            message = f"its parts sum to {shown(total)}, not {shown(regret)} (C.8)"
            raise Mismatch("C.8", "regret", message, expected=regret, got=total)
        if max(map(abs, parts)) > LARGEST_PART:
            raise InputError(f"episode {record.episode}: the regret has a part beyond 1e200")
        self.decomposed += 1
        self.parts = [so_far + float(part) for so_far, part in zip(self.parts, parts)]
        if not record.exact:
            self.earned = None
        elif self.earned:
            self.earned.add(fraction(earned))

    def regret(self) -> tuple[Fraction | float, Parts]:
        """Against the supremum. The comparator's own shortfall counts as optimisation."""
        optimum, (optimisation, *others) = self.optimum, self.parts
        gap = self.decomposed * float(optimum.lower - (optimum.policy_value or 0))
        parts = Parts(optimisation + gap, *others)
        if self.earned and optimum.value is not None:
            return self.decomposed * optimum.value - self.earned.total(), parts
        return sum(parts), parts
