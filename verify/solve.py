"""The Stackelberg-Nash value of a stage, and of a Markov game by backward induction."""

from fractions import Fraction
from itertools import chain
from time import monotonic
from typing import Any, NamedTuple

from snecheck.verify.commitment.optimum import solve_one_follower
from snecheck.verify.game import Game
from snecheck.verify.policies import Policy, policy_of
from snecheck.verify.rationals import texts
from snecheck.verify.stages import DEFAULT_WITHIN, Stage, StageAnswer, Ties, payoff, pure
from snecheck.verify.tables import Vector

FINISHED_WIDTH = Fraction(1, 10**6)


class Solution(NamedTuple):
    """A solved game. The numbers at the top level are those of the first step and start state."""

    game: Game
    ties: Ties
    answers: tuple[tuple[StageAnswer, ...], ...]  # [h][x]; `earned` follows the policy to the end
    finished: bool = True  # False: time ran out, and the bounds are sound but may be wide
    slack: Fraction | None = None  # what the follower may give up

    @property
    def lower(self) -> Fraction:
        return self.answers[0][self.game.start].lower

    @property
    def upper(self) -> Fraction:
        return self.answers[0][self.game.start].upper

    @property
    def value(self) -> Fraction | None:
        """The supremum, unless it is irrational or only enclosed."""
        lower, upper = self.answers[0][self.game.start][:2]
        return lower if lower is upper or lower == upper else None

    @property
    def minimal_polynomial(self) -> tuple[int, ...] | None:
        return self.answers[0][self.game.start].minimal_polynomial

    @property
    def attained(self) -> bool | None:
        """Whether one policy reaches the value from every step and state. None: not decided."""
        verdicts = {answer.attained for step in self.answers for answer in step}
        return False if False in verdicts else None if None in verdicts else True

    @property
    def policy(self) -> Policy | None:
        """[player][h][x][action]. None if only an irrational policy comes near the value."""
        profiles = [
            [answer.profile for answer in step if answer.profile and not answer.algebraic_policy]
            for step in self.answers
        ]
        return policy_of(profiles) if min(map(len, profiles)) == len(self.answers[0]) else None

    @property
    def policy_value(self) -> Fraction | None:
        """What `policy` really earns under the tie rule."""
        return self.answers[0][self.game.start].earned if self.policy else None

    @property
    def algebraic_policy(self) -> dict[str, Any] | None:
        """The irrational commitment; for a Markov game, each stage's policy under `stages`."""
        if not any(answer.algebraic_policy for answer in chain(*self.answers)):
            return None
        stages = [[a.algebraic_policy or a.profile for a in step] for step in self.answers]
        if self.game.horizon == self.game.states == 1:
            return self.answers[0][0].algebraic_policy
        return {"stages": stages}

    def certificate(self, deadline: float | None = None) -> dict[str, Any]:
        """A proof of the value, as JSON for `recheck`. The game may have at most one follower."""
        from snecheck.verify.certificates import certify, require_certifiable

        require_certifiable(self.game, self.slack)
        return certify(self.game, self.ties, deadline)

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `snecheck solve`, with numbers as exact strings."""
        always = ("ties", "value", "lower", "upper", "attained", "policy", "policy_value")
        data = {name: getattr(self, name) for name in (*always, "finished")}
        for name in ("minimal_polynomial", "algebraic_policy", "slack"):
            if getattr(self, name) is not None:
                data[name] = getattr(self, name)
        return dict(texts(data))


def solve_stage(
    stage: Stage, ties: Ties, within: Fraction = DEFAULT_WITHIN, deadline: float | None = None
) -> StageAnswer:
    """The leader's supremum, and a commitment that earns it or comes within `within` > 0."""
    if len(stage.actions) == 2:
        return solve_one_follower(stage, ties, within, deadline)
    if len(stage.actions) == 1:
        rows, scale = stage.payoffs[0].integers
        best = max(rows)
        value = Fraction(best[0], scale)
        return StageAnswer(value, value, True, (pure(rows.index(best), len(rows)),), value)
    from snecheck.verify.followers.optimum import solve_followers

    return solve_followers(stage, ties, within, deadline)


def solve_game(
    game: Game, ties: Ties, within: Fraction = DEFAULT_WITHIN, deadline: float | None = None
) -> Solution:
    """Solve every stage. From each of them the policy loses at most `within` in total."""
    stages = game.stages
    if len(stages) == len(stages[0]) == 1 and len(stages[0][0].actions) <= 2:
        answer = solve_stage(stages[0][0], ties, within, deadline)
        return Solution(game, ties, ((answer,),), answer.attained is not None)
    answers = _induct(game, ties, within / game.horizon, deadline)
    start = answers[0][game.start]
    if game.followers < 2:
        return Solution(game, ties, answers, all(a.attained is not None for a in chain(*answers)))
    if (
        game.horizon * game.states > 1
        and start.earned is not None
        and start.earned >= start.lower - within
    ):
        # The start does not depend on the stages that only an irrational commitment would serve.
        answers = tuple(tuple(a._replace(algebraic_policy=None) for a in step) for step in answers)
    return Solution(game, ties, answers, start.upper - start.lower <= FINISHED_WIDTH)


def _induct(
    game: Game, ties: Ties, within: Fraction, deadline: float | None
) -> tuple[tuple[StageAnswer, ...], ...]:
    steps: list[tuple[StageAnswer, ...]] = []
    for h in reversed(range(game.horizon)):
        later = _Later.of(steps[-1]) if steps else None
        step = []
        for x, stage in enumerate(game.stages[h]):
            share = _share(deadline, (h + 1) * game.states - x, game.followers)
            if later:
                step.append(_solve_before(later, game, h, x, ties, within, share))
            else:
                step.append(solve_stage(stage, ties, within, share))
        steps.append(tuple(step))
    return tuple(reversed(steps))


def _share(deadline: float | None, stages: int, followers: int) -> float | None:
    """One follower's stage always ends, so it may use all the time. Others might never stop."""
    if deadline is None or followers < 2:
        return deadline
    now = monotonic()
    return now + (deadline - now) / stages


class _Later(NamedTuple):
    """The next step's values by state. A gap is None if it is zero everywhere."""

    lower: Vector
    width: Vector | None  # upper - lower
    shortfall: Vector | None  # what the policy earns - lower
    playable: bool

    @classmethod
    def of(cls, answers: tuple[StageAnswer, ...]) -> "_Later":
        widths = [a.upper - a.lower for a in answers]
        shortfalls = [0 if a.earned is None else a.earned - a.lower for a in answers]
        return cls(
            Vector.of([a.lower for a in answers]),
            Vector.of(widths) if any(widths) else None,
            Vector.of(shortfalls) if any(shortfalls) else None,
            all(a.earned is not None for a in answers),
        )


def _solve_before(
    later: _Later, game: Game, h: int, x: int, ties: Ties, within: Fraction, deadline: float | None
) -> StageAnswer:
    """Solve at the later values' lower ends: the value is monotone and 1-Lipschitz in Q."""
    moves, stage = game.moves[h][x], game.stages[h][x]
    q = stage.payoffs[0].plus(moves.times(later.lower))
    answer = solve_stage(stage.with_leader(q), ties, within, deadline)
    if later.width and (width := max(moves.times(later.width).fractions())):
        same_future = len(set(moves.integers[0])) == 1  # so Q is only shifted
        answer = answer._replace(
            upper=answer.upper + width,
            attained=answer.attained if same_future and game.followers > 1 else None,
            minimal_polynomial=None,
        )
    if not later.playable:
        return answer._replace(earned=None)
    if later.shortfall and answer.profile:
        q, profile = q.plus(moves.times(later.shortfall)), answer.profile
        if not game.leader_controller:  # the policy's own Q may rank the tied replies differently
            from snecheck.verify.replies import reply

            profile = (profile[0], *reply(stage.with_leader(q), profile[0], ties))
        answer = answer._replace(profile=profile, earned=payoff(q, profile))
    return answer
