"""The self-normalised tail bounds (H.2, H.3), as exact probabilities against an adversary."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from math import comb
from typing import Any

from snecheck import All, AtMost, Fault, Implies, Statement, claim, require
from snecheck.exact import array, det, enclosure, eye, inv, log
from snecheck.strategies import arrays, choices, definite, numbers, sizes, vectors

from .algorithms import Offline, require_afresh
from .drawn_runs import tuned_datasets
from .linear_games import Function, require_linear
from .notation import limit
from .potential import require_definite
from .small_games import coin_flips

MAX_STATES = 50_000
HALF = Fraction(1, 2)
TAIL = "the probability of the tail"

Counts = tuple[int, ...]  # one for each vector on offer
Futures = Sequence[tuple[Any, Any]]  # for each vector, the tail after high and after low noise


def _blind(futures: Futures, chance: Fraction) -> Any:
    return max(high if high == low else chance * high + (1 - chance) * low for high, low in futures)


def _clairvoyant(futures: Futures, chance: Fraction) -> Any:
    return _blind([tuple(map(max, zip(*futures)))], chance)


def largest_tail(
    offered: Any, start: Any, steps: int, chance: Any, threshold: Any, adversary: Any = None
) -> Any:
    """The largest chance that S^T Y^-1 S exceeds threshold(det Y), over all choices of X.

    With an `adversary` that is at any time, and otherwise after the last step.
    X is one of the vectors `offered`. The noise is 2 (1 - c) with `chance` c, or else -2 c: it is
    centred with a range of 2, so 1-sub-Gaussian. The state is how often each vector was picked, and
    how often with the higher noise.
    """
    limit(0 < chance < 1 and 1 <= steps <= 200, "noise with two values, for 1 to 200 steps")
    limit(comb(steps + 2 * len(offered), steps) <= MAX_STATES, f"at most {MAX_STATES:,} states")
    top, bottom = chance.as_integer_ratio()

    @cache
    def geometry(picks: Counts) -> tuple[list[list[Any]], Any, tuple[Fraction, Fraction]]:
        gram = start + (offered.T * picks) @ offered
        level = threshold(det(gram)) * Fraction(bottom**2, 4)
        return (offered @ inv(gram) @ offered.T).tolist(), level, enclosure(level)

    def exceeds(picks: Counts, highs: Counts) -> bool:
        forms, level, (low, high) = geometry(picks)
        sums = [(i, s) for i, (n, k) in enumerate(zip(picks, highs)) if (s := k * bottom - n * top)]
        square = sum(forms[i][j] * (s * t) for i, s in sums for j, t in sums)
        return bool(square > low and (square > high or square > level))

    @cache
    def tail(picks: Counts, highs: Counts) -> Any:
        if sum(picks) == steps or (adversary and exceeds(picks, highs)):
            return int(exceeds(picks, highs))
        onward = ((_one_more(picks, i), _one_more(highs, i)) for i in range(len(offered)))
        futures = [(tail(more, high), tail(more, highs)) for more, high in onward]
        return (adversary or _blind)(futures, chance)

    return tail((0,) * len(offered), (0,) * len(offered))


def _one_more(counts: Counts, index: int) -> Counts:
    return (*counts[:index], counts[index] + 1, *counts[index + 1 :])


NOISES = {"d": sizes(1, 3), "offered": vectors("d", count=2), "steps": sizes(3, 4), "effort": 0}
NOISES |= {"q": numbers(HALF, Fraction(99, 100)), "chance": choices(HALF, HALF / 2, HALF / 5)}


def fair_signs(steps: int, q: Fraction, **others: Any) -> dict[str, Any]:
    return {"offered": [[1]], "start": [[1]], "steps": steps, "q": q, "chance": HALF} | others


def _bound(growth: Any, q: Fraction) -> Any:
    return log(growth / q**2)


@claim(
    "H.2",
    title="Self-normalised concentration",
    remark="a named fact, which the proofs assume and never prove; with its indices mended",
    unverified=["Only noise with two values is computed, for d <= 3 and up to 60 steps."],
    **NOISES,
    start=definite("d", Fraction(1, 8), 1),
    pinned=[
        fair_signs(10, HALF),
        fair_signs(4, HALF, offered=[[1], [-1]]),
        fair_signs(60, Fraction(1, 1000)),
    ],
    catches=[
        Fault("drop the determinants", bound=lambda growth, q: _bound(1, q)),
        Fault("q for q^2", bound=lambda growth, q: log(growth / q)),
        Fault("X_t may see n_t", by=_clairvoyant),
    ],
)
def self_normalised(
    offered: Any, start: Any, steps: int, q: Any, chance: Any, bound: Any = _bound, by: Any = _blind
) -> Statement:
    r"""Let $X_t$ be known before the centred, $\sigma$-sub-Gaussian $\eta_t$ is drawn, and let
    $Y_t = Y + \sum X X^T$ and $S_t = \sum \eta X$. With probability at least $1 - q$, for all $t$
    at once, $S_t^T Y_t^{-1} S_t \le \sigma^2 \log(\det Y_t / (q^2 \det Y))$."""
    require_definite(start := array(start))
    require(0 < q < 1, "$0 < q < 1$")
    first = det(start)
    tail = largest_tail(array(offered), start, steps, chance, lambda now: bound(now / first, q), by)
    return Statement(AtMost(tail, q, TAIL), informative=tail > 0)


def fixed_value_bound(d: Any, H: Any, K: Any, q: Any) -> Any:
    return H**2 * (2 * log(1 / q) + d * log(1 + K))


@claim(
    "H.3",
    title="Concentration for a fixed value function",
    statement=r"For offline data and a $V$ with $|V| \le H$ that is fixed in advance, "
    r"$N = \sum \phi (V(x') - PV)$ has $N^T \Lambda^{-1} N > H^2 (2 \log(1/q) + d \log(1 + K))$ "
    "with probability at most $q$.",
    remark="with its norm squared",
    uses=["H.2"],
    **NOISES,
    H=sizes(1, 4),
    pinned=[
        fair_signs(20, Fraction(1, 10), H=4),
        fair_signs(100, Fraction(1, 10**6), H=1),
        fair_signs(5, Fraction(9, 10), H=1, offered=eye(5)),
    ],
    covers="steps",
    catches=[
        Fault("H for H^2", bound=lambda d, H, K, q: fixed_value_bound(d, H, K, q) / H),
        Fault("drop the 2", bound=lambda d, H, K, q: H**2 * (log(1 / q) + d * log(1 + K))),
        Fault("drop the d", bound=lambda d, H, K, q: fixed_value_bound(1, H, K, q)),
    ],
)
def fixed_value(
    offered: Any, steps: int, q: Fraction, chance: Fraction, H: int, bound: Any = fixed_value_bound
) -> Statement:
    """The exact tail for V = +-H, where each episode's feature is whichever of those on offer makes
    it largest given the past."""
    offered = array(offered)
    require(0 < q < 1 and (offered**2).sum(-1).max() <= 1, r"$0 < q < 1$ and $\|\phi\| \le 1$")
    d = offered.shape[1]
    level = bound(d, H, steps, q) / H**2
    tail = largest_tail(offered, eye(d), steps, chance, lambda _: level)
    return Statement(AtMost(tail, q, TAIL), informative=tail > 0)


@fixed_value.also(
    **tuned_datasets(f=arrays("game.states", -2, 2)),
    pinned=[{"game": coin_flips(HALF), "K": 3, "f": [2, -2], "p": Fraction(9, 10)}],
    catches=[Fault("a hundredth of it", bound=lambda *sizes: fixed_value_bound(*sizes) / 100)],
)
def fixed_value_in_a_game(run: Offline, bound: Any = fixed_value_bound) -> Statement:
    """Over every outcome of a short data set, with p for q."""
    require_linear(run)
    require_afresh(run)
    allowed = bound(run.d, run.H, run.K, run.p)

    def tail(h: int, V: Function) -> Implies:
        failure = run.failure(lambda run: AtMost(run.noise(run.output, h, V), allowed))
        return Implies(AtMost(run.sup(V), run.H), AtMost(failure, run.p, TAIL))

    tails = All(run.steps, run.functions, tail)
    return Statement(tails, informative=lambda: allowed < 4 * run.H**2 * run.K)
