"""What every command shares: exit codes, JSON, notes, tables and progress bars."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import IntEnum
from typing import Any, TextIO

from snecheck.verify.errors import InputError, OutOfTimeError
from snecheck.verify.exact.rationals import texts

FINDINGS = "snecheck-findings"  # where findings go without --out


class Exit(IntEnum):
    EXPECTED = 0
    FINDING = 1
    BAD_INPUT = 2
    INCONCLUSIVE = 3
    OUR_BUG = 4
    INTERRUPTED = 130
    PIPE_CLOSED = 141
    TERMINATED = 143


EXITS = {  # by a report's status or verdict
    **dict.fromkeys(("expected", "pass"), Exit.EXPECTED),
    **dict.fromkeys(("finding", "fail"), Exit.FINDING),
    "inconclusive": Exit.INCONCLUSIVE,
}

_STYLES = {
    **dict.fromkeys(("holds", "proved", "pass", "caught"), "green"),
    **dict.fromkeys(("refuted", "fail", "survived"), "red"),
    **dict.fromkeys(("inconclusive", "inapplicable"), "yellow"),
}


def printable(text: str) -> str:
    """Text from a user's file, with control characters spelt out so it cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _write(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
        stream.flush()
    except OSError:
        with open(os.devnull, "w") as nowhere:  # or Python's last flush would fail again
            os.dup2(nowhere.fileno(), stream.fileno())
        raise


def write_out(text: str) -> None:
    """Write to stdout as it is. Text that may be a user's goes through `print_lines`."""
    try:
        _write(sys.stdout, text)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"standard output: {error.strerror}") from None


def print_aside(lines: Iterable[str]) -> None:
    """Lines for stderr. The work goes on if nobody is there to read them."""
    with suppress(OSError):
        _write(sys.stderr, "".join(f"{printable(line)}\n" for line in lines))


def complain(message: str) -> None:
    print_aside([f"snecheck: {message}"])


def note(message: str) -> None:
    print_aside([f"note: {message}"])


def notes_on(path: str, remarks: Iterable[str]) -> None:
    for remark in remarks:
        note(f"{path}: {remark}")


def for_each_file(paths: Iterable[str], work: Callable[[str], None]) -> Exit:
    """A file that is bad, or on which time runs out, is reported and does not stop the others."""
    codes = {Exit.EXPECTED}
    for path in paths:
        try:
            work(path)
        except InputError as error:
            complain(str(error))
            codes.add(Exit.BAD_INPUT)
        except OutOfTimeError as error:
            complain(f"{path}: {error}; allow more with --timeout")
            codes.add(Exit.INCONCLUSIVE)
    return Exit.BAD_INPUT if Exit.BAD_INPUT in codes else max(codes)


def print_lines(lines: Iterable[str]) -> None:
    write_out("\n".join(map(printable, lines)) + "\n")


def print_json(data: Any) -> None:
    """One line; each `Fraction` becomes an exact string."""
    write_out(json.dumps(texts(data), allow_nan=False) + "\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Coloured and fitted to a terminal; plain and unwrapped when piped."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for heading in header:
        table.add_column(Text(printable(heading)), overflow="fold")  # Rich reads a str as markup
    for row in rows:
        table.add_row(*(Text(printable(str(cell)), _STYLES.get(str(cell), "")) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 100_000)
    with console.capture() as capture:
        console.print(table)
    write_out("".join(f"{line.rstrip()}\n" for line in capture.get().splitlines()))


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on stderr, if that is a terminal. Call the result with (done, total)."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(printable(label)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
