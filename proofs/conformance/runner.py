"""Runs checks against a live implementation."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from proofs.conformance.adapters.answers import NoAnswerError
from proofs.conformance.adapters.implementations import Implementation
from proofs.conformance.diagnosis.shrink import shrink
from proofs.conformance.judging.examine import Examiner, Result, pooled, unanswered, with_peeking
from proofs.conformance.report import SKIPPED, CheckOutcome, Report
from proofs.conformance.suite.checks import Check
from proofs.conformance.suite.plan import Plan, word_for
from proofs.conformance.suite.probes import LOGIC, RANGE, SAMPLING, Probe
from proofs.conformance.verdicts import earned, failures_of, outcome_of, pins_to_drop, report_of

# A restart takes time, and a hang a whole timeout. Each has a price, and patience is limited.
_PRICES = {"crash": 1, "junk": 1, "hang": 4, "flood": 4, "start": 8}
_CHECK_PATIENCE = 3
_PATIENCE_WITHOUT_ANSWERS = 8
_MOST_HANGS = 4
_LONGEST_INLINE_CASE = 1000
_SEED_IGNORED = "every seed gave the same draws, so short runs could not be tested together"


class Verification:
    def __init__(
        self, implementation: Implementation, plan: Plan, examiner: Examiner, flags: Sequence[str]
    ) -> None:
        """`flags` are those that a replay needs, apart from the plan's."""
        self._implementation, self._plan, self._examiner = implementation, plan, examiner
        self._flags = flags
        self._results: list[Result] = []
        self._outcomes: list[CheckOutcome] = []
        self._notes: dict[str, None] = {}
        self._asked = 0
        self._trouble: list[int] = []  # the price of each crash or hang so far

    def examine(self, probe: Probe) -> Result:
        return self._examiner.examine(self._implementation, probe)

    @property
    def has_failed(self) -> bool:
        return any(result.findings for result in self._results)

    @property
    def _has_given_up(self) -> bool:
        if len(self._trouble) == self._asked:
            return sum(self._trouble) >= _PATIENCE_WITHOUT_ANSWERS
        return self._trouble.count(_PRICES["hang"]) >= _MOST_HANGS

    def run(self, check: Check) -> None:
        family = check.family
        results = [] if self._needless(check, []) else list(self._ask(check.probes))
        if reason := self._needless(check, results):
            self._outcomes.append(CheckOutcome(family.name, family.group, SKIPPED, reason=reason))
            return
        if not (check.probes or check.shortfall):
            return
        not_run, shortfall = len(check.probes) - len(results), self._shortfall(check, results)
        if family.group == SAMPLING:
            results, is_seed_ignored = _with_pools(results)
            if is_seed_ignored:
                self._notes[_SEED_IGNORED] = None
                # Under a short horizon, the repeats were all that there was.
                shortfall = _SEED_IGNORED if self._plan.days else shortfall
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

    def _ask(self, probes: Iterable[Probe]) -> Iterator[Result]:
        spent = sum(self._trouble)
        for probe in probes:
            if self._has_given_up or sum(self._trouble) - spent >= _CHECK_PATIENCE:
                return
            result = self.examine(probe)
            self._asked += 1
            self._trouble += [
                _PRICES[f.kind] for f in result.findings.values() if f.kind in _PRICES
            ]
            yield result

    def record(self, name: str, group: str, results: Sequence[Result], **details: Any) -> None:
        self._results += results
        self._outcomes.append(outcome_of(name, group, results, **details))

    def _needless(self, check: Check, fresh: Sequence[Result]) -> str | None:
        if check.family.group in self._examiner.waived:
            return "waived by --skip"
        group = check.family.group
        if (
            check.family.is_costly
            and not check.only
            and any(group in r.findings for r in self._results)
        ):
            return f"{group} has failed already"
        answers = [result.answer for result in (*self._results, *fresh) if result.answer]
        if check.family.group != SAMPLING or not answers or any(r.findings for r in fresh):
            return None
        if not any(answer.sampled for answer in answers):
            return "the answers have nothing sampled"
        if check.family.last_resort and not (check.only or any(a.only_sampled for a in answers)):
            return "the answers show the rule without samples"
        return None

    def _shortfall(self, check: Check, results: Sequence[Result]) -> str | None:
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
        report = report_of(
            self._plan.template.name,
            self._results,
            self._outcomes,
            failures,
            list(self._notes),
        )
        remedies = pins_to_drop(self._plan) + ["run the whole suite"] * is_part
        return earned(report, self._results, self._plan, self._examiner, remedies)

    def _shrink(self, result: Result, group: str) -> Result:
        if group == LOGIC and result.findings[group].kind in ("value", "shape"):
            self._implementation.stop()
            if (alone := self.examine(result.probe)).answer and not alone.findings:
                return replace(result, is_right_alone=True)
        return shrink(result, group, self._plan, self.examine)

    def _replay(self, result: Result, least: Result) -> str:
        name, line = result.probe.case.id, least.probe.line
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


def _with_pools(results: Iterable[Result]) -> tuple[list[Result], bool]:
    """A fixed seed is no fault, but runs that share one are not independent, and are not pooled."""
    judged, is_seed_ignored = [], False
    for original, group in groupby(results, key=lambda result: result.probe.original):
        repeats = list(group)
        if original and (pool := pooled(repeats)) is not repeats[-1]:
            if len({result.tally.observed.tobytes() for result in repeats if result.tally}) > 1:
                repeats[-1] = pool
            else:
                is_seed_ignored = True
        judged += repeats
    return judged, is_seed_ignored
