"""Finds the known variant, if there is one, that gives all of an implementation's answers."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from proofs.conformance import sampling, variants
from proofs.conformance.answers import ROWS
from proofs.conformance.examine import Result
from proofs.conformance.plan import Array
from proofs.conformance.variants import Model, Scene, Variant

_LIKELY = 18  # nats of surprise that a variant may leave in the draws
_FLOAT_NOISE = 1e-10


def scenes_of(results: Iterable[Result]) -> list[Scene]:
    return [Scene(result.truth, result.answer) for result in results if result.answer]


def fitting(
    scenes: Sequence[Scene], day: int | None, tolerance: float, *, draws: bool, unique: bool
) -> Variant | None:
    """The first scene failed, on `day`. `unique` refuses a fit that another cause shares."""
    settings, tolerance = scenes[0].settings, tolerance + _FLOAT_NOISE
    fitted = [*variants.rate_variants(settings, _rate_seen(scenes)), *_mixtures(scenes)]
    if day and day > 3 and not unique:
        fitted += [variants.frozen_after(day - 2), variants.frozen_after(day - 1)]
    for tier in (variants.named_variants(settings), fitted):
        fits = (variant for variant in tier if fits_all(variant, scenes, tolerance, draws=draws))
        if first := next(fits, None):
            return None if unique and any(other.cause != first.cause for other in fits) else first
    return None


def fits_all(variant: Variant, scenes: Sequence[Scene], tolerance: float, *, draws: bool) -> bool:
    is_vacuous = variant is not variants.RIGHT
    with np.errstate(all="ignore"):
        for scene in scenes:
            try:
                model = variant.model(scene)
            except KeyError:  # it hangs on a field that the answer lacks
                return False
            if not _fits(model, scene, tolerance):
                return False
            if draws and scene.answer.sampled and not _fits_draws(model, scene, tolerance):
                return False
            # A variant that allows anything wherever the answers are wrong explains nothing.
            if is_vacuous:
                is_vacuous = _is_silent(model, scene, tolerance)
    return not is_vacuous


def _is_silent(model: Model, scene: Scene, tolerance: float) -> bool:
    right = variants.RIGHT.model(scene)
    return not any((abs(a - b) > tolerance).any() for a, b in zip(model, right, strict=True))


def _agree(got: Array, modelled: Array, tolerance: float) -> bool:
    return bool((np.isnan(modelled) | (abs(got - modelled) <= tolerance)).all())


def _fits(model: Model, scene: Scene, tolerance: float) -> bool:
    values = scene.answer.values
    wanted = {name: model.shown[: len(values[name])] for name in ROWS if name in values}
    wanted |= {"expected_costs": model.daily_costs, "expected_cost": model.daily_costs.sum()}
    for name in wanted.keys() & values.keys():
        scale = scene.days if name == "expected_cost" else 1
        if not _agree(values[name], wanted[name], scale * tolerance):
            return False
    if not scene.settings.votes:
        return True
    leads = 1 - 2 * (model.acting * scene.costs).sum(axis=1)
    must_err, may_err = leads < -tolerance, ~(leads > tolerance)
    if "predictions" in values:
        erred = scene.erred[:, 0]
        return bool(((must_err <= erred) & (erred <= may_err)).all())
    return "mistakes" not in values or bool(must_err.sum() <= values["mistakes"] <= may_err.sum())


def _fits_draws(model: Model, scene: Scene, tolerance: float) -> bool:
    shares = model.acting
    if sampling.impossible(scene.truth, scene.answer):
        return bool(np.isnan(shares).any())
    if np.isnan(shares).any():
        if "choices" not in scene.answer.values:
            return False
        shares = np.where(np.isnan(shares), scene.chosen, shares)
    counts = sampling.tally(scene.truth, scene.answer, shares, tolerance)
    return bool(counts.surprises().max() <= _LIKELY)


def _first_updates(scenes: Iterable[Scene]) -> Iterator[tuple[Scene, float, float]]:
    """Where day one spares one expert and costs another ±1: that cost, and the ratio after it."""
    for scene in scenes:
        rows, costs = scene.answer.rows, scene.costs[0]
        spared, hit = np.flatnonzero(costs == 0), np.flatnonzero(abs(costs) == 1)
        is_updated = scene.truth.updated is None or scene.truth.updated[0]
        if rows is not None and len(rows) > 1 and spared.size and hit.size and is_updated:
            with np.errstate(all="ignore"):
                changes = rows[1] / rows[0]
                ratio = float(changes[hit[0]] / changes[spared[0]])
            if 0 <= ratio < math.inf and scene.rate:
                yield scene, float(costs[hit[0]]), ratio


def _rate_seen(scenes: Iterable[Scene]) -> tuple[float, float] | None:
    for scene, cost, ratio in _first_updates(scenes):
        if scene.settings.algorithm != "hedge":
            return scene.rate, (1 - ratio) / cost
        if ratio:
            return scene.rate, -math.log(ratio) / cost
    return None


def _mixtures(scenes: Sequence[Scene]) -> Iterator[Variant]:
    """A mixture shrinks every share's distance from 1/n by the same factor."""
    scene = scenes[0]
    if (rows := scene.answer.rows) is not None:
        right = scene.truth.shares[: len(rows)] - 1 / scene.n
        place = np.argmax(abs(right))
        if abs(right.flat[place]) > 1e-3:
            share = 1 - (rows.flat[place] - 1 / scene.n) / right.flat[place]
            if 0 < share < 1:
                yield variants.mixed(float(share))
