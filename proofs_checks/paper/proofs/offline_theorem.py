"""The proof of the offline bound (4.2)."""

from functools import partial
from typing import Any

from snecheck import All, Implies
from snecheck.exact import minimum, sqrt
from snecheck.proof import (
    Cited,
    Step,
    Support,
    algebra,
    fact,
    fix,
    have,
    over,
    proof,
    schwarz,
    suppose,
    use,
)

from ..algorithms import Offline
from ..faults import WITHOUT_M
from ..notation import Action, Policies, Reply, State
from ..offline_bounds import (
    along_rival,
    chance_of_low_suboptimality,
    inexactness,
    offline_suboptimality,
    suboptimality,
)
from .bands import bounded_value, loss_on_E
from .bonuses import rounded_bonus
from .common_steps import afresh, linear, standing, step, tuned
from .constants import at_least_one, logarithms
from .game_definitions import chain, linear_moves, mass, moves, small_mass
from .least_squares import Pass, leverage
from .noise import on_E
from .run_definitions import dot
from .selection import no_followers_regret


@proof(offline_suboptimality)
def prove_loss_on_E(run: Offline, factor: Any, net_factor: Any) -> Cited:
    return loss_on_E(run, factor=factor, net_factor=net_factor)


def roots(run: Offline, rival: Policies) -> Any:
    return along_rival(run, rival, lambda *cell: sqrt(run.u(*cell)))


@step("", afresh, linear)
def uncertainty_by_roots(run: Offline) -> Step:
    """The sum of E min(H - h, Gamma) is at most beta times that of E sqrt(u), and the rounding."""

    def against(rival: Policies) -> Step:
        def at(h: Any, x: State, a: Action, b: Reply) -> Step:
            cell = run.output, h, x, a
            most = run.beta * sqrt(run.u(*cell)) + run.rounding
            return have(run.uncertainty(*cell) <= most, rounded_bonus(run)(*cell))

        most = run.beta * roots(run, rival) + run.H * run.rounding
        return have(
            along_rival(run, rival, run.uncertainty) <= most,
            chain(run, run.answered(rival)).summed(at),
        )

    return fix(run.rivals, against)


@step("u >= 1 / (d + K), as phi^T mu(S) = 1", afresh, linear)
def least_leverage(run: Offline) -> Step:
    def at_step(h: Any) -> Step:
        data, m = Pass(run, run.output, h), partial(mass, run, h)

        def total(x: State, a: Action) -> Step:
            law = moves(run, h, x, a)
            swapped = fact(
                "fubini",
                run.states,
                run.coordinates,
                lambda y, i: run.phi(x, a, i) * run.mu(h, y, i),
            )
            by = (
                fact("mean_as_sum", law, lambda y: 1),
                over(run.states, linear_moves(run)(h, x, a)),
                swapped,
            )
            return have(dot(run, m, partial(run.phi, x, a)) == 1, by)

        one = fix(run.states, run.actions, total)

        def sample(t: Any) -> Step:
            return use(
                algebra(lambda s: Implies(s == 1, s * s == 1), data.on(m, t)),
                one(run.x(t, h), run.a(t, h)),
            )

        size = have(data.inner(m, m) <= run.d + run.K, over(data.past, sample), small_mass(run)(h))

        def at(x: State, a: Action) -> Step:
            z, u = data.z(x, a), run.u(run.output, h, x, a)
            least = algebra(
                lambda b, z, m, u, most: Implies(
                    [b * b <= z * m, b == 1, u == z, u >= 0, m <= most], u * most >= 1
                ),
                *(data.inner(m, z), data.inner(z, z), data.inner(m, m), u, run.d + run.K),
            )
            by = schwarz(data.inner, data.positive, z, m), data.with_z(m, x, a), one(x, a), size
            return use(least, by, leverage(run)(run.output, h, x, a))

        return fix(run.states, run.actions, at)

    return fix(run.steps, at_step)


def within_roots(run: Offline, rival: Policies, factor: Any) -> Any:
    return suboptimality(run, rival) <= factor * run.beta * roots(run, rival) + inexactness(run)


@step(
    "(F.6): a third beta pays for the net, unless the bound is 2 H already", afresh, standing, tuned
)
def loss_by_roots(run: Offline, factor: Any = 3) -> Step:
    k = run.output

    def at(h: Any, x: State, a: Action, b: Reply) -> Step:
        u, values = run.u(k, h, x, a), (run.d, run.H, run.K)
        by_beta = algebra(
            lambda b, d, H, i: Implies(
                [7 * d * H * sqrt(i) <= b, at_least_one(d, H, i)], 7 * d <= b
            ),
            *(run.beta, run.d, run.H, run.iota),
        )
        by_eps = algebra(
            lambda e, d, H, K: Implies([e * K * H == d, e >= 0, at_least_one(H, K)], e * K <= d),
            run.eps,
            *values,
        )
        either = algebra(
            lambda b, u, e, d, K: Implies(
                [7 * d <= b, u * (d + K) >= 1, e * K <= d, at_least_one(d, K)],
                minimum(2 * e, 1) <= b * sqrt(u),
            ),
            *(run.beta, u, run.eps, run.d, run.K),
        )
        return use(either, by_beta, by_eps, least_leverage(run)(h, x, a), logarithms(run))

    def against(event: Step, rival: Policies) -> Step:
        due = run.answered(rival)
        trivial = [bounded_value(run)(policies, 1, run.start) for policies in (due, run.played(k))]
        cases = algebra(
            lambda e, H, eta: Implies(
                [e >= 0, H >= 1, eta >= 0],
                [(minimum(2 * e, 1) * H == 2 * e * H) | (minimum(2 * e, 1) * H == H), eta * H >= 0],
            ),
            *(run.eps, run.H, run.eta + 2 * run.rounding),
        )
        return have(
            within_roots(run, rival, factor),
            [
                loss_on_E(run)(k, rival),
                uncertainty_by_roots(run)(rival),
                chain(run, due).summed(at),
            ],
            [trivial, no_followers_regret(run)(k), cases],
        )

    return suppose(run.E(k), lambda event: fix(run.rivals, partial(against, event)))


@proof(chance_of_low_suboptimality, printed=WITHOUT_M.swaps)
def prove_low_suboptimality(run: Offline, factor: Any) -> Cited:
    def event(w: Offline) -> All:
        return All(run.rivals, lambda rival: within_roots(w, rival, factor))

    defined = fix(Support(run.law), leverage)
    return on_E(run, event, lambda w, _: loss_by_roots(w, factor=factor)), defined
