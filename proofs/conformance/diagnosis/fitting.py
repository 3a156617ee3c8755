"""Finds the known variants, if there are any, that give all of an implementation's answers."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from proofs.conformance.diagnosis.scenes import MissingError, Model, Scene
from proofs.conformance.diagnosis.variants import RIGHT, Variant, VariantFamily
from proofs.conformance.judging import sampling
from proofs.conformance.suite.rates import Array
from proofs.conformance.suite.truth import Truth

_LIKELY = 12  # nats of surprise that a variant may leave in the draws
_DECISIVE = 5  # nats by which one variant must beat another
_FLOAT_NOISE = 1e-10
_UNEXPLAINED = 1e-3  # the part of the worst error that a variant may leave
_AMPLE = 4  # different errors, which no one number fits by coincidence
_BRACKETS = 10
LONGEST_REPLAYED = 7000  # days of a case that is played some hundreds of times over


class _Clue(NamedTuple):
    """A field of an answer that has wrong numbers."""

    scene: Scene
    field: str
    errors: Array  # 0 where a number is right, or is no number

    def miss(self, variant: Variant) -> float:
        """At the first error that is large. The very largest may be stuck at a share of 0 or 1."""
        place = np.argmax(self.errors >= self.errors.max() / 10)
        try:
            modelled = self.scene.numbers(variant.model(self.scene))[self.field]
        except MissingError:
            return math.nan
        return float(modelled.flat[place] - self.scene.values[self.field].flat[place])


def _clues(scene: Scene, tolerance: float) -> Iterator[_Clue]:
    gaps = scene.gaps(scene.right, tolerance)
    for field in scene.numbers(scene.right):
        errors = np.where(np.isfinite(gaps[field]) & (gaps[field] > tolerance / 2), gaps[field], 0)
        if errors.any():
            yield _Clue(scene, field, errors)


class Fitter:
    """Holds variants to some scenes, of which the first is the failure to be explained."""

    def __init__(self, scenes: Sequence[Scene], tolerance: float, *, draws: bool) -> None:
        self._scenes, self._tolerance, self._draws = scenes, tolerance + _FLOAT_NOISE, draws
        wrong = [scene for scene in scenes if scene.result.findings]
        clues = [clue for scene in wrong for clue in _clues(scene, self._tolerance)]
        # An error that barely passes the tolerance would otherwise be explained by anything.
        worst = max((clue.errors.max() for clue in clues), default=math.inf)
        self._precision = min(self._tolerance, worst * _UNEXPLAINED)
        sizes = np.concatenate([[], *(np.log(clue.errors[clue.errors > 0]) for clue in clues)])
        self._is_scant = 0 < len(np.unique(sizes.round(5))) < _AMPLE
        short = (clue for clue in clues if clue.scene.days <= LONGEST_REPLAYED)
        self._short_clues = sorted(short, key=lambda clue: clue.scene.days)

    def best(self, candidates: Iterable[Variant | VariantFamily]) -> list[Variant]:
        """A variant for each cause that fits, the likeliest first."""
        if self.misfit(RIGHT) < math.inf:
            return []  # the fault is in something that no model speaks of
        listed = list(candidates)
        scored = [(self.misfit(each), each) for each in listed if isinstance(each, Variant)]
        # A number taken from the answers is quick to fit, so it yields to a plain variant.
        if all(score for score, _ in scored) and not self._is_scant:
            families = (each for each in listed if isinstance(each, VariantFamily))
            scored += [pair for family in families for pair in self._members(family)]
        least, causes = min(score for score, _ in scored), dict[str, Variant]()
        for score, variant in sorted(scored, key=lambda pair: pair[0]):
            if score < least + _DECISIVE:
                causes.setdefault(variant.cause, variant)
        return list(causes.values())

    def _members(self, family: VariantFamily) -> Iterator[tuple[float, Variant]]:
        is_solved = self._short_clues and family.lowest < family.highest
        for value in self._solutions(family) if is_solved else family.usual:
            variant = family.at(value)
            yield (misfit := self.misfit(variant)) + 2 * _DECISIVE, variant
            if not misfit:
                return

    def _solutions(self, family: VariantFamily) -> Iterator[float]:
        """Values that give a wrong number in a short answer, the round ones first."""
        # A case on which a floor, say, is never reached does not tell where the floor is.
        least = family.at(family.lowest)
        telling = (c for c in self._short_clues if not abs(c.miss(least)) <= self._precision)
        clue = next(telling, self._short_clues[0])

        def side(value: float) -> str:
            miss = clue.miss(family.at(value))
            return "undefined" if math.isnan(miss) else "above" if miss > 0 else "below"

        grid = np.geomspace(family.lowest, family.highest, _BRACKETS + 1).tolist()
        for (low, start), (high, end) in pairwise((value, side(value)) for value in grid):
            if start == end:
                continue
            for digits in (2, 4, 14):
                while high > low * (1 + 0.1 ** (digits + 1)):
                    middle = math.sqrt(low) * math.sqrt(high)
                    low, high = (middle, high) if side(middle) == start else (low, middle)
                yield float(f"{high:.{digits}g}")

    def misfit(self, variant: Variant) -> float:
        """Infinite unless the variant gives every answer; else how surprising the draws are."""
        pools: dict[Truth, sampling.Tally] = {}  # repeats of a case share their truth
        for scene in self._scenes:
            try:
                model = variant.model(scene)
            except MissingError:
                return math.inf
            if not scene.fits(model, self._tolerance, self._precision):
                return math.inf
            if scene is self._scenes[0] and _is_vague(model, scene):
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
        return sum(pool.surprises().max() for pool in pools.values())


def _is_vague(model: Model, scene: Scene) -> bool:
    """Whether it fits a definite answer only by allowing anything, which explains nothing."""
    pairs = ((scene.values[name], modelled) for name, modelled in scene.numbers(model).items())
    if any((np.isnan(modelled) & np.isfinite(given)).any() for given, modelled in pairs):
        return True
    return not scene.numbers(model) and bool(np.isnan(model.acting).any())


def tally(model: Model, scene: Scene, tolerance: float) -> sampling.Tally | None:
    """The draws against the model's shares, or None if these could not have given them."""
    is_void = scene.days < scene.horizon or np.isnan(model.acting).any()
    if is_void or sampling.impossible(scene.truth, scene.answer):
        return None
    return sampling.tally(scene.truth, scene.answer, model.acting, tolerance)


def is_likely(counts: sampling.Tally | None) -> bool:
    return counts is not None and bool(counts.surprises().max() <= _LIKELY)
