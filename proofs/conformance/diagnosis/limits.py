"""Explains a failure by the day on which a plain product of factors leaves the range of floats."""

import math
from collections.abc import Iterator

import numpy as np

from proofs.conformance.adapters.answers import Answer
from proofs.conformance.diagnosis.variants import Scene
from proofs.conformance.findings import Finding
from proofs.conformance.judging.examine import Result
from proofs.conformance.suite.plan import Array

_CURE = "keep logarithms, and subtract the largest before taking exponentials"
_EARLY = 12  # nats: a sum of weights, or a product on the way, overflows before a weight does


def out_of_range(failure: Result, finding: Finding) -> Iterator[tuple[str, str]]:
    """The causes that fit, likeliest first. The answers were right until the day of `finding`."""
    scene = Scene(failure.truth, failure.answer or Answer({}, {}, False, False))
    if scene.settings.algorithm == "halving" or scene.settings.doubling or finding.day == 1:
        return
    factors = scene.logs()
    logs = scene.truth.log_weights(factors)[: (finding.day or scene.days) + 1]
    top = logs.max(axis=1)
    behind = top - logs.min(axis=1)
    is_lost = not failure.answer or not all(
        np.isfinite(v).all() for v in scene.answer.values.values()
    )
    for kind, note in ((np.float64, ""), (np.float32, " in single precision")):
        limits = np.finfo(kind)
        normal, highest = -math.log(limits.smallest_normal), math.log(limits.max)
        zero = math.log(2) - math.log(limits.smallest_subnormal)
        if note and max(abs(top).max(), behind.max()) > zero + _EARLY:
            break
        cause = "single-precision" if note else None
        # A lost weight shows only once it should be back, or comes back from the least float.
        has_parted = behind.max() > normal and behind[-1] < normal / 7
        if top.max() > highest - _EARLY and (is_lost or not has_parted):
            yield cause or "overflow", f"a weight overflowed{note} {_when(top, highest)}: {_CURE}"
        if top.min() < -normal and (is_lost or not has_parted):
            never_zero = factors.min() > math.log(1 / 2)
            if never_zero and not is_lost:
                text = f"the weights became subnormal{note} {_when(-top, normal)}, and stuck there"
                yield cause or "subnormal", f"{text}: {_CURE}"
            text = f"every weight underflowed{note} {_when(-top, zero)}"
            if scene.settings.algorithm == "hedge":
                sure = "the exponential is" if never_zero else "the product, or the exponential, is"
                text += f", since {sure} not shifted"
            yield cause or "all-underflow", f"{text}: {_CURE}"
        if has_parted:
            text = f"a weight underflowed{note} {_when(behind, zero)}"
            yield cause or "one-underflow", f"{text}, and did not come back as it should: {_CURE}"
    if (rows := scene.answer.rows) is not None and _has_floor(rows[: len(logs)], factors):
        floor = rows[: len(logs)].min()
        yield "floor", f"weights have a floor near {floor:.0e}, so an expert comes back early"


def _has_floor(rows: Array, factors: Array) -> bool:
    floor, weights = rows.min(), rows[0]
    for row, daily in zip(rows[1:], np.exp(factors), strict=False):
        weights = weights * daily
        weights = np.maximum(weights / weights.sum(), floor)
        if not np.allclose(row, weights, 1e-3, 0):
            return False
    return bool(0 < floor < 1e-9)


def _when(depths: Array, limit: float) -> str:
    """Row t holds what day t's update left."""
    reached = np.flatnonzero(depths >= limit * (1 - 1e-12))
    return f"on day {reached[0]:,}" if reached.size else f"by day {np.argmax(depths):,}"
