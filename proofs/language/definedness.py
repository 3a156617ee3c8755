"""A statement has to make sense: no division by 0, and no logarithm or root out of its domain."""

from collections.abc import Iterator
from functools import cache

import sympy

from proofs.kernel import terms
from proofs.kernel.rules import Assumption
from proofs.kernel.solvers import StepFailedError
from proofs.kernel.terms import Apply, KernelError, Node, Total, Where, build, shape
from proofs.language.printing import notation
from proofs.language.proof import Proof
from proofs.language.syntax import Implies, Ne, Not, Term, natural
from proofs.language.walking import unused


def check_defined(proof: Proof, conclusion: Node) -> frozenset[str]:
    """Returns the lemmas that it used."""
    fixed = {variable for each in proof.hypotheses for variable in each.fixed}
    stated = [*(_for_any_value(each, fixed) for each in proof.hypotheses), conclusion]
    taken = frozenset(v.name for node in stated for v in shape(node).variables)
    needs = list(dict.fromkeys(need for node in stated for need in side_conditions(node, taken)))
    if not needs:
        return frozenset()
    indices = {v for need in needs for v in shape(need).variables if v.name not in taken}
    try:
        shown = proof.derive(build(terms.All, *needs), proof.definedness_facts, indices)
    except StepFailedError:
        for need in needs:
            try:
                proof.derive(need, proof.definedness_facts, indices)
            except StepFailedError:
                raise KernelError(
                    f"its statement makes sense only if {notation.text(need)}; "
                    "assume that, or cite the reason with proof.defined(…)"
                ) from None
        raise
    if not shown.assumptions.issubset(proof.hypotheses):
        raise KernelError("proof.defined(…) rests on an assumption that is not stated")
    return shown.lemmas


def _for_any_value(hypothesis: Assumption, fixed: set[Node]) -> Node:
    """What other hypotheses say of one i must not vouch for a hypothesis about every i."""
    taken = {variable.name for variable in fixed | shape(hypothesis.formula).variables}
    renamed = {v: type(v)(unused(v.name, taken)) for v in hypothesis.for_all & fixed}
    return terms.substitute(hypothesis.formula, renamed)


@cache
def side_conditions(node: Node, taken: frozenset[str]) -> tuple[Node, ...]:
    """What keeps each denominator from 0 and each logarithm and root within its domain."""

    def under(guard: Term, part: Node, inner: frozenset[str] = taken) -> Iterator[Node]:
        return (Implies(guard, need).node for need in side_conditions(part, inner))

    kind, parts = type(node), terms.operands(node)
    if kind is Total:
        index = natural(unused("index", taken))
        body = terms.summand(node, index.node)
        return (
            *side_conditions(parts[0], taken),
            *under(index < parts[0], body, taken | {index.node.name}),
        )
    if kind in (Where, sympy.Implies):
        guards = (Term(parts[0]), Not(parts[0]))
        guarded = (need for pair in zip(guards, parts[1:], strict=False) for need in under(*pair))
        return (*side_conditions(parts[0], taken), *guarded)
    inner = tuple(need for part in parts for need in side_conditions(part, taken))
    if kind is sympy.Pow and node.exp < 0:
        own = Ne(node.base, 0)
    elif kind is Apply and node.args[0] in (terms.LN, terms.SQRT, terms.FLOOR):
        own = Term(parts[0]) > 0 if node.args[0] == terms.LN else Term(parts[0]) >= 0
    else:
        return inner
    plainly_met = own.node.lhs.is_Rational and own.node.lhs.p > 0
    return inner if plainly_met else (*inner, own.node)
