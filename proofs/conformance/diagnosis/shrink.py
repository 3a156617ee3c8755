"""Makes a failing case as small and as plain as it can be while it fails in the same way.

It stops on a count of its work, never on a clock, so that two runs give one report.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from proofs.conformance.judging.examine import Assessment
from proofs.conformance.suite.plan import Plan
from proofs.conformance.suite.probes import RANGE, Probe, case_of
from proofs.conformance.suite.rates import Array
from reference.algorithm import Algorithm

_MOST_ASKS = 250
_MOST_CELLS = 400_000  # over all of them
_ASKS_FOR = {"crash": 4, "junk": 4, "flood": _MOST_ASKS, "hang": _MOST_ASKS}  # these take longer
_SHORT = 48  # days, or entries, that are worth trying one at a time


class _SpentError(Exception):
    pass


def shrink(
    result: Assessment, group: str, plan: Plan, examine: Callable[[Probe], Assessment]
) -> Assessment:
    """What the plan pins stays as it is."""
    kind = result.findings[group].kind
    if result.is_pooled or kind in ("start", "hang", "flood"):
        return result
    shrinker = _Shrinker(result, group, plan, examine)
    try:
        if kind == "draws":
            shrinker.run_on_draws()
        else:
            shrinker.run()
            return _dated(shrinker.best, group, plan)
    except _SpentError:
        pass
    return shrinker.best


def _dated(result: Assessment, group: str, plan: Plan) -> Assessment:
    """A total that is right without its last day first goes wrong on that day."""
    finding = result.findings[group]
    if finding.kind != "value" or finding.day or plan.days:
        return result
    return replace(result, findings={group: finding._replace(day=result.probe.days)})


class _Shrinker:
    def __init__(
        self, result: Assessment, group: str, plan: Plan, examine: Callable[[Probe], Assessment]
    ) -> None:
        self.best, self._group, self._plan, self._examine = result, group, plan, examine
        self._asks, self._cells = 0, 0

    @property
    def days(self) -> int:
        return self.best.probe.days

    @property
    def table(self) -> Array:
        case = self.best.probe.case
        return self.best.probe.truth.costs if case.settings.takes_advice else case.values

    @property
    def outcomes(self) -> Array:
        outcomes = self.best.probe.case.outcomes
        return np.zeros(self.days) if outcomes is None else np.asarray(outcomes)

    def run(self) -> None:
        before = None
        while before is not self.best:
            before = self.best
            self._cut_the_end()
            self._drop_experts()
            self._shorten_stretches()
            if self.days > _SHORT:
                self._cut_the_end()
                self._simplify()
                return
            for day in reversed(range(self.days)):
                self.keep_days(np.delete(np.arange(self.days), day))
            self._simplify()

    def run_on_draws(self) -> None:
        """Coarsely: cut any closer, a replay with other draws would often pass."""
        while self.days > 1000 and self.keep_days(np.arange(self.days // 2)):
            pass
        while self._group == RANGE and self.keep_days(np.flatnonzero(np.arange(self.days) % 4)):
            pass

    def _attempt(self, table: Array, outcomes: Array, settings: Algorithm | None = None) -> bool:
        old = self.best.probe
        settings = settings or old.case.settings.but(n=table.shape[1])
        case = case_of(settings, table, outcomes, old.case.id, old.case.seed)
        probe = replace(old, case=case, original=None, is_trial=table.size > _SHORT)
        self._asks, self._cells = self._asks + 1, self._cells + table.size
        if self._asks > _MOST_ASKS or self._cells > _MOST_CELLS:
            raise _SpentError
        if probe.obstacle:
            return False
        result = self._examine(probe)
        self._asks += sum(_ASKS_FOR.get(each.kind, 0) for each in result.findings.values())
        found = result.findings.get(self._group)
        if not found or found.kind != self.best.findings[self._group].kind:
            return False
        self.best = result
        return True

    def keep_days(self, kept: Array) -> bool:
        if not self._plan.days:
            return 0 < len(kept) < self.days and self._attempt(
                self.table[kept], self.outcomes[kept]
            )
        emptied = np.zeros_like(self.table)
        emptied[kept] = self.table[kept]
        return not np.array_equal(emptied, self.table) and self._attempt(emptied, self.outcomes)

    def _cut_the_end(self) -> None:
        if day := self.best.findings[self._group].day:
            _ = self.keep_days(np.arange(day - 1)) or self.keep_days(np.arange(min(day, self.days)))
        else:
            self._shorten(0, self.days)

    def _shorten(self, start: int, stop: int) -> None:
        """Keep as few as will do of these days, by bisection."""
        too_few, enough = -1, stop - start
        while enough - too_few > 1:
            # Most stretches are needed whole, or not at all.
            count = 0 if too_few < 0 else enough - 1 if enough == stop - start else None
            count = (too_few + enough) // 2 if count is None else count
            dropped = np.arange(start + count, start + enough)
            if self.keep_days(np.delete(np.arange(self.days), dropped)):
                enough = count
            else:
                too_few = count

    def _shorten_stretches(self) -> None:
        spans = list(stretches(self.table))
        if len(spans) > _SHORT // 4:
            size = self.days // 2
            while size > self.days // _SHORT and size > 1:
                for start in reversed(range(0, self.days - size + 1, size)):
                    self.keep_days(np.delete(np.arange(self.days), slice(start, start + size)))
                size //= 2
            return
        for start, stop in reversed(spans):
            self._shorten(start, stop)

    def _drop_experts(self) -> None:
        size = 0 if self._plan.n else self.table.shape[1] // 2
        while size:
            for start in reversed(range(0, self.table.shape[1], size)):
                table = np.delete(self.table, slice(start, start + size), axis=1)
                # One expert is an edge of its own, and makes a poor example of anything else.
                if 2 <= table.shape[1] < self.table.shape[1]:
                    self._attempt(table, self.outcomes)
            size //= 2

    def _simplify(self) -> None:
        if self.outcomes.any() and not self._attempt(self.table, np.zeros(self.days)):
            _ = self.outcomes.all() or self._attempt(self.table, np.ones(self.days))
        if self.table.size > _SHORT:
            return
        for place in np.ndindex(self.table.shape):
            for plainer in (0, 1, -1, 0.5):
                if self.table[place] == plainer:
                    break
                table = self.table.astype(float)
                table[place] = plainer
                if (plainer >= 0 or self._plan.signed) and self._attempt(table, self.outcomes):
                    break
        settings = self.best.probe.case.settings
        plain = [self._plan.settings(settings.n, rate) for rate in (1 / 2, 1 / 4)]
        if settings not in plain:
            any(self._attempt(self.table, self.outcomes, other) for other in plain)


def stretches(table: Array) -> Iterator[tuple[int, int]]:
    """The start and stop of each run of equal rows."""
    starts = np.flatnonzero((table[1:] != table[:-1]).any(axis=1)) + 1
    return zip([0, *starts.tolist()], [*starts.tolist(), len(table)], strict=True)
