"""Day-by-day play against float64 loops that do the same. Arguments pick algorithms by name.

The loops check no input, keep no total and bound no error. They rescale every 64 days.
"""

import math
import sys
from functools import partial
from itertools import cycle, islice
from random import Random

import numpy as np

import reference
from tests.benchmarks import inputs
from tests.benchmarks.timing import at_most, best_times, heading, row

ETA, ALPHA, BETA = 0.1, 0.01, 0.5
DISTINCT_DAYS = 5000


def drawn(weights, rng):
    ends = weights.cumsum()
    return ends.searchsorted(rng.random() * ends[-1])


def mwu_loop(n, days, lists):
    weights, rng = np.ones(n), Random(1)
    for day, (costs,) in enumerate(days):
        costs = np.array(costs) if lists else costs
        drawn(weights, rng)
        weights *= 1 - ETA * costs
        if day % 64 == 0:
            weights /= weights.max()


def hedge_loop(n, days, lists):
    weights, rng = np.ones(n), Random(1)
    for day, (costs,) in enumerate(days):
        costs = np.array(costs) if lists else costs
        drawn(weights, rng)
        weights *= np.exp(-ETA * costs)
        if day % 64 == 0:
            weights /= weights.max()


def anytime_loop(n, days, lists):
    totals, rng = np.zeros(n), Random(1)
    for day, (costs,) in enumerate(days):
        costs = np.array(costs) if lists else costs
        drawn(np.exp(-ETA / math.sqrt(day + 1) * totals), rng)
        totals += costs
        if day % 64 == 0:
            totals -= totals.min()


def share_loop(n, days, lists):
    weights, rng = np.ones(n), Random(1)
    for (costs,) in days:
        costs = np.array(costs) if lists else costs
        drawn(weights, rng)
        weights *= np.exp(-ETA * costs)
        weights *= (1 - ALPHA) / weights.sum()
        weights += ALPHA / n


def rwm_loop(n, days, lists):
    weights, rng = np.ones(n), Random(1)
    for day, (advice, outcome) in enumerate(days):
        advice = np.array(advice) if lists else advice
        advice[drawn(weights, rng)]
        weights *= np.where(advice == outcome, 1, 1 - ETA)
        if day % 64 == 0:
            weights /= weights.max()


def wm_loop(n, days, lists, beta=BETA, lazy=False):
    weights = np.ones(n)
    for day, (advice, outcome) in enumerate(days):
        advice = np.array(advice) if lists else advice
        said = 2 * weights.dot(advice) >= weights.sum()
        if not lazy or said != outcome:
            weights *= np.where(advice == outcome, 1, beta)
        if day % 64 == 0:
            weights /= weights.max()


def ewa_loop(n, days, lists):
    weights = np.ones(n)
    for day, (forecasts, outcome) in enumerate(days):
        forecasts = np.array(forecasts) if lists else forecasts
        weights.dot(forecasts) / weights.sum()
        weights *= np.exp(-ETA * (forecasts - outcome) ** 2)
        if day % 64 == 0:
            weights /= weights.max()


def choosing(make, n, days):
    learner, rng = make(n), Random(1)
    for (costs,) in days:
        learner.choose(rng)
        learner.update(costs)
    return learner.expected_cost.estimate


def following(make, n, days):
    learner, rng = make(n), Random(1)
    for advice, outcome in days:
        learner.predict(advice, rng)
        learner.update(advice, outcome)


def predicting(make, n, days):
    learner = make(n)
    for values, outcome in days:
        learner.predict(values)
        learner.update(values, outcome)


def blending(make, n, days):
    learner = make(n)
    for forecasts, outcome in days:
        _ = learner.predict(forecasts).estimate
        learner.update(forecasts, outcome)


def entry(play, learner, loop, table=inputs.costs, **options):
    return partial(play, partial(learner, **options)), loop, table


ENTRIES = {
    "mwu": entry(choosing, reference.MultiplicativeWeights, mwu_loop, eta=ETA),
    "doubling": entry(choosing, reference.Doubling, mwu_loop),
    "hedge": entry(choosing, reference.Hedge, hedge_loop, eta=ETA),
    "anytime": entry(choosing, reference.AnytimeHedge, anytime_loop, eta=ETA),
    "share": entry(choosing, reference.FixedShare, share_loop, eta=ETA, alpha=ALPHA),
    "ewa": entry(blending, reference.Forecaster, ewa_loop, inputs.forecasts, eta=ETA),
    "rwm": entry(following, reference.RandomizedMajority, rwm_loop, inputs.advice, eta=ETA),
    "wm": entry(predicting, reference.WeightedMajority, wm_loop, inputs.advice),
    "wm, int64": entry(predicting, reference.WeightedMajority, wm_loop, inputs.wide_advice),
    "lazy wm": entry(
        predicting,
        reference.WeightedMajority,
        partial(wm_loop, lazy=True),
        inputs.advice,
        lazy=True,
    ),
    "halving": entry(predicting, reference.Halving, partial(wm_loop, beta=0.0), inputs.one_perfect),
}
SHAPES = [(10, 1_000), (100, 1_000), (1_000, 1_000), (10, 1_000_000), (1_000, 100_000)]
LISTED = SHAPES[:3]
STEEP = {
    "mwu, η = 0.99": partial(reference.MultiplicativeWeights, eta="0.99"),
    "mwu, η = 1": partial(reference.MultiplicativeWeights, eta=1),
    "hedge, η = 20": partial(reference.Hedge, eta=20),
    "hedge, η = 500": partial(reference.Hedge, eta=500),
    "share, η = 500": partial(reference.FixedShare, eta=500, alpha=ALPHA),
}


def days_of(table, n, count, lists=False):
    values, *outcomes = table(n, min(count, DISTINCT_DAYS))
    rows = values.tolist() if lists else values
    return list(islice(cycle(zip(rows, *(each.tolist() for each in outcomes), strict=True)), count))


def compare(name, n, count, lists=False):
    ours, theirs, table = ENTRIES[name]
    days = days_of(table, n, count, lists)
    jobs = [partial(ours, n, days), partial(theirs, n, days, lists)]
    seconds, baseline = best_times(jobs, 15 if count < 10_000 else 2)
    return f"{at_most(seconds / baseline, 1.5)} ({seconds / count * 1e6:.1f} µs)"


def steep(make, n, count):
    (seconds,) = best_times([partial(choosing, make, n, days_of(inputs.costs, n, count))], 3)
    return f"{seconds / count * 1e6:.1f} µs"


if __name__ == "__main__":
    shapes = [f"{n:,} × {days:,}" for n, days in SHAPES]
    listed = [f"{shape}, lists" for shape in shapes[: len(LISTED)]]
    heading("Time over the loop's, and for a day", "Learner", *shapes, *listed)
    for name in sys.argv[1:] or ENTRIES:
        arrays = [compare(name, *shape) for shape in SHAPES]
        row(name, *arrays, *(compare(name, *shape, lists=True) for shape in LISTED))
    heading("A day at a high rate", "Learner", *shapes[: len(LISTED)])
    for name, make in STEEP.items():
        row(name, *(steep(make, *shape) for shape in LISTED))
