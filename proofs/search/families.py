"""What `attack` plays: for each variant of an algorithm, set pieces and a Hypothesis strategy."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil, log
from typing import Any

from hypothesis import strategies as st

from proofs.search.adversaries import (
    VICTIMS,
    Move,
    adaptive,
    alternating,
    one_against_the_rest,
    restless,
    reversal,
)
from proofs.search.costs import Cost, case_of
from proofs.search.splits import even_splits
from reference.cases import Case
from reference.rates import tuned_rate
from reference.settings import ADVISED, TIES, VOTERS, Settings

_GRAIN = 64  # rates and costs are multiples of its inverse
_MOST_COLUMNS = 8
_MOST_RAW_DAYS = 24


@dataclass(frozen=True)
class Family:
    algorithm: str
    variant: str | None = None  # tuned, gains, prior or doubling

    def settings(self, n: int, days: int, eta: Fraction, **options: Any) -> Settings:
        """`eta` is dropped where the variant has no use for it."""
        if self.variant in ("gains", "doubling"):
            options[self.variant] = True
        if self.algorithm != "halving" and self.variant != "doubling":
            options["eta"] = tuned_rate(n, days) if self.variant == "tuned" else eta
        return Settings.of(self.algorithm, n, **options)

    def set_pieces(self) -> Iterator[Case]:
        return self._against_votes() if self.algorithm in VOTERS else self._against_draws()

    def _against_votes(self) -> Iterator[Case]:
        half = Fraction(1, 2)
        for lazy in (False, True):
            for n, ration, eta in [
                (2**10, 0, half),
                (2**172, 0, half),
                (200, 100, half),
                (2**48, 0, Fraction(1, 16)),
            ]:
                settings = self.settings(n, 0, eta, counts=[n], lazy=lazy)
                yield even_splits(settings, ration if settings.beta else 0, days=2000)
            for ties in TIES if self.algorithm == "wm" else ():
                pair = self.settings(2, 0, Fraction(1, 8), lazy=lazy, ties=ties)
                yield alternating(pair, 40)
                yield reversal(pair, 20, 45)

    def _against_draws(self) -> Iterator[Case]:
        lows = (0,) if self.algorithm in ADVISED else (0, -1)
        for n, eta in [(2, Fraction(1, 2)), (16, Fraction(1, 4)), (2**12, Fraction(1, 32))]:
            for low in lows:
                # The lone right expert has nearly all of the weight by then.
                days = ceil((log(n) + 2) / eta / (1 - low))
                if self.variant == "prior":
                    settings = self.settings(2, days, eta, prior=[1, n - 1])
                else:
                    settings = one_against_the_rest(self.settings(n, days, eta))
                yield alternating(settings, days, low)
                yield reversal(settings, 0, days, low)
                yield reversal(settings, days // 4, days - days // 4, low)
                if low and settings.eta:
                    yield restless(settings, days, 3 * settings.eta / 2)

    def cases(self) -> st.SearchStrategy[Case]:
        return _cases(self)


FAMILIES = (
    Family("halving"),
    Family("wm"),
    Family("rwm"),
    Family("mwu"),
    *(Family("mwu", variant) for variant in ("tuned", "gains", "prior", "doubling")),
    Family("hedge"),
)


def _cost_levels(draw: st.DrawFn, family: Family) -> list[Cost]:
    """The costs that one case may use, rising."""
    if family.algorithm in ADVISED:
        return [0, 1]
    grain = draw(st.sampled_from([1, _GRAIN]))
    return [Fraction(top, grain) for top in range(draw(st.sampled_from([0, -grain])), grain + 1)]


def _settings(draw: st.DrawFn, family: Family, days: int) -> Settings:
    columns = draw(st.integers(1, _MOST_COLUMNS))
    sizes = [2 ** draw(st.integers(0, 12)) for _ in range(columns)]
    options: dict[str, Any] = {}
    if family.variant == "prior":
        options["prior"] = sizes
    elif draw(st.booleans()):
        options["counts"] = [1, *sizes[1:]]
    if family.algorithm in VOTERS:
        options |= {"lazy": draw(st.booleans()), "ties": draw(st.sampled_from(list(TIES)))}
    # Rates above ½ reach the factors that only `wm.mistakes` and Hedge's bounds allow.
    highest = {"wm": _GRAIN - 1, "hedge": 2 * _GRAIN}.get(family.algorithm, _GRAIN // 2)
    eta = Fraction(draw(st.just(_GRAIN // 2) | st.integers(1, highest)), _GRAIN)
    n = sum(options["counts"]) if "counts" in options else columns
    return family.settings(n, days, eta, **options)


@st.composite
def _cases(draw: st.DrawFn, family: Family) -> Case:
    levels = _cost_levels(draw, family)
    outcomes = st.integers(0, 1)
    kind = draw(st.sampled_from(["adaptive", "raw", "splits"][: 2 + (family.algorithm in VOTERS)]))
    if kind == "adaptive":
        low = st.just(levels[0]) | st.sampled_from(levels[:-1])
        high = st.just(levels[-1]) | st.sampled_from(levels[1:])
        move = st.builds(
            Move, st.sampled_from(list(VICTIMS)), low, high, st.integers(1, 20), outcomes
        )
        moves = draw(st.lists(move, min_size=1, max_size=4))
        return adaptive(_settings(draw, family, sum(move.days for move in moves)), moves)
    days = draw(st.integers(0, _MOST_RAW_DAYS))
    settings = _settings(draw, family, days)
    if kind == "splits":
        ration = draw(st.integers(0, 12)) if settings.beta else 0
        return even_splits(replace(settings, counts=None), ration, days=80, precision=7)
    width = settings.columns
    rows = []
    for _ in range(days):
        row = [
            levels[byte % len(levels)] for byte in draw(st.binary(min_size=width, max_size=width))
        ]
        rows.append([0, *row[1:]] if settings.beta == 0 else row)
    return case_of(settings, rows, "raw", [draw(outcomes) for _ in rows])
