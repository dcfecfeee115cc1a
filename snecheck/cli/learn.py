"""`snecheck learn`."""

from argparse import SUPPRESS, ArgumentParser, Namespace

from snecheck.api.learning import MODES, learn
from snecheck.cli.terminal import Exit, note, notes_on, print_json, print_table, progress
from snecheck.files.games import load
from snecheck.files.outputs import FileKind, require_outputs
from snecheck.files.text import in_file, read_json
from snecheck.reports.wording import learner_figures
from snecheck.verify.exact.rationals import brief
from snecheck.verify.learners.nets import NETS
from snecheck.verify.model.kinds import finite_game
from snecheck.verify.model.policies import read_policy
from snecheck.verify.model.stages import TIE_RULES

_PASSED_ON = {
    "episodes": ("K", "episodes to play, or to draw as offline data (default 1000)"),
    "beta": ("B", "the bonus's size, or 'paper' for 7 d H sqrt(iota) (default H)"),
    "seed": ("N", "the seed of every draw (default 0)"),
    "epsilon": ("EPS", "the net's radius (default 1/(KH) online, d/(KH) offline)"),
    "within": ("ETA", "how near each stage game's supremum to come (default 1e-9)"),
    "ridge": ("R", "the regression's ridge (default 1)"),
    "precision": ("BITS", "round the bonus up to a multiple of 2^-BITS (default 32)"),
    "accuracy": ("E", "reward-free: the accuracy of Algorithm 5 (default 1/4)"),
    "timeout": ("S", "stop after this many seconds, and report the episodes played"),
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a game with a horizon")
    parser.add_argument("--mode", choices=MODES, default="online", help="default: online")
    parser.add_argument(
        "--ties", choices=TIE_RULES, default=TIE_RULES[0], help="default: %(default)s"
    )
    parser.add_argument("--net", choices=NETS, default=NETS[0], help="default: %(default)s")
    for name, (metavar, meaning) in _PASSED_ON.items():
        parser.add_argument(f"--{name}", metavar=metavar, default=SUPPRESS, help=meaning)
    parser.add_argument("--data", metavar="FILE", help="offline: trajectories, CSV or JSON Lines")
    parser.add_argument(
        "--behaviour", metavar="FILE", help="offline: a JSON policy to draw data (default uniform)"
    )
    parser.add_argument(
        "--trace", metavar="FILE", help="online: write every episode, as JSON Lines"
    )
    parser.add_argument("--html", metavar="FILE", help="write a report with plots")


def run(options: Namespace) -> int:
    outputs = {FileKind.TRACE: options.trace, FileKind.PAGE: options.html}
    require_outputs(outputs, [options.file, options.data, options.behaviour])
    loaded, behaviour = load(options.file), None
    with in_file(options.file):
        game = finite_game(loaded, "learn")
    notes_on(options.file, game.notes)
    if not game.leader_controller and options.mode != "reward-free":
        note("the followers move the state, which the learner's features cannot see")
    if options.behaviour:
        with in_file(options.behaviour):
            data = read_json(options.behaviour)
            behaviour = read_policy(data.get("policy") if isinstance(data, dict) else data, game)
    names = (*_PASSED_ON, "mode", "ties", "net", "data", "trace")
    given = {name: getattr(options, name) for name in names if name in options}
    with progress("learning") as report:
        result = learn(
            game, behaviour=behaviour, curve=bool(options.html), progress=report, **given
        )
    if options.html:
        from snecheck.reports import learn_page

        learn_page.write(options.html, result)
    if set(result.reward_scales) != {1}:
        divisors = ", ".join(map(brief, result.reward_scales))
        note(
            f"{options.file}: the learner saw the players' rewards divided by {divisors}, to lie "
            "in [-1, 1]; the options and a trace refer to those, and the results to your own"
        )
    if not result.finished:
        note(f"time ran out after {result.episodes:,} episodes; allow more with --timeout")
    if options.json:
        print_json(result.to_dict())
    else:
        print_table([f"{options.mode} learner", options.file], learner_figures(result.to_dict()))
    return Exit.EXPECTED if result.finished else Exit.INCONCLUSIVE
