"""An algorithm's weights as doubles, moved on one day at a time."""

from typing import Any

import numpy as np
from numpy import add, exp2, multiply

from reference.algorithm import Algorithm
from reference.algorithms.anytime import AnytimeRule
from reference.algorithms.share import ShareRule
from reference.arithmetic.vectors import ExactVector
from reference.fast import anytime
from reference.fast.anchors import Anchor
from reference.fast.daily.history import History
from reference.fast.factors import period_of
from reference.fast.precise import Precise
from reference.fast.scaled import DEPTH, UNIT, Floats, Scaled
from reference.fast.sharing import Sharing
from reference.fast.weights import starting_weights

LONGEST = 1024  # days in a stretch
_FALLING_DAYS = 256  # since the error of a stretch's totals grows as the square of its length


class Weigher:
    weights: Floats
    _precise: Precise | None = None

    def stretch(self, history: History, most_drift: float) -> tuple[int, float]:
        """Prepares for the next days. Gives how many, and the drift that holds through them."""
        raise NotImplementedError

    def step(self, costs: Floats) -> None:
        """The day is in the history already."""
        raise NotImplementedError

    def anchored(self, history: History, most_drift: float) -> tuple[Floats, float]:
        """Today's weights afresh, and their drift: at most that, or about one rounding."""
        self._precise = self._precise or Precise(history)
        weights, drift = self._precise.weights(history.days)
        return weights.high, drift + UNIT


class Multiplying(Weigher):
    """A weight far below the heaviest is held higher than it is, by `_hidden` doublings."""

    def __init__(self, rule: Algorithm) -> None:
        self._rule, self._period, self._room = rule, range(0), np.empty(rule.columns)
        self._day, self._drift = 0, 0.0
        self._hidden: Any = 0

    def stretch(self, history: History, most_drift: float) -> tuple[int, float]:
        day = history.days
        if day not in self._period:
            self._period, self._factors = period_of(self._rule, day)
            self._anchor = Anchor(history, self._factors, day)
            self._day, self._drift, weights = day, UNIT, starting_weights(self._rule)
        else:
            weights = Scaled.of(self.weights, self._hidden)
        daily = self._factors.error + UNIT
        self._day, self._drift = day, self._drift + (day - self._day) * daily
        length = min(self._factors.plain_days, int(most_drift / daily / 4), self._period.stop - day)
        length = max(1, min(length, LONGEST))
        if self._drift + (length - 1) * daily > most_drift:
            weights, self._drift = self._anchor.weights_on(day, most_drift * 3 / 4)
        self._hold(weights)
        return length, self._drift + (length - 1) * daily

    def _hold(self, weights: Scaled) -> None:
        exponents = weights.exponents - weights.exponents.max()
        shown = np.maximum(exponents, -DEPTH)
        self.weights, self._hidden = np.ldexp(weights.mantissas, shown), exponents - shown

    def step(self, costs: Floats) -> None:
        weights, room = self.weights, self._room
        self._factors.fill(room, costs)
        multiply(weights, room, weights)

    def anchored(self, history: History, most_drift: float) -> tuple[Floats, float]:
        weights, drift = self._anchor.weights_on(history.days, most_drift)
        return weights.relative(), drift


class Steep(Multiplying):
    """At a rate so high that each factor has its exponent apart, and a linear one may be 0."""

    def _hold(self, weights: Scaled) -> None:
        self._held, self.weights = weights, weights.relative()

    def stretch(self, history: History, most_drift: float) -> tuple[int, float]:
        self._history = history
        if history.days:
            self.weights, self._hidden = self._held
        return super().stretch(history, most_drift)

    def step(self, costs: Floats) -> None:
        """It takes the day from the history, since a factor near 0 needs the exact cost."""
        history, held = self._history, self._held
        factors = self._factors.scaled(history.costs(slice(history.days - 1, history.days))).rows(0)
        mantissas = held.mantissas * factors.mantissas
        if mantissas.min() < 0 or not mantissas.any():
            history.forget_last()
            self._rule.check(ExactVector(np.sign(mantissas).astype(int).tolist()))
        self._held = Scaled.of(mantissas, held.exponents + factors.exponents)


class Falling(Weigher):
    """Hedge with a falling rate. `_gaps` are each expert's total, less a common amount."""

    def __init__(self, rule: AnytimeRule) -> None:
        self._rule, self._totals = rule, anytime.RunningTotals(rule.columns)
        self._added, self.weights, self._rate = np.zeros(rule.n), np.ones(rule.n), np.zeros(())
        self._longest = 1

    def stretch(self, history: History, most_drift: float) -> tuple[int, float]:
        day = history.days
        length = min(_FALLING_DAYS, anytime.longest_segment(self._rule, day))
        self._longest = max(self._longest, length)
        self._gaps = self._totals.gaps(self._added[None])[-1]
        self._added[:] = 0
        rates = anytime.doublings(self._rule, np.arange(day + 1.0, day + length + 1))
        self._rates = [0.0, *rates[::-1].tolist()]
        self.step(self._added)
        return length, anytime.drift(self._rule, day + length, self._longest)

    def step(self, costs: Floats) -> None:
        weights, self._rate[()] = self.weights, self._rates.pop()
        add(add(self._added, costs, self._added), self._gaps, weights)
        exp2(multiply(weights, self._rate, weights), weights)


class Shared(Weigher):
    def __init__(self, rule: ShareRule) -> None:
        self._sharing, self._day, self._drift = Sharing(rule), 0, 0.0
        self.weights, self._room = np.ones(rule.n), np.empty(rule.n)

    def stretch(self, history: History, most_drift: float) -> tuple[int, float]:
        day, daily = history.days, self._sharing.daily_drift
        self._day, self._drift = day, self._drift + (day - self._day) * daily
        length = max(1, min(LONGEST, int(most_drift / daily / 4)))
        if self._drift + length * daily > most_drift:
            weights, self._drift = self.anchored(history, 0)
            self.weights = weights.copy()
        return length, self._drift + length * daily

    def step(self, costs: Floats) -> None:
        self._sharing.fill(self._room, costs)
        self._sharing.step(self.weights, self._room, self.weights)


def multiplying(rule: Any) -> Weigher:
    return Multiplying(rule) if period_of(rule, 0)[1].plain_days else Steep(rule)
