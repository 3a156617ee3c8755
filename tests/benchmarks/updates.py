"""Exact `update()`, day by day, against the same algorithm on plain lists of fractions."""

from fractions import Fraction
from functools import partial

from reference import MultiplicativeWeights
from tests.benchmarks import inputs
from tests.benchmarks.timing import at_least, best_times, heading, milliseconds, row

N, DAYS, ETA = 100, 400, Fraction(1, 10)


def plain(rows):
    weights, paid = [Fraction(1)] * N, Fraction(0)
    for costs in rows:
        pairs = list(zip(weights, costs, strict=True))
        paid += sum(weight * cost for weight, cost in pairs) / sum(weights)
        weights = [weight * (1 - ETA * cost) for weight, cost in pairs]
    return paid


def learned(rows):
    learner = MultiplicativeWeights(N, ETA)
    for costs in rows:
        learner.update(costs)
    return learner.expected_cost.lower, learner.expected_cost.upper


if __name__ == "__main__":
    (array,) = inputs.hundredths(N, DAYS)
    strings = [[str(cost) for cost in costs] for costs in array.tolist()]
    fractions = [[Fraction(cost) for cost in costs] for costs in strings]
    forms = {"fractions": fractions, "strings": strings, "floats": array.tolist(), "array": array}
    lower, upper = learned(fractions)
    assert lower <= plain(fractions) <= upper
    jobs = [partial(learned, rows) for rows in forms.values()]
    theirs, *ours = best_times([partial(plain, fractions), *jobs], 3)
    heading(f"Updates, {N} × {DAYS}, in ms", "Costs as", "Fraction lists", "Reference", "Speed-up")
    for form, seconds in zip(forms, ours, strict=True):
        row(form, milliseconds(theirs), milliseconds(seconds), at_least(theirs / seconds, 50))
