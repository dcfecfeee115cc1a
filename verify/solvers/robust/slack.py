"""Problem (E.11): the leader's best policy against a follower that may give up a slack."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from heapq import heappop, heappush
from itertools import chain, count, pairwise
from math import ceil, isqrt
from typing import TYPE_CHECKING, NamedTuple

from ...errors import InputError, OutOfTimeError
from ...exact.rationals import brief, simplest_between
from ...model.game import Game
from ...model.policies import evaluate, profile_at, uniform_policy
from ...model.stages import DEFAULT_WITHIN, StageAnswer
from ..stackelberg import FINISHED_WIDTH, Solution, solve_game
from .prices import Pricing, Probe
from .worst_reply import worst_reply

if TYPE_CHECKING:
    from ...exact.algebraic import Algebraic

SWEPT_WIDTH = Fraction(1, 8)  # one step: prices this close, relatively, are searched exactly
PLATEAU = 400  # so many open spans mean a flat top, where each further digit triples the work


def not_covered(game: Game) -> str | None:
    """Why the robust problem cannot be solved for this game, if it cannot."""
    if game.followers != 1:
        return f"needs exactly one follower, but the game has {game.followers}"
    if game.horizon > 1 and not game.leader_controller:
        return "needs transitions that do not depend on the follower's action"
    return None


def require_covered(game: Game, slack: Fraction) -> None:
    if slack < 0:
        raise InputError(f"slack: must not be negative, found {brief(slack)}")
    if reason := not_covered(game):
        raise InputError(f"slack: {reason}")


def solve_robust(
    game: Game,
    slack: Fraction,
    within: Fraction = DEFAULT_WITHIN,
    deadline: float | None = None,
    width: Fraction = FINISHED_WIDTH,
) -> Solution:
    """Exact for one step; otherwise enclosed to `width`, and to `within` unless that is costly.

    The policy holds the follower's worst reply. The slack covers the whole game, so only the start
    has a value of its own: the answers in the other stages say what the policy earns from there.
    """
    require_covered(game, slack)
    strict = solve_game(game, "pessimistic", within, deadline)
    if not slack:
        return strict._replace(slack=slack)
    search = _PriceSearch(game, strict, slack, min(within, width), deadline)
    with suppress(OutOfTimeError):
        search.run(width)
    return search.solution(width)


class _Span(NamedTuple):
    """An interval of prices that may hold the optimum. The heap puts the most promising first."""

    rank: Fraction  # minus its ceiling
    order: int
    pricing: Pricing
    ends: tuple[Probe, Probe] | None  # None: all prices, not yet probed


class _PriceSearch:
    """Branch and bound on the price. Each probe's policy is evaluated for a lower bound."""

    def __init__(
        self,
        game: Game,
        strict: Solution,
        slack: Fraction,
        within: Fraction,
        deadline: float | None,
    ) -> None:
        self.game = game
        self.slack, self.within, self.strict = slack, within, strict.upper
        leader = (strict.policy or uniform_policy(game))[0]
        self.best = worst_reply(game, leader, slack)
        self.peak: Algebraic | None = None  # the largest exact maximum of a swept span
        self.free: Probe | None = None  # at price 0, where the anchor makes no difference
        self.unit = _spread(game, 0) / _spread(game, 1)
        self.order, self.spans = count(), list[_Span]()
        grid = 1 << 30 + ceil(game.horizon / within).bit_length()
        self.whole = Pricing(game, range(game.replies), leader, deadline, grid)
        if game.horizon > 1:
            self._keep(self.strict, self.whole, None)
        else:  # each anchor is a problem of its own, and most are soon dropped
            for anchor, pays in enumerate(zip(*game.stages[0][game.start].payoffs[0].entries)):
                self._keep(max(pays), replace(self.whole, anchors=[anchor]), None)

    @property
    def upper(self) -> Fraction:
        """A bound on the spans that are still open."""
        return max(self.best.earned, -self.spans[0].rank) if self.spans else self.best.earned

    def closed(self, width: Fraction) -> bool:
        return self.upper <= self.best.earned + (width if self.game.horizon > 1 else 0)

    def run(self, width: Fraction) -> None:
        while not self.closed(self.within if len(self.spans) < PLATEAU else width):
            span = self.spans[0]
            probes = self._refined(span.pricing, span.ends)
            heappop(self.spans)  # only now, since time may run out on the way
            for left, right in pairwise(probes):
                ceiling = span.pricing.ceiling(left, right, self.slack, self.unit)
                ceiling = min(ceiling, -span.rank, self.strict - left.price * self.slack)
                self._keep(ceiling, span.pricing, (left, right))

    def _keep(self, ceiling: Fraction, pricing: Pricing, ends: tuple[Probe, Probe] | None) -> None:
        if ceiling > self.best.earned:
            heappush(self.spans, _Span(-min(ceiling, self.strict), next(self.order), pricing, ends))

    def _refined(self, pricing: Pricing, ends: tuple[Probe, Probe] | None) -> list[Probe]:
        """The probes that cut a span into its open parts."""
        if ends is None:
            dearest = (self.strict - self.best.earned) / self.slack  # V never exceeds `strict`
            self.free = self.free or self._probe(self.whole, Fraction(0))
            return [self.free, self._probe(pricing, simplest_between(dearest, 2 * dearest))]
        low, high = (end.price + self.unit for end in ends)
        if self.game.horizon == 1 and high - low <= low * SWEPT_WIDTH:
            self._sweep(pricing, ends[0].price, ends[1].price)
            return []
        middle = low * isqrt(high // low) if high > 4 * low else (low + high) / 2
        price, radius = middle - self.unit, (middle - low) / 4
        cut = self._probe(pricing, simplest_between(price - radius, price + radius), ends)
        return [ends[0], cut, ends[1]]

    def _probe(self, pricing: Pricing, price: Fraction, near: Sequence[Probe] = ()) -> Probe:
        probe = pricing.probe(price, near)
        play = worst_reply(self.game, probe.leader, self.slack)
        if play.earned > self.best.earned:
            self.best = play
        return probe

    def _sweep(self, pricing: Pricing, low: Fraction, high: Fraction) -> None:
        from .price_sweep import best_price

        stage, (anchor,) = self.game.stages[0][self.game.start], pricing.anchors
        peak, place = best_price(stage, anchor, (low, high), self.slack, pricing.deadline)
        goal, precision = peak.enclosure(self.within / 2)[1], Fraction(1, 16)
        while self.best.earned < goal - (0 if place.is_rational else self.within):
            self._probe(pricing, low + place.enclosure(precision)[1] * (high - low))
            precision /= 64
        self.peak = max(self.peak or peak, peak)

    def solution(self, width: Fraction) -> Solution:
        game, (earned, policy) = self.game, self.best
        lower, upper, polynomial, finished = earned, self.upper, None, self.closed(width)
        if finished and upper > earned:  # a shorter bound, within the width that was reached
            upper = simplest_between(
                upper, earned + (self.within if self.closed(self.within) else width)
            )
        if self.peak and self.peak > self.peak.of(earned):
            low, high = self.peak.enclosure(self.within / 2)
            lower, upper = max(lower, low), max(upper, high)
            if finished and not self.peak.is_rational:
                polynomial = self.peak.coefficients()
        answers = [
            [StageAnswer(v, v, True, profile_at(policy, h, x), v) for x, v in enumerate(values)]
            for h, values in enumerate(evaluate(game, policy)[:-1])
        ]
        start = answers[0][game.start]
        answers[0][game.start] = start._replace(
            lower=lower, upper=upper, minimal_polynomial=polynomial
        )
        return Solution(game, "pessimistic", tuple(map(tuple, answers)), finished, self.slack)


def _spread(game: Game, player: int) -> Fraction:
    """The widest range of the player's payoffs in one stage, or 1 if there is none."""
    tables = (stage.payoffs[player].integers for stage in chain(*game.stages))
    widest = max(Fraction(max(chain(*rows)) - min(chain(*rows)), scale) for rows, scale in tables)
    return widest or Fraction(1)
