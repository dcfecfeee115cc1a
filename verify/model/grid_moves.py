"""Transitions in a numpy array whose entries share a small denominator, read all at once."""

from functools import cached_property
from math import lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..exact.rationals import MAX_FLOAT_DENOMINATOR, float_ratio
from ..exact.tables import IntegerRows, Table


class GridTable(Table):
    """A table that stays an array of numerators until its `integers` are asked for."""

    array: NDArray[np.int64]
    scale: int

    def __init__(self, array: NDArray[np.int64], scale: int) -> None:
        attributes = self.__dict__  # a table refuses plain assignment
        attributes["array"], attributes["scale"] = array, scale

    @cached_property
    def integers(self) -> tuple[IntegerRows, int]:
        return tuple(map(tuple, self.array.tolist())), self.scale


def grid_tables(transitions: NDArray[Any]) -> list[Table] | None:
    """A table for each stage of ...[a][x']. None: the rows need reading one by one."""
    stages, scale = transitions.reshape(-1, *transitions.shape[-2:]), 1
    if not (stages.item(stages.argmin()) >= 0 and stages.item(stages.argmax()) <= 1):
        return None
    strays = stages[0]  # one stage usually shows the denominator
    while strays.size:
        for chance in set(strays.ravel()[:40].tolist()):
            if round(chance * scale) / scale != chance:
                scale = lcm(scale, float_ratio(chance)[1])
                if scale > MAX_FLOAT_DENOMINATOR:
                    return None
        numerators = np.rint(stages * scale)
        strays = stages[numerators / scale != stages]
    if set(np.einsum("sax->sa", numerators).ravel().tolist()) != {scale}:
        return None
    return [GridTable(array, scale) for array in numerators.astype(np.int64)]
