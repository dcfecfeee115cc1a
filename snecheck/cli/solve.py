"""`snecheck solve`."""

from argparse import ArgumentParser, Namespace
from typing import NamedTuple

from snecheck.api.solving import DEFAULT_TIMEOUT, deadline_after, positive, read_slack, solve
from snecheck.cli.terminal import Exit, for_each_file, notes_on, print_json, print_lines
from snecheck.files.games import read_game
from snecheck.files.outputs import FileKind, require_outputs, write_json
from snecheck.files.text import in_file
from snecheck.reports.solution_text import describe
from snecheck.verify.errors import InputError, OutOfTimeError
from snecheck.verify.exact.rationals import decimal, seconds, whole_number
from snecheck.verify.model.describing import shape
from snecheck.verify.model.stages import DEFAULT_WITHIN, TIE_RULES
from snecheck.verify.solvers.stackelberg import FOLLOWERS, Solution


class _Solved(NamedTuple):
    path: str
    read_as: str
    solution: Solution


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a game: JSON, .nfg, .csv, .txt or .npz")
    add(
        "--ties",
        choices=TIE_RULES,
        default=TIE_RULES[0],
        help="followers break ties against the leader, or for it (default: %(default)s)",
    )
    add(
        "--within",
        metavar="ETA",
        default=DEFAULT_WITHIN,
        help=f"how near to come to an unattained value (default: {decimal(DEFAULT_WITHIN)})",
    )
    add(
        "--leader",
        metavar="N",
        default=0,
        help="the player who leads, counting from 0; it comes first in the output (default: 0)",
    )
    add("--pure", action="store_true", help="the leader commits to one action, and may not mix")
    add(
        "--follower",
        choices=FOLLOWERS,
        default=FOLLOWERS[0],
        help="how a follower who moves the state plays; far-sighted needs a zero-sum game "
        "(default: %(default)s)",
    )
    add("--slack", metavar="EPS", help="the follower may give up this much")
    add(
        "--timeout",
        metavar="S",
        help=f"seconds per file (default: {DEFAULT_TIMEOUT} for several followers, types or slack)",
    )
    add("--certificate", metavar="FILE", help="write a proof of the value, for `snecheck recheck`")
    add("--html", metavar="FILE", help="write a report")


def run(options: Namespace) -> Exit:
    _check_options(options)
    solved: list[_Solved] = []
    saving = options.certificate or options.html  # then nothing is printed until it is saved

    def work(path: str) -> None:
        solved.append(_solve_file(path, options))
        if not saving:
            _print(solved[-1], options.json, first=len(solved) == 1)
        _finish(solved[-1].solution, options)

    code = for_each_file(options.files, work)
    try:
        if options.html and solved:
            from snecheck.reports import solve_page

            solve_page.write(options.html, [(each.path, each.solution) for each in solved])
    finally:
        for i, each in enumerate(solved if saving else ()):
            _print(each, options.json, first=i == 0)
    return code


def _finish(solution: Solution, options: Namespace) -> None:
    if not solution.finished:
        unwritten = ", so no certificate was written" if options.certificate else ""
        raise OutOfTimeError(f"time ran out{unwritten}")
    if options.certificate:
        deadline = options.timeout and deadline_after(options.timeout)
        write_json(options.certificate, solution.certificate(deadline), FileKind.CERTIFICATE)


def _print(solved: _Solved, as_json: bool, first: bool) -> None:
    path, read_as, solution = solved
    if as_json:
        print_json({"file": path, **solution.to_dict()})
    else:
        heading = f"{path}: {shape(solution.game)}, read as {read_as}"
        print_lines([*[""] * (not first), heading, *describe(solution)])


def _check_options(options: Namespace) -> None:
    """Refuse a bad option once, and before any work."""
    positive(options.within, "--within")
    whole_number(options.leader, "--leader")
    if options.timeout is not None:
        seconds(options.timeout, "--timeout")
    if options.slack is not None:
        read_slack(options.slack, options.ties, "--slack")
    if options.certificate is not None and len(options.files) > 1:
        raise InputError("--certificate: a certificate covers one game, so name one file")
    outputs = {FileKind.CERTIFICATE: options.certificate, FileKind.PAGE: options.html}
    require_outputs(outputs, options.files)


def _solve_file(path: str, options: Namespace) -> _Solved:
    game, read_as = read_game(path)
    notes_on(path, game.notes)
    passed_on = ("ties", "within", "slack", "timeout", "leader", "pure", "follower")
    with in_file(path):
        if options.certificate:
            from snecheck.verify.certificates.writer import certifiable

            certifiable(game, options.slack, options.pure, options.follower)
        solution = solve(game, **{name: getattr(options, name) for name in passed_on})
    return _Solved(path, read_as, solution)
