"""Strategies for discounted games, endless games, and games with follower types."""

from fractions import Fraction
from typing import Any

from hypothesis import strategies as st

from snecheck.verify.errors import InputError
from snecheck.verify.model.bayesian import BayesianGame
from snecheck.verify.model.discounted import DiscountedGame, EndlessGame
from snecheck.verify.model.dynamics import mix_of

from .markov_games import SMALL, Games
from .on_games import GameArgument, finite_part
from .ranges import Number, Size, argument, as_number, number_argument, numbers
from .strategy import AnyStrategy, Drawer, Fixed, OutsideDomainError, Strategy, outside

DISCOUNTS = numbers(0, Fraction(99, 100))


class _Discounting(Strategy[Any]):
    def __init__(self, kind: type[Any], over: AnyStrategy, discount: Number) -> None:
        super().__init__(over=over, discount=number_argument(discount, "discount", 0))
        self.kind, given = kind, self.arguments["discount"]
        if isinstance(given, Fixed) and given.value > 1:
            raise InputError(f"discount: must be at most 1, found {given}")

    def build(self, source: Drawer) -> Any:
        discount = as_number(self.take(source, "discount"), "discount", 0)
        return self.kind(finite_part(self.take(source, "over")), discount)

    def needs(self, value: Any) -> str | None:
        if type(value) is not self.kind:
            return "an endless game" if self.kind is EndlessGame else "a horizon and a discount"
        lacking = outside(self.arguments["discount"], value.discount)
        over = self.arguments["over"]
        return f"the discount {lacking}" if lacking else outside(over, value.undiscounted)

    def on_game(self, game: Any, pinned: dict[str, Any], tested: bool) -> AnyStrategy:
        if lacking := outside(self, game):
            raise OutsideDomainError(lacking)
        if isinstance(over := self.arguments["over"], Strategy):
            over.on_game(game.undiscounted, pinned, tested)
        self.pin("discount", game.discount, pinned)
        return Fixed(game)


class _Bayesian(Games):
    """The types are drawn as the states of a one-step game."""

    def build(self, source: Drawer) -> BayesianGame:
        types = [("x", self.size(source, "states"))]
        actions = self.size(source, "actions"), self.size(source, "replies")
        weights = source.weights("prior", types).tolist()
        stages = self.draw_stages(source, types, actions)
        return BayesianGame(mix_of(weights), tuple(stages))

    def sizes_of(self, game: Any) -> list[tuple[str, int]]:
        leader, *replies = game.actions
        return [("states", len(replies)), ("actions", leader), *(("replies", n) for n in replies)]

    def needs(self, value: Any) -> str | None:
        if not isinstance(value, BayesianGame):
            return "a game with follower types"
        lacking = self.stages_need(value, value.types)
        return lacking and lacking.replace("states", "types")


def discounted(over: GameArgument, discount: Number = DISCOUNTS) -> st.SearchStrategy[Any]:
    """The games of `over`, in which a reward at step h, from 0, weighs discount^h."""
    return _Discounting(DiscountedGame, argument(over), discount)


def endless_games(
    states: Size | None = None,
    actions: Size | None = None,
    followers: Size = 0,
    replies: Size | None = None,
    *,
    discount: Number = DISCOUNTS,
    rewards: tuple[Number, Number] = (-1, 1),
) -> st.SearchStrategy[EndlessGame]:
    """Stationary games without a horizon, by default MDPs with a discount of at most 0.99."""
    sizes = {"states": states, "actions": actions, "followers": followers, "replies": replies}
    return _Discounting(EndlessGame, Games(sizes, SMALL | {"horizon": 1}, rewards), discount)


def bayesian_games(
    types: Size | None = None,
    actions: Size | None = None,
    replies: Size | None = None,
    *,
    rewards: tuple[Number, Number] = (-1, 1),
) -> st.SearchStrategy[BayesianGame]:
    """One-step games with a prior over follower types. Sizes run from 1 to 3 by default."""
    return _Bayesian({"states": types, "actions": actions, "replies": replies}, SMALL, rewards)
