"""Best-first search over the follower's actions: always work on the highest bound."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from heapq import heapify, heappop, heappush, heapreplace
from time import monotonic
from typing import TYPE_CHECKING

from ...errors import OutOfTimeError
from ...exact.rationals import Exact
from ...exact.tables import column_difference
from .dual_simplex import Edge, best_edge
from .simplex import Multipliers, Program, Row

if TYPE_CHECKING:
    from .guesses import Guess

BITS = 32  # a key is a bound times -2^BITS, rounded outwards, since integers compare fast
FIRST_BATCH = 20  # programs
FLOAT_OVERHEAD = 6000  # what a guess costs, in entries of exact tableaux
GUESSED_MINIMAX = 12  # actions for each player, from which exact steps would only delay the guess

Proofs = Callable[[int], Multipliers]  # of each action's bound, found without pivoting


class Search:
    """Hands out solved programs, the most valuable first. `gains[b]` is action b's objective."""

    work = guesses = 0

    def __init__(
        self,
        gains: Sequence[Row],
        follower: Sequence[Row],
        masses: Row | None,
        deadline: float | None,
    ) -> None:
        self.gains, self.follower, self.masses, self.deadline = gains, follower, masses, deadline
        self.programs: dict[int, Program] = {}
        self.screened: set[int] = set()
        self.responses: dict[int, int] = {}  # to the rows that programs start from
        self.edges: dict[int, Edge[int]] = {}  # where screened programs start
        self.hints: dict[int, Guess] = {}  # bases to try, each on its program's next turn
        self.caps: dict[int, tuple[Exact, Proofs]] = {}  # keys that were so proved
        self.tops = list(map(max, gains))
        self.queue: list[tuple[Exact, int]]
        if masses is None:
            self.queue = [(-top << BITS, b) for b, top in enumerate(self.tops)]
        else:
            self.queue = [(_key(column, masses, 1), b) for b, column in enumerate(gains)]
        heapify(self.queue)

    def program(self, action: int) -> Program:
        program = self.programs.get(action)
        if program is None:
            self.programs[action] = program = Program(
                self.gains[action], self.follower, action, self.masses, self.edges.get(action)
            )
        return program

    def best(self, floor: Program | None = None) -> Program | None:
        """Take out the best program, solved, unless all are empty or worth less than `floor`."""
        queue, screened, deadline = self.queue, self.screened, self.deadline
        while queue:
            key, action = queue[0]
            if floor and self.leads(floor):
                break
            if deadline is not None and monotonic() > deadline:
                raise OutOfTimeError
            if action not in screened:
                screened.add(action)
                if self.masses is None and (bound := self._screen(action, key)) != key:
                    if bound is None:
                        heappop(queue)
                    else:
                        heapreplace(queue, (bound, action))
                    continue
            program = self.program(action)
            hint = self.hints.pop(action, None)
            if hint and not program.move_to(hint.basis(action)) and self.guesses == 1:
                self.guess(floor)  # the first guess may have been a rough one
                continue
            if not program.scores and program.improve():
                if (bound := (-program.bound << BITS) // program.determinant) > key:
                    heapreplace(queue, (bound, action))
                entries = len(program.point) * program.first_surplus
                self.work += 100 + entries * (1 + program.determinant.bit_length() // 300) ** 2
                if self.work > 600 and self._floats_would_pay():
                    self.guess(floor)
                continue
            heappop(queue)
            if program.empty:
                continue
            scaled, determinant = -program.bound << BITS, program.determinant
            if (queue and queue[0][0] * determinant < scaled) or (
                floor and program.bound * floor.determinant < floor.bound * determinant
            ):
                heappush(queue, (Fraction(scaled, determinant), action))  # to be ranked exactly
            else:
                return program
        return None

    def _screen(self, action: int, key: Exact) -> Exact | None:
        """The action's key once it must match its strongest rival. None: it never can."""
        gains, follower = self.gains[action], self.follower
        start = gains.index(self.tops[action])
        scores = follower[start]
        if (rival := self.responses.get(start)) is None:
            rival = self.responses[start] = scores.index(max(scores))
        if scores[rival] == scores[action]:
            return key
        margins = column_difference(follower, action, rival)
        start, entering, price, pivot = best_edge(gains, margins, start)
        if not pivot:
            return None
        self.edges[action] = start, entering, rival, margins
        return max(key, (-gains[start] * pivot - price * margins[start] << BITS) // pivot)

    def _floats_would_pay(self) -> bool:
        """They do once exact steps have cost as much, or if pruning has spared few actions."""
        entries, actions = len(self.follower) * len(self.follower[0]), len(self.gains)
        if not self.guesses and entries >= 100 and len(self.screened) >= 4 + actions * 3 // 5:
            return True
        return (
            self.work
            > (FLOAT_OVERHEAD + entries * min(actions, FIRST_BATCH) // 4) << 2 * self.guesses
        )

    def guess(self, floor: Program | None) -> None:
        """Floats propose a basis and multipliers for each program that might still be the best."""
        from .guesses import Guesser

        self.guesses += 1
        keys = {action: key for key, action in sorted(self.queue)}
        actions, programs = list(keys), self.programs
        columns = self.gains if len(self.gains) > 1 else list(programs[0].objectives.values())
        guesser = Guesser(columns, self.follower, self.masses)
        if floor:
            guesser.cutoff = guesser.approximate(Fraction(floor.bound, floor.determinant))
        count = max(FIRST_BATCH, len(self.follower))  # its cutoff often beats all the others
        while chosen := actions[: min(count, guesser.batch_size)]:
            actions, count = actions[len(chosen) :], 4 * len(chosen)
            if guesser.approximate(Fraction(-keys[chosen[0]], 1 << BITS)) < guesser.cutoff:
                break
            objectives = {b: list(programs[b].objectives) if b in programs else [b] for b in chosen}
            guess = guesser.guess(objectives, self.guesses == 1, self.deadline)
            self.hints.update(dict.fromkeys(chosen, guess))
            for b, column, divisor in guess.bounds() if len(self.gains) > 1 else ():
                if (key := _key(column, self.masses, divisor)) > keys[b]:
                    keys[b], self.caps[b] = key, (key, guess.multipliers)
        self.queue[:] = sorted((key, action) for action, key in keys.items())

    def cap(self, program: Program, proofs: Proofs) -> None:
        """Record that no action's program is worth more than this one."""
        key = Fraction(-program.bound << BITS, program.determinant)
        self.caps = dict.fromkeys(range(len(self.gains)), (key, proofs))
        self.queue[:] = [(key, action) for action in self.caps]

    def merge(self, program: Program, twins: Sequence[int]) -> None:
        """Put a solved program back, to stand for all these actions and pay the least of them."""
        program.widen({c: self.gains[c] for c in twins})
        self.programs.update(dict.fromkeys(twins, program))
        others = [entry for entry in self.queue if entry[1] not in program.objectives]
        key = (-program.bound << BITS) // program.determinant
        self.queue[:] = sorted([*others, (key, program.action)])

    def leads(self, program: Program) -> bool:
        """Whether every program in the queue is worth less than this one."""
        return not self.queue or self.queue[0][0] * program.determinant > -program.bound << BITS

    def ceiling(self) -> Fraction:
        """No program in the queue is worth more."""
        return Fraction(-self.queue[0][0], 1 << BITS)

    def proof(self, action: int, key: Exact | None) -> Multipliers:
        """The multipliers that prove an action's key, or its final bound if it has none."""
        if action in self.caps and key is not None and self.caps[action][0] >= key:
            return self.caps[action][1](action)
        program = self.program(action)
        while key is None or key * program.determinant > -program.bound << BITS:
            if not program.improve():
                break
        return program.multipliers()


def _key(column: Row, masses: Row | None, divisor: int) -> int:
    if masses is None:
        return (-max(column) << BITS) // divisor
    return min([(-gain << BITS) // mass for gain, mass in zip(column, masses)]) // divisor


def maximise(
    objectives: Sequence[Row],
    constraints: Sequence[Row] = (),
    masses: Row | None = None,
    deadline: float | None = None,
) -> Program:
    """Solve for the largest least objective, with `constraints[k] . z >= 0` as the rival k + 1."""
    follower = [(0, *[-row[a] for row in constraints]) for a in range(len(objectives[0]))]
    search = Search(objectives[:1], follower, masses, deadline)
    search.screened.add(0)
    program = search.program(0)
    program.widen(dict(enumerate(objectives)))
    if not constraints and min(len(objectives), len(follower)) >= GUESSED_MINIMAX:
        search.guess(None)
    search.best()
    return program
