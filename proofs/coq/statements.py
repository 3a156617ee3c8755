"""Theorems as a reader would state them, each with a witness that its hypotheses can be met."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import sympy
from sympy import Eq, Ge, Gt, Le, Lt, Ne

from proofs.coq.derivations import Derivations
from proofs.coq.examples import Witness
from proofs.coq.layout import comment, paragraph, wrapped
from proofs.coq.names import identifier, unused
from proofs.coq.printer import CoqPrinter, CoqText, Level, call, in_order, sequences
from proofs.kernel.rules import Assumption
from proofs.kernel.terms import Node, shape
from proofs.language import Result

_RELATIONS = {Eq: "is", Ne: "is_not", Lt: "below", Le: "at_most", Gt: "above", Ge: "at_least"}
_FLIPPED = {Lt: Gt, Gt: Lt, Le: Ge, Ge: Le}


class Statement(NamedTuple):
    name: str
    shown: str  # in Statements.v
    proved: str  # in Proofs.v


def formulas_of(result: Result) -> list[Node]:
    return [*(hypothesis.formula for hypothesis in result.hypotheses), result.conclusion]


def theorem(result: Result, name: str, derivations: Derivations) -> Statement:
    assert result.theorem is not None
    printer, hypotheses = derivations.printer, result.hypotheses
    letters = _letters(hypotheses, result.conclusion)
    lines = [" ".join(printer.binders(letters))]
    conclusion = printer.stated(result.conclusion)
    claims = [_stated(printer, each) for each in hypotheses]
    names: list[str] = []
    for hypothesis in hypotheses:
        names.append(unused(_name(hypothesis.formula), {*names, *printer.names.taken}))
    lines += [f"({each} : {claim})" for each, claim in zip(names, claims, strict=True)]

    scope = {}
    for hypothesis, own in zip(hypotheses, names, strict=True):
        bound = in_order(hypothesis.for_all)
        instance = call(own, map(printer.name, bound))
        scope[hypothesis] = printer.function(bound, call("from_stated", [instance, "ltac:(alike)"]))
    proof = derivations.cite(result.theorem, scope)
    if plain := [scope[each] for each in hypotheses if not each.for_all]:
        proof = call(proof.text, [_conjoined(plain)])

    head = "\n".join([f"Theorem {name}", *(wrapped(line, 4) for line in lines if line)])
    text = f"{head} :\n{wrapped(f'{conclusion}.')}"
    summary = f"{result.lemma.name}: {result.lemma.flat_summary}".removesuffix(": ")
    bridged = call("to_stated", [proof, "ltac:(alike)"])
    cited = call(f"Proofs.{name}", [*map(printer.name, letters), *names])
    return Statement(
        name,
        "\n".join([paragraph(summary), text, "Proof.", wrapped(f"exact ({cited})."), "Qed."]),
        f"{comment(result.lemma.name)}\n{text}\nProof. exact ({bridged}). Qed.",
    )


def example(result: Result, name: str, derivations: Derivations) -> Statement:
    printer, letters = derivations.printer, _letters(result.hypotheses)
    witness = Witness(result, letters, derivations)
    proof = _conjoined([witness.meets(hypothesis) for hypothesis in result.hypotheses])
    values = [witness.values[letter] for letter in letters]
    tactics = [f"exists {', '.join(values)}."] if values else []
    claims = [_stated(printer, each).within(Level.NOT) for each in result.hypotheses]
    opening = [wrapped(f"exists {' '.join(printer.binders(letters))},", 2, 4)] if letters else []
    text = "\n".join([f"Example {name} :", *opening, " /\\\n".join(wrapped(c, 4) for c in claims)])
    return Statement(
        name,
        f"{text}.\nProof. exact Proofs.{name}. Qed.",
        f"{comment(derivations.place)}\n{text}.\nProof. {' '.join(tactics)} exact {proof}. Qed.",
    )


def _letters(hypotheses: Sequence[Assumption], *formulas: Node) -> list[Node]:
    variables = [v for each in hypotheses for v in each.fixed]
    variables += (v for formula in formulas for v in shape(formula).variables)
    return [*sequences(*formulas, *(each.formula for each in hypotheses)), *in_order(variables)]


def _stated(printer: CoqPrinter, hypothesis: Assumption) -> CoqText:
    return printer.for_all(hypothesis.for_all, printer.stated(hypothesis.formula))


def _conjoined(proofs: Sequence[str]) -> str:
    return reduce(lambda rest, proof: f"(conj {proof} {rest})", reversed(proofs))


def _name(formula: Node) -> str:
    """Such as `eta_above` or `cost_at_most`."""
    kind = type(formula)
    if kind in _FLIPPED and formula.lhs.is_Rational:
        kind = _FLIPPED[kind]
    letters = (part.name for part in sympy.preorder_traversal(formula) if part.is_Symbol)
    return identifier(f"{next(letters, 'it')}_{_RELATIONS.get(kind, 'valid')}")
