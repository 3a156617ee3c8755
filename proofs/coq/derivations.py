"""Recorded theorems as Coq lemmas: one for each use of a rule, and one for each step's algebra.

A lemma takes the theorem's sequences, then its variables, then proofs of its assumptions.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeAlias

from proofs.coq.certificates.cases import certificate
from proofs.coq.certificates.facts import NoCertificateError
from proofs.coq.layout import comment
from proofs.coq.names import Names, identifier
from proofs.coq.printer import CoqPrinter, CoqText, call, in_order, sequences
from proofs.coq.recording import Origin, Record
from proofs.coq.sequents import Sequent, as_real
from proofs.kernel import rules, terms
from proofs.kernel.rules import Assumption, Theorem
from proofs.kernel.terms import ZERO, Apply, Meaning, Node, Sort, build, shape

Scope: TypeAlias = Mapping[Assumption, str | Callable[[], str]]  # the proof of each assumption
Values: TypeAlias = Mapping[Node, CoqText | str]  # for variables and sequences
_AS_THEY_ARE: Values = {}


def converted(proof: CoqText | str) -> str:
    """A proof of what is expected here, from one of the same formula as Coq substitutes it."""
    return f"({call('along', [proof, 'ltac:(same)'])})"


def _proof(scope: Scope, assumption: Assumption) -> str:
    """Only a broken kernel loses an assumption, and then Coq cannot fill the gap."""
    proof = scope.get(assumption, "_")
    return proof if isinstance(proof, str) else proof()


class Derivations:
    def __init__(self, record: Record, printer: CoqPrinter, places: Mapping[Theorem, str]) -> None:
        self.record, self.printer, self.places = record, printer, places
        self.lemmas: list[str] = []
        self.algebra: list[str] = []
        self.failures: list[str] = []
        self.formulas: list[Node] = []  # all that the lemmas mention
        self.place = ""
        self._by_theorem: dict[Theorem, str] = {}
        self._by_statement: dict[str, str] = {}
        self._solved: dict[tuple[Node, ...], tuple[str, list[int], set[str]]] = {}

    def cite(self, theorem: Theorem, scope: Scope, values: Values = _AS_THEY_ARE) -> CoqText:
        """A Coq term that proves the formula, with `values` for variables that nothing fixes."""
        rule, arguments = self._origin(theorem)
        if rule == "assume":
            return self._assume(scope, arguments[0], values)
        if rule == "cut" and not values:
            return self._cut(scope, *arguments)
        return self.applied(theorem, scope, values)

    def applied(self, theorem: Theorem, scope: Scope, values: Values) -> CoqText:
        name, (letters, assumptions) = self.lemma(theorem), self._context(theorem)
        given = [values.get(letter, self.printer.name(letter)) for letter in letters]
        return call(name, [*given, *(_proof(scope, each) for each in assumptions)])

    def value(self, symbol: Node, meaning: Meaning) -> str:
        self.formulas.append(meaning.body)
        return self.printer.value(symbol, meaning)

    def lemma(self, theorem: Theorem) -> str:
        if theorem not in self._by_theorem:
            outer, self.place = self.place, self.places.get(theorem, self.place)
            self._by_theorem[theorem] = self._emit(theorem)
            self.place = outer
        return self._by_theorem[theorem]

    def _emit(self, theorem: Theorem) -> str:
        letters, assumptions = self._context(theorem)
        scope = {assumption: f"h{k}_" for k, assumption in enumerate(assumptions)}
        hypotheses = [f"({name} : {self._assumed(each)})" for each, name in scope.items()]
        binders = " ".join([*self.printer.binders(letters), *hypotheses])
        statement = f"{binders} :\n  {self.printer.real(theorem.formula)}"
        if statement not in self._by_statement:
            rule, arguments = self._origin(theorem)
            proof = getattr(self, f"_{rule}", self._unknown_rule)(scope, *arguments)
            name = self._by_statement[statement] = f"lemma{len(self.lemmas)}_"
            self.formulas += [theorem.formula, *(each.formula for each in assumptions)]
            self.lemmas.append(
                f"{comment(self.place)}\nLemma {name} {statement}.\nProof. exact ({proof}). Qed."
            )
        return self._by_statement[statement]

    def _context(self, theorem: Theorem) -> tuple[list[Node], list[Assumption]]:
        formulas = [theorem.formula, *(each.formula for each in theorem.assumptions)]
        variables = shape(theorem.formula).variables | theorem.fixed
        letters = [*sequences(*formulas), *in_order(variables)]
        bound = (variable for each in theorem.assumptions for variable in each.for_all)
        for symbol in [*letters, *in_order(bound)]:
            self.printer.name(symbol)  # in this order, and not in that of the set below
        return letters, sorted(theorem.assumptions, key=self._assumed)

    def _assumed(self, assumption: Assumption) -> str:
        return self.printer.for_all(assumption.for_all, self.printer.real(assumption.formula)).text

    def _origin(self, theorem: Theorem) -> Origin:
        return self.record.get(theorem) or Origin("define", (theorem.formula,))

    def _unknown_rule(self, *_: object) -> str:
        self.failures.append(f"{self.place}: it rests on a rule that the export does not know")
        return "I"

    # Each of the kernel's rules gives the method of its name the rule's own arguments.

    def _axiom(self, scope: Scope, name: str) -> CoqText:
        variables = in_order(shape(rules.axiom(name).formula).variables)
        return call(f"axiom_{identifier(name)}", map(self.printer.name, variables))

    def _define(self, scope: Scope, equation: Node) -> CoqText | str:
        if type(left := equation.args[0]) is not Apply or equation not in left.args[0].equations:
            return self._unknown_rule()
        function, right, real = left.args[0], equation.rhs, self.printer.real
        is_natural = function.result is Sort.NATURAL
        proof = as_real(self.printer, right) if is_natural else f"(eq_refl {real(right).within()})"
        if equation == function.equations[0]:
            return proof
        counter = left.args[-1].args[0]
        at_counter = self.printer.function([counter], real(build(Apply, *left.args[:-1], counter)))
        return call("at_successor", [at_counter, self.printer.name(counter), real(right), proof])

    def _split_total(self, scope: Scope, total: Node) -> str:
        if total.args[0] == ZERO:
            return "eq_refl 0"
        index = terms.Natural("summed index")
        summand = self.printer.function([index], self.printer.real(terms.summand(total, index)))
        before = self.printer.natural(total.args[0].args[0])
        return converted(call("sum_successor", [before, summand]))

    def _assume(
        self, scope: Scope, assumption: Assumption, values: Values = _AS_THEY_ARE
    ) -> CoqText:
        given = (values.get(each, self.printer.name(each)) for each in in_order(assumption.for_all))
        return call(_proof(scope, assumption), given)

    def _instantiate(self, scope: Scope, theorem: Theorem, values: Mapping[Node, Node]) -> str:
        texts = {each: self.value(each, Meaning((), values[each])) for each in in_order(values)}
        return converted(self.cite(theorem, scope, texts))

    def _interpret(self, scope: Scope, theorem: Theorem, meanings: Mapping[Node, Meaning]) -> str:
        def moved(assumption: Assumption) -> str:
            (becomes,) = rules.interpret(rules.assume(assumption), meanings).assumptions
            instance = converted(self._assume(scope, becomes))
            return self.printer.function(in_order(assumption.for_all), instance)

        inner = {assumption: partial(moved, assumption) for assumption in theorem.assumptions}
        values = {symbol: self.value(symbol, meanings[symbol]) for symbol in in_order(meanings)}
        return converted(self.applied(theorem, inner, values))

    def _induct(
        self, scope: Scope, claim: Assumption, variable: Node, base: Theorem, onward: Theorem
    ) -> CoqText:
        function, others = self.printer.function, in_order(claim.for_all)
        motive = function([variable], self._assumed(claim))
        first = function(others, converted(self.cite(base, scope)))
        following = function(others, converted(self.cite(onward, {**scope, claim: "before_"})))
        cases = [first, function([variable], f"fun before_ => {following}")]
        return call("by_induction", [motive, *cases, *map(self.printer.name, [variable, *others])])

    def _discharge(self, scope: Scope, theorem: Theorem, assumptions: Sequence[Assumption]) -> str:
        inner, rest = dict(scope), "premise_"
        for assumption in assumptions[:-1]:
            inner[assumption], rest = f"(proj1 {rest})", f"(proj2 {rest})"
        return f"fun premise_ => {self.cite(theorem, inner | {assumptions[-1]: rest})}"

    def _cut(
        self, scope: Scope, theorem: Theorem, assumption: Assumption, proof: Theorem
    ) -> CoqText:
        """The proof is cited where it is used, so the order of several cuts does not show."""
        proved = partial(self._for_all, proof, assumption.for_all, scope)
        return self.cite(theorem, {**scope, assumption: proved})

    def _for_all(self, theorem: Theorem, variables: frozenset[Node], scope: Scope) -> str:
        """Under names of its own, so as to capture nothing that the scope's proofs mention."""
        bound = {each: f"{self.printer.name(each)}_bound_" for each in in_order(variables)}
        proof = self.cite(theorem, scope, bound)
        return f"(fun {' '.join(bound.values())} => {proof})" if bound else proof.within()

    def _named(self, scope: Scope, name: str, theorem: Theorem) -> CoqText:
        self.place = self.place if self.place.startswith(name) else name
        return self.cite(theorem, scope)

    def _step(self, scope: Scope, goal: Node, premises: Sequence[Theorem], *_: object) -> CoqText:
        sequent = Sequent([premise.formula for premise in premises], goal, self.printer)
        key = (*sequent.hypotheses, sequent.goal)
        if key not in self._solved:
            self._solved[key] = self._solve(sequent)
        name, used, mentioned = self._solved[key]
        unknowns = [node for node, symbol in sequent.unknowns.items() if symbol.name in mentioned]
        self.formulas += unknowns
        reasons: list[Callable[[], object]] = [partial(self._premise, p, scope) for p in premises]
        reasons += sequent.reasons
        proofs = [f"({reasons[k]()})" for k in used]
        return call(name, [*map(self.printer.real, unknowns), *proofs])

    def _premise(self, theorem: Theorem, scope: Scope) -> CoqText | str:
        """An instance needs no lemma of its own here, where Coq knows what to expect."""
        rule, arguments = self._origin(theorem)
        if rule == "instantiate":
            return self._instantiate(scope, *arguments)
        return self.cite(theorem, scope)

    def _solve(self, sequent: Sequent) -> tuple[str, list[int], set[str]]:
        """A lemma of plain algebra, with the hypotheses and the unknowns that it takes."""
        try:
            script = certificate(sequent.hypotheses, sequent.goal)
            used = sorted({int(number) for number in re.findall(r"\bh(\d+)\b", script)})
        except NoCertificateError:
            self.failures.append(f"{self.place}: no certificate was found for this step")
            script = "lra. (* No certificate was found. *)"
            used = list(range(len(sequent.hypotheses)))
        printer = CoqPrinter(Names())
        hypotheses = [f"(h{k} : {printer.real(sequent.hypotheses[k])})" for k in used]
        statement = "\n  ".join([*hypotheses, f": {printer.real(sequent.goal)}"])
        mentioned = set(re.findall(r"\bv\d+\b", f"{statement} {script}"))
        binders = printer.binders([v for v in sequent.unknowns.values() if v.name in mentioned])
        name = f"algebra{len(self.algebra)}_"
        self.algebra.append(
            f"{comment(self.place)}\nLemma {' '.join([name, *binders])}\n  {statement}.\n"
            f"Proof.\napply NNPP; intro denial.\n{script}\nQed."
        )
        return name, used, mentioned
