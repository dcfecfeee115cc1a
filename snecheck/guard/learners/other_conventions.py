"""Which other convention a learner follows, judging by its answers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from fractions import Fraction
from itertools import product

import numpy as np

from snecheck.guard.guard_case import Array
from snecheck.guard.learners.conventions import WORDS, Convention
from snecheck.guard.learners.learner_case import LearnerCase, one_hot
from snecheck.verify.errors import InputError
from snecheck.verify.exact.rationals import simplest_between
from snecheck.verify.model.stages import TIE_RULES

PROBE_EPISODES = 15

Probe = Callable[[LearnerCase], Array]  # the learner's Q, or NaN if it gives none


def candidates(
    declared: Convention, followers: int, probe: Probe, answers: Sequence[Array]
) -> list[Convention]:
    """Conventions with the constants and clips that it seems to have, the nearest first."""
    seen, options = np.concatenate([q.ravel() for q in answers]), []
    if np.isnan(seen).any():
        return []
    for measured, cap, floor, ties in product(
        dict.fromkeys([declared, *_measured(probe, followers)]),
        [declared.cap, *WORDS["cap"], _tidy(seen.max())],
        [declared.floor, *WORDS["floor"], _tidy(seen.min())],
        TIE_RULES if followers else [declared.ties],
    ):
        with suppress(InputError):
            options.append(replace(measured, cap=cap, floor=floor, ties=ties))

    def distance(option: Convention) -> int:
        return sum(getattr(option, f.name) != getattr(declared, f.name) for f in fields(option))

    return sorted(filter(distance, dict.fromkeys(options)), key=distance)


def _measured(probe: Probe, followers: int) -> Iterator[Convention]:
    """Read the numbers off a game with one state and one action, too mild for any clip.

    With m samples and rho = m / (m + ridge), both steps get the same bonus B, and
    Q[0] = discount rho Q[1] + (r or rho r) + B, which is linear in r and in beta.
    """
    reward, beta = 1 / 4, 1 / 64
    base, richer, bolder = (
        probe(_mild_case(followers, *point)).ravel()
        for point in ((reward, beta), (reward + beta, beta), (reward, 2 * beta))
    )
    by_reward, by_beta = (richer - base) / beta, (bolder - base) / beta
    with np.errstate(all="ignore"):
        carried = by_reward[0] / by_reward[1] - 1
        root = by_beta[0] - carried * by_beta[1]  # +-1 / sqrt(m + ridge)
        bonus = (base[0] - carried * base[1] - by_reward[1] * reward) / np.sign(root)
        rest, total = bonus - abs(root) * beta, 1 / root**2
        found = [
            (gram, (total - m, carried * total / m, *extra))
            for gram, m in (("step", PROBE_EPISODES), ("pooled", 2 * PROBE_EPISODES))
            for extra in ((rest * total, 0), (0, rest))
        ]
    for tidy, (gram, values) in product((_tidy, _hundredths), found):
        with suppress(InputError):
            ridge, discount, linear, constant = map(tidy, values)
            yield Convention(
                offline=bool(root < 0),
                gram=gram,
                rewards="known" if tidy(by_reward[1]) == 1 else "regressed",
                ridge=ridge,
                discount=discount,
                linear_bonus=linear,
                constant_bonus=constant,
            )


def _mild_case(followers: int, reward: float, beta: float) -> LearnerCase:
    players = 1 + followers
    rewards = np.full((players, 2, 1, *[1] * players), reward)
    steps = np.zeros((PROBE_EPISODES, 2, players + 2), dtype=np.int64)
    return LearnerCase(rewards, one_hot(1, 1), steps, beta)


def _tidy(measured: float) -> Fraction:
    """The number that a programmer is likely to have written."""
    near, error = Fraction(float(np.nan_to_num(measured))), Fraction(1, 10**8)
    return simplest_between(near - error, near + error)


def _hundredths(measured: float) -> Fraction:
    """As much as answers in single precision tell."""
    return round(Fraction(float(np.nan_to_num(measured))), 2)
