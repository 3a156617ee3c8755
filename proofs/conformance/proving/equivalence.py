"""The induction that shows a rule file to play as an algorithm does, on every day.

The file's own `probabilities` says what its state means. So the claim for day t is that the
algorithm's weights are a multiple of those probabilities, along with any guesses about the state
that turn out to pass from each day to the next.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import sympy

from proofs.conformance.proving import reading
from proofs.conformance.proving.laws import Reasoner
from proofs.conformance.proving.quotients import LeftError
from proofs.conformance.proving.rewriting import Rewriter
from proofs.conformance.proving.signs import is_leaf
from proofs.kernel import rules, terms
from proofs.kernel.rules import Assumption, Theorem
from proofs.kernel.terms import KernelError, Total
from proofs.language import And, Eq, Fact, Proof, Sum, Term, ln, symbolic, term
from proofs.lemmas.playing import Played
from proofs.lemmas.setting import j, n, t

_SAME = "the probabilities are the algorithm's"


class Equivalence:
    """`argument` is the lemma's. After it has failed, `left` and `suspects` say where."""

    def __init__(
        self, code: Played, algorithm: Played, ranges: Sequence[Term], example: Mapping[str, Any]
    ) -> None:
        self._code, self._algorithm = code, algorithm
        self._ranges, self._example = ranges, example
        self._total = Sum(algorithm.weights(j, t), j, n)
        self._chances = Sum(code.weights(j, t), j, n)
        self._same_share = Eq(code.weights(j, t), algorithm.weights(j, t) / self._total)
        self.left: str | None = None
        self.is_undefined = False  # what is left is that an operation makes sense
        self._rewriters: list[Rewriter] = []

    @property
    def suspects(self) -> dict[str, list[Fraction]]:
        """By name, the values of n, t, a parameter or a cost at which the code may go wrong."""
        found: dict[str, dict[Fraction, None]] = {}
        for node, value in (each for rewriter in self._rewriters for each in rewriter.suspects):
            is_cost = node == self._code.values(j, t).node
            if isinstance(value, Fraction) and (is_cost or node.is_Symbol):
                found.setdefault("cost" if is_cost else node.name, {})[value] = None
        return {name: list(values) for name, values in found.items()}

    def _rewriter(self, known: Sequence[Theorem] = ()) -> Rewriter:
        self._rewriters.append(Rewriter(self._reasoner, [*self._given, *known]))
        return self._rewriters[-1]

    def argument(self, proof: Proof) -> Fact:
        value = self._code.values(j, t)
        proof.assume(n >= 1, *self._ranges)
        proof.assume(value >= -1, value <= 1, for_all=(j, t))
        proof.example(n=2, cost=0, **self._example)
        self._reasoner = Reasoner(proof)
        self._given = [rules.assume(hypothesis) for hypothesis in proof.hypotheses]
        try:
            invariant = self._invariant(list(reading.guesses(self._code)))
            rewriter, facts = self._knowing(invariant)
            defined = list(self._defined(rewriter))
        except LeftError as error:
            self.left = str(error)
            raise KernelError(self.left) from None
        needed = [need.claim.node for need in reading.needs(self._code)]
        assumed = {each for theorem in defined for each in theorem.assumptions}
        if assumed.difference(proof.hypotheses) or [each.formula for each in defined] != needed:
            raise KernelError("what was derived does not show each operation to be defined")
        positive = rewriter.must(self._total > 0)
        claim = And(self._same_share, Eq(self._code.score(t), self._algorithm.score(t)))
        proof.defined(proof.adopt(self._total > 0, "The weights are positive.", positive))
        concluded = self._reasoner.follows(claim, [*facts, positive], is_leaf)
        return proof.adopt(claim, "By induction on the days, for all experts at once.", concluded)

    def _claims(self) -> dict[str, Term]:
        """By what each says, in the order in which they are shown."""
        code, algorithm = self._code, self._algorithm
        claims = {
            "the algorithm's weights are positive": algorithm.weights(j, t) > 0,
            _SAME: Eq(algorithm.weights(j, t), self._total * code.weights(j, t)),
            "the probabilities sum to 1": Eq(self._chances, 1),
            "the expected cost is the algorithm's": Eq(code.score(t), algorithm.score(t)),
        }
        if hasattr(algorithm, "totals") and hasattr(algorithm.algorithm, "rate"):
            totals = -ln(algorithm.weights(j, t)) / algorithm.algorithm.rate(t + 1, symbolic)
            claims["the algorithm's totals fit its weights"] = Eq(algorithm.totals(j, t), totals)
        return claims

    def _invariant(self, guesses: list[Term]) -> Theorem:
        """The claims, and those guesses that last. If one does not, all is redone without it."""
        first = self._rewriter()
        guesses = [each for each in guesses if _is_shown(first, _at(each, 0))]
        base = self._shown(first, guesses, 0, "on the first day")
        claim = And(*self._claims().values(), *guesses).node
        hypothesis = Assumption(claim, frozenset([j.node]))
        rewriter, _ = self._knowing(rules.assume(hypothesis))
        list(self._defined(rewriter))  # a division by 0 is the clearest of causes
        lasting = [each for each in guesses if _is_shown(rewriter, _at(each, t + 1))]
        if len(lasting) < len(guesses):
            return self._invariant(lasting)
        onward = self._shown(rewriter, guesses, t + 1, "from one day to the next")
        return rules.induct(hypothesis, t.node, base, onward)

    def _shown(self, rewriter: Rewriter, guesses: list[Term], days: Any, when: str) -> Theorem:
        rewriter.learn(rewriter.must(_at(self._total > 0, days)))
        theorems = []
        for words, claim in self._claims().items():
            try:
                if words == _SAME:  # as two probabilities, a difference is easier to read
                    _show(rewriter, _at(self._same_share, days))
                theorems.append(_show(rewriter, _at(claim, days)))
            except LeftError as error:
                raise LeftError(f"Left to show: {when}, {words}. That needs {error}") from None
        theorems += [_show(rewriter, _at(guess, days)) for guess in guesses]
        sides = {side for theorem in theorems for side in theorem.formula.args}
        together = And(*(Term(theorem.formula) for theorem in theorems))
        return self._reasoner.follows(together, theorems, sides.__contains__)

    def _knowing(self, invariant: Theorem) -> tuple[Rewriter, list[Theorem]]:
        """A rewriter that puts everything about day t in terms of the file's state."""
        claims = invariant.formula.args
        sides = {side for claim in claims for side in claim.args}
        facts = [
            self._reasoner.follows(Term(each), [invariant], sides.__contains__) for each in claims
        ]
        equations = {each.formula.lhs: each for each in facts if type(each.formula) is sympy.Eq}
        rewriter = self._rewriter([each for each in facts if each not in equations.values()])
        one = equations.pop(self._chances.node)
        rewriter.substitute(self._total.node, None)
        for node, equation in equations.items():
            rewriter.substitute(node, equation)
        try:
            top, _, quotient = rewriter.value(self._chances.node)
        except LeftError:
            return rewriter, facts  # it shows again, with its line, among the operations
        if type(total := rewriter.atoms.get(top)) is Total:  # the state is normalised already
            bottom = quotient.formula.args[1].lhs
            hidden = {total, bottom, self._chances.node}
            solved = self._reasoner.follows(
                Eq(Term(total), Term(bottom)), [one, quotient], hidden.__contains__
            )
            rewriter.substitute(total, solved)
        return rewriter, facts

    def _defined(self, rewriter: Rewriter) -> Iterator[Theorem]:
        """In the logic 1/0 is some number, and 0·(1/0) is 0. In the user's code neither is."""
        rewriter.learn(rewriter.must(_at(self._total > 0, t + 1)))
        for line, words, claim in reading.needs(self._code):
            try:
                yield rewriter.must(claim)
            except LeftError as error:
                self.is_undefined = True
                raise LeftError(
                    f"Left to show: line {line} never {words}. That needs {error}"
                ) from None


def _at(claim: Term, days: Any) -> Term:
    return Term(terms.substitute(claim.node, {t.node: term(days).node}))


def _show(rewriter: Rewriter, claim: Term) -> Theorem:
    if type(claim.node) is sympy.Eq:
        return rewriter.equal(*map(Term, claim.node.args))
    return rewriter.must(claim)


def _is_shown(rewriter: Rewriter, claim: Term) -> bool:
    try:
        return bool(_show(rewriter, claim))
    except LeftError:
        return False
