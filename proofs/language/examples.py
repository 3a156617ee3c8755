"""Hypotheses that contradict each other prove anything, so some values have to meet them all."""

from collections.abc import Iterable
from typing import Any

from proofs.kernel import terms
from proofs.kernel.rules import Assumption
from proofs.kernel.smt import Query
from proofs.kernel.solvers import Solvers, StepFailedError
from proofs.kernel.terms import KernelError, Node, shape
from proofs.language.citing import meaning
from proofs.language.evaluation import Evaluator
from proofs.language.printing import notation
from proofs.language.proof import Proof
from proofs.language.syntax import And, Not, Sequence, Term, natural, real, term
from proofs.language.walking import arbitrary
from reference.errors import InputError, UndecidedError


def check_example(proof: Proof) -> frozenset[str]:
    """Returns the lemmas that it used."""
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
        except (StepFailedError, InputError, UndecidedError, ZeroDivisionError, RecursionError):
            met = False
        if not met:
            raise KernelError(
                f"no example is known to meet {notation.hypothesis(hypothesis)} along with the "
                "other hypotheses; if they can be met, give small values with proof.example(…)"
            )
    return used


def example_meanings(proof: Proof, symbols: Iterable[Node]) -> dict[Node, terms.Meaning]:
    """What the example that `check_example` tried puts for these variables and sequences."""
    values, meanings = _example_values(proof), {}
    for symbol in symbols:
        is_sequence = type(symbol) is terms.FunctionSymbol
        parameters, body = _meaning(symbol, proof) if is_sequence else ((), symbol)
        free = shape(body).variables.difference(parameters)
        closed = {v: values.get(v, _as_node(0, terms.variable_sort(v))) for v in free}
        meanings[symbol] = terms.Meaning(parameters, terms.substitute(body, closed))
    return meanings


def _constant(symbol: Node) -> Term:
    """A sequence that the example leaves open is tried as a constant."""
    return (natural if symbol.result is terms.Sort.NATURAL else real)(f"each {symbol.name}")


def _meaning(symbol: Node, proof: Proof) -> terms.Meaning:
    if symbol.name not in proof.example_values:
        return meaning(symbol, _constant(symbol))
    given = meaning(symbol, proof.example_values[symbol.name])
    if given.variables:  # the sequence could then be another one in each hypothesis
        raise KernelError(
            f"the example for {symbol.name} mentions the variable {min(map(str, given.variables))}:"
            f" write {symbol.name}=lambda i: …, with no variable but the lambda's own"
        )
    return given


def _instance(hypothesis: Assumption, proof: Proof, values: dict[Node, Node]) -> Node:
    sequences = {symbol: _meaning(symbol, proof) for symbol in arbitrary(hypothesis.formula)}
    free = {
        variable: value for variable, value in values.items() if variable not in hypothesis.for_all
    }
    return terms.substitute(terms.interpret(hypothesis.formula, sequences), free)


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
        application = Sequence(symbol)(*arguments).node
        node = terms.interpret(application, {symbol: _meaning(symbol, proof)})
        constant = _constant(symbol).node
        filled = terms.substitute(node, {constant: values.get(constant, terms.ZERO)})
        return Evaluator({}, value)(filled)

    return value
