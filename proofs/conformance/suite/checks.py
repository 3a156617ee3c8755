"""The suite: checks, each a few cases that are there to catch one kind of fault."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from proofs.conformance.suite import draws, logic, ranges, sweeps
from proofs.conformance.suite.patterns import Draft, Drafts
from proofs.conformance.suite.plan import GRID, MAX_CELLS, MAX_DAYS, Plan, noise, seed_of
from proofs.conformance.suite.probes import LOGIC, RANGE, SAFE_NATS, SAMPLING, Probe, case_of
from proofs.conformance.suite.rates import Array
from reference.errors import InputError
from reference.feedback import FORECASTS

_CHECK_CELLS = 100_000
_SLOW_CELLS = 3000  # of a table for draws, where the reference is slow
_SAMPLING_CELLS = 300_000
_MOST_REPEATS = 200  # to make up for a short horizon
_PARTS = (1 / 64, 1 / 8, 1e-6, 1 / 2, 1 / 1024, math.sqrt(2) / 100, 15 / 16)  # see `Plan.settings`
_MOST_RUNS = 3500  # of one table, for any reason


class Need(Enum):
    """What an implementation has to be like for a check to be run. The value says why it is not."""

    SAMPLES = "the answers show the rule without samples"
    BREVITY = "answers with weights or draws would take too long"
    SPEED = "the time for an entry grows with the number of experts"


class Family(NamedTuple):
    name: str
    group: str
    drafts: Callable[[Plan], Drafts]
    catches: str
    optional: bool = False  # skipping it is reported, and leaves the group complete
    repeats: int = 1  # runs of each table, with different seeds, whose draws are pooled
    cells: int = _SAMPLING_CELLS  # at most, over the repeats of a table
    needs: tuple[Need, ...] = ()
    is_costly: bool = False  # and so not run once its group has failed
    is_mirrored: bool = False  # with signed costs, each table comes negated too
    binds_ties: bool = False  # to the rule of --ties: elsewhere rounding may hide an exact tie

    @property
    def is_bulky(self) -> bool:
        """Its cases are large, and show code that gives its weights little that is new."""
        return self.is_costly and (self.group == SAMPLING or Need.SPEED in self.needs)


_IN_SAMPLES, _HEAVY = (Need.SAMPLES,), (Need.BREVITY, Need.SPEED)

# fmt: off
FAMILIES = (
    Family("day-one", LOGIC, logic.day_one,
           "a first day that is not normalised, or is scored after its update"),
    Family("each-expert", LOGIC, logic.each_expert,
           "an expert who is left out of the update or the vote"),
    Family("tiny", LOGIC, logic.tiny,
           "any slip that shows on two or three experts within three days", binds_ties=True),
    Family("one-expert", LOGIC, logic.one_expert,
           "code that needs a second expert", optional=True),
    Family("reversal", LOGIC, logic.reversal,
           "weights that forget the past, or have a floor", is_mirrored=True),
    Family("equal", LOGIC, logic.equal_costs,
           "days that should change no share, and a constant added to a small total weight"),
    Family("fine", LOGIC, logic.fine_costs,
           "costs that are rounded, thresholded or rescaled", is_mirrored=True),
    Family("rate", LOGIC, logic.rates,
           "a rate that is ignored, rounded or overwritten"),
    Family("large-rate", LOGIC, logic.large_rates,
           "a rate that is clamped", optional=True),
    Family("extreme", LOGIC, logic.extremes,
           "a 0 that is taken for a missing value, and a number that is clamped",
           optional=True, is_costly=True),
    Family("tie", LOGIC, logic.ties,
           "a tie that gives no label, or no update", binds_ties=True),
    Family("near-tie", LOGIC, logic.near_ties,
           "a narrow lead that is taken for a tie"),
    Family("close-vote", LOGIC, logic.close_votes,
           "a head count, and wrong weights that show only in votes"),
    Family("random", LOGIC, logic.random_runs,
           "a wrong rule, and whatever the structured cases miss"),
    Family("many", LOGIC, logic.many_experts,
           "a fixed limit on the number of experts"),
    Family("digits", LOGIC, logic.digits,
           "a cost or a rate that passes through single precision, or a short print format",
           is_mirrored=True),
    Family("tiny-costs", LOGIC, logic.tiny_costs,
           "a small cost that is taken for 0", is_mirrored=True),
    Family("outcome", LOGIC, logic.outcomes,
           "a tie that is broken by reading the outcome", binds_ties=True),
    Family("sizes", LOGIC, logic.sizes,
           "an expert who is lost at the edge of a block, or past a fixed size", is_costly=True),
    Family("lengths", LOGIC, logic.lengths,
           "a day that is lost at the edge of a batch, and a table that is transposed",
           is_costly=True),
    Family("widened", LOGIC, logic.widened,
           "a margin that is lost, but only in the code for many experts", is_costly=True),
    Family("fall", LOGIC, ranges.deepest_fall,
           "a floor under the weights, however low", is_costly=True),
    Family("sweep", LOGIC, sweeps.everyday,
           "a threshold, shortcut or special case at some size, rate or kind of day",
           is_costly=True),
    Family("pure-sweep", LOGIC, sweeps.pure,
           "a shortcut that looks at a whole case, and a cache that outlives one", is_costly=True),
    Family("large-rate-sweep", LOGIC, sweeps.steep,
           "a threshold, shortcut or special case at a large rate", optional=True, is_costly=True),
    Family("extreme-sweep", LOGIC, sweeps.extreme,
           "a threshold, shortcut or special case where another number is at an end of its range",
           optional=True, is_costly=True),
    Family("equal-draws", SAMPLING, draws.equal_draws,
           "a sampler that favours a position, or whose draws depend on one another"),
    Family("unequal-draws", SAMPLING, draws.unequal_draws,
           "a sampler that rounds the weights, ignores them or takes the heaviest"),
    Family("moving-draws", SAMPLING, draws.moving_draws,
           "a draw from the wrong day's weights"),
    Family("first-draws", SAMPLING, draws.first_draws,
           "a first draw that is not random", repeats=100),
    Family("levered-draws", SAMPLING, draws.levered_draws,
           "a wrong rule or rate that shows only in samples", needs=_IN_SAMPLES),
    Family("varied-draws", SAMPLING, draws.varied_draws,
           "costs that are shifted, rounded or clipped, in samples alone",
           needs=_IN_SAMPLES, is_costly=True),
    Family("large-rate-draws", SAMPLING, draws.large_rate_draws,
           "a rate that is clamped, in samples alone",
           optional=True, needs=_IN_SAMPLES, is_costly=True),
    Family("races", SAMPLING, draws.races,
           "a wrong rate that shows only in a sampled total", repeats=150, needs=_IN_SAMPLES),
    Family("close-races", SAMPLING, draws.close_races,
           "1 − η, exp(−η) and 1/(1 + η) mixed up at a small rate, in samples alone",
           repeats=1300, cells=1_000_000, needs=_IN_SAMPLES),
    Family("long-races", SAMPLING, draws.long_races,
           "a rate that is 10% off, in samples alone",
           cells=1_000_000, needs=_IN_SAMPLES, is_costly=True),
    Family("steady-draws", SAMPLING, draws.steady_draws,
           "a rate or another number that is 10% off, in samples alone",
           cells=1_000_000, needs=_IN_SAMPLES, is_costly=True),
    Family("shaped-draws", SAMPLING, draws.shaped_draws,
           "a sampler that is wrong at some size, or for some shape of the weights",
           is_costly=True),
    Family("rare-draws", SAMPLING, draws.rare_draws,
           "a sampler that takes the leader once it is nearly sure", is_costly=True),
    Family("sized-draws", SAMPLING, draws.sized_draws,
           "an expert who is lost at some sizes, in samples alone",
           needs=_IN_SAMPLES, is_costly=True),
    Family("long", RANGE, ranges.long_run,
           "a hard-coded horizon, and anything else that changes with time alone"),
    Family("exhaustion", RANGE, ranges.exhaustion,
           "weights that all underflow, stick at a subnormal value or overflow"),
    Family("comeback", RANGE, ranges.comeback,
           "a weight that reaches zero and never returns", is_mirrored=True),
    Family("wide-comeback", RANGE, ranges.wide_comeback,
           "an expert who is lost for good, but only in the code for many experts", is_costly=True),
    Family("deep-comeback", RANGE, ranges.deep_comeback,
           "a floor under the logarithms of the weights", is_costly=True),
    Family("large-rate-comeback", RANGE, ranges.steep_comeback,
           "one day's factor that underflows or is clipped, and a floor that is far down",
           optional=True, is_costly=True, is_mirrored=True),
    Family("faint-costs", RANGE, ranges.faint_costs,
           "a cost below 1e-12 that is taken for 0", is_costly=True, is_mirrored=True),
    Family("marathon", RANGE, ranges.marathon,
           "a reset, a decay or a lost update on any day, and a 16-bit counter", is_costly=True),
    Family("long-sweep", RANGE, sweeps.long,
           "a threshold, shortcut or special case late in a run, or after a long streak",
           is_costly=True),
    Family("large-rate-deep-sweep", RANGE, sweeps.deep,
           "a threshold, shortcut or special case where a day moves a weight by many nats",
           optional=True, is_costly=True),
    # After the marathon, whose pass tells a capped count from learning that stops.
    Family("high-counts", RANGE, ranges.high_counts,
           "a count of mistakes that is capped, or a table of powers that ends", is_costly=True),
    Family("large-rate-deep-draws", RANGE, draws.magnified_draws,
           "a slight slip in the costs, or a lost update among many experts, in samples alone",
           optional=True, needs=_IN_SAMPLES, is_costly=True),
    Family("runaway-draws", RANGE, draws.runaway,
           "a sampler that explores now and then, in a sampled total",
           needs=_IN_SAMPLES, is_costly=True),
    Family("crowd", RANGE, ranges.crowd,
           "a 16-bit index, and a slip between blocks of a million entries",
           optional=True, needs=(Need.SPEED,), is_costly=True),
    Family("heavy-sweep", RANGE, sweeps.heavy,
           "a threshold, shortcut or special case in a run that is both long and wide",
           optional=True, needs=_HEAVY, is_costly=True),
    Family("heavy-marathon", RANGE, ranges.long_marathon,
           "a reset, a decay or a lost update after the marathon's last day",
           optional=True, needs=_HEAVY, is_costly=True),
)
# fmt: on


@dataclass(frozen=True, eq=False)
class Check:
    """Its cases are made when they are first asked for, since some are seldom needed."""

    plan: Plan
    family: Family
    only: tuple[str, ...] = ()  # ids, or the part of one before a slash

    @property
    def probes(self) -> tuple[Probe, ...]:
        probes = _cases(self.plan, self.family)[0]
        prefixes = tuple(f"{name}/" for name in self.only or [self.family.name])
        return tuple(probe for probe in probes if f"{probe.case.id}/".startswith(prefixes))

    @property
    def shortfall(self) -> str | None:
        """Why the pins leave its purpose untested."""
        return None if self.only else _cases(self.plan, self.family)[1]


def suite(plan: Plan, only: Sequence[str] = ()) -> list[Check]:
    """Every check, or those that hold the cases with these names."""
    families = [family for family in FAMILIES if plan.draws or family.group != SAMPLING]
    if not only:
        return [Check(plan, family) for family in families]
    homes = {name: name.partition("/")[0] for name in only}
    for name, home in homes.items():
        if not any(Check(plan, f, (name,)).probes for f in families if f.name == home):
            raise InputError(
                f"no case is named {name!r} with these flags; mwu vectors --whole lists them"
            )
    return [
        Check(plan, family, tuple(only)) for family in families if family.name in homes.values()
    ]


def _affordable(plan: Plan, family: Family, drafts: list[Draft]) -> list[Draft]:
    """Pinned sizes make cases large, and then a check keeps fewer."""
    if plan.days:
        drafts = [draft for draft in drafts if math.prod(_shape(plan, draft)) <= MAX_CELLS]
    cells = np.cumsum([0, *(math.prod(_shape(plan, draft)) for draft in drafts)])
    if family.is_costly:  # its cases come in order of importance
        return drafts[: max(1, int((cells[1:] <= MAX_CELLS // (16 if plan.is_wide else 2)).sum()))]
    if family.group != LOGIC:
        return drafts
    step = max(1, cells[-1] // _CHECK_CELLS)
    if any(draft.twin for draft in drafts):  # which tell only in numbers
        step = min(step, max(4, cells[-1] // MAX_CELLS))
    kept = list(dict.fromkeys(draft.twin or draft.label for draft in drafts))[::-step]
    return [draft for draft in drafts if (draft.twin or draft.label) in kept]


@lru_cache(maxsize=8 * len(FAMILIES))
def _cases(plan: Plan, family: Family) -> tuple[tuple[Probe, ...], str | None]:
    drafts, shortfall = list(family.drafts(plan)), None
    if family.is_mirrored and plan.signed and not plan.is_wide:
        plain = [draft for draft in drafts if draft.table.min() >= 0]
        drafts += [d._replace(label=f"negative-{d.label}", table=-d.table) for d in plain]
    if family.group == RANGE:
        reasons = [_out_of_reach(plan, draft) for draft in drafts]
        drafts = [draft for draft, reason in zip(drafts, reasons, strict=True) if not reason]
        shortfall = next(filter(None, reasons), None)
    elif plan.n or plan.days:
        drafts = _affordable(plan, family, drafts)
    probes: dict[object, list[Probe]] = {}
    for draft in drafts:
        first = fit(plan, family, draft)
        case = first.case
        outcomes = None if case.outcomes is None else case.outcomes.tobytes()
        # Pins make some drafts alike.
        key = (case.settings, case.values.tobytes(), outcomes, draft.twin)
        probes.setdefault(key, list(_repeated(plan, family, draft, first)))
    return tuple(probe for alike in probes.values() for probe in alike), shortfall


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
        cells = _CHECK_CELLS if plan.is_wide and not family.needs else family.cells
        repeats = min(repeats * draft.repeats, _MOST_RUNS, cells // first.case.values.size)
    yield from map(first.repeated, range(repeats)) if repeats > 1 else [first]


def fit(plan: Plan, family: Family, draft: Draft) -> Probe:
    """The draft as a case of the pinned size, which the algorithm is defined on."""
    name = f"{family.name}/{draft.label}"
    table, n = draft.table, _shape(plan, draft)[1]
    if family.group == SAMPLING:
        cells = family.cells
        if not (family.needs or family.is_costly):
            cells = _SLOW_CELLS if plan.is_slow else cells
            cells = _CHECK_CELLS if plan.is_wide else cells
        table = table[: max(1, cells // n)]
    table = table[: plan.days].take(np.minimum(np.arange(n), table.shape[1] - 1), axis=1)
    if math.isinf(plan.nats(draft.rate)):  # some expert must never be wrong
        table[:, np.argmin(table.sum(axis=0))] = 0
    elif family.group != RANGE and not draft.is_safe:
        table = _within_float64(plan, table, draft.rate)
    given = noise(name, len(table)) < 1 / 2 if draft.outcomes is None else draft.outcomes
    outcomes = np.resize(given, len(table))
    if plan.days:
        # Days without costs go in the middle, so that the first and the last still count.
        middle = [0 if draft.twin else (len(table) + 1) // 2] * (plan.days - len(table))
        table, outcomes = np.insert(table, middle, 0, axis=0), np.insert(outcomes, middle, 0)
    seed = seed_of(f"{family.name}/{draft.twin or draft.label}")
    if plan.template.feedback is FORECASTS and outcomes.dtype.kind != "f":
        table = abs(outcomes[:, None] - table)
    part = _PARTS[seed % len(_PARTS)] if draft.part is None else draft.part
    case = case_of(plan.settings(n, draft.rate, part), table, outcomes, name, seed)
    return Probe(
        case, family.group, plan.exact, binds_ties=family.binds_ties and "ties" in plan.pinned
    )


def _within_float64(plan: Plan, table: Array, rate: float) -> Array:
    """Cut the table before any weight, or the ratio of two, could leave the safe range."""
    step = max(plan.nats(rate), plan.nats(rate, -1) if plan.signed else 0)
    if step * abs(table).max() > 16 and not plan.template.takes_advice:
        table = np.round(table * 16 / step * GRID) / GRID
    totals = np.cumsum(np.maximum(table, 0), axis=0), np.cumsum(np.maximum(-table, 0), axis=0)
    moved = step * (totals[0].max(axis=1) + totals[1].max(axis=1))
    return table[: max(1, np.count_nonzero(moved <= SAFE_NATS))]
