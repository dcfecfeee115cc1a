"""Checking one small lemma, on so few cases that only z3 can find a rare failure."""

from fractions import Fraction

import snecheck
from snecheck.proof import proof
from snecheck.strategies import numbers

UNIT = numbers(0, 1)
RARE = Fraction(123_456_789, 1_000_000_007)  # a point that no sample or climb would hit


def result_of(lemma):
    return snecheck.check(lemma, examples=20, effort=0)[lemma.id]


def checked(function, argument=None, **inputs):
    """The inputs are by default an x in [0, 1]. The argument is a written proof."""
    lemma = snecheck.claim("lemma", **inputs or {"x": UNIT})(function)
    if argument:
        proof(lemma)(argument)
    return result_of(lemma)
