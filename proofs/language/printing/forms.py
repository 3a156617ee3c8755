"""How a term is written: what `notation` has to know before it lays one out."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from sympy import Add, Eq, Ge, Gt, Le, Lt, Mul, Pow

from proofs.kernel import terms
from proofs.kernel.terms import Apply, Index, Node, Total, Where, build
from proofs.language.printing.names import GIVEN, NOTATIONS

OWN_INDEX = build(Index, terms.ZERO)


def given(function: Node) -> list[Node]:
    """The variables that a definition takes as hidden arguments."""
    return list(GIVEN.get(function, ()))


def visible(application: Node) -> tuple[Node, ...]:
    return terms.operands(application)[len(given(application.args[0])) :]


@cache
def day_counts(node: Node) -> frozenset[Node]:
    """The variables and open indices that count days somewhere in a term."""
    if type(node) is Total:
        inner = day_counts(node.args[1]) - {OWN_INDEX}
        outer = (build(Index, each.args[0] - 1) if type(each) is Index else each for each in inner)
        return day_counts(node.args[0]).union(outer)
    found = frozenset().union(*map(day_counts, terms.operands(node)))
    if type(node) is Apply and node.args[0] in NOTATIONS:
        for position in re.findall(r"\{(\d):day\}", NOTATIONS[node.args[0]].template):
            parts = flattened(Add, visible(node)[int(position)])
            found |= {part for part in parts if part.is_Symbol or type(part) is Index}
    return found


def flattened(kind: Any, node: Node) -> Iterator[Node]:
    """The terms of a sum or the factors of a product. A quotient or a negative stays whole."""
    for part in node.args if type(node) is kind else (node,):
        whole = kind is Mul and type(part) is Mul and (_is_quotient(part) or part.args[0] == -1)
        yield from flattened(kind, part) if type(part) is kind and not whole else (part,)


def _is_quotient(product: Node) -> bool:
    return type(product.args[-1]) is Pow and bool(product.args[-1].exp < 0)


def multiplied(factors: Sequence[Node]) -> Node:
    return build(Mul, *factors) if len(factors) > 1 else factors[0] if factors else terms.ONE


def negated(node: Node) -> Node | None:
    """x, if the term is written −x."""
    if node.is_Rational:
        return -node if node.p < 0 else None
    if type(node) is not Mul or (first := negated(node.args[0])) is None:
        return None
    return multiplied(node.args[1:] if first == 1 else (first, *node.args[1:]))


def is_indicator(node: Node) -> bool:
    return type(node) is Where and node.args[1:] == (terms.ONE, terms.ZERO)


def extreme(node: Node) -> str | None:
    """The word "min" or "max", if the term picks the smaller or the larger of two."""
    if type(node) is Where and node.args[0].args == node.args[1:]:
        return {Lt: "min", Gt: "max"}.get(type(node.args[0]))
    return None


def branches(node: Node) -> tuple[list[tuple[Node, Node]], Node]:
    """The conditions and values of a chain of `where`, and the value that is left."""
    pairs = []
    while type(node) is Where and not is_indicator(node):
        *pair, node = node.args
        pairs.append((pair[0], pair[1]))
    return pairs, node


def is_membership(parts: Sequence[Node]) -> bool:
    return all(type(p) is Eq and p.lhs == parts[0].lhs and p.rhs.is_Rational for p in parts)


def chain(first: Node, second: Node) -> tuple[Any, ...] | None:
    """(a, "<", x, "≤", b), if the two comparisons say that."""
    rising = {Lt: "<", Gt: "<", Le: "≤", Ge: "≤"}
    if type(first) not in rising or type(second) not in rising:
        return None
    if first.gts != second.lts or first.gts.is_Rational:
        return None
    return first.lts, rising[type(first)], first.gts, rising[type(second)], second.gts
