"""Seeded tables, random and hard. Each function takes the experts and the days."""

import numpy as np

REVERSAL = 5000


def costs(n, days):
    return (np.random.default_rng(1).random((days, n)),)


def forecasts(n, days):
    return *costs(n, days), np.random.default_rng(5).random(days)


def hundredths(n, days):
    return (np.random.default_rng(2).integers(0, 101, (days, n)) / 100,)


def advice(n, days):
    rng = np.random.default_rng(3)
    return rng.integers(0, 2, (days, n), np.int8), rng.integers(0, 2, days, np.int8)


def wide_advice(n, days):
    return tuple(part.astype(np.int64) for part in advice(n, days))


def one_perfect(n, days):
    table, outcomes = advice(n, days)
    table[:, n // 2] = outcomes
    return table, outcomes


def _advising(wrong):
    """Every tie is a mistake, so that lazy updates meet the same ties."""
    outcomes = advice(1, len(wrong))[1]
    outcomes[::2] = 0
    return wrong.astype(np.int8) ^ outcomes[:, None], outcomes


def _tied(n, days):
    """A random half is wrong, and on the next day the other half."""
    half = np.random.default_rng(4).permuted(np.tile(np.arange(n) % 2, (days // 2, 1)), axis=1)
    return np.stack([half, 1 - half], axis=1).reshape(days, n)


def _tied_at_many_levels(n, days):
    """Pairs who drift apart at random, and every fourth day disagree within each pair."""
    wrong = advice(n // 2, days)[0].repeat(2, axis=1)
    wrong[0::4], wrong[1::4] = np.arange(n) % 2, 1 - np.arange(n) % 2
    return wrong


def _duplicated(table):
    return table[:, np.arange(table.shape[1]) // 2]


def _reversed(n, days):
    return (np.arange(days)[:, None] // REVERSAL + np.arange(n)) % 2


HARD_ADVICE = {
    "a tie every other day": lambda n, days: _advising(_tied(n, days)),
    "ties among scattered pairs": lambda n, days: _advising(_tied_at_many_levels(n, days)),
    "duplicated experts": lambda n, days: _advising(_duplicated(advice(n, days)[0])),
    "reversals": lambda n, days: _advising(_reversed(n, days)),
}
HARD_COSTS = {
    "a tie every other day": lambda n, days: (_tied(n, days).astype(float),),
    "duplicated experts": lambda n, days: (_duplicated(costs(n, days)[0]),),
    "reversals": lambda n, days: (_reversed(n, days).astype(float),),
}
