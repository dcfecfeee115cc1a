from fractions import Fraction as F

import numpy as np
import pytest
from scipy.optimize import linprog

from snecheck import InputError
from snecheck.exact import array, correlated_equilibrium, inf, linear_program, minimax, sqrt
from snecheck.verify.exact.steering import steering
from snecheck.verify.toolkit import basis_guess, tableau


def wild_guess(cost, rows):
    count = min(len(cost) - 1, len(rows), 2)
    return list(range(count)), list(range(count))


@pytest.mark.parametrize("guess", [None, basis_guess.guess_basis, wild_guess])
def test_every_answer_carries_its_proof_and_agrees_with_highs(guess, monkeypatch):
    monkeypatch.setattr(tableau, "GUESS_FROM", 1 if guess else 10**6)
    monkeypatch.setattr(basis_guess, "guess_basis", guess)
    random, seen = np.random.default_rng(0), set()
    for trial in range(150):
        n, m, k, free = *random.integers([1, 0, 0], [5, 6, 3]), trial % 3 == 0
        c, rows, b = (array(random.integers(-2, 3, s)) / 3 for s in (n, (m + k, n), m + k))
        found = linear_program(c, (rows[:m], b[:m]), (rows[m:], b[m:]), free=free)
        x, y = found.point, found.multipliers
        seen.add(found.value if abs(found.value) == inf else 0)
        if x is not None:
            assert all(rows[:m] @ x <= b[:m]) and all(rows[m:] @ x == b[m:])
            assert free or min(x) >= 0
        if found.value == inf:
            ray = found.ray
            assert c @ ray > 0 and all(rows[:m] @ ray <= 0) and not any(rows[m:] @ ray)
            assert free or min(ray) >= 0
            continue
        excess = y @ rows - (0 if x is None else c)
        assert all(y[:m] >= 0) and all(excess == 0 if free else excess >= 0)
        assert y @ b < 0 if x is None else y @ b == found.value == c @ x
        if x is not None:
            parts = (p.astype(float) for p in (-c, rows[:m], b[:m], rows[m:], b[m:]))
            theirs = linprog(*parts, bounds=(None if free else 0, None))
            assert -theirs.fun == pytest.approx(float(found.value))
    assert seen == {-inf, 0, inf}


def test_beales_program_does_not_cycle():
    rows = [["1/4", -60, "-1/25", 9], ["1/2", -90, "-1/50", 3], [0, 0, 1, 0]]
    assert linear_program(["3/4", -150, "1/50", -6], (rows, [0, 0, 1])).value == F(1, 20)


def test_minimax_strategies_hold_each_other_to_the_value():
    random = np.random.default_rng(1)
    for trial in range(40):
        table = array(random.integers(-2, 3, random.integers(1, 6 if trial > 5 else 4, 2)))
        table = table / 7 if trial > 5 else table * sqrt(2)
        value, row, column = minimax(table)
        assert min(row @ table) == value == max(table @ column) and sum(row) == sum(column) == 1


def test_correlated_equilibria_of_known_games():
    chicken = array([[6, 2], [7, 0]])
    value, joint = correlated_equilibrium(chicken, chicken.T, objective=chicken + chicken.T)
    assert value == F(21, 2) and (4 * joint).tolist() == [[2, 1], [1, 0]]
    rps, ties = array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]]), np.eye(3, dtype=int)
    found = [correlated_equilibrium(rps, -rps, objective=ties, coarse=c) for c in (False, True)]
    assert [each.value for each in found] == [F(1, 3), 1]
    with steering():
        assert correlated_equilibrium(chicken / 1.0, chicken.T).value == pytest.approx(7)
        assert minimax([[0.5, 0.0], [0.0, 0.5]]).value == 0.25


def test_three_players_who_want_to_agree():
    agree = np.zeros((2, 2, 2), dtype=int)
    agree[0, 0, 0], agree[1, 1, 1] = 1, 2
    assert correlated_equilibrium(agree, agree, agree).distribution[1, 1, 1] == 1


@pytest.mark.parametrize(
    "use",
    [
        lambda: linear_program([]),
        lambda: linear_program([1, 1], ([[1]], [1])),
        lambda: minimax([[]]),
        lambda: correlated_equilibrium([[1, 2]], [[1], [2]]),
        lambda: correlated_equilibrium(
            [],
        ),
    ],
)
def test_bad_shapes_are_refused(use):
    with pytest.raises(InputError, match="expected"):
        use()


def test_every_division_after_a_wrong_guess_is_exact(monkeypatch):
    remainders = []

    def divide(top, bottom):
        remainders.append(top % bottom)
        return top // bottom

    monkeypatch.setattr(tableau, "floordiv", divide)
    monkeypatch.setattr(tableau, "GUESS_FROM", 1)
    monkeypatch.setattr(basis_guess, "guess_basis", wild_guess)
    for rows in np.random.default_rng(1).integers(-9, 10, (20, 6, 5)):
        linear_program(rows[0, :-1], (rows[1:, :-1], rows[1:, -1]))
    assert remainders and not any(remainders)
