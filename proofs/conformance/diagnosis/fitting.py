"""Variants of an algorithm, and the search for those that give all of some code's answers."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from proofs.conformance.diagnosis.scenes import MissingError, Model, Scene
from proofs.conformance.judging import sampling
from proofs.conformance.suite.truth import Truth

RULE_FILE = ("RULE.py",)  # as a variant's `checked_as`
SHOWN, ACTED_ON, SCORED = Model._fields

_LIKELY = 12  # nats of surprise that a variant may leave in the draws
_DECISIVE = 5  # nats by which one variant must beat another
_PRICE = 10  # nats for a number that was chosen to fit the draws
_SLIGHT = 0.02
_FLOAT_NOISE = 1e-10
_UNEXPLAINED = 1e-3  # the part of the worst error that a variant may leave
_AMPLE = 4  # errors, which no one variant or number fits by coincidence
_SHORT = 300  # days of a case that is quick to replay
_MIDDLING = 7000  # and of one that may still be replayed some hundreds of times


class Variant(NamedTuple):
    """A departure from the algorithm. It may have a positive number x, which answers give away."""

    cause: str
    text: str  # {x} stands for the number, here and in `checked_as`
    shares: Callable[..., Any]  # from a scene and x: a row a day and one more, or a whole `Model`
    uses: tuple[str, ...] = Model._fields  # the right shares serve for the others
    usual: Sequence[float] = ()  # values of x to try
    span: tuple[float, float] | None = None  # within which x is solved for
    checked_as: tuple[str, ...] = ()  # for a valid variant, what `mwu verify` needs to be told
    x: float | None = None

    def model(self, scene: Scene) -> Model:
        shares = self.shares(scene) if self.x is None else self.shares(scene, self.x)
        if isinstance(shares, Model):
            return shares
        changed = scene.model(shares)
        return scene.right._replace(**{use: getattr(changed, use) for use in self.uses})


class Fit(NamedTuple):
    variant: Variant
    surprise: float  # that it leaves in the draws, in nats, with the price of its number


class Fitter:
    """Holds variants to some scenes, of which the first is the failure to be explained."""

    def __init__(self, scenes: Sequence[Scene], tolerance: float, *, draws: bool) -> None:
        self._failure, self._tolerance, self._draws = scenes[0], tolerance + _FLOAT_NOISE, draws
        self._scenes = _quickest_to_refute(scenes, _MIDDLING if draws else _SHORT)
        failed = [scene for scene in self._scenes if scene.result.findings]
        errors = [(scene, *pair) for scene in failed for pair in scene.errors(tolerance).items()]
        self._clues = [clue for clue in errors if clue[1] in clue[0].numbers(clue[0].right)]
        sizes = np.concatenate([[], *(gaps[gaps > 0] for *_, gaps in self._clues)])
        # An error that barely passes the tolerance would otherwise be explained by anything.
        self._precision = min(self._tolerance, (sizes.max(initial=0) or 1) * _UNEXPLAINED)
        different = len(np.unique(np.log(sizes).round(5)))
        self._fits_any_number = 0 < different < _AMPLE
        # A vote, or a number such as 0 or 0.5, comes of many faults. One with many digits does not.
        wrong = np.concatenate([[], *(s.values[field][gaps > 0] for s, field, gaps in errors)])
        is_plain = np.array_equal(wrong.round(2), wrong)
        self.is_thin = not draws and is_plain and (different or len(wrong)) < _AMPLE

    def is_slight(self, variant: Variant) -> bool:
        """Whether it barely moves any chance, as countless faults of a sampler would."""
        return self._draws and all(
            abs(variant.model(s).acted_on - s.right.acted_on).max() < _SLIGHT for s in self._scenes
        )

    def best(self, variants: Sequence[Variant]) -> list[Fit]:
        """Those that fit about as well as any, the likeliest first, and one for each text."""
        if self._surprise(Variant("right", "", lambda scene: scene.right)) < math.inf:
            return []  # the fault is in something that no model speaks of
        fits = [
            Fit(each, self._surprise(each)) for each in variants if not (each.usual or each.span)
        ]
        fits += [fit for each in variants for fit in self._tried(each, each.usual)]
        # A number that is taken from the answers is quick to fit, so it yields to all others.
        if all(fit.surprise for fit in fits) and not self._fits_any_number:
            fits += [fit for each in variants for fit in self._tried(each, self._solutions(each))]
        fits.sort(key=lambda fit: fit.surprise)
        texts: dict[str, Fit] = {}
        for fit in fits:
            if fit.surprise < fits[0].surprise + _DECISIVE:
                texts.setdefault(fit.variant.text, fit)
        return list(texts.values())

    def _tried(self, variant: Variant, values: Iterable[float]) -> Iterator[Fit]:
        for each in (variant._replace(x=x) for x in values):
            yield Fit(each, (surprise := self._surprise(each)) + _PRICE * self._draws)
            if not surprise:
                return

    def _solutions(self, variant: Variant) -> Iterator[float]:
        """Values of x that give one wrong number of a short answer, the round ones first."""
        clues = [clue for clue in self._clues if clue[0].days <= _MIDDLING]
        if not (variant.span and clues):
            return

        def miss(x: float, scene: Scene, field: str, errors: Any) -> float:
            # The very largest error may be stuck at a share of 0 or 1.
            place = np.argmax(errors >= errors.max() / 10)
            try:
                modelled = scene.numbers(variant._replace(x=x).model(scene))[field]
            except MissingError:
                return math.nan
            return float(modelled.flat[place] - scene.values[field].flat[place])

        def side(x: float, clue: Any) -> float:
            return float(np.nan_to_num(np.sign(miss(x, *clue)), nan=2))

        # A case on which a floor, say, is never reached does not tell where the floor is.
        telling = (c for c in clues if not abs(miss(variant.span[0], *c)) <= self._precision)
        clue = next(telling, clues[0])
        other = next((each for each in clues if each[0] is not clue[0]), clue)
        grid = np.geomspace(*variant.span, 11 if clue[0].days <= _SHORT else 3).tolist()
        for (low, start), (high, end) in pairwise((x, side(x, clue)) for x in grid):
            for digits in (2, 4, 14) if start != end else ():
                while high > low * (1 + 0.1 ** (digits + 1)):
                    middle = math.sqrt(low) * math.sqrt(high)
                    low, high = (middle, high) if side(middle, clue) == start else (low, middle)
                yield float(f"{high:.{digits}g}")
                if miss(low, *other) * miss(high, *other) > self._precision**2:
                    break  # another answer needs another number

    def _surprise(self, variant: Variant) -> float:
        """Infinite unless the variant gives every answer; else how surprising the draws are."""
        pools: dict[Truth, sampling.Tally] = {}  # repeats of a case share their truth
        lucky: list[bool] = []  # for each case in which the variant would have to guess a vote
        for scene in self._scenes:
            try:
                model = variant.model(scene)
            except MissingError:
                return math.inf
            if not scene.fits(model, self._tolerance, self._precision):
                return math.inf
            if scene is self._failure and _is_vague(model, scene):
                return math.inf
            if scene.frees_a_vote(model, self._tolerance):
                lucky.append(not scene.result.findings)
            if self._draws and scene.answer.sampled and scene.n > 1:
                counts, pool = tally(model, scene, self._tolerance), pools.get(scene.truth)
                if counts and pool and pool.events == counts.events:
                    counts += pool
                if not counts or not is_likely(counts):
                    return math.inf
                pools[scene.truth] = counts
        if 2 * sum(lucky) - len(lucky) > math.sqrt(2 * _LIKELY * len(lucky)):
            return math.inf  # by Hoeffding's bound, guesses are not right so often
        return round(sum(float(pool.surprises().max()) for pool in pools.values()), 6)


def _quickest_to_refute(scenes: Sequence[Scene], longest: int) -> list[Scene]:
    """Of runs up to so many days the failures and one from each check, then the failure at hand."""
    by_cost = sorted(scenes, key=lambda scene: (bool(scene.result.probe.original), scene.days))
    short = [scene for scene in by_cost if scene.days <= longest]
    by_check = {scene.result.probe.case.id.partition("/")[0]: scene for scene in short}
    failed = (scene for scene in short if scene.result.findings)
    return list(dict.fromkeys([*failed, *by_check.values(), scenes[0], *by_cost]))


def _is_vague(model: Model, scene: Scene) -> bool:
    """Whether it fits a definite answer only by allowing anything, which explains nothing."""
    numbers, given = scene.numbers(model), scene.values
    if any(np.isnan(numbers[field][np.isfinite(given[field])]).any() for field in numbers):
        return True
    return numbers.keys() != given.keys() and bool(np.isnan(model.acted_on).any())


def tally(model: Model, scene: Scene, tolerance: float) -> sampling.Tally | None:
    """The draws against the model's shares, or None if these could not have given them."""
    is_void = scene.days < scene.horizon or np.isnan(model.acted_on).any()
    if is_void or sampling.impossible(scene.truth, scene.answer):
        return None
    return sampling.tally(scene.truth, scene.answer, model.acted_on, tolerance)


def is_likely(counts: sampling.Tally | None) -> bool:
    return counts is not None and bool(counts.surprises().max() <= _LIKELY)
