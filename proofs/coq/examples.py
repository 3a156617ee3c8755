"""Proofs that a lemma's example meets its hypotheses.

The checker evaluates the example. Coq needs a derivation, so the kernel is asked for one here.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from proofs.coq.derivations import Derivations
from proofs.coq.printer import in_order, sequences
from proofs.kernel import terms
from proofs.kernel.rules import Assumption
from proofs.kernel.terms import Apply, KernelError, Node, build, shape
from proofs.language import And, Eq, Implies, Proof, Result, Term, ln, term
from proofs.language.definitions import DEFINITIONS
from proofs.language.evaluation import Evaluator
from proofs.language.examples import example_meanings
from proofs.language.printing import notation
from proofs.language.walking import applications, reached
from reference.errors import InputError, UndecidedError

_ROOT = 64  # as in ln_at_most and ln_at_least
_STEP = Fraction(1, 10**5)  # to which such a root is rounded


class NoExampleError(Exception):
    pass


class Witness:
    def __init__(self, result: Result, letters: Sequence[Node], derivations: Derivations) -> None:
        assert result.proof is not None
        self._source, self._derivations = result.proof, derivations
        try:
            self._meanings = example_meanings(result.proof, letters)
        except KernelError as error:
            raise NoExampleError(str(error)) from None
        self.values = {each: derivations.value(each, self._meanings[each]) for each in letters}

    def meets(self, hypothesis: Assumption) -> str:
        """A Coq proof of the hypothesis as it is stated, at these values."""
        fixed = {k: each for k, each in self._meanings.items() if k not in hypothesis.for_all}
        instance = terms.interpret(hypothesis.formula, fixed)
        proof, scope, printer = Proof(self._source.checker), {}, self._derivations.printer
        hidden = sequences(instance)  # inside definitions
        for symbol in hidden:
            parameters, body = self._meanings[symbol]
            proof.assume(
                Eq(build(Apply, symbol, *parameters), body), for_all=[*map(Term, parameters)]
            )
            scope[proof.hypotheses[-1]] = printer.function(parameters, "ltac:(same)")
        for part in applications(instance):
            with suppress(InputError, UndecidedError, ArithmeticError):  # then it goes without
                for estimate, reason in self._estimates(part):
                    proof.assume(estimate)
                    scope[Assumption(estimate.node)] = f"({reason})"
        facts = self._source.example_facts
        defined = [each for symbol, each in DEFINITIONS.items() if symbol in reached(instance)]
        for cited in (facts, [*facts, *defined]):
            with suppress(KernelError):
                theorem = proof.derive(instance, cited)
                shown = self._derivations.applied(
                    theorem, scope, {s: self.values[s] for s in hidden}
                )
                return printer.function(
                    in_order(hypothesis.for_all), f"to_stated {shown.within()} ltac:(alike)"
                )
        raise NoExampleError(
            f"no derivation shows that its example meets {notation.hypothesis(hypothesis)}; "
            "give smaller or plainer values with proof.example(…)"
        )

    def _estimates(self, part: Node) -> Iterator[tuple[Term, str]]:
        """Bounds on the logarithm or exponential of a number. Floats only choose the roots."""
        if part.args[0] not in (terms.LN, terms.EXP) or shape(part).variables:
            return
        if part.args[0] is terms.LN:
            x = Term(part.args[1])
            above = below = math.exp(float(self._evaluate(part)) / _ROOT)
        else:
            x, share = Term(part), float(self._evaluate(part.args[1])) / _ROOT
            yield And(x > 0, Eq(ln(x), part.args[1])), "axiom_exp_inverse _"
            above, below = 1 + share - 2 * _STEP, 1 / (1 - share) + 2 * _STEP
        r = term(math.ceil(Fraction(above) / _STEP) * _STEP)
        yield Implies(And(r > 0, x > 0, x <= r**_ROOT), ln(x) <= _ROOT * (r - 1)), "ln_at_most _ _"
        r = term(math.floor(Fraction(below) / _STEP) * _STEP)
        yield Implies(And(r > 0, r**_ROOT <= x), ln(x) >= _ROOT * (1 - 1 / r)), "ln_at_least _ _"

    def _evaluate(self, node: Node) -> Any:
        def sequence(symbol: Node, arguments: tuple[Any, ...]) -> Any:
            parameters, body = self._meanings[symbol]
            values = {each.name: value for each, value in zip(parameters, arguments, strict=True)}
            return Evaluator(values, sequence)(body)

        return Evaluator({}, sequence)(node)
