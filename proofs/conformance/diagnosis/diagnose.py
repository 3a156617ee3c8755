"""Names the cause of a failure, or says nothing where no known cause fits the answers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from proofs.conformance.adapters.answers import FIELDS, ROWS, double
from proofs.conformance.diagnosis import variants
from proofs.conformance.diagnosis.fitting import fitting, misfit, scenes_of
from proofs.conformance.diagnosis.limits import out_of_range
from proofs.conformance.diagnosis.variants import Scene
from proofs.conformance.findings import Finding, counted
from proofs.conformance.judging.examine import Examiner, Result
from proofs.conformance.suite.probes import LOGIC, RANGE, SAMPLING
from reference.errors import InputError

_FEW_EXPERTS = 10
SAMPLER_CAUSES = (
    *("heaviest", "fresh-random", "uniform-draw", "never-last"),
    *("truncated", "restarts", "non-index", "late-choice"),
)


class Diagnosis(NamedTuple):
    cause: str  # a stable name
    text: str


class Evidence(NamedTuple):
    failure: Result  # shrunk
    group: str
    results: Sequence[Result]  # all that the implementation was asked, but for shrinking
    examiner: Examiner
    is_whole_suite: bool

    @property
    def finding(self) -> Finding:
        return self.failure.findings[self.group]

    def of(self, group: str) -> list[Result]:
        """The results of a group's cases, with the failure first and the others next."""
        distinct = (result for result in dict.fromkeys(self.results) if result is not self.failure)
        results = [r for r in distinct if r.probe.group == group and not r.skipped]
        return [self.failure, *sorted(results, key=lambda result: not result.findings)]


def diagnose(evidence: Evidence) -> Diagnosis | None:
    if any(r.probe is evidence.failure.probe and not r.findings for r in evidence.results):
        return None  # its answer was right, and the failure came after it
    return next((Diagnosis(*found) for rule in _RULES for found in rule(evidence)), None)


Found = Iterator[tuple[str, str]]


def _size(evidence: Evidence) -> Found:
    """Failures that hang on nothing but the number of experts."""
    if evidence.group != LOGIC or not evidence.is_whole_suite:
        return
    results = evidence.of(LOGIC)
    wrong = {r.probe.case.settings.n for r in results if LOGIC in r.findings}
    right = {r.probe.case.settings.n for r in results if not r.findings}
    if wrong == {1} and right:
        yield "one-expert", "it fails with one expert, and only then (answer with skip to refuse)"
    if min(wrong) > _FEW_EXPERTS and (fewer := [n for n in right if n < min(wrong)]):
        text = f"every case with up to {max(fewer)} passes, and one with {min(wrong)} fails"
        yield "size", f"it cannot take many experts: {text}"


def _horizon(evidence: Evidence) -> Found:
    """Failures that hang on nothing but the number of days."""
    results = evidence.of(LOGIC)
    if evidence.group != LOGIC:
        if not any(result.findings and _is_quiet(result) for result in evidence.results):
            return
        results += evidence.of(RANGE)
    right = {result.probe.days for result in results if not result.findings}
    wrong = {result.probe.days for result in results if result.findings}
    if evidence.failure.answer or not evidence.is_whole_suite or not right or right & wrong:
        return
    start = "the horizon looks hard-coded, which --days allows for"
    if len(right) == 1 and right != {1}:  # with one day, one row is a row a day
        yield "horizon", f"{start}: only runs of {counted(min(right), 'day')} work"
    if min(wrong) > max(right) > 1:
        yield "horizon", f"{start}: runs of {min(wrong):,} days fail, and shorter ones pass"


def _is_quiet(result: Result) -> bool:
    return result.probe.case.id.startswith("long/")


def _lengths(evidence: Evidence) -> Found:
    results = [result for result in evidence.of(LOGIC) if result.lengths]
    if evidence.finding.kind != "shape" or len({r.probe.days for r in results}) < 3:
        return
    for name in (name for name in FIELDS if name in results[0].lengths):
        lengths = np.array([result.lengths.get(name, -1) for result in results])
        if (lengths == [result.probe.days - 1 for result in results]).all():
            yield "last-day", "a day is missing from every answer, as when the last day is skipped"
        if (lengths == 1).all():
            yield "layout", f"{name} has one entry for the whole run, and needs one for each day"
        if (lengths == [result.probe.case.settings.n for result in results]).all():
            text = "as when only the last day's are given, or the table is transposed"
            yield "layout", f"{name} has an entry for each expert, not for each day, {text}"
        if (lengths == lengths[0]).all():
            yield "horizon", f"the horizon is hard-coded: {name} always has length {lengths[0]:,}"


def _labels(evidence: Evidence) -> Found:
    failure, finding = evidence.failure, evidence.finding
    if finding.kind == "label" and failure.probe.case.settings.votes:
        tolerance = evidence.examiner.tolerance
        scenes = scenes_of(evidence.of(LOGIC))
        said = [(s.answer.values.get("predictions", np.zeros(s.days)), s) for s in scenes]
        if not any(s.truth.sides(tolerance)[~np.isin(p, (0, 1))].any() for p, s in said):
            yield "tie-label", "a tie gives a third label; either 0 or 1 will do"
        if all(np.isin(predictions, (-1, 1)).all() for predictions, _ in said):
            yield "signed-labels", "down is given as −1; it must be 0"
    if finding.kind == "index" and evidence.group == SAMPLING:
        scenes = [s for s in scenes_of(evidence.results) if "choices" in s.answer.values]
        if all(np.isin(s.answer.values["choices"], s.expert + 1).all() for s in scenes):
            yield "non-index", "the choices count experts from 1; they must count from 0"
        yield "non-index", f"the sampler returns {finding.got}, which is not an expert's index"


def _unnormalised(evidence: Evidence) -> Found:
    if evidence.finding.field != "probabilities":
        return
    days: set[int] = set()
    for scene in scenes_of(evidence.of(LOGIC)):
        if (rows := scene.answer.values.get("probabilities")) is not None:
            totals = rows.sum(axis=1, keepdims=True)
            if not np.allclose(rows, totals * scene.truth.shares[: len(rows)], 1e-9, 1e-9):
                return
            days.update(np.flatnonzero(abs(totals - 1) > 1e-6))
    if days == {0}:
        yield "day-one", "day one is not normalised: the probabilities must start at 1/n"
    elif days:
        yield "unnormalised", "the probabilities are in proportion, but do not sum to 1"


def _laziness(evidence: Evidence) -> Found:
    settings = evidence.failure.probe.case.settings
    if not settings.votes or evidence.finding.kind != "value":
        return
    for result in [evidence.failure, *evidence.of(LOGIC)[1::5]]:
        if result.answer is None:
            return
        case = result.probe.case
        other = replace(case, settings=replace(case.settings, lazy=not settings.lazy))
        try:
            judged = evidence.examiner.assess(replace(result.probe, case=other), result.answer.raw)
        except InputError:
            return
        if judged.findings or judged.skipped:
            return
    if settings.lazy:
        yield "eager", "the weights change every day, not only on mistakes: drop --lazy"
    text = "the weights change only on the algorithm's own mistakes"
    yield "lazy", f"{text}. That is a valid variant, but another algorithm: verify it with --lazy"


def _precision(evidence: Evidence) -> Found:
    scenes = scenes_of(evidence.of(LOGIC))
    if evidence.finding.kind != "value" or not evidence.failure.answer:
        return
    real = (*ROWS, "expected_costs", "expected_cost")
    raws = [
        scene.answer.raw[name]
        for scene in scenes[:40]
        for name in real
        if name in scene.answer.values
    ]
    numbers = np.array([double(entry) for raw in raws for entry in np.ravel(np.array(raw, object))])
    for digits in range(2, 10):
        is_rounded = numbers.size > 20 and (np.round(numbers, digits) == numbers).all()
        if is_rounded and _is_within(scenes, 10.0**-digits):
            yield "rounded", f"the numbers are rounded to {digits} decimals; print all their digits"
    if _is_within(scenes, 2e-5) and not _is_within(scenes, 1e-8):
        if not numbers.size:
            text = "only a narrow lead is misread, as with single precision or a margin for ties"
            yield "narrow-lead", text
        elif np.allclose(numbers.astype(np.float32), numbers, 1e-15, 0):
            yield "single-precision", "the numbers are in single precision; use doubles"
        text = "the answers are right to about 6 digits only"
        yield "single-precision", f"{text}, as with single precision or a short print format"


def _is_within(scenes: Sequence[Scene], tolerance: float) -> bool:
    return not misfit(variants.RIGHT, scenes, tolerance, draws=False)


def _variant(evidence: Evidence) -> Found:
    finding, failure = evidence.finding, evidence.failure
    if finding.kind not in ("value", "draws") or failure.answer is None:
        return
    results = evidence.of(LOGIC)
    if evidence.group == RANGE and not any(result.findings for result in results[1:]):
        results += evidence.of(RANGE)[1:]
    if finding.is_sampled:
        results = sorted(evidence.of(SAMPLING), key=lambda result: bool(result.probe.original))
    tolerance = float(evidence.examiner.tolerance)
    scenes = scenes_of(results)
    day = finding.day if evidence.is_whole_suite else None
    fits = [
        _told_apart(scenes) if variant.cause == "no-update" else (variant.cause, variant.text)
        for variant in fitting(scenes, day, tolerance, draws=finding.is_sampled)
    ]
    if finding.is_sampled and fits and fits[0][0] not in SAMPLER_CAUSES:
        fits[0] = fits[0][0], f"as far as samples can show, {fits[0][1]}"
    if len(fits) == 1:
        yield fits[0]
    elif len(fits) == 2 or (fits and evidence.is_whole_suite and not finding.is_sampled):
        yield fits[0][0], f"{fits[0][1]}. Or, which these answers fit as well: {fits[1][1]}"


def _told_apart(scenes: Sequence[Scene]) -> tuple[str, str]:
    """Shares that never move have two causes, which weights tell apart by their scale."""
    names = ("weights", "log_weights")
    tables = (s.answer.raw[name] for s in scenes for name in names if name in s.answer.values)
    if any(double(table[0][0]) != double(table[-1][0]) for table in tables):
        return "all-penalised", "every expert is penalised alike, whatever its own cost"
    return "no-update", "the update is never applied, or every expert is penalised alike"


def _one_at_a_time(evidence: Evidence) -> Found:
    """Without the choices, an update of the chosen expert alone still leaves its mark."""
    scenes, telling = scenes_of(evidence.of(LOGIC)), 0
    if evidence.finding.kind != "value" or (scenes and scenes[0].settings.votes):
        return
    for scene in scenes:
        if (rows := scene.answer.rows) is not None and scene.n > 3:
            with np.errstate(all="ignore"):
                steps = np.diff(np.log(rows), axis=0)
                moved = abs(steps - np.median(steps, axis=1, keepdims=True)) > 1e-7
            if (moved.sum(axis=1) > 1).any():
                return
            telling += moved.sum()
    if telling > 20:
        yield "only-chosen", "one expert is updated a day, as when only the chosen one is"


def _restarts(evidence: Evidence) -> Found:
    repeats = 0
    for scene in scenes_of(evidence.of(SAMPLING)) if evidence.finding.kind == "draws" else ():
        if (choices := scene.answer.values.get("choices")) is not None:
            unchanged = ~scene.costs[:-1].any(axis=1)
            if np.diff(choices)[unchanged].any():
                return
            repeats += unchanged.sum()
    if repeats > 100:
        text = "the same weights always give the same choice"
        yield "restarts", f"{text}, as when the generator restarts at each draw: seed it once"


def _range(evidence: Evidence) -> Found:
    """Only what shows late in an extreme run, and in no quiet one, is put down to range."""
    finding = evidence.finding
    if evidence.group != RANGE or finding.kind not in ("value", "draws", "label", "index", "crash"):
        return
    if evidence.is_whole_suite:
        is_quiet_wrong = any(r.findings and _is_quiet(r) for r in evidence.results)
        is_logic_wrong = any(result.findings for result in evidence.of(LOGIC)[1:])
        if is_quiet_wrong and not (is_logic_wrong and finding.day):
            return
    elif finding.kind == "draws" or not (finding.day or finding.kind == "crash"):
        return
    yield from out_of_range(evidence.failure, finding)


def _history(evidence: Evidence) -> Found:
    if evidence.failure.is_right_alone:
        causes = "state is kept from case to case, the answers are out of step, or they are random"
        yield "history", f"asked again on its own, this case is answered rightly: {causes}"


_RULES: tuple[Callable[[Evidence], Found], ...] = (
    *(_size, _horizon, _range, _labels, _lengths, _unnormalised),
    *(_laziness, _variant, _precision, _one_at_a_time, _restarts, _history),
)
