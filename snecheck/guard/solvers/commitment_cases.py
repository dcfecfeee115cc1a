"""The inputs of a Stackelberg solver: a matrix or Markov game, or a game with follower types."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from typing import Self

import numpy as np

from snecheck.guard.guard_case import (
    Array,
    EpisodicCase,
    GuardCase,
    floats,
    likeliest,
    spans,
    without_states,
)
from snecheck.guard.guards import UnsuitedError
from snecheck.verify.exact.tables import IntegerRows, Table
from snecheck.verify.model.bayesian import BayesianGame
from snecheck.verify.model.game import Game
from snecheck.verify.model.kinds import AnyGame


class CommitmentCase(GuardCase):
    """Stages, numbered hS + x, in each of which every type of follower answers one commitment."""

    @property
    def horizon(self) -> int:
        return 1

    @abstractmethod
    def by_stage(self, player: int) -> Array:
        """The player's rewards [stage][type][a][b]."""

    @abstractmethod
    def gains(self, values: Array) -> Array:
        """What the leader gets from each type, [stage][type][a][b], given each stage's value."""

    @abstractmethod
    def follower_tables(self, stage: int) -> list[Table]:
        """Each type's exact payoffs."""

    def siblings(self) -> dict[str, Self]:
        return {
            "the first player's rows": self.with_payoffs(0, self.rewards[0, ..., ::-1, :]),
            "the second player's columns": self.with_payoffs(1, self.rewards[1, ..., ::-1]),
        }

    def reductions(self) -> Iterator[Callable[[], Self]]:
        for player, count in enumerate(self.actions):
            yield from (partial(self.without_actions, player, gone) for gone in spans(count)[1:])

    def without_actions(self, player: int, gone: slice) -> Self:
        return replace(self, rewards=np.delete(self.rewards, gone, player - 2))


@dataclass(frozen=True, eq=False)
class MarkovCase(EpisodicCase, CommitmentCase):
    """A matrix game has one step and one state."""

    transitions: Array  # [h][x][a][x']

    @classmethod
    def of_matrices(cls, leader: Array, follower: Array) -> Self:
        rewards = np.array([leader, follower], dtype=float)[:, None, None] + 0.0
        return cls(rewards, np.ones((1, 1, len(leader), 1)))

    @classmethod
    def of_game(cls, game: AnyGame, *, markov: bool) -> Self:
        if isinstance(game, BayesianGame):
            raise UnsuitedError(
                f"it has follower types, and needs `solver --types {len(game.prior)}`"
            )
        if not isinstance(game, Game) or game.followers != 1:
            raise UnsuitedError("expected a game of two players, with no discount")
        if not markov and game.horizon * game.states > 1:
            raise UnsuitedError("expected a game of one step; Markov games need `solver --markov`")
        if not game.leader_controller:
            raise UnsuitedError("transitions: must not depend on the follower's action")
        return cls(floats(game.rewards), floats(game.transitions))

    @cached_property
    def game(self) -> Game:
        if self.horizon == self.states == 1:
            return Game.from_payoffs(*self.matrices)
        return Game.from_arrays(self.rewards, self.transitions)

    @property
    def matrices(self) -> tuple[Array, ...]:
        return tuple(self.rewards[:, 0, 0])

    @property
    def integer_matrices(self) -> list[IntegerRows]:
        """Each player's exact payoffs, over a denominator of its own."""
        return [table.integers[0] for table in self.game.stages[0][0].payoffs]

    def by_stage(self, player: int) -> Array:
        rewards: Array = self.rewards[player].reshape(-1, 1, *self.actions)
        return rewards

    def gains(self, values: Array) -> Array:
        q, later = self.rewards[0].copy(), values.reshape(self.horizon, -1)[1:]
        q[:-1] += np.einsum("hxay,hy->hxa", self.transitions[:-1], later)[..., None]
        gains: Array = q.reshape(-1, 1, *self.actions)
        return gains

    def follower_tables(self, stage: int) -> list[Table]:
        return [list(chain(*self.game.stages))[stage].payoffs[1]]

    def other_numbers(self) -> list[float]:
        return list(self.transitions.ravel().tolist())

    def reductions(self) -> Iterator[Callable[[], Self]]:
        if self.horizon > 1:
            yield from (partial(self._only_steps, kept) for kept in (slice(1, None), slice(-1)))
        yield from (partial(self._without_states, gone) for gone in spans(self.states)[1:])
        yield from super().reductions()
        yield partial(replace, self, transitions=likeliest(self.transitions))

    def without_actions(self, player: int, gone: slice) -> Self:
        moves = self.transitions if player else np.delete(self.transitions, gone, 2)
        return replace(super().without_actions(player, gone), transitions=moves)

    def _only_steps(self, kept: slice) -> Self:
        return replace(self, rewards=self.rewards[:, kept], transitions=self.transitions[kept])

    def _without_states(self, gone: slice) -> Self:
        moves = without_states(self.transitions, gone)
        return replace(self, rewards=np.delete(self.rewards, gone, 2), transitions=moves)


@dataclass(frozen=True, eq=False)
class TypesCase(CommitmentCase):
    """Rewards are [player][type][a][b]."""

    prior: Array

    @classmethod
    def of_game(cls, game: AnyGame) -> Self:
        """A type with fewer actions repeats its last one, which changes nothing."""
        if not isinstance(game, BayesianGame):
            raise UnsuitedError("expected a game with follower types")
        widest = max(own.actions[1] for own in game.types)
        padded = [
            [np.pad(floats(table.entries), [(0, 0), (0, widest - own.actions[1])], "edge")
             for table in own.payoffs]
            for own in game.types
        ]  # fmt: skip
        return cls(np.swapaxes(padded, 0, 1), floats(game.prior))

    @cached_property
    def game(self) -> BayesianGame:
        return BayesianGame.from_payoffs(self.prior, list(zip(*self.rewards)))

    def by_stage(self, player: int) -> Array:
        rewards: Array = self.rewards[player][None]
        return rewards

    def gains(self, values: Array) -> Array:
        weighted: Array = self.by_stage(0) * self.prior[:, None, None]
        return weighted

    def follower_tables(self, stage: int) -> list[Table]:
        return [own.payoffs[1] for own in self.game.types]

    def other_numbers(self) -> list[float]:
        return list(self.prior.tolist())

    def reductions(self) -> Iterator[Callable[[], Self]]:
        yield from super().reductions()
        for parts in (2, 4, 8, 16):
            shares = np.maximum(1, np.round(self.prior * parts))
            shares[shares.argmax()] += parts - shares.sum()
            if shares.min() > 0:
                yield partial(replace, self, prior=shares / parts)
