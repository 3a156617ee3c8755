"""Writing a proof: hypotheses, then steps. Whatever this does, only the kernel makes theorems."""

import sys
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from typing import Any, Protocol

import sympy

from proofs.kernel import rules, terms
from proofs.kernel.rules import Assumption, Theorem
from proofs.kernel.solvers import Solvers, StepFailedError
from proofs.kernel.terms import KernelError, Node, build, shape, substitute
from proofs.language import citing, facts, shortening, supplying, walking
from proofs.language.definitions import Defined
from proofs.language.facts import Citable, Citation, Fact, Place, Step
from proofs.language.printing import notation
from proofs.language.syntax import Term, natural, term


class Checks(Protocol):
    """What a proof needs of its checker."""

    solvers: Solvers

    def theorem(self, cited: Any) -> Theorem: ...


class Proof:
    """The hypotheses are in force at every step, and need no citing."""

    def __init__(self, checker: Checks) -> None:
        self.checker = checker
        self.hypotheses: list[Assumption] = []
        self.steps: list[Step] = []
        self.example_values: dict[str, Any] = {}
        self.example_facts: Sequence[Citation] = ()
        self.definedness_facts: Sequence[Citation] = ()
        self._is_aside = False
        self._assumed: dict[Assumption, Theorem] = {}  # with an induction's hypothesis, within it
        self._side_results: list[Theorem] = []  # the hypotheses of cited lemmas, once proved

    def assume(self, *claims: Any, for_all: Term | Sequence[Term] = ()) -> None:
        """Add hypotheses, each about all values of the variables `for_all`."""
        for claim in claims:
            node = term(claim).node
            if (hypothesis := Assumption(node, _among(for_all, node))) not in self._assumed:
                self._assumed[hypothesis] = rules.assume(hypothesis)
                self.hypotheses.append(hypothesis)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """The steps within are side conditions: checked as ever, but left off the default page."""
        before, self._is_aside = self._is_aside, True
        try:
            yield
        finally:
            self._is_aside = before

    def example(self, *, by: Sequence[Citation] = (), **values: Any) -> None:
        """Values that meet the hypotheses: terms for variables, functions for sequences."""
        self.example_values |= values
        self.example_facts = (*self.example_facts, *by)

    def defined(self, *by: Citation) -> None:
        """Cite what shows that the statement's divisions, logarithms and roots make sense."""
        self.definedness_facts = (*self.definedness_facts, *by)

    def have(self, goal: Any, reason: str = "", *by: Citation) -> Fact:
        """One step: the goal follows by algebra from what is cited."""
        with self._step("have", goal, reason, by) as step:
            step.theorem = self.derive(step.goal, by)
        return Fact(step)

    def induct(
        self,
        variable: Term,
        goal: Any,
        reason: str = "",
        *by: Citation,
        for_all: Term | Sequence[Term] = (),
    ) -> Fact:
        """The goal holds at 0, and passes from each value of the variable to the next.

        On the way, it may be used at all values of the variables `for_all`.
        """
        with self._step("induct", goal, reason, by, variable.node) as step:
            step.for_all = _among(for_all, step.goal)
            hypothesis = Assumption(step.goal, step.for_all)
            cited = [self.cited(fact) for fact in step.cited]
            step.theorem = self._induction(hypothesis, variable.node, cited, step.unfolded)
        return Fact(step)

    def add_up(self, index: Term, goal: Any, reason: str = "", *by: Citation) -> Fact:
        """The goal, about sums of one length, follows term by term.

        What is cited is taken at each value of `index` below that length. Underneath, this is an
        induction on the length, which counts as a sum of ones where it stands alone.
        """
        with self._step("add_up", goal, reason, by, index.node) as step:
            cited = self._relieved([self.cited(fact) for fact in step.cited], step.unfolded)
            step.theorem = self._sum_of_terms(step.goal, index.node, cited, step.unfolded)
        return Fact(step)

    @contextmanager
    def _step(
        self, method: str, goal: Any, reason: str, by: tuple[Citation, ...], variable: Node = None
    ) -> Iterator[Step]:
        if not isinstance(reason, str):
            raise KernelError("a step takes its goal, a sentence of reason, then what it cites")
        caller = sys._getframe(3)
        place = Place(caller.f_code.co_filename, caller.f_lineno)
        node = terms.require(term(goal).node, terms.Sort.TRUTH)
        step = Step(len(self.steps) + 1, method, node, reason, *facts.split(by), variable, place)
        step.is_aside = self._is_aside
        self.steps.append(step)
        yield step
        if step.theorem and step.theorem.formula != node:
            step.theorem = None
            raise KernelError("what was derived is not the step's goal")

    def theorem(self, fact: Fact) -> Theorem:
        return self._relieved([self.cited(fact)], ())[0]

    def derive(
        self, goal: Node, by: Sequence[Citation], indices: Set[Node] = frozenset()
    ) -> Theorem:
        """What is cited is also taken wherever it fits a part of the goal with the `indices`."""
        cited, unfolded = facts.split(tuple(by))
        premises = self._relieved([self.cited(fact) for fact in cited], unfolded)
        return self._solve(goal, premises, unfolded, indices)

    def adopt(self, goal: Any, reason: str, theorem: Theorem) -> Fact:
        """A step that a program has derived with the kernel's own rules."""
        with self._step("have", goal, reason, ()) as step:
            step.theorem = theorem
        return Fact(step)

    def cited(self, fact: Fact | Citable) -> Theorem:
        """As it stands, with any hypotheses about every index still open."""
        fact = fact if isinstance(fact, Fact) else Fact(fact)
        if not isinstance(fact.source, Step):
            return citing.specialised(self.checker.theorem(fact.source), fact)
        if fact.source.theorem is None:
            raise KernelError(f"step {fact.source.number} failed, so it cannot be cited")
        return citing.specialised(fact.source.theorem, fact)

    def _relieved(self, cited: list[Theorem], unfolded: Sequence[Defined]) -> list[Theorem]:
        """The theorems, with their hypotheses about every index proved from ours.

        Each may draw on those before it, and on those that need no such proof.
        """
        cited = list(cited)
        for place, theorem in enumerate(cited):
            owed = [each for each in theorem.assumptions.difference(self._assumed) if each.for_all]
            for assumption in sorted(owed, key=lambda each: walking.spelling(each.formula)):
                ready = [each for each in cited if each.assumptions.issubset(self._assumed)]
                at_hand = [*ready, *(each for defined in unfolded for each in defined.equations)]
                shown = self._recalled(assumption, at_hand) or self._shown(
                    assumption, ready, unfolded
                )
                self._side_results.append(shown)
                cited[place] = rules.cut(cited[place], assumption, shown)
        return cited

    def _recalled(self, assumption: Assumption, at_hand: list[Theorem]) -> Theorem | None:
        """From a theorem that says it: alone, which needs no solver, or else among other things."""
        goal, steps = assumption.formula, [step.theorem for step in self.steps if step.theorem]
        in_force = [each for each in self._side_results if each.assumptions.issubset(self._assumed)]
        known = [*self._assumed.values(), *steps, *in_force, *at_hand]
        claims = [(each.formula, each) for each in known]
        claims += [(part, each) for each in known for part in walking.conjuncts(each.formula)]
        for claim, theorem in claims:
            if type(claim) is type(goal) and theorem.fixed.isdisjoint(assumption.for_all):
                values = supplying.match(claim, goal, supplying.free_variables(theorem))
                if values is not None:
                    return self._deduced(goal, [rules.instantiate(theorem, values)])
        return None

    def _deduced(self, goal: Node, premises: list[Theorem]) -> Theorem:
        distinct = {premise.formula: premise for premise in premises}
        return distinct.get(goal) or rules.step(goal, list(distinct.values()), self.checker.solvers)

    def _shown(
        self, assumption: Assumption, cited: list[Theorem], unfolded: Sequence[Defined]
    ) -> Theorem:
        """By algebra from what the step cites, or else from the earlier steps that bear on it."""
        spoken_of = terms.functions(assumption.formula).difference(terms.BUILT_IN)
        earlier = [step.theorem for step in self.steps if step.theorem]
        related = [each for each in earlier if terms.functions(each.formula) & spoken_of]
        for premises in (cited, related):
            with suppress(StepFailedError):
                return self._solve(assumption.formula, premises, unfolded, assumption.for_all)
        raise KernelError(
            "it rests on an assumption that it neither states nor proves: "
            f"{notation.hypothesis(assumption)}"
        )

    def _sum_of_terms(
        self, goal: Node, index: Node, cited: list[Theorem], unfolded: Sequence[Defined]
    ) -> Theorem:
        around = [goal, *(each.formula for each in (*cited, *self._assumed.values()))]
        taken = {variable.name for node in around for variable in shape(node).variables}
        position = natural(walking.unused("position", taken)).node
        premises = [rules.instantiate(each, {index: position}) for each in cited]
        failures: list[KernelError] = []
        for count, partial in shortening.readings(goal, position, [each.formula for each in cited]):
            with suppress(StepFailedError):  # most need no range, which slows the solvers
                general = self._induction(Assumption(partial), position, premises, unfolded)
                return rules.instantiate(general, {position: count})
            in_range = build(sympy.Implies, build(sympy.Le, position, count), partial)
            try:
                general = self._induction(Assumption(in_range), position, premises, unfolded)
            except StepFailedError as failure:
                failures.append(failure)
            else:
                whole = rules.instantiate(general, {position: count})
                return self._deduced(goal, [whole])
        raise failures[0] if failures else KernelError("add_up needs a goal with sums")

    def _induction(
        self, claim: Assumption, variable: Node, cited: list[Theorem], unfolded: Sequence[Defined]
    ) -> Theorem:
        for hypothesis in self.hypotheses:
            fixed = hypothesis.fixed & {variable, *claim.for_all}
            if fixed and not hypothesis.for_all:
                raise KernelError(
                    f"a hypothesis fixes {min(map(str, fixed))}, so there is no induction on it: "
                    f"move {Term(hypothesis.formula)!r} into the goal, with Implies"
                )
        waiting = [each for each in cited if variable in each.fixed]  # for the hypothesis
        ready = self._relieved([each for each in cited if each not in waiting], unfolded)
        at_zero = [each for each in ready if variable not in shape(each.formula).variables]
        with _within("at 0"):
            base = self._solve(substitute(claim.formula, {variable: terms.ZERO}), at_zero, unfolded)
        following = substitute(claim.formula, {variable: build(sympy.Add, variable, terms.ONE)})
        with _within(f"from {variable} to {variable} + 1"), self._supposing(claim) as supposed:
            premises = self._relieved([*ready, *waiting], unfolded)
            onward = self._solve(following, [supposed, *premises], unfolded)
        return rules.induct(claim, variable, base, onward)

    @contextmanager
    def _supposing(self, claim: Assumption) -> Iterator[Theorem]:
        before = self._assumed
        self._assumed = before | {claim: rules.assume(claim)}
        try:
            yield self._assumed[claim]
        finally:
            self._assumed = before

    def _solve(
        self,
        goal: Node,
        cited: list[Theorem],
        unfolded: Sequence[Defined],
        indices: Set[Node] = frozenset(),
    ) -> Theorem:
        """The result holds for all values of the `indices`: what fixes one is left out."""
        cited = [each for each in cited if each.fixed.isdisjoint(indices)]
        assumed = {h: each for h, each in self._assumed.items() if h.fixed.isdisjoint(indices)}
        parts, equations = supplying.unfold([goal, *(each.formula for each in cited)], unfolded)
        indexed = [part for part in parts if not shape(part).variables.isdisjoint(indices)]
        premises = [each for h, each in assumed.items() if not h.for_all or h.formula == goal]
        premises += [*cited, *equations]
        # Instances are not searched for more parts: one about f(i) may mention f(i + 1).
        for theorem in cited if indexed else ():
            premises += supplying.instances(theorem, indexed)
        for hypothesis, theorem in assumed.items():
            premises += supplying.instances(theorem, parts) if hypothesis.for_all else []
        return self._deduced(goal, premises)


def _among(variables: Term | Sequence[Term], claim: Node) -> frozenset[Node]:
    listed = [variables] if isinstance(variables, Term) else variables
    return shape(claim).variables.intersection(variable.node for variable in listed)


@contextmanager
def _within(part: str) -> Iterator[None]:
    try:
        yield
    except StepFailedError as error:
        raise StepFailedError(f"{error} in the induction, {part}", error.counterexample) from None
