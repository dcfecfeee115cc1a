"""The proof that solving each stage nearly gives a policy that is nearly optimal."""

from fractions import Fraction
from functools import partial
from typing import Any

from snecheck import All, Implies, Mean, require, symbol
from snecheck.proof import Cited, Step, algebra, definition, fix, have, knowing, lemma, over, proof

from ..existence import Solved, existence
from ..notation import LEADER, Policies, State
from .common_steps import backward_induction
from .game_definitions import bellman, chain, due_answer, game_sizes, is_equilibrium, same_leader


@symbol
def supremum(solved: Solved, h: int, x: State) -> Fraction:
    """The value of the stage game, by backward induction."""
    if h > solved.H:
        return Fraction(0)
    stage = solved.answer.answers[h - 1][x]
    require(stage.lower == stage.upper, "rational values")
    return stage.upper


def optimal_Q(solved: Solved, h: Any, x: State) -> Any:
    return lambda a, b: (
        solved.reward(LEADER, h, x, a, b)
        + Mean(solved.P(h, x, a, b), partial(supremum, solved, h + 1))
    )


@symbol
def stage_answer(solved: Solved, rival: Policies) -> Policies:
    """The rival's leader with some equilibrium: the witness for `upper_bounds`."""
    return solved.answered(rival)


@definition("against any commitment, some equilibrium pays at most the stage's supremum")
def upper_bounds(solved: Solved) -> Any:
    def at(rival: Policies, h: Any, x: State) -> Any:
        answer, pi = stage_answer(solved, rival), solved.pi(rival, h, x)
        return [
            solved.pi(answer, h, x) == pi,
            is_equilibrium(solved, h, x, pi, solved.nu(answer, h, x)),
            solved.mean(answer, h, x, optimal_Q(solved, h, x)) <= supremum(solved, h, x),
        ]

    return All(solved.rivals, solved.steps, solved.states, at)


@definition("the suprema are 0 after the last step")
def none_left(solved: Solved) -> Any:
    return All(solved.states, lambda x: supremum(solved, solved.H + 1, x) == 0)


@definition("against the solution, every equilibrium pays the stage's supremum to within eta / H")
def nearly_attained(solved: Solved) -> Any:
    def at(others: Policies, h: Any, x: State) -> Any:
        pi, nu, Q = (
            solved.pi(solved.solution, h, x),
            solved.nu(others, h, x),
            optimal_Q(solved, h, x),
        )
        earned = Mean(pi, lambda a: Mean(nu, partial(Q, a)))
        return Implies(
            is_equilibrium(solved, h, x, pi, nu),
            supremum(solved, h, x) - solved.eta / solved.H <= earned,
        )

    return All(solved.rivals, solved.steps, solved.states, at)


def backwards(solved: Solved, claim: Any, stage: Any) -> Step:
    """`claim(h, x)` at the first step, given `stage(h, x, later)` for each step."""

    def earlier(h: Any, later: Step, x: State) -> Step:
        return have(claim(h, x), stage(h, x, later))

    with knowing(game_sizes(solved)):
        every = backward_induction(solved, claim, earlier, none_left(solved))
        return have(claim(1, solved.start), every(1, solved.start))


def ahead(solved: Solved, policies: Policies, h: Any, x: State, later: Step) -> Step:
    return chain(solved, policies).over_actions(
        h, x, lambda a, b: over(solved.P(h, x, a, b), later)
    )


@lemma("no policy earns more than the supremum")
def below_supremum(solved: Solved, rival: Policies) -> Step:
    due, answer = solved.answered(rival), stage_answer(solved, rival)

    def stage(h: Any, x: State, later: Step) -> Cited:
        worst = due_answer(solved)(rival, h, x, answer), same_leader(solved)(rival, h, x)
        return (
            bellman(solved)(LEADER, due, h, x),
            worst,
            upper_bounds(solved)(rival, h, x),
            ahead(solved, answer, h, x, later),
        )

    return backwards(
        solved, lambda h, x: solved.value(LEADER, due, h, x) <= supremum(solved, h, x), stage
    )


@lemma("the solution loses at most eta / H a step; none need attain the supremum")
def near_supremum(solved: Solved) -> Step:
    due, share = solved.answered(solved.solution), solved.eta / solved.H

    def near(h: Any, x: State) -> Any:
        return supremum(solved, h, x) - share * (solved.H + 1 - h) <= solved.value(
            LEADER, due, h, x
        )

    def stage(h: Any, x: State, later: Step) -> Cited:
        answered = (
            due_answer(solved)(solved.solution, h, x, due),
            same_leader(solved)(solved.solution, h, x),
        )
        return (
            bellman(solved)(LEADER, due, h, x),
            answered,
            nearly_attained(solved)(due, h, x),
            ahead(solved, due, h, x, later),
        )

    return backwards(solved, near, stage)


@proof(existence, printed=nearly_attained)
def prove_existence(solved: Solved) -> Cited:
    whole = algebra(lambda eta, H: Implies(H >= 1, eta / H * H == eta), solved.eta, solved.H)
    return (
        game_sizes(solved),
        whole,
        near_supremum(solved),
        fix(solved.rivals, partial(below_supremum, solved)),
    )
