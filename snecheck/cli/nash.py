"""`snecheck nash`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from snecheck.api.equilibria import Equilibrium, nash
from snecheck.api.solving import DEFAULT_TIMEOUT
from snecheck.cli.terminal import Exit, for_each_file, notes_on, print_json, print_lines
from snecheck.files.games import GameFile, read_game
from snecheck.files.text import in_file
from snecheck.verify.errors import OutOfTimeError
from snecheck.verify.exact.rationals import brief, seconds
from snecheck.verify.model.describing import action_names, plays, shape


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a one-step game of two players, in any format")
    add(
        "--timeout",
        metavar="S",
        default=DEFAULT_TIMEOUT,
        help="seconds per file (default: %(default)s)",
    )


def run(options: Namespace) -> Exit:
    seconds(options.timeout, "--timeout")
    return for_each_file(options.files, lambda path: _list_equilibria(path, options))


def _list_equilibria(path: str, options: Namespace) -> None:
    file = read_game(path)
    notes_on(path, file.game.notes)
    try:
        with in_file(path):
            found = nash(file.game, options.timeout)
    except OutOfTimeError:
        if options.json:
            print_json({"file": path, "equilibria": None})
        raise
    if options.json:
        print_json({"file": path, "equilibria": [each._asdict() for each in found]})
    else:
        print_lines(_describe(path, file, found))


def _describe(path: str, file: GameFile, found: Sequence[Equilibrium]) -> Iterator[str]:
    game, actions = file.game, action_names(file.game)
    names = game.names.players if game.names else ("", "")
    players = [name or f"{role} player" for name, role in zip(names, ("row", "column"))]
    yield f"{path}: {shape(game)}, read as {file.read_as}"
    for number, (strategies, payoffs) in enumerate(found, 1):
        yield f"extreme equilibrium {number} of {len(found)}:"
        for player, mix, own, paid in zip(players, strategies, actions, payoffs):
            yield f"  {player}: {plays(mix, own)}; earns {brief(paid)}"
