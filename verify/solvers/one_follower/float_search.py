"""Best-first search in floats, on lists. It only proposes a vertex, to be confirmed."""

from collections.abc import Sequence
from heapq import heapify, heapreplace
from math import hypot, inf
from operator import mul, neg, sub, truediv
from time import monotonic

from ...exact.plain_matrices import FloatTable
from .dual_simplex import DualSimplex, Edge, best_edge

Lines = Sequence[Sequence[float]]
FloatMultipliers = Sequence[tuple[float, Sequence[float]]]  # each y, and the margins it weighs
HEAVIEST = 2.0**500  # multipliers up to this cannot make a sum overflow
BATCHED_ACTIONS = 8  # from this many for each player, pivoting all programs together can pay
USUAL_STEPS = 8  # most games are solved by then
LONG_ROWS = 64  # from this many leader actions, a step costs more than a look at the alignment
OPPOSED = -0.9  # below this alignment, few programs are dropped early
CLOSE = -1 + 1e-6  # below this, the best may be one of several that tie at the saddle
ZERO_SUM = -1 + 1e-12  # and below this, many tie for the best, which floats cannot settle


class FloatProgram(DualSimplex[float]):
    """It divides as a `Program` does, and rounds."""

    _divide = staticmethod(truediv)

    def __init__(self, game: "FloatGame", action: int, edge: Edge[float]) -> None:
        DualSimplex.__init__(self, game.gains[action], game.follower.rows, game.width, action, edge)
        self.table, self.margins = game.follower, {edge[2]: edge[3]}  # by rival

    def _margins(self, rival: int) -> list[float]:
        self.margins[rival] = margins = self.table.difference(self.action, rival)
        return margins

    def _eliminate(self, terms: list[float], row: list[float], entering: int, old: float) -> None:
        factor = terms[entering]
        scale, share = row[entering] / old, factor / old
        for j, rate in enumerate(row):
            terms[j] = scale * terms[j] - share * rate
        terms[entering] = factor


class FloatGame:
    """A stage in floats, and what the search has found out about each action's program.

    For multipliers y >= 0 on an action's margins over its rivals, its program is worth at most
    the largest entry of gains + y . margins. Computed in floats, that is off by less than half of
    `gain_error + sum(y) * margin_error`; `confirmation` says why.
    """

    support: list[int]  # the rows of the proposed vertex
    rivals: list[int]  # those that tie there
    level: bool  # whether they all pay the leader alike
    alignment = 0.0  # of the players' interests, once it is known

    def __init__(self, leader: FloatTable, follower: FloatTable, size: int, width: int) -> None:
        self.leader, self.follower, self.size, self.width = leader, follower, size, width
        self.gains = leader.columns()  # [b][a]
        self.zero_sum = self.level = leader.is_minus(follower)
        arithmetic = (size + width) * 2.0**-50
        self.gain_error = (8 * leader.rounding + arithmetic) * leader.size
        self.margin_error = 2 * (8 * follower.rounding + arithmetic) * follower.size
        self.multipliers: dict[int, FloatMultipliers] = {}
        self._responses: dict[int, int] = {}  # to the rows that programs start from
        self._edges: dict[int, Edge[float]] = {}
        self._programs: dict[int, FloatProgram] = {}

    def search(self, ceilings: list[float], deadline: float | None) -> int | None:
        """Step the action whose bound is highest until it is solved. None: that takes too long."""
        queue = [*zip(map(neg, ceilings), range(self.width))]
        heapify(queue)
        usual = USUAL_STEPS if self.size < LONG_ROWS else 1
        for step in range(40 + 4 * self.width):
            action = queue[0][1]
            bound = self._advance(action) if action in self._edges else self._screen(action)
            if bound is None:
                for program in self._programs.values():
                    if program.action != action:
                        self._keep_multipliers(program)
                return action
            heapreplace(queue, (-bound, action))
            if deadline is not None and monotonic() > deadline:
                break
            if step == usual and self.align() < (OPPOSED if self.large else ZERO_SUM):
                break
        return None

    def align(self) -> float:
        """Work out the `alignment`, unless the game is plainly zero-sum."""
        if self.size > 1 and not self.zero_sum:
            self.alignment = alignment(self.leader.rows, self.follower.rows)
        return self.alignment

    @property
    def large(self) -> bool:
        return min(self.size, self.width) >= BATCHED_ACTIONS

    @property
    def worth_numpy(self) -> bool:
        return self.large or self.leader.array is not None

    def _screen(self, action: int) -> float | None:
        """The bound once the action must match its strongest rival. None: it does already."""
        gains = self.gains[action]
        start = gains.index(max(gains))
        scores = self.follower.rows[start]
        if (rival := self._responses.get(start)) is None:
            rival = self._responses[start] = scores.index(max(scores))
        if scores[action] == scores[rival]:
            self.support, self.rivals = [start], []
            return None
        margins = self.follower.difference(action, rival)
        start, entering, price, pivot = best_edge(gains, margins, start)
        price = price / pivot if pivot else self._prohibitive(margins[start])
        self.multipliers[action] = [(price, margins)]
        self._edges[action] = start, entering, rival, margins
        bound: float = gains[start] + price * margins[start]
        return bound

    def _advance(self, action: int) -> float | None:
        """The bound after one more pivot. None: the program is solved."""
        if (program := self._programs.get(action)) is None:
            program = self._programs[action] = FloatProgram(self, action, self._edges[action])
        if program.improve():
            return program.bound / program.determinant
        if program.empty:
            return -inf
        self.support, self.rivals = [*program.point], []
        for rival in program.margins:
            if self.size + rival in program.labels:
                self.rivals.append(rival)
        return None

    def _keep_multipliers(self, program: FloatProgram) -> None:
        unit = self._prohibitive(program.empty[1]) if program.empty else 1 / program.determinant
        multipliers: list[tuple[float, Sequence[float]]] = []
        self.multipliers[program.action] = multipliers
        for label, price in program.prices().items():
            if label < program.first_surplus:
                multipliers.append((price * unit, program.margins[label - self.size]))

    def _prohibitive(self, violation: float) -> float:
        """The price at which a violated constraint takes the bound below every payoff."""
        return -3 * self.leader.size / violation


def alignment(leader: Lines, follower: Lines) -> float:
    """From -1 in a zero-sum game to 1 for common interests, judged by two rows."""
    x, y = list(map(sub, leader[0], leader[1])), list(map(sub, follower[0], follower[1]))
    return float(sum(map(mul, x, y)) / (hypot(*x) * hypot(*y) or 1))
