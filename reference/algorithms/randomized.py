"""Randomized weighted majority: MWU on advice, where a wrong expert costs 1."""

from reference.algorithm import register
from reference.algorithms.linear import LinearFactors, LinearRate, unit_limit
from reference.bounds import small_rate
from reference.feedback import ADVICE
from reference.parameters import Counts


@register
class RandomizedRule(LinearFactors):
    name = "rwm"
    feedback = ADVICE
    summary = (
        "Each day the algorithm takes the advice of one of n experts, drawn in proportion to its "
        "weight. A wrong expert costs 1, and loses the share η of its weight."
    )

    eta: LinearRate
    counts: Counts = None


RandomizedRule.bound("rwm.mistakes", small_rate)(unit_limit)
