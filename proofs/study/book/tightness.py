"""How near the adversaries get to each bound, and on which runs."""

from typing import Any, NamedTuple

from proofs.search.attack import Findings
from proofs.search.audit import outcomes_of
from proofs.search.campaigns import campaigns
from reference.algorithm import Algorithm
from reference.bounds import BOUNDS, Bound
from reference.cases import Case
from reference.certify import RunFacts
from reference.parameters import Number
from reference.runs import Run

MANY_MISTAKES = 20  # of the best expert. Where it is perfect, a bound's factor on m goes untested


class Bar(NamedTuple):
    share: float
    case: Case
    numbers: dict[str, Any]  # the parameters, by their letters
    best: float  # the best expert's mistakes or cost
    is_broken: bool


def bars(kind: type[Algorithm]) -> dict[str, list[Bar]]:
    """For each bound its tightest set piece, and for a vote also the tightest with a large m."""
    records: dict[tuple[str, bool], Findings] = {}
    for case in (each for campaign in campaigns(kind, {}) for each in campaign.set_pieces()):
        run = case.run()
        is_hard = case.settings.votes and run.best_cost >= MANY_MISTAKES
        for bound in case.settings.own_bounds:
            if outcomes := outcomes_of(bound, case, run, run.score):
                record = records.setdefault((bound.theorem, is_hard), Findings(bound.theorem))
                record.add(Findings.of(case, outcomes))
    bounds = (bound for each in (kind, *kind.variants) for bound in each.bounds)
    found: dict[str, list[Bar]] = {bound.theorem: [] for bound in bounds}
    for (name, _), record in sorted(records.items()):
        if worst := record.witness or record.tightest:
            run, is_broken = worst.run(), bool(record.violations)
            numbers = _numbers(BOUNDS[name], run)
            found[name].append(
                Bar(record.tightness, worst, numbers, float(run.best_cost), is_broken)
            )
    return found


def _numbers(bound: Bound, run: Run) -> dict[str, Any]:
    """With the η that a bound makes of a vote's β."""
    settings = run.settings
    values = vars(settings) | bound.given(RunFacts(run=run, comparator=None))
    return {
        option.symbol: values[name]
        for name, option in settings.own_options().items()
        if isinstance(option, Number) and values.get(name) is not None
    }
