"""Names the cause of a failure, or says nothing where no known cause gives the answers."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from proofs.conformance.adapters.answers import double
from proofs.conformance.diagnosis import symptoms
from proofs.conformance.diagnosis.choices import SAMPLER_CAUSES, wrong_choices
from proofs.conformance.diagnosis.evidence import Diagnosis, Evidence
from proofs.conformance.diagnosis.fitting import Fitter, Variant
from proofs.conformance.diagnosis.limits import out_of_range
from proofs.conformance.diagnosis.relatives import relatives
from proofs.conformance.diagnosis.scenes import Scene, scenes_of
from proofs.conformance.diagnosis.slips import slips
from proofs.conformance.suite.probes import LOGIC, RANGE, SAMPLING

_MOST_LISTED = 3
_FEW_RUN_LONGER = 200  # days, of the cases of `logic`


def diagnose(evidence: Evidence) -> Diagnosis | None:
    if any(r.probe is evidence.failure.probe and not r.findings for r in evidence.results):
        return None  # its answer was right, and the failure came after it
    with np.errstate(all="ignore"):
        return next((found for rule in _RULES for found in rule(evidence)), None)


def _variants(evidence: Evidence) -> Iterator[Diagnosis]:
    finding = evidence.finding
    if finding.kind not in ("value", "draws") or evidence.failure.answer is None:
        return
    results = evidence.of(SAMPLING if finding.is_sampled else LOGIC)
    if evidence.group == RANGE and not any(result.findings for result in results[1:]):
        results += evidence.of(RANGE)[1:]
    scenes, days = scenes_of(results), _suspect_days(evidence)
    known = [*wrong_choices(evidence.settings), *slips(scenes, days), *relatives(scenes, days)]
    fitter = Fitter(scenes, evidence.tolerance, draws=finding.is_sampled)
    fits = fitter.best(known)
    found = [*symptoms.laziness(evidence), *(_described(f.variant, scenes, evidence) for f in fits)]
    if not found:
        return
    cause, texts = found[0][0], [text for _, text in found[:_MOST_LISTED]]
    texts += [f"{len(found) - _MOST_LISTED} more"] * (len(found) > _MOST_LISTED)
    is_inferred = finding.is_sampled and cause not in SAMPLER_CAUSES
    is_settled = all(other == cause for other, _ in found)
    if evidence.is_whole_suite:
        # Those that fit the whole suite exactly as well are accounts of one behaviour.
        is_settled = is_settled or all(fit.surprise == fits[0].surprise for fit in fits)
    elif fitter.is_thin or is_inferred:
        is_settled = False
    if evidence.settings.votes and days and len(found) > 1:  # a few late votes fit many changes
        is_settled = False
    is_slight = bool(fits) and fitter.is_slight(fits[0].variant)
    if is_settled and not is_slight:
        opening = "as far as samples can show, " * is_inferred
        yield cause, opening + ". Or, which these answers fit as well: ".join(texts[:2])
    else:
        why = ", as many faults leave the draws just so slightly off" * is_slight
        opening = f"these answers do not single out a cause{why}. What would fit them: "
        yield None, opening + ". Or: ".join(texts)


def _suspect_days(evidence: Evidence) -> list[int]:
    """After which something may have changed, for a failure that first shows late in a run."""
    day = evidence.finding.day or 0
    if day <= 3 or not evidence.is_whole_suite or evidence.finding.is_sampled:
        return []
    if evidence.settings.votes and evidence.group == LOGIC and day > _FEW_RUN_LONGER:
        return []  # one late vote fits any change, and the long runs of `range` tell them apart
    unit, power = 10 ** (len(str(day)) - 1), 1 << day.bit_length() - 1
    return list(dict.fromkeys((day // unit * unit, power, power - 1, day - 1, day - 2)))


def _described(variant: Variant, scenes: Sequence[Scene], evidence: Evidence) -> Diagnosis:
    if variant.cause == "no-update" and any(map(_changes_scale, scenes[:20])):
        return "all-penalised", "every expert is penalised alike, whatever its own cost"
    text, *checked_as = (part.format(x=variant.x) for part in (variant.text, *variant.checked_as))
    return variant.cause, f"{text}. {evidence.how_to_check(*checked_as)}" if checked_as else text


def _changes_scale(scene: Scene) -> bool:
    """Shares that never move have two causes, which weights tell apart by their scale."""
    tables = (scene.answer.raw[name] for name in ("weights", "log_weights") if name in scene.values)
    return any(double(table[0][0]) != double(table[-1][0]) for table in tables)


_RULES: tuple[Callable[[Evidence], Iterator[Diagnosis]], ...] = (
    *(symptoms.horizon, out_of_range, symptoms.labels, symptoms.blending, symptoms.lengths),
    *(symptoms.unnormalised, _variants, symptoms.size, symptoms.precision),
    *(symptoms.bandit, symptoms.changing_rate, symptoms.restarts, symptoms.history),
)
