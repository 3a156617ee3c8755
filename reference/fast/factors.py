"""The factors of `rules` on whole arrays, with what they can be off by.

`fill` writes factors as plain doubles, of which `plain_days` may be multiplied in a row. Where
that is 0, `scaled` gives them with exponents apart. `error` bounds the relative error of either.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import gmpy2
import numpy as np
from numpy.typing import NDArray

from reference import rules
from reference.fast import entries
from reference.fast.scaled import UNIT, Floats, Scaled
from reference.fast.totals import column_totals
from reference.numbers import fraction

SMALLEST = 1 / 16  # a linear factor below this has lost digits, so it is worked out exactly
EXP2_ERROR = 8 * UNIT  # assumed of numpy.exp2: at least four units in the last place
SPREAD = 200  # a plain product of factors stays within 2^±SPREAD, apart from a common scale
_LARGEST_BITS = 900  # of a plain product with that scale
_LOG2_E = 1 / gmpy2.mpq(gmpy2.context(precision=128).const_log2())
_PIVOT_REACH = 2**21  # over pivot × columns, reading costs off the potential loses too much


class Linear:
    """The factors of `rule(costs, rate)`, which fall in a straight line from 1 as costs rise.

    With a `pivot`, `fill` saves a pass by writing pivot − cost, which is pivot × the factor.
    """

    def __init__(self, rule: Callable[[Any, Any], Any], rate: Fraction, columns: int) -> None:
        self._rule, self._rate = rule, gmpy2.mpq(rate)
        slope: Fraction = 1 - rule(1, rate)
        least = max(1 - float(slope), SMALLEST)
        self.error = UNIT * (2 + 3 * (1 - least) / least)
        self.plain_days = int(SPREAD / (1e-3 - math.log2(least))) if least > SMALLEST else 0
        self.pivot: Fraction | None = None
        if self.plain_days and slope * _PIVOT_REACH > columns + 512:
            self.pivot = 1 / slope
            self.plain_days = min(self.plain_days, int(_LARGEST_BITS / math.log2(self.pivot + 1)))

    def fill(self, factors: Floats, costs: NDArray[Any]) -> None:
        if self.pivot:
            np.subtract(float(self.pivot), costs, out=factors)
        else:
            factors[:] = self._rule(costs, float(self._rate))

    def scaled(self, costs: NDArray[Any]) -> Scaled:
        plain = self._rule(entries.doubles(costs).astype(np.float64), float(self._rate))
        factors, small = Scaled.of(plain), plain < SMALLEST
        distinct, places = np.unique(costs[small], return_inverse=True)
        redone = Scaled.nearest(self._exact(distinct))
        factors.mantissas[small] = redone.mantissas[places]
        factors.exponents[small] = redone.exponents[places]
        return factors

    def logarithms(self, costs: NDArray[Any]) -> list[Any]:
        """Of each column's product of factors, in the current MPFR context."""
        logarithms = []
        for column in costs.T:
            distinct, counts = np.unique(column, return_counts=True)
            factors = map(gmpy2.mpfr, self._exact(distinct))
            product = math.prod(map(pow, factors, counts.tolist()))
            logarithms.append(gmpy2.log(abs(product)))  # a negative factor only meets a weight of 0
        return logarithms

    def _exact(self, costs: NDArray[Any]) -> list[Any]:
        return [self._rule(cost, self._rate) for cost in entries.exact(costs)]


class Exponential:
    """The factors of `hedge`."""

    pivot = None

    def __init__(self, rate: Fraction) -> None:
        self._rate = rate
        self._doublings = float(fraction(self._power(1) * _LOG2_E))  # of the factor, at a cost of 1
        self.plain_days = int(SPREAD / (1e-3 + abs(self._doublings)))
        self.error = EXP2_ERROR + 3 * UNIT * float(rate)

    def _power(self, cost: Fraction | int) -> Any:
        return gmpy2.mpq(rules.exponential_factors(cost, self._rate, lambda power: power))

    def fill(self, factors: Floats, costs: NDArray[Any]) -> None:
        np.multiply(self._doublings, costs, out=factors)
        np.exp2(factors, out=factors)

    def scaled(self, costs: NDArray[Any]) -> Scaled:
        rest, whole = np.modf(entries.doubles(costs) * self._doublings)
        return Scaled.of(np.exp2(rest), whole.astype(np.int64))

    def logarithms(self, costs: NDArray[Any]) -> list[Any]:
        return [gmpy2.mpfr(self._power(total)) for total in column_totals(costs).costs]


def majority_rule(wrong: Any, beta: Any) -> Any:
    """Where the outcome is down, advice is 1 just where it is wrong."""
    return rules.majority_factors(wrong, rules.DOWN, beta)
