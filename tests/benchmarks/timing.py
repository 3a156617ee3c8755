"""Timing and reporting for the benchmarks. Run one as `python -m tests.benchmarks.NAME`."""

import time

SHAPES = [(10, 100_000), (100, 10_000), (1_000, 10_000)]  # experts, days


def best_times(jobs, rounds=7, clock=time.process_time):
    """Each job's best time in seconds. The jobs take turns, so that load hits them alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            began = clock()
            job()
            best[index] = min(best[index], clock() - began)
    return best


def heading(title, *columns):
    print(f"\n{title}\n")
    row(*columns)
    print("|" + "---|" * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def milliseconds(seconds):
    return f"{seconds * 1000:,.1f}"


def at_least(ratio, target):
    return f"{ratio:.2f}×" + ("" if ratio >= target else " (unmet)")


def at_most(ratio, target):
    return f"{ratio:.2f}×" + ("" if ratio <= target else " (unmet)")
