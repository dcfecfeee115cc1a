"""Running the guard: the user's games and saved findings come first, and new findings are saved."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from snecheck.files.games import load
from snecheck.files.outputs import FileKind, make_folder, require_folder, whole_file, write_json
from snecheck.files.text import FilePath, at, in_file, read_json
from snecheck.guard.calls import Function, Target, caller_of
from snecheck.guard.findings import GuardReport, OwnGame
from snecheck.guard.guard_case import GuardCase
from snecheck.guard.guard_run import Budget, GuardRun
from snecheck.guard.guards import Guard, UnsuitedError
from snecheck.verify.errors import InputError, quoted
from snecheck.verify.model.game_data import any_game_from_dict, require_version
from snecheck.verify.model.kinds import AnyGame

FINDING_VERSION = 2
SHARED_SIZE = 7  # a larger game that stopped one function may be too slow for another that is right


def run_guard(
    guard: Guard[Any],
    code: Function | str,
    budget: Budget,
    games: Iterable[AnyGame | FilePath] = (),
    out: FilePath | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> GuardReport:
    with closing(caller_of(code, guard.signature)) as caller:
        run = GuardRun(guard, caller, budget)
        own = [_own_cases(game, number, guard, budget.seed) for number, game in enumerate(games)]
        saved = [] if out is None else list(_saved_cases(Path(out), guard, caller.target))
        run.warm_up()
        run.explore([*chain(*(cases for _, cases in own), *saved)], progress)
        report = GuardReport.of(run, [OwnGame.of(*game, run) for game in own], len(saved))
    if out is not None:
        _save(Path(out), report, caller.target)
    return report


def _own_cases(
    given: AnyGame | FilePath, number: int, guard: Guard[Any], seed: int
) -> tuple[str, list[GuardCase]]:
    """Its name and its cases. A game that does not suit is refused, never passed over."""
    if isinstance(given, str | os.PathLike):
        name, game = os.fspath(given), load(given)
    else:
        name, game = f"games[{number}]", given
    with at(name):
        if not isinstance(game, AnyGame):
            raise InputError(f"expected a game or its file, found {quoted(game)}")
        cases = guard.cases_of_game(game, np.random.default_rng(seed))
        for obstacle in filter(None, map(guard.obstacle, cases)):
            raise InputError(f"this game lies outside what is declared: {obstacle}")
    return name, cases


def saved_case(data: Any, guard: Guard[Any]) -> GuardCase:
    """The input in a finding or a test vector, of any version."""
    case: GuardCase = guard.case_of_game(any_game_from_dict(data.get("game")), data)
    return case


def _saved_cases(
    folder: Path, guard: Guard[Any], target: Target | None
) -> Iterator[list[GuardCase]]:
    """The inputs of each finding in the folder that suits this guard."""
    require_folder(folder)
    for path in sorted(folder.glob(f"guard-{guard.name}-*.json")):
        data, cases = read_json(path), []
        with in_file(path), suppress(UnsuitedError):
            require_version(data, "a finding", FINDING_VERSION)
            parts = [data, data["plain"]] if isinstance(data.get("plain"), dict) else [data]
            cases = [saved_case(part, guard) for part in parts]
        if data.get("target") != str(target):
            cases = [c for c in cases if guard.admits(c) and max(c.actions) <= SHARED_SIZE]
        cases = list(filter(guard.restrictions.allows_units, cases))
        if cases := [case for case in cases if guard.obstacle(case) is None]:
            yield cases


def _save(folder: Path, report: GuardReport, target: Target | None) -> None:
    origin = {"version": FINDING_VERSION, "guard": report.guard, "target": target and str(target)}
    for finding in report.findings:
        data = origin | finding.to_dict()
        identity = json.dumps([data["game"], data.get("steps"), data.get("beta"), str(target)])
        digest = sha256(identity.encode()).hexdigest()[:8]
        name = f"guard-{report.guard}-{finding.fault or finding.kind}-{digest}"
        record, test = folder / f"{name}.json", folder / f"{name}.py"
        make_folder(folder)
        if not _is_edited(test, record):
            with whole_file(test, FileKind.PYTHON) as stream:
                stream.write(finding.test)
        write_json(record, data, FileKind.FINDING)


def _is_edited(test: Path, record: Path) -> bool:
    """Whether the test is there, and is not the one that the finding beside it was saved with."""
    if not test.exists():
        return False
    written = read_json(record).get("test") if record.exists() else None
    with in_file(test):
        return test.read_text("utf-8", "replace") != written
