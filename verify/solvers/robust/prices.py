"""The robust value as a function of one number: the price of a unit of the follower's regret.

By LP duality the robust value is the maximum, over prices, of V(price) - price * slack. V comes
from backward induction. A stage is worth the best, over the follower's actions i ("anchors"), of
the zero-sum game with the entries L[a][j] + price * (F[a][i] - F[a][j]) + P V[a].
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import NamedTuple

from ...exact.rationals import Exact
from ...exact.tables import Table, Vector, products
from ...model.game import Game
from ...model.policies import PlayerPolicy, occupancies, uniform_policy
from ...model.stages import Stage
from ..one_follower.best_first import maximise

LONG_BITS = 200


class Saddle(NamedTuple):
    """A solved zero-sum game, and the rows and columns of its optimal basis."""

    value: Fraction
    leader: Vector
    follower: Vector
    rows: list[int]
    columns: list[int]


def saddle(table: Table, deadline: float | None) -> Saddle:
    rows, scale = table.integers
    program = maximise(list(zip(*rows)), deadline=deadline)
    point, weights = program.point, program.multipliers().objectives
    return Saddle(
        Fraction(program.bound, program.determinant * scale),
        Vector([point.get(a, 0) for a in range(len(rows))], program.determinant),
        Vector([weights.get(b, 0) for b in range(len(rows[0]))], sum(weights.values())),
        list(point),
        [c for label in program.labels if (c := label - program.first_surplus) >= 0],
    )


def priced(stage: Stage, anchor: int, price: Fraction) -> Table:
    (pays, pays_scale), (own, own_scale) = (table.integers for table in stage.payoffs)
    rate = price * pays_scale / own_scale
    up, down = rate.numerator, rate.denominator
    rows = tuple(
        tuple([down * n + up * (row[anchor] - m) for n, m in zip(leader_row, row)])
        for leader_row, row in zip(pays, own)
    )
    return Table(rows, down * pays_scale)


class Reply(NamedTuple):
    """A mixed reply, by what it pays each player. It bounds every anchor's game at every price."""

    leader: Vector  # by the leader's action
    follower: Vector


class Probe(NamedTuple):
    """V at one price or barely more, a leader's policy for it, and replies that hold it down."""

    price: Fraction
    value: Fraction
    leader: PlayerPolicy
    held: dict[tuple[int, int], dict[int, Reply]]  # [h, x][anchor]


@dataclass(frozen=True)
class Pricing:
    """The function V, for some of the anchors."""

    game: Game
    anchors: Sequence[int]
    elsewhere: PlayerPolicy  # what the leader plays in the stages that no policy reaches
    deadline: float | None
    grid: int  # long values are rounded up to multiples of 1 / grid

    @cached_property
    def _reachable(self) -> list[list[int]]:
        reach = occupancies(self.game, uniform_policy(self.game))
        return [[x for x, chance in enumerate(step) if chance] for step in reach]

    def probe(self, price: Fraction, near: Sequence[Probe] = ()) -> Probe:
        """The replies of `near` probes spare the solving of most anchors."""
        game, held, values = self.game, {}, [Fraction(0)] * self.game.states
        leader = [list(step) for step in self.elsewhere]
        for h in reversed(range(game.horizon)):
            later = self._short(values) if price else Vector.of(values)
            for x in self._reachable[h]:
                known = [probe.held[h, x] for probe in near]
                future = game.moves[h][x].times(later)
                best, held[h, x] = self._best_anchor(game.stages[h][x], price, future, known)
                values[x], leader[h][x] = best.value, best.leader.fractions()
        return Probe(price, values[game.start], tuple(map(tuple, leader)), held)

    def _short(self, values: list[Fraction]) -> Vector:
        """The values, or upper bounds on them: exact ones grow with every step and state."""
        exact, grid = Vector.of(values), self.grid
        if exact.scale < grid << LONG_BITS:
            return exact
        return Vector([-(-value.numerator * grid // value.denominator) for value in values], grid)

    def _best_anchor(
        self, stage: Stage, price: Fraction, future: Vector, known: list[dict[int, Reply]]
    ) -> tuple[Saddle, dict[int, Reply]]:
        """The best anchor's solution, and for each anchor a reply that holds it to that value."""
        bounds: dict[int, Fraction | float] = dict.fromkeys(self.anchors, inf)  # of the unsolved
        held, solved = dict[int, Reply](), list[Saddle]()

        def offer(anchor: int, reply: Reply) -> None:
            regrets = (price, _column(stage, anchor)), (-price, reply.follower)
            if (bound := _largest((1, reply.leader), (1, future), *regrets)) < bounds[anchor]:
                bounds[anchor], held[anchor] = bound, reply

        for replies in known if len(bounds) > 1 else ():
            for anchor, reply in replies.items():
                offer(anchor, reply)
        while True:
            del bounds[anchor := max(bounds, key=bounds.__getitem__)]
            solved.append(saddle(priced(stage, anchor, price).plus(future), self.deadline))
            held[anchor] = Reply(*[table.times(solved[-1].follower) for table in stage.payoffs])
            best = max(solved, key=lambda each: each.value)
            for other in [other for other, bound in bounds.items() if bound >= best.value]:
                offer(other, held[anchor])
            # At price 0 the anchors are alike. Otherwise `ceiling` needs a tied one's best reply.
            if not price or all(bound < best.value for bound in bounds.values()):
                return best, held

    def ceiling(self, left: Probe, right: Probe, slack: Fraction, unit: Fraction) -> Fraction:
        """If the optimum has these anchors and a price between the probes', it is at most this.

        Let the follower's replies move from one probe's to the other's, linearly in
        1 / (price + unit), as optimal ones nearly do. That holds V below a rational Bezier curve
        of degree 2, and so below its control points, with an error of second order.
        """
        share = (left.price + unit) / (left.price + right.price + 2 * unit)
        price = share * right.price + (1 - share) * left.price
        controls = [(end.value, end.price) for end in (left, right)]
        controls.append((self._crossed(left, right, share), price))
        highest = max(value - price * slack for value, price in controls)
        return min(highest, right.value - left.price * slack)  # regrets are not negative

    def _crossed(self, left: Probe, right: Probe, share: Fraction) -> Fraction:
        """The middle control point: each probe's replies in the other's games."""
        game, values = self.game, [Fraction(0)] * self.game.states
        rest = 1 - share
        dear, cheap = share * right.price, rest * left.price
        weights = share, -dear, rest, -cheap, dear + cheap, Fraction(1)
        for h in reversed(range(game.horizon)):
            later = self._short(values)
            for x in self._reachable[h]:
                stage, future = game.stages[h][x], game.moves[h][x].times(later)
                first, second = left.held[h, x], right.held[h, x]
                values[x] = max(
                    _largest(*zip(weights, (*first[i], *second[i], _column(stage, i), future)))
                    for i in self.anchors
                )
        return values[game.start]


def _column(stage: Stage, anchor: int) -> Vector:
    """What the anchor pays the follower."""
    rows, scale = stage.payoffs[1].integers
    return Vector([row[anchor] for row in rows], scale)


def _largest(*terms: tuple[Exact, Vector]) -> Fraction:
    """The largest entry of a weighted sum of vectors."""
    factors, scale = Vector.of_ratios([(w.numerator, w.denominator * v.scale) for w, v in terms])
    return Fraction(max(products(zip(*[v.numerators for _, v in terms]), factors)), scale)
