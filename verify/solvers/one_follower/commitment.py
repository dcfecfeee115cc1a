"""The Stackelberg value against one follower (von Stengel and Zamir, 2010)."""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm

from ...errors import OutOfTimeError
from ...exact.plain_matrices import FloatTable
from ...exact.rationals import quotient
from ...exact.tables import IntegerRows, Table, mix_rows
from ...model.stages import Mix, Stage, StageAnswer, Ties, pure
from .best_first import Search
from .dual_simplex import weigh
from .lazy import solve_lazily
from .obvious import FEW_ACTIONS, at_ceiling, first_look, places
from .pessimism import approach, attain, drop_unattaining, way_in
from .simplex import Multipliers, Program, Row, Weights
from .zero_sum import minimax, opposition

_ZERO = Fraction(0)


def solve_one_follower(
    stage: Stage, ties: Ties, within: Fraction, deadline: float | None
) -> StageAnswer:
    (size, width), (leader, follower) = stage
    if (
        (size <= FEW_ACTIONS or width <= FEW_ACTIONS)
        and (rows := _ordered(leader))
        and (scores := _ordered(follower))
        and (cell := first_look(rows, scores))
    ):
        a, b = cell
        if isinstance(leader, FloatTable):
            value = Fraction(*leader.ratio(rows[a][b]))
        else:
            value = Fraction(rows[a][b], leader.integers[1])
        profile = pure(a, size), pure(b, width)
        return StageAnswer(value, value, True, profile, value)
    answer = solve_lazily(stage, ties, within, deadline)
    return answer or Commitment(stage, ties, deadline).solve(within)


def _ordered(table: Table) -> IntegerRows | None:
    """Rows of numbers in the same order as the entries, if the table has them to hand."""
    if isinstance(table, FloatTable):
        return table.rows if table.array is None else None
    return None if table.wide else table.integers[0]


class Commitment:
    """One stage being solved. What the search learns stays here, for a certificate to use."""

    limit: tuple[Program, Weights] | None = None  # the optimal program, and a way into its region
    unsettled: Program | None = None  # out of the queue, and still the best bound

    def __init__(self, stage: Stage, ties: Ties, deadline: float | None = None) -> None:
        tables, masses = stage.payoffs, None
        if tables[0].wide or tables[1].wide:
            tables, masses = _scaled_by_row(tables)
        leader, self.scale = tables[0].integers
        follower, self.follower_scale = tables[1].integers
        self.search = Search(list(zip(*leader)), follower, masses, deadline)
        self.opposition = opposition(leader, follower)
        self.pessimistic = ties == "pessimistic"
        self.thin: dict[int, Multipliers] = {}  # actions whose regions have no interior
        self.missed: dict[int, Program] = {}  # those whose optimum is the value, but earns less

    def solve(self, within: Fraction, provable: bool = False) -> StageAnswer:
        """If it is to be `provable`, no action is ruled out without multipliers."""
        search = self.search
        if search.masses is None and (
            found := at_ceiling(search.gains, search.tops, search.follower, self.pessimistic)
        ):
            rows, reply = found
            pay = len(rows) * search.gains[reply][rows[0]]
            return self._answer(dict.fromkeys(rows, 1), len(rows), reply, pay)
        try:
            if self.opposition:
                best: Program | None = minimax(search, *self.opposition)
            else:
                best = self._attaining(provable) if self.pessimistic else search.best()
        except OutOfTimeError:
            if self.limit:
                return self._approached(within)._replace(attained=None)
            return self._best_pure()
        if best is None:
            return self._approached(within)
        point, scores = best.point, best.scores
        if best.follower is not self.search.follower:  # found in a game of its own
            response, pay = self._reply(point)
        elif scores.count(scores[best.action]) == 1 or (
            not self.pessimistic and self.search.leads(best)
        ):
            response, pay = best.action, best.bound
        else:
            response, pay = self._reply(point, scores)
        return self._answer(point, best.determinant, response, pay)

    def _attaining(self, provable: bool) -> Program | None:
        """A program whose optimum earns the pessimistic value; failing that, `limit` is set."""
        search = self.search
        while program := search.best(self.limit and self.limit[0]):
            action, scores = program.action, program.scores
            if scores.count(scores[action]) == 1:
                return program
            tied, point = places(scores, scores[action]), program.point
            if min([weigh(point, search.gains[k]) for k in tied]) >= program.bound:
                return program
            twins = [k for k in tied if all(row[k] == row[action] for row in search.follower)]
            if len(twins) > len(program.objectives):
                search.merge(program, twins)
                continue
            self.unsettled = program
            if not self.limit:
                direction = way_in(search, program, tied)
                if isinstance(direction, Multipliers):
                    self.thin[action], self.unsettled = direction, None
                    continue
                self.limit = program, direction
                if not provable and drop_unattaining(search, program):
                    continue
            self.missed[action] = program
            if not program.optimum_is_unique():
                face = attain(search, program)
                if isinstance(face, Program):
                    return face
        return None

    def _reply(self, point: Weights, scores: Row = ()) -> tuple[int, int]:
        """The follower's action under the tie rule, and what it pays the leader."""
        gains, sign = self.search.gains, 1 if self.pessimistic else -1
        scores = scores or mix_rows(point, self.search.follower)
        tied = places(scores, max(scores))
        pay, response = min([(sign * weigh(point, gains[k]), k) for k in tied])
        return response, sign * pay

    def _answer(self, point: Weights, total: int, response: int, pay: int) -> StageAnswer:
        """The answer if this commitment is optimal."""
        earned = quotient(pay, total * self.scale)
        profile = self._mix(point, total), pure(response, len(self.search.gains))
        return StageAnswer(earned, earned, True, profile, earned)

    def _mix(self, point: Weights, total: int) -> Mix:
        if len(point) == 1:
            return pure(*point, len(self.search.follower))
        masses, mix = self.search.masses, [_ZERO] * len(self.search.follower)
        for a, weight in point.items():
            mix[a] = quotient(weight * masses[a] if masses else weight, total)
        return tuple(mix)

    def limit_mix(self) -> Mix:
        """The commitment at which a value that is not attained is approached."""
        assert self.limit
        return self._mix(self.limit[0].point, self.limit[0].determinant)

    def _approached(self, within: Fraction) -> StageAnswer:
        assert self.limit
        program, direction = self.limit
        point, total = approach(program, direction, within * self.scale)
        near = self._answer(point, total, *self._reply(point))
        value = quotient(program.bound, program.determinant * self.scale)
        return StageAnswer(value, value, False, near.profile, near.earned)

    def _best_pure(self) -> StageAnswer:
        """What can be said when time has run out."""
        search = self.search
        masses = search.masses or [1] * len(search.follower)
        answers = (
            self._answer({a: 1}, masses[a], *self._reply({a: 1}, row))
            for a, row in enumerate(search.follower)
        )
        best = max(answers, key=lambda answer: answer.lower)
        program = self.unsettled
        ceiling = Fraction(program.bound, program.determinant) if program else search.ceiling()
        if ceiling == best.lower * self.scale:
            return best
        return best._replace(upper=ceiling / self.scale, attained=None)


def _scaled_by_row(tables: Sequence[Table]) -> tuple[tuple[Table, ...], Row]:
    """Clear each row's denominators alone: with p[a] = masses[a] * z[a], the row is in integers."""
    masses = [
        lcm(*[row.scale for row in rows]) for rows in zip(*[t.vectors for t in tables if t.wide])
    ]
    scaled = []
    for table in tables:
        scale = 1 if table.wide else table.integers[1]
        rows = [row.over(mass * scale) for row, mass in zip(table.vectors, masses)]
        scaled.append(Table(tuple(rows), scale))
    return tuple(scaled), masses
