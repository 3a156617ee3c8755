"""Names the cause of a failure, or says nothing where no known cause gives the answers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from proofs.conformance.adapters.answers import double
from proofs.conformance.diagnosis import slips, symptoms
from proofs.conformance.diagnosis.amendments import amendments
from proofs.conformance.diagnosis.evidence import Evidence, Found
from proofs.conformance.diagnosis.fitting import LONGEST_REPLAYED, Fitter
from proofs.conformance.diagnosis.limits import out_of_range
from proofs.conformance.diagnosis.rates import wrong_parameters, wrong_rates
from proofs.conformance.diagnosis.relatives import relatives
from proofs.conformance.diagnosis.scenes import Scene, scenes_of
from proofs.conformance.diagnosis.variants import RULE_FILE, Variant
from proofs.conformance.suite.probes import LOGIC, RANGE, SAMPLING


class Diagnosis(NamedTuple):
    cause: str  # a stable name
    text: str


def diagnose(evidence: Evidence) -> Diagnosis | None:
    if any(r.probe is evidence.failure.probe and not r.findings for r in evidence.results):
        return None  # its answer was right, and the failure came after it
    with np.errstate(all="ignore"):
        return next((Diagnosis(*found) for rule in _RULES for found in rule(evidence)), None)


def _variant(evidence: Evidence) -> Found:
    finding, failure = evidence.finding, evidence.failure
    if finding.kind not in ("value", "draws") or failure.answer is None:
        return
    results = evidence.of(LOGIC)
    if evidence.group == RANGE and not any(result.findings for result in results[1:]):
        results += evidence.of(RANGE)[1:]
    if finding.is_sampled:
        results = sorted(evidence.of(SAMPLING), key=lambda result: bool(result.probe.original))
    scenes = scenes_of(results)
    first, settings = scenes[0], failure.probe.case.settings
    mistakes = [*slips.slips(settings), *wrong_rates(settings), *slips.thresholds(first)]
    if evidence.is_whole_suite and finding.day and finding.day > 3:
        mistakes += slips.on_the_day(finding.day)
    others = [*relatives(first), *wrong_parameters(settings), *amendments(first)]
    if not finding.is_sampled:
        variants = Fitter(scenes, evidence.tolerance, draws=False).best([*mistakes, *others])
    elif not (variants := Fitter(scenes, evidence.tolerance, draws=True).best(mistakes)):
        # Most of the others are played day by day, which is too slow for the longest samples.
        short = [scene for scene in scenes if scene.days <= LONGEST_REPLAYED]
        variants = Fitter(short, evidence.tolerance, draws=True).best(others)
    fits = [_described(variant, scenes, evidence) for variant in variants]
    if finding.is_sampled and fits and fits[0][0] not in slips.SAMPLER_CAUSES:
        if not evidence.is_whole_suite:
            return  # the draws of a few runs fit many rules
        fits[0] = fits[0][0], f"as far as samples can show, {fits[0][1]}"
    if len(fits) == 1:
        yield fits[0]
    elif len(fits) == 2 or (fits and evidence.is_whole_suite and not finding.is_sampled):
        yield fits[0][0], f"{fits[0][1]}. Or, which these answers fit as well: {fits[1][1]}"


def _described(variant: Variant, scenes: Sequence[Scene], evidence: Evidence) -> tuple[str, str]:
    if variant.cause == "no-update" and any(map(_changes_scale, scenes[:20])):
        return "all-penalised", "every expert is penalised alike, whatever its own cost"
    if not variant.checked_as:
        return variant.cause, variant.text
    if variant.checked_as == RULE_FILE:
        return variant.cause, f"{variant.text}. {evidence.rule_file_advice}"
    return variant.cause, f"{variant.text}. Check it with {evidence.command(*variant.checked_as)}"


def _changes_scale(scene: Scene) -> bool:
    """Shares that never move have two causes, which weights tell apart by their scale."""
    tables = (scene.answer.raw[name] for name in ("weights", "log_weights") if name in scene.values)
    return any(double(table[0][0]) != double(table[-1][0]) for table in tables)


_RULES: tuple[Callable[[Evidence], Found], ...] = (
    *(symptoms.horizon, out_of_range, symptoms.labels, symptoms.blending, symptoms.lengths),
    *(symptoms.unnormalised, symptoms.laziness, _variant, symptoms.size, symptoms.precision),
    *(symptoms.bandit, symptoms.changing_rate, symptoms.restarts, symptoms.history),
)
