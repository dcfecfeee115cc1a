"""Two leader actions and two followers: the exact optimum, by a sweep of the commitment.

The commitment is (1 - t, t). Cutting [0, 1] at the roots of every basis's polynomials leaves
cells, alternately points and gaps, on each of which the extreme equilibria are fixed rational
functions of t. A set of cells is held as the bits of an integer.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cmp_to_key
from itertools import chain, combinations, groupby, pairwise

from flint import fmpz_poly

from ...exact.algebraic import (
    ONE,
    ZERO,
    Algebraic,
    Arc,
    Peak,
    RationalFunction,
    approach,
    between,
    fraction,
    supremum,
    unit_roots,
)
from ...exact.arrays import nest
from ...exact.tables import Table, Vector
from ...model.stages import Mix, Stage, StageAnswer, Ties, payoff, pure
from ..induced import tie_sign
from ..replies import reply
from .cramer import Indifference, Polynomial, bases

NO_TILT = Vector((0, 0), 1)
IRRATIONAL_WIDTH = Fraction(1, 10**12)
_ENDS = pure(0, 2), pure(1, 2)


class Sweep:
    """The leader's payoff under the tie rule, as a function of t."""

    def __init__(self, stage: Stage, ties: Ties) -> None:
        self.stage, self.ties = stage, ties
        self.arcs = _envelope(*_branches(stage), tie_sign(ties))

    def solve(self, tilt: Vector, within: Fraction) -> StageAnswer:
        """The optimum once tilt[a] is added to the leader's row a."""
        line = _line(tilt)
        arcs = [Arc(arc.function.plus(line), *arc[1:]) for arc in self.arcs]
        value, peaks = supremum(arcs)
        lower, upper = value.enclosure(min(within / 2, IRRATIONAL_WIDTH))
        attained = any(arc.holds(point) for arc, point in peaks)
        irrational = None
        t = _rational_point(peaks, upper - within)
        if t is None:
            irrational = {"commitment": [p.to_json() for p in _mix_at(peaks[0].point, *_ENDS)]}
            second_best, peaks = supremum(a for a in arcs if a.low.is_rational or a.low != a.high)
            t = _rational_point(peaks, second_best.enclosure(within / 2)[1] - within)
            assert t is not None
        profile = ((1 - t, t), *reply(self.stage, (1 - t, t), self.ties))
        earned = payoff(self.stage.payoffs[0].plus(tilt), profile)
        return StageAnswer(
            max(lower, earned),
            upper,
            attained,
            profile,
            earned,
            None if value.is_rational else value.coefficients(),
            irrational if earned < upper - within else None,
        )

    def isolated_peak(self, start: Mix, end: Mix) -> list[Algebraic]:
        """The optimal commitment, if the stage's two rows stand for these commitments."""
        return _mix_at(supremum(self.arcs)[1][0].point, start, end)


def _mix_at(t: Algebraic, start: Mix, end: Mix) -> list[Algebraic]:
    return [_line(Vector.of(ends)).value(t) for ends in zip(start, end)]


def _line(ends: Vector) -> RationalFunction:
    first, second = ends.numerators
    return RationalFunction(fmpz_poly([first, second - first]), fmpz_poly([ends.scale]))


def _rational_point(peaks: Sequence[Peak], target: Fraction) -> Fraction | None:
    """The simplest peak that is attained, or else a point near a peak that is not isolated."""
    exact = [fraction(point.low) for arc, point in peaks if point.is_rational and arc.holds(point)]
    if exact:
        return min(exact, key=lambda t: t.denominator)
    return next((approach(peak, target) for peak in peaks if peak.arc.low != peak.arc.high), None)


class _Cells:
    """Cell 2i is cut i, and cell 2i + 1 is the gap after it."""

    def __init__(self, polynomials: Iterable[fmpz_poly]) -> None:
        distinct = {_key(polynomial): polynomial for polynomial in polynomials}
        roots = [(root, key) for key, p in distinct.items() for root in unit_roots(p)]
        self.cuts = [ZERO]
        own_cuts = {key: [0] for key in distinct}
        for root, key in sorted(roots, key=lambda pair: pair[0]):
            if root != self.cuts[-1]:
                self.cuts.append(root)
            own_cuts[key].append(len(self.cuts) - 1)
        self.cuts.append(ONE)
        last = len(self.cuts) - 1
        samples = [between(left, right) for left, right in pairwise(self.cuts)]
        self._signs = {}
        for key, polynomial in distinct.items():
            spans: list[tuple[int, Polynomial]] = [
                (1, polynomial(0)),
                (1 << 2 * last, polynomial(1)),
            ]
            spans += [
                ((1 << 2 * stop) - (2 << 2 * start), polynomial(samples[start]))
                for start, stop in pairwise([*own_cuts[key], last])
            ]
            positive = sum(cells for cells, value in spans if value > 0)
            self._signs[key] = positive, sum(cells for cells, value in spans if value < 0)

    def vertex(self, basis: Indifference) -> tuple[int, dict[int, int]]:
        """Where the basis is a vertex, and where each opponent's action is no best response."""
        positive = negative = -1
        for weight in basis.weights.values():
            above, below = self._signs[_key(weight)]
            positive, negative = positive & above, negative & below
        worse = {}
        for action, regret in basis.regrets.items():
            above, below = self._signs[_key(regret)]
            positive, negative, worse[action] = positive & ~below, negative & ~above, above | below
        return positive | negative, worse


def _key(polynomial: fmpz_poly) -> tuple[object, ...]:
    return tuple(polynomial.coeffs())


def _lines(table: Table) -> list[fmpz_poly]:
    return [fmpz_poly([start, end - start]) for start, end in zip(*table.integers[0])]


def _branches(stage: Stage) -> tuple[list[Algebraic], list[tuple[RationalFunction, int]]]:
    """The cuts, and each function that is the leader's payoff at an equilibrium, with its cells."""
    leader, first, second = (nest(_lines(table), stage.actions[1:]) for table in stage.payoffs)
    sides = [*bases([*zip(*second)])], [*bases(first)]
    cells = _Cells(p for b in chain(*sides) for p in (*b.weights.values(), *b.regrets.values()))
    rows, columns = (
        [(basis.weights, *found) for basis in side if (found := cells.vertex(basis))[0]]
        for side in sides
    )
    branches: dict[object, tuple[RationalFunction, int]] = {}
    for y, y_cells, worse_columns in rows:
        for z, z_cells, worse_rows in columns:
            if not (where := y_cells & z_cells):
                continue
            for i in y:
                where &= ~worse_rows.get(i, 0)
            for j in z:
                where &= ~worse_columns.get(j, 0)
            if where:
                top: Polynomial = sum(y[i] * z[j] * leader[i][j] for i in y for j in z)
                bottom: Polynomial = (
                    sum(y.values()) * sum(z.values()) * stage.payoffs[0].integers[1]
                )
                function = RationalFunction.reduced(top, bottom)
                key = tuple(map(_key, function))
                branches[key] = function, where | branches.get(key, (function, 0))[1]
    return cells.cuts, [*branches.values()]


def _envelope(
    cuts: Sequence[Algebraic], branches: Sequence[tuple[RationalFunction, int]], sign: int
) -> list[Arc]:
    """The highest (sign 1) or lowest (sign -1) branch everywhere, in as few arcs as possible."""
    changes = 1 | 1 << 2 * len(cuts) - 2
    for _, where in branches:
        changes |= where ^ where << 1 | where ^ where >> 1
    stops = [i for i in range(len(cuts)) if changes >> 2 * i & 1]

    def present(cell: int) -> list[RationalFunction]:
        return [function for function, where in branches if where >> cell & 1]

    pieces = [_point(present(0), ZERO, sign)]
    for start, stop in pairwise(stops):
        pieces += _gap(present(2 * start + 1), cuts[start], cuts[stop], sign)
        pieces.append(_point(present(2 * stop), cuts[stop], sign))
    runs = ([*run] for _, run in groupby(pieces, key=lambda piece: piece.function))
    return [run[0]._replace(high=run[-1].high, has_high=run[-1].has_high) for run in runs]


def _point(functions: Sequence[RationalFunction], point: Algebraic, sign: int) -> Arc:
    def compare(one: RationalFunction, other: RationalFunction) -> int:
        return sign * point.sign_of(one.crossing(other) * one.bottom * other.bottom)

    return Arc(max(functions, key=cmp_to_key(compare)), point, point)


def _gap(
    functions: Sequence[RationalFunction], low: Algebraic, high: Algebraic, sign: int
) -> Iterator[Arc]:
    roots = (root for f, g in combinations(functions, 2) for root in unit_roots(f.crossing(g)))
    crossings = [root for root, _ in groupby(sorted(r for r in roots if low < r < high))]
    for start, stop in pairwise([low, *crossings, high]):
        inside = between(start, stop)
        chosen = max(functions, key=lambda function: sign * function.at(inside))
        yield Arc(chosen, start, stop, False, stop is not high)
