"""Finds the known variants, if there are any, that give all of an implementation's answers."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from proofs.conformance.diagnosis.scenes import MissingError, Model, Scene
from proofs.conformance.diagnosis.variants import RIGHT, Family, Variant
from proofs.conformance.judging import sampling
from proofs.conformance.suite.truth import Truth

_LIKELY = 12  # nats of surprise that a variant may leave in the draws
_DECISIVE = 5  # nats by which one variant must beat another
_FLOAT_NOISE = 1e-10
_UNEXPLAINED = 1e-3  # the part of the worst error that a variant may leave
_ROUND_DIGITS = 4  # a number that fits with so few is no coincidence
_AMPLE = 4  # different errors, which no one number fits by coincidence
_BRACKETS = 10
_LONGEST_SOLVED = 5000  # days, each of which is replayed some hundreds of times


class _Clue(NamedTuple):
    """One wrong number in an answer."""

    scene: Scene
    field: str
    place: int
    error: float

    def miss(self, variant: Variant) -> float:
        try:
            modelled = self.scene.numbers(variant.model(self.scene))[self.field]
        except MissingError:
            return math.nan
        return float(modelled.flat[self.place] - self.scene.values[self.field].flat[self.place])


class Fitter:
    """Holds variants to some scenes, of which the first is the failure to be explained."""

    def __init__(self, scenes: Sequence[Scene], tolerance: float, *, draws: bool) -> None:
        self._scenes, self._tolerance, self._draws = scenes, tolerance + _FLOAT_NOISE, draws
        self._clues = [clue for scene in scenes for clue in self._clues_in(scene)]
        # An error that barely passes the tolerance would otherwise be explained by anything.
        worst = max((clue.error for clue in self._clues), default=math.inf)
        self._precision = min(self._tolerance, worst * _UNEXPLAINED)

    def _clues_in(self, scene: Scene) -> Iterator[_Clue]:
        """For each field, its worst errors."""
        gaps = scene.gaps(scene.right, self._tolerance) if scene.result.findings else {}
        for field in gaps.keys() & scene.numbers(scene.right).keys():
            errors = np.nan_to_num(gaps[field], posinf=0).ravel()
            for place in np.argsort(-errors)[: 2 * _AMPLE]:
                if errors[place] > self._tolerance - _FLOAT_NOISE:
                    yield _Clue(scene, field, int(place), float(errors[place]))

    def best(self, candidates: Iterable[Variant | Family]) -> list[Variant]:
        """A variant for each cause that fits, the likeliest first."""
        if self.misfit(RIGHT) < math.inf:
            return []  # the fault is in something that no model speaks of
        listed = list(candidates)
        scored = [(self.misfit(each), each) for each in listed if isinstance(each, Variant)]
        # A number taken from the answers is quick to fit, so it yields to a plain variant.
        if all(score for score, _ in scored):
            families = (each for each in listed if isinstance(each, Family))
            scored += [pair for family in families for pair in self._members(family)]
        least, causes = min(score for score, _ in scored), dict[str, Variant]()
        for score, variant in sorted(scored, key=lambda pair: pair[0]):
            if score < least + _DECISIVE:
                causes.setdefault(variant.cause, variant)
        return list(causes.values())

    def _members(self, family: Family) -> Iterator[tuple[float, Variant]]:
        is_short = any(clue.scene.days <= _LONGEST_SOLVED for clue in self._clues)
        is_solved = is_short and family.lowest < family.highest
        for value in self._solutions(family) if is_solved else family.usual:
            variant = family.at(value)
            yield (misfit := self.misfit(variant)) + 2 * _DECISIVE, variant
            if not misfit:
                return

    def _solutions(self, family: Family) -> Iterator[float]:
        """Values that give the worst number of the smallest wrong answer, the round ones first."""
        clue = min(self._clues, key=lambda clue: (clue.scene.days, -clue.error, clue.field))
        is_ample = len({f"{clue.error:.6g}" for clue in self._clues}) >= _AMPLE

        def side(value: float) -> str:
            miss = clue.miss(family.at(value))
            return "undefined" if math.isnan(miss) else "above" if miss > 0 else "below"

        grid = np.geomspace(family.lowest, family.highest, _BRACKETS + 1).tolist()
        for (low, start), (high, end) in pairwise((value, side(value)) for value in grid):
            if start == end:
                continue
            for digits in (2, _ROUND_DIGITS, 14)[: 2 + is_ample]:
                while high > low * (1 + 0.1 ** (digits + 1)):
                    middle = math.sqrt(low) * math.sqrt(high)
                    low, high = (middle, high) if side(middle) == start else (low, middle)
                yield float(f"{high:.{digits}g}")

    def misfit(self, variant: Variant) -> float:
        """Infinite unless the variant gives every answer; else how surprising the draws are."""
        is_silent = variant is not RIGHT
        pools: dict[Truth, sampling.Tally] = {}  # repeats of a case share their truth
        for scene in self._scenes:
            try:
                model = variant.model(scene)
            except MissingError:
                return math.inf
            if not scene.fits(model, self._tolerance, self._precision):
                return math.inf
            if self._draws and scene.answer.sampled and scene.n > 1:
                if (counts := tally(model, scene, self._tolerance)) is None:
                    return math.inf
                pool = pools.get(scene.truth)
                pools[scene.truth] = (
                    pool + counts if pool and pool.events == counts.events else counts
                )
                if not is_likely(pools[scene.truth]):
                    return math.inf
            # One that departs from the right rule only by allowing anything explains nothing.
            is_silent = is_silent and not (scene.result.findings and self._departs(model, scene))
        return math.inf if is_silent else sum(pool.surprises().max() for pool in pools.values())

    def _departs(self, model: Model, scene: Scene) -> bool:
        pairs = zip(model, scene.right, strict=True)
        return any((abs(own - right) > self._precision).any() for own, right in pairs)


def tally(model: Model, scene: Scene, tolerance: float) -> sampling.Tally | None:
    """The draws against the model's shares, or None if these could not have given them."""
    is_void = scene.days < scene.horizon or np.isnan(model.acting).any()
    if is_void or sampling.impossible(scene.truth, scene.answer):
        return None
    return sampling.tally(scene.truth, scene.answer, model.acting, tolerance)


def is_likely(counts: sampling.Tally | None) -> bool:
    return counts is not None and bool(counts.surprises().max() <= _LIKELY)
