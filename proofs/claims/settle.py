"""Settles a user's claim: proved in the kernel, refuted by a run of the reference, or neither."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from proofs.claims.instances import can_be_met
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
    # A true claim seldom needs more than a few rounds, and a false one would use them all.
    derivation, failure = _derive(question, rounds=4, seconds=2)
    if derivation is None or derivation.unshown:
        if example := search.long_runs():
            return Answer("refuted", question, example=example)
        derivation, failure = _derive(question)
    is_met = can_be_met(question) or search.nearest_miss() is not None
    if derivation and is_met and not derivation.unshown:
        return Answer("proved", question, derivation)
    reason = failure or _reason(question, derivation, is_met)
    return Answer("undecided", question, example=search.nearest_miss(), reason=reason)


def _derive(question: Question, **effort: int) -> "tuple[Derivation | None, str | None]":
    """The derivation if there is one, and why the library failed if it did."""
    # Only now, since sympy and z3 take longer to load than a short refutation takes.
    from proofs.claims.prove import derive
    from proofs.language import KernelError

    try:
        return derive(question, **effort), None
    except KernelError as error:
        return None, f"the kernel refused a step, so run mwu prove: {error}"


def _reason(question: Question, derivation: "Derivation | None", is_met: bool) -> str:
    if not is_met:
        return "no run is known to meet the conditions, and contradictory ones prove nothing"
    if derivation:
        needs = " and ".join(map(str, derivation.unshown))
        if can_be_met(replace(question, givens=(*question.givens, *derivation.unshown))):
            return f'it holds wherever it is defined; to have it proved, add --given "{needs}"'
        return f"it is defined only where {needs}, and no such run is known"
    reason = "no proof was found from the library, and no run that breaks it"
    if question.pin and question.model.votes:
        reason += "; a vote is played at rational rates only, so a range of rates may settle it"
    return reason
