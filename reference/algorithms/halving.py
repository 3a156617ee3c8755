"""Halving: follow the majority of the experts who have never been wrong."""

from fractions import Fraction

from reference.algorithm import register
from reference.algorithms.majority import VotingRule
from reference.bounds import Facts, Math, Wordings
from reference.feedback import Scalar

HALVING_BETA = Fraction(0)


@register
class HalvingRule(VotingRule):
    name = "halving"

    beta: Scalar = HALVING_BETA


def perfect_expert(run: Facts, math: Math) -> Wordings:
    yield "β = 0", math.equal(run.beta, HALVING_BETA)
    yield "an expert who is never wrong", math.equal(run.expert_score, 0)


@HalvingRule.bound("halving.mistakes", perfect_expert)
def halving_limit(run: Facts, math: Math) -> Scalar:
    return math.log2(run.n)
