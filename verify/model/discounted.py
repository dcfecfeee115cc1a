"""Games in which a reward at step h, from 0, weighs discount^h.

They are not `Game`s and have no stages of their own, so code that knows nothing of discounts
fails on them instead of giving the undiscounted answer.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, ClassVar, Self

from ..errors import InputError, quoted
from ..exact.rationals import Exact, Number, brief, exact, text
from ..exact.tables import Vector
from .game import FORMAT_VERSION, Game, Names


def read_discount(value: Any) -> Fraction:
    discount = exact(value, "discount")
    if not 0 <= discount.numerator <= discount.denominator:
        raise InputError(f"discount: expected a number from 0 to 1, found {brief(discount)}")
    return discount


def discounted(values: Sequence[Exact], discount: Exact) -> Vector:
    """The next step's values, as they count one step earlier."""
    vector = Vector.of(values)
    if discount == 1:
        return vector
    ahead, per = discount.as_integer_ratio()
    return Vector([ahead * n for n in vector.numerators], per * vector.scale)


@dataclass(frozen=True)
class _Discounting:
    undiscounted: Game  # the rewards and transitions as they were given
    discount: Fraction

    def __post_init__(self) -> None:
        if not isinstance(self.undiscounted, Game):
            raise InputError(
                f"expected a Game without a discount, found {quoted(self.undiscounted)}"
            )
        object.__setattr__(self, "discount", read_discount(self.discount))

    @property
    def states(self) -> int:
        return self.undiscounted.states

    @property
    def actions(self) -> tuple[int, ...]:
        return self.undiscounted.actions

    @property
    def followers(self) -> int:
        return self.undiscounted.followers

    @property
    def start(self) -> int:
        return self.undiscounted.start

    @property
    def leader_controller(self) -> bool:
        return self.undiscounted.leader_controller

    @property
    def names(self) -> Names | None:
        return self.undiscounted.names

    @property
    def notes(self) -> tuple[str, ...]:
        return self.undiscounted.notes

    def led_by(self, leader: int) -> Self:
        """The same game with that player moved to the front."""
        return replace(self, undiscounted=self.undiscounted.led_by(leader))

    def _with_discount(self, data: dict[str, Any]) -> dict[str, Any]:
        head = {"version": FORMAT_VERSION, "discount": text(self.discount)}
        return head | data | head  # these keys come first, and keep these values


class DiscountedGame(_Discounting):
    """A Markov game with a horizon and a discount: `DiscountedGame(game, "9/10")`."""

    @classmethod
    def from_arrays(cls, rewards: Any, transitions: Any, discount: Number, **options: Any) -> Self:
        """The arrays and the options are those of `Game.from_arrays`."""
        return cls(Game.from_arrays(rewards, transitions, **options), exact(discount, "discount"))

    @property
    def horizon(self) -> int:
        return self.undiscounted.horizon

    def weighted(self) -> Game:
        """The game without a discount in which each policy earns what it earns in this one."""
        weights = (self.discount**h for h in range(self.horizon))
        stages = tuple(
            tuple(stage.scaled([weight] * len(stage.actions)) for stage in step)
            for weight, step in zip(weights, self.undiscounted.stages)
        )
        return replace(self.undiscounted, stages=stages, stationary=False)

    def to_dict(self) -> dict[str, Any]:
        """The game file's JSON, with numbers as exact strings."""
        return self._with_discount(self.undiscounted.markov_dict())


class EndlessGame(_Discounting):
    """One step, `undiscounted`, that is repeated for ever under a discount below 1."""

    horizon: ClassVar[None] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.undiscounted.horizon != 1:
            raise InputError("an endless game repeats one step, so give a game of horizon 1")
        if self.discount == 1:
            raise InputError(
                "discount: a game without a horizon needs a discount below 1; "
                "the average reward is not supported"
            )

    @classmethod
    def from_arrays(cls, rewards: Any, transitions: Any, discount: Number, **options: Any) -> Self:
        """`rewards` is [player][x][a][b1]..., and `transitions` is [x][a][x'] or [x][a][b1]...[x'].

        The options are `start`, `features` and `measures`, as for `Game.from_arrays`.
        """
        step = Game.from_arrays(rewards, transitions, stationary=True, horizon=1, **options)
        return cls(step, exact(discount, "discount"))

    def to_dict(self) -> dict[str, Any]:
        """The game file's JSON, with numbers as exact strings."""
        data = replace(self.undiscounted, stationary=True).markov_dict()
        del data["horizon"]
        return self._with_discount(data)


MarkovGame = Game | DiscountedGame | EndlessGame


def steps_and_discount(game: MarkovGame) -> tuple[Game, Exact]:
    """The rewards and transitions as they were given, and the discount that goes with them."""
    return (game, 1) if isinstance(game, Game) else (game.undiscounted, game.discount)
