"""The book's files, made from one check of the library."""

from importlib.resources import files
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from proofs.errata import REMARKS
from proofs.language.printing.styles import LATEX
from proofs.study import terminal, witness
from proofs.study.book import figures, graph, typeset
from proofs.study.contents import HUBS, Chapter, outline
from proofs.study.derivation import Derivation, Shelf, shared_glossary

_AFTER_CHAPTERS = {"errata": "Errata", "tightness": "How tight?", "graph": "What rests on what"}
_OWN = Chapter("own", "Your lemmas", "Those in the files that this book was given.", (), {})


def render(shelf: Shelf) -> dict[str, bytes]:
    chapters = outline()
    homes = {
        name: chapter.page
        for chapter, sections in chapters
        for names in sections.values()
        for name in names
    }
    if own := shelf.report.own:
        chapters.append((_OWN, {"Lemmas": own}))
        homes |= dict.fromkeys(own, _OWN.page)
    # A lemma that is cited but filed nowhere still needs a place.
    if unfiled := [name for name in shelf.results if name not in homes]:
        chapters[-1][1]["Other lemmas"] = unfiled
        homes |= dict.fromkeys(unfiled, chapters[-1][0].page)
    homes |= dict.fromkeys(shelf.errata, "errata")
    titles = {"index": "Overview"} | {each.page: each.title for each, _ in chapters}
    titles |= _AFTER_CHAPTERS

    def link(name: str) -> str:
        return f"{homes[name]}.html#{quote(name)}"

    derivations = {name: Derivation(shelf, name, LATEX) for name in shelf.results}
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        formula=typeset.formula,
        link=link,
        number=terminal.number,
        prose=terminal.unbreakable,
        derivation=derivations.get,
        uses=shelf.uses,
    )
    environment.globals.update(
        shelf=shelf,
        chapters=chapters,
        titles=titles,
        remarks=REMARKS,
        landmarks=[name for name in shelf.results if shelf.kind(name) != "lemma" or name in HUBS],
        derivations=derivations,
        shared_glossary=shared_glossary,
        source=typeset.source,
        witness_table=witness.table,
        graph=lambda names, across=False: graph.draw(shelf, names, link, across=across),
    )

    def page(name: str, template: str, **more: Any) -> bytes:
        # A failure may come from a broken rule, whose runs would mislead.
        plot = None if shelf.report.failures else figures.plot(name, shelf)
        return environment.get_template(template).render(page=name, plot=plot, **more).encode()

    made = {f"{name}.html": page(name, f"{name}.html") for name in ("index", *_AFTER_CHAPTERS)}
    for chapter, sections in chapters:
        made[f"{chapter.page}.html"] = page(
            chapter.page, "chapter.html", chapter=chapter, sections=sections
        )
    for name in ("book.css", "book.js"):
        made[name] = (files(__package__) / "templates" / name).read_bytes()
    return made | {"STIXTwoMath.ttf": typeset.font()}
