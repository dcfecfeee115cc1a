"""What the layouts of CSV share: a sheet's rows, a matrix among them, and its numbers."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import product
from unicodedata import normalize

from snecheck.files.numbers import Grid, NumberError, tables_of_cells
from snecheck.files.sheets import Row, delimiter_of, rows_of
from snecheck.verify.errors import InputError, quoted
from snecheck.verify.model.game import Game
from snecheck.verify.model.stages import Stage

CellTest = Callable[[str], object]

PLAYERS = ("Leader", "Follower")  # unless the sheet names them

# Whatever was meant as a number counts, so that a broken one is refused and not taken for a label.
_ONE = (
    r"(?:[-+\u2013$€£]*+\s*+(?:\.?\d[\d./]*+(?:e[-+]?\d*+)?(?:\s*+[%$€£]|-)?|nan|inf(?:inity)?)"
    r"|true|false|null|n/a|#[a-z/0]++[!?]|#n/a)"
)
is_value = re.compile(rf"(?i)[(\[]?\s*+{_ONE}(?:[\s,;]++{_ONE})*+[\s,;]*+[)\]]?").fullmatch
is_remark = re.compile(r"(?i)(note|remark|comment|description|source|status)s?|").fullmatch
_is_total = re.compile(r"(?i)((grand|row|column) )?(total|sum)s?:?").fullmatch
_PROSE = re.compile(r"[:*`]|(\S+\s+){3}")


class Sheet:
    """The `rows` that are not comments, and the `body` of those that hold values."""

    def __init__(self, text: str) -> None:
        self.text, self.delimiter = text, delimiter_of(text)
        rows = list(rows_of(normalize("NFC", text).replace("\N{MINUS SIGN}", "-"), self.delimiter))
        self.rows = [row for row in rows if not row.is_comment]
        self.comments = [row for row in rows if row.is_comment]
        self.body = list(filter(_holds_values, self.rows))
        if not self.body:
            raise InputError("found no payoffs")
        last = self.body[-1]
        labelled = not (is_value(last.cells[0]) and all(row.cells[0] for row in self.rows))
        for row in rows:  # what is passed over must not look like an action
            narrow = len(row.cells) < max(len(last.cells), 2)
            if row.is_comment:
                if labelled and not narrow and _holds_values(row):
                    raise row.error("this row may be a comment or an action; remove it, or its '#'")
            elif row.line > last.line:
                signs_of_footnote = narrow, row.gap > 0, bool(_PROSE.search(row.cells[0]))
                if sum(signs_of_footnote) < 2:
                    raise _not_payoffs(row)

    def above(self, table: list[Row], line: int = 0) -> list[Row]:
        """The rows between a line and a table, which no text may interrupt."""
        start = self.rows.index(table[0])
        for row, due in zip(self.rows[start:], table):
            if row is not due:
                raise _not_payoffs(row)
        return [row for row in self.rows[:start] if row.line > line]

    def comment_above(self, table: list[Row]) -> str:
        """The nearest, which may be the table's caption."""
        earlier = (row for row in reversed(self.comments) if row.line < table[0].line)
        return next((" ".join(row.cells) for row in earlier), "")

    def game(self, tables: Sequence[Grid], rows: list[Row], columns: Iterable[int]) -> Game:
        """A game from each player's words, which stand in these rows and columns."""
        notes: list[str] = []
        try:
            payoffs = tables_of_cells(tables, self.delimiter == ";", notes)
        except NumberError as error:
            word = error.word.replace(",", ".")
            cells = ((row.cells[i].replace(",", "."), row, i) for row, i in product(rows, columns))
            _, row, column = min(cells, key=lambda cell: (cell[0] != word, word not in cell[0]))
            raise row.error(str(error), column) from None
        stage = Stage((len(tables[0]), len(tables[0][0])), tuple(payoffs))
        return replace(Game.from_stage(stage), notes=tuple(notes))


class Matrix:
    """Titles, a header, and rows of a label, payoffs and remarks. Only the payoffs are needed."""

    def __init__(self, rows: list[Row], above: list[Row], holds: CellTest, given: list[str]):
        first = min(count_before(holds, row.cells) for row in rows)
        end = max(len(row.cells) - count_before(is_value, row.cells[::-1]) for row in rows)
        self.header = header = _header(above, first, end) or given
        if header[first:end] and not header[first]:  # under an empty corner, numbers are labels
            first += 1
        self.columns = range(first, end)
        self.words = [row.cells[first:end] for row in rows]
        remarks = (given or header or rows[0].cells)[end:]
        for row in rows:
            if len(row.cells) < end:
                raise row.error("the table is ragged: a payoff is missing here", len(row.cells))
            if (row.cells[end:] and not (header or remarks)) or not all(map(is_remark, remarks)):
                raise row.error("this column holds no payoffs; head any remarks Notes", end)
        margin = slice(max(first - 1, 0))
        player = {cell for row in rows for cell in row.cells[margin] if cell}
        if len(player) > 1 or any(header[margin]):
            wanted, found = "a payoff, or a list's headings of payoffs", rows[0].cells[first - 1]
            raise rows[0].error(f"expected {wanted}, but found {quoted(found)}", first - 1)
        side = [row.cells[first - 1] for row in rows] if first else []
        self.labels = side if any(side + header[:first]) else [], header[first:end]
        if any(len(set(own) - {""}) < len(own) for own in self.labels):
            raise rows[0].error("expected a different label for each row, and for each column")
        if any(_is_total(own[-1]) for own in self.labels if own):
            raise rows[-1].error("totals are not payoffs; remove them, or rename that action")
        titles = [row.cells[-1] for row in reversed(above) if not any(row.cells[:-1])]
        self.owner, self.corner = "".join(player), "".join(header[:first])
        self.captions = [*player, *filter(None, header[:first]), *titles]


def _header(above: list[Row], first: int, end: int) -> list[str]:
    """The row of text that reaches across the payoffs. It must be the only one, and the last."""
    start = min(first + 1, end - 1)
    wide = [row for row in above if len(row.cells) >= max(end, 2) and all(row.cells[start:end])]
    if not wide and not any(map(_holds_values, above)):
        lacks_corner = above and first == 1 and len(above[-1].cells) == end - 1 > 1  # as R writes
        return ["", *above[-1].cells] if lacks_corner else []
    headed_twice = any(" " not in row.cells[0] for row in wide[:-1])  # a title has several words
    if wide[-1:] != above[-1:] or (headed_twice and above[-1].cells[0]):
        raise _not_payoffs(above[-1])
    return above[-1].cells


def _holds_values(row: Row) -> bool:
    setting = len(row.cells) == 2 and row.cells[0].endswith(":")  # such as `Exported:,2024`
    return not setting and any(map(is_value, reversed(row.cells)))


def count_before(test: CellTest, cells: list[str]) -> int:
    return next((i for i, cell in enumerate(cells) if test(cell)), len(cells))


def _not_payoffs(row: Row) -> InputError:
    return row.error(f"expected payoffs, found {quoted(row.cells[-1])}")
