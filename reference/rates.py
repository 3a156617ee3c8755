# OLD
from reference.algorithms.linear import tuned_rate

__all__ = ["tuned_rate"]
