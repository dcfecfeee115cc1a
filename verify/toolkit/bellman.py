"""Values and occupancies in a Markov game. Steps count from 0, and V[H] is a row of zeros.

A policy is indexed [player][h][x][action]. A rational one goes to the engine's integer kernels.
An endless game has the one step h = 0, which follows itself, so its V has one row.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..errors import InputError
from ..exact.rationals import whole_number
from ..exact.scalars import scalar
from ..model import policies
from ..model.discounted import EndlessGame, MarkovGame, steps_and_discount
from ..model.game import Game
from ..solvers.stackelberg import solve_game
from .game_arrays import (
    joint_chances,
    read_any_policy,
    read_player,
    shared_rewards,
    shared_transitions,
    steps_of,
)
from .linear_algebra import Array, array, eye, solve, zeros

StepFunction = Callable[[int, Array], Any]


def backup(game: MarkovGame, h: int, later: Any, player: int = 0) -> Array:
    """r + P V at step h, as [x][a][b1]...[bN]. `later` is the next step's V, and is discounted."""
    player, following = read_player(game, player), array(later)
    if following.shape != (game.states,):
        raise InputError(f"V: expected {game.states} values, found the shape {following.shape}")
    h = whole_number(h, "h", maximum=steps_of(game).horizon - 1)
    return _backup(game, h, following, player)


def _backup(game: MarkovGame, h: int, later: Array, player: int) -> Array:
    if not isinstance(game, Game):
        return _backup(game.undiscounted, h, scalar(game.discount) * later, player)
    return np.asarray(shared_rewards(game, player)[h] + shared_transitions(game)[h] @ later)


def value_iteration(
    game: MarkovGame,
    adjust: StepFunction | None = None,
    value: StepFunction | None = None,
    player: int = 0,
) -> tuple[Array, Array]:
    """Q[h][x][a]... and V[h][x], by backward induction.

    At each step, Q[h] is `adjust(h, r + P V[h + 1])`, which may add a bonus and clip, and V[h]
    is `value(h, Q[h])`, by default each state's largest entry.
    """
    player = read_player(game, player)
    if isinstance(game, EndlessGame):
        raise InputError("backward induction needs a horizon; for an endless game, use `backup`")
    q, v = zeros((game.horizon, game.states, *game.actions)), zeros((game.horizon + 1, game.states))
    for h in reversed(range(game.horizon)):
        q[h] = _backup(game, h, v[h + 1], player)
        if adjust:
            q[h] = _shaped(adjust(h, q[h]), q[h].shape, "adjust")
        v[h] = _shaped(value(h, q[h]), v[h].shape, "value") if value else _by_state(q[h]).max(1)
    return q, v


def _shaped(data: Any, shape: tuple[int, ...], place: str) -> Array:
    if (table := array(data)).shape != shape:
        raise InputError(f"{place}: expected an array of shape {shape}, found {table.shape}")
    return table


def _by_state(table: Array) -> Array:
    return table.reshape(len(table), -1)


def values(game: MarkovGame, policy: Any, player: int = 0) -> Array:
    """What a policy earns a player from each step and state, as V[h][x]."""
    player, policy = read_player(game, player), read_any_policy(game, policy)
    if isinstance(game, EndlessGame):
        paid = joint_chances(policy)[0] * shared_rewards(game.undiscounted, player)[0]
        return solve(_bellman_matrix(game, policy), _by_state(paid).sum(1))[None]
    if isinstance(policy, tuple):
        steps, discount = steps_and_discount(game)
        return np.array(policies.evaluate(steps, policy, player, discount), object)
    joint = joint_chances(policy)
    return value_iteration(game, None, lambda h, q: _by_state(joint[h] * q).sum(1), player)[1]


def _state_chain(game: Game, policy: Any) -> Array:
    """The probability [h][x][y] of each move under a policy."""
    flows = joint_chances(policy)[..., None] * shared_transitions(game)
    return np.asarray(flows.reshape(game.horizon, game.states, -1, game.states).sum(2))


def _bellman_matrix(game: EndlessGame, policy: Any) -> Array:
    """I - discount P, under a policy."""
    moves = _state_chain(game.undiscounted, policy)[0]
    return np.asarray(eye(game.states) - scalar(game.discount) * moves)


def q_values(game: MarkovGame, policy: Any, player: int = 0) -> Array:
    """Q[h][x][a][b1]...[bN]: what the joint action earns, if the policy is followed after it."""
    return _backups(game, values(game, policy, player), player)


def _backups(game: MarkovGame, v: Array, player: int) -> Array:
    later = v if isinstance(game, EndlessGame) else v[1:]
    return np.array([_backup(game, h, row, int(player)) for h, row in enumerate(later)])


def optimal_values(game: MarkovGame, player: int = 0, *, against: Any = None) -> Array:
    """V*[h][x]: an MDP's optimal values, or the leader's Stackelberg values.

    With `against`, a policy, they are the values of the player's best response to the others'.
    """
    player, endless = read_player(game, player), isinstance(game, EndlessGame)
    if against is not None:
        return _best_response_values(game, player, read_any_policy(game, against))
    if not game.followers and not endless:
        return value_iteration(game)[1]
    if player:
        raise InputError("a follower's optimal values need the others' policy, as `against`")
    answers = solve_game(game, "pessimistic").answers
    if any(answer.lower != answer.upper for step in answers for answer in step):
        raise InputError("the leader's values are not rational; `solve` gives bounds on them")
    rows = array([[answer.lower for answer in step] for step in answers])
    return rows if endless else np.vstack([rows, zeros(game.states)])


def _best_response_values(game: MarkovGame, player: int, policy: Any) -> Array:
    others = [*map(array, policy)]
    others[player] = others[player] * 0 + 1
    joint = joint_chances(others)

    def best(h: int, q: Array) -> Any:
        own = np.moveaxis(joint[h] * q, 1 + player, 1)
        return own.reshape(*own.shape[:2], -1).sum(2).max(1)

    return value_iteration(game, None, best, player)[1]


def optimal_q(game: MarkovGame, player: int = 0, *, against: Any = None) -> Array:
    """Q*[h][x][a][b1]...[bN]: the backups of `optimal_values`."""
    return _backups(game, optimal_values(game, player, against=against), player)


def greedy(q: Any) -> Array:
    """The policy that plays the first best action along the last axis, in the shape of `q`."""
    table = array(q)
    if not table.ndim or not table.size:
        raise InputError(f"greedy: expected values by action, found the shape {table.shape}")
    return np.asarray(eye(table.shape[-1])[table.argmax(-1)])


def occupancy_measure(game: MarkovGame, policy: Any) -> Array:
    """The probability [h][x][a][b1]...[bN] of each state and joint action at each step.

    In an endless game it is the mean over all times t, weighed by (1 - discount) discount^t.
    """
    policy = read_any_policy(game, policy)
    reach = _reach(game, policy)
    return np.asarray(joint_chances(policy) * reach.reshape(reach.shape + (1,) * len(policy)))


def _reach(game: MarkovGame, policy: Any) -> Array:
    if isinstance(game, EndlessGame):
        start = scalar(1 - game.discount) * eye(game.states)[game.start]
        return solve(_bellman_matrix(game, policy).T, start)[None]
    if isinstance(policy, tuple):
        return np.array(policies.occupancies(steps_of(game), policy), dtype=object)
    reach = [eye(game.states)[game.start]]
    for moves in _state_chain(steps_of(game), policy)[:-1]:
        reach.append(reach[-1] @ moves)
    return np.array(reach)


def expected_sum(game: MarkovGame, policy: Any, table: Any) -> Any:
    """The mean over a policy's trajectories of the sum over h of `table[h][x_h][a_h]...`.

    The table may leave out the last actions, or all of them. It is discounted as rewards are.
    """
    measure, terms = occupancy_measure(game, policy), array(table)
    if terms.ndim < 2 or terms.shape != measure.shape[: terms.ndim]:
        raise InputError(f"table: expected the shape {measure.shape}, found {terms.shape}")
    by_step = _by_state(measure.reshape(*terms.shape, -1).sum(-1) * terms).sum(1)
    discount = scalar(steps_and_discount(game)[1])
    if isinstance(game, EndlessGame):
        return scalar(by_step[0] / (1 - discount))
    return scalar(sum(discount**h * mean for h, mean in enumerate(by_step)))


def evaluate(game: MarkovGame, policy: Any, player: int = 0) -> list[tuple[Any, ...]]:
    """A player's true values V[h][x] under a policy, with a last row of zeros for h = H."""
    return [*map(tuple, values(game, policy, player).tolist())]


def occupancies(game: MarkovGame, policy: Any) -> list[tuple[Any, ...]]:
    """The probability [h][x] of being in each state at each step."""
    return [*map(tuple, _reach(game, read_any_policy(game, policy)).tolist())]
