"""Guesses: the same dual simplex in floats, on many programs at once. Nothing here is trusted."""

from collections.abc import Sequence
from fractions import Fraction
from time import monotonic
from typing import Any

import numpy as np
from numpy.typing import NDArray

from snecheck.verify.commitment.simplex import Multipliers, Row
from snecheck.verify.errors import OutOfTimeError

Array = NDArray[Any]
Guess = tuple[list[int], Multipliers]  # the non-basic labels, and the rounded duals

BATCH_ENTRIES = 100_000  # tableaux that are pivoted together should fit in the cache
TOLERANCE = 1e-9
DUAL_BITS = 44


def guess(
    objectives: dict[int, dict[int, Row]],
    follower: Sequence[Row],
    masses: Row | None,
    floor: Fraction | None,
    deadline: float | None,
) -> dict[int, Guess]:
    """For each action's program, its optimum, or a basis that shows it to be worth too little."""
    columns = {c: column for own in objectives.values() for c, column in own.items()}
    gains, exponents = _scaled(list(columns.values()), masses)
    unit = int(exponents.max())
    gains = np.ldexp(gains, exponents[:, None] - unit)
    position = {c: i for i, c in enumerate(columns)}
    scores, exponents = _scaled(list(zip(*follower)), masses)
    cutoff = -2.0 if floor is None else float(floor / Fraction(2) ** unit)
    size, width = len(follower), len(scores)
    guesses, actions = {}, list(objectives)
    count = max(1, BATCH_ENTRIES // (size * width))
    for start in range(0, len(actions), count):
        chosen = actions[start : start + count]
        most = max(len(objectives[b]) for b in chosen)
        keys = [[*objectives[b], *[min(objectives[b])] * most][:most] for b in chosen]
        shifts = np.maximum(exponents[chosen, None], exponents)
        own = np.ldexp(1.0, exponents[chosen, None] - shifts)[..., None] * scores[chosen, None]
        margins = own - np.ldexp(1.0, exponents - shifts)[..., None] * scores
        batch = _Batch(gains[[[position[c] for c in row] for row in keys]], margins, np.array(keys))
        with np.errstate(all="ignore"):
            cutoff = batch.run(cutoff, deadline)
        duals = np.rint(np.ldexp(np.nan_to_num(batch.duals).clip(0, 1e30), DUAL_BITS)).tolist()
        for b, labels, weights, shift in zip(
            chosen, batch.labels.tolist(), duals, (unit - shifts).tolist()
        ):
            up = max(0, -min(shift))
            used = [(k - size, int(y)) for k, y in zip(labels, weights) if y and k >= size]
            guesses[b] = (
                labels[:-1],
                Multipliers(
                    {k - width: y << up for k, y in used if k >= width},
                    {k: y << (up + shift[k]) for k, y in used if k < width},
                ),
            )
    return guesses


def _scaled(columns: Sequence[Row], masses: Row | None) -> tuple[Array, Array]:
    """Each column over the masses, as floats of at most 1 and a binary exponent."""
    try:
        values, base = np.array(columns, float) / np.array(masses or 1, float), 0
    except OverflowError:
        divisors = masses or [1] * len(columns[0])
        powers = [
            max(x.bit_length() - m.bit_length() for x, m in zip(c, divisors)) for c in columns
        ]
        values = np.array(
            [
                [x / (m << e) if e >= 0 else (x << -e) / m for x, m in zip(column, divisors)]
                for column, e in zip(columns, powers)
            ]
        )
        base = np.array(powers)
    largest = np.abs(values).max(axis=1)
    exponents = np.frexp(largest)[1]
    values, exponents = np.ldexp(values, -exponents[:, None]), exponents + base
    return values, np.where(largest > 0, exponents, exponents.min())


class _Batch:
    """Full tableaux [program][row][column], laid out and labelled as `Program`'s; the last row is the cost."""

    def __init__(self, gains: Array, margins: Array, keys: Array) -> None:
        count, width, size = margins.shape
        each, start = np.arange(count), gains[:, 0].argmax(axis=1)
        only = np.eye(size)[start, None]
        forms = np.concatenate([only, margins, gains[:, 1:] - gains[:, :1], gains[:, :1]], axis=1)
        constants = forms[each, :, start, None]
        self.tableaux = np.concatenate([forms - constants, constants], axis=2)
        self.tableaux[each, 1 + width :, start] = 1
        # Slightly uneven costs keep the ratio test from stalling on ties.
        self.tableaux[:, -1, :-1] -= 1e-11 * (1 + np.arange(size) * 0.618 % 1)
        self.tableaux[each, -1, start] = -1
        rivals = np.broadcast_to(size + np.arange(width), (count, width))
        self.basic = np.concatenate([start[:, None], rivals, size + width + keys[:, 1:]], axis=1)
        self.labels = np.tile(
            np.arange(size + 1), (count, 1)
        )  # the last: the row that is left violated
        self.labels[each, start] = size + width + keys[:, 0]
        self.duals = np.zeros((count, size + 1))

    def run(self, cutoff: float, deadline: float | None) -> float:
        """Pivot each program until it is solved or falls below the best value, which is returned."""
        tableaux, basic, labels = self.tableaux, self.basic, self.labels
        live = each = np.arange(len(tableaux))
        for _ in range(10 * sum(tableaux.shape[1:])):
            if deadline is not None and monotonic() > deadline:
                raise OutOfTimeError
            body, cost = tableaux[:, :-1], tableaux[:, -1]
            values = body[:, :, -1]
            norms = np.einsum("pij,pij->pi", body, body) + STEEP
            leaving = (np.square(np.minimum(values + TOLERANCE, 0)) / norms).argmax(
                axis=1
            )  # the steepest edge
            row = tableaux[each, leaving]
            rates = row[:, :-1]
            entering = (rates / (1e-13 + np.abs(cost[:, :-1]))).argmax(axis=1)
            pivot = row[each, entering]
            solved = row[:, -1] >= -TOLERANCE
            if solved.any():
                cutoff = max(cutoff, cost[solved, -1].max())
            going = ~solved & (pivot > TOLERANCE) & (cost[:, -1] > cutoff - 100 * TOLERANCE)
            if not going.all():
                # Along an empty program's ray, go far enough to pass below every payoff.
                reach = np.where(~solved & (pivot <= TOLERANCE), -4 / row[:, -1], 0)
                self.duals[live, :-1] = -cost[:, :-1] - reach[:, None] * rates
                self.duals[live, -1], labels[live, -1] = reach, basic[live, leaving]
                if not going.any():
                    break
                live, tableaux, row = live[going], tableaux[going], row[going]
                leaving, entering, pivot = leaving[going], entering[going], pivot[going]
                each = each[: len(live)]
            column = tableaux[each, :, entering]
            column[each, leaving] += 1
            row[each, entering] -= 1
            row /= pivot[:, None]
            tableaux -= np.einsum("pi,pj->pij", column, row)
            basic[live, leaving], labels[live, entering] = (
                labels[live, entering],
                basic[live, leaving],
            )
        return cutoff


STEEP = 1.0
