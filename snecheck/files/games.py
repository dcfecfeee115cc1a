"""Game files, in every format."""

from snecheck.files.text import FilePath, in_file, read_json, write_json
from snecheck.verify.game import Game
from snecheck.verify.game_data import game_from_dict


def load(path: FilePath) -> Game:
    with in_file(path):
        return game_from_dict(read_json(path))


def save(game: Game, path: FilePath) -> None:
    write_json(path, game.to_dict())
