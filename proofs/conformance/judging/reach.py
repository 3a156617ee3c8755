"""What right answers vouch for: the neighbours that they rule out, and how far the cases went.

A neighbour is ruled out once the implementation's answer to some table is wrong for it.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

import numpy as np

from proofs.conformance.adapters.answers import Answer
from proofs.conformance.judging import sampling
from proofs.conformance.judging.examine import Assessment, Examiner
from proofs.conformance.judging.judge import judge
from proofs.conformance.judging.neighbours import RATE_ERROR, Neighbour, neighbours, rates_off
from proofs.conformance.suite.plan import Plan
from proofs.conformance.suite.probes import RANGE, SAMPLING
from proofs.conformance.suite.truth import Truth
from reference.errors import InputError, UndecidedError

FALSE_PASS = 1e-9  # at most, the chance that a neighbour's own draws rule it out
_FINER_ERRORS = (Fraction(1, 20), Fraction(1, 50), *(Fraction(1, 10**k) for k in range(2, 10)))
_TELLING_TABLES, _TELLING_CELLS = 12, 2000
_RACES = ("races", "close-races", "long-races", "steady-draws", "levered-draws")


class Standing(NamedTuple):
    name: str
    text: str
    group: str
    ruled_out_by: str | None  # the name of a case


class Reach(NamedTuple):
    experts: tuple[int, int]  # the fewest and the most
    days: int
    nats_behind: int  # the furthest that an expert came back from
    rate_error: float | None  # the least one that was ruled out, as a part of the rate
    neighbours: tuple[Standing, ...]


class _Table(NamedTuple):
    """One case, and the answers to it under each seed."""

    name: str
    group: str
    truth: Truth
    answers: Sequence[Answer]

    @property
    def draws(self) -> int:
        return self.truth.days * len(self.answers)


def reach_of(
    results: Iterable[Assessment], plan: Plan, examiner: Examiner, groups: Collection[str]
) -> Reach | None:
    """`results` have no findings, and `groups` must be earned. None if there is no answer."""
    tables = sorted(_tables(results), key=_effort)
    if not tables:
        return None
    evidence = _Tables(tables, examiner, is_open=plan.is_open)
    is_sampled = any(a.sampled and not a.only_sampled for table in tables for a in table.answers)
    # A slow reference cannot replay every table for a neighbour that draws do not rule out.
    races = {t.name for t in tables if t.answers[0].only_sampled and t.name.startswith(_RACES)}
    among = races if races and not plan.is_open and plan.is_slow else None
    asked = (each for each in neighbours(plan, is_sampled=is_sampled) if each.group in groups)
    tried = (evidence.standing(each, None if each.group == RANGE else among) for each in asked)
    standings = [standing for standing in tried if standing]
    sizes = [table.truth.case.settings.n for table in tables]
    deepest = [table for table in tables if "comeback/" in table.name] or tables
    return Reach(
        (min(sizes), max(sizes)),
        max(table.truth.days for table in tables),
        max(_return(table.truth) for table in deepest),
        evidence.least_rate_error(plan, standings),
        tuple(standings),
    )


def _tables(results: Iterable[Assessment]) -> Iterable[_Table]:
    answered = (result for result in dict.fromkeys(results) if result.answer and result.probe.days)
    for probe, group in groupby(answered, key=lambda result: result.probe.table):
        repeats = list(group)
        yield _Table(
            probe.name, probe.group, repeats[0].truth, [r.answer for r in repeats if r.answer]
        )


def _effort(table: _Table) -> tuple[bool, int]:
    """Small tables come first. But draws tell most on the races, the short ones soonest."""
    if table.answers[0].only_sampled:
        return not table.name.startswith(_RACES), -len(table.answers)
    return False, table.truth.case.values.size


def _motion(truth: Truth) -> float:
    """How far the shares travel, which is about how much a wrong rate changes them."""
    return float(abs(np.diff(truth.shares, axis=0)).sum()) / math.sqrt(truth.days)


def _return(truth: Truth) -> int:
    depths = truth.depths()[:-1]
    return int(np.maximum.accumulate(depths)[depths == 0].max())


class _Tables:
    def __init__(self, tables: Sequence[_Table], examiner: Examiner, *, is_open: bool) -> None:
        self._is_open = is_open
        self._tables, self._examiner = list(tables), examiner
        # Any table may be the one that rules a neighbour out. The extra nat covers rounding.
        self._threshold = math.log(len(tables) / FALSE_PASS) + 1

    def standing(
        self, neighbour: Neighbour, among: Collection[str | None] | None = None
    ) -> Standing | None:
        """None for a neighbour that cannot be run on any of the cases, and so is none."""
        is_tried = is_defined = False
        for index, table in enumerate(self._tables):
            if (among and table.name not in among) or not self._can_tell(table, neighbour):
                continue
            is_tried = True
            try:
                other = neighbour.truth(table.truth)
                is_defined = True
                if other and self._tells_apart(table, other, neighbour.group):
                    self._tables.insert(0, self._tables.pop(index))  # it may well tell the next
                    return Standing(*neighbour[:3], table.name)
            except (InputError, UndecidedError):
                continue
        return None if is_tried and not is_defined else Standing(*neighbour[:3], None)

    def least_rate_error(self, plan: Plan, standings: Sequence[Standing]) -> float | None:
        names = {neighbour.name for neighbour in rates_off(plan, RATE_ERROR)}
        coarse = [standing for standing in standings if standing.name in names]
        if not coarse or not all(standing.ruled_out_by for standing in coarse):
            return None
        # To save time. A finer error that only another table shows goes unreported.
        tellers, least = {standing.ruled_out_by for standing in coarse}, RATE_ERROR
        if self._tables[0].answers[0].only_sampled and plan.is_slow:
            return float(least)
        small = (t for t in self._tables if t.truth.case.values.size <= _TELLING_CELLS)
        exact = [table for table in small if not table.answers[0].only_sampled]
        exact.sort(key=lambda table: -_motion(table.truth))
        tellers |= {table.name for table in exact[:_TELLING_TABLES]}
        for error in _FINER_ERRORS:
            finer = (self.standing(other, tellers) for other in rates_off(plan, error))
            if not all(standing is None or standing.ruled_out_by for standing in finer):
                break
            least = error
        return float(least)

    def _can_tell(self, table: _Table, neighbour: Neighbour) -> bool:
        """A shortcut: a lost expert takes a long run, and no costs or a few draws tell nothing."""
        if neighbour.group == RANGE and not self._is_open:
            return table.group == RANGE
        if not table.truth.costs.any():
            return False
        by_draws = table.answers[0].only_sampled or neighbour.group == SAMPLING
        return not by_draws or table.draws >= sampling.FEWEST_DRAWS

    def _tells_apart(self, table: _Table, other: Truth, group: str) -> bool:
        tolerance, first = self._examiner.tolerance, table.answers[0]
        if group != SAMPLING and not first.only_sampled:
            with np.errstate(all="ignore"):
                return judge(other, first, tolerance)[0] is not None
        if SAMPLING in self._examiner.waived or not first.sampled:
            return False
        error = float(tolerance) + other.error
        return sampling.evidence(table.truth, table.answers, other.shares, error) > self._threshold
