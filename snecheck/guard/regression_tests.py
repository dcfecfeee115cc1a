"""The test that comes with a finding. It hands the input back to the guard's own judge."""

import keyword
from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import isfinite
from typing import Any

import numpy as np

from snecheck.guard.calls import InWorker, Target
from snecheck.guard.guard_run import Budget, GuardRun


def regression_test(
    run: GuardRun, kind: str, fault: str | None, inputs: Sequence[Mapping[str, Any]]
) -> str:
    """Python that fails for as long as the code is wrong on one of the inputs."""
    guard, target, options = run.guard, run.caller.target, run.guard.options()
    for name in ("tolerance", "timeout"):
        if getattr(run.budget, name) != getattr(Budget, name):
            options[name] = getattr(run.budget, name)
    if isinstance(run.caller, InWorker):
        # Imported, it could crash the session, or lose to another folder's file of the same name.
        imports, function = list[str](), repr(str(target))
    else:
        imports, function = _imports(target, "function")
    declared = {}
    for name, value in options.items():
        if callable(value):
            more, declared[name] = _imports(Target.of(value), name)
            imports += more
        else:
            declared[name] = _literal(value)
    keywords = "".join(f", {name}={value}" for name, value in declared.items())
    body = []
    for arguments in inputs:
        body += ["case = {", *(f"    {n!r}: {_literal(a)}," for n, a in arguments.items()), "}"]
        body.append(f"assert_answer({guard.name!r}, {function}, case{keywords})")
    head = ["from snecheck.testing import assert_answer", *[""] * bool(imports), *imports]
    name = f"test_{guard.name}_{fault or kind}".replace("-", "_")
    return "\n".join([*head, "", "", f"def {name}():", *(f"    {line}" for line in body), ""])


def _literal(value: Any) -> str:
    if isinstance(value, tuple):
        return repr(tuple(end if isfinite(end) else None for end in value))
    if isinstance(value, Fraction):
        return repr(value.numerator if value.denominator == 1 else str(value))
    return repr(value.tolist() if isinstance(value, np.ndarray) else value)


def _imports(target: Target | None, alias: str) -> tuple[list[str], str]:
    """The lines that bring a function in, and what to call it."""
    if target is None:
        return [f"{alias} = ...  # put your {alias} here"], alias
    module, name = target.module, target.name
    if all(part.isidentifier() and not keyword.iskeyword(part) for part in module.split(".")):
        return [f"from {module} import {name} as {alias}"], alias
    return [f"{alias} = __import__({module!r}, fromlist=['*']).{name}"], alias
