"""Questions about branches, put to z3's complete procedure for real arithmetic.

Effort is counted in z3's own steps, never in seconds, so answers do not depend on the machine.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import z3
from flint import fmpq, fmpz, fmpz_poly

from ...exact.algebraic import Algebraic, fraction, unit_roots
from ...exact.rationals import simplest_between
from .bisection import pin, tighten
from .branches import Branch
from .cramer import Polynomial

FIRST_EFFORT = 100_000


class EffortSpentError(Exception):
    """z3 used up its effort."""


class Witness(NamedTuple):
    """A point at which a branch's conditions hold."""

    branch: Branch
    values: list[Any]  # a z3 numeral for each variable

    def near(self, digits: int) -> list[fmpq]:
        """The point itself where it is rational, and else within 10^-digits."""
        close = (v if z3.is_rational_value(v) else v.approx(digits + 1) for v in self.values)
        return [*map(_rational, close)]

    def pays_at_least(self, width: Fraction) -> Fraction:
        """The leader's payoff if the point is rational, and else a bound within `width`."""
        top, bottom = self.branch.top, self.branch.bottom
        exact, digits = all(map(z3.is_rational_value, self.values)), 20
        while True:
            point, error = self.near(digits), fmpq(not exact, 10**digits)
            tops, bottoms = (_range(polynomial, point, error) for polynomial in (top, bottom))
            if bottoms[0] > 0:
                corners = [fraction(t / b) for t in tops for b in bottoms]
                if exact:
                    return corners[0]
                if max(corners) - min(corners) <= width / 2:
                    return simplest_between(min(corners) - width / 2, min(corners))
            digits *= 2

    def mix(self, player: int, count: int) -> tuple[Algebraic, ...]:
        """The mix of a player whose weights are variables, or what those leave of 1."""
        weights, mix = self.branch.weights[player], [Algebraic.of(0)] * count
        *free, last = weights
        values = [self.values[weights[action].degrees().index(1)] for action in free]
        for action, value in zip(free, values):
            mix[action] = _real(value)
        mix[last] = (
            _real(z3.simplify(1 - sum(values), max_degree=10**6)) if free else Algebraic.of(1)
        )
        return tuple(mix)


def _range(polynomial: Polynomial, point: Sequence[fmpq], error: fmpq) -> tuple[fmpq, fmpq]:
    """Bounds within `error` of a point near the unit cube, in each coordinate."""
    degree = max(0, int(polynomial.total_degree()))
    radius = error * sum(map(abs, polynomial.coeffs())) * degree * 2**degree
    return polynomial(*point) - radius, polynomial(*point) + radius


def _rational(numeral: Any) -> fmpq:
    return fmpq(*map(fmpz, numeral.as_string().split("/")))


def _real(value: Any) -> Algebraic:
    """A z3 numeral that lies in [0, 1]."""
    if z3.is_rational_value(value):
        return Algebraic.of(_rational(value))
    roots, digits = unit_roots(fmpz_poly([fmpz(n.as_string()) for n in value.poly()])), 10
    while len(roots) > 1:
        centre, error = _rational(value.approx(digits + 1)), fmpq(1, 10**digits)
        roots = [
            root
            for root in roots
            if Algebraic.of(centre - error) < root < Algebraic.of(centre + error)
        ]
        digits *= 2
    return roots[0]


def term(polynomial: Polynomial) -> str:
    names = polynomial.context().names()
    monomials = (
        f"(* (/ {c.p} {c.q}) 1 {' '.join(n for n, k in zip(names, powers) for _ in range(k))})"
        for powers, c in polynomial.terms()
    )
    return f"(+ 0 0 {' '.join(monomials)})"


def holds(branch: Branch, relation: str, threshold: Fraction) -> str:
    """The branch's conditions, and its payoff compared with a number, in SMT-LIB."""
    conditions = [f"({relation} {term(branch.margin(threshold))} 0)"]
    conditions += [f"(> {term(weight)} 0)" for weight in branch.positive]
    conditions += [f"(>= {term(regret)} 0)" for regret, _ in branch.nonnegative]
    conditions += [f"(= {term(regret)} 0)" for regret, _ in branch.zero]
    return f"(and {' '.join(conditions)})"


class Prover:
    """One z3 context, so that no answer depends on another thread or on an earlier problem."""

    def __init__(self) -> None:
        self._context = z3.Context()

    def satisfy(self, branch: Branch, formula: str, attempt: int) -> Witness | None:
        """A point of the branch's ring where the commitment is valid and the formula holds."""
        model = self._model(self._parse(branch, [_commits(branch), formula]), attempt)
        return None if model is None else self._witness(branch, model)

    def avoid(self, branch: Branch, formulas: Iterable[str], attempt: int) -> Witness | None:
        """The same, where none of the formulas holds. z3 hears only of those in its way."""
        valid, *unwanted = self._parse(branch, [_commits(branch), *formulas])
        told = [valid]
        while (model := self._model(told, attempt)) is not None:
            met = next((f for f in unwanted if not z3.is_false(model.eval(f, True))), None)
            if met is None:
                return self._witness(branch, model)
            unwanted = [formula for formula in unwanted if formula is not met]
            told.append(z3.Not(met))
        return None

    def _parse(self, branch: Branch, formulas: Iterable[str]) -> list[Any]:
        text = [f"(declare-const {name} Real)" for name in branch.top.context().names()]
        text += [f"(assert {formula})" for formula in formulas]
        return [*z3.parse_smt2_string("".join(text), ctx=self._context)]

    def _model(self, formulas: list[Any], attempt: int) -> Any:
        """Each further attempt has twice the effort and another order of the variables."""
        tactic = z3.Tactic("qfnra-nlsat", self._context)
        solver = z3.With(tactic, seed=attempt, shuffle_vars=attempt > 0).solver()
        solver.set(rlimit=min(FIRST_EFFORT << attempt, 2**32 - 1))
        solver.add(formulas)
        verdict = solver.check()
        if verdict == z3.unknown:
            raise KeyboardInterrupt if "keyboard" in solver.reason_unknown() else EffortSpentError
        return solver.model() if verdict == z3.sat else None

    def _witness(self, branch: Branch, model: Any) -> Witness:
        names = branch.top.context().names()
        return Witness(branch, [model.eval(z3.Real(name, self._context), True) for name in names])


def _commits(branch: Branch) -> str:
    return f"(and true {' '.join(f'(>= {term(p)} 0)' for p in branch.weights[0].values())})"


class Ascent:
    """The search for the highest payoff on some branches, starting from a known lower bound."""

    def __init__(self, lower: Fraction, width: Fraction) -> None:
        self.lower, self.width = lower, width
        self.witness: Witness | None = None  # it pays at least `lower`
        self._prover = Prover()

    def bounds(
        self, branches: Iterable[Branch], upper: Fraction, attempts: Iterable[int]
    ) -> Iterator[Fraction]:
        """A smaller upper bound after each attempt at the branches that are still open."""
        pending: Iterable[tuple[Branch, Fraction]] = ((branch, upper) for branch in branches)
        settled = self.lower
        for attempt in attempts:
            tried = [(branch, self._climb(branch, top, attempt)) for branch, top in pending]
            pending = [(branch, top) for branch, top in tried if top - self.lower > self.width]
            narrow = [top for _, top in tried if top - self.lower <= self.width]
            settled = max([settled, self.lower, *narrow])
            yield max([settled, *(top for _, top in pending)])
            if not pending:
                return

    def _climb(self, branch: Branch, upper: Fraction, attempt: int) -> Fraction:
        exceeds = partial(self._reaches, branch, attempt, ">")
        upper = tighten(exceeds, lambda: self.lower, upper, self.width)
        if 0 < upper - self.lower <= self.width:
            upper = pin(exceeds, lambda: self.lower, upper)
            if self.lower < upper == simplest_between(self.lower, upper):
                self._reaches(branch, attempt, ">=", upper)
        return upper

    def _reaches(self, branch: Branch, attempt: int, relation: str, goal: Fraction) -> bool | None:
        try:
            witness = self._prover.satisfy(branch, holds(branch, relation, goal), attempt)
        except EffortSpentError:
            return None
        if witness:
            self.lower, self.witness = max(goal, witness.pays_at_least(self.width / 64)), witness
        return witness is not None
