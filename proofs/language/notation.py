"""Terms as one line of text, in the order in which they were written.

The logic counts days gone by from 0, and the notes number days from 1. So the variable t and the
index of a sum over days are shown as day numbers, one higher, and every other count as it is.
"""

from collections.abc import Sequence
from enum import IntEnum

import sympy

from proofs.kernel import terms
from proofs.kernel.rules import Assumption
from proofs.kernel.terms import All, AnyOf, Apply, Index, Node, Total, Where

_LETTERS = {"beta": "β", "eta": "η", "epsilon": "ε", "mu": "μ"}
_SIGNS = {sympy.Eq: "=", sympy.Ne: "≠", sympy.Lt: "<", sympy.Le: "≤", sympy.Gt: ">", sympy.Ge: "≥"}


class _Binds(IntEnum):
    IMPLICATION, CONNECTIVE, RELATION, SUM, PRODUCT, ATOM = range(6)


def text(node: Node) -> str:
    return _show(node, _Binds.IMPLICATION, ())


def hypothesis(assumption: Assumption) -> str:
    bound = ", ".join(sorted(text(variable) for variable in assumption.for_all))
    return text(assumption.formula) + (f" for all {bound}" if bound else "")


def statement(hypotheses: Sequence[Assumption], conclusion: Node) -> str:
    if not hypotheses:
        return text(conclusion)
    return f"if {'; '.join(map(hypothesis, hypotheses))}, then {text(conclusion)}"


def _show(node: Node, least: _Binds, indices: tuple[str, ...]) -> str:
    shown, binds = _render(node, indices)
    return shown if binds >= least else f"({shown})"


def _render(node: Node, indices: tuple[str, ...]) -> tuple[str, _Binds]:
    kind, parts = terms.OWN_TYPE.get(type(node), type(node)), terms.operands(node)

    def show(part: Node, least: _Binds = _Binds.IMPLICATION) -> str:
        return _show(part, least, indices)

    if node.is_Rational:
        return str(node).replace("-", "−"), _Binds.SUM if node.p < 0 or node.q > 1 else _Binds.ATOM
    if node.is_Symbol:
        return _LETTERS.get(node.name, node.name), _Binds.ATOM
    if kind is Index:
        return indices[node.args[0].p], _Binds.ATOM
    if kind is Apply:
        arguments = [show(part) for part in parts]
        return f"{node.args[0].name}({', '.join(arguments)})", _Binds.ATOM
    if kind is Total:
        index = "jsuv"[len(indices) % 4]
        body = _show(parts[1], _Binds.PRODUCT, (index, *indices))
        return f"Σ[{index} < {show(parts[0])}] {body}", _Binds.SUM
    if kind is Where:
        return f"{show(parts[1])} if {show(parts[0])} else {show(parts[2])}", _Binds.IMPLICATION
    if kind is sympy.Add:
        return " + ".join(show(part, _Binds.SUM) for part in parts), _Binds.SUM
    if kind is sympy.Mul:
        return "·".join(show(part, _Binds.PRODUCT) for part in parts), _Binds.PRODUCT
    if kind is sympy.Pow:
        return f"{show(parts[0], _Binds.ATOM)}^{node.exp}", _Binds.ATOM
    if kind is sympy.Abs:
        return f"|{show(parts[0])}|", _Binds.ATOM
    if kind is sympy.Not:
        return f"not {show(parts[0], _Binds.ATOM)}", _Binds.RELATION
    if kind in (All, AnyOf):
        word = " and " if kind is All else " or "
        return word.join(show(part, _Binds.RELATION) for part in parts), _Binds.CONNECTIVE
    if kind is sympy.Implies:
        return " ⇒ ".join(show(part, _Binds.CONNECTIVE) for part in parts), _Binds.IMPLICATION
    return f" {_SIGNS[kind]} ".join(show(part, _Binds.SUM) for part in parts), _Binds.RELATION
