"""The planning pass of Algorithms 1 to 3. Steps count from 0, so the clip at h is H - 1 - h.

Each line of the algorithm is one method, so that a faulty variant or another convention
overrides just that line.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from math import isqrt, lcm
from operator import mul
from typing import NamedTuple

from ..exact.tables import Table, Vector, products
from ..model.game import Game
from ..model.policies import Policy, Step, policy_of, step_back
from ..model.stages import Ties
from .choices import Choice, Chooser, chooser, chosen
from .nets import Net
from .regression import Regression, no_data
from .settings import Settings
from .watch import Watch

Data = tuple[Regression, ...]  # [h]


class StepPlan(NamedTuple):
    """One step of a plan. Vectors are by cell xA + a, except `weights` and those by state."""

    regression: Regression
    later: Vector  # V at step h + 1, by state
    weights: Vector
    fit: Vector  # phi^T w
    bonus: Vector  # Gamma
    g: Vector  # Q - r
    net_g: Vector  # what the stage games were solved for
    choices: Sequence[Choice]  # by state
    values: Vector  # V, by state


Plan = Sequence[StepPlan]  # [h]


def all_choosers(
    game: Game, ties: Ties, eta: Fraction, watch: Watch | None = None
) -> list[list[Chooser]]:
    """The stage solvers [h][x], which are most of a run's set-up."""
    watch, states = watch or Watch(), range(game.states)
    return [
        [chooser(game, h, x, ties, eta, watch.deadline) for x in watch.over(states)]
        for h in range(game.horizon)
    ]


shared_choosers = lru_cache(maxsize=2)(all_choosers)  # for many planners on one small game


class Planner:
    def __init__(self, game: Game, settings: Settings, net: Net | None = None) -> None:
        self.game, self.settings, self.net = game, settings, net
        self.horizon, self.actions, self.sign = game.horizon, game.actions[0], settings.sign
        square = settings.beta**2 * 4**settings.bits
        self._beta_squared = square.numerator, square.denominator

    @cached_property
    def choosers(self) -> list[list[Chooser]]:
        return all_choosers(self.game, self.settings.ties, self.settings.eta)

    def no_data(self) -> Data:
        return (no_data(self.game, self.settings.ridge),) * self.horizon

    def observe(self, data: Data, steps: Sequence[Step]) -> Data:
        """The data with one more trajectory."""
        count = self.actions
        return tuple([r.after(x * count + a, to) for r, (x, a, _, to) in zip(data, steps)])

    def tallied(self, visits: Iterable[tuple[tuple[int, int, int, int], int]]) -> Data:
        """The data holding each ((h, x, a, x'), count)."""
        data = list(self.no_data())
        counts = [list(map(list, regression.counts)) for regression in data]
        for (h, x, a, following), times in visits:
            counts[h][x * self.actions + a][following] += times
        for h, rows in enumerate(counts):
            for cell, row in enumerate(rows):
                if any(row):  # Lambda does not depend on x', so one update serves them all
                    data[h] = data[h].after(cell, 0, sum(row))
            data[h] = data[h]._replace(counts=tuple(map(tuple, rows)))
        return tuple(data)

    def plan(self, data: Data) -> Plan:
        steps: list[StepPlan] = []
        later = Vector([0] * self.game.states, 1)
        for h in reversed(range(self.horizon)):
            steps.append(self.plan_step(h, data[h], later))
            later = steps[-1].values
        return steps[::-1]

    def plan_step(self, h: int, regression: Regression, later: Vector) -> StepPlan:
        weights = self.weights(regression, self.targets(h, regression, later))
        fit, bonus = regression.predict(weights), self.bonus(regression)
        g = net_g = self.clip(h, self.estimate(fit, bonus))
        if self.net and h < self.horizon - 1:
            net_g = self.clip(h, self.net(h, regression, weights, g))
        choices = self.choose(h, net_g)
        values = self.values(choices, g)
        return StepPlan(regression, later, weights, fit, bonus, g, net_g, choices, values)

    def targets(self, h: int, regression: Regression, later: Vector) -> Vector:
        """The sum of V(x') over each cell's visits."""
        return Vector(products(regression.counts, later.numerators), later.scale)

    def weights(self, regression: Regression, targets: Vector) -> Vector:
        return regression.solve(regression.moment(targets))

    def bonus(self, regression: Regression) -> Vector:
        """beta * sqrt(u), rounded up."""
        top, bottom = self._beta_squared
        rounded = [
            isqrt((top * n - 1) // (bottom * d)) + 1 if n and top else 0
            for n, d in regression.leverages()
        ]
        return Vector(rounded, 1 << self.settings.bits)

    def estimate(self, fit: Vector, bonus: Vector) -> Vector:
        up, signed = bonus.scale, self.sign * fit.scale
        sums = [up * f + signed * b for f, b in zip(fit.numerators, bonus.numerators)]
        return Vector(sums, up * fit.scale)

    def limits(self, h: int) -> tuple[int, int]:
        return h + 1 - self.horizon, self.horizon - 1 - h

    def clip(self, h: int, g: Vector) -> Vector:
        low, high = self.limits(h)
        scale = g.scale if low < high else 1  # a constant needs no denominator
        low, high = low * scale, high * scale
        return Vector([low if n < low else high if n > high else n for n in g.numerators], scale)

    def choose(self, h: int, net_g: Vector) -> Sequence[Choice]:
        return chosen(self.choosers[h], net_g)

    def values(self, choices: Sequence[Choice], g: Vector) -> Vector:
        """V(x) = <r + g, pi x nu>."""
        cells, common = iter(g.numerators), lcm(*[choice.scale for choice in choices])
        means = [
            (c.reward * g.scale + sum(map(mul, c.mix, cells))) * (common // c.scale)
            for c in choices
        ]
        return Vector(means, common * g.scale)


class LeanPlanner(Planner):
    """The same Q and policies, sooner: the last step has g = 0, so its data are not kept."""

    _last: StepPlan | None = None

    def observe(self, data: Data, steps: Sequence[Step]) -> Data:
        return (*super().observe(data[:-1], steps), data[-1])

    def plan_step(self, h: int, regression: Regression, later: Vector) -> StepPlan:
        if h < self.horizon - 1:
            return super().plan_step(h, regression, later)
        self._last = self._last or super().plan_step(h, regression, later)
        return self._last


def policy_of_plan(plan: Plan) -> Policy:
    return policy_of([[choice.profile for choice in step.choices] for step in plan])


def q_tables(game: Game, plan: Plan, player: int = 0) -> list[list[Table]]:
    """r + g as [h][x] tables: for the leader, its Q."""
    count = game.actions[0]
    return [
        [
            stage.payoffs[player].plus(Vector(g.numerators[x * count : (x + 1) * count], g.scale))
            for x, stage in enumerate(stages)
        ]
        for stages, g in zip(game.stages, (step.g for step in plan))
    ]


def true_value(game: Game, plan: Plan) -> Fraction:
    """What the plan's policies really earn the leader from the start."""
    values = Vector([0] * game.states, 1)
    for step in reversed(plan):
        values = step_back([choice.outcome for choice in step.choices], values)
    return Fraction(values.numerators[game.start], values.scale)


def shortfall(plan: Plan) -> Fraction:
    """The eta that the plan's stage solutions are known to meet."""
    return max(choice.shortfall for step in plan for choice in step.choices)
