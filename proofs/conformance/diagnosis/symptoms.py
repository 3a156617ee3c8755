"""Causes that show in the pattern of the failures, or in the form of the answers."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from proofs.conformance.adapters.answers import FIELDS, double
from proofs.conformance.diagnosis.evidence import Diagnosis, Evidence
from proofs.conformance.diagnosis.fitting import RULE_FILE
from proofs.conformance.diagnosis.relatives import NOT_COVERED
from proofs.conformance.diagnosis.scenes import Scene, scenes_of
from proofs.conformance.findings import counted, shown
from proofs.conformance.suite.probes import LOGIC, RANGE, SAFE_NATS, SAMPLING
from proofs.conformance.suite.rates import Array
from proofs.conformance.suite.truth import shares_of_logs
from reference.algorithm import ALGORITHMS, EXPECTED_COST
from reference.errors import InputError
from reference.feedback import FORECASTS

_FEW_EXPERTS = 10
_TELLING_DAYS = 10  # on which a pattern holds that the right rule would break
_NOISE = 1e-8


def size(evidence: Evidence) -> Iterator[Diagnosis]:
    """Failures that hang on nothing but the number of experts."""
    if evidence.group != LOGIC or not evidence.is_whole_suite:
        return
    results = evidence.of(LOGIC)
    wrong = {r.probe.case.settings.n for r in results if LOGIC in r.findings}
    right = {r.probe.case.settings.n for r in results} - wrong
    if wrong == {1} and right:
        yield "one-expert", "it fails with one expert, and only then (answer with skip to refuse)"
    step = math.gcd(*wrong)
    if len(wrong) > 2 and step > 1 and right and all(n % step for n in right):
        yield "size", f"it fails just where the number of experts is a multiple of {step}"
    if min(wrong) > _FEW_EXPERTS and (fewer := [n for n in right if n < min(wrong)]):
        text = (
            f"every logic case with up to {max(fewer):,} passes, and one with {min(wrong):,} fails"
        )
        if max(right) < min(wrong):
            yield "size", f"it cannot take many experts: {text}"
        # A smaller case of another group may show the same fault, which is then not one of size.
        if all(r.probe.case.settings.n >= min(wrong) for r in evidence.results if r.findings):
            yield "size", f"it fails with some numbers of experts {shown(sorted(wrong))}: {text}"


def horizon(evidence: Evidence) -> Iterator[Diagnosis]:
    """Crashes that hang on nothing but the number of days."""
    results = evidence.of(LOGIC)
    if evidence.group != LOGIC:
        results += evidence.of(RANGE)
        # Without a failure at ordinary weights, the long runs may have failed for their range.
        if not any(r.findings and r.truth.extremes()[-1] <= SAFE_NATS for r in evidence.results):
            return
    right = {result.probe.days for result in results if not result.findings}
    wrong = {result.probe.days for result in results if result.findings}
    if evidence.failure.answer or not evidence.is_whole_suite or not right or right & wrong:
        return
    start = "the horizon looks hard-coded, which --days allows for"
    if len(right) == 1 and right != {1}:  # with one day, one row is a row a day
        yield "horizon", f"{start}: only runs of {counted(min(right), 'day')} work"
    if min(wrong) > max(right) > 1:
        yield "horizon", f"{start}: runs of {min(wrong):,} days fail, and shorter ones pass"


def lengths(evidence: Evidence) -> Iterator[Diagnosis]:
    results = [result for result in evidence.of(LOGIC) if result.lengths]
    if evidence.finding.kind != "shape" or len({r.probe.days for r in results}) < 3:
        return
    for name in (name for name in FIELDS if name in results[0].lengths):
        found = np.array([result.lengths.get(name, -1) for result in results])
        if (found == [result.probe.days - 1 for result in results]).all():
            yield "last-day", "a day is missing from every answer, as when the last day is skipped"
        if (found == 1).all():
            yield "layout", f"{name} has one entry for the whole run, and needs one for each day"
        if (found == [result.probe.case.settings.n for result in results]).all():
            text = "as when only the last day's are given, or the table is transposed"
            yield "layout", f"{name} has an entry for each expert, not for each day, {text}"
        if (found == found[0]).all():
            yield "horizon", f"the horizon is hard-coded: {name} always has length {found[0]:,}"


def labels(evidence: Evidence) -> Iterator[Diagnosis]:
    failure, finding = evidence.failure, evidence.finding
    if finding.kind == "label" and failure.probe.case.settings.votes:
        tolerance = evidence.examiner.tolerance
        scenes = [Scene(result) for result in evidence.of(LOGIC)]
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


def unnormalised(evidence: Evidence) -> Iterator[Diagnosis]:
    if evidence.finding.field != "probabilities":
        return
    days: set[int] = set()
    for scene in scenes_of(evidence.of(LOGIC)):
        if (rows := scene.values.get("probabilities")) is not None:
            totals = rows.sum(axis=1, keepdims=True)
            is_scaled = np.allclose(rows, totals * scene.shares[: len(rows)], 1e-9, 1e-9)
            if not (is_scaled and (totals > 0).all()):
                return
            days.update(np.flatnonzero(abs(totals - 1) > 1e-6))
    if days == {0}:
        yield "day-one", "day one is not normalised: the probabilities must start at 1/n"
    elif days:
        yield "unnormalised", "the probabilities are in proportion, but do not sum to 1"


def blending(evidence: Evidence) -> Iterator[Diagnosis]:
    """Code that takes forecasts, or that gives the mean of the advice."""
    finding, settings = evidence.finding, evidence.settings
    name = next(name for name, kind in ALGORITHMS.items() if kind.feedback is FORECASTS)
    advice = f"It may be a blend of real-valued forecasts. {evidence.how_to_check(name)}"
    if finding.kind == "crash" and finding.message.endswith("KeyError: 'forecasts'"):
        yield "blend", f"it looks for forecasts, which these cases lack. {advice}"
    if finding.kind != "label" or not settings.takes_advice:
        return
    scenes = [scene for scene in scenes_of(evidence.of(LOGIC)) if "predictions" in scene.values]
    said = np.concatenate([scene.values["predictions"] for scene in scenes])
    least = np.concatenate([scene.told.min(axis=1) for scene in scenes])
    most = np.concatenate([scene.told.max(axis=1) for scene in scenes])
    if np.allclose(said, said.clip(least, most)) and len(np.unique(said)) > _TELLING_DAYS:
        yield "blend", f"each prediction is some mean of the advice, not a vote. {advice}"


def laziness(evidence: Evidence) -> Iterator[Diagnosis]:
    settings: Any = evidence.settings
    if "lazy" not in settings.parameters or evidence.finding.kind != "value":
        return
    for result in evidence.of(LOGIC):
        if result.answer is None:
            return
        case = result.probe.case
        other = replace(case, settings=case.settings.but(lazy=not settings.lazy))
        try:
            judged = evidence.examiner.assess(replace(result.probe, case=other), result.answer.raw)
        except InputError:
            return
        if judged.findings or judged.skipped:
            return
    if settings.lazy:
        yield "eager", "the weights change every day, not only on mistakes: drop --lazy"
    else:
        advice = "That is a valid variant, but another algorithm: verify it with --lazy"
        yield "lazy", f"the weights change only on the algorithm's own mistakes. {advice}"


def _numbers(scene: Scene) -> Iterator[float]:
    for name in scene.numbers(scene.right):
        yield from map(double, np.ravel(np.array(scene.answer.raw[name], object)))


def _rounded(form: str, number: float) -> float:
    return float(format(number, form))


def precision(evidence: Evidence) -> Iterator[Diagnosis]:
    scenes = scenes_of(evidence.of(LOGIC))
    if evidence.finding.kind != "value" or not evidence.failure.answer:
        return
    count = sum(len(list(_numbers(scene))) for scene in scenes[:40] if scene.result.findings)

    def all_survive(rounding: Callable[[float], Any]) -> bool:
        """The right answers too, since the wrong ones may be round for another reason."""
        numbers = (number for scene in scenes for number in _numbers(scene))
        return all(math.isclose(rounding(number), number, rel_tol=1e-15) for number in numbers)

    def is_within(tolerance: float) -> bool:
        return all(scene.fits(scene.right, tolerance, tolerance) for scene in scenes)

    if is_within(evidence.tolerance):
        return  # what is wrong is no number and no vote
    if not count and evidence.group == LOGIC and is_within(2e-5):
        text = "as with single precision or a margin for ties"
        yield "narrow-lead", f"in the logic cases only a narrow lead is misread, {text}"
    if count <= 20:
        return
    if all_survive(np.float32) and is_within(2e-5):
        yield "single-precision", "the numbers are in single precision; use doubles"
    for digits, (form, unit) in product(range(2, 10), (("f", "decimals"), ("g", "digits"))):
        error = 10.0**-digits if form == "f" else max(2e-5, 10.0 ** (1 - digits))
        if all_survive(partial(_rounded, f".{digits}{form}")) and is_within(error):
            yield "rounded", f"the numbers are rounded to {digits} {unit}; give doubles in full"


def _slopes(xs: Array, ys: Array, weights: Array) -> tuple[Array, Array]:
    """For each row, the slope of the weighted least squares line, and what that line misses."""
    xs, ys = (v - np.average(v, 1, weights + 1e-300)[:, None] for v in (xs, ys))
    spreads = (weights * xs * xs).sum(axis=1)
    slopes = np.where(spreads > 1e-30, (weights * xs * ys).sum(axis=1) / spreads, 0)
    return slopes, ys - slopes[:, None] * xs


def _moves_one(rows: Array, scene: Scene) -> Array:
    """The days on which all shares but one move along one line, whatever their experts cost."""
    steps = np.diff(rows, axis=0)
    chosen = scene.values.get("choices", np.argmax(abs(steps), axis=1))[: len(steps)]
    others = scene.expert != chosen[:, None]
    return np.asarray((abs(_slopes(rows[:-1], steps, others)[1]) * others).max(axis=1) < _NOISE)


def bandit(evidence: Evidence) -> Iterator[Diagnosis]:
    if evidence.finding.kind != "value" or evidence.settings.scored != EXPECTED_COST:
        return
    telling = 0
    for scene in scenes_of(evidence.of(LOGIC)):
        if (rows := scene.rows) is not None and len(rows) > 1 and np.isfinite(rows).all():
            if not _moves_one(rows, scene).all():
                return
            moved = np.diff(rows, axis=0).any(axis=1)
            telling += (moved & ~_moves_one(scene.shares[: len(rows)], scene)).sum()
    if telling > _TELLING_DAYS:
        text = (
            "only one expert's cost counts each day, as in Exp3, which sees only the chosen one's"
        )
        yield "bandit", f"{text}. {NOT_COVERED}; otherwise every expert must be updated"


def _daily_rates(rows: Array, scene: Scene, *, on_totals: bool) -> Array | None:
    """For each row after the first, the rate at which Hedge gives it, if there is one for all.

    With two levels of cost any shares at all are those of some rate, so that is given as NaN.
    """
    earlier = np.arange(len(rows) - 1) * (not on_totals)
    costs, before = scene.totals[1 : len(rows)] - scene.totals[earlier], rows[earlier]
    growth = np.nan_to_num(np.log(rows[1:] / before), posinf=0, neginf=0)
    rates, _ = _slopes(-costs, growth, abs(rows[1:]) * (before > 0))
    fitted = shares_of_logs(np.log(before) - rates[:, None] * costs)
    levels = 1 + (np.diff(np.sort(costs), axis=1) > 0.01).sum(axis=1)
    return np.where(levels > 2, rates, np.nan) if np.allclose(fitted, rows[1:], 0, _NOISE) else None


def _schedule(scenes: Sequence[Scene], *, on_totals: bool) -> str | None:
    """An example of it, if every answer has a rate for each day, and enough of these change."""
    changing, wrong = 0, []
    for scene in scenes:
        if (rows := scene.rows) is None or len(rows) < 2:
            continue
        if (rates := _daily_rates(rows, scene, on_totals=on_totals)) is None:
            return None
        if 0 < 1.01 * np.fmin.reduce(rates) < np.fmax.reduce(rates):
            changing += np.isfinite(rates).sum()
        is_wrong = abs(rows - scene.shares[: len(rows)])[1:].max(axis=1) > _NOISE
        if (days := np.flatnonzero(is_wrong & np.isfinite(rates))).size:
            wrong.append((scene, days[:2], rates))
    if changing <= _TELLING_DAYS or not wrong:
        return None
    scene, days, rates = min(wrong, key=lambda each: each[1][0])
    right = _daily_rates(scene.shares, scene, on_totals=on_totals)
    uses = (
        f"{rates[day]:.6g} on day {day + 1 + on_totals:,}"
        + ("" if right is None else f" (not {right[day]:.6g})")
        for day in days
    )
    return f"In {scene.result.probe.name}, the rate is {' and '.join(uses)}"


def changing_rate(evidence: Evidence) -> Iterator[Diagnosis]:
    if evidence.finding.kind != "value":
        return
    scenes, advice = scenes_of(evidence.of(LOGIC)), evidence.how_to_check(*RULE_FILE)
    text = "the rate changes by the day on a schedule of its own, and is applied to"
    if example := _schedule(scenes, on_totals=True):
        yield "changing-rate", f"{text} each expert's total cost. {example}. {advice}"
    if example := _schedule(scenes, on_totals=False):
        yield "daily-rate", f"{text} that day's cost alone. {example}. {advice}"


def restarts(evidence: Evidence) -> Iterator[Diagnosis]:
    repeats = 0
    for scene in scenes_of(evidence.of(SAMPLING)) if evidence.finding.kind == "draws" else ():
        if (choices := scene.values.get("choices")) is not None:
            unchanged = ~scene.costs[:-1].any(axis=1)
            if np.diff(choices)[unchanged].any():
                return
            repeats += unchanged.sum()
    if repeats > 100:
        text = "the same weights always give the same choice"
        yield "restarts", f"{text}, as when the generator restarts at each draw: seed it once"


def history(evidence: Evidence) -> Iterator[Diagnosis]:
    if evidence.failure.is_right_alone:
        causes = "state is kept from case to case, the answers are out of step, or they are random"
        yield "history", f"asked again on its own, this case is answered rightly: {causes}"
