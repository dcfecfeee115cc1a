"""EULER (Zanette and Brunskill, 2019), for the reward "be in this state at this step".

It only chooses what to explore, so it works in floats. That reward is known and totals at most 1,
so it needs no bonus of its own, and 1 stands for H as the range of the values.
"""

from collections import Counter
from math import inf, log, sqrt
from random import Random

from ..exact.rationals import whole_number
from ..model.game import Game
from ..model.kinds import plain_game
from ..model.policies import draw_move
from .watch import Watch

JOB = "Algorithm 4"
FAILURE = 0.1  # EULER's delta

Route = tuple[tuple[int, ...], ...]  # the leader's action [h][x], at each step before the target's
_Seen = dict[int, int]  # how often each next state has followed one (h, x, a)


def read_target(game: Game, step: int, state: int) -> tuple[int, int]:
    step = whole_number(step, "step", maximum=plain_game(game, JOB).horizon - 1)
    return step, whole_number(state, "state", maximum=game.states - 1)


def euler(
    game: Game, step: int, state: int, episodes: int, random: Random, watch: Watch | None = None
) -> Counter[Route]:
    """How often each policy was played, against uniform followers, on the way to the target."""
    step, state = read_target(game, step, state)
    states, actions = game.states, game.actions[0]
    episodes = whole_number(episodes, "episodes", minimum=1)
    seen: list[list[list[_Seen]]] = [
        [[{} for _ in range(actions)] for _ in range(states)] for _ in range(step)
    ]
    confidence = log(28 * states * actions * episodes * game.horizon / FAILURE)
    target = [float(x == state) for x in range(states)]
    played: Counter[Route] = Counter()
    for _ in (watch or Watch()).over(range(episodes)):
        route = _plan(seen, target, confidence)
        played[route] += 1
        x = game.start
        for h, chosen in enumerate(route):
            counts = seen[h][x][chosen[x]]
            x = draw_move(game, h, x, chosen[x], random.randrange(game.replies), random)
            counts[x] = counts.get(x, 0) + 1
    return played


def _plan(seen: list[list[list[_Seen]]], target: list[float], confidence: float) -> Route:
    """Optimistic value iteration, which keeps a lower estimate beside the upper one."""
    upper, lower, route = target, target, []
    for step in reversed(seen):
        chosen, highs, lows = [], [], []
        for cells in step:
            estimates = [_estimate(counts, upper, lower, confidence) for counts in cells]
            high, low = best = max(estimates)  # before clipping, so that early ties are informed
            chosen.append(estimates.index(best))
            highs.append(min(high, 1.0))
            lows.append(max(low, 0.0))
        upper, lower = highs, lows
        route.append(tuple(chosen))
    return tuple(reversed(route))


def _estimate(
    counts: _Seen, upper: list[float], lower: list[float], confidence: float
) -> tuple[float, float]:
    """The upper and lower Q of one action, each with its empirical-Bernstein bonus."""
    if not counts:
        return inf, -inf
    visits = sum(counts.values())
    high = low = high_square = low_square = spread = 0.0
    for x, count in counts.items():
        chance, above, below = count / visits, upper[x], lower[x]
        high += chance * above
        low += chance * below
        high_square += chance * above * above
        low_square += chance * below * below
        spread += chance * (above - below) * (above - below)
    rate = sqrt(2 * confidence / visits)
    shared = (5 * confidence / 3 + sqrt(2 * confidence)) / visits + rate * sqrt(spread)
    return (
        high + rate * sqrt(abs(high_square - high * high)) + shared,
        low - rate * sqrt(abs(low_square - low * low)) - shared,
    )
