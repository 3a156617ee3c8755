"""A verification with a proof: what the kernel found, kept apart from what the floats did."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from proofs.conformance.report import FAIL, INCOMPLETE, PASS, CheckOutcome, Report
from proofs.conformance.suite.probes import LOGIC
from proofs.text import one_line

PROVED = "proved"
PROOF = "proof"  # the name of its check


@dataclass(frozen=True)
class Attempt:
    left: str | None  # what stands in the way of a proof, if anything does
    scope: str = ""
    formulas: Sequence[str] = ()  # as they were traced
    statement: str | None = None
    bounds: Sequence[str] = ()  # the theorems that then hold for the code
    results: Sequence[Any] = ()  # of the checker, for an export
    suspects: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # the solver's values

    def to_json(self) -> dict[str, Any]:
        return {
            "status": INCOMPLETE if self.left else PROVED,
            "left": self.left,
            "scope": self.scope,
            "formulas": list(self.formulas),
            "statement": None if self.left else self.statement,
            "bounds": [] if self.left else list(self.bounds),
        }


@dataclass(frozen=True, repr=False)
class ProofReport(Report):
    """True just if the verdict is `proved`."""

    proof: Attempt = field(kw_only=True)

    @classmethod
    def of(cls, tested: Report, proof: Attempt) -> "ProofReport":
        groups = dict(tested.groups)
        if not proof.left:
            groups[LOGIC] = PROVED
        verdict = tested.verdict if tested.verdict != PASS else INCOMPLETE if proof.left else PROVED
        check = CheckOutcome(
            PROOF, LOGIC, INCOMPLETE if proof.left else PASS, reason=proof.left or ""
        )
        changed: dict[str, Any] = {
            "verdict": verdict,
            "groups": groups,
            "checks": [*tested.checks, check],
        }
        return cls(**vars(tested) | changed, proof=proof)

    def __bool__(self) -> bool:
        return self.verdict == PROVED

    @property
    def covered(self) -> list[str]:
        return [group for group, status in self.groups.items() if status in (PROVED, PASS, FAIL)]

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"proof": self.proof.to_json()}

    def __str__(self) -> str:
        proof = self.proof
        lines = ["Traced from the code:", *(f"  {each}" for each in proof.formulas), ""]
        lines = lines if proof.formulas else []
        if proof.left:
            lines += ["In real arithmetic: no proof was found.", f"  {proof.left}"]
        else:
            lines += [f"In real arithmetic: the rule is {self.algorithm}, for {proof.scope}."]
            bounds = ", ".join(proof.bounds) or "none, at these values"
            lines += [f"  So these bounds hold for it, each under its own conditions: {bounds}"]
        floats = (
            "In floats, that rule goes wrong:" if self.failures and not proof.left else "In floats:"
        )
        return "\n".join([*map(one_line, lines), "", floats, super().__str__()])

    __repr__ = __str__
