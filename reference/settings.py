"""`Settings.of(name, n, …)` gives an algorithm with its settings."""

from reference.algorithm import MAX_COLUMNS  # OLD
from reference.algorithm import Algorithm as Settings
from reference.algorithms.majority import BETA_RULES, TIES  # OLD
from reference.parameters import MAX_RATE, listed  # OLD

__all__ = ["BETA_RULES", "MAX_COLUMNS", "MAX_RATE", "TIES", "Settings", "listed"]

ALGORITHMS = ("halving", "wm", "rwm", "mwu", "hedge")  # OLD
VOTERS = ("halving", "wm")  # OLD
ADVISED = (*VOTERS, "rwm")  # OLD
