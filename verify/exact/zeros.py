"""Showing with sympy that an expression is zero, which no interval can by itself.

Only rewriting that keeps the value is used. sympy cannot be interrupted, so whatever it might
expand beyond the limits below is given up before it starts.
"""

from collections.abc import Iterable
from math import comb, gcd, prod
from operator import sub
from typing import Any

import sympy
from flint import arb

from .expressions import FIRST_BITS, Expression
from .rationals import Exact

MAX_PARTS = 30_000
MAX_SIZE = 2000  # symbols and machine words in one term
MAX_EXPONENT = 1000  # for the numerator and the denominator
MAX_MONOMIALS = 10_000
MAX_BITS = 1 << 20  # of an interval that shows nested roots to cancel
MAX_WORK = 1 << 28  # those bits times subexpressions


class _GivenUp(Exception):
    pass


def is_zero(total: Expression) -> bool:
    """Whether a sum was shown to be zero. False does not show that it is not."""
    try:
        terms = _translate(total)
        return (
            _expands_to_zero(terms)
            or _expands_to_zero([*map(_rationalised, terms)])
            or _is_algebraic_zero(sympy.Add(*terms), total)
        )
    except (_GivenUp, RecursionError):
        return False


def _translate(total: Expression) -> list[Any]:
    *parts, _ = total.parts()
    if len(parts) > MAX_PARTS:
        raise _GivenUp
    translated: dict[int, Any] = {}
    sizes: dict[Any, int] = {}

    def term(value: Exact | Expression) -> Any:
        if isinstance(value, Expression):
            return translated[id(value)]
        return sympy.Rational(value.numerator, value.denominator)

    def size(form: Any) -> int:
        if form.is_Rational:
            return 1 + int(form.p.bit_length() + form.q.bit_length()) // 64
        if form not in sizes:
            sizes[form] = 1 + sum(map(size, form.args))
        return sizes[form]

    for part in parts:
        operands = [*map(term, part.operands)]
        if sum(map(size, operands)) > MAX_SIZE:
            raise _GivenUp
        translated[id(part)] = _apply(part.operation, operands)
    return [*map(term, total.operands)]


def _apply(operation: str, operands: list[Any]) -> Any:
    if operation == "add":
        return sympy.Add(*operands)
    if operation == "multiply":
        return sympy.Mul(*operands)
    if operation == "power":
        _require_small(operands[1])
        base, power = operands
        return sympy.Pow(base if power.q == 1 else sympy.factor_terms(base), power)
    if operation == "log":
        sides = map(sympy.Mul.make_args, operands[0].as_numer_denom())
        top, bottom = (sympy.Mul(*map(_log_argument, factors)) for factors in sides)
        positive, rest = (top / bottom).as_content_primitive()
        return sympy.log(positive) + sympy.log(rest)
    exponent = _expand(operands[0])
    for term in sympy.Add.make_args(exponent):
        if term.has(sympy.log):  # sympy computes exp(n log 2) as 2^n
            _require_small(term.as_coeff_Mul()[0])
    return sympy.exp(exponent)


def _log_argument(form: Any) -> Any:
    """A product, whose logarithm can be split. A sum of exponentials is divided by the largest."""
    terms = sympy.Add.make_args(_expand(form))
    factors = [term.as_independent(sympy.exp, sympy.E, as_Add=False)[1] for term in terms]
    largest = max(factors, key=sympy.N)
    return largest * sympy.Add(*(term / largest for term in terms))


def _require_small(exponent: Any) -> None:
    if max(abs(exponent.p), exponent.q) > MAX_EXPONENT:
        raise _GivenUp


def _expand(form: Any) -> Any:
    _count_monomials(form)
    return sympy.expand(form)


def _count_monomials(form: Any) -> int:
    """A bound on the terms of its expansion, and on those of any denominator's."""
    counts = [_count_monomials(argument) for argument in form.args]
    if form.is_Pow and form.exp.is_Rational:
        count = comb(counts[0] + abs(int(form.exp)) - 1, counts[0] - 1)
    else:
        count = sum(counts) if form.is_Add else prod(counts) if form.is_Mul else 1
    if count > MAX_MONOMIALS:
        raise _GivenUp
    return count


def _expands_to_zero(terms: list[Any]) -> bool:
    try:
        total = _over_coprime_integers(sympy.expand_log(sympy.Add(*terms)))
        for _ in range(2):  # a root of a sum, once squared, can give a new denominator
            total = _over_coprime_integers(_expand(total.as_numer_denom()[0]))
    except _GivenUp:
        return False
    return bool(total == 0)


def _rationalised(term: Any) -> Any:
    """Without square roots in its denominators. On other roots `radsimp` may never end."""

    def roots(form: Any) -> list[Any]:
        return [each for each in form.atoms(sympy.Pow) if not each.exp.is_Integer]

    plain = all((2 * root.exp).is_Integer and not roots(root.base) for root in roots(term))
    return sympy.radsimp(term, max_terms=3) if plain else term


def _over_coprime_integers(form: Any) -> Any:
    """Write the logarithms and roots of rationals in coprime integers, without factoring any."""
    logs = [each for each in form.atoms(sympy.log) if each.args[0].is_Rational]
    roots = [each for each in form.atoms(sympy.Pow) if each.base.is_Rational]
    base = _coprime_base(n for each in logs + roots for n in (each.args[0].p, each.args[0].q))

    def factors(each: Any) -> list[tuple[int, int]]:
        value = each.args[0]
        return [(b, sympy.multiplicity(b, value)) for b in base if not value.p * value.q % b]

    rules = {each: sum(n * sympy.log(b) for b, n in factors(each)) for each in logs}
    rules |= {each: prod(sympy.Pow(b, n * each.exp) for b, n in factors(each)) for each in roots}
    return form.xreplace(rules)


def _coprime_base(integers: Iterable[int]) -> list[int]:
    """Pairwise coprime integers, of whose powers each given one is a product."""
    base: list[int] = []
    pending = sorted(set(integers), reverse=True)
    while pending:
        if (n := pending.pop()) == 1:
            continue
        other = next((b for b in base if gcd(b, n) > 1), None)
        if other is None:
            base.append(n)
        else:
            base.remove(other)
            common = gcd(other, n)
            pending += [n // common, other // common, common]
    return base


def _is_algebraic_zero(form: Any, total: Expression) -> bool:
    """For nested roots, such as sqrt(3 + 2 sqrt(2)) - 1 - sqrt(2). The two have the same value.

    The form is U / L for algebraic integers. Unless U is 0, the product of its conjugates is at
    least 1 in size, which bounds U from below (Burnikel, Funke, Mehlhorn, Schirra and Schmitt).
    sympy's `minimal_polynomial` would not do: it picks a factor by rounded values.
    """
    top, bottom = _conjugate_bits(form)
    degree = prod(q for _, q in {(each.base, each.exp.q) for each in form.atoms(sympy.Pow)})
    gap = (degree - 1) * top + bottom  # unless it is 0, the form is at least 2^-gap in size
    bits = 2 * gap + FIRST_BITS
    if bits > MAX_BITS or bits * sum(1 for _ in total.parts()) > MAX_WORK:
        return False
    return bool(total.ball(bits).abs_upper() < arb((1, -gap)))


def _conjugate_bits(form: Any) -> tuple[int, int]:
    """Bounds on log2 of the size of every conjugate of U, and of L."""
    if form.is_Rational:
        return int(form.p).bit_length(), int(form.q - 1).bit_length()
    if not (form.is_Add or form.is_Mul or (form.is_Pow and form.exp.is_Rational)):
        raise _GivenUp
    if form.is_Pow:  # the q-th root of U / L is that of U L^(q - 1), over L
        (top, bottom), p, q = _conjugate_bits(form.base), int(form.exp.p), int(form.exp.q)
        top = -(-(top + (q - 1) * bottom) // q)
        return (p * top, p * bottom) if p > 0 else (-p * bottom, -p * top)
    tops, bottoms = zip(*map(_conjugate_bits, form.args))
    if form.is_Mul:
        return sum(tops), sum(bottoms)
    return max(map(sub, tops, bottoms)) + sum(bottoms) + len(tops).bit_length(), sum(bottoms)
