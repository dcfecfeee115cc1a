"""Algorithm 2's nets. Each returns a table within epsilon of g, which the planner then clips."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import ceil
from random import Random

from ..errors import InputError
from ..exact.rationals import isqrt_up, sqrt_up
from ..exact.reals import number
from ..exact.tables import Table, Vector, dot
from ..model.game import Game
from .regression import Regression, feature_table
from .settings import Settings

Matrix = Sequence[Sequence[Fraction]]
Net = Callable[[int, Regression, Vector, Vector], Vector]  # called with h, the data, w and g

NETS = ("grid", "parameters", "drawn", "none")


def value_grid(epsilon: Fraction) -> Net:
    """Each value goes to the nearest multiple of epsilon."""
    top, bottom = epsilon.numerator, epsilon.denominator

    def net(h: int, regression: Regression, weights: Vector, g: Vector) -> Vector:
        half, up = top * g.scale, 2 * bottom
        whole = 2 * half
        return Vector([(up * n + half) // whole * top for n in g.numerators], bottom)

    return net


def shifted(shifts: Callable[[int], Sequence[Fraction]]) -> Net:
    """g plus `shifts(h)[cell]`: any perturbation that a net may make."""

    def net(h: int, regression: Regression, weights: Vector, g: Vector) -> Vector:
        return Vector.of([value + shift for value, shift in zip(g.fractions(), shifts(h))])

    return net


def drawn(epsilon: Fraction, cells: int, random: Random) -> Net:
    """A fresh perturbation in every pass, at the extremes -epsilon and epsilon half the time."""
    sizes = [epsilon * Fraction(n, 2) for n in (-2, -2, -1, 0, 0, 1, 2, 2)]
    return shifted(lambda h: [random.choice(sizes) for _ in range(cells)])


@dataclass(frozen=True)
class ParameterGrid:
    """The cover that Lemma H.4 counts: of |w| <= weight_bound and 0 <= G <= gram_bound * I.

    G stands for beta^2 Lambda^-1. For |phi| <= 1, w and the bonus each move by at most epsilon / 2.
    """

    dimension: int
    weight_bound: Fraction
    gram_bound: Fraction
    epsilon: Fraction

    def __post_init__(self) -> None:
        # As fractions, since the quotient of two ints is a float.
        for name in ("weight_bound", "gram_bound", "epsilon"):
            object.__setattr__(self, name, Fraction(1) * number(getattr(self, name)))
        if self.epsilon <= 0 or min(self.weight_bound, self.gram_bound) < 0:
            raise InputError("a grid needs a positive epsilon, and bounds that are not negative")

    @cached_property
    def weight_cells(self) -> int:
        square = 4 * self.weight_bound**2 * self.dimension / self.epsilon**2
        return max(1, isqrt_up(square.numerator, square.denominator))

    @cached_property
    def gram_cells(self) -> int:
        return max(1, ceil(4 * self.dimension * self.gram_bound / self.epsilon**2))

    @property
    def size(self) -> int:
        d = self.dimension
        return int(self.weight_cells**d * self.gram_cells ** (d * (d + 1) // 2))

    @property
    def padding(self) -> Fraction:
        """The multiple of I that keeps the rounded G above G, and so semidefinite."""
        return self.dimension * self.gram_bound / (2 * self.gram_cells)

    def nearest_weights(self, weights: Sequence[Fraction]) -> list[Fraction]:
        return list(self.rounded_weights(Vector.of(weights)).fractions())

    def nearest_gram(self, gram: Matrix) -> list[list[Fraction]]:
        return list(map(list, self.rounded_gram([Vector.of(row) for row in gram]).entries))

    def rounded_weights(self, weights: Vector) -> Vector:
        top, bottom = (self.weight_bound / self.weight_cells).as_integer_ratio()
        steps = _half_cells(weights, 2 * self.weight_bound, self.weight_cells)
        return Vector([top * n for n in steps], bottom)

    def rounded_gram(self, gram: Sequence[Vector]) -> Table:
        """The diagonal's cells start at 0, and it gets the padding."""
        width, cells, rows = self.gram_bound, self.gram_cells, []
        top, bottom = (width / (2 * cells)).as_integer_ratio()
        for i, row in enumerate(gram):
            steps = _half_cells(row, width, cells)
            shifted = Vector.of([Fraction(row.numerators[i], row.scale) - width / 2])
            steps[i] = _half_cells(shifted, width, cells)[0] + cells + self.dimension
            rows.append(tuple([top * n for n in steps]))
        return Table(tuple(rows), bottom)


def _half_cells(values: Vector, width: Fraction, cells: int) -> list[int]:
    """The nearest centres of equal cells of [-width / 2, width / 2], counted in half cells."""
    up, half = 2 * width.denominator, width.numerator * values.scale
    indices = [(up * n + half) * cells // (2 * half or 1) for n in values.numerators]
    return [2 * min(cells - 1, max(0, index)) + 1 - cells for index in indices]


def grid_for(game: Game, settings: Settings, episodes: int) -> ParameterGrid:
    """The cover of a run's parameters, at radius epsilon / 2: the rounded bonus takes the rest."""
    d = game.dimension
    weight_bound = game.horizon * sqrt_up(d * episodes / settings.ridge, 0)  # Lemma C.10
    return ParameterGrid(d, weight_bound, settings.beta**2 / settings.ridge, settings.epsilon / 2)


def parameter_grid(game: Game, settings: Settings, episodes: int) -> Net:
    """The paper's net."""
    (features, scale), d = feature_table(game).integers, game.dimension
    if settings.epsilon < Fraction(2, 2**settings.bits):
        raise InputError("net: the parameter grid needs 2^-precision <= epsilon / 2")
    if any(dot(phi, phi) > scale**2 for phi in features):
        raise InputError("net: the parameter grid needs features of norm at most 1")
    grid, square = grid_for(game, settings, episodes), settings.beta**2
    diagonal = [[square.numerator * (i == j) for j in range(d)] for i in range(d)]  # beta^2 I

    def net(h: int, regression: Regression, weights: Vector, g: Vector) -> Vector:
        fit = regression.predict(grid.rounded_weights(weights)).fractions()
        gram, below = grid.rounded_gram(
            [regression.solve(Vector(row, square.denominator)) for row in diagonal]
        ).integers
        forms = (sum([n * dot(gram[i], phi) for i, n in enumerate(phi) if n]) for phi in features)
        bonus = (sqrt_up(Fraction(form, below * scale**2), settings.bits) for form in forms)
        return Vector.of([value + settings.sign * extra for value, extra in zip(fit, bonus)])

    return net


def named_net(name: str, game: Game, settings: Settings, episodes: int, seed: int) -> Net | None:
    """The net for a run or a data set of that many episodes. None stands for g itself."""
    if name not in NETS:
        raise InputError(f"net: expected one of {', '.join(NETS)}, found {name!r}")
    if name == "none" or not settings.epsilon:
        return None
    if name == "parameters":
        return parameter_grid(game, settings, episodes)
    if name == "drawn":
        return drawn(settings.epsilon, game.states * game.actions[0], Random(f"net {seed}"))
    return value_grid(settings.epsilon)
