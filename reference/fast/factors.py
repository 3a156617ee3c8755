"""The factors of `rules` on whole arrays, with what they can be off by."""

import math
from fractions import Fraction
from typing import Any

import gmpy2
import numpy as np
from numpy.typing import NDArray

from reference import rules
from reference.fast.scaled import UNIT, Floats, Scaled
from reference.fast.table import exact

SMALLEST = 1 / 16  # a linear factor below this has lost digits, so it is worked out exactly
EXP_ERROR = 8 * UNIT  # assumed of numpy.exp, which NumPy tests to a quarter of this
RANGE = 250  # a plain product of factors stays within 2^±RANGE


class Linear:
    """The factors of `mwu` and `rwm`."""

    roundings = 1

    def __init__(self, rate: Fraction) -> None:
        self.rate, self._rate = rate, float(rate)
        least = max(1 - self._slope(), SMALLEST)
        # How many factors may be multiplied as plain doubles. If none, use `scaled`.
        self.plain_days = int(RANGE / (1e-3 - math.log2(least))) if least > SMALLEST else 0
        self.error = UNIT * (self.roundings + 3 * (1 - least) / least)

    def _slope(self) -> float:
        return self._rate

    def _rule(self, costs: Any, rate: Any) -> Any:
        return rules.linear_factors(costs, rate)

    def plain(self, costs: Floats) -> Floats:
        factors: Floats = self._rule(costs, self._rate)
        return factors

    def scaled(self, costs: NDArray[Any]) -> Scaled:
        plain = self.plain(costs.astype(np.float64))
        factors, small = Scaled.of(plain), plain < SMALLEST
        distinct, places = np.unique(costs[small], return_inverse=True)
        redone = Scaled.nearest(self._rule(exact(cost), self.rate) for cost in distinct.tolist())
        factors.mantissas[small] = redone.mantissas[places]
        factors.exponents[small] = redone.exponents[places]
        return factors

    def logarithm(self, cost: Fraction) -> Any:
        """In the current MPFR context. A negative factor only ever meets a weight of 0."""
        return gmpy2.log(gmpy2.mpq(max(self._rule(cost, self.rate), 0)))


class Majority(Linear):
    """The factors of `halving` and `wm`, whose rate is β. A cost of 1 is wrong advice."""

    roundings = 2

    def _slope(self) -> float:
        return 1 - self._rate

    def _rule(self, costs: Any, rate: Any) -> Any:
        return rules.majority_factors(costs, rules.DOWN, rate)


class Exponential:
    """The factors of `hedge`."""

    def __init__(self, rate: Fraction) -> None:
        self.rate, self._rate = rate, float(rate)
        self.plain_days = int(RANGE * math.log(2) / (1e-3 + self._rate))
        self.error = EXP_ERROR + UNIT * self._rate * (3 if self.plain_days else 6)

    def plain(self, costs: Floats) -> Floats:
        factors: Floats = rules.exponential_factors(costs, self._rate, lambda x: np.exp(x, out=x))
        return factors

    def scaled(self, costs: NDArray[Any]) -> Scaled:
        factors: Scaled = rules.exponential_factors(costs.astype(np.float64), self._rate, _exp)
        return factors

    def logarithm(self, cost: Fraction) -> Any:
        return gmpy2.mpfr(gmpy2.mpq(rules.exponential_factors(cost, self.rate, lambda x: x)))


def _exp(powers: Floats) -> Scaled:
    ln2 = float(gmpy2.context(precision=53).const_log2())
    doublings = np.rint(powers / ln2)
    return Scaled.of(np.exp(powers - doublings * ln2), doublings.astype(np.int64))
