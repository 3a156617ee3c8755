"""`.run()` against float64 baselines. Arguments pick algorithms by name."""

import importlib.util
import math
import sys
from functools import partial
from typing import Any, NamedTuple

import reference
from tests.benchmarks import baselines, inputs
from tests.benchmarks.timing import SHAPES, at_least, best_times, heading, milliseconds, row


class Entry(NamedTuple):
    learner: Any
    table: Any
    baseline: str
    rate: dict
    target: float = 1


ENTRIES = {
    "wm": Entry(reference.WeightedMajority, inputs.advice, "wm", {"beta": 0.5}, 2),
    "wm, β = 0.9": Entry(reference.WeightedMajority, inputs.advice, "wm", {"beta": 0.9}, 2),
    "wm, int64": Entry(reference.WeightedMajority, inputs.wide_advice, "wm", {"beta": 0.5}, 2),
    "mwu": Entry(reference.MultiplicativeWeights, inputs.costs, "mwu", {"eta": 0.1}, 2),
    "halving": Entry(reference.Halving, inputs.one_perfect, "halving", {}),
    "rwm": Entry(reference.RandomizedMajority, inputs.advice, "rwm", {"eta": 0.1}),
    "hedge": Entry(reference.Hedge, inputs.costs, "hedge", {"eta": 0.1}),
    "anytime": Entry(reference.AnytimeHedge, inputs.costs, "anytime", {"eta": 3}),
    "share": Entry(reference.FixedShare, inputs.costs, "share", {"eta": 0.1, "alpha": 0.01}, 0.5),
    "ewa": Entry(reference.Forecaster, inputs.forecasts, "ewa", {"eta": 0.5}),
    "doubling": Entry(reference.Doubling, inputs.costs, "doubling", {}),
    "lazy wm": Entry(
        partial(reference.WeightedMajority, lazy=True), inputs.advice, "lazy", {"beta": 0.5}
    ),
}


def play(entry, table):
    """A run, with its results read."""
    run = entry.learner(table[0].shape[1], **entry.rate).run(*table)
    if run.settings.votes:
        return run.mistakes, run.predictions
    return (
        run.score.estimate,
        run.predictions if run.settings.scored == "total_loss" else None,
    )


def compare(name, entry, n, days):
    table = entry.table(n, days)
    ways = [getattr(baselines, f"{entry.baseline}_{way}", None) for way in ("loop", "matrix")]
    jobs = [partial(way, *table, **entry.rate) for way in ways if way]
    score = play(entry, table)[0]
    for job in jobs:  # floats get a few close votes wrong
        assert math.isclose(job(), score, rel_tol=0.01 if isinstance(score, int) else 1e-9), job
    ours, *theirs = best_times([partial(play, entry, table), *jobs])
    times = [*map(milliseconds, theirs), "none"][:2]
    ratio = at_least(min(theirs) / ours, entry.target)
    row(name, f"{n:,} × {days:,}", *times, milliseconds(ours), ratio)


def compare_river(n, days):
    """Experts who predict the root of their cost, under squared loss, make it `hedge`."""
    from river import base, ensemble

    class Expert(base.Regressor):
        def __init__(self, column):
            self.column = column

        def learn_one(self, x, y):
            pass

        def predict_one(self, x):
            return x[self.column]

    table = inputs.costs(n, days)
    rows = (table[0] ** 0.5).tolist()

    def river():
        model = ensemble.EWARegressor(list(map(Expert, range(n))), learning_rate=0.1)
        for day in rows:
            model.learn_one(day, 0.0)

    (theirs,), (ours,) = (
        best_times([river], 1),
        best_times([partial(play, ENTRIES["hedge"], table)]),
    )
    row(f"{n:,} × {days:,}", milliseconds(theirs), milliseconds(ours), f"{theirs / ours:.0f}×")


if __name__ == "__main__":
    heading("Whole runs, in ms", "Run", "n × T", "Loop", "Matrix", "Reference", "Speed-up")
    for name in sys.argv[1:] or ENTRIES:
        for shape in SHAPES:
            compare(name, ENTRIES[name], *shape)
    if not sys.argv[1:] and importlib.util.find_spec("river"):
        heading("Hedge against river, in ms", "n × T", "EWARegressor", "Reference", "Speed-up")
        for shape in SHAPES:
            compare_river(*shape)
