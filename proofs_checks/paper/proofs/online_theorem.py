"""The proofs of optimism (C.5), of its mirror pessimism (F.4), and of the regret bound (3.3)."""

from fractions import Fraction
from functools import partial
from typing import Any

from snecheck import All, Between, Implies, Sum
from snecheck.exact import log, sqrt
from snecheck.proof import Cited, Step, algebra, fix, have, indicator, over, proof, suppose, use

from ..algorithms import Online, Run
from ..experiments import PAPER_C
from ..faults import WITHOUT_M
from ..notation import Policies
from ..online_regret import chance_of_low_regret, martingale_bound, regret, regret_bound
from ..prediction_error import (
    chance_of_optimism,
    chance_of_pessimism,
    optimism,
    optimistic,
    pessimism,
    pessimistic,
)
from .azuma import little_randomness, randomness_is_little
from .bands import band, regret_on_E
from .bonuses import TWO_ROOTS_OF_TWO, all_bonuses, below_bonuses
from .common_steps import sizes, step, tuned
from .constants import at_least_one, logarithms, rate_by_beta, root_of_sizes
from .noise import E_is_likely, always_E, on_E


@proof(optimism)
@proof(pessimism)
def prove_band(run: Run, factor: Any) -> Cited:
    return band(run, factor=factor)


@proof(chance_of_optimism, printed=WITHOUT_M.swaps)
def prove_likely_optimism(run: Run) -> Cited:
    return on_E(run, lambda w: All(w.passes, partial(optimistic, w)), lambda w, k: band(w)(k))


@proof(chance_of_pessimism, printed=WITHOUT_M.swaps)
def prove_likely_pessimism(run: Run) -> Cited:
    return on_E(run, lambda w: pessimistic(w, w.K + 1), lambda w, k: band(w)(k))


@proof(regret)
def prove_regret_on_E(run: Online, factor: Any, net_factor: Any) -> Cited:
    return regret_on_E(run, factor=factor, net_factor=net_factor)


@step("the constant: the net and the randomness fit in what the bonuses leave of it", tuned)
def lesser_terms(run: Online, constant: Any) -> Step:
    d, H, K, iota, tail = run.d, run.H, run.K, run.iota, log(4 / run.p)
    spare, short = Fraction(constant) / PAPER_C - TWO_ROOTS_OF_TWO, sqrt(d * K)
    noise = algebra(
        lambda H, K, t, i: Implies(
            [H >= 2, K >= 1, Between(0, t, i), 3 * i >= 4],
            4 * sqrt(K * H**3 * t) <= Fraction(49, 20) * H * H * sqrt(K) * i,
        ),
        *(H, K, tail, iota),
    )
    roots = algebra(
        lambda d, K: Implies(at_least_one(d, K), Between(1, sqrt(K), sqrt(d * K))), d, K
    )
    least = algebra(
        lambda b, d, H, r, s, i: Implies(
            [7 * d * H * sqrt(i) <= b, d >= 1, H >= 2, Between(1, r, s), 3 * i >= 4],
            [3 * H * H * r * i >= 16, 7 * H * H * r * i <= b * H * s * sqrt(i)],
        ),
        *(run.beta, d, H, sqrt(K), short, iota),
    )
    net = algebra(lambda e, K: Implies([e >= 0, K >= 1], e * K >= 0), run.eps, K)
    lesser = 2 * run.eps * (H - 1) * K + martingale_bound(K, H, run.p)
    return have(
        lesser <= spare * run.C * run.rate,
        noise,
        roots,
        least,
        net,
        logarithms(run),
        rate_by_beta(run),
    )


@proof(chance_of_low_regret, printed=WITHOUT_M.swaps)
def prove_low_regret(run: Online, constant: Any) -> Cited:
    return sizes(run), logarithms(run), root_of_sizes(run), low_regret(run, constant=constant)


@step("(C.5): on E and with little randomness the bound holds, and a union bound joins the two")
def low_regret(run: Online, constant: Any) -> Step:
    allowed = regret_bound(run, run.K, run.C * run.rate, constant)

    def within(w: Online, rival: Policies) -> Any:
        return Sum(run.episodes, lambda k: w.regret(k, rival)) <= allowed

    def bound(w: Online) -> All:
        return All(run.rivals, partial(within, w))

    def against(w: Online, E: Step, rival: Policies) -> Step:
        episodes = over(run.episodes, lambda k: use(regret_on_E(w)(k, rival), E(k)))
        bonuses = below_bonuses(w, w.uncertainty), all_bonuses(w)
        return have(within(w, rival), episodes, bonuses, lesser_terms(run, constant=constant))

    def union(w: Online) -> Step:
        def given_E(E: Step) -> Step:
            return suppose(little_randomness(w), lambda _: fix(run.rivals, partial(against, w, E)))

        both = indicator(always_E(w)) + indicator(little_randomness(w)) - 1
        return have(both <= indicator(bound(w)), suppose(always_E(w), given_E))

    by = over(run.law, union), E_is_likely(run), randomness_is_little(run)
    return have(run.failure(bound) <= run.p, by)
