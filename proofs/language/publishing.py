"""What a theorem must show besides being true: that it makes sense, and is about something."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import sympy

from proofs.kernel import rules, terms
from proofs.kernel.rules import Assumption, Theorem
from proofs.kernel.smt import Query
from proofs.kernel.solvers import Solvers, StepFailedError
from proofs.kernel.terms import Apply, KernelError, Node, Total, Where, build, shape
from proofs.language import notation, walking
from proofs.language.evaluation import Evaluator
from proofs.language.proof import Proof
from proofs.language.syntax import And, Implies, Ne, Not, Term, natural, real, term
from reference.errors import InputError, UndecidedError

_BUILT_IN = (terms.LN, terms.EXP, terms.SQRT, terms.FLOOR)


def publish(proof: Proof, theorem: Theorem) -> tuple[Theorem, frozenset[str]]:
    """The theorem with its plain hypotheses as premises, and the lemmas that the checks used."""
    for hidden in theorem.assumptions.difference(proof.hypotheses):
        wording = notation.hypothesis(hidden)
        raise KernelError(f"it rests on an assumption that it neither states nor proves: {wording}")
    used = _check_defined(proof, theorem.formula) | _check_example(proof)
    plain = [hypothesis for hypothesis in proof.hypotheses if not hypothesis.for_all]
    return rules.discharge(theorem, plain) if plain else theorem, used


def _check_defined(proof: Proof, conclusion: Node) -> frozenset[str]:
    stated = [*(hypothesis.formula for hypothesis in proof.hypotheses), conclusion]
    needs = list(dict.fromkeys(need for node in stated for need in side_conditions(node)))
    if not needs:
        return frozenset()
    try:
        shown = proof.derive(build(terms.All, *needs), proof.definedness_facts)
    except StepFailedError:
        for need in needs:
            try:
                proof.derive(need, proof.definedness_facts)
            except StepFailedError:
                raise KernelError(
                    f"its statement makes sense only if {notation.text(need)}; "
                    "assume that, or cite the reason with proof.defined(…)"
                ) from None
        raise
    if not shown.assumptions.issubset(proof.hypotheses):
        raise KernelError("proof.defined(…) rests on an assumption that is not stated")
    return shown.lemmas


@cache
def side_conditions(node: Node, depth: int = 0) -> tuple[Node, ...]:
    """What keeps each denominator from 0 and each logarithm and root within its domain."""

    def under(guard: Term, part: Node, inner: int = depth) -> Iterator[Node]:
        return (Implies(guard, need).node for need in side_conditions(part, inner))

    kind, parts = type(node), terms.operands(node)
    if kind is Total:
        index = natural(f"index{depth or ''}")
        body = terms.summand(node, index.node)
        return (*side_conditions(parts[0], depth), *under(index < parts[0], body, depth + 1))
    if kind in (Where, sympy.Implies):
        guards = (Term(parts[0]), Not(parts[0]))
        guarded = (need for pair in zip(guards, parts[1:], strict=False) for need in under(*pair))
        return (*side_conditions(parts[0], depth), *guarded)
    inner = tuple(need for part in parts for need in side_conditions(part, depth))
    if kind is sympy.Pow and node.exp < 0:
        own = Ne(node.base, 0)
    elif kind is Apply and node.args[0] in (terms.LN, terms.SQRT, terms.FLOOR):
        own = Term(parts[0]) > 0 if node.args[0] == terms.LN else Term(parts[0]) >= 0
    else:
        return inner
    plainly_met = own.node.lhs.is_Rational and own.node.lhs.p > 0
    return inner if plainly_met else (*inner, own.node)


def _check_example(proof: Proof) -> frozenset[str]:
    """Hypotheses that contradict each other prove anything, so show values that meet them all."""
    values = _example_values(proof)
    evaluator = Evaluator({}, _sequences(proof, values))
    used: frozenset[str] = frozenset()
    for hypothesis in proof.hypotheses:
        instance = _instance(hypothesis, proof, values)
        try:
            if shape(instance).variables:
                # A proof of its own, so that the hypotheses cannot vouch for themselves.
                shown = Proof(proof.checker).derive(instance, proof.example_facts)
                met, used = not shown.assumptions, used | shown.lemmas
            else:
                met = evaluator(instance)
        except (StepFailedError, InputError, UndecidedError, ZeroDivisionError):
            met = False
        if not met:
            raise KernelError(
                f"no example is known to meet {notation.hypothesis(hypothesis)} along with the "
                "other hypotheses; if they can be met, give values with proof.example(…)"
            )
    return used


def _constant(symbol: Node) -> Term:
    """A sequence that the example leaves open is tried as a constant."""
    return real(f"each {symbol.name}")


def _instance(hypothesis: Assumption, proof: Proof, values: dict[Node, Node]) -> Node:
    def filled(part: Node) -> Node | None:
        if type(part) is Apply and is_arbitrary(symbol := part.args[0]):
            given = proof.example_values.get(symbol.name, _constant(symbol))
            arguments = (Term(walking.replace(each, filled)) for each in part.args[1:])
            return term(given(*arguments) if callable(given) else given).node
        return None

    free = {
        variable: value for variable, value in values.items() if variable not in hypothesis.for_all
    }
    return terms.substitute(walking.replace(hypothesis.formula, filled), free)


def is_arbitrary(symbol: Node) -> bool:
    return not symbol.equations and symbol not in _BUILT_IN


def _example_values(proof: Proof) -> dict[Node, Node]:
    """The values that the author gave, and for the other variables a solver's guess."""
    instances = [_instance(hypothesis, proof, {}) for hypothesis in proof.hypotheses]
    free = {
        variable
        for hypothesis, instance in zip(proof.hypotheses, instances, strict=True)
        for variable in shape(instance).variables - hypothesis.for_all
    }
    given = proof.example_values
    values = {
        variable: term(given[variable.name]).node for variable in free if variable.name in given
    }
    if any(shape(value).variables for value in values.values()):
        raise KernelError("an example's values must not mention variables")
    if len(values) < len(free):
        together = And(*(terms.substitute(instance, values) for instance in instances))
        try:
            Solvers().close(Query([], Not(together).node))
        except StepFailedError as error:
            guess = error.counterexample or {}
        else:
            raise KernelError("its hypotheses contradict each other, so it says nothing")
        for variable in free - values.keys():
            values[variable] = _as_node(guess.get(variable, 0), terms.variable_sort(variable))
    return values


def _as_node(value: Any, sort: terms.Sort) -> Node:
    if sort is terms.Sort.TRUTH:
        return (term(1 if value else 0) > 0).node
    if isinstance(value, str):  # irrational: the example will fail, and ask for the author's own
        return terms.ZERO
    return term(-(-value // 1) if sort is terms.Sort.NATURAL else value).node


def _sequences(proof: Proof, values: dict[Node, Node]) -> Any:
    """The example's sequences, for where they appear inside definitions."""

    def value(symbol: Node, arguments: tuple[Any, ...]) -> Any:
        given = proof.example_values.get(symbol.name, values.get(_constant(symbol).node, 0))
        node = term(given(*map(term, arguments)) if callable(given) else given).node
        return Evaluator({}, value)(node)

    return value
