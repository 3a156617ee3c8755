"""The tuned rate, as a rational."""

from fractions import Fraction
from functools import lru_cache

from reference import bounds, reals
from reference.errors import InputError
from reference.numbers import rounded


@lru_cache
def tuned_rate(n: int, days: int) -> Fraction:
    """min(½, √(ln n / days)), rounded down to two digits.

    That loses under a tenth of it, and `mwu.tuned_rational` allows a fifth. With one expert or no
    days the rate changes nothing, and is ½.
    """
    if n < 1 or days < 0:
        raise InputError(f"a tuned rate needs n ≥ 1 and days ≥ 0, not n = {n} and days = {days}")
    if n == 1 or days == 0:
        return bounds.HALF
    ideal = reals.Real.of(bounds.capped_rate(n, days, reals))
    return Fraction(rounded(ideal.lower, 2, up=False))
