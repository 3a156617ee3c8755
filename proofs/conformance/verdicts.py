"""From results to a report: which failures to show, and how each group stands."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from proofs.conformance.adapters.answers import FIELDS, ROWS
from proofs.conformance.diagnosis.choices import SAMPLER_CAUSES
from proofs.conformance.diagnosis.diagnose import diagnose
from proofs.conformance.diagnosis.evidence import Evidence
from proofs.conformance.diagnosis.worst import worst_of
from proofs.conformance.findings import counted
from proofs.conformance.judging import sampling
from proofs.conformance.judging.examine import UNANSWERED, Assessment, Examiner
from proofs.conformance.judging.proved_bounds import broken_bound
from proofs.conformance.judging.reach import reach_of
from proofs.conformance.report import (
    ERROR,
    FAIL,
    INCOMPLETE,
    NEIGHBOURS,
    PASS,
    SKIPPED,
    CheckOutcome,
    Failure,
    Report,
)
from proofs.conformance.suite.plan import Plan
from proofs.conformance.suite.probes import GROUPS, LOGIC, RANGE, SAFE_NATS, SAMPLING
from reference.algorithm import TOTAL_LOSS

_MOST_FAILURES = 3  # shown of a group
_BOUNDED_CASES = 4  # failing ones that are also held to the bounds
_BOUNDED_CELLS = 30_000


def outcome_of(
    name: str,
    group: str,
    results: Sequence[Assessment],
    *,
    not_run: int = 0,
    shortfall: str | None = None,
    optional: bool = False,
) -> CheckOutcome:
    failed = [result for result in results if group in result.findings]
    skipped = [result for result in results if result.skipped]
    status, reason = PASS, ""
    if skipped:
        status = INCOMPLETE if not optional else SKIPPED if skipped == list(results) else PASS
        first = skipped[0]
        reason = f"{first.probe.name} was skipped: {first.skipped}"
    if shortfall or not_run:
        status, reason = INCOMPLETE, shortfall or "cases were not run, after crashes or hangs"
    if failed:
        message = failed[0].findings[group].message
        share = f"{len(failed):,} of {counted(len(results), 'case')}"
        status, reason = FAIL, f"{share} failed, first {failed[0].probe.name}: {message}"
    groups = tuple(g for g in GROUPS if any(g in result.findings for result in results))
    run = len(results) - len(skipped)
    return CheckOutcome(
        name, group, status, run, len(failed), len(skipped), not_run, reason, groups
    )


def failures_of(
    results: Sequence[Assessment],
    examiner: Examiner,
    shrink: Callable[[Assessment, str], Assessment],
    replay: Callable[[Assessment, Assessment], str],
    *,
    is_whole_suite: bool,
    flags: Sequence[str] = (),
    words: Sequence[str] = (),
) -> list[Failure]:
    """One for each cause. `replay` takes a result and what it shrank to.

    `flags` are the command's, and `words` name the implementation in it.
    """
    failures: dict[tuple[str, str], Failure] = {}
    for group in (LOGIC, SAMPLING, RANGE):
        for result, *alike in _ways_of_failing(results, group)[:_MOST_FAILURES]:
            if any(other.group == group and other.is_echo for other in failures.values()):
                break
            least = shrink(result, group)
            evidence = Evidence(
                least, result, group, results, examiner, is_whole_suite, flags, words
            )
            found = diagnose(evidence)
            cause, text = found or (None, None)
            finding = least.findings[group]
            failure = Failure(
                group, least.probe, finding, cause, text, least.stderr, replay(result, least)
            )
            failure = replace(
                failure,
                worst=worst_of([result, *alike], evidence),
                is_shrunk=least.probe is not result.probe,
                is_echo=_is_echo(failure, least, list(failures.values())),
            )
            # Samples alone can show a wrong rule, which is no fault of the sampler.
            if group == SAMPLING and cause and cause not in SAMPLER_CAUSES and is_whole_suite:
                failure = replace(failure, group=LOGIC)
            failures.setdefault((failure.group, cause or finding.kind), failure)
    return sorted(failures.values(), key=lambda failure: failure.is_echo)


def _ways_of_failing(results: Sequence[Assessment], group: str) -> list[list[Assessment]]:
    """The cases that fail in each way, the smallest first."""
    failed = [result for result in results if group in result.findings]
    failed.sort(key=lambda r: (r.probe.case.settings.n == 1, r.is_pooled, r.probe.case.values.size))
    if group == SAMPLING:  # its own cases show a fault most plainly, and the plainest come first
        failed = [r for r in results if group in r.findings and r.probe.group == group] + failed
    ways: dict[object, list[Assessment]] = {}
    for result in failed:
        finding, check = result.findings[group], result.probe.case.id.partition("/")[0]
        ways.setdefault((finding.kind, check if group == RANGE else None), []).append(result)
    return list(ways.values())


def _is_echo(failure: Failure, least: Assessment, earlier: Sequence[Failure]) -> bool:
    others = [other for other in earlier if other.group != failure.group]
    if failure.cause and any(other.cause == failure.cause for other in others):
        return True
    is_alike = any(other.finding.kind == failure.finding.kind for other in others)
    needs_no_range = least.truth.extremes()[: failure.finding.day].max() <= SAFE_NATS
    return is_alike and not failure.cause and needs_no_range


def report_of(
    algorithm: str,
    results: Sequence[Assessment],
    checks: Sequence[CheckOutcome],
    failures: Sequence[Failure],
    notes: Sequence[str],
) -> Report:
    never_answered = all(
        any(finding.kind in UNANSWERED for finding in result.findings.values())
        for result in results
    )
    failed = {group for check in checks for group in check.failed_groups}
    failed |= {failure.group for failure in failures}
    groups = {}
    for group in GROUPS:
        own = [check for check in checks if check.group == group and check.status != SKIPPED]
        is_complete = all(check.status != INCOMPLETE and not check.not_run for check in own)
        groups[group] = SKIPPED if not own else PASS if is_complete else INCOMPLETE
        if group in failed:
            groups[group] = INCOMPLETE if never_answered else FAIL
    statuses = set(groups.values())
    verdict = FAIL if FAIL in statuses else PASS if statuses - {SKIPPED} == {PASS} else INCOMPLETE
    if results and never_answered:
        verdict, failures = ERROR, failures[:1]
    given = {name for result in results if result.answer for name in result.answer.values}
    fields = [name for name in FIELDS if name in given]
    notes = [*notes, *_skips(checks), *_broken_bounds(results)]
    return Report(algorithm, verdict, groups, checks, failures, fields, notes)


def earned(
    report: Report,
    results: Sequence[Assessment],
    plan: Plan,
    examiner: Examiner,
    remedies: Sequence[str],
) -> Report:
    """The report with its reach, and incomplete if a wrong neighbour would have done as well."""
    asked = [group for group in GROUPS if group not in examiner.waived]
    is_right = report.verdict in (PASS, INCOMPLETE)
    if not (reach := reach_of(results, plan, examiner, asked) if is_right else None):
        return report
    if not set(report.fields) & set(ROWS):
        remedies = ["give probabilities, weights or log_weights", *remedies]
    checks, groups = list(report.checks), dict(report.groups)
    for group in GROUPS:
        left = [n.text for n in reach.neighbours if n.group == group and not n.ruled_out_by]
        if left:
            ways = [*remedies, *[f"waive this with --skip {group}"] * (group != LOGIC)]
            advice = f". To settle it, {', or '.join(ways)}" * bool(ways)
            reason = f"these answers do not rule out {'; '.join(left)}{advice}"
            checks.append(CheckOutcome(NEIGHBOURS, group, INCOMPLETE, reason=reason))
            groups[group] = INCOMPLETE
    verdict = INCOMPLETE if INCOMPLETE in groups.values() else report.verdict
    return replace(report, verdict=verdict, groups=groups, checks=checks, reach=reach)


def pins_to_drop(plan: Plan) -> list[str]:
    sizes = [name for name in ("n", "days") if getattr(plan, name)]
    pins = [f"--{name}" for name in (*plan.variable, *sizes) if name in (*plan.pinned, *sizes)]
    return [f"unpin {' or '.join(pins)}"] * bool(pins)


def _skips(checks: Sequence[CheckOutcome]) -> Iterator[str]:
    for check in checks:
        if check.skipped and check.status in (PASS, SKIPPED):
            yield f"{check.reason} (the suite can do without {check.name})"


def _broken_bounds(results: Sequence[Assessment]) -> Iterator[str]:
    """A right total keeps every bound that is proved of it, so only wrong ones are tried."""
    small = (r for r in results if r.findings and r.probe.case.values.size <= _BOUNDED_CELLS)
    scored = [(result, score) for result in small if math.isfinite(score := _score(result))]
    scored.sort(key=lambda pair: pair[0].truth.daily_scores.sum() - pair[1])
    for result, score in scored[:_BOUNDED_CASES]:
        if broken := broken_bound(result.probe.truth, Fraction(score)):
            chance = " even allowing for chance" * bool(
                result.answer and result.answer.only_sampled
            )
            figures = f"{broken.got}{chance}, where it must be {broken.expected}"
            yield f"on {result.probe.name}, {broken.message}: {figures}"
            return


@np.errstate(all="ignore")
def _score(result: Assessment) -> float:
    """The implementation's own total; from draws, what that is at least."""
    if result.answer is None:
        return math.nan
    values, truth = result.answer.values, result.truth
    allowance = 0.0
    if truth.case.settings.scored == TOTAL_LOSS:
        return float(values.get(TOTAL_LOSS, math.nan))
    if not truth.case.settings.votes:
        for name in ("expected_cost", "expected_costs"):
            if name in values:
                return float(values[name].sum())
        if (rows := result.answer.rows) is not None:
            return float((rows[: truth.days] * truth.costs).sum())
        if sampling.impossible(truth, result.answer):
            return math.nan
        allowance = sampling.allowance(truth)
    if "mistakes" in values:
        return float(values["mistakes"]) - allowance
    if "predictions" in values:
        return float((values["predictions"] != truth.case.outcomes).sum()) - allowance
    if "choices" in values:
        chosen = truth.costs[range(truth.days), values["choices"].astype(int)]
        return float(chosen.sum()) - allowance
    return math.nan
