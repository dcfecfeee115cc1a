"""The command line. Each command is a module with `configure(parser)` and `run(options)`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from snecheck.cli.terminal import Exit, complain
from snecheck.verify.errors import InputError, OutOfTimeError

COMMANDS = {
    "check": "check the paper's claims, or your own, on generated games",
    "explain": "show a claim, its standing and its counterexample",
    "solve": "find a game's exact Stackelberg value and policies",
    "recheck": "verify a certificate or a saved counterexample",
    "learn": "run one of the paper's learners exactly",
    "guard": "test your own solver or learner against exact answers",
    "audit": "check a run recorded by any implementation",
    "vectors": "write test vectors and JSON Schemas for other languages",
    "convert": "write a game file as JSON or .nfg",
}


def _parser(arguments: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="snecheck",
        description="Check the theory of learning Stackelberg-Nash equilibria, exactly.",
        epilog="Exit codes: 0 as expected, 1 a finding, 2 bad input, 3 inconclusive, 4 our bug.",
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, job in COMMANDS.items():
        command = commands.add_parser(name, help=job, description=job)
        if name in arguments[:1]:  # only the command in use pays for its imports
            module = import_module(f"snecheck.cli.{name}")
            module.configure(command)
            command.add_argument("--json", action="store_true", help="print JSON alone on stdout")
            command.set_defaults(run=module.run)
    return parser


def _run(arguments: Sequence[str]) -> int:
    parser = _parser(arguments)
    options = parser.parse_args(arguments)
    if options.version:
        from importlib.metadata import version

        print(f"snecheck {version('snecheck')}")
        return Exit.EXPECTED
    if "run" not in options:
        parser.print_help(sys.stderr)
        return Exit.BAD_INPUT
    code = int(options.run(options))
    sys.stdout.flush()
    return code


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # names may not fit the locale
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except InputError as error:
        complain(str(error))
        return Exit.BAD_INPUT
    except OutOfTimeError as error:
        complain(str(error) or "time ran out")
        return Exit.INCONCLUSIVE
    except KeyboardInterrupt:
        complain("interrupted")
        return Exit.INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # silence the final flush
        return Exit.PIPE_CLOSED
    except Exception:
        import traceback

        traceback.print_exc()
        complain("this is a bug in snecheck; please report it with the lines above")
        return Exit.OUR_BUG
