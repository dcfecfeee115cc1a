"""The algebra of ridge regression: proofs of C.10, of C.33, and that little noise gives E."""

from collections.abc import Callable
from functools import partial
from typing import Any

from snecheck import All, Between, Implies, Mean, Range, Sum
from snecheck.exact import sqrt
from snecheck.proof import (
    Cited,
    Step,
    algebra,
    assume,
    cauchy_schwarz,
    fact,
    fix,
    have,
    over,
    proof,
    schwarz,
    sifted,
    square,
    suppose,
    times,
    together,
    use,
)

from ..algorithms import Run
from ..concentration import bounded_weights, ridge_term
from ..faults import WITHOUT_M
from ..linear_games import Function
from ..notation import Action, Reply, State
from .bands import bounded_V
from .common_steps import afresh, linear, shrinks, sizes, standing, step
from .game_definitions import (
    leader_moves,
    linear_moves,
    meaning_of_M,
    moves,
    peak,
    sup_norm,
    unit_features,
)
from .run_definitions import (
    Vector,
    combined,
    dot,
    feature,
    gram,
    learned_is_V,
    noise_solves,
    noise_vector,
    products,
    solved_noise,
    surprise,
    targets,
    w_solves,
    z_solves,
)


class Pass:
    """The data of pass k at step h, and the inner product f^T Lambda g that they give."""

    def __init__(self, run: Run, k: Any, h: Any) -> None:
        self.run, self.k, self.h, self.past = run, k, h, Range(1, k - 1)

    def on(self, f: Vector, t: Any) -> Any:
        """f^T phi in episode t."""
        return dot(self.run, f, feature(self.run, self.h, t))

    def data(self, f: Vector, g: Vector) -> Any:
        return Sum(self.past, lambda t: self.on(f, t) * self.on(g, t))

    def inner(self, f: Vector, g: Vector) -> Any:
        return dot(self.run, f, g) + self.data(f, g)

    def positive(self, f: Vector) -> list[Step]:
        """Neither part of f^T Lambda f is negative."""
        plain = over(self.run.coordinates, lambda i: square(f(i)))
        return [plain, over(self.past, lambda t: square(self.on(f, t)))]

    def weighed(self, g: Vector, weight: Callable[[Any], Any]) -> Step:
        """g^T (the sum of weight phi) is the sum of weight g^T phi."""
        phi = partial(feature, self.run, self.h)
        return fact(
            "fubini", self.past, self.run.coordinates, lambda t, i: weight(t) * phi(t)(i) * g(i)
        )

    def applied(self, v: Vector, i: Any) -> Step:
        """Coordinate i of Lambda v is that of v plus the sum of (v^T phi) phi."""
        run, k, h = self.run, self.k, self.h
        rows = self.weighed(v, lambda t: feature(run, h, t)(i))
        image = v(i) + combined(run, k, h, partial(self.on, v))(i)
        return have(
            dot(run, partial(gram, run, k, h, i), v) == image, sifted(run.coordinates, i, v), rows
        )

    def paired(self, g: Vector, v: Vector, target: Vector, solved: Step) -> Step:
        """g^T target = g^T Lambda v, given the step that Lambda v is the target."""
        run, image = self.run, combined(self.run, self.k, self.h, partial(self.on, v))

        def coordinate(i: Any) -> Step:
            return times(g(i), have(target(i) == v(i) + image(i), solved(i), self.applied(v, i)))

        by = over(run.coordinates, coordinate), self.weighed(g, partial(self.on, v))
        return have(dot(run, g, target) == self.inner(g, v), by)

    def z(self, x: State, a: Action) -> Vector:
        return partial(self.run.z, self.k, self.h, x, a)

    def with_z(self, g: Vector, x: State, a: Action) -> Step:
        """g^T phi = g^T Lambda z."""
        solved = z_solves(self.run)(self.k, self.h, x, a)
        return self.paired(g, self.z(x, a), partial(self.run.phi, x, a), solved)

    def with_w(self, g: Vector) -> list[Step]:
        """g^T Lambda w is the sum of V(x') g^T phi."""
        run, k, h = self.run, self.k, self.h
        V, w = targets(run, k, h), partial(run.w, k, h)
        return [self.paired(g, w, combined(run, k, h, V), w_solves(run)(k, h)), self.weighed(g, V)]

    def with_noise(self, g: Vector, f: Function) -> list[Step]:
        """g^T N = g^T Lambda (Lambda^-1 N), and is the sum of (f(x') - P f) g^T phi."""
        run, k, h = self.run, self.k, self.h
        y, solved = partial(solved_noise, run, k, h, f), noise_solves(run)(k, h, f)
        return [
            self.paired(g, y, noise_vector(run, k, h, f), solved[0]),
            self.weighed(g, partial(surprise, run, h, partial(run.at, f))),
            solved[1],
        ]


@step("", afresh, linear)
def leverage(run: Run) -> Step:
    """u = z^T Lambda z, and |z|^2 <= u <= 1."""

    def at(k: Any, h: Any, x: State, a: Action) -> Step:
        data, phi, u = Pass(run, k, h), partial(run.phi, x, a), run.u(k, h, x, a)
        z = data.z(x, a)
        length = dot(run, z, z)
        known = have(
            [u == data.inner(z, z), u == dot(run, phi, z), Between(0, length, u)],
            [products(run)(k, h, x, a), data.with_z(z, x, a), data.positive(z)],
        )
        small = algebra(lambda u: Implies(u * u <= u, u <= 1), dot(run, phi, z))
        by = small, shrinks(run.coordinates, phi, z), unit_features(run)(x, a)
        return have([u == data.inner(z, z), Between(0, length, u), u <= 1], known, by)

    return fix(run.passes, run.steps, run.states, run.actions, at)


@step("(C.33): the ridge term, which needs hypothesis M", afresh, linear)
def ridge_bound(run: Run) -> Step:
    def at(k: Any, h: Any, f: Function) -> Step:
        m, most, sup = partial(run.integral, h, f), run.H**2 * run.d, run.sup(f)
        length = dot(run, m, m)

        def bounded(_: Step) -> Step:
            squares = algebra(
                lambda s, H, d: Implies([Between(0, s, H), d >= 1], d * s * s <= H * H * d),
                sup,
                run.H,
                run.d,
            )
            hypothesis = assume(run.meets_M, "hypothesis M"), meaning_of_M(run)(h, f)
            size = have(length <= most, hypothesis, squares, sup_norm(run)(f, run.start))

            def term(x: State, a: Action) -> Step:
                z, u = partial(run.z, k, h, x, a), run.u(k, h, x, a)
                product = algebra(
                    lambda z, u, m, most: Implies(
                        [Between(0, z, u), Between(0, m, most)], z * m <= most * u
                    ),
                    *(dot(run, z, z), u, length, most),
                )
                by = cauchy_schwarz(run.coordinates, z, m), leverage(run)(k, h, x, a), size, product
                return have(dot(run, z, m) ** 2 <= most * u, by)

            return together(size, fix(run.states, run.actions, term))

        return suppose(sup <= run.H, bounded)

    return fix(run.passes, run.steps, run.functions, at)


@proof(ridge_term, printed=WITHOUT_M.swaps)
def prove_ridge_term(run: Run) -> Cited:
    return sizes(run), ridge_bound(run)(run.K + 1)


@step("", linear)
def linear_mean(run: Run) -> Step:
    """(C.28): P f = phi^T <mu, f>."""

    def at(h: Any, f: Function, x: State, a: Action) -> Step:
        value, law = partial(run.at, f), moves(run, h, x, a)
        weights = over(run.states, lambda y: times(value(y), linear_moves(run)(h, x, a, y)))
        swapped = fact(
            "fubini",
            run.states,
            run.coordinates,
            lambda y, i: run.phi(x, a, i) * run.mu(h, y, i) * value(y),
        )
        product = dot(run, partial(run.phi, x, a), partial(run.integral, h, f))
        return have(Mean(law, value) == product, fact("mean_as_sum", law, value), weights, swapped)

    return fix(run.steps, run.functions, run.states, run.actions, at)


@step("(C.30): the fit's error is the noise term less the ridge term", afresh, standing)
def error_identity(run: Run) -> Step:
    def at(k: Any, h: Any, x: State, a: Action, b: Reply) -> Step:
        data, f = Pass(run, k, h), run.learned(k, h + 1)
        z, m, w = data.z(x, a), partial(run.integral, h, f), partial(run.w, k, h)
        is_V, mean = learned_is_V(run)(k, h), linear_mean(run)(h, f)

        def sample(t: Any) -> Step:
            error = targets(run, k, h)(t) - data.on(m, t) == surprise(run, h, partial(run.at, f), t)
            return times(
                data.on(z, t), have(error, is_V(run.x(t, h + 1)), mean(run.x(t, h), run.a(t, h)))
            )

        return have(
            run.fit(k, h, x, a) - run.PV(k, h, x, a, b)
            == dot(run, z, noise_vector(run, k, h, f)) - dot(run, z, m),
            [products(run)(k, h, x, a), data.with_z(w, x, a), data.with_w(z)],
            [
                leader_moves(run)(h, x, a, b),
                over(moves(run, h, x, a), is_V),
                mean(x, a),
                data.with_z(m, x, a),
            ],
            [
                data.weighed(z, partial(surprise, run, h, partial(run.at, f))),
                over(data.past, sample),
            ],
        )

    return fix(run.passes, run.steps, run.states, run.actions, run.replies, at)


def little_noise(run: Run, k: Any, h: Any) -> Any:
    """The event of Lemma C.9, in one pass and at one step."""
    return run.noise(k, h, run.learned(k, h + 1)) <= (run.beta - run.H * sqrt(run.d)) ** 2


@step("(C.31) to (C.36): with little noise, the event E happens", afresh, standing)
def noise_gives_E(run: Run) -> Step:
    ridge = run.H * sqrt(run.d)

    def at(k: Any, little: Step, h: Any, x: State, a: Action, b: Reply) -> Step:
        data, f, u = Pass(run, k, h), run.learned(k, h + 1), run.u(k, h, x, a)
        z, y, noise = data.z(x, a), partial(solved_noise, run, k, h, f), run.noise(k, h, f)
        first, second = (
            dot(run, z, noise_vector(run, k, h, f)),
            dot(run, z, partial(run.integral, h, f)),
        )
        c31 = have(
            first**2 <= u * noise,
            algebra(
                lambda a, u, n, b, z, y: Implies(
                    [b * b <= z * y, a == b, u == z, n == y], a * a <= u * n
                ),
                *(first, u, noise, data.inner(z, y), data.inner(z, z), data.inner(y, y)),
            ),
            [
                schwarz(data.inner, data.positive, z, y),
                data.with_noise(z, f),
                data.with_noise(y, f),
            ],
            leverage(run)(k, h, x, a),
        )
        top = peak(run, f)
        small = sup_norm(run)(f, top), learned_is_V(run)(k, h, top), bounded_V(run)(k, h + 1, top)
        c33 = use(use(ridge_bound(run)(k, h, f), small)[1](x, a))
        both = algebra(
            lambda e, a, b, u, n, r, c: Implies(
                [
                    e == a - b,
                    a * a <= u * n,
                    n <= r * r,
                    b * b <= c * c * u,
                    u >= 0,
                    r >= 0,
                    c >= 0,
                ],
                e * e <= (r + c) ** 2 * u,
            ),
            *(
                error := run.fit(k, h, x, a) - run.PV(k, h, x, a, b),
                first,
                second,
                u,
                noise,
                run.beta - ridge,
                ridge,
            ),
        )
        root = algebra(
            lambda H, d, u: Implies(
                [H >= 1, d >= 1], [H * sqrt(d) >= 0, (H * sqrt(d)) ** 2 * u == H * H * d * u]
            ),
            run.H,
            run.d,
            u,
        )
        by = error_identity(run)(k, h, x, a, b), c31, c33, little(h), leverage(run)(k, h, x, a)
        return have(error**2 <= run.beta**2 * u, both, root, by)

    def in_pass(k: Any) -> Step:
        cells = run.steps, run.states, run.actions, run.replies
        return suppose(
            All(run.steps, partial(little_noise, run, k)),
            lambda little: fix(*cells, partial(at, k, little)),
        )

    return suppose(ridge <= run.beta, lambda _: fix(run.passes, in_pass))


@proof(bounded_weights)
def prove_bounded_weights(run: Run) -> Cited:
    return sizes(run), weights(run)


@step(
    "|w|^2 is the sum of (V - s) s, for the fitted values s, so at most that of V^2 / 4",
    afresh,
    standing,
)
def weights(run: Run) -> Step:
    def at(k: Any, h: Any) -> Step:
        data, w = Pass(run, k, h), partial(run.w, k, h)

        def sample(t: Any) -> Step:
            V, s = targets(run, k, h)(t), data.on(w, t)
            quarter = algebra(
                lambda V, s, H: Implies(abs(V) <= H, V * s - s * s <= H * H), V, s, run.H
            )
            return use(quarter, bounded_V(run)(k, h + 1, run.x(t, h + 1)))

        length = dot(run, w, w)
        squared = have(
            Between(0, length, run.H**2 * (k - 1)),
            data.with_w(w),
            over(data.past, sample),
            data.positive(w),
        )
        rooted = algebra(
            lambda w, H, d, k: Implies(
                [Between(0, w, H * H * (k - 1)), H >= 1, d >= 1, k >= 1],
                [w >= 0, d * k >= 0, sqrt(w) <= H * sqrt(d * k)],
            ),
            *(length, run.H, run.d, k),
        )
        return use(rooted, squared)

    return fix(run.passes, run.steps, at)
