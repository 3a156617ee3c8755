"""The ways to read a goal about whole sums as one about their first so many terms."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, product

from sympy import Mul, Pow

from proofs.kernel import terms
from proofs.kernel.terms import Apply, Node, Total, build
from proofs.language import walking

MOST_READINGS = 16  # for each length


def readings(goal: Node, position: Node, cited: Sequence[Node]) -> list[tuple[Node, Node]]:
    """Each length that the goal's sums have, with the goal cut short there. Likeliest first.

    A sum can also be a mere number, the same for every term: a denominator, or one of two factors.
    """
    sums = [part for part in walking.applications(goal) if type(part) is Total]
    termwise = [*cited, *(total.args[1] for total in sums)]
    found = []
    for count in dict.fromkeys(total.args[0] for total in sums):
        cutter = _Cutter(count, position, termwise)
        options = chain(islice(cutter.linear(goal), MOST_READINGS), [cutter.everywhere(goal)])
        found += [(count, each) for each in dict.fromkeys(options) if each != goal]
    return found


class _Cutter:
    def __init__(self, count: Node, position: Node, termwise: Sequence[Node]) -> None:
        self.count, self.position, self.termwise = count, position, termwise

    def _cut(self, part: Node) -> Node | None:
        if part == self.count:  # a sum of ones
            return self.position
        if type(part) is Total and part.args[0] == self.count:
            return build(Total, self.position, part.args[1])
        return part if type(part) in (Apply, Total) else None

    def everywhere(self, node: Node) -> Node:
        return walking.replace(node, self._cut)

    def linear(self, node: Node) -> Iterator[Node]:
        """With one factor of each product cut, and nothing in a power or a denominator."""
        kind = terms.kind_of(node)
        if (cut := self._cut(node)) is not None:
            yield cut
        elif kind is Pow or self.everywhere(node) == node:
            yield node
        elif kind is Mul:
            yield from list(self._one_factor(node.args)) or [node]
        else:
            yield from (build(kind, *parts) for parts in product(*map(self.linear, node.args)))

    def _one_factor(self, factors: tuple[Node, ...]) -> Iterator[Node]:
        def is_in_a_term(place: int) -> bool:
            return any(node.has(factors[place]) for node in self.termwise)

        for place in sorted(range(len(factors)), key=is_in_a_term):
            for cut in self.linear(factors[place]):
                if cut != factors[place]:
                    yield build(Mul, *factors[:place], cut, *factors[place + 1 :])
