"""Exact weights from many days at once, where a replay would take them one by one."""

from typing import Any

from gmpy2 import mpq

from reference.algorithms.anytime import AnytimeRule
from reference.algorithms.hedge import exponential_factors
from reference.arithmetic.rigorous import at_bits
from reference.arithmetic.vectors import Vector
from reference.fast.daily.history import History
from reference.fast.factors import Linear, period_of
from reference.fast.totals import exact_totals


class Gathered:
    """For a product rule or `anytime`. It goes on from the last day that it was asked for."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._latest: tuple[int, Any] = (-1, None)  # the factors' products, or the costs' totals

    def weights(self, days: int, bits: int) -> Vector:
        rule, math = self._history.settings, at_bits(bits)
        start = Vector(list(map(mpq, rule.starting_weights)))
        if isinstance(rule, AnytimeRule):
            rate = rule.on(math).rate(days + 1, math)
            falling: Vector = exponential_factors(self._totals(days, 0 * start), rate, math)
            return falling.enclose(bits)
        period, factors = period_of(rule, days)
        if not isinstance(factors, Linear):
            grown: Vector = start * math.exp(self._totals(days, 0 * start) * factors.log_unit)
            return grown.enclose(bits)
        reached, weights = self._resumed(period.start, days, start)
        if reached < days:
            weights *= Vector(factors.products(self._history.costs(slice(reached, days))))
        self._latest = days, weights
        return weights

    def _totals(self, days: int, zeros: Vector) -> Vector:
        reached, totals = self._resumed(0, days, zeros)
        if reached < days:
            added = exact_totals(self._history.table(slice(reached, days))).costs
            totals += Vector(list(map(mpq, added)))
        self._latest = days, totals
        return totals

    def _resumed(self, first: int, days: int, fresh: Vector) -> tuple[int, Vector]:
        return self._latest if first < self._latest[0] <= days else (first, fresh)
