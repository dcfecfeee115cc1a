"""One-step games against a follower whose type the leader does not know."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, ClassVar, Self

from ..errors import InputError, quoted
from ..exact.arrays import shape_of
from ..exact.rationals import texts
from .dynamics import mix_of, read_distributions
from .game import FORMAT_VERSION, Names, read_stage
from .stages import Stage


@dataclass(frozen=True)
class BayesianGame:
    """The leader commits; then a type is drawn from the prior, and replies as one follower.

    It is not a `Game`, so code that knows nothing of types fails on it instead of dropping them.
    """

    prior: tuple[Fraction, ...]
    types: tuple[Stage, ...]  # each holds the leader's and that type's payoffs [a][b]
    names: Names | None = None  # of the leader, and then of each type
    notes: tuple[str, ...] = field(default=(), compare=False)  # what reading it adjusted

    horizon: ClassVar[int] = 1
    states: ClassVar[int] = 1
    start: ClassVar[int] = 0

    @classmethod
    def from_payoffs(cls, prior: Any, types: Any) -> Self:
        """`types` has a pair (leader, follower) of tables [a][b] for each entry of `prior`."""
        if len(shape := shape_of(types, "types")) < 2:
            raise InputError(f"types: expected a list of [leader, follower], found {quoted(types)}")
        if shape_of(prior, "prior") != shape[:1]:
            raise InputError(
                f"prior: expected one probability for each of the {len(types)} types, "
                f"found {quoted(prior)}"
            )
        notes: list[str] = []
        (weights,) = read_distributions(prior, shape[:1], "prior", notes)
        stages = []
        for t, pair in enumerate(types):
            if shape_of(pair, f"types[{t}]")[:1] != (2,):
                raise InputError(f"types[{t}]: expected [leader, follower], found {quoted(pair)}")
            stages.append(read_stage(pair, f"types[{t}]"))
            if (own := stages[t].actions[0]) != (first := stages[0].actions[0]):
                raise InputError(
                    f"types[{t}]: the leader has {own} actions here, but {first} in types[0]; "
                    "it commits before the type is drawn, so it needs the same actions in each"
                )
        return cls(mix_of(weights), tuple(stages), None, tuple(notes))

    @property
    def actions(self) -> tuple[int, ...]:
        """How many actions the leader has, and then each type."""
        return self.types[0].actions[0], *(stage.actions[1] for stage in self.types)

    def led_by(self, leader: int) -> Self:
        if leader:
            raise InputError("leader: in a game with follower types, only player 0 can lead")
        return self

    def to_dict(self) -> dict[str, Any]:
        """The game file's JSON, with numbers as exact strings."""
        types = [[table.entries for table in stage.payoffs] for stage in self.types]
        names = {"names": self.names._asdict()} if self.names else {}
        return dict(texts({"version": FORMAT_VERSION, "prior": self.prior, "types": types} | names))
