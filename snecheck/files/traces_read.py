"""Reading a trace from any implementation, one episode at a time."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import chain
from typing import Any

from snecheck.auditing.records import Header, Record, Token, token_value
from snecheck.files.text import FilePath, at, in_file, json_lines
from snecheck.files.traces import TRACE_VERSION
from snecheck.files.trajectories import read_steps
from snecheck.verify.errors import InputError, quoted
from snecheck.verify.exact.arrays import flatten, nest
from snecheck.verify.exact.rationals import exact, whole_number
from snecheck.verify.learners.settings import Settings
from snecheck.verify.model.game import Game
from snecheck.verify.model.game_data import game_from_dict, require_keys, require_version
from snecheck.verify.model.policies import Step, join_step

_TABLES = ("q", "weights", "policy")
_NUMBERS, _COUNTS = ("beta", "ridge", "epsilon", "eta"), ("precision", "episodes")


def read_trace(path: FilePath) -> tuple[Header, Iterator[Record]]:
    lines = json_lines(path)
    with in_file(path):
        number, first = next(lines, (0, None))
        if not number:
            raise InputError("the file is empty")
        with at(f"line {number}"):
            header = _header(first)
    return header, _records(path, lines, header.game)


def _header(data: Any) -> Header:
    require_version(data, "a trace's header", TRACE_VERSION)
    given = {key: value for key, value in data.items() if value is not None}
    if "game" not in given:
        raise InputError("a trace starts with a header, but the key 'game' is missing")
    require_keys(data, ["game"], ["mode", "ties", "net", "seed", *_NUMBERS, *_COUNTS])
    if given.get("mode", "online") != "online":
        raise InputError(f"mode: only an online run has a trace, found {quoted(given['mode'])}")
    with at("game"):
        game = game_from_dict(given["game"])
    numbers = {k: exact(given[k], k) for k in _NUMBERS if k in given}
    counts = {k: whole_number(given[k], k) for k in _COUNTS if k in given}
    checked = Settings(
        beta=numbers.get("beta", Fraction(0)),
        epsilon=Fraction(0) if given.get("net") == "none" else numbers.get("epsilon", Fraction(0)),
        eta=numbers.get("eta", Fraction(0)),
        ties=given.get("ties", "pessimistic"),
        ridge=numbers.get("ridge", Fraction(1)),
        bits=counts.get("precision", 0),
    )
    return Header(
        game,
        numbers.get("beta"),
        checked.ties,
        checked.ridge,
        checked.epsilon,
        numbers.get("eta"),
        counts.get("precision"),
        counts.get("episodes"),
    )


def _records(path: FilePath, lines: Iterator[tuple[int, Any]], game: Game) -> Iterator[Record]:
    previous = None
    with in_file(path):
        for number, data in lines:
            try:
                record = _record(data, game, previous)
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None
            previous = record.episode
            yield record


def _record(data: Any, game: Game, previous: int | None) -> Record:
    if not isinstance(data, Mapping):
        raise InputError(f"expected an object for one episode, found {quoted(data)}")
    if "game" in data and "steps" not in data:
        raise InputError("a second header; a trace holds one run")
    require_keys(data, [], ["episode", "steps", *_TABLES])
    q, weights, policy = map(data.get, _TABLES)
    if "steps" not in data or q is weights is policy is None:
        raise InputError("an episode needs 'steps' and at least one of 'q', 'policy' and 'weights'")
    due = 1 if previous is None else previous + 1
    episode = data.get("episode", due)
    if episode != due or type(episode) is not int:
        episode = whole_number(episode, "episode")
        if episode != due and not (episode == 0 and previous is None):  # counting from 0 is fine
            raise InputError(f"episode: expected {due}, found {episode}; each plan needs them all")
    grid = game.horizon, game.states
    q = _tokens(q, (*grid, *game.actions), "q")
    weights = _tokens(weights, (game.horizon, game.dimension), "weights")
    if policy is not None and (not isinstance(policy, list) or len(policy) != len(game.actions)):
        raise InputError(f"policy: expected [player][h][x][action] for {len(game.actions)} players")
    players = [
        _tokens(own or (), (*grid, game.actions[i]), f"policy[{i}]")
        for i, own in enumerate(policy or ())
    ]
    tokens = [*q, *weights, *chain(*players)]
    words = "".join([token for token in tokens if type(token) is str])
    decimals = Fraction in map(type, tokens) or any(mark in words for mark in ".eE")
    profiles = zip(*[nest(own, (-1, count)) for own, count in zip(players, game.actions)])
    return Record(
        episode,
        _steps(data["steps"], game),
        list(map(token_value, q)),
        list(map(token_value, weights)),
        nest(list(profiles), grid),
        not decimals,
    )


def _tokens(data: Any, shape: Sequence[int], place: str) -> list[Token]:
    """The entries as they are written. What is not plainly right is left to `flatten`."""
    if data is None:
        return []
    level = [data]
    try:
        for size in shape:
            if set(map(type, level)) != {list} or set(map(len, level)) != {size}:
                raise InputError
            level = list(chain.from_iterable(level))
        if not set(map(type, level)) <= {int, str, Fraction}:
            raise InputError
        for word in {token for token in level if type(token) is str}:
            token_value(word)
    except InputError:
        return list(flatten(data, shape, place))
    return level


def _steps(rows: Any, game: Game) -> tuple[Step, ...]:
    """Steps that are in range but impossible are the run's fault, and left for the audit."""
    counts = (game.states, *game.actions, game.states)
    if (
        isinstance(rows, list)
        and len(rows) == game.horizon
        and all(type(row) is list and len(row) == len(counts) for row in rows)
        and all(type(n) is int and 0 <= n < count for row in rows for n, count in zip(row, counts))
    ):
        return tuple([join_step(row, game.actions) for row in rows])
    return read_steps(rows, game, "steps")
