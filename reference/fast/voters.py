"""The experts of a weighted majority: floats count a vote where they can, and else integers.

An expert's level is how often it has been penalised. A day's lead, the weight that is right less
the weight that is wrong, is then a polynomial Σ net·β^level with whole coefficients.
"""

from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from reference import forms
from reference.algorithm import Algorithm
from reference.arithmetic.numbers import fraction
from reference.errors import InputError
from reference.fast.scaled import MARGIN, UNIT, Floats, Integers, across
from reference.fast.tracing import Affine, NoBoundError, traced

NEGLIGIBLE = 2.0**-300  # a smaller power of β is taken for 0
_MACHINE_BITS = 62
_LEAST_BITS = 16
_FIRST_POWER = np.ones(1)


class Voters:
    def __init__(self, settings: Algorithm) -> None:
        form = forms.form_of(settings)
        if not (isinstance(form, forms.Majority) and settings.takes_advice) or settings.prior:
            raise NoBoundError
        line = traced(form.factors)
        if not (isinstance(line, Affine) and line.level == 1 and -1 <= line.slope <= 0):
            raise NoBoundError
        self._settings, self._tie, self.lazy = settings, form.tie, form.lazy
        self.beta = fraction(1 + line.slope)
        self._powers, self._ones = _FIRST_POWER, np.ones(settings.columns)
        if counts := settings.counts:
            most = max(counts)
            self._shares = np.array([count / most for count in counts])

    def weigh(self, levels: Integers) -> Floats:
        """Each row's weights, scaled to be at most 1."""
        depths = levels - across(np.minimum, levels)
        if self._powers[-1] and len(self._powers) <= (deepest := int(depths.max())):
            self._powers = powers(self.beta, 2 * deepest + 16)
        weights: Floats = self._powers.take(depths, mode="clip")
        return weights * self._shares if self._settings.counts else weights

    def doubt(self, weights: Floats, penalties: int) -> Any:
        """What a lead can be off by, if its weights have taken so many penalties since `weigh`."""
        columns = len(self._ones)
        roundings = 2 * (len(self._powers) + penalties) + columns + 2
        return weights.dot(self._ones) * (MARGIN * UNIT * roundings) + 4 * columns * NEGLIGIBLE

    @cached_property
    def _tally(self) -> "LeadTally":
        return LeadTally(self.beta, self._settings.starting_weights)

    def errs(self, levels: Integers, wrong: NDArray[np.uint8], outcomes: Any) -> NDArray[np.bool_]:
        """Exactly whether the vote is mistaken, on each of these days."""
        signs = self._tally.signs(levels, wrong)
        return np.where(signs == 0, outcomes != self._tie, signs < 0)

    def errs_once(self, levels: Integers, wrong: NDArray[np.uint8], outcome: Any) -> bool:
        """The same for one day, which is quick where both sides have the very same levels."""
        if not self._settings.counts:
            is_wrong = wrong.view(np.bool_)
            if np.sort(levels[is_wrong]).tobytes() == np.sort(levels[~is_wrong]).tobytes():
                return bool(outcome != self._tie)
        return bool(self.errs(levels[None], wrong[None], outcome)[0])

    def are_gone(self, levels: Integers) -> Any:
        return self.beta == 0 and levels.min(axis=-1) > 0

    def refuse(self, day: int) -> NoReturn:
        raise InputError(f"day {day + 1}: {self._settings.why_no_weight()}")


def powers(beta: Fraction, count: int) -> Floats:
    """1, β, β², … up to so many, or until they are negligible and so end on 0."""
    products = np.empty(count)
    products[0], products[1:] = 1, beta.numerator / beta.denominator
    kept = products[products.cumprod(out=products) >= NEGLIGIBLE]
    return kept if len(kept) == count else np.append(kept, 0.0)


class _Terms(NamedTuple):
    """Ordered by day, and then by level."""

    days: Integers
    levels: Integers
    nets: NDArray[Any]

    def only(self, kept: NDArray[np.bool_]) -> "_Terms":
        places = np.flatnonzero(kept)
        return _Terms(*(field[places] for field in self))


class LeadTally:
    """Settles the votes that floats leave open, many days at once."""

    def __init__(self, beta: Fraction, counts: tuple[Any, ...]) -> None:
        self._beta = beta
        self._spare_bits = _MACHINE_BITS - sum(counts).bit_length()
        self._counts = np.array(counts, np.int64 if self._spare_bits >= _LEAST_BITS else object)
        self._tables: dict[int, NDArray[Any]] = {}

    def signs(self, levels: NDArray[Any], wrong: NDArray[np.uint8]) -> NDArray[np.int8]:
        """The sign of each row's lead."""
        signs = np.zeros(len(levels), np.int8)
        terms = self._collect(levels if self._beta < 1 else 0 * levels, wrong)
        if self._beta == 0:
            terms = terms.only(terms.levels == 0)
        bits = max(self._spare_bits, _LEAST_BITS)
        while len(terms.days):
            terms, stuck = self._settle(terms, bits, signs)
            bits *= 4 if stuck else 1
        return signs

    def _collect(self, levels: NDArray[Any], wrong: NDArray[np.uint8]) -> _Terms:
        """Experts on one level make one term, so that those who balance each other drop out."""
        columns = len(self._counts)
        shift = (2 * columns).bit_length()
        keys = levels.astype(np.int64) << shift | 2 * np.arange(columns) | wrong
        keys.sort(axis=1)
        signed = np.column_stack([self._counts, -self._counts]).take(keys & (1 << shift) - 1)
        ordered = keys.ravel() >> shift
        is_first = _changes(ordered)
        is_first[::columns] = True
        firsts = np.flatnonzero(is_first)
        nets = np.add.reduceat(signed.ravel(), firsts)
        return _Terms(firsts // columns, ordered[firsts], nets).only(nets != 0)

    def _settle(self, terms: _Terms, bits: int, signs: NDArray[np.int8]) -> tuple[_Terms, bool]:
        """Record the signs that so many bits show. Gives the terms left, and if more are needed.

        The first terms of a day are worked out exactly. If they sum to 0, the rest decide alone.
        """
        firsts = np.flatnonzero(_changes(terms.days))
        sizes = np.diff(firsts, append=len(terms.days))
        depths = terms.levels - terms.levels[firsts].repeat(sizes)
        powers = self._powers(bits, int(depths.max()))
        rounded = depths > self._exact_depth(bits)
        values = terms.nets * powers.take(depths, mode="clip")
        leads = np.add.reduceat(values, firsts)
        # Each power is short by less than the number of steps that made it.
        doubt = np.add.reduceat(abs(terms.nets) * rounded, firsts)
        settled = abs(leads) // len(powers) > doubt
        settled |= (doubt == 0) & (leads != 0)
        signs[terms.days[firsts[settled]]] = np.sign(leads[settled])
        balanced = np.add.reduceat(values * ~rounded, firsts) == 0
        done = settled.repeat(sizes) | balanced.repeat(sizes) & ~rounded
        return terms.only(~done), not (settled | balanced).any()

    def _exact_depth(self, bits: int) -> int:
        return bits // max(1, (self._beta.denominator - 1).bit_length())

    def _powers(self, bits: int, depth: int) -> NDArray[Any]:
        """scale·βᵏ rounded down at each step, as far as `depth` or as the first 0."""
        known = self._tables.get(bits)
        if known is None or (len(known) <= depth and known[-1]):
            top, bottom = self._beta.as_integer_ratio()
            scale = bottom ** self._exact_depth(bits)
            powers = [scale << bits - (scale - 1).bit_length()]
            while len(powers) <= 2 * depth and powers[-1]:
                powers.append(powers[-1] * top // bottom)
            known = np.array(powers, np.int64 if bits <= self._spare_bits else object)
            self._tables[bits] = known
        return known


def _changes(values: NDArray[Any]) -> NDArray[np.bool_]:
    changes = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return changes
