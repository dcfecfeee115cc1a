"""A case as JSON and back. Its first game stands under `game`, and its values under `inputs`."""

from collections import Counter, defaultdict, namedtuple
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from enum import Enum
from fractions import Fraction
from functools import partial
from inspect import signature
from types import ModuleType
from typing import Any

import numpy as np

from snecheck.verify.errors import InputError, quoted
from snecheck.verify.exact.infinity import Infinity
from snecheck.verify.exact.rationals import exact, text, texts, whole_number
from snecheck.verify.exact.real_data import from_data, to_data
from snecheck.verify.exact.reals import Real
from snecheck.verify.model.game_data import any_game_from_dict
from snecheck.verify.model.kinds import AnyGame

from .blame import is_library
from .cases import Case
from .models import Model
from .snapshots import copied_input

LONGEST_INTEGER = 14_000  # in bits; `json` refuses longer ones

_COLLECTIONS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "set": frozenset,
    "mutable_set": set,
    "dict": dict,
    "counter": lambda pairs: Counter(dict(pairs)),
}


def save_inputs(case: Mapping[str, Any]) -> dict[str, Any]:
    games: list[AnyGame] = []
    inputs = {name: _tag(value, games) for name, value in case.items()}
    return {"game": games[0].to_dict() if games else None, "inputs": inputs}


def load_inputs(data: Mapping[str, Any], classes: Mapping[str, Any]) -> dict[str, Any]:
    """A record gets its own class back if that is a model or among `classes`: none is imported."""
    try:
        game = None if data.get("game") is None else any_game_from_dict(data["game"])
    except InputError as error:
        raise InputError(f"game: {error}") from None
    classes = _with_inner_names(classes)
    try:
        return {name: _untag(value, game, classes) for name, value in data["inputs"].items()}
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"the saved case is malformed: {error}") from None


def _with_inner_names(names: Mapping[str, Any]) -> dict[str, Any]:
    """With what stands in the user's own modules and classes among them, such as `helpers.Arm`."""
    found: dict[str, Any] = {}
    for value in names.values():
        file = vars(value).get("__file__") if isinstance(value, ModuleType) else None
        if (file and not is_library(file)) or isinstance(value, type):
            found.update(vars(value))
    return {**found, **names}


def with_named_input(data: Mapping[str, Any], name: str) -> dict[str, Any]:
    """A file of version 1, whose one input had no name, as version 2 holds it."""
    value: Any = {"game": None}
    if "case" in data:
        value = data["case"]
    elif "parameters" in data:
        value = {"case": [value, data["parameters"]]}
    return {**data, "inputs": {name: value}}


def _tag(value: Any, games: list[AnyGame]) -> Any:
    if isinstance(value, Enum):
        return {"member": [type(value).__name__, value.name]}
    if isinstance(value, int) and value.bit_length() > LONGEST_INTEGER:
        return {"integer": text(value)}
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, Fraction):
        return {"fraction": text(value)}
    if isinstance(value, list):
        return [_tag(item, games) for item in value]
    if isinstance(value, AnyGame):
        games.append(value)
        return {"game": value.to_dict() if games[1:] else None}
    if isinstance(value, Case):
        return {"case": [_tag(value.game, games), texts(dict(value.parameters))]}
    if isinstance(value, np.ndarray):
        entries = [text(x) if type(x) is Fraction else _tag(x, games) for x in value.flat]
        return {"array": {"shape": list(value.shape), "type": value.dtype.name, "entries": entries}}
    if isinstance(value, np.integer | np.bool_):
        return value.item()
    if isinstance(value, Real):
        return {"real": to_data(value)}
    if isinstance(value, Infinity):
        return {"infinity": 1 if value > 0 else -1}
    if is_dataclass(value) or hasattr(value, "_fields"):
        later = _set_later(value)
        names = [each.name for each in fields(value)] if is_dataclass(value) else value._fields
        record = {name: _tag(getattr(value, name), games) for name in names if name not in later}
        for name in later:
            with suppress(AttributeError, InputError):  # the constructor may well make it again
                record[name] = _tag(getattr(value, name), games)
        return {"instance": [type(value).__name__, record]}
    if isinstance(value, tuple):
        return {"tuple": _tag(list(value), games)}
    if isinstance(value, set | frozenset):
        kind = "mutable_set" if isinstance(value, set) else "set"
        return {kind: _tag(sorted(value, key=repr), games)}
    if isinstance(value, defaultdict) and value.default_factory:
        default = value.default_factory()
        with suppress(InputError):  # a default that cannot be saved may never be read
            if getattr(default, "default_factory", None) is not value.default_factory:
                return {"with_default": [_tag(default, games), _tag(dict(value), games)]}
    if isinstance(value, dict):
        kind = "counter" if isinstance(value, Counter) else "dict"
        return {kind: _tag([list(pair) for pair in value.items()], games)}
    if isinstance(value, float | np.floating):
        raise InputError(f"the float {value} is not exact; draw with snecheck.strategies.numbers")
    raise InputError(
        f"a case holding {quoted(value)} cannot be saved exactly; draw games, exact numbers "
        "and text, in arrays, lists, tuples, dicts or dataclasses"
    )


def _untag(data: Any, game: AnyGame | None, classes: Mapping[str, Any]) -> Any:
    def untag(inner: Any) -> Any:
        return _untag(inner, game, classes)

    if isinstance(data, list):
        return [untag(item) for item in data]
    if isinstance(data, Fraction) and data.denominator == 1:  # an integer, written as 2.0
        return int(data)
    if not isinstance(data, dict):
        return data
    match next(iter(data.items()), None) if len(data) == 1 else None:
        case "fraction", inner:
            return exact(inner)
        case "integer", inner:
            return int(exact(inner))
        case "real", inner:
            return from_data(inner)
        case "infinity", 1 | -1 as sign:
            return Infinity(sign)
        case "game", None if game:
            return game
        case "game", inner:
            return any_game_from_dict(inner)
        case "case", [own_game, parameters]:
            return Case(untag(own_game), dict(parameters))
        case "array", {"shape": shape, "type": kind, "entries": entries}:
            values = (exact(x) if isinstance(x, str) else untag(x) for x in entries)
            lengths = [whole_number(length, "shape") for length in shape]
            array = np.fromiter(values, object).reshape(lengths)
            return array.astype(kind) if np.dtype(kind).kind in "iub" else array
        case "instance", [name, record]:
            values_by_name = {key: untag(item) for key, item in record.items()}
            return _record(_record_class(name, record, classes), values_by_name)
        case "record", record:  # version 1 kept no class name
            return untag({"instance": ["Record", record]})
        case "member", [name, member]:
            kind = classes.get(name)
            return kind[member] if isinstance(kind, type) and issubclass(kind, Enum) else member
        case "with_default", [default, entries]:
            return defaultdict(partial(copied_input, untag(default)), untag(entries))
        case tag, list(inner) if tag in _COLLECTIONS:
            return _COLLECTIONS[tag](untag(inner))
    raise ValueError(f"{quoted(data)} is not a saved value")


def _set_later(record: Any) -> list[str]:
    """The fields of a dataclass that its constructor does not take."""
    return [each.name for each in fields(record) if not each.init] if is_dataclass(record) else []


def _record(kind: Any, values: Mapping[str, Any]) -> Any:
    """The values are those that a `__post_init__` left, so it must not change them again."""
    later = _set_later(kind)
    given = {name: copied_input(v) for name, v in values.items() if name not in later}
    record = object.__new__(kind) if _needs_more_than_fields(kind, values) else kind(**given)
    for name in values if is_dataclass(kind) else ():
        object.__setattr__(record, name, values[name])
    return record


def _needs_more_than_fields(kind: Any, values: Mapping[str, Any]) -> bool:
    """The values are all its fields, but the constructor also needs an `InitVar`, which is gone."""
    if not is_dataclass(kind) or {each.name for each in fields(kind)} != values.keys():
        return False
    parameters = signature(kind).parameters.values()  # type: ignore[arg-type]
    return any(each.default is each.empty and each.name not in values for each in parameters)


def _record_class(name: str, record: Mapping[str, Any], classes: Mapping[str, Any]) -> Any:
    models = [Model]
    for model in models:
        models += model.__subclasses__()
    for kind in (classes.get(name), *(m for m in reversed(models) if m.__name__ == name)):
        if isinstance(kind, type) and (is_dataclass(kind) or hasattr(kind, "_fields")):
            return kind
    return namedtuple("Record", record)
