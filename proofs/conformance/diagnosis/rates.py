"""The right rule at another rate."""

import math
from collections.abc import Callable, Iterator

from proofs.conformance.diagnosis.scenes import Family, Scene, Variant
from reference.settings import Settings

_USUAL = (0.5, 0.1, 0.01, 0.05, 0.2, 0.25, 0.3, 1)


def _at(text: str, rate: Callable[[Scene], float], cause: str = "rate") -> Variant:
    return Variant(cause, text, lambda s: s.play(rate=rate(s)))


def wrong_rates(settings: Settings) -> Iterator[Variant | Family]:
    def named(rate: float) -> str:
        return f"β = {1 - rate:.6g}" if settings.votes else f"η = {rate:.6g}"

    def kept(rate: float) -> Variant:
        return _at(f"a wrong expert is kept, as with {named(rate)}", lambda _: rate, "keeps-wrong")

    def fixed(rate: float) -> Variant:
        flag = "--beta" if settings.votes else "--eta"
        text = f"the rate is ignored: it is always {named(rate)} ({flag} pins it)"
        return _at(text, lambda _: rate)

    def times(factor: float) -> Variant:
        return _at(f"the rate is {factor:.9g} times what it should be", lambda s: factor * s.rate)

    def clamped(cap: float) -> Variant:
        return _at(f"the rate is clamped to {cap:.6g}", lambda s: min(s.rate, cap))

    def tuned(factor: int, cap: float) -> Variant:
        text = f"the rate is overwritten with √({f'{factor} ' * (factor > 1)}ln n / T)"
        return _at(text, lambda s: min(cap, math.sqrt(factor * math.log(s.n) / s.horizon)))

    if settings.algorithm == "halving":
        yield Family(kept, 1e-6, 1, _USUAL)
        return
    yield Family(fixed, 1e-6, 1000, _USUAL)
    yield Family(times, 1e-3, 1000, (2, 0.5, math.log(2), 1.1, 0.9))
    yield from (tuned(factor, cap) for cap in (math.inf, 1 / 2) for factor in (1, 2, 8))
    yield _at("the rate is divided by n", lambda s: s.rate / s.n)
    yield Family(clamped, 1e-3, 1000, (1 / 2, 1))
