"""Ten times the days: the time, and the peak memory beyond the input."""

import tracemalloc
from functools import partial

from tests.benchmarks.runs import ENTRIES
from tests.benchmarks.timing import at_most, best_times, heading, row

SHAPES = [(10, 100_000), (10, 1_000_000), (1_000, 10_000)]


def score(entry, table):
    return entry.learner(table[0].shape[1], **entry.rate).run(*table).score


def megabytes(job):
    tracemalloc.start()
    job()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return f"{peak / 1e6:.1f}"


if __name__ == "__main__":
    heading("Ten times the days", "Run", "n × T", "Time", "Peak MB, before and after")
    for name in ("wm", "mwu", "hedge"):
        entry = ENTRIES[name]
        for n, days in SHAPES:
            jobs = [partial(score, entry, entry.table(n, length)) for length in (days, 10 * days)]
            short, long = best_times(jobs, 3)
            peaks = ", ".join(map(megabytes, jobs))
            row(name, f"{n:,} × {days:,}", at_most(long / short, 12), peaks)
