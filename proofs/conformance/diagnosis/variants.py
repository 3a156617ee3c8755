"""Known departures from the algorithms, as float models that answers can be fitted to."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from proofs.conformance.adapters.answers import Answer, shares_of_logs
from proofs.conformance.suite.plan import Array, log_factors, rate_of
from proofs.conformance.suite.truth import Truth
from reference.settings import Settings


class Scene:
    """One case, with the answer that was given to it."""

    def __init__(self, truth: Truth, answer: Answer) -> None:
        self.truth, self.answer, self.settings = truth, answer, truth.case.settings
        self.costs, self.rate = truth.costs, rate_of(self.settings)
        self.days, self.n = self.costs.shape
        self.day = np.arange(1, self.days + 1)[:, None]
        self.expert = np.arange(self.n)

    def logs(self, costs: Array | None = None, rate: Array | float | None = None) -> Array:
        """The logarithms of the right rule's factors, but for other costs or at another rate."""
        costs = self.costs if costs is None else costs
        return log_factors(self.settings, costs, self.rate if rate is None else rate)

    def only(self, where: Array) -> Array:
        return np.where(where, self.logs(), 0)

    @property
    def chosen(self) -> Array:
        return np.asarray(self.answer.values["choices"][:, None] == self.expert)

    @property
    def erred(self) -> Array:
        if "choices" in self.answer.values:
            return np.asarray((self.costs * self.chosen).any(axis=1, keepdims=True))
        if "predictions" in self.answer.values:
            return np.asarray(self.answer.values["predictions"] != self.truth.case.outcomes)[
                :, None
            ]
        raise KeyError("predictions")


class Model(NamedTuple):
    """Shares for each day, where NaN means that anything may come of them."""

    shown: Array
    acting: Array  # for the vote or the draw
    daily_costs: Array


Reshape = Callable[[Array, Scene], Array]


def _same(shares: Array, _: Scene) -> Array:
    return shares


@dataclass(frozen=True)
class Variant:
    cause: str
    text: str
    factors: Callable[[Scene], Array] = Scene.logs  # logarithms; may raise KeyError
    shown: Reshape = _same
    acting: Reshape = _same
    scoring: Reshape = _same

    def model(self, scene: Scene) -> Model:
        shares = shares_of_logs(scene.truth.log_weights(self.factors(scene)))
        daily_costs = (self.scoring(shares, scene)[: scene.days] * scene.costs).sum(axis=1)
        return Model(
            self.shown(shares, scene), self.acting(shares, scene)[: scene.days], daily_costs
        )


def _everywhere(cause: str, text: str, reshape: Reshape) -> Variant:
    return Variant(cause, text, shown=reshape, acting=reshape, scoring=reshape)


def _late(shares: Array, _: Scene) -> Array:
    return np.vstack([shares[1:], shares[-1:]])


def _early(shares: Array, _: Scene) -> Array:
    return np.vstack([shares[:1], shares[:-1]])


def _uniform(shares: Array, scene: Scene) -> Array:
    return np.full(shares.shape, 1 / scene.n)


def _heaviest(shares: Array, scene: Scene) -> Array:
    return np.asarray(np.eye(scene.n)[np.argmax(shares.round(12), axis=1)])


def _last_heaviest(shares: Array, scene: Scene) -> Array:
    return _heaviest(shares[:, ::-1], scene)[:, ::-1]


def _without_last(shares: Array, scene: Scene) -> Array:
    return shares_of_logs(np.log(shares * (scene.expert < scene.n - 1)))


def _without_prior(_: Array, scene: Scene) -> Array:
    logs = scene.truth.log_weights()
    return shares_of_logs(logs - logs[0])


def _stopping(stops: Array) -> Array:
    """Each expert in turn is taken with its own chance, and the last if none was."""
    stops = np.column_stack([stops[:, :-1], np.ones(len(stops))]).clip(0, 1)
    reached = np.cumprod(np.column_stack([np.ones(len(stops)), 1 - stops[:, :-1]]), axis=1)
    return np.asarray(stops * reached)


def _truncated(_: Array, scene: Scene) -> Array:
    return shares_of_logs(np.log(np.floor(np.exp(scene.truth.log_weights()))))


def _integer_storage(scene: Scene) -> Array:
    weights = [np.ones(scene.n)]
    for factors in np.exp(scene.logs()):
        weights.append(np.floor(weights[-1] * factors))
    steps = np.diff(np.log(weights), axis=0)
    return np.where(np.isnan(steps), 0, steps)


def _additive(scene: Scene) -> Array:
    weights = 1 - scene.rate * np.cumsum(np.vstack([np.zeros(scene.n), scene.costs]), axis=0)
    return np.diff(np.log(np.where(weights > 1e-9, weights, np.nan)), axis=0)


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
    yield Variant("day-one", text, scoring=lambda shares, s: np.vstack([np.ones(s.n), shares[1:]]))
    text = "only the chosen expert is updated; every expert must be"
    yield Variant("only-chosen", text, lambda s: s.only(s.chosen))
    text = "the weights change only on the algorithm's own mistakes; they must change every day"
    yield Variant("own-mistakes", text, lambda s: s.only(s.erred))
    text = "the last day is skipped"
    yield Variant(
        "last-day",
        text,
        lambda s: s.only(s.day < s.days),
        scoring=lambda shares, s: shares[:-1] * (s.day < s.days),
    )
    yield Variant("last-day", f"{text} by the update", lambda s: s.only(s.day < s.days))
    yield Variant("first-day", "the first day's update is skipped", lambda s: s.only(s.day > 1))


def _rules(settings: Settings) -> Iterator[Variant]:
    hedge, sign = settings.algorithm == "hedge", -1 if settings.gains else 1
    term = "+ η·gain" if settings.gains else "− η" if settings.takes_advice else "− η·cost"
    linear, exponential = f"1 {term}", f"exp({term.replace('+ ', '').replace('− ', '−')})"
    right = exponential if hedge else "β = 1 − η" if settings.votes else linear
    if hedge:
        text = f"this is the linear rule, not Hedge: the factor is {linear}, not {right}"
        yield Variant("linear", text, lambda s: np.log(1 - s.rate * s.costs))
    else:
        text = f"this is Hedge, not the linear rule: the factor is {exponential}, not {right}"
        yield Variant("exponential", text, lambda s: -s.rate * s.costs)
    others: tuple[tuple[str, str, Callable[[Scene], Array]], ...] = (
        ("divide", "1/(1 + η·cost)", lambda s: -np.log(1 + s.rate * s.costs)),
        ("divide", "(1 + η) to the power −cost", lambda s: -s.costs * np.log(1 + s.rate)),
        ("power", "(1 − η) to the power of the cost", lambda s: s.costs * np.log(1 - s.rate)),
    )
    for cause, formula, factors in others:
        formula = "1/(1 + η)" if settings.takes_advice else formula
        yield Variant(cause, f"the factor is {formula}, not {right}", factors)
    text = "β and η are mixed up: 1 − η, which is β, stands where η should"
    yield Variant("beta-for-eta", text, lambda s: s.logs(rate=1 - s.rate))
    yield Variant("beta-for-eta", text, lambda s: s.costs * np.log(s.rate))
    text = "the sign is flipped, or the cost inverted: the worse experts gain weight"
    yield Variant("sign", text, lambda s: s.logs(-s.costs))
    yield Variant("sign", text, lambda s: s.logs(sign - s.costs))
    yield Variant("sign", text, lambda s: -s.logs())
    if not settings.takes_advice:  # where it is the same as 1/(1 + η)
        text = "the factor rewards 1 − cost, where it should penalise the cost"
        yield Variant("reward", text, lambda s: s.logs(s.costs - sign))
    yield Variant("additive", "the update subtracts, where it should multiply", _additive)
    text = "only the latest day counts: the factors do not accumulate"
    yield Variant("memoryless", text, lambda s: np.diff(s.logs(), axis=0, prepend=0))
    text = "each update uses the cost so far, not the day's cost"
    yield Variant("cumulative", text, lambda s: s.logs(np.cumsum(s.costs, axis=0)))
    yield Variant("twice", "each update is applied twice", lambda s: 2 * s.logs())


def _inputs(settings: Settings) -> Iterator[Variant]:
    if settings.prior:
        yield _everywhere("prior", "the prior is ignored: the experts start alike", _without_prior)
    for name, index in (("last", -1), ("first", 0)):
        yield Variant(
            f"{name}-expert",
            f"the {name} expert is never updated",
            lambda s, index=index: s.only(s.expert != s.expert[index]),  # type: ignore[misc]
        )
    yield _everywhere("last-expert", "the last expert is left out", _without_last)
    changes: tuple[tuple[str, Callable[[Array], Array]], ...] = (
        ("truncated to integers", np.trunc),
        ("rounded to integers", np.round),
        ("rounded to integers", lambda costs: np.floor(costs + 1 / 2)),
        ("taken as all or nothing", np.sign),
        ("stripped of their sign", np.abs),
        ("cut off at 0", lambda costs: costs.clip(0)),
        ("squared", np.square),
    )
    for text, change in changes:
        yield Variant(
            "costs-changed",
            f"the update uses costs that are {text}",
            lambda s, change=change: s.logs(change(s.costs)),  # type: ignore[misc]
        )


def _scores(settings: Settings) -> Iterator[Variant]:
    text = "the expected cost is the mean over the days; it must be their sum"
    yield Variant("mean", text, scoring=lambda shares, s: shares / s.days)
    if settings.gains:
        text = "the expected gain is given; the expected cost is minus that"
        yield Variant("gain-for-cost", text, scoring=lambda shares, _: -shares)


def _votes() -> Iterator[Variant]:
    yield Variant("head-count", "the vote counts heads, not weights", acting=_uniform)
    for reshape in (_heaviest, _last_heaviest):
        yield Variant("heaviest", "the vote follows the heaviest expert alone", acting=reshape)
    yield Variant("last-expert", "the last expert has no vote", acting=_without_last)


def _samplers() -> Iterator[Variant]:
    for reshape in (_heaviest, _last_heaviest):
        yield Variant("heaviest", "the heaviest expert is always chosen", acting=reshape)
    text = "a fresh random number is drawn for each expert; draw one, and walk the running sum"
    yield Variant("fresh-random", text, acting=lambda shares, _: _stopping(shares.cumsum(axis=1)))
    yield Variant("fresh-random", text, acting=lambda shares, _: _stopping(shares))
    yield Variant("uniform-draw", "the draw is uniform, whatever the weights", acting=_uniform)
    yield Variant("never-last", "the last expert is never drawn", acting=_without_last)
    yield Variant("truncated", "the weights are truncated to integers to draw", acting=_truncated)


def named_variants(settings: Settings) -> Iterator[Variant]:
    """Where answers cannot tell two apart, the likelier comes first."""
    yield from _votes() if settings.votes else _samplers()
    text = "the shares never move: the update is not applied, or every expert is penalised alike"
    yield Variant("no-update", text, lambda s: np.zeros(s.costs.shape))
    yield from _timing()
    if settings.algorithm != "halving":
        yield from _rules(settings)
        text = "a penalised weight drops to 0, as it does when weights are stored as integers"
        yield Variant("integers", text, _integer_storage)
    yield from _inputs(settings)
    yield from _scores(settings)


def rate_variants(settings: Settings, seen: tuple[float, float] | None) -> Iterator[Variant]:
    """`seen` is a rate that one case asked for, and the rate that its answer showed."""

    def at(text: str, rate: Callable[[Scene], Array | float], cause: str = "rate") -> Variant:
        return Variant(cause, text, lambda s: s.logs(rate=rate(s)))

    def fixed(rate: float) -> Variant:
        name = f"β = {1 - rate:.6g}" if settings.votes else f"η = {rate:.6g}"
        if settings.algorithm == "halving":
            return at(f"a wrong expert is kept, as with {name}", lambda _: rate, "keeps-wrong")
        flag = "--beta" if settings.votes else "--eta"
        return at(f"the rate is ignored: it is always {name} ({flag} pins it)", lambda _: rate)

    def times(factor: float) -> Variant:
        return at(f"the rate is {factor:.6g} times what it should be", lambda s: factor * s.rate)

    def clamped(cap: float) -> Variant:
        return at(f"the rate is clamped to {cap:.6g}", lambda s: min(s.rate, cap))

    def tuned(text: str, factor: int, cap: float) -> Variant:
        return at(
            f"the rate is overwritten with √({text}ln n / T)",
            lambda s: min(cap, math.sqrt(factor * math.log(s.n) / s.days)),
        )

    yield from map(fixed, [seen[1]] if seen else [0.5, 0.1, 0.01, 0.05, 0.2, 0.25, 0.3, 1])
    if settings.algorithm == "halving":
        return
    yield from map(times, [seen[1] / seen[0]] if seen else [2, 0.5, math.log(2)])
    for cap in (math.inf, 1 / 2):
        yield from (tuned("", 1, cap), tuned("2 ", 2, cap), tuned("8 ", 8, cap))
    yield at("the rate decays as η/√t", lambda s: s.rate / np.sqrt(s.day))
    yield at("the rate decays as η/t", lambda s: s.rate / s.day)
    yield at("the rate is divided by n", lambda s: s.rate / s.n)
    yield from map(clamped, [seen[1]] if seen and seen[1] < seen[0] else [])
    yield from map(clamped, [1 / 2, 1])


def frozen_after(horizon: int) -> Variant:
    text = f"the horizon is hard-coded: updates stop after day {horizon:,} (--days pins it)"
    return Variant("horizon", text, lambda s: s.only(s.day <= horizon))


def mixed(share: float) -> Variant:
    text = f"the shares are mixed with {share:.6g} of the uniform distribution"
    return _everywhere("mixed", text, lambda shares, s: (1 - share) * shares + share / s.n)


RIGHT = Variant("right", "")
