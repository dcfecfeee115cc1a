"""The paper's planner with some of its lines replaced by a user's functions."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property
from itertools import product
from typing import Any

from ..errors import InputError, quoted
from ..exact.infinity import Infinity
from ..exact.reals import Real, number
from ..exact.tables import Vector
from ..learners.choices import Choice, Chooser, chooser, chosen
from ..learners.nets import Net
from ..learners.planner import Planner, StepPlan
from ..learners.regression import Regression
from ..learners.settings import Settings
from ..model.game import Game
from .game_arrays import features
from .learned_plans import gram
from .linear_algebra import array

STEP_ARGUMENTS = ("h", "H", "k", "V", "beta")
CELL_ARGUMENTS = (*STEP_ARGUMENTS, "x", "a", "n", "u", "phi", "counts")
ARGUMENTS = {
    "target": (*CELL_ARGUMENTS, "y", "v"),
    "weights": (*STEP_ARGUMENTS, "gram", "moment"),
    "bonus": (*CELL_ARGUMENTS, "fit", "bonus"),
    "clip": (*CELL_ARGUMENTS, "g"),
    "net": (*CELL_ARGUMENTS, "g"),
    "average": (*CELL_ARGUMENTS, "g", "net_g"),
}


def rounded_up(value: Any, bits: int) -> Fraction:
    """A rational number itself, and an irrational one rounded up to a multiple of 2^-bits."""
    if isinstance(value := number(value), Infinity):
        raise InputError(f"a learner needs finite numbers, found {value}; use a large one instead")
    return Fraction(math.ceil(value * 2**bits), 2**bits) if type(value) is Real else Fraction(value)


def _arguments(line: str, function: Any) -> list[str]:
    """The names that a line's function takes. A parameter with a default may be its own."""
    if not callable(function):
        raise InputError(f"{line}: expected a function, found {quoted(function)}")
    parameters = inspect.signature(function).parameters
    for name, parameter in parameters.items():
        if name not in ARGUMENTS[line] and parameter.default is parameter.empty:
            raise InputError(f"{line}: takes any of {', '.join(ARGUMENTS[line])}, but not {name}")
    return [name for name in parameters if name in ARGUMENTS[line]]


class VariantPlanner(Planner):
    """Each replaced line is called once for each cell (x, a), with the arguments that it names."""

    def __init__(
        self, game: Game, settings: Settings, net: Net | None, lines: Mapping[str, Any]
    ) -> None:
        super().__init__(game, settings, self._net if "net" in lines else net)
        self.lines = lines
        self.arguments = {line: _arguments(line, function) for line, function in lines.items()}
        self._cells = list(product(range(game.states), range(self.actions)))
        self._wider_choosers = cache(self._choosers_within)

    def plan_step(self, h: int, regression: Regression, later: Vector) -> StepPlan:
        self._h, self._regression, self._later = h, regression, later
        return super().plan_step(h, regression, later)

    def targets(self, h: int, regression: Regression, later: Vector) -> Vector:
        if "target" not in self.lines:
            return super().targets(h, regression, later)
        v = later.fractions()
        return Vector.of(
            [
                sum(n * self._number("target", cell, y=y, v=v[y]) for y, n in enumerate(row) if n)
                for cell, row in enumerate(regression.counts)
            ]
        )

    def weights(self, regression: Regression, targets: Vector) -> Vector:
        solve = self._replaced_weights if "weights" in self.lines else super().weights
        self._weights = solve(regression, targets)
        return self._weights

    def _replaced_weights(self, regression: Regression, targets: Vector) -> Vector:
        w = array(self._call("weights", 0, moment=array(regression.moment(targets).fractions())))
        if w.shape != (self.game.dimension,):
            raise InputError(f"weights: expected {self.game.dimension} numbers, found {w.shape}")
        return Vector.of([rounded_up(entry, self.settings.bits) for entry in w])

    def bonus(self, regression: Regression) -> Vector:
        own = super().bonus(regression)
        if "bonus" not in self.lines:
            return own
        return self._each("bonus", fit=regression.predict(self._weights), bonus=own)

    def clip(self, h: int, g: Vector) -> Vector:
        return self._each("clip", g=g) if "clip" in self.lines else super().clip(h, g)

    def _net(self, h: int, regression: Regression, weights: Vector, g: Vector) -> Vector:
        return self._each("net", g=g)

    def choose(self, h: int, net_g: Vector) -> Sequence[Choice]:
        self._net_g = net_g
        size = -(-max(map(abs, net_g.numerators)) // net_g.scale)
        if size <= self.horizon:
            return super().choose(h, net_g)
        # Another clip let g pass the size for which the usual stage solvers come within eta.
        return chosen(self._wider_choosers(h, 1 << size.bit_length()), net_g)

    def _choosers_within(self, h: int, reach: int) -> list[Chooser]:
        game, ties, eta = self.game, self.settings.ties, self.settings.eta
        return [chooser(game, h, x, ties, eta, reach=reach) for x in range(game.states)]

    def values(self, choices: Sequence[Choice], g: Vector) -> Vector:
        if "average" in self.lines:
            g = self._each("average", g=g, net_g=self._net_g)
        return super().values(choices, g)

    def _each(self, line: str, **tables: Vector) -> Vector:
        used = {name: t.fractions() for name, t in tables.items() if name in self.arguments[line]}
        return Vector.of(
            [
                self._number(line, cell, **{name: table[cell] for name, table in used.items()})
                for cell in range(len(self._cells))
            ]
        )

    def _number(self, line: str, cell: int, **own: Any) -> Fraction:
        return rounded_up(self._call(line, cell, **own), self.settings.bits)

    def _call(self, line: str, cell: int, **own: Any) -> Any:
        names = self.arguments[line]
        return self.lines[line](**{n: own[n] if n in own else self._read(n, cell) for n in names})

    def _read(self, name: str, cell: int) -> Any:
        """Counts are fractions, so that `1 / n` is exact."""
        regression, (x, a) = self._regression, self._cells[cell]
        readers: dict[str, Callable[[], Any]] = {
            "h": lambda: self._h,
            "H": lambda: self.horizon,
            "k": lambda: Fraction(sum(map(sum, regression.counts))),
            "V": lambda: array(self._later.fractions()),
            "beta": lambda: self.settings.beta,
            "gram": lambda: gram(regression, self.game),
            "x": lambda: x,
            "a": lambda: a,
            "n": lambda: Fraction(sum(regression.counts[cell])),
            "u": lambda: Fraction(*list(regression.leverages())[cell]),
            "phi": lambda: self._features[x, a],
            "counts": lambda: array(regression.counts[cell]),
        }
        return readers[name]()

    @cached_property
    def _features(self) -> Any:
        return features(self.game)
