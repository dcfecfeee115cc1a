"""Upper bounds on every action's program at once, on numpy, with `FloatGame`'s room for error."""

import numpy as np

from ...exact.plain_matrices import FloatTable
from .float_search import HEAVIEST, FloatGame
from .floats import BATCH_ENTRIES, ROUGH_ENTRIES, Array, Batch

# Multipliers whose sum is a little above the saddle's part the tied actions from the rest. Too
# little is lost in rounding, and too much makes some of them negative.
EXCESSES = [2.0**-power for power in range(20, 2, -2)]


def after_one_step(game: FloatGame) -> list[float]:
    """The bounds after each program's first step, which is as far as most need go."""
    gains, scores = _array(game.leader), _array(game.follower)
    starts, each, size = gains.argmax(axis=0), np.arange(game.width), game.leader.size
    tops = gains[starts, each]
    margins = scores - scores.take(scores.argmax(axis=1)[starts], axis=1)
    behind = -margins[starts, each]
    rates = ((margins + behind) / (tops + game.gain_error - gains)).max(axis=0)
    weights = 1 / np.fmax(rates, behind / (3 * size) + 1 / HEAVIEST)
    bounds = (gains + weights * margins).max(axis=0)
    ceilings: list[float] = np.fmin(tops, bounds + _errors(game, weights)).tolist()
    return ceilings


@np.errstate(all="ignore")
def after_all_steps(game: FloatGame, deadline: float | None) -> tuple[list[float], int]:
    """Pivot the programs together, which pays if few are dropped early. Also, the best of them."""
    gains, scores, size = _array(game.leader).T, _array(game.follower).T, game.size
    rough = game.width * gains.size > ROUGH_ENTRIES
    (pays, pay_unit), (own, own_unit) = _near_one(gains, rough), _near_one(scores, rough)
    cutoff, step = -float(gains.size), max(1, BATCH_ENTRIES // gains.size)
    ceilings, labels = list[float](), list[Array]()
    for first in range(0, game.width, step):
        chosen = slice(first, first + step)
        batch = Batch(pays[chosen, None], own[chosen, None] - own, rough)
        cutoff = batch.run(cutoff, deadline)
        weights = _clipped(batch.duals[:, size:-1] * (pay_unit / own_unit))
        bounds, errors = _bounds(game, gains[chosen], scores[chosen], weights, scores)
        ceilings += (bounds.max(axis=1) + errors).tolist()
        labels.extend(batch.labels)
    action = ceilings.index(max(ceilings))
    game.support, game.rivals = _read_basis(game, labels[action])
    return ceilings, action


@np.errstate(all="ignore")
def at_saddle(game: FloatGame, deadline: float | None) -> tuple[list[float], int]:
    """In a zero-sum game one program will do: the largest least payoff. Also, a reply to it."""
    gains = _array(game.leader).T
    batch = Batch(_near_one(gains, rough=False)[0][None], np.zeros((1, 0, game.size)), rough=False)
    batch.run(-float(gains.size), deadline)
    game.support, tied = _read_basis(game, batch.labels[0])
    game.rivals = tied[1:]
    return gains.max(axis=1).tolist(), tied[0] if tied else 0


@np.errstate(all="ignore")
def around_saddle(game: FloatGame, tied: list[int]) -> list[float] | None:
    """For a game that is zero-sum but for rounding, as when the follower gets 1 - x.

    Floats cannot rank the actions that are tied at the saddle. But the vertex at which they tie
    may be the only optimum of each one's program, and then exact payoffs there can. The bounds
    are the others'; those of the tied are -inf. None: that is not sure.
    """
    gains, scores, support = _array(game.leader).T, _array(game.follower).T, game.support
    count, unit = len(tied), game.follower.size
    # For multipliers y of sum s: y . F + value = gains + s * own, in each row of the support.
    square = np.ones((count + 1, count + 1))
    square[:count, :count], square[count, count] = scores[tied][:, support].T / unit, 0
    try:
        inverse = np.linalg.inv(square)
    except np.linalg.LinAlgError:
        return None
    ratio = _near_one(gains, rough=False)[1] / _near_one(scores, rough=False)[1]
    ceilings = gains.max(axis=1)
    for excess in EXCESSES:
        mass = ratio * (1 + excess)
        sides = (gains + mass * scores)[:, support]
        weights = _clipped(sides @ inverse[:count, :count].T / unit + mass * inverse[:count, count])
        bounds, errors = _bounds(game, gains, scores, weights, scores[tied])
        ceilings = np.fmin(ceilings, bounds.max(axis=1) + errors)
        if np.delete(ceilings, tied).max(initial=-np.inf) < bounds[tied].max() - 2 * errors.max():
            break
    else:
        return None
    # The exact square's inverse is at most twice as large as this one, if they nearly cancel.
    norm = np.abs(inverse).sum(axis=1).max()
    rest = np.abs(np.eye(count + 1) - inverse @ square).sum(axis=1).max()
    if not rest + norm * (count + 1) * game.margin_error / unit < 1 / 4:
        return None
    if not _has_one_optimum(support, bounds[tied], errors[tied], weights[tied] * unit, 2 * norm):
        return None
    ceilings[tied] = -np.inf
    found: list[float] = ceilings.tolist()
    return found


def _has_one_optimum(
    support: list[int], bounds: Array, errors: Array, weights: Array, norm: float
) -> bool:
    """Whether the exact multipliers are all positive, and put every other row below the support.

    They and the value are as near to the floats as the residual times the inverse's `norm`.
    """
    inside, outside = bounds[:, support], np.delete(bounds, support, axis=1)
    near = norm * (np.ptp(inside, axis=1) + errors).max()
    gaps = inside.max(axis=1) - outside.max(axis=1, initial=-np.inf)
    return bool(weights.min() > near and gaps.min() > (len(support) + 2) * near)


def _read_basis(game: FloatGame, labels: Array) -> tuple[list[int], list[int]]:
    """The support, and the actions whose constraints are tight."""
    non_basic, size = labels.tolist(), game.size
    tight = [j - size for j in non_basic if 0 <= j - size < game.width]
    return sorted(set(range(size)).difference(non_basic)), tight


def _clipped(multipliers: Array) -> Array:
    clipped: Array = np.fmin(np.fmax(multipliers, 0), HEAVIEST)
    return clipped


def _bounds(
    game: FloatGame, gains: Array, own: Array, weights: Array, rivals: Array
) -> tuple[Array, Array]:
    """For each action: gains + y . margins in every row, and twice what that may be off by."""
    masses = weights.sum(axis=1)
    return gains + masses[:, None] * own - weights @ rivals, _errors(game, masses)


def _errors(game: FloatGame, masses: Array) -> Array:
    return game.gain_error + game.margin_error * masses


def _array(table: FloatTable) -> Array:
    return np.asarray(table.rows if table.array is None else table.array, float)


def _near_one(table: Array, rough: bool) -> tuple[Array, float]:
    """The table centred and scaled, and the unit that it was divided by."""
    centred = table - table.sum() / table.size
    unit = float(np.vdot(centred, centred) / table.size) ** 0.5
    return np.divide(centred, unit, dtype=np.float32 if rough else float), unit
