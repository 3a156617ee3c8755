"""Derivations as plain text, 80 columns wide."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from proofs.checking import CheckedErratum
from proofs.errata import REMARKS
from proofs.language.printing import styles
from proofs.language.printing.styles import Piece
from proofs.study import witness
from proofs.study.contents import chapters
from proofs.study.derivation import Citation, Derivation, Line
from proofs.study.example import AGREEING_DIGITS, Comparison, Example
from proofs.study.glossary import Letter
from proofs.study.shelf import Shelf
from reference.arithmetic.printing import number_text

WIDTH = 80
_GLUE = "\N{NO-BREAK SPACE}"
_LAST_RESORT = styles.BREAKS[styles.Binds.SUM]
_WITHIN_FORMULA = re.compile(r" [−+/×] |(?<=\b\w) = |(?<=\b\w) (?=ln )|\b(ln|log₂) ")


def unbreakable(sentence: str) -> str:
    """With no-break spaces inside its formulas."""
    return _WITHIN_FORMULA.sub(lambda match: match[0].replace(" ", _GLUE), sentence)


def prose(text: str, indent: str = "", first: str | None = None, glued: bool = True) -> list[str]:
    start = indent if first is None else first
    text = unbreakable(text) if glued else text
    wrapped = textwrap.wrap(
        text, WIDTH, initial_indent=start, subsequent_indent=indent, break_on_hyphens=False
    )
    return [line.replace(_GLUE, " ") for line in wrapped]


def _listed(items: Iterable[object], separator: str = ", ") -> str:
    """A list that `prose` breaks between its items, unless one is too long for that."""
    texts = map(str, items)
    return separator.join(each.replace(" ", _GLUE) if len(each) < 60 else each for each in texts)


def _formulas(pieces: Sequence[Piece], indent: str, first: str | None = None) -> Iterator[str]:
    for piece in pieces:
        start, *rest = styles.lines(
            piece.marked.replace(", else", f",{_LAST_RESORT}else"), WIDTH - len(indent) - 2
        )
        yield from prose(start, f"{indent}    ", indent if first is None else first, glued=False)
        for line in rest:
            yield from prose(line, f"{indent}    ", f"{indent}  ", glued=False)
        first = None


def number(value: Any, longest: int = 15) -> str:
    """A fraction as it is, unless that is too long to take in."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return value
    exact = isinstance(value, int | Fraction) and len(str(value)) <= longest
    text = str(value) if exact else number_text(value + Fraction(0), 6)
    return re.sub(r"(?<!e)-", "−", text)


def _table(rows: Sequence[Sequence[Any]], longest: int) -> Iterator[str]:
    cells = [[number(value, longest) for value in row] for row in rows]
    widths = [max(len(row[k]) for row in cells if k < len(row)) for k in range(len(cells[0]))]
    for label, *values in cells:
        padded = (value.rjust(width) for value, width in zip(values, widths[1:], strict=False))
        yield "  ".join(["", label.ljust(widths[0]), *padded]).rstrip()


def listing(shelf: Shelf) -> Iterator[str]:
    for chapter in chapters():
        yield chapter.title
        for name in chapter.names:
            if shelf.kind(name) != "lemma":
                summary = shelf.results[name].lemma.flat_summary
                axiom = "Axiom. " if shelf.kind(name) == "axiom" else ""
                failed = "FAILED. " if shelf.results[name].failure else ""
                yield from prose(failed + axiom + summary, " " * 29, f"  {name:27}")
        lemmas = [
            f"{name} (FAILED)" if shelf.results[name].failure else name
            for name in chapter.names
            if shelf.kind(name) == "lemma"
        ]
        if lemmas:
            yield from prose(_listed(lemmas), "    ", "  Lemmas: ")
        yield ""
    yield "Errata"
    for name, erratum, _, failure in shelf.errata.values():
        verdict = "FAILED to refute" if failure else "False"
        yield from prose(f"{verdict}: {erratum.claim}", " " * 29, f"  {name:27}")
    for remark in REMARKS:
        yield from prose(f"{remark.where}: {remark.claim}. {remark.correction}", "    ", "  ")
    yield from ("", "Show one with: mwu explain NAME")


def derivation(
    shown: Derivation, example: Example | None = None, known: set[object] | None = None
) -> Iterator[str]:
    """`known` holds the settings and letters that are explained already, and gains the new ones."""
    known = set() if known is None else known
    result = shown.result
    status = {"proved": ", proved", "axiom": ", assumed", "failed": ": FAILED, NOT PROVED"}
    title = f"{shown.kind.capitalize()} {shown.name}{status[result.status]}"
    yield from (title, "=" * len(title), *prose(shown.summary))
    entries = [entry for entry in shown.glossary if entry not in known]
    setting = shown.setting if shown.setting and shown.setting not in known else ""
    known |= {shown.setting, *entries}
    if setting or entries:
        yield from ("", "Setting", *prose(setting, "  "), *_glossary(entries))
    if example:
        yield from ("", "The example", *_run(example))
    yield from ("", "Claim" if shown.failed else "Statement")
    if shown.hypotheses:
        yield from prose(_listed(shown.hypotheses, "; "), " " * 7, "  If   ")
    indent, first = (" " * 7, "  then ") if shown.hypotheses else ("  ", "  ")
    yield from _formulas(shown.conclusion, indent, first)
    if result.conclusion is None:
        yield "  (The proof failed before it reached its conclusion.)"
    if example:
        yield from _here(example.comparisons(result.conclusion), indent)
    if shown.lines:
        yield from ("", "Attempt, not checked" if shown.failed else "Proof, each step checked")
    for line in shown.lines:
        yield from [""] * (line.number > 1 and (shown.full or example is not None))
        yield from _step(line, example) if shown.full else _brief_step(line, example)
    if shown.left_out:
        yield from ("", *prose(" ".join([*shown.left_out, "--full shows all."]), "  "))
    if result.failure:
        yield ""
        for text in result.failure.splitlines():
            yield from prose(text, "    ", "")
    footer = {
        "Axioms": _listed(result.axioms) or ("none" if result.status == "proved" else ""),
        "Uses": _listed(shown.shelf.uses(shown.name)) if shown.full else "",
        "Used by": _listed(shown.shelf.used_by(shown.name)),
        "Notes": result.lemma.notes,
    }
    yield ""
    for label, text in footer.items():
        yield from prose(text, " " * 9, f"{label:9}")


def _glossary(entries: Sequence[Letter]) -> Iterator[str]:
    width = max((len(str(entry.symbol)) for entry in entries), default=0)
    for symbol, meaning in entries:
        yield from prose(meaning, " " * (width + 6), f"    {symbol!s:{width}}  ")


def _brief_step(line: Line, example: Example | None) -> Iterator[str]:
    indent, sources = " " * 7, [str(citation.source) for citation in line.citations]
    yield from _formulas(line.claims, indent[2:], f"{line.number:3}. ")
    cited = f" [{', '.join(sources)}]" if sources else ""
    yield from prose(f"{line.method} {line.step.reason}{cited}".strip(), indent)
    if example:
        yield from _here(example.comparisons(line.step.goal), indent)


def _step(line: Line, example: Example | None) -> Iterator[str]:
    indent = " " * 5
    yield from _formulas(line.claims, indent, f"{line.number:3}. ")
    yield from prose(f"{line.method} {line.step.reason}".strip(), indent)
    for label, claims in line.induction.items():
        yield from _item(label, claims, indent)
    steps = [each.source for each in line.citations if each == Citation(each.source, [], [], [])]
    if steps:
        names = (f"step {each}" if isinstance(each, int) else each for each in steps)
        yield from prose(_listed(names), f"{indent}    ", f"{indent}- ")
    for citation in line.citations:
        if citation.values or citation.claims:
            yield from _citation(citation, indent)
    if line.definitions:
        yield from _item("by definition", line.definitions, indent)
    if example:
        yield from _here(example.comparisons(line.step.goal), indent)


def _citation(citation: Citation, indent: str) -> Iterator[str]:
    source = citation.source
    label = f"step {source}" if isinstance(source, int) else source
    label += f" with {_listed(citation.values)}" if citation.values else ""
    label += f", given {_listed(citation.conditions, ' and ')}" if citation.conditions else ""
    return _item(label, citation.claims, indent)


def _item(label: str, claims: Sequence[Piece], indent: str) -> Iterator[str]:
    together = f"{indent}- {label}: {_listed(claims)}"
    if len(claims) == 1 and len(together) <= WIDTH:
        yield together.replace(_GLUE, " ")
    else:
        yield from prose(label + ":" * bool(claims), f"{indent}  ", f"{indent}- ")
        yield from _formulas(claims, f"{indent}    ")


def _run(example: Example) -> Iterator[str]:
    rows = [*example.variables(), *example.constants()]
    values = (f"{label} = {number(value)}".replace("= ≈", "≈ ") for label, (value,) in rows)
    yield from prose(_listed(values) or "It has no variables.", "  ")
    if days := example.days():
        header = ["day t", *range(1, max(len(row.values) for row in days) + 1)]
        yield from ("", *_table([header, *([label, *values] for label, values in days)], 9))


def comparison(found: Comparison) -> str:
    text = f"{number(found.left)} {found.sign} {number(found.right)}"
    if found.slack is not None:
        text += f", slack {number(found.slack)}"
    text += "" if found.certain else f" (the sides agree to {AGREEING_DIGITS} digits)"
    return text if found.holds else f"{text}, which is FALSE"


def _here(comparisons: Sequence[Comparison], indent: str) -> Iterator[str]:
    texts = [comparison(each) for each in comparisons] or ["its condition does not arise"]
    for position, text in enumerate(texts):
        yield from prose(text, f"{indent}      ", None if position else f"{indent}Here: ")


def erratum(checked: CheckedErratum, *, example: bool) -> Iterator[str]:
    name, wrong, finding, failure = checked
    title = f"Erratum {name}{', refuted' if finding else ': FAILED, NOT REFUTED'}"
    yield from (title, "=" * len(title))
    parts = {
        "Where": wrong.where,
        "The claim": wrong.claim,
        "Why it is false" if finding else "What went wrong": finding.text if finding else failure,
    }
    for label, text in parts.items():
        yield from ("", label, *prose(text or "", "  "))
    if example and finding:
        caption, header, rows = witness.table(finding.witness)
        yield from ("", *prose(caption))
        lines = list(_table(rows := [header, *rows], 9))
        if max(map(len, lines)) > WIDTH:  # then in two parts, each with the days
            left, right = [row[:3] for row in rows], [row[:1] + row[3:] for row in rows]
            lines = [*_table(left, 9), "", *_table(right, 9)]
        yield from lines
    yield from ("", f"The corrected form is {wrong.corrected}.")
