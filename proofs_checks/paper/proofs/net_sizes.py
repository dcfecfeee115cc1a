"""The proof of the covering lemma (H.4)."""

from functools import partial
from typing import Any

from snecheck import All, Implies, Range
from snecheck.exact import log, sqrt
from snecheck.proof import (
    Cited,
    Step,
    algebra,
    definition,
    fact,
    fix,
    have,
    knowing,
    over,
    proof,
    times,
    use,
)

from ..covering_lemma import Cell, Cover, Member, covering, log_covering_number
from .common_steps import shrinks


def dot(cover: Cover, cell: Cell, v: Any) -> Any:
    return cover.total(lambda i: cover.phi(cell, i) * v(i))


def form(cover: Cover, cell: Cell, G: Any) -> Any:
    return dot(cover, cell, lambda i: dot(cover, cell, partial(G, i)))


@definition("the ranges of the class's parameters, and no net is empty")
def class_sizes(cover: Cover) -> Any:
    return [
        cover.d >= 1,
        cover.L >= 0,
        cover.D >= 0,
        cover.eps > 0,
        cover.weights_in_net >= 1,
        cover.grams_in_net >= 1,
    ]


@definition("features have norm at most 1")
def short_features(cover: Cover) -> Any:
    return All(cover.cells, lambda cell: cover.total(lambda i: cover.phi(cell, i) ** 2) <= 1)


@definition("a member has |w| <= L, and G has norm at most D, and so each of its rows")
def in_class(cover: Cover) -> Any:
    def at(m: Member) -> Any:
        rows = All(
            Range(1, cover.d), lambda i: cover.total(lambda j: cover.G(m, i, j) ** 2) <= cover.D**2
        )
        return [cover.total(lambda i: cover.w(m, i) ** 2) <= cover.L**2, rows]

    return All(cover.members, at)


@definition("G and the net's G are semidefinite")
def semidefinite(cover: Cover) -> Any:
    def at(m: Member, cell: Cell) -> Any:
        return [form(cover, cell, partial(G, m)) >= 0 for G in (cover.G, cover.net_G)]

    return All(cover.members, cover.cells, at)


@proof(covering)
def prove_covering(cover: Cover, given: dict[str, Step]) -> Cited:
    d, eps, indices = cover.d, cover.eps, Range(1, cover.d)
    (nets,) = (step for name, step in given.items() if name.startswith("nets of"))

    def near(m: Member, cell: Cell) -> Step:
        phi, unit = partial(cover.phi, cell), short_features(cover)(cell)

        def shift(i: Any) -> Any:
            return cover.net_w(m, i) - cover.w(m, i)

        def change(i: Any, j: Any) -> Any:
            return cover.net_G(m, i, j) - cover.G(m, i, j)

        covered = nets(m), in_class(cover)(m), over(indices, in_class(cover)(m)[1])
        halved = algebra(
            lambda s, e: Implies([4 * s * s <= e * e, e > 0], 2 * abs(s) <= e),
            dot(cover, cell, shift),
            eps,
        )
        weights = use(halved, shrinks(indices, phi, shift), unit, covered)
        rows = over(indices, lambda i: use(shrinks(indices, phi, partial(change, i)), unit))
        roots = algebra(
            lambda a, b, e: Implies(
                [a >= 0, b >= 0, 16 * (a - b) ** 2 <= e**4, e > 0], 2 * abs(sqrt(a) - sqrt(b)) <= e
            ),
            *(form(cover, cell, partial(G, m)) for G in (cover.net_G, cover.G)),
            eps,
        )
        image = shrinks(indices, phi, lambda i: dot(cover, cell, partial(change, i)))
        bonuses = use(roots, semidefinite(cover)(m, cell), image, rows, unit, covered)
        error = cover.value(cover.net_w, cover.net_G, m, cell) - cover.value(
            cover.w, cover.G, m, cell
        )
        return have(abs(error) <= eps, weights, bonuses)

    def bases(d: Any, L: Any, D: Any, eps: Any) -> Any:
        same = [
            2 * L / (eps / 2) == 4 * L / eps,
            2 * sqrt(d) * D / (eps**2 / 4) == 8 * sqrt(d) * D / eps**2,
        ]
        return Implies(
            [d >= 1, L >= 0, D >= 0, eps > 0],
            [*same, L / eps >= 0, sqrt(d) * D / eps**2 >= 0, eps**2 > 0],
        )

    with knowing(class_sizes(cover)):
        same = use(algebra(bases, d, cover.L, cover.D, eps))
        counts = cover.weights_in_net, cover.grams_in_net
        positive = algebra(lambda a, b: Implies([a >= 1, b >= 1], a * b > 0), *counts)
        logs = [
            times(dimension, have(log(1 + same[i].left) == log(1 + same[i].right), same))
            for i, dimension in enumerate((d, d * d))
        ]
        size = have(
            log(counts[0] * counts[1]) <= log_covering_number(d, cover.L, cover.D, eps),
            logs,
            fact("log_product", *counts),
        )
        return (
            class_sizes(cover),
            fix(cover.members, cover.cells, near),
            semidefinite(cover),
            same,
            positive,
            size,
        )
