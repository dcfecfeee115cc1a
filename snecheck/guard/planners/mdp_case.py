"""The input of a planner: an endless, discounted MDP."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import floor
from typing import Self

import numpy as np
from numpy.random import Generator

from snecheck.guard.guard_case import (
    Array,
    GuardCase,
    floats,
    likeliest,
    pick,
    spans,
    with_accidents,
    without_states,
)
from snecheck.guard.guards import UnsuitedError
from snecheck.guard.restrictions import Restrictions
from snecheck.guard.trials import spread
from snecheck.properties.strategies.payoffs import dyadic_game
from snecheck.verify.model.discounted import EndlessGame
from snecheck.verify.model.kinds import AnyGame
from snecheck.verify.solvers.stackelberg import Solution, solve_game

LEAST_DECAY = 1e-10  # 1 - discount in a user's game


@dataclass(frozen=True, eq=False)
class MDPCase(GuardCase):
    """Rewards are [1][x][a]."""

    transitions: Array  # [x][a][x']
    discount: float

    @classmethod
    def of_game(cls, game: AnyGame) -> Self:
        if not isinstance(game, EndlessGame) or len(game.actions) > 1:
            raise UnsuitedError(
                "expected an MDP that is stationary and discounted, with no horizon"
            )
        if 1 - game.discount < LEAST_DECAY:
            raise UnsuitedError("its discount is so near 1 that rounding would pass for a fault")
        step = game.undiscounted
        return cls(floats(step.rewards)[:, 0], floats(step.transitions)[0], float(game.discount))

    @classmethod
    def drawn(cls, random: Generator, limits: Restrictions, discount: float | None) -> Self:
        states = limits.size(random, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 8, 12)
        actions = limits.size(random, 1, 2, 2, 2, 2, 3, 3, 4, 5)
        rewards, [moves] = dyadic_game(random, 1, states, (actions,))
        rewards, shape = rewards[0, 0], random.random()
        if discount is None:
            discount = 1 - 2.0 ** -pick(random, 1, 1, 2, 2, 3, 3, 3, 4, 4, 5, 7)
        if shape < 0.15:  # a corridor, with the best reward at its far end
            moves[:, -1] = np.eye(states)[np.minimum(np.arange(1, states + 1), states - 1)]
            rewards[:, -1], rewards[-1, -1] = -1 / 4, 2
        elif shape < 0.25:  # an end that is never left
            moves[-1], rewards[-1] = np.eye(states)[-1], pick(random, 0, 0, 1, -1)
        elif shape < 0.35:  # two actions that are the same
            moves[:, 0], rewards[:, 0] = moves[:, -1], rewards[:, -1]
        elif shape < 0.45:  # an investment that only just pays, and only in the long run
            moves[0], moves[-1], moves[0, -1] = np.eye(states)[[0, -1, -1]]
            rewards[0], rewards[-1] = 0, 1
            rewards[0, -1] = -floor(1023 * discount / (1 - discount)) / 1024
        elif shape < 0.55:
            moves = with_accidents(moves)
        rewards = (rewards + pick(random, 0, 0, 0, 0, 2, -2, -2)) * pick(random, 1, 2, 4, 32)
        return cls(rewards[None] + 0.0, moves, discount)

    @cached_property
    def game(self) -> EndlessGame:
        return EndlessGame.from_arrays(self.rewards, self.transitions, self.discount)

    @cached_property
    def solution(self) -> Solution:
        return solve_game(self.game, "optimistic")

    @cached_property
    def values(self) -> Array:
        """The optimal ones, rounded from the exact."""
        return np.array([float(answer.lower) for answer in self.solution.answers[0]])

    @property
    def states(self) -> int:
        return len(self.transitions)

    @property
    def value_range(self) -> float:
        return spread(self.rewards) / (1 - self.discount)

    def backup(self, values: Array) -> Array:
        """r + discount P V, by [x][a]."""
        q: Array = self.rewards[0] + self.discount * (self.transitions @ values)
        return q

    def losses(self, policy: Array) -> Array:
        """V* less the policy's value, as the discounted sum of what its choices give up."""
        given_up = (policy * (self.values[:, None] - self.backup(self.values))).sum(axis=1)
        chain = np.einsum("xa,xay->xy", policy, self.transitions)
        return np.linalg.solve(np.eye(self.states) - self.discount * chain, given_up)

    def other_numbers(self) -> list[float]:
        return [*self.transitions.ravel().tolist(), self.discount]

    def reductions(self) -> Iterator[Callable[[], Self]]:
        yield from (partial(self._without_states, gone) for gone in spans(self.states)[1:])
        yield from (partial(self._without_actions, gone) for gone in spans(self.actions[0])[1:])
        yield from (partial(replace, self, discount=1 - 2.0**-bits) for bits in (1, 2, 3, 4))
        yield partial(replace, self, transitions=likeliest(self.transitions))
        for cell in np.argwhere(self.transitions.max(axis=2) < 1).tolist():
            yield partial(self._made_certain, *cell)

    def _without_states(self, gone: slice) -> Self:
        moves = without_states(self.transitions, gone)
        return replace(self, rewards=np.delete(self.rewards, gone, 1), transitions=moves)

    def _without_actions(self, gone: slice) -> Self:
        moves = np.delete(self.transitions, gone, 1)
        return replace(self, rewards=np.delete(self.rewards, gone, 2), transitions=moves)

    def _made_certain(self, x: int, a: int) -> Self:
        moves = self.transitions.copy()
        moves[x, a] = likeliest(moves[x, a])
        return replace(self, transitions=moves)
