"""From tallies to verdicts. A claim never builds its own."""

from collections.abc import Iterable, Sequence

from ..language.claims import Claim
from ..language.statements import Form
from ..language.tallies import Tally
from .claim_results import Part, Result, Status, Verdict
from .growth import objection, rates_of

ENOUGH_INFORMATIVE = 30  # or one in twenty of the examples asked for, if that is fewer


def result_of(
    claim: Claim, form: Form, parts: Sequence[Part], examples: int, own_game: bool
) -> Result:
    """The figures of a refuted form come only from the checks that refuted it."""
    refuting = [part for part in parts if part.tally.counterexample]
    shown = min(refuting, key=lambda part: not part.listed, default=None)
    main = shown or _main_part(parts, own_game)
    counts, total = main.tally if main else Tally(), _sum(refuting or parts)
    stated = _sum(part for part in refuting or parts if part.check.covers == "statement")
    rates = rates_of(total)
    verdict: Verdict
    verdict, reason = ("refuted", "") if shown else _verdict(counts, total, examples, own_game)
    if verdict == "holds" and (objections := list(filter(None, map(objection, rates)))):
        verdict, reason = "inconclusive", "; ".join(objections)
    only_steps = not (stated.informative or stated.refuting) and any(
        part.check.covers == "steps" and part.tally.cases for part in parts
    )
    return Result(
        claim=claim,
        id=claim.id,
        form=form,
        verdict=verdict,
        status=_status(verdict, claim.erratum is not None and form == "printed", own_game),
        evidence=counts.evidence,
        covers="steps" if only_steps else "statement",
        cases=max(counts.cases, 1 if shown else 0),
        informative=max(counts.informative, 1 if shown else 0),
        evaluations=total.evaluations,
        sharpness=stated.sharpness,
        reason=reason,
        has_sides=total.has_sides,
        sizes=dict(sorted(total.sizes.items())),
        hypotheses=_hypotheses(parts),
        counterexample=counts.counterexample,
        sharpest=stated.sharpest,
        unsettled=total.unsettled,
        tightest=dict(sorted(total.tightest.items())),
        counted=dict(sorted(counts.counted.items())),
        rates=rates,
        parts=[part for part in parts if part.tally.cases or part.tally.refuting],
    )


def _sum(parts: Iterable[Part]) -> Tally:
    total = Tally()
    for part in parts:
        total.add(part.tally)
    return total


def _hypotheses(parts: Sequence[Part]) -> list[str]:
    """Those of the first check of the statement, as the others may add conditions of their own."""
    ran = [part for part in parts if part.tally.cases] or parts
    first = min(ran, key=lambda part: part.check.covers != "statement", default=None)
    positions = _sum(part for part in ran if first and part.check is first.check).hypotheses
    return sorted(positions, key=lambda name: (positions[name], name))


def _main_part(parts: Sequence[Part], own_game: bool) -> Part | None:
    """The counts are those of the first check that drew cases, not padded by the others."""
    drawing = [p for p in parts if not p.listed and (p.tally.cases or p.tally.unmet)]
    if own_game and drawing:
        # Steps do not stand in for a statement that is not about this game.
        first = drawing[0]
        enough = ("statement", first.check.covers)
        return next((p for p in drawing if p.tally.informative and p.check.covers in enough), first)
    return next(iter([*drawing, *(part for part in parts if part.tally.cases)]), None)


def _verdict(counts: Tally, total: Tally, examples: int, own_game: bool) -> tuple[Verdict, str]:
    if total.timed_out:
        return "inconclusive", "a case did not return within the time limit"
    if total.undecided:
        return "inconclusive", f"{total.undecided} of its cases stayed undecided"
    if not counts.cases:
        verdict: Verdict = "inapplicable" if own_game else "inconclusive"
        if unmet := counts.unmet or total.unmet:
            return verdict, f"it needs {max(sorted(unmet), key=unmet.__getitem__)}"
        return verdict, "it is not about one given game" if own_game else "no case was drawn"
    if own_game and not counts.informative:
        return "inapplicable", "it was trivially true in every case on this game"
    # A small domain may offer few cases; a rarely met hypothesis is no excuse.
    offered = min(examples, counts.cases + counts.unmet.total())
    if not own_game and counts.informative < max(1, min(ENOUGH_INFORMATIVE, offered // 20)):
        return "inconclusive", f"only {counts.informative} cases were informative"
    return "holds", ""


def _status(verdict: Verdict, known_false: bool, own_game: bool) -> Status:
    if verdict == "refuted":
        return "expected" if known_false else "finding"
    missed = verdict == "holds" and known_false and not own_game
    return "inconclusive" if missed or verdict == "inconclusive" else "expected"
