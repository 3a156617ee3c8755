"""Which algorithms have a fast path, and what each path gives of a run."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reference.algorithms.doubling import DoublingRule
from reference.algorithms.halving import HalvingRule
from reference.algorithms.majority import MajorityRule, VotingRule
from reference.arithmetic.intervals import Interval
from reference.fast import shares, votes
from reference.fast.factors import OtherFactorsError, factors_of
from reference.fast.scaled import Floats
from reference.fast.table import Table
from reference.feedback import ADVICE, COSTS, UP


class Voted:
    def __init__(self, table: Table, rule: VotingRule) -> None:
        self._rule, self._erred = rule, votes.mistaken_days(table, rule)
        self._said = self._erred ^ (table.outcomes == UP)
        self.total = int(np.count_nonzero(self._erred))

    @cached_property
    def predictions(self) -> list[int]:
        predictions: list[int] = self._said.view(np.uint8).tolist()
        return predictions

    def probabilities(self, table: Table) -> Floats:
        def penalties(span: slice) -> NDArray[Any]:
            return table.wrong(span) * self._erred[span, None]

        return shares.probabilities(table, penalties if self._rule.lazy else table.costs)


class Weighed:
    def __init__(self, table: Table) -> None:
        self.total = shares.expected_total(table)

    def probabilities(self, table: Table) -> Floats:
        return shares.probabilities(table, table.costs)

    def expected_squares(self, table: Table) -> Interval:
        return shares.expected_total(table, squared=True)


def played_fast(table: Table) -> Voted | Weighed | None:
    """None unless the algorithm is the very one that a path's error bound was derived for."""
    rule = table.settings
    if type(rule) is MajorityRule or type(rule) is HalvingRule:
        return Voted(table, rule)
    if type(rule) is DoublingRule:
        return Weighed(table)
    if not rule.is_product or rule.feedback not in (ADVICE, COSTS):
        return None
    try:
        factors_of(rule)
    except OtherFactorsError:
        return None
    return Weighed(table)
