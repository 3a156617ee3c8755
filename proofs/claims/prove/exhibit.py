"""Gives a proved claim the small example that its export to Coq shows the hypotheses by."""

from contextlib import suppress
from functools import reduce
from typing import Any

from proofs.claims.formula.parse import parse
from proofs.claims.formula.tree import value
from proofs.claims.prove.derive import TERMS, Deduction
from proofs.claims.question import Question
from proofs.claims.refute.instances import instances
from proofs.language import Eq, KernelError, Result, Term, term, where
from proofs.language.examples import check_example

_SMALL = ("2 <= n <= 4, T <= 8", "n = 1, T <= 8")  # a sum of more terms is not written out


def exportable(question: Question, deduction: Deduction) -> list[Result]:
    """The lemmas that the claim rests on, and then the claim's own cases."""
    for case in deduction.cases:
        assert case.proof
        for values in (each for size in _SMALL for each in instances(question.given(parse(size)))):
            case.proof.example(**_example(question, values))
            with suppress(KernelError):
                check_example(case.proof)
                break
    checker: Any = case.proof and case.proof.checker
    needed = list(deduction.cases)
    for result in reversed(checker.results.values()):
        if any(result.lemma.name in each.uses for each in needed):
            needed.insert(0, result)
    return needed


def _example(question: Question, values: dict[str, Any]) -> dict[str, Any]:
    """All experts pay alike: all that they pay in the first days, and nothing later."""
    sizes = {name: term(values[name]) for name in ("n", "T", "m", "c")}
    rates = {name: values[name] for name in question.free}
    if pin := question.pin:
        rates[pin.name] = value(pin.formula, sizes, TERMS)
    paid, shares = values["c"], list(enumerate(question.model.prior or [1]))

    def charged(expert: Term, day: Term) -> Term:
        return where(day < abs(paid), 1 if paid > 0 else -1, 0) if paid else term(0)

    def prior(expert: Term) -> Any:
        return reduce(
            lambda rest, own: where(Eq(expert, own[0]), own[1], rest), shares, shares[0][1]
        )

    inputs = dict.fromkeys(("cost", "advice", "forecast"), charged) | {"prior": prior}
    fixed = {"i": 0, "outcome": 0, "n": sizes["n"], "T": sizes["T"]}
    return inputs | fixed | {"beta": 0} | question.parameters(rates)
