"""Whether the worst ratio of a `BigO` keeps growing with an input."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from math import log
from typing import NamedTuple

import numpy as np

Ratios = dict[Fraction, Fraction]  # the worst at each size

RUNGS = 6
SPAN = 256  # the largest value over the smallest that is searched
GROWING = 0.25  # a smaller exponent cannot be told from a ratio that levels off slowly


class Growth(NamedTuple):
    exponent: float
    growing: bool


def ladder(least: Fraction, greatest: Fraction) -> list[Fraction]:
    """The values at which the worst ratio is sought: evenly spaced on a log scale."""
    least = max(least, greatest / SPAN)
    if least >= greatest:
        return [greatest]
    inner = (
        Fraction(float(least) * float(greatest / least) ** (i / (RUNGS - 1)))
        for i in range(RUNGS - 1)
    )
    rounded = (Fraction(round(x)) if x >= 1 else x.limit_denominator(int(4 / x)) for x in inner)
    return sorted({*(min(greatest, max(least, x)) for x in rounded), greatest})


def on_ladder(ratios: Ratios) -> Ratios:
    """Those at the sizes that are nearest to the rungs, where they were searched for."""
    rungs = {_nearest(ratios, step) for step in ladder(min(ratios), max(ratios))}
    return {size: ratios[size] for size in sorted(rungs)}


def around_ladder(ratios: Ratios) -> Ratios:
    """The worst around each rung. A ratio may grow at other sizes alone, such as the odd ones."""
    rungs, around = list(on_ladder(ratios)), defaultdict(list)
    for size in sorted(size for size in ratios if size >= rungs[0]):
        around[_nearest(rungs, size)].append(size)
    worst = (
        max(sizes, key=lambda size: (ratios[size], -abs(size - rung)))
        for rung, sizes in around.items()
    )
    return {size: ratios[size] for size in worst}


def _nearest(sizes: Iterable[Fraction], wanted: Fraction) -> Fraction:
    return min(sizes, key=lambda size: abs(size - wanted))


def growth(ratios: Ratios) -> Growth:
    """Fit a power to the worst ratios, which are by ascending size.

    A bounded ratio such as (H - 1) / H also rises at first, so the fit allows for such a factor.
    """
    sizes = [size for size in ratios if size > 0 and ratios[size] > 0]
    if len(sizes) < 2:
        return Growth(0.0, False)
    x, y = (
        np.array([log(each) for each in column])
        for column in (sizes, map(ratios.__getitem__, sizes))
    )
    middle = (len(sizes) - 1) // 2
    late = float((y[-1] - y[middle]) / (x[-1] - x[middle]))
    exponent = late
    if len(sizes) > 3 and sizes[0] >= 1:
        terms = np.array([x, np.ones_like(x), 1 / (np.exp(x) - 0.5)]).T
        exponent = min(late, float(np.linalg.lstsq(terms, y)[0][0]))
    return Growth(exponent, exponent > GROWING)
