"""Algorithm 4: explore without rewards, then estimate the rewards from noisy observations."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from itertools import product
from random import Random
from typing import NamedTuple

from ..errors import InputError
from ..exact.arrays import nest
from ..exact.rationals import whole_number
from ..exact.tables import Table, Vector
from ..model.game import Game
from ..model.kinds import plain_game
from ..model.policies import Policy, draw_move, occupancies, uniform_policy
from ..model.stages import Mix, Stage, pure
from .euler import JOB, Route, euler, read_target
from .settings import require_unit_rewards
from .watch import Watch

Target = tuple[int, int]  # h, x
Cell = tuple[int, int, int, int]  # h, x, a, the followers' joint action b
Explorers = dict[Target, Counter[Route]]  # K_0 policies for each target; uniform once a route ends
Observation = tuple[Cell, list[int]]  # and each player's observed reward, +1 or -1


class Reach(NamedTuple):
    """The chance of a target under the best policy, and on average under its explorers."""

    best: Fraction
    explored: Fraction


def explore(game: Game, episodes: int, random: Random, watch: Watch | None = None) -> Explorers:
    """The routes that EULER plays in that many episodes for each step and state."""
    targets = product(range(plain_game(game, JOB).horizon), range(game.states))
    return {(h, x): euler(game, h, x, episodes, random, watch) for h, x in targets}


def route_policy(game: Game, route: Route) -> Policy:
    """The leader follows the route and is uniform from its end on. Followers are uniform."""
    leader, *followers = uniform_policy(game)
    steered = tuple(tuple(pure(a, game.actions[0]) for a in step) for step in route)
    return (steered + leader[len(route) :], *followers)


def reach(game: Game, target: Target, routes: Counter[Route]) -> Reach:
    """The chance of the target (h, x) under the best policy, and on average under the routes."""
    target = read_target(game, *target)
    return Reach(_best_chance(game, target), _mean_chance(partial(_arrivals, game), target, routes))


def least_reach_ratio(game: Game, explorers: Explorers, watch: Watch) -> Fraction:
    """The least share of the best chance of a target that its explorers get."""
    arrivals, bounded, least = cache(partial(_arrivals, game)), [], Fraction(1)
    for (h, x), routes in watch.over(explorers.items(), counted=False):
        # No policy's chance of a state exceeds that of the likeliest move into it.
        if h and (most := max(row[x] for moves in game.moves[h - 1] for row in moves.entries)):
            explored = _mean_chance(arrivals, (h, x), routes)
            bounded.append((explored / most, explored, (h, x)))
    for bound, explored, target in watch.over(sorted(bounded), counted=False):
        if bound >= least:
            break
        if best := _best_chance(game, target):
            least = min(least, explored / best)
    return least


def _best_chance(game: Game, target: Target) -> Fraction:
    paid = [Table(((n,) * game.replies,) * game.actions[0]) for n in (0, 1)]
    return largest_total(game, lambda h, x: paid[(h, x) == target], target[0] + 1)


def _arrivals(game: Game, route: Route) -> Mix:
    """The distribution of the state where the route ends."""
    shortened = replace(game, stages=game.stages[: len(route) + 1])
    return occupancies(shortened, route_policy(game, route))[-1]


def _mean_chance(
    arrivals: Callable[[Route], Mix], target: Target, routes: Counter[Route]
) -> Fraction:
    total = sum(count * arrivals(route)[target[1]] for route, count in routes.items())
    return Fraction(total, routes.total())


def observe(
    game: Game, explorers: Explorers, episodes: int, random: Random
) -> Iterator[Observation]:
    """Each step of each episode, played by an explorer drawn uniformly from them all."""
    require_unit_rewards(plain_game(game, JOB))  # they are the means of +1 and -1
    routes = [route for played in explorers.values() for route in played.elements()]
    actions, replies = game.actions[0], game.replies
    for _ in range(episodes):
        route, x = random.choice(routes), game.start
        for h, step in enumerate(game.stages):
            a = route[h][x] if h < len(route) else random.randrange(actions)
            b = random.randrange(replies)
            yield (h, x, a, b), [_noisy(table, a, b, random) for table in step[x].payoffs]
            x = draw_move(game, h, x, a, b, random)


def _noisy(rewards: Table, a: int, b: int, random: Random) -> int:
    rows, scale = rewards.integers
    return 1 if random.randrange(2 * scale) < scale + rows[a][b] else -1


def estimate(game: Game, observations: Iterable[Observation]) -> Game:
    """The game with the true transitions and each cell's mean observed reward; 0 if unvisited."""
    plain_game(game, JOB)
    visits: Counter[Sequence[int]] = Counter()
    totals: list[Counter[Sequence[int]]] = [Counter() for _ in game.actions]
    for cell, rewards in observations:
        visits[cell] += 1
        for total, reward in zip(totals, rewards):
            total[cell] += reward

    cells = list(product(*map(range, (game.horizon, game.states, game.actions[0], game.replies))))
    return with_rewards(
        game, [[Fraction(total[cell], visits[cell] or 1) for cell in cells] for total in totals]
    )


def with_rewards(game: Game, rewards: Sequence[Sequence[Fraction]]) -> Game:
    """The game with other rewards: for each player, one list in the order of (h, x, a, b)."""
    shape = (-1, game.actions[0], game.replies)
    tables = [map(Table.of, nest(own, shape)) for own in rewards]
    stages = [Stage(game.actions, payoffs) for payoffs in zip(*tables)]
    return replace(game, stages=nest(stages, (game.horizon, game.states)))


def value_error(game: Game, estimated: Game, player: int) -> Fraction:
    """The supremum over all policies of |estimated value - true value|, for one player."""
    true, other = plain_game(game, JOB), plain_game(estimated, JOB)
    if (true.actions, true.moves, true.start) != (other.actions, other.moves, other.start):
        raise InputError("value_error: the two games may differ only in their rewards")
    player = whole_number(player, "player", maximum=game.followers)

    def excess(first: Game, second: Game) -> Fraction:
        def difference(h: int, x: int) -> Table:
            rows, scale = second.stages[h][x].payoffs[player].integers
            taken = Vector([-n for row in rows for n in row], scale)
            return first.stages[h][x].payoffs[player].plus(taken)

        return largest_total(game, difference, game.horizon)

    return max(excess(estimated, game), excess(game, estimated))


def largest_total(game: Game, reward: Callable[[int, int], Table], steps: int) -> Fraction:
    """The largest expected sum of reward(h, x) over the first steps, if all players pursue it."""
    values = [Fraction(0)] * game.states
    for h in reversed(range(steps)):
        later = Vector.of(values)
        tables = (reward(h, x).plus(moves.times(later)) for x, moves in enumerate(game.moves[h]))
        values = [Fraction(max(map(max, q.integers[0])), q.integers[1]) for q in tables]
    return values[game.start]
