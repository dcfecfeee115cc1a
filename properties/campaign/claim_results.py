"""What a campaign reports about one form of one claim."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from snecheck.verify.exact.rationals import texts

from ..language.checks import Check, Covers
from ..language.claims import Claim
from ..language.judging import Evidence
from ..language.statements import Form
from ..language.tallies import Saved, Tally

Verdict = Literal["holds", "refuted", "inconclusive", "inapplicable"]
Status = Literal["expected", "finding", "inconclusive"]


class Part(NamedTuple):
    """One check's cases, either those drawn or those listed."""

    check: Check
    listed: bool
    tally: Tally

    def to_dict(self) -> dict[str, Any]:
        names = ("evidence", "cases", "informative", "evaluations", "refuting", "undecided")
        return {
            "check": self.check.name,
            "method": self.check.method,
            "covers": self.check.covers,
            "source": "listed" if self.listed else "generated",
            **{name: getattr(self.tally, name) for name in names},
        }


class Rate(NamedTuple):
    """What one `BigO` showed."""

    name: str
    grows: str  # the input that grows
    ratios: Mapping[Fraction, Fraction]  # the worst left / right at each of its values
    exponent: float | None  # fitted to those; None if they are too few
    growing: bool

    def to_dict(self) -> dict[str, Any]:
        return {**self._asdict(), "ratios": texts(list(self.ratios.items()))}


@dataclass(frozen=True)
class Result:
    """One form of one claim. See docs/checking.md for the fields."""

    claim: Claim = field(repr=False)
    id: str
    form: Form
    verdict: Verdict
    status: Status  # a known erratum that is refuted again is as expected
    evidence: Evidence
    covers: Covers
    cases: int
    informative: int
    evaluations: int
    sharpness: Fraction | None
    reason: str  # why it is inconclusive or inapplicable
    has_sides: bool = field(repr=False)  # False if it asserts only bools
    sizes: Mapping[str, int] = field(repr=False)  # the largest reached
    hypotheses: Sequence[str] = field(repr=False)
    counterexample: Saved | None = field(repr=False)
    sharpest: Saved | None = field(repr=False)  # the case that gave `sharpness`
    unsettled: Saved | None = field(repr=False)  # a case that stayed undecided, or never returned
    tightest: Mapping[str, Fraction] = field(repr=False)  # the largest left / right, by inequality
    counted: Mapping[str, int] = field(repr=False)
    rates: Sequence[Rate] = field(repr=False)
    parts: Sequence[Part] = field(repr=False)
    facts: Sequence[str] = field(default=(), repr=False)  # the named ones under its proof
    definitions: Sequence[str] = field(default=(), repr=False)  # of its model, which the proof used
    assumes: Sequence[str] = field(default=(), repr=False)  # beyond the statement's hypotheses
    limits: Sequence[str] = field(default=(), repr=False)  # the greatest sizes that are proved
    steps: Sequence[tuple[str, str]] = field(default=(), repr=False)  # each title and its formula
    known: Sequence[str] = field(default=(), repr=False)  # at the step of a proof that failed

    @property
    def cause(self) -> str | None:
        """The name of the erratum that a refuted printed form shows."""
        erratum = self.claim.erratum
        known = erratum and self.verdict == "refuted" and self.form == "printed"
        return (erratum.cause or self.id) if erratum and known else None

    def to_dict(self) -> dict[str, Any]:
        data = {k: v for k, v in vars(self).items() if k not in ("claim", "parts", "rates")}
        erratum = self.claim.erratum
        return dict(texts(data)) | {
            "cause": self.cause,
            "rates": [rate.to_dict() for rate in self.rates],
            "checks": [part.to_dict() for part in self.parts],
            "erratum": erratum and erratum.kind,
            "uses": list(self.claim.uses),
            "unverified": list(self.claim.unverified),
        }
