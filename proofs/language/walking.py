"""Finding and replacing parts of terms. Nothing here can make a theorem."""

from collections.abc import Callable, Container
from functools import cache

from sympy import Add

from proofs.kernel import rules, terms
from proofs.kernel.terms import Apply, Node, Total

LARGEST_UNFOLDED = 10


@cache
def applications(node: Node) -> tuple[Node, ...]:
    """The applications and sums in a term, in order, but for those inside a sum's body."""
    visible = node.args[:1] if type(node) is Total else terms.operands(node)
    inner = (found for operand in visible for found in applications(operand))
    return tuple(dict.fromkeys((*inner, node) if type(node) in (Apply, Total) else inner))


@cache
def arbitrary(node: Node) -> frozenset[Node]:
    """The arbitrary sequences that a term mentions."""
    symbols = terms.functions(node).difference(terms.BUILT_IN)
    return frozenset(symbol for symbol in symbols if not symbol.equations)


@cache
def reached(node: Node) -> frozenset[Node]:
    """The functions in a term, and in the definitions that it rests on."""
    return terms.functions(node) | rules.beneath(node)


@cache
def spelling(node: Node) -> str:
    """Orders terms alike in every process, far more quickly than `str` does."""
    if not node.args:
        return str(node)
    return f"{type(node).__name__}({', '.join(map(spelling, node.args))})"


def conjuncts(claim: Node) -> list[Node]:
    if terms.kind_of(claim) is not terms.All:
        return []
    return [conjunct for part in claim.args for conjunct in (part, *conjuncts(part))]


def predecessor(count: Node) -> Node | None:
    """k, if the count is written k + 1, or is a small numeral."""
    if count.is_Integer:
        return count - 1 if 0 < count.p <= LARGEST_UNFOLDED else None
    return count.args[0] if type(count) is Add and count.args[1:] == (terms.ONE,) else None


def replace(node: Node, replacement: Callable[[Node], Node | None]) -> Node:
    """Replace the outermost parts for which `replacement` gives a term."""
    if (replaced := replacement(node)) is not None:
        return replaced
    if not terms.operands(node):
        return node
    kind = terms.kind_of(node)
    return terms.build(kind, *(replace(part, replacement) for part in node.args))


def unused(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "′"
    return name
