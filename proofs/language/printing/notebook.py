"""A lemma and its derivation as mathematics, for a notebook."""

from collections.abc import Sequence

from proofs.kernel.rules import Assumption
from proofs.kernel.terms import Node
from proofs.language.printing.notation import Printer
from proofs.language.printing.styles import LATEX
from proofs.text import one_line

# MathJax, KaTeX and TeX agree on no escape for these within \text, so each gets a look-alike.
_LOOK_ALIKES = {ord(sign): ord(sign) + 0xFEE0 for sign in "\\{}$%&#_^~<>"}  # the full-width forms


def derivation(
    title: str,
    hypotheses: Sequence[Assumption],
    conclusion: Node | None,
    steps: Sequence[tuple[Node, str]],
) -> str:
    """Each step is a claim and its reason. A proof that failed may have no conclusion."""
    concluded = [] if conclusion is None else [conclusion]
    stated = [each.formula for each in hypotheses]
    printer = Printer([*stated, *concluded, *(claim for claim, _ in steps)], LATEX)
    rows = [("", _text(title))]
    for number, piece in enumerate(printer.hypotheses(hypotheses)):
        rows.append((_text("and" if number else "If"), str(piece)))
    rows += [(_text("then" * bool(hypotheses)), str(printer.formula(each))) for each in concluded]
    for number, (claim, reason) in enumerate(steps, 1):
        rows.append((f"{number}.", rf"{printer.formula(claim)} \qquad {_text(reason)}"))
    body = r" \\ ".join(rf"{label} & \displaystyle {row}" for label, row in rows)
    return rf"$$\begin{{array}}{{rl}} {body} \end{{array}}$$"


def _text(words: str) -> str:
    return rf"\text{{{one_line(' '.join(words.split())).translate(_LOOK_ALIKES)}}}"
