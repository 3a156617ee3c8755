"""Settles a user's claim: proved in the kernel, refuted by a run of the reference, or neither."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from proofs.claims.formula.parse import parse
from proofs.claims.formula.tree import Relation, conjunction
from proofs.claims.question import Question
from proofs.claims.refute.hunt import Hunt, Trial
from proofs.claims.refute.instances import can_be_met
from proofs.claims.remedy import remedy
from reference.algorithm import Algorithm
from reference.cases import Case

if TYPE_CHECKING:
    from proofs.claims.prove.derive import Deduction, Prover


@dataclass(frozen=True)
class Settlement:
    verdict: Literal["proved", "refuted", "undecided"]
    question: Question
    derivation: "Deduction | None" = None  # if it is proved
    example: Trial | None = None  # the run that refutes it, or else the nearest miss
    reason: str | None = None  # why it is undecided
    condition: str | None = None  # one more `given`, under which it is proved

    @property
    def witness(self) -> Case | None:
        return self.example.case if self.example and self.verdict == "refuted" else None


@np.errstate(all="ignore")  # a formula is often undefined on some of the runs in doubles
def claim(
    algorithm: str | type[Algorithm],
    formula: str,
    *,
    given: str | Iterable[str] = (),
    signed: bool = False,
    **options: Any,
) -> Settlement:
    """Settle `formula` for every run that meets the conditions `given`.

    The options are those of `Algorithm.of`, such as `eta`, `beta`, `lazy`, `gains` or `prior`.
    """
    conditions = [given] if isinstance(given, str) else given
    return _Inquiry(Question.of(algorithm, formula, conditions, signed, **options)).settle()


# Rounds, and seconds of processor time. A true claim seldom needs more than a few rounds, and a
# false one would use them all.
QUICK, THOROUGH = (4, 2), (16, 5)
# A condition that leaves only runs with one expert, or with no days, would be no help.
_SOME_CHOICE = parse("n >= 2, T >= 1")


class _Inquiry:
    def __init__(self, question: Question) -> None:
        self.question, self.hunt = question, Hunt(question)

    @cached_property
    def prover(self) -> "Prover":
        # Only now, since sympy and z3 take longer to load than a short refutation takes.
        from proofs.claims.prove.derive import Prover

        return Prover()

    def settle(self) -> Settlement:
        question, hunt = self.question, self.hunt
        example = hunt.short_runs()
        deduction = None if example else self.prover.derive(question, *QUICK)
        # No run can break a claim that is proved wherever its formula is defined.
        may_break = deduction is None or not set(deduction.unshown).isdisjoint(question.playable)
        if may_break and (example := example or hunt.long_runs()):
            return Settlement("refuted", question, example=example, condition=self._condition())
        if deduction is None or deduction.unshown:
            deduction = self.prover.derive(question, *THOROUGH)
        if not (can_be_met(question) or hunt.nearest_miss()):
            reason = "no run is known to meet the conditions, and contradictory ones prove nothing"
            return Settlement("undecided", question, reason=reason)
        if deduction and not deduction.unshown:
            return Settlement("proved", question, deduction)
        condition = self._condition(*(deduction.unshown if deduction else ()))
        reason = self._reason(deduction, condition)
        if condition:
            reason += f'; to have it proved, add --given "{condition}"'
        return Settlement("undecided", question, None, hunt.nearest_miss(), reason, condition)

    def _condition(self, *suggested: Relation) -> str | None:
        def lacking(narrower: Question) -> list[Relation] | None:
            if self.hunt.has_broken(narrower) or not can_be_met(narrower.given(_SOME_CHOICE)):
                return None
            deduction = self.prover.derive(narrower, *QUICK)
            return deduction.unshown if deduction else None

        return conjunction(remedy(self.question, suggested, lacking)) or None

    def _reason(self, deduction: "Deduction | None", condition: str | None) -> str:
        if self.prover.failure:
            return f"the kernel refused a step, so run mwu prove: {self.prover.failure}"
        if deduction and condition and set(deduction.unshown).isdisjoint(self.question.playable):
            return "it holds wherever it is defined"
        if deduction:
            needs = conjunction(deduction.unshown)
            return f"the claim and the algorithm are known to be defined only where {needs}"
        reason = "no proof was found from the library, and no run that breaks it"
        if self.question.pin and self.question.model.votes:
            reason += "; a vote is played at rational rates only, so a range of rates may settle it"
        return reason
