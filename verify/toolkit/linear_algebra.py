"""Numpy arrays of exact numbers, and the linear algebra that numpy has only for floats."""

from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..exact.algebraic import fraction, matrix
from ..exact.infinity import inf
from ..exact.rationals import exact
from ..exact.scalars import power, scalar, sqrt
from ..exact.steering import is_steering

Array = NDArray[Any]

SINGULAR = "the matrix is singular"
STEERING_TOLERANCE = 1e-12


def _entry(value: Any) -> Any:
    if isinstance(value, (list, tuple, np.ndarray)):
        raise InputError("an array's rows must all have one length")
    return exact(value) if isinstance(value, str) else scalar(value)


_entries = np.frompyfunc(_entry, 1, 1)


def array(data: Any) -> Array:
    """A new array of exact numbers, from numbers or text such as "1/3". Floats are refused."""
    if hasattr(data, "mask") and np.any(data.mask):
        raise InputError("an array must have no masked entries")
    if is_steering():
        with suppress(ValueError):  # numpy cannot read "1/3"
            return np.array(data, dtype=float)
    return np.asarray(_entries(np.asarray(data, dtype=object)), float if is_steering() else object)


def unboxed(result: Any) -> Any:
    """An array without axes becomes its number."""
    return result.item() if getattr(result, "shape", None) == () else result


def zeros(shape: int | tuple[int, ...]) -> Array:
    """An array of zeros."""
    return np.full(shape, scalar(0))


def ones(shape: int | tuple[int, ...]) -> Array:
    """An array of ones."""
    return np.full(shape, scalar(1))


def eye(size: int) -> Array:
    """The identity matrix."""
    identity = zeros((size, size))
    identity.flat[:: size + 1] = scalar(1)
    return identity


def outer(left: Any, right: Any) -> Array:
    """The matrix of each left[i] * right[j]."""
    return np.outer(array(left), array(right))


def trace(square: Any) -> Any:
    """The sum of the diagonal."""
    return scalar(_square(square).trace())


def det(square: Any) -> Any:
    """The determinant."""
    entries = _square(square)
    if is_steering():
        return float(np.linalg.det(entries))
    if is_rational(entries):
        return fraction(matrix(entries.tolist()).det())
    return _eliminate(entries)


def inv(square: Any) -> Array:
    """The inverse. A singular matrix raises `ZeroDivisionError`."""
    entries = _square(square)
    return _solve(entries, eye(len(entries)))


def solve(square: Any, right: Any) -> Array:
    """The x with `square @ x == right`, where `right` is a vector or a matrix."""
    entries, columns = _square(square), array(right)
    if columns.ndim not in (1, 2) or len(columns) != len(entries) or not columns.size:
        raise InputError(f"a matrix of shape {entries.shape} cannot give one of {columns.shape}")
    return _solve(entries, columns.reshape(len(entries), -1)).reshape(columns.shape)


def _solve(square: Array, columns: Array) -> Array:
    try:
        if is_steering():
            return np.linalg.solve(square, columns)
        if is_rational(square) and is_rational(columns):
            solved = matrix(square.tolist()).solve(matrix(columns.tolist()))
            return np.array([[*map(fraction, row)] for row in solved.tolist()], dtype=object)
    except (np.linalg.LinAlgError, ZeroDivisionError):
        raise ZeroDivisionError(SINGULAR) from None
    both = np.hstack([square, columns])
    if _eliminate(both) == 0:
        raise ZeroDivisionError(SINGULAR)
    return both[:, len(square) :]


def _eliminate(rows: Array) -> Any:
    """Gauss-Jordan elimination of the first square of columns, in place. Gives its determinant."""
    determinant: Any = Fraction(1)
    for i in range(len(rows)):
        pivot = next((j for j in range(i, len(rows)) if rows[j, i] != 0), None)
        if pivot is None:
            return Fraction(0)
        rows[[i, pivot]] = rows[[pivot, i]]
        determinant *= rows[i, i] if pivot == i else -rows[i, i]
        row = rows[i, i + 1 :] / rows[i, i]
        rows[:, i + 1 :] -= np.outer(rows[:, i], row)
        rows[i, i + 1 :] = row
    return determinant


def is_semidefinite(square: Any) -> bool:
    """Whether a matrix is symmetric and has no negative eigenvalue."""
    rest = _square(square)
    if is_steering():
        return bool(np.linalg.eigvalsh(rest)[0] >= -STEERING_TOLERANCE)
    if (rest != rest.T).any():
        return False
    while len(rest):  # no pivot may be negative, and a zero pivot must have a zero row
        pivot, top, rest = rest[0, 0], rest[0, 1:], rest[1:, 1:]
        if pivot > 0:
            rest = rest - np.outer(top, top / pivot)
        elif pivot < 0 or any(top):
            return False
    return True


def norm(vector: Any, order: Any = None, axis: int | None = None) -> Any:
    """The Euclidean norm, or that of an `order` from 1 to `inf`. A matrix gives its Frobenius norm.

    With an `axis`, it gives the norm of each vector along that axis.
    """
    entries = array(vector)
    if order is not None and axis is None and entries.ndim > 1:
        raise InputError("norm: an order is for vectors, so give an axis or flatten the array")
    if order is None or order == 2:
        return sqrt(np.sum(entries * entries, axis))
    if order == inf:
        return unboxed(np.max(abs(entries), axis, initial=scalar(0)))
    if order < 1:
        raise InputError(f"norm: the order must be at least 1, found {order}")
    return power(np.sum(power(abs(entries), order), axis), 1 / scalar(order))


def weighted_norm(vector: Any, weights: Any) -> Any:
    """sqrt(v^T A v), for a semidefinite matrix A. An array of vectors gives an array."""
    entries, square = array(vector), _square(weights)
    if entries.shape[-1:] != square.shape[:1]:
        raise InputError(f"a matrix of shape {square.shape} cannot weigh one of {entries.shape}")
    return sqrt(np.sum(entries @ square * entries, axis=-1))


def is_rational(entries: Array) -> bool:
    return {*map(type, entries.flat)} <= {Fraction}


def _square(data: Any) -> Array:
    entries = array(data)
    if entries.ndim != 2 or entries.shape[0] != entries.shape[1] or not entries.size:
        raise InputError(f"expected a square matrix, found the shape {entries.shape}")
    return entries
