"""Check the theory of learning Stackelberg-Nash equilibria, in exact arithmetic."""

import lazy_loader

# The names are in __init__.pyi. They load on first use, so solving never waits for Hypothesis.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
