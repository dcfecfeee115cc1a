"""What the followers do once the leader has committed."""

from fractions import Fraction

from ..errors import InputError
from ..exact.arrays import nest
from ..exact.tables import dot
from ..model.dynamics import mix_of
from ..model.stages import Mix, Stage, Ties, pure
from .followers.bimatrix import equilibrium_weights, extreme_equilibria
from .induced import best_response, induced, tie_sign


class IrrationalReplyError(InputError):
    """Three or more followers' selected equilibrium cannot be written in fractions."""


def reply(stage: Stage, commitment: Mix, ties: Ties) -> tuple[Mix, ...]:
    """The selection rule: the followers' equilibrium that is worst, or best, for the leader.

    Among equals, one or two followers favour their low-numbered actions. The choice depends on
    the leader's payoffs only through their differences between the followers' actions.
    """
    core, sign = without_bystanders(stage), tie_sign(ties)
    counts, (leader, *followers) = core.actions[1:], induced(core, commitment)
    mixes: tuple[Mix, ...] = ()
    if len(counts) == 1:
        mixes = (pure(best_response(leader, followers[0], ties), counts[0]),)
    elif len(counts) == 2:
        table, *own = (nest(payoffs, counts) for payoffs in (leader, *followers))
        mixes = max(
            (
                Fraction(sign * dot(y, [dot(row, z) for row in table]), sum(y) * sum(z)),
                (mix_of(y), mix_of(z)),
            )
            for y, z in equilibrium_weights(*own)
        )[1]
    elif counts:
        from .followers.supports import extreme_reply

        found = extreme_reply(core, commitment, ties).rational_mixes()
        if found is None:
            raise IrrationalReplyError(
                f"the {len(counts)} followers' equilibrium at the commitment "
                f"({', '.join(map(str, commitment))}) has irrational probabilities; "
                "only games with at most two followers always have a rational one"
            )
        mixes = found
    return with_bystanders(stage, mixes)


def equilibria(stage: Stage, commitment: Mix) -> list[tuple[Mix, ...]]:
    """Every extreme equilibrium of up to two followers who have a choice."""
    core = without_bystanders(stage)
    counts, (_, *followers) = core.actions[1:], induced(core, commitment)
    found: list[tuple[Mix, ...]] = [()]
    if len(counts) == 1:
        best = max(followers[0])
        found = [(pure(b, counts[0]),) for b, own in enumerate(followers[0]) if own == best]
    elif len(counts) == 2:
        found = [*extreme_equilibria(*(nest(own, counts) for own in followers))]
    elif counts:
        raise InputError(f"equilibria can be listed for up to two followers, found {len(counts)}")
    return [with_bystanders(stage, mixes) for mixes in found]


def without_bystanders(stage: Stage) -> Stage:
    """The stage without the followers who have a single action."""
    if 1 not in stage.actions[1:]:
        return stage
    kept = [i for i, count in enumerate(stage.actions) if i == 0 or count > 1]
    return Stage(tuple(stage.actions[i] for i in kept), tuple(stage.payoffs[i] for i in kept))


def with_bystanders(stage: Stage, mixes: tuple[Mix, ...]) -> tuple[Mix, ...]:
    """Every follower's mix, given those of the followers who have a choice."""
    each = iter(mixes)
    return tuple([next(each) if count > 1 else pure(0, 1) for count in stage.actions[1:]])
