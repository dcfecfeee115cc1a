"""Opposed interests: many programs then tie for the best, and one minimax settles them all."""

from collections.abc import Sequence

from .best_first import Search, maximise
from .simplex import Multipliers, Program, Row


def opposition(leader: Sequence[Row], follower: Sequence[Row]) -> tuple[int, int] | None:
    """p, q > 0 such that q * leader + p * follower depends on the leader's action alone."""
    # Most games fail at the ends of their first and last rows.
    p, q = leader[0][0] - leader[0][-1], follower[0][-1] - follower[0][0]
    if (leader[-1][0] - leader[-1][-1]) * q != (follower[-1][-1] - follower[-1][0]) * p:
        return None
    for own, other in zip(leader, follower):
        for gain, score in zip(own, other):
            loss, rise = own[0] - gain, score - other[0]
            if not (p or q):
                p, q = loss, rise
            if loss * q != rise * p:
                return None
    return (abs(p), abs(q)) if p * q > 0 else None


def minimax(search: Search, p: int, q: int) -> Program:
    """The solved zero-sum program. The follower's mix in it holds every action's program down."""
    saddle = maximise(search.gains, (), search.masses, search.deadline)

    def proof(action: int) -> Multipliers:
        mix = saddle.multipliers().objectives
        return Multipliers({action: sum(mix.values()) * q}, {k: y * p for k, y in mix.items()})

    search.cap(saddle, proof)
    return saddle
