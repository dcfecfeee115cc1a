"""Playing a policy: the followers' response to it, and its trajectories.

A trajectory is a tuple of steps (x, a, b, y), where b numbers the followers' joint action.
"""

from typing import Any

from ..errors import InputError
from ..exact.rationals import exact, whole_number
from ..learners.offline import behave
from ..model.game import Game
from ..model.kinds import plain_game
from ..model.policies import Step, read_player_policy
from ..model.stages import tie_rule
from ..solvers.responses import Play, answered
from ..solvers.robust.slack import require_covered
from ..solvers.robust.worst_reply import worst_reply
from .game_arrays import JOB, joint_chances, read_any_policy, shared_transitions
from .laws import Law, merged, process


def respond(game: Game, leader: Any, slack: Any = 0, ties: str = "pessimistic") -> Play:
    """The followers' response to a leader's policy [h][x][a], as the joint `policy` and `earned`.

    With a `slack`, one follower gives up that much of its own value to hurt the leader most.
    """
    policy = read_player_policy(leader, plain_game(game, JOB), 0, "leader")
    slack, rule = exact(slack, "slack"), tie_rule(ties)
    if not slack:
        return answered(game, policy, rule)
    require_covered(game, slack)
    if rule == "optimistic":
        raise InputError("slack: needs pessimistic ties")
    return worst_reply(game, policy, slack)


def sample(game: Game, policy: Any, episodes: int, seed: int = 0) -> list[tuple[Step, ...]]:
    """Independent trajectories of a rational policy, drawn exactly."""
    read = read_any_policy(plain_game(game, JOB), policy)
    if not isinstance(read, tuple):
        read = tuple(read_player_policy(own, game, i, f"policy[{i}]") for i, own in enumerate(read))
    return list(behave(game, read, whole_number(episodes, "episodes"), whole_number(seed, "seed")))


def trajectories(game: Game, policy: Any) -> Law:
    """The law of a policy's trajectory."""
    joint = joint_chances(read_any_policy(plain_game(game, JOB), policy))
    flows = joint[..., None] * shared_transitions(game)
    chances = flows.reshape(*joint.shape[:3], game.replies, game.states).tolist()

    def step(h: int, past: tuple[Step, ...]) -> Law:
        x = past[-1][3] if past else game.start
        return merged(
            ((*past, (x, a, b, y)), p)
            for a, replies in enumerate(chances[h][x])
            for b, row in enumerate(replies)
            for y, p in enumerate(row)
        )

    return process((), step, game.horizon)
