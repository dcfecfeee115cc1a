"""What the proofs share: the sizes of a run, the standing assumptions, and two common arguments."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from snecheck import All, Implies, Range, Sum
from snecheck.exact import sqrt
from snecheck.proof import (
    Cited,
    Step,
    algebra,
    assume,
    cauchy_schwarz,
    fix,
    have,
    induct,
    knowing,
    lemma,
)

from ..algorithms import Run
from ..error_terms import Episodes
from ..notation import Setting
from .game_definitions import game_sizes, no_value_left
from .run_definitions import episode_sizes, run_sizes

Argument = Callable[..., Step]


def sizes(run: Episodes) -> list[Step]:
    return [
        game_sizes(run),
        episode_sizes(run),
        *([run_sizes(run)] if isinstance(run, Run) else []),
    ]


def standing(run: Run) -> Step:
    return assume([run.bounded, run.leader_controls, run.linear], "Assumption 2.1")


def leader_controls(run: Run) -> Step:
    return assume(run.leader_controls, "only the leader moves the state")


def linear(run: Run) -> Step:
    return assume([run.leader_controls, run.linear], "linear transitions")


def afresh(run: Run) -> Step:
    return assume(run.afresh, "Lambda = I before the first episode")


def tuned(run: Run) -> Step:
    """The paper's parameters."""
    beta = 7 * run.d * run.H * sqrt(run.iota) <= run.beta
    eps = run.eps * run.T == (run.d if run.offline else 1)
    return assume([beta, run.H >= 2, eps, run.parameter_net], "the paper's parameters")


def step(title: str = "", *hypotheses: Callable[[Any], Step]) -> Callable[[Argument], Argument]:
    """A lemma about a run, in which the sizes and those hypotheses go without saying."""

    def decorate(argument: Argument) -> Argument:
        @wraps(argument)
        def known(run: Episodes, *others: Any, **constants: Any) -> Step:
            with knowing(sizes(run), [each(run) for each in hypotheses]):
                return argument(run, *others, **constants)

        return lemma(title)(known)

    return decorate


def backward_induction(
    game: Setting, claim: Callable[..., Any], earlier: Argument, *ends: Cited
) -> Step:
    """`claim(h, x)` everywhere, by `earlier(h, later, x)` from step H + 1. There the true values
    are 0, and `ends` are about any others."""
    return induct(
        Range(1, game.H + 1),
        lambda h: All(game.states, partial(claim, h)),
        lambda _: [no_value_left(game), ends],
        lambda h, later: fix(game.states, partial(earlier, h, later)),
        downward=True,
    )


def shrinks(indices: Range, phi: Any, v: Any) -> Step:
    """If |phi| <= 1, then (phi^T v)^2 <= |v|^2."""
    products = (Sum(indices, lambda i: f(i) * g(i)) for f, g in ((phi, v), (phi, phi), (v, v)))
    shorter = algebra(
        lambda b, p, v: Implies([b * b <= p * v, v >= 0], Implies(p <= 1, b * b <= v)), *products
    )
    return have(
        Implies(
            Sum(indices, lambda i: phi(i) ** 2) <= 1,
            Sum(indices, lambda i: phi(i) * v(i)) ** 2 <= Sum(indices, lambda i: v(i) ** 2),
        ),
        shorter,
        cauchy_schwarz(indices, phi, v),
    )
