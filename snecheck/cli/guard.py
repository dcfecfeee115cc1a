"""snecheck guard solver|nash|planner|learner|agent FILE.py:FUNC"""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator

from snecheck.cli.terminal import EXITS, FINDINGS, note, print_json, print_lines, progress
from snecheck.files.outputs import FileKind, require_outputs
from snecheck.guard.calls import Target
from snecheck.guard.catalogue import GUARDS, set_up
from snecheck.guard.findings import GuardReport
from snecheck.guard.guard_run import LARGEST, SINGLE_PRECISION_TOLERANCE, TOLERANCE, Budget
from snecheck.guard.guarding import run_guard
from snecheck.guard.learners.conventions import WORDS
from snecheck.guard.solvers.solver_guard import RETURNS
from snecheck.reports import junit
from snecheck.verify.model.stages import TIE_RULES

_OWN = ("kind", "target", "games", "out", "junit", "json", "run", "version")  # not the guard's


def configure(parser: ArgumentParser) -> None:
    parser.argument_default = SUPPRESS  # an option that is left out keeps its class's default
    add = parser.add_argument
    add("kind", choices=GUARDS)
    add("target", metavar="FILE.py:FUNC", help="or module:func; it runs with your rights")
    add("--examples", metavar="N", help=f"cases to try ({Budget.examples})")
    add("--seed", help=f"for the cases ({Budget.seed})")
    defaults = f"{TOLERANCE:g}, or {SINGLE_PRECISION_TOLERANCE:g} for float32 answers"
    add("--tolerance", help=f"as a share of each player's payoff range ({defaults})")
    add("--timeout", metavar="S", help=f"seconds for each call ({Budget.timeout:g})")
    add("--game", dest="games", action="append", default=[], metavar="FILE", help="try it first")
    add("--known", action="append", metavar="FAULT", help="accept this fault, and no other")
    add("--out", metavar="DIR", default=FINDINGS, help="saved findings (%(default)s)")
    add("--junit", metavar="FILE", default=None, help="also write JUnit XML")

    add = parser.add_argument_group("the games that your code takes").add_argument
    add("--min-size", metavar="N", help="fewest actions and states (1)")
    add("--max-size", metavar="N", help=f"most actions and states ({LARGEST}, if calls stay quick)")
    add("--payoffs", nargs=2, metavar=("LOW", "HIGH"), help="their range; an end may be none")
    add("--costs", action="store_true", help="the code minimises costs")
    add("--zero-sum", action="store_true", help="only zero-sum games")
    add("--no-scaling", dest="scaling", action="store_false", help="no payoffs times 2^30 or 2^-30")

    add = parser.add_argument_group("solver and nash").add_argument
    add("--ties", choices=TIE_RULES, help="the follower's (optimistic; pessimistic for a learner)")
    add("--markov", action="store_true", help="give a solver Markov games")
    add("--types", metavar="N", help="give a solver games with N types of follower")
    add("--pure", action="store_true", help="only pure commitments or equilibria are sought")
    add("--returns", choices=RETURNS[1:], help="a solver returns only this")
    add("--complete", action="store_true", help="nash must return every extreme equilibrium")
    add("--nondegenerate", action="store_true", help="give nash only nondegenerate games")

    add = parser.add_argument_group("learner and agent (the paper's by default)").add_argument
    add("--followers", metavar="N", help="(0)")
    add("--offline", action="store_true", help="the bonus is subtracted")
    add("--cap", metavar="|".join([*WORDS["cap"], "NUMBER"]), help="on Q, with h from 0")
    add("--floor", metavar="|".join([*WORDS["floor"], "NUMBER"]), help="under Q")
    add("--gram", choices=WORDS["gram"], help="a regression for each step, or one for all")
    add("--rewards", choices=WORDS["rewards"], help="added to Q, or part of the targets")
    add("--ridge", metavar="LAMBDA", help="(1); 0 is the empirical mean, on one-hot features")
    add("--discount", metavar="GAMMA", help="(1); for a planner, the only discount that it takes")
    add("--linear-bonus", metavar="C", help="C phi' inv(Gram) phi is added to the bonus")
    add("--constant-bonus", metavar="C", help="C is added to the bonus")
    add("--one-hot", action="store_true", help="only tabular features")
    add("--max-dimension", metavar="D", help="no more features than this")
    parser.argument_default = None


def run(options: Namespace) -> int:
    declared = {name: value for name, value in vars(options).items() if name not in _OWN}
    guard, budget = set_up(options.kind, declared)
    target = Target.parse(options.target)
    require_outputs({FileKind.JUNIT: options.junit}, [target.file, *options.games])
    with progress("guarding") as advance:
        report = run_guard(guard, options.target, budget, options.games, options.out, advance)
    try:
        if options.junit:
            junit.write(options.junit, f"snecheck guard {guard.name}", _tests(report, target))
    finally:
        if options.json:
            print_json(report.to_dict())
        else:
            print_lines(report.lines())
    if report.findings:
        note(f"the findings and their tests are in {options.out}; the next run replays them")
    return EXITS[report.verdict]


def _tests(report: GuardReport, target: Target) -> Iterator[junit.Test]:
    seen: Counter[str] = Counter()
    for finding in report.findings:
        seen[name := f"{target} {finding.fault or finding.kind}"] += 1
        unique = name if seen[name] == 1 else f"{name} {seen[name]}"
        yield junit.Test(unique, "failed", "\n".join([*finding.lines(), "", finding.test]))
    if not report.findings:
        passed = report.verdict == "pass"
        yield junit.Test(str(target), "passed" if passed else "error", report.summary())
