"""A step as plain algebra: each application, sum and reciprocal becomes an unknown.

What the kernel's translation asserts of the unknowns is here a hypothesis with a proof in Coq.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import cache, reduce

import sympy
from sympy import Abs, Pow

from proofs.coq.printer import CoqPrinter, call, is_natural
from proofs.kernel import terms
from proofs.kernel.terms import Apply, Node, Sort, Total, Where, build, shape
from proofs.language.syntax import And, Eq, Implies, Not, Or, Term

# What is known of y = f(x…), by the name of the lemma in Logic.v that says it.
_KNOWN: dict[Hashable, tuple[str, Callable[..., Term]]] = {
    Where: ("choose", lambda y, p, a, b: Or(And(p, Eq(y, a)), And(Not(p), Eq(y, b)))),
    Abs: ("abs", lambda y, x: Or(And(x >= 0, Eq(y, x)), And(x < 0, Eq(y, -x)))),
    Pow: ("reciprocal", lambda y, x: Or(Eq(x, 0), Eq(x * y, 1))),
    terms.SQRT: ("sqrt", lambda y, x: Implies(x >= 0, And(y >= 0, Eq(y * y, x)))),
    terms.FLOOR: ("floor", lambda y, x: Implies(x >= 0, And(y <= x, x < y + 1))),
}


def as_real(printer: CoqPrinter, node: Node) -> str:
    """A proof that a natural number's two printings agree."""
    return (
        f"(ltac:(same) : {call('INR', [printer.natural(node)])} = {printer.real(node).within(50)})"
    )


class Sequent:
    """`hypotheses` are the premises, and then the facts that `reasons` prove."""

    def __init__(self, premises: Sequence[Node], goal: Node, printer: CoqPrinter) -> None:
        self.unknowns: dict[Node, Node] = {}  # by the term that each stands for
        self.reasons: list[Callable[[], object]] = []  # few are needed, so they print on demand
        self._printer = printer
        self._facts: list[Node] = []
        self._abstracted: dict[Node, Node] = {}
        self._uses: dict[Node, list[Node]] = {}
        stated = [self._abstract(premise) for premise in premises]
        self.goal = self._abstract(goal)
        self.hypotheses = stated + self._facts

    def _know(self, fact: Term, reason: Callable[[], object]) -> None:
        self._facts.append(fact.node)
        self.reasons.append(reason)

    def _abstract(self, node: Node) -> Node:
        if node not in self._abstracted:
            self._abstracted[node] = self._translate(node)
        return self._abstracted[node]

    def _term(self, node: Node) -> Term:
        return Term(self._abstract(node))

    def _translate(self, node: Node) -> Node:
        kind = terms.kind_of(node)
        if node.is_Rational:
            return node
        if kind is Pow and node.exp.p < -1:
            reciprocal = self._abstract(build(Pow, node.base, terms.MINUS_ONE))
            return build(Pow, reciprocal, -node.exp)
        is_reciprocal = (
            kind is Pow and node.exp.p < 0 and not (node.base.is_Rational and node.base.p)
        )
        if node.is_Symbol or is_reciprocal or kind in (Apply, Total, Where, Abs):
            return self._unknown(node)
        if kind in terms.COMPARISONS and all(shape(side).sort < Sort.REAL for side in node.args):
            x, y = map(self._term, node.args)
            sides, whole = map(self._printer.real, node.args), ["ltac:(is_whole)"] * 2
            self._know(
                Or(x + 1 <= y, Eq(x, y), y + 1 <= x), lambda: call("about_whole", [*sides, *whole])
            )
        return build(kind, *map(self._abstract, node.args))

    def _unknown(self, node: Node) -> Node:
        kind, arguments = type(node), _arguments(node)
        parts = [self._term(argument) for argument in arguments]
        variable = terms.Flag if shape(node).sort is Sort.TRUTH else sympy.Symbol
        self.unknowns[node] = variable(f"v{len(self.unknowns)}")
        unknown, head = Term(self.unknowns[node]), node.args[0] if kind is Apply else kind
        if head in _KNOWN:
            name, fact = _KNOWN[head]
            texts = map(self._printer.real, arguments)
            self._know(fact(unknown, *parts), lambda: call(f"about_{name}", texts))
        if is_natural(node) and kind not in (Where, Abs):
            fact_of_naturals = Or(Eq(unknown, 0), unknown >= 1)
            self._know(fact_of_naturals, lambda: f"about_natural {as_real(self._printer, node)}")
        if kind in (Apply, Total, Pow):
            uses = self._uses.setdefault(node.args[1] if kind is Total else (head,), [])
            for other in uses:
                self._congruence(node, other)
            uses.append(node)
        return unknown.node

    def _congruence(self, node: Node, other: Node) -> None:
        """Equal arguments give equal results."""
        pairs = list(zip(_arguments(node), _arguments(other), strict=True))
        differing = [(a, b) for a, b in pairs if a != b]
        if any(shape(a).sort is Sort.TRUTH or self._are_apart(a, b) for a, b in differing):
            return
        equal = Eq(self.unknowns[node], self.unknowns[other])
        premises = (Eq(self._term(a), self._term(b)) for a, b in reversed(differing))
        fact = reduce(lambda rest, premise: Implies(premise, rest), premises, equal)
        self._know(fact, lambda: _congruence_proof(self._printer, node, pairs))

    def _are_apart(self, a: Node, b: Node) -> bool:
        x, y = _constant(self._abstract(a)), _constant(self._abstract(b))
        return x is not None and y is not None and x != y


@cache
def _constant(node: Node) -> Node | None:
    return None if shape(node).variables else node.doit()


def _arguments(node: Node) -> tuple[Node, ...]:
    return node.args[:1] if type(node) in (Total, Pow) else terms.operands(node)


def _congruence_proof(printer: CoqPrinter, node: Node, pairs: Sequence[tuple[Node, Node]]) -> str:
    sorts = (
        node.args[0].domain
        if type(node) is Apply
        else [Sort.NATURAL if type(node) is Total else Sort.REAL]
    )
    holes: list[Node] = []
    places, equalities = [], []
    for position, (sort, (a, b)) in enumerate(zip(sorts, pairs, strict=True)):
        hole = (terms.Natural if sort is Sort.NATURAL else sympy.Symbol)(f"place {position}")
        places.append(a if a == b else hole)
        if a != b:
            through = f"same_natural {as_real(printer, a)} {as_real(printer, b)} "
            equalities.append(f"({through if sort is Sort.NATURAL else ''}e{len(holes)}_)")
            holes.append(hole)
    operands = (node.args[0], *places) if type(node) is Apply else (*places, node.args[1])
    proof = (
        f"(eq_refl {printer.function(holes, printer.real(build(terms.kind_of(node), *operands)))})"
    )
    for equality in equalities:
        proof = f"(same_application {proof} {equality})"
    return f"fun {' '.join(f'e{position}_' for position in range(len(holes)))} => {proof}"
