"""Holds an implementation's own total to the bounds that are proved of the algorithm."""

from fractions import Fraction
from functools import lru_cache

from proofs.conformance.findings import Finding
from proofs.conformance.suite.truth import Truth
from reference.arithmetic.printing import number_text
from reference.certify import verdicts_of


@lru_cache(maxsize=1024)
def broken_bound(truth: Truth, score: Fraction) -> Finding | None:
    """`score` is a number of mistakes, or what the total is at least."""
    for bound in truth.case.settings.own_bounds:
        for verdict in verdicts_of(truth.run, bound, score=score):
            if verdict.holds is False:
                side = "at least" if bound.is_floor else "at most"
                got, limit = (number_text(real, 8) for real in (verdict.measured, verdict.limit))
                message = f"the total breaks the proved bound {bound.theorem}"
                return Finding("bound", message, got=got, expected=f"{side} {limit}")
    return None
