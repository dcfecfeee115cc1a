"""Seeded games for solvers: the shared generator's, in the sizes and units that break real code."""

from math import frexp

import numpy as np
from numpy.random import Generator

from snecheck.guard.guard_case import Array, pick, with_accidents
from snecheck.guard.restrictions import Restrictions
from snecheck.guard.solvers.commitment_cases import MarkovCase, TypesCase
from snecheck.guard.solvers.nash_facts import LISTED_SIZE
from snecheck.properties.strategies.payoffs import dyadic_game


def matrix_game(random: Generator, limits: Restrictions, *, near_ties: bool) -> MarkovCase:
    rows, columns = (limits.size(random, 1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5) for _ in range(2))
    family = random.random()
    long, opposed, nearly_tied = family < 0.04, 0.04 <= family < 0.2, near_ties and family > 0.85
    if long:
        rows, columns = (limits.size(random, n) for n in random.permutation([2, LISTED_SIZE]))
    elif opposed or nearly_tied:
        rows, columns = (limits.size(random, 2 + opposed, 3, 4, 4, 5) for _ in range(2))
    style = pick(random, 2, 4) if nearly_tied else None
    rewards, moves = dyadic_game(random, 1, 1, (rows, columns), near_ties=False, style=style)
    if opposed:  # often without a saddle point, so that losing one support loses everything
        rewards[1] = -rewards[0]
    elif nearly_tied:  # the response that the leader wants is best on a sliver, or just nowhere
        follower, wanted = rewards[1, 0, 0], random.integers(columns)
        lead = (follower[:, wanted] - np.delete(follower, wanted, 1).max(1, initial=-1)).max()
        follower[:, wanted] += pick(random, -1, 1) / 2 ** pick(random, 6, 10, 12) - lead
        rewards[0, ..., wanted] += 2
    return limits.rescaled(random, MarkovCase(_everyday(random, rewards), moves))


def markov_game(random: Generator, limits: Restrictions) -> MarkovCase:
    horizon, states = pick(random, 1, 2, 2, 2, 2, 3, 3, 3, 4), limits.size(random, 1, 2, 2, 2, 2, 3)
    actions = tuple(limits.size(random, 1, 2, 2, 2, 3, 3) for _ in range(2))
    rewards, moves = dyadic_game(random, horizon, states, actions, near_ties=False)
    rewards = _everyday(random, rewards)
    # Shaping by a potential keeps the best policy, and magnifies any error in the values to come.
    potential = random.integers(-64, 65, (horizon, states)) // pick(random, 1, 16, 128)
    if random.random() < 0.2:  # one action risks an accident, which matters as much as the rewards
        moves[:, :, 0] = with_accidents(np.eye(states)[-1])
        rewards[0] /= 2 ** frexp(np.abs(rewards[0]).max())[1] * 32
        potential[:] = -(side := pick(random, -64, 64))
        potential[:, 0] = side
    rewards[0] += potential[..., None, None]
    rewards[0, :-1] -= np.einsum("hxay,hy->hxa", moves[:-1], potential[1:])[..., None]
    return limits.rescaled(random, MarkovCase(rewards, moves))


def typed_game(random: Generator, limits: Restrictions, types: int) -> TypesCase:
    """Small enough for a solver that lists every joint response."""
    replies = (1, 2, 2, 2, *[3] * 4 * (types < 5), *[4] * (types < 3))
    actions = limits.size(random, 1, 2, 2, 2, 3, 3, 3, 4), limits.size(random, *replies)
    rewards = dyadic_game(random, 1, types, actions, near_ties=True)[0][:, 0]
    if (shared := random.random()) < 0.4:  # as in most models, only the follower's payoffs vary
        rewards[0] = rewards[0, 0]
    elif shared < 0.5:  # two types that tie at the same commitments
        rewards[1, 0] = rewards[1, -1] * pick(random, 1, -1)
    parts = pick(random, 16, 16, 64)
    prior = (1 + random.multinomial(parts - types, random.dirichlet(np.ones(types)))) / parts
    return limits.rescaled(random, TypesCase(_everyday(random, rewards), prior))


def large_game(random: Generator, size: int, family: str) -> MarkovCase:
    """With opposed interests, equilibria have large supports, which no enumeration finds early."""
    style = 2 if family == "degenerate" else "uniform"
    actions = [size, size]
    if family == "generic" and random.random() < 2 / 3:
        actions[pick(random, 0, 1)] = int(random.integers(2, size))
    leader, follower = dyadic_game(random, 1, 1, actions, style=style)[0][:, 0, 0]
    return MarkovCase.of_matrices(
        leader, follower / 16 - leader if family == "opposed" else follower
    )


def _everyday(random: Generator, rewards: Array) -> Array:
    """From [-1, 1] to the sizes that people write, now and then shifted or made constant."""
    if (change := random.random()) < 0.2:  # opposed interests make the best commitment a mixed one
        rewards[1] -= 2 * rewards[0]
    elif change < 0.35:
        for own in rewards:
            own += pick(random, -2, -2, -4, 2)
    elif change < 0.4:
        rewards[[[0], [1], [0, 1]][pick(random, 0, 1, 2)]] = pick(random, 0, 0, 1, -2)
    sized: Array = rewards * pick(random, 1, 2, 4, 4, 16, 32) + 0.0
    return sized
