"""Other algorithms that people run, and where each of them is checked."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from proofs.conformance.adapters.answers import ROWS, shares_of_logs
from proofs.conformance.diagnosis.scenes import Family, Scene, Variant, normalised
from proofs.conformance.findings import shown
from proofs.conformance.suite.plan import Array

RULE_FILE = ("RULE.py",)
NOT_COVERED = "Feedback on the chosen expert alone (a bandit) is not yet covered"
_USUAL_SHARES = (0.01, 0.05, 0.1, 0.001)


def relatives(first: Scene) -> Iterator[Variant | Family]:
    """`first` is the case that the report shows."""
    settings = first.settings
    yield from _priors(first)
    if not settings.takes_advice:
        yield from _anytime()
        yield Family(_fixed_share, 1e-15, 1, _USUAL_SHARES)
    if settings.algorithm != "halving":
        yield from _sharing()
        yield from _floors()
        yield from _falling_rates()
        yield from _guesses()
        yield Family(_discounted, 1e-9, 1, _USUAL_SHARES)
    if not settings.votes:
        yield from _bandits()


def _priors(first: Scene) -> Iterator[Variant]:
    def shares(scene: Scene) -> Array:
        return normalised(scene.right.shown * scene.given(*ROWS)[0] / scene.right.shown[0])

    if first.rows is not None:
        prior = ",".join(f"{share:.12g}" for share in normalised(first.rows[0]))
        text = f"the experts start from a prior, here {shown(normalised(first.rows[0]))}"
        flags = (first.settings.algorithm, "--prior", prior if first.n <= 8 else "P,P,…")
        yield Variant("own-prior", text, shares, checked_as=flags)


def _on_totals(scene: Scene, rate: Callable[[Array], Array]) -> Array:
    totals = np.cumsum(np.vstack([np.zeros(scene.n), scene.costs]), axis=0)
    return shares_of_logs(scene.start - rate(np.arange(1, scene.days + 2)[:, None]) * totals)


def _anytime() -> Iterator[Variant | Family]:
    name = "anytime Hedge, which applies the rate {} to each expert's total cost"

    def shifted(shift: int, day: str) -> Variant:
        return Variant(
            "anytime-off-by-one",
            f"this is {name.format(f'η/√({day})')}, but a day off: day t must use η/√t",
            lambda s: _on_totals(s, lambda t: s.rate / np.sqrt((t + shift).clip(1))),
            checked_as=("anytime",),
        )

    def fixed(rate: float) -> Variant:
        return Variant(
            "anytime",
            f"this is {name.format(f'{rate:.6g}/√t')}",
            lambda s: _on_totals(s, lambda t: rate / np.sqrt(t)),
            checked_as=("anytime", "--eta", repr(rate)),
        )

    def tuned(factor: float) -> Variant:
        return Variant(
            "anytime",
            f"this is {name.format(f'√({factor:.6g} ln n / t)')}",
            lambda s: _on_totals(s, lambda t: np.sqrt(factor * math.log(s.n) / t)),
            checked_as=("anytime", "--n", "2", "--eta", repr(math.sqrt(factor * math.log(2)))),
        )

    yield Variant(
        "anytime",
        f"this is {name.format('η/√t')}",
        lambda s: _on_totals(s, lambda t: s.rate / np.sqrt(t)),
        checked_as=("anytime",),
    )
    yield from (shifted(-1, "t − 1"), shifted(1, "t + 1"))
    yield from (Family(fixed, 1e-3, 1000, (1,)), Family(tuned, 1e-3, 1000, (1, 2, 4, 8)))


def _mixed(shares: Array, alpha: float) -> Array:
    return np.asarray((1 - alpha) * shares + alpha / shares.shape[-1])


def _shared(scene: Scene, alpha: float, logs: Array | None = None) -> Array:
    def share(kept: Array) -> Array:
        return np.asarray(np.log(_mixed(np.exp(_log_shares(kept)), alpha)))

    return scene.amended(share, logs)


def _fixed_share(alpha: float) -> Variant:
    return Variant(
        "share",
        f"this is fixed share, with α = {alpha:.6g}",
        lambda s: _shared(s, alpha, -s.rate * s.costs),
        checked_as=("share", "--alpha", repr(alpha)),
    )


def _sharing() -> Iterator[Family]:
    def pooled(alpha: float) -> Variant:
        text = f"after each update, {alpha:.6g} of the weight is shared out evenly"
        return Variant("share", text, lambda s: _shared(s, alpha), checked_as=RULE_FILE)

    def to_others(alpha: float) -> Variant:
        return Variant(
            "share-others",
            f"this is fixed share over the n − 1 other experts, with α = {alpha:.6g}",
            lambda s: _shared(s, alpha * s.n / max(1, s.n - 1)),
            checked_as=RULE_FILE,
        )

    def mixed(alpha: float) -> Variant:
        return Variant(
            "mixed",
            f"the shares are mixed with {alpha:.6g} of the uniform distribution, but the mixture "
            f"is never fed back into the weights, as it is in fixed share "
            f"(mwu verify share --alpha {alpha!r})",
            lambda s: _mixed(s.right.shown, alpha),
            checked_as=RULE_FILE,
        )

    yield from (Family(pooled, 1e-15, 1, _USUAL_SHARES), Family(to_others, 1e-15, 1))
    yield Family(mixed, 1e-15, 1, _USUAL_SHARES)


def _log_shares(logs: Array) -> Array:
    return np.asarray(logs - np.logaddexp.reduce(logs))


def _floors() -> Iterator[Family]:
    def family(
        where: str, shares: Callable[[Scene, float], Array], lowest: float = 1e-300
    ) -> Family:
        def at(least: float) -> Variant:
            text = f"there is a floor of {least:.6g} under {where}"
            return Variant("floor", text, lambda s: shares(s, least), checked_as=RULE_FILE)

        return Family(at, lowest, 1, (1e-2, 1e-3, 1e-6, 1e-10))

    def lifted(scale: Callable[[Array], Array]) -> Callable[[Scene, float], Array]:
        return lambda s, least: s.amended(lambda logs: scale(logs).clip(math.log(least)))

    def within(depth: float) -> Variant:
        return Variant(
            "floor",
            f"there is a floor under the weights: none falls over {depth:,.6g} nats behind",
            lambda s: s.amended(lambda logs: (logs - logs.max()).clip(-depth)),
            checked_as=RULE_FILE,
        )

    yield family("each share", lifted(_log_shares))
    yield family("each weight's ratio to the largest", lifted(lambda logs: logs - logs.max()))
    yield family("each weight", lifted(lambda logs: logs))
    yield family(
        "each share as it is played", lambda s, p: normalised(s.right.shown.clip(p)), 1e-12
    )
    yield Family(within, 1, 1e6)


def _falling_rates() -> Iterator[Variant]:
    def falling(formula: str, rate: Callable[[Scene], Array]) -> Variant:
        text = f"each day's cost is taken at that day's own rate, {formula} (no regret bound holds)"
        return Variant("daily-rate", text, lambda s: s.play(rate=rate(s)), checked_as=RULE_FILE)

    yield falling("η/√t", lambda s: s.rate / np.sqrt(s.day))
    yield falling("η/√(t + 1)", lambda s: s.rate / np.sqrt(s.day + 1))
    yield falling("η/t", lambda s: s.rate / s.day)


def _guesses() -> Iterator[Variant]:
    def optimistic(name: str, guess: Callable[[Scene], Array]) -> Variant:
        text = f"the update is optimistic: it adds {name} as a guess at the next"
        return Variant(
            "optimistic",
            text,
            lambda s: s.product(s.logs() + np.diff(s.logs(guess(s)), axis=0, prepend=0)),
            checked_as=RULE_FILE,
        )

    yield optimistic("the latest cost", lambda s: s.costs)
    yield optimistic("the mean cost so far", lambda s: np.cumsum(s.costs, axis=0) / s.day)


def _discounted(loss: float) -> Variant:
    return Variant(
        "discounted",
        f"the past is discounted: each day it counts {1 - loss:.12g} times as much",
        lambda s: s.amended(lambda logs: (1 - loss) * logs, s.logs() / (1 - loss)),
        checked_as=RULE_FILE,
    )


def _bandits() -> Iterator[Variant]:
    """Exp3, as a rate and a share of exploration, on costs or on rewards of 1 − cost."""

    def exp3(tuning: Callable[[Scene], tuple[float, float]], offset: int) -> Variant:
        def shares(scene: Scene) -> Array:
            (rate, exploring), logs = tuning(scene), scene.start.copy()
            rows = [_mixed(np.exp(_log_shares(logs)), exploring)]
            for chosen, costs in zip(scene.chosen, scene.costs, strict=True):
                logs[chosen] -= rate * (costs[chosen] - offset) / rows[-1][chosen]
                rows.append(_mixed(np.exp(_log_shares(logs)), exploring))
            return np.array(rows)

        text = "this is Exp3: only the chosen expert's cost is used, divided by its probability"
        return Variant("bandit", f"{text}. {NOT_COVERED}", shares)

    for offset in (0, 1):
        yield exp3(lambda s: (s.rate, 0), offset)
        yield exp3(lambda s: (s.rate / s.n, s.rate), offset)
        yield exp3(lambda s: (min(s.rate, 1 / s.n), min(s.rate * s.n, 1)), offset)
        yield exp3(lambda s: (min(s.rate, 1 / 2 / s.n), min(s.rate * s.n, 1 / 2)), offset)
