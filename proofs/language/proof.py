"""Writing a proof: hypotheses, then steps. Whatever this does, only the kernel makes theorems."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import sympy

from proofs.kernel import rules, terms
from proofs.kernel.rules import Assumption, Theorem
from proofs.kernel.terms import Apply, KernelError, Node, Total, build, shape, substitute
from proofs.language import walking
from proofs.language.definitions import Defined
from proofs.language.syntax import Term, natural, term
from proofs.language.walking import applications, predecessor

if TYPE_CHECKING:
    from proofs.language.checker import Checker, Lemma

_POSITION = natural("position").node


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

    def assume(self, *claims: Any, for_all: Sequence[Term] = ()) -> None:
        """Add hypotheses, each about all values of the variables `for_all`."""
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
        sums' length.
        """
        with self._step("add_up", goal, reason, by, index.node) as step:
            sums = [part for part in applications(step.goal) if type(part) is Total]
            if len({total.args[0] for total in sums}) != 1:
                raise KernelError("add_up needs a goal with sums, all of the same length")
            partial = walking.replace(
                step.goal,
                lambda part: build(Total, _POSITION, part.args[1]) if part in sums else None,
            )
            premises = [
                rules.instantiate(self.theorem(fact), {index.node: _POSITION})
                for fact in step.cited
            ]
            general = self._induction(partial, _POSITION, premises, step.unfolded)
            step.theorem = rules.instantiate(general, {_POSITION: sums[0].args[0]})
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
        base = self._solve(substitute(goal, {variable: terms.ZERO}), at_zero, unfolded)
        onward = self._solve(build(sympy.Implies, goal, following), premises, unfolded)
        return rules.induct(goal, variable, base, onward)

    def _solve(self, goal: Node, cited: list[Theorem], unfolded: Sequence[Defined]) -> Theorem:
        premises = [theorem for each, theorem in self._assumed.items() if not each.for_all] + cited
        suppliers = self._suppliers(unfolded)
        pending = [goal, *(premise.formula for premise in cited)]
        seen: set[Node] = set()
        while pending:
            for part in applications(pending.pop()):
                if part not in seen:
                    seen.add(part)
                    head = Total if type(part) is Total else part.args[0]
                    supplied = [found for each in suppliers.get(head, ()) if (found := each(part))]
                    premises += supplied
                    pending += [theorem.formula for theorem in supplied]
        return rules.step(goal, premises, self.checker.solvers)

    def _suppliers(self, unfolded: Sequence[Defined]) -> dict[Any, list["Supplier"]]:
        """For each function, what is known of an application of it without being cited."""
        suppliers: dict[Any, list[Supplier]] = {Total: [_split]}
        for definition in unfolded:
            suppliers.setdefault(definition.symbol, []).append(definition.unfold)
        for hypothesis, theorem in self._assumed.items():
            for part in applications(hypothesis.formula) if hypothesis.for_all else ():
                if type(part) is Apply and hypothesis.for_all <= set(part.args):
                    supplier = _instance_of(theorem, part, hypothesis.for_all)
                    suppliers.setdefault(part.args[0], []).append(supplier)
                    break
        return suppliers


Supplier: TypeAlias = Callable[[Node], Theorem | None]


def _split(total: Node) -> Theorem | None:
    count = total.args[0]
    splits = count == terms.ZERO or predecessor(count) is not None
    return rules.split_total(total) if splits else None


def _instance_of(theorem: Theorem, pattern: Node, for_all: frozenset[Node]) -> Supplier:
    def instance(application: Node) -> Theorem:
        pairs = zip(pattern.args, application.args, strict=True)
        return rules.instantiate(theorem, {old: new for old, new in pairs if old in for_all})

    return instance


def _sorted(by: Sequence[Citation]) -> tuple[tuple[Fact, ...], tuple[Defined, ...]]:
    for citation in by:
        if not hasattr(citation, "at") and not isinstance(citation, Defined):
            raise KernelError(f"{citation!r} is not a step, a lemma or a definition")
    cited = (each for each in by if not isinstance(each, Defined))
    facts = tuple(each if isinstance(each, Fact) else Fact(each) for each in cited)
    return facts, tuple(each for each in by if isinstance(each, Defined))
