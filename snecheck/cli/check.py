"""`snecheck check`."""

import json
import os
import re
import shlex
from argparse import ArgumentParser, Namespace
from hashlib import sha256
from pathlib import Path

from snecheck.api.checking import DEFAULT_EXAMPLES, DEFAULT_SEED, check
from snecheck.cli.terminal import (
    EXITS,
    FINDINGS,
    note,
    notes_on,
    print_json,
    print_lines,
    print_table,
    progress,
)
from snecheck.files.games import load
from snecheck.files.outputs import (
    FileKind,
    make_folder,
    require_folder,
    require_outputs,
    write_json,
)
from snecheck.files.text import at
from snecheck.properties.campaign.claim_results import Result
from snecheck.properties.language.tallies import Saved
from snecheck.properties.search.searching import DEFAULT_EFFORT
from snecheck.reports import junit
from snecheck.reports.check_report import Report
from snecheck.reports.check_text import below_table, case_lines, tabled
from snecheck.reports.standings import fault_table, table_of
from snecheck.reports.typesetting import as_plain
from snecheck.reports.wording import summary

DEFAULT_TIMEOUT = 60

_NUMBERS = {
    "examples": ("N", DEFAULT_EXAMPLES, "drawn cases for each claim"),
    "effort": ("N", DEFAULT_EFFORT, "further evaluations for the search; 0 only samples"),
    "seed": ("N", DEFAULT_SEED, "decides every draw"),
    "timeout": ("S", DEFAULT_TIMEOUT, "seconds for one case, and with --game for one claim"),
    "jobs": ("N", os.cpu_count() or 1, "processes, at most one for each core"),
}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    named = "ids such as C.5, packs such as classics, .py files or folders (default: the paper)"
    add("claims", nargs="*", metavar="CLAIM", help=named)
    add("--game", metavar="FILE", help="check on this game, not on generated ones")
    add("--faults", action="store_true", help="show that the claims catch faulty variants")
    add("--sharpest", action="store_true", help="print and save the case nearest to each bound")
    for name, (unit, default, meaning) in _NUMBERS.items():
        add(f"--{name}", metavar=unit, default=default, help=f"{meaning} (default %(default)s)")
    add("--no-pinned", action="store_true", help="leave the known counterexamples out")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--out", metavar="DIR", help="keep counterexamples and finished shards here, and resume")
    add("--smt", metavar="DIR", help="write the proofs' queries, for another solver to recheck")
    add("--html", metavar="FILE", help="write a report with plots")
    add("--junit", metavar="FILE", help="write JUnit XML")


def run(options: Namespace) -> int:
    if options.out:
        make_folder(options.out)  # first, as a report may be meant to go in it
    elif not options.faults:
        with at("a finding could not be saved here, so give --out"):
            require_folder(FINDINGS)
    outputs = {FileKind.PAGE: options.html, FileKind.JUNIT: options.junit}
    require_outputs(outputs, [*options.claims, options.game])
    with progress("checking") as advance:
        report = check(
            *options.claims,
            game=load(options.game) if options.game else None,
            pinned=not options.no_pinned,
            smt=options.smt,
            progress=advance,
            **{name: getattr(options, name) for name in (*_NUMBERS, "faults", "scheduler", "out")},
        )
    saved: list[str] = []
    try:
        _save_all(report, options, saved)
    finally:  # a disk that has filled up must not cost the verdicts too
        notes_on(options.game, report.notes)
        _print(report, options)
        for remark in saved:
            note(remark)
    return EXITS[report.status]


def _save_all(report: Report, options: Namespace, remarks: list[str]) -> None:
    folder = options.out or FINDINGS
    for result in report:
        if result.counterexample and (options.out or result.status == "finding"):
            path = _save(result.counterexample, f"{result.id}-{result.form}", folder)
            if result.status == "finding":
                remarks.append(f"replay it with: snecheck recheck {path}{_lemma(result, options)}")
        elif options.sharpest and result.sharpest and not result.counterexample:
            path = _save(result.sharpest, f"{result.id}-sharpest", folder)
            remarks.append(f"saved {path}")
    if options.junit:
        junit.write(options.junit, "snecheck check", _tests(report))
    if options.html:
        from snecheck.reports.check_page import write

        write(options.html, report)


def _save(case: Saved, name: str, folder: str) -> str:
    """The file's name holds a digest of its content, so that no earlier one is overwritten."""
    digest = sha256(json.dumps(case).encode()).hexdigest()[:8]
    path = Path(folder, f"{re.sub(r'[^A-Za-z0-9._-]', '_', name)[-100:]}-{digest}.json")
    make_folder(folder)
    write_json(path, case, FileKind.COUNTEREXAMPLE)
    return shlex.quote(str(path))


def _lemma(result: Result, options: Namespace) -> str:
    """The option that names the file or folder which the claim came from."""
    file = Path(result.claim.place.rpartition(", line ")[0])
    paths = (path for path in options.claims if file.is_relative_to(os.path.abspath(path)))
    return "" if result.claim.pack.name else f" --lemma {shlex.quote(next(paths, 'FILE.py'))}"


def _print(report: Report, options: Namespace) -> None:
    if options.json:
        print_json(report.to_dict())
        return
    header, rows = fault_table(report.faults) if options.faults else table_of(tabled(report))
    print_table(header, [list(map(as_plain, row)) for row in rows])
    print_lines(below_table(report, options.sharpest))


def _tests(report: Report) -> list[junit.Test]:
    tests = [
        junit.Test(
            f"{fault.claim} catches: {fault.fault}",
            "passed" if fault.caught_by else "failed",
            fault.caught_by or fault.outcome,
        )
        for fault in report.faults
    ]
    for result in report:
        case = result.counterexample or result.unsettled
        details = case_lines(case, result.claim.pack.first_step) if case else ()
        message = "\n".join([as_plain(summary(result)), *details])
        tests.append(junit.Test(f"{result.id} {result.form}", _outcome(result), message))
    return tests


def _outcome(result: Result) -> junit.Ending:
    if result.status == "expected":
        return "skipped" if result.verdict == "inapplicable" else "passed"
    return "failed" if result.status == "finding" else "error"
