# OLD
from gmpy2 import mpq as Ratio

from reference.arithmetic.vectors import ExactVector

__all__ = ["ExactVector", "Ratio"]
