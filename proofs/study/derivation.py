"""A checked lemma, laid out for a reader. The terminal, LaTeX and the book all show this."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import sympy

from proofs.checking import Report
from proofs.kernel import terms
from proofs.kernel.terms import All, Apply, Node, build, shape, substitute
from proofs.language import Defined, Fact, Result, walking
from proofs.language.evaluation import Evaluator
from proofs.language.facts import Step
from proofs.language.printing import forms
from proofs.language.printing.notation import DAY, Printer
from proofs.language.printing.styles import TEXT, Piece, Text
from proofs.study import glossary
from proofs.study.contents import ALGORITHMS, MAIN, Algorithm

_LONGEST_CONJUNCTION = 56  # characters; a longer one gets a line for each claim


def _owner(definition: str) -> str:
    """The first word of a name that has several."""
    first, *others = definition.replace("_", ".").split(".")
    return first if others else ""


class Shelf:
    """What one check of the whole library found, by name."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self.results = {result.lemma.name: result for result in report.results}
        self.errata = {checked.name: checked for checked in report.errata}

    @property
    def failed(self) -> list[str]:
        results = [name for name, result in self.results.items() if result.failure]
        return results + [name for name, checked in self.errata.items() if checked.failure]

    def uses(self, name: str) -> list[str]:
        """Of a failed proof too, as far as it got."""
        result = self.results[name]
        sources = (fact.source for step in result.steps for fact in step.cited)
        cited = {source.name for source in sources if not isinstance(source, Step)}
        return sorted((cited | set(result.uses)) & self.results.keys())

    def used_by(self, name: str) -> list[str]:
        return [other for other, below in self._uses.items() if name in below]

    def below(self, name: str) -> list[str]:
        """All that a lemma rests on, each after what it cites."""
        reached: set[str] = set()
        pending = [name]
        while pending:
            new = set(self._uses[pending.pop()]) - reached
            reached |= new
            pending += new
        return [other for other in self.results if other in reached]

    def kind(self, name: str) -> str:
        if self.results[name].lemma.argument is None:
            return "axiom"
        return "theorem" if name in MAIN else "lemma"

    @cached_property
    def _uses(self) -> dict[str, list[str]]:
        return {name: self.uses(name) for name in self.results}


class Citation(NamedTuple):
    source: str | int  # a lemma's name, or an earlier step's number
    values: list[Piece]  # what is put for its variables
    conditions: list[Piece]  # what it needs, beyond this lemma's hypotheses
    claims: list[Piece]  # what it then says; nothing for a step that is taken as it stands


class Line(NamedTuple):
    step: Step
    claims: list[Piece]  # all of them hold
    method: str
    citations: list[Citation]
    definitions: list[Piece]
    induction: dict[str, list[Piece]]  # the two things that an induction has to show


@dataclass
class Derivation:
    shelf: Shelf
    name: str
    style: Text = TEXT

    def __post_init__(self) -> None:
        self.result = result = self.shelf.results[self.name]
        self.kind, self.failed = self.shelf.kind(self.name), result.status == "failed"
        self.formulas = _formulas(result)
        self.printer = Printer(self.formulas, self.style)
        self.hypotheses = self.printer.hypotheses(result.hypotheses)
        self.conclusion = [] if result.conclusion is None else self._claims(result.conclusion)
        self.lines = [self._line(step) for step in result.steps]
        self.glossary = glossary.entries(self.printer, self.formulas)

    @property
    def summary(self) -> str:
        return self.result.lemma.flat_summary

    @property
    def algorithm(self) -> Algorithm | None:
        names = sorted(each.name for node in self.formulas for each in forms.functions(node))
        found = (ALGORITHMS.get(_owner(name)) for name in names)
        return next(filter(None, found), None)

    @property
    def reads_code(self) -> bool:
        """Whether a step unfolds a definition that a rule of the reference made."""
        unfolded = (each.symbol.name for step in self.result.steps for each in step.unfolded)
        return any(_owner(name) in ALGORITHMS for name in unfolded)

    def _claims(self, node: Node) -> list[Piece]:
        length = len(str(Printer(self.formulas).formula(node)))
        if length > _LONGEST_CONJUNCTION or node.has(sympy.Implies):
            return self.printer.conjuncts(node)
        return [self.printer.formula(node)]

    def _line(self, step: Step) -> Line:
        method, variable = "", getattr(step.variable, "name", "")
        induction = {}
        if step.method == "induct":
            first = int(step.variable == DAY and self.printer.numbers_days)
            method = f"By induction on {variable}."
            following = build(sympy.Add, step.variable, terms.ONE)
            cases = {
                f"to show at {variable} = {first}": terms.ZERO,
                f"to show at {variable} + 1, from the claim at {variable}": following,
            }
            for label, value in () if self.failed else cases.items():
                induction[label] = self._claims(substitute(step.goal, {step.variable: value}))
        elif step.method == "add_up":
            method = f"Term by term, for each {variable}."
        citations = [self._citation(fact) for fact in step.cited]
        equations = list(_equations(step))
        defining = Printer(equations, self.style)  # a definition's t is its own
        defining.shorthands = self.printer.shorthands
        definitions = [defining.formula(each) for each in equations]
        return Line(step, self._claims(step.goal), method, citations, definitions, induction)

    def _citation(self, fact: Fact) -> Citation:
        if isinstance(fact.source, Step):
            source: str | int = fact.source.number
            premises: list[Node] = []
            claim, numbers_days = fact.source.goal, self.printer.numbers_days
        else:
            source = fact.source.name
            cited = self.shelf.results.get(source)
            if cited is None or cited.theorem is None:
                return Citation(source, [], [], [])
            premises, claim = _split(cited)
            numbers_days = Printer(_formulas(cited)).numbers_days
        variables = {v.name: v for node in (*premises, claim) for v in shape(node).variables}
        values = {variables[k]: v.node for k, v in fact.values.items() if k in variables}
        put = []
        for variable, value in values.items():
            show = self.printer.day if variable == DAY and numbers_days else self.printer.formula
            name, shown = self.style.name(variable.name), str(show(value))
            put += [Piece(f"{name} := {shown}")] if shown != name else []
        if self.failed or (isinstance(source, int) and not values):
            return Citation(source, put, [], [])  # the values of a failed step may not even fit
        known = {hypothesis.formula for hypothesis in self.result.hypotheses}
        needed = dict.fromkeys(substitute(premise, values) for premise in premises)
        open_ = [each for each in needed if each not in known and not _is_plainly_true(each)]
        conditions = self.printer.conjuncts(build(All, *open_)) if open_ else []
        return Citation(source, put, conditions, self._claims(substitute(claim, values)))


def shared_glossary(derivations: Iterable[Derivation]) -> list[glossary.Entry]:
    """One for several derivations in one style."""
    first, *others = derivations
    formulas = [node for each in (first, *others) for node in each.formulas]
    printer = Printer([], first.style)
    for each in (first, *others):
        printer.shorthands = each.printer.shorthands | printer.shorthands
    return glossary.entries(printer, formulas)


def _formulas(result: Result) -> list[Node]:
    stated = [] if result.conclusion is None else [result.conclusion]
    return [*(h.formula for h in result.hypotheses), *stated, *(s.goal for s in result.steps)]


def _split(result: Result) -> tuple[list[Node], Node]:
    """A lemma's plain hypotheses, and its conclusion."""
    claim: Node = result.conclusion
    if result.status == "axiom" and type(claim) is sympy.Implies:
        premise, claim = claim.args
        return list(premise.args) if type(premise) is All else [premise], claim
    return [each.formula for each in result.hypotheses if not each.for_all], claim


def _is_plainly_true(node: Node) -> bool:
    plain = not shape(node).variables and not forms.functions(node)
    return plain and bool(Evaluator({}, lambda *_: 0)(node))


def _needed(step: Step, definition: Defined) -> tuple[Node, ...]:
    """A step that speaks only of the start has no use for the recursion."""
    calls = [call for call in step.goal.atoms(Apply) if call.args[0] == definition.symbol]
    at_start = calls and all(call.args[-1] == terms.ZERO for call in calls)
    return definition.symbol.equations[: 1 if at_start else None]


def _equations(step: Step) -> Iterator[Node]:
    """The definitions' equations. Where one spells out another, that one's name stands in."""
    equations = [equation for each in step.unfolded for equation in _needed(step, each)]
    names = {each.rhs: each.lhs for each in equations if terms.operands(each.rhs)}
    for equation in equations:
        others = {body: name for body, name in names.items() if name != equation.lhs}
        yield build(sympy.Eq, equation.lhs, walking.replace(equation.rhs, others.get))
