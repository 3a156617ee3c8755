"""Searches for runs that break the bounds, and reports how near to each it came."""

from collections.abc import Callable
from dataclasses import dataclass

import hypothesis
from hypothesis import Phase

from proofs.search.audit import audit
from proofs.search.drawing import no_folder, quietly
from proofs.search.families import FAMILIES, Family
from proofs.search.potentials import Check
from reference.bounds import BOUNDS
from reference.cases import Case
from reference.errors import InputError
from reference.settings import ALGORITHMS

DEFAULT_BUDGET = 150
MAX_BUDGET = 1_000_000
# Smaller runs meet some bounds trivially, so they do not count towards tightness.
FEWEST_EXPERTS, FEWEST_DAYS = 2, 10

NOTES = {
    "mwu.tuned": "its rate is irrational, so the rule ran on enclosures; a witness has the same "
    "costs at the rational rate of mwu.tuned_rational"
}


@dataclass
class Tally:
    """What the search found about one theorem, over the cases that met its conditions."""

    theorem: str
    cases: int = 0
    violations: int = 0
    undecided: int = 0
    tightness: float = 0.0
    tightest: Case | None = None
    witness: Case | None = None  # the smallest violation

    def record(self, case: Case, checks: list[Check]) -> float:
        """Count a case, and give the share of the bound that it reached."""
        self.cases += 1
        answers = {check.holds for check in checks}
        self.undecided += None in answers
        if False in answers:
            self.violations += 1
            if self.witness is None or _size(case) < _size(self.witness):
                self.witness = case
        if case.settings.n < FEWEST_EXPERTS or len(case.values) < FEWEST_DAYS:
            return 0.0
        share = max(0.0, *(check.share or 0.0 for check in checks))
        if share > self.tightness:
            self.tightness, self.tightest = share, case
        return share


def _size(case: Case) -> tuple[int, int]:
    return len(case.values) * case.settings.columns, case.settings.n


def attack(
    algorithm: str | None = None,
    *,
    budget: int = DEFAULT_BUDGET,
    seed: int = 0,
    progress: Callable[[float], object] = lambda done: None,
) -> dict[str, Tally]:
    """Attack one algorithm's theorems, or all. The bounds come first, then the daily inequalities.

    Hypothesis draws `budget` cases for each variant of an algorithm, after the set pieces.
    `progress` is told the share of the work that is done.
    """
    if algorithm not in (None, *ALGORITHMS):
        raise InputError(f"the algorithm must be one of {', '.join(ALGORITHMS)}, not {algorithm!r}")
    if not 0 <= budget <= MAX_BUDGET:
        raise InputError(f"the budget must lie between 0 and {MAX_BUDGET:,}, not {budget}")
    families = [family for family in FAMILIES if algorithm in (None, family.algorithm)]
    tallies = {name: Tally(name) for name in BOUNDS if algorithm in (None, name.partition(".")[0])}
    drawn = 0

    def record(case: Case) -> dict[str, float]:
        grouped: dict[str, list[Check]] = {}
        for check in audit(case):
            grouped.setdefault(check.theorem, []).append(check)
        return {
            name: tallies.setdefault(name, Tally(name)).record(case, checks)
            for name, checks in grouped.items()
        }

    def steer(case: Case) -> None:
        nonlocal drawn
        for name, share in record(case).items():
            if name in BOUNDS:
                hypothesis.target(share, label=name)
        drawn += 1
        progress(drawn / (budget * len(families)))

    with no_folder():
        for family in families:
            for case in family.set_pieces():
                record(case)
            if budget:
                _draw(family, steer, budget, seed)
    return tallies


def _draw(family: Family, steer: Callable[[Case], None], budget: int, seed: int) -> None:
    @hypothesis.seed(seed)
    @quietly(budget, Phase.generate, Phase.target)
    @hypothesis.given(family.cases())
    def search(case: Case) -> None:
        steer(case)

    search()
