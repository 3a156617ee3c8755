"""What the letters of a derivation stand for."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sympy import Add

from proofs.kernel import terms
from proofs.kernel.terms import Apply, Node, Where, build, shape
from proofs.language.printing import forms
from proofs.language.printing.names import NOTATIONS, Notation
from proofs.language.printing.notation import DAY, DAYS, EXPERT, EXPERTS, Printer
from proofs.language.printing.styles import Piece
from proofs.language.walking import reached
from reference.algorithm import ALGORITHMS

ANY_EXPERT, _ANY_COUNT = terms.Natural("j"), terms.Natural("k")

_VARIABLES = {
    "n": "the number of experts, who count from 0",
    "T": "the number of days, which count from 1",
    "i": "the expert to compare with: any one, and so also the best",
    "beta": "the factor on a wrong expert's weight",
    "eta": "the rate",
    "lazy": "whether weights change only after the algorithm's own mistakes",
}


class Letter(NamedTuple):
    symbol: Piece
    meaning: str


def typical(function: Node) -> Node:
    """A function, applied to the variables that it is usually seen with."""
    if function.equations:
        first, last = function.equations[0].lhs, function.equations[-1].lhs
        counter = last.args[-1] if first == last else last.args[-1].args[0]
        return build(Apply, *last.args[:-1], counter)
    template = NOTATIONS[function].template
    arguments = (
        DAY if f"{{{k}:day}}" in template else ANY_EXPERT if f"_{{{k}}}" in template else _ANY_COUNT
        for k in range(len(function.domain))
    )
    return build(Apply, function, *arguments)


def through_today(count: Node) -> Node:
    """A running count, taken up to and including day t."""
    return build(Apply, *count.args[:-1], build(Add, DAY, terms.ONE))


def entries(printer: Printer, formulas: Sequence[Node]) -> list[Letter]:
    """For all that the printer has shown so far."""
    shown = sorted(printer.shorthands.items(), key=lambda pair: pair[1].dummy_index)
    generic = Printer([], printer.style)
    generic.numbers_days = True
    found = dict.fromkeys(entry for pair in shown for entry in _entries(generic, *pair))
    if any(forms.is_indicator(each) for node in formulas for each in node.atoms(Where)):
        found[Letter(Piece("[P]"), "1 if P holds, else 0")] = None
    names = {name for node in formulas for name in _visible_variables(node)} | {EXPERTS.name}
    names &= {variable.name for node in formulas for variable in shape(node).variables}
    if not any(DAY in shape(typical(function)).variables for _, function in shown):
        names &= {EXPERTS.name}  # it is about numbers, not about a run
    variables = [(name, meaning) for name, meaning in _variables().items() if name in names]
    return [*(Letter(Piece(printer.style.name(name)), text) for name, text in variables), *found]


def _variables() -> dict[str, str]:
    """With the algorithms' other parameters, and a flag for each value of a choice."""
    found = dict(_VARIABLES)
    for kind in ALGORITHMS.values():
        for name, parameter in kind.parameters.items():
            found.setdefault(name, parameter.meaning)
            for choice in getattr(parameter, "choices", ()):
                found.setdefault(choice, f"whether the {name} is {choice}")
    return found


def _visible_variables(node: Node) -> Iterator[str]:
    if node.is_Symbol:
        yield node.name
    for part in forms.visible(node) if type(node) is Apply else terms.operands(node):
        yield from _visible_variables(part)


def _entries(printer: Printer, notation: Notation, function: Node) -> Iterator[Letter]:
    own, node = NOTATIONS[function], typical(function)
    if notation == own.final:
        yield Letter(printer.formula(build(Apply, *node.args[:-1], DAYS)), notation.meaning)
    elif notation == own:
        node = through_today(node) if own.final else node
        if not own.template.startswith("{"):  # a power needs no explaining
            yield Letter(printer.formula(node), own.meaning)
    else:
        yield from _entries(printer, own, function)
        if notation == own.total:
            total = terms.total(ANY_EXPERT, EXPERTS, node)
        else:
            expert = ANY_EXPERT if "{" in notation.template else EXPERT
            total = terms.total(DAY, DAYS, terms.substitute(node, {ANY_EXPERT: expert}))
        symbol = Piece(f"{printer.formula(total)} = {printer.spelled_out(total)}")
        yield Letter(symbol, notation.meaning)


def functions_behind(formulas: Sequence[Node]) -> list[Node]:
    """Those in the formulas and in their definitions, each after what defines it."""
    shown = {each for formula in formulas for each in reached(formula) if each in NOTATIONS}
    return sorted(shown, key=lambda f: (bool(f.equations), f.dummy_index))
