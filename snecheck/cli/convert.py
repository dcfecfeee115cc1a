"""`snecheck convert IN OUT`"""

from argparse import ArgumentParser, Namespace

from snecheck.cli.terminal import Exit, notes_on, print_json
from snecheck.files.games import load, require_savable, save


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="IN", help="a game: .json, .nfg, .csv, .npz or .txt")
    parser.add_argument("target", metavar="OUT", help="the file to write: .json or .nfg")


def run(options: Namespace) -> Exit:
    require_savable(options.target, options.source)
    game = load(options.source)
    notes_on(options.source, game.notes)
    save(game, options.target)
    if options.json:
        shape = {"horizon": game.horizon, "states": game.states, "actions": game.actions}
        print_json({"file": options.source, "written": options.target, **shape})
    return Exit.EXPECTED
