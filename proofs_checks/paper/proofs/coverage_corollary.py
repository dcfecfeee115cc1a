"""The proof of the offline bound under coverage (4.3), from that of 4.2."""

from functools import partial
from typing import Any

from snecheck import All, If, Implies, Sum
from snecheck.exact import sqrt
from snecheck.proof import (
    Cited,
    Step,
    algebra,
    assume,
    fact,
    fix,
    have,
    over,
    proof,
    sifted,
    suppose,
    times,
    use,
)

from ..algorithms import Offline
from ..faults import WITHOUT_M
from ..notation import Action, Policies, Reply, State
from ..offline_bounds import (
    chance_under_coverage,
    coverage_term,
    covered_suboptimality,
    inexactness,
    suboptimality,
)
from .bands import loss_on_E
from .common_steps import afresh, linear, shrinks, sizes, step
from .constants import at_least_one
from .game_definitions import chain, unit_features
from .least_squares import Pass, leverage
from .noise import on_E
from .offline_theorem import loss_by_roots, roots, uncertainty_by_roots
from .run_definitions import Vector, coverage, dot, feature, inverse, inverse_solves


def positive_kappa(run: Offline) -> Step:
    return assume(run.kappa > 0, "kappa > 0")


@step("", positive_kappa)
def coverage_is_positive(run: Offline) -> Step:
    def signs(d: Any, kappa: Any, K: Any) -> Any:
        ratio = d / (1 + kappa * K)
        conclusion = [
            kappa * K > 0,
            ratio > 0,
            sqrt(ratio) > 0,
            sqrt(ratio) ** 2 * (1 + kappa * K) == d,
        ]
        return Implies([at_least_one(d, K), kappa > 0], conclusion)

    return use(algebra(signs, run.d, run.kappa, run.K))


@step("(G.2): under coverage, (1 + kappa K) E u <= d", afresh, linear, positive_kappa)
def mean_leverage(run: Offline) -> Step:
    """Lambda^-1 is the sum of v v^T over its own columns and the z of the data. Coverage bounds
    E (v^T phi)^2 by v^T Lambda v for each, and those sum to the trace of I."""
    k, strength = run.output, 1 + run.kappa * run.K

    def at(policies: Policies, h: Any) -> Step:
        data = Pass(run, k, h)

        def column(i: Any) -> Vector:
            return partial(inverse, run, k, h, i)

        def sample(t: Any) -> Vector:
            return data.z(run.x(t, h), run.a(t, h))

        def with_column(g: Vector, i: Any) -> list[Step]:
            solved = inverse_solves(run)(k, h, i)
            return [
                data.paired(g, column(i), lambda j: If(j == i, 1, 0), solved),
                sifted(run.coordinates, i, g),
            ]

        def squared(v: Vector, x: State, a: Action) -> Any:
            return dot(run, v, partial(run.phi, x, a)) ** 2

        def equal_squares(left: Any, right: Any, *by: Cited) -> Step:
            return use(algebra(lambda a, b: Implies(a == b, a * a == b * b), left, right), by)

        def entry(x: State, a: Action, i: Any) -> Step:
            z = data.z(x, a)
            return have(
                z(i) == dot(run, column(i), partial(run.phi, x, a)),
                with_column(z, i),
                data.with_z(column(i), x, a),
            )

        entries = fix(run.states, run.actions, run.coordinates, entry)

        def factored(x: State, a: Action, b: Reply) -> Step:
            z, phi = data.z(x, a), partial(run.phi, x, a)
            columns = over(
                run.coordinates,
                lambda i: equal_squares(z(i), dot(run, column(i), phi), entries(x, a, i)),
            )
            samples = over(
                data.past,
                lambda t: equal_squares(
                    data.on(z, t),
                    dot(run, sample(t), phi),
                    data.with_z(z, run.x(t, h), run.a(t, h)),
                    data.with_z(sample(t), x, a),
                ),
            )
            total = sum(
                Sum(where, lambda n: squared(vector(n), x, a)) for where, vector in families
            )
            return have(run.u(k, h, x, a) == total, columns, samples, leverage(run)(k, h, x, a))

        def covered(v: Vector, by: Step) -> Step:
            def short(x: State, a: Action, b: Reply) -> Step:
                shorter = shrinks(run.coordinates, partial(run.phi, x, a), v)
                return have(squared(v, x, a) <= dot(run, v, v), shorter, unit_features(run)(x, a))

            mean = chain(run, policies).mean(h, lambda x, a, b: squared(v, x, a))
            return have(
                strength * mean <= data.inner(v, v), by, chain(run, policies).over(h, short)
            )

        def diagonal(i: Any) -> Step:
            def own(t: Any) -> Step:
                same = have(
                    data.on(column(i), t) == sample(t)(i), entries(run.x(t, h), run.a(t, h), i)
                )
                return times(feature(run, h, t)(i), same)

            data_part = Sum(data.past, lambda t: feature(run, h, t)(i) * sample(t)(i))
            by = (
                inverse_solves(run)(k, h, i, i),
                data.applied(column(i), i),
                over(data.past, own),
                with_column(column(i), i),
            )
            return have(data.inner(column(i), column(i)) + data_part == 1, by)

        families = (run.coordinates, column), (data.past, sample)
        cover = coverage(run)(policies, h)
        trace = [
            over(run.coordinates, diagonal),
            fact(
                "fubini",
                data.past,
                run.coordinates,
                lambda t, i: feature(run, h, t)(i) * sample(t)(i),
            ),
            over(data.past, lambda t: data.with_z(sample(t), run.x(t, h), run.a(t, h))),
        ]
        bounds = [
            over(run.coordinates, lambda i: covered(column(i), cover(i, run.start, run.a(1, 1)))),
            over(data.past, lambda t: covered(sample(t), cover(1, run.x(t, h), run.a(t, h)))),
        ]
        swaps = [
            chain(run, policies).sum_outside(h, where, lambda x, a, b, n: squared(vector(n), x, a))
            for where, vector in families
        ]
        mean = chain(run, policies).mean(h, lambda x, a, b: run.u(k, h, x, a))
        total = sum(
            Sum(
                where,
                lambda n: chain(run, policies).mean(h, lambda x, a, b: squared(vector(n), x, a)),
            )
            for where, vector in families
        )
        same = have(mean == total, chain(run, policies).over(h, factored), swaps)
        return have(strength * mean <= run.d, times(strength, same), bounds, trace)

    return fix(
        run.rivals,
        lambda policies: suppose(
            run.covers(policies), lambda _: fix(run.steps, partial(at, policies))
        ),
    )


@step("(G.1): the mean of sqrt(u) is at most the root of its mean", afresh, linear, positive_kappa)
def covered_roots(run: Offline) -> Step:
    k, strength = run.output, 1 + run.kappa * run.K
    root = sqrt(run.d / strength)

    def at_step(due: Policies, h: Any) -> Step:
        def tangent(x: State, a: Action, b: Reply) -> Step:
            below = algebra(
                lambda u, r: Implies(u >= 0, 2 * r * sqrt(u) <= u + r * r), run.u(k, h, x, a), root
            )
            return use(below, leverage(run)(k, h, x, a))

        means = (
            chain(run, due).mean(h, lambda x, a, b: f(run.u(k, h, x, a)))
            for f in (sqrt, lambda u: u)
        )
        jensen = algebra(
            lambda s, u, r, n, d: Implies(
                [2 * r * s <= u + r * r, n * u <= d, r * r * n == d, n > 0, r > 0], s <= r
            ),
            *(*means, root, strength, run.d),
        )
        return use(
            jensen,
            chain(run, due).over(h, tangent),
            mean_leverage(run)(due, h),
            coverage_is_positive(run),
        )

    def against(rival: Policies) -> Step:
        def covered(_: Step) -> Step:
            total = have(
                roots(run, rival) <= run.H * root,
                over(run.steps, partial(at_step, run.answered(rival))),
            )
            return times(run.beta, total)

        return suppose(run.covers(run.answered(rival)), covered)

    return fix(run.rivals, against)


@proof(covered_suboptimality)
def prove_covered_loss(run: Offline) -> Cited:
    by = uncertainty_by_roots(run), covered_roots(run), coverage_is_positive(run)
    return sizes(run), loss_on_E(run), by


@proof(chance_under_coverage, printed=WITHOUT_M.swaps)
def prove_likely_covered_loss(run: Offline, factor: Any) -> Cited:
    allowed = factor * coverage_term(run) + inexactness(run)

    def within(w: Offline, rival: Policies) -> Implies:
        return Implies(w.covers(w.answered(rival)), suboptimality(w, rival) <= allowed)

    def follows(w: Offline, k: Any) -> Step:
        def against(rival: Policies) -> Step:
            return have(within(w, rival), loss_by_roots(w)(rival), covered_roots(w)(rival))

        return suppose(w.E(k), lambda _: fix(run.rivals, against))

    likely = on_E(run, lambda w: All(run.rivals, partial(within, w)), follows)
    return likely, coverage_is_positive(run)
