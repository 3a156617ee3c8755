"""The decimals that doubles print as, on whole arrays."""

from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reference.fast.scaled import Floats, Integers

_MOST_ZEROS = 6  # after the point. Each round takes the doubles that have two more than the last
_LARGEST = 1e12
_UNIQUE_DIGITS = 15  # no two decimals with so few digits round to the same double
_MOST_DIGITS = 18  # so that a numerator fits 64 bits
_WORTH_A_ROUND = 1 / 50  # of the doubles, still to be found

MOST_PLACES = _MOST_ZEROS + _MOST_DIGITS


class Decimals(NamedTuple):
    """numerators / 10^places"""

    numerators: Integers
    places: int


def printed(floats: NDArray[Any], dtype: str) -> NDArray[Any]:
    """The decimal that each finite float prints as, read as `dtype`."""
    import orjson  # ten times as fast as `repr`, with the same digits

    text = orjson.dumps(floats.ravel(), option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
    return np.loadtxt([text], dtype, delimiter=",", ndmin=1).reshape(floats.shape)


def decimals(values: Floats) -> tuple[list[Decimals], Floats | None]:
    """Finite doubles as a sum of arrays of decimals, and of the few doubles left over."""
    if (largest := abs(values).max()) > _LARGEST:
        return [], values
    digits = next(digits for digits in count(0, 2) if largest <= 10**digits)  # before the point
    for places in (6, 12 - digits) if digits < 6 else (_UNIQUE_DIGITS - digits,):
        numerators, found = _short(values, places)
        if found.all():
            return [Decimals(numerators, places)], None
    parts = []
    for zeros in range(-digits, _MOST_ZEROS + 1, 2):
        small = abs(values) <= 10.0**-zeros
        numerators, found = _long(values * small, zeros)
        parts.append(Decimals(numerators, zeros + _MOST_DIGITS))
        values = values * ~(small & found)
        if np.count_nonzero(values) < values.size * _WORTH_A_ROUND:
            break
    return parts, values


def _short(values: Floats, places: int) -> tuple[Integers, NDArray[np.bool_]]:
    """The division is of two exact doubles, so it rounds as reading the decimal would."""
    numerators = np.rint(values * float(10**places))
    return numerators.astype(np.int64), numerators / float(10**places) == values


def _long(values: Floats, zeros: int) -> tuple[Integers, NDArray[np.bool_]]:
    """A double prints as the nearest decimal with the fewest places that rounds back to it."""
    fewest, most = zeros + _UNIQUE_DIGITS, zeros + _MOST_DIGITS
    numerators, found = _short(values, fewest)
    numerators *= 10 ** (most - fewest) * found
    mantissas, exponents = np.frexp(values)
    wholes, bits = (mantissas * 2.0**53).astype(np.int64), 53 - exponents.astype(np.int64)
    # A power of two has a nearer neighbour below than above, which the test here does not know.
    sought = ~found & (bits - fewest <= 62) & (abs(mantissas) != 0.5)
    bits[~sought] = 53
    for places in range(fewest + 1, most + 1):
        # value·10^places = whole·5^places / 2^shift, and half a double's step is 5^places / 2.
        shift = bits - places
        half = 1 << shift - 1
        guess = np.rint(values * float(10**places)).astype(np.int64)
        excess = wholes * 5**places - (guess << shift)  # both wrap around, but it is small
        carry = excess + half >> shift
        distance = abs(excess - (carry << shift))
        fits = sought & (distance <= 5**places // 2)
        sought &= ~fits
        fits &= distance != half  # midway between two decimals
        numerators += (guess + carry) * 10 ** (most - places) * fits
        found |= fits
    return numerators, found
