"""`.run()` on hard inputs, against its own time on random ones."""

from functools import partial

from tests.benchmarks import inputs
from tests.benchmarks.runs import ENTRIES, play
from tests.benchmarks.timing import SHAPES, at_most, best_times, heading, row


def slowdown(entry, hard, shape):
    jobs = [partial(play, entry, table(*shape)) for table in (hard, entry.table)]
    on_hard, on_random = best_times(jobs, 3)
    return at_most(on_hard / on_random, 10)


if __name__ == "__main__":
    heading("Time over random input's", "Run", "Input", *(f"{n:,} × {T:,}" for n, T in SHAPES))
    for name in ("wm", "wm, β = 0.9", "lazy wm", "rwm", "mwu", "hedge"):
        entry = ENTRIES[name]
        tables = inputs.HARD_COSTS if entry.table is inputs.costs else inputs.HARD_ADVICE
        for kind, hard in tables.items():
            row(name, kind, *(slowdown(entry, hard, shape) for shape in SHAPES))
