"""A claim's named inputs, which may refer to each other, as one strategy of dicts."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from inspect import signature
from typing import Any

from hypothesis import strategies as st

from snecheck.verify.errors import InputError, quoted

from .ranges import Interval, argument, require_range
from .strategy import (
    INPUTS,
    AnyStrategy,
    Drawer,
    Fixed,
    Known,
    Named,
    OutsideDomainError,
    Strategy,
    UnknownValueError,
    outside,
)


class _Derived(Known):
    def __init__(self, function: Callable[..., Any], count: int, arguments: dict[str, Any]) -> None:
        super().__init__(**{name: argument(value) for name, value in arguments.items()})
        self.function, self.count = function, count
        if not all(isinstance(each, Known) for each in self.arguments.values()):
            raise InputError("derived: make each strategy an input of its own, and pass its name")

    @property
    def value(self) -> Any:
        values = [(name, self.known(name)) for name in self.arguments]
        return self.function(*(v for _, v in values[: self.count]), **dict(values[self.count :]))

    def needs(self, value: Any) -> None:
        return None


def derived(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> AnyStrategy:
    """An input that is computed from other inputs, whose names are the arguments.

    With no arguments, the function takes the inputs that its parameters name. The value is never
    saved, but computed again, so it may be anything.
    """
    if not arguments and not keywords:
        parameters = signature(function).parameters.values()
        keywords = {each.name: each.name for each in parameters if each.default is each.empty}
    numbered = {str(position): value for position, value in enumerate(arguments)}
    return _Derived(function, len(arguments), numbered | keywords)


@contextmanager
def _reading(read: Callable[[str], Any]) -> Iterator[None]:
    token = INPUTS.set(read)
    try:
        yield
    finally:
        INPUTS.reset(token)


class Inputs(Strategy[dict[str, Any]]):
    """Draws the inputs that are not `derived`, each when it is first needed."""

    def __init__(self, declared: Mapping[str, AnyStrategy]) -> None:
        super().__init__()
        self.arguments = dict(declared)
        uses = {name: self._uses(name, strategy) for name, strategy in declared.items()}
        try:
            TopologicalSorter(uses).prepare()
        except CycleError as cycle:
            raise _cycle(cycle.args[1][::-1]) from None
        for name, strategy in declared.items():
            if isinstance(strategy, Interval):
                require_range(self._end(strategy, "low"), self._end(strategy, "high"), name)
        self.derived = [name for name, each in declared.items() if isinstance(each, _Derived)]
        self.drawn = [name for name in declared if name not in self.derived]

    def _uses(self, name: str, strategy: Any) -> list[str]:
        if not isinstance(strategy, st.SearchStrategy):
            raise InputError(f"{name}: an input must be a strategy, found {quoted(strategy)}")
        parts = strategy.parts() if isinstance(strategy, Strategy) else ()
        used = [part.input for part in parts if isinstance(part, Named)]
        for other in used:
            self._strategy(other, f"{name}: ")
        return used

    def _strategy(self, name: str, place: str = "") -> AnyStrategy:
        if name not in self.arguments:
            known = ", ".join(self.arguments)
            raise InputError(f"{place}there is no input {name!r}; the inputs are {known}")
        return self.arguments[name]

    def _end(self, strategy: AnyStrategy, end: str) -> AnyStrategy:
        """The furthest that one end of a range can be, through the inputs that it names."""
        if isinstance(strategy, Interval):
            return self._end(strategy.arguments[end], end)
        if isinstance(strategy, Named) and not strategy.attributes:
            return self._end(self.arguments[strategy.input], end)
        return strategy

    def _reader(self, values: dict[str, Any], source: Drawer | None) -> Callable[[str], Any]:
        waiting: list[str] = []

        def read(name: str) -> Any:
            if name not in values:
                strategy = self._strategy(name)
                if name in waiting:  # through a strategy that is not ours, and hides its arguments
                    raise _cycle([*waiting[waiting.index(name) :], name])
                waiting.append(name)
                try:
                    if isinstance(strategy, Known):
                        values[name] = strategy.value
                    elif source is None:
                        raise UnknownValueError
                    else:
                        values[name] = source.draw_input(name, strategy)
                finally:
                    waiting.pop()
            return values[name]

        return read

    def build(self, source: Drawer) -> dict[str, Any]:
        read = self._reader({}, source)
        with _reading(read):
            return {name: read(name) for name in self.drawn}

    def complete(self, case: Mapping[str, Any]) -> Mapping[str, Any]:
        """The case with its derived inputs."""
        if not self.derived:
            return case
        values = dict(case)
        read = self._reader(values, None)
        with _reading(read):
            for name in self.derived:
                try:
                    read(name)
                except UnknownValueError:
                    raise InputError(f"the case lacks an input that {name} needs") from None
        return values

    def needs(self, value: Any) -> str | None:
        """Inputs that the case does not have are not tested."""
        with _reading(self._reader(dict(value), None)):
            for name, strategy in self.arguments.items():
                if name in value and (lacking := outside(strategy, value[name])):
                    link = "" if lacking.startswith("to ") else "with "
                    return f"{name} {link}{lacking}"
        return None

    def given(self, game: Any, untested: Collection[str] = ()) -> "Inputs":
        """These inputs with the first game fixed, and with the sizes that it determines.

        Raises `OutsideDomainError` if there is no game, or if this one is outside the domain.
        """
        for name, strategy in self.arguments.items():
            sizes: dict[str, Any] = {}
            tested = name not in untested
            with _reading(self._reader({}, None)):
                fixed = (
                    strategy.on_game(game, sizes, tested)
                    if isinstance(strategy, Strategy)
                    else None
                )
            if fixed is not None:
                if tested and (lacking := self.needs(sizes)):
                    raise OutsideDomainError(lacking)
                pinned = {size: Fixed(value) for size, value in sizes.items()}
                return self.with_arguments(**pinned, **{name: fixed})
        raise OutsideDomainError("an input that is drawn from snecheck's strategies of games")


def _cycle(names: list[str]) -> InputError:
    return InputError(f"the inputs depend on each other in a cycle: {' -> '.join(names)}")
