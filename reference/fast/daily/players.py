"""What plays a learner's days. This one is exact, and takes any algorithm."""

from collections.abc import Iterator
from itertools import accumulate
from random import Random
from typing import Any

import numpy as np
from gmpy2 import mpq

from reference import play
from reference.algorithm import Algorithm
from reference.arithmetic.intervals import Interval
from reference.arithmetic.reals import Real
from reference.arithmetic.rigorous import WORKING_BITS, at_bits
from reference.arithmetic.vectors import Vector
from reference.errors import InputError, TooWideError
from reference.fast.daily.history import History
from reference.fast.replay import BITS, shares_of
from reference.fast.scaled import Floats

DIGITS = 53  # binary digits of a uniform number are drawn so many at a time


class Player:
    """A subclass answers from floats where its error bound allows, and otherwise as this does."""

    def __init__(self, settings: Algorithm) -> None:
        self.settings, self.history = settings, History(settings)

    def update(self, values: Any, outcome: Any) -> None:
        self.history.play(self.settings.read(values, outcome))

    def state(self, days: int, bits: int = WORKING_BITS) -> Any:
        """With exact weights if they are rational, and else with at least so many bits."""
        return self.history.state(days, self.history.working_bits and max(bits, WORKING_BITS))

    def weights(self, days: int, bits: int) -> Vector:
        """After so many days, like those of `state`."""
        weights: Vector = self.state(days, bits).weights
        return weights

    @property
    def days(self) -> int:
        return self.history.days

    def score(self) -> Any:
        """The mistakes, or an enclosure of the total."""
        return self.state(self.days).score

    def total(self) -> Real:
        days = self.days
        return play.total_cost(
            self.settings, days, lambda: map(self.history.day, range(days)), self.score()
        )

    def vote(self, advice: Any) -> int:
        values = self.settings.feedback.row(self.settings, advice)
        return int(self.settings.predict(self.state(self.days), values, at_bits(WORKING_BITS)))

    def advice(self, values: Any) -> bytes:
        return bytes(self.settings.feedback.row(self.settings, values).numerators)

    def blend(self, forecasts: Any) -> Real:
        rule, days = self.settings, self.days
        values = rule.feedback.row(rule, forecasts)

        def enclose(bits: int) -> Interval:
            blend = rule.predict(self.state(days, bits), values, at_bits(bits))
            return Interval.around(rule.feedback.in_units(rule, [blend])[0], bits)

        return Real(enclose)

    def shares(self) -> Floats:
        for bits in BITS:
            if (shares := shares_of(self.weights(self.days, bits), bits)) is not None:
                return np.array(shares)
        raise TooWideError(self.days)

    def choose(self, rng: Any) -> int:
        return self._choose_exactly(rng, random_digits(rng))

    def _choose_exactly(self, rng: Any, drawn: int) -> int:
        """The uniform number gets more digits until it lies surely within one expert's share."""
        for weights in self._enclosures():
            if (expert := _holder(weights, drawn, DIGITS)) is not None:
                return expert
        digits = DIGITS
        while True:
            weights = list(self.weights(self.days, 2 * digits).entries)
            if (expert := _holder(weights, drawn, digits)) is not None:
                return expert
            for _ in range(digits // DIGITS):
                drawn, digits = drawn << DIGITS | random_digits(rng), digits + DIGITS

    def _enclosures(self) -> Iterator[list[Any]]:
        """Ever closer ones of today's weights, up to a scale, that are quicker than `state`."""
        return iter(())


def random_digits(rng: Any) -> int:
    if isinstance(rng, Random):
        return rng.getrandbits(DIGITS)
    if not hasattr(rng, "bytes"):
        raise InputError(f"a draw takes a random.Random or a NumPy generator, not {rng!r}")
    return int(rng.random() * 2.0**DIGITS)


def _holder(weights: list[Any], drawn: int, digits: int) -> int | None:
    """The expert whose share surely holds every number that begins with these digits."""
    ends = list(accumulate(weights))
    low, high = (ends[-1] * mpq(edge, 1 << digits) for edge in (drawn, drawn + 1))
    passed = sum((end <= low) is True for end in ends[:-1])
    return passed if passed == len(ends) - 1 or (high <= ends[passed]) is True else None
