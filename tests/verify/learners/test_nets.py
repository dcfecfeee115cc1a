"""Algorithm 2's nets, against figures worked out by hand."""

from collections import Counter
from fractions import Fraction as F
from random import Random

import pytest

from snecheck import Game, InputError
from snecheck.exact import Learner, ParameterGrid
from snecheck.verify.exact.tables import Vector
from snecheck.verify.learners.nets import drawn, grid_for, shifted
from snecheck.verify.learners.settings import Settings

THREE_STEPS = Game.from_arrays([[[[0, 0]]] * 3], [[[[1], [1]]]] * 3)  # one state, so d = 2


def test_a_shift_is_added_to_its_own_step_and_cell():
    net = shifted(lambda h: [F(h, 10), F(-1, 10)])
    assert net(3, None, None, Vector([1, 2], 2)).fractions() == (F(4, 5), F(9, 10))


def test_a_drawn_net_is_symmetric_and_extreme_half_the_time():
    net = drawn(F(1, 3), 8000, Random(0))
    seen = Counter(net(0, None, None, Vector([0] * 8000, 1)).fractions())
    due = {F(-1, 3): 2000, F(-1, 6): 1000, 0: 2000, F(1, 6): 1000, F(1, 3): 2000}
    assert seen.keys() == due.keys()
    assert all(abs(seen[shift] - count) < 150 for shift, count in due.items())


@pytest.mark.parametrize(
    ("d", "bound", "eps"), [(3, 5, 7), (3, F(5, 7), F(1, 3)), (1, 10**17 + 1, 1)]
)
def test_a_grid_has_the_fewest_cells_that_meet_its_radius(d, bound, eps):
    grid = ParameterGrid(d, bound, bound, eps)

    def weights_are_near(cells):  # each of d coordinates moves by up to bound / cells
        return d * bound**2 <= (cells * F(eps, 2)) ** 2

    def bonuses_are_near(cells):  # G grows by up to d bound / cells
        return d * bound <= cells * F(eps, 2) ** 2

    assert weights_are_near(grid.weight_cells) and not weights_are_near(grid.weight_cells - 1)
    assert bonuses_are_near(grid.gram_cells) and not bonuses_are_near(grid.gram_cells - 1)


def test_a_grid_of_one_point_and_grids_that_are_refused():
    assert ParameterGrid(2, 0, 0, 1).size == 1
    for bounds in ((1, 1, 0), (-1, 1, 1), (1, -1, 1)):
        with pytest.raises(InputError, match="positive epsilon"):
            ParameterGrid(2, *bounds)
    with pytest.raises(TypeError, match="float"):
        ParameterGrid(2, 1, 1, 0.1)


def test_a_runs_grid_covers_the_weights_of_lemma_c10_and_the_first_bonus():
    grid = grid_for(THREE_STEPS, Settings(F(5), F(1, 7), ridge=F(3, 2)), 14)
    # H ceil(sqrt(d K / ridge)) = 3 ceil(sqrt(56 / 3)), and beta^2 / ridge.
    assert grid == ParameterGrid(2, 15, F(50, 3), F(1, 14))


def test_a_drawn_net_moves_every_cell():
    game = Game.from_arrays([[[[0] * 3] * 3] * 2], [[[[1, 0, 0]] * 3] * 3] * 2)
    plans = [Learner(game, 0, epsilon=1, net="drawn", seed=seed).plan() for seed in range(9)]
    assert sum(abs(plan.net_g[0]) for plan in plans).all()


def test_each_name_gives_its_own_net():
    def seen(net, seed=0):
        learner = Learner(THREE_STEPS, F(5, 16), epsilon=F(1, 4), net=net, seed=seed)
        return learner.plan().net_g[0, 0, 0]

    assert seen("none") == F(5, 16) and seen("grid") == F(1, 4)
    assert {seen("drawn", seed) - F(5, 16) for seed in range(40)} == {F(n, 8) for n in range(-2, 3)}
    # With no data w = 0 and G = D I, where D = 25/256. The weights have 136 cells across [-6, 6],
    # so 0 goes to 3/68. G has 50, so D goes to 0.99 D, and is padded by 0.02 D.
    bonus = seen("parameters") - F(3, 68)
    assert (bonus - F(1, 2**32)) ** 2 < F(101, 100) * F(25, 256) <= bonus**2
