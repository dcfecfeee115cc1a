"""Long runs of numbers in text, made exact quickly."""

import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import chain, islice
from typing import NamedTuple

from snecheck.files.limits import line_at
from snecheck.verify.errors import InputError, quoted
from snecheck.verify.exact.rationals import PLAIN_DIGITS, abridged, float_ratio, from_float, parse
from snecheck.verify.exact.tables import Table

FLOAT_DIGITS = range(15, 20)  # significant digits, from Excel's 15 to numpy's 19
REMEMBERED = 50_000  # distinct words
SAMPLE = 1000  # words, which show whether a table repeats its numbers

_CHUNK = re.compile(r".{1,65536}\S*", re.DOTALL)
_WORD = re.compile(r"\S+")
_UNUSUAL = re.compile(r"[^-+.0-9eE ]|[eE][-+]?[0-9]{4}")
_POINTED = re.compile(r"[-+]?([0-9]*\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
has_decimal_comma = re.compile(r"[-+]?[0-9]+,[0-9]+(?:[eE][-+]?[0-9]+)?").fullmatch
is_grouped = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,\s][0-9]{3}(?:[.,][0-9]+)*").fullmatch

Ratios = list[tuple[int, int]]
Grid = Sequence[Sequence[str]]


class NumberError(InputError):
    """A word that is not a number. Whoever catches it knows where the word stands."""

    def __init__(self, word: str, cause: str) -> None:
        super().__init__(cause)
        self.word = word


def as_written(words: Sequence[str]) -> Ratios:
    """The numerator and denominator of each word."""
    if max(map(len, words), default=0) <= PLAIN_DIGITS and not _UNUSUAL.search(" ".join(words)):
        with suppress(ValueError, ArithmeticError):  # on such words, Decimal agrees with `parse`
            return list(map(Decimal.as_integer_ratio, map(Decimal, words)))
    ratios = []
    for word in words:
        try:
            ratios.append(parse(word).as_integer_ratio())
        except InputError as error:
            raise NumberError(word, str(error)) from None
    return ratios


def printed_floats(words: Sequence[str], notes: list[str]) -> dict[str, float]:
    """The decimals that a program printed, which stand for their floats.

    Beside a decimal that no program prints for its double, the printed one stays as written.
    Otherwise the two could become one number, or change places.
    """
    printed, typed = {}, set()
    for word in words:
        if len(word) > FLOAT_DIGITS.start and (found := _POINTED.fullmatch(word)):
            digits, value = len(found[1].replace(".", "").strip("0")), float(word)
            if digits in FLOAT_DIGITS and _prints_as(value, word, digits):
                printed[word] = value
            elif digits >= FLOAT_DIGITS.start:
                typed.add(value)
    if typed:
        printed = {word: value for word, value in printed.items() if value not in typed}
    if printed and not any("printed floats" in note for note in notes):
        word = next(iter(printed))
        shown = abridged(from_float(printed[word]))
        notes.append(f"long decimals are read as printed floats, such as {word} as {shown}")
    return printed


def _prints_as(value: float, word: str, digits: int) -> bool:
    if not sys.float_info.min <= abs(value) <= sys.float_info.max:
        return False
    rounded = f"{value:.{digits}g}"
    return rounded == word or Decimal(word) in (Decimal(rounded), Decimal(repr(value)))


def _integers(words: Sequence[str]) -> tuple[int, ...]:
    if not (joined := "".join(words)).isascii() or "_" in joined:
        raise ValueError("int reads more than `parse` does")
    return tuple(map(int, words))


class _Integers(dict[str, int]):
    def __missing__(self, word: str) -> int:
        (self[word],) = _integers([word])
        return self[word]


def table_of(rows: Grid, read: Callable[[list[str]], Ratios] = as_written) -> Table:
    """A table from its words. Each distinct word is read once."""
    with suppress(ValueError):
        if len(set(islice(chain.from_iterable(rows), SAMPLE))) > SAMPLE // 2:  # little to remember
            return Table(tuple(map(_integers, rows)))
        integer_of = _Integers().__getitem__
        return Table(tuple([tuple(map(integer_of, row)) for row in rows]))
    words = list(dict.fromkeys(chain.from_iterable(rows)))
    ratios = read(words)
    distinct = Table.of_ratios([ratios])
    if distinct.wide:
        ratio_of = dict(zip(words, ratios)).__getitem__
        return Table.of_ratios([list(map(ratio_of, row)) for row in rows])
    (numerators,), scale = distinct.integers
    numerator_of = dict(zip(words, numerators)).__getitem__
    return Table(tuple([tuple(map(numerator_of, row)) for row in rows]), scale)


def tables_of_cells(tables: Sequence[Grid], semicolons: bool, notes: list[str]) -> list[Table]:
    """Tables from a spreadsheet's numbers, which may have decimal commas or be printed floats."""

    def read(words: list[str]) -> Ratios:
        pointed = [w.replace(",", ".") if "," in w and has_decimal_comma(w) else w for w in words]
        floats = printed_floats(pointed, notes)
        others = iter(as_written([word for word in pointed if word not in floats]))
        return [float_ratio(floats[word]) if word in floats else next(others) for word in pointed]

    _require_plain_marks([*chain(*tables)], semicolons)
    return [table_of(words, read) for words in tables]


def _require_plain_marks(rows: Grid, semicolons: bool) -> None:
    """Where a point or a comma may group thousands, some number has to show that it does not."""
    if not semicolons and not any("," in "".join(row) for row in rows):
        return
    points, commas = ([word for word in chain(*rows) if mark in word] for mark in ".,")
    for marked, doubt in (points, commas or semicolons), (commas, points or not semicolons):
        if marked and doubt and all(map(is_grouped, marked)):
            remedy = "write thousands without a mark, or add a 0 to a decimal"
            raise NumberError(marked[0], f"{quoted(marked[0])} is ambiguous; {remedy}")


def sharing() -> Callable[[list[str]], list[str]]:
    """A function that makes repeated words one object, as real tables repeat their numbers."""
    held: dict[str, str] = {}

    def share(words: list[str]) -> list[str]:
        return words if len(held) > REMEMBERED else list(map(held.setdefault, words, words))

    return share


class Words(NamedTuple):
    """A run of words between white space. `end` is where the next begins, or the text ends."""

    words: list[str]
    text: str
    start: int
    end: int

    @classmethod
    def take(cls, text: str, start: int, count: int) -> "Words":
        """Up to `count` words."""
        words: list[str] = []
        share = sharing()
        for chunk in _CHUNK.finditer(text, start):
            found, wanted = chunk[0].split(), count - len(words)
            words += share(found[:wanted])
            if len(found) > wanted:
                end = list(_WORD.finditer(text, *chunk.span()))[wanted].start()
                return cls(words, text, start, end)
        return cls(words, text, start, len(text))

    def locate(self, error: NumberError) -> InputError:
        before = Words.take(self.text, self.start, self.words.index(error.word))
        return InputError(f"{line_at(self.text, before.end)}: {error}")
