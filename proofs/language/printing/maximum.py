"""The largest of n entries. The logic has no maximum, so it is spelled with sums."""

from collections.abc import Callable
from itertools import count

from sympy import Eq, Gt, Lt

from proofs.kernel import terms
from proofs.kernel.terms import ONE, ZERO, All, AnyOf, Natural, Node, Total, Where, build, shape

_INDICES = count()


def fresh_index() -> Node:
    """Unlike any other, so that a sum within an entry cannot capture it."""
    return Natural(f"entry {next(_INDICES)}")


def rivals(size: Node, entry: Callable[[Node], Node], j: Node) -> Node:
    """How many entries are larger than entry j, or equal to it and earlier."""
    k = fresh_index()
    ties = build(All, build(Eq, entry(k), entry(j)), build(Lt, k, j))
    beats = build(AnyOf, build(Gt, entry(k), entry(j)), ties)
    return terms.total(k, size, build(Where, beats, ONE, ZERO))


def largest(size: Node, entry: Callable[[Node], Node]) -> Node:
    """The sum of the one entry that has no rival."""
    j = fresh_index()
    unrivalled = build(Eq, rivals(size, entry, j), ZERO)
    return terms.total(j, size, build(Where, unrivalled, entry(j), ZERO))


def is_largest(total: Node) -> bool:
    """Then its entry is the first branch of its body."""
    if type(total.args[1]) is not Where or type(total.args[1].args[0]) is not Eq:
        return False
    enclosing = shape(total).open_sums
    for _ in range(enclosing):
        total = build(Total, ZERO, total)
    for _ in range(enclosing):
        total = terms.summand(total, fresh_index())
    return bool(total == largest(total.args[0], lambda j: terms.summand(total, j).args[1]))
