"""Every quick way of reading numbers gives what the number rules say."""

from fractions import Fraction
from itertools import compress

import numpy as np
import pytest

from snecheck import Game, InputError
from snecheck.verify.exact.arrays import flatten
from snecheck.verify.exact.rationals import binary_numerators, decimal, from_float, simplest_between
from snecheck.verify.exact.tables import Table


def by_the_rule(value):
    """The simplest fraction between the midpoints to the neighbouring floats, if it is simple."""
    own = Fraction(float(value))
    if own.denominator == 1:
        return own
    ends = (Fraction(float(np.nextafter(value, end))) for end in (-np.inf, np.inf))
    simplest = simplest_between(*[(own + end) / 2 for end in ends])
    return simplest if simplest.denominator <= 10**6 else own


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16])
def test_floats(dtype):
    random = np.random.default_rng(1)
    tops, bottoms = (np.floor(10 ** random.uniform(0, 6.3, 1500)) for _ in range(2))
    with np.errstate(over="ignore"):
        simple = np.array([*(tops / bottoms), 1e-6, 1 / 1000001, 999999 / 1e6, 4096.1], dtype)
        wild = (random.normal(size=1500) * 2.0 ** random.integers(-30, 60, 1500)).astype(dtype)
        powers = (2.0 ** np.arange(-1074, 70, 3)).astype(dtype)
    values = np.concatenate([simple, -np.nextafter(simple, 0), wild, powers, -simple])
    values = values[np.isfinite(values)]
    expected = [by_the_rule(value) for value in values]
    assert [from_float(value) for value in values] == expected
    assert flatten(values, values.shape, "") == flatten(list(values), values.shape, "") == expected
    small = np.abs(values) < 4000
    assert flatten(values[small], (small.sum(),), "") == list(compress(expected, small))
    if dtype is np.float64:
        assert flatten(values.tolist(), values.shape, "") == expected
        quick = [binary_numerators([value]) for value in values.tolist()]
        found = [Fraction(tops[0], bottom) for tops, bottom in filter(None, quick)]
        assert len(found) > 400 and found == list(compress(expected, quick))


@pytest.mark.parametrize("planted", [[], [0.0, -1 / 3, 0.5, 999983 / 999999, 7.0], [1e-300]])
@pytest.mark.parametrize("repeats", [1, 3])
def test_arbitrary_doubles_with_a_few_simple_ones(planted, repeats):
    values = np.random.default_rng(2).normal(size=60)
    values[10 : 10 + len(planted)] = planted
    table = np.tile(values, (repeats, 1))
    expected = tuple(map(by_the_rule, values))
    assert Game.from_payoffs(table, table.tolist()).rewards == ((((expected,) * repeats,),),) * 2
    assert flatten(table, table.shape, "") == list(expected) * repeats


@pytest.mark.parametrize(
    "table",
    [
        np.array([[2**64 - 1, 0]], np.uint64),
        np.array([[-128, 127]], np.int8),
        np.array([[2.0**63, -1e300]]),
        np.array([[60000, -0.0]], np.float16),
        np.array([[1, 2], [3, 4]]).T,
        np.array([[10**30, 1]], object),
        [[np.int64(2**62), Fraction(np.int64(2**62))]],
        ((1, 2),),
    ],
)
def test_whole_numbers_become_python_integers(table):
    rows, scale = Game.from_payoffs(table, table).stages[0][0].payoffs[1].integers
    assert (rows, scale) == (tuple(tuple(map(int, row)) for row in table), 1)
    assert {type(entry) for row in rows for entry in row} == {int}


@pytest.mark.parametrize(
    ("table", "place"),
    [
        ([[1, 2], [3, True]], r"\[1\]\[1\]"),
        ([[1, 2], [3]], r"\[1\]: expected a list of 2"),
        ([[1, 2], b"ab"], r"\[1\]: expected a list of 2"),
        ([[1, 2], [3, [4]]], r"\[1\]\[1\]"),
        ([[], []], r"\[0\]: expected a list of 2"),
        (np.ones((2, 2), bool), r"\[0\]\[0\]"),
        (np.ones((2, 3)), r"\[0\]: expected a list of 2"),
        (np.array([[1, 2], [np.nan, 4]]), r"\[1\]\[0\]: expected a finite"),
        (np.ma.masked_equal([[1, 2], [3, 4]], 2), r"\[0\]\[1\]"),
    ],
)
def test_a_bad_entry_is_named(table, place):
    with pytest.raises(InputError, match=rf"payoffs\[1\]{place}"):
        Game.from_payoffs([[1, 2], [3, 4]], table)


def test_a_wide_table_has_the_same_views():
    entries = tuple(tuple(Fraction(a - b, 10**9 + 7 * a + b) for b in range(7)) for a in range(7))
    table = Table.of(entries)
    assert table.wide and table.entries == entries == Table(*table.integers).entries
    assert max(row.scale for row in table.vectors) ** 4 < table.integers[1]


@pytest.mark.filterwarnings("ignore:the matrix subclass")
@pytest.mark.parametrize("rows", [[[1, 2], [3, 4]], [[0.1, 2, 1 / 3]], [[0.5] * 9] * 9])
def test_a_numpy_matrix_is_read_as_its_rows(rows):
    matrix = np.matrix(rows)
    assert Game.from_payoffs(matrix, matrix) == Game.from_payoffs(rows, rows)
    assert flatten([matrix, matrix], (2, *matrix.shape), "") == flatten(
        [rows, rows], (2, *matrix.shape), ""
    )


@pytest.mark.parametrize("shape", [(0,), (0, 0), (0, 2), (2, 0)])
@pytest.mark.parametrize("dtype", [int, float])
def test_an_empty_array_is_named(shape, dtype):
    with pytest.raises(InputError, match=r"payoffs\[0\].*empty"):
        Game.from_payoffs(np.zeros(shape, dtype), np.zeros(shape, dtype))
    with pytest.raises(InputError, match=r"payoffs\[1\].*expected a list of 2"):
        Game.from_payoffs(np.eye(2), np.zeros(shape, dtype))


@pytest.mark.parametrize("power", [-4000, -400, -90, 90, 400, 4000])
def test_a_long_number_is_rounded_once(power):
    for digits, shown in [("1", "1"), ("1.2345649", "1.23456"), ("9.9999951", "10")]:
        written = decimal(Fraction(digits) * Fraction(10) ** power, 6)
        assert Fraction(written) == Fraction(shown) * Fraction(10) ** power
