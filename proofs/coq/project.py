"""The files of an export."""

import re
import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from proofs.coq import statements
from proofs.coq.definitions import Definitions
from proofs.coq.derivations import Derivations
from proofs.coq.examples import NoExampleError
from proofs.coq.layout import wrapped
from proofs.coq.names import Names, theory
from proofs.coq.printer import CoqPrinter, in_order
from proofs.coq.recording import Record
from proofs.kernel.rules import Theorem
from proofs.language import Result
from reference.errors import InputError

LIBRARY = "MWU"  # what Coq calls the folder
_MARK = "Written by mwu. Export again instead of editing it."
_FILES = r"_CoqProject|(Definitions|Signs|Logic|Algebra\d+|Proofs|Statements|Audit)\.v"
_LEMMAS_A_FILE = 150  # of algebra, so that several files can be checked at once
_RECURSION_LIMIT = 20_000  # a derivation is as deep as its longest chain of citations
_DEFAULTS = {"nat": "O", "R": "0", "Prop": "True"}

_STATEMENTS = """\
(* What is proved. Read this file and Definitions.v; all the others only supply proofs.
   Experts and days count from 0. Each Example shows that the hypotheses above it can be met. *)"""


@dataclass
class Project:
    stages: list[dict[str, str]]  # each file's text by its name; a stage needs those before it
    stated: list[str]
    failures: list[str]
    without_example: dict[str, str] = field(default_factory=dict)  # why, by the lemma's name

    def write(self, folder: Path) -> None:
        sources = {f"{name}.v": text for stage in self.stages for name, text in stage.items()}
        files = {name: f"(* {_MARK} *)\n{text}" for name, text in sources.items()}
        files["_CoqProject"] = "\n".join([f"# {_MARK}", f"-Q . {LIBRARY}", *sources, ""])
        clear(folder)
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")


def clear(folder: Path) -> None:
    """Makes the folder, and removes an earlier export from it. Nothing else is touched."""
    folder.mkdir(parents=True, exist_ok=True)
    ours = [path for path in sorted(folder.iterdir()) if re.fullmatch(_FILES, path.name)]
    for path in ours:
        if _MARK.encode() not in path.read_bytes():
            raise InputError(f"{path} is not from an export: move it, or choose another folder")
    for path in ours:
        for suffix in (".v", ".vo", ".vok", ".vos", ".glob") if path.suffix else ("",):
            path.with_suffix(suffix).unlink(missing_ok=True)


def export(
    record: Record,
    results: Sequence[Result],
    stated: Collection[str],
    progress: Callable[[int], object],
) -> Project:
    """Proves each of the results. Those named in `stated` appear in Statements.v."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    names = Names()
    printer, definitions = CoqPrinter(names), Definitions(names)
    derivations = Derivations(record, printer, _places(results))
    public = {each.lemma.name: each for each in results if each.lemma.name in stated}
    titles = {name: names(("theorem", name), name) for name in public}
    # What a reader sees gets its names first, and so has no primes.
    formulas = [node for result in public.values() for node in statements.formulas_of(result)]
    for formula in formulas:
        printer.real(formula)
    shown_definitions = definitions.needed_by(formulas)

    lemmas = []
    for result in results:
        assert result.theorem is not None
        lemmas.append(derivations.lemma(result.theorem))
        progress(len(lemmas))
    shown, without_example = [], {}
    for name, result in public.items():
        shown.append(statements.theorem(result, titles[name], derivations))
        if result.hypotheses:
            derivations.place = f"the example of {name}"
            try:
                title = names(("example", name), f"{name} can be met")
                shown.append(statements.example(result, title, derivations))
            except NoExampleError as error:
                without_example[name] = str(error)

    starts = range(0, len(derivations.algebra), _LEMMAS_A_FILE)
    algebra = {
        f"Algebra{number}": _file(
            ["Definitions", "Signs"], derivations.algebra[start : start + _LEMMAS_A_FILE]
        )
        for number, start in enumerate(starts, 1)
    }
    proofs = [
        *definitions.needed_by(derivations.formulas),
        _defaults(printer),
        *derivations.lemmas,
        *(statement.proved for statement in shown),
    ]
    stated_texts = ["From MWU Require Proofs.", _STATEMENTS, *(each.shown for each in shown)]
    audited = [f"Statements.{each.name}" for each in shown] + [f"Proofs.{name}" for name in lemmas]
    stages = [
        {
            "Definitions": "\n\n".join([theory("Prelude").strip(), *shown_definitions]) + "\n",
            "Signs": theory("Signs"),
        },
        {"Logic": theory("Logic"), **algebra},
        {"Proofs": _file(["Definitions", "Logic", *algebra], proofs)},
        {"Statements": _file(["Definitions"], stated_texts, "Reals")},
        {"Audit": _audit(audited)},
    ]
    failures = list(dict.fromkeys(derivations.failures))
    return Project(stages, list(titles.values()), failures, without_example)


def _places(results: Sequence[Result]) -> dict[Theorem, str]:
    places = {result.theorem: result.lemma.name for result in results if result.theorem}
    for result in results:
        for step in result.steps:
            if step.theorem:
                line = f"{Path(step.place.file).name}:{step.place.line}"
                places[step.theorem] = f"{result.lemma.name}, step {step.number} at {line}"
    return places


def _file(
    imports: Sequence[str], parts: Sequence[str], standard: str = "Reals Classical Lra"
) -> str:
    head = f"Require Import {standard}.\nFrom {LIBRARY} Require Import {' '.join(imports)}."
    return "\n\n".join([f"{head}\nOpen Scope R_scope.", *parts]) + "\n"


def _defaults(printer: CoqPrinter) -> str:
    lines = ["(* Where a premise has a letter that the conclusion lacks, any value will do. *)"]
    symbols = (each for each in printer.names.given if getattr(each, "is_Symbol", False))
    for symbol in in_order(each for each in symbols if not getattr(each, "equations", ())):
        *domain, result = (kind := printer.type_of(symbol)).split(" -> ")
        value = "fun _ => " * len(domain) + _DEFAULTS[result]
        lines.append(f"Definition {printer.name(symbol)} : {kind} := {value}.")
    return "\n".join(lines)


def _audit(names: Sequence[str]) -> str:
    everything = wrapped(f"({', '.join(['tt', *dict.fromkeys(names)])}).")
    return (
        f"From {LIBRARY} Require Proofs Statements.\n\n"
        f"Definition everything :=\n{everything}\n\nPrint Assumptions everything.\n"
    )
