"""JSON with exact numbers of any length, and errors that name the place."""

import json
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import starmap
from typing import Any

from snecheck.files.limits import digit_skeleton, require_shallow
from snecheck.files.numbers import NumberError, as_written, printed_floats
from snecheck.verify.errors import InputError, quoted
from snecheck.verify.exact.rationals import PLAIN_DIGITS, float_ratio, parse, texts


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    if len(data) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {quoted(key)} appears twice")
    return data


def parse_json(
    text: str, notes: list[str] | None = None, *, one_line: bool = False, keep_floats: bool = False
) -> Any:
    """Each number becomes an `int` or a `Fraction`. What was adjusted is added to `notes`.

    With `keep_floats`, a printed float stays a `float`, which a game reads by the same rule.
    """
    require_shallow(text)
    refused: list[InputError] = []

    def deferring(read: Callable[[Any], Any]) -> Callable[[Any], Any]:
        """A hook is not told where it is, so its first error is left in the data to be found."""

        def hook(token: Any) -> Any:
            try:
                return read(token)
            except InputError as error:
                refused.append(error)
                return error

        return hook

    loads = partial(
        json.loads,
        text,
        parse_constant=deferring(parse),
        parse_int=parse if b"0" * PLAIN_DIGITS in digit_skeleton(text) else None,
        object_pairs_hook=deferring(_object),
    )
    decimals: dict[str, None] = {}
    try:
        data = loads(parse_float=decimals.setdefault)  # they are read together, and then put in
    except json.JSONDecodeError as error:
        line = "" if one_line else f"line {error.lineno}, "
        found = quoted(text[error.pos : error.pos + 12]) if text[error.pos :].strip() else "the end"
        cause = error.msg.removesuffix(" at")
        raise InputError(f"{line}column {error.colno}: not JSON: {cause} at {found}") from None
    if decimals:
        try:
            numbers = _numbers(list(decimals), [] if notes is None else notes, keep_floats)
            data = loads(parse_float=numbers.__getitem__)
        except NumberError:
            data = loads(parse_float=deferring(parse))
    if refused:
        _raise_refusal(data, "")
    return data


def _numbers(words: list[str], notes: list[str], keep_floats: bool) -> dict[str, Any]:
    numbers: dict[str, Any] = printed_floats(words, notes)
    if not keep_floats:
        numbers = {word: Fraction(*float_ratio(value)) for word, value in numbers.items()}
    others = [word for word in words if word not in numbers]
    numbers.update(zip(others, starmap(Fraction, as_written(others))))
    return numbers


def _raise_refusal(data: Any, place: str) -> None:
    if isinstance(data, InputError):
        raise InputError(f"{place.removeprefix('.')}: {data}" if place else str(data))
    if isinstance(data, dict):
        for key, item in data.items():
            _raise_refusal(item, f"{place}.{key[:40]}")
    elif isinstance(data, list) and {list, dict, InputError} & set(map(type, data)):
        for index, item in enumerate(data):
            _raise_refusal(item, f"{place}[{index}]")


def json_text(data: Any) -> str:
    """An object has one key to a line, which keeps tables compact and files easy to compare."""
    dump = json.JSONEncoder(allow_nan=False, ensure_ascii=False).encode
    if not isinstance(data, dict):
        return dump(texts(data)) + "\n"
    lines = (f" {dump(str(key))}: {dump(texts(item))}" for key, item in data.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"
