"""Game files, in every format."""

import os
import re
from typing import NamedTuple

from snecheck.files import limits
from snecheck.files.exact_json import json_text, parse_json
from snecheck.files.outputs import FileKind, require_outputs, whole_file
from snecheck.files.text import FilePath, decode, in_file, read_bytes, suffix
from snecheck.verify.errors import InputError
from snecheck.verify.model.game_data import any_game_from_dict
from snecheck.verify.model.kinds import AnyGame, any_game, plain_game, with_notes


class GameFile(NamedTuple):
    game: AnyGame
    read_as: str  # the format and its layout, such as "CSV, two matrices"


def load(path: FilePath) -> AnyGame:
    """Read a game from JSON, Gambit's .nfg, lrsnash's .txt, numpy's .npz or CSV."""
    return read_game(path).game


def read_game(path: FilePath) -> GameFile:
    """The game in a file, and how the file was understood."""
    with in_file(path):
        data = read_bytes(path, limits.MAX_GAME_BYTES)
        if suffix(path) == ".npz" or data.startswith((b"PK\x03\x04", b"\x93NUMPY")):
            from snecheck.files.npz import read_npz

            return GameFile(read_npz(data), "numpy's .npz")
        return _read_text(decode(data), suffix(path))


def _read_text(text: str, kind: str) -> GameFile:
    """JSON and Gambit's files show what they are, under any name."""
    limits.require_short_numbers(text)
    if re.match(r"\s*EFG\s+2\s", text) or kind == ".efg":
        raise InputError(
            "this is a game tree (Gambit's .efg), which is not read; "
            "export its strategic form from Gambit as .nfg"
        )
    if kind == ".nfg" or re.match(r"\s*NFG\s+1\s", text):
        from snecheck.files.nfg import read_nfg

        return GameFile(read_nfg(text), "Gambit's .nfg")
    if kind == ".json" or re.match(r'\s*\{\s*"', text):
        notes: list[str] = []
        found = any_game_from_dict(parse_json(text, notes, keep_floats=True))
        return GameFile(with_notes(found, notes), "JSON")
    if kind in (".csv", ".tsv"):
        from snecheck.files.csv_games import read_csv

        game, layout = read_csv(text)
        return GameFile(game, f"CSV, {layout}")
    if kind == ".txt":
        from snecheck.files.lrsnash import read_lrsnash

        return GameFile(read_lrsnash(text), "lrsnash's format")
    raise InputError("cannot tell the format: expected .json, .nfg, .csv, .tsv, .npz or .txt")


def require_savable(path: FilePath, source: FilePath | None = None) -> None:
    """Refuse a path that a game, read from `source`, cannot be saved to."""
    if suffix(path) not in (".json", ".nfg") and not os.path.isdir(path):
        raise InputError(f"{path}: a game is written as .json or .nfg; use one of these extensions")
    require_outputs({FileKind.GAME: path}, [source])


def save(game: AnyGame, path: FilePath) -> None:
    """Write a game as JSON or .nfg, by the path's extension, whole or not at all."""
    from snecheck.files.nfg import nfg_text

    require_savable(path)
    with in_file(path):
        if suffix(path) == ".nfg":
            text = nfg_text(plain_game(game, ".nfg, unlike .json,"))
        else:
            text = json_text(any_game(game).to_dict())
        limits.require_size(len(text.encode(errors="replace")), limits.MAX_GAME_BYTES)
        limits.require_short_numbers(text)  # never write what `load` would refuse
    with whole_file(path, FileKind.GAME) as stream:
        stream.write(text)
