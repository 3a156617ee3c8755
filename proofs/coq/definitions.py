"""The kernel's defined functions as Coq definitions, written with the rules' own helpers."""

from collections.abc import Sequence

from proofs.coq.folding import Helper, Meanings, fold
from proofs.coq.layout import paragraph, wrapped
from proofs.coq.names import Names
from proofs.coq.printer import TYPES, CoqPrinter, CoqText, call, mentioned, sequences
from proofs.kernel import terms
from proofs.kernel.terms import Node
from proofs.language.printing.names import NOTATIONS


class Definitions(CoqPrinter):
    """Gives each definition once, after those that it uses."""

    def __init__(self, names: Names) -> None:
        super().__init__(names)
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

    def _print(self, node: Node, natural: bool) -> CoqText:
        found = None if natural else fold(node)
        return super()._print(node, natural) if found is None else self._helper_call(*found)

    def _helper_call(self, helper: Helper, meanings: Meanings) -> CoqText:
        name = self.names(helper, helper.name)
        if helper not in self._given:
            self._given.add(helper)
            own = CoqPrinter(
                Names()
            )  # its parameters keep their names, since it uses no definition
            head = ["Definition", name, *own.binders(helper.parameters), ": R :="]
            self._add(helper.description, head, [wrapped(f"{own.real(helper.formula)}.")])
        return call(name, (self.value(each, meanings[each]) for each in helper.parameters))
