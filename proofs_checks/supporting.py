"""The elliptical potential lemma (H.1), and the matrices that the supporting lemmas share."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq_mat
from hypothesis import strategies as st

from snecheck.proofs_checks.symbolic import symbols
from snecheck.properties.cases import NO_GAME, Case
from snecheck.properties.claims import Fault, claim
from snecheck.properties.games import tape
from snecheck.properties.statements import AtMost, Equal, Statement, holds, require
from snecheck.verify.algebraic import fraction, rational
from snecheck.verify.arrays import nest
from snecheck.verify.intervals import log
from snecheck.verify.matrices import Matrix, is_semidefinite
from snecheck.verify.rationals import Exact

Rows = Sequence[Sequence[Exact]]

MAX_DIMENSION = 12
PROVED_DIMENSIONS = (1, 2, 3, 4)
DEFINITE = "a positive definite matrix to start from"


def matrix(rows: Rows) -> fmpq_mat:
    return fmpq_mat([[rational(entry) for entry in row] for row in rows])


def scalar_matrix(dimension: int, value: Exact = 1) -> list[list[Fraction]]:
    return [[Fraction(value * (i == j)) for j in range(dimension)] for i in range(dimension)]


def entries(square: fmpq_mat) -> Matrix:
    return [[*map(fraction, row)] for row in square.tolist()]


def semidefinite(square: fmpq_mat) -> bool:
    return square == square.transpose() and is_semidefinite(entries(square))


def vectors_of(case: Case, name: str = "vectors") -> list[fmpq_mat]:
    """The case's list of vectors, each as a row."""
    count, dimension = len(case.array(name)), case.whole("d", minimum=1, limit=MAX_DIMENSION)
    return [matrix([row]) for row in case.array(name, (count, dimension))]


def definite_start(case: Case) -> fmpq_mat:
    """The case's `start`, by default I."""
    d = case.whole("d", minimum=1, limit=MAX_DIMENSION)
    start = matrix(case.array("start", (d, d)) if "start" in case.parameters else scalar_matrix(d))
    require(semidefinite(start) and start.det() > 0, DEFINITE)
    return start


def inverse_form(square: fmpq_mat, row: fmpq_mat) -> Fraction:
    """v^T M^-1 v."""
    return fraction((row * square.solve(row.transpose()))[0, 0])


def rows_of_quarters(count: int, dimension: int) -> st.SearchStrategy[Matrix]:
    """Entries in [-1, 1]."""

    def decode(entropy: bytes) -> Matrix:
        rows: Matrix = nest([Fraction((n + 4) % 9 - 4, 4) for n in entropy], (count, dimension))
        return rows

    return tape(count * dimension).map(decode)


def definite_matrices(dimension: int, ridges: Sequence[Exact]) -> st.SearchStrategy[Rows]:
    """A ridge times I, plus up to two terms v v^T."""

    def build(ridge: Exact, vectors: Rows, used: int) -> Rows:
        return [
            [entry + sum(v[i] * v[j] for v in vectors[:used]) for j, entry in enumerate(row)]
            for i, row in enumerate(scalar_matrix(dimension, ridge))
        ]

    parts = st.sampled_from(ridges), rows_of_quarters(2, dimension), st.integers(0, 2)
    return st.builds(build, *parts)


def lemma_cases(**parameters: Any) -> st.SearchStrategy[Case]:
    """Cases without a game. A parameter is a strategy, or a list to draw from."""
    drawn = {k: st.sampled_from(v) if isinstance(v, list) else v for k, v in parameters.items()}
    return st.fixed_dictionaries(drawn).map(lambda values: Case(NO_GAME, values))


SEQUENCES = st.one_of(
    [
        lemma_cases(
            d=[d],
            start=definite_matrices(d, [1, Fraction(1, 4), 3]),
            vectors=st.one_of([rows_of_quarters(count, d) for count in (1, 3, 12)]),
        )
        for d in (1, 2, 3, 4)
    ]
)


@claim(
    "H.1",
    title="Elliptical potential",
    statement="Let Lambda_{j+1} = Lambda_j + phi_j phi_j^T and u_j = phi_j^T Lambda_j^-1 phi_j. "
    "Then the sum over j <= t of min(1, u_j) is at most 2 log(det Lambda_{t+1} / det Lambda_1).",
    hypotheses=[DEFINITE],
    over=SEQUENCES,
    pinned=[Case(NO_GAME, {"d": 1, "vectors": [[1]]})],
    catches=[Fault("drop the 2", factor=1)],
)
def elliptical_potential(case: Case, factor: int = 2) -> Statement:
    """At every t, for d up to 4: det Lambda_{j+1} = (1 + u_j) det Lambda_j, and the inequality."""
    gram, potential, found = definite_start(case), Fraction(0), []
    first = fraction(gram.det())
    for t, phi in enumerate(vectors_of(case), 1):
        u, before = inverse_form(gram, phi), fraction(gram.det())
        gram += phi.transpose() * phi
        potential, after = potential + min(Fraction(1), u), fraction(gram.det())
        found += [
            Equal(after, (1 + u) * before, "the determinant step", f"t = {t}"),
            AtMost(potential, factor * log(after / first), "potential <= 2 log det", f"t = {t}"),
        ]
    return Statement(found, informative=potential > 0)


@elliptical_potential.also(
    cases=[Case(NO_GAME, {"d": d}) for d in PROVED_DIMENSIONS],
    catches=[Fault("Lambda in place of its inverse", inverted=False)],
    evidence="symbolic",
)
def determinant_step(case: Case, inverted: bool = True) -> Statement:
    """A proof of the determinant step for d = 1, 2, 3 and 4, with every entry of Lambda and phi a
    symbol. Multiplied out, it is an identity of polynomials."""
    from sympy.polys.matrices import DomainMatrix

    d = case.whole("d", minimum=1, limit=max(PROVED_DIMENSIONS))
    gram, phi = (
        DomainMatrix.from_list([*map(list, rows)], rows[0][0].ring.to_domain())
        for rows in symbols(Lambda=(d, d), phi=(1, d))
    )
    adjugate, determinant = gram.adj_det()
    scaled_inverse = adjugate if inverted else gram * determinant
    growth = (phi * scaled_inverse * phi.transpose())[0, 0].element  # u det Lambda
    after = (gram + phi.transpose() * phi).det()
    return Statement(holds(after == determinant + growth, "the determinant step", f"d = {d}"))
