"""Write down the proof of a value. `checker` says what the proof means."""

from collections.abc import Sequence
from fractions import Fraction
from math import gcd
from typing import Any

from ..errors import InputError, OutOfTimeError
from ..exact.rationals import text, texts
from ..exact.tables import Table
from ..model.bayesian import BayesianGame
from ..model.discounted import EndlessGame, MarkovGame, discounted, steps_and_discount
from ..model.kinds import AnyGame
from ..model.policies import q_table
from ..model.stages import Stage, Ties
from ..solvers.one_follower.commitment import Commitment
from ..solvers.one_follower.pessimism import attain
from ..solvers.one_follower.simplex import Multipliers


def certify(
    game: MarkovGame, ties: Ties, first: Sequence[Fraction], deadline: float | None = None
) -> dict[str, Any]:
    """The certificate's JSON. An endless game's proof needs the values of its `first` step."""
    plain, discount = steps_and_discount(game)
    endless, saved = isinstance(game, EndlessGame), game.to_dict()
    values, steps = list(first) if endless else [Fraction(0)] * game.states, []
    for h in reversed(range(plain.horizon)):
        later, step = discounted(values, discount), []
        for x, stage in enumerate(plain.stages[h]):
            if endless or h + 1 < plain.horizon:
                stage = stage.with_leader(q_table(plain, h, x, later))
            values[x], proof = _prove(stage, ties, deadline)
            step.append(proof)
        steps.append(step)
    if endless and values != list(first):
        raise OutOfTimeError("time ran out before the values were found, so nothing proves them")
    return {
        "version": saved["version"],
        "game": saved,
        "ties": ties,
        "value": text(values[game.start]),
        "attained": not any("interior" in proof for step in steps for proof in step),
        **({"values": texts(values)} if endless else {}),
        "stages": steps[::-1],
    }


def certifiable(game: AnyGame, slack: object, pure: bool, follower: str) -> MarkovGame:
    """The game, if a certificate can prove its value under these rules."""
    if isinstance(game, BayesianGame):
        raise InputError("certificates do not cover follower types")
    if game.followers > 1:
        raise InputError(f"certificates cover at most one follower; this game has {game.followers}")
    for asked, rule in (
        (slack is not None, "a follower with slack"),
        (pure, "a pure commitment"),
        (follower != "myopic", "a far-sighted follower"),
    ):
        if asked:
            raise InputError(f"certificates do not cover {rule}")
    return game


def _prove(stage: Stage, ties: Ties, deadline: float | None) -> tuple[Fraction, dict[str, Any]]:
    if len(stage.actions) == 1:  # as if one follower had one action
        stage = Stage((*stage.actions, 1), (*stage.payoffs, Table(((0,),) * stage.actions[0])))
    solver = Commitment(stage, ties, deadline)
    answer, search = solver.solve(within=Fraction(1), provable=True), solver.search
    if answer.attained is None or answer.profile is None:
        raise OutOfTimeError("time ran out before the certificate was complete")
    proof: dict[str, Any] = {"commitment": answer.profile[0]}
    if not answer.attained:
        proof = {"commitment": solver.limit_mix(), "interior": answer.profile[0]}
    bounds, covered, value = {}, set(), answer.lower
    rows = [(gains, value.numerator * scale) for gains, scale in stage.payoffs[0].vectors]
    waiting = {action: key for key, action in search.queue}
    for action, column in enumerate(zip(*search.follower)):
        program = search.programs.get(action)
        if ties == "pessimistic" and (column in covered or (program and program.action != action)):
            continue  # a twin's proof serves
        covered.add(column)
        if all(gains[action] * value.denominator < least for gains, least in rows):
            bounds[str(action)] = [{"payoffs": {str(action): "1"}, "margins": {}}]
            continue  # it pays less than the value in every row, and so needs no program
        chain = [solver.thin.get(action) or search.proof(action, waiting.get(action))]
        if not answer.attained and action in solver.missed:
            closed = attain(search, solver.missed[action])
            assert isinstance(closed, list)
            chain = closed
        bounds[str(action)] = [_step(solver, step) for step in chain]
    return value, {**texts(proof), "bounds": bounds}


def _step(solver: Commitment, step: Multipliers) -> dict[str, dict[str, str]]:
    """The search's tables are scaled to integers; the file's weights apply to the game's own."""
    parts = {
        "payoffs": {c: y * solver.scale for c, y in step.objectives.items()},
        "margins": {k: y * solver.follower_scale for k, y in step.rivals.items()},
    }
    divisor = gcd(*parts["payoffs"].values(), *parts["margins"].values())
    return {
        name: {str(k): text(y // divisor) for k, y in sorted(weights.items()) if y}
        for name, weights in parts.items()
    }
