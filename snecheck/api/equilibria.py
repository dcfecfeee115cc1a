"""Nash equilibria: of a two-player game, and of the followers once the leader has committed."""

from fractions import Fraction
from typing import Any, NamedTuple

from snecheck.api.solving import DEFAULT_TIMEOUT, deadline_after
from snecheck.verify.errors import InputError, OutOfTimeError
from snecheck.verify.exact.rationals import Number, whole_number
from snecheck.verify.model.describing import has_stages, shape
from snecheck.verify.model.dynamics import mix_of, read_distributions
from snecheck.verify.model.kinds import AnyGame, plain_game
from snecheck.verify.model.stages import Mix, Stage, Ties, payoff
from snecheck.verify.solvers.followers.bimatrix import extreme_equilibria
from snecheck.verify.solvers.replies import equilibria, reply, with_bystanders, without_bystanders

QUICK_ACTIONS = 24  # with no more in all, listing the equilibria is too short to need stopping


class Equilibrium(NamedTuple):
    """Each player's mixed strategy and expected payoff, the row player's first."""

    strategies: tuple[Mix, Mix]
    payoffs: tuple[Fraction, ...]


def nash(game: AnyGame, timeout: Number = DEFAULT_TIMEOUT) -> tuple[Equilibrium, ...]:
    """Every extreme Nash equilibrium of a one-step game of two players, degenerate or not.

    Nobody commits. The number of equilibria can grow exponentially, so after `timeout` seconds
    this raises `OutOfTimeError`.
    """
    game, deadline = plain_game(game, "nash"), deadline_after(timeout)
    if has_stages(game) or len(game.actions) != 2:
        raise InputError(f"nash needs two players and one step, but the game has {shape(game)}")
    tables = game.stages[0][0].payoffs
    matrices = [table.integers[0] for table in tables]
    if sum(game.actions) <= QUICK_ACTIONS:
        found = extreme_equilibria(*matrices)
    else:
        from snecheck.verify.workers import UnfinishedError, Worker

        try:
            with Worker(quiet=True) as worker:
                found = worker.run(extreme_equilibria, *matrices, deadline=deadline)
        except UnfinishedError:
            raise OutOfTimeError("time ran out before every equilibrium was found") from None
    return tuple(Equilibrium(pair, tuple(payoff(own, pair) for own in tables)) for pair in found)


class Outcome(NamedTuple):
    """One equilibrium of the followers. It pays the leader between `lower` and `upper`."""

    lower: Fraction
    upper: Fraction
    mixes: tuple[Mix, ...] | None  # one for each follower; None if a probability is irrational

    @property
    def value(self) -> Fraction | None:
        """The leader's payoff, unless it is only enclosed."""
        return self.lower if self.lower == self.upper else None


class FollowerEquilibria(NamedTuple):
    worst: Outcome
    best: Outcome
    extreme: tuple[Outcome, ...] | None  # None if three or more followers have a choice


def follower_equilibria(
    game: AnyGame, commitment: Any, *, step: int = 0, state: int | None = None
) -> FollowerEquilibria:
    """The followers' worst, best and extreme equilibria once the leader has committed to a mix.

    In a Markov game they are those of one step and state, by default the start, and the leader's
    payoff is its reward there.
    """
    game = plain_game(game, "follower_equilibria")
    h, x = whole_number(step, "step"), whole_number(game.start if state is None else state, "state")
    for name, index, count in (("step", h, game.horizon), ("state", x, game.states)):
        if index >= count:
            raise InputError(f"{name}: expected 0 to {count - 1}, found {index}")
    stage = game.stages[h][x]
    mix = mix_of(read_distributions(commitment, game.actions[:1], "commitment", notes=[])[0])
    extreme = None
    if len(without_bystanders(stage).actions) <= 3:
        extreme = tuple(_outcome(stage, mix, mixes) for mixes in equilibria(stage, mix))
    return FollowerEquilibria(
        _selected(stage, mix, "pessimistic"), _selected(stage, mix, "optimistic"), extreme
    )


def _outcome(stage: Stage, commitment: Mix, mixes: tuple[Mix, ...]) -> Outcome:
    value = payoff(stage.payoffs[0], (commitment, *mixes))
    return Outcome(value, value, mixes)


def _selected(stage: Stage, commitment: Mix, ties: Ties) -> Outcome:
    if len(without_bystanders(stage).actions) <= 3:
        return _outcome(stage, commitment, reply(stage, commitment, ties))
    from snecheck.verify.solvers.followers.supports import extreme_reply

    found = extreme_reply(without_bystanders(stage), commitment, ties)
    mixes = found.rational_mixes()
    return Outcome(found.lower, found.upper, mixes and with_bystanders(stage, mixes))
