"""A judged case as it stands in a file: whose it is, its inputs, and what it showed."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from snecheck.verify.exact.expressions import formula
from snecheck.verify.exact.rationals import text, texts
from snecheck.verify.exact.reals import Real, decimal_text, number

from .checks import Check, Fault
from .claims import Claim
from .judging import FormOutcome, Judgement
from .reading import called
from .statements import Form, Holds, place_name
from .tallies import Saved

VERSION = 2
DIGITS = 12


def heading(claim: Claim, check: Check, form: Form, fault: Fault | None) -> Saved:
    return {
        "version": VERSION,
        "claim": claim.id,
        **({"pack": claim.pack.name} if claim.pack.name else {}),
        "form": form,
        "check": check.name,
        **({"fault": fault.name} if fault else {}),
    }


def counterexample(saved: Saved, judgement: Judgement, form: Form) -> Saved:
    outcome = judgement.forms[form]
    return saved | {
        "hypotheses": judgement.hypotheses(form),
        "violated": described(outcome, outcome.failing[0]),
        "expect": shown_numbers(judgement),
    }


def described(outcome: FormOutcome, position: int) -> dict[str, str]:
    comparison = outcome.comparisons[position]
    where = {"name": comparison.name, "at": place_name(comparison, outcome.places[position])}
    if isinstance(comparison, Holds):
        return {**where, "left": "false", "relation": comparison.relation, "right": "true"}
    left, right = comparison.left, comparison.right
    data = {**where, "left": _side(left), "relation": comparison.relation, "right": _side(right)}
    for key, side in (("left_formula", left), ("right_formula", right)):
        if isinstance(side, Real):  # whose decimal may not tell it from the other side
            data["difference"] = decimal_text(number(left) - number(right), 3)
            if written := formula(side):
                data[key] = written
    return data


def shown_numbers(judgement: Judgement) -> dict[str, Any]:
    return dict(_written(called(judgement.reading.shown) if judgement.reading else {}))


def _side(value: Any) -> str:
    written = _written(value)
    return text(written) if isinstance(written, int) else str(written)


def _written(data: Any) -> Any:
    """Exact strings, and for an irrational number a decimal that says it is one."""
    if isinstance(data, Real):
        return f"about {decimal_text(data, DIGITS)}"
    if isinstance(data, np.ndarray | np.generic):
        return _written(data.tolist())
    if isinstance(data, Mapping):
        return {str(key): _written(item) for key, item in data.items()}
    if isinstance(data, list | tuple):
        return [_written(item) for item in data]
    if isinstance(data, Fraction):  # which may hold numpy's integers
        return text(number(data))
    return texts(data) if data is None or isinstance(data, int | str) else str(data)
