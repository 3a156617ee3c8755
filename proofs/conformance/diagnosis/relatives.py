"""Other algorithms that people run, with the command or the rule file that checks each."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, product
from typing import Any

import numpy as np

from proofs.conformance.adapters.answers import ROWS
from proofs.conformance.diagnosis.fitting import RULE_FILE, Variant
from proofs.conformance.diagnosis.scenes import Model, Scene, normalised
from proofs.conformance.findings import shown
from proofs.conformance.suite.rates import Array
from proofs.conformance.suite.truth import shares_of_logs
from reference.algorithm import EXPECTED_COST, Algorithm
from reference.algorithms.anytime import AnytimeRule
from reference.algorithms.hedge import HedgeRule
from reference.algorithms.share import ShareRule
from reference.feedback import COSTS, FORECASTS, LOSSES

NOT_COVERED = "Feedback on the chosen expert alone (a bandit) is not yet covered"
_PARTS = (1e-15, 1)
_USUAL_PARTS = (0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001)


def relatives(scenes: Sequence[Scene], days: list[int]) -> Iterator[Variant]:
    """The first scene is the failure, and something may have happened on one of these days."""
    first, settings = scenes[0], scenes[0].settings
    has_updates = any(s.rows is not None and len(s.rows) > 1 for s in scenes)  # or any row fits
    if first.rows is not None and np.ptp(first.rows[0]) and has_updates:
        yield _own_prior(settings, normalised(first.rows[0]))
    if settings.feedback is COSTS:
        yield from (*_hedges(settings), *_schedules(settings, days))
    if settings.feedback is FORECASTS:
        yield from _other_losses()
    if settings.scored == EXPECTED_COST:
        yield from _bandits()
    if settings.numbers():
        yield from (*_sharing(first), *_amendments(first))


def _own_prior(settings: Algorithm, start: Array) -> Variant:
    def shares(s: Scene) -> Array:
        return normalised(s.shares * s.given(*ROWS)[0] / s.shares[0])

    prior = ",".join(f"{share:.12g}" for share in start) if len(start) <= 8 else "P,P,…"
    flags = (settings.name, "--prior", prior) * ("prior" in settings.parameters)
    text = f"the experts start from a prior, here {shown(start)}"
    return Variant("own-prior", text, shares, checked_as=flags)


def _hedge(s: Scene) -> Scene:
    return s.under(HedgeRule(n=s.n, prior=s.settings.prior, eta=s.rate))


def _hedges(settings: Algorithm) -> Iterator[Variant]:
    if not settings.is_product:  # where it is a matter of the factor
        text = "this is plain Hedge, at a fixed rate and with nothing added"
        yield Variant("hedge", text, lambda s: _hedge(s).play(), checked_as=(HedgeRule.name,))
    if isinstance(settings, ShareRule):
        text = "α and 1 − α are mixed up"
        yield Variant("share-swapped", text, lambda s: _pooled(_hedge(s), 1 - _alpha(s)))
        return
    yield Variant(
        "share",
        "this is fixed share, with α = {x:.6g}",
        lambda s, x: _pooled(_hedge(s), x),
        usual=_USUAL_PARTS,
        span=_PARTS,
        checked_as=(ShareRule.name, "--alpha", "{x}"),
    )


def _falling(clock: Callable[[Array], Array], s: Scene, eta: float | None = None) -> Array:
    """Anytime Hedge, for which day t is this day of its own."""
    days = clock(np.arange(1, s.days + 2)[:, None]).clip(1)
    return shares_of_logs(s.start - (s.rate if eta is None else eta) / np.sqrt(days) * s.totals)


def _tuned_falling(factor: float, s: Scene) -> Array:
    return _falling(np.asarray, s, math.sqrt(factor * math.log(s.n)))


def _counting(last: int) -> Iterator[Variant]:
    text = f"the t in the rate η/√t stops counting at {last:,}"
    yield Variant("day-counter", text, partial(_falling, lambda t: t.clip(max=last)))
    text = f"the t in the rate η/√t starts again after {last:,} days"
    for first in (0, 1):
        wrapped = partial(lambda first, t: (t - first) % last + first, first)
        yield Variant("day-counter", text, partial(_falling, wrapped))


def _schedules(settings: Algorithm, days: list[int]) -> Iterator[Variant]:
    def at(cause: str, rate: str, shares: Any, *pins: str, then: str = "", **x: Any) -> Variant:
        text = f"this is anytime Hedge, which applies the rate {rate} to each expert's total cost"
        command = () if is_anytime else (AnytimeRule.name, *pins)
        return Variant(cause, text + then, shares, checked_as=command, **x)

    is_anytime = isinstance(settings, AnytimeRule)
    for rate, shift in (("η/√(t − 1)", -1), ("η/√(t + 1)", 1)):
        shifted = partial(_falling, partial(np.add, shift))
        yield at("anytime-off-by-one", rate, shifted, then=", but a day off: day t must use η/√t")
    if is_anytime:
        yield from (variant for day in days for variant in _counting(day))
        return
    on_time, n = partial(_falling, np.asarray), max(2, settings.n)
    yield at("anytime", "η/√t", on_time)
    yield at("anytime", "{x:.6g}/√t", on_time, "--eta", "{x}", usual=(1,), span=(1e-3, 1000))
    for factor in (0.5, 1, 2, 4, 8):
        pins = ("--n", str(n), "--eta", repr(math.sqrt(factor * math.log(n))))
        yield at("anytime", f"√({factor} ln n / t)", partial(_tuned_falling, factor), *pins)


def _log_shares(logs: Array) -> Array:
    return np.asarray(logs - np.logaddexp.reduce(logs))


def _mixed(shares: Array, alpha: float) -> Array:
    return np.asarray((1 - alpha) * shares + alpha / shares.shape[-1])


def _by_loss(loss: str, s: Scene) -> Model:
    other = s.under(s.settings.but(loss=loss))
    return other.model(other.play())


def _weighted_by_loss(loss: str, s: Scene) -> Array:
    return _by_loss(loss, s).shown


def _by_gradient(s: Scene) -> Array:
    rows, outcomes = [s.start], s.truth.scaled(s.truth.case.outcomes)
    for forecasts, outcome in zip(s.truth.scaled(s.told), outcomes, strict=False):
        error = np.exp(_log_shares(rows[-1])) @ forecasts - outcome
        slope = 2 * error if s.settings.written()["loss"] == "square" else np.sign(error)
        rows.append(rows[-1] - s.rate * slope * forecasts)
    return shares_of_logs(np.array(rows))


def _other_losses() -> Iterator[Variant]:
    for loss in LOSSES:
        text = f"the loss is the {loss} loss, whatever the case says (--loss {loss} pins it)"
        yield Variant("loss", text, partial(_by_loss, loss))
        text = f"the weights follow the {loss} loss, whatever the case says"
        yield Variant("loss", text, partial(_weighted_by_loss, loss))
    text = "each expert is charged the loss's gradient at the blend, not its own loss"
    yield Variant("gradient", f"{text}. That variant is valid, but not yet covered", _by_gradient)


def _exp3(offset: int, exploring: Callable[[Scene], float], s: Scene) -> Array:
    """On costs, or on rewards of 1 − cost. Where it explores, that sets its rate."""
    gamma, logs = exploring(s), s.start.copy()
    rows = [_mixed(np.exp(_log_shares(logs)), gamma)]
    for chosen, costs in zip(s.chosen, s.costs, strict=True):
        logs[chosen] -= (gamma / s.n or s.rate) * (costs[chosen] - offset) / rows[-1][chosen]
        rows.append(_mixed(np.exp(_log_shares(logs)), gamma))
    return np.array(rows)


def _bandits() -> Iterator[Variant]:
    text = "this is Exp3: only the chosen expert's cost is used, divided by its probability"
    parts: tuple[Callable[[Scene], float], ...] = (
        *(lambda _: 0, lambda s: s.rate),
        *(lambda s: min(s.rate * s.n, 1), lambda s: min(s.rate * s.n, 1 / 2)),
    )
    for offset, exploring in product((0, 1), parts):
        yield Variant("bandit", f"{text}. {NOT_COVERED}", partial(_exp3, offset, exploring))


def _amending(cause: str, text: str, shares: Callable[..., Array], **number: Any) -> Variant:
    """A change to the product of factors that the algorithm is, or else to Hedge."""

    def amended(s: Scene, *x: float) -> Array:
        return shares(s if s.multiplies else _hedge(s), *x)

    return Variant(cause, text, amended, checked_as=RULE_FILE, **number)


def _alpha(s: Any) -> float:
    return float(s.settings.alpha)


def _pooled(s: Scene, alpha: float) -> Array:
    return s.amended(lambda logs: np.log(_mixed(np.exp(_log_shares(logs)), alpha)))


def _pooled_first(s: Scene, alpha: float) -> Array:
    pooled = _pooled(s, alpha)
    return np.vstack([pooled[0], normalised(pooled[:-1] * np.exp(s.logs()))])


def _topped_up(s: Scene, alpha: float) -> Array:
    return s.amended(lambda w: _log_shares(np.log(_mixed(np.exp(w), alpha))), _log_shares(s.start))


def _sharing(first: Scene) -> Iterator[Variant]:
    settings = first.settings

    def way(cause: str, text: str, shares: Any, *usual: float) -> Iterator[Variant]:
        variant = _amending(cause, text, shares, usual=usual, span=_PARTS)
        if isinstance(settings, ShareRule):  # each case has an α of its own
            own = text.format(x=float(settings.alpha))
            yield Variant(cause, own, lambda s: variant.shares(s, _alpha(s)), checked_as=RULE_FILE)
        yield variant

    if first.multiplies and not isinstance(settings, HedgeRule):  # else it is fixed share itself
        yield from way("share", "after each update, {x:.6g} of the weight is shared out", _pooled)
    text = "this is fixed share over the n − 1 other experts, not over all n, with α = {x:.6g}"
    yield from way("share-others", text, lambda s, x: _pooled(s, x * s.n / max(1, s.n - 1)))
    text = "the shares are mixed with {x:.6g} of the uniform distribution, but that is never fed "
    text += "back into the weights, as it is in fixed share (mwu verify share --alpha {x})"
    yield from way("mixed", text, lambda s, x: _mixed(s.play(), x), *_USUAL_PARTS)
    yield from way("share-first", "α = {x:.6g} is shared before the update", _pooled_first)
    text = "each weight is given α/n, with α = {x:.6g}, where fixed share gives α/n of their total"
    yield from way("share-unscaled", text, _topped_up)
    text = "each expert is given α = {x:.6g} of the total weight, where fixed share gives α/n of it"
    yield from way("share-undivided", text, lambda s, x: _pooled(s, x * s.n / (1 - x + x * s.n)))


def _guessing(s: Scene, guesses: Array) -> Array:
    return s.with_factors(s.logs() + np.diff(s.logs(guesses), axis=0, prepend=0))


def _discounted(s: Scene, loss: float) -> Array:
    past = accumulate(s.logs(), lambda total, logs: (1 - loss) * total + logs)
    return s.with_factors(np.diff(list(past), axis=0, prepend=0))


def _floored(scale: Callable[[Array], Array], s: Scene, least: float) -> Array:
    return s.amended(lambda logs: np.maximum(scale(logs), math.log(least)))


def _behind(logs: Array) -> Array:
    return np.asarray(logs - logs.max())


def _pruned(s: Scene, depth: float) -> Array:
    return s.amended(lambda logs: np.where(-_behind(logs) < depth * (1 - 1e-9), logs, -np.inf))


def _amendments(first: Scene) -> Iterator[Variant]:
    def way(cause: str, text: str, shares: Callable[..., Array], **number: Any) -> Variant:
        opening = "" if first.multiplies else "this is Hedge, but "
        return _amending(cause, opening + text, shares, **number)

    text = "is applied to each day's own cost, which has no regret bound"
    yield way("daily-rate", f"the rate η/√t {text}", lambda s: s.play(rate=s.rate / s.day**0.5))
    yield way("daily-rate", f"the rate η/t {text}", lambda s: s.play(rate=s.rate / s.day))
    text = "the update is optimistic: it adds the {} as a guess at the next"
    yield way("optimistic", text.format("latest cost"), lambda s: _guessing(s, s.costs))
    yield way("optimistic", text.format("mean cost"), lambda s: _guessing(s, s.totals[1:] / s.day))
    yield way("discounted", "the past is discounted by {x:.6g} a day", _discounted, span=_PARTS)
    floor, text = partial(way, "floor", span=(1e-300, 1)), "there is a floor of {x:.6g} under each"
    yield floor(f"{text} share", partial(_floored, _log_shares), usual=(0.01, 0.001))
    yield floor(f"{text} weight's ratio to the largest", partial(_floored, _behind))
    yield floor(f"{text} weight", partial(_floored, np.asarray))
    yield floor(f"{text} share as it is played", lambda s, x: normalised(s.play().clip(x)))
    depth = first.truth.depths()[: first.days + 1].max()  # which shrinking brings near a limit
    if 1 < depth < math.inf:
        near = (float(f"{depth:.0e}"), float(f"{depth:.1e}"), 2.0 ** round(math.log2(depth)))
        text = "there is a floor under the weights: none falls over {x:,.6g} nats behind"
        yield floor(
            text, lambda s, x: s.amended(lambda w: _behind(w).clip(-x)), usual=near, span=(1, 1e6)
        )
        text = "an expert who fell {x:,.1f} nats behind was given up, and never returned"
        yield Variant("pruned", text, _pruned, usual=(depth,))
