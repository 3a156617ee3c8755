"""An algorithm's factors on whole arrays, with what they can be off by.

- `fill` writes them as plain doubles, of which `plain_days` may be multiplied in a row. Where that
  is 0, `scaled` gives them with exponents apart. `error` bounds the relative error of either.
- `step` multiplies weights by one day's plain factors.
- `rough_logarithms` lie in [−1, 1], in units of `log_unit`, and are off by at most `log_error`.
- `precise` gives them in pairs, and `grown` their running products. Each day of those adds at most
  `precise_error`.

`exactly` gives the costs as the table has them. It is called only for a factor near 0.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from gmpy2 import mpq
from numpy import exp2, multiply, subtract
from numpy.typing import NDArray

from reference import forms
from reference.arithmetic.numbers import nearest_double
from reference.fast import entries, pairs
from reference.fast.pairs import Pair, ScaledPair
from reference.fast.scaled import MARGIN, MAX_ROWS, UNIT, Floats, Scaled
from reference.fast.tracing import PRECISE, Affine, Exp, NoBoundError, traced
from reference.parameters import MAX_RATE

SMALLEST = 2.0**-8  # a linear factor below this has lost digits, so it is worked out exactly
EXP2_ERROR = 8 * UNIT  # assumed of numpy.exp2 and log1p: at least four units in the last place
SPREAD = 200  # a plain product of factors stays within 2^±SPREAD, apart from a common scale
LOG2_E = 1 / mpq(PRECISE.const_log2())
_LARGEST_BITS = 900  # of a plain product with that scale
_PIVOT_REACH = 2**21  # over pivot × columns, reading costs off the potential loses too much

Exactly: TypeAlias = Callable[[], NDArray[Any]]


class Linear:
    """The factors 1 − slope·cost.

    With a `pivot`, `fill` saves a pass by writing pivot − cost, which is pivot × the factor.
    """

    precise_error = 2.0**-88

    def __init__(self, slope: Any, columns: int) -> None:
        self.slope, self._rate = mpq(slope), nearest_double(slope)
        least = max(1 - self._rate, SMALLEST)
        self.error = UNIT * (2 + 3 * (1 - least) / least)
        self.plain_days = int(SPREAD / (1e-3 - math.log2(least))) if least > SMALLEST else 0
        self.log_unit = 1e-100 - MARGIN * math.log1p(-min(self._rate, 1 - SMALLEST))
        self.log_error = 3 * UNIT * self._rate / least + (EXP2_ERROR + UNIT) * self.log_unit
        self.pivot = None
        if self.plain_days and self._rate * _PIVOT_REACH > columns + 512:
            self.pivot = 1 / self.slope
            most_days = _LARGEST_BITS / math.log2(1 / self._rate + 1)
            self.plain_days = min(self.plain_days, int(most_days))
        # NumPy is quicker with these than with floats.
        self._level = np.array(nearest_double(self.pivot or 1))
        self._multiplier = None if self.pivot else np.array(self._rate)

    def fill(self, factors: Floats, costs: NDArray[Any]) -> None:
        if self._multiplier is not None:
            costs = multiply(self._multiplier, costs, factors)
        subtract(self._level, costs, factors)

    def step(self, weights: Floats, costs: Floats, after: Floats) -> None:
        self.fill(after, costs)
        multiply(weights, after, after)

    def scaled(self, costs: NDArray[Any], exactly: Exactly) -> Scaled:
        plain = 1 - self._rate * costs
        factors = Scaled.of(plain)
        if plain.item(plain.argmin()) < SMALLEST:
            small = plain < SMALLEST
            distinct, places = np.unique(exactly()[small], return_inverse=True)
            factors[small] = Scaled.nearest(self._exact(distinct))[places]
        return factors

    def rough_logarithms(self, costs: NDArray[Any]) -> Floats:
        logarithms: Floats = np.log1p(-self._rate * costs)
        return logarithms / self.log_unit

    def precise(self, costs: Pair, exactly: Exactly) -> ScaledPair:
        plain = 1.0 - costs * self.slope
        factors = ScaledPair.of(plain)
        if (small := plain.high < SMALLEST).any():
            distinct, places = np.unique(exactly()[small], return_inverse=True)
            factors[small] = ScaledPair.nearest(self._exact(distinct))[places]
        return factors

    def grown(self, first: ScaledPair, costs: Pair, rows: slice, exactly: Exactly) -> ScaledPair:
        return first.times_each(self.precise(costs, exactly))[rows]

    def products(self, costs: NDArray[Any]) -> list[Any]:
        """Of each column's factors, exactly."""
        products = []
        for column in costs.T:
            distinct, counts = np.unique(column, return_counts=True)
            powers = list(map(pow, self._exact(distinct), counts.tolist()))
            tops, bottoms = zip(*(power.as_integer_ratio() for power in powers), strict=True)
            products.append(mpq(_product(tops), _product(bottoms)))
        return products

    def _exact(self, costs: NDArray[Any]) -> list[Any]:
        return [1 - self.slope * cost for cost in entries.exact(costs)]


def _product(terms: tuple[Any, ...]) -> Any:
    """In halves, so that only the last few multiplications are large."""
    half = len(terms) // 2
    return math.prod(terms) if half < 8 else _product(terms[:half]) * _product(terms[half:])


class Exponential:
    """The factors exp(−rate·cost)."""

    pivot = None

    def __init__(self, rate: Any, cost_error: float = UNIT) -> None:
        self.log_unit, size = -mpq(rate), nearest_double(rate)
        self._doublings = np.array(nearest_double(self.log_unit * LOG2_E))  # at a cost of 1
        self.plain_days = int(SPREAD / (1e-3 - self._doublings.item()))
        self.log_error = cost_error * size
        self.error = EXP2_ERROR + 2 * UNIT * size + self.log_error
        adding = size * pairs.summing_error(MAX_ROWS)
        self.precise_error = 2 * pairs.EXP2_ERROR + 2.0**-45 * self.log_error + adding

    def fill(self, factors: Floats, costs: NDArray[Any]) -> None:
        exp2(multiply(self._doublings, costs, factors), factors)

    def step(self, weights: Floats, costs: Floats, after: Floats) -> None:
        multiply(weights, exp2(multiply(self._doublings, costs, after), after), after)

    def scaled(self, costs: NDArray[Any], exactly: Exactly) -> Scaled:
        rest, whole = np.modf(costs * self._doublings)
        return Scaled.of(exp2(rest), whole.astype(np.int64))

    def rough_logarithms(self, costs: NDArray[Any]) -> Floats:
        return costs

    def precise(self, costs: Pair, exactly: Exactly) -> ScaledPair:
        return pairs.exp2(costs * (self.log_unit * LOG2_E))

    def grown(self, first: ScaledPair, costs: Pair, rows: slice, exactly: Exactly) -> ScaledPair:
        return first * self.precise(costs.running_totals(0)[rows], exactly)


Factors: TypeAlias = Linear | Exponential


def factors_of(declared: forms.Factors, columns: int, cost_error: float = UNIT) -> Factors:
    """A linear factor magnifies the error of a cost, so it takes only those of one rounding."""
    match traced(declared):
        case Affine(level=1, slope=slope) if 0 <= -slope <= MAX_RATE and cost_error == UNIT:
            return Linear(-slope, columns)
        case Exp(exponent=Affine(level=0, slope=slope)) if 0 <= -slope <= MAX_RATE:
            return Exponential(-slope, cost_error)
    raise NoBoundError
