"""Text and JSON in and out of files: errors name the file, and output is whole or absent."""

import io
import json
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

from snecheck.files.exact_json import json_text, parse_json
from snecheck.files.limits import MAX_BYTES, MAX_GAME_BYTES, require_size, require_small_exponents
from snecheck.verify.errors import InputError

FilePath = str | os.PathLike[str]

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def legible(text: str) -> str:
    """Spell out the characters that no escaping lets into XML or a text file."""
    return _CONTROLS.sub(lambda found: repr(found[0])[1:-1], text)


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put a place before the message of an `InputError`, unless it is there already."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {str(error).removeprefix(f'{place}: ')}") from None


@contextmanager
def in_file(path: FilePath) -> Iterator[None]:
    """Name the file in an `InputError`, and turn the system's errors into one."""
    with at(os.fspath(path)):
        try:
            yield
        except BrokenPipeError:
            raise
        except OSError as error:
            raise InputError(error.strerror or str(error)) from None


def suffix(path: FilePath) -> str:
    return os.path.splitext(path)[1].lower()


def read_bytes(path: FilePath, limit: int) -> bytes:
    with open(path, "rb") as stream:
        size = os.fstat(stream.fileno()).st_size
        require_size(size, limit)
        data = stream.read(size or limit + 1)  # a pipe has no size
    require_size(len(data), limit)
    return data


def decode(data: bytes) -> str:
    """Text with `\\n` line ends, from Unicode or, failing that, a legacy encoding."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        text = str(from_bytes(data).best() or "\0")
    if "\0" in text:
        raise InputError("this is not a text file")
    if not text or text.isspace():
        raise InputError("the file is empty")
    return io.StringIO(text, newline=None).read() if "\r" in text else text


def read_json(path: FilePath) -> Any:
    """A JSON file, with each number an `int` or a `Fraction`."""
    with in_file(path):
        text = decode(read_bytes(path, MAX_BYTES))
        require_small_exponents(text)
        return parse_json(text)


def json_lines(path: FilePath) -> Iterator[tuple[int, Any]]:
    """The line number and the value of each line that is not blank, one line at a time."""
    with in_file(path), open(path, "rb") as raw:
        stream = io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)[:4]), errors="replace")
        for number, line in enumerate(iter(lambda: stream.readline(MAX_GAME_BYTES + 1), ""), 1):
            if line := line.lstrip("\ufeff").rstrip():  # joined files keep their byte-order marks
                with at(f"line {number}"):
                    require_size(len(line), MAX_GAME_BYTES)
                    require_small_exponents(line)
                    value = parse_json(line, one_line=True)
                yield number, value


def _is_stream(path: FilePath) -> bool:
    """A pipe, a device or an open descriptor is written to, never replaced."""
    described = os.path.abspath(path).startswith(("/dev/std", "/dev/fd/"))
    return os.path.exists(path) and (described or not os.path.isfile(path))


@contextmanager
def whole_file(path: FilePath) -> Iterator[TextIO]:
    """A stream whose text replaces the file only if the block ends without an error."""
    require_writable(path)
    direct = _is_stream(path)
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".snecheck-{os.urandom(6).hex()}.part")
    try:
        with open(
            path if direct else draft, "a", encoding="utf-8", errors="backslashreplace", newline=""
        ) as stream:
            yield stream
        if not direct:
            with suppress(FileNotFoundError):
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            os.replace(draft, target)
    except OSError:
        with in_file(path):
            raise
    finally:
        with suppress(OSError):
            os.unlink(draft)


def write_json(path: FilePath, data: Any) -> None:
    """Each `Fraction` becomes an exact string."""
    with whole_file(path) as stream:
        stream.write(json_text(data))


def require_outputs(outputs: Iterable[FilePath], inputs: Iterable[FilePath]) -> None:
    """Each output can be written, and is neither an input nor another output."""
    used = list(inputs)
    for path in outputs:
        require_writable(path, *used)
        used.append(path)


def require_writable(path: FilePath, *inputs: FilePath) -> None:
    """Refuse, before the work starts, an output that cannot be written or is one of the inputs."""
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    exists = os.path.exists(path)
    with in_file(path):
        if os.path.isdir(target) or os.fspath(path).endswith(os.sep):
            raise InputError("this is a folder; name a file to write")
        for source in inputs:
            if target == os.path.realpath(source) or (
                exists and os.path.exists(source) and os.path.samefile(path, source)
            ):
                raise InputError("this command already uses that file; name another to write")
        if exists and not os.access(path, os.W_OK):
            raise InputError("the file is read-only")
        if not _is_stream(path):
            if not os.path.isdir(folder):
                raise InputError(f"the folder {folder} does not exist")
            from tempfile import TemporaryFile

            TemporaryFile(dir=folder).close()
