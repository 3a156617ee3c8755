"""A million cells in other forms, shapes and settings, against a plain array of 100 × 10,000."""

from functools import partial

import numpy as np
import pandas as pd

from reference import MultiplicativeWeights, WeightedMajority
from tests.benchmarks import inputs
from tests.benchmarks.timing import best_times, heading, milliseconds, row


def play(table, eta=0.1):
    return MultiplicativeWeights(np.shape(table[:1])[1], eta).run(table)


def vote(table, **options):
    return WeightedMajority(len(table[0][0]), **options).run(*table)


if __name__ == "__main__":
    (costs,), advice = inputs.costs(100, 10_000), inputs.advice(100, 10_000)
    runs = {
        "`mwu`, a plain array": partial(play, costs),
        "2 × 500,000": partial(play, *inputs.costs(2, 500_000)),
        "100,000 × 10": partial(play, *inputs.costs(100_000, 10)),
        "Hundredths": partial(play, *inputs.hundredths(100, 10_000)),
        "Signed costs": partial(play, 2 * costs - 1),
        "Costs below 10⁻⁸": partial(play, costs / 1e8),
        "A frame": partial(play, pd.DataFrame(costs)),
        "Lists": partial(play, costs.tolist()),
        "`float32`": partial(play, costs.astype(np.float32)),
        "η = 1": partial(play, costs, 1),
        "`wm`, a plain array": partial(vote, advice),
        "β = ⅓": partial(vote, advice, beta="1/3"),
        "Labels ±1": partial(vote, [2 * part - 1 for part in advice]),
        "Labels as text": partial(vote, [np.where(part, "up", "down") for part in advice]),
    }
    heading("A million cells, in ms", "Input", "`.run()`", "With `.bounds()`")
    for name, run in runs.items():
        times = best_times([run, lambda run=run: run().bounds()], 3)
        row(name, *map(milliseconds, times))
