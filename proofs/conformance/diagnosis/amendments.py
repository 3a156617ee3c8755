"""Ways in which people amend a product of factors. A rule file can state each of them."""

import math
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from proofs.conformance.diagnosis.relatives import log_shares, mixed, put_to
from proofs.conformance.diagnosis.scenes import Scene, normalised
from proofs.conformance.diagnosis.variants import RULE_FILE, Variant, VariantFamily
from proofs.conformance.suite.rates import Array
from reference.algorithms.hedge import HedgeRule
from reference.algorithms.share import ShareRule


class _Amendment(NamedTuple):
    cause: str
    text: str  # in which {0} is its number
    shares: Callable[[Scene, Any], Array]
    usual: tuple[float, ...] = ()  # votes and samples tell only a few of these ways apart


def _plain(scene: Scene) -> Scene:
    """The product of factors that the algorithm is, or else the one that most others build on."""
    return scene if scene.multiplies else put_to(HedgeRule, scene)


def _pooled(scene: Scene, alpha: float) -> Array:
    return scene.amended(lambda logs: np.log(mixed(np.exp(log_shares(logs)), alpha)))


def _pooled_first(scene: Scene, alpha: float) -> Array:
    pooled = _pooled(scene, alpha)
    return np.vstack([pooled[0], normalised(pooled[:-1] * np.exp(scene.logs()))])


def _topped_up(scene: Scene, alpha: float) -> Array:
    scene = copy(scene)
    scene.start = log_shares(scene.start)
    return scene.amended(lambda w: log_shares(np.log((1 - alpha) * np.exp(w) + alpha / scene.n)))


_SHARING = (
    _Amendment("share", "after each update, {0:.6g} of the weight is shared out evenly", _pooled),
    _Amendment(
        "share-others",
        "this is fixed share over the n − 1 other experts, not over all n, with α = {0:.6g}",
        lambda s, alpha: _pooled(s, alpha * s.n / max(1, s.n - 1)),
    ),
    _Amendment(
        "mixed",
        "the shares are mixed with {0:.6g} of the uniform distribution, but that is never fed back "
        "into the weights, as it is in fixed share (mwu verify share --alpha {0!r})",
        lambda s, alpha: mixed(s.play(), alpha),
        (0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001),
    ),
    _Amendment("share-first", "α = {0:.6g} is shared before the update, not after", _pooled_first),
    _Amendment(
        "share-unscaled",
        "each weight is given α/n, with α = {0:.6g}, where fixed share gives α/n of their total",
        _topped_up,
    ),
    _Amendment(
        "share-undivided",
        "each expert is given α = {0:.6g} of the total weight, where fixed share gives α/n of it",
        lambda s, alpha: _pooled(s, alpha * s.n / (1 - alpha + alpha * s.n)),
    ),
)


def _floor(under: str, scale: Callable[[Array], Array]) -> _Amendment:
    def shares(scene: Scene, least: float) -> Array:
        return scene.amended(lambda logs: scale(logs).clip(math.log(least)))

    return _Amendment("floor", f"there is a floor of {{0:.6g}} under {under}", shares)


_FLOORS = (
    _floor("each share", log_shares)._replace(usual=(0.01, 0.001)),
    _floor("each weight's ratio to the largest", lambda logs: logs - logs.max()),
    _floor("each weight", lambda logs: logs),
    _Amendment(
        "floor",
        "there is a floor of {0:.6g} under each share as it is played",
        lambda s, least: normalised(s.play().clip(least)),
    ),
)
_DEEP_FLOOR = _Amendment(
    "floor",
    "there is a floor under the weights: none falls over {0:,.6g} nats behind",
    lambda s, depth: s.amended(lambda logs: (logs - logs.max()).clip(-depth)),
)


def _discounted(scene: Scene, loss: float) -> Array:
    past = accumulate(scene.logs(), lambda total, logs: (1 - loss) * total + logs)
    return scene.with_factors(np.diff(list(past), axis=0, prepend=0))


def _guessing(scene: Scene, guesses: Array) -> Array:
    return scene.with_factors(scene.logs() + np.diff(scene.logs(guesses), axis=0, prepend=0))


_DISCOUNT = _Amendment("discounted", "the past is discounted by {0:.6g} a day", _discounted)
_FALLING = "the rate {} is applied to each day's own cost, which has no regret bound"
_GUESS = "the update is optimistic: it adds {} as a guess at the next"
_WITHOUT_A_NUMBER = (
    _Amendment(
        "daily-rate", _FALLING.format("η/√t"), lambda s, _: s.play(rate=s.rate / s.day**0.5)
    ),
    _Amendment("daily-rate", _FALLING.format("η/t"), lambda s, _: s.play(rate=s.rate / s.day)),
    _Amendment("optimistic", _GUESS.format("the latest cost"), lambda s, _: _guessing(s, s.costs)),
    _Amendment(
        "optimistic",
        _GUESS.format("the mean cost so far"),
        lambda s, _: _guessing(s, np.cumsum(s.costs, axis=0) / s.day),
    ),
)


def amendments(first: Scene) -> Iterator[Variant | VariantFamily]:
    """`first` is the case that the report shows."""
    settings = first.settings

    def at(way: _Amendment, value: float | None = None) -> Variant:
        opening = "" if first.multiplies or way in _SHARING else "this is Hedge, but "
        text = opening + way.text.format(value)
        return Variant(
            way.cause, text, lambda s: way.shares(_plain(s), value), checked_as=RULE_FILE
        )

    def at_own_alpha(way: _Amendment, scene: Any) -> Array:
        return way.shares(_plain(scene), float(scene.settings.alpha))

    if not settings.numbers():
        return
    if isinstance(settings, ShareRule):
        for way in _SHARING:
            yield replace(at(way, float(settings.alpha)), shares=partial(at_own_alpha, way))
    yield from map(at, _WITHOUT_A_NUMBER)
    for way in (*_SHARING, _DISCOUNT):
        yield VariantFamily(partial(at, way), 1e-15, 1, way.usual)
    yield from (VariantFamily(partial(at, way), 1e-300, 1, way.usual) for way in _FLOORS)
    depth = first.truth.depths()[: first.days + 1].max()  # which shrinking brings near the floor
    if 1 < depth < math.inf:
        near = (float(f"{depth:.0e}"), float(f"{depth:.1e}"), 2.0 ** round(math.log2(depth)))
        yield VariantFamily(partial(at, _DEEP_FLOOR), 1, 1e6, near)
