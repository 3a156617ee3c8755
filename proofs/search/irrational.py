"""The randomized rules at an irrational rate, which no exact run can have, on enclosures."""

from proofs.search.costs import days_of
from reference import play, rules
from reference.cases import Case
from reference.intervals import Interval, IntervalVector
from reference.reals import Real


def cost_at_rate(case: Case, rate: Real) -> Real:
    """The expected cost of the case's table, were this its rate."""
    settings = case.settings

    def enclose(bits: int) -> Interval:
        state = rules.State(*play.opening(settings, bits))
        rates = IntervalVector([rate.enclose(bits)] * settings.columns)
        for day in days_of(case):
            costs = day.costs(settings).enclose(bits)
            if settings.algorithm == "hedge":
                state = rules.hedge_day(state, costs, rates, IntervalVector.exp)
            else:
                state = rules.mwu_day(state, costs, rates)
            if any(weight.lower < 0 for weight in state.weights.entries):
                return Interval.everything(bits)  # the run may not exist at this rate
        score: Interval = state.score
        return score

    return Real(enclose)
