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

    eta: LinearRate
    counts: Counts = None


RandomizedRule.bound("rwm.mistakes", small_rate)(unit_limit)
