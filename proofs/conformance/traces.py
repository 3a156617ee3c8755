"""Checks recorded runs: each a case and its answer in one JSON object."""

import json
import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from proofs.conformance.findings import counted
from proofs.conformance.judging.examine import DEFAULT_TOLERANCE, Assessment, Examiner, with_peeking
from proofs.conformance.judging.sampling import MOST_ANSWERS
from proofs.conformance.report import SKIPPED, CheckOutcome, Report
from proofs.conformance.suite.plan import Named, Plan, flags_for, kind_named, word_for
from proofs.conformance.suite.probes import GROUPS, LOGIC, RANGE, SAFE_NATS, SAMPLING, Probe
from proofs.conformance.suite.truth import UNDERFLOW_NATS
from proofs.conformance.verdicts import earned, failures_of, outcome_of, report_of
from reference.algorithm import Algorithm
from reference.cases import case_with_options, parse_json
from reference.errors import InputError, located

_FEWEST_DRAWS = 100  # in one run, for a trace to count as a test of sampling
_NOT_SPACE = re.compile(r"\S")


def given_probe(
    fields: Any, kind: type[Algorithm], options: Mapping[str, Any], *, exact: bool
) -> Probe:
    """A case from outside the suite, which no option may contradict."""
    of_the_suite = ("n", "days", "signed", "exact")
    flags = {
        name: value
        for name, value in options.items()
        if name not in of_the_suite and value is not None and value is not False
    }
    case = case_with_options(fields, kind, flags)
    for name, found in (("n", case.settings.n), ("days", len(case.values))):
        if options.get(name) not in (None, found):
            raise InputError(f"--{name} {options[name]} contradicts the case, which has {found}")
    return Probe.of(case, exact=exact, binds_ties="ties" in flags)


def verify_trace(
    trace: str | PathLike[str] | Mapping[str, Any] | Iterable[Mapping[str, Any]],
    algorithm: Named,
    *,
    skip: str | Iterable[str] = (),
    tolerance: Any = DEFAULT_TOLERANCE,
    **options: Any,
) -> Report:
    """Check a file of traces ("-" is standard input), a trace as a dict, or several of those."""
    kind, examiner, replay = kind_named(algorithm), Examiner.of(tolerance, skip), ""
    if isinstance(trace, str | PathLike):
        records = _read(fspath(trace))
        flags = flags_for(kind, options) + examiner.flags
        replay = shlex.join(["mwu", "verify", word_for(kind), *flags, "--trace", fspath(trace)])
    else:
        listed = [trace] if isinstance(trace, Mapping) else trace
        records = ((f"trace {number}", fields) for number, fields in enumerate(listed, 1))
    results: list[Assessment] = []
    for place, fields in records:
        if len(results) == MOST_ANSWERS:
            raise InputError(f"{place}: past the limit of {MOST_ANSWERS:,} traces")
        with located(place):
            probe = given_probe(fields, kind, options, exact=True)
            probe = replace(probe, case=replace(probe.case, id=probe.case.id or place))
            if not probe.days:
                raise InputError("the trace has no days")
            results.append(_regrouped(Examiner(examiner.tolerance).assess(probe, fields), examiner))
    if not results:
        raise InputError("there is no trace to check: the input is empty")
    if LOGIC not in examiner.waived:
        results = with_peeking(results, examiner.tolerance)
    failures = failures_of(
        results, examiner, lambda r, _: r, lambda *_: replay, is_whole_suite=False
    )
    checks = [_coverage(group, results, examiner) for group in GROUPS]
    report = report_of(kind.name, results, checks, failures, [])
    plan = Plan.open_to(results[0].probe.case.settings)
    remedies = ["record more runs, such as those of mwu vectors"]
    return earned(report, results, plan, examiner, remedies)


def _regrouped(result: Assessment, examiner: Examiner) -> Assessment:
    """What goes wrong before the weights are extreme is no matter of range."""
    findings = dict(result.findings)
    finding = findings.get(RANGE)
    if finding and finding.day and result.truth.extremes()[: finding.day].max() <= SAFE_NATS:
        findings[SAMPLING if finding.is_sampled else LOGIC] = findings.pop(RANGE)
    kept = {group: found for group, found in findings.items() if group not in examiner.waived}
    # A wrong total does not say when it went wrong, so once waived it vouches for nothing.
    is_void = any(not found.day for group, found in findings.items() if group not in kept)
    is_void = is_void or LOGIC in findings.keys() - kept.keys()
    return replace(result, findings=kept, answer=None if is_void else result.answer)


def _covers(group: str, result: Assessment) -> bool:
    answer = result.answer
    if group in result.findings or result.skipped:
        return group in result.findings or group == result.probe.group
    if answer is None or (group == RANGE and result.findings):
        return False
    if group == SAMPLING or answer.only_sampled:
        has_draws = answer.sampled and result.probe.days >= _FEWEST_DRAWS
        return group == SAMPLING and has_draws and result.tally is not None
    return group == LOGIC or bool(result.truth.extremes()[-1] > UNDERFLOW_NATS)


def _coverage(group: str, results: Iterable[Assessment], examiner: Examiner) -> CheckOutcome:
    covering = [
        replace(result, findings={g: f for g, f in result.findings.items() if g == group})
        for result in results
        if group not in examiner.waived and _covers(group, result)
    ]
    if covering:
        return outcome_of(f"trace-{group}", group, covering)
    reason = {
        LOGIC: "no trace has anything but samples",
        RANGE: "no trace is right for long enough to leave the range of float64",
        SAMPLING: f"no trace has {counted(_FEWEST_DRAWS, 'draw')} from the right weights",
    }[group]
    reason = "waived by --skip" if group in examiner.waived else reason
    return CheckOutcome(f"trace-{group}", group, SKIPPED, reason=reason)


def _read(name: str) -> Iterator[tuple[str, Any]]:
    """JSON values one after another, on a line each or spread over many, or in one array."""
    data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    name = "standard input" if name == "-" else name
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{name}: not UTF-8 text, at byte {error.start:,}") from None
    position, line, decoder = 0, 1, json.JSONDecoder(parse_float=len, parse_int=len)
    while found := _NOT_SPACE.search(text, position):
        start = found.start()
        line += text.count("\n", position, start)
        place = f"{name}, line {line:,}"
        try:
            _, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{name}: not valid JSON: {error}") from None
        with located(place):
            value = parse_json(text[start:position])
        if isinstance(value, list):
            yield from ((f"{place}, entry {i:,}", entry) for i, entry in enumerate(value, 1))
        else:
            yield place, value
        line += text.count("\n", start, position)
