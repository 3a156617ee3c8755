"""A run played again in pairs of doubles, for when the error of plain ones is too large."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import gmpy2
import numpy as np

from reference.algorithm import Algorithm, expected_cost
from reference.algorithms.anytime import AnytimeRule
from reference.algorithms.share import ShareRule, shared
from reference.arithmetic.intervals import Interval
from reference.arithmetic.reals import FIRST_BITS, Real
from reference.fast import pairs
from reference.fast.factors import LOG2_E, Factors, Linear, factors_of, period_of
from reference.fast.forecasts import Losses
from reference.fast.isolation import isolated
from reference.fast.pairs import Pair
from reference.fast.scaled import MARGIN, UNIT, Floats, around
from reference.fast.table import Source
from reference.feedback import FORECASTS, LOSSES

BITS = 96  # a `Real` that is asked for so many takes these enclosures

_BLOCK_CELLS, _BLOCK_DAYS = 2**14, 2**10
_SHARED_DAYS = 2**8
_LOGS = gmpy2.context(precision=160)


class Progress(NamedTuple):
    """Where a run stands after so many days."""

    days: int
    carried: Pair  # the weights of fixed share, the totals of anytime, or else the weights' log₂
    drift: float = 0.0
    total: Any = 0
    radius: float = 0.0


def block_days(columns: int) -> int:
    return max(1, min(_BLOCK_DAYS, _BLOCK_CELLS // columns))


def starting_logarithms(rule: Algorithm) -> Pair:
    if not (rule.prior or rule.counts):
        return pairs.number(np.zeros(rule.n))
    return logarithms_of(rule.starting_weights)


def logarithms_of(rationals: Iterable[Any]) -> Pair:
    nearest = (Interval.around(each, _LOGS.precision).upper for each in rationals)
    return pairs.numbers(map(_LOGS.log2, nearest))


def costs_of(rule: Any, values: Pair) -> Pair:
    """From what `Source.pairs` gives."""
    return LOSSES[rule.loss](values, pairs) if rule.feedback is FORECASTS else values


def logarithms(before: Pair, factors: Factors, costs: Pair) -> tuple[Pair, float]:
    """Of the weights as each day begins and after the last, and the drift that this adds."""
    rows = before + factors.precise_logarithms(costs).running_totals(0)
    daily = factors.precise_error + pairs.summing_error(len(costs.high)) * factors.log_unit_size
    return rows, len(costs.high) * daily + _rounding(rows[-1]) + _rounding(before)


def _rounding(logs: Pair) -> float:
    """What a few operations on numbers of this size can be off by."""
    return 2.0**-98 * float(abs(logs.high).max() + 1)


def _relative(logs: Pair) -> Pair:
    return pairs.exp2(logs - logs.high.max(axis=-1, keepdims=True))


class Precise:
    """Goes on from where it last stopped. It takes any algorithm that `paths` has weights for."""

    def __init__(self, source: Source) -> None:
        self._source, rule = source, source.settings
        self._shares = type(rule) is ShareRule and rule.alpha > 0
        start = pairs.number(np.ones(rule.n)) if self._shares else starting_logarithms(rule)
        self._start = self.progress = Progress(0, start)

    def reach(self, days: int) -> Progress:
        if days < self.progress.days:
            self.progress = self._start
        while self.progress.days < days:
            self.play(days)
        return self.progress

    def total(self, days: int) -> Interval:
        reached = self.reach(days)
        return around(reached.total, MARGIN * reached.radius, BITS)

    def weights(self, days: int) -> tuple[Pair, float]:
        """After so many days, up to a common scale, and their drift."""
        reached = self.reach(days)
        rows, after = self._move(reached, pairs.number(np.zeros((1, len(reached.carried.high)))))
        return rows[0], after.drift + pairs.EXP2_ERROR

    def play(self, stop: int) -> Pair:
        """One more block of the days before `stop`. Gives the weights as each of them begins."""
        rule, before = self._source.settings, self.progress
        stop = min(stop, before.days + self._longest(before.days))
        values = self._source.pairs(slice(before.days, stop))
        weights, after = self._move(before, costs_of(rule, values))
        scores = costs_of(rule, expected_cost(weights, values))
        days, reach = stop - before.days, Losses(rule).reach if rule.feedback is FORECASTS else 1
        rounding = 4 * pairs.summing_error(rule.columns) + pairs.summing_error(days)
        error = after.drift + pairs.EXP2_ERROR + rounding + 2.0**-96 * reach
        total = before.total + scores[:, 0].total().exact()
        self.progress = after._replace(days=stop, total=total, radius=before.radius + days * error)
        return weights

    def _longest(self, day: int) -> int:
        rule = self._source.settings
        longest = block_days(rule.columns)
        if type(rule) is AnytimeRule:
            return longest
        period, factors = period_of(rule, day)
        if self._shares:
            return max(1, min(longest, _SHARED_DAYS, factors.plain_days // 2))
        return min(longest, period.stop - day)

    def _move(self, before: Progress, costs: Pair) -> tuple[Pair, Progress]:
        rule, days = self._source.settings, len(costs.high)
        if self._shares:
            rows, added = _shared(rule, before.carried, costs)
            last = rows[-1] * 2.0 ** -np.frexp(rows.high[-1].max())[1].item()
            return rows[:-1], before._replace(carried=last, drift=before.drift + added)
        if type(rule) is AnytimeRule:
            totals = before.carried + costs.running_totals(0)
            numbers = pairs.number(np.arange(days)[:, None] + (before.days + 1.0))
            logs = totals[:-1] * (rule.on(pairs).rate(numbers, pairs) * -LOG2_E)
            # Day t's rate, times the error of t days' totals, grows with t.
            last = before.days + days
            daily = pairs.summing_error(_BLOCK_DAYS) + 2.0**-97 * last
            drift = float(rule.eta) * last**0.5 * daily
            return _relative(logs), before._replace(carried=totals[-1], drift=drift)
        period, factors = period_of(rule, before.days)
        start = self._start if before.days == period.start else before
        rows, added = logarithms(start.carried, factors, costs)
        return _relative(rows[:-1]), before._replace(carried=rows[-1], drift=start.drift + added)


def narrowed(total: Real, rule: Algorithm, precise: Callable[[], Precise], days: int) -> Real:
    """The same total, with a quick step between its first enclosure and a replay."""

    @isolated
    def enclose(bits: int) -> Interval:
        if not FIRST_BITS < bits <= BITS:
            return total.enclose(bits)
        return precise().total(days) if _suits(rule) else total.enclose(FIRST_BITS)

    return Real(enclose, total._solve)


def _suits(rule: Algorithm) -> bool:
    """A linear factor near 0 has lost too many digits."""
    factors = None if type(rule) is AnytimeRule else period_of(rule, 0)[1]
    return not isinstance(factors, Linear) or bool(factors.plain_days)


def _shared(rule: Any, first: Pair, costs: Pair) -> tuple[Pair, float]:
    """Fixed share is linear, so its errors in doubles follow the same rule as its weights do."""
    rate, (days, columns) = factors_of(rule), costs.high.shape
    factors = _relative(rate.precise_logarithms(costs))
    kept, portions = np.array(float(1 - rule.alpha)), np.full(columns, float(rule.alpha / rule.n))

    def sweep(start: Floats, additions: Floats) -> Floats:
        rows = np.concatenate([start[None], additions])
        for row, today, after in zip(rows, factors.high, rows[1:], strict=False):
            weights = row * today
            after += weights * kept + weights.dot(portions)
        return rows

    rough = sweep(first.high, np.zeros((days, columns)))
    missed = shared(factors * rough[:-1], rule.alpha, rule.n) - rough[1:]
    daily = rate.precise_error + pairs.EXP2_ERROR + pairs.summing_error(columns) + 2.0**-96
    drift = days * daily + 2 * ((days + 1) * (columns + 8) * UNIT) ** 2
    return pairs.sum_of(rough, sweep(first.low, missed.high)), drift
