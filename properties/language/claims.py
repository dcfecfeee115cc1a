"""A claim: a statement, and the checks that test it."""

import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from types import FrameType
from typing import Any

from snecheck.verify.errors import InputError, quoted

from .checks import Check, Function, declare_check, is_input, prose
from .statements import Form

DECLARED = "__snecheck_claims__"  # a module's list of the claims that it declared as it ran
FURTHER_SHARE = Fraction(1, 4)


@dataclass(frozen=True)
class Erratum:
    """A known error in a claim's printed form. Its checks then also state a repaired form."""

    kind: str  # such as "misprint", "unstated hypothesis", "wrong constant" or "false statement"
    why: str  # how the printed form fails
    repair: str  # the statement that holds
    cause: str = ""  # a short name, shared by the errata that have one cause
    where: str = ""  # the equation or lemma at fault
    condition: str = ""  # such as "if mu may be signed", where the source might rule the case out


@dataclass(frozen=True)
class Pack:
    """What a folder of claims says of itself, as `PACK = Pack(...)` in its `__init__.py`.

    `prepare(game)` fits a user's game to the pack's setting, and gives it with notes on what it
    changed. `migrate(data)` turns a counterexample file of version 1 into a dict with `claim`,
    `form`, `check` and `inputs`, whose values are ready to use; it is given the `game` as a `Game`.
    """

    prefix: str = ""  # of each id
    title: str = ""
    source: str = ""
    text: str = ""  # shown with its claims
    prepare: Callable[[Any], tuple[Any, Sequence[str]]] | None = None
    migrate: Callable[[Mapping[str, Any]], Mapping[str, Any]] | None = None
    first_step: int = 0  # the h of a game's first step, in its statements and so in its tables
    name: str = ""  # set for a built-in pack, when it is loaded


@dataclass(frozen=True, eq=False)
class Claim:
    """Its texts may hold LaTeX between dollar signs."""

    id: str
    checks: list[Check] = field(repr=False)  # the first is the main one
    title: str = ""
    statement: str = field(default="", repr=False)
    source: str = field(default="", repr=False)
    remark: str = field(default="", repr=False)  # a few words beside its standing
    uses: Sequence[str] = field(default=(), repr=False)  # the ids of the lemmas under it
    erratum: Erratum | None = field(default=None, repr=False)
    unverified: Sequence[str] = field(default=(), repr=False)  # what no check covers
    step_of: str = field(default="", repr=False)  # the claim in whose proof it is a step
    note: bool = field(default=False, repr=False)  # checked only when it is named
    pack: Pack = field(default=Pack(), repr=False)
    place: str = field(default="", repr=False)  # the file and line of its declaration
    module: Mapping[str, Any] = field(default_factory=dict, repr=False)  # that file's names

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.checks[0].function(*arguments, **keywords)

    @property
    def sound_form(self) -> Form:
        """The form that should hold, and that a fault must break."""
        return "repaired" if self.erratum else "printed"

    def unbounded_inputs(self, check: Check) -> Collection[str]:
        """Those whose strategies only say what to try, and do not limit what is claimed.

        A built-in claim about a model states all of its hypotheses. A user's may rest on the range
        of a strategy.
        """
        return check.model_inputs if self.pack.name else ()

    def also(self, **how: Any) -> Callable[[Function], Function]:
        """Add a further check, with its own inputs. Its docstring says what it does."""

        def register(function: Function) -> Function:
            self.checks.append(declare_check(function, how, FURTHER_SHARE))
            return function

        return register


_TEXTS = dict.fromkeys(("title", "statement", "source", "remark", "step_of"), (str, "text"))
_LISTS = dict.fromkeys(("uses", "unverified"), (list | tuple, "a list"))
_ABOUT: dict[str, tuple[Any, str]] = {
    **_TEXTS,
    **_LISTS,
    "erratum": (Erratum | None, "an Erratum"),
    "note": (bool, "True or False"),
}


def claim(id: str | None = None, **keywords: Any) -> Callable[[Function], Claim]:
    """Make a function into a claim, which `snecheck check` and pytest then test.

    A keyword whose value is a strategy is an input, and the function takes the inputs that it
    names. The other keywords are the fields of `Claim` and `Check`; see docs/lemmas.md. The id
    defaults to the function's name, and the statement to its docstring.
    """
    if callable(id):
        raise InputError("@snecheck.claim needs its parentheses and inputs: @claim(x=...)")
    if not isinstance(id, str | None):
        raise InputError(f"a claim's id is text, not {quoted(id)}; give each input a name")
    about = {k: v for k, v in keywords.items() if k in _ABOUT and not is_input(v)}
    for name, value in about.items():
        if not isinstance(value, _ABOUT[name][0]):
            raise InputError(f"{name}: expected {_ABOUT[name][1]}, found {quoted(value)}")
        if name in _LISTS and not all(isinstance(item, str) for item in value):
            raise InputError(f"{name}: expected a list of strings, found {quoted(value)}")
    how = {name: value for name, value in keywords.items() if name not in about}

    def build(function: Function) -> Claim:
        check, frame = declare_check(function, how, Fraction(1)), _running_module()
        texts = {"statement": prose(function), **about}
        place = f"{frame.f_code.co_filename}, line {frame.f_lineno}"
        declared = Claim(id or check.name, [check], place=place, module=frame.f_globals, **texts)
        frame.f_globals.setdefault(DECLARED, []).append(declared)
        return declared

    return build


def _running_module() -> FrameType:
    """The module that declares a claim, be it in a loop, or through a helper from elsewhere."""
    frame = sys._getframe()
    while frame.f_code.co_name != "<module>" and frame.f_back:
        frame = frame.f_back
    return frame
