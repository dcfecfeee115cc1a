"""The proof of Lemma C.9, by a union bound over the net, and so of the chance of the event E."""

from functools import partial
from typing import Any

from snecheck import All, Between, Chance, If, Implies, Mean, Range, Sum
from snecheck.exact import log, minimum, sqrt
from snecheck.proof import (
    Cited,
    Step,
    algebra,
    cauchy_schwarz,
    fix,
    have,
    knowing,
    likelier,
    mean_within,
    over,
    proof,
    square,
    suppose,
    times,
    union_bound,
    use,
    within,
)

from ..algorithms import Run
from ..concentration import chance_of_small_noise, chance_of_small_noise_offline
from ..notation import LEADER, Action, Reply, State
from .bonuses import small_volume, volume
from .common_steps import afresh, sizes, standing, step, tuned
from .constants import NET_SHARE, chance_each, net_logarithm, noise_radius, potential, radius, unit
from .fixed_noise import in_noise_terms, is_concentrated, self_normalised
from .game_definitions import chain, moves, unit_rewards
from .law_definitions import (
    element,
    element_g,
    element_nu,
    element_pi,
    element_V,
    from_net,
    net_clipped,
    net_count,
)
from .least_squares import Pass, little_noise, noise_gives_E
from .run_definitions import averaged, clipped, learned_is_V, near_net, solved_noise, surprise


def net_V(run: Run, c: Any, h: Any, y: State) -> Any:
    """The value after step h, for the net's element c."""
    return If(h < run.H, element_V(run, c, h + 1, y), 0)


def net_noise(run: Run, c: Any, h: Any, t: Any) -> Any:
    return surprise(run, h, partial(net_V, run, c, h), t)


def dual(h: Any, run: Run, t: Any, i: Any) -> Any:
    """Lambda^-1 N in the pass that follows episode t."""
    return solved_noise(run, t + 1, h, run.learned(t + 1, h + 1), i)


def concentrated(run: Run, h: Any, c: Any) -> Any:
    return is_concentrated(run, h, partial(net_V, run, c, h), chance_each(run), partial(dual, h))


def elements(run: Run) -> Range:
    return Range(1, net_count(run))


@step("", standing, tuned)
def bounded_net_V(run: Run) -> Step:
    def at(c: Any, h: Any, y: State) -> Step:
        def given(sign: int, a: Action) -> Step:
            nu, reward = element_nu(run, c, h + 1, y), partial(run.reward, LEADER, h + 1, y, a)
            rewards = mean_within(1, nu, reward, unit_rewards(run)(h + 1, y, a))
            Q = Mean(nu, reward) + element_g(run, c, h + 1, y, a)
            return have(sign * Q <= run.H, rewards, net_clipped(run)(c, h + 1, y, a))

        def early(_: Step) -> Step:
            pi = element_pi(run, c, h + 1, y)
            return within(
                run.H, element_V(run, c, h + 1, y), lambda sign: over(pi, partial(given, sign))
            )

        return have(abs(net_V(run, c, h, y)) <= run.H, suppose(h < run.H, early))

    return fix(elements(run), run.steps, run.states, at)


@step(
    "(C.43): Lemma H.2 at each step and each element of the net, and a union bound",
    standing,
    tuned,
    afresh,
)
def net_concentrates(run: Run) -> Step:
    q, law = chance_each(run), run.law

    def one(h: Any, c: Any) -> Step:
        f, y = partial(net_V, run, c, h), partial(dual, h)
        likely = self_normalised(run, h, f, bounded_net_V(run)(c, h), q, y, radius(run))
        return have(1 - Chance(law, lambda w: concentrated(w, h, c)) <= q, likely)

    def at_step(w: Run, h: Any) -> Any:
        return All(elements(run), partial(concentrated, w, h))

    def one_step(h: Any) -> Step:
        union = union_bound(law, elements(run), lambda w, c: concentrated(w, h, c))
        count = times(
            q, have(Sum(elements(run), lambda c: 1) == net_count(run), net_logarithm(run))
        )
        return have(
            1 - Chance(law, lambda w: at_step(w, h)) <= net_count(run) * q,
            union,
            over(elements(run), partial(one, h)),
            count,
        )

    everywhere = Chance(law, lambda w: All(run.steps, partial(at_step, w)))
    count = times(net_count(run) * q, have(Sum(run.steps, lambda h: 1) == run.H))
    return have(
        1 - everywhere <= run.p / 2,
        union_bound(law, run.steps, at_step),
        over(run.steps, one_step),
        count,
        radius(run),
    )


def taken(run: Run, k: Any, h: Any) -> Any:
    """The element that pass k takes for the step after h."""
    return element(run, run, k, minimum(h + 1, run.H))


@step("V is within eps of its element's value", standing, tuned)
def near_net_V(run: Run) -> Step:
    def at(k: Any, h: Any, y: State) -> Step:
        c, played, f = taken(run, k, h), run.played(k), run.learned(k, h + 1)
        chosen = from_net(run)(run, k, minimum(h + 1, run.H), y)

        def entry(sign: int, a: Action, b: Reply) -> Step:
            gap = (
                run.Q(k, h + 1, y, a, b)
                - run.reward(LEADER, h + 1, y, a, b)
                - element_g(run, c, h + 1, y, a)
            )
            return have(
                sign * gap <= run.eps,
                clipped(run)(k, h + 1, y, a, b),
                near_net(run)(k, h + 1, y, a),
                chosen(a),
            )

        def early(_: Step) -> Step:
            signs = [
                chain(run, played).over_actions(h + 1, y, partial(entry, sign)) for sign in (1, -1)
            ]
            gap = run.V(k, h + 1, y) - element_V(run, c, h + 1, y)
            return have(abs(gap) <= run.eps, signs, averaged(run)(k, h + 1, y), chosen(run.a(1, 1)))

        return have(
            [Between(1, c, net_count(run)), abs(run.at(f, y) - net_V(run, c, h, y)) <= run.eps],
            [
                suppose(h < run.H, early),
                learned_is_V(run)(k, h, y),
                averaged(run)(k, 1, y),
                chosen(run.a(1, 1)),
            ],
        )

    return fix(run.passes, run.steps, run.states, at)


@step(
    "(C.42) and (C.45): the noise is that of the net's element, and at most 2 eps sqrt(K) more",
    standing,
    tuned,
    afresh,
)
def noise_from_net(run: Run) -> Step:
    def at(everywhere: Step, k: Any, h: Any) -> Step:
        data, f, c = Pass(run, k, h), run.learned(k, h + 1), taken(run, k, h)
        y, noise, near = (
            partial(solved_noise, run, k, h, f),
            run.noise(k, h, f),
            near_net_V(run)(k, h),
        )
        on_y = partial(data.on, y)

        def error(t: Any) -> Any:
            return surprise(run, h, partial(run.at, f), t) - net_noise(run, c, h, t)

        def small_error(t: Any) -> Step:
            law = moves(run, h, run.x(t, h), run.a(t, h))
            mean = mean_within(run.eps, law, lambda x: run.at(f, x) - net_V(run, c, h, x), near)
            squared = algebra(
                lambda e, eps: Implies(abs(e) <= 2 * eps, e * e <= 4 * eps * eps), error(t), run.eps
            )
            return use(squared, mean, near(run.x(t, h + 1)))

        along, rest = (
            Sum(data.past, lambda t: term(t) * on_y(t))
            for term in (partial(net_noise, run, c, h), error)
        )
        errors = Sum(data.past, lambda t: error(t) ** 2)
        split = have(
            [noise == along + rest, Between(0, data.data(y, y), noise)],
            data.with_noise(y, f),
            data.positive(y),
        )
        fewer = times(4 * run.eps**2, have(Sum(data.past, lambda t: 1) <= run.K), square(run.eps))
        share, first = NET_SHARE * unit(run), noise_radius(run)
        lesser = have(errors <= share**2, over(data.past, small_error), fewer, radius(run))
        tail = 2 * log(chance_each(run))
        inside, most = log(volume(run, k, h)) - tail, run.d * potential(run) - tail
        bound = times(run.H**2, have(inside <= most, small_volume(run)(k, h)), square(run.H))
        with knowing(near(run.start)):
            event = in_noise_terms(run, k, h, f, everywhere(h, c, k - 1), along, chance_each(run))
        c43 = algebra(
            lambda a, n, b, r: Implies([a * a <= n * b, n >= 0, b <= r * r], a * a <= n * r * r),
            *(along, noise, run.H**2 * inside, first),
        )
        c45 = algebra(
            lambda a, e, s, n, r: Implies(
                [a * a <= e * s, e <= r * r, Between(0, s, n)], a * a <= n * r * r
            ),
            *(rest, errors, data.data(y, y), noise, share),
        )
        c42 = algebra(
            lambda n, a, b, r, s, most: Implies(
                [
                    n == a + b,
                    a * a <= n * r * r,
                    b * b <= n * s * s,
                    n >= 0,
                    r >= 0,
                    s >= 0,
                    r + s <= most,
                ],
                n <= most * most,
            ),
            *(noise, along, rest, first, share, run.beta - run.H * sqrt(run.d)),
        )
        known = split, radius(run)
        parts = (
            use(c43, event, bound, known),
            use(c45, cauchy_schwarz(data.past, error, on_y), lesser, known),
        )
        return use(c42, parts, known)

    event = All(run.steps, elements(run), partial(concentrated, run))
    return suppose(event, lambda everywhere: fix(run.passes, run.steps, partial(at, everywhere)))


def always_little_noise(run: Run) -> All:
    return All(run.passes, run.steps, partial(little_noise, run))


@step("Lemma C.9")
def noise_is_little(run: Run) -> Step:
    def cause(w: Run) -> All:
        return All(run.steps, elements(run), partial(concentrated, w))

    implied = likelier(run.law, cause, always_little_noise, lambda w, _: noise_from_net(w))
    return have(run.failure(always_little_noise) <= run.p / 2, implied, net_concentrates(run))


@proof(chance_of_small_noise)
@proof(chance_of_small_noise_offline)
def prove_small_noise(run: Run) -> Cited:
    return sizes(run), noise_is_little(run)


def always_E(run: Run) -> All:
    return All(run.passes, run.E)


@step("the event E has probability at least 1 - p/2")
def E_is_likely(run: Run) -> Step:
    def implies_E(w: Run, little: Step) -> Step:
        return fix(run.passes, lambda k: use(noise_gives_E(w)(k), little(k), radius(run)))

    implied = likelier(run.law, always_little_noise, always_E, implies_E)
    return have(run.failure(always_E) <= run.p / 2, implied, noise_is_little(run))


def on_E(run: Run, event: Any, by: Any) -> Cited:
    """The event fails no more often than E. `by(w, k)` is the step that E in pass k implies the
    event's part in that pass, which offline is the whole event."""

    def follows(w: Run, E: Step) -> Step:
        def in_pass(k: Any) -> Step:
            return use(by(w, k), E(k))

        return in_pass(run.K + 1) if run.offline else fix(run.passes, in_pass)

    with knowing(sizes(run)):
        return sizes(run), likelier(run.law, always_E, event, follows), E_is_likely(run)
