"""Known mistakes: in the order of the steps, the factor, the rate, the inputs and the choice.

Each is a function of a scene `s`. Where answers cannot tell two apart, the likelier comes first.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from proofs.conformance.diagnosis.fitting import ACTED_ON, SCORED, SHOWN, Variant
from proofs.conformance.diagnosis.scenes import Scene, normalised
from proofs.conformance.suite.plan import flags_for
from proofs.conformance.suite.rates import Array, Motion, log_factors, rate_name
from proofs.conformance.suite.truth import shares_of_logs
from reference.algorithm import Algorithm

_NEAR_ONE = (0.8, 0.9, 0.95, 1.05, 1.1, 1.25)
_RATES: tuple[float, ...] = (0.5, 0.1, 0.01, 0.05, 0.2, 0.25, 0.3, 1)
_DIGITS = range(1, 10)


def slips(scenes: Sequence[Scene], days: list[int]) -> Iterator[Variant]:
    """Something may have happened on one of these days."""
    settings = scenes[0].settings
    yield from _timing(settings)
    if rate_name(settings):
        yield from (*_other_factors(settings), *_updates(settings), *_rates(scenes))
    elif settings.votes:
        text = "a wrong expert is kept, as with β = {x:.6g}"
        kept = Variant("keeps-wrong", text, lambda s, x: s.play(rate=1 - x))
        yield kept._replace(usual=[1 - rate for rate in _RATES[:-1]], span=(1e-6, 1))
    for name in sorted(settings.numbers().keys() - {rate_name(settings)}):
        yield from _parameter(settings, name)
    yield from _inputs(settings)
    for day in days:
        yield from _on_the_day(day)


def _only(cause: str, text: str, counts: Callable[[Scene], Array | bool]) -> Variant:
    """Only some of the costs reach the update."""
    return Variant(cause, text, lambda s: s.play(s.costs * counts(s)))


def _late(s: Scene) -> Array:
    return np.vstack([s.shares[1:], s.shares[-1]])


def _without_last_day(s: Scene) -> Any:
    counts = s.day < s.horizon
    model = s.model(s.play(s.costs * counts))
    return model._replace(scored=model.scored * counts[:, 0])


def _without_even_days(counts: Callable[..., Array], s: Scene) -> Array:
    kept = counts(s.costs, axis=1) > 0
    return np.asarray(s.play(s.costs[kept])[np.cumsum([0, *kept])])


def _stale(s: Scene) -> Array:
    return s.shares[np.maximum.accumulate([0, *s.day[:, 0] * s.costs.any(axis=1)])]


def _timing(settings: Algorithm) -> Iterator[Variant]:
    text = "the shares never move: the update is not applied, or every expert is penalised alike"
    yield _only("no-update", text, lambda _: False)
    yield Variant("late-score", "the day's cost is scored after the update", _late, (SCORED,))
    text = "the vote or choice uses the weights after that day's update; it must come first"
    yield Variant("late-choice", text, _late, (ACTED_ON,))
    text = "each row holds the weights after the day's update, not those that the day began with"
    yield Variant("late-rows", text, _late, (SHOWN,))
    text = "the update comes first: the day is played with weights that have already seen it"
    yield Variant("late-choice", text, _late)
    yield Variant("late-choice", text, _late, (ACTED_ON, SCORED))
    text = "each update takes effect a day late"
    yield Variant("delayed", text, lambda s: np.vstack([s.shares[0], s.shares[:-1]]))
    text = "only the chosen expert is updated; every expert must be"
    yield _only("only-chosen", text, lambda s: s.chosen)
    if not settings.votes:  # for a vote that is no mistake, but the lazy variant
        text = "the weights change only on the algorithm's own mistakes; they must change every day"
        yield _only("own-mistakes", text, lambda s: s.erred[:, None])
    yield Variant("last-day", "the last day is skipped", _without_last_day)
    yield _only("last-day", "the last day is skipped by the update", lambda s: s.day < s.horizon)
    yield _only("first-day", "the first day's update is skipped", lambda s: s.day > 1)
    if not (settings.is_product or settings.takes_advice):  # such days change no product
        text = "a day on which every expert has {} is skipped, but here such a day counts"
        for what, counts in (("no cost", np.any), ("the same cost", np.ptp)):
            yield Variant("even-day", text.format(what), partial(_without_even_days, counts))
        yield Variant("even-day", "the shares are not renewed after a day without costs", _stale)
    text = "the expected cost is the mean over the days; it must be their sum"
    yield Variant("mean", text, lambda s: s.shares / s.horizon, (SCORED,))
    if settings.gains:
        text = "the expected gain is given; the expected cost is minus that"
        yield Variant("gain-for-cost", text, lambda s: -s.shares, (SCORED,))


def _afresh(starts: range, s: Scene) -> Array:
    days = [day for day in starts if day <= s.days]
    if not s.multiplies:
        parts = [s.play(costs) for costs in np.split(s.costs, days)]
        return np.vstack([*(part[:-1] for part in parts), parts[-1][-1]])
    logs, fresh = s.log_weights(s.logs()), np.zeros(s.days + 1, int)
    fresh[days] = days
    return shares_of_logs(s.start + logs - logs[np.maximum.accumulate(fresh)])


def _on_the_day(day: int) -> Iterator[Variant]:
    text = f"the horizon is hard-coded: updates stop after day {day:,} (--days pins it)"
    yield _only("horizon", text, lambda s: s.day <= day)
    yield _only("lost-update", f"the update of day {day:,} is lost", lambda s: s.day != day)
    text = f"the weights start afresh after day {day:,}"
    yield Variant("reset", text, partial(_afresh, range(day, day + 1)))
    text = f"the weights start afresh every {day:,} days"
    yield Variant("reset", text, lambda s: _afresh(range(day, s.days + 1, day), s))


def _by_formula(logs: Callable[[Array, float], Array], s: Scene) -> Array:
    return s.with_factors(logs(s.costs, s.rate))


def _other_factors(settings: Algorithm) -> Iterator[Variant]:
    cost = "" if settings.takes_advice else "·cost"
    linear, exponential = f"1 − η{cost}", f"exp(−η{cost})"
    if settings.gains:
        linear, exponential = "1 + η·gain", "exp(η·gain)"
    formulas: list[tuple[str, str, Callable[[Array, float], Array]]] = [
        ("linear", "β = " * settings.votes + linear, lambda c, eta: np.log1p(-eta * c)),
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
    own = np.nan if Motion.of(settings) is Motion.OTHER else log_factors(settings, trial, 0.2)
    for right_cause, right, right_logs in formulas:
        for cause, formula, logs in formulas if np.allclose(right_logs(trial, 0.2), own) else ():
            text = f"{openings.get((cause, right_cause), '')}the factor is {formula}, not {right}"
            yield Variant(cause, text, partial(_by_formula, logs))


def _subtracting(s: Scene) -> Array:
    weights = 1 - s.rate * s.totals
    return normalised(np.where(weights > 1e-9, weights, np.nan))


def _whole(logs: Array) -> Array:
    return np.asarray(np.log(np.floor(np.exp(logs) * (1 + 1e-12))))


def _updates(settings: Algorithm) -> Iterator[Variant]:
    def factors(cause: str, text: str, logs: Callable[[Scene], Array]) -> Variant:
        return Variant(cause, text, lambda s: s.with_factors(logs(s)))

    sign = -1 if settings.gains else 1
    text = "β and η are mixed up: 1 − η, which is β, stands where η should"
    yield Variant("beta-for-eta", text, lambda s: s.play(rate=1 - s.rate))
    yield factors("beta-for-eta", text, lambda s: s.costs * np.log(s.rate))
    text = "the sign is flipped, or the cost inverted: the worse experts gain weight"
    yield Variant("sign", text, lambda s: s.play(-s.costs))
    yield Variant("sign", text, lambda s: s.play(sign - s.costs))
    yield factors("sign", text, lambda s: -s.logs())
    if not settings.takes_advice:  # where it is the same as 1/(1 + η)
        text = "the factor rewards 1 − cost, where it should penalise the cost"
        yield Variant("reward", text, lambda s: s.play(s.costs - sign))
    yield Variant("additive", "the update subtracts, where it should multiply", _subtracting)
    text = "only the latest day counts: the factors do not accumulate"
    yield factors("memoryless", text, lambda s: np.diff(s.logs(), axis=0, prepend=0))
    text = "each update uses the cost so far, not the day's cost"
    yield Variant("cumulative", text, lambda s: s.play(s.totals[1:]))
    text = "the weights come out squared, as when each update is applied twice"
    yield factors("twice", text, lambda s: 2 * s.logs())
    text = "a penalised weight drops to 0, as it does when weights are stored as integers"
    yield Variant("integers", text, lambda s: s.amended(_whole))
    text = "the rate is rounded to single precision; use doubles"
    yield Variant("single-precision", text, lambda s: s.play(rate=float(np.float32(s.rate))))


def _tuned(factor: int, cap: float, s: Scene) -> float:
    return min(cap, math.sqrt(factor * math.log(s.n) / s.horizon))


def _rates(scenes: Sequence[Scene]) -> Iterator[Variant]:
    def at(how: str, rate: Callable[..., float], *usual: float, span: Any = None) -> Variant:
        text = f"the rate is {how}"
        return Variant("rate", text, lambda s, *x: s.play(rate=rate(s, *x)), usual=usual, span=span)

    def as_given(rate: float) -> float:
        """β for η, or η for β, in a vote."""
        return 1 - rate if settings.votes else rate

    settings, own, wide = scenes[0].settings, scenes[0].rate, (1e-3, 1000)
    for factor, times in ((1, ""), (2, "2 "), (8, "8 ")):
        text = f"overwritten with √({times}ln n / T)"
        yield at(text, partial(_tuned, factor, math.inf))
        yield at(f"{text}, or ½ if that is less", partial(_tuned, factor, 1 / 2))
    if len({scene.n for scene in scenes}) > 1:
        text = "overwritten with √({x:.6g} ln n) (--n and --eta pin it)"
        yield at(text, lambda s, x: math.sqrt(x * math.log(s.n)), 1, 2, 4, 8, span=wide)
        yield at("divided by n", lambda s: s.rate / s.n)
    symbol, factors = "β" if settings.votes else "η", (2, 0.5, math.log(2), *_NEAR_ONE)
    text = f"ignored: it is always {symbol} = {{x:.6g}} (--{rate_name(settings)} pins it)"
    rates, is_alone = _RATES, len({scene.rate for scene in scenes}) == 1
    if is_alone:  # one rate does not show what is done to it
        text = f"about {symbol} = {{x:.6g}}, where it should be {as_given(own):.6g}"
        rates = (*rates, *(factor * own for factor in factors))
    span = (1e-6, 1 if settings.votes else 1000)
    yield at(text, lambda _, x: as_given(x), *map(as_given, rates), span=span)
    if not is_alone:
        yield at("{x:.9g} times what it should be", lambda s, x: x * s.rate, *factors, span=wide)
        yield at("clamped to {x:.6g}", lambda s, x: min(s.rate, x), 1 / 2, 1, span=wide)
        yield at("raised to at least {x:.6g}", lambda s, x: max(s.rate, x), span=(1e-9, 1))
        yield at("rounded to {x} decimals", lambda s, x: round(s.rate, x), *_DIGITS)


def _parameter(settings: Algorithm, name: str) -> Iterator[Variant]:
    def fixed(s: Scene, x: float) -> Array:
        return s.under(s.settings.but(**{name: x})).play()

    def scaled(s: Scene, x: float) -> Array:
        return fixed(s, x * getattr(s.settings, name))

    pin = " ".join(flags_for(type(settings), {name: "{x:.12g}"}))
    text = f"{name} is always {{x:.6g}}, whatever the case says ({pin} pins it)"
    span = (1e-9, float(settings.numbers()[name].highest or 1000))
    yield Variant("parameter", text, fixed, usual=_RATES, span=span)
    text = f"{name} is {{x:.6g}} times what it should be"
    yield Variant("parameter", text, scaled, usual=(2, 0.5), span=(1e-3, 1000))


def without_last(s: Scene) -> Array:
    return normalised(s.shares * (s.expert < s.n - 1))


def _inputs(settings: Algorithm) -> Iterator[Variant]:
    noun, sign = ("gains", -1) if settings.gains else ("costs", 1)

    def changed(how: str, change: Callable[..., Array], **number: Any) -> Variant:
        def shares(s: Scene, *x: float) -> Array:
            return s.play(sign * change(sign * s.costs, *x))

        return Variant("costs-changed", f"the update uses {noun} that are {how}", shares, **number)

    if settings.prior:
        text = "the prior is ignored: the experts start alike"
        yield Variant("prior", text, lambda s: normalised(s.shares / s.shares[0]))
    yield _only("last-expert", "the last expert is never updated", lambda s: s.expert < s.n - 1)
    yield _only("first-expert", "the first expert is never updated", lambda s: s.expert > 0)
    yield Variant("last-expert", "the last expert is left out", without_last)
    text = "the update gives each expert the cost of another"
    yield Variant("wrong-expert", text, lambda s: s.play(s.costs[:, ::-1]))
    yield Variant("wrong-expert", text, lambda s, x: s.play(np.roll(s.costs, x, 1)), usual=(1, -1))
    if settings.takes_advice:
        return
    yield changed("truncated to integers", np.trunc)
    yield changed("rounded to integers", np.round)
    yield changed("rounded to integers", lambda c: np.floor(c + 1 / 2))
    yield changed("rounded to single precision", lambda c: c.astype(np.float32).astype(float))
    yield changed("taken as all or nothing", np.sign)
    yield changed("stripped of their sign", np.abs)
    yield changed("clipped at 0, so that a negative one counts as none", lambda c: c.clip(0))
    yield changed("squared", np.square)
    yield changed("rounded to {x} decimals", np.round, usual=_DIGITS)
    small = [10.0**-digits for digits in _DIGITS]
    yield changed("taken as 0 below about {x:g}", lambda c, x: c * (abs(c) >= x), usual=small)
    yield changed("capped at {x:.9g}", lambda c, x: c.clip(-x, x), span=(1e-3, 1))
