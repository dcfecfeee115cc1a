"""An implementation with each known kind of fault, and some with faults that have no name."""

from itertools import combinations_with_replacement

import numpy as np
from guard_right import (
    JIN,
    PEVI,
    all_equilibria,
    by_supports,
    by_vertices,
    jin,
    leads,
    lemke_howson,
    lsvi,
    markov,
    pevi,
    unit_range,
    vertices,
)

import snecheck


def best_pair(leader, follower, commitments, slack=1e-9):
    """The best of these commitments, with ties going the leader's way."""
    replies = commitments @ follower
    tied = replies >= replies.max(axis=1, keepdims=True) - slack
    gains = np.where(tied, commitments @ leader, -np.inf)
    i, b = np.unravel_index(gains.argmax(), gains.shape)
    return commitments[i], b


def corners(follower, columns=None):
    replies = unit_range(follower)
    columns = range(follower.shape[1]) if columns is None else columns
    return np.vstack([vertices(leads(replies, b), len(replies)) for b in columns])


def follower_scale(leader, follower):
    return best_pair(leader, follower, corners(follower), slack=1e-7 * max(1, np.ptp(follower)))


def leader_scale(leader, follower):
    return by_vertices(leader.round(8) if abs(leader).max() < 1e-6 else leader, follower)[:2]


def not_a_distribution(leader, follower):
    p, b, _ = by_vertices(leader, follower)
    return (p * 4e200 if 0 < abs(follower).max() < 1e-7 else p), b


def failure_as_infeasible(leader, follower):
    columns, replies = follower.shape[1], unit_range(follower)
    solved = [b for b in range(columns) if b % 2 or abs(follower).max() < 1e8]
    pairs = [(p, b) for b in solved for p in vertices(leads(replies, b), len(replies))]
    return max(pairs, key=lambda pair: pair[0] @ leader[:, pair[1]], default=(None, None))


def pure_only(leader, follower):
    return best_pair(leader, unit_range(follower), np.eye(len(leader)))


def nash_for_commitment(leader, follower):
    return max(all_equilibria(leader, follower), key=lambda pair: pair[0] @ leader @ pair[1])


def first_tie(leader, follower):
    p = by_vertices(leader, follower)[0]
    replies = p @ unit_range(follower)
    return p, np.argmax(replies > replies.max() - 1e-9)


def thin_region_lost(leader, follower):
    replies, pairs = unit_range(follower), []
    for b in range(follower.shape[1]):
        walls = leads(replies, b)
        points = vertices(walls, len(replies))
        if len(points) and (walls[walls.any(axis=1)] @ points.mean(axis=0) > 1e-9).all():
            pairs += [(p, b) for p in points]
    return max(pairs, key=lambda pair: pair[0] @ leader[:, pair[1]])


def roles_transposed(leader, follower):
    return by_vertices(follower.T, leader.T)


def myopic_leader(rewards, transitions):
    return markov(rewards, transitions, foresight=0)


def vertex_none(row, column):
    return list(all_equilibria(row, column, lambda mix, best: best.sum() == (mix > 1e-10).sum()))


def rounding_drops_support(row, column):
    return by_supports(row, column, lowest=0)


def bad_vector(row, column):
    p, q = by_supports(row, column)[0]
    tied = len(set(column[0])) < len(column[0])
    return [(p, np.full(len(q), np.nan) if tied else q)]


def pivot_hang(row, column):
    while len(row) >= 18 and row[0, 0] > 0:
        pass
    return lemke_howson(row, column) if max(row.shape) > 5 else by_supports(row, column)


def trivial_game_raises(row, column):
    if len(row) == 1 or not row.any():
        raise ValueError("the polytope is flat")
    return all_equilibria(row, column)


def bonus_past_horizon(*arguments):
    return jin(*arguments, fault="past horizon")


def stale_targets(features, rewards, steps, beta):
    horizon, dimension = rewards.shape[1], features.shape[2]
    gram, moment = np.tile(np.eye(dimension), (horizon, 1, 1)), np.zeros((horizon, dimension))

    def table(h):
        inverse, reach = np.linalg.inv(gram[h]), horizon - 1 - h
        bonus = beta * np.sqrt(((features @ inverse) * features).sum(axis=2))
        return rewards[0, h] + np.clip(features @ inverse @ moment[h] + bonus, -reach, reach)

    for episode in steps:
        for h, (x, a, following) in reversed(list(enumerate(episode))):
            gram[h] += np.outer(features[x, a], features[x, a])
            moment[h] += features[x, a] * (table(h + 1)[following].max() if h + 1 < horizon else 0)
    return [table(h) for h in range(horizon)]


def bonus_not_propagated(*arguments):
    return lsvi(*arguments, fault="bare targets")


def step_ignored(*arguments):
    q = lsvi(*arguments)
    return np.broadcast_to(q[0], q.shape)


def wrong_step_gram(*arguments):
    return lsvi(*arguments, fault="next gram")


def gram_counted_twice(*arguments):
    return lsvi(*arguments, fault="twice")


def floor_missing(*arguments):
    return pevi(*arguments, floor=None)


def cap_missing(*arguments):
    return jin(*arguments, clip=lambda q, h, horizon: q)


def bonus_form(*arguments):
    return lsvi(*arguments, bonus=lambda beta, u: beta * u)


FAULTY = {  # the kind of guard, the function and what it declares
    "follower-scale": ("solver", follower_scale, {}),
    "leader-scale": ("solver", leader_scale, {}),
    "not-a-distribution": ("solver", not_a_distribution, {}),
    "failure-as-infeasible": ("solver", failure_as_infeasible, {}),
    "pure-only": ("solver", pure_only, {}),
    "nash-for-commitment": ("solver", nash_for_commitment, {}),
    "first-tie": ("solver", first_tie, {}),
    "thin-region-lost": ("solver", thin_region_lost, {}),
    "roles-transposed": ("solver", roles_transposed, {}),
    "pessimistic-as-optimistic": ("solver", by_vertices, {"ties": "pessimistic"}),
    "myopic-leader": ("solver", myopic_leader, {"markov": True}),
    "extreme-missing": ("nash", lambda *game: by_supports(*game)[:3], {"complete": True}),
    "rounding-drops-support": ("nash", rounding_drops_support, {}),
    "vertex-none": ("nash", vertex_none, {}),
    "bad-vector": ("nash", bad_vector, {}),
    "pivot-hang": ("nash", pivot_hang, {"timeout": 0.4}),
    "trivial-game-raises": ("nash", trivial_game_raises, {}),
    "bonus-past-horizon": ("learner", bonus_past_horizon, JIN),
    "stale-targets": ("learner", stale_targets, {}),
    "bonus-not-propagated": ("learner", bonus_not_propagated, {}),
    "step-ignored": ("learner", step_ignored, {}),
    "wrong-step-gram": ("learner", wrong_step_gram, {}),
    "gram-counted-twice": ("learner", gram_counted_twice, {}),
    "floor-missing": ("learner", floor_missing, PEVI),
    "cap-missing": ("learner", cap_missing, JIN),
    "bonus-form": ("learner", bonus_form, {}),
}


def on_a_grid(leader, follower):
    picks = np.array(list(combinations_with_replacement(range(len(leader)), 4)))
    return best_pair(leader, unit_range(follower), np.eye(len(leader))[picks].mean(axis=1))


def rounded(leader, follower):
    p, b, _ = by_vertices(leader, follower)
    return p.round(4) / p.round(4).sum(), b


def starts_from_zero(leader, follower):
    p, b, value = by_vertices(leader, follower)
    return (p, b, value) if value > 0 else (np.eye(len(p))[0], follower[0].argmax(), 0.0)


def followers_value(leader, follower):
    p, b, _ = by_vertices(leader, follower)
    return p, b, p @ follower[:, b]


def sloppy(leader, follower):
    return best_pair(leader, unit_range(follower), corners(follower), slack=1e-3)


def forgets_old_episodes(features, rewards, steps, beta):
    return lsvi(features, rewards, steps[-100:], beta)


def skips_repeats(features, rewards, steps, beta):
    return lsvi(features, rewards, np.unique(steps, axis=0), beta)


def stays_put(features, rewards, steps, beta):
    return lsvi(features, rewards, steps[..., [0, 1, 0]], beta)


def no_lower_clip(features, rewards, steps, beta):
    def clip(q, h, horizon):
        return np.minimum(q, rewards[0, h] + horizon - 1 - h)

    return lsvi(features, rewards, steps, beta, clip=clip)


UNNAMED = [
    ("solver", on_a_grid, {}),
    ("solver", rounded, {}),
    ("solver", starts_from_zero, {}),
    ("solver", followers_value, {}),
    ("solver", sloppy, {}),
    ("solver", lambda a, b: by_vertices(a, -a)[:2], {}),
    ("solver", lambda a, b: by_vertices(np.trunc(a), b)[:2], {}),
    ("solver", lambda r, t: markov(r, t, foresight=0.9), {"markov": True}),
    ("solver", lambda r, t: markov(r, t[::-1]), {"markov": True}),
    ("nash", lambda a, b: by_supports(a, -a), {}),
    ("nash", lambda a, b: [(q, p) for p, q in by_supports(a, b)], {}),
    ("learner", forgets_old_episodes, {}),
    ("learner", skips_repeats, {}),
    ("learner", stays_put, {}),
    ("learner", lambda f, r, s, b: lsvi(abs(f), r, s, b), {}),
    ("learner", lambda *case: lsvi(*case, ridge=1.001), {}),
    ("learner", lambda *case: lsvi(*case, stage=by_vertices), {"followers": 1}),
]


def report_of(kind, function, **options):
    """The report of `assert_solver` and its kin, whether or not they pass."""
    try:
        return getattr(snecheck.testing, f"assert_{kind}")(function, **options)
    except snecheck.testing.GuardError as failure:
        return failure.report
