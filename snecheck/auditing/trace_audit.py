"""Check a run that any implementation recorded."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from snecheck.auditing.episodes import RecordedPlanner
from snecheck.auditing.records import Header, Mismatch, Record
from snecheck.auditing.theory import Theory
from snecheck.files.text import FilePath, in_file
from snecheck.files.traces_read import read_trace
from snecheck.verify.errors import InputError
from snecheck.verify.exact.arrays import nest
from snecheck.verify.exact.rationals import Number, brief, decimal, exact, texts
from snecheck.verify.learners.decomposition import Parts

TABLES = ("q", "policy", "weights")


class AuditFinding(NamedTuple):
    episode: int
    check: str  # steps, weights, q, policy, C.5 or C.8
    entry: str
    message: str
    expected: Fraction | None = None
    got: Fraction | None = None


@dataclass(frozen=True)
class Audit:
    """What `audit` found. The verdict is "pass", "fail" or "inconclusive"."""

    verdict: str
    cases: int  # the episodes read; the first wrong one is the last
    findings: tuple[AuditFinding, ...]
    optimistic: int  # episodes whose tables meet C.5
    off_event: int  # episodes that miss it, but only where the event E fails
    regret: Fraction | float | None  # exact if the trace and the game's value are
    parts: Parts | None  # floats
    checked: tuple[str, ...]  # recorded tables that were recomputed, and C.5 and C.8
    unchecked: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        def written(number: Fraction | float | None) -> Fraction | str | None:
            return repr(number) if isinstance(number, float) else number

        data = {**vars(self), "findings": [finding._asdict() for finding in self.findings]}
        parts = self.parts and dict(zip(Parts._fields, map(written, self.parts)))
        return dict(texts({**data, "regret": written(self.regret), "parts": parts}))

    def lines(self) -> Iterator[str]:
        for finding in self.findings:
            yield f"episode {finding.episode}: {finding.message}"
        if self.optimistic or self.off_event:
            yield f"optimism (C.5): held in {self.optimistic} episodes"
        if self.off_event:
            yield f"  it failed in {self.off_event}, only off the event E: beta is too small for it"
        if self.regret is not None and self.parts:
            exactly = isinstance(self.regret, Fraction)
            yield f"regret (C.8): {(brief if exactly else decimal)(Fraction(self.regret))}"
            yield from (f"  {name:<13}{part:.10g}" for name, part in zip(Parts._fields, self.parts))
        yield from (f"not checked: {reason}" for reason in self.unchecked)
        yield self.summary()

    def summary(self) -> str:
        count = self.cases - len(self.findings)
        episodes = f"{count} episode{'s' * (count != 1)}"
        if tables := [name for name in self.checked if name in TABLES]:
            return f"{self.verdict}: {episodes} right, by the recorded {_listed(tables)}"
        if self.findings:
            return f"{self.verdict}: a violation after {episodes} without one"
        if not self.checked:
            return f"{self.verdict}: nothing was checked in {episodes}"
        found = f"no violation of {' or '.join(self.checked)} in {episodes}"
        return f"{self.verdict}: {found}; the learner's updates were not checked"


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def audit(path: FilePath, *, theory_only: bool = False, tolerance: Number | None = None) -> Audit:
    """Recompute a recorded run up to its first wrong entry, and check the theory on its tables.

    The theory is optimism (C.5) and the regret decomposition (C.8). With `theory_only` nothing is
    recomputed, which suits a learner other than the paper's. `tolerance` is a share of the range
    of Q. A trace that ends before the episodes that its header declares is inconclusive.
    """
    room = None if tolerance is None else exact(tolerance, "tolerance")
    if room is not None and not 0 <= room < 1:
        raise InputError(f"tolerance: expected a number from 0 to below 1, found {brief(room)}")
    header, records = read_trace(path)
    with in_file(path):
        if header.beta is None and not theory_only:
            raise InputError("the header's key 'beta' is missing")
        planner = RecordedPlanner(header, room)
        theory, data = Theory(planner, is_papers=not theory_only), planner.no_data()
        count, findings, recorded = 0, [], Counter[str]()
        for record in records:
            count += 1
            recorded.update(name for name in TABLES if getattr(record, name))
            try:
                planner.load(record)
                recomputed = None if theory_only else planner.verify(record, data)
                if q := _recorded_q(record, header) or recomputed:
                    theory.add(record, data, q)
            except Mismatch as wrong:
                findings.append(
                    AuditFinding(
                        record.episode, wrong.check, wrong.entry, str(wrong), **wrong.numbers
                    )
                )
                break
            data = planner.observe(data, record.steps)
    # Without a bonus to measure it by, a failure of optimism is neither a fault nor bad luck.
    examined = theory.optimistic or theory.excused or theory.decomposed
    decided = examined and (header.beta or not theory.excused) if theory_only else count
    complete = count >= (header.episodes or 0)
    checked = [name for name in TABLES if recorded[name] and not theory_only]
    checked += ["C.5"] * bool(theory.optimistic or theory.excused) + ["C.8"] * bool(
        theory.decomposed
    )
    absent = {name for name in TABLES if recorded[name] < count}
    regret, parts = theory.regret() if theory.decomposed == count > 0 else (None, None)
    return Audit(
        "fail" if findings else "pass" if decided and complete else "inconclusive",
        count,
        tuple(findings),
        theory.optimistic,
        theory.excused,
        regret,
        parts,
        tuple(checked),
        tuple(_unchecked(header, theory, absent, count if not findings else None)),
    )


def _recorded_q(record: Record, header: Header) -> Any:
    return record.q and nest(record.q, (-1, len(record.q) // header.game.horizon))


def _unchecked(header: Header, theory: Theory, absent: set[str], read: int | None) -> Iterator[str]:
    """`read` is the number of episodes in the file, if the audit got to its end."""
    if read is None:
        yield "the episodes after the first wrong one"
        if (
            theory.is_papers
            and not header.epsilon
            and (header.eta, header.precision) == (None, None)
        ):
            yield "any net, stage accuracy or rounding: declare 'epsilon', 'eta' or 'precision'"
    elif read < (header.episodes or 1):
        declared = f", though its header declares {header.episodes}" if header.episodes else ""
        yield f"episodes from {read + 1} on: the file ends before them{declared}"
    if not theory.is_papers:
        yield "whether the tables and policies are those of the paper's learner"
        if header.beta is None:
            yield "the event E, which needs 'beta' in the header"
    if "q" in absent:
        recomputed = "Q itself: it is not recorded, so the theory was checked on the recomputed Q"
        yield recomputed if theory.is_papers else "C.5 and C.8 in the episodes that record no 'q'"
    if "policy" in absent:
        played = " and the actions played" if header.game.followers else ""
        yield f"the policies{played}, the regret and its parts (C.8): 'policy' is not recorded"
        if theory.is_papers and (slack := header.slack(0)):
            yield f"errors below about {decimal(slack, 2)} a step, which a policy may lose"
    elif not theory.comparator:
        yield "the regret and its parts (C.8): the game's best policy is irrational"
    if not header.game.leader_controller:
        yield "optimism (C.5), which needs transitions that the followers do not affect"
    elif theory.clipped_too_low:
        yield "optimism (C.5), which needs the leader's rewards to be at most 1"
