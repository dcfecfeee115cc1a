"""Hypothesis strategies for your own claims and tests."""

from snecheck.properties.features import FEATURE_KINDS
from snecheck.properties.games import games, matrix_games
from snecheck.properties.strategies import datasets, policies, runs, with_policies

__all__ = [
    "FEATURE_KINDS",
    "datasets",
    "games",
    "matrix_games",
    "policies",
    "runs",
    "with_policies",
]
