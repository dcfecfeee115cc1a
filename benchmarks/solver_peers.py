"""Float solvers of the optimistic Stackelberg value. Each returns the value and a commitment."""

from functools import cache

import highspy
import numpy as np
from scipy.optimize import linprog


def openspiel(leader, follower):
    import pyspiel
    from open_spiel.python.algorithms.stackelberg_lp import solve_stackelberg

    commitment, _, value, _ = solve_stackelberg(pyspiel.create_matrix_game(leader, follower))
    return value, commitment


def scipy_per_action(leader, follower):
    leader, follower = np.asarray(leader, float), np.asarray(follower, float)
    rows, columns = leader.shape
    best = -np.inf, None
    for b in range(columns):
        margins = (follower - follower[:, [b]]).T
        found = linprog(-leader[:, b], margins, np.zeros(columns), np.ones((1, rows)), [1])
        if found.status == 0 and -found.fun > best[0]:
            best = -found.fun, found.x
    return best


@cache
def _highs():
    highs = highspy.Highs()
    options = {"output_flag": False, "presolve": "off", "simplex_scale_strategy": 0, "threads": 1}
    for name, value in options.items():
        highs.setOptionValue(name, value)
    return highs


def highspy_tuned(leader, follower, warm=False):
    """One solver for all games and one model for all actions, which are pruned and cut off.

    The variables are p and the follower's payoff u, with F[., k] . p <= u; action b makes row b
    tight. The search starts from the best pure commitment. `warm` keeps the last basis.
    """
    leader, follower = np.asarray(leader, float), np.asarray(follower, float)
    rows, columns = leader.shape
    pure = np.where(follower == follower.max(axis=1, keepdims=True), leader, -np.inf).max(axis=1)
    value, commitment, tops = pure.max(), np.zeros(rows), leader.max(axis=0)
    commitment[pure.argmax()] = 1
    if tops.max() <= value:
        return value, commitment
    matrix = np.full((columns + 1, rows + 1), -1.0)
    matrix[:-1, :-1], matrix[-1, :-1], matrix[-1, -1] = follower.T, 1, 0
    cost, low, high = np.zeros(rows + 1), np.zeros(rows + 1), np.full(rows + 1, np.inf)
    row_low, row_high = np.full(columns + 1, -np.inf), np.zeros(columns + 1)
    low[-1], row_low[-1], row_high[-1] = -np.inf, 1, 1
    index = np.arange(rows + 1, dtype=np.int32)
    starts = np.arange(0, matrix.size, rows + 1, dtype=np.int32)
    highs = _highs()
    highs.passModel(
        *(rows + 1, columns + 1, matrix.size, 2, 1, 0.0, cost, low, high, row_low, row_high),
        *(starts, np.tile(index, columns + 1), matrix.ravel(), np.zeros(rows + 1, np.int32)),
    )
    for b in np.argsort(-tops).tolist():
        if tops[b] <= value:
            break
        # Shifted to be non-negative, the costs make the slack basis dual feasible.
        highs.changeColsCost(rows, index[:-1], tops[b] - leader[:, b])
        highs.changeRowBounds(b, 0, 0)
        highs.setOptionValue("objective_bound", float(tops[b] - value))
        if not warm:
            highs.clearSolver()
        highs.run()
        if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal:
            found = tops[b] - highs.getObjectiveValue()
            if found > value:
                value, commitment = found, highs.getSolution().col_value[:-1]
        highs.changeRowBounds(b, -np.inf, 0)
    return value, commitment


def highspy_warm(leader, follower):
    return highspy_tuned(leader, follower, warm=True)
