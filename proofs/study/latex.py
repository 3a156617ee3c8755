"""Derivations as LaTeX to paste into lecture notes. It is ASCII, and needs only amsmath."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from proofs.checking import CheckedErratum
from proofs.language.printing import styles
from proofs.language.printing.styles import LATEX, Piece
from proofs.study.derivation import Citation, Derivation

PREAMBLE = r"% Needs \usepackage{amsmath}."
_LINE = 40  # symbols to a displayed line, roughly

_IN_PROSE = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\^{}",
    "~": r"\~{}",
    "“": "``",
    "”": "''",
    "…": r"\dots{}",
}
_IN_MATH = {
    **{sign: sign for sign in "<>|"},
    "·": r"\cdot",
    "×": r"\times",
    "±": r"\pm",
    "√": r"\surd",
    "‖": r"\|",
    "Σ": r"\Sigma",
}


def _symbol(character: str) -> str:
    kind, _, _ = unicodedata.decomposition(character).partition(" ")
    plain = unicodedata.normalize("NFKC", character)
    if kind in ("<super>", "<sub>"):
        return f"{{}}{'^' if kind == '<super>' else '_'}{{{LATEX.sign(plain)}}}"
    if kind == "<fraction>":
        return r"\frac{{{}}}{{{}}}".format(*plain.split("\N{FRACTION SLASH}"))
    return _IN_MATH.get(character) or LATEX.sign(character).strip()


def prose(text: str) -> str:
    """A sentence, with each run of mathematical symbols set in math mode."""

    def convert(match: re.Match[str]) -> str:
        return _IN_PROSE.get(match[0]) or f"${' '.join(map(_symbol, match[0]))}$"

    own = re.escape("".join(_IN_PROSE))
    return re.sub(rf"[{own}]|(?:[<>|]|[^\x00-\x7f{own}])+", convert, text)


def _width(formula: str) -> int:
    visible = re.sub(r"\\(left|right|frac|,)|[{}^_ ]", "", formula)
    return len(re.sub(r"\\[A-Za-z]+", "x", visible))


def _display(pieces: Sequence[Piece]) -> Iterator[str]:
    rows = [row for piece in pieces for row in styles.lines(piece.marked, _LINE, _width)]
    if len(rows) == 1:
        yield rf"\[ {rows[0]} \]"
    elif rows:
        yield from (r"\begin{gather*}", " \\\\\n".join(f"  {{}}{row}" for row in rows))
        yield r"\end{gather*}"


def _inline(pieces: Sequence[Piece], separator: str) -> str:
    return separator.join(f"${piece}$" for piece in pieces)


def _name(name: str) -> str:
    return rf"\texttt{{{prose(name)}}}"


def _citation(citation: Citation) -> str:
    source = citation.source
    label = f"step~{source}" if isinstance(source, int) else _name(source)
    return label + (f" with {_inline(citation.values, ', ')}" if citation.values else "")


def derivation(shown: Derivation, known: set[object]) -> Iterator[str]:
    """`known` holds the settings and letters that are explained already, and gains the new ones."""
    kind = "NOT PROVED:" if shown.failed else shown.kind.capitalize()
    yield from (rf"\paragraph{{{kind} {_name(shown.name)}.}}", prose(shown.summary), "")
    if shown.failed:
        yield "Its proof failed its check, and is left out."
        return
    if shown.setting and shown.setting not in known:
        yield prose(shown.setting)
    if entries := [entry for entry in shown.glossary if entry not in known]:
        letters = (f"${symbol}$: {prose(meaning)}" for symbol, meaning in entries)
        yield from ("Notation: " + ";\n".join(letters) + ".", "")
    known |= {shown.setting, *entries}
    yield from map(prose, shown.left_out)
    if shown.hypotheses:
        yield f"If {_inline(shown.hypotheses, '; ')}, then"
    yield from _display(shown.conclusion)
    if shown.lines:
        yield from (r"\emph{Proof.}", r"\begin{enumerate}")
        for line in shown.lines:
            yield rf"\item {prose(f'{line.method} {line.step.reason}'.strip())}"
            if line.citations:
                yield f"By {'; '.join(map(_citation, line.citations))}:"
            yield from _display(line.claims)
        yield r"\end{enumerate}"


def erratum(checked: CheckedErratum) -> Iterator[str]:
    name, wrong, finding, _ = checked
    yield rf"\paragraph{{{'Erratum' if finding else 'NOT REFUTED:'} {_name(name)}.}}"
    yield f"{prose(wrong.where)}: ``{prose(wrong.claim)}''."
    if finding:
        yield f"This is false: {prose(finding.text)}."
    yield f"The corrected form is {_name(wrong.corrected)}."
