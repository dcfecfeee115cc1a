import json
import random
from fractions import Fraction
from itertools import combinations, product

import pytest
from flint import fmpq_mat
from followers_oracle import IRRATIONAL, Definition, grid, is_equilibrium, mean, random_stage

from snecheck import Game, InputError
from snecheck.api.equilibria import follower_equilibria
from snecheck.verify.exact.algebraic import fraction
from snecheck.verify.exact.cones import extreme_rays
from snecheck.verify.exact.tables import Table, Vector, dot
from snecheck.verify.model.dynamics import mix_of
from snecheck.verify.model.game_data import game_from_dict
from snecheck.verify.model.stages import TIE_RULES, Stage, pure
from snecheck.verify.solvers.followers.bimatrix import extreme_equilibria
from snecheck.verify.solvers.replies import IrrationalReplyError, equilibria, reply


def corners(equation, inequalities):
    """The vertices of {z : equation . z = 1, each row . z >= 0}, by trying every basis."""
    size, found = len(equation), set()
    for tight in combinations(inequalities, size - 1):
        matrix = fmpq_mat([equation, *tight])
        if matrix.det():
            point = tuple(fraction(matrix.inv()[i, 0]) for i in range(size))
            if all(dot(row, point) >= 0 for row in inequalities):
                found.add(point)
    return found


def axes(count, size):
    return [[int(i == j) for j in range(size)] for i in range(count)]


def vertex_mixes(payoffs):
    count = len(payoffs[0])
    rows = [*axes(count, count + 1), *([*(-n for n in row), 1] for row in payoffs)]
    return {point[:-1] for point in corners([1] * count + [0], rows)}


def test_extreme_rays_are_the_vertices_found_by_brute_force():
    generator = random.Random(1)
    for _ in range(80):
        size = generator.randint(2, 5)
        rows = [[generator.randint(-1, 2) for _ in range(size)] for _ in range(5)]
        found = [mix_of(ray.direction) for ray in extreme_rays(size, rows)]
        assert sorted(found) == sorted(corners([1] * size, axes(size, size) + rows))


def test_extreme_equilibria_are_the_vertex_pairs_in_equilibrium():
    generator = random.Random(2)
    for index in range(90):
        m, n = generator.randint(1, 5), generator.randint(1, 3)
        stage = random_stage((1, m, n), (1, 1, 9)[index % 3], generator)
        row, column = (
            [table.integers[0][0][i * n : i * n + n] for i in range(m)]
            for table in stage.payoffs[1:]
        )
        pairs = product(vertex_mixes([*zip(*column)]), vertex_mixes(row))
        expected = [pair for pair in pairs if is_equilibrium(stage, ((1,), *pair))]
        assert extreme_equilibria(row, column) == sorted(expected, reverse=True)


def test_games_on_which_other_libraries_miss_equilibria(shared_cases):
    cases = json.loads((shared_cases / "reports.json").read_text())
    cases = [case for case in cases if case["kind"] == "nash"]
    assert cases
    for case in cases:
        tables = game_from_dict(case["game"]).stages[0][0].payoffs
        expected = case["expect"]["extreme_equilibria"]
        assert set(extreme_equilibria(*(table.integers[0] for table in tables))) == {
            tuple(tuple(map(Fraction, mix)) for mix in pair) for pair in expected
        }, case["name"]


@pytest.mark.parametrize("actions", [(2,), (2, 3), (2, 2, 2), (3, 3, 2), (2, 1, 3), (2, 2, 1, 2)])
def test_the_reply_is_the_first_listed_equilibrium_that_is_extreme(actions):
    generator = random.Random(3)
    for _ in range(10):
        stage = random_stage(actions, 1, generator)
        for commitment, (ties, choose) in product(grid(actions[0], 2), zip(TIE_RULES, (min, max))):
            listed = equilibria(stage, commitment)
            pays = [mean(stage, 0, (commitment, *mixes)) for mixes in listed]
            assert reply(stage, commitment, ties) == listed[pays.index(choose(pays))]
            assert all(is_equilibrium(stage, (commitment, *mixes)) for mixes in listed)


@pytest.mark.parametrize("actions", [(2, 3), (2, 2, 2), (2, 2, 2, 2)])
def test_the_reply_ignores_what_is_added_to_the_leaders_rows(actions):
    generator, commitment = random.Random(4), (Fraction(1, 3), Fraction(2, 3))
    for _, ties in product(range(4), TIE_RULES):
        stage = random_stage(actions, 1, generator)
        tilted = stage.with_leader(stage.payoffs[0].plus(Vector([10**20 + 1, -7], 3**40)))
        assert reply(stage, commitment, ties) == reply(tilted, commitment, ties)


@pytest.mark.parametrize("actions", [(2, 3, 3), (2, 2, 2, 2)])
def test_worst_and_best_payoffs_agree_with_the_definition(actions):
    generator, commitment = random.Random(5), (Fraction(1, 2), Fraction(1, 2))
    for largest in (1, 1, 1, 9):
        stage = random_stage(actions, largest, generator)
        worst, best, _ = follower_equilibria(Game.from_stage(stage), commitment)
        definition = Definition(stage, 20_000)
        payoff = definition.payoff
        assert definition.at(commitment, payoff < worst.lower) is False
        assert definition.at(commitment, payoff <= worst.upper)
        assert definition.at(commitment, payoff > best.upper) is False
        assert definition.at(commitment, payoff >= best.lower)
        assert max(worst.upper - worst.lower, best.upper - best.lower) < 1e-15


def test_four_followers_whose_only_equilibrium_has_them_all_mixing():
    # Around a ring, three want to match the next follower and the last wants to differ.
    joint = [*product((0, 1), repeat=4)]
    rows = [[int((b[i] == b[(i + 1) % 4]) != (i == 3)) for b in joint] for i in range(4)]
    stage = Stage((1, 2, 2, 2, 2), tuple(Table.of([row]) for row in (range(16), *rows)))
    for ties in TIE_RULES:
        assert reply(stage, pure(0, 1), ties) == ((Fraction(1, 2),) * 2,) * 4


def test_an_extreme_inside_a_continuum_of_three_followers():
    # The first two must agree to keep the third indifferent; the leader gains when they differ.
    zeros = Table(((0,) * 8,))
    third = Table(((0, 0, 1, 0, -1, 0, 0, 0),))
    stage = Stage((1, 2, 2, 2), (Table(((0, 0, -9, 1, 1, -9, 0, 0),)), zeros, zeros, third))
    found = follower_equilibria(Game.from_stage(stage), [1])
    assert found.extreme is None
    assert (found.worst.value, found.best.value) == (-9, 0)
    stage = stage.with_leader(Table(((0, 0, 0, 1, 1, 0, 0, 0),)))
    best = follower_equilibria(Game.from_stage(stage), [1]).best
    assert best.value == Fraction(1, 4) and best.mixes[0] == (Fraction(1, 2), Fraction(1, 2))


def test_an_irrational_reply_is_refused_but_its_payoff_is_enclosed():
    with pytest.raises(IrrationalReplyError, match="irrational"):
        reply(IRRATIONAL.stages[0][0], pure(0, 1), "optimistic")
    best = follower_equilibria(IRRATIONAL, [1]).best
    assert best.mixes is None and best.value is None and 0 < best.upper - best.lower < 1e-15


@pytest.mark.parametrize(
    ("commitment", "options", "message"),
    [
        ([1, 1], {}, "sums to 2"),
        ([2, -1], {}, "negative"),
        ([1], {}, "commitment"),
        ([1, 0], {"step": 1}, "step: expected 0 to 0"),
        ([1, 0], {"state": -1}, "state"),
    ],
)
def test_a_bad_question_is_refused(commitment, options, message):
    game = Game.from_stage(random_stage((2, 2, 2), 1, random.Random(6)))
    with pytest.raises(InputError, match=message):
        follower_equilibria(game, commitment, **options)
