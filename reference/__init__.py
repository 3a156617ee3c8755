"""The multiplicative weights algorithms, in exact arithmetic."""

from reference import algorithms
from reference.algorithms.linear import tuned_rate
from reference.arithmetic.reals import Real
from reference.errors import InputError, UndecidedError
from reference.games import solve_game
from reference.learners import (
    AnytimeHedge,
    Doubling,
    FixedShare,
    Forecaster,
    Halving,
    Hedge,
    MultiplicativeWeights,
    RandomizedMajority,
    WeightedMajority,
)

__all__ = [
    "AnytimeHedge",
    "Doubling",
    "FixedShare",
    "Forecaster",
    "Halving",
    "Hedge",
    "InputError",
    "MultiplicativeWeights",
    "RandomizedMajority",
    "Real",
    "UndecidedError",
    "WeightedMajority",
    "algorithms",
    "solve_game",
    "tuned_rate",
]
