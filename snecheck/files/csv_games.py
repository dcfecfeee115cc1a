"""Two-player games in CSV. A sheet must fit exactly one layout."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import chain, pairwise, repeat
from operator import contains

from snecheck.files.csv_lists import LIST_HEADER, is_list, read_list
from snecheck.files.csv_sheets import PLAYERS, Matrix, Sheet, count_before, is_value
from snecheck.files.nfg import numbered
from snecheck.files.numbers import has_decimal_comma, is_grouped, sharing
from snecheck.files.sheets import Row
from snecheck.verify.errors import InputError, quoted
from snecheck.verify.exact.rationals import parse
from snecheck.verify.model.game import Game, Names

_CORNER = "label the rows and the columns of both alike, with an empty corner cell"


def read_csv(text: str) -> tuple[Game, str]:
    """The game, and the name of its layout."""
    sheet = Sheet(text)
    # Each reader returns None for a sheet that is nothing like it, and raises at a near miss.
    layouts: dict[str, Callable[[Sheet], Game | None]]
    if is_list(sheet):
        layouts = {"one row for each pair of actions": read_list}
    else:
        layouts = {"one matrix of pairs": _read_pairs, "two matrices": _read_two_matrices}
    fits, misfits = [], []
    for layout, read in layouts.items():
        try:
            if game := read(sheet):
                fits.append((game, layout))
        except InputError as error:
            misfits.append(f"read as {layout}, {error}")
    if len(fits) > 1:
        raise sheet.body[0].error("a cell like 2,1 is ambiguous here; write (2, 1) or 2.1")
    if not fits:
        hint = "; the coverage form of a security game is not read" * ("uncovered" in text.lower())
        raise InputError("; ".join(misfits) + hint)
    return fits[0]


def _read_pairs(sheet: Sheet) -> Game | None:
    if not any(map(_is_pair, sheet.body[-1].cells)):
        return None
    rows = sheet.body if any(map(_is_pair, sheet.body[0].cells)) else sheet.body[1:]
    matrix = Matrix(rows, sheet.above(rows), _is_pair, [])
    _require_leaders_rows(matrix, rows[0], _roles(matrix.owner) == ["follower"])
    first, share = matrix.words[0][0], sharing()
    # Two of these show that 2,1 is a pair and not a decimal. Nothing shows that 2,100 is.
    in_quotes = f'"{first}"' in sheet.text
    labelled = rows is sheet.body and not all(map(is_value, matrix.labels[0]))
    unbroken = len(rows) % 2 or rows[len(rows) // 2].gap <= rows[-1].gap
    may_be_number = is_grouped if in_quotes + labelled + unbroken > 1 else has_decimal_comma
    if all(map(may_be_number, chain(*matrix.words))):
        raise rows[0].error(f"{quoted(first)} is ambiguous; write a pair as (3, 1)")
    words = [share(_split_pairs(row, matrix.columns)) for row in rows]
    tables = [[row[i::2] for row in words] for i in (0, 1)]
    return _named(sheet.game(tables, rows, matrix.columns), matrix)


def _roles(text: str) -> list[str]:
    return re.findall("leader|follower", text.lower())


def _require_leaders_rows(matrix: Matrix, start: Row, labelled_otherwise: bool) -> None:
    if labelled_otherwise or re.search(r"(?i)follower.*[\\/].*leader", matrix.corner):
        raise start.error("the rows must be the leader's actions, but the labels say otherwise")


def _is_pair(cell: str) -> bool:
    return ("," in cell or ";" in cell) and bool(is_value(cell))


def _split_pairs(row: Row, columns: range) -> list[str]:
    """The leader's payoff and the follower's, in turn."""
    cells = row.cells[columns.start : columns.stop]
    joined = ",".join(cells)
    plain = not (any(mark in joined for mark in "([; ") or re.search(",0[0-9]", joined))
    if plain and joined.count(",") < 2 * len(cells) and all(map(contains, cells, repeat(","))):
        return joined.split(",")
    words: list[str] = []
    for column, cell in zip(columns, cells):
        inner = cell[1:-1] if cell[:1] + cell[-1:] in ("()", "[]") else cell
        parts = inner.split(";" if ";" in inner else ", " if ", " in inner else ",")
        if len(parts) != 2 or re.match("0[0-9]", parts[1]):  # 2,000 and 1,05 are one number
            raise row.error(f'expected a pair such as "3,1", found {quoted(cell)}', column)
        words += map(str.strip, parts)
    return words


def _read_two_matrices(sheet: Sheet) -> Game | None:
    with_commas = filter(_is_pair, sheet.body[-1].cells)
    if not all(has_decimal_comma(c) or is_grouped(c) for c in with_commas):
        return None
    half = (len(sheet.body) + 1) // 2
    top, bottom = _under_header(sheet.body[:half]), _under_header(sheet.body[half:])
    if len(top) != len(bottom):
        raise top[0].error("the payoffs begin here, with an odd number of rows")
    upper = Matrix(top, sheet.above(top), is_value, [])
    lower = Matrix(bottom, sheet.above(bottom, top[-1].line), is_value, upper.header)
    if not (is_value(upper.words[0][0]) or is_value(lower.words[0][0])):
        raise top[0].error(f"the numbers in this row may be labels or payoffs; {_CORNER}")
    if upper.columns != lower.columns or str(upper.labels).lower() != str(lower.labels).lower():
        raise bottom[0].error(f"the labels or widths differ, so this may be one matrix; {_CORNER}")
    commas = map(contains, chain(*upper.words, *lower.words), repeat(","))
    if not upper.labels[0] and '"' in sheet.text and all(commas):
        raise top[0].error("decimal commas in quotes need labelled rows, or they may be pairs")
    leader = next((text for text in upper.captions if text not in lower.captions), "")
    follower = next((text for text in lower.captions if text not in upper.captions), "")
    if set(_roles(leader)) == {"follower"} or any(
        _roles(above)[:1] + _roles(below)[:1] == ["follower", "leader"]
        for above, below in ((leader, follower), map(sheet.comment_above, (top, bottom)))
    ):
        raise top[0].error("the follower's matrix comes first, but the leader's must")
    sides, heads = (sorted(map(str.lower, own)) for own in upper.labels)
    _require_leaders_rows(upper, top[0], sides == ["follower", "leader"] != heads)
    game = sheet.game([upper.words, lower.words], top + bottom, upper.columns)
    _require_two_tables(top + bottom, upper)
    _require_no_hidden_labels(upper, lower, top[0])
    return _named(game, upper, (leader, follower))


def _under_header(rows: list[Row]) -> list[Row]:
    """Numbers head the columns only beside an empty corner."""
    indents = [count_before(bool, row.cells) for row in rows[:1] + rows[-1:]]
    return rows[1:] if indents[:1] > indents[1:] else rows


def _require_two_tables(rows: list[Row], upper: Matrix) -> None:
    steps = [below.line - row.line for row, below in pairwise(rows)]
    spacing = min(steps) if len(rows) > 2 else 1  # some files are double-spaced
    breaks, half = [i for i, step in enumerate(steps, 1) if step > spacing], len(rows) // 2
    if (len(upper.columns) == 2 or half not in breaks) and _may_be_a_list(rows, upper):
        raise rows[0].error(f"this may be two matrices, or a list; head a list {LIST_HEADER}")
    if upper.labels[0]:  # the rows' labels repeat, which shows the two halves
        return
    if breaks and (half not in breaks or breaks[0] < half < breaks[-1]):
        raise rows[breaks[0]].error("the empty rows do not split the table into two like matrices")
    if not breaks and _may_be_one_table(rows, upper):
        raise rows[0].error("this may be one table; quote pairs, or put an empty row halfway down")


def _may_be_a_list(rows: list[Row], upper: Matrix) -> bool:
    """There are four columns, and as many rows as pairs of what the first two hold."""
    if upper.columns.stop != 4 or rows[0].cells[0].lower() == "leader":
        return False
    firsts, seconds = (len({row.cells[i] for row in rows}) for i in (0, 1))
    return min(firsts, seconds) > 1 and firsts * seconds == len(rows)


def _may_be_one_table(rows: list[Row], upper: Matrix) -> bool:
    """The rows are numbered right through, or the cells may be pairs that lost their quotes."""
    height, width = len(upper.words), len(upper.columns)
    firsts = tuple(row.cells[0] for row in rows)
    is_numbered = firsts in (numbered(len(rows)), ("0", *numbered(len(rows) - 1)))
    cut_pairs = width > 2 if upper.header else width % 2 == 0 and height < width  # 2,1,4,0
    only_commas = all("," in cell for row in upper.words for cell in row[1:-1] or row)  # 2;1,4;0
    return only_commas or (width > 1 and (is_numbered or cut_pairs))


def _require_no_hidden_labels(upper: Matrix, lower: Matrix, start: Row) -> None:
    """A first column or row that both matrices share may be labels that are numbers."""
    lefts = [row[0] for row in upper.words], [row[0] for row in lower.words]
    tops = upper.words[0], lower.words[0]
    for name, labels, (one, other) in zip(("column", "row"), upper.labels, (lefts, tops)):
        if not labels and one == other and len(set(one)) == len(one) < len(tops[0]) * len(lefts[0]):
            values = [parse(word.replace(",", ".")) for word in one]
            rises = len(values) > 1 and values == sorted(values)
            counts = values in ([*range(len(one))], [*range(1, len(one) + 1)])
            if any(upper.labels) or (rises and (counts or upper.words != lower.words)):
                raise start.error(f"this first {name} may be labels or payoffs; {_CORNER}")


def _named(game: Game, matrix: Matrix, players: tuple[str, str] = ("", "")) -> Game:
    if not (all(players) or any(matrix.labels)):
        return game
    actions = tuple(tuple(own) or numbered(n) for own, n in zip(matrix.labels, game.actions))
    return replace(game, names=Names(players if all(players) else PLAYERS, actions))
