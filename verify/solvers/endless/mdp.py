"""Howard's policy iteration for an endless MDP: in floats for a guess, and then exactly."""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm
from time import monotonic

import numpy as np

from ...exact.tables import Table, Vector
from ...model.discounted import EndlessGame
from ...model.grid_moves import GridTable
from .linear import Array, solve_system, times

BACKUPS = 4  # where the states mix quickly, so few steps of value iteration show the best actions
MIXED = 0.03  # and the last of them raises all states alike, to within this
FLOAT_ROUNDS = 100


def optimal_actions(game: EndlessGame, deadline: float | None) -> tuple[Vector, list[int] | None]:
    """The optimal values, and each state's first optimal action.

    If time runs out there are no actions, and the values are those of some policy.
    """
    mdp = _Mdp(game)
    cells = mdp.guess()
    while True:
        values = mdp.values_of(cells)
        cells, improved = mdp.greedy(cells, values)
        if not improved or (deadline is not None and monotonic() > deadline):
            actions = None if improved else [cell % mdp.count for cell in cells]
            return Vector(values.numerators, values.scale * mdp.unit), actions


class _Mdp:
    """A cell is a state and an action, numbered xA + a. A policy has one cell for each state.

    In integers, Q[cell] = rewards[cell] + moves[cell] @ V / totals[x], over `unit`.
    In floats, Q[cell] = gains[cell] + chances[cell] @ V, over `top` too, so that |gains| <= 1.
    """

    def __init__(self, game: EndlessGame) -> None:
        (stages,), (tables,) = game.undiscounted.stages, game.undiscounted.moves
        paid = [stage.payoffs[0].integers for stage in stages]
        self.unit = unit = lcm(*{scale for _, scale in paid})
        self.count = stages[0].actions[0]
        self.rewards = [n * (unit // scale) for rows, scale in paid for (n,) in rows]
        self.top = top = max(max(self.rewards), -min(self.rewards), 1)
        self.gains = np.array([n / top for n in self.rewards])
        self.moves, self.totals, self.chances = _discounted_moves(tables, game.discount)
        self.firsts = np.arange(0, len(self.rewards), self.count)  # each state's first cell

    def guess(self) -> list[int]:
        values = earlier = np.maximum.reduceat(q := self.gains, self.firsts)
        for _ in range(BACKUPS):
            q = self.gains + self.chances.dot(values)
            earlier, values = values, np.maximum.reduceat(q, self.firsts)
        cells, rises = self._best(q), (values - earlier).tolist()
        mixed = max(rises) - min(rises) < MIXED
        return list((cells if mixed else self._improved(cells)).tolist())

    def _best(self, q: Array) -> Array:
        cells: Array = self.firsts + q.reshape(-1, self.count).argmax(1)
        return cells

    @np.errstate(all="ignore")
    def _improved(self, cells: Array) -> Array:
        """Policy iteration in floats."""
        identity = np.eye(len(cells))
        for _ in range(FLOAT_ROUNDS):
            try:
                values = np.linalg.solve(identity - self.chances[cells], self.gains[cells])
            except np.linalg.LinAlgError:  # the discount rounds to 1
                break
            best = self._best(q := self.gains + self.chances.dot(values))
            if not (q[best] - values).max() > 1e-13 * abs(values).max():
                break
            cells = best
        return cells

    def values_of(self, cells: list[int]) -> Vector:
        matrix = -self.moves.take(cells, 0)
        matrix.ravel()[:: len(cells) + 1] += np.array(self.totals, matrix.dtype)
        return solve_system(matrix, [self.rewards[c] * n for c, n in zip(cells, self.totals)])

    def greedy(self, cells: list[int], values: Vector) -> tuple[list[int], bool]:
        """Each state's first best cell under these cells' values, and whether any is better."""
        if not (rivals := self._contenders(cells, values)):
            return cells, False
        numerators, scale = values
        best = [(0, -cell) for cell in cells]  # the advantage, times a factor of the state's own
        for cell, later in zip(rivals, times(self.moves[rivals], numerators)):
            x = cell // self.count
            advantage = later + (self.rewards[cell] * scale - numerators[x]) * self.totals[x]
            best[x] = max(best[x], (advantage, -cell))
        return [-cell for _, cell in best], any(advantage for advantage, _ in best)

    def _contenders(self, cells: list[int], values: Vector) -> list[int]:
        """The other cells that floats, allowing for rounding, do not show to be worse."""
        unit = values.scale * self.top
        size = max(unit, max(values.numerators), -min(values.numerators))
        near = np.array([n / size for n in values.numerators])
        advantages = self.gains * (unit / size) + self.chances.dot(near) - near.repeat(self.count)
        error = (len(cells) + 16) * 2.0**-51  # every term is at most 1, and so are their weights
        return list(set((advantages >= -error).nonzero()[0].tolist()).difference(cells))


def _discounted_moves(
    tables: Sequence[Table], discount: Fraction
) -> tuple[Array, list[int], Array]:
    """discount * P: its numerators [cell][x'], each state's denominator, and their quotients."""
    ahead, per = discount.as_integer_ratio()
    rows, scales = zip(
        *[(t.array, t.scale) if isinstance(t, GridTable) else t.integers for t in tables]
    )
    totals = [scale * per for scale in scales]
    kind = np.int64 if max(totals) < 2**62 else object
    moves = np.array(rows, kind).reshape(-1, len(rows))
    moves *= ahead
    if len(set(totals)) == 1:
        chances = moves / totals[0]
    else:
        chances = moves / np.array(totals, kind).repeat(len(rows[0]))[:, None]
    return moves, totals, chances.astype(float, copy=False)
