"""Exact solutions of the linear systems that evaluate a stationary policy."""

from collections.abc import Sequence
from functools import reduce
from itertools import zip_longest
from math import prod
from typing import Any

import numpy as np
from flint import fmpz_mat
from numpy.typing import NDArray

from ...exact.tables import Vector, products

Array = NDArray[Any]  # of integers: machine ones, or Python's
MANY_UNKNOWNS = 25  # from here, arithmetic on arrays of digits beats that on long integers


def solve_system(matrix: Array, sides: Sequence[int]) -> Vector:
    """The x with matrix @ x = sides, for a matrix whose diagonal dominates each row."""
    guess = _lifted(matrix, sides, bits) if (bits := _digit_bits(matrix)) else None
    if guess and times(matrix, guess.numerators) == [side * guess.scale for side in sides]:
        return guess
    augmented: Any = fmpz_mat([[*row, side] for row, side in zip(matrix.tolist(), sides)])
    reduced, pivot, size = augmented.rref(inplace=True)
    sign = 1 if pivot > 0 else -1
    return Vector([sign * int(reduced[i, size]) for i in range(size)], sign * int(pivot))


def times(matrix: Array, vector: Sequence[int]) -> list[int]:
    """matrix @ vector. Floats hold each product with a column of digits exactly."""
    if not (bits := _digit_bits(matrix)):
        return products(matrix.tolist(), vector)
    return _from_digits(matrix.astype(float) @ _digits(vector, bits), bits)


def _digit_bits(matrix: Array) -> int | None:
    """A width of digits with which no sum along a row passes 2^52, if digits are worth using."""
    if matrix.shape[1] < MANY_UNKNOWNS or matrix.dtype == object:
        return None
    norm = np.abs(matrix).sum(axis=1, dtype=float).max()
    return 32 if norm < 2**18 else 16 if norm < 2**34 else None


def _digits(numbers: Sequence[int], bits: int) -> Array:
    """[number][place], the highest place first, as floats. Only that place may be negative."""
    size = (max(map(int.bit_length, numbers)) // bits + 1) * bits // 8
    packed = b"".join([number.to_bytes(size, signed=True) for number in numbers])
    digits = np.frombuffer(packed, f">u{bits // 8}").reshape(len(numbers), -1).astype(float)
    digits[:, 0] -= (digits[:, 0] >= 2 ** (bits - 1)) * 2.0**bits
    return digits


def _from_digits(digits: Array, bits: int) -> list[int]:
    """The inverse of `_digits`, for whole floats of either sign and up to 2^53 in every place."""
    stride = 64 // bits  # every stride-th digit has a 64-bit word to itself
    count, places = digits.shape
    width = (places // stride + 3) * stride  # the first places take a row's carries
    words = np.full((count, width), 2**53, np.int64)
    words[:, :stride] = 0
    words[:, -places:] += digits.astype(np.int64)
    offset = ((1 << bits * (width - stride)) - 1) // ((1 << bits) - 1) << 53
    parts = (int.from_bytes(words[:, i::stride].astype(">u8").tobytes()) for i in range(stride))
    size = width * bits // 8
    packed = reduce(lambda high, low: (high << bits) + low, parts).to_bytes(count * size)
    return [int.from_bytes(packed[i : i + size]) - offset for i in range(0, len(packed), size)]


def _lifted(matrix: Array, sides: Sequence[int], bits: int) -> Vector | None:
    """A guess: one float inverse gives digit after digit of x, whose fractions are then found.

    The residual stays an exact small integer, so errors do not add up (Wan, 2006).
    """
    whole, floats = _digits(sides, bits).T, matrix.astype(float)
    largest = prod(matrix.diagonal().tolist())  # bounds the determinant, and so the denominators
    places = 2 * largest.bit_length() // bits + 3
    base, residual = np.full(len(sides), 2.0**bits), np.zeros(len(sides))
    inverse, digits = np.linalg.inv(floats), np.empty((len(whole) + places, len(sides)))
    with np.errstate(all="ignore"):
        for digit, side in zip_longest(digits, whole):
            residual *= base  # numpy multiplies by an array sooner than by a number
            if side is not None:
                residual += side
            residual -= floats.dot(np.rint(inverse.dot(residual), digit))
    if not (np.abs(digits) < 2**53).all():
        return None
    return _rationals(_from_digits(digits.T, bits), bits * places, largest)


def _rationals(numbers: Sequence[int], shift: int, largest: int) -> Vector:
    """The fractions, with one denominator of at most `largest`, beside the numbers / 2^shift."""
    scale, numerators = 1, list[int]()
    for number in numbers:
        nearest, is_whole = _rounded(number, shift, scale)
        if not is_whole:
            factor = _denominator(number * scale, 1 << shift, largest // scale)
            scale, numerators = scale * factor, [n * factor for n in numerators]
            nearest, _ = _rounded(number, shift, scale)
        numerators.append(nearest)
    return Vector(numerators, scale)


def _rounded(number: int, shift: int, scale: int) -> tuple[int, bool]:
    """The integer nearest scale * number / 2^shift, and whether that is whole to 24 bits."""
    point = min(shift, scale.bit_length() + 32)  # later places cannot matter
    raised = ((number >> shift - point) * scale >> point - 24) + 1
    return raised >> 24, raised & 0xFFFFFF < 2


def _denominator(top: int, bottom: int, most: int) -> int:
    """That of the last convergent of top / bottom whose denominator is at most `most`."""
    previous, last, rest = 0, 1, top % bottom
    while rest:
        (term, rest), bottom = divmod(bottom, rest), rest
        if (following := term * last + previous) > most:
            break
        previous, last = last, following
    return last
