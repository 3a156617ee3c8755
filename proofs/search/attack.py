"""Searches for runs that break the bounds, and reports how near to each it came."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import hypothesis
from hypothesis import Phase

from proofs.search.audit import audit
from proofs.search.campaigns import Campaign, campaigns
from proofs.search.daily import Outcome
from proofs.search.drawing import no_folder, quietly
from reference.algorithm import ALGORITHMS, Algorithm
from reference.bounds import Bound
from reference.cases import Case
from reference.errors import InputError

DEFAULT_BUDGET = 150
MAX_BUDGET = 1_000_000
# Smaller runs meet some bounds trivially, so they do not count towards tightness.
FEWEST_EXPERTS, FEWEST_DAYS = 2, 10


@dataclass
class Record:
    """What the search found about one theorem, over the cases that met its conditions."""

    theorem: str
    cases: int = 0
    violations: int = 0
    undecided: int = 0
    tightness: float = 0.0
    tightest: Case | None = None
    witness: Case | None = None  # the smallest violation

    def add(self, case: Case, outcomes: list[Outcome]) -> float:
        """Count a case, and give the share of the bound that it reached."""
        self.cases += 1
        answers = {outcome.holds for outcome in outcomes}
        self.undecided += None in answers
        if False in answers:
            self.violations += 1
            if self.witness is None or _size(case) < _size(self.witness):
                self.witness = case
        if case.settings.n < FEWEST_EXPERTS or len(case.values) < FEWEST_DAYS:
            return 0.0
        share = max(0.0, *(outcome.share or 0.0 for outcome in outcomes))
        if share > self.tightness:
            self.tightness, self.tightest = share, case
        return share


def _size(case: Case) -> tuple[int, int]:
    return len(case.values) * case.settings.columns, case.settings.n


def attack(
    algorithm: str | type[Algorithm] | None = None,
    *,
    budget: int = DEFAULT_BUDGET,
    seed: int = 0,
    progress: Callable[[float], object] = lambda done: None,
    conjectures: Sequence[Bound] = (),
    **options: Any,
) -> dict[str, Record]:
    """Attack one algorithm's theorems, or all. The bounds come first, then the daily inequalities.

    Hypothesis draws `budget` cases for each variant of an algorithm, after the set pieces, and
    draws each parameter that the `options` do not pin. `progress` is told the share that is done.
    """
    if not 0 <= budget <= MAX_BUDGET:
        raise InputError(f"the budget must lie between 0 and {MAX_BUDGET:,}, not {budget}")
    if algorithm is None and (options or conjectures):
        raise InputError("name the algorithm that these options are for")
    chosen = [algorithm] if algorithm else ALGORITHMS.values()
    planned = [campaign for each in chosen for campaign in campaigns(each, options)]
    bounds = [bound for campaign in planned for bound in campaign.kind.bounds]
    # Pinned options rule some theorems out, and those are then not missed.
    expected = [*conjectures, *([] if options else bounds)]
    records = {bound.theorem: Record(bound.theorem) for bound in expected}
    steering, drawn = {bound.theorem for bound in (*bounds, *conjectures)}, 0

    def record(case: Case) -> dict[str, float]:
        grouped: dict[str, list[Outcome]] = {}
        for outcome in audit(case, conjectures):
            grouped.setdefault(outcome.theorem, []).append(outcome)
        return {
            name: records.setdefault(name, Record(name)).add(case, outcomes)
            for name, outcomes in grouped.items()
        }

    def steer(case: Case) -> None:
        nonlocal drawn
        for name, share in record(case).items():
            if name in steering:
                hypothesis.target(share, label=name)
        drawn += 1
        progress(drawn / (budget * len(planned)))

    with no_folder():
        for campaign in planned:
            for case in campaign.set_pieces():
                record(case)
            if budget:
                _draw(campaign, steer, budget, seed)
    return records


def _draw(campaign: Campaign, steer: Callable[[Case], None], budget: int, seed: int) -> None:
    @hypothesis.seed(seed)
    @quietly(budget, Phase.generate, Phase.target)
    @hypothesis.given(campaign.cases())
    def search(case: Case) -> None:
        steer(case)

    search()
