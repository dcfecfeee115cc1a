"""Recomputing a saved case from its own inputs, and comparing the outcome with the file's."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from snecheck.verify.errors import InputError, quoted
from snecheck.verify.exact.rationals import exact
from snecheck.verify.model.game import Game
from snecheck.verify.model.game_data import game_from_dict

from ..language.case_files import VERSION, described, shown_numbers
from ..language.check_trials import CheckTrial
from ..language.checks import Check, Values
from ..language.claims import Claim
from ..language.hypotheses import Inapplicable
from ..language.judging import FormOutcome, Judgement
from ..language.saved import load_inputs, save_inputs, with_named_input
from ..language.statements import FORMS, Form
from ..language.tallies import Saved
from ..strategies.strategy import outside
from .origins import Origin

ROUNDING = Fraction(1, 10**10)  # relative, of the decimal that stands for an irrational number
_MALFORMED = TypeError, LookupError, ValueError, ArithmeticError, AttributeError, RecursionError


class Replay(NamedTuple):
    says: str
    problems: list[str]
    counterexample: Saved | None  # as recomputed; for a saved sharpest case, that case


def replay(origin: Origin, claim: Claim, data: Mapping[str, Any]) -> Replay:
    """A file that names no check is tried against each of the claim's checks."""
    form = data.get("form", "printed")
    objects = (data.get(key, {}) for key in ("expect", "violated", "nearest"))
    if form not in FORMS or not all(isinstance(each, Mapping) for each in objects):
        raise InputError("`form` must be printed or repaired, and `violated` and `expect` objects")
    migrated = data.get("version", 1) != VERSION and claim.pack.migrate is not None
    if claim.pack.migrate and migrated:
        try:
            data = claim.pack.migrate({**data, "game": _game_of(data)})
        except Inapplicable as unmet:
            return Replay(_says(claim, data), [f"it no longer counts: it needs {unmet}"], None)
        claim = origin.claims()[data["claim"]]
    checks = [check for check in claim.checks if data.get("check", check.name) == check.name]
    if not checks:
        raise InputError(f"check: {claim.id} has no check named {quoted(data['check'])}")
    replays, errors = [], []
    for check in checks:
        try:
            case = data["inputs"] if migrated else saved_case(check, data)
            trial = CheckTrial(
                claim, check, check.fault(str(data["fault"]) if "fault" in data else None)
            )
            with origin.running(claim):
                replays.append(_replay(trial, case, data, migrated))
        except InputError as error:
            errors.append(error)
    if not replays:
        raise errors[0]
    return min(replays, key=lambda each: (bool(each.problems), each.counterexample is None))


def _game_of(data: Mapping[str, Any]) -> Game | None:
    try:
        return None if data.get("game") is None else game_from_dict(data["game"])
    except InputError as error:
        raise InputError(f"game: {error}") from None


def saved_case(check: Check, data: Mapping[str, Any]) -> Values:
    if data.get("version", 1) != VERSION:
        data = with_named_input(data, check.whole_case or next(iter(check.inputs), "case"))
    return load_inputs(data, check.namespace)


def _says(claim: Claim, data: Mapping[str, Any]) -> str:
    variant = f" with the fault {quoted(data['fault'], 80)}" if "fault" in data else ""
    if "nearest" in data:
        return f"{claim.id} reaches {quoted(data.get('sharpness'))[1:-1]} of its bound{variant}"
    return f"{claim.id} is false as {data.get('form', 'printed')}{variant}"


def _replay(trial: CheckTrial, case: Values, data: Mapping[str, Any], migrated: bool) -> Replay:
    claim, form = trial.claim, data.get("form", "printed")
    says = _says(claim, data)
    try:
        if reason := _outside(claim, trial.check, case):
            return Replay(says, [f"the case is not one that the claim is about: {reason}"], None)
        judgement = trial.judge(case)
    except _MALFORMED as error:
        if claim.pack.name:  # our own claims run on every case that their inputs can be
            raise InputError(f"the saved case is malformed: {error}") from None
        raise
    outcome, tally = judgement.forms.get(form, FormOutcome()), trial.tallies[form]
    if outcome.unmet is not None:
        return Replay(says, [f"the claim does not apply, as it needs {outcome.unmet}"], None)
    expected, shown = data.get("expect", {}), shown_numbers(judgement)
    strict = data.get("version") == VERSION and not migrated
    problems = list(_differences(expected, shown, strict))
    if "nearest" in data:
        found = tally.sharpest or {}
        problems += _differences({"sharpness": data.get("sharpness")}, found, strict)
        problems += _differences(data["nearest"], found.get("nearest", {}), strict)
        return Replay(says, problems, tally.sharpest)
    if "form" not in data and not outcome.failing and expected and set(expected) <= set(shown):
        return Replay(f"{claim.id} has the numbers under `expect` on this game", problems, None)
    if not outcome.failing:
        return Replay(says, [outcome.undecided or "the claim holds on this case", *problems], None)
    problems += _other_sides(data.get("violated", {}), outcome, strict)
    problems += _other_hypotheses(data, judgement, form)
    return Replay(says, problems, tally.counterexample)


def _outside(claim: Claim, check: Check, case: Values) -> str | None:
    """A listed case is in the domain by declaration."""
    if claim.unbounded_inputs(check):
        slips = {name for fault in check.catches for name in fault.swaps}
        known = (set(check.model_inputs) - slips).union(check.inputs, *check.listed())
        return next((f"{name} is not an input" for name in case if name not in known), None)
    reason = outside(check.strategy, case)
    if not reason and (extra := sorted(case.keys() - check.inputs.keys())):
        reason = f"{extra[0]} is not an input" if check.inputs else None
    return reason if reason and save_inputs(case) not in map(save_inputs, check.listed()) else None


def _other_sides(stated: Mapping[str, Any], outcome: FormOutcome, strict: bool) -> list[str]:
    """The file's comparison must be one of those that fail. Older files name them otherwise."""
    keys = ("left", "relation", "right", *(("name", "at") if strict else ()))
    wanted = {key: stated[key] for key in keys if key in stated}
    differences = (
        [f"violated.{each}" for each in _differences(wanted, described(outcome, position), True)]
        for position in outcome.failing
    )
    return min(differences, key=len)


def _other_hypotheses(data: Mapping[str, Any], judgement: Judgement, form: Form) -> list[str]:
    met = judgement.hypotheses(form)
    if data.get("hypotheses", met) == met:
        return []
    return [f"hypotheses: the file has {quoted(data['hypotheses'], 80)}, but they are {met}"]


def _differences(
    stated: Mapping[str, Any], found: Mapping[str, Any], strict: bool
) -> Iterator[str]:
    for name, value in stated.items():
        if name in found and not _same(value, found[name]):
            yield f"{name}: the file has {quoted(str(value))}, but it is {quoted(str(found[name]))}"
        elif strict and name not in found:
            yield f"{name}: the claim computes no such number"


def _same(stated: Any, computed: Any) -> bool:
    if isinstance(stated, list) and isinstance(computed, list):
        return len(stated) == len(computed) and all(map(_same, stated, computed))
    if isinstance(stated, dict) and isinstance(computed, dict):
        return stated.keys() == computed.keys() and all(
            _same(stated[k], computed[k]) for k in stated
        )
    with suppress(InputError):
        if any(isinstance(each, str) and each.startswith("about ") for each in (stated, computed)):
            first, second = (exact(str(each).removeprefix("about ")) for each in (stated, computed))
            return abs(first - second) <= ROUNDING * abs(second)
        return exact(stated) == exact(computed)
    return bool(stated == computed)
