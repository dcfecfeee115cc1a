"""The number rules applied to a whole numpy array at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from snecheck.verify.rationals import DENSE_DOUBLES, MAX_FLOAT_DENOMINATOR, Ratio, float_ratio

Array = NDArray[Any]
GRID = 1 << 62


def whole_numbers(array: Array) -> list[Any] | None:
    """Nested lists of `int`, if the entries are machine integers or whole floats that fit one."""
    if array.dtype.kind == "f" and float(np.abs(array).max()) < GRID:
        whole = array.astype(np.int64)
        if not np.count_nonzero(whole != array):
            array = whole
    return array.tolist() if array.dtype.kind in "iu" else None


def read_numbers(flat: Array) -> list[int] | list[Ratio] | None:
    """None: the entries need looking at one by one, perhaps to name a bad one."""
    if (whole := whole_numbers(flat)) is not None:
        return whole
    if flat.dtype.kind != "f" or flat.itemsize > 8 or not np.isfinite(flat).all():
        return None
    if len(flat) < 100:
        return list(map(float_ratio, flat.tolist() if flat.itemsize == 8 else flat))
    sample = flat[:100]
    if len(set(sample.tolist())) < len(sample):  # repeats: convert each value once
        distinct, places = np.unique(flat, return_inverse=True)
        return list(map(_float_ratios(distinct).__getitem__, places.tolist()))
    return _float_ratios(flat)


def _float_ratios(flat: Array) -> list[Ratio]:
    """`float_ratio` of each entry, by continued fractions of its rounding interval in int64.

    An interval whose ends are off the grid is widened. Finding no simple fraction in it is
    still final, and an entry that has one is settled alone.
    """
    ratios = list(map(float.as_integer_ratio, flat.tolist()))
    size = np.abs(flat)
    if flat.itemsize == 8 and size.max() < DENSE_DOUBLES:
        q = _last_simple_convergent(size)
        p = np.rint(flat * q)
        simple = p / q == flat
        return _overwrite(ratios, np.flatnonzero(simple), p[simple].astype(np.int64), q[simple])
    places = np.flatnonzero((size != np.floor(size)) & (size > 2.0**-21))
    size = size[places]
    wide = size.astype(np.float64)
    whole = np.floor(wide)
    centre = (wide - whole) * GRID  # all of these float operations are exact
    below = (wide - np.nextafter(size, 0)) * (GRID // 2)
    above = (np.nextafter(size, np.inf) - wide) * (GRID // 2)
    low = np.floor(centre).astype(np.int64) - np.ceil(below).astype(np.int64)
    high = np.ceil(centre).astype(np.int64) + np.ceil(above).astype(np.int64)
    p, q = _simplest_on_grid(low, high)
    p = (p + whole.astype(np.int64) * q) * np.sign(flat[places]).astype(np.int64)
    sure = (q > 0) & (below >= 1)
    for place in places[(q > 0) & ~sure].tolist():
        ratios[place] = float_ratio(flat[place])
    return _overwrite(ratios, places[sure], p[sure], q[sure])


def _overwrite(ratios: list[Ratio], places: Array, p: Array, q: Array) -> list[Ratio]:
    for place, ratio in zip(places.tolist(), zip(p.tolist(), q.tolist())):
        ratios[place] = ratio
    return ratios


def _last_simple_convergent(size: Array) -> Array:
    """Its denominator. Cutting a double to the grid moves it too little to change a near one."""
    b = (size % 1 * GRID).astype(np.int64)
    a = np.full_like(b, GRID)
    last: Array = np.ones_like(b)
    q = last
    previous, beyond = np.zeros_like(b), MAX_FLOAT_DENOMINATOR + 1
    while np.count_nonzero(simple := q < beyond):
        last = np.where(simple, q, last)
        a, (term, b) = b, np.divmod(a, np.maximum(b, 1))
        previous, q = q, np.minimum(np.minimum(np.maximum(term, 1), beyond) * q + previous, beyond)
    return last


def _simplest_on_grid(low: Array, high: Array) -> Array:
    """The simplest p/q in each [low, high] / GRID, or 0/0 if it is not simple."""
    found = np.zeros((2, len(low)), np.int64)
    zero, one, grid = (np.full(len(low), n, np.int64) for n in (0, 1, GRID))
    state = np.array([np.arange(len(low)), grid, high, grid, low, zero, one, one, zero])
    while state.size:
        index, a, b, c, d, p, q, previous_p, previous_q = state
        whole, rest = np.divmod(a, b)
        ceiling = whole + (rest > 0)
        parted = ceiling <= c // d
        term = np.minimum(np.where(parted, ceiling, whole), MAX_FLOAT_DENOMINATOR + 1)
        next_p, next_q = term * p + previous_p, term * q + previous_q
        simple = next_q <= MAX_FLOAT_DENOMINATOR
        if (done := parted & simple).any():
            found[:, index[done]] = next_p[done], next_q[done]
        state = np.array([index, d, c - whole * d, b, rest, next_p, next_q, p, q])
        state = state.compress(simple & ~parted, axis=1)
    return found
