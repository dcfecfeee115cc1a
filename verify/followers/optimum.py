"""The leader's optimum against two or more followers."""

from collections.abc import Callable
from fractions import Fraction

from snecheck.verify.followers.sweep import NO_TILT, Sweep
from snecheck.verify.stages import Stage, StageAnswer, Ties
from snecheck.verify.tables import Vector


def solve_followers(
    stage: Stage, ties: Ties, within: Fraction, deadline: float | None
) -> StageAnswer:
    return tilted_solver(stage, ties)(NO_TILT, within)


def tilted_solver(stage: Stage, ties: Ties) -> Callable[[Vector, Fraction], StageAnswer]:
    if len(stage.actions) != 3 or stage.actions[0] != 2:
        raise NotImplementedError("only two leader actions and two followers so far")
    return Sweep(stage, ties).solve
