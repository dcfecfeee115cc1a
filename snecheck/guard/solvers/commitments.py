"""The judge of a Stackelberg solver: how a commitment and its responses compare with the best."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from snecheck.guard.guard_case import Array
from snecheck.guard.solvers.commitment_cases import CommitmentCase
from snecheck.guard.solvers.margins import depth, distinct_replies, margin_cost
from snecheck.guard.trials import Flaw, spread
from snecheck.verify.model.stages import DEFAULT_WITHIN, Profile, Ties
from snecheck.verify.solvers.stackelberg import solve_game


class StatedPlay(NamedTuple):
    """A solver's answer, as distributions."""

    commitments: Array  # [stage][a]
    responses: Array | None  # [stage][type][b]; None if the solver does not say


class Optimum:
    """A case's exact solution, with the floats that answers are compared with."""

    def __init__(self, case: CommitmentCase, ties: Ties, pure: bool) -> None:
        self.case, self.ties, self.pure = case, ties, pure
        self.leader_range = case.horizon * spread(case.rewards[0])
        within = DEFAULT_WITHIN * Fraction(case.unit(0))
        self.solution = solve_game(case.game, ties, within, pure=pure)
        self.values = np.array([float(answer.lower) for answer in chain(*self.solution.answers)])
        self.gains = case.gains(self.values)

    @property
    def profiles(self) -> list[Profile]:
        """By stage: the commitment, then each type's response."""
        return [answer.profile or () for answer in chain(*self.solution.answers)]

    @cached_property
    def allowance(self) -> float:
        """In tolerances: how far the leader's payoff may be from the value."""
        if self.ties == "optimistic" or self.pure:
            return 1.0
        tables = self.case.follower_tables
        costs = (margin_cost(tables(s), profile[0]) for s, profile in enumerate(self.profiles))
        return self.case.horizon * max(costs)

    def exceeds(self, miss: float, tolerance: float) -> bool:
        room = tolerance * self.leader_range
        return miss > room and miss > room * self.allowance

    def payoffs(self, commitments: Array) -> tuple[Array, Array]:
        """By [stage][type][b]: the leader's gain, and the share of its range the follower loses."""
        followers = self.case.by_stage(1)
        gains, replies = (
            np.einsum("sa,stab->stb", commitments, t) for t in (self.gains, followers)
        )
        return gains, (replies.max(axis=2, keepdims=True) - replies) / spread(followers)

    def judge(
        self, play: StatedPlay, tolerance: float, sign: int, where: Callable[[int], str]
    ) -> Array:
        """Raise `Flaw`, or return what the play earns in each stage.

        The pair is judged as it is given, since a float commitment may be rounded past a tie.
        """
        gains, regrets = self.payoffs(play.commitments)
        tied = regrets <= (0 if self.pure else tolerance)
        if play.responses is None:
            earned, given_up = np.where(tied, gains, -np.inf).max(axis=2), 0 * regrets[..., 0]
        else:
            earned, given_up = ((own * play.responses).sum(axis=2) for own in (gains, regrets))
        for s in reversed(range(len(self.values))):
            value, pay, lost = self.values[s], earned[s].sum(), given_up[s].max()
            if lost > tolerance:
                who = f"type {given_up[s].argmax()}" if given_up.shape[1] > 1 else "the follower"
                message = f"the response is not a best one: {who} gives up {lost:.3g}"
                raise Flaw("wrong", "response", f"{where(s)}{message} of its payoff range")
            if self.exceeds(value - pay, tolerance):
                verb, way = ("earns", "little") if sign > 0 else ("pays", "much")
                share = f"{(value - pay) / self.leader_range:.3g} of its payoff range too {way}"
                message = f"{verb} {sign * pay + 0:.10g} where {sign * value + 0:.10g} is possible"
                raise Flaw("wrong", "commitment", f"{where(s)}the leader {message}: {share}")
            if self.ties == "pessimistic":
                worst = np.where(tied[s], gains[s], np.inf).min(axis=1).sum()
                overrated = play.responses is not None and self.exceeds(pay - value, tolerance)
                if overrated or (
                    self.exceeds(value - worst, tolerance)
                    and not self._is_limit(s, gains[s], tied[s], tolerance)
                ):
                    message = f"the leader counts on {sign * pay + 0:.10g}, but the follower can "
                    message += f"answer with a tie that gives it {sign * worst + 0:.10g}"
                    raise Flaw("wrong", "ties", where(s) + message)
        by_stage: Array = earned.sum(axis=1)
        return by_stage

    def _is_limit(self, stage: int, gains: Array, tied: Array, tolerance: float) -> bool:
        """Whether commitments as near as one likes force tied responses that earn the value."""
        followers, value = self.case.follower_tables(stage), self.values[stage]
        return not self.pure and any(
            not self.exceeds(
                value - sum(own[same].min() for own, same in zip(gains, reply)), tolerance
            )
            and depth(followers, [same[0] for same in reply]) > 0
            for reply in distinct_replies(followers, [np.flatnonzero(t).tolist() for t in tied])
        )

    def judge_values(
        self, claims: Array, earned: Array | None, tolerance: float, sign: int
    ) -> None:
        """Claims for the first stages: the value, or what the solver's own play earns."""
        rights = zip(self.values, self.values if earned is None else earned)
        padded = chain(rights, repeat((0, 0)))  # nothing is earned after the last step
        for s, (claim, (due, own)) in enumerate(zip(sign * claims, padded)):
            miss = min(abs(claim - due), abs(claim - own))
            if self.exceeds(miss - tolerance * abs(due), tolerance):
                entry = f"entry {s} of the values" if len(claims) > 1 else "the value"
                message = f"{entry} is {sign * due + 0:.10g}, not {sign * claim + 0:.10g}"
                raise Flaw("wrong", "value", message)


optimum_of = lru_cache(maxsize=8)(Optimum)
