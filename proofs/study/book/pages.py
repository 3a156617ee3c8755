"""The book's files, made from one check of the library."""

import json
from functools import partial
from importlib.resources import files
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from proofs.errata import REMARKS
from proofs.language.printing import notation
from proofs.language.printing.styles import LATEX
from proofs.study import contents, terminal, witness
from proofs.study.book import figures, sandwich, stepper, steps, tightness, typeset, words
from proofs.study.contents import Chapter
from proofs.study.derivation import Derivation, shared_glossary
from proofs.study.shelf import Shelf
from reference.algorithm import ALGORITHMS

_AFTER_CHAPTERS = {
    "errata": "Errata",
    "tightness": "How tight?",
    "graph": "What rests on what",
    "results": "All results",
}


def _chapters(shelf: Shelf) -> list[Chapter]:
    chapters = contents.chapters()
    if own := shelf.report.own:
        idea = "Those in the files that this book was given."
        chapters.append(Chapter("own", "Your lemmas", idea, (), {"Lemmas": own}))
    # A lemma that is cited but filed nowhere still needs a place.
    if unfiled := sorted(shelf.results.keys() - _homes(chapters).keys()):
        chapters[-1].sections["Other lemmas"] = unfiled
    return chapters


def _homes(chapters: list[Chapter]) -> dict[str, str]:
    return {name: chapter.page for chapter in chapters for name in chapter.names}


def _runs(shelf: Shelf, chapter: Chapter, homes: dict[str, str]) -> list[stepper.ShownRun]:
    """Those of each algorithm whose first bound is in this chapter."""
    runs = []
    for kind in ALGORITHMS.values():
        bounds = {bound.theorem for bound in kind.bounds}
        if next((page for name, page in homes.items() if name in bounds), None) == chapter.page:
            runs += stepper.runs(shelf, kind, chapter.headline)
    return runs


def _environment(shelf: Shelf, chapters: list[Chapter]) -> Environment:
    homes = _homes(chapters) | dict.fromkeys(shelf.errata, "errata")
    derivations = {name: Derivation(shelf, name, LATEX, full=False) for name in shelf.results}
    titles = {"index": "Overview"} | {each.page: each.title for each in chapters}
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        extensions=["jinja2.ext.do"],
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        citing=steps.citing,
        decimal=lambda value: sandwich.decimal(value).replace("-", "−"),
        derivation=derivations.get,
        experts=witness.experts,
        formula=typeset.formula,
        full=lambda name: Derivation(shelf, name, LATEX),
        heights=stepper.heights,
        latex=stepper.latex,
        link=lambda name: f"{homes[name]}.html#{quote(name)}",
        linked=words.linked,
        number=terminal.number,
        place=steps.place,
        prose=terminal.unbreakable,
        source=typeset.source,
        text=notation.text,
        worded=steps.worded,
    )
    environment.globals.update(
        shelf=shelf,
        chapters=chapters,
        titles=titles | _AFTER_CHAPTERS,
        remarks=REMARKS,
        definitions=words.DEFINITIONS,
        derivations=derivations,
        shared_glossary=shared_glossary,
        witness_table=witness.table,
    )
    return environment


def render(shelf: Shelf) -> dict[str, bytes]:
    chapters = _chapters(shelf)
    environment = _environment(shelf, chapters)
    is_sound = not shelf.report.failures  # a failure may come from a rule whose runs would mislead

    def page(name: str, template: str, **more: Any) -> bytes:
        plot = figures.plot(name, shelf) if is_sound else None
        return environment.get_template(template).render(page=name, plot=plot, **more).encode()

    plain = partial(page, bars=tightness.bars() if is_sound else {})
    made = {f"{name}.html": plain(name, f"{name}.html") for name in ("index", *_AFTER_CHAPTERS)}
    for chapter in chapters:
        runs = _runs(shelf, chapter, _homes(chapters)) if is_sound else []
        made[f"{chapter.page}.html"] = page(
            chapter.page, "chapter.html", chapter=chapter, runs=runs
        )
    for name, _, finding, _ in shelf.errata.values():
        if finding:
            made[f"{name}.json"] = json.dumps(finding.witness.to_json()).encode()
    for name in ("book.css", "book.js"):
        made[name] = (files(__package__) / "templates" / name).read_bytes()
    return made | {"STIXTwoMath.ttf": typeset.font()}
