"""Holds an implementation's own total to the bounds that are proved of the algorithm."""

from fractions import Fraction
from functools import lru_cache

from proofs.conformance.findings import Finding
from proofs.conformance.suite.truth import Truth
from reference import certify
from reference.bounds import BOUNDS


@lru_cache(maxsize=1024)
def broken_bound(truth: Truth, score: Fraction) -> Finding | None:
    """`score` is a number of mistakes, or what the expected cost is at least."""
    for theorem in certify.theorems_for(truth.case.settings):
        for facts in certify.facts_of(truth.run, theorem):
            verdict = certify.check(BOUNDS[theorem], facts._replace(score=score, gain=-score))
            if (
                verdict.holds is False
                and verdict.measured is not None
                and verdict.limit is not None
            ):
                side = "at least" if BOUNDS[theorem].is_floor else "at most"
                got, limit = (f"{float(real):.8g}" for real in (verdict.measured, verdict.limit))
                message = f"the total breaks the proved bound {theorem}"
                return Finding("bound", message, got=got, expected=f"{side} {limit}")
    return None
