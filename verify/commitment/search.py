"""Best-first search over the follower's actions: always pivot the program with the highest bound."""

from collections.abc import Sequence
from fractions import Fraction
from heapq import heapify, heappop, heappush, heapreplace
from time import monotonic

from snecheck.verify.commitment.simplex import Multipliers, Program, Row
from snecheck.verify.errors import OutOfTimeError
from snecheck.verify.rationals import Exact

BITS = 32  # the queue holds bounds times -2^BITS, rounded outwards, since integers compare fast


class Search:
    """Hands out solved programs, the most valuable first. `gains[b]` is the objective of action b."""

    def __init__(
        self,
        gains: Sequence[Row],
        follower: Sequence[Row],
        masses: Row | None,
        deadline: float | None,
    ) -> None:
        self.gains, self.follower, self.masses, self.deadline = gains, follower, masses, deadline
        self.programs: dict[int, Program] = {}
        self.queue: list[tuple[Exact, int]]
        if masses is None:
            self.queue = [(-top << BITS, b) for b, top in enumerate(map(max, gains))]
        else:
            self.queue = [
                (min([(-gain << BITS) // mass for gain, mass in zip(column, masses)]), b)
                for b, column in enumerate(gains)
            ]
        heapify(self.queue)

    def program(self, action: int) -> Program:
        if action not in self.programs:
            objectives = {action: self.gains[action]}
            self.programs[action] = Program(objectives, self.follower, action, self.masses)
        return self.programs[action]

    def best(self, floor: Program | None = None) -> Program | None:
        """Take out the best program, solved, unless all are empty or worth less than `floor`."""
        queue, programs = self.queue, self.programs
        while queue:
            key, action = queue[0]
            if floor and key * floor.determinant > -floor.cost[-1] << BITS:
                break
            if self.deadline is not None and monotonic() > self.deadline:
                raise OutOfTimeError
            program = programs.get(action) or self.program(action)
            if not program.scores and program.improve():
                bound = (-program.cost[-1] << BITS) // program.determinant
                if bound > key:
                    heapreplace(queue, (bound, action))
                continue
            heappop(queue)
            if program.empty:
                continue
            scaled, determinant = -program.cost[-1] << BITS, program.determinant
            if queue and queue[0][0] * determinant < scaled:  # too close for the rounded bounds
                heappush(queue, (Fraction(scaled, determinant), action))
            elif floor and scaled * floor.determinant > (-floor.cost[-1] << BITS) * determinant:
                heappush(queue, (Fraction(scaled, determinant), action))
            else:
                return program
        return None

    def merge(self, program: Program, twins: Sequence[int]) -> None:
        """Put a solved program back, to stand for all these actions and pay the least of them."""
        program.objectives.update({c: self.gains[c] for c in twins})
        program.scores = ()
        self.programs.update(dict.fromkeys(twins, program))
        self.queue[:] = [entry for entry in self.queue if entry[1] not in program.objectives]
        self.queue.append(((-program.cost[-1] << BITS) // program.determinant, program.action))
        heapify(self.queue)

    def ceiling(self) -> Fraction:
        """No program in the queue is worth more."""
        return Fraction(-self.queue[0][0], 1 << BITS)

    def multipliers(self, action: int) -> Multipliers:
        """What proves the action's present bound."""
        return self.program(action).multipliers()


def maximise(
    objectives: Sequence[Row],
    constraints: Sequence[Row] = (),
    masses: Row | None = None,
    deadline: float | None = None,
) -> Program:
    """Solve for the largest least objective, with `constraints[k] . z >= 0` as the rival k + 1."""
    follower = [(0, *[-row[a] for row in constraints]) for a in range(len(objectives[0]))]
    search = Search(objectives[:1], follower, masses, deadline)
    program = search.program(0)
    program.objectives.update(enumerate(objectives))
    search.best()
    return program
