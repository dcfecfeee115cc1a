"""Upper bounds on every action's program at once, on numpy, with `FloatGame`'s room for error."""

import numpy as np

from ...exact.plain_matrices import FloatTable
from .float_search import HEAVIEST, FloatGame
from .floats import BATCH_ENTRIES, ROUGH_ENTRIES, Array, Batch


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
    ceilings: list[float] = np.fmin(tops, _with_error(game, bounds, weights)).tolist()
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
        weights = np.fmin(np.fmax(batch.duals[:, size:-1] * (pay_unit / own_unit), 0), HEAVIEST)
        masses = weights.sum(axis=1)
        bounds = gains[chosen] + masses[:, None] * scores[chosen] - weights @ scores
        ceilings += _with_error(game, bounds.max(axis=1), masses).tolist()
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


def _read_basis(game: FloatGame, labels: Array) -> tuple[list[int], list[int]]:
    """The support, and the actions whose constraints are tight."""
    non_basic, size = labels.tolist(), game.size
    tight = [j - size for j in non_basic if 0 <= j - size < game.width]
    return sorted(set(range(size)).difference(non_basic)), tight


def _with_error(game: FloatGame, bounds: Array, masses: Array) -> Array:
    return bounds + (game.gain_error + game.margin_error * masses)


def _array(table: FloatTable) -> Array:
    return np.asarray(table.rows if table.array is None else table.array, float)


def _near_one(table: Array, rough: bool) -> tuple[Array, float]:
    """The table centred and scaled, and the unit that it was divided by."""
    centred = table - table.sum() / table.size
    unit = float(np.vdot(centred, centred) / table.size) ** 0.5
    return np.divide(centred, unit, dtype=np.float32 if rough else float), unit
