"""Explains a failure by replaying the rule in plain floats, until they run out of range."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from proofs.conformance.adapters.answers import TOTALS
from proofs.conformance.diagnosis.evidence import Diagnosis, Evidence
from proofs.conformance.diagnosis.fitting import is_likely, tally
from proofs.conformance.diagnosis.scenes import Model, Scene, has_factors, normalised
from proofs.conformance.judging.examine import Result
from proofs.conformance.suite.probes import RANGE
from proofs.conformance.suite.rates import Array
from proofs.conformance.suite.truth import shares_of_logs
from reference.feedback import COSTS

_CURE = "keep logarithms, and subtract the largest before taking exponentials"
_UNEXPLAINED = 0.02  # the part of the error that may be put down to how the last bits round
_FLOAT_NOISE = 1e-9
_LAST_BITS = 8  # times the least float
_PLAIN_TO_SEE = 30  # an error in the total cost that would have failed a case, even in samples


class _Replay(NamedTuple):
    """Weights, as some way of computing them would leave them."""

    scene: Scene
    weights: Array
    factors: Array

    @property
    def lost(self) -> Array:
        """The rows that make no distribution."""
        totals = self.weights.sum(axis=1)
        return np.asarray(~(np.isfinite(totals) & (totals > 0)))

    @property
    def faint(self) -> Array:
        """The rows so near to zero that the same sums, in another order, may round them to it."""
        least = np.finfo(self.factors.dtype).smallest_subnormal
        return np.asarray(self.weights.max(axis=1) <= _LAST_BITS * least)

    @property
    def shares(self) -> Array:
        return normalised(self.weights).astype(float)


def _never_rescaled(scene: Scene, factors: Array) -> Array:
    return np.cumprod(np.vstack([np.exp(scene.start).astype(factors.dtype), factors]), axis=0)


def _from_shares(scene: Scene, factors: Array) -> Array:
    return np.cumprod(np.vstack([scene.shares[0].astype(factors.dtype), factors]), axis=0)


def _unshifted(scene: Scene, factors: Array) -> Array:
    return np.asarray(np.exp(scene.log_weights(scene.logs())).astype(factors.dtype))


def _normalised_daily(scene: Scene, factors: Array) -> Array:
    rows = [scene.shares[0].astype(factors.dtype)]
    for daily in factors:
        rows.append(rows[-1] / rows[-1].sum() * daily)
    return np.array(rows)


def _logs_of_factors(scene: Scene, factors: Array) -> Array:
    return shares_of_logs(scene.log_weights(np.log(factors)))


def _by_own_day(keep: Callable[[Array], Array], scene: Scene, factors: Array) -> Array:
    return np.array([state.weights for state in scene.own_days(keep, scene.costs, [])])


_Way = Callable[[Scene, Array], Array]
# Those that need no fallback to fit an answer come first.
_PRODUCTS = (_logs_of_factors, _normalised_daily, _never_rescaled, _from_shares, _unshifted)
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
    for kind in (np.float64, np.float32)[: 1 + scene.multiplies]:
        if found := [pair for way in ways for pair in _explained(evidence, way, kind)]:
            cause, text = min(found, key=lambda pair: pair[0])[1]
            if kind is np.float32:
                cause, text = "single-precision", f"in single precision, {text}"
            yield cause, text


def _explained(evidence: Evidence, way: _Way, kind: Any) -> Iterator[tuple[float, tuple[str, str]]]:
    """How much of the error is left unexplained, and the cause.

    The shrunk case's error is often no more than rounding, so it is the original answer that has
    to be given again. And no case that passed may go plainly wrong.
    """

    def replay(result: Result) -> _Replay:
        scene = Scene(result)
        logs = scene.applied(scene.logs()) if has_factors(scene.settings) else 0 * scene.costs
        factors = np.exp(logs).astype(kind)
        return _Replay(scene, way(scene, factors), factors)

    shrunk, others = replay(evidence.failure), evidence.of(RANGE)[1:]
    if not (event := _event(shrunk, evidence.finding.day, way)):
        return
    whole = replay(evidence.original)
    if event[0] == "all-underflow" and not whole.lost.any() and whole.factors.min() > 1 / 2:
        day = np.argmax(shrunk.weights.max(axis=1) < np.finfo(kind).smallest_normal)
        event = (
            "subnormal",
            f"the weights became subnormal on day {day:,}, and stuck there: {_CURE}",
        )
    if evidence.finding.kind == "crash":
        if _crashes_alike([shrunk, *map(replay, others)]):
            yield 0, event
        return
    # A factor that is out of range does its harm at once, and leaves no last bits to round.
    allowed = _FLOAT_NOISE if event[0] == "factor-range" else _UNEXPLAINED
    # Unless the logic is known to be right, many rules give such draws, or nearly such a total.
    if not evidence.is_whole_suite and whole.scene.answer.only_sampled:
        return
    if not evidence.is_whole_suite and whole.scene.values.keys() <= {*TOTALS}:
        allowed = _FLOAT_NOISE
    if _goes_wrong(shrunk, evidence) and (left := _left(whole, evidence.tolerance)) < allowed:
        passed = (replay(result) for result in others if not result.findings)
        if not any(map(_is_plainly_wrong, passed)):
            yield round(left, 3), event


def _goes_wrong(shrunk: _Replay, evidence: Evidence) -> bool:
    """Whether it fails when the implementation did, and not with a far shallower case as well."""
    finding, scene = evidence.finding, shrunk.scene
    rows = slice(finding.day - 1, finding.day) if finding.day and not finding.is_sampled else ...
    if (abs(shrunk.shares - scene.shares)[rows] <= evidence.tolerance / 100).all():
        return False
    depth = scene.truth.depths().max()
    reach = -np.log(np.finfo(shrunk.factors.dtype).smallest_subnormal)
    is_least = evidence.failure is not evidence.original and not finding.is_sampled
    return not (is_least and shrunk.factors.dtype == np.float32 and depth > 1.2 * reach)


def _event(replay: _Replay, day: int | None, way: _Way) -> tuple[str, str] | None:
    """What has become of the weights by this day. Row t holds what day t's update left."""
    weights, factors = replay.weights[:day], replay.factors[:day]
    least = np.finfo(factors.dtype).smallest_normal

    def when(*signs: Array) -> str:
        return next(f"on day {np.argmax(rows):,}" for rows in signs if rows.any())

    if ((factors < least) | np.isinf(factors)).any():
        text = "one day's factor is too small or too large for a float, as the rate is large"
        return "factor-range", f"{text}: add the exponent to a logarithm, and never form the factor"
    if way is _logs_of_factors:
        return None
    if (overflown := np.isinf(weights.sum(axis=1))).any():
        return "overflow", f"a weight, or their sum, overflowed {when(overflown)}: {_CURE}"
    top, bottom = weights.max(axis=1), weights.min(axis=1)
    if (top < least).any():
        return "all-underflow", f"every weight underflowed {when(top == 0, top < least)}: {_CURE}"
    if (lost := replay.lost[:day]).any():
        text = f"the rule, run in doubles just as it is written, leaves their range {when(lost)}"
        return "out-of-range", f"{text}: {_CURE}"
    if (bottom < least).any():
        text = f"a weight underflowed {when(bottom == 0, bottom < least)}"
        return "one-underflow", f"{text}, and did not come back as it should: {_CURE}"
    return None


def _crashes_alike(replays: Sequence[_Replay]) -> bool:
    """Whether some mishap befalls the weights in just those cases that crashed."""
    crashed = [replay.scene.result.answer is None for replay in replays]
    return any([bool(mishap(replay)) for replay in replays] == crashed for mishap in _CRASHES)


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
        is_accounted = lost.any() and (lost | replay.faint)[broken].all()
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
