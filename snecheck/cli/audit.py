"""snecheck audit TRACE.jsonl"""

from argparse import ArgumentParser, Namespace

from snecheck.auditing.trace_audit import audit
from snecheck.cli.terminal import EXITS, print_json, print_lines


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("trace", metavar="TRACE.jsonl")
    parser.add_argument(
        "--theory-only",
        action="store_true",
        help="check only optimism and the regret decomposition, for another kind of learner",
    )
    parser.add_argument(
        "--tolerance", help="as a share of Q's range (1e-6 for decimals; less for exact numbers)"
    )


def run(options: Namespace) -> int:
    result = audit(options.trace, theory_only=options.theory_only, tolerance=options.tolerance)
    if options.json:
        print_json(result.to_dict())
    else:
        print_lines(result.lines())
    return EXITS[result.verdict]
