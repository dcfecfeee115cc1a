"""What ties against the leader add: regions with no interior, and suprema that are not attained."""

from collections.abc import Collection, Iterable
from fractions import Fraction
from math import gcd
from time import monotonic

from ...errors import OutOfTimeError
from ...exact.tables import column_difference, mix_rows
from .best_first import Search, maximise
from .dual_simplex import weigh
from .obvious import places
from .simplex import Multipliers, Program, Weights


def margins(search: Search, action: int, rivals: Iterable[int]) -> list[list[int]]:
    return [column_difference(search.follower, action, k) for k in rivals]


def rivals_of(search: Search, tied: Collection[int]) -> list[int]:
    return [k for k in range(len(search.gains)) if k not in tied]


def beating(search: Search, program: Program, tied: Collection[int]) -> Weights | Multipliers:
    """A point where the action beats all the tied but its twins, or a mix of them never worse."""
    rivals = [k for k in tied if k not in program.objectives]
    objectives = margins(search, program.action, rivals)
    for rival, margin in zip(rivals, objectives):
        if max(margin) <= 0:
            return Multipliers({}, {rival: 1})
    widest = maximise(objectives, (), search.masses, search.deadline)
    if widest.bound > 0:
        return widest.point
    return Multipliers({}, {rivals[i]: y for i, y in widest.multipliers().objectives.items()})


def way_in(search: Search, program: Program, tied: Collection[int]) -> Weights | Multipliers:
    """A direction from the optimum that breaks its ties, or the proof that there is none."""
    point, direction = program.point, program.away_from_rivals()
    slopes = mix_rows(direction, search.follower)
    own = slopes[program.action]
    if all(slopes[k] < own or k in program.objectives for k in tied) and all(
        point[a] or step >= 0 for a, step in direction.items()
    ):
        return direction
    inside = beating(search, program, tied)  # a short step towards it ties no other rival
    if isinstance(inside, Multipliers):
        return inside
    total = weigh(inside, search.masses) if search.masses else sum(inside.values())
    steps = {
        a: inside.get(a, 0) * program.determinant - point.get(a, 0) * total for a in point | inside
    }
    divisor = gcd(*steps.values())
    return {a: step // divisor for a, step in steps.items()}


def approach(program: Program, direction: Weights, within: Fraction) -> tuple[Weights, int]:
    """A point just inside the region that loses at most `within`, and its denominator."""
    point, action = program.point, program.action
    scores, slopes = mix_rows(point, program.follower), mix_rows(direction, program.follower)
    own, rise = scores[action], slopes[action]
    loss = -min([weigh(direction, gains) for gains in program.objectives.values()])
    lines = [(own - score, rise - slope) for score, slope in zip(scores, slopes) if slope > rise]
    lines += [(point.get(a, 0), step) for a, step in direction.items()]
    power = shortening(lines, loss, within, program.determinant)
    near = {a: point.get(a, 0) * power + step for a, step in direction.items()}
    return near, program.determinant * power


def shortening(lines: Iterable[tuple[int, int]], loss: int, within: Fraction, scale: int) -> int:
    """The power of ten to divide a step by, so that `loss / scale` shrinks to at most `within`.

    Each line is a value and its change over the whole step; one that falls must stay positive.
    With a power of ten, the stages of a Markov game bring no new primes into the policy's value.
    """
    need = max(0, (loss * within.denominator - 1) // (within.numerator * scale))
    for value, change in lines:
        if change < 0:
            need = max(need, -change // value)
    power: int = 10 ** (need.bit_length() * 3 // 10)
    while power <= need:
        power *= 10
    return power


def drop_unattaining(search: Search, limit: Program) -> bool:
    """Take from the queue those actions that plainly cannot earn the value.

    Where payoffs take few values, many programs reach the value, and `attain` is dear for each.
    True: the limit's own action cannot earn it either.
    """
    top, rest = divmod(limit.bound, limit.determinant)
    if rest or search.masses:
        return False
    search.queue[:] = sorted(each for each in search.queue if not _misses(search, each[1], top))
    return _misses(search, limit.action, top)


def _misses(search: Search, action: int, top: int) -> bool:
    """Whether `top` is the action's largest gain, and no mix to which it responds earns that.

    Such a mix would keep to the rows of that gain. A rival that is no worse for the follower in
    each of them would tie, which rules out rows where it is better, or where it pays too little.
    """
    if search.tops[action] != top:
        return False
    if search.deadline is not None and monotonic() > search.deadline:
        raise OutOfTimeError
    gains, follower = search.gains, search.follower
    rows = places(gains[action], top)
    while rows:
        rivals: Iterable[int] = range(len(gains))
        for a in rows:
            scores, own = follower[a], follower[a][action]
            rivals = [k for k in rivals if scores[k] >= own]
        left = rows
        for k in rivals:
            left = [a for a in left if follower[a][k] == follower[a][action]]
            if all(gains[k][a] <= top for a in left):
                left = [a for a in left if gains[k][a] == top]
            if not left:
                break
        if left == rows:
            return False
        rows = left
    return True


def attain(search: Search, program: Program) -> Program | list[Multipliers]:
    """Seek an optimal point at which every tied response pays the value.

    A rival with a positive multiplier is tied at all such points, so it must pay the value too.
    That narrows the face, which may tie more rivals. The answer is a program whose optimum
    beats all the others strictly, or else the chain of multipliers that empties the face.
    """
    value, scale = program.bound, program.determinant
    masses = search.masses or [1] * len(search.follower)
    chain = [program.multipliers()]
    tied = set(program.objectives)
    while True:
        tied.update(chain[-1].rivals)
        paying, beaten = sorted(tied), rivals_of(search, tied)
        # This settles most cases, and keeps the value's long numerator out of the rows.
        objectives, rivals = [search.gains[c] for c in paying], range(len(search.gains))
        narrowed = maximise(
            objectives, margins(search, program.action, rivals), search.masses, search.deadline
        )
        if narrowed.bound * scale < value * narrowed.determinant:
            on_payoffs, on_rivals = narrowed.multipliers()
            return [
                *chain,
                Multipliers(
                    {paying[i]: y for i, y in on_payoffs.items()},
                    {k - 1: y for k, y in on_rivals.items()},
                ),
            ]
        surpluses = [
            [gain * scale - value * mass for gain, mass in zip(gains, masses)]
            for gains in objectives
        ]
        face = maximise(
            margins(search, program.action, beaten) or [masses],
            surpluses + margins(search, program.action, paying),
            search.masses,
            search.deadline,
        )
        if not face.empty and face.bound > 0:
            return face
        strict, weak = face.multipliers()
        step = Multipliers({}, {beaten[i]: y for i, y in strict.items()})
        for row, y in weak.items():
            is_margin, i = divmod(row - 1, len(paying))
            step[is_margin][paying[i]] = y if is_margin else y * scale
        chain.append(step)
        if face.empty or face.bound < 0:
            return chain
