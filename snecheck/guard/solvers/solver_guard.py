"""The guards of Stackelberg solvers: for matrix games, Markov games and follower types."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from snecheck.guard.guard_case import Array
from snecheck.guard.guards import Guard, UnsuitedError
from snecheck.guard.solvers import hard_games
from snecheck.guard.solvers.commitment_cases import CommitmentCase, MarkovCase, TypesCase
from snecheck.guard.solvers.commitments import Optimum, StatedPlay, optimum_of
from snecheck.guard.solvers.solver_faults import SOLVER_FAULTS, TYPES_FAULTS, SolverSuspects
from snecheck.guard.trials import Attempt, Flaw, Suspect, Trial, choices, mixes, numbers
from snecheck.verify.errors import InputError, quoted
from snecheck.verify.exact.arrays import nest
from snecheck.verify.exact.rationals import whole_number
from snecheck.verify.model.kinds import AnyGame
from snecheck.verify.model.stages import Ties, tie_rule

Shape = tuple[int, ...]

RETURNS = ("all", "value", "commitment")
MAX_TYPES = 12


@dataclass(frozen=True)
class SolverGuard(Guard[Any]):
    """For matrix games. The guards of Markov games and of types differ only in their cases."""

    name = "solver"
    faults: ClassVar[Mapping[str, str]] = SOLVER_FAULTS

    ties: Ties = "optimistic"
    markov: bool = False
    types: int | None = None
    pure: bool = False
    returns: str = "all"

    def __post_init__(self) -> None:
        tie_rule(self.ties)
        if self.returns not in RETURNS:
            raise InputError(f"returns: expected value or commitment, found {quoted(self.returns)}")
        if self.types is not None:
            object.__setattr__(self, "types", whole_number(self.types, "types", 1, MAX_TYPES))
            if self.markov:
                raise InputError("--types and --markov do not go together")

    @classmethod
    def variant(cls, options: Mapping[str, Any]) -> type["SolverGuard"]:
        if options.get("types") is not None:
            return TypesSolverGuard
        return MarkovSolverGuard if options.get("markov") else SolverGuard

    @property
    def parameters(self) -> tuple[str, ...]:
        return "leader", "follower"

    def grids(self, case: Any) -> tuple[Shape, Shape]:
        """The axes that an answer has for the stages, and those that it has for the types."""
        return (), ()

    def arguments(self, case: Any) -> Sequence[Any]:
        return list(map(self.restrictions.signed, case.matrices))

    def case_of_arguments(self, *arguments: Any) -> CommitmentCase:
        return MarkovCase.of_matrices(*map(self.restrictions.signed, arguments))

    def case_of_game(self, game: AnyGame, saved: Mapping[str, Any]) -> CommitmentCase:
        return MarkovCase.of_game(game, markov=self.markov)

    def draw(self, random: Generator) -> CommitmentCase:
        return hard_games.matrix_game(random, self.restrictions, near_ties=True)

    def large_case(self, random: Generator, size: int, family: str) -> CommitmentCase | None:
        return hard_games.large_game(random, size, family)

    def admits(self, case: CommitmentCase) -> bool:
        return self.restrictions.allows_units(case) and super().admits(case)

    def assumed(self) -> dict[str, Any]:
        return {"ties": self.ties, "markov": self.markov} | self.options()

    def optimum(self, case: CommitmentCase) -> Optimum:
        return optimum_of(case, self.ties, self.pure)

    def expected(self, case: CommitmentCase) -> dict[str, Any]:
        optimum, (stages, types) = self.optimum(case), self.grids(case)
        commitments = [profile[0] for profile in optimum.profiles]
        responses = [mix.index(max(mix)) for profile in optimum.profiles for mix in profile[1:]]
        return {
            "value": self.restrictions.sign * optimum.solution.lower,
            "attained": optimum.solution.attained,
            "commitment": nest(commitments, stages) if stages else commitments[0],
            "response": np.reshape(responses, stages + types).tolist(),
        }

    def read(self, case: CommitmentCase, answer: Any, tolerance: float) -> StatedPlay:
        if self.returns == "commitment":
            answer = [answer]
        elif not isinstance(answer, list) or len(answer) not in (2, 3):
            found = quoted(answer, 60)
            raise Flaw("invalid", "shape", f"returned {found}, not (p, response[, value])")
        (stages, types), (rows, columns) = self.grids(case), case.actions
        reader = choices if self.pure else mixes
        commitments = reader(answer[0], "the commitment", (*stages, rows), tolerance)
        commitments = commitments.reshape(-1, rows)
        if self.pure:
            if commitments.max(axis=1).min() < 1 - tolerance * rows:
                raise Flaw("invalid", "mixed", "the commitment is mixed, though --pure is declared")
            commitments = np.eye(rows)[commitments.argmax(axis=1)]
        if self.returns == "commitment":
            return StatedPlay(commitments, None)
        responses = choices(answer[1], "the response", (*stages, *types, columns), tolerance)
        return StatedPlay(commitments, responses.reshape(len(commitments), -1, columns))

    def read_values(self, case: Any, answer: Any) -> Array:
        """The leader's value. Beside a commitment, others such as the follower's may follow it."""
        shapes = [(), (1,)] if self.returns == "value" else []
        claims = numbers(answer, "the value", *shapes).ravel()
        if not claims.size:
            raise Flaw("invalid", "shape", "the value is an empty list")
        return claims[:1]

    def judge(self, case: CommitmentCase, answer: Any, tolerance: float) -> None:
        sign = self.restrictions.sign
        if self.returns == "value":
            self.optimum(case).judge_values(self.read_values(case, answer), None, tolerance, sign)
            return
        earned = self.judge_play(case, self.read(case, answer, tolerance), tolerance)
        if self.returns == "all" and answer[2:]:
            claims = self.read_values(case, answer[2])
            self.optimum(case).judge_values(claims, earned, tolerance, sign)

    def judge_play(self, case: CommitmentCase, play: StatedPlay, tolerance: float) -> Array:
        def where(stage: int) -> str:
            grid = self.grids(case)[0]
            return "at step {}, state {}, ".format(*divmod(stage, grid[1])) if grid else ""

        return self.optimum(case).judge(play, tolerance, self.restrictions.sign, where)

    def suspects(self, attempt: Attempt, failures: Sequence[Trial]) -> list[Suspect]:
        suspects = SolverSuspects(self, attempt, failures)
        return [*suspects.of_any_solver(), *suspects.of_matrix_solver()]


class MarkovSolverGuard(SolverGuard):
    """The follower is myopic, and the policy must be optimal from every step and state."""

    @property
    def parameters(self) -> tuple[str, ...]:
        return "rewards", "transitions"

    def grids(self, case: MarkovCase) -> tuple[Shape, Shape]:
        return (case.horizon, case.states), ()

    def read_values(self, case: MarkovCase, answer: Any) -> Array:
        steps, states = case.horizon, case.states
        shapes = (steps, states), (steps + 1, states), (states,), (1,), ()
        return numbers(answer, "the value", *shapes).ravel()

    def sizes(self, case: MarkovCase) -> tuple[int, ...]:
        return *case.actions, case.states

    def arguments(self, case: MarkovCase) -> Sequence[Any]:
        return self.restrictions.signed(case.rewards), case.transitions

    def case_of_arguments(self, *arguments: Array) -> MarkovCase:
        return MarkovCase(self.restrictions.signed(arguments[0]), arguments[1])

    def draw(self, random: Generator) -> MarkovCase:
        return hard_games.markov_game(random, self.restrictions)

    def large_case(self, random: Generator, size: int, family: str) -> None:
        return None

    def suspects(self, attempt: Attempt, failures: Sequence[Trial]) -> list[Suspect]:
        suspects = SolverSuspects(self, attempt, failures)
        return [*suspects.of_any_solver(), *suspects.of_markov_solver()]


class TypesSolverGuard(SolverGuard):
    """The leader commits before the follower's type is drawn from the prior."""

    faults: ClassVar[Mapping[str, str]] = SOLVER_FAULTS | TYPES_FAULTS

    @property
    def parameters(self) -> tuple[str, ...]:
        return "leaders", "followers", "prior"

    def grids(self, case: TypesCase) -> tuple[Shape, Shape]:
        return (), case.prior.shape

    def arguments(self, case: TypesCase) -> Sequence[Any]:
        return *self.restrictions.signed(case.rewards), case.prior

    def case_of_arguments(self, *arguments: Array) -> TypesCase:
        return TypesCase(self.restrictions.signed(np.array(arguments[:2])), arguments[2])

    def case_of_game(self, game: AnyGame, saved: Mapping[str, Any]) -> TypesCase:
        case = TypesCase.of_game(game)
        if len(case.prior) != self.types:
            raise UnsuitedError(f"it has {len(case.prior)} types, but --types says {self.types}")
        return case

    def draw(self, random: Generator) -> TypesCase:
        return hard_games.typed_game(random, self.restrictions, self.types or 1)

    def large_case(self, random: Generator, size: int, family: str) -> None:
        return None

    def suspects(self, attempt: Attempt, failures: Sequence[Trial]) -> list[Suspect]:
        suspects = SolverSuspects(self, attempt, failures)
        return [*suspects.of_any_solver(), *suspects.of_types_solver()]
