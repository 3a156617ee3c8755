"""A checked lemma, laid out for a reader. The terminal, LaTeX and the book all show this."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import sympy

from proofs.kernel import terms
from proofs.kernel.rules import Assumption
from proofs.kernel.terms import All, Apply, Node, build, shape, substitute
from proofs.language import Defined, Fact, Result, citing, walking
from proofs.language.evaluation import Evaluator
from proofs.language.facts import Step
from proofs.language.printing import forms
from proofs.language.printing.notation import DAY, Printer, text
from proofs.language.printing.styles import TEXT, Piece, Text
from proofs.lemmas.playing import PLAYED
from proofs.lemmas.setting import advice, is_label, j, outcome, t
from proofs.lemmas.voting import tie
from proofs.study import glossary
from proofs.study.shelf import Shelf
from reference.algorithm import Algorithm

# The only hypotheses that a page may leave out, since it says them in words.
_LABELS = {is_label(each).node for each in (advice(j, t), outcome(t), tie(t))}
_LONGEST_CONJUNCTION = 56  # characters; a longer one gets a line for each claim


class Citation(NamedTuple):
    source: str | int  # a lemma's name, or an earlier step's number
    values: list[Piece]  # what is put for its variables
    conditions: list[Piece]  # what it needs, beyond this lemma's hypotheses
    claims: list[Piece]  # what it then says; nothing for a step that is taken as it stands


class Line(NamedTuple):
    number: int
    step: Step
    claims: list[Piece]  # all of them hold
    method: str
    citations: list[Citation]
    definitions: list[Piece]
    induction: dict[str, list[Piece]]  # the two things that an induction has to show


@dataclass
class Derivation:
    """Unless it is `full`, it leaves out the side conditions and what each citation says."""

    shelf: Shelf
    name: str
    style: Text = TEXT
    full: bool = True

    def __post_init__(self) -> None:
        self.result = result = self.shelf.results[self.name]
        self.kind, self.failed = self.shelf.kind(self.name), result.status == "failed"
        self.full |= self.failed
        stated = [each for each in result.hypotheses if self.full or each.formula not in _LABELS]
        steps = [step for step in result.steps if self.full or not step.is_aside]
        self.left_out = [
            *["Advice, outcomes and ties are 0 or 1."] * (len(stated) < len(result.hypotheses)),
            *["Side conditions are checked too."] * (len(steps) < len(result.steps)),
        ]
        self._numbers = {step: number for number, step in enumerate(steps, 1)}
        self.formulas = _formulas(result, stated, steps)
        self.printer = Printer(self.formulas, self.style)
        self.hypotheses = self.printer.hypotheses(stated)
        self.conclusion = [] if result.conclusion is None else self._claims(result.conclusion)
        self.lines = [self._line(step) if self.full else self._brief_line(step) for step in steps]
        self.glossary = glossary.entries(self.printer, self.formulas)

    @property
    def summary(self) -> str:
        return self.result.lemma.flat_summary

    @property
    def algorithm(self) -> Algorithm | None:
        """The algorithm that it speaks of, if that can say what it does."""
        runs = (PLAYED.get(each) for each in glossary.functions_behind(self.formulas))
        return next((run.algorithm for run in runs if run and run.algorithm.summary), None)

    @property
    def setting(self) -> str | None:
        return self.algorithm.summary if self.algorithm else None

    @property
    def reads_code(self) -> bool:
        """Whether a step unfolds a definition that an algorithm's own day made."""
        return any(each.symbol in PLAYED for step in self.result.steps for each in step.unfolded)

    def _claims(self, node: Node) -> list[Piece]:
        if type(node) is All and _is_long(node):
            return self.printer.conjuncts(node)
        return [self.printer.formula(node)]

    def _brief_line(self, step: Step) -> Line:
        citations = [Citation(source, [], [], []) for source in dict.fromkeys(self._sources(step))]
        return Line(
            self._numbers[step], step, self._claims(step.goal), _method(step), citations, [], {}
        )

    def _sources(self, step: Step) -> Iterator[str | int]:
        """A step that is left out passes on the steps that it cites."""
        for source in (fact.source for fact in step.cited):
            if not isinstance(source, Step):
                yield source.name
            elif source in self._numbers:
                yield self._numbers[source]
            else:
                yield from (each for each in self._sources(source) if isinstance(each, int))

    def _line(self, step: Step) -> Line:
        variable, induction = getattr(step.variable, "name", ""), {}
        if step.method == "induct":
            first = int(step.variable == DAY and self.printer.numbers_days)
            following = build(sympy.Add, step.variable, terms.ONE)
            cases = {
                f"to show at {variable} = {first}": terms.ZERO,
                f"to show at {variable} + 1, from the claim at {variable}": following,
            }
            for label, value in () if self.failed else cases.items():
                induction[label] = self._claims(substitute(step.goal, {step.variable: value}))
        citations = [self._citation(fact) for fact in step.cited]
        equations = list(_equations(step))
        defining = Printer(equations, self.style)  # a definition's t is its own
        defining.shorthands = self.printer.shorthands
        definitions = [defining.formula(each) for each in equations]
        claims = self._claims(step.goal)
        return Line(step.number, step, claims, _method(step), citations, definitions, induction)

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
            stated = _formulas(cited, cited.hypotheses, cited.steps)
            numbers_days = any(DAY in forms.day_counts(node) for node in stated)
        variables = {v.name: v for node in (*premises, claim) for v in shape(node).variables}
        values = {variables[k]: v.node for k, v in fact.values.items() if k in variables}
        put = []
        for variable, value in values.items():
            show = self.printer.day if variable == DAY and numbers_days else self.printer.formula
            name, shown = self.style.name(variable.name), str(show(value))
            put += [Piece(f"{name} := {shown}")] if shown != name else []
        if self.failed or (isinstance(source, int) and not values):
            return Citation(source, put, [], [])  # the values of a failed step may not even fit
        given = {**fact.values, **fact.sequences}
        symbols = {*variables.values()}.union(*map(walking.arbitrary, (*premises, claim)))
        meanings = {s: citing.meaning(s, given[s.name]) for s in symbols if s.name in given}
        known = {hypothesis.formula for hypothesis in self.result.hypotheses}
        needed = dict.fromkeys(terms.interpret(premise, meanings) for premise in premises)
        open_ = [each for each in needed if each not in known and not _is_plainly_true(each)]
        conditions = self.printer.conjuncts(build(All, *open_)) if open_ else []
        return Citation(source, put, conditions, self._claims(terms.interpret(claim, meanings)))


def shared_glossary(derivations: Iterable[Derivation]) -> list[glossary.Letter]:
    """One for several derivations in one style."""
    first, *others = derivations
    formulas = [node for each in (first, *others) for node in each.formulas]
    printer = Printer([], first.style)
    for each in (first, *others):
        printer.shorthands = each.printer.shorthands | printer.shorthands
    return glossary.entries(printer, formulas)


@cache
def _is_long(conjunction: Node) -> bool:
    return conjunction.has(sympy.Implies) or len(text(conjunction)) > _LONGEST_CONJUNCTION


def _method(step: Step) -> str:
    wording = {"induct": "By induction on {}.", "add_up": "Term by term, for each {}."}
    return wording.get(step.method, "").format(getattr(step.variable, "name", ""))


def _formulas(result: Result, hypotheses: list[Assumption], steps: list[Step]) -> list[Node]:
    stated = [] if result.conclusion is None else [result.conclusion]
    return [*(each.formula for each in hypotheses), *stated, *(step.goal for step in steps)]


def _split(result: Result) -> tuple[list[Node], Node]:
    """A lemma's plain hypotheses, and its conclusion."""
    claim: Node = result.conclusion
    if result.status == "axiom" and type(claim) is sympy.Implies:
        premise, claim = claim.args
        return list(premise.args) if type(premise) is All else [premise], claim
    return [each.formula for each in result.hypotheses if not each.for_all], claim


def _is_plainly_true(node: Node) -> bool:
    plain = not shape(node).variables and not terms.functions(node)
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
