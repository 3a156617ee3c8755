"""How near the adversaries get to each bound, and on which runs."""

from typing import Any, NamedTuple

from proofs.search.attack import Record
from proofs.search.audit import outcomes_of
from proofs.search.campaigns import campaigns
from reference.algorithm import ALGORITHMS
from reference.bounds import BOUNDS, Bound
from reference.cases import Case
from reference.certify import RunFacts
from reference.parameters import Number

MANY_MISTAKES = 20  # of the best expert. Where it is perfect, a bound's factor on m goes untested


class Bar(NamedTuple):
    share: float
    case: Case
    numbers: dict[str, Any]  # the parameters, by their letters
    best: float  # the best expert's mistakes or cost
    is_broken: bool


def bars() -> dict[str, list[Bar]]:
    """For each bound its tightest set piece, and for a vote also the tightest with a large m."""
    records: dict[tuple[str, bool], Record] = {}
    for campaign in (each for kind in ALGORITHMS.values() for each in campaigns(kind, {})):
        for case in campaign.set_pieces():
            run = case.run()
            is_hard = case.settings.votes and run.best_cost >= MANY_MISTAKES
            for bound in case.settings.own_bounds:
                if outcomes := outcomes_of(bound, case, run, run.score):
                    record = records.setdefault((bound.theorem, is_hard), Record(bound.theorem))
                    record.add(Record.of(case, outcomes))
    found: dict[str, list[Bar]] = {name: [] for name in BOUNDS}
    for (name, _), record in sorted(records.items()):
        if worst := record.witness or record.tightest:
            numbers, best = _numbers(BOUNDS[name], worst), float(worst.run().best_cost)
            found[name].append(Bar(record.tightness, worst, numbers, best, bool(record.violations)))
    return found


def _numbers(bound: Bound, case: Case) -> dict[str, Any]:
    """With the η that a bound makes of a vote's β."""
    settings = case.settings
    values = vars(settings) | bound.given(RunFacts(run=case.run(), comparator=None))
    options = {**settings.parameters, **settings.spellings}
    return {
        option.symbol: values[name]
        for name, option in options.items()
        if isinstance(option, Number) and values.get(name) is not None
    }
