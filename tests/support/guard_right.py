"""Right float implementations in several styles. Their keywords switch on the known faults."""

from itertools import combinations

import numpy as np


def unit_range(payoffs):
    return (payoffs - payoffs.min()) / (np.ptp(payoffs) or 1)


def vertices(walls, dimension):
    """The vertices of {p in the simplex: walls @ p >= 0}, by solving every square system."""
    walls = np.vstack([np.eye(dimension), walls])
    chosen = np.array(list(combinations(range(len(walls)), dimension - 1)), dtype=int)
    systems = np.concatenate([walls[chosen], np.ones((len(chosen), 1, dimension))], axis=1)
    points = np.linalg.inv(systems[abs(np.linalg.det(systems)) > 1e-13])[..., -1]
    return points[(points @ walls.T).min(axis=1) > -1e-10]


def leads(follower, b):
    return follower[:, b] - follower.T


def by_vertices(leader, follower):
    """Optimistic, with numpy alone. Of tied answers it takes the last."""
    gains, replies = unit_range(leader), unit_range(follower)
    pairs = [(p, b) for b in range(gains.shape[1]) for p in vertices(leads(replies, b), len(gains))]
    p, b = max(reversed(pairs), key=lambda pair: pair[0] @ gains[:, pair[1]])
    return p, b, p @ leader[:, b]


def pessimistic_by_vertices(leader, follower, step=1e-9):
    """Steps from the best vertex towards the middle of its region; with step 0, the limit."""
    gains, replies, options = unit_range(leader), unit_range(follower), []
    for b in range(gains.shape[1]):
        same = (follower == follower[:, [b]]).all(axis=0)
        walls = leads(replies, b)[~same]
        corners = vertices(walls, len(gains))
        if len(corners) and (walls @ corners.mean(axis=0) > 1e-9).all():
            for p in vertices(np.vstack([walls, -leads(gains, b)[same]]), len(gains)):
                inside = p + step * (corners.mean(axis=0) - p)
                options.append((p @ gains[:, b], inside, b, p @ leader[:, b]))
    return max(options, key=lambda option: option[0])[1:]


def pessimistic_limit(leader, follower):
    return pessimistic_by_vertices(leader, follower, step=0)


def by_linprog(leader, follower, normalise=unit_range):
    """One LP for each response, which comes back as a distribution."""
    from scipy.optimize import linprog

    gains, replies = normalise(leader), normalise(follower)
    rows, columns = gains.shape
    programs = [
        linprog(-gains[:, b], -leads(replies, b), np.zeros(columns), np.ones((1, rows)), [1])
        for b in range(columns)
    ]
    b = min(range(columns), key=lambda b: programs[b].fun if programs[b].success else np.inf)
    return list(programs[b].x), np.eye(columns)[b]


def pessimistic_by_margin(leader, follower, margin=1e-6):
    """The response must win by a margin; the last variable is the least of its twins' payoffs."""
    from scipy.optimize import linprog

    gains, replies, options = unit_range(leader), unit_range(follower), []
    rows = len(gains)
    for b in range(gains.shape[1]):
        same = (follower == follower[:, [b]]).all(axis=0)
        walls = np.where(same[:, None], gains.T, leads(replies, b))
        program = linprog(
            [0] * rows + [-1], np.c_[-walls, same], -margin * ~same, [[1] * rows + [0]], [1]
        )
        if program.success:
            p = program.x[:-1]
            options.append((-program.fun, p, min(np.flatnonzero(same), key=(p @ gains).item)))
    return max(options, key=lambda option: option[0])[1:]


def in_float32(leader, follower):
    p, b, value = by_vertices(leader, follower)
    return p.astype(np.float32), np.int32(b), np.float32(value)


def markov_with_values(rewards, transitions, stage=by_vertices, foresight=1):
    """The table of values ends in a row of zeros."""
    horizon, states = rewards.shape[1:3]
    table, policy, responses = np.zeros((horizon + 1, states)), [], []
    for h in reversed(range(horizon)):
        q = rewards[0, h] + foresight * (transitions[h] @ table[h + 1])[..., None]
        mixes, replies, table[h] = zip(*map(stage, q, rewards[1, h]))
        policy.insert(0, mixes)
        responses.insert(0, replies)
    return policy, responses, table


def markov(*game, **changes):
    return markov_with_values(*game, **changes)[:2]


def markov_pessimistic(rewards, transitions):
    return markov_with_values(rewards, transitions, pessimistic_by_vertices)


def labelled_vertices(payoffs):
    """Each mix over the rows that is a vertex, with the columns that are best against it."""
    payoffs = unit_range(payoffs)
    points = np.vstack([vertices(leads(payoffs, b), len(payoffs)) for b in range(payoffs.shape[1])])
    points = points[np.unique(points.round(9) + 0.0, axis=0, return_index=True)[1]]
    return [(p, p @ payoffs > (p @ payoffs).max() - 1e-10) for p in points]


def all_equilibria(row, column, keep=lambda mix, best: True):
    ours, theirs = ([v for v in labelled_vertices(m) if keep(*v)] for m in (column, row.T))
    for p, best_columns in ours:
        for q, best_rows in theirs:
            if best_rows[p > 1e-10].all() and best_columns[q > 1e-10].all():
                yield p, q


def by_supports(row, column, lowest=-1e-10):
    """Equal supports only: every equilibrium of a nondegenerate game, and one of any game."""
    row, column = unit_range(row), unit_range(column)

    def equaliser(payoffs, own, other):
        """As in Nashpy, the zero weights are solved for too."""
        count = len(payoffs)
        ties = 10 * (payoffs[:, other[1:]] - payoffs[:, other[:-1]]).T
        system = np.vstack([ties, np.delete(np.eye(count), own, 0), np.ones(count)])
        if abs(np.linalg.det(system)) > 1e-13:
            mix = np.linalg.solve(system, np.eye(count)[-1])
            if mix.min() >= lowest and (mix @ payoffs).max() <= mix @ payoffs[:, other[0]] + 1e-10:
                return mix.tolist()
        return None

    return [
        (p, q)
        for size in range(1, min(row.shape) + 1)
        for rows in combinations(range(row.shape[0]), size)
        for columns in combinations(range(row.shape[1]), size)
        if (p := equaliser(column, rows, columns)) and (q := equaliser(row.T, columns, rows))
    ]


def lemke_howson(row, column):
    """One pair, by pivoting on a slightly perturbed game."""
    noise = 1e-9 * np.random.default_rng(0).random((3, *row.shape))
    m, n = row.shape
    tableaux = [
        np.c_[(unit_range(column) + 1 + noise[0]).T, np.eye(n), 1 + noise[2, 0]],
        np.c_[np.eye(m), unit_range(row) + 1 + noise[1], 1 + noise[2, :, -1]],
    ]
    bases, entering, side = [list(range(m, m + n)), list(range(m))], 0, 0
    while True:
        tableau = tableaux[side]
        rising = np.flatnonzero(tableau[:, entering] > 1e-7)
        pivot = rising[np.argmin(tableau[rising, -1] / tableau[rising, entering])]
        line = tableau[pivot] / tableau[pivot, entering]
        tableau -= np.outer(tableau[:, entering], line)
        tableau[pivot] = line
        bases[side][pivot], entering, side = entering, bases[side][pivot], 1 - side
        if entering == 0:
            break
    weights = np.zeros((2, m + n))
    for side in (0, 1):
        weights[side, bases[side]] = tableaux[side][:, -1]
    return weights[0, :m] / weights[0, :m].sum(), weights[1, m:] / weights[1, m:].sum()


def lsvi(features, rewards, steps, beta, *, ridge=1, discount=1, pooled=False, regressed=False,
         clip=None, bonus=None, stage=None, fault=None):  # fmt: skip
    """The paper's pass unless told otherwise. `clip(q, h, horizon)` replaces the paper's clip."""
    horizon, states = rewards.shape[1:3]
    q, values = np.zeros(rewards.shape[1:]), np.zeros(states)
    if fault == "twice":
        steps = np.concatenate([steps, steps])

    def regression(h):
        data = (steps if pooled else steps[:, h]).reshape(-1, steps.shape[2])
        seen = features[data[:, 0], data[:, 1]]
        return data, seen, ridge * np.eye(features.shape[2]) + seen.T @ seen

    for h in reversed(range(horizon)):
        data, seen, gram = regression(h)
        widths = regression((h + 1) % horizon)[2] if fault == "next gram" else gram
        widths = widths if fault == "no inverse" else np.linalg.inv(widths)
        u = np.einsum("xai,ij,xaj->xa", features, widths, features)
        extra = bonus(beta, u) if bonus else beta * np.sqrt(u)
        if fault == "past horizon" and h == horizon - 1:
            values = clip(extra, h, horizon).max(axis=1)
        targets = discount * values[data[:, -1]] + regressed * rewards[0, h][tuple(data.T[:-1])]
        fit = features @ np.linalg.solve(gram, seen.T @ targets)

        def table(g, h=h):
            g = g if clip else np.clip(g, h + 1 - horizon - regressed, horizon - h - 1 + regressed)
            total = (not regressed) * rewards[0, h] + g.reshape(g.shape + (1,) * (q.ndim - 3))
            return clip(total, h, horizon) if clip else total

        q[h] = table(fit + extra)
        onward = table(fit) if fault == "bare targets" else q[h]
        if stage:
            values = np.array([stage(*pair)[2] for pair in zip(onward, rewards[1, h])])
        else:
            values = onward.max(axis=1)
    return q


def sherman_morrison(features, rewards, steps, beta):
    """The paper's pass again, sample by sample, in lists."""
    horizon, states, actions = rewards.shape[1:]
    q, values = [], [0.0] * states
    for h in reversed(range(horizon)):
        inverse, moment = np.eye(features.shape[2]), np.zeros(features.shape[2])
        for x, a, following in steps[:, h]:
            z = inverse @ features[x, a]
            inverse -= np.outer(z, z) / (1 + z @ features[x, a])
            moment += features[x, a] * values[following]
        reach, table = horizon - 1 - h, []
        for x in range(states):
            g = [
                phi @ inverse @ moment + beta * (phi @ inverse @ phi) ** 0.5 for phi in features[x]
            ]
            table.append(
                [rewards[0, h, x, a] + max(-reach, min(reach, g[a])) for a in range(actions)]
            )
        q.insert(0, table)
        values = [max(row) for row in table]
    return q


def jin(*arguments, **changes):
    """LSVI-UCB as first published."""
    return lsvi(
        *arguments, **{"regressed": True, "clip": lambda q, h, H: np.minimum(q, H), **changes}
    )


def pevi(*arguments, floor=0):
    return lsvi(
        *arguments,
        regressed=True,
        bonus=lambda beta, u: -beta * np.sqrt(u),
        clip=lambda q, h, H: np.clip(q, floor, H - h),
    )


def pooled(*arguments, **changes):
    return lsvi(
        *arguments,
        ridge=0.1,
        discount=0.99,
        pooled=True,
        regressed=True,
        bonus=lambda beta, u: beta * np.sqrt(u) + 0.5 * u,
        clip=lambda q, h, H: np.minimum(q, 2.5),
        **changes,
    )


def with_follower(*arguments):
    return lsvi(*arguments, stage=pessimistic_by_vertices)


def with_optimistic_follower(*arguments):
    return lsvi(*arguments, stage=by_vertices, clip=lambda q, h, H: np.clip(q, 0, H - h))


JIN = {"rewards": "regressed", "cap": "H", "floor": "none"}
PEVI = {"offline": True, "rewards": "regressed", "cap": "H-h", "floor": 0}
POOLED = {"cap": 2.5, "floor": "none", "gram": "pooled", "rewards": "regressed", "ridge": 0.1,
          "discount": 0.99, "linear_bonus": 0.5}  # fmt: skip

RIGHT = [  # the kind of guard, the function and what it declares
    ("solver", by_vertices, {}),
    ("solver", by_linprog, {}),
    ("solver", in_float32, {}),
    ("solver", pessimistic_by_vertices, {"ties": "pessimistic"}),
    ("solver", pessimistic_limit, {"ties": "pessimistic"}),
    ("solver", pessimistic_by_margin, {"ties": "pessimistic"}),
    ("solver", markov, {"markov": True}),
    ("solver", markov_with_values, {"markov": True}),
    ("solver", markov_pessimistic, {"markov": True, "ties": "pessimistic"}),
    ("nash", all_equilibria, {"complete": True}),
    ("nash", by_supports, {"complete": True, "nondegenerate": True}),
    ("nash", by_supports, {}),
    ("nash", lemke_howson, {"nondegenerate": True}),
    ("learner", lsvi, {}),
    ("learner", sherman_morrison, {}),
    ("learner", jin, JIN),
    ("learner", pevi, PEVI),
    ("learner", pooled, POOLED),
    ("learner", with_follower, {"followers": 1}),
    (
        "learner",
        with_optimistic_follower,
        {"followers": 1, "ties": "optimistic", "cap": "H-h", "floor": 0},
    ),
]
