"""Known mistakes: in the order of the steps, the factor, the inputs, the vote and the draw."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import methodcaller

import numpy as np

from proofs.conformance.diagnosis.scenes import Scene, has_factors, normalised
from proofs.conformance.diagnosis.variants import Reshape, Variant, VariantFamily
from proofs.conformance.suite.rates import Array, log_factors, rate_name
from proofs.conformance.suite.truth import shares_of_logs
from reference.algorithm import EXPECTED_COST, MISTAKES, TOTAL_LOSS, Algorithm
from reference.algorithms.linear import linear_factors

SAMPLER_CAUSES = (
    *("heaviest", "fresh-random", "uniform-draw", "never-last"),
    *("truncated", "restarts", "non-index", "late-choice"),
)


def slips(settings: Algorithm) -> Iterator[Variant]:
    """Where answers cannot tell two apart, the likelier comes first."""
    yield from {MISTAKES: _votes, EXPECTED_COST: _samplers, TOTAL_LOSS: _blends}[settings.scored]()
    text = "the shares never move: the update is not applied, or every expert is penalised alike"
    yield _only("no-update", text, lambda _: False)
    yield from _timing()
    if rate_name(settings):
        yield from _factors(settings)
    yield from _inputs(settings)
    text = "the expected cost is the mean over the days; it must be their sum"
    yield Variant("mean", text, scoring=lambda shares, s: shares / s.horizon)
    if settings.gains:
        text = "the expected gain is given; the expected cost is minus that"
        yield Variant("gain-for-cost", text, scoring=lambda shares, _: -shares)


def _only(cause: str, text: str, counts: Callable[[Scene], Array | bool]) -> Variant:
    """Only some of the costs reach the update."""
    return Variant(cause, text, lambda s: s.play(s.costs * counts(s)))


def _everywhere(cause: str, text: str, reshape: Reshape) -> Variant:
    return Variant(cause, text, lambda s: reshape(s.right.shown, s))


def _late(shares: Array, _: Scene) -> Array:
    return np.vstack([shares[1:], shares[-1]])


def _early(shares: Array, _: Scene) -> Array:
    return np.vstack([shares[:1], shares[:-1]])


def _ones_at_first(shares: Array, scene: Scene) -> Array:
    return np.vstack([np.ones(scene.n), shares[1:]])


def _timing() -> Iterator[Variant]:
    late = "uses the weights after that day's update; it must come first"
    yield Variant("late-score", "the day's cost is scored after the update", scoring=_late)
    yield Variant("late-choice", f"the vote or choice {late}", acting=_late)
    text = "each row holds the weights after the day's update, not those that the day began with"
    yield Variant("late-rows", text, shown=_late)
    text = "the update comes first: the day is played with weights that have already seen it"
    yield _everywhere("late-choice", text, _late)
    yield Variant("late-choice", text, acting=_late, scoring=_late)
    yield _everywhere("delayed", "each update takes effect a day late", _early)
    text = "day one is not normalised: it is paid for with weights of 1, not shares of 1/n"
    yield Variant("day-one", text, scoring=_ones_at_first)
    text = "only the chosen expert is updated; every expert must be"
    yield _only("only-chosen", text, lambda s: s.chosen)
    text = "the weights change only on the algorithm's own mistakes; they must change every day"
    yield _only("own-mistakes", text, lambda s: s.erred[:, None])
    text = "the last day is skipped"
    yield Variant(
        "last-day",
        text,
        lambda s: s.play(s.costs * (s.day < s.horizon)),
        scoring=lambda shares, s: shares[:-1] * (s.day < s.horizon),
    )
    yield _only("last-day", f"{text} by the update", lambda s: s.day < s.horizon)
    yield _only("first-day", "the first day's update is skipped", lambda s: s.day > 1)


def on_the_day(day: int) -> Iterator[Variant]:
    """Mistakes that first show on about this day, late in a run."""

    def frozen(last: int) -> Variant:
        text = f"the horizon is hard-coded: updates stop after day {last:,} (--days pins it)"
        return _only("horizon", text, lambda s: s.day <= last)

    def lost(which: int) -> Variant:
        return _only(
            "lost-update", f"the update of day {which:,} is lost", lambda s: s.day != which
        )

    def reset(period: int, once: bool) -> Variant:
        def shares(scene: Scene) -> Array:
            starts = range(period, scene.days + 1, period)[: 1 if once else None]
            if not scene.multiplies:
                parts = [scene.play(costs) for costs in np.split(scene.costs, starts)]
                return np.vstack([*(part[:-1] for part in parts), parts[-1][-1]])
            logs, fresh = scene.log_weights(scene.logs()), np.zeros(scene.days + 1, int)
            fresh[starts] = starts
            return shares_of_logs(scene.start + logs - logs[np.maximum.accumulate(fresh)])

        when = f"after day {period:,}" if once else f"every {period:,} days"
        return Variant("reset", f"the weights start afresh {when}", shares)

    unit = 10 ** (len(str(day)) - 1)
    for last in dict.fromkeys((day // unit * unit, 1 << day.bit_length() - 1, day - 1, day - 2)):
        yield from (frozen(last), reset(last, once=True), reset(last, once=False), lost(last))


def _whole_weights(scene: Scene) -> Array:
    return scene.amended(lambda logs: np.log(np.floor(np.exp(logs) * (1 + 1e-12))))


def _subtracting(scene: Scene) -> Array:
    weights = 1 - scene.rate * np.cumsum(np.vstack([np.zeros(scene.n), scene.costs]), axis=0)
    return normalised(np.where(weights > 1e-9, weights, np.nan))


Formula = Callable[[Array, float], Array]  # the logarithm of a factor, from a cost and a rate


def _by_formula(logs: Formula, scene: Scene) -> Array:
    return scene.with_factors(logs(scene.costs, scene.rate))


def _other_factors(settings: Algorithm) -> Iterator[tuple[str, str, Formula]]:
    cost = "" if settings.takes_advice else "·cost"
    linear, exponential = f"1 − η{cost}", f"exp(−η{cost})"
    if settings.gains:
        linear, exponential = "1 + η·gain", "exp(η·gain)"
    formulas: list[tuple[str, str, Formula]] = [
        ("linear", "β = " * settings.votes + linear, lambda c, eta: np.log(linear_factors(c, eta))),
        ("exponential", exponential, lambda c, eta: -eta * c),
        ("divide", f"1/(1 + η{cost})", lambda c, eta: -np.log1p(eta * c)),
        ("divide", "(1 + η) to the power −cost", lambda c, eta: -c * np.log1p(eta)),
        ("power", "(1 − η) to the power of the cost", lambda c, eta: c * np.log1p(-eta)),
    ]
    openings = {
        ("linear", "exponential"): "this is the linear rule, not Hedge: ",
        ("exponential", "linear"): "this is Hedge, not the linear rule: ",
    }
    trial = np.array([0.3, 1.0])
    own = log_factors(settings, trial, 0.2) if has_factors(settings) else np.nan
    for right_cause, right, _ in (
        each for each in formulas if np.allclose(each[2](trial, 0.2), own)
    ):
        for cause, formula, logs in formulas:
            opening = openings.get((cause, right_cause), "")
            yield cause, f"{opening}the factor is {formula}, not {right}", logs


def _factors(settings: Algorithm) -> Iterator[Variant]:
    def other(cause: str, text: str, logs: Callable[[Scene], Array]) -> Variant:
        return Variant(cause, text, lambda s: s.with_factors(logs(s)))

    sign = -1 if settings.gains else 1
    for cause, text, logs in _other_factors(settings):
        yield Variant(cause, text, partial(_by_formula, logs))
    text = "β and η are mixed up: 1 − η, which is β, stands where η should"
    yield Variant("beta-for-eta", text, lambda s: s.play(rate=1 - s.rate))
    yield other("beta-for-eta", text, lambda s: s.costs * np.log(s.rate))
    text = "the sign is flipped, or the cost inverted: the worse experts gain weight"
    yield Variant("sign", text, lambda s: s.play(-s.costs))
    yield Variant("sign", text, lambda s: s.play(sign - s.costs))
    yield other("sign", text, lambda s: -s.logs())
    if not settings.takes_advice:  # where it is the same as 1/(1 + η)
        text = "the factor rewards 1 − cost, where it should penalise the cost"
        yield Variant("reward", text, lambda s: s.play(s.costs - sign))
    yield Variant("additive", "the update subtracts, where it should multiply", _subtracting)
    text = "only the latest day counts: the factors do not accumulate"
    yield other("memoryless", text, lambda s: np.diff(s.logs(), axis=0, prepend=0))
    text = "each update uses the cost so far, not the day's cost"
    yield Variant("cumulative", text, lambda s: s.play(np.cumsum(s.costs, axis=0)))
    yield other("twice", "each update is applied twice", lambda s: 2 * s.logs())
    text = "a penalised weight drops to 0, as it does when weights are stored as integers"
    yield Variant("integers", text, _whole_weights)
    text = "the rate is rounded to single precision; use doubles"
    yield Variant("single-precision", text, lambda s: s.play(rate=float(np.float32(s.rate))))


def _changed(settings: Algorithm, how: str, change: Callable[[Array], Array]) -> Variant:
    noun, sign = ("gains", -1) if settings.gains else ("costs", 1)
    text = f"the update uses {noun} that are {how}"
    return Variant("costs-changed", text, lambda s: s.play(sign * change(sign * s.costs)))


def _left_out(name: str, index: int) -> Variant:
    text = f"the {name} expert is never updated"
    return _only(f"{name}-expert", text, lambda s: s.expert != s.expert[index])


def _without_last(shares: Array, scene: Scene) -> Array:
    return normalised(shares * (scene.expert < scene.n - 1))


def _inputs(settings: Algorithm) -> Iterator[Variant]:
    if settings.prior:
        text = "the prior is ignored: the experts start alike"
        yield _everywhere("prior", text, lambda shares, _: normalised(shares / shares[0]))
    yield from (_left_out("last", -1), _left_out("first", 0))
    yield _everywhere("last-expert", "the last expert is left out", _without_last)
    changes: tuple[tuple[str, Callable[[Array], Array]], ...] = (
        ("truncated to integers", np.trunc),
        ("rounded to integers", np.round),
        ("rounded to integers", lambda values: np.floor(values + 1 / 2)),
        ("rounded to single precision", lambda values: values.astype(np.float32).astype(float)),
        ("taken as all or nothing", np.sign),
        ("stripped of their sign", np.abs),
        ("clipped at 0, so that a negative one counts as none", lambda values: values.clip(0)),
        ("squared", np.square),
    )
    yield from (_changed(settings, how, change) for how, change in changes)
    for digits in range(1, 10):
        yield _changed(settings, f"rounded to {digits} decimals", methodcaller("round", digits))


def thresholds(first: Scene) -> Iterator[VariantFamily]:
    """Mistakes that have a number to them. `first` is the case that the report shows."""
    settings = first.settings

    def pruned(depth: float) -> Variant:
        def prune(logs: Array) -> Array:
            return np.where(logs.max() - logs < depth * (1 - 1e-9), logs, -np.inf)

        text = f"an expert who falls {depth:,.4g} nats behind is given up, and never returns"
        return Variant("pruned", text, lambda s: s.amended(prune))

    def dropped(least: float) -> Variant:
        how = f"taken as 0 below about {least:g}"
        return _changed(settings, how, lambda values: values * (abs(values) >= least))

    def capped(cap: float) -> Variant:
        return _changed(settings, f"capped at {cap:.9g}", lambda values: values.clip(-cap, cap))

    yield VariantFamily(pruned, 1, 1, (first.truth.depths()[: first.days + 1].max(),))
    if not settings.takes_advice:
        yield VariantFamily(dropped, 1, 1, tuple(10.0**-digits for digits in range(1, 10)))
        yield VariantFamily(capped, 1e-3, 1)


def _uniform(shares: Array, scene: Scene) -> Array:
    return np.full(shares.shape, 1 / scene.n)


def _heaviest(shares: Array, scene: Scene) -> Array:
    return np.asarray(scene.expert == np.argmax(shares.round(12), axis=1)[:, None], float)


def _last_heaviest(shares: Array, scene: Scene) -> Array:
    return _heaviest(shares[:, ::-1], scene)[:, ::-1]


def _saying_up(text: str, lead: Reshape) -> Variant:
    """`lead` takes the weight that says 1. Its sign decides the vote."""

    def acting(shares: Array, scene: Scene) -> Array:
        return np.asarray(lead(_raw_ups(shares, scene), scene) * (2 * scene.told - 1))

    return Variant("threshold", text, acting=acting)


def _raw(_: Array, scene: Scene) -> Array:
    return np.asarray(np.exp(scene.log_weights(scene.logs())))


def _raw_ups(shares: Array, scene: Scene) -> Array:
    return np.asarray((_raw(shares, scene)[:-1] * scene.told).sum(axis=1, keepdims=True))


def _votes() -> Iterator[Variant]:
    yield Variant("head-count", "the vote counts heads, not weights", acting=_uniform)
    for reshape in (_heaviest, _last_heaviest):
        yield Variant("heaviest", "the vote follows the heaviest expert alone", acting=reshape)
    yield Variant("last-expert", "the last expert has no vote", acting=_without_last)
    text = "the weight that says 1 is compared with {}, not with half of the total weight"
    anyone = f"the vote is 1 whenever any expert with weight says 1: {text.format(0)}"
    yield _saying_up(anyone, lambda ups, _: 2.0 * (ups > 0) - 1)
    yield _saying_up(text.format("n/2"), lambda ups, s: ups - s.n / 2)
    yield _saying_up(text.format("½"), lambda ups, _: ups - 1 / 2)
    yield Variant("inverted", "the vote goes to the lighter side", acting=lambda shares, _: -shares)


def _blends() -> Iterator[Variant]:
    text = "day one is not normalised: its blend is the sum of the forecasts, not their mean"
    yield Variant("day-one", text, acting=_ones_at_first, scoring=_ones_at_first)
    text = "the blend is not divided by the total weight"
    yield Variant("unnormalised", text, acting=_raw, scoring=_raw)
    text = "the blend is the plain mean of the forecasts, whatever the weights"
    yield Variant("plain-mean", text, acting=_uniform, scoring=_uniform)
    for reshape in (_heaviest, _last_heaviest):
        text = "the prediction is the heaviest expert's forecast, not the weighted mean"
        yield Variant("heaviest", text, acting=reshape, scoring=reshape)


def _stopping(stops: Array) -> Array:
    """Each expert in turn is taken with its own chance, and the last if none was."""
    stops = np.column_stack([stops[:, :-1], np.ones(len(stops))]).clip(0, 1)
    reached = np.cumprod(np.column_stack([np.ones(len(stops)), 1 - stops[:, :-1]]), axis=1)
    return np.asarray(stops * reached)


def _truncated(shares: Array, scene: Scene) -> Array:
    shares = normalised(np.floor(_raw(shares, scene)))[:-1]
    stranded = np.isnan(shares[:, :1])  # with no weight left, code falls back on one expert
    return np.where(stranded, scene.chosen[stranded.argmax()], shares) if stranded.any() else shares


def _samplers() -> Iterator[Variant]:
    for reshape in (_heaviest, _last_heaviest):
        yield Variant("heaviest", "the heaviest expert is always chosen", acting=reshape)
    text = "a fresh random number is drawn for each expert; draw one, and walk the running sum"
    yield Variant("fresh-random", text, acting=lambda shares, _: _stopping(shares.cumsum(axis=1)))
    yield Variant("fresh-random", text, acting=lambda shares, _: _stopping(shares))
    yield Variant("uniform-draw", "the draw is uniform, whatever the weights", acting=_uniform)
    yield Variant("never-last", "the last expert is never drawn", acting=_without_last)
    yield Variant("truncated", "the weights are truncated to integers to draw", acting=_truncated)
