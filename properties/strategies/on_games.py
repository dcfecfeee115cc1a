"""Strategies for what belongs to a game: policies, tables, nearby games and empirical models."""

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from math import gcd
from typing import Any

import numpy as np
from hypothesis import strategies as st

from snecheck.verify.errors import InputError, quoted
from snecheck.verify.exact.arrays import nest
from snecheck.verify.exact.tables import IntegerRows, Table, Vector
from snecheck.verify.model.dynamics import mix_of, moves_of_weights, table_of_weights
from snecheck.verify.model.game import Game
from snecheck.verify.model.policies import Policy, read_policy
from snecheck.verify.model.stages import Mix, Stage, pure

from .numeric_arrays import SIGNED, UNIT, Array, draw_entries
from .ranges import (
    Number,
    Size,
    argument,
    as_number,
    as_size,
    number_argument,
    require_range,
    size_argument,
)
from .raw_draws import Axis, Grid, Role, Source
from .strategy import AnyStrategy, Drawer, Fixed, Strategy

GameArgument = Game | str | AnyStrategy


def finite_part(value: Any) -> Game:
    """The stages of a game, a discounted game or a case."""
    game = getattr(value, "undiscounted", None) or getattr(value, "game", value)
    if not isinstance(game, Game):
        raise InputError(f"expected a game, or the name of one, found {quoted(value)}")
    return game


def stage_axes(game: Game) -> list[Axis]:
    return [("h", game.horizon), ("x", game.states)]


def draw_policy(source: Source, game: Game, name: str = "policy") -> Policy:
    mixes = []
    for player, count in enumerate(game.actions):
        axes = [*stage_axes(game), ("b" if player else "a", count)]
        rows = source.weights(f"{name} {player}", axes).reshape(-1, count).tolist()
        mixes += [_mix(*row) for row in rows]
    policy: Policy = nest(mixes, (-1, game.horizon, game.states))
    return policy


@lru_cache(maxsize=1024)
def _mix(*weights: int) -> Mix:
    return mix_of(weights)


class _OnGame(Strategy[Any]):
    def __init__(self, game: GameArgument, **arguments: AnyStrategy) -> None:
        super().__init__(game=argument(game), **arguments)
        if isinstance(self.arguments["game"], Fixed):
            finite_part(game)


class _Policies(_OnGame):
    deterministic = False

    def build(self, source: Drawer) -> Policy:
        game = finite_part(self.take(source, "game"))
        if not self.deterministic:
            return draw_policy(source, game)
        mixes = []
        for player, count in enumerate(game.actions):
            grid = Grid(0, count - 1, Role.CHOICE)
            picks = source.integers(f"actions {player}", stage_axes(game), grid)
            mixes += [pure(action, count) for action in picks.ravel().tolist()]
        policy: Policy = nest(mixes, (-1, game.horizon, game.states))
        return policy

    def needs(self, value: Any) -> str | None:
        try:
            policy = read_policy(value, finite_part(self.known("game")))
        except InputError:
            return "to be a policy of its game"
        mixed = any(max(mix) < 1 for player in policy for mix in chain(*player))
        return "to be deterministic" if self.deterministic and mixed else None


class _Tables(_OnGame):
    def build(self, source: Drawer) -> Array:
        game = finite_part(self.take(source, "game"))
        ends = (as_number(self.take(source, end), "tables") for end in ("low", "high"))
        return draw_entries(source, "entries", _cell_axes(game), *ends)

    def needs(self, value: Any) -> str | None:
        table, low, high = np.asarray(value, dtype=object), self.known("low"), self.known("high")
        shape = tuple(length for _, length in _cell_axes(finite_part(self.known("game"))))
        fits = table.shape == shape and all(low <= entry <= high for entry in table.flat)
        return None if fits else f"the shape of its game, and entries in [{low}, {high}]"


def _cell_axes(game: Game) -> list[Axis]:
    followers = [("b", game.replies)] if game.followers else []
    return [*stage_axes(game), ("a", game.actions[0]), *followers]


def _row_weights(source: Source, game: Game, positive: bool = False) -> list[list[list[int]]]:
    """Weights [stage][row][x'], in the shape of the game's transitions."""
    rows = "a", len(game.moves[0][0].integers[0])
    drawn = source.weights("transitions", [*stage_axes(game), rows, ("x", game.states)], positive)
    return drawn.reshape(-1, rows[1], game.states).tolist()


def _like(original: Any, game: Game) -> Any:
    """The changed game, with the original's discount if it has one."""
    return replace(original, undiscounted=game) if hasattr(original, "undiscounted") else game


class _Nearby(_OnGame):
    def build(self, source: Drawer) -> Any:
        original = self.take(source, "game")
        game = finite_part(original)
        l1, radius = (as_number(self.take(source, name), name, 0) for name in ("l1", "rewards"))
        if l1:
            pairs = zip(chain(*game.moves), _row_weights(source, game))
            tables = [
                _towards(table.integers, tuple(map(tuple, goals)), *l1.as_integer_ratio())
                for table, goals in pairs
            ]
            game = replace(game, moves=nest(tables, (-1, game.states)), linear=None)
        if radius:
            game = replace(game, stages=_shifted(source, game, radius))
        return _like(original, game)

    def needs(self, value: Any) -> str | None:
        game, other = finite_part(self.known("game")), finite_part(value)
        if len({(each.horizon, each.states, each.actions) for each in (game, other)}) > 1:
            return "the shape of the game that it is near"
        l1, radius = self.known("l1"), self.known("rewards")
        if np.max(np.abs(np.array(game.rewards) - np.array(other.rewards))) > radius:
            return f"rewards within {radius}"
        for table, near in zip(chain(*game.moves), chain(*other.moves)):
            if np.max(np.abs(np.array(table.entries) - np.array(near.entries)).sum(axis=1)) > l1:
                return f"transitions within {l1}"
        return None if game.start == other.start else "the same start"


@lru_cache(maxsize=512)
def _towards(table: tuple[IntegerRows, int], goals: IntegerRows, top: int, bottom: int) -> Table:
    """Each row moved towards its goal, as far as a distance of top / bottom allows."""
    rows, scale = table
    moved = []
    for row, goal in zip(rows, goals):
        total = sum(goal)
        gaps = [q * scale - p * total for p, q in zip(row, goal)]
        distance = sum(map(abs, gaps))
        if distance * bottom > top * scale * total:
            moved.append([p * distance * bottom + gap * top * scale for p, gap in zip(row, gaps)])
        else:
            moved.append(list(goal))
    return table_of_weights([[n // common for n in row] for row in moved for common in [gcd(*row)]])


def _shifted(source: Source, game: Game, radius: Fraction) -> Any:
    axes = [*stage_axes(game), ("a", game.actions[0]), ("b", game.replies)]
    stages, players = list(chain(*game.stages)), []
    for player in range(len(game.actions)):
        shifts = source.integers(f"rewards {player}", axes, SIGNED).reshape(len(stages), -1)
        vectors = (
            Vector([n * radius.numerator for n in shift], UNIT * radius.denominator)
            for shift in shifts.tolist()
        )
        players.append([stage.payoffs[player].plus(v) for stage, v in zip(stages, vectors)])
    return nest([Stage(game.actions, tables) for tables in zip(*players)], (-1, game.states))


class _Empirical(_OnGame):
    def build(self, source: Drawer) -> Any:
        """Counts in proportion to the true row times drawn weights: typical if those are equal."""
        original = self.take(source, "game")
        game, samples = finite_part(original), as_size(self.take(source, "samples"), "samples")
        counts = []
        for table, tilts in zip(chain(*game.moves), _row_weights(source, game, positive=True)):
            for row, tilt in zip(table.integers[0], tilts):
                below = [0, *accumulate(p * weight**2 for p, weight in zip(row, tilt))]
                marks = [(2 * samples * part + below[-1]) // (2 * below[-1]) for part in below]
                counts.append([later - earlier for earlier, later in pairwise(marks)])
        movers = 1 if game.leader_controller else game.replies
        moves = moves_of_weights(counts, game.horizon, game.states, movers)
        return _like(original, replace(game, moves=moves, linear=None))

    def needs(self, value: Any) -> str | None:
        game, other = finite_part(self.known("game")), finite_part(value)
        true, seen = np.array(game.transitions), np.array(other.transitions)
        if (game.stages, game.start) != (other.stages, other.start):
            return "the rewards and start of the true game"
        if true.shape == seen.shape and np.any((true == 0) & (seen != 0)):
            return "no transition that the true game lacks"
        samples = self.known("samples")
        return f"frequencies out of {samples}" if np.any(seen * samples % 1) else None


def policies(game: GameArgument, *, pure: bool = False) -> st.SearchStrategy[Policy]:
    """A policy [player][h][x][action] for every player, mixed in some states unless `pure`."""
    strategy = _Policies(game)
    strategy.deterministic = pure
    return strategy


def tables(game: GameArgument, low: Number = -1, high: Number = 1) -> st.SearchStrategy[Array]:
    """Arrays shaped like Q: [h][x][a], with a last axis for the joint reply if anyone follows."""
    ends = number_argument(low, "tables"), number_argument(high, "tables")
    require_range(*ends, "tables")
    return _Tables(game, low=ends[0], high=ends[1])


def nearby(game: GameArgument, *, l1: Number = 0, rewards: Number = 0) -> AnyStrategy:
    """The game with each row of transitions moved by at most `l1`, and each reward by `rewards`.

    Moved rewards may leave their range, and moved transitions are tabular.
    """
    radii = {"l1": l1, "rewards": rewards}
    return _Nearby(game, **{name: number_argument(r, name, 0) for name, r in radii.items()})


def empirical(game: GameArgument, samples: Size) -> AnyStrategy:
    """The game with each row of transitions replaced by the frequencies in that many samples.

    Unlikely outcomes are drawn too, so state the event on which a lemma holds as a hypothesis.
    """
    return _Empirical(game, samples=size_argument(samples, "samples"))
