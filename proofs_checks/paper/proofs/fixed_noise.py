"""Lemma H.2 applied to a run, for a function that is fixed in advance: the proof of Lemma H.3."""

from functools import partial
from typing import Any

from snecheck import Between, Implies, Mean, Range, Sum
from snecheck.exact import log
from snecheck.proof import (
    Cited,
    Step,
    Support,
    algebra,
    as_term,
    fact,
    fix,
    have,
    indicator,
    is_small,
    likelier,
    log_monotone,
    log_one,
    log_quotient,
    over,
    proof,
    square,
    suppose,
    times,
    together,
    use,
)

from ..algorithms import Offline, Run
from ..linear_games import Function
from ..notation import State
from ..tails import fixed_value_in_a_game
from .bonuses import small_volume, volume
from .common_steps import afresh, linear, sizes, step
from .constants import potential
from .game_definitions import moves, sup_norm
from .law_definitions import before_move, move_draw, remembers, states_drawn
from .least_squares import Pass
from .run_definitions import dot, feature, gram, noise_solves, solved_noise, surprise


def is_concentrated(run: Run, h: Any, f: Any, q: Any, y: Any) -> Any:
    """The event of Lemma H.2, for the noise f(x') - P f at step h."""
    return is_small(
        *(run.d, run.K, as_term(1), run.H, q, lambda t, i: feature(run, h, t)(i)),
        *(partial(surprise, run, h, f), lambda t, i, j: gram(run, t + 1, h, i, j), partial(y, run)),
    )


def in_noise_terms(run: Run, k: Any, h: Any, f: Function, event: Step, along: Any, q: Any) -> Step:
    """That event at y = Lambda^-1 N, where y^T Lambda y is the noise."""
    y, solved = partial(solved_noise, run, k, h, f), noise_solves(run)(k, h, f)
    size = dot(run, y, lambda i: dot(run, partial(gram, run, k, h, i), y))
    same = have(
        size == run.noise(k, h, f),
        solved,
        over(run.coordinates, lambda i: times(y(i), solved[0](i))),
    )
    bound = run.H**2 * (log(volume(run, k, h)) - 2 * log(q))
    no_ridge = times(size * run.H**2 * run.d, log_one())
    return have(along**2 <= run.noise(k, h, f) * bound, event, times(bound, same), no_ridge)


def centred(run: Run, h: Any, t: Any, w: Run, f: Any) -> Step:
    """Given the past of w, f(x') - P f has mean 0 at step h of episode t."""
    draw = past, _, kernel = move_draw(t, h)

    def after(v: Run, y: State) -> Any:
        return indicator(past(v) == past(w)) * (f(y) - Mean(kernel(v), f))

    def alike(v: Run, u: Run, y: State) -> Step:
        memory = remembers(run)(t, h)
        same = have([past(v) == past(u), kernel(v) == kernel(u)], memory[0](v, u), memory[1](v, u))
        products = algebra(
            lambda a, b, c, e: Implies([a == c, b == e], a * b == c * e),
            *[
                each
                for x in (v, u)
                for each in (indicator(past(x) == past(w)), f(y) - Mean(kernel(x), f))
            ],
        )
        return use(products, same)

    def known(v: Run, u: Run) -> Step:
        return suppose(past(v) == past(u), lambda _: fix(run.states, partial(alike, v, u)))

    outcomes = Support(run.law)
    return use(
        fact("tower", run.law, *draw, after),
        states_drawn(run)(t, h),
        fix(outcomes, outcomes, known),
    )


def self_normalised(run: Run, h: Any, f: Any, bounded: Step, q: Any, y: Any, *by: Cited) -> Step:
    """Lemma H.2 for the noise f(x') - P f at step h, given that |f(y)| <= H is `bounded(y)`."""
    outcomes = Support(run.law)

    def centre(w: Run, t: Any) -> Any:
        return -Mean(moves(w, h, w.x(t, h), w.a(t, h)), f)

    def known(t: Any, v: Run, w: Run) -> Step:
        def now(s: Any) -> list[Step]:
            memory = remembers(run)(s, h)
            return [memory[0](v, w), memory[1](v, w)]

        def earlier(s: Any) -> Step:
            recalled = use(now(t)[0], now(t)[1])[1](s, h)
            alike = [
                before_move(v, s, h) == before_move(w, s, h),
                surprise(v, h, f, s) == surprise(w, h, f, s),
            ]
            return have(alike, recalled, now(s))

        def vectors(i: Any) -> Step:
            return have(feature(v, h, t)(i) == feature(w, h, t)(i), now(t))

        def same_past(_: Step) -> Step:
            return together(
                have(centre(v, t) == centre(w, t), now(t)),
                fix(run.coordinates, vectors),
                fix(Range(1, t - 1), earlier),
            )

        return suppose(before_move(v, t, h) == before_move(w, t, h), same_past)

    def is_noise(t: Any) -> Step:
        def near(w: Run) -> Step:
            return have(abs(surprise(w, h, f, t) - centre(w, t)) <= run.H, bounded(w.x(t, h + 1)))

        def fair(w: Run) -> Step:
            mean = Mean(
                run.law,
                lambda v: (
                    indicator(before_move(v, t, h) == before_move(w, t, h)) * surprise(v, h, f, t)
                ),
            )
            return have(mean == 0, centred(run, h, t, w, f))

        return together(
            fix(outcomes, outcomes, partial(known, t)), fix(outcomes, fair), fix(outcomes, near)
        )

    instance = fact(
        "self_normalised",
        *(run.law, run.d, run.K, 1, run.H, q, lambda w, t: before_move(w, t, h)),
        *(lambda w, t, i: feature(w, h, t)(i), lambda w, t: surprise(w, h, f, t), centre),
        *(lambda w, t, i, j: gram(w, t + 1, h, i, j), y),
    )
    return use(instance, fix(run.episodes, is_noise), by)


@proof(fixed_value_in_a_game)
def prove_fixed_value(run: Offline, bound: Any) -> Cited:
    return sizes(run), log_quotient(1, run.p), fixed_noise(run, bound=bound)


@step("Lemma H.2 for the fixed V, and the determinant-trace bound", linear, afresh)
def fixed_noise(run: Offline, bound: Any) -> Step:
    k, d, allowed = run.output, run.d, bound(run.d, run.H, run.K, run.p)
    order = algebra(lambda d, K: Implies([d >= 1, K >= 1], Between(1, 1 + K / d, 1 + K)), d, run.K)
    logs = times(
        d, have(potential(run) <= log(1 + run.K), order, log_monotone(1 + run.K / d, 1 + run.K))
    )

    def at(h: Any, f: Function) -> Step:
        value = partial(run.at, f)

        def y(w: Run, t: Any, i: Any) -> Any:
            return solved_noise(w, t + 1, h, f, i)

        def little(w: Run) -> Any:
            return w.noise(k, h, f) <= allowed

        def follows(w: Run, small: Step) -> Step:
            inside = log(volume(w, k, h)) - 2 * log(run.p)
            by = (
                small_volume(w)(k, h),
                logs,
                log_quotient(1, run.p),
                log_one(),
                log_monotone(run.p, 1),
            )
            most = have(Between(0, inside, 2 * log(1 / run.p) + d * log(1 + run.K)), by)
            scaled = [times(run.H**2, most[i], square(run.H)) for i in (0, 1)]
            along = Sum(
                run.episodes,
                lambda t: surprise(w, h, value, t) * Pass(w, k, h).on(partial(y, w, run.K), t),
            )
            cancelled = algebra(
                lambda a, n, b, most: Implies(
                    [a * a <= n * b, a == n, Between(0, b, most)], n <= most
                ),
                *(along, w.noise(k, h, f), run.H**2 * inside, allowed),
            )
            event = in_noise_terms(w, k, h, f, small(run.K), along, run.p)
            return use(cancelled, event, scaled, Pass(w, k, h).with_noise(partial(y, w, run.K), f))

        def bounded(_: Step) -> Step:
            likely = self_normalised(run, h, value, sup_norm(run)(f), run.p, y)
            implied = likelier(
                run.law, lambda w: is_concentrated(w, h, value, run.p, y), little, follows
            )
            return have(run.failure(little) <= run.p, likely, implied)

        return suppose(run.sup(f) <= run.H, bounded)

    return fix(run.steps, run.functions, at)
