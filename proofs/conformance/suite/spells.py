"""Stretches of days of one kind, drawn from every kind that code might treat apart.

A kind is one choice for each of a few traits, so that any two traits meet in some spell.
"""

import math
from collections.abc import Sequence
from itertools import permutations, product
from typing import Any

import numpy as np

from proofs.conformance.suite.plan import seed_of
from proofs.conformance.suite.rates import Array

STEPS = (1, 2, 3, 4, 10, 16, 100, 255, 256, 1000, 10_000, 65_535, 10**6)  # that a unit is cut into
_CLEAR_LEAD = 2e-9  # over half the weight: a vote with this much is not free


class Dice(np.random.RandomState):
    """Fixed by a name. NumPy promises that this generator's stream will never change."""

    def __init__(self, name: str) -> None:
        super().__init__(seed_of(name))

    def pick(self, *options: Any) -> Any:
        return options[int(self.random() * len(options))]

    def scale(self, least: float) -> float:
        """Between about `least` and 1, and as likely in each binary order of magnitude."""
        orders = max(1, round(-math.log2(least)))
        return math.ldexp(1 + self.random(), -1 - int(self.random() * orders))

    def order(self, logs: Array) -> Array:
        """The experts by position, by parity, by weight or by chance, from either end."""
        place = np.arange(len(logs))
        key = self.pick(place, place % 2, logs.clip(-1e9).round(9), self.random(len(logs)))
        return np.argsort(key, kind="stable")[:: self.pick(1, -1)]


def spell(dice: Dice, days: int, logs: Array, yesterday: Array, faintest: float) -> Array:
    """Values in [0, 1]. Some experts stand out from a common base, by at least about `faintest`."""
    n, day = len(logs), np.arange(days)[:, None]
    marked: Array = np.zeros(n)
    marked[dice.order(logs)[: dice.pick(1, 1, 2, n // 16 + 1, n // 2, n // 2, n - 1, n, n, 0)]] = 1
    if dice.random() < 1 / 6:  # other experts each day, and perhaps very few
        marked = 1.0 * (dice.rand(days, n) < dice.pick(1 / 2, dice.scale(1 / 256), 0.97))
    base = dice.pick(0, 0, 1, 1 / 2, dice.random(), dice.random(n), yesterday)
    size = dice.pick(1, 1, dice.random(), dice.scale(faintest), dice.scale(faintest))
    sizes = dice.pick(1, 1, dice.random(n), np.arange(1, n + 1) / n, dice.random((days, n)))
    rhythm = dice.pick(1, 1, 1, day % 2, (day + 1) / days, dice.random((days, 1)))
    inward = np.where(base < dice.uniform(0.01, 0.99), 1, -1)
    rows = np.broadcast_to(base + inward * size * sizes * rhythm * marked, (days, n)).clip(0, 1)
    for restyle in (dice.pick(*_MOVES), dice.pick(*_FINISHES)):
        rows = restyle(dice, rows) if restyle else rows
    return rows


def catalogue(dice: Dice, n: int) -> Array:
    """One day of each plain kind, where spells leave it to chance which kinds meet which size."""
    levels: list[Any] = [0, 1, dice.random(), dice.random(n)]
    kinds = product((1, 2, n // 16 + 1, n // 2, n - 1), permutations(levels, 2))
    rows = [np.where(dice.permutation(n) < count, *pair) for count, pair in kinds]
    return np.asarray(dice.permutation(rows))


def _rotated(dice: Dice, rows: Array) -> Array:
    days, n = rows.shape
    return np.take_along_axis(rows, (np.arange(n) + np.arange(days)[:, None]) % n, axis=1)


def _swapped(dice: Dice, rows: Array) -> Array:
    """Two experts trade places every other day, which keeps a day's sum and most of its entries."""
    pair = dice.permutation(rows.shape[1])[:2]
    rows[1::2, pair] = rows[1::2, pair[::-1]]
    return rows


def _interrupted(dice: Dice, rows: Array) -> Array:
    rows[dice.random(len(rows)) < 1 / 2] = dice.pick(0, 0, 1)
    return rows


def _flipped(dice: Dice, rows: Array) -> Array:
    return np.asarray(abs(dice.rand(len(rows), 1).round() - rows))


def _shifted(dice: Dice, rows: Array) -> Array:
    return np.asarray(rows / 2 + dice.rand(len(rows), 1) / 2)


def _cycled(dice: Dice, rows: Array) -> Array:
    """A few days come again and again, but for a change to one entry now and then."""
    rows = rows.take(np.arange(len(rows)) % int(dice.pick(2, 3, 4, 7)), axis=0)
    changed = np.flatnonzero(dice.rand(len(rows)) < 1 / 8)
    rows[changed, dice.randint(rows.shape[1], size=len(changed))] = dice.pick(0, 1, dice.random())
    return rows


def _rounded(dice: Dice, rows: Array) -> Array:
    steps = dice.pick(*STEPS)
    return np.asarray(np.round(rows * steps) / steps)


def _summing_to_one(dice: Dice, rows: Array) -> Array:
    totals = rows.sum(axis=1, keepdims=True)
    return np.asarray(rows / np.where(totals > 0, totals, 1))


def _with_a_steady_expert(dice: Dice, rows: Array) -> Array:
    rows[:, dice.randint(rows.shape[1])] = dice.pick(0, 0, 1, dice.random())
    return rows


def _with_twins(dice: Dice, rows: Array) -> Array:
    return np.asarray(rows[:, dice.randint(rows.shape[1], size=rows.shape[1])])


def _sorted(dice: Dice, rows: Array) -> Array:
    return np.sort(rows)[:, :: dice.pick(1, -1)]


_MOVES: Sequence[Any] = (*[None] * 4, _rotated, _swapped, _interrupted, _flipped, _shifted, _cycled)
_FINISHES: Sequence[Any] = (
    *[None] * 6,
    *(_rounded, _rounded, _summing_to_one, _sorted, _with_a_steady_expert, _with_twins),
)


def signed(dice: Dice, rows: Array) -> Array:
    signs = np.sign(dice.random(rows.shape[1]) - 1 / 2)
    centred = (rows - rows.mean(axis=1, keepdims=True)).clip(-1, 1)
    return np.asarray(dice.pick(rows, -rows, -rows, signs * rows, 2 * rows - 1, centred))


def outcomes_for(dice: Dice, forecasts: Array, shares: Array) -> Array:
    """At the ends of the range, anywhere in it, or at or next to a forecast or the first blend."""
    days, n = forecasts.shape
    anywhere = dice.rand(days)
    named = dice.pick(forecasts[:, dice.randint(n)], forecasts @ shares, forecasts.mean(axis=1))
    near = named + dice.scale(1e-9) * (anywhere - 1 / 2)
    edge = abs(dice.pick(0, 1, anywhere.round()) - dice.scale(1e-8) * dice.pick(1, dice.rand(days)))
    came = dice.pick(0, 1, anywhere[0], anywhere, anywhere.round(), named, named, near, edge, edge)
    return np.broadcast_to(came, days).clip(0, 1)


def labels_for(dice: Dice, wrong: Array) -> Array:
    """Outcomes by chance, all alike, in turns, or such that one expert always says the same."""
    days, n = wrong.shape
    coin, steady = dice.rand(days).round(), wrong[:, dice.randint(n)]
    came = dice.pick(coin, coin, 0, 1, np.arange(days) % 2, steady, 1 - steady)
    return np.broadcast_to(came, days)


def close_vote(dice: Dice, logs: Array) -> Array:
    """Marks the side that only just has the majority. Its vote is wrong, so lazy weights move."""
    weights = np.exp(logs - logs.max())
    order, lighter = dice.order(logs), np.zeros(len(logs), bool)
    room = weights.sum() * (1 / 2 - _CLEAR_LEAD / dice.pick(1, 1, dice.scale(1e-6)))
    first = np.searchsorted(weights[order].cumsum(), room)  # so many fit for certain
    lighter[order[:first]], room = True, room - weights[order[:first]].sum()
    rest = order[first:][weights[order[first:]] < room]
    for expert, weight in zip(rest.tolist(), weights[rest].tolist(), strict=True):
        if weight < room:
            lighter[expert], room = True, room - weight
    for _ in range(3):  # each swap of two experts narrows the lead by orders of magnitude
        inside, outside = np.flatnonzero(lighter), np.flatnonzero(~lighter)
        outside = outside[np.argsort(weights[outside], kind="stable")]
        partners = outside[np.searchsorted(weights[outside], weights[inside] + room) - 1]
        gains = weights[partners] - weights[inside]
        if not (gains := gains * (gains < room)).size or gains[best := gains.argmax()] <= 0:
            break
        lighter[inside[best]], lighter[partners[best]], room = False, True, room - gains[best]
    return ~lighter
