"""The proof of Lemma C.7: Azuma's inequality for the zetas, from Hoeffding's lemma."""

from functools import partial
from typing import Any

from snecheck import Implies, Mean, Range, Sum
from snecheck.exact import exp, log, sqrt
from snecheck.proof import (
    Cited,
    Step,
    algebra,
    as_term,
    exp_at_most,
    exp_sum,
    fact,
    fix,
    have,
    indicator,
    induct,
    log_one,
    log_quotient,
    martingale_step,
    mean_within,
    over,
    proof,
    square,
    suppose,
    times,
    together,
    use,
)

from ..algorithms import Online
from ..notation import Action, Reply, State
from ..online_regret import chance_of_small_randomness, martingale_bound
from .bands import bounded_V, bounded_value
from .common_steps import sizes, standing, step
from .constants import at_least_one, logarithms, root_of_sizes
from .game_definitions import bellman, chain, leader_moves, moves
from .law_definitions import (
    action_draw,
    actions_drawn,
    before_action,
    move_draw,
    planned,
    remembers,
    states_drawn,
)
from .run_definitions import averaged, clipped


def of_action(run: Online, k: Any, h: Any, x: State, a: Action) -> Any:
    """zeta1, in which the reward cancels, and with it the followers' action."""
    return (
        run.W(k, h, x)
        - run.g(k, h, x, a)
        + Mean(moves(run, h, x, a), partial(run.true_V, k, h + 1))
    )


def of_move(run: Online, k: Any, h: Any, x: State, a: Action, y: State) -> Any:
    """zeta2."""
    return Mean(moves(run, h, x, a), partial(run.W, k, h + 1)) - run.W(k, h + 1, y)


def term(run: Online, k: Any, h: Any) -> Any:
    cell = k, h, run.x(k, h), run.a(k, h)
    return of_action(run, *cell) + of_move(run, *cell, run.x(k, h + 1))


def in_episode(run: Online, k: Any, steps: Any) -> Any:
    return Sum(Range(1, as_term(steps)), partial(term, run, k))


def so_far(run: Online, k: Any, h: Any) -> Any:
    """The martingale, as step h of episode k begins."""
    return Sum(Range(1, k - 1), lambda t: in_episode(run, t, run.H)) + in_episode(run, k, h - 1)


@step("", standing)
def free_of_b(run: Online) -> Step:
    def at(k: Any, h: Any, x: State, a: Action, b: Reply) -> Step:
        by = clipped(run)(k, h, x, a, b), leader_moves(run)(h, x, a, b)
        return have(run.zeta1(k, h, x, a, b) == of_action(run, k, h, x, a), by)

    return fix(run.episodes, run.steps, run.states, run.actions, run.replies, at)


@step("(C.56): zeta1 has mean 0, and each zeta lies within 2 H of what the past fixes", standing)
def fair(run: Online) -> Step:
    def at(k: Any, h: Any, x: State) -> Step:
        played, value = run.played(k), bounded_value(run)(run.played(k), h + 1)
        mean = have(
            Mean(run.pi(played, h, x), partial(of_action, run, k, h, x)) == 0,
            chain(run, played).over_actions(h, x, free_of_b(run)(k, h, x)),
            [averaged(run)(k, h, x), bellman(run)(run.player, played, h, x)],
        )

        def action(a: Action) -> Step:
            ahead = mean_within(run.H, moves(run, h, x, a), partial(run.true_V, k, h + 1), value)
            gap = of_action(run, k, h, x, a) - run.W(k, h, x)
            return have(abs(gap) <= 2 * run.H, ahead, clipped(run)(k, h, x, a, run.b(k, h)))

        def move(y: State) -> Step:
            return have(abs(run.W(k, h + 1, y)) <= 2 * run.H, value(y), bounded_V(run)(k, h + 1, y))

        return together(mean, fix(run.actions, action), fix(run.states, move))

    return fix(run.episodes, run.steps, run.states, at)


@step()
def same_terms(run: Online, other: Online) -> Step:
    """Two runs with the same past have the same zetas for each draw that may come next."""

    def at(k: Any, h: Any, x: State, a: Action, y: State) -> Step:
        plan = planned(run)(k, h, run, other)
        later = over(
            moves(run, h, x, a),
            lambda z: have(run.V(k, h + 1, z) == other.V(k, h + 1, z), plan(z, a)),
        )
        alike = [
            of_action(run, k, h, x, a) == of_action(other, k, h, x, a),
            of_move(run, k, h, x, a, y) == of_move(other, k, h, x, a, y),
        ]
        return have(alike, plan(x, a), plan(y, a), later)

    def given(k: Any, h: Any) -> Step:
        same = before_action(run, k, h) == before_action(other, k, h)
        return suppose(same, lambda _: fix(run.states, run.actions, run.states, partial(at, k, h)))

    return fix(run.episodes, run.steps, given)


def recalled(run: Online, other: Online, k: Any, h: Any, y: State) -> list[Step]:
    memory, terms = remembers(run)(k, h), same_terms(run, other)(k, h, run.x(k, h))
    return [memory[0](run, other), memory[1](run, other), terms(run.a(k, h), y)]


@step("(C.54): the past fixes the martingale")
def adapted(run: Online, other: Online) -> Step:
    def at(k: Any, h: Any) -> Step:
        def known(_: Step) -> Step:
            earlier = use(remembers(run)(k, h)[0](run, other))[1]

            def same(t: Any, j: Any) -> Step:
                by = earlier(t, j), recalled(run, other, t, j, run.x(t, j + 1))
                return have(term(run, t, j) == term(other, t, j), by)

            episodes = over(Range(1, k - 1), lambda t: over(run.steps, partial(same, t)))
            return have(
                so_far(run, k, h) == so_far(other, k, h),
                episodes,
                over(Range(1, h - 1), partial(same, k)),
            )

        return suppose(before_action(run, k, h) == before_action(other, k, h), known)

    return fix(run.episodes, run.steps, at)


def moment(run: Online, s: Any, martingale: Any) -> Any:
    return Mean(run.law, lambda w: exp(s * martingale(w)))


def same_moment(run: Online, s: Any, left: Any, right: Any, by: Any) -> Step:
    """E exp(s M) for two ways of writing M, which `by(w)` shows to be equal."""

    def at(w: Online) -> Step:
        return have(
            exp(s * left(w)) == exp(s * right(w)), times(s, have(left(w) == right(w), by(w)))
        )

    return over(run.law, at)


@step("each draw multiplies E exp(s M) by at most exp(2 s^2 H^2)", standing)
def one_step(run: Online, s: Any) -> Step:
    growth = exp(2 * s * s * run.H**2)

    def at(k: Any, h: Any) -> Step:
        def before(w: Online) -> Any:
            return so_far(w, k, h)

        def acted(w: Online) -> Any:
            return before(w) + of_action(w, k, h, w.x(k, h), w.a(k, h))

        def alike(v: Online, w: Online, a: Action, y: State) -> Cited:
            return (
                adapted(v, w)(k, h),
                recalled(v, w, k, h, y),
                same_terms(v, w)(k, h, v.x(k, h), a, y),
            )

        def fair_draws(w: Online) -> Cited:
            both = fair(w)(k, h, w.x(k, h))
            return both[0], both[1], both[2]

        draw = partial(martingale_step, run.law, radius=2 * run.H, s=s, fair=fair_draws)
        actions = draw(
            action_draw(k, h),
            before,
            increment=lambda w, a: of_action(w, k, h, w.x(k, h), a),
            centre=lambda w: w.W(k, h, w.x(k, h)),
            known=lambda v, w, a: alike(v, w, a, run.start),
            drawn=actions_drawn(run)(k, h),
        )
        states = draw(
            move_draw(k, h),
            acted,
            increment=lambda w, y: of_move(w, k, h, w.x(k, h), w.a(k, h), y),
            centre=lambda w: Mean(move_draw(k, h)[2](w), partial(w.W, k, h + 1)),
            known=lambda v, w, y: alike(v, w, v.a(k, h), y),
            drawn=states_drawn(run)(k, h),
        )
        after = same_moment(
            *(run, s, lambda w: so_far(w, k, h + 1), lambda w: before(w) + term(w, k, h)),
            lambda w: fact("last_term", 1, h, partial(term, w, k)),
        )
        grown = (
            moment(run, s, lambda w: so_far(w, k, h + 1))
            <= moment(run, s, before) * growth * growth
        )
        return have(
            grown,
            after,
            states,
            times(growth, actions, fact("exp_inverts_log", 2 * s * s * run.H**2)),
        )

    return fix(run.episodes, run.steps, at)


@step("so E exp(s M) <= exp(4 s^2 K H^3)")
def all_steps(run: Online, s: Any) -> Step:
    half = 2 * s * s * run.H**2

    def exponent(k: Any, h: Any) -> Any:
        return 2 * half * ((k - 1) * run.H + h - 1)

    def bounded(k: Any, h: Any) -> Any:
        return moment(run, s, lambda w: so_far(w, k, h)) <= exp(exponent(k, h))

    def next_step(k: Any, h: Any, previous: Step) -> Cited:
        old, laws = exponent(k, h - 1), [exp_sum(half, half), exp_sum(2 * half, exponent(k, h - 1))]
        return (
            one_step(run, s)(k, h - 1),
            laws,
            times(exp(old), laws[0][2]),
            times(exp(half) ** 2, previous, square(exp(half))),
        )

    def next_episode(k: Any, previous: Step) -> Cited:
        steps = induct(
            Range(1, run.H + 1),
            partial(bounded, k - 1),
            lambda _: previous,
            partial(next_step, k - 1),
        )

        def carried(w: Online) -> Cited:
            last = fact("last_term", 1, k - 1, lambda t: in_episode(w, t, run.H))
            return last, fact("empty_sum", 1, 0, partial(term, w, k))

        return steps(run.H + 1), same_moment(
            run, s, lambda w: so_far(w, k, 1), lambda w: so_far(w, k - 1, run.H + 1), carried
        )

    def nothing(w: Online) -> Cited:
        return [
            fact("empty_sum", 1, 0, f)
            for f in (partial(term, w, 1), lambda t: in_episode(w, t, run.H))
        ]

    def total(w: Online) -> Cited:
        def zeta(k: Any, h: Any) -> Step:
            return have(
                w.zeta(k, h) == term(w, k, h),
                free_of_b(w)(*w.visited(k, h)),
                leader_moves(w)(*w.visited(k, h)[1:]),
                standing(w),
            )

        return over(run.episodes, lambda k: over(run.steps, partial(zeta, k))), fact(
            "empty_sum", 1, 0, partial(term, w, run.K + 1)
        )

    def start(first: Any) -> Cited:
        return same_moment(run, s, lambda w: so_far(w, first, 1), lambda w: 0, nothing)

    episodes = induct(Range(1, run.K + 1), lambda k: bounded(k, 1), start, next_episode)
    same = same_moment(run, s, randomness, lambda w: so_far(w, run.K + 1, 1), total)
    return have(
        moment(run, s, randomness) <= exp(exponent(run.K + 1, 1)), episodes(run.K + 1), same
    )


def randomness(run: Online) -> Any:
    return Sum(run.episodes, run.randomness)


def little_randomness(run: Online) -> Any:
    return randomness(run) <= martingale_bound(run.K, run.H, run.p)


@step("Markov's inequality, at the best s")
def randomness_is_little(run: Online) -> Step:
    scale, tail, bound = run.K * run.H**3, log(4 / run.p), martingale_bound(run.K, run.H, run.p)
    s = bound / (8 * scale)

    def best(n: Any, tail: Any) -> Any:
        bound = 4 * sqrt(n * tail)
        s = bound / (8 * n)
        return Implies([n >= 1, tail >= 0], [s >= 0, 4 * s * s * n - s * bound == -tail])

    large = algebra(lambda K, H: Implies(at_least_one(K, H), K * H**3 >= 1), run.K, run.H)
    chosen = use(algebra(best, scale, tail), large, logarithms(run))

    def markov(w: Online) -> Step:
        over_bound = algebra(
            lambda s, M, b: Implies([s >= 0, M > b], s * M - s * b >= 0), s, randomness(w), bound
        )
        laws = (
            exp_sum(s * randomness(w), -s * bound),
            exp_at_most(s * randomness(w) - s * bound, 1),
            log_one(),
        )
        return have(
            1 - indicator(little_randomness(w)) <= exp(s * randomness(w)) * exp(-s * bound),
            over_bound,
            chosen,
            laws,
        )

    exponent, laws = 4 * s * s * scale, exp_sum(4 * s * s * scale, -s * bound)
    quarter = [
        exp_at_most(exponent - s * bound, run.p / 4),
        log_quotient(4, run.p),
        log_quotient(run.p, 4),
    ]
    by = (
        over(run.law, markov),
        times(exp(-s * bound), all_steps(run, s), laws),
        laws,
        chosen,
        quarter,
    )
    return have(run.failure(little_randomness) <= run.p / 2, by)


@proof(chance_of_small_randomness)
def prove_small_randomness(run: Online) -> Cited:
    return sizes(run), logarithms(run), root_of_sizes(run), randomness_is_little(run)
