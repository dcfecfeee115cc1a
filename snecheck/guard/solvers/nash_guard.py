"""The guard of Nash solvers for two players."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from snecheck.guard.guards import Guard
from snecheck.guard.solvers import hard_games
from snecheck.guard.solvers.commitment_cases import MarkovCase
from snecheck.guard.solvers.nash_facts import (
    LISTED_SIZE,
    equilibria,
    is_degenerate,
    pure_equilibria,
)
from snecheck.guard.solvers.nash_faults import NASH_FAULTS, nash_suspects
from snecheck.guard.trials import Attempt, Flaw, Suspect, Trial, mixes, spread
from snecheck.verify.errors import InputError, quoted
from snecheck.verify.model.kinds import AnyGame
from snecheck.verify.model.stages import Mix

NEAR = 100  # in tolerances; a strategy's error is its payoff error times a condition number


@dataclass(frozen=True)
class NashGuard(Guard[MarkovCase]):
    name = "nash"
    faults = NASH_FAULTS

    complete: bool = False
    nondegenerate: bool = False
    pure: bool = False

    def __post_init__(self) -> None:
        if self._lists_vertices and self.restrictions.min_size > LISTED_SIZE:
            raise InputError(f"--complete is checked on at most {LISTED_SIZE} actions")

    @property
    def _lists_vertices(self) -> bool:
        return self.complete and not self.pure

    @property
    def parameters(self) -> tuple[str, ...]:
        return "row", "column"

    def arguments(self, case: MarkovCase) -> Sequence[Any]:
        return list(map(self.restrictions.signed, case.matrices))

    def case_of_arguments(self, *arguments: Any) -> MarkovCase:
        return MarkovCase.of_matrices(*map(self.restrictions.signed, arguments))

    def case_of_game(self, game: AnyGame, saved: Mapping[str, Any]) -> MarkovCase:
        return MarkovCase.of_game(game, markov=False)

    def draw(self, random: Generator) -> MarkovCase:
        return hard_games.matrix_game(random, self.restrictions, near_ties=False)

    def large_case(self, random: Generator, size: int, family: str) -> MarkovCase:
        size = min(size, LISTED_SIZE) if self._lists_vertices else size
        family = "generic" if self.nondegenerate and family == "degenerate" else family
        return hard_games.large_game(random, size, family)

    def obstacle(self, case: MarkovCase) -> str | None:
        if self._lists_vertices and max(case.actions) > LISTED_SIZE:
            return f"--complete is checked on at most {LISTED_SIZE} actions"
        if obstacle := super().obstacle(case):
            return obstacle
        return "it is degenerate" if self.nondegenerate and is_degenerate(case) else None

    def admits(self, case: MarkovCase) -> bool:
        return self.restrictions.allows_units(case) and super().admits(case)

    def assumed(self) -> dict[str, Any]:
        return {"complete": self.complete}

    def _equilibria(self, case: MarkovCase) -> list[tuple[Mix, Mix]]:
        return pure_equilibria(case) if self.pure else equilibria(case)

    def expected(self, case: MarkovCase) -> dict[str, Any]:
        """A large game's equilibria are not listed: any pair of best responses passes."""
        listed = self.pure or max(case.actions) <= LISTED_SIZE
        return {"equilibria": self._equilibria(case) if listed else None}

    def judge(self, case: MarkovCase, answer: Any, tolerance: float) -> None:
        pairs = _pairs(answer)
        if not pairs:
            if not self.pure:
                raise Flaw("incomplete", "none", "found no equilibrium, but every game has one")
            if pure_equilibria(case):
                raise Flaw("incomplete", "no pure", "found no pure equilibrium, but there is one")
            return
        p, q = (
            np.array([mixes(pair[i], f"the {who} mix", (count,), tolerance) for pair in pairs])
            for i, (who, count) in enumerate(zip(self.parameters, case.actions))
        )
        row, column = case.matrices
        for who, own, other, table in zip(self.parameters, (p, q), (q, p), (row.T, column)):
            gains = other @ table
            regrets = (gains.max(axis=1) - (gains * own).sum(axis=1)) / spread(table)
            if regrets.max() > tolerance:
                gain = f"the {who} player gains {regrets.max():.3g} of its payoff range"
                message = f"pair {regrets.argmax()} is not an equilibrium: {gain} by deviating"
                raise Flaw("wrong", "regret", message)
        if self.complete and (listed := self._equilibria(case)):
            due = np.array([x + y for x, y in listed], dtype=float)
            distances = np.abs(due[:, None] - np.hstack([p, q])).max(axis=2).min(axis=1)
            near = max(tolerance, min(NEAR * tolerance, 0.01))
            if missing := np.count_nonzero(distances > near):
                sort = "pure" if self.pure else "extreme"
                message = f"{missing} of the {len(due)} {sort} equilibria are missing"
                raise Flaw("incomplete", "missing", message)

    def suspects(self, attempt: Attempt, failures: Sequence[Trial]) -> list[Suspect]:
        return nash_suspects(attempt, failures)


def _pairs(answer: Any) -> list[Any]:
    """One pair may stand for a list of one."""
    if isinstance(answer, list):
        if all(isinstance(pair, list) and list(map(type, pair)) == [list] * 2 for pair in answer):
            return answer
        if list(map(type, answer)) == [list] * 2:
            return [answer]
    raise Flaw("invalid", "form", f"returned {quoted(answer, 60)}, not pairs of mixed strategies")
