"""The multiplicative weights algorithms, in exact arithmetic."""

from reference.errors import InputError, UndecidedError
from reference.learners import (
    Doubling,
    Halving,
    Hedge,
    MultiplicativeWeights,
    RandomizedMajority,
    WeightedMajority,
)
from reference.rates import tuned_rate
from reference.reals import Real

__all__ = [
    "Doubling",
    "Halving",
    "Hedge",
    "InputError",
    "MultiplicativeWeights",
    "RandomizedMajority",
    "Real",
    "UndecidedError",
    "WeightedMajority",
    "tuned_rate",
]
