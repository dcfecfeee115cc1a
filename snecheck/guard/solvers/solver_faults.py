"""The known faults of Stackelberg solvers, and how to tell each from its answers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

import numpy as np

from snecheck.guard.guard_case import Array
from snecheck.guard.restrictions import Restrictions
from snecheck.guard.solvers.commitment_cases import CommitmentCase, MarkovCase, TypesCase
from snecheck.guard.solvers.commitments import StatedPlay, optimum_of
from snecheck.guard.solvers.margins import depth
from snecheck.guard.solvers.nash_facts import LISTED_SIZE, equilibria
from snecheck.guard.solvers.units import SCALE_FAULTS, in_everyday_units, scale_suspects
from snecheck.guard.trials import Attempt, Flaw, Suspect, Trial, numbers, spread
from snecheck.verify.model.stages import Ties

SOLVER_FAULTS = {
    "not-a-distribution": "unconverged or unnormalised output is passed on",
    "failure-as-infeasible": "on badly scaled payoffs a failed LP counts as having no solution",
    **SCALE_FAULTS,
    "pessimistic-as-optimistic": "it counts on ties going its way",
    "pure-only": "it tries only pure commitments",
    "first-tie": "the follower's ties go to the lowest index",
    "thin-region-lost": "a grid or a margin skips a response that is best on a very small set",
    "roles-transposed": "the players or the axes are swapped",
    "nash-for-commitment": "it returns a simultaneous-move equilibrium",
    "myopic-leader": "the stage game omits the continuation value",
}
TYPES_FAULTS = {
    "prior-ignored": "every type counts as equally likely",
    "types-averaged": "it solves for one follower with the types' mean payoffs",
    "one-type-only": "the commitment is the best one against a single type",
    "type-foreseen": "the value lets the leader commit after learning the type",
}
THIN = 0.02  # a region this shallow is what grids and margins miss


class Reader(Protocol):
    """What is needed here of a solver's guard."""

    @property
    def ties(self) -> Ties: ...
    @property
    def pure(self) -> bool: ...
    @property
    def returns(self) -> str: ...
    @property
    def restrictions(self) -> Restrictions: ...
    def read(self, case: CommitmentCase, answer: Any, tolerance: float) -> StatedPlay: ...


@dataclass(frozen=True)
class SolverSuspects:
    """Most methods ask whether an answer is one that a solver with one known fault could give."""

    guard: Reader
    attempt: Attempt
    failures: Sequence[Trial]

    def of_any_solver(self) -> Iterator[Suspect]:
        follower_scale, leader_scale = scale_suspects(self.attempt, self.failures)

        def failure_as_infeasible(trial: Trial) -> bool:
            if in_everyday_units(trial.symptom, self.failures):
                return False  # it goes wrong in this way where no LP fails
            # Among a leader's tiny payoffs, a better response is lost to a tolerance instead.
            return self.skips_a_response(trial) and (
                follower_scale.fits(trial) or (trial.case.unit(0) > 1 and leader_scale.fits(trial))
            )

        yield Suspect("not-a-distribution", lambda t: t.symptom == "distribution", shown=True)
        yield Suspect("failure-as-infeasible", failure_as_infeasible, shown=True)
        yield from (follower_scale, leader_scale)
        yield Suspect("pessimistic-as-optimistic", partial(self.solves, ties="optimistic"))
        yield Suspect("pure-only", self.pure)
        yield Suspect("first-tie", self.first_tie)
        yield Suspect("thin-region-lost", self.thin)

    def of_matrix_solver(self) -> Iterator[Suspect]:
        swaps: list[Callable[[Array, Array], tuple[Array, Array]]]
        swaps = [lambda a, b: (b.T, a.T), lambda a, b: (a.T, b.T), lambda a, b: (b, a)]
        for swap in swaps:
            yield Suspect("roles-transposed", partial(self.transposed, swap))
        yield Suspect(None, self.commits_well)
        yield Suspect("nash-for-commitment", self.nash)

    def of_markov_solver(self) -> Iterator[Suspect]:
        yield Suspect("myopic-leader", self.myopic)

    def of_types_solver(self) -> Iterator[Suspect]:
        yield Suspect("prior-ignored", self.uniform_prior)
        yield Suspect("types-averaged", self.averaged)
        picks: list[Callable[[Array], int]] = [lambda _: 0, lambda _: -1, lambda p: int(p.argmax())]
        yield from (Suspect("one-type-only", partial(self.one_type, pick)) for pick in picks)
        yield Suspect("type-foreseen", self.foreseen)

    def played(self, trial: Trial, case: CommitmentCase | None = None) -> StatedPlay | None:
        """The commitment and responses, unless only the value that came with them is wrong."""
        if trial.symptom != "value" and self.guard.returns != "value":
            with suppress(Flaw):
                return self.guard.read(case or trial.case, trial.call.answer, trial.tolerance)
        return None

    def flaw(
        self,
        trial: Trial,
        case: CommitmentCase | None = None,
        play: StatedPlay | None = None,
        *,
        ties: Ties | None = None,
        pure: bool = False,
    ) -> str | None:
        """The symptom that the answer, or a play, has in another case or under other rules."""
        case, sign = case or trial.case, self.guard.restrictions.sign
        optimum = optimum_of(case, ties or self.guard.ties, pure or self.guard.pure)
        try:
            if self.guard.returns == "value":
                claims = numbers(trial.call.answer, "the value").ravel()
                optimum.judge_values(claims, None, trial.tolerance, sign)
            elif play := play or self.played(trial, case):
                optimum.judge(play, trial.tolerance, sign, str)
            else:
                return "unread"
        except Flaw as flaw:
            return flaw.symptom
        return None

    def solves(self, trial: Trial, *other: Any, **rules: Any) -> bool:
        return self.flaw(trial, *other, **rules) is None

    def pure(self, trial: Trial) -> bool:
        """The best pure commitment, however the follower's ties are broken."""
        play = self.played(trial)
        if play and play.commitments.max(axis=1).min() < 1 - trial.tolerance:
            return False
        return self.solves(trial, pure=True, ties="optimistic") or (
            self.flaw(trial, pure=True, ties="pessimistic") in (None, "ties")
        )

    def first_tie(self, trial: Trial) -> bool:
        if not (play := self.played(trial)) or play.responses is None:
            return False
        optimum = optimum_of(trial.case, self.guard.ties, self.guard.pure)
        tied = optimum.payoffs(play.commitments)[1] <= trial.tolerance
        first = np.take_along_axis(play.responses, tied.argmax(axis=2, keepdims=True), axis=2)
        surely = first.min() >= 1 - trial.tolerance * tied.shape[2]
        return bool(surely) and self.solves(trial, None, play._replace(responses=None))

    def commits_well(self, trial: Trial) -> bool:
        """Only the response may be wrong. Such a commitment is often a Nash strategy by chance."""
        play = self.played(trial)
        return bool(play) and self.solves(
            trial, None, play and play._replace(responses=None), ties="optimistic"
        )

    def thin(self, trial: Trial) -> bool:
        """Right, but for thin responses other than its own. How thin is thin may vary."""
        if trial.passed or trial.symptom != "commitment" or not (play := self.played(trial)):
            return trial.passed
        case, columns = trial.case, range(trial.case.actions[1])
        lost = np.array(
            [
                [[depth([table], [b]) < THIN for b in columns] for table in case.follower_tables(s)]
                for s in range(len(play.commitments))
            ]
        )
        own = False if play.responses is None else play.responses > 0
        return self.solves(trial, _worthless(case, lost & np.logical_not(own)))

    def skips_a_response(self, trial: Trial) -> bool:
        """No answer at all, or one that would be right if only its own response paid anything."""
        play, answer = self.played(trial), trial.call.answer
        if trial.symptom == "shape":
            return answer is None or (isinstance(answer, list) and None in answer)
        if trial.symptom != "commitment" or not play or play.responses is None:
            return False
        return self.solves(trial, _worthless(trial.case, play.responses == 0))

    def transposed(self, swap: Callable[[Array, Array], tuple[Array, Array]], trial: Trial) -> bool:
        return self.solves(trial, MarkovCase.of_matrices(*swap(*trial.case.matrices)))

    def nash(self, trial: Trial) -> bool:
        play, case = self.played(trial), trial.case
        if not play or trial.symptom not in (None, "commitment"):
            return False
        [commitment], leader = play.commitments, case.matrices[0]
        if play.responses is not None:
            gains = leader @ play.responses[0, 0]
            if gains.max() - gains @ commitment <= trial.tolerance * spread(leader):
                return True
        # A mixed equilibrium may come with just one of the responses in it.
        return max(case.actions) <= LISTED_SIZE and any(
            np.allclose(commitment, np.array(p, float)) for p, _ in equilibria(case)
        )

    def myopic(self, trial: Trial) -> bool:
        moves = np.zeros_like(trial.case.transitions)
        moves[..., 0] = 1  # every action leads to one state, so the future is a constant
        return self.solves(trial, replace(trial.case, transitions=moves))

    def uniform_prior(self, trial: Trial) -> bool:
        count = len(trial.case.prior)
        return self.solves(trial, replace(trial.case, prior=np.full(count, 1 / count)))

    def averaged(self, trial: Trial) -> bool:
        means = np.einsum("t,ptab->pab", trial.case.prior, trial.case.rewards)
        return self._solves_for_one(trial, means)

    def one_type(self, pick: Callable[[Array], int], trial: Trial) -> bool:
        return self._solves_for_one(trial, trial.case.rewards[:, pick(trial.case.prior)])

    def _solves_for_one(self, trial: Trial, payoffs: Array) -> bool:
        """Whether the commitment is the best against a single follower."""
        play = self.played(trial)
        alone = TypesCase(payoffs[:, None], np.ones(1))
        return bool(play or self.guard.returns == "value") and self.solves(
            trial, alone, play and play._replace(responses=None)
        )

    def foreseen(self, trial: Trial) -> bool:
        guard, case, answer = self.guard, trial.case, trial.call.answer
        if trial.symptom not in (None, "value") or guard.returns == "commitment":
            return False
        claims = [answer] if guard.returns == "value" else answer[2:]
        alone = (TypesCase(case.rewards[:, [t]], np.ones(1)) for t in range(len(case.prior)))
        value = case.prior @ [optimum_of(own, guard.ties, guard.pure).values[0] for own in alone]
        miss = abs(guard.restrictions.sign * np.ravel(claims)[:1] - value)
        return bool((miss <= trial.tolerance * spread(case.rewards[0])).any())


def _worthless(case: CommitmentCase, responses: Array) -> CommitmentCase:
    """The case in which the marked responses, [stage][type][b], pay the leader the least."""
    leader = case.by_stage(0)
    least = leader.min() - (case.horizon - 1) * np.ptp(leader)
    return case.with_payoffs(
        0, np.where(responses[:, :, None], least, leader).reshape(case.rewards.shape[1:])
    )
