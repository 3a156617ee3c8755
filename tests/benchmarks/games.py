"""`solve_game` against the same iteration in plain floats, which stops at the same gap."""

import math
from functools import partial

import numpy as np

from reference import solve_game
from tests.benchmarks.timing import best_times, heading, milliseconds, row


def plain(matrix, epsilon):
    """On the same growing horizons, with the gap from running sums, and nothing exact."""
    n, horizon = len(matrix), 4
    while True:
        eta = min(0.5, math.sqrt(math.log(n) / horizon))
        shares, paid, earned = np.full(n, 1 / n), np.zeros(n), np.zeros(matrix.shape[1])
        for played in range(1, horizon + 1):
            payoffs = shares @ matrix
            costs = matrix[:, payoffs.argmax()]
            paid += costs
            earned += payoffs
            if earned.max() - paid.min() <= epsilon * played:
                return
            shares *= 1 - eta * costs
            shares /= shares.sum()
        horizon *= 4


if __name__ == "__main__":
    heading("Games to 0.01, in ms", "Size", "Plain floats", "Reference", "Time")
    for size in (10, 100, 1000):
        matrix = np.random.default_rng(size).uniform(-1, 1, (size, size))
        jobs = [partial(way, matrix, 0.01) for way in (plain, solve_game)]
        theirs, ours = best_times(jobs, 1)
        row(f"{size} × {size}", milliseconds(theirs), milliseconds(ours), f"{ours / theirs:.1f}×")
