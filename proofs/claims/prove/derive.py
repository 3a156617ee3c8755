"""Derives a claim in the kernel from the library's theorems, for all n and T."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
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
from proofs.lemmas.playing import variables_of
from proofs.lemmas.setting import T, assume_an_expert, j, n, t
from proofs.library import accounts_of
from reference.bounds import Facts
from reference.feedback import COSTS

TERMS = SimpleNamespace(
    ln=syntax.ln, log2=syntax.log2, sqrt=syntax.sqrt, exp=syntax.exp, min=Min, max=Max, number=term
)
_OTHER_FACTS = {"p": "prior", "k": "switches", "s": "sequence_score"}


@dataclass
class Deduction:
    """The claim holds on every run that meets its conditions and `unshown`."""

    theorems: list[str] = field(default_factory=list)  # the library's bounds that it follows from
    lemmas: list[str] = field(default_factory=list)  # all else that it cites
    axioms: list[str] = field(default_factory=list)
    unshown: list[Relation] = field(default_factory=list)  # what keeps it defined, if not derived
    cases: list[Result] = field(default_factory=list, repr=False)  # the kernel's theorems


class Prover:
    """Checks each lemma of the library once, however many claims it derives."""

    def __init__(self) -> None:
        self.checker = Checker(Solvers(milliseconds=3000))
        self.failure: str | None = None  # why the library failed, if it did

    def derive(self, question: Question, rounds: int, seconds: float) -> Deduction | None:
        """No query is begun after `seconds` of processor time.

        This does not show that the conditions can be met; `instances` does.
        """
        deadline, deduction = process_time() + seconds, Deduction()
        try:
            for account in accounts_of(question.model):
                deducer = Deducer(Proof(self.checker), rounds, deadline)
                if not _Argument(question, account, deducer, deduction).conclude():
                    return None
        except KernelError as error:
            self.failure = str(error)
            return None
        return deduction if deduction.cases else None


class _Argument:
    """A proof about one of the library's runs, with any expert i for the best one."""

    def __init__(
        self, question: Question, account: Account, deducer: Deducer, deduction: Deduction
    ) -> None:
        self.question, self.account, self.deduction = question, account, deduction
        self.deducer, self.proof = deducer, deducer.proof
        # Halving's factor is no parameter, but its theorems' β all the same.
        known = {k: v for k, v in vars(question.model).items() if isinstance(v, Fraction)}
        known |= question.parameters({name: real(name) for name in question.free})
        self.numbers = {name: term(number) for name, number in known.items()}
        facts = {name: fact for name, fact in vars(account.facts).items() if fact is not None}
        others = {name: facts[fact] for name, fact in _OTHER_FACTS.items() if fact in facts}
        score, best = facts["score"], facts["expert_score"]
        self.values = question.values(n, T, score, best, **self.numbers, **others)

    def conclude(self) -> bool:
        """Whether it could add this case to the deduction."""
        question, proof = self.question, self.proof
        if not question.mentioned <= self.values.keys():
            return False
        self._assume()
        playable, totals = self._needed(question.playable, []), []
        with suppress(StepFailedError):  # at an end of a range, the totals may not be known
            totals = self.account.totals(proof, question.cost_range, playable)
        needs = (need for claim in question.claims for need in claim.requirements())
        defined = self._needed(needs, totals)
        ways = {"": totals} | {name: [*totals, theorem] for name, theorem in self._theorems()}
        goals, steps, theorems = list(map(self._stated, question.claims)), [], []
        for goal in goals:
            if not (found := self.deducer.derive(goal, ways)):
                return False
            theorems.append(found[0])
            steps.append(found[1])
        whole = proof.have(And(*goals), "Each part holds.", *steps)
        self._add(list(map(proof.theorem, (whole, *playable, *defined))), theorems)
        return True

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
        fixed = {name: number for name, number in self.numbers.items() if name not in question.free}
        proof.assume(*(Eq(real(name), number) for name, number in fixed.items()))
        for condition in question.conditions:
            # A run meets a condition only where the condition is defined.
            proof.assume(*map(self._stated, (*condition.requirements(), condition)))

    def _needed(self, needs: Iterable[Relation], totals: list[Fact]) -> list[Fact]:
        """The steps that show them. One that cannot be shown is assumed, and noted."""
        steps = []
        for need in dict.fromkeys(needs):
            if found := self.deducer.derive(self._stated(need), {"": totals}):
                steps.append(found[1])
            else:
                self.deduction.unshown = list(dict.fromkeys([*self.deduction.unshown, need]))
                self.proof.assume(self._stated(need))
        return steps

    def _theorems(self) -> Iterator[tuple[str, Fact]]:
        """Those that the settings do not rule out. An algorithm lists its plainest bounds last."""
        model, (low, high) = self.question.model, self.question.cost_range
        proved, known = library.lemmas(), {*variables_of(model), "T", "i"}
        bounds = [each for each in model.own_bounds if each.theorem in proved and not each.subject]
        cited = [(proved[bound.theorem], self._own_numbers(bound)) for bound in reversed(bounds)]
        for lemma, own in (*cited, *((lemma, {}) for lemma in self.account.sharper)):
            theorem = self.proof.checker.theorem(lemma)
            offered = {"x": low, "y": high} | self.numbers | own
            variables = {variable.name for variable in shape(theorem.formula).variables}
            fact = lemma.at(**{name: offered[name] for name in variables & offered.keys()})
            if variables <= {*offered, *known} and self._may_apply(fact):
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
        tuning = {T.node, real("eta").node}
        is_tuned = any({"eta", "T"} <= given.names for given in self.question.givens)
        if not is_tuned and any(tuning <= shape(each).variables for each in premises.args):
            return False
        try:
            self.proof.derive(Not(premises).node, [])
        except StepFailedError:
            return True
        return False

    def _add(self, checked: list[rules.Theorem], theorems: list[str]) -> None:
        """The first of the kernel's theorems is the claim, and the others keep it defined."""
        proof, deduction, claim = self.proof, self.deduction, checked[0]
        if not all(each.assumptions.issubset(proof.hypotheses) for each in checked):
            raise KernelError("the claim's proof rests on an assumption that it does not make")
        deduction.theorems = list(dict.fromkeys(filter(None, deduction.theorems + theorems)))
        lemmas = set(deduction.lemmas).union(*(each.lemmas for each in checked))
        deduction.lemmas = sorted(lemmas.difference(deduction.theorems))
        deduction.axioms = sorted(set(deduction.axioms).union(*(each.axioms for each in checked)))
        name = "claim" + ".again" * len(deduction.cases)
        plain = [hypothesis for hypothesis in proof.hypotheses if not hypothesis.for_all]
        stated = rules.named(name, rules.discharge(claim, plain))
        lemma = Lemma(name, self.question.scope, lambda _: Fact(proof.steps[-1]))
        parts = proof.hypotheses, proof.steps, claim.formula, stated, sorted(claim.lemmas)
        deduction.cases.append(Result(lemma, *parts, proof=proof))
