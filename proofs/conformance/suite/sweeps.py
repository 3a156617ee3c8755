"""Runs that cross every size with every rate and every kind of day.

Code can be wrong in a region alone: past a size, under a threshold, on a day of some pattern. A
sweep enters such regions at random. Then it brings the weights level again by plain days, where any
slip that was made on the way shows in full.
"""

import math
from collections.abc import Sequence
from itertools import count

import numpy as np

from proofs.conformance.suite import spells
from proofs.conformance.suite.patterns import Draft, Drafts, random_table
from proofs.conformance.suite.plan import GRID, Plan
from proofs.conformance.suite.probes import SAFE_NATS
from proofs.conformance.suite.rates import Array, log_steps
from proofs.conformance.suite.spells import Dice
from proofs.conformance.suite.truth import shares_of_logs
from reference.algorithm import Algorithm
from reference.feedback import FORECASTS

# The most experts, the most days, and how many runs have about that shape.
_SHAPES = (
    *((2, 900, 7), (3, 400, 7), (8, 200, 14), (24, 100, 14), (48, 80, 5), (90, 60, 5)),
    *((180, 48, 4), (360, 36, 4), (720, 24, 2), (1440, 24, 2), (5600, 8, 1)),
)
_FEW_SHAPES = ((2, 200, 7), (4, 100, 7), (24, 60, 7), (180, 24, 4), (1440, 12, 2))
_TINY_SHAPES = ((2, 40, 7), (6, 30, 7), (40, 12, 4))
_LONG_SHAPES = (
    *((3, 2000, 2), (11, 10_100, 1), (90, 1050, 1)),
    *((24, 900, 1), (130, 260, 2), (350, 520, 1)),
)
_PURE_RUNS = 128
_ROUND_RATES = (1 / 2, 1 / 2, 0.1, 0.1, 1 / 4, 0.3, 0.01, 0.2, 0.05, 1 / 3, 0.001)
# A shape with few runs gets the first of these.
_RATES = (1 / 2, 0.04, 8e-4, 1 / 4, 8e-6, 0.008, 1 / 8, 8e-5, 1 / 2, 8e-7)
_LARGE_RATES = (1000, 30, 3, 200, 1, 10, 0.8)
_LARGE_LINEAR_RATES = (0.999, 0.9, 0.7, 0.9999, 0.99, 0.6)
_PARTS = (0.01, 1e-4, 0.2, 1e-6, 0.7, 1e-3, 0.05, 0.98, 0.4, 1e-5, 0.1)
_EXTREME_PARTS = (1e-8, 0, 1e-13, 1, 1e-18, 1 - 1e-4, 1e-10, 1e-40, 1 - 1e-7)
_TINY_PARTS = (1e-40, 1e-140, 0, 1e-100, 1e-10, 1e-18)
# A double that holds x nats is off by 1e-16·x, and each day may add as much.
_MOST_NAT_DAYS = 4e6


def everyday(plan: Plan) -> Drafts:
    yield from _sweeps(plan, "sweep", _SHAPES, _RATES, _PARTS, is_safe=True)
    for n in () if plan.is_lean or math.isinf(plan.nats(0.1)) else (7, 140, 1100):
        dice = Dice(f"catalogue {n}")
        table = shown(plan, dice, spells.catalogue(dice, plan.n or n), 66, 0.1)
        yield Draft(f"catalogue-{n}", table, 0.1, part=1e-4)


def steep(plan: Plan) -> Drafts:
    if not plan.rate_is_pinned:
        rates = _LARGE_RATES if plan.takes_any_rate else _LARGE_LINEAR_RATES
        yield from _sweeps(plan, "steep", _FEW_SHAPES, rates, _PARTS, is_safe=True)


def deep(plan: Plan) -> Drafts:
    if not plan.rate_is_pinned and plan.takes_any_rate:
        yield from _sweeps(plan, "deep", _FEW_SHAPES, _LARGE_RATES, _PARTS, is_safe=False)
        if plan.varies_other_numbers:  # only then can a weight that is shared out fall far
            faint = _sweeps(plan, "faint", _TINY_SHAPES, _LARGE_RATES, _TINY_PARTS, is_safe=False)
            yield from (draft._replace(label=f"extreme-{draft.label}") for draft in faint)


def extreme(plan: Plan) -> Drafts:
    if plan.varies_other_numbers:
        rates = (1 / 2, 0.3)
        yield from _sweeps(plan, "extreme", _FEW_SHAPES, rates, _EXTREME_PARTS, is_safe=True)


def long(plan: Plan) -> Drafts:
    if not plan.is_lean:
        yield from _sweeps(plan, "long", _LONG_SHAPES, (1 / 2, 8e-4), _PARTS, is_safe=False)
    if not (plan.is_lean or plan.is_wide):  # early days return after more than a cache would hold
        table = random_table(plan, "again", 4500, 16 if plan.template.takes_advice else 3)
        yield Draft("again", np.resize(table, (5001, table.shape[1])), 0.01, 0)


def heavy(plan: Plan) -> Drafts:
    """Over 2²¹ entries, mostly 0 or 1 so that they are quick to write and to read."""
    if not (plan.n or plan.days or plan.is_lean or plan.is_lazy or math.isinf(plan.nats(1 / 2))):
        sweep = _Sweep(plan, Dice("heavy"), 1030, 0.06, 1e-3, is_safe=False)
        sweep.is_binary = True
        sweep.played(1980, pieces=20)
        sweep.is_binary = plan.template.takes_advice
        table, outcomes = sweep.played(2060, pieces=150)
        yield Draft("n1030", table, 0.06, outcomes, part=1e-3)


def pure(plan: Plan) -> Drafts:
    """Runs of one spell, at round rates. Half come again with one thing changed."""
    for steps in () if plan.template.takes_advice else spells.STEPS:
        table = np.round(random_table(plan, f"steps {steps}", 20, 8) * steps) / steps
        came = abs(table[::-1, 0]) if plan.template.feedback is FORECASTS else None
        yield Draft(f"steps-{steps}", table[:, 1:], 0.3, came)
    for index in range(_PURE_RUNS // (8 if plan.is_lean or plan.is_wide else 1)):
        dice = Dice(f"pure {index}")
        n = plan.n or 1 + round(2 ** dice.uniform(0, (4, 4, 8)[index % 3]))
        days = plan.days or max(4, round(dice.scale(1 / 32) * min(160, 5000 / n)))
        rate = dice.pick(*_ROUND_RATES)
        part = dice.pick(0.01, 0.1, 1 / 2, 0.4999999, 1 / n, 1 / days)
        table, outcomes = _Sweep(plan, dice, n, rate, part, is_safe=True).of_one_spell(days)
        if not len(table):
            continue
        yield (draft := Draft(str(index), table, rate, outcomes, part=part))
        if index % 4 == 2:  # for code that judges a case by its first days
            after = random_table(plan, f"pure {index}", 6, n)
            yield draft._replace(label=f"{index}-longer", table=np.vstack([table, after]))
        if index % 4 == 0:
            day, expert, other = len(table) // 2, n // 2, table.copy()
            other[day, expert] = 1 - abs(table[day, expert])
            changes = (
                *({"table": other}, {"table": table[::-1]}, {"table": table[:, ::-1]}),
                *({"rate": rate * (1 - 2**-17)}, {"rate": rate / 2}, {"part": part / 2}),
                {"outcomes": outcomes[::-1]},
            )
            yield draft._replace(label=f"{index}-again", **changes[index // 4 % len(changes)])


def shown(plan: Plan, dice: Dice, opening: Array, days: int, rate: float) -> Array:
    """These days, and then some on which wrong weights show."""
    sweep = _Sweep(plan, dice, opening.shape[1], rate, 0, is_safe=True)
    sweep.is_binary = plan.template.takes_advice
    sweep.add(opening)
    for _ in range(days - len(opening)):
        sweep.show(opening.sum(axis=0), 1)
    return sweep.so_far(days)[0]


def ending(plan: Plan, table: Array, rate: float, part: float) -> Array:
    """A short sweep to follow this table, so that each kind of day comes late in a run too."""
    settings = plan.settings(table.shape[1], rate, part)
    is_coarse = plan.nats(rate) * len(table) > 200_000  # for doubles that have added up every day
    if is_coarse or plan.is_lazy or plan.is_lean or plan.days:
        return table[:0]
    plain = levelling(settings, log_steps(settings, table).sum(axis=0))[:1000]
    sweep = _Sweep(plan, dice := Dice("late"), settings.n, rate, part, is_safe=True)
    sweep.is_binary = settings.takes_advice
    sweep.add(spells.catalogue(dice, settings.n) * sweep.top)
    return np.vstack([plain, sweep.played(150, pieces=40)[0]])


def _sweeps(
    plan: Plan,
    name: str,
    shapes: Sequence[tuple[int, int, int]],
    rates: Sequence[float],
    parts: Sequence[float],
    *,
    is_safe: bool,
) -> Drafts:
    """`is_safe`: a plain product of factors must stay within the range of a double."""
    cells, serial = sum(map(math.prod, shapes)), count()
    if plan.is_lean:
        cells //= 30 if plan.is_slow else 100
    for turn in range(max(runs for *_, runs in shapes)):
        for widest, days, runs in shapes:
            dice = Dice(f"{name} {widest} {turn}")
            n = plan.n or round(widest * dice.uniform(0.75, 1))
            if plan.is_lean:
                days = min(days, 40)
            days = plan.days or max(6, min(days, days * widest // n))
            if turn >= runs or n * days > cells:
                continue
            cells -= n * days
            steepest = math.inf if days < 2000 else _MOST_NAT_DAYS / days**2
            rate = min(rates[turn % len(rates)], steepest)
            rate *= 1 if plan.exact else dice.pick(1, dice.uniform(0.75, 1))
            part = parts[next(serial) % len(parts)]
            sweep = _Sweep(plan, dice, n, rate, part, is_safe=is_safe)
            # A short run has no days to spare for long spells.
            pieces = days if days < 40 else 12 if days >= 1000 else dice.pick(2, 2, 6, 20, 20)
            table, outcomes = sweep.played(days, pieces)
            if len(table):
                yield Draft(f"{widest}-{turn}", table, rate, outcomes, part=part)


def levelling(settings: Algorithm, logs: Array, top: float = 1) -> Array:
    """Plain days, with values up to `top`, after which these logarithms of weights are level."""
    values = np.linspace(0, top, 257)
    steps = log_steps(settings, values)
    if not 0 < abs(steps[-1]) < math.inf:
        return np.zeros((0, len(logs)))
    owed = (logs - logs.min() if steps[-1] < 0 else logs.max() - logs).round(9)
    days = min(math.ceil(owed.max() / abs(steps[-1])), 50_000)
    left = owed - abs(steps[-1]) * np.arange(days)[:, None]
    grid = 1 if settings.takes_advice else GRID / top
    return np.asarray(np.round(np.interp(left, abs(steps), values) * grid) / grid)


class _Sweep:
    """One table as it grows, and roughly the weights that it leads to."""

    def __init__(
        self, plan: Plan, dice: Dice, n: int, rate: float, part: float, *, is_safe: bool
    ) -> None:
        settings = plan.settings(n, rate, part)
        self._plan, self._dice, self._settings = plan, dice, settings
        step = max(plan.nats(rate), plan.nats(rate, -1) * plan.signed, 1e-300)
        self.top = 1.0  # no value is larger
        if not settings.takes_advice:
            steepest = dice.pick(1, 4, 16) if is_safe else math.inf
            top = min(dice.pick(*[1] * 9, dice.scale(1e-4)), steepest / step)
            self.top = 2.0 ** math.floor(math.log2(top))
        self._step = step * self.top
        # Where one mistake takes all of an expert's weight, nothing is left to underflow.
        room = SAFE_NATS / self._step / (1 + plan.signed) if math.isfinite(step) else math.inf
        self._most_days = room if is_safe else max(room, math.sqrt(_MOST_NAT_DAYS / self._step))
        # Code may look at a whole table, or at all the outcomes, to choose a shortcut.
        self.is_binary = settings.takes_advice or dice.random() < 1 / 8
        self._has_labels = dice.random() < 1 / 6
        self._logs = np.log(np.array(settings.prior or np.ones(n), float)[:n])
        self._rows: list[Array] = [np.zeros((0, settings.n))]
        self._outcomes: list[Array] = [np.zeros(0)]
        self._days = 0

    def played(self, days: int, pieces: int) -> tuple[Array, Array]:
        dice, days = self._dice, int(min(days, self._most_days))
        longest = max(1, days // pieces)
        if self._settings.takes_advice and self._step * days < 1:  # so that all weights differ
            self._part(days // 3, is_ladder=True)
        for _ in range(days):
            if (left := days - self._days) <= 0:
                break
            length = dice.pick(longest, longest * dice.random(), longest * dice.scale(1 / longest))
            if dice.random() < 1 / 4:
                self._part(int(min(longest * dice.random(), left / 3)))
                left = days - self._days
            before = self._logs.copy()
            self._add_spell(max(1, int(min(length + 1 / 2, left / 2 - 1))))
            with np.errstate(invalid="ignore"):
                moves = np.nan_to_num(self._logs - before)
            self.show(moves, longest)
            if np.ptp(self._logs.clip(-1e300)) > dice.pick(1, 4, 40):
                self.add(levelling(self._settings, self._logs, self.top))
                self.show(moves, longest)
        return self.so_far(days)

    def of_one_spell(self, days: int) -> tuple[Array, Array]:
        self._add_spell(days := int(max(1, min(days, self._most_days - 3))))
        if self._settings.votes and self._dice.random() < 1 / 2:
            self.show(self._logs, 3)
        return self.so_far(days + 3)

    def so_far(self, days: int) -> tuple[Array, Array]:
        return np.vstack(self._rows)[:days], np.concatenate(self._outcomes)[:days]

    def _part(self, days: int, *, is_ladder: bool = False) -> None:
        """Leaves one expert far ahead or far behind, or two camps, or a ladder."""
        if math.isfinite(self._step):
            n = len(self._logs)
            rank = np.argsort(self._dice.order(self._logs))
            rungs = self._dice.pick(rank > 0, rank > 1, rank == 0, rank < n / 2, rank / n)
            rungs = rank / n if is_ladder else rungs
            self.add(self.top * (np.arange(days)[:, None] < days * rungs))

    def _add_spell(self, days: int) -> None:
        dice, top = self._dice, self.top
        yesterday = abs(self._rows[-1][-1:]).sum(axis=0) / top
        faintest = 1 if self.is_binary else min(1 / 2, 1e-8 / self._step / days)
        rows = spells.spell(dice, days, self._logs, yesterday, faintest)
        rows = spells.signed(dice, rows) if self._plan.signed else rows
        outcomes = np.zeros(days)
        if self._settings.feedback is FORECASTS:
            outcomes = spells.outcomes_for(dice, rows, shares_of_logs(self._logs))
            outcomes = outcomes.round() if self._has_labels else outcomes
        rows = rows.round() if self.is_binary else rows
        if math.isinf(self._step):  # or nobody would be left after a day or two
            doomed = dice.permutation(np.flatnonzero(np.isfinite(self._logs)))[1 : days + 1]
            rows = rows * np.isinf(self._logs)
            rows[days - 1 - np.arange(len(doomed)), doomed] = 1
        if self._settings.takes_advice:
            outcomes = spells.labels_for(dice, rows)
        if self._plan.exact:
            rows, outcomes = (np.round(values * GRID) / GRID for values in (rows, outcomes))
        self.add(rows * top, outcomes * top)

    def show(self, moves: Array, most: int) -> None:
        """Days on which wrong weights give a wrong vote, total or blend."""
        if self._settings.votes:
            for _ in range(1 if math.isinf(self._step) else min(3, most)):
                row = spells.close_vote(self._dice, self._logs)
                is_fatal = math.isinf(self._step) and np.isinf(self._logs[~row]).all()
                self.add(1.0 * (row ^ is_fatal)[None])
        elif days := min(most, self._dice.pick(0, 0, 1, 2, 6)):
            # Those who fared alike in the last spell share its errors, which then add up.
            row = np.argsort(self._dice.order(moves)) < len(moves) // 2
            row = moves > moves.mean() if np.ptp(moves) else row
            self.add(self.top * np.resize([row, ~row], (days, len(row))))

    def add(self, rows: Array, outcomes: Array | None = None) -> None:
        if outcomes is None:  # forecasts that miss an outcome of 0 cost what costs do
            outcomes = self._dice.rand(len(rows)).round() * self._settings.takes_advice
        rows = np.round(rows / self.top) * self.top if self.is_binary else rows
        steps = log_steps(
            self._settings, rows, 0 if self._settings.takes_advice else outcomes[:, None]
        )
        if self._plan.is_lazy:
            kept = [self._follows_vote(*day) for day in zip(rows, steps, strict=True)]
            rows, outcomes = rows[kept], outcomes[kept]
        else:
            self._logs += steps.sum(axis=0)
        self._rows.append(rows)
        self._outcomes.append(outcomes)
        self._days += len(rows)

    def _follows_vote(self, row: Array, steps: Array) -> bool:
        """False for a tie, after which lazy weights could go either way."""
        lead = shares_of_logs(self._logs) @ row - 1 / 2
        if lead > 1e-9:
            self._logs += steps
        return bool(abs(lead) > 1e-9)
