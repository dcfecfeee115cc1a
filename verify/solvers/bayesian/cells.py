"""Cells: the commitments at which some types make given replies, and exact programs over them.

A type's cell for the reply b has one inequality `row . p >= 0` for each rival reply k: the type
prefers b to k or, if it never cares which of the two it plays, the tie rule does. The leader's
payoff is linear on a cell. The optimistic value is its maximum over the cells of all the types
together, and the pessimistic value is the maximum over those of them that have an interior.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from math import lcm
from operator import sub
from typing import NamedTuple

from ...exact.tables import Vector
from ...model.bayesian import BayesianGame
from ...model.stages import Mix, Ties
from ..induced import tie_sign
from ..one_follower.best_first import maximise

Row = Sequence[int]


class SolvedProgram(NamedTuple):
    """A solved linear program. The multipliers are by position, and left out where they are 0."""

    value: Fraction
    point: Mix
    unique: bool  # a sufficient test
    on_objectives: dict[int, int]
    on_constraints: dict[int, int]


def optimum(
    objectives: Sequence[Row], constraints: Sequence[Row], deadline: float | None
) -> SolvedProgram | None:
    """The mix p whose least objective is largest, with each `constraint . p >= 0`, if any."""
    program = maximise(objectives, constraints, None, deadline)
    if program.empty:
        return None
    weights, (on_objectives, on_rivals) = program.point, program.multipliers()
    point = Vector([weights.get(a, 0) for a in range(len(objectives[0]))], program.determinant)
    return SolvedProgram(
        Fraction(program.bound, program.determinant),
        point.fractions(),
        program.optimum_is_unique(),
        on_objectives,
        {k - 1: y for k, y in on_rivals.items()},
    )


class Type:
    """One type's distinct replies, as columns of integers. Its `gains` include its probability."""

    def __init__(self, gains: Iterable[Row], scores: Iterable[Row], ties: Ties) -> None:
        self.gains, self.scores = zip(*dict.fromkeys(zip(gains, scores)))
        self.sign = tie_sign(ties)
        self._rows: dict[int, list[Row]] = {}

    def rivals(self, reply: int) -> list[int]:
        return [k for k in range(len(self.gains)) if k != reply]

    def rows(self, reply: int) -> list[Row]:
        """The inequalities of the reply's cell, one for each of its `rivals`. None of them is 0."""
        if reply not in self._rows:
            own = self.scores[reply]
            self._rows[reply] = [
                list(map(sub, own, self.scores[k]))
                if self.scores[k] != own
                else [self.sign * (x - y) for x, y in zip(self.gains[reply], self.gains[k])]
                for k in self.rivals(reply)
            ]
        return self._rows[reply]

    @cached_property
    def spread(self) -> int:
        return int(max(map(max, self.gains)) - min(map(min, self.gains)))


def types_of(game: BayesianGame, ties: Ties) -> tuple[list[Type], int]:
    """The types that may be drawn, those that matter most first, and their gains' denominator."""
    drawn = [
        (chance / stage.payoffs[0].integers[1], stage.payoffs)
        for chance, stage in zip(game.prior, game.types)
        if chance
    ]
    scale, types = lcm(*[weight.denominator for weight, _ in drawn]), []
    for weight, (leader, follower) in drawn:
        factor = weight.numerator * (scale // weight.denominator)
        gains = (tuple([factor * n for n in column]) for column in zip(*leader.integers[0]))
        types.append(Type(gains, zip(*follower.integers[0]), ties))
    return sorted(types, key=lambda each: -each.spread), scale


class Cell:
    """The commitments at which the first types make these replies, and what those types pay."""

    def __init__(self, types: Sequence[Type], replies: Sequence[int]) -> None:
        self.fixed = list(zip(types, replies))
        self.rows = [row for each, b in self.fixed for row in each.rows(b)]
        self.gains: Row = list(map(sum, zip(*[each.gains[b] for each, b in self.fixed])))

    def interior(self, deadline: float | None) -> Mix | None:
        """A point at which every inequality is strict."""
        widest = optimum(self.rows or [[1] * len(self.gains)], (), deadline)
        return widest.point if widest and widest.value > 0 else None

    def attaining(self, objective: Row, top: Fraction, deadline: float | None) -> Mix | None:
        """A point with `objective . p >= top` at which no tied rival pays the leader less.

        A rival with a positive multiplier is tied at all such points, so it must pay no less.
        That narrows the face, which may tie more rivals.
        """
        face = [*self.rows, [n * top.denominator - top.numerator for n in objective]]
        extras = (
            list(map(sub, each.gains[k], each.gains[b]))
            for each, b in self.fixed
            for k in each.rivals(b)
        )
        untied = list(zip(self.rows, extras))
        while True:
            margins = [row for row, _ in untied] or [[1] * len(objective)]
            widest = optimum(margins, face, deadline)
            if widest is None or widest.value > 0:
                return widest.point if widest else None
            face += [untied[i][1] for i in widest.on_objectives]
            untied = [pair for i, pair in enumerate(untied) if i not in widest.on_objectives]
