"""Bases and multipliers proposed by floats, and the exact bounds that those multipliers prove."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from snecheck.verify.commitment.floats import Array, Batch
from snecheck.verify.commitment.simplex import Multipliers, Row

BATCH_ENTRIES = 400_000  # tableaux that are pivoted together should fit in the cache
DUAL_BITS = 30


class Guesser:
    """One game in floats. `gains[c]` is an objective and `follower[a]` a row of payoffs."""

    def __init__(self, gains: Sequence[Row], follower: Sequence[Row], masses: Row | None) -> None:
        self.exact_gains, self.exact_scores = _integers(gains), _integers(follower).T
        near_one, exponents = _scaled(self.exact_gains, masses)
        self.exponent = int(exponents.max())
        self.gains = np.ldexp(near_one, exponents[:, None] - self.exponent)
        self.scores, self.exponents = _scaled(self.exact_scores, masses)
        self.batch_size = max(1, BATCH_ENTRIES // self.scores.size)
        self.cutoff = -2.0  # the best value seen, in the floats' units

    def approximate(self, value: Fraction) -> float:
        return float(max(-2, min(2, value / Fraction(2) ** self.exponent)))

    def guess(self, objectives: dict[int, list[int]], deadline: float | None) -> "Guess":
        """For each action's program, its optimum or a basis at which it is worth too little."""
        actions, most = list(objectives), max(map(len, objectives.values()))
        chosen = np.array([own + own[:1] * (most - len(own)) for own in objectives.values()])
        exponents = self.exponents[actions, None]
        larger = np.maximum(exponents, self.exponents)
        margins = np.ldexp(1.0, exponents - larger)[..., None] * self.scores[actions, None]
        margins -= np.ldexp(1.0, self.exponents - larger)[..., None] * self.scores
        batch = Batch(self.gains[chosen], margins)
        with np.errstate(all="ignore"):
            self.cutoff = batch.run(self.cutoff, deadline)
        return Guess(self, actions, chosen, batch, self.exponent - larger)


class Guess:
    """The outcome of one batch. Its duals are rounded to integers, so `bounds` is exact."""

    def __init__(
        self, game: Guesser, actions: list[int], chosen: Array, batch: Batch, shifts: Array
    ) -> None:
        self.game, self.actions, self.chosen, self.labels = game, actions, chosen, batch.labels
        width, size = game.scores.shape
        duals = np.fmin(np.fmax(batch.duals[:, size:], 0), 2.0**DUAL_BITS)
        weights = np.rint(np.ldexp(duals, DUAL_BITS)).astype(np.int64)
        weights[:, width] += 1  # so that some objective always has weight
        up = max(0, -int(shifts.min()))
        tables = game.exact_gains, game.exact_scores
        largest = max(max(int(table.max()), -int(table.min()), 1) for table in tables)
        reach = 2 * largest * int(weights.max()) * weights.shape[1]
        if reach << up + max(0, int(shifts.max())) >= 2**63:
            weights, shifts = weights.astype(object), shifts.astype(object)
        self.on_rivals, self.on_objectives = (
            weights[:, :width] << shifts + up,
            weights[:, width:] << up,
        )

    def bounds(self) -> Iterator[tuple[int, list[int], int]]:
        """Each action, a column and a divisor: its program is worth at most their ratio."""
        gains, scores = self.game.exact_gains, self.game.exact_scores
        sums = (self.on_objectives[..., None] * gains[self.chosen]).sum(axis=1)
        sums = sums + self.on_rivals.sum(axis=1)[:, None] * scores[self.actions]
        sums = sums - self.on_rivals @ scores
        return zip(self.actions, sums.tolist(), self.on_objectives.sum(axis=1).tolist())

    def basis(self, action: int) -> list[int]:
        """The non-basic variables, labelled as in `Program`."""
        index, surplus = self.actions.index(action), sum(self.game.scores.shape)
        chosen, labels = self.chosen[index].tolist(), self.labels[index].tolist()
        return [j if j < surplus else surplus + chosen[j - surplus] for j in labels]

    def multipliers(self, action: int) -> Multipliers:
        index = self.actions.index(action)
        objectives = dict.fromkeys(self.chosen[index].tolist(), 0)
        for c, y in zip(self.chosen[index].tolist(), self.on_objectives[index].tolist()):
            objectives[c] += y
        return Multipliers(objectives, dict(enumerate(self.on_rivals[index].tolist())))


def _integers(rows: Sequence[Row]) -> Array:
    try:
        return np.array(rows, np.int64)
    except OverflowError:
        return np.array(rows, object)


def _scaled(columns: Array, masses: Row | None) -> tuple[Array, Array]:
    """Each column over the masses, as floats of at most 1 and a binary exponent."""
    base = np.zeros(len(columns), int)
    try:
        values = columns.astype(float) / np.array(masses or 1, float)
    except OverflowError:
        values = np.empty(columns.shape)
        for i, column in enumerate(columns.tolist()):
            pairs = list(zip(column, masses or [1] * len(column)))
            base[i] = power = max(x.bit_length() - mass.bit_length() for x, mass in pairs)
            values[i] = [(x << max(0, -power)) / (mass << max(0, power)) for x, mass in pairs]
    largest = np.abs(values).max(axis=1)
    exponents = np.frexp(largest)[1]
    values, exponents = np.ldexp(values, -exponents[:, None]), exponents + base
    return values, np.where(largest > 0, exponents, exponents.min())
