"""One linear program in integers: a fraction-free dual simplex, and what its basis proves."""

from collections.abc import Sequence
from operator import floordiv
from typing import TYPE_CHECKING, NamedTuple

from ...exact.tables import column_difference
from .dual_simplex import DualSimplex, Edge

if TYPE_CHECKING:
    from .basis import Basis

Row = Sequence[int]
Weights = dict[int, int]  # sparse: a missing key weighs 0


class Multipliers(NamedTuple):
    """Non-negative weights on the objectives, and on the follower's margin over each rival."""

    objectives: Weights
    rivals: Weights


class Program(DualSimplex[int]):
    """A `DualSimplex` on z >= 0 with `masses . z = 1`. Without masses, z is a distribution."""

    _divide = staticmethod(floordiv)
    _sketch: "tuple[Basis, Weights] | None" = None  # a solved basis without rows, and a way off it

    def __init__(
        self,
        gains: Row,
        follower: Sequence[Row],
        action: int,
        masses: Row | None = None,
        edge: Edge[int] | None = None,
    ) -> None:
        DualSimplex.__init__(self, gains, follower, len(follower[0]), action, edge)
        self.masses = masses
        if not edge:
            self._start_at_top(gains, masses)

    def _start_at_top(self, gains: Row, masses: Row | None) -> None:
        if masses is None:
            top, mass = max(gains), 1
            start = gains.index(top)
            cost = [gain - top for gain in gains]
            row = [-1] * len(gains)
        else:
            start = 0
            for a in range(len(gains)):
                if gains[a] * masses[start] > gains[start] * masses[a]:
                    start = a
            top, mass = gains[start], masses[start]
            cost = [gain * mass - top * own for gain, own in zip(gains, masses)]
            row = [-own for own in masses]
        cost[start], row[start] = -mass, 0
        self._cost, self._basic = cost, {start: row}
        self.point, self.bound, self.determinant = {start: 1}, top, mass
        self.labels[start] = self.first_surplus + self.action

    def _margins(self, rival: int) -> Row:
        return column_difference(self.follower, self.action, rival)

    def _eliminate(self, terms: list[int], row: list[int], entering: int, old: int) -> None:
        pivot, factor = row[entering], terms[entering]
        for j, rate in enumerate(row):
            terms[j] = (pivot * terms[j] - factor * rate) // old  # always exact
        terms[entering] = factor

    def widen(self, objectives: dict[int, Row]) -> None:
        """From now on, pay the least of these objectives too."""
        self._fill_in()
        self.objectives.update(objectives)
        self.scores = ()

    def move_to(self, labels: list[int]) -> bool:
        """Jump to the basis with these non-basic variables, if its bound is valid and no worse."""
        from .basis import Basis

        size, surplus = len(labels), self.first_surplus
        equations = [(self.masses or [1] * size, 0, -1)]
        equations += [(self._form(j), -(j >= surplus), j) for j in labels if j >= size]
        basis = Basis(equations, labels)
        if (sketch := basis.sketch()) is None:
            return False
        (*rows, (*cost, bound)), scale = sketch
        if max(cost) > 0 or bound * self.determinant > self.bound * scale:
            return False
        direction, self.point = [dict(zip(basis.support, column)) for column in zip(*rows)]
        self._cost, self.bound, self.determinant, self.labels = cost, bound, scale, labels
        self._sketch, self._edge, self._step = (basis, direction), None, None
        self.scores, self.stalled = (), 0
        if self._violated(lowest=False):
            self._fill_in()
        return True

    def _fill_in(self) -> None:
        """Replace a sketch by the whole tableau, which pivots need."""
        if self._sketch:
            (*rows, (*self._cost, self.bound)), self.determinant = self._sketch[0].tableau()
            self._basic, self._sketch = dict(zip(self.point, rows)), None
            self.point = {a: row.pop() for a, row in self._basic.items()}

    def multipliers(self) -> Multipliers:
        """What proves the current bound, or that the program is empty."""
        size, surplus = len(self.labels), self.first_surplus
        used = self.prices().items()
        return Multipliers(
            {label - surplus: y for label, y in used if y and label >= surplus},
            {label - size: y for label, y in used if y and label < surplus},
        )

    def optimum_is_unique(self) -> bool:
        """A sufficient test: leaving the vertex along any edge has a price."""
        return 0 not in self.cost

    def away_from_rivals(self) -> Weights:
        """The direction in z that widens each non-basic margin alike."""
        if self._sketch:
            return self._sketch[1]
        size, surplus = len(self.labels), self.first_surplus
        edges = [j for j, label in enumerate(self.labels) if size <= label < surplus]
        return {a: sum([row[j] for j in edges]) for a, row in self._catch_up().items()}
