"""Best-first search over the follower's actions: always pivot the program with the highest bound."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from heapq import heapify, heappop, heappush, heapreplace
from operator import add
from time import monotonic

from snecheck.verify.commitment.simplex import Multipliers, Program, Row, mix_rows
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
        self.guesses: dict[int, list[int]] = {}  # bases to try, each on its program's next turn
        self.caps: dict[int, tuple[Exact, Multipliers]] = {}  # bounds that no tableau gave
        self.steps, self.patience = 0, _patience(len(follower), len(gains))
        self.queue: list[tuple[Exact, int]]
        if masses is None:
            self.queue = [(-max(column) << BITS, b) for b, column in enumerate(gains)]
        else:
            self.queue = [(_key(column, masses), b) for b, column in enumerate(gains)]
        heapify(self.queue)

    def program(self, action: int) -> Program:
        if action not in self.programs:
            objectives = {action: self.gains[action]}
            self.programs[action] = Program(objectives, self.follower, action, self.masses)
        return self.programs[action]

    def best(self, floor: Program | None = None) -> Program | None:
        """Take out the best program, solved, unless all are empty or worth less than `floor`."""
        queue, programs, deadline = self.queue, self.programs, self.deadline
        while queue:
            key, action = queue[0]
            if floor and key * floor.determinant > -floor.cost[-1] << BITS:
                break
            if deadline is not None and monotonic() > deadline:
                raise OutOfTimeError
            program = programs.get(action) or self.program(action)
            if action in self.guesses:
                program.move_to(self.guesses.pop(action))
            if not program.scores and program.improve():
                bound = (-program.cost[-1] << BITS) // program.determinant
                if bound > key:
                    heapreplace(queue, (bound, action))
                self.steps += 1
                if self.steps > self.patience:
                    self._guess(floor)
                continue
            heappop(queue)
            if program.empty:
                continue
            scaled, determinant = -program.cost[-1] << BITS, program.determinant
            if (queue and queue[0][0] * determinant < scaled) or (
                floor and program.cost[-1] * floor.determinant < floor.cost[-1] * determinant
            ):
                heappush(queue, (Fraction(scaled, determinant), action))  # to be ranked exactly
            else:
                return program
        return None

    def _guess(self, floor: Program | None) -> None:
        """Let floats propose a basis and multipliers for each program, and see what they prove."""
        from snecheck.verify.commitment.floats import guess

        self.patience *= 3
        if not self.caps and self._settle_zero_sum():
            return
        actions = [action for _, action in sorted(self.queue)]
        objectives = {
            b: self.programs[b].objectives if b in self.programs else {b: self.gains[b]}
            for b in actions
        }
        least = floor and Fraction(floor.cost[-1], floor.determinant)
        guesses = guess(objectives, self.follower, self.masses, least, self.deadline)
        self.guesses = {b: labels for b, (labels, _) in guesses.items()}
        if len(self.gains) > 1:
            self._tighten({b: multipliers for b, (_, multipliers) in guesses.items()})

    def _tighten(self, proposals: dict[int, Multipliers]) -> None:
        """Any non-negative multipliers bound a program, by the largest entry of their sum."""
        columns = list(zip(*self.follower))
        for position, (key, b) in enumerate(self.queue):
            objectives, rivals = proposals[b]
            if total := sum(objectives.values()):
                weights = {k: -y for k, y in rivals.items()}
                weights[b] = weights.get(b, 0) + sum(rivals.values())
                sums = map(add, mix_rows(objectives, self.gains), mix_rows(weights, columns))
                if (bound := _key(sums, self.masses, total)) > key:
                    self.queue[position], self.caps[b] = (bound, b), (bound, proposals[b])
        heapify(self.queue)

    def _settle_zero_sum(self) -> bool:
        """With opposed interests many programs tie for the best, and one minimax bounds them all."""
        ratio = opposition(self.gains, self.follower, self.masses)
        if ratio is None:
            return False
        saddle = maximise(self.gains, (), self.masses, self.deadline)
        minimax = saddle.multipliers().objectives
        rivals = {k: y * ratio.numerator for k, y in minimax.items()}
        total = sum(minimax.values()) * ratio.denominator
        value = Fraction(-saddle.cost[-1] << BITS, saddle.determinant)
        self.caps = {b: (value, Multipliers({b: total}, rivals)) for b in range(len(self.gains))}
        first, size = min(minimax), len(self.follower)
        labels = [j if j < size else size + j - saddle.first_surplus for j in saddle.labels]
        labels[labels.index(size + first)] += len(self.gains)
        self.guesses = {first: labels}
        self.queue[:] = [(value - (b == first), b) for b in self.caps]
        heapify(self.queue)
        return True

    def merge(self, program: Program, twins: Sequence[int]) -> None:
        """Put a solved program back, to stand for all these actions and pay the least of them."""
        program.objectives.update({c: self.gains[c] for c in twins})
        program.scores = ()
        self.programs.update(dict.fromkeys(twins, program))
        self.queue[:] = [entry for entry in self.queue if entry[1] not in program.objectives]
        self.queue.append(((-program.cost[-1] << BITS) // program.determinant, program.action))
        heapify(self.queue)

    def proof(self, action: int) -> Multipliers:
        """The multipliers of the best bound known for an action."""
        program = self.program(action)
        if action in self.caps and not program.empty:
            key, multipliers = self.caps[action]
            if key * program.determinant > -program.cost[-1] << BITS:
                return multipliers
        return program.multipliers()

    def ceiling(self) -> Fraction:
        """No program in the queue is worth more."""
        return Fraction(-self.queue[0][0], 1 << BITS)


def _key(column: Iterable[int], masses: Row | None, divisor: int = 1) -> int:
    if masses is None:
        return (-max(column) << BITS) // divisor
    return min([(-gain << BITS) // mass for gain, mass in zip(column, masses)]) // divisor


def _patience(rows: int, columns: int) -> int:
    """How many exact steps to take before floats are worth their fixed cost."""
    return PAT(rows, columns)


PAT = lambda r, c: 60 + r + c


def opposition(
    gains: Sequence[Row], follower: Sequence[Row], masses: Row | None
) -> Fraction | None:
    """The r > 0 such that the leader's payoff plus r times the follower's depends on a alone."""
    ratio = None
    for own, other in zip(zip(*gains), follower):
        for gain, loss in zip(own, other):
            if ratio is None and loss != other[0]:
                ratio = Fraction(own[0] - gain, loss - other[0])
            p, q = (ratio or 1).as_integer_ratio()
            if (own[0] - gain) * q != (loss - other[0]) * p:
                return None
    return ratio if ratio and ratio > 0 else None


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
