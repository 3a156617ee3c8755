"""What a theorem must show besides being true: that it reads one way, and is about something."""

from proofs.kernel import rules, terms
from proofs.kernel.rules import Theorem
from proofs.kernel.terms import KernelError, Node, shape
from proofs.language.definedness import check_defined
from proofs.language.examples import check_example
from proofs.language.printing import notation
from proofs.language.printing.styles import TEXT
from proofs.language.proof import Proof

# What the printer itself writes.
_RESERVED: dict[str, Node] = dict.fromkeys(("min", "max", "log", "log2", "log₂"))
_RESERVED |= {symbol.name: symbol for symbol in (terms.LN, terms.EXP, terms.SQRT, terms.FLOOR)}


def publish(proof: Proof, theorem: Theorem) -> tuple[Theorem, frozenset[str]]:
    """The theorem with its plain hypotheses as premises, and the lemmas that the checks used."""
    for hidden in theorem.assumptions.difference(proof.hypotheses):
        wording = notation.hypothesis(hidden)
        raise KernelError(f"it rests on an assumption that it neither states nor proves: {wording}")
    _check_names([*(hypothesis.formula for hypothesis in proof.hypotheses), theorem.formula])
    used = check_defined(proof, theorem.formula) | check_example(proof)
    plain = [hypothesis for hypothesis in proof.hypotheses if not hypothesis.for_all]
    return rules.discharge(theorem, plain) if plain else theorem, used


def _check_names(stated: list[Node]) -> None:
    meanings = dict(_RESERVED)
    for node in stated:
        for symbol in (*shape(node).variables, *terms.functions(node)):
            if meanings.setdefault(name := TEXT.name(symbol.name), symbol) != symbol:
                raise KernelError(f"two different things would both be shown as {name}")
