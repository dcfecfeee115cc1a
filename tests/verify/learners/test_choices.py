"""The learner's stage solver, where the supremum is known and is not attained."""

from fractions import Fraction as F

import pytest

from snecheck import Game
from snecheck.verify.learners import choices


def game_paying(low, high):
    """The follower gives `high` only while p[0] < p[1] + 2 p[2]."""
    return Game.from_payoffs([[low, high]] * 3, [[1, 0], [0, 1], [0, 2]])


def choose(game, eta, reach=1):
    """For g = (1/8, 0, -reach), with the loss against the limit (1/2, 1/2, 0)."""
    choice = choices.chooser(game, 0, 0, "pessimistic", eta, reach=reach)([1, 0, -8 * reach], 8)
    (first, _, last), reply = choice.profile
    assert reply == (0, 1)
    return choice, (F(1, 2) - first) / 8 + reach * last


@pytest.mark.parametrize(
    ("low", "high", "reach", "eta", "parts"),
    [
        (F(-1, 2), F(1, 2), 1, F(1, 100), 1024),  # r + g spans 3, or 300 etas
        (F(3, 4), 1, 1, F(1, 100), 512),  # 225
        (-1, 1, 5, F(1, 10), 256),  # 120
        (-1, 1, 5, F(1, 11), 512),  # 132
    ],
)
def test_a_listed_commitment_lies_a_known_share_of_the_way_into_its_region(
    low, high, reach, eta, parts
):
    """`parts` is the least power of two above twice the span of r + g, counted in etas."""
    choice, loss = choose(game_paying(low, high), eta, reach)
    # The region's corners weigh the rows (1, 1, 0), (2, 0, 1), (0, 1, 0) and (0, 0, 1).
    limit, centre = (F(1, 2), F(1, 2), 0), (F(3, 7), F(2, 7), F(2, 7))
    assert choice.profile[0] == tuple(p + (q - p) / parts for p, q in zip(limit, centre))
    assert 0 < loss <= choice.shortfall == eta


def test_with_no_eta_the_listed_commitment_is_the_limit():
    choice, loss = choose(game_paying(-1, 1), F(0))
    assert loss == choice.shortfall == 0


@pytest.mark.parametrize(("eta", "most"), [(F(1, 100), F(1, 100)), (F(0), F(1, 2**64))])
def test_a_stage_solved_afresh_reports_just_what_it_loses(eta, most, monkeypatch):
    monkeypatch.setattr(choices, "MAX_BASES", 0)
    choice, loss = choose(game_paying(-1, 1), eta)
    assert most / 100 < loss == choice.shortfall <= most
