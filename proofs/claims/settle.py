"""Settles a user's claim: proved in the kernel, refuted by a run of the reference, or neither."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from proofs.claims.instances import can_be_met, pinned_formula
from proofs.claims.question import Question
from proofs.claims.refute import Example, Search
from reference.cases import Case

if TYPE_CHECKING:
    from proofs.claims.prove import Derivation


@dataclass(frozen=True)
class Answer:
    verdict: Literal["proved", "refuted", "undecided"]
    question: Question
    derivation: "Derivation | None" = None  # if it is proved
    example: Example | None = None  # the run that refutes it, or else the nearest miss
    reason: str | None = None  # why it is undecided

    @property
    def witness(self) -> Case | None:
        return self.example.case if self.example and self.verdict == "refuted" else None


def claim(
    algorithm: str,
    formula: str,
    *,
    given: str | Iterable[str] = (),
    signed: bool = False,
    **options: Any,
) -> Answer:
    """Settle `formula` for every run that meets the conditions `given`.

    The options are those of `Settings.of`, such as `eta`, `beta`, `lazy`, `gains` or `prior`.
    """
    conditions = [given] if isinstance(given, str) else given
    question = Question.of(algorithm, formula, conditions, signed, **options)
    search = Search(question)
    if example := search.short_runs():
        return Answer("refuted", question, example=example)
    # Only now, since sympy and z3 take longer to load than that search takes.
    from proofs.claims.prove import derive
    from proofs.language import KernelError

    try:
        derivation, failure = derive(question), None
    except KernelError as error:
        derivation, failure = None, f"the kernel refused a step, so run mwu prove: {error}"
    if derivation is None and (example := search.long_runs()):
        return Answer("refuted", question, example=example)
    is_met = can_be_met(question) or search.nearest_miss() is not None
    if derivation and is_met and not derivation.unshown:
        return Answer("proved", question, derivation)
    reason = failure or _reason(question, derivation, is_met)
    return Answer("undecided", question, example=search.nearest_miss(), reason=reason)


def _reason(question: Question, derivation: "Derivation | None", is_met: bool) -> str:
    if not is_met:
        return "no run is known that meets the conditions, and from contradictory ones anything follows"
    if derivation:
        needs = " and ".join(map(str, derivation.unshown))
        return f'it holds wherever it is defined, but that takes more: add --given "{needs}"'
    reason = "no proof was found from the library, and no run that breaks it"
    if pinned_formula(question):
        reason += "; a witness needs a rational rate, so a range of rates may settle it"
    return reason
