"""Known mistakes in what is made of the right weights: the vote, the blend and the draw."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from proofs.conformance.diagnosis.fitting import ACTED_ON, SCORED, Variant
from proofs.conformance.diagnosis.scenes import Scene, normalised
from proofs.conformance.diagnosis.slips import without_last
from proofs.conformance.suite.rates import Array
from reference.algorithm import EXPECTED_COST, MISTAKES, TOTAL_LOSS, Algorithm

SAMPLER_CAUSES = (
    *("heaviest", "fresh-random", "uniform-draw", "never-last", "coarse-draw"),
    *("truncated", "restarts", "non-index", "late-choice"),
)

_acting = partial(Variant, uses=(ACTED_ON,))
_blending = partial(Variant, uses=(ACTED_ON, SCORED))


def wrong_choices(settings: Algorithm) -> Iterator[Variant]:
    return {MISTAKES: _votes, TOTAL_LOSS: _blends, EXPECTED_COST: _draws}[settings.scored]()


def _uniform(s: Scene) -> Array:
    return np.full(s.shares.shape, 1 / s.n)


def _heaviest(order: int, s: Scene) -> Array:
    """Of several, the first in that order."""
    leaders = s.expert[::order][np.argmax(s.shares[:, ::order].round(12), axis=1)]
    return np.asarray(s.expert == leaders[:, None], float)


def _raw(s: Scene) -> Array:
    return np.asarray(np.exp(s.log_weights(s.logs())))


def _ones_at_first(s: Scene) -> Array:
    return np.vstack([np.ones(s.n), s.shares[1:]])


def _saying_up(text: str, lead: Callable[[Array, Scene], Array]) -> Variant:
    """`lead` takes the weight that says 1. Its sign decides the vote."""

    def shares(s: Scene) -> Array:
        ups = (_raw(s)[:-1] * s.told).sum(axis=1, keepdims=True)
        return np.asarray(lead(ups, s) * (2 * s.told - 1))

    return _acting("threshold", text, shares)


def _votes() -> Iterator[Variant]:
    yield _acting("head-count", "the vote counts heads, not weights", _uniform)
    text = "the vote follows the heaviest expert alone"
    yield from (_acting("heaviest", text, partial(_heaviest, order)) for order in (1, -1))
    yield _acting("last-expert", "the last expert has no vote", without_last)
    text = "the weight that says 1 is compared with {}, not with half of the total weight"
    anyone = f"the vote is 1 whenever any expert with weight says 1: {text.format(0)}"
    yield _saying_up(anyone, lambda ups, _: 2.0 * (ups > 0) - 1)
    yield _saying_up(text.format("n/2"), lambda ups, s: ups - s.n / 2)
    yield _saying_up(text.format("½"), lambda ups, _: ups - 1 / 2)
    yield _acting("inverted", "the vote goes to the lighter side", lambda s: -s.shares)


def _blends() -> Iterator[Variant]:
    text = "day one is not normalised: its blend is the sum of the forecasts, not their mean"
    yield _blending("day-one", text, _ones_at_first)
    yield _blending("unnormalised", "the blend is not divided by the total weight", _raw)
    text = "the blend is the plain mean of the forecasts, whatever the weights"
    yield _blending("plain-mean", text, _uniform)
    text = "the prediction is the heaviest expert's forecast, not the weighted mean"
    yield from (_blending("heaviest", text, partial(_heaviest, order)) for order in (1, -1))


def _stopping(stops: Array) -> Array:
    """Each expert in turn is taken with its own chance, and the last if none was."""
    stops = np.column_stack([stops[:, :-1], np.ones(len(stops))]).clip(0, 1)
    reached = np.cumprod(np.column_stack([np.ones(len(stops)), 1 - stops[:, :-1]]), axis=1)
    return np.asarray(stops * reached)


def _truncated(s: Scene) -> Array:
    shares = normalised(np.floor(_raw(s)))[:-1]
    stranded = np.isnan(shares[:, :1])  # with no weight left, code falls back on one expert
    return np.where(stranded, s.chosen[stranded.argmax()], shares) if stranded.any() else shares


def _coarse(s: Scene, values: int) -> Array:
    reached = np.ceil(s.shares.cumsum(axis=1) * values * (1 - 1e-12)) / values
    return np.asarray(np.diff(reached, axis=1, prepend=0))


def _by_one_number(s: Scene) -> Array:
    """The least number that is past the running sum before each choice is drawn on every day."""
    sums = s.shares[:-1].cumsum(axis=1)
    drawn = (sums - s.shares[:-1])[s.chosen].max(initial=0) + 1e-12
    return np.asarray(np.diff(1.0 * (sums > drawn), axis=1, prepend=0))


def _draws() -> Iterator[Variant]:
    text = "day one is not normalised: it is paid for with weights of 1, not shares of 1/n"
    yield Variant("day-one", text, _ones_at_first, (SCORED,))
    text = "the heaviest expert is always chosen"
    yield from (_acting("heaviest", text, partial(_heaviest, order)) for order in (1, -1))
    text = "a fresh random number is drawn for each expert; draw one, and walk the running sum"
    yield _acting("fresh-random", text, lambda s: _stopping(s.shares.cumsum(axis=1)))
    yield _acting("fresh-random", text, lambda s: _stopping(s.shares))
    yield _acting("uniform-draw", "the draw is uniform, whatever the weights", _uniform)
    yield _acting("never-last", "the last expert is never drawn", without_last)
    yield _acting("truncated", "the weights are truncated to integers to draw", _truncated)
    text = "each draw uses the same random number, as when the generator restarts: seed it once"
    yield _acting("restarts", text, _by_one_number)
    text = "the random number is too coarse for small shares, as if it had about {x:,} values"
    yield _acting("coarse-draw", text, _coarse, usual=(10, 100, 256, 1000))
