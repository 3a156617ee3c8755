"""`.run()` with `.bounds()`, against `.run()` alone. Arguments pick algorithms by name."""

import sys
from functools import partial

import reference
from tests.benchmarks import inputs
from tests.benchmarks.runs import ENTRIES, Entry
from tests.benchmarks.timing import at_most, best_times, heading, milliseconds, row

SHAPES = [(3, 20), (10, 300), (30, 3_000), (100, 10_000), (1_000, 1_000), (100_000, 3)]


def with_prior(learner):
    return lambda n, eta: learner(n, eta, prior=range(1, n + 1))


def signed(n, days):
    return (2 * inputs.costs(n, days)[0] - 1,)


RUNS = ENTRIES | {
    "mwu, signed": ENTRIES["mwu"]._replace(table=signed),
    "mwu, prior": Entry(
        with_prior(reference.MultiplicativeWeights), inputs.costs, "", {"eta": 0.1}
    ),
    "hedge, prior": Entry(with_prior(reference.Hedge), inputs.costs, "", {"eta": 0.1}),
}


def compare(entry, n, days):
    run = partial(entry.learner(n, **entry.rate).run, *entry.table(n, days))
    alone, checked = best_times([run, lambda: run().bounds()], 9 if n < 10_000 else 2)
    return f"{at_most(checked / alone, 4)} ({milliseconds(checked)})"


if __name__ == "__main__":
    heading("Time over the run's, and in ms", "Run", *(f"{n:,} × {T:,}" for n, T in SHAPES))
    for name in sys.argv[1:] or RUNS:
        row(name, *(compare(RUNS[name], *shape) for shape in SHAPES))
