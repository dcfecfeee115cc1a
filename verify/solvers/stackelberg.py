"""The Stackelberg-Nash value of a stage, and of a Markov game by backward induction."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, product
from typing import Any, Literal, NamedTuple, get_args

from ..errors import InputError
from ..exact.rationals import brief, texts
from ..model.bayesian import BayesianGame
from ..model.describing import bounds, html_table, policy_table, shape
from ..model.discounted import DiscountedGame, EndlessGame, steps_and_discount
from ..model.game import Game
from ..model.kinds import AnyGame
from ..model.policies import Policy, policy_of
from ..model.stages import DEFAULT_WITHIN, Profile, Stage, StageAnswer, Ties
from .alone import solve_alone
from .induction import induct
from .one_follower.commitment import solve_one_follower
from .variants import StageSolver, require_zero_sum, solve_minimax, solve_pure, solve_pure_minimax

Follower = Literal["myopic", "far-sighted"]
FOLLOWERS: tuple[Follower, ...] = get_args(Follower)
FINISHED_WIDTH = Fraction(1, 10**6)


class Solution(NamedTuple):
    """A solved game. The numbers at the top level are those of the first step and start state."""

    game: AnyGame
    ties: Ties
    answers: tuple[tuple[StageAnswer, ...], ...]  # [h][x]; `earned` follows the policy to the end
    finished: bool = True  # False: time ran out, and the bounds are sound but may be wide
    slack: Fraction | None = None  # what the follower may give up
    pure: bool = False  # the leader may not mix
    follower: Follower = "myopic"

    @property
    def lower(self) -> Fraction:
        return self.answers[0][self.game.start].lower

    @property
    def upper(self) -> Fraction:
        return self.answers[0][self.game.start].upper

    @property
    def value(self) -> Fraction | None:
        """The supremum, unless it is irrational or only enclosed."""
        answer = self.answers[0][self.game.start]
        return (
            answer.lower if answer.lower is answer.upper or answer.lower == answer.upper else None
        )

    @property
    def minimal_polynomial(self) -> tuple[int, ...] | None:
        return self.answers[0][self.game.start].minimal_polynomial

    @property
    def attained(self) -> bool | None:
        """Whether one policy reaches the value from every step and state. None: not decided."""
        verdict: bool | None = True
        for step in self.answers:
            for answer in step:
                if answer.attained is None:
                    verdict = None
                elif not answer.attained:
                    return False
        return verdict

    @property
    def attained_from_start(self) -> bool:
        """Whether `policy` earns the value from the start, even if another stage falls short."""
        return self.policy_value == self.upper

    @property
    def values(self) -> tuple[tuple[Fraction | None, ...], ...]:
        """[h][x]: the value from each step and state, counted from there."""
        return tuple(
            tuple(a.lower if a.lower == a.upper else None for a in step) for step in self.answers
        )

    @property
    def policy(self) -> Policy | None:
        """[player][h][x][action]. None if none in fractions was found near the value."""
        profiles: list[list[Profile]] = []
        for step in self.answers:
            profiles.append(own := [])
            for answer in step:
                if not answer.profile or answer.earned is None or answer.algebraic_policy:
                    return None
                own.append(answer.profile)
        return policy_of(profiles)

    @property
    def policy_value(self) -> Fraction | None:
        """What `policy` really earns under the tie rule."""
        return self.answers[0][self.game.start].earned if self.policy else None

    @property
    def algebraic_policy(self) -> dict[str, Any] | None:
        """What stands in for `policy`; for a Markov game, each stage's policy under `stages`."""
        if not any(answer.algebraic_policy for answer in chain(*self.answers)):
            return None
        stages = [[a.algebraic_policy or a.profile for a in step] for step in self.answers]
        if len(self.answers) == self.game.states == 1:
            return self.answers[0][0].algebraic_policy
        return {"stages": stages}

    @property
    def foresight_matters(self) -> bool:
        """Whether followers move the state, so that myopic ones act unlike far-sighted ones."""
        game = self.game
        return not (
            isinstance(game, BayesianGame) or game.leader_controller or len(self.answers) < 2
        )

    def stages(self) -> Iterator[tuple[int, int]]:
        """Each step and state. An endless game has one step."""
        return product(range(len(self.answers)), range(self.game.states))

    def rules(self) -> Iterator[tuple[str, str]]:
        """What the answer assumes, each with a name."""
        side = "against" if self.ties == "pessimistic" else "in favour of"
        yield "ties", f"{self.ties} (broken {side} the leader)"
        if self.slack is not None:
            yield "slack", f"the follower may give up {brief(self.slack)}"
        if self.pure:
            yield "commitment", "pure (the leader may not mix)"
        if self.follower != "myopic":
            yield "follower", "far-sighted (it holds the leader's total reward down)"
        elif self.foresight_matters:
            yield "follower", "myopic (it moves the state, but looks only at this step's reward)"

    def summary(self) -> list[tuple[str, str]]:
        """The rules, and then the value, in words."""
        standing = {True: "attained", False: "not attained", None: "attainment not decided"}
        if self.attained_from_start:
            standing[False] = "attained from the start but not in every stage"
        value = bounds(self.answers[0][self.game.start])
        return [*self.rules(), ("value", f"{value}, {standing[self.attained]}")]

    def _repr_html_(self) -> str:
        """The tables that a notebook shows."""
        earned = self.policy_value
        paid = [] if earned is None else [("the policy earns", brief(earned))]
        facts = html_table(["game", shape(self.game)], [*self.summary(), *paid])
        return facts + policy_table(self.game, self.answers)

    def certificate(self, deadline: float | None = None) -> dict[str, Any]:
        """A proof of the value, as JSON for `recheck`. The game may have at most one follower."""
        from ..certificates.writer import certifiable, certify

        game = certifiable(self.game, self.slack, self.pure, self.follower)
        return certify(game, self.ties, [answer.lower for answer in self.answers[0]], deadline)

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `snecheck solve`, with numbers as exact strings."""
        always = ("ties", "value", "lower", "upper", "attained", "policy", "policy_value")
        data = {name: getattr(self, name) for name in (*always, "finished")}
        for name in ("minimal_polynomial", "algebraic_policy", "slack"):
            if getattr(self, name) is not None:
                data[name] = getattr(self, name)
        if self.game.horizon is None:
            data["values"] = self.values[0]
        if self.pure:
            data["pure"] = True
        if self.foresight_matters or self.follower != "myopic":
            data["follower"] = self.follower
        return dict(texts(data))


def solve_stage(
    stage: Stage, ties: Ties, within: Fraction = DEFAULT_WITHIN, deadline: float | None = None
) -> StageAnswer:
    """The leader's supremum, and a commitment that earns it or comes within `within` > 0."""
    if len(stage.actions) == 2:
        return solve_one_follower(stage, ties, within, deadline)
    if len(stage.actions) == 1:
        return solve_alone(stage)
    from .followers.optimum import solve_followers

    return solve_followers(stage, ties, within, deadline)


def solve_game(
    game: AnyGame,
    ties: Ties,
    within: Fraction = DEFAULT_WITHIN,
    deadline: float | None = None,
    pure: bool = False,
    follower: Follower = "myopic",
) -> Solution:
    """Solve every stage. From each of them the policy loses at most `within` in total."""
    if isinstance(game, Game) and not pure and follower == "myopic":  # the usual case, kept short
        stages = game.stages
        if len(stages) == len(stages[0]) == 1 and len(stages[0][0].actions) <= 2:
            answer = solve_stage(stages[0][0], ties, within, deadline)
            return Solution(game, ties, ((answer,),), answer.attained is not None)
    solver = _stage_solver(game, pure, follower)
    if isinstance(game, BayesianGame):
        from .bayesian.supremum import solve_types

        solution = _exact(game, ties, ((solve_types(game, ties, within, deadline, pure),),))
    elif isinstance(game, EndlessGame):
        from .endless.iteration import solve_endless

        solution = _exact(game, ties, (solve_endless(game, ties, within, deadline, solver),))
    else:
        solution = _solve_finite(game, ties, within, deadline, solver)
    return solution._replace(pure=pure, follower=follower)


def _stage_solver(game: AnyGame, pure: bool, follower: Follower) -> StageSolver:
    if follower == "myopic":
        return solve_pure if pure else solve_stage
    if not isinstance(game, Game | DiscountedGame):
        raise InputError("follower: far-sighted needs a game with a horizon, and without types")
    require_zero_sum(steps_and_discount(game)[0])
    return solve_pure_minimax if pure else solve_minimax


def _exact(game: AnyGame, ties: Ties, answers: tuple[tuple[StageAnswer, ...], ...]) -> Solution:
    """For a method that ends with the exact value, unless time runs out."""
    finished = all(a.attained is not None and a.earned is not None for a in chain(*answers))
    return Solution(game, ties, answers, finished)


def _solve_finite(
    game: Game | DiscountedGame,
    ties: Ties,
    within: Fraction,
    deadline: float | None,
    solver: StageSolver,
) -> Solution:
    steps, discount = steps_and_discount(game)
    answers = induct(steps, discount, ties, within / game.horizon, deadline, solver)
    if game.followers < 2:
        return _exact(game, ties, answers)
    lower, upper, _, _, earned, *_ = answers[0][game.start]
    if earned is not None and earned >= lower - within and game.horizon * game.states > 1:
        # The start does not depend on the stages that only an irrational commitment would serve.
        answers = tuple(tuple(a._replace(algebraic_policy=None) for a in step) for step in answers)
    solution = Solution(game, ties, answers)
    has_policy = bool(solution.policy or solution.algebraic_policy)
    return solution._replace(finished=has_policy and upper - lower <= FINISHED_WIDTH)
