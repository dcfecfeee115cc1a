"""Optima that take only comparisons to find. Floats will do, being ordered as their entries are."""

from collections.abc import Sequence
from typing import Any

Lines = Sequence[Sequence[Any]]
Cell = tuple[int, int]  # the leader's action and the follower's
FEW_ACTIONS = 6  # with more, a first look seldom finds the optimum


def first_look(leader: Lines, follower: Lines) -> Cell | None:
    """The optimum, if the leader gets its largest payoff outright or one response is dominant."""
    tops = list(map(max, leader))
    a = tops.index(max(tops))
    b = follower[a].index(max(follower[a]))
    for scores in (follower[a],) if leader[a][b] == tops[a] else follower:
        if scores[b] < max(scores) or scores.count(scores[b]) > 1:
            return None
    gains = [row[b] for row in leader]
    return a if gains[a] == tops[a] else gains.index(max(gains)), b


def at_ceiling(
    gains: Lines, ceilings: Sequence[Any], follower: Lines, pessimistic: bool
) -> tuple[list[int], int] | None:
    """Rows whose even mix earns the highest bound, if several programs share it, and the reply.

    Where payoffs repeat so, there often are some, and the simplex would stall on its way there.
    Small games are left to the simplex.
    """
    if len(ceilings) <= FEW_ACTIONS and len(gains[0]) <= FEW_ACTIONS:
        return None
    top = max(ceilings)
    if ceilings.count(top) == 1:
        return None
    highest: dict[int, Any] = {}
    responses: dict[int, list[int]] = {}
    for b in places(ceilings, top):
        rows: list[int] = []
        for a in places(gains[b], top):
            scores = follower[a]
            if a not in highest:
                highest[a] = max(scores)
            if scores[b] < highest[a]:
                continue
            if not pessimistic:
                return [a], b
            if not rows:
                tied = responses[a] = responses.get(a) or places(scores, scores[b])
            elif (still := [k for k in tied if scores[k] == scores[b]]) != tied:
                tied = still  # only those that tie in every row do so in the mix
            else:
                break
            rows.append(a)
            if all(gains[k][row] >= top for k in tied for row in rows):
                return rows, tied[0]
    return None


def places(line: Sequence[Any], entry: Any) -> list[int]:
    """Every index at which the entry stands."""
    count = line.count(entry)
    if count == 1:
        return [line.index(entry)]
    found = [-1]
    for _ in range(count):
        found.append(line.index(entry, found[-1] + 1))
    return found[1:]
