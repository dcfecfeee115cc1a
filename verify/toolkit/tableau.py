"""The simplex method on a whole tableau, for a linear program of any shape.

Pivots are fraction-free (Bareiss), so a program in integers stays in integers.
"""

from collections.abc import Sequence
from fractions import Fraction
from operator import floordiv, truediv
from typing import Any

from flint import fmpq_mat, fmpz_mat

GUESS_FROM = 250  # entries; below this, pivoting is faster than asking a float solver


class Tableau:
    """Maximise c . x over x >= 0 with A x <= b.

    Variables are labelled x first, then each row's slack. A row gives a basic variable, times
    `determinant`, as a coefficient for each non-basic variable and then a constant.
    """

    def __init__(self, objective: Sequence[Any], constraints: Sequence[Sequence[Any]]) -> None:
        """Each constraint is a row of A followed by its entry of b."""
        self.size = len(objective)
        self.rows = [[*(-a for a in row[:-1]), row[-1]] for row in constraints]
        self.cost = [*objective, 0]
        self.basic = list(range(self.size, self.size + len(self.rows)))
        self.non_basic = list(range(self.size))
        whole = all(type(entry) is int for row in (self.cost, *self.rows) for entry in row)
        self._divide = floordiv if whole else truediv
        self.determinant: Any = 1 if whole else Fraction(1)
        if whole and self.size * len(self.rows) >= GUESS_FROM:
            from .basis_guess import guess_basis

            self._jump(*guess_basis(self.cost, self.rows))

    def _jump(self, tight: list[int], entering: list[int]) -> None:
        """Make all those pivots at once, from the first tableau, if they lead to a basis."""
        if not tight or len(tight) != len(entering):
            return
        others = [row for i, row in enumerate((*self.rows, self.cost)) if i not in tight]
        block = fmpz_mat([[self.rows[i][j] for j in entering] for i in tight])
        if not (determinant := abs(block.det())):
            return
        right = fmpz_mat([self.rows[i] for i in tight]) * -determinant
        kept = fmpz_mat(others) * determinant
        for column, j in enumerate(entering):
            for i in range(len(tight)):
                right[i, j] = determinant * (i == column)
            for i in range(len(others)):
                kept[i, j] = 0
        solved, _ = fmpq_mat(block).solve(fmpq_mat(right)).numer_denom()  # whole, by Cramer's rule
        rest = kept + fmpz_mat([[row[j] for j in entering] for row in others]) * solved
        changed = [*(self.rows[i] for i in tight), *others]
        for row, entries in zip(changed, solved.tolist() + rest.tolist()):
            row[:] = map(int, entries)
        for i, j in zip(tight, entering):
            self.basic[i], self.non_basic[j] = self.non_basic[j], self.basic[i]
        self.determinant = int(determinant)

    def make_feasible(self) -> int | None:
        """The dual simplex method. If there is no point, the row that shows it."""
        # It minimises the sum of the non-basic variables, scaled like the rows so as to stay whole.
        cost, stalled = [-self.determinant] * self.size + [0], 0
        while short := [i for i, row in enumerate(self.rows) if row[-1] < 0]:
            i = min(short, key=lambda i: self.basic[i] if stalled > self.size else self.rows[i][-1])
            row = self.rows[i]
            ratios = {j: (-cost[j], rate) for j, rate in enumerate(row[:-1]) if rate > 0}
            if not ratios:
                return i
            j = _least_ratio(ratios, self.non_basic)
            stalled = 0 if cost[j] else stalled + 1
            self._pivot(i, j, cost)
        return None

    def maximise(self) -> int | None:
        """The primal simplex method. If there is no maximum, the column that shows it."""
        cost, stalled = self.cost, 0
        while gaining := [j for j in range(self.size) if cost[j] > 0]:
            # Bland's rule, the lowest label first, cannot cycle but is slow.
            j = min(gaining, key=lambda j: self.non_basic[j] if stalled > self.size else -cost[j])
            ratios = {i: (row[-1], -row[j]) for i, row in enumerate(self.rows) if row[j] < 0}
            if not ratios:
                return j
            i = _least_ratio(ratios, self.basic)
            stalled = 0 if self.rows[i][-1] else stalled + 1
            self._pivot(i, j)
        return None

    def column(self, j: int) -> list[Any]:
        """Times the determinant: x itself for j = -1, or its change along a non-basic variable."""
        values = {label: row[j] for label, row in zip(self.basic, self.rows)}
        if j >= 0:
            values[self.non_basic[j]] = self.determinant
        return [values.get(label, 0) for label in range(self.size)]

    def multipliers(self, i: int | None = None) -> list[Any]:
        """Times the determinant: the constraints' weights that add up to row i, or to the cost."""
        row = self.cost if i is None else self.rows[i]
        weights = {label: -entry for label, entry in zip(self.non_basic, row)}
        if i is not None:
            weights[self.basic[i]] = self.determinant
        return [weights.get(self.size + k, 0) for k in range(len(self.rows))]

    def _pivot(self, i: int, j: int, *extra: list[Any]) -> None:
        row, old, divide = self.rows[i], self.determinant, self._divide
        sign = 1 if row[j] > 0 else -1  # keeps the determinant positive
        pivot = sign * row[j]
        for other in (*self.rows, self.cost, *extra):
            if other is not row:
                factor = sign * other[j]
                other[:] = [divide(pivot * x - factor * y, old) for x, y in zip(other, row)]
                other[j] = factor
        row[:] = [-sign * entry for entry in row]
        row[j], self.determinant = sign * old, pivot
        self.basic[i], self.non_basic[j] = self.non_basic[j], self.basic[i]


def _least_ratio(ratios: dict[int, tuple[Any, Any]], labels: Sequence[int]) -> int:
    """The key of the least ratio, with ties going to the lowest label."""
    best, *rest = sorted(ratios, key=labels.__getitem__)
    for key in rest:
        if ratios[key][0] * ratios[best][1] < ratios[best][0] * ratios[key][1]:
            best = key
    return best
