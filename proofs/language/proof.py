"""Writing a proof: hypotheses, then steps. Whatever this does, only the kernel makes theorems."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import sympy

from proofs.kernel import rules, terms
from proofs.kernel.rules import Assumption, Theorem
from proofs.kernel.solvers import StepFailedError
from proofs.kernel.terms import Apply, KernelError, Node, Total, build, shape, substitute
from proofs.language import walking
from proofs.language.definitions import Defined
from proofs.language.syntax import Term, natural, term
from proofs.language.walking import applications, predecessor

if TYPE_CHECKING:
    from proofs.language.checker import Checker, Lemma


class Place(NamedTuple):
    file: str
    line: int


@dataclass(frozen=True, eq=False)
class Fact:
    """A step of this proof or a lemma, perhaps with terms in place of its variables."""

    source: "Step | Lemma"
    values: Mapping[str, Term] = field(default_factory=dict)

    def at(self, **values: Any) -> "Fact":
        if self.values:
            raise KernelError("give all the values in one .at(…)")
        return replace(self, values={name: term(value) for name, value in values.items()})


Citation: TypeAlias = "Fact | Lemma | Defined"


@dataclass(eq=False)
class Step:
    number: int
    method: str  # "have", "induct" or "add_up"
    goal: Node
    reason: str
    cited: tuple[Fact, ...]
    unfolded: tuple[Defined, ...]
    variable: Node | None  # that it inducts on or adds up over
    place: Place
    theorem: Theorem | None = None  # until the kernel has checked it


class Proof:
    """The hypotheses are in force at every step, and need no citing."""

    def __init__(self, checker: "Checker") -> None:
        self.checker = checker
        self.hypotheses: list[Assumption] = []
        self.steps: list[Step] = []
        self.example_values: dict[str, Any] = {}
        self.example_facts: Sequence[Citation] = ()
        self.definedness_facts: Sequence[Citation] = ()
        self._assumed: dict[Assumption, Theorem] = {}

    def assume(self, *claims: Any, for_all: Term | Sequence[Term] = ()) -> None:
        """Add hypotheses, each about all values of the variables `for_all`."""
        for_all = [for_all] if isinstance(for_all, Term) else for_all
        for claim in claims:
            node = term(claim).node
            bound = shape(node).variables.intersection(variable.node for variable in for_all)
            if (hypothesis := Assumption(node, bound)) not in self._assumed:
                self._assumed[hypothesis] = rules.assume(hypothesis)
                self.hypotheses.append(hypothesis)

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

    def induct(self, variable: Term, goal: Any, reason: str = "", *by: Citation) -> Fact:
        """The goal holds at 0, and passes from each value of the variable to the next."""
        with self._step("induct", goal, reason, by, variable.node) as step:
            premises = [self.theorem(fact) for fact in step.cited]
            step.theorem = self._induction(step.goal, variable.node, premises, step.unfolded)
        return Fact(step)

    def add_up(self, index: Term, goal: Any, reason: str = "", *by: Citation) -> Fact:
        """The goal, about sums of one length, follows term by term.

        What is cited is taken at each value of `index`. Underneath, this is an induction on the
        sums' length, which counts as a sum of ones where it stands alone.
        """
        with self._step("add_up", goal, reason, by, index.node) as step:
            sums = [part for part in applications(step.goal) if type(part) is Total]
            if len({total.args[0] for total in sums}) != 1:
                raise KernelError("add_up needs a goal with sums, all of the same length")
            count, cited = sums[0].args[0], [self.theorem(fact) for fact in step.cited]
            around = [step.goal, *(each.formula for each in (*cited, *self._assumed.values()))]
            taken = {variable.name for node in around for variable in shape(node).variables}
            position = natural(walking.unused("position", taken)).node

            def shortened(part: Node) -> Node | None:
                if part in sums:
                    return build(Total, position, part.args[1])
                return part if type(part) is Apply else position if part == count else None

            premises = [rules.instantiate(each, {index.node: position}) for each in cited]
            partial = walking.replace(step.goal, shortened)
            general = self._induction(partial, position, premises, step.unfolded)
            step.theorem = rules.instantiate(general, {position: count})
        return Fact(step)

    @contextmanager
    def _step(
        self, method: str, goal: Any, reason: str, by: Sequence[Citation], variable: Node = None
    ) -> Iterator[Step]:
        if not isinstance(reason, str):
            raise KernelError("a step takes its goal, a sentence of reason, then what it cites")
        caller = sys._getframe(3)
        place = Place(caller.f_code.co_filename, caller.f_lineno)
        node = terms.require(term(goal).node, terms.Sort.TRUTH)
        step = Step(len(self.steps) + 1, method, node, reason, *_sorted(by), variable, place)
        self.steps.append(step)
        yield step
        if step.theorem and step.theorem.formula != node:
            step.theorem = None
            raise KernelError("what was derived is not the step's goal")

    def theorem(self, fact: Fact) -> Theorem:
        if isinstance(fact.source, Step):
            if fact.source.theorem is None:
                raise KernelError(f"step {fact.source.number} failed, so it cannot be cited")
            theorem = fact.source.theorem
        else:
            theorem = self.checker.theorem(fact.source)
        variables = {variable.name: variable for variable in shape(theorem.formula).variables}
        if unknown := sorted(fact.values.keys() - variables.keys()):
            known = ", ".join(sorted(variables)) or "none"
            raise KernelError(f"what is cited has no variable {unknown[0]}; it has {known}")
        if fact.values:
            values = {variables[name]: value.node for name, value in fact.values.items()}
            theorem = rules.instantiate(theorem, values)
        for assumption in theorem.assumptions.difference(self._assumed):
            # A lemma's assumption about every index may have been proved as a step.
            for step in self.steps:
                if step.theorem and step.goal == assumption.formula:
                    theorem = rules.cut(theorem, assumption, step.theorem)
                    break
        return theorem

    def derive(self, goal: Node, by: Sequence[Citation]) -> Theorem:
        cited, unfolded = _sorted(by)
        return self._solve(goal, [self.theorem(fact) for fact in cited], unfolded)

    def _induction(
        self, goal: Node, variable: Node, premises: list[Theorem], unfolded: Sequence[Defined]
    ) -> Theorem:
        following = substitute(goal, {variable: build(sympy.Add, variable, terms.ONE)})
        at_zero = [each for each in premises if variable not in shape(each.formula).variables]
        for hypothesis in self.hypotheses:
            if not hypothesis.for_all and variable in shape(hypothesis.formula).variables:
                raise KernelError(
                    f"a hypothesis fixes {variable}, so there is no induction on it: move "
                    f"{Term(hypothesis.formula)!r} into the goal, with Implies"
                )
        with _within("at 0"):
            base = self._solve(substitute(goal, {variable: terms.ZERO}), at_zero, unfolded)
        with _within(f"from {variable} to {variable} + 1"):
            onward = self._solve(build(sympy.Implies, goal, following), premises, unfolded)
        return rules.induct(goal, variable, base, onward)

    def _solve(self, goal: Node, cited: list[Theorem], unfolded: Sequence[Defined]) -> Theorem:
        in_force = [
            theorem
            for hypothesis, theorem in self._assumed.items()
            if not hypothesis.for_all or hypothesis.formula == goal
        ]
        parts, equations = _unfold([goal, *(theorem.formula for theorem in cited)], unfolded)
        # Instances are not searched for more parts: one about f(i) may mention f(i + 1).
        instances = [
            instance
            for hypothesis, theorem in self._assumed.items()
            for instance in _instances(hypothesis, theorem, parts)
        ]
        return rules.step(goal, [*in_force, *cited, *equations, *instances], self.checker.solvers)


@contextmanager
def _within(part: str) -> Iterator[None]:
    try:
        yield
    except StepFailedError as error:
        raise StepFailedError(f"{error} in the induction, {part}", error.counterexample) from None


def _unfold(formulas: list[Node], unfolded: Sequence[Defined]) -> tuple[list[Node], list[Theorem]]:
    """The applications and sums within reach, and the equations that open them up."""
    definitions = {definition.symbol: definition for definition in unfolded}
    parts: dict[Node, Theorem | None] = {}
    while formulas:
        for part in applications(formulas.pop()):
            if part not in parts:
                parts[part] = equation = _equation(part, definitions)
                formulas += [equation.formula] if equation else []
    return list(parts), [equation for equation in parts.values() if equation]


def _equation(part: Node, definitions: Mapping[Node, Defined]) -> Theorem | None:
    head = part.args[0]
    if type(part) is Total:
        if (before := predecessor(head)) is not None:
            return rules.split_total(
                build(Total, build(sympy.Add, before, terms.ONE), part.args[1])
            )
        return rules.split_total(part) if head == terms.ZERO else None
    return definitions[head].unfold(part) if head in definitions else None


def _instances(hypothesis: Assumption, theorem: Theorem, parts: list[Node]) -> Iterator[Theorem]:
    """A hypothesis about every f(i), at each application of f among the parts."""
    bound = hypothesis.for_all
    for pattern in applications(hypothesis.formula) if bound else ():
        if type(pattern) is Apply and bound.issubset(pattern.args):
            for part in parts:
                if part.args[0] is pattern.args[0]:
                    pairs = zip(pattern.args, part.args, strict=True)
                    yield rules.instantiate(theorem, {a: b for a, b in pairs if a in bound})
            return


def _sorted(by: Sequence[Citation]) -> tuple[tuple[Fact, ...], tuple[Defined, ...]]:
    for citation in by:
        if not hasattr(citation, "at") and not isinstance(citation, Defined):
            hint = "; hypotheses need no citing" if citation is None else ""
            raise KernelError(f"{citation!r} is not a step, a lemma or a definition{hint}")
    cited = (each for each in by if not isinstance(each, Defined))
    facts = tuple(each if isinstance(each, Fact) else Fact(each) for each in cited)
    return facts, tuple(each for each in by if isinstance(each, Defined))
