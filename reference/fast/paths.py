"""Which algorithms have a fast path, and what each path gives of a run."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reference.algorithm import Algorithm
from reference.algorithms.anytime import AnytimeRule
from reference.algorithms.blend import BlendRule
from reference.algorithms.doubling import DoublingRule
from reference.algorithms.halving import HalvingRule
from reference.algorithms.majority import MajorityRule, VotingRule
from reference.algorithms.share import ShareRule
from reference.arithmetic.intervals import Interval
from reference.fast import anytime, shares, sharing, votes, weights
from reference.fast.factors import OtherFactorsError, factors_of
from reference.fast.forecasts import Losses
from reference.fast.replay import Replayed
from reference.fast.scaled import Floats
from reference.fast.table import Table
from reference.fast.weights import Weigh
from reference.feedback import ADVICE, COSTS, UP


class Voted:
    prediction_error = 0.0

    def __init__(self, table: Table, rule: VotingRule) -> None:
        self._rule, self._erred = rule, votes.mistaken_days(table, rule)
        self._said = self._erred ^ (table.outcomes == UP)
        self.total = int(np.count_nonzero(self._erred))

    @cached_property
    def predictions(self) -> list[int]:
        predictions: list[int] = self._said.view(np.uint8).tolist()
        return predictions

    def probabilities(self, table: Table, first: int) -> Floats:
        def penalties(span: slice) -> NDArray[Any]:
            return table.wrong(span) * self._erred[span, None]

        costs = penalties if self._rule.lazy else table.costs
        return shares.probabilities(weights.weigh, table, costs, first)


class Weighed:
    def __init__(self, table: Table, weigh: Weigh) -> None:
        self._weigh, self.total = weigh, shares.expected_total(weigh, table)

    def probabilities(self, table: Table, first: int) -> Floats:
        weigh = weigher(table.settings, len(table) + 1, shares.PROBABILITY_DRIFT)
        if weigh is None:
            return Replayed(table).probabilities(table, first)
        return shares.probabilities(weigh, table, table.costs, first)

    def expected_squares(self, table: Table) -> Interval:
        return shares.expected_total(self._weigh, table, squared=True)


class Blended:
    def __init__(self, table: Table, losses: Losses) -> None:
        self._blends = np.empty(len(table))
        self.total, self.prediction_error = shares.total_loss(
            weights.weigh, table, losses, self._blends
        )
        self._blends.clip(*map(float, losses.range), out=self._blends)

    @cached_property
    def predictions(self) -> list[float]:
        predictions: list[float] = self._blends.tolist()
        return predictions

    def probabilities(self, table: Table, first: int) -> Floats:
        return shares.probabilities(weights.weigh, table, table.costs, first)


def played(table: Table) -> Voted | Weighed | Blended | Replayed:
    """Only the very algorithm that a path's error bound was derived for takes that path."""
    rule = table.settings
    if type(rule) is MajorityRule or type(rule) is HalvingRule:
        return Voted(table, rule)
    if type(rule) is BlendRule and table.losses and table.losses.suit_floats:
        return Blended(table, table.losses)
    weigh = weigher(rule, len(table), shares.COST_DRIFT)
    return Weighed(table, weigh) if weigh else Replayed(table)


def weigher(rule: Algorithm, days: int, most_drift: float) -> Weigh | None:
    """What gives the weights of an algorithm that draws an expert, within that drift."""
    if type(rule) is AnytimeRule:
        return anytime.weigh if anytime.drift(rule, days, 1) <= most_drift else None
    if type(rule) is ShareRule and rule.alpha:
        return sharing.weigh if sharing.narrowest(rule, days, most_drift) else None
    return weights.weigh if is_product(rule) else None


def is_product(rule: Algorithm) -> bool:
    """Whether it draws an expert, and only multiplies by linear or exponential factors."""
    if type(rule) is DoublingRule or (type(rule) is ShareRule and not rule.alpha):
        return True
    try:
        return rule.is_product and rule.feedback in (ADVICE, COSTS) and bool(factors_of(rule))
    except OtherFactorsError:
        return False
