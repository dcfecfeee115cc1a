"""Float games on which rounding could mislead, and their comparison with the exact solver."""

import numpy as np
from stackelberg_oracle import earns

import snecheck
from snecheck.verify.exact.rationals import exact
from snecheck.verify.model.stages import DEFAULT_WITHIN, TIE_RULES
from snecheck.verify.solvers.one_follower.commitment import Commitment


def normal(random, shape):
    return random.normal(size=shape), random.normal(size=shape)


def tenths(random, shape):
    """Ties between the fractions that these floats stand for are near ties between the floats."""
    return [random.choice([0.1, 0.2, 0.3, 0.4, 0.7, 1 / 3], shape) for _ in range(2)]


def nudged(random, shape):
    """The same, with some entries moved to a neighbouring float."""
    return [t + np.spacing(t) * random.choice([0, 0, -1, 1], shape) for t in tenths(random, shape)]


def dependent(random, shape):
    """A row and a column are, up to rounding, mixes of others."""
    tables = normal(random, shape)
    rows, columns = (random.dirichlet(np.full(count, 0.3)) for count in shape)
    for table in tables:
        table[-1] = rows @ table
        table[:, -1] = table @ columns
    return tables


def level(random, shape):
    """The leader's payoffs differ only in their last bits."""
    leader, follower = normal(random, shape)
    return np.pi + 2e-15 * leader, follower


def offset(random, shape):
    return [table + 10.0 ** random.integers(8, 16) for table in normal(random, shape)]


def scaled(random, shape):
    powers = [-1070, -1030, -300, -199, -60, 0, 60, 190, 300, 1020]
    return [np.ldexp(table, random.choice(powers)) for table in normal(random, shape)]


def uneven(random, shape):
    """Entries from subnormal to large, side by side."""
    powers = random.choice([-1070, -600, -50, 0, 0, 0, 45], (2, *shape))
    return list(np.ldexp(normal(random, shape), powers))


def opposed(noise):
    def draw(random, shape):
        leader, other = normal(random, shape)
        return leader, noise * other - leader

    return draw


def minus(kind):
    return lambda *arguments: (table := kind(*arguments)[0], -table)


def complement(kind, total=1, rate=1):
    return lambda *arguments: (table := kind(*arguments)[0], total - rate * table)


def chances(random, shape):
    """On a grid, so that 1 - x is exact."""
    return random.random((2, *shape))


def nearly_minus(random, shape):
    leader, follower = minus(normal)(random, shape)
    follower[tuple(random.integers(shape))] *= -1
    return leader, follower


def single(kind):
    return lambda *arguments: [table.astype(np.float32) for table in kind(*arguments)]


KINDS = {
    **{k.__name__: k for k in (normal, tenths, nudged, dependent, level, offset, scaled, uneven)},
    "nearly opposed": opposed(0.1),
    "opposed up to rounding": opposed(1e-15),
    "zero-sum": opposed(0),
    "zero-sum tenths": minus(tenths),
    "zero-sum dependent": minus(dependent),
    "constant-sum": complement(chances),
    "constant-sum up to rounding": complement(normal, 10, 0.3),
    "constant-sum tenths": complement(tenths),
    "constant-sum dependent": complement(dependent),
    "constant-sum single": complement(single(normal)),
    "opposed by a hair": opposed(1e-7),
    "zero-sum but for one entry": nearly_minus,
    "minus its single": lambda r, shape: (t := tenths(r, shape)[0].astype("f"), -t.astype(float)),
    "single": single(normal),
    "single tenths": single(tenths),
    "single dependent": single(dependent),
    "integer follower": lambda r, shape: (r.normal(size=shape), r.integers(-999, 999, shape)),
    "integer leader": lambda r, shape: (r.integers(-(2**62), 2**62, shape), r.normal(size=shape)),
}


def exact_copy(*tables):
    return snecheck.Game.from_payoffs(*[[list(map(exact, row)) for row in t] for t in tables])


def assert_as_if_exact(leader, follower):
    game, (stage,) = (
        snecheck.Game.from_payoffs(leader, follower),
        *exact_copy(leader, follower).stages,
    )
    tables = [table.entries for table in stage.payoffs]
    for ties in TIE_RULES:
        found, due = snecheck.solve(game, ties), Commitment(stage, ties).solve(DEFAULT_WITHIN)
        assert (found.value, found.attained) == (due.lower, due.attained)
        mix = found.policy[0][0][0]
        assert sum(mix) == 1 and min(mix) >= 0
        assert earns(*tables, mix, ties) == (found.policy_value, found.policy[1][0][0].index(1))
        assert 0 <= found.value - found.policy_value <= (0 if due.attained else DEFAULT_WITHIN)
