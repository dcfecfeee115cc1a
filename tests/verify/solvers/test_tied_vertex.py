"""The vertex that floats propose, solved exactly, beside elimination in fractions."""

from fractions import Fraction
from random import Random

import pytest
from sympy import Matrix

from snecheck.verify.solvers.one_follower.vertex import tied_vertex


def by_elimination(pays, scores):
    """The weights, the multipliers and the direction, or None if they are not determined."""
    square = Matrix([[1, *(row[0] - score for score in row[1:])] for row in scores])
    if not square.det():
        return None
    inverse = square.inv()
    direction = [sum(inverse[1:, a]) for a in range(len(pays))]
    return list(inverse[0, :]), list(-inverse * Matrix(pays))[1:], direction


@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_agrees_with_elimination(count):
    random, optima = Random(count), 0
    for _ in range(120):
        # Near a game of hide and seek, in any order, many such vertices are optimal.
        order = random.sample(range(count), count)
        scores = [[random.randint(-2, 2) + 4 * (b == a) for b in range(count)] for a in order]
        pays = [random.randint(-2, 2) - row[0] for row in scores]
        due = by_elimination(pays, scores)
        found = tied_vertex(pays, [score for row in scores for score in row])
        if due is None or min(due[0] + due[1]) <= 0:
            assert found is None
        else:
            assert tuple([Fraction(x, sum(found[0])) for x in part] for part in found) == due
            optima += 1
    assert 0 < optima < 120
