"""Algorithm 2's stage solver: the commitment for rewards r(a, b) + g(a), for any g.

As g does not depend on b, it never changes the followers' reply, and with one follower the best
commitment is one of a finite set that depends on the rewards alone.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from math import comb, lcm
from operator import sub
from time import monotonic
from typing import NamedTuple

from ..errors import InputError, OutOfTimeError
from ..exact.cones import extreme_rays
from ..exact.tables import Vector, dot, products
from ..model.dynamics import mix_of
from ..model.game import Game
from ..model.policies import stage_outcome
from ..model.stages import Profile, Stage, StageAnswer, Ties, joint, pure
from ..solvers.induced import best_response
from ..solvers.stackelberg import solve_stage

MAX_BASES = 300  # past this, listing a stage's vertices costs more than solving it each time


class Choice(NamedTuple):
    """A profile for one stage, with what the learner needs of it in integers."""

    reward: int  # the leader's mean reward
    mix: Sequence[int]  # the leader's probabilities
    scale: int  # of those two
    outcome: Vector  # the reward, then the true distribution of x': only to measure regret
    profile: Profile
    joint: Vector  # the distribution of (a, b)
    shortfall: Fraction  # it is this near the stage's supremum, or nearer


Chooser = Callable[[Sequence[int], int], Choice]  # called with g's numerators and their scale
Candidate = tuple[tuple[int, ...], int]  # weights on the leader's actions, and the response


def choice_of(game: Game, h: int, x: int, profile: Profile, shortfall: Fraction) -> Choice:
    outcome = stage_outcome(game, h, x, profile)
    (reward, *mix), scale = Vector.of([Fraction(outcome.numerators[0], outcome.scale), *profile[0]])
    return Choice(reward, mix, scale, outcome, profile, joint(profile), shortfall)


def chooser(
    game: Game,
    h: int,
    x: int,
    ties: Ties,
    eta: Fraction,
    deadline: float | None = None,
    reach: int | None = None,
) -> Chooser:
    """It comes within eta of the supremum for every |g| <= reach, by default H.

    With eta = 0 an unattained supremum is represented by its limit, which nobody can play.
    """
    if game.followers > 1 or comb(game.actions[0] + game.replies, game.replies) > MAX_BASES:
        return _solving_chooser(game, h, x, ties, eta, deadline)
    stage = game.stages[h][x]
    ranked = _ranked(stage, set(_candidates(stage, ties, eta, reach or game.horizon)))
    rows, choices = [row for row, _ in ranked], dict[int, Choice]()

    def choose(g: Sequence[int], scale: int) -> Choice:
        scores = products(rows, (scale, *g))
        best = scores.index(max(scores))
        if best not in choices:  # few are ever chosen, and each costs a pass over the states
            weights, b = ranked[best][1]
            profile = mix_of(weights), pure(b, game.replies)
            choices[best] = choice_of(game, h, x, profile[: 1 + game.followers], eta)
        return choices[best]

    return choose


def chosen(choosers: Sequence[Chooser], g: Vector) -> list[Choice]:
    """Each state's choice, for g by cell."""
    (cells, scale), count = g, len(g.numerators) // len(choosers)
    return [choose(cells[x * count : (x + 1) * count], scale) for x, choose in enumerate(choosers)]


def _solving_chooser(
    game: Game, h: int, x: int, ties: Ties, eta: Fraction, deadline: float | None
) -> Chooser:
    stage = game.stages[h][x]
    solve: Callable[[Vector, Fraction], StageAnswer]
    if game.followers > 1:
        from ..solvers.followers.optimum import tilted_solver

        solve = tilted_solver(stage, ties, deadline)
    else:

        def solve(g: Vector, within: Fraction) -> StageAnswer:
            return solve_stage(stage.with_leader(stage.payoffs[0].plus(g)), ties, within, deadline)

    @lru_cache(maxsize=64)
    def best(differences: tuple[Fraction, ...]) -> Choice:
        answer = solve(Vector.of(differences), eta or Fraction(1, 2**64))
        if deadline is not None and monotonic() > deadline:
            raise OutOfTimeError
        if answer.profile is None or answer.earned is None:
            raise InputError(
                f"step {h}, state {x}: the followers' equilibrium is irrational, "
                "so the learner cannot play it exactly"
            )
        return choice_of(game, h, x, answer.profile, answer.upper - answer.earned)

    return lambda g, scale: best(Vector([n - g[0] for n in g], scale).fractions())


def _ranked(stage: Stage, candidates: set[Candidate]) -> list[tuple[list[int], Candidate]]:
    """Each candidate after its reward and mix, over one denominator; the simplest come first.

    A mix that pays no more than its pure actions do on average is left out: no g favours it.
    """
    pays, scale = stage.payoffs[0].integers
    common, columns = lcm(*[sum(weights) for weights, _ in candidates]), list(zip(*pays))
    found, alone = [], dict[int, int]()
    for weights, b in candidates:
        mix = Vector(weights, sum(weights)).over(common)
        found.append((-mix.count(0), [-n for n in mix], b, mix, weights))
    ranked = []
    for _, _, b, mix, weights in sorted(found):
        reward = dot(mix, columns[b])
        if common in mix:
            a = mix.index(common)
            alone[a] = max(pays[a][b], alone.get(a, pays[a][b]))
        elif reward <= sum([n * alone[a] for a, n in enumerate(mix) if n]):
            continue
        ranked.append(([reward, *[scale * n for n in mix]], (weights, b)))
    return ranked


def _candidates(stage: Stage, ties: Ties, eta: Fraction, reach: int) -> Iterator[Candidate]:
    """Commitments among which one is within eta of the supremum for every |g| <= reach."""
    count = stage.actions[0]
    if len(stage.actions) == 1:
        yield from ((ray.direction, 0) for ray in extreme_rays(count, []))
        return
    (leader, scale), (follower, _) = (table.integers for table in stage.payoffs)
    gains, columns = list(zip(*leader)), list(zip(*follower))
    spread = Fraction(max(chain(*leader)) - min(chain(*leader)), scale) + 2 * reach
    parts = 2 << int(spread / (eta or 1)).bit_length()  # 1/parts of the way in costs under eta

    def answered(weights: tuple[int, ...]) -> Candidate:
        return weights, best_response(products(gains, weights), products(columns, weights), ties)

    for b, column in enumerate(columns):
        beats = [list(map(sub, column, other)) for other in columns if other != column]
        corners = [ray.direction for ray in extreme_rays(count, beats)]
        if ties == "optimistic":
            yield from map(answered, corners)
            continue
        centre = list(map(sum, zip(*corners)))
        if not corners or 0 in products(beats, centre):
            continue  # the follower can always refuse a response that is nowhere strictly best
        twins = [list(map(sub, gain, gains[b])) for gain, c in zip(gains, columns) if c == column]
        if len(twins) > 1:
            corners = [ray.direction for ray in extreme_rays(count, beats + twins)]
        for corner in corners:
            yield (real := answered(corner))
            if dot(corner, gains[real[1]]) >= dot(corner, gains[b]):
                continue
            if eta:
                far, near = sum(corner), sum(centre) * (parts - 1)
                yield answered(tuple([near * p + far * c for p, c in zip(corner, centre)]))
            else:
                yield corner, b
