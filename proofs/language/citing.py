"""What `.at(…)` does: a theorem at particular values and sequences."""

from collections.abc import Collection
from typing import Any

from proofs.kernel import rules, terms
from proofs.kernel.rules import Assumption, Theorem
from proofs.kernel.terms import FunctionSymbol, KernelError, Meaning, Node, shape
from proofs.language.facts import Fact, Step
from proofs.language.syntax import natural, term
from proofs.language.walking import arbitrary, unused


def meaning(symbol: Node, value: Any) -> Meaning:
    """A term for a variable; for a sequence, a Python function of its indices, or a constant."""
    count = len(symbol.domain) if type(symbol) is FunctionSymbol else 0
    if callable(value) and not count:
        raise KernelError(f"{symbol.name} is a variable: give it a term, not a function")
    indices = [natural(f"argument {number}") for number in range(count)]
    body = term(value(*indices) if callable(value) else value)
    return Meaning(tuple(index.node for index in indices), body.node)


def specialised(theorem: Theorem, fact: Fact) -> Theorem:
    given = {**fact.values, **fact.sequences}
    if not given:
        return theorem
    stated = [theorem.formula, *(assumption.formula for assumption in theorem.assumptions)]
    variables = shape(theorem.formula).variables | theorem.fixed
    symbols = {symbol.name: symbol for symbol in variables.union(*map(arbitrary, stated))}
    if unknown := sorted(given.keys() - symbols.keys()):
        known = ", ".join(sorted(symbols)) or "none"
        raise KernelError(f"what is cited has no variable {unknown[0]}; it has {known}")
    meanings = {symbols[name]: meaning(symbols[name], value) for name, value in given.items()}
    # A lemma's hypotheses change along with it. A step's are the proof's own, and stay.
    keeps_hypotheses = isinstance(fact.source, Step) or theorem.fixed.isdisjoint(meanings)
    if keeps_hypotheses and variables.issuperset(meanings):
        return rules.instantiate(theorem, {symbol: body for symbol, (_, body) in meanings.items()})
    for assumption in theorem.assumptions:
        mentioned = assumption.fixed | arbitrary(assumption.formula)
        incoming = {v for symbol in mentioned & meanings.keys() for v in meanings[symbol].variables}
        if incoming & assumption.for_all:
            theorem = _renamed(theorem, assumption, incoming)
    return rules.interpret(theorem, meanings)


def _renamed(theorem: Theorem, assumption: Assumption, avoided: Collection[Node]) -> Theorem:
    """The same theorem, with an assumption about every j′ in place of one about every j."""
    taken = {variable.name for variable in (*avoided, *shape(assumption.formula).variables)}
    fresh = {}
    for variable in sorted(assumption.for_all.intersection(avoided), key=str):
        fresh[variable] = type(variable)(unused(variable.name, taken))
        taken.add(fresh[variable].name)
    for_all = frozenset(fresh.get(variable, variable) for variable in assumption.for_all)
    other = rules.assume(Assumption(terms.substitute(assumption.formula, fresh), for_all))
    back = rules.instantiate(other, {new: old for old, new in fresh.items()})
    return rules.cut(theorem, assumption, back)
