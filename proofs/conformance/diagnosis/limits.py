"""Explains a failure by replaying the rule in plain floats, until they run out of range."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from proofs.conformance.adapters.answers import TOTALS
from proofs.conformance.diagnosis.evidence import Diagnosis, Evidence
from proofs.conformance.diagnosis.fitting import is_likely, tally
from proofs.conformance.diagnosis.scenes import Model, Scene, normalised
from proofs.conformance.suite.probes import RANGE
from proofs.conformance.suite.rates import Array, Motion
from proofs.conformance.suite.truth import shares_of_logs
from reference.feedback import COSTS

_CURE = "keep logarithms, and subtract the largest before taking exponentials"
_UNEXPLAINED = 0.02  # the part of the error that may be put down to how the last bits round
_FLOAT_NOISE = 1e-9
_LAST_BITS = 8  # times the least float
_PLAIN_TO_SEE = 30  # an error in the total cost that would have failed a case, even in samples

_Way = Callable[[Scene, Array], Array]  # from the factors, the weights as some code leaves them


class _Replay:
    def __init__(self, way: _Way, precision: Any, scene: Scene) -> None:
        lacks_factors = Motion.of(scene.settings) is Motion.OTHER
        logs = 0 * scene.costs if lacks_factors else scene.applied(scene.logs())
        self.scene, self.way, self.floats = scene, way, np.finfo(precision)
        self.factors = np.exp(logs).astype(precision)
        self.weights = way(scene, self.factors)
        self.shares = normalised(self.weights).astype(float)
        totals = self.weights.sum(axis=1)
        self.lost = ~(np.isfinite(totals) & (totals > 0))  # the rows that make no distribution


def _never_rescaled(start: Callable[[Scene], Array], scene: Scene, factors: Array) -> Array:
    return np.cumprod(np.vstack([start(scene).astype(factors.dtype), factors]), axis=0)


def _normalised_daily(scene: Scene, factors: Array) -> Array:
    start = scene.shares[0].astype(factors.dtype)
    return np.array(list(accumulate(factors, lambda w, f: w / w.sum() * f, initial=start)))


def _logs_of_factors(scene: Scene, factors: Array) -> Array:
    return shares_of_logs(scene.log_weights(np.log(factors)))


def _by_own_day(keep: Callable[[Array], Array], scene: Scene, factors: Array) -> Array:
    return np.array([state.weights for state in scene.own_days(keep, scene.costs, [])])


_PRODUCTS: tuple[_Way, ...] = (  # those that need no fallback to fit an answer come first
    _logs_of_factors,
    _normalised_daily,
    partial(_never_rescaled, lambda scene: np.exp(scene.start)),
    partial(_never_rescaled, lambda scene: scene.shares[0]),
    lambda scene, factors: np.exp(scene.log_weights(scene.logs())).astype(factors.dtype),
)
_OWN_DAYS = (partial(_by_own_day, np.asarray), partial(_by_own_day, normalised))
_CRASHES: tuple[Callable[[_Replay], Any], ...] = (
    lambda replay: not replay.factors.all() or np.isinf(replay.factors).any(),
    lambda replay: replay.lost.any(),
    lambda replay: replay.lost[:-1].any(),  # the last row need not be worked out
    lambda replay: not replay.weights.all(),
)


def out_of_range(evidence: Evidence) -> Iterator[Diagnosis]:
    """The way of computing that comes nearest to the answer, if any comes near."""
    scene, kinds = Scene(evidence.failure), ("value", "draws", "label", "index", "crash")
    # Only for a product does a case's group say whether its weights leave the range.
    if (scene.multiplies and evidence.group != RANGE) or evidence.finding.kind not in kinds:
        return
    if scene.multiplies and np.isneginf(scene.logs()).any():
        return  # the rule itself sets weights to zero
    ways = _PRODUCTS if scene.multiplies else _OWN_DAYS * (scene.settings.feedback is COSTS)
    for precision in (np.float64, np.float32)[: 1 + scene.multiplies]:
        replays = (partial(_Replay, way, precision) for way in ways)
        if found := [each for replay in replays for each in _explained(evidence, replay)]:
            _, cause, text = min(found, key=lambda each: each[0])
            if precision is np.float32:
                cause, text = "single-precision", f"in single precision, {text}"
            yield cause, text


def _explained(
    evidence: Evidence, replay: Callable[[Scene], _Replay]
) -> Iterator[tuple[float, str, str]]:
    """How much of the error is left unexplained, and the cause.

    The shrunk case's error is often no more than rounding, so it is the original answer that has
    to be given again. And no case that passed may go plainly wrong.
    """
    shrunk, day = replay(Scene(evidence.failure)), evidence.finding.day
    if not _event(shrunk, day, is_stuck=False):
        return
    whole, others = replay(Scene(evidence.original)), list(map(Scene, evidence.of(RANGE)[1:]))
    event = _event(shrunk, day, is_stuck=not whole.lost.any() and whole.factors.min() > 1 / 2)
    assert event
    if evidence.finding.kind == "crash":
        replays = [shrunk, *map(replay, others)]
        crashed = [each.scene.result.answer is None for each in replays]
        if any([bool(mishap(each)) for each in replays] == crashed for mishap in _CRASHES):
            yield 0, *event
        return
    # Unless the logic is known to be right, many rules give such draws, or nearly such a total.
    if not evidence.is_whole_suite and whole.scene.answer.only_sampled:
        return
    is_a_total = not evidence.is_whole_suite and whole.scene.values.keys() <= {*TOTALS}
    # A factor that is out of range does its harm at once, and leaves no last bits to round.
    allowed = _FLOAT_NOISE if is_a_total or event[0] == "factor-range" else _UNEXPLAINED
    if _goes_wrong(shrunk, evidence) and (left := _left(whole, evidence.tolerance)) < allowed:
        passed = (replay(scene) for scene in others if not scene.result.findings)
        if not any(map(_is_plainly_wrong, passed)):
            yield round(left, 3), *event


def _goes_wrong(shrunk: _Replay, evidence: Evidence) -> bool:
    """Whether it fails when the implementation did, and not with a far shallower case as well."""
    finding, scene = evidence.finding, shrunk.scene
    rows = slice(finding.day - 1, finding.day) if finding.day and not finding.is_sampled else ...
    if (abs(shrunk.shares - scene.shares)[rows] <= evidence.tolerance / 100).all():
        return False
    is_least = evidence.failure is not evidence.original and not finding.is_sampled
    is_too_deep = scene.truth.depths().max() > -1.2 * np.log(shrunk.floats.smallest_subnormal)
    return not (is_least and shrunk.factors.dtype == np.float32 and is_too_deep)


def _event(replay: _Replay, day: int | None, *, is_stuck: bool) -> tuple[str, str] | None:
    """What has become of the weights by this day. Row t holds what day t's update left."""
    weights, factors = replay.weights[:day], replay.factors[:day]
    least = replay.floats.smallest_normal
    if ((factors < least) | np.isinf(factors)).any():
        text = "one day's factor is too small or too large for a float, as the rate is large"
        return "factor-range", f"{text}: add the exponent to a logarithm, and never form the factor"
    top, bottom = weights.max(axis=1), weights.min(axis=1)
    as_written = "the rule, run in doubles just as it is written,"
    for_good = "and did not come back as it should"
    events = (
        ("overflow", "a weight, or their sum, overflowed {}", np.isinf(weights.sum(axis=1))),
        ("subnormal", "the weights became subnormal {}, and stuck there", (top < least) & is_stuck),
        ("all-underflow", "every weight underflowed {}", top == 0, top < least),
        ("out-of-range", as_written + " leaves their range {}", replay.lost[:day]),
        ("one-underflow", "a weight underflowed {}, " + for_good, bottom == 0, bottom < least),
    )
    for cause, text, *signs in events if replay.way is not _logs_of_factors else ():
        for rows in filter(np.any, signs):
            return cause, f"{text.format(f'on day {np.argmax(rows):,}')}: {_CURE}"
    return None


def _is_plainly_wrong(replay: _Replay) -> bool:
    scene = replay.scene
    errors = scene.model(replay.shares).scored - scene.right.scored
    return bool(max(abs(np.nansum(errors)), replay.lost.sum()) > _PLAIN_TO_SEE)


def _left(replay: _Replay, tolerance: float) -> float:
    """The part of the answer's error that these weights do not account for.

    With no distribution left, code gives no number, or falls back on something fixed.
    """
    scene, lost, shares = replay.scene, replay.lost, replay.shares
    if (broken := _broken_rows(scene)) is not None:
        # Those of a total are unknown. Otherwise the way that breaks on the very day is the best.
        # The same sums in another order may round the faintest weights to zero.
        faint = replay.weights.max(axis=1) <= _LAST_BITS * replay.floats.smallest_subnormal
        is_accounted = lost.any() and (lost | faint)[broken].all()
        return abs(broken[:1] - lost.argmax()).sum() / 1000 if is_accounted else 1
    first = (scene.expert == 0).astype(float)
    fallbacks = [first, first[::-1]]
    if scene.numbers(scene.right) or not scene.settings.votes:  # ties would excuse any votes
        fallbacks += [np.full(scene.n, 1 / scene.n), shares[lost.argmax() - 1]]
    fallbacks += [0 * first] * bool(scene.numbers(scene.right))
    models = [scene.model(np.where(lost[:, None], row, shares)) for row in fallbacks]
    for label in (0, 1) if scene.settings.takes_advice else ():
        saying = (scene.told == label) * 1.0
        saying = saying - (1 - saying) if scene.settings.votes else normalised(saying + 1e-300)
        models.append(models[0]._replace(acted_on=np.where(lost[:-1, None], saying, shares[:-1])))
    if scene.answer.only_sampled:
        return 0 if any(is_likely(tally(model, scene, tolerance)) for model in models) else 1

    def error(model: Model) -> Any:
        return np.sum([gaps.sum() for gaps in scene.gaps(model, tolerance).values()])

    return float(min(map(error, models)) / error(scene.right))


def _broken_rows(scene: Scene) -> Array | None:
    """Where the answer has what is no number, label or index, if it has any."""
    for name, values in scene.values.items():
        labels = np.arange(2) if scene.settings.takes_advice else None
        valid = {"predictions": labels, "choices": scene.expert}.get(name)
        broken = ~(np.isfinite(values) if valid is None else np.isin(values, valid))
        if broken.any():
            return np.nonzero(broken)[0] if values.ndim else np.zeros(0, int)
    return None
