"""The suite: checks, each a few cases that are there to catch one kind of fault."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from proofs.conformance.suite import patterns
from proofs.conformance.suite.patterns import Draft, Drafts
from proofs.conformance.suite.plan import GRID, MAX_CELLS, MAX_DAYS, Array, Plan, noise, seed_of
from proofs.conformance.suite.probes import LOGIC, RANGE, SAFE_NATS, SAMPLING, Probe, case_of

_CHECK_CELLS = 100_000  # pinned sizes make cases large, and then a check keeps fewer
_SAMPLING_CELLS = 300_000
_MOST_REPEATS = 200


class Family(NamedTuple):
    name: str
    group: str
    drafts: Callable[[Plan], Drafts]
    catches: str
    optional: bool = False  # skipping it is reported, and leaves the group complete
    repeats: int = 1  # runs of each table, with different seeds, whose draws are pooled
    cells: int = _SAMPLING_CELLS  # at most, over the repeats of a table
    last_resort: bool = False  # run only where an answer has nothing but samples


# fmt: off
FAMILIES = (
    Family("day-one", LOGIC, patterns.day_one,
           "a first day that is not normalised, or is scored after its update"),
    Family("each-expert", LOGIC, patterns.each_expert,
           "an expert who is left out of the update or the vote"),
    Family("tiny", LOGIC, patterns.tiny,
           "any slip that shows on two or three experts within three days"),
    Family("one-expert", LOGIC, patterns.one_expert,
           "code that needs a second expert", optional=True),
    Family("reversal", LOGIC, patterns.reversal,
           "weights that forget the past, or have a floor"),
    Family("equal", LOGIC, patterns.equal_costs,
           "days that should change no share, and a constant added to a small total weight"),
    Family("fine", LOGIC, patterns.fine_costs,
           "costs that are rounded, thresholded or rescaled"),
    Family("rate", LOGIC, patterns.rates,
           "a rate that is ignored, rounded or overwritten"),
    Family("large-rate", LOGIC, patterns.large_rates,
           "a rate that is clamped", optional=True),
    Family("tie", LOGIC, patterns.ties,
           "a tie that gives no label, or no update"),
    Family("near-tie", LOGIC, patterns.near_ties,
           "a narrow lead that is taken for a tie"),
    Family("close-vote", LOGIC, patterns.close_votes,
           "a head count, and wrong weights that show only in votes"),
    Family("random", LOGIC, patterns.random_runs,
           "a wrong rule, and whatever the structured cases miss"),
    Family("many", LOGIC, patterns.many_experts,
           "a fixed limit on the number of experts"),
    Family("equal-draws", SAMPLING, patterns.equal_draws,
           "a sampler that favours a position, or whose draws depend on one another"),
    Family("unequal-draws", SAMPLING, patterns.unequal_draws,
           "a sampler that rounds the weights, ignores them or takes the heaviest"),
    Family("moving-draws", SAMPLING, patterns.moving_draws,
           "a draw from the wrong day's weights"),
    Family("first-draws", SAMPLING, patterns.first_draws,
           "a first draw that is not random", repeats=100),
    Family("levered-draws", SAMPLING, patterns.levered_draws,
           "a wrong rule or rate that shows only in samples", last_resort=True),
    Family("races", SAMPLING, patterns.races,
           "a wrong rate that shows only in a sampled total", repeats=150, last_resort=True),
    Family("close-races", SAMPLING, patterns.close_races,
           "1 − η, exp(−η) and 1/(1 + η) mixed up at a small rate, in samples alone",
           repeats=1300, cells=1_000_000, last_resort=True),
    Family("long", RANGE, patterns.long_run,
           "a hard-coded horizon, and anything else that changes with time alone"),
    Family("exhaustion", RANGE, patterns.exhaustion,
           "weights that all underflow, stick at a subnormal value or overflow"),
    Family("comeback", RANGE, patterns.comeback,
           "a weight that reaches zero and never returns"),
)
# fmt: on


@dataclass(frozen=True, eq=False)
class Check:
    family: Family
    probes: tuple[Probe, ...]
    shortfall: str | None = None  # why the pins leave its purpose untested


@lru_cache(maxsize=16)
def suite(plan: Plan) -> tuple[Check, ...]:
    draws = not plan.template.votes
    checks = (_check(plan, family) for family in FAMILIES if draws or family.group != SAMPLING)
    return tuple(check for check in checks if check.probes or check.shortfall)


def _check(plan: Plan, family: Family) -> Check:
    drafts, shortfall = list(family.drafts(plan)), None
    if family.group == RANGE:
        reasons = [_out_of_reach(plan, draft) for draft in drafts]
        drafts = [draft for draft, reason in zip(drafts, reasons, strict=True) if not reason]
        shortfall = next(filter(None, reasons), None)
    elif family.group == LOGIC and (plan.n or plan.days):
        cells = sum(math.prod(_shape(plan, draft)) for draft in drafts)
        drafts = drafts[:: -max(1, cells // _CHECK_CELLS)][::-1]
    probes: dict[object, list[Probe]] = {}
    for draft in drafts:
        first = fit(plan, family, draft)
        case = first.case
        outcomes = None if case.outcomes is None else case.outcomes.tobytes()
        key = (case.settings, case.values.tobytes(), outcomes)  # pins make some drafts alike
        probes.setdefault(key, list(_repeated(plan, family, draft, first)))
    return Check(family, tuple(probe for alike in probes.values() for probe in alike), shortfall)


def _shape(plan: Plan, draft: Draft) -> tuple[int, int]:
    return plan.days or len(draft.table), plan.n or draft.table.shape[1]


def _out_of_reach(plan: Plan, draft: Draft) -> str | None:
    needed = len(draft.table)
    if needed > MAX_DAYS:
        return f"the rate is too small to reach underflow within {MAX_DAYS:,} days"
    if plan.days and needed > plan.days:
        return f"reaching underflow at this rate takes {needed:,} days, not {plan.days:,}"
    if math.prod(_shape(plan, draft)) > MAX_CELLS:
        return f"reaching underflow at this rate and size takes over {MAX_CELLS:,} entries"
    return None


def _repeated(plan: Plan, family: Family, draft: Draft, first: Probe) -> Iterator[Probe]:
    """Where a short horizon is pinned, repeats make up for the draws that it cuts off."""
    repeats = family.repeats
    if family.group == SAMPLING:
        repeats = max(repeats, min(round(len(draft.table) / first.days), _MOST_REPEATS))
        repeats = min(repeats, family.cells // first.case.values.size)
    if repeats <= 1:
        yield first
        return
    for index in range(repeats):
        name = f"{first.case.id}/{index}"
        yield replace(first, case=replace(first.case, id=name, seed=seed_of(name)), original=first)


def fit(plan: Plan, family: Family, draft: Draft) -> Probe:
    """The draft as a case of the pinned size, which the algorithm is defined on."""
    name = f"{family.name}/{draft.label}"
    table, n = draft.table, _shape(plan, draft)[1]
    if family.group == SAMPLING:
        table = table[: max(1, _SAMPLING_CELLS // n)]
    table = table[: plan.days, np.minimum(np.arange(n), table.shape[1] - 1)]
    if plan.template.algorithm == "halving":
        table[:, np.argmin(table.sum(axis=0))] = 0
    elif family.group != RANGE:
        table = _within_float64(plan, table, draft.rate)
    given = noise(name, len(table)) < 1 / 2 if draft.outcomes is None else draft.outcomes
    outcomes = np.resize(given, len(table))
    if plan.days:
        # Days without costs go in the middle, so that the first and the last still count.
        middle = [(len(table) + 1) // 2] * (plan.days - len(table))
        table, outcomes = np.insert(table, middle, 0, axis=0), np.insert(outcomes, middle, 0)
    case = case_of(plan.settings(n, draft.rate), table, outcomes, name, seed_of(name))
    return Probe(case, family.group, plan.exact)


def _within_float64(plan: Plan, table: Array, rate: float) -> Array:
    """Cut the table before any weight, or the ratio of two, could leave the safe range."""
    step = max(plan.nats(rate), plan.nats(rate, -1) if plan.signed else 0)
    if step > 16 and not plan.template.takes_advice:
        table = np.round(table * 16 / step * GRID) / GRID
    totals = np.cumsum(np.maximum(table, 0), axis=0), np.cumsum(np.maximum(-table, 0), axis=0)
    moved = step * (totals[0].max(axis=1) + totals[1].max(axis=1))
    return table[: max(1, np.count_nonzero(moved <= SAFE_NATS))]
