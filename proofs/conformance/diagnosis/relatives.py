"""Other algorithms that people run, with the command that checks each."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from proofs.conformance.adapters.answers import ROWS
from proofs.conformance.diagnosis.scenes import Scene, normalised
from proofs.conformance.diagnosis.variants import Variant, VariantFamily
from proofs.conformance.findings import shown
from proofs.conformance.suite.rates import Array
from reference.algorithm import EXPECTED_COST, Algorithm
from reference.algorithms.anytime import AnytimeRule
from reference.algorithms.hedge import HedgeRule
from reference.algorithms.share import ShareRule, shared
from reference.arithmetic import floats
from reference.feedback import COSTS, FORECASTS, LOSSES

NOT_COVERED = "Feedback on the chosen expert alone (a bandit) is not yet covered"


def relatives(first: Scene) -> Iterator[Variant | VariantFamily]:
    """`first` is the case that the report shows."""
    settings = first.settings
    yield from _priors(first)
    if settings.feedback is COSTS:
        yield from _hedges(settings)
        yield from _anytime(settings)
    if settings.feedback is FORECASTS:
        yield from _other_losses()
    if settings.scored == EXPECTED_COST:
        yield from _bandits()


def put_to(kind: type[Algorithm], scene: Scene, **numbers: Any) -> Scene:
    """The case put to another algorithm, at the case's own rate unless one is given."""
    numbers = numbers if "eta" in numbers else numbers | {"eta": scene.rate}
    return scene.under(kind(n=scene.n, prior=scene.settings.prior, **numbers))


def _priors(first: Scene) -> Iterator[Variant]:
    def shares(scene: Scene) -> Array:
        return normalised(scene.right.shown * scene.given(*ROWS)[0] / scene.right.shown[0])

    if first.rows is not None and np.ptp(first.rows[0]):
        start = normalised(first.rows[0])
        prior = ",".join(f"{share:.12g}" for share in start) if first.n <= 8 else "P,P,…"
        flags = (first.settings.name, "--prior", prior) * ("prior" in first.settings.parameters)
        text = f"the experts start from a prior, here {shown(start)}"
        yield Variant("own-prior", text, shares, checked_as=flags)


def _hedges(settings: Algorithm) -> Iterator[Variant | VariantFamily]:
    def fixed_share(alpha: float) -> Variant:
        return Variant(
            "share",
            f"this is fixed share, with α = {alpha:.6g}",
            lambda s: put_to(ShareRule, s, alpha=alpha).play(),
            checked_as=(ShareRule.name, "--alpha", repr(alpha)),
        )

    def swapped(scene: Any) -> Array:
        return put_to(ShareRule, scene, alpha=1 - scene.settings.alpha).play()

    if not settings.is_product:  # where it is a matter of the factor
        text = "this is plain Hedge, at a fixed rate and with nothing added"
        yield Variant(
            "hedge", text, lambda s: put_to(HedgeRule, s).play(), checked_as=(HedgeRule.name,)
        )
    if isinstance(settings, ShareRule):
        yield Variant("share-swapped", "α and 1 − α are mixed up", swapped)
    else:
        yield VariantFamily(fixed_share, 1e-15, 1, (0.1, 0.05, 0.01, 0.001))


class _ShiftedAnytime(AnytimeRule):
    shift: int = 0

    def rate(self, day: Any, math: Any) -> Any:
        return super().rate(day + self.shift, math)


def _anytime(settings: Algorithm) -> Iterator[Variant | VariantFamily]:
    def at(rate: str, eta: Callable[[Scene], float], *pins: str, shift: int = 0) -> Variant:
        text = f"this is anytime Hedge, which applies the rate {rate} to each expert's total cost"
        return Variant(
            "anytime-off-by-one" if shift else "anytime",
            text + ", but a day off: day t must use η/√t" * bool(shift),
            lambda s: put_to(_ShiftedAnytime, s, eta=eta(s), shift=shift).play(),
            checked_as=() if is_anytime else (AnytimeRule.name, *pins),
        )

    def fixed(eta: float) -> Variant:
        return at(f"{eta:.6g}/√t", lambda _: eta, "--eta", repr(eta))

    def tuned(factor: float) -> Variant:
        def eta(n: int) -> float:
            return math.sqrt(factor * math.log(n))

        pins = ("--n", str(max(2, settings.n)), "--eta", repr(eta(max(2, settings.n))))
        return at(f"√({factor:.6g} ln n / t)", lambda s: eta(s.n), *pins)

    is_anytime = isinstance(settings, AnytimeRule)
    yield at("η/√(t − 1)", lambda s: s.rate, shift=-1)
    yield at("η/√(t + 1)", lambda s: s.rate, shift=1)
    if not is_anytime:
        yield at("η/√t", lambda s: s.rate)
        yield from (
            VariantFamily(fixed, 1e-3, 1000, (1,)),
            VariantFamily(tuned, 1e-3, 1000, (1, 8)),
        )


def _other_losses() -> Iterator[Variant]:
    def seen(loss: str, scene: Scene) -> Scene:
        return scene.under(scene.settings.but(loss=loss))

    def linearised(scene: Scene) -> Array:
        rows, outcomes = [scene.start], scene.truth.scaled(scene.truth.case.outcomes)
        for forecasts, outcome in zip(scene.truth.scaled(scene.told), outcomes, strict=False):
            error = np.exp(log_shares(rows[-1])) @ forecasts - outcome
            slope = 2 * error if scene.settings.written()["loss"] == "square" else np.sign(error)
            rows.append(rows[-1] - scene.rate * slope * forecasts)
        return np.exp([log_shares(row) for row in rows])

    for loss in LOSSES:
        text = f"the loss is the {loss} loss, whatever the case says (--loss {loss} pins it)"
        yield Variant("loss", text, Scene.play, seen=partial(seen, loss))
        text = f"the weights follow the {loss} loss, whatever the case says"
        yield Variant("loss", text, partial(lambda loss, s: seen(loss, s).play(), loss))
    text = "each expert is charged the loss's gradient at the blend, not its own loss"
    yield Variant("gradient", f"{text}. That variant is valid, but not yet covered", linearised)


def mixed(shares: Array, alpha: float) -> Array:
    """With the uniform distribution, as fixed share does it. Takes one row, or several."""
    return np.asarray(shared(floats.vector(shares.T), alpha, shares.shape[-1])).T


def log_shares(logs: Array) -> Array:
    return np.asarray(logs - np.logaddexp.reduce(logs))


def _bandits() -> Iterator[Variant]:
    """Exp3, as a rate and a share of exploration, on costs or on rewards of 1 − cost."""

    def exp3(tuning: Callable[[Scene], tuple[float, float]], offset: int) -> Variant:
        def shares(scene: Scene) -> Array:
            (rate, exploring), logs = tuning(scene), scene.start.copy()
            rows = [mixed(np.exp(log_shares(logs)), exploring)]
            for chosen, costs in zip(scene.chosen, scene.costs, strict=True):
                logs[chosen] -= rate * (costs[chosen] - offset) / rows[-1][chosen]
                rows.append(mixed(np.exp(log_shares(logs)), exploring))
            return np.array(rows)

        text = "this is Exp3: only the chosen expert's cost is used, divided by its probability"
        return Variant("bandit", f"{text}. {NOT_COVERED}", shares)

    for offset in (0, 1):
        yield exp3(lambda s: (s.rate, 0), offset)
        yield exp3(lambda s: (s.rate / s.n, s.rate), offset)
        yield exp3(lambda s: (min(s.rate, 1 / s.n), min(s.rate * s.n, 1)), offset)
        yield exp3(lambda s: (min(s.rate, 1 / 2 / s.n), min(s.rate * s.n, 1 / 2)), offset)
