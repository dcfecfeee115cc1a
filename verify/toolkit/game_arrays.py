"""A game and a policy as arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ..errors import InputError
from ..exact.arrays import flatten, shape_of
from ..exact.rationals import whole_number
from ..exact.reals import Real
from ..exact.steering import is_steering
from ..exact.tables import Table
from ..learners import exploration
from ..model.discounted import DiscountedGame, EndlessGame, MarkovGame
from ..model.game import Game
from ..model.kinds import plain_game
from ..model.policies import read_policy
from .distributions import probabilities
from .linear_algebra import Array, array, eye

JOB = "the toolkit"


def steps_of(game: MarkovGame) -> Game:
    """The game's rewards and transitions, without any discount. An endless game has one step."""
    if isinstance(game, (DiscountedGame, EndlessGame)):
        return game.undiscounted
    return plain_game(game, JOB)


def rewards(game: MarkovGame, player: int = 0) -> Array:
    """A player's rewards [h][x][a][b1]...[bN], before any discount."""
    return shared_rewards(steps_of(game), read_player(game, player)).copy()


def transitions(game: MarkovGame) -> Array:
    """P[h][x][a][y], or P[h][x][a][b1]...[bN][y] if the followers move the state."""
    moves = shared_transitions(steps_of(game))
    return moves.reshape(*moves.shape[:3], -1).copy() if game.leader_controller else moves.copy()


def features(game: MarkovGame) -> Array:
    """phi[x][a][i], which is one-hot in a tabular game."""
    if (game := steps_of(game)).linear:
        return array(game.linear.features)
    return eye(game.dimension).reshape(game.states, game.actions[0], -1)


def measures(game: MarkovGame) -> Array:
    """mu[h][y][i], so that P[h][x][a][y] is `phi[x][a] @ mu[h][y]`."""
    if (game := steps_of(game)).linear:
        return array(game.linear.measures)
    if not game.leader_controller:
        raise InputError("measures: the followers move the state, so the game is not linear")
    return transitions(game).reshape(game.horizon, -1, game.states).swapaxes(1, 2)


def with_rewards(game: Game, table: Any) -> Game:
    """The game with other rational rewards [player][h][x][a][b1]...; an MDP needs no [player]."""
    players = len(plain_game(game, JOB).actions)
    shape = (players, game.horizon, game.states, *game.actions)
    bare = players == 1 and len(shape_of(table, "rewards")) == 3
    entries = flatten(table, shape[bare:], "rewards")
    return exploration.with_rewards(game, np.array(entries, object).reshape(players, -1).tolist())


def read_player(game: MarkovGame, player: Any) -> int:
    return whole_number(player, "player", maximum=steps_of(game).followers)


def read_any_policy(game: MarkovGame, policy: Any) -> Any:
    """Tuples of fractions if it is rational, and otherwise a list with an array for each player.

    An MDP's policy need not have the [player] axis.
    """
    game = steps_of(game)
    if not game.followers and len(shape_of(policy, "policy")) == 3:
        policy = [policy]
    if not (is_steering() or _has_irrational(policy)):
        return read_policy(policy, game)
    arrays = [probabilities(own, f"policy[{i}]") for i, own in enumerate(policy)]
    due = [(game.horizon, game.states, count) for count in game.actions]
    if [own.shape for own in arrays] != due:
        raise InputError(f"policy: expected an array for each player, of the shapes {due}")
    return arrays


def _has_irrational(data: Any) -> bool:
    if isinstance(data, np.ndarray):
        return Real in map(type, data.flat)
    return any(map(_has_irrational, data)) if type(data) in (list, tuple) else type(data) is Real


def joint_chances(policy: Iterable[Any]) -> Array:
    """The probability [h][x][a][b1]...[bN] of each joint action."""
    joint, *others = map(array, policy)
    for own in others:
        joint = joint[..., None] * np.expand_dims(own, tuple(range(2, joint.ndim)))
    return joint


def shared_rewards(game: Game, player: int) -> Array:
    """`rewards`, which the caller must not change."""
    return _converted(_Identical(game), player, is_steering())


def shared_transitions(game: Game) -> Array:
    """`transitions` with an axis for each follower, of length 1 if they cannot move the state."""
    return _converted(_Identical(game), None, is_steering())


@dataclass(frozen=True, eq=False)
class _Identical:
    """A key for one game object, as hashing a game costs more than converting it."""

    game: Game

    def __hash__(self) -> int:
        return id(self.game)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identical) and other.game is self.game


@lru_cache(maxsize=8)
def _converted(key: _Identical, player: int | None, floats: bool) -> Array:
    game = key.game
    tables: list[Table]
    if player is None:
        replies = (1,) * game.followers if game.leader_controller else game.actions[1:]
        tables = [table for step in game.moves for table in step]
        shape = (game.actions[0], *replies, game.states)
    else:
        tables, shape = [s.payoffs[player] for step in game.stages for s in step], game.actions
    if floats:
        scaled = (table.integers for table in tables)
        entries = np.array([n / scale for rows, scale in scaled for row in rows for n in row])
    else:
        entries = np.array([table.entries for table in tables], dtype=object)
    return entries.reshape(game.horizon, game.states, *shape)
