"""An algorithm's factors on whole arrays, with what they can be off by.

`fill` writes factors as plain doubles, of which `plain_days` may be multiplied in a row. Where
that is 0, `scaled` gives them with exponents apart. `error` bounds the relative error of either.
`rough_logarithms` lie in [−1, 1], in units of `log_unit`, and are off by at most `log_error`.
`precise_logarithms` are to base 2, and off by at most `precise_error`.
"""

import math
import sys
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

import gmpy2
import numpy as np
from gmpy2 import mpq
from numpy import exp2, multiply, subtract
from numpy.typing import NDArray

from reference.algorithm import Algorithm
from reference.algorithms.doubling import DoublingRule
from reference.arithmetic import reals
from reference.arithmetic.numbers import fraction, nearest_double
from reference.fast import entries, pairs
from reference.fast.forecasts import Losses
from reference.fast.pairs import Pair
from reference.fast.scaled import MARGIN, UNIT, Floats, Scaled
from reference.feedback import FORECASTS
from reference.parameters import MAX_RATE

SMALLEST = 1 / 16  # a linear factor below this has lost digits, so it is worked out exactly
EXP2_ERROR = 8 * UNIT  # assumed of numpy.exp2 and log1p: at least four units in the last place
SPREAD = 200  # a plain product of factors stays within 2^±SPREAD, apart from a common scale
_LARGEST_BITS = 900  # of a plain product with that scale
LOG2_E = 1 / mpq(gmpy2.context(precision=160).const_log2())
_PIVOT_REACH = 2**21  # over pivot × columns, reading costs off the potential loses too much


class Linear:
    """The factors 1 − slope·cost.

    With a `pivot`, `fill` saves a pass by writing pivot − cost, which is pivot × the factor.
    """

    def __init__(self, slope: Fraction, columns: int) -> None:
        self._slope = mpq(slope)
        least = max(1 - float(slope), SMALLEST)
        self.error = UNIT * (2 + 3 * (1 - least) / least)
        self.plain_days = int(SPREAD / (1e-3 - math.log2(least))) if least > SMALLEST else 0
        self.log_unit_size = 1e-100 - MARGIN * math.log1p(-min(float(slope), 1 - SMALLEST))
        self.log_unit = mpq(self.log_unit_size)
        self.log_error = 3 * UNIT * float(slope) / least + (EXP2_ERROR + UNIT) * self.log_unit_size
        self.precise_error = 2 * pairs.EXP2_ERROR
        self.pivot: Fraction | None = None
        if self.plain_days and slope * _PIVOT_REACH > columns + 512:
            self.pivot = 1 / slope
            self.plain_days = min(self.plain_days, int(_LARGEST_BITS / math.log2(self.pivot + 1)))
        # NumPy is quicker with these than with floats.
        self._level = np.array(float(self.pivot or 1))
        self._multiplier = None if self.pivot else np.array(float(slope))

    def fill(self, factors: Floats, costs: NDArray[Any]) -> None:
        if self._multiplier is not None:
            costs = multiply(self._multiplier, costs, factors)
        subtract(self._level, costs, factors)

    def scaled(self, costs: NDArray[Any]) -> Scaled:
        plain = 1 - float(self._slope) * entries.doubles(costs).astype(np.float64)
        factors, small = Scaled.of(plain), plain < SMALLEST
        distinct, places = np.unique(costs[small], return_inverse=True)
        redone = Scaled.nearest(self._exact(distinct))
        factors.mantissas[small] = redone.mantissas[places]
        factors.exponents[small] = redone.exponents[places]
        return factors

    def rough_logarithms(self, costs: NDArray[Any]) -> Floats:
        logarithms: Floats = np.log1p(-float(self._slope) * entries.doubles(costs))
        return logarithms / self.log_unit_size

    def precise_logarithms(self, costs: Pair) -> Pair:
        return pairs.log2(1.0 - costs * self._slope)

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
        return [1 - self._slope * cost for cost in entries.exact(costs)]


def _product(terms: tuple[Any, ...]) -> Any:
    """In halves, so that only the last few multiplications are large."""
    half = len(terms) // 2
    return math.prod(terms) if half < 8 else _product(terms[:half]) * _product(terms[half:])


class Exponential:
    """The factors exp(−rate·cost)."""

    pivot = None

    def __init__(self, rate: Fraction, cost_error: float = UNIT) -> None:
        self.log_unit, self.log_unit_size = mpq(-rate), float(rate)
        self._doublings = np.array(nearest_double(self.log_unit * LOG2_E))  # at a cost of 1
        self.plain_days = int(SPREAD / (1e-3 + abs(self._doublings)))
        self.log_error = cost_error * float(rate)
        self.precise_error = 2.0**-45 * self.log_error
        self.error = EXP2_ERROR + 2 * UNIT * float(rate) + self.log_error

    def fill(self, factors: Floats, costs: NDArray[Any]) -> None:
        multiply(self._doublings, costs, factors)
        exp2(factors, factors)

    def scaled(self, costs: NDArray[Any]) -> Scaled:
        rest, whole = np.modf(entries.doubles(costs) * self._doublings)
        return Scaled.of(np.exp2(rest), whole.astype(np.int64))

    def rough_logarithms(self, costs: NDArray[Any]) -> Floats:
        return entries.doubles(costs)

    def precise_logarithms(self, costs: Pair) -> Pair:
        return costs * pairs.number(self.log_unit * LOG2_E)


Factors = Linear | Exponential


class _Line:
    """level + slope·cost. Any operation that leaves the straight lines raises `TypeError`."""

    def __init__(self, level: Any, slope: Any) -> None:
        self.level, self.slope = mpq(level), mpq(slope)

    def __add__(self, other: Any) -> "_Line":
        line = other if isinstance(other, _Line) else _Line(other, 0)
        return _Line(self.level + line.level, self.slope + line.slope)

    def __mul__(self, scalar: Any) -> "_Line":
        return _Line(self.level * mpq(scalar), self.slope * mpq(scalar))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "_Line":
        return self * -1

    def __sub__(self, other: Any) -> "_Line":
        return self.__add__(-other)

    def __rsub__(self, other: Any) -> "_Line":
        return (-self).__add__(other)

    def __truediv__(self, scalar: Any) -> "_Line":
        return self.__mul__(1 / mpq(scalar))


class _Power:
    def __init__(self, exponent: _Line) -> None:
        self.exponent = exponent


class OtherFactorsError(Exception):
    """They are neither linear nor exponential, so there is no error bound for them."""


def factors_of(settings: Any) -> Factors:
    """Runs the algorithm's own `factors` on an unknown cost, to see what they are."""
    try:
        found = settings.factors(_Line(0, 1), SimpleNamespace(exp=_Power, number=Fraction))
    except (TypeError, AttributeError):
        raise OtherFactorsError from None
    match found:
        case _Line(level=1, slope=slope) if 0 <= -slope <= MAX_RATE:
            return Linear(fraction(-slope), settings.columns)
        case _Power(exponent=_Line(level=0, slope=slope)) if 0 <= -slope <= MAX_RATE:
            is_loss = settings.feedback is FORECASTS
            return Exponential(fraction(-slope), Losses(settings).error if is_loss else UNIT)
    raise OtherFactorsError


def period_of(settings: Algorithm, day: int) -> tuple[range, Factors]:
    """The days around this one, from 0, that begin with fresh weights and share their factors."""
    if not isinstance(settings, DoublingRule):
        return range(sys.maxsize), factors_of(settings)
    length = 1 << (day + 1).bit_length() - 1
    rule = settings.period(length, reals).but(counts=settings.counts)
    return range(length - 1, 2 * length - 1), factors_of(rule)
