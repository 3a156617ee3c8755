"""The right rule at another rate, or with another value of some other parameter."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from proofs.conformance.diagnosis.scenes import Scene
from proofs.conformance.diagnosis.variants import Variant, VariantFamily
from proofs.conformance.suite.plan import flags_for
from proofs.conformance.suite.rates import rate_name
from reference.algorithm import Algorithm

_USUAL = (0.5, 0.1, 0.01, 0.05, 0.2, 0.25, 0.3, 1)


def _at(text: str, rate: Callable[[Scene], float], cause: str = "rate") -> Variant:
    return Variant(cause, text, lambda s: s.play(rate=rate(s)))


def wrong_rates(settings: Algorithm) -> Iterator[Variant | VariantFamily]:
    def named(rate: float) -> str:
        return f"β = {1 - rate:.6g}" if settings.votes else f"η = {rate:.6g}"

    def kept(rate: float) -> Variant:
        return _at(f"a wrong expert is kept, as with {named(rate)}", lambda _: rate, "keeps-wrong")

    def fixed(rate: float) -> Variant:
        text = f"the rate is ignored: it is always {named(rate)} (--{rate_name(settings)} pins it)"
        return _at(text, lambda _: rate)

    def times(factor: float) -> Variant:
        return _at(f"the rate is {factor:.9g} times what it should be", lambda s: factor * s.rate)

    def clamped(cap: float) -> Variant:
        return _at(f"the rate is clamped to {cap:.6g}", lambda s: min(s.rate, cap))

    def by_size(factor: float) -> Variant:
        text = f"the rate is overwritten with √({factor:.6g} ln n) (--n and --eta pin it)"
        return _at(text, lambda s: math.sqrt(factor * math.log(s.n)))

    def raised(least: float) -> Variant:
        return _at(f"the rate is raised to at least {least:.6g}", lambda s: max(s.rate, least))

    def rounded(digits: int) -> Variant:
        return _at(f"the rate is rounded to {digits} decimals", lambda s: round(s.rate, digits))

    def tuned(factor: int, cap: float) -> Variant:
        text = f"the rate is overwritten with √({f'{factor} ' * (factor > 1)}ln n / T)"
        return _at(text, lambda s: min(cap, math.sqrt(factor * math.log(s.n) / s.horizon)))

    if not rate_name(settings):
        yield from [VariantFamily(kept, 1e-6, 1, _USUAL)] * settings.votes
        return
    yield VariantFamily(fixed, 1e-6, 1000, _USUAL)
    yield VariantFamily(times, 1e-3, 1000, (2, 0.5, math.log(2), 0.8, 0.9, 0.95, 1.05, 1.1, 1.25))
    yield from (tuned(factor, cap) for cap in (math.inf, 1 / 2) for factor in (1, 2, 8))
    yield VariantFamily(by_size, 1e-3, 1000, (1, 2, 4, 8))
    yield _at("the rate is divided by n", lambda s: s.rate / s.n)
    yield from (VariantFamily(clamped, 1e-3, 1000, (1 / 2, 1)), VariantFamily(raised, 1e-9, 1))
    yield from map(rounded, range(1, 10))


def wrong_parameters(settings: Algorithm) -> Iterator[VariantFamily]:
    for name in settings.numbers().keys() - {rate_name(settings)}:
        yield from _wrong_parameter(settings, name)


def _wrong_parameter(settings: Algorithm, name: str) -> Iterator[VariantFamily]:
    def at(text: str, value: Callable[[Any], float]) -> Variant:
        def seen(scene: Scene) -> Scene:
            return scene.under(scene.settings.but(**{name: value(getattr(scene.settings, name))}))

        return Variant("parameter", text, Scene.play, seen=seen)

    def fixed(value: float) -> Variant:
        pin = " ".join(flags_for(type(settings), {name: f"{value:.12g}"}))
        return at(
            f"{name} is always {value:.6g}, whatever the case says ({pin} pins it)", lambda _: value
        )

    def times(factor: float) -> Variant:
        return at(f"{name} is {factor:.6g} times what it should be", lambda own: factor * own)

    yield VariantFamily(fixed, 1e-9, settings.numbers()[name].highest or 1000, _USUAL)
    yield VariantFamily(times, 1e-3, 1000, (2, 0.5))
