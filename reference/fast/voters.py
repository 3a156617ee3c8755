"""The experts of a weighted majority. An expert's level is how often it has been penalised."""

from fractions import Fraction
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from reference import forms
from reference.algorithm import Algorithm
from reference.arithmetic.numbers import fraction
from reference.errors import InputError
from reference.fast.scaled import MARGIN, UNIT, Floats, Integers, across
from reference.fast.tally import LeadTally
from reference.fast.tracing import Line, NoBoundError, traced

NEGLIGIBLE = 2.0**-300  # a smaller power of β is taken for 0


class Voters:
    """A day's lead is the weight that is right less the weight that is wrong."""

    def __init__(self, settings: Algorithm) -> None:
        form = forms.form_of(settings)
        if not (isinstance(form, forms.Majority) and settings.takes_advice) or settings.prior:
            raise NoBoundError
        line = traced(form.factors)
        if not (isinstance(line, Line) and line.level == 1 and -1 <= line.slope <= 0):
            raise NoBoundError
        self._settings, self._tie, self.lazy = settings, form.tie, form.lazy
        self.beta = fraction(1 + line.slope)
        self._powers, self._ones = np.ones(1), np.ones(settings.columns)
        most = max(settings.counts or [1])
        self._shares = np.array([count / most for count in settings.counts or []])

    def weigh(self, levels: Integers) -> Floats:
        """Each row's weights, scaled to be at most 1."""
        depths = levels - across(np.minimum, levels)
        if self._powers[-1] and len(self._powers) <= (deepest := int(depths.max())):
            self._powers = powers(self.beta, 2 * deepest + 16)
        weights: Floats = self._powers.take(depths, mode="clip")
        return weights * self._shares if self._settings.counts else weights

    def doubt(self, weights: Floats, penalties: int) -> Any:
        """What a lead can be off by, if its weights have taken so many penalties since `weigh`."""
        columns = len(self._ones)
        roundings = 2 * (len(self._powers) + penalties) + columns + 2
        return weights.dot(self._ones) * (MARGIN * UNIT * roundings) + 4 * columns * NEGLIGIBLE

    @cached_property
    def _tally(self) -> LeadTally:
        return LeadTally(self.beta, self._settings.starting_weights)

    def errs(self, levels: Integers, wrong: NDArray[np.uint8], outcomes: Any) -> NDArray[np.bool_]:
        """Exactly whether the vote is mistaken, on each of these days."""
        signs = self._tally.signs(levels, wrong)
        return np.where(signs == 0, outcomes != self._tie, signs < 0)

    def errs_once(self, levels: Integers, wrong: NDArray[np.uint8], outcome: Any) -> bool:
        """The same for one day, which is quick where both sides have the very same levels."""
        if not self._settings.counts:
            is_wrong = wrong.view(np.bool_)
            if np.sort(levels[is_wrong]).tobytes() == np.sort(levels[~is_wrong]).tobytes():
                return bool(outcome != self._tie)
        return bool(self.errs(levels[None], wrong[None], outcome)[0])

    def are_gone(self, levels: Integers) -> Any:
        return self.beta == 0 and levels.min(axis=-1) > 0

    def refuse(self, day: int) -> NoReturn:
        raise InputError(f"day {day + 1}: {self._settings.why_no_weight()}")


def powers(beta: Fraction, count: int) -> Floats:
    """1, β, β², … up to so many, or until they are negligible and so end on 0."""
    products = np.full(count, float(beta))
    products[0] = 1
    kept = products[np.cumprod(products, out=products) >= NEGLIGIBLE]
    return kept if len(kept) == count else np.append(kept, 0.0)
