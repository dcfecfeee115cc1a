"""Check the theory of learning Stackelberg-Nash equilibria, in exact arithmetic."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from snecheck.verify.errors import InputError as InputError
    from snecheck.verify.game import Game as Game

# Names load on first use, so that solving a game never waits for Hypothesis or sympy.
_HOMES = {
    "Game": "verify.game",
    "InputError": "verify.errors",
    "load": "files.games",
    "save": "files.games",
    "solve": "solving",
    "recheck": "rechecking",
    "learn": "learning",
    "check": "checking",
    "audit": "auditing",
    "claim": "properties.claims",
}
_MODULES = ("strategies", "testing")
__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"snecheck.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'snecheck' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"snecheck.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
