"""Prove or refute a bound, such as "M <= 3(m + log2(n))", for all n and T.

A claim compares expressions in M and m (mistakes: the algorithm's and the best expert's), C and c
(costs), n, T and eta, with ln, log2, sqrt, exp, e, min and max. Without --eta, a claim about hedge
is about every rate above 0, and one about rwm or mwu, or that mentions eta, about every rate in
(0, 1/2]. A condition on eta replaces that range.
"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from proofs.claims.formula.tree import conjunction
from proofs.claims.refute.hunt import Trial
from proofs.claims.settle import Settlement, claim
from proofs.cli import coq, options
from proofs.cli.output import Status, print_json, printable
from reference.arithmetic.printing import number_json, number_text

_STATUS = {"proved": Status.HOLDS, "refuted": Status.FAILS, "undecided": Status.UNDECIDED}
_LONGEST_WITNESS = 2000  # characters that are printed without --json


def configure(parser: ArgumentParser) -> None:
    options.add_algorithm(parser, without=("range",))
    parser.add_argument("formula")
    options.add_conditions(parser)
    parser.add_argument("--witness", type=Path, metavar="FILE", help="save the run that refutes it")
    coq.add_option(parser)
    options.add_json(parser)


def execute(arguments: Namespace) -> Status:
    with coq.Export(arguments.coq) as export:
        answer = claim(
            arguments.algorithm,
            arguments.formula,
            given=arguments.given,
            signed=arguments.signed,
            **options.given_options(arguments),
        )
        results, names = _exported(answer) if arguments.coq else ([], [])
        recheck = export.recheck(results, names, needs_examples=False)
    if arguments.witness and answer.witness:
        arguments.witness.write_text(json.dumps(answer.witness.to_json()) + "\n", encoding="utf-8")
    if arguments.json:
        print_json(_fields(answer) | recheck.json)
    else:
        _print(answer)
        for line in recheck.lines:
            print(printable(line))
    return recheck.status if answer.derivation else _STATUS[answer.verdict]


def _exported(answer: Settlement) -> tuple[list[Any], list[str]]:
    from proofs.claims.prove.exhibit import exportable  # which loads the solvers

    if answer.derivation is None:
        return [], []
    names = [case.lemma.name for case in answer.derivation.cases]
    return exportable(answer.question, answer.derivation), names


def _shown(answer: Settlement, example: Trial) -> dict[str, Any]:
    """The values of n and T, of what the claim mentions, and of the free parameter."""
    question = answer.question
    names = {"n", "T", *question.free, *question.mentioned}
    counts = {"n", "T", "k", *(("M", "m") if question.model.votes else ())}
    return {
        name: int(value) if name in counts else value
        for name, value in example.values.items()
        if name in names
    }


def _fields(answer: Settlement) -> dict[str, Any]:
    derivation, example = answer.derivation, answer.example
    fields = {
        "verdict": answer.verdict,
        "claim": conjunction(answer.question.claims),
        "scope": answer.question.scope,
        "reason": answer.reason,
        "condition": answer.condition,
        "witness": answer.witness and answer.witness.to_json(),
    }
    if derivation:
        fields |= {name: getattr(derivation, name) for name in ("theorems", "lemmas", "axioms")}
    if example:
        values = {name: number_json(value) for name, value in _shown(answer, example).items()}
        sides = {"left": number_json(example.left), "right": number_json(example.right)}
        run = {"values": values, **sides, "rounded_rate": example.rounded}
        fields |= run if answer.witness else {"nearest": run | {"case": example.case.to_json()}}
    return fields


def _print(answer: Settlement) -> None:
    question = answer.question
    print(f"{answer.verdict.capitalize()}: {conjunction(question.claims)}, for {question.scope}")
    if answer.reason:
        print(f"Why: {answer.reason}")
    if derivation := answer.derivation:
        print(f"From: {', '.join(derivation.theorems) or 'the definitions alone'}")
        print(f"Lemmas: {', '.join(derivation.lemmas) or 'none'}")
        print(f"Axioms: {', '.join(derivation.axioms) or 'none'}")
    if example := answer.example:
        values = (f"{name} = {_text(value)}" for name, value in _shown(answer, example).items())
        print(f"{'At' if answer.witness else 'Nearest miss'}: {', '.join(values)}")
        print(f"Sides: {number_text(example.left)} against {number_text(example.right)}")
    if answer.witness:
        if answer.condition:
            print(f'To have it proved, add --given "{answer.condition}"')
        if example and example.rounded:
            print("The witness has this rate rounded to a fraction, and breaks the claim as well.")
        text = json.dumps(answer.witness.to_json())
        long = "too long to print; --witness FILE saves it for mwu run"
        print(f"Witness: {text if len(text) <= _LONGEST_WITNESS else long}")


def _text(value: Any) -> str:
    if isinstance(value, int) and value > 2**20 and value.bit_count() == 1:
        return f"2^{value.bit_length() - 1}"
    return number_text(value)
