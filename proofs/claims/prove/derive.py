"""Derives a claim in the kernel from the library's theorems, for all n and T."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from itertools import takewhile
from time import process_time
from types import SimpleNamespace
from typing import Any

from proofs import library
from proofs.claims.formula.tree import SIGNS, Relation, Symbolic, value
from proofs.claims.prove.deduce import Deducer
from proofs.claims.question import Question
from proofs.kernel import rules
from proofs.kernel.solvers import Solvers, StepFailedError
from proofs.kernel.terms import KernelError, Node, shape
from proofs.language import (
    And,
    Checker,
    Eq,
    Fact,
    Lemma,
    Max,
    Min,
    Ne,
    Not,
    Proof,
    Result,
    Term,
    real,
    syntax,
    term,
)
from proofs.lemmas.accounts import Account
from proofs.lemmas.setting import T, assume_an_expert, j, n, t
from proofs.library import accounts_of
from reference.bounds import Facts
from reference.feedback import COSTS

TERMS = SimpleNamespace(
    ln=syntax.ln, log2=syntax.log2, sqrt=syntax.sqrt, exp=syntax.exp, min=Min, max=Max, number=term
)
_OTHER_FACTS = {"p": "prior", "k": "switches", "s": "sequence_score"}


@dataclass(frozen=True)
class Deduction:
    """The claim holds on every run that meets its conditions and `unshown`."""

    theorems: list[str]  # the library's bounds that it follows from
    lemmas: list[str]  # all else that it cites
    axioms: list[str]
    unshown: list[Relation]  # what keeps the algorithm and the claim defined, if not derived
    cases: list[Result] = field(repr=False)  # the kernel's theorems


class Prover:
    """Checks each lemma of the library once, however many claims it derives."""

    def __init__(self) -> None:
        self.checker = Checker(Solvers(milliseconds=3000))
        self.failure: str | None = None  # why the library failed, if it did

    def derive(self, question: Question, rounds: int, seconds: float) -> Deduction | None:
        """No query is begun after `seconds` of processor time.

        This does not show that the conditions can be met; `instances` does.
        """
        deadline, accounts = process_time() + seconds, accounts_of(question.model)
        cases = (
            _Case(question, each, Deducer(Proof(self.checker), rounds, deadline), number)
            for number, each in enumerate(accounts)
        )
        try:
            shown: list[Any] = list(takewhile(bool, (case.derive() for case in cases)))
        except KernelError as error:
            self.failure = str(error)
            return None
        return reduce(_both, shown) if accounts and len(shown) == len(accounts) else None


def _both(first: Deduction, second: Deduction) -> Deduction:
    def union(name: str) -> list[Any]:
        return list(dict.fromkeys([*getattr(first, name), *getattr(second, name)]))

    names, axioms = sorted(union("lemmas")), sorted(union("axioms"))
    return Deduction(union("theorems"), names, axioms, union("unshown"), first.cases + second.cases)


class _Case:
    """A proof about one of the library's runs, with any expert i for the best one."""

    def __init__(self, question: Question, account: Account, deducer: Deducer, number: int) -> None:
        self.number = number  # among the cases
        self.question, self.account, self.deducer, self.proof = (
            question,
            account,
            deducer,
            deducer.proof,
        )
        known = question.parameters({name: real(name) for name in question.free})
        facts = vars(account.facts)
        # Halving's factor is no parameter, but its theorems' β all the same.
        fields = {k: v for k, v in vars(question.model).items() if isinstance(v, Fraction)}
        self.numbers = {name: term(number) for name, number in (fields | known).items()}
        others = {
            name: facts[fact] for name, fact in _OTHER_FACTS.items() if facts.get(fact) is not None
        }
        self.values = question.values(
            n, T, facts["score"], facts["expert_score"], **self.numbers, **others
        )
        self.unshown: list[Relation] = []

    def derive(self) -> Deduction | None:
        question, proof = self.question, self.proof
        if not question.mentioned <= self.values.keys():
            return None
        self._assume()
        playable, totals = self._needed(question.playable, []), []
        with suppress(StepFailedError):  # at an end of a range, the totals may not be known
            totals = self.account.totals(proof, question.cost_range, playable)
        defined = self._needed(
            (need for claim in question.claims for need in claim.requirements()), totals
        )
        ways = {"": totals} | {name: [*totals, theorem] for name, theorem in self._theorems()}
        found: list[Any] = list(
            takewhile(
                bool,
                (
                    self.deducer.derive(self._stated(claim), [*ways.values()])
                    for claim in question.claims
                ),
            )
        )
        if len(found) < len(question.claims):
            return None
        theorems, steps = (
            [name for way, _ in found if (name := [*ways][way])],
            [step for _, step in found],
        )
        whole = proof.have(And(*map(self._stated, question.claims)), "Each part holds.", *steps)
        checked = [proof.theorem(step) for step in (whole, *playable, *defined)]
        if not all(theorem.assumptions.issubset(proof.hypotheses) for theorem in checked):
            raise KernelError(
                "the claim's proof rests on an assumption that the claim does not make"
            )
        lemmas = {name for theorem in checked for name in theorem.lemmas}.difference(theorems)
        axioms = {name for theorem in checked for name in theorem.axioms}
        return Deduction(
            theorems, sorted(lemmas), sorted(axioms), self.unshown, [self._result(checked[0])]
        )

    def _stated(self, relation: Relation) -> Term:
        signs = SIGNS | {"=": Eq, "!=": Ne}
        return term(signs[relation.sign](*relation.sides(self.values, TERMS)))

    def _assume(self) -> None:
        """Only what the user's settings and conditions make true."""
        question, proof, facts = self.question, self.proof, self.account.facts
        assume_an_expert(proof)
        self.account.assume(proof)
        if question.model.feedback is COSTS:
            low, high = question.cost_range
            proof.assume(facts.lowest_cost >= low, facts.highest_cost <= high, for_all=(j, t))
        if question.has_perfect_expert:
            proof.assume(Eq(facts.expert_score, 0))
        proof.assume(
            *(
                Eq(real(name), number)
                for name, number in self.numbers.items()
                if name not in question.free
            )
        )
        for condition in question.conditions:
            # A run meets a condition only where the condition is defined.
            proof.assume(*map(self._stated, (*condition.requirements(), condition)))

    def _needed(self, needs: Iterable[Relation], totals: list[Fact]) -> list[Fact]:
        """The steps that show them. One that cannot be shown is assumed, and noted."""
        steps = []
        for need in dict.fromkeys(needs):
            if found := self.deducer.derive(self._stated(need), [totals]):
                steps.append(found[1])
            else:
                self.unshown.append(need)
                self.proof.assume(self._stated(need))
        return steps

    def _theorems(self) -> Iterator[tuple[str, Fact]]:
        """Those that the settings do not rule out. An algorithm lists its plainest bounds last."""
        model, (low, high) = self.question.model, self.question.cost_range
        bounds = [
            bound
            for bound in reversed(model.own_bounds)
            if bound.theorem in library.lemmas() and not bound.subject
        ]
        cited = [(library.lemmas()[bound.theorem], self._own_numbers(bound)) for bound in bounds]
        for lemma, own in (*cited, *((lemma, {}) for lemma in self.account.sharper)):
            theorem = self.proof.checker.theorem(lemma)
            offered = {"x": low, "y": high} | self.numbers | own
            variables = {variable.name for variable in shape(theorem.formula).variables}
            fact = lemma.at(**{name: offered[name] for name in variables & offered.keys()})
            if variables <= {*offered, "n", "T", "i", "lazy", "absolute"} and self._may_apply(fact):
                yield lemma.name, fact

    def _own_numbers(self, bound: Any) -> dict[str, Term]:
        """A bound may be in terms of another spelling of a parameter, as wm's are in η."""
        if not self.question.model.spellings:
            return {}
        given = bound.given(Facts(**{name: Symbolic(name) for name in self.numbers}))
        return {name: value(each.formula, self.numbers, TERMS) for name, each in given.items()}

    def _may_apply(self, fact: Fact) -> bool:
        try:
            premises: Node = self.proof.theorem(fact).formula.args[0]
        except KernelError:  # it is about other costs than these
            return False
        is_tuned = any({"eta", "T"} <= given.names for given in self.question.givens)
        if not is_tuned and any(
            len(shape(each).variables & {T.node, real("eta").node}) == 2 for each in premises.args
        ):
            return False
        try:
            self.proof.derive(Not(premises).node, [])
        except StepFailedError:
            return True
        return False

    def _result(self, theorem: rules.Theorem) -> Result:
        proof, name = self.proof, "claim" + ".again" * self.number
        plain = [hypothesis for hypothesis in proof.hypotheses if not hypothesis.for_all]
        stated = rules.named(name, rules.discharge(theorem, plain))
        lemma = Lemma(name, self.question.scope, lambda _: Fact(proof.steps[-1]))
        return Result(
            lemma,
            proof.hypotheses,
            proof.steps,
            theorem.formula,
            stated,
            sorted(theorem.lemmas),
            proof=proof,
        )
