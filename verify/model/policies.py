"""Markov policies: what they earn, where they go, and exact draws from them."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import starmap
from math import lcm
from random import Random
from typing import Any

from ..errors import InputError
from ..exact.arrays import nest
from ..exact.rationals import Exact, quotient
from ..exact.tables import Table, Vector, dot, mix_rows, products
from .dynamics import mix_of, read_distributions
from .game import Game
from .stages import Mix, Profile, joint, payoff, uniform

PlayerPolicy = tuple[tuple[Mix, ...], ...]  # [h][x]
Policy = tuple[PlayerPolicy, ...]  # [player][h][x]
Step = tuple[int, int, int, int]  # x, a, the followers' joint action b, x'


def policy_of(profiles: Sequence[Sequence[Profile]]) -> Policy:
    """Regroup [h][x][player] as [player][h][x]."""
    return tuple(zip(*starmap(zip, profiles)))


def profile_at(policy: Policy, h: int, x: int) -> Profile:
    return tuple([player[h][x] for player in policy])


def uniform_policy(game: Game) -> Policy:
    return tuple(((uniform(count),) * game.states,) * game.horizon for count in game.actions)


def read_player_policy(data: Any, game: Game, player: int, place: str) -> PlayerPolicy:
    shape = (game.horizon, game.states, game.actions[player])
    rows = read_distributions(data, shape, place, notes=[])
    policy: PlayerPolicy = nest([mix_of(row) for row in rows], shape[:2])
    return policy


def read_policy(data: Any, game: Game, place: str = "policy") -> Policy:
    if not hasattr(data, "__len__") or len(data) != len(game.actions):
        raise InputError(
            f"{place}: expected [player][h][x][action] for {len(game.actions)} players"
        )
    return tuple(read_player_policy(own, game, i, f"{place}[{i}]") for i, own in enumerate(data))


def q_table(game: Game, h: int, x: int, later: Vector, player: int = 0) -> Table:
    """r + P V in one stage, where `later` is V at step h + 1."""
    return game.stages[h][x].payoffs[player].plus(game.moves[h][x].times(later))


def evaluate(
    game: Game, policy: Policy, player: int = 0, discount: Exact = 1
) -> list[tuple[Fraction, ...]]:
    """The player's true values V[h][x], with a last row of zeros for h = H."""
    values = [(Fraction(0),) * game.states]
    for h in reversed(range(game.horizon)):
        outcomes = [
            stage_outcome(game, h, x, profile_at(policy, h, x), player) for x in range(game.states)
        ]
        numerators, scale = step_back(outcomes, Vector.of([discount * v for v in values[-1]]))
        values.append(tuple([quotient(numerator, scale) for numerator in numerators]))
    return values[::-1]


def stage_outcome(game: Game, h: int, x: int, profile: Profile, player: int = 0) -> Vector:
    """The player's mean reward when the profile is played, followed by the distribution of x'."""
    reward = payoff(game.stages[h][x].payoffs[player], profile)
    moves = next_states(game, h, x, profile)
    scale = lcm(reward.denominator, moves.scale)
    return Vector((reward.numerator * (scale // reward.denominator), *moves.over(scale)), scale)


def step_back(outcomes: Sequence[Vector], later: Vector) -> Vector:
    """One step of policy evaluation: V, from each state's `stage_outcome` and the next step's V."""
    rows, scales = zip(*outcomes)
    common, means = lcm(*scales), products(rows, (later.scale, *later.numerators))
    return Vector([n * (common // own) for n, own in zip(means, scales)], common * later.scale)


def next_states(game: Game, h: int, x: int, profile: Profile) -> Vector:
    """The distribution of x' when the profile is played in one stage."""
    weights, scale = joint(profile[:1] if game.leader_controller else profile)
    rows, total = game.moves[h][x].integers
    return Vector(mix_rows({j: w for j, w in enumerate(weights) if w}, rows), scale * total)


def occupancies(game: Game, policy: Policy) -> list[tuple[Fraction, ...]]:
    """The probability [h][x] of being in each state at each step."""
    reach = [tuple(Fraction(x == game.start) for x in range(game.states))]
    for h in range(game.horizon - 1):
        reached = [x for x, chance in enumerate(reach[h]) if chance]
        rows = [next_states(game, h, x, profile_at(policy, h, x)) for x in reached]
        weights, scale = Vector.of([reach[h][x] / row.scale for x, row in zip(reached, rows)])
        columns = zip(*[row.numerators for row in rows])
        reach.append(Vector([dot(weights, column) for column in columns], scale).fractions())
    return reach


def draw(weights: Sequence[int], total: int, random: Random) -> int:
    """An index drawn exactly, by an integer below the weights' total."""
    ticket = random.randrange(total) if total > 1 else 0
    for index, weight in enumerate(weights):
        ticket -= weight
        if ticket < 0:
            return index
    raise AssertionError("the weights do not reach their total")


def draw_move(game: Game, h: int, x: int, a: int, b: int, random: Random) -> int:
    rows, total = game.moves[h][x].integers
    return draw(rows[game.move_row(a, b)], total, random)


def play(game: Game, policy: Policy, random: Random) -> tuple[Step, ...]:
    """One trajectory."""
    steps, x = [], game.start
    for h in range(game.horizon):
        a, b = divmod(draw(*joint(profile_at(policy, h, x)), random), game.replies)
        steps.append((x, a, b, draw_move(game, h, x, a, b, random)))
        x = steps[-1][3]
    return tuple(steps)


def spread_step(step: Step, actions: Sequence[int]) -> list[int]:
    """`[x, a, b1, ..., bN, x']`, as files write a step."""
    x, a, b, following = step
    each: list[int] = []
    for count in reversed(actions[1:]):
        b, own = divmod(b, count)
        each.insert(0, own)
    return [x, a, *each, following]


def join_step(row: Sequence[int], actions: Sequence[int]) -> Step:
    """The inverse of `spread_step`, for a row already known to be in range."""
    b = 0
    for own, count in zip(row[2:-1], actions[1:]):
        b = b * count + own
    return row[0], row[1], b, row[-1]
