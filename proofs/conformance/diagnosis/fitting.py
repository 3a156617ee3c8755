"""Finds the known variant, if there is one, that gives all of an implementation's answers."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from proofs.conformance.adapters.answers import ROWS
from proofs.conformance.diagnosis import variants
from proofs.conformance.diagnosis.variants import Model, Scene, Variant
from proofs.conformance.judging import sampling
from proofs.conformance.judging.examine import Result
from proofs.conformance.suite.plan import Array
from proofs.conformance.suite.truth import Truth

_LIKELY = 18  # nats of surprise that a variant may leave in the draws
_DECISIVE = 5  # nats by which one variant must beat another
_FLOAT_NOISE = 1e-10


def scenes_of(results: Iterable[Result]) -> list[Scene]:
    return [Scene(result.truth, result.answer) for result in results if result.answer]


def fitting(
    scenes: Sequence[Scene], day: int | None, tolerance: float, *, draws: bool
) -> list[Variant]:
    """A variant for each cause that fits, the likeliest first. The first scene failed on `day`."""
    settings, tolerance = scenes[0].settings, tolerance + _FLOAT_NOISE
    if misfit(variants.RIGHT, scenes, tolerance, draws=draws) < math.inf:
        return []  # the fault is in something that no model speaks of
    named = list(variants.named_variants(settings))
    fitted = [*variants.rate_variants(settings, _rate_seen(scenes)), *_mixtures(scenes)]
    if day and day > 3:
        unit = 10 ** (len(str(day)) - 1)
        horizons = (day // unit * unit, 1 << day.bit_length() - 1, day - 2, day - 1)
        fitted += map(variants.frozen_after, horizons)
    # A rate taken from the answers is quick to fit, so it yields to a named variant.
    scored: list[tuple[float, Variant]] = []
    for handicap, tier in ((0, named), (2 * _DECISIVE, fitted)):
        scored += [(misfit(v, scenes, tolerance, draws=draws) + handicap, v) for v in tier]
    least, causes = min(score for score, _ in scored), dict[str, Variant]()
    for score, variant in sorted(scored, key=lambda pair: pair[0]):
        if score < least + _DECISIVE:
            causes.setdefault(variant.cause, variant)
    return list(causes.values())


def misfit(variant: Variant, scenes: Sequence[Scene], tolerance: float, *, draws: bool) -> float:
    """Infinite unless the variant gives every answer; else how surprising it leaves the draws."""
    is_silent = variant is not variants.RIGHT
    pools: dict[Truth, sampling.Tally] = {}  # repeats of a case share their truth
    with np.errstate(all="ignore"):
        for scene in scenes:
            try:
                model = variant.model(scene)
            except KeyError:  # it hangs on a field that the answer lacks
                return math.inf
            if not _fits(model, scene, tolerance):
                return math.inf
            if draws and scene.answer.sampled and scene.n > 1:
                if (counts := _tally(variant, model, scene, tolerance)) is None:
                    return math.inf
                pool = pools.get(scene.truth)
                pools[scene.truth] = (
                    pool + counts if pool and pool.events == counts.events else counts
                )
                if pools[scene.truth].surprises().max() > _LIKELY:
                    return math.inf
            # One that departs from the right rule only by allowing anything explains nothing.
            is_silent = is_silent and _is_silent(model, scene, tolerance)
    return math.inf if is_silent else sum(pool.surprises().max() for pool in pools.values())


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


def _tally(variant: Variant, model: Model, scene: Scene, tolerance: float) -> sampling.Tally | None:
    shares = model.acting
    if variant.cause == "truncated" and "choices" in scene.answer.values:
        shares = np.where(np.isnan(shares), scene.chosen, shares)  # no weight is left to draw by
    if np.isnan(shares).any() or sampling.impossible(scene.truth, scene.answer):
        return None
    return sampling.tally(scene.truth, scene.answer, shares, tolerance)


def _first_updates(scenes: Iterable[Scene]) -> Iterator[tuple[Scene, float, float]]:
    """Where day one spares one expert and costs another ±1: that cost, and the ratio after it."""
    for scene in scenes:
        rows, costs = _first_rows(scene), scene.costs[0]
        spared, hit = np.flatnonzero(costs == 0), np.flatnonzero(abs(costs) == 1)
        is_updated = scene.truth.updated is None or scene.truth.updated[0]
        if rows is not None and len(rows) > 1 and spared.size and hit.size and is_updated:
            with np.errstate(all="ignore"):
                changes = rows[1] / rows[0]
                ratio = float(changes[hit[0]] / changes[spared[0]])
            if 0 <= ratio < math.inf and scene.rate:
                yield scene, float(costs[hit[0]]), ratio


def _first_rows(scene: Scene) -> Array | None:
    """With two experts and two days, what was paid in all gives the second day's shares away."""
    values, costs = scene.answer.values, scene.costs
    paid = values.get("expected_cost", values.get("expected_costs"))
    if (
        scene.answer.rows is not None
        or paid is None
        or costs.shape != (2, 2)
        or not np.ptp(costs[1])
    ):
        return scene.answer.rows
    second = paid.sum() - scene.truth.daily_costs[0]
    share = (second - costs[1, 0]) / (costs[1, 1] - costs[1, 0])
    return np.array([scene.truth.shares[0], [1 - share, share]])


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
