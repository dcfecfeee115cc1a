"""A shard: one check, on its listed cases or on one seed's share of the drawn ones."""

import gc
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from math import inf
from typing import NamedTuple

from snecheck.verify.model.kinds import AnyGame
from snecheck.verify.workers import StuckError, Worker, working_on

from ..language.check_trials import CheckTrial, TimeUp
from ..language.hypotheses import Inapplicable
from ..language.statements import FORMS
from ..language.tallies import Tallies, Tally
from ..search.searching import search
from .origins import Origin
from .proof_shards import try_to_prove

LISTED = -1  # the number of the shard that holds a check's fixed and pinned cases
PROOF = -2  # and of the one that tries to prove it
ALLOCATIONS_PER_COLLECTION = 30_000
SECONDS_TO_START = 5  # beyond the time limit, for a search to reach its first case


class Shard(NamedTuple):
    """Everything that a worker needs. Unless time runs out, the result depends on nothing else."""

    origin: Origin
    claim: str
    examples: int
    effort: int
    seed: int
    game: AnyGame | None = None
    pinned: bool = True
    timeout: float = inf  # for each case
    budget: float = inf  # seconds after which no further case begins
    check: int = 0
    number: int = 0
    fault: str | None = None

    @property
    def key(self) -> str:
        work = (self.claim, self.check, self.number, self.examples, self.effort, self.fault)
        return json.dumps(work)


class Finished(NamedTuple):
    tallies: Tallies
    files_read: Mapping[str, str | None] | None  # None if time ran out, so that it is not kept


def run_shard(shard: Shard, floats: bool = True) -> Finished:
    claim = shard.origin.claims()[shard.claim]
    check = claim.checks[shard.check]
    witnessed = claim.erratum and shard.pinned and any(each.pinned for each in claim.checks)
    trial = CheckTrial(
        claim,
        check,
        check.fault(shard.fault),
        hunts_printed=not witnessed or shard.game is not None,
        seconds=shard.timeout,
        budget=shard.budget,
    )
    in_time = False
    with shard.origin.running(claim), _collecting_seldom(), suppress(TimeUp):
        if shard.number == LISTED:
            for case in check.listed(shard.pinned):
                trial.add_example(case)
        elif shard.number == PROOF:
            if floats:  # if not, the first try ran out of time
                try_to_prove(trial, inf if shard.origin.is_ours else shard.timeout)
        else:
            _search(trial, shard, floats)
        in_time = True
    working_on(None)
    return Finished(trial.finished(), shard.origin.files_read() if in_time else None)


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """At Python's default rate, collecting garbage takes over a quarter of a check's time."""
    young, *older = gc.get_threshold()
    gc.set_threshold(young and max(young, ALLOCATIONS_PER_COLLECTION), *older)
    try:
        yield
    finally:
        gc.set_threshold(young, *older)


def _search(trial: CheckTrial, shard: Shard, floats: bool) -> None:
    working_on(({}, None), shard.timeout + SECONDS_TO_START)  # a strategy may never return either
    try:
        search(
            trial,
            examples=shard.examples,
            evaluations=shard.effort,
            seed=f"{shard.seed} {shard.claim} {shard.check} {shard.number}",
            game=shard.game,
            floats=floats,
        )
    except Inapplicable as outside:  # the given game is not one that the check is about
        for form in FORMS:
            trial.tallies[form].unmet[str(outside)] += 1


def run_in(worker: Worker, shard: Shard, floats: bool = True) -> Finished:
    """If a case never returns, the result is what the shard had shown by then, and that case."""
    try:
        return worker.run(run_shard, shard, floats)
    except StuckError as stuck:
        tallies, case = stuck.note
    if case is None and floats:  # no verdict may depend on the pass in floats
        return run_in(worker, shard, floats=False)
    reason = f"it did not return within {shard.timeout:g} s"
    for form in FORMS:
        tallies.setdefault(form, Tally()).add(Tally(timed_out=True))
        if case:  # or else time ran out while one was being drawn
            tallies[form].unsettled = case | {"unsettled": reason, "form": form}
    return Finished(tallies, None)
