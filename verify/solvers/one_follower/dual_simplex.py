"""The dual simplex on one action's program, in integers or in floats.

Most programs are dropped, or solved, after a step or two. So a constraint gets a row only if it
is violated, and a pivot updates the other rows only if another pivot follows. The loops are
spelt out, since on rows this short a comprehension takes twice as long.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from operator import sub
from typing import Generic

from ...exact.tables import Scalar, mix_rows

Edge = tuple[int, int, int, Sequence[Scalar]]  # two rows, the rival that they tie, the margins
Violation = tuple[int, Scalar, list[Scalar]]  # a negative variable: its label, value and row
Step = tuple[list[Scalar], int, int, Scalar]  # a pivot: its row, column, label and old determinant


def best_edge(
    gains: Sequence[Scalar], margins: Sequence[Scalar], start: int
) -> tuple[int, int, Scalar, Scalar]:
    """The best mix with one margin >= 0, sought from the row of largest gain, which breaks it.

    It gives the two rows, and the margin's multiplier as a ratio whose denominator is 0 if no mix
    will do. Most programs get no further than this, and it needs no tableau.
    """
    price: Scalar
    pivot: Scalar
    while True:
        near = top = gains[start]
        far = value = margins[start]
        entering, price, pivot = start, 1, 0
        for a, margin in enumerate(margins):
            # A row that is no better than the entering one on either count needs no arithmetic.
            if (margin > far or (margin > value and gains[a] > near)) and (
                (top - gains[a]) * pivot < price * (margin - value)
            ):
                entering, near, far = a, gains[a], margin
                price, pivot = top - near, far - value
        if not pivot or far >= 0:
            return start, entering, price, pivot
        start = entering


def weigh(weights: dict[int, Scalar], column: Sequence[Scalar]) -> Scalar:
    total: Scalar = 0
    for a, weight in weights.items():
        total += weight * column[a]
    return total


class DualSimplex(ABC, Generic[Scalar]):
    """Maximise the least of `objectives[c] . z` where the follower's `action` is a best response.

    Variables are labelled z first, then the margin over each rival, then each objective's surplus.
    Every number is over `determinant`. At every step `bound` is at least the optimum, and `point`
    holds the basic z. A row of the tableau has a coefficient for each non-basic variable, in the
    order of `labels`. Only the rows of the objective and of the basic z are kept.
    """

    point: dict[int, Scalar]
    bound: Scalar
    determinant: Scalar
    stalled = 0  # how many pivots in a row have left the bound as it was
    _cost: list[Scalar]
    _basic: dict[int, list[Scalar]]
    _step: Step[Scalar] | None = None  # set while `_basic` is this pivot behind
    _divide: Callable[[Scalar, Scalar], Scalar]

    def __init__(
        self,
        gains: Sequence[Scalar],
        follower: Sequence[Sequence[Scalar]],
        width: int,
        action: int,
        edge: Edge[Scalar] | None,
    ) -> None:
        self.objectives: dict[int, Sequence[Scalar]] = {action: gains}
        self.follower: Sequence[Sequence[Scalar]] = follower
        self.action, self.size = action, len(gains)
        self.labels, self.first_surplus = [*range(self.size)], self.size + width
        self.scores: Sequence[Scalar] = ()  # at the optimum, a multiple of the follower's payoffs
        self.empty: Violation[Scalar] | None = None  # one that no pivot can mend
        self._edge: Edge[Scalar] | None = edge  # set until it has a tableau
        if edge:
            start, entering, rival, margins = edge
            low, high = margins[start], margins[entering]
            self.point, self.determinant = {start: high, entering: -low}, high - low
            self.bound = gains[start] * high - gains[entering] * low
            self.labels[start], self.labels[entering] = (
                self.first_surplus + action,
                self.size + rival,
            )

    def improve(self) -> bool:
        """Take one step. False: there is none, as the program is solved or `empty`."""
        # Bland's rule, the lowest label first, cannot cycle but is slow: it is the last resort.
        cautious = self.stalled > 20 + self.size
        if not (violated := self._violated(cautious)):
            return False
        leaving, value = violated
        row, cost = self._row(leaving), self._cost
        price: Scalar
        pivot: Scalar
        entering, price, pivot = -1, -1, 0
        for j, rate in self._by_label(row) if cautious else enumerate(row):
            if rate > 0 and cost[j] * pivot > price * rate:
                entering, price, pivot = j, cost[j], rate
        if entering < 0:
            self.empty = leaving, value, row
            return False
        self.stalled = 0 if price else self.stalled + 1
        self._pivot(leaving, value, row, entering)
        return True

    def _by_label(self, row: list[Scalar]) -> list[tuple[int, Scalar]]:
        return sorted(enumerate(row), key=lambda column: self.labels[column[0]])

    def _violated(self, lowest: bool) -> tuple[int, Scalar] | None:
        """A negative variable's label and value: the lowest label, or a very negative value."""
        point = self.point
        for weight in point.values():
            if weight < 0:
                return _negative(point, lowest)
        scores = mix_rows(point, self.follower)
        own, top = scores[self.action], max(scores)
        if top > own:
            if lowest:
                top = next(filter(own.__lt__, scores))
            label = self.size + scores.index(top)
            if label not in self.labels:  # else the rival is tied, but for the floats' rounding
                return label, own - top
        if len(self.objectives) > 1 and min((surpluses := self._surpluses()).values()) < 0:
            return _negative(surpluses, lowest)
        self.scores = scores
        return None

    def _surpluses(self) -> dict[int, Scalar]:
        return {
            self.first_surplus + c: weigh(self.point, gains) - self.bound
            for c, gains in self.objectives.items()
        }

    def _form(self, label: int) -> Sequence[Scalar]:
        """The coefficients of z in a margin or a surplus."""
        if label >= self.first_surplus:
            return self.objectives[label - self.first_surplus]
        return self._margins(label - self.size)

    def _row(self, variable: int) -> list[Scalar]:
        basic = self._catch_up()
        if variable in basic:
            return basic[variable]
        form, size, determinant = self._form(variable), self.size, self.determinant
        row: list[Scalar] = []
        for label in self.labels:
            row.append(determinant * form[label] if label < size else 0)
        for a, terms in basic.items():
            factor = form[a]
            for j, term in enumerate(terms):
                row[j] += factor * term
        return row if variable < self.first_surplus else list(map(sub, row, self._cost))

    def _pivot(self, leaving: int, value: Scalar, row: list[Scalar], entering: int) -> None:
        """Update the objective and the point, and leave the other rows to `_catch_up`."""
        basic, point, divide, old = self._basic, self.point, self._divide, self.determinant
        pivot, label = row[entering], self.labels[entering]
        if leaving in point:
            del point[leaving], basic[leaving]
        for a, terms in basic.items():
            point[a] = divide(pivot * point[a] - terms[entering] * value, old)
        if label < self.size:
            point[label] = -value
        self.bound = divide(pivot * self.bound - self._cost[entering] * value, old)
        self._eliminate(self._cost, row, entering, old)
        self.labels[entering], self.determinant = leaving, pivot
        self._step = row, entering, label, old

    def _catch_up(self) -> dict[int, list[Scalar]]:
        """Bring the tableau up to date. It gives the row of each basic z."""
        if self._step:
            row, entering, label, old = self._step
            self._step = None
            for terms in self._basic.values():
                self._eliminate(terms, row, entering, old)
            if label < self.size:
                self._basic[label] = solved = [-rate for rate in row]
                solved[entering] = old
        elif self._edge:
            (start, entering, _, margins), self._edge = self._edge, None
            gains, bound, pivot = self.objectives[self.action], self.bound, self.determinant
            low, high, price = margins[start], margins[entering], gains[start] - gains[entering]
            cost, first, second = [], [], []
            for a, margin in enumerate(margins):
                cost.append(gains[a] * pivot + price * margin - bound)
                first.append(margin - high)
                second.append(low - margin)
            cost[start], first[start] = -pivot, 0
            cost[entering], first[entering], second[entering] = -price, -1, 1
            self._cost, self._basic = cost, {start: first, entering: second}
        return self._basic

    @property
    def cost(self) -> list[Scalar]:
        """The objective's row."""
        if self._edge:
            self._catch_up()
        return self._cost

    def prices(self) -> dict[int, Scalar]:
        """By label, the weights on margins and surpluses that prove the bound, or emptiness."""
        prices, size, row = {}, self.size, self.empty[2] if self.empty else self.cost
        for j, label in enumerate(self.labels):
            if label >= size:
                prices[label] = -row[j]
        if self.empty and self.empty[0] >= size:
            prices[self.empty[0]] = self.determinant
        return prices

    @abstractmethod
    def _margins(self, rival: int) -> Sequence[Scalar]:
        """In each row, how much more the action pays the follower than this rival."""

    @abstractmethod
    def _eliminate(
        self, terms: list[Scalar], row: list[Scalar], entering: int, old: Scalar
    ) -> None:
        """Bareiss's update of `terms` by the pivot row, in place. `old` is the last determinant."""


def _negative(values: dict[int, Scalar], lowest: bool) -> tuple[int, Scalar]:
    label = min(values, key=(lambda j: (values[j] >= 0, j)) if lowest else values.__getitem__)
    return label, values[label]
