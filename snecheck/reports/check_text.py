"""The text that `check` prints below its table, and a saved case as lines of text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from textwrap import wrap
from typing import Any

from snecheck.properties.campaign.claim_results import Result
from snecheck.reports.case_tables import Block, LabelledTable, walk_through
from snecheck.reports.check_report import Report
from snecheck.reports.standings import Standing, causes, standings
from snecheck.reports.typesetting import as_plain
from snecheck.reports.wording import search_lines, summary

WIDTH = 100
FEW = 3  # claims of a built-in pack, up to which each is told in full


def wrapped(text: str, first: str = "  ", later: str = "  ") -> list[str]:
    return wrap(as_plain(text), WIDTH, initial_indent=first, subsequent_indent=later)


def case_lines(saved: Mapping[str, Any], first_step: int = 0) -> Iterator[str]:
    walk = walk_through(saved, first_step)
    yield from _block_lines(walk.inputs)
    if walk.hypotheses:
        yield from wrapped(f"It meets each hypothesis: {'; '.join(walk.hypotheses)}.")
    yield from _block_lines(walk.computed, "so ")
    yield from (f"{indent}{as_plain(line)}" for indent, line in zip(("  ", "    "), walk.ending))


def _block_lines(blocks: Iterable[Block], opening: str = "") -> Iterator[str]:
    for block in blocks:
        if isinstance(block, LabelledTable):
            lines = [block.header, *block.rows]
            widths = [max(map(len, column)) for column in zip(*lines)]
            yield f"  {opening}{as_plain(block.title)}"
            yield from ("    " + "  ".join(map(str.rjust, line, widths)) for line in lines)
        else:
            yield from wrapped(opening + block, later="    ")


def result_lines(result: Result, sharpest: bool = False) -> Iterator[str]:
    """One form in full: its counterexample, or what was tried."""
    name = f"{result.id}, repaired" if result.form == "repaired" else result.id
    first_step = result.claim.pack.first_step
    if result.counterexample:
        yield f"{result.id} is false as {result.form}:"
        yield from case_lines(result.counterexample, first_step)
        return
    yield from wrapped(" ".join([f"{name}: {summary(result)}", *search_lines(result)]), "")
    if result.known:
        yield "  What was known there:"
        yield from (line for known in result.known for line in wrapped(known, "  - ", "    "))
    if saved := result.unsettled or (result.sharpest if sharpest else None):
        yield from case_lines(saved, first_step)


def tabled(report: Report) -> list[Standing]:
    """The rows of the table. A step that went as expected is only listed, if its claim is there."""
    every = standings(report)
    ids = {each.claim.id for each in every}
    return [each for each in every if each.claim.step_of not in ids or each.kind != "repaired"]


def below_table(report: Report, sharpest: bool = False) -> Iterator[str]:
    every = standings(report)
    paragraphs = [list(_remarks(report, every)), list(_errata(report, every))]
    for fault in report.faults:
        if fault.outcome == "inconclusive" and fault.unsettled:
            opening = as_plain(f"{fault.claim}, with the fault {fault.fault!r}:")
            pack = next(claim.pack for claim in report.lemmas if claim.id == fault.claim)
            paragraphs.append([opening, *case_lines(fault.unsettled, pack.first_step)])
    for each in every:
        in_full = len(every) <= FEW or not each.claim.pack.name
        for result in each.results:
            asked_for = sharpest and result is each.sound and result.sharpest
            alarming = result.status == "finding" or result.unsettled or result.known
            if asked_for or alarming or (in_full and (result.cases or result.rates)):
                paragraphs.append(list(result_lines(result, sharpest)))
    for paragraph in filter(None, [*paragraphs, [report.conclusion]]):
        yield from ("", *paragraph)


def _remarks(report: Report, every: Sequence[Standing]) -> Iterator[str]:
    for claim, results in every:
        if claim.remark and any(result.cases for result in results):
            yield as_plain(f"{claim.id}: {claim.remark}.")
        if false := report.rests_on(claim)["rests_on_refuted"]:
            yield f"{claim.id} rests on the refuted {', '.join(false)}."


def _errata(report: Report, every: Sequence[Standing]) -> Iterator[str]:
    if found := causes(every):
        yield "Errata, by cause (snecheck explain ID shows each):"
    for cause in found:
        yield as_plain(f"  {cause.heading}: {', '.join(claim.id for claim in cause.claims)}")
    in_table = {each.claim for each in tabled(report)}
    if steps := [each.claim.id for each in every if each.claim not in in_table]:
        yield from wrapped(
            f"Steps of proofs, false as printed and repaired: {', '.join(steps)}", ""
        )
