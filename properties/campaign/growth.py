"""From the worst ratios of each `BigO` to its rate."""

from collections import defaultdict
from fractions import Fraction

from ..language.ratios import LARGEST
from ..language.tallies import Tally
from ..search.rates import around_ladder, growth, on_ladder
from .claim_results import Rate

ENOUGH_SIZES = 3


def rates_of(tally: Tally) -> list[Rate]:
    ratios: dict[tuple[str, str], dict[Fraction, Fraction]] = defaultdict(dict)
    for (name, grows, size), ratio in sorted(tally.rates.items()):
        ratios[name, grows][size] = ratio
    return [_rate(name, grows, worst) for (name, grows), worst in ratios.items()]


def _rate(name: str, grows: str, worst: dict[Fraction, Fraction]) -> Rate:
    """A right side such as log H may vanish at the small sizes, which are then left out."""
    if worst[max(worst)] == LARGEST:
        return Rate(name, grows, {}, None, growing=True)
    finite = {size: ratio for size, ratio in worst.items() if ratio < LARGEST}
    searched = on_ladder(finite)
    if len(searched) < ENOUGH_SIZES:
        return Rate(name, grows, searched, None, growing=False)
    fit = growth(searched)
    if not fit.growing and (wider := growth(around := around_ladder(finite))).growing:
        searched, fit = around, wider
    return Rate(name, grows, searched, round(fit.exponent, 2), fit.growing)


def objection(rate: Rate) -> str | None:
    """Why the rate cannot be said to hold."""
    if rate.exponent is not None:
        return f"the ratio grows like {rate.grows}^{rate.exponent:.1f}" if rate.growing else None
    if rate.growing:
        return f"the ratio has no bound at the largest {rate.grows}"
    return f"a rate needs at least {ENOUGH_SIZES} values of {rate.grows}"
