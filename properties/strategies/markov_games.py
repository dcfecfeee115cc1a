"""Strategies for Markov games, matrix games and MDPs."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from math import prod
from typing import Any

from hypothesis import strategies as st

from snecheck.verify.errors import InputError
from snecheck.verify.exact.arrays import nest
from snecheck.verify.exact.tables import IntegerRows, Table
from snecheck.verify.model.dynamics import moves_of_weights, table_of_weights
from snecheck.verify.model.game import Game
from snecheck.verify.model.stages import Stage

from .features import FEATURE_KINDS, linear_dynamics
from .numeric_arrays import UNIT
from .payoffs import draw_rewards
from .ranges import (
    Number,
    Size,
    Sizes,
    as_number,
    as_size,
    number_argument,
    require_range,
    size_argument,
)
from .raw_draws import EXACT_IN_FLOATS, Axis, Grid, Integers, Role
from .strategy import AnyStrategy, Drawer, Fixed, OutsideDomainError, Strategy, outside

MAX_ENTRIES = 50_000
LINEAR_KINDS = FEATURE_KINDS[:-1]
AXES = {"horizon": "h", "states": "x", "actions": "a", "followers": "i", "replies": "b"}


class Games(Strategy[Any]):
    """Only the sizes in `stated` bound the domain: the others are defaults, chosen to be quick."""

    def __init__(
        self,
        sizes: dict[str, Size | None],
        defaults: dict[str, Size],
        rewards: tuple[Number, Number],
        *,
        kinds: Sequence[str] = ("tabular",),
        stationary: bool = False,
        or_larger: bool = False,
    ) -> None:
        if not isinstance(rewards, tuple | list) or len(rewards) != 2:
            raise InputError("rewards: expected (least, greatest)")
        low, high = (number_argument(end, "rewards") for end in rewards)
        require_range(low, high, "rewards")
        self.stated = [name for name, size in sizes.items() if size is not None]
        chosen = defaults | {name: size for name, size in sizes.items() if size is not None}
        spans = {
            AXES[name]: size_argument(size, name, int(name != "followers"))
            for name, size in chosen.items()
        }
        super().__init__(**spans, low=low, high=high)
        self.kinds, self.stationary, self.or_larger = kinds, stationary, or_larger
        _require_small(*(_greatest(spans[axis]) or 1 for axis in "hxab"))

    def size(self, source: Drawer, name: str, few: bool = False) -> int:
        """With several followers, a range of actions is cut to 2, where solving is quick."""
        span = self.arguments[AXES[name]]
        size = as_size(self.take(source, AXES[name]), name, int(name != "followers"))
        if few and isinstance(span, Sizes) and isinstance(span.low, int):
            return min(size, max(2, span.low))
        return size

    def draw_stages(
        self, source: Drawer, axes: Sequence[Axis], actions: tuple[int, ...]
    ) -> list[Stage]:
        low, high = (as_number(self.take(source, end), "rewards") for end in ("low", "high"))
        if low > high:
            source.reject()
        grid = _reward_grid(low, high)
        rewards = draw_rewards(source, axes, actions, grid)
        tables = [_table(rows, 2 * grid.unit) for rows in _matrices(rewards)]
        count = rewards.shape[1]
        return [Stage(actions, tuple(tables[i::count])) for i in range(count)]

    def build(self, source: Drawer) -> Any:
        followers = self.size(source, "followers")
        horizon, states = self.size(source, "horizon"), self.size(source, "states")
        leader = self.size(source, "actions", followers > 1)
        replies = self.size(source, "replies", followers > 1) if followers else 1
        actions = (leader, *[replies] * followers)
        _require_small(horizon, states, leader, replies**followers)
        h, x, a = ("h", 1 if self.stationary else horizon), ("x", states), ("a", leader)
        stages = nest(self.draw_stages(source, [h, x], actions), (-1, states))
        kind, linear = source.choice("kind", self.kinds), None
        if kind == "tabular":
            rows = _matrices(source.weights("transitions", [h, x, a, x]))
            moves = nest([_transitions(stage) for stage in rows], (-1, states))
        elif kind == "general":
            weights = source.weights("transitions", [h, x, a, ("b", replies**followers), x])
            listed = weights.reshape(-1, states).tolist()
            moves = moves_of_weights(listed, h[1], states, replies**followers)
        else:
            listed, linear = linear_dynamics(source, kind, h, x, a)
            moves = moves_of_weights(listed, h[1], states, 1)
        repeats = horizon // h[1]
        linear = linear and linear._replace(measures=linear.measures * repeats)
        start = source.integer("start", Grid(0, states - 1, Role.CHOICE))
        return Game(stages * repeats, moves * repeats, start, linear)

    def sizes_of(self, game: Any) -> list[tuple[str, int]]:
        found = [("horizon", game.horizon), ("states", game.states), ("followers", game.followers)]
        return [*found, ("actions", game.actions[0]), *(("replies", n) for n in game.actions[1:])]

    def needs(self, value: Any) -> str | None:
        if not isinstance(value, Game):
            return "a game with a finite horizon, no discount and no follower types"
        if "general" not in self.kinds and not value.leader_controller:
            return "transitions that do not depend on the followers"
        if self.stationary and len(set(zip(value.stages, value.moves))) > 1:
            return "the same rewards and transitions at every step"
        if value.linear and set(self.kinds) <= {"tabular", "general"}:
            return "a tabular game"
        return self.stages_need(value, list(chain(*value.stages)))

    def stages_need(self, game: Any, stages: Sequence[Stage]) -> str | None:
        for name, size in self.sizes_of(game):
            span = self.arguments[AXES[name]]
            lifted = self.or_larger and name != "followers" and size > (_greatest(span) or size)
            if name in self.stated and not lifted and (lacking := outside(span, size)):
                return f"{name} {lacking}, not {size}"
        low, high = self.known("low"), self.known("high")
        for rows, scale in (table.integers for stage in stages for table in stage.payoffs):
            if min(map(min, rows)) < low * scale or max(map(max, rows)) > high * scale:
                return f"rewards in [{low}, {high}]"
        return None

    def on_game(self, game: Any, pinned: dict[str, Any], tested: bool) -> AnyStrategy:
        if tested and (lacking := outside(self, game)):
            raise OutsideDomainError(lacking)
        for name, size in self.sizes_of(game):
            self.pin(AXES[name], size, pinned)
        return Fixed(game)


def _greatest(span: AnyStrategy) -> int | None:
    end = span.arguments["high"] if isinstance(span, Sizes) else span
    return end.value if isinstance(end, Fixed) else None


def _require_small(horizon: int, states: int, actions: int, replies: int) -> None:
    if prod((horizon, states, actions, max(states, replies))) > MAX_ENTRIES:
        raise InputError(f"games: that size has more than the {MAX_ENTRIES:,} entries allowed")


@lru_cache(maxsize=64)
def _reward_grid(low: Fraction, high: Fraction) -> Grid:
    unit = UNIT * low.denominator * high.denominator
    if max(-low, high) * unit > EXACT_IN_FLOATS:
        raise InputError("rewards: the ends must be shorter numbers")
    return Grid(int(low * unit), int(high * unit), Role.NUMBER, unit)


def _matrices(array: Integers) -> list[IntegerRows]:
    return [tuple(map(tuple, rows)) for rows in array.reshape(-1, *array.shape[-2:]).tolist()]


# A step of the search changes few stages, and a table remembers its entries.
_table = lru_cache(maxsize=512)(Table)
_transitions = lru_cache(maxsize=512)(table_of_weights)

SMALL: dict[str, Size] = {
    "horizon": (1, 3),
    "states": (1, 3),
    "actions": (1, 3),
    "followers": (0, 2),
    "replies": (1, 3),
}


def games(
    horizon: Size | None = None,
    states: Size | None = None,
    actions: Size | None = None,
    followers: Size | None = None,
    replies: Size | None = None,
    features: str | Sequence[str] = LINEAR_KINDS,
    general: bool = False,
    *,
    rewards: tuple[Number, Number] = (-1, 1),
    stationary: bool = False,
    or_larger: bool = False,
) -> st.SearchStrategy[Game]:
    """Markov games, rich in ties, near ties, twin actions and responses best at one point.

    A size that is left out runs from 1 to 3, and the followers from 0 to 2. `actions` counts the
    leader's and `replies` each follower's. With several followers, both are kept at 2 unless their
    least is more. `features` names kinds from `FEATURE_KINDS`. With `general`, some tabular games
    let the followers move the state. `or_larger` admits a given game that exceeds the sizes.
    """
    kinds = [features] if isinstance(features, str) else list(features)
    if not kinds or not set(kinds) <= set(FEATURE_KINDS):
        raise InputError(f"features: expected some of {', '.join(FEATURE_KINDS)}")
    sizes = dict(zip(AXES, (horizon, states, actions, followers, replies)))
    kinds += ["general"] * general
    return Games(sizes, SMALL, rewards, kinds=kinds, stationary=stationary, or_larger=or_larger)


def matrix_games(
    actions: Size | None = None,
    followers: Size = 1,
    replies: Size | None = None,
    *,
    rewards: tuple[Number, Number] = (-1, 1),
    or_larger: bool = False,
) -> st.SearchStrategy[Game]:
    """One-step games, by default up to 4 x 4. The arguments are those of `games`."""
    sizes = {"actions": actions, "followers": followers, "replies": replies}
    defaults: dict[str, Size] = {"actions": (1, 4), "replies": (1, 4)}
    strategy = Games({"horizon": 1, "states": 1} | sizes, defaults, rewards, or_larger=or_larger)
    return strategy.filter(_one_step) if or_larger else strategy


def _one_step(game: Game) -> bool:
    return game.horizon == game.states == 1


def mdps(
    horizon: Size | None = None,
    states: Size | None = None,
    actions: Size | None = None,
    *,
    rewards: tuple[Number, Number] = (-1, 1),
    features: str | Sequence[str] = "tabular",
    stationary: bool = False,
    or_larger: bool = False,
) -> st.SearchStrategy[Game]:
    """Games with one player. The arguments are those of `games`."""
    return games(
        *(horizon, states, actions, 0, None, features),
        rewards=rewards,
        stationary=stationary,
        or_larger=or_larger,
    )
