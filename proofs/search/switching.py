"""The best sequence of experts with a given number of switches."""

from collections.abc import Iterator

import numpy as np

from proofs.search.costs import Array


def least_costs(costs: Array, switches: int) -> Iterator[Array]:
    """After each day, the least total cost of a sequence with 0, 1, … `switches` switches.

    `costs` has an axis of days, then one of experts, then any others. It may hold doubles or exact
    numbers. Where there is no such sequence the cost is infinite.
    """
    ending = np.full((switches + 1, *costs.shape[1:]), np.inf, costs.dtype)  # by the last expert
    for day, row in enumerate(costs):
        if day == 0:
            ending[0] = 0
        elif len(row) > 1:
            best, second = np.split(np.sort(ending[:-1], axis=1)[:, :2], 2, axis=1)
            ending[1:] = np.minimum(ending[1:], np.where(ending[:-1] == best, second, best))
        ending = ending + row
        yield ending.min(axis=1)
