"""numpy's archives, with the keys of the JSON format. Nothing is ever unpickled."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from typing import Any

from numpy.lib import format as npy

from snecheck.files import limits
from snecheck.files.text import at
from snecheck.verify.errors import InputError, quoted
from snecheck.verify.model.game_data import any_game_from_dict
from snecheck.verify.model.kinds import AnyGame

_SMALL_KEYS = ("version", "horizon", "states", "actions", "start")
_TABLE_NAME = re.compile(r"(?i)leader|follower\d?|[ab]|arr_\d")
_ONE_TABLE_EACH = re.compile(r"leader( follower)?|leader( follower\d)+|A B|arr_0( arr_\d)+")


@contextmanager
def _damage_refused() -> Iterator[None]:
    """zipfile, its decompressors and numpy each have their own errors for a broken file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"not a readable .npz archive ({str(error)[:100]})") from None


def read_npz(data: bytes) -> AnyGame:
    if data.startswith(npy.MAGIC_PREFIX):
        raise InputError("this is one array (.npy); write np.savez(path, payoffs=array) instead")
    with _damage_refused(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
        if "[Content_Types].xml" in members or "mimetype" in members:
            raise InputError("this is an office document; save the sheet as CSV")
        if len(members) < len(archive.infolist()):
            raise InputError("two arrays have the same name")
        entries = size = 0
        for key, member in members.items():
            with at(key), archive.open(member) as stream:
                count, width = _declared(stream, member.file_size)
                entries, size = entries + count, size + count * width
                limits.require_size(size, limits.MAX_GAME_BYTES)
            limits.require_entries(entries, key)
        arrays = {
            key: npy.read_array(archive.open(member), allow_pickle=False)
            for key, member in members.items()
        }
    return any_game_from_dict(_as_game_data(arrays))


def _declared(stream: Any, stored: int) -> tuple[int, int]:
    """The number of entries and the bytes in each, from the header alone."""
    start = io.BytesIO(stream.read(10_000))  # a header may lie about its own length too
    first = npy.read_magic(start) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(start)
    if dtype.hasobject:
        raise InputError("holds pickled objects, which are never loaded; save numbers or strings")
    if dtype.kind not in "iufU" and (dtype.kind != "b" or shape):  # `stationary` is one boolean
        raise InputError(f"expected numbers, found an array of {dtype.name}")
    if min(shape, default=1) < 1:
        raise InputError("the array is empty")
    limits.require_entries(prod(shape), "its header")
    if start.tell() + prod(shape) * dtype.itemsize > stored:
        raise InputError(f"its header declares the shape {list(shape)}, but the data are shorter")
    return prod(shape), dtype.itemsize


def _as_game_data(arrays: dict[str, Any]) -> dict[str, Any]:
    strings = [array.ravel().tolist() for array in arrays.values() if array.dtype.kind == "U"]
    limits.require_short_numbers(" ".join(map(" ".join, strings)))
    data = {key: _value(key, array) for key, array in arrays.items()}
    tables = sorted(data.keys() - {"version"}, key=lambda key: (key != "leader", key))
    if _ONE_TABLE_EACH.fullmatch(" ".join(tables)):
        data["payoffs"] = [data.pop(key) for key in tables]
    elif any(map(_TABLE_NAME.fullmatch, tables)):
        raise InputError(
            f"found the arrays {quoted(tables, 80)}; a one-step game has only `payoffs`, or "
            "`leader` and `follower`, or `A` and `B`, or an unnamed array for each player"
        )
    elif getattr(data.get("payoffs"), "ndim", 0):
        data["payoffs"] = list(data["payoffs"])
    return data


def _value(key: str, array: Any) -> Any:
    if array.dtype.kind == "f" and not array.ndim:
        return array[()]  # it keeps its width, or a float32 0.9 would not be 9/10
    return array.tolist() if key in _SMALL_KEYS or not array.ndim else array
