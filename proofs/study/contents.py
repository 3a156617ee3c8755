"""The order of study: the chapters, and the main theorems."""

from typing import NamedTuple

from proofs import library
from reference.bounds import BOUNDS

# With the bounds, these are the results. Every other lemma is a means to them.
_MAIN_BESIDE_BOUNDS = (
    "ln.one_minus_upper",
    "ln.one_minus_lower",
    "potential.method",
    "potential.initial",
    "halving.drop",
    "wm.drop",
    "wm.sandwich",
    "wm.half.drop",
    "wm.eta.drop",
    "wm.divide.drop",
    "wm.alternating",
    "deterministic.lower_bound",
    "mwu.potential",
    "game.minimax",
)
MAIN = frozenset((*BOUNDS, *_MAIN_BESIDE_BOUNDS))


class Chapter(NamedTuple):
    page: str
    title: str
    idea: str
    headline: tuple[str, ...]  # the theorems to remember it by
    sections: dict[str, list[str]]  # the lemmas under each title

    @property
    def names(self) -> list[str]:
        return [name for section in self.sections.values() for name in section]


def _described(topic: str) -> tuple[str, str]:
    """A topic's docstring is its title, and then its idea."""
    title, _, idea = (library.modules()[topic].__doc__ or topic).partition("\n")
    return title.removesuffix("."), " ".join(idea.split())


def chapters() -> list[Chapter]:
    """Each is told by its first topic. No lemma of the library is left out."""
    names = {topic: [each.name for each in lemmas] for topic, lemmas in library.topics().items()}
    found = []
    for first, *others in library.CHAPTERS:
        sections = {"More results and lemmas": names[first]}
        sections |= {_described(topic)[0]: names[topic] for topic in others}
        headline = getattr(library.modules()[first], "HEADLINE", ())
        found.append(Chapter(first, *_described(first), headline, sections))
    return found
