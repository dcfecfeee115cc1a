"""Which cells of a sheet are payoffs, and which are titles and labels."""

import re
from collections.abc import Iterable
from itertools import dropwhile
from typing import NamedTuple

from snecheck.files.sheets import Row
from snecheck.verify.errors import InputError, quoted

# Whatever was meant as a number counts, so that a broken one is refused and not taken for a label.
_ONE = (
    r"(?:[-+\u2212\u2013$€£]*+\s*+(?:\.?\d[\d./]*+(?:e[-+]?\d*+)?(?:\s*+[%$€£])?|nan|inf(?:inity)?)"
    r"|true|false|null|n/a|#[a-z/0]++[!?]?)"
)
_VALUE = re.compile(rf"[(\[]?\s*+{_ONE}(?:[\s,;]++{_ONE})*+[\s,;]*+[)\]]?", re.IGNORECASE)
_PAIR_MARK = re.compile("[,;]")


class Line(NamedTuple):
    """One leader action."""

    number: int
    label: str
    cells: list[str]
    above: list[Row]  # the rows of text since the last line of payoffs
    after_gap: bool


class Layout(NamedTuple):
    lines: list[Line]
    first: int  # the column where payoffs begin
    notes: list[str]

    def place(self, line: Line, column: int) -> str:
        return f"line {line.number}, column {self.first + column + 1}"

    def column_labels(self, line: Line) -> tuple[str, ...] | None:
        """The nearest full row of text above a line, passing over one of units."""
        width = len(line.cells)
        # R's write.table leaves out the corner cell.
        rows = [r.cells if len(r.cells) == width > 1 else r.cells[self.first :] for r in line.above]
        full = [tuple(row[:width]) for row in rows[::-1] if len(row) >= width and all(row[:width])]
        return max(full, key=lambda labels: len(set(labels)), default=None)

    def caption(self, line: Line) -> str:
        """The nearest title or corner cell above a line."""
        for row in reversed(line.above):
            filled = [cell for cell in row.cells if cell]
            if len(filled) == len(line.cells) + 1 or len(filled) == 1 < len(line.cells):
                return filled[0]
        return ""


def _has_value(cells: Iterable[str]) -> bool:
    return any(map(_VALUE.fullmatch, cells))


def all_pairs(cells: list[str]) -> bool:
    return bool(cells) and all(map(_PAIR_MARK.search, cells))


def _indent(row: Row) -> int:
    return next(i for i, cell in enumerate(row.cells) if cell)


def _is_setting(row: Row) -> bool:
    """Such as `Exported:,2024` above the table."""
    return len(row.cells) == 2 and row.cells[0].endswith(":")


def find_layout(rows: list[Row], decimal_commas: bool) -> Layout:
    body = [row for row in rows if _has_value(row.cells)]
    body = list(dropwhile(_is_setting, body)) or body
    if not body:
        raise InputError('found no payoffs: expected numbers, or pairs such as "3,1"')
    margin = _indent(body[-1])
    top, bottom = body[0].cells, body[-1].cells
    paired = not decimal_commas and all_pairs(bottom[-1:])
    # Labels may be numbers. They show by an empty corner, or by standing beside pairs.
    corner = _indent(body[0]) > margin and not (paired and all_pairs(top[-1:]))
    corner = corner and _indent(body[0]) == margin + 1 and len(top) == len(bottom)
    if corner:
        body = [row for row in body if _indent(row) <= margin]
    elif paired and len(top) == len(bottom) and not any(map(_PAIR_MARK.search, top)):
        body = body[1:]
    first = min(next(i for i, c in enumerate(row.cells) if _VALUE.fullmatch(c)) for row in body)
    if first == margin and len(bottom) > first + 1:
        header = [row for row in rows if row.line < body[0].line][-1:]
        corner = any(_indent(row) == first + 1 and len(row.cells) == len(bottom) for row in header)
        beside_pairs = paired and not any(all_pairs(row.cells[first : first + 1]) for row in body)
        first += corner or beside_pairs
    return _layout(rows, body, first)


def _layout(rows: list[Row], body: list[Row], first: int) -> Layout:
    kept = {row.line for row in body}
    end = max(map(_numbers_end, body))
    width = len(body[0].cells[first:end])
    lines: list[Line] = []
    above: list[Row] = []
    for row in rows:
        if row.line not in kept:
            above.append(row)
            continue
        cells = row.cells[first:end]
        if len(cells) != width or not cells:
            raise InputError(
                f"line {row.line}: the table is ragged: this row has {len(cells)} cells of "
                f"payoffs, and line {body[0].line} has {width}"
            )
        label = row.cells[first - 1] if first else ""
        lines.append(Line(row.line, label, cells, above, row.after_gap or bool(above)))
        above = []
    for row in above:
        if len(row.cells) >= end:  # too wide for a footnote
            raise not_payoffs(row)
    wider = any(len(row.cells) > end for row in (*lines[0].above[-1:], *body))
    notes = [f"column {end + 1} holds no numbers, so it is ignored"] if wider else []
    return Layout(lines, first, notes)


def _numbers_end(row: Row) -> int:
    """Where the remarks at the end of a row begin. A remark has no digit."""
    end = len(row.cells)
    while not (re.search(r"\d", row.cells[end - 1]) or _VALUE.fullmatch(row.cells[end - 1])):
        end -= 1
    return end


def not_payoffs(row: Row) -> InputError:
    return InputError(f"line {row.line}: expected payoffs, found {quoted(row.cells[-1])}")
