"""A table's costs, as doubles to play with and as the exact numbers that they stand for.

A table holds whole numbers, doubles, Fractions, or `WRITTEN` decimals, which have more digits than
a double keeps.
"""

from typing import Any

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from reference import feedback
from reference.arithmetic.numbers import fraction, rounded
from reference.fast.decimals import MOST_PLACES, decimals

# digits / 10^places, padded to MOST_DIGITS, with the sign of the nearest double. Where the digits
# are 0, it is that double as it prints.
WRITTEN = np.dtype([("double", np.float64), ("digits", np.uint64), ("places", np.int16)])
MOST_DIGITS = 19
SCALE = 10**MOST_PLACES  # times most costs is a whole number


def doubles(costs: NDArray[Any]) -> NDArray[Any]:
    """The nearest doubles. A numeric array is left as it is."""
    if costs.dtype == WRITTEN:
        return np.ascontiguousarray(costs["double"])
    return costs.astype(np.float64) if costs.dtype == object else costs


def may_be_rounded(array: NDArray[Any]) -> bool:
    """Whether a whole number may have lost digits, when it was made a double like the others."""
    return array.dtype == np.float64 and bool((abs(array) >= 2**53).any())


def exact(costs: NDArray[Any]) -> list[Any]:
    """One row or column, as GMP's rationals."""
    if costs.dtype == WRITTEN:
        return [
            mpq(digits if double > 0 else -digits, 10**places) if digits else mpq(repr(double))
            for double, digits, places in costs.tolist()
        ]
    numbers = costs.tolist()
    return list(map(mpq, map(repr, numbers) if costs.dtype.kind == "f" else numbers))


def numerators(values: NDArray[Any]) -> NDArray[Any]:
    """Each times `SCALE`, exactly: as Python's integers, or as rationals where it is not whole."""
    if values.dtype == WRITTEN:
        places, which = np.unique(values["places"], return_inverse=True)
        units = np.array([unit(each) for each in places.tolist()], object)[which]
        scaled: NDArray[Any] = values["digits"].astype(object) * units
        np.negative(scaled, out=scaled, where=values["double"] < 0)
        if (printed := values["digits"] == 0).any():
            scaled[printed] = numerators(values["double"][printed])
        return scaled
    if values.dtype != np.float64:
        return np.asarray(values.astype(object) * (mpq(SCALE) if values.dtype == object else SCALE))
    parts, rest = decimals(values)
    scaled = np.zeros(values.shape, object)
    for part in parts:
        found = part.numerators != 0
        scaled[found] = part.numerators[found].astype(object) * unit(part.places)
    if rest is not None:
        scaled[rest != 0] = [SCALE * each for each in exact(rest[rest != 0])]
    return scaled


def unit(places: int) -> Any:
    """`SCALE` / 10^places"""
    return 10 ** (MOST_PLACES - places) if places <= MOST_PLACES else mpq(SCALE, 10**places)


def as_costs(gains: NDArray[Any]) -> NDArray[Any]:
    if gains.dtype != WRITTEN:
        return np.asarray(feedback.as_costs(gains))
    costs = gains.copy()
    costs["double"] = feedback.as_costs(gains["double"])
    return costs


def extremes(costs: NDArray[Any]) -> tuple[Any, Any]:
    """The lowest and the highest, exactly."""
    if costs.dtype == WRITTEN:
        # Rounding keeps the order, but several decimals may share a double.
        rough = costs["double"]
        tied, ends = costs[(rough == rough.min()) | (rough == rough.max())], []
        while len(tied):
            ends += exact(tied[:1])
            tied = tied[tied != tied[0]]
    else:
        ends = exact(np.array([costs.min(), costs.max()], costs.dtype))
    return min(ends), max(ends)


def as_objects(costs: NDArray[Any]) -> NDArray[Any]:
    """Each as a double or a Fraction."""
    if costs.dtype != WRITTEN:
        return costs.astype(object, copy=False)
    return np.fromiter(map(fraction, exact(costs.ravel())), object).reshape(costs.shape)


def as_written(costs: NDArray[Any]) -> NDArray[Any]:
    """Raises `ValueError` at a Fraction that does not fit."""
    if costs.dtype == WRITTEN:
        return costs
    if costs.dtype == object:
        return np.fromiter(map(_written, costs.flat), WRITTEN, costs.size).reshape(costs.shape)
    written = np.zeros(costs.shape, WRITTEN)
    written["double"] = costs
    return written


def _written(cost: Any) -> tuple[float, int, int]:
    if isinstance(cost, float):
        return cost, 0, 0
    places = MOST_DIGITS - 1 - rounded(cost, MOST_DIGITS, up=cost < 0).adjusted()
    digits = abs(cost) * 10**places
    if digits.denominator > 1 or not float(cost):
        raise ValueError("too many digits, or too small for a double to keep the sign")
    return float(cost), digits.numerator, places
