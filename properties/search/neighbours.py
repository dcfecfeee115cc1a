"""Choosing where in a case to make a move, with some axes tied so that they move as one."""

from collections.abc import Mapping
from itertools import accumulate

import numpy as np

from ..strategies.raw_draws import Floats, Role
from . import moves
from .moves import Chance, Move
from .tapes import MAX_DRAWS, Block, Draws, Key

Changes = dict[Key, Block]
Ties = Mapping[Key, tuple[int, ...]]  # the axes along which a block is constant


def draw_ties(chance: Chance, draws: Draws) -> Ties:
    """Mostly the longest axis, which makes a game stationary or a sequence constant."""
    ties, longest_only = {}, chance.random() < 0.6
    for key, block in draws.items():
        shape = block.values.shape[: -1 if block.grid.role is Role.WEIGHT else None]
        if axes := [axis for axis, length in enumerate(shape) if length > 1]:
            chosen = {axis for axis in axes if chance.random() < (0.1 if longest_only else 0.35)}
            if longest_only and chance.random() < 0.85:
                steps = [axis for axis in axes if block.axes[axis] == "h"]
                chosen.add(max(steps or axes, key=shape.__getitem__))
            if chosen:
                ties[key] = tuple(sorted(chosen))
    return ties


def _free(block: Block, tied: tuple[int, ...]) -> Floats:
    """The entries that can move on their own."""
    if not tied:
        return block.values
    return block.values[tuple([slice(1 if i in tied else None) for i in range(len(block.axes))])]


def _spread(block: Block, free: Floats) -> Block:
    values = np.empty_like(block.values)
    values[...] = free
    return block.holding(values)


def with_ties(draws: Draws, ties: Ties) -> Draws:
    tied = {key: _spread(draws[key], _free(draws[key], ties[key])) for key in ties if key in draws}
    return {**draws, **tied}


class Layout:
    """The arrays of a case. Those of one shape and grid are also moved together, as a stack."""

    def __init__(self, draws: Draws, ties: Ties) -> None:
        self.ties, self.signature = ties, signature(draws)
        self.sizes = [key for key, block in draws.items() if block.is_size]
        self.arrays: list[list[Key]] = []
        self.entries, weights = 0, []
        alike: dict[object, list[Key]] = {}
        for key, block in draws.items():
            if block.grid.role is not Role.SIZE or block.grid.high - block.grid.low > 8:
                free, is_choice = _free(block, ties.get(key, ())), block.grid.role is Role.CHOICE
                self.entries += free.size
                self.arrays.append([key])
                weights.append(free.size**0.7 * (0.3 if is_choice else 1))
                if not is_choice and block.grid.role is not Role.SIZE:
                    alike.setdefault((free.squeeze().shape, block.grid), []).append(key)
        for keys in alike.values():
            if len(keys) > 1:
                weights.append(sum(weights[self.arrays.index([key])] for key in keys))
                self.arrays.append(keys)
        self._weights = list(accumulate(weights))

    def moved(self, chance: Chance, draws: Draws, move: Move, whole: bool = False) -> Changes:
        if not self.arrays:
            return self.resized(chance, draws)
        (keys,) = chance.choices(self.arrays, cum_weights=self._weights)
        grid = draws[keys[0]].grid
        frees = [_free(draws[key], self.ties.get(key, ())) for key in keys]
        stack = np.array([free.squeeze() for free in frees])
        axes = [axis for axis, length in enumerate(stack.shape) if length > 1]
        if move is moves.one or not axes or (grid.role is Role.CHOICE and move is not moves.fill):
            moves.one(chance, stack, grid)
        else:
            along = axes[0] if whole and chance.random() < 0.7 else chance.choice(axes)
            share = 0 if whole or chance.random() < 0.3 else 0.5
            if move is moves.one_hot:
                along, share = axes[-1], 0.75
            index = [
                chance.below(length) if chance.random() < share else slice(None)
                for length in stack.shape
            ]
            del index[along]
            order = [along, *(axis for axis in range(stack.ndim) if axis != along)]
            move(chance, stack.transpose(order)[(slice(None), *index)], grid)
        return {
            key: _spread(draws[key], new.reshape(free.shape))
            for key, free, new in zip(keys, frees, stack)
        }

    def resized(self, chance: Chance, draws: Draws) -> Changes:
        if not self.sizes:
            return {}
        block = draws[key := chance.choice(self.sizes)]
        values, at = block.values.copy(), chance.below(block.values.size)
        old = float(values.flat[at])
        jumps = float(block.grid.high), old + 1, old - 1, chance.other(old, block.grid)
        values.flat[at] = chance.choice(jumps)
        resized = block.holding(values)
        old_length, new_length = int(old), int(resized.values.flat[at])
        if old_length > 0 and chance.random() < 0.5:
            at = chance.below(old_length)
            return stretched(draws, old_length, new_length, at) | {key: resized}
        return {key: resized}

    def restaged(self, chance: Chance, draws: Draws) -> Changes:
        """Copy along one named axis in all arrays at once, such as a game's and a policy's step."""
        axes = [
            (name, length)
            for key, block in draws.items()
            for i, (name, length) in enumerate(zip(block.axes, block.values.shape))
            if length > 1 and i not in self.ties.get(key, ())
        ]
        if not axes:
            return {}
        (axis,) = chance.choices(
            axes, [length**2 * (1 + 3 * (name == "h")) for name, length in axes]
        )
        order, at, pick = list(range(axis[1])), chance.below(axis[1]), chance.random()
        if pick < 0.3:
            order[chance.choice((at - 1, (at + 1) % axis[1], chance.below(axis[1])))] = at
        elif pick < 0.45:
            order.insert(chance.below(axis[1]), order.pop(at))
        elif pick < 0.65:  # repeat it, and push another out at an end
            order.insert(at, at)
            del order[chance.choice((0, -1))]
        else:
            for i in chance.choice((order[:], order[:at], order[1:at], order[at:])):
                order[i] = at
        return taken(draws, [axis], order)


def taken(draws: Draws, axes: list[tuple[str, int]], order: list[int]) -> Changes:
    """The blocks that have one of these axes, with those slices of it."""
    changes = {}
    for key, block in draws.items():
        values = block.values
        for i, axis in enumerate(zip(block.axes, values.shape)):
            if axis in axes:
                values = values.take(order, i)
        if values is not block.values:
            changes[key] = block._replace(values=values)
    return changes


def stretched(draws: Draws, old: int, new: int, at: int) -> Changes:
    """Give the axes of one length another, by repeating one slice or by dropping some there."""
    axes = [a for b in draws.values() for a in zip(b.axes, b.values.shape) if a[1] == old]
    if not axes or not 0 < new <= MAX_DRAWS:
        return {}
    steps = [axis for axis in axes if axis[0] == "h"]
    order, at = list(range(old)), min(at, new)
    order[at : at + max(0, old - new)] = [at] * (new - old)
    return taken(draws, steps or axes, order)


def signature(draws: Draws) -> list[object]:
    return [(key, block.values.shape, block.grid) for key, block in draws.items()]


def onward(draws: Draws, earlier: Draws, factor: float) -> Changes:
    """Go on in the direction from an earlier point to this one."""
    return {
        key: block.holding(block.values + factor * (block.values - old.values))
        for key, block in draws.items()
        if (old := earlier.get(key, block)) is not block
        and old.values.shape == block.values.shape
        and block.grid.role is not Role.CHOICE
    }
