"""The worst of a fault. Its first error is often tiny, and shrinking cuts off what follows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from proofs.conformance.diagnosis.evidence import Evidence
from proofs.conformance.diagnosis.scenes import Scene
from proofs.conformance.findings import shown
from proofs.conformance.judging.examine import Assessment


class WorstDay(NamedTuple):
    case: str  # its id
    field: str
    day: int | None  # None for a total
    error: float  # for a vote, the lead that it went against, as a share of the weight
    got: str
    expected: str

    @property
    def size(self) -> str:
        return f"{self.error:#.2g}" if self.error < 10 else f"{self.error:,.0f}"

    def __str__(self) -> str:
        place = f"{self.day:,} of {self.case}" if self.day else f"that of {self.case}"
        return f"{place}: got {self.got}, expected {self.expected}, off by {self.size}"


def worst_of(results: Sequence[Assessment], evidence: Evidence) -> WorstDay | None:
    """The greatest error on any day, or failing that in a total. Draws and NaN have no size."""
    if evidence.finding.kind != "value":
        return None
    tolerance = evidence.tolerance
    with np.errstate(all="ignore"):
        errors = [found for result in results for found in _errors(Scene(result), tolerance)]
        shrunk = _errors(Scene(evidence.failure), tolerance)
        errors += [found._replace(case=f"{found.case} (shrunk)") for found in shrunk]
    return max(errors, key=lambda found: (bool(found.day), found.error), default=None)


def _errors(scene: Scene, tolerance: float) -> Iterator[WorstDay]:
    right, name = scene.numbers(scene.right), scene.result.probe.name
    for field, errors in scene.errors(tolerance).items():
        place = tuple(map(int, np.unravel_index(np.argmax(errors), errors.shape)))
        if errors[place] > tolerance and (place or field in right):
            day, got = place[:1], scene.values[field]
            expected = right.get(field, 1 - got)  # a wrong vote should have been the other
            texts = (shown(each[day], *place[1:]) for each in (got, expected))
            yield WorstDay(name, field, day[0] + 1 if day else None, float(errors[place]), *texts)
