"""The exact law of a finite random process. Equal outcomes are merged at every step."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import partial
from operator import add
from typing import Any

from ..errors import InputError
from ..exact.rationals import whole_number
from ..exact.reals import number
from ..exact.scalars import scalar, total
from .distributions import mean, probabilities, variance
from .linear_algebra import array

MAX_OUTCOMES = 1_000_000


class Law(Mapping[Any, Any]):
    """A finite distribution: a mapping from each possible outcome to its probability.

    Build one from such a mapping, or from a list of the probabilities of 0, 1, 2 and so on.
    An outcome is anything hashable, such as a number or a tuple.
    """

    def __init__(self, distribution: Any) -> None:
        keyed = isinstance(distribution, Mapping)
        chances = probabilities([*distribution.values()] if keyed else distribution)
        if chances.ndim > 1:
            raise InputError(f"expected one distribution, found the shape {chances.shape}")
        outcomes = distribution if keyed else range(len(chances))
        self._chances = _merge(zip(outcomes, chances.tolist()))

    def map(self, function: Callable[[Any], Hashable]) -> "Law":
        """The law of `function(outcome)`."""
        return merged((function(outcome), p) for outcome, p in self.items())

    def then(self, step: Callable[[Any], Any]) -> "Law":
        """The law after one more random step: `step(outcome)` is the next one's distribution."""
        return merged(
            (following, p * q)
            for outcome, p in self.items()
            for following, q in _law(step(outcome)).items()
        )

    def given(self, event: Callable[[Any], Any]) -> "Law":
        """The conditional law."""
        kept = [(outcome, p) for outcome, p in self.items() if event(outcome)]
        if not kept:
            raise ZeroDivisionError("the event has probability 0")
        chance = total(p for _, p in kept)
        return merged((outcome, p / chance) for outcome, p in kept)

    def chance(self, event: Callable[[Any], Any] = bool) -> Any:
        """The probability of an event; by default, that the outcome is true."""
        return total(p for outcome, p in self.items() if event(outcome))

    def mean(self, function: Callable[[Any], Any] | None = None) -> Any:
        """The mean of the outcome, or of a function of it."""
        return mean(self, function)

    def variance(self, function: Callable[[Any], Any] | None = None) -> Any:
        """The variance of the outcome, or of a function of it."""
        return variance(self, function)

    def items(self) -> Any:
        return self._chances.items()

    def __getitem__(self, outcome: Any) -> Any:
        return self._chances[outcome]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._chances)

    def __len__(self) -> int:
        return len(self._chances)

    def __repr__(self) -> str:
        return f"Law({{{', '.join(f'{outcome}: {p}' for outcome, p in self.items())}}})"


def merged(pairs: Iterable[tuple[Any, Any]]) -> Law:
    """The law of these outcomes and probabilities, which are trusted to sum to 1."""
    law = Law.__new__(Law)
    law._chances = _merge(pairs)
    return law


def _merge(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    chances: dict[Any, Any] = {}
    for outcome, p in pairs:
        if isinstance(outcome, float):
            number(outcome)  # refuses it, unless the search is steering
        if (known := chances.get(outcome)) is not None:
            chances[outcome] = known + p
        elif p:
            chances[outcome] = p
            if len(chances) > MAX_OUTCOMES:
                raise InputError(f"a law has over {MAX_OUTCOMES:,} outcomes; keep less in a state")
    return chances


def _law(distribution: Any) -> Law:
    return distribution if isinstance(distribution, Law) else Law(distribution)


def process(start: Hashable, step: Callable[[int, Any], Any], steps: int) -> Law:
    """The law of the last state, where `step(t, state)` is the distribution of the next one.

    Time t counts from 0. The less a state remembers, the more paths are merged.
    """
    law = merged([(start, scalar(1))])
    for t in range(whole_number(steps, "steps")):
        law = law.then(partial(step, t))
    return law


def bernoulli(p: Any) -> Law:
    """1 with probability p, and otherwise 0."""
    heads = array(p).item()
    return Law([1 - heads, heads])


def binomial(n: int, p: Any) -> Law:
    """The number of heads in n flips of a coin that shows heads with probability p."""
    n = whole_number(n, "n", maximum=MAX_OUTCOMES - 1)
    coin = bernoulli(p)
    tails, heads = (coin.get(side, scalar(0)) for side in (0, 1))
    rare, common = sorted([heads, tails])
    chances = [common**n]  # of seeing the rarer side k times, each from the one before
    for k in range(n):
        chances.append(chances[-1] * (rare * (n - k) / (common * (k + 1))))
    return merged(enumerate(chances if heads <= tails else chances[::-1]))


def sum_of(n: int, distribution: Any) -> Law:
    """The sum of n independent draws."""
    draw = _law(distribution)
    if len(draw) == 2:
        (first, _), (second, p) = draw.items()
        return binomial(n, p).map(lambda k: (n - k) * first + k * second)
    return process(0, lambda _, so_far: draw.map(partial(add, so_far)), n)


def sample_mean(n: int, distribution: Any) -> Law:
    """The mean of n independent draws."""
    count = scalar(whole_number(n, "n", minimum=1))
    return sum_of(n, distribution).map(lambda summed: summed / count)


def multinomial(n: int, distribution: Any) -> Law:
    """How often each of 0, 1, 2 and so on comes up in n independent draws, as a tuple."""
    draw = Law(distribution)
    outcomes = distribution if isinstance(distribution, Mapping) else range(len(distribution))
    size = 1 + max(whole_number(outcome, "multinomial: an outcome") for outcome in outcomes)

    def count(_: int, seen: tuple[int, ...]) -> Law:
        return draw.map(lambda drawn: tuple([n + (i == drawn) for i, n in enumerate(seen)]))

    return process((0,) * size, count, n)
