"""What is known exactly about the equilibria of a matrix game."""

from itertools import chain

import numpy as np

from snecheck.guard.guard_case import Array
from snecheck.guard.solvers.commitment_cases import MarkovCase
from snecheck.verify.exact.cones import extreme_rays
from snecheck.verify.model.stages import Mix, pure
from snecheck.verify.solvers.followers.bimatrix import extreme_equilibria

LISTED_SIZE = 7  # with more actions, a game has too many vertices to list


def equilibria(case: MarkovCase) -> list[tuple[Mix, Mix]]:
    return extreme_equilibria(*case.integer_matrices)


def pure_equilibria(case: MarkovCase) -> list[tuple[Mix, Mix]]:
    (row, column), (rows, columns) = case.matrices, case.actions
    best: Array = (row == row.max(axis=0)) & (column == column.max(axis=1, keepdims=True))
    return [(pure(a, rows), pure(b, columns)) for a, b in np.argwhere(best).tolist()]


def is_degenerate(case: MarkovCase) -> bool:
    """Whether some mix of k actions has more than k best responses.

    A game too large to list is taken to be degenerate if its payoffs repeat.
    """
    if max(case.actions) > LISTED_SIZE:
        return any(len(np.unique(own)) < own.size * 0.99 for own in case.rewards)
    row, column = case.integer_matrices
    for payoffs in (row, list(zip(*column))):
        count, floor = len(payoffs[0]), min(chain(*payoffs)) - 1
        rays = extreme_rays(count + 1, [[*[floor - n for n in line], 1] for line in payoffs])
        if any(ray.tight.bit_count() > count for ray in rays):
            return True
    return False
