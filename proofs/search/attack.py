"""Searches for runs that break the bounds, and reports how near to each it came."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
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
_BATCH = 1000  # cases that one search of Hypothesis draws
# Smaller runs meet some bounds trivially, so they do not count towards tightness.
FEWEST_EXPERTS, FEWEST_DAYS = 2, 10


@dataclass
class Findings:
    """What the search found about one theorem, over the cases that met its conditions."""

    theorem: str
    cases: int = 0
    violations: int = 0
    undecided: int = 0
    unconfirmed: int = 0  # a lemma's sides were too close to tell apart, as an equation's are
    tightness: float = 0.0
    tightest: Case | None = None
    witness: Case | None = None  # the smallest violation

    @classmethod
    def of(cls, case: Case, outcomes: Sequence[Outcome]) -> "Findings":
        """Of one case, from its outcomes for one theorem."""
        answers = {outcome.holds for outcome in outcomes}
        record = cls(outcomes[0].theorem, 1)
        if None in answers:
            record.undecided, record.unconfirmed = (0, 1) if outcomes[0].is_lemma else (1, 0)
        if False in answers:
            record.violations, record.witness = 1, case
        if case.settings.n >= FEWEST_EXPERTS and len(case.values) >= FEWEST_DAYS:
            record.tightness = max(0.0, *(outcome.share or 0.0 for outcome in outcomes))
            record.tightest = case
        return record

    def add(self, other: "Findings") -> None:
        self.cases += other.cases
        self.violations += other.violations
        self.undecided += other.undecided
        self.unconfirmed += other.unconfirmed
        self.witness = min(filter(None, (self.witness, other.witness)), key=_size, default=None)
        if other.tightness > self.tightness:
            self.tightness, self.tightest = other.tightness, other.tightest


def _size(case: Case) -> tuple[int, int]:
    return len(case.values) * case.settings.columns, case.settings.n


def attack(
    algorithm: str | type[Algorithm] | None = None,
    *,
    budget: int = DEFAULT_BUDGET,
    seed: int = 0,
    progress: Callable[[float], object] = lambda done: None,
    conjectures: Sequence[Bound] = (),
    mapper: Callable[..., Iterable[Any]] = map,
    **options: Any,
) -> dict[str, Findings]:
    """Attack one algorithm's theorems, or all. The bounds come first, then the daily inequalities.

    Hypothesis draws `budget` cases for each variant of an algorithm, beside the set pieces, and
    draws each parameter that the `options` do not pin. `progress` is told the share that is done.
    A pool's `imap` as the `mapper` shares the work out, with the same result.
    """
    if not 0 <= budget <= MAX_BUDGET:
        raise InputError(f"the budget must lie between 0 and {MAX_BUDGET:,}, not {budget}")
    if algorithm is None and (options or conjectures):
        raise InputError("name the algorithm that these options are for")
    chosen = [algorithm] if algorithm else ALGORITHMS.values()
    planned = [campaign for each in chosen for campaign in campaigns(each, options)]
    # Pinned options rule some theorems out, and those are then not missed.
    bounds = [] if options else [bound for campaign in planned for bound in campaign.kind.bounds]
    records = {bound.theorem: Findings(bound.theorem) for bound in (*conjectures, *bounds)}
    batches = [range(budget)[first : first + _BATCH] for first in range(0, budget, _BATCH)]
    # The short tasks come last, so that workers end together.
    tasks = [(campaign, batch) for batch in (*batches, None) for campaign in planned]
    for done, found in enumerate(mapper(partial(_search, conjectures, seed), tasks), 1):
        _add_all(records, found)
        progress(done / len(tasks))
    return records


def _add_all(records: dict[str, Findings], found: Iterable[Findings]) -> None:
    for record in found:
        records.setdefault(record.theorem, Findings(record.theorem)).add(record)


def _search(
    conjectures: Sequence[Bound], seed: int, task: tuple[Campaign, range | None]
) -> list[Findings]:
    """A campaign's set pieces, or a batch of its drawn cases."""
    (campaign, batch), records = task, dict[str, Findings]()
    steering = {bound.theorem for bound in (*campaign.kind.bounds, *conjectures)}

    known: dict[Any, list[Findings]] = {}  # different draws often come to the same case

    def play(case: Case) -> list[Findings]:
        key = case.settings, tuple(map(tuple, case.values)), tuple(case.outcomes or ())
        if key not in known:
            by_theorem = groupby(audit(case, conjectures), lambda outcome: outcome.theorem)
            known[key] = [Findings.of(case, list(outcomes)) for _, outcomes in by_theorem]
        _add_all(records, known[key])
        return known[key]

    def steer(case: Case) -> None:
        for record in play(case):
            if record.theorem in steering:
                hypothesis.target(record.tightness, label=record.theorem)

    if batch is None:
        for case in campaign.set_pieces():
            play(case)
    else:
        search = hypothesis.given(campaign.cases())(steer)
        search = quietly(len(batch), Phase.generate, Phase.target)(search)
        with no_folder():
            hypothesis.seed(f"{seed} {batch.start}")(search)()
    return list(records.values())
