"""The kernel's defined functions as Coq definitions, written with the rules' own helpers."""

from collections.abc import Callable, Sequence

from proofs.coq.folding import Helper, fold
from proofs.coq.layout import paragraph, wrapped
from proofs.coq.names import Names
from proofs.coq.printer import TYPES, CoqPrinter, CoqText, call, mentioned, sequences
from proofs.kernel import terms
from proofs.kernel.terms import Node
from proofs.language.printing.names import NOTATIONS


class _Folding(CoqPrinter):
    """Prints the rules' named formulas by the names that `named` gives them."""

    def __init__(self, names: Names, named: Callable[[Helper], str], within: Helper | None) -> None:
        super().__init__(names)
        self._named, self._within = named, within

    def _print(self, node: Node, natural: bool) -> CoqText:
        found = None if natural else fold(node, self._within)
        if found is None:
            return super()._print(node, natural)
        helper, meanings = found
        name = self._named(helper)
        return call(name, (self.value(each, meanings[each]) for each in helper.parameters))


class Definitions(_Folding):
    """Gives each definition once, after those that it uses."""

    def __init__(self, names: Names) -> None:
        super().__init__(names, self._helper, within=None)
        self._given: set[Node | Helper] = set()
        self._texts: list[str] = []

    def needed_by(self, formulas: Sequence[Node]) -> list[str]:
        """Those not given before."""
        for formula in formulas:
            for function in mentioned(formula):
                self._define(function)
        texts, self._texts = self._texts, []
        return texts

    def _define(self, function: Node) -> None:
        if function in self._given or not function.equations:
            return
        self._given.add(function)
        for equation in function.equations:
            for other in mentioned(equation.rhs):
                self._define(other)
        parameters = list(terms.operands(function.equations[-1].lhs))
        bodies = [self.at_sort(function.result, each.rhs) for each in function.equations]
        keyword, struct = "Definition", []
        if len(bodies) == 1:
            lines = [wrapped(f"{bodies[0]}.")]
        else:
            parameters[-1] = parameters[-1].args[0]
            counter = self.name(parameters[-1])
            if function in mentioned(function.equations[1].rhs):
                keyword, struct = "Fixpoint", [f"{{struct {counter}}}"]
            cases = [
                f"match {counter} with",
                f"| O => {bodies[0]}",
                f"| S {counter} => {bodies[1]}",
            ]
            lines = [*(wrapped(case, hanging=4) for case in cases), "  end."]
        binders = self.binders([*sequences(*function.equations), *parameters])
        head = [keyword, self.name(function), *binders, *struct, f": {TYPES[function.result]} :="]
        meaning = NOTATIONS[function].meaning if function in NOTATIONS else ""
        self._add(meaning or function.name, head, lines)

    def _add(self, description: str, head: Sequence[str], lines: Sequence[str]) -> None:
        heading = [paragraph(description), wrapped(" ".join(head), 0, 4)]
        self._texts.append("\n".join([*heading, *lines]))

    def _helper(self, helper: Helper) -> str:
        name = self.names(helper, helper.name)
        if helper not in self._given:
            self._given.add(helper)
            own = _Folding(Names(), self._helper, helper)  # so that its parameters need no primes
            head = ["Definition", name, *own.binders(helper.parameters), ": R :="]
            self._add(helper.description, head, [wrapped(f"{own.real(helper.formula)}.")])
        return name
