"""One file an algorithm: its parameters, its day and its bounds. Importing one registers it."""

# isort: off
from reference.algorithms import halving, majority, randomized, linear, doubling
from reference.algorithms import hedge, anytime, share, blend

__all__ = [
    "anytime",
    "blend",
    "doubling",
    "halving",
    "hedge",
    "linear",
    "majority",
    "randomized",
    "share",
]
