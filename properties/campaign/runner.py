"""Checking claims, and trying their faults, by splitting the work into shards."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from math import ceil
from typing import NamedTuple

from ..language.claims import Claim
from ..language.statements import FORMS, Form
from ..language.tallies import Saved, Tally
from ..search.searching import DEFAULT_EFFORT
from .claim_results import Part, Result
from .executors import Campaign
from .growth import objection, rates_of
from .proof_shards import is_worth_trying, with_proofs
from .shards import LISTED, PROOF, Shard
from .verdicts import result_of

SHARD_EXAMPLES = 200


class Request(NamedTuple):
    claim: Claim
    template: Shard  # with the total examples and effort


class FaultResult(NamedTuple):
    claim: str
    fault: str
    caught_by: str | None  # the check's name; None if the fault survived
    counterexample: Saved | None
    unsettled: Saved | None = None  # a case that stayed undecided, or never returned
    broke: str = ""  # the comparison that failed
    timed_out: bool = False

    @property
    def outcome(self) -> str:
        if self.caught_by:
            return "caught"
        return "inconclusive" if self.unsettled or self.timed_out else "survived"


def _listed(request: Request, index: int) -> list[Shard]:
    check, template = request.claim.checks[index], request.template
    wanted = template.game is None and (check.cases or (check.pinned and template.pinned))
    return [template._replace(check=index, number=LISTED, examples=0, effort=0)] if wanted else []


def _drawn(request: Request, index: int) -> list[Shard]:
    check, template = request.claim.checks[index], request.template
    examples = _pieces(ceil(template.examples * check.share), SHARD_EXAMPLES)
    effort = _pieces(ceil(template.effort * check.effort), DEFAULT_EFFORT)
    return [
        template._replace(check=index, number=number, examples=drawn, effort=searched)
        for number, (drawn, searched) in enumerate(zip_longest(examples, effort, fillvalue=0))
        if check.inputs
    ]


def _proof(request: Request, index: int) -> list[Shard]:
    """On a given game the question is about that game, so nothing is proved."""
    wanted = request.template.game is None and is_worth_trying(request.claim.checks[index])
    return [request.template._replace(check=index, number=PROOF, examples=0, effort=0)] * wanted


def _pieces(total: int, size: int) -> list[int]:
    return [min(size, total - done) for done in range(0, total, size)]


def _shards(request: Request) -> list[Shard]:
    """A given game may be of any size, so there the shards share the claim's time limit."""
    indices = range(len(request.claim.checks))
    shards = [
        s for i in indices for source in (_listed, _drawn, _proof) for s in source(request, i)
    ]
    if request.template.game is None:
        return shards
    return [shard._replace(budget=shard.timeout / len(shards)) for shard in shards]


def check_claims(requests: Sequence[Request], campaign: Campaign) -> list[Result]:
    shards = [shard for request in requests for shard in _shards(request)]
    shards.sort(key=lambda s: (s.number != PROOF, -s.examples))  # the small ones fill the last gaps
    merged: dict[tuple[str, Form], dict[tuple[int, bool], Tally]] = defaultdict(dict)
    for shard, tallies in campaign.run(shards):
        for form, tally in tallies.items():
            place = shard.check, shard.number == LISTED
            merged[shard.claim, form].setdefault(place, Tally()).add(tally)
    results = []
    for claim, template in requests:
        repaired = any(t.cases or t.refuting for t in merged[claim.id, "repaired"].values())
        for form in FORMS if claim.erratum or repaired else FORMS[:1]:
            by_place = merged[claim.id, form]
            parts = [
                Part(claim.checks[i], listed, by_place[i, listed]) for i, listed in sorted(by_place)
            ]
            own_game = template.game is not None
            result = result_of(claim, form, parts, template.examples, own_game)
            others = merged[claim.id, FORMS[form == "printed"]].items()
            speaking = [claim.checks[i] for (i, _), tally in others if tally.cases]
            results.append(with_proofs(result, parts, speaking))
    return results


def try_faults(requests: Sequence[Request], campaign: Campaign) -> list[FaultResult]:
    """Each fault against each claim that names it: on the listed cases, then by the search."""
    claims = {claim.id: claim for claim, _ in requests}
    tallies: dict[tuple[str, str], dict[int, Tally]] = {
        (claim.id, fault.name): defaultdict(Tally)
        for claim in claims.values()
        for check in claim.checks
        for fault in check.catches
    }
    for source in (_listed, _drawn):
        shards = [
            shard._replace(fault=fault.name)
            for request in requests
            for index, check in enumerate(request.claim.checks)
            for fault in check.catches
            if not any(t.counterexample for t in tallies[request.claim.id, fault.name].values())
            for shard in source(request, index)
        ]
        for shard, found in campaign.run(shards):
            sound = found.get(claims[shard.claim].sound_form, Tally())
            tallies[shard.claim, str(shard.fault)][shard.check].add(sound)
    return [_fault_result(claims[id], fault, found) for (id, fault), found in tallies.items()]


def _fault_result(claim: Claim, fault: str, tallies: dict[int, Tally]) -> FaultResult:
    """A wrong rate has no counterexample, and is caught by a ratio that keeps growing."""
    unsettled = None
    for index, tally in sorted(tallies.items()):
        case, growing = tally.counterexample, [rate for rate in rates_of(tally) if rate.growing]
        if case or growing:
            broke = case["violated"]["name"] if case else objection(growing[0])
            return FaultResult(claim.id, fault, claim.checks[index].name, case, broke=str(broke))
        unsettled = unsettled or tally.unsettled
    timed_out = any(tally.timed_out for tally in tallies.values())
    return FaultResult(claim.id, fault, None, None, unsettled, timed_out=timed_out)
