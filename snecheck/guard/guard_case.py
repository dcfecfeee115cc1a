"""What the inputs of every kind of guard have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import frexp
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from snecheck.verify.errors import InputError
from snecheck.verify.model.kinds import AnyGame

Array = NDArray[Any]

LARGEST_NUMBER = 10**100  # products of a few such still fit in a float
ACCIDENT = 2.0**-11  # a chance that rounding to three places loses


@dataclass(frozen=True, eq=False)
class GuardCase(ABC):
    """One input to the code under test, as floats.

    Drawn numbers are dyadic, so the floats are exact. In a user's game each stands for the simplest
    fraction that rounds to it, as everywhere in snecheck.
    """

    rewards: Array  # [player]...[a][b1]...[bN], as payoffs even if the code takes costs

    @property
    @abstractmethod
    def game(self) -> AnyGame: ...

    @abstractmethod
    def reductions(self) -> Iterator[Callable[[], Self]]:
        """Ways to make the case simpler, other than by changing payoffs; the boldest first."""

    @property
    def actions(self) -> tuple[int, ...]:
        return self.rewards.shape[-len(self.rewards) :]

    @property
    def extent(self) -> tuple[int, ...]:
        """How much there is to read."""
        return (self.rewards.size,)

    def other_numbers(self) -> list[float]:
        """Those that a reader meets beside the payoffs."""
        return []

    def siblings(self) -> dict[str, Self]:
        """Cases that a cache may mistake for this one, by what was changed."""
        return {}

    def with_payoffs(self, player: int, payoffs: Array | float) -> Self:
        rewards = self.rewards.copy()
        rewards[player] = payoffs
        return replace(self, rewards=rewards + 0.0)  # no negative zeros

    def unit(self, player: int) -> float:
        """The power of two that brings the player's payoffs to an everyday size."""
        largest = float(np.abs(self.rewards[player]).max())
        return 1.0 if not largest or 1 / 8 <= largest <= 256 else 2.0 ** (frexp(largest)[1] - 2)

    @property
    def scaled(self) -> bool:
        return any(self.unit(player) != 1 for player in range(len(self.rewards)))

    def unscaled(self, *players: int) -> Self:
        case = self
        for player in players:
            case = case.with_payoffs(player, self.rewards[player] / self.unit(player))
        return case

    def nudged(self, seed: int) -> Self:
        """A game that is all but equal, with its ties broken and its rounding errors redrawn."""
        noise = np.random.default_rng(seed).random(self.rewards.shape[1:]) * 2.0**-30
        units = np.array([np.abs(own).max() or 1.0 for own in self.rewards])
        opposed = len(self.rewards) == 2 and np.array_equal(self.rewards[0], -self.rewards[1])
        signs = [1, -1] if opposed else 1
        return replace(self, rewards=self.rewards + np.multiply.outer(units * signs, noise))

    def to_dict(self) -> dict[str, Any]:
        return {"game": self.game.to_dict()}


class EpisodicCase(GuardCase):
    """Rewards are [player][h][x][a][b1]..."""

    @property
    def horizon(self) -> int:
        return int(self.rewards.shape[1])

    @property
    def states(self) -> int:
        return int(self.rewards.shape[2])


def floats(numbers: Any) -> Array:
    """Exact numbers as the nearest floats."""
    exactly = np.array(numbers, dtype=object)
    if np.any(abs(exactly) > LARGEST_NUMBER):
        raise InputError("the guard takes no number beyond 1e100")
    return exactly.astype(float)


def pick(random: Generator, *options: int) -> int:
    return options[random.integers(len(options))]


def spans(count: int) -> list[slice]:
    """Everything, then its halves, quarters and so on down to single items."""
    widths = dict.fromkeys(max(1, count >> shift) for shift in range(count.bit_length()))
    return [slice(at, min(count, at + width)) for width in widths for at in range(0, count, width)]


def without_states(transitions: Array, gone: slice) -> Array:
    """Of transitions ...[x][a][x']. Whatever led to those states leads to the first one left."""
    left = np.delete(np.delete(transitions, gone, -3), gone, -1)
    left[..., 0] += np.delete(transitions, gone, -3)[..., gone].sum(axis=-1)
    return left


def with_accidents(transitions: Array) -> Array:
    """Transitions in which any move may, rarely, lead to the first state."""
    risky: Array = transitions * (1 - ACCIDENT) + np.eye(transitions.shape[-1])[0] * ACCIDENT
    return risky


def likeliest(transitions: Array) -> Array:
    """Transitions that always go to the likeliest next state."""
    sure: Array = np.eye(transitions.shape[-1])[transitions.argmax(axis=-1)]
    return sure
