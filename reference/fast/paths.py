"""Which algorithms have a fast path, and what each path gives of a run."""

from dataclasses import replace
from functools import cached_property
from typing import TypeGuard

import numpy as np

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
from reference.fast.table import CheckedTable
from reference.fast.weights import Weigh
from reference.feedback import ADVICE, COSTS, UP
from reference.parameters import MAX_RATE


class Voted:
    prediction_error = 0.0

    def __init__(self, table: CheckedTable, rule: VotingRule) -> None:
        self._rule, self._erred = rule, votes.mistaken_days(table, rule)
        self._said = self._erred ^ (table.outcomes == UP)
        self.total = int(np.count_nonzero(self._erred))

    @cached_property
    def predictions(self) -> list[int]:
        predictions: list[int] = self._said.view(np.uint8).tolist()
        return predictions

    def probabilities(self, table: CheckedTable, first: int) -> Floats:
        charged = replace(table, updated=self._erred) if self._rule.lazy else table
        return shares.probabilities(weights.weigh, charged, first)


class Weighed:
    def __init__(self, table: CheckedTable, weigh: Weigh) -> None:
        self._weigh, self.total = weigh, shares.expected_total(weigh, table)

    def probabilities(self, table: CheckedTable, first: int) -> Floats:
        weigh = weigher(table.settings, len(table) + 1, shares.PROBABILITY_DRIFT)
        return shares.probabilities(weigh or self._weigh, table, first)

    def expected_squares(self, table: CheckedTable) -> Interval:
        return shares.expected_total(self._weigh, table, squared=True)


class Blended:
    def __init__(self, table: CheckedTable, losses: Losses) -> None:
        self._blends = np.empty(len(table))
        self.total, self.prediction_error = shares.total_loss(
            weights.weigh, table, losses, self._blends
        )
        self._blends.clip(*map(float, losses.range), out=self._blends)

    @cached_property
    def predictions(self) -> list[float]:
        predictions: list[float] = self._blends.tolist()
        return predictions

    def probabilities(self, table: CheckedTable, first: int) -> Floats:
        return shares.probabilities(weights.weigh, table, first)


def played(table: CheckedTable) -> Voted | Weighed | Blended | Replayed:
    """Only the very algorithm that a path's error bound was derived for takes that path."""
    rule = table.settings
    if is_majority(rule):
        return Voted(table, rule)
    if is_blend(rule) and table.losses:
        return Blended(table, table.losses)
    weigh = weigher(rule, len(table), shares.COST_DRIFT)
    return Weighed(table, weigh) if weigh else Replayed(table)


def weigher(rule: Algorithm, days: int, most_drift: float) -> Weigh | None:
    """What gives the weights of an algorithm that draws an expert, within that drift."""
    if is_anytime(rule):
        weigh, drift = anytime.weigh, 2 * anytime.drift(rule, days, 1)
    elif is_share(rule):
        weigh, drift = sharing.weigh, days * sharing.Sharing(rule).daily_drift
    else:
        return weights.weigh if is_product(rule) else None
    return weigh if drift <= most_drift else weights.weigh_precisely


def is_majority(rule: Algorithm) -> TypeGuard[VotingRule]:
    return type(rule) is MajorityRule or type(rule) is HalvingRule


def is_blend(rule: Algorithm) -> bool:
    return type(rule) is BlendRule and Losses(rule).suit_floats and _has_factors(rule)


def is_anytime(rule: Algorithm) -> TypeGuard[AnytimeRule]:
    return type(rule) is AnytimeRule and 0 <= rule.eta <= MAX_RATE


def is_share(rule: Algorithm) -> TypeGuard[ShareRule]:
    if type(rule) is not ShareRule:
        return False
    return sharing.LEAST_SHARE * rule.n <= rule.alpha <= 1 and _has_factors(rule)


def is_product(rule: Algorithm) -> bool:
    """Whether it draws an expert, and only multiplies by linear or exponential factors."""
    if type(rule) is ShareRule:
        return not rule.alpha and _has_factors(rule)
    draws = rule.is_product and rule.feedback in (ADVICE, COSTS)
    return type(rule) is DoublingRule or (draws and _has_factors(rule))


def _has_factors(rule: Algorithm) -> bool:
    try:
        return bool(factors_of(rule))
    except OtherFactorsError:
        return False
