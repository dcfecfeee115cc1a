"""The leader's optimum against two or more followers."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from math import inf, prod
from time import monotonic

from ...errors import OutOfTimeError
from ...exact.rationals import texts
from ...exact.tables import Vector
from ...model.stages import Stage, StageAnswer, Ties
from ..alone import solve_alone
from ..one_follower.commitment import solve_one_follower
from ..replies import with_bystanders, without_bystanders
from .incumbent import Incumbent, first_answer, target_width
from .sweep import NO_TILT, Sweep

SECONDS_TO_REFINE = 3  # once the enclosure is narrow, for its exact value and attainment
SHORT_BITS = 1000  # with longer numbers, a single step of any method may take seconds


def solve_followers(
    stage: Stage, ties: Ties, within: Fraction, deadline: float | None
) -> StageAnswer:
    """A sound answer by the deadline. Without one, a large stage may never be finished."""
    core = without_bystanders(stage)
    if len(core.actions) == 1:
        return _restored(stage, solve_alone(core))
    if len(core.actions) == 2:
        return _restored(stage, solve_one_follower(core, ties, within, deadline))
    answer, end = first_answer(core, ties), inf if deadline is None else deadline
    if _is_small(core) and monotonic() < end:
        if _sweepable(core):
            return _restored(stage, Sweep(core, ties).solve(NO_TILT, within))
        answer = _enclose_here(core, ties, within, end)
        if answer.lower == answer.upper and answer.attained is not None:
            return _restored(stage, answer)
    if monotonic() < end:
        answer = _search_elsewhere(core, ties, within, answer, end)
    return _restored(stage, answer)


def tilted_solver(
    stage: Stage, ties: Ties, deadline: float | None = None
) -> Callable[[Vector, Fraction], StageAnswer]:
    """Solves the stage with tilt[a] added to the leader's row a, to within a given loss.

    Until the deadline, the answers are the same on every run.
    """
    core = without_bystanders(stage)
    sweep = Sweep(core, ties) if _sweepable(core) else None

    def solve(tilt: Vector, within: Fraction) -> StageAnswer:
        if sweep:
            return _restored(stage, sweep.solve(tilt, within))
        tilted = stage.with_leader(stage.payoffs[0].plus(tilt))
        if len(core.actions) < 3:
            return solve_followers(tilted, ties, within, deadline)
        return _restored(
            stage, _enclose_here(without_bystanders(tilted), ties, within, deadline or inf)
        )

    return solve


def _sweepable(stage: Stage) -> bool:
    return len(stage.actions) == 3 and stage.actions[0] == 2


def _is_small(stage: Stage) -> bool:
    """Whether every step is short enough to run in this process and still keep a deadline."""
    count, *followers = stage.actions
    if len(followers) > 2 or count > 3 or prod(followers) > (25 if count < 3 else 9):
        return False
    numbers = chain.from_iterable(chain(*table.integers[0]) for table in stage.payoffs)
    return max(map(int.bit_length, numbers)) * prod(followers) <= 4 * SHORT_BITS


def _restored(stage: Stage, answer: StageAnswer) -> StageAnswer:
    """The answer with the followers who have a single action put back."""
    if answer.profile:
        commitment, *replies = answer.profile
        answer = answer._replace(profile=(commitment, *with_bystanders(stage, tuple(replies))))
    if (policy := answer.algebraic_policy) and "replies" in policy:
        replies = texts(with_bystanders(stage, policy["replies"]))
        answer = answer._replace(algebraic_policy=policy | {"replies": replies})
    return answer


def _enclose_here(stage: Stage, ties: Ties, within: Fraction, deadline: float) -> StageAnswer:
    from .faces import enclose

    def watch_the_clock(_: StageAnswer) -> None:
        if monotonic() > deadline:
            raise OutOfTimeError

    best = Incumbent(stage, ties, within, first_answer(stage, ties), watch_the_clock)
    with suppress(OutOfTimeError):
        enclose(best)
    return best.answer


def _search_elsewhere(
    stage: Stage, ties: Ties, within: Fraction, answer: StageAnswer, deadline: float
) -> StageAnswer:
    from ...workers import UnfinishedError, Worker

    try:
        with Worker(quiet=True) as worker:
            return worker.run(_search, stage, ties, within, answer, deadline=deadline)
    except UnfinishedError as stopped:
        return stopped.note or answer


def _search(stage: Stage, ties: Ties, within: Fraction, first: StageAnswer) -> StageAnswer:
    """Runs in a worker, which may be killed at any time, and so reports each better answer."""
    from ...workers import working_on
    from .faces import enclose, refine

    sent, deadline = None, inf

    def report(answer: StageAnswer) -> None:
        nonlocal sent, deadline
        if answer == sent:
            return
        has_policy = answer.profile or "replies" in (answer.algebraic_policy or ())
        if has_policy and answer.upper - answer.lower <= target_width(within):
            deadline = min(deadline, monotonic() + SECONDS_TO_REFINE)
        working_on(sent := answer, deadline - monotonic())

    report(first)
    best = Incumbent(stage, ties, within, first, report)
    with suppress(MemoryError):  # ends the search like running out of time
        if not _is_small(stage):
            enclose(best)
        refine(best)
    return sent or first
