"""Runs checks against a live implementation."""

import math
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import Any

from proofs.conformance.adapters.answers import NoAnswerError
from proofs.conformance.adapters.implementations import Implementation
from proofs.conformance.diagnosis.shrink import shrink
from proofs.conformance.judging.examine import (
    Assessment,
    Examiner,
    tally_of,
    unanswered,
    with_peeking,
)
from proofs.conformance.judging.sampling import MOST_ANSWERS, is_suspect
from proofs.conformance.report import SKIPPED, CheckOutcome, Report
from proofs.conformance.suite.checks import FAMILIES, Check, Need, suite
from proofs.conformance.suite.plan import Plan, word_for
from proofs.conformance.suite.probes import LOGIC, RANGE, SAMPLING, Probe
from proofs.conformance.verdicts import earned, failures_of, outcome_of, pins_to_drop, report_of

# A restart takes time, and a hang a whole timeout. Each has a price, and patience is limited.
_PRICES = {"crash": 1, "junk": 1, "hang": 4, "flood": 4, "start": 8}
_CHECK_PATIENCE = 3
_PATIENCE_WITHOUT_ANSWERS = 8
_MOST_HANGS = 4
_MOST_FOLLOW_UPS = 12
_LONGEST_INLINE_CASE = 1000
_WIDE = 4000  # experts
_MOST_AHEAD = 800_000  # entries, in the cases that are expected and not yet judged
_QUICK = 4e-6  # seconds an entry
_MAY_BE_SKIPPED = "if your code is not meant for the failed cases, it may answer them with skip"
_SEED_IGNORED = "every seed gave the same draws, so short runs could not be tested together"


class Verification:
    def __init__(
        self, implementation: Implementation, plan: Plan, examiner: Examiner, flags: Sequence[str]
    ) -> None:
        """`flags` are those that a replay needs, apart from the plan's."""
        self._implementation, self._plan, self._examiner = implementation, plan, examiner
        self._flags = flags
        self._results: list[Assessment] = []
        self._outcomes: list[CheckOutcome] = []
        self._notes: dict[str, None] = {}
        self._asked = 0
        self._trouble: list[int] = []  # the price of each crash or hang so far
        self._paces: dict[bool, float] = {}  # the least time an entry, in wide cases and in others
        self._overhead = math.inf  # the least time for a case
        self._upcoming: Iterator[Probe] = iter(())
        self._expected: dict[Probe, int] = {}  # their sizes
        self._entries_ahead = 0

    def examine(self, probe: Probe) -> Assessment:
        return self._examiner.examine(self._implementation, probe)

    @property
    def has_failed(self) -> bool:
        return any(result.findings for result in self._results)

    @property
    def _has_given_up(self) -> bool:
        if len(self._trouble) == self._asked:
            return sum(self._trouble) >= _PATIENCE_WITHOUT_ANSWERS
        return self._trouble.count(_PRICES["hang"]) >= _MOST_HANGS

    def run_all(
        self, checks: Sequence[Check], progress: Callable[[Sequence[Check]], Iterable[Check]] = iter
    ) -> None:
        needed = (check for check in checks if not self._needless(check))
        self._upcoming = (probe for check in needed for probe in check.probes if not probe.obstacle)
        for check in progress(checks):
            self.run(check)

    def _look_ahead(self, probe: Probe) -> None:
        """Keeps the implementation busy, and the further ahead the longer it has been right."""
        self._entries_ahead -= self._expected.pop(probe, 0)
        while len(self._expected) <= self._asked and self._entries_ahead < _MOST_AHEAD:
            if not (upcoming := next(self._upcoming, None)):
                return
            self._implementation.expect(upcoming)
            if upcoming is not probe:
                self._expected[upcoming] = upcoming.case.values.size
                self._entries_ahead += upcoming.case.values.size

    def run(self, check: Check) -> None:
        family = check.family
        results = [] if self._needless(check) else list(self._ask(check.probes))
        if reason := self._needless(check, results):
            self._outcomes.append(CheckOutcome(family.name, family.group, SKIPPED, reason=reason))
            if reason == Need.SPEED.value:
                self._notes[f"the largest cases were left out: {reason}"] = None
            return
        if not (check.probes or check.shortfall):
            return
        not_run, shortfall = len(check.probes) - len(results), self._shortfall(check, results)
        if family.group == SAMPLING and self._plan.days and _SEED_IGNORED in self._notes:
            shortfall = _SEED_IGNORED  # under a short horizon, the repeats were all that there was
        if family.binds_ties:
            results = with_peeking(results, self._examiner.tolerance)
        if family.group == RANGE and any(SAMPLING in r.findings for r in self._results):
            for index, result in enumerate(results):
                if RANGE in result.findings and result.findings[RANGE].is_sampled:
                    results[index] = replace(result, findings={})
                    shortfall = "samples cannot show it until the sampling cases pass"
        self.record(
            family.name,
            family.group,
            results,
            not_run=not_run,
            shortfall=shortfall,
            optional=family.optional and not check.only,
        )

    def _ask(self, probes: Iterable[Probe]) -> Iterator[Assessment]:
        has_failed = self.has_failed
        for _, repeats in groupby(self._answers(probes), key=lambda result: result.probe.table):
            runs = list(repeats)
            if not (runs[-1].findings or SAMPLING in self._examiner.waived):
                runs[-1] = self._pooled(runs, 0 if has_failed else _MOST_FOLLOW_UPS) or runs[-1]
            has_failed = has_failed or any(run.findings for run in runs)
            yield from runs

    def _answers(self, probes: Iterable[Probe]) -> Iterator[Assessment]:
        spent = sum(self._trouble)
        for probe in probes:
            if self._has_given_up or sum(self._trouble) - spent >= _CHECK_PATIENCE:
                return
            self._look_ahead(probe)
            result = self.examine(probe)
            if result.findings:  # which makes some cases needless
                self._upcoming = iter(())
            if result.answer:
                self._note_pace(probe, self._implementation.seconds)
            self._asked += 1
            self._trouble += [
                _PRICES[f.kind] for f in result.findings.values() if f.kind in _PRICES
            ]
            yield result

    def _note_pace(self, probe: Probe, seconds: float) -> None:
        """Wide cases are short, so a fixed cost, such as a start-up, would pass for growth."""
        self._overhead, is_wide = min(self._overhead, seconds), probe.case.settings.n > _WIDE
        pace = (seconds - is_wide * self._overhead) / probe.case.values.size
        self._paces[is_wide] = min(pace, self._paces.get(is_wide, pace))

    def _pooled(self, first: list[Assessment], follow_ups: int) -> Assessment | None:
        """A failure, if the draws of these runs of one table are too unlikely together.

        Draws that look odd, but prove nothing, are run again until they look right or fail.
        """
        runs, table = list(first), first[0].probe.table
        while (tally := tally_of(runs)) and is_suspect(tally):
            failed = self._examiner.with_pool(runs[-1], tally)
            if not (_are_independent(runs) or self._draws_afresh):
                self._notes |= dict.fromkeys([_SEED_IGNORED] * bool(failed))
                return None
            if failed or len(runs) > len(first) * follow_ups or self._asked > MOST_ANSWERS // 4:
                return failed
            for ahead in self._expected:  # a follow-up waits behind them, so use the time
                ahead.truth.shares  # noqa: B018
            indices = range(len(runs), len(runs) + len(first))
            runs += (more := list(self._answers(map(table.repeated, indices))))
            if failed := next((run for run in more if run.findings), None):
                return replace(failed, is_pooled=True)
            if len(more) < len(first):
                break
        return None

    @cached_property
    def _draws_afresh(self) -> bool:
        """A fixed seed is no fault, but runs that share one are not independent."""
        [check] = suite(self._plan, ["first-draws"])
        return _are_independent(map(self.examine, check.probes[:20]))

    def record(self, name: str, group: str, results: Sequence[Assessment], **details: Any) -> None:
        self._results += (replace(result, tally=None) for result in results)  # which is large
        self._outcomes.append(outcome_of(name, group, results, **details))

    def _needless(self, check: Check, fresh: Sequence[Assessment] = ()) -> str | None:
        family, is_named = check.family, bool(check.only)
        if family.group in self._examiner.waived:
            return "waived by --skip"
        is_spared = family.is_costly and not (is_named or fresh)
        if is_spared and any(family.group in result.findings for result in self._results):
            return f"{family.group} has failed already"
        answers = [result.answer for result in (*self._results, *fresh) if result.answer]
        if not answers or any(result.findings for result in fresh):
            return None
        if family.group == SAMPLING and not any(answer.sampled for answer in answers):
            return "the answers have nothing sampled"
        if is_named or not family.needs:
            return None
        usual = self._paces.get(False, 0)
        met = {
            Need.SAMPLES: any(answer.only_sampled for answer in answers),
            Need.BREVITY: not any(answer.sampled or answer.rows is not None for answer in answers),
            Need.SPEED: bool(fresh) or self._paces.get(True, 0) <= max(_QUICK, 4 * usual),
        }
        return next((need.value for need in family.needs if not met[need]), None)

    def _shortfall(self, check: Check, results: Sequence[Assessment]) -> str | None:
        answered = [(result, result.answer) for result in results if result.answer]
        if check.family.group == SAMPLING:
            if any(not answer.sampled for _, answer in answered):
                return "some answers have nothing sampled"
            untested = [a for r, a in answered if not r.tally and SAMPLING not in r.findings]
            if any(answer.distributions is None for answer in untested):
                return "the sampler cannot be judged until the logic is right"
        is_blind = check.family.group == LOGIC and SAMPLING in self._examiner.waived
        if is_blind and any(answer.only_sampled for _, answer in answered):
            return "the answers have only samples, and sampling is skipped"
        return check.shortfall

    def report(self, *, is_part: bool, shrinks: bool = True) -> Report:
        """`is_part`: only some of the cases were asked for."""
        if self.has_failed and self._expected:
            self._implementation.stop()  # its last cases are needless, and may be long
        try:
            self._implementation.finish()
        except NoAnswerError as error:
            last = self._results[-1].probe
            result = replace(unanswered(last, error), stderr=self._implementation.stderr)
            self.record("exit", last.group, [result])
        has_answered = len(self._trouble) < self._asked
        failures = failures_of(
            self._results,
            self._examiner,
            self._shrink if shrinks and has_answered else lambda r, _: r,
            self._replay,
            flags=[*self._flags, *self._plan.flags],
            words=self._implementation.words,
            is_whole_suite=not is_part and LOGIC not in self._examiner.waived,
        )
        answers = (result.answer for result in self._results if result.answer)
        names = {name for answer in answers for name in answer.unread}
        if unread := sorted(names - {"id", "skip"}):
            self._notes[f"these fields mean nothing here, and were not checked: {unread}"] = None
        failed = {outcome.name for outcome in self._outcomes if outcome.failed}
        if failed and failed <= {family.name for family in FAMILIES if family.optional}:
            self._notes[_MAY_BE_SKIPPED] = None
        report = report_of(
            self._plan.template.name,
            self._results,
            self._outcomes,
            failures,
            list(self._notes),
        )
        remedies = pins_to_drop(self._plan) + ["run the whole suite"] * is_part
        return earned(report, self._results, self._plan, self._examiner, remedies)

    def _shrink(self, result: Assessment, group: str) -> Assessment:
        if group == LOGIC and result.findings[group].kind in ("value", "shape"):
            self._implementation.stop()
            if (alone := self.examine(result.probe)).answer and not alone.findings:
                return replace(result, is_right_alone=True)
        return shrink(result, group, self._plan, self.examine)

    def _replay(self, result: Assessment, least: Assessment) -> str:
        name, line = result.probe.case.id, least.probe.line.decode()
        is_ours = any(outcome.name == name.partition("/")[0] for outcome in self._outcomes)
        which = ["--case", line]
        if least.is_right_alone:
            which = self._plan.flags
        elif result.is_pooled:
            which = [*self._plan.flags, "--only", name.rpartition("/")[0]]
        elif len(line) > _LONGEST_INLINE_CASE and is_ours and not name.startswith("search/"):
            which = [*self._plan.flags, "--only", name]
        elif least.probe.binds_ties:
            which += ["--ties", vars(least.probe.case.settings)["ties"]]
        words = [*self._flags, *which, *self._implementation.words]
        return shlex.join(["mwu", "verify", word_for(type(self._plan.template)), *words])


def _are_independent(repeats: Iterable[Assessment]) -> bool:
    return len({result.tally.observed.tobytes() for result in repeats if result.tally}) > 1
