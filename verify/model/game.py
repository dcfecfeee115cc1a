"""The immutable, validated game."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from itertools import chain, product
from math import prod
from typing import Any, NamedTuple

from ..errors import InputError, quoted
from ..exact.arrays import nest, read_tables, shape_of
from ..exact.rationals import texts, whole_number
from ..exact.tables import Table
from .dynamics import Linear, Moves, read_linear, read_moves
from .stages import Stage, plain_bimatrix

FORMAT_VERSION = 2  # a game that needs no key of this version is still written as version 1
MAX_STAGES = 10**6  # where a stationary game's horizon, not the size of its arrays, sets the number


class Names(NamedTuple):
    """What a file calls the players and each player's actions."""

    players: tuple[str, ...]
    actions: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Game:
    """A finite Markov game in which player 0 leads. Build one with a `from_` method or `load`."""

    stages: tuple[tuple[Stage, ...], ...]  # [h][x]
    moves: Moves  # [h][x]: one row for each a, or for each (a, b) if the followers move the state
    start: int = 0
    linear: Linear | None = None  # None: tabular
    names: Names | None = None
    notes: tuple[str, ...] = field(default=(), compare=False)  # what reading it adjusted
    stationary: bool = field(default=False, compare=False)  # given as one step that repeats

    @classmethod
    def from_payoffs(cls, leader: Any, *followers: Any) -> "Game":
        """A one-step game. Each player's payoffs are indexed [a][b1]...[bN]."""
        return cls.from_stage(read_stage((leader, *followers), "payoffs"))

    @classmethod
    def from_stage(cls, stage: Stage) -> "Game":
        game = cls.__new__(cls)  # a frozen `__init__` takes a tenth of the time of a small solve
        fields = game.__dict__
        fields["stages"], fields["moves"] = ((stage,),), _standing_still(stage.actions[0])
        return game

    @classmethod
    def from_arrays(
        cls,
        rewards: Any,
        transitions: Any,
        *,
        features: Any = None,
        measures: Any = None,
        start: Any = 0,
        stationary: bool = False,
        horizon: Any = None,
    ) -> "Game":
        """A Markov game, from arrays or nested lists shaped as in the game file.

        If it is `stationary`, the arrays have no axis h, and their one step lasts for `horizon`.
        """
        shape = shape_of(rewards, "rewards")
        grid = shape[1:2] if stationary else shape[1:3]
        if not shape or len(shape) != shape[0] + (2 if stationary else 3):
            raise InputError(
                f"rewards: expected [player]{'' if stationary else '[h]'}[x] and then one axis "
                f"for each player, found the shape {list(shape)}"
            )
        players, states, actions = shape[0], grid[-1], shape[-shape[0] :]
        steps = _read_horizon(horizon, grid)
        tables = read_tables(rewards, shape, players, "rewards")
        stages = [
            Stage(actions, tuple(tables[i :: prod(grid)])) for i in range(len(tables) // players)
        ]
        start = whole_number(start, "start")
        if start >= states:
            raise InputError(f"start: state {start} is out of range; states are 0 to {states - 1}")
        notes: list[str] = []
        moves = read_moves(transitions, grid, actions, notes)
        linear = read_linear(features, measures, moves, grid, actions[0], notes)
        game = cls(nest(stages, (-1, states)), moves, start, linear, None, tuple(notes), stationary)
        return game if steps == game.horizon else game.repeated(steps)

    def repeated(self, horizon: int) -> "Game":
        """The stationary game in which every step is this game's first."""
        linear = self.linear and self.linear._replace(measures=self.linear.measures[:1] * horizon)
        stages, moves = self.stages[:1] * horizon, self.moves[:1] * horizon
        return replace(self, stages=stages, moves=moves, linear=linear, stationary=True)

    @property
    def horizon(self) -> int:
        return len(self.stages)

    @property
    def states(self) -> int:
        return len(self.stages[0])

    @property
    def actions(self) -> tuple[int, ...]:
        return self.stages[0][0].actions

    @property
    def followers(self) -> int:
        return len(self.actions) - 1

    @property
    def replies(self) -> int:
        """The number of joint actions of the followers."""
        return prod(self.actions[1:])

    @property
    def dimension(self) -> int:
        return len(self.linear.features[0][0]) if self.linear else self.states * self.actions[0]

    @property
    def leader_controller(self) -> bool:
        return len(self.moves[0][0].integers[0]) == self.actions[0]

    @property
    def rewards(self) -> Any:
        """[player][h][x][a][b1]...[bN], as tuples of `Fraction`."""
        players = range(len(self.actions))
        tables = [stage.payoffs[i] for i in players for step in self.stages for stage in step]
        return nest(_cells(tables), (-1, self.horizon, self.states, *self.actions))

    @property
    def transitions(self) -> Any:
        """[h][x][a][x'], or [h][x][a][b1]...[bN][x'] if the followers move the state."""
        movers = self.actions[:1] if self.leader_controller else self.actions
        cells = _cells([table for step in self.moves for table in step])
        return nest(cells, (self.horizon, self.states, *movers, self.states))

    def move_row(self, a: int, b: int) -> int:
        """Which row of `moves[h][x]` applies, for the followers' joint action b."""
        return a if self.leader_controller else a * self.replies + b

    def rewards_within_one(self) -> bool:
        tables = (table.integers for stage in chain(*self.stages) for table in stage.payoffs)
        return all(max(map(abs, chain(*rows))) <= scale for rows, scale in tables)

    def led_by(self, leader: int) -> "Game":
        """The same game with that player moved to the front."""
        if leader not in range(len(self.actions)):
            raise InputError(f"leader: the players are 0 to {self.followers}, found {leader}")
        if leader == 0:
            return self
        if self.horizon > 1 and self._repeats():
            return self.repeated(1).led_by(leader).repeated(self.horizon)
        order = [leader, *(i for i in range(len(self.actions)) if i != leader)]
        actions = tuple(self.actions[i] for i in order)
        strides = [prod(self.actions[i + 1 :]) for i in order]
        cells = [
            divmod(sum(i * stride for i, stride in zip(cell, strides)), self.replies)
            for cell in product(*map(range, actions))
        ]
        rewards = [
            stage.payoffs[i].entries[a][b]
            for i in order
            for stage in chain(*self.stages)
            for a, b in cells
        ]
        rows = [t.entries[self.move_row(a, b)] for t in chain(*self.moves) for a, b in cells]
        shape = (self.horizon, self.states, *actions)
        game = Game.from_arrays(nest(rewards, (-1, *shape)), nest(rows, shape), start=self.start)
        names = self.names and Names(
            tuple(self.names.players[i] for i in order), tuple(self.names.actions[i] for i in order)
        )
        return replace(game, names=names, notes=self.notes, stationary=self._repeats())

    def to_dict(self) -> dict[str, Any]:
        """The game file's JSON, with numbers as exact strings."""
        if self.horizon * self.states > 1 or self.linear or self.stationary:
            return self.markov_dict()
        return self._as_json({"version": 1, "payoffs": [own[0][0] for own in self.rewards]})

    def markov_dict(self) -> dict[str, Any]:
        """As `to_dict`, but with `rewards` and `transitions` even for a one-step game."""
        data: dict[str, Any] = {"version": 1, "horizon": self.horizon, "states": self.states}
        data.update(actions=self.actions, start=self.start)
        if self._repeats():
            step = self.repeated(1)
            data.update(version=FORMAT_VERSION, stationary=True)
            data.update(rewards=[own[0] for own in step.rewards], transitions=step.transitions[0])
        else:
            data.update(rewards=self.rewards, transitions=self.transitions)
        if self.linear:
            features, measures, _ = self.linear
            data.update(features=features, measures=measures[0] if self._repeats() else measures)
        return self._as_json(data)

    def _as_json(self, data: dict[str, Any]) -> dict[str, Any]:
        return dict(texts(data | ({"names": self.names._asdict()} if self.names else {})))

    def _repeats(self) -> bool:
        """`stationary` outlives a `replace` of the steps, so it is not taken on trust."""
        parts = self.stages, self.moves, self.linear.measures if self.linear else ()
        return self.stationary and all(step is part[0] for part in parts for step in part)

    def __repr__(self) -> str:
        return f"Game({self.to_dict()})"


def read_stage(payoffs: Sequence[Any], place: str) -> Stage:
    """One table [a][b1]...[bN] for each player."""
    if len(payoffs) == 2 and (stage := plain_bimatrix(*payoffs)):
        return stage
    actions = shape_of(payoffs[0], f"{place}[0]")
    if len(actions) != len(payoffs):
        raise InputError(
            f"{place}[0]: has {len(actions)} axes, but needs one for each of the "
            f"{len(payoffs)} players"
        )
    tables = [
        read_tables(own, actions, len(actions), f"{place}[{i}]")[0] for i, own in enumerate(payoffs)
    ]
    return Stage(actions, tuple(tables))


def _read_horizon(horizon: Any, grid: Sequence[int]) -> int:
    """`grid` is (H, S), or (S,) for a stationary game."""
    if len(grid) == 2:
        if horizon is not None and whole_number(horizon, "horizon", minimum=1) != grid[0]:
            raise InputError(f"horizon: says {quoted(horizon)}, but rewards has {grid[0]}")
        return grid[0]
    if horizon is None:
        raise InputError("horizon: a stationary game needs one, unless it is an EndlessGame")
    steps = whole_number(horizon, "horizon", minimum=1)
    if steps * grid[0] > MAX_STAGES:
        raise InputError(
            f"horizon: the steps times the states pass the limit of {MAX_STAGES:,}; "
            "with a discount below 1 and no horizon, the game is endless"
        )
    return steps


def _cells(tables: Sequence[Table]) -> list[Fraction]:
    return [entry for table in tables for row in table.entries for entry in row]


@lru_cache(maxsize=256)
def _standing_still(actions: int) -> Moves:
    return ((Table(((1,),) * actions),),)
