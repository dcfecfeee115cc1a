"""The layout of CSV with one row for each pair of actions, which is known by its header."""

import re
from dataclasses import replace
from itertools import product

from snecheck.files.csv_sheets import PLAYERS, Sheet, is_remark
from snecheck.files.sheets import Row
from snecheck.verify.errors import quoted
from snecheck.verify.model.game import Game, Names

LIST_HEADER = "leader_action,follower_action,leader_payoff,follower_payoff"
_is_payoff = re.compile(r"(?i)pay.?off|util|reward|profit|(?<![a-z])u(_|\d|[lf]$)").search
_words = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+").findall  # CamelCase has several


def is_list(sheet: Sheet) -> bool:
    above = sheet.above(sheet.body[:1])
    headings = above[-1].cells if above else []
    actions, payoffs = _columns(headings)
    named = any("follower" in headings[i].lower() for i in payoffs)
    return len(payoffs) > 1 and (len(actions) > 1 or named)


def _columns(headings: list[str]) -> tuple[list[int], list[int]]:
    """Those of actions, and those of payoffs."""
    used = [i for i, heading in enumerate(headings) if not is_remark(heading)]
    if headings[:2] == ["", ""] and len(used) == 2:  # pandas, with an unnamed index of pairs
        used = [0, 1, *used]
    payoffs = [i for i in used if _is_payoff(headings[i])]
    return [i for i in used if i not in payoffs], payoffs


def read_list(sheet: Sheet) -> Game:
    header = sheet.above(sheet.body)[-1]
    a, b, u, v = _leader_first(header)
    listed = {}
    for row in sheet.body:
        if not max(a, b, u, v) < len(row.cells) <= len(header.cells):
            raise row.error("expected one cell under each heading")
        pair = row.cells[a], row.cells[b]
        if pair in listed or not all(pair):
            raise row.error(f"the actions {quoted(pair)} are blank, or were listed before")
        listed[pair] = row.cells
    leader, follower = (tuple(dict.fromkeys(own)) for own in zip(*listed))
    for pair in product(leader, follower):
        if pair not in listed:
            raise header.error(f"no row below is for the actions {quoted(pair)}")
    tables = [[[listed[i, j][own] for j in follower] for i in leader] for own in (u, v)]
    game = sheet.game(tables, sheet.body, (u, v))
    return replace(game, names=Names(PLAYERS, (leader, follower)))


def _leader_first(header: Row) -> list[int]:
    """The columns in the order of `LIST_HEADER`. Unless it is named, the leader comes first."""
    actions, payoffs = _columns(header.cells)
    if len(actions) != 2 or len(payoffs) != 2:
        raise header.error(f"expected two players and four columns, as in {LIST_HEADER}")
    ranks = [("follower" in own) - ("leader" in own) for own in map(str.lower, header.cells)]
    (a, b), (u, v) = (sorted(own, key=ranks.__getitem__) for own in (actions, payoffs))
    words = [set(map(str.lower, _words(heading))) for heading in header.cells]
    of_leader, of_follower = words[a] - words[b] | {"0"}, words[b] - words[a] | {"2", "f", "uf"}
    crossed = _speak_of(words[u] - words[v], of_follower, of_leader) or _speak_of(
        words[v] - words[u], of_leader, of_follower
    )
    if crossed or (a > b and ranks[u] == ranks[v]):
        raise header.error(f"the header does not show whose payoff is whose; write {LIST_HEADER}")
    return [a, b, u, v]


def _speak_of(words: set[str], player: set[str], other: set[str]) -> bool:
    """Whether a word is one of the player's, or is short for one, and for none of the other's."""

    def short_for(names: set[str]) -> set[str]:
        return {word for word in words for name in names - {"uf"} if name.startswith(word)}

    return bool(words & player or short_for(player) - short_for(other))
