"""The decimals that doubles print as, on whole arrays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reference.fast.scaled import Floats, Integers

MOST_PLACES = 18  # so that a number in [−1, 1] has a numerator that fits 64 bits
_UNIQUE_PLACES = 15  # no two decimals in [−1, 1] with so few places round to the same double


class Decimals(NamedTuple):
    """numerators / 10^places. Where a double is marked as `missed`, its numerator is 0."""

    numerators: Integers
    places: int
    missed: NDArray[np.bool_] | None = None


def decimals(values: Floats) -> Decimals:
    """Takes values in [−1, 1]."""
    for places in (6, 12, _UNIQUE_PLACES):
        numerators = np.rint(values * 10.0**places)
        if (numerators / 10.0**places == values).all():
            return Decimals(numerators.astype(np.int64), places)
    return _long_decimals(values, numerators)


def _long_decimals(values: Floats, short: Floats) -> Decimals:
    """A double prints as the nearest decimal with the fewest places that rounds back to it."""
    found = short / 10.0**_UNIQUE_PLACES == values
    numerators = short.astype(np.int64) * 10 ** (MOST_PLACES - _UNIQUE_PLACES) * found
    mantissas, exponents = np.frexp(values)
    wholes, bits = (mantissas * 2.0**53).astype(np.int64), 53 - exponents.astype(np.int64)
    sought = ~found & (bits <= 62 + _UNIQUE_PLACES + 1)
    bits[~sought] = 53
    for places in range(_UNIQUE_PLACES + 1, MOST_PLACES + 1):
        # value·10^places = whole·5^places / 2^shift, and half a double's step is 5^places / 2.
        shift = bits - places
        half = 1 << shift - 1
        guess = np.rint(values * 10.0**places).astype(np.int64)
        excess = wholes * 5**places - (guess << shift)  # both wrap around, but it is small
        carry = excess + half >> shift
        distance = abs(excess - (carry << shift))
        fits = sought & (distance <= 5**places // 2)
        sought &= ~fits
        fits &= distance != half  # midway between two decimals
        numerators += (guess + carry) * 10 ** (MOST_PLACES - places) * fits
        found |= fits
    return Decimals(numerators, MOST_PLACES, ~found)
