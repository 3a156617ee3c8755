"""The book's files, made from one check of the library."""

import json
from importlib.resources import files
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from proofs.errata import REMARKS
from proofs.language.printing import notation
from proofs.language.printing.styles import LATEX
from proofs.search.workers import parallel_map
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
    is_sound = not shelf.report.failures  # a failure may come from a rule whose runs would mislead
    chapters, made = _chapters(shelf), {}

    def add_page(name: str, template: str, **more: Any) -> None:
        plot = plots.get(name)
        text = environment.get_template(f"{template}.html").render(page=name, plot=plot, **more)
        made[f"{name}.html"] = text.encode()

    with parallel_map(1) as mapped:  # another draws and plays the adversaries meanwhile
        drawn = mapped(figures.plot, figures.BY_PAGE if is_sound else ())
        played = mapped(tightness.bars, ALGORITHMS.values() if is_sound else ())
        environment, homes = _environment(shelf, chapters), _homes(chapters)
        runs = [_runs(shelf, chapter, homes) if is_sound else [] for chapter in chapters]
        plots = dict(zip(figures.BY_PAGE, drawn, strict=False))
        for chapter, shown in zip(chapters, runs, strict=True):
            add_page(chapter.page, "chapter", chapter=chapter, runs=shown)
        bars = {name: found for each in played for name, found in each.items()}
    for name in ("index", *_AFTER_CHAPTERS):
        add_page(name, name, bars=bars)
    for name, _, finding, _ in shelf.errata.values():
        if finding:
            made[f"{name}.json"] = json.dumps(finding.witness.to_json()).encode()
    for name in ("book.css", "book.js"):
        made[name] = (files(__package__) / "templates" / name).read_bytes()
    return made | {"STIXTwoMath.ttf": typeset.font()}
