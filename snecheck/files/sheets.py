"""Delimited text as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from snecheck.verify.errors import InputError

_SEPARATOR_LINE = re.compile(r'"?sep=([^\n"])"?[ ,;\t]*\n', re.IGNORECASE)
_COMMENT = re.compile(r"#(?:\s|$)")  # not a spreadsheet's #DIV/0!


class Row(NamedTuple):
    line: int
    cells: list[str]  # stripped, and without the empty ones at the end
    after_gap: bool


def delimiter_of(text: str) -> str:
    """Commas also stand inside numbers and pairs, so another delimiter wins if it is common."""
    if declared := _SEPARATOR_LINE.match(text):
        return declared[1]
    lines = re.sub(r'"[^"]*"', "_", text).split("\n")
    counts = {mark: sum(mark in line.strip() for line in lines) for mark in "\t;|,"}
    most = max(counts.values())
    return next((mark for mark, count in counts.items() if 2 * count > most), ",")


def rows_of(text: str, delimiter: str) -> Iterator[Row]:
    """The rows that hold anything."""
    reader = csv.reader(io.StringIO(text + "\n\n"), delimiter=delimiter, skipinitialspace=True)
    if _SEPARATOR_LINE.match(text):
        next(reader)
    line, after_gap = reader.line_num + 1, False
    last = text.count("\n") + 2
    try:
        for raw in reader:
            if raw and reader.line_num == last:
                raise csv.Error("a quote is never closed")
            cells = list(map(str.strip, raw))
            while cells and not cells[-1]:
                cells.pop()
            if cells and not _COMMENT.match(cells[0]):
                yield Row(line, cells, after_gap)
                after_gap = False
            else:
                after_gap = True
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}") from None
