"""`snecheck explain`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from snecheck.api.checking import check_selected
from snecheck.api.selecting import saved_claim, select
from snecheck.cli.terminal import Exit, print_json, print_lines, print_table
from snecheck.files.text import in_file, read_json
from snecheck.properties.campaign.replay import replay
from snecheck.properties.language.case_files import VERSION
from snecheck.properties.language.saved import with_named_input
from snecheck.properties.proof.attempts import failing_printed_step
from snecheck.reports import explaining
from snecheck.reports.explaining import Facts
from snecheck.reports.latex import fragment
from snecheck.reports.standings import standings
from snecheck.reports.typesetting import as_plain
from snecheck.verify.errors import InputError
from snecheck.verify.model.game_data import require_version

EXAMPLES = 8  # beside the listed cases: enough to hear a claim's hypotheses


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "claim",
        nargs="?",
        metavar="CLAIM",
        help="an id, a pack, a .py file, a folder or a saved .json case (default: list the ids)",
    )
    add("--lemma", metavar="PATH", help="the file or folder that defines a saved case's claim")
    formats = parser.add_mutually_exclusive_group().add_argument
    formats("--latex", action="store_true", help="print the statement and case as LaTeX")
    formats("--markdown", action="store_true", help="print a page on all the claims named")


def run(options: Namespace) -> int:
    write = fragment if options.latex else explaining.explained
    if options.claim and options.claim.lower().endswith(".json"):
        with in_file(options.claim):
            facts, problems = _saved_facts(read_json(options.claim), options.lemma)
            with _malformed_refused():
                lines = list(write(facts))
        if options.json:
            print_json(facts | {"problems": problems})
        else:
            print_lines(["The file does not show what it says:", *problems] if problems else lines)
        return Exit.FINDING if problems else Exit.EXPECTED
    selected = select([options.claim] if options.claim else [], notes=options.markdown)
    if not (options.claim or options.json or options.markdown or options.latex):
        rows = [
            (c.id, as_plain(c.title), c.erratum.kind if c.erratum else "") for c, *_ in selected
        ]
        print_table(("claim", "title", "erratum"), rows)
        return Exit.EXPECTED
    report = check_selected(selected, EXAMPLES)
    every = [explaining.explanation(report, each) for each in standings(report)]
    for facts, (claim, origin, _) in zip(every, selected if not options.markdown else ()):
        with origin.running(claim):
            facts["failing_step"] = failing_printed_step(claim)
    if options.json:
        print_json({"claims": every} if every[1:] else every[0])
    elif options.markdown:
        print_lines(explaining.manual_page(report))
    else:
        print_lines([line for facts in every for line in ("", *write(facts))][1:])
    return Exit.EXPECTED


def _saved_facts(data: Any, lemma: str | None) -> tuple[Facts, list[str]]:
    """The case is recomputed if its claim is at hand, and otherwise shown as it was saved."""
    require_version(data, "a counterexample", VERSION)
    if "claim" not in data:
        raise InputError("expected a case that `snecheck check` saved, with a `claim`")
    try:
        claim, origin, _ = saved_claim(data, lemma)
    except InputError:
        if lemma:
            raise
        named = data if "inputs" in data else with_named_input(data, "case")
        with _malformed_refused():
            return explaining.file_facts({"form": "printed", **named}), []
    _, problems, case = replay(origin, claim, data)
    return explaining.declared_facts(claim, case), problems


@contextmanager
def _malformed_refused() -> Iterator[None]:
    try:
        yield
    except (AttributeError, LookupError, TypeError) as error:
        raise InputError(f"the saved case is malformed: {error}") from None
