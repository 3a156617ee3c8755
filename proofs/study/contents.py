"""The order of study: chapters, the main theorems, and the algorithms' settings."""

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
)
MAIN = frozenset((*BOUNDS, *_MAIN_BESIDE_BOUNDS))
# Lemmas that many theorems pass through. They untangle the graph of the main theorems.
HUBS = frozenset(("ln.ratio_upper", "ln.one_minus_sharp", "wm.update", "wm.day", "mwu.sharp"))


class Chapter(NamedTuple):
    page: str
    title: str
    idea: str
    headline: tuple[str, ...]  # the theorems to remember it by
    sections: dict[str, tuple[str, ...]]  # each title's topics


CHAPTERS = (
    Chapter(
        "logarithm",
        "The logarithm",
        "Every bound ends by taking logarithms. Two axioms say all that is needed of them: a "
        "logarithm turns products into sums, and lies below its tangent. You may skip ahead, and "
        "come back here when a proof cites one of these facts.",
        ("ln.one_minus_upper", "ln.one_minus_lower"),
        {"From the two axioms": ("logarithm",), "Sums and maxima": ("sums", "maxima")},
    ),
    Chapter(
        "potential",
        "The potential method",
        "One argument lies behind every bound. The potential is the total weight. It falls when "
        "the algorithm pays, yet it stays above the weight of a good expert. Here the argument "
        "stands for any weights and any factors. It is easier to meet it first on an algorithm: "
        "read on, and come back when a proof cites it.",
        ("potential.method",),
        {"On any weights and factors": ("potential",)},
    ),
    Chapter(
        "halving",
        "Halving",
        "Follow the majority of the experts who have never been wrong. Each mistake then removes "
        "half of them or more, so if one expert is perfect, the mistakes soon stop. Halving is a "
        "weighted vote in which a wrong expert's weight is multiplied by 0, so the vote is "
        "studied first, for every factor at once.",
        ("halving.mistakes",),
        {"The weighted vote": ("voting",), "Dropping wrong experts for good": ("halving",)},
    ),
    Chapter(
        "majority",
        "Weighted majority",
        "If no expert is perfect, shrink a wrong expert's weight, but keep it. Then watch the "
        "potential, which is the total weight. Each of the algorithm's mistakes takes a fixed "
        "share of it, yet it never falls below the weight of a good expert. So the algorithm "
        "cannot err much more often than that expert.",
        ("wm.half.mistakes", "wm.eta.mistakes", "wm.mistakes"),
        {"From the sandwich to the bounds": ("majority",)},
    ),
    Chapter(
        "randomize",
        "Why randomize",
        "However small the rate, the majority bounds keep a factor 2 on the expert's mistakes. "
        "That is no weakness of their proofs: an adversary who can foresee each prediction can "
        "make it wrong. The way out is to draw an expert at random.",
        ("wm.alternating",),
        {"The factor 2 is unavoidable": ("determinism",)},
    ),
    Chapter(
        "mwu",
        "Multiplicative weights",
        "Follow an expert drawn in proportion to its weight, and shrink each weight by a share of "
        "its cost. The potential now falls with the expected cost exactly, where a vote could "
        "count on half of it only. The same sandwich gives a bound without the factor 2.",
        ("mwu.unit_costs", "mwu.second_order"),
        {
            "On any sequences": ("linear",),
            "On costs": ("mwu",),
            "On advice: randomized weighted majority": ("randomized",),
        },
    ),
    Chapter(
        "tuning",
        "Signed costs and tuning",
        "The regret has two terms. A small rate is slow to find the good expert, and a large one "
        "overreacts to each day. The rate that balances them leaves a regret that grows like the "
        "root of the number of days, so the regret per day goes to 0.",
        ("mwu.signed_costs", "mwu.tuned"),
        {"Costs of either sign": ("signed",), "Choosing the rate": ("tuning",)},
    ),
    Chapter(
        "further",
        "Further results",
        "These go beyond the notes. Most run the potential argument again with one thing "
        "changed: gains for costs, an uneven start, an unknown number of days, or an exponential "
        "factor. They can be read in any order, except that Hedge uses the two sections before it.",
        ("mwu.prior", "mwu.doubling", "hedge.hoeffding"),
        {
            "Gains": ("gains",),
            "A prior, and mixtures of experts": ("prior",),
            "The doubling trick": ("periods", "doubling"),
            "A finer bound on the logarithm": ("pade",),
            "The exponential": ("exponential",),
            "Exponential weights, on any sequences": ("discounting",),
            "Hedge": ("hedge",),
            "Hedge with a falling rate": ("anytime",),
            "Fixed share": ("share",),
            "Blending forecasts": ("blend",),
            "Rounding errors in floating point": ("rounding",),
        },
    ),
)


def _topic(name: str, filed_under: str) -> str:
    return "signed" if name in ("mwu.squares", "mwu.signed_costs") else filed_under


def outline() -> list[tuple[Chapter, dict[str, list[str]]]]:
    """Each chapter, with the names in each of its sections. No lemma of the library is left out."""
    names: dict[str, list[str]] = {}
    for topic, lemmas in library.topics().items():
        for lemma in lemmas:
            names.setdefault(_topic(lemma.name, topic), []).append(lemma.name)
    chapters = []
    for chapter in CHAPTERS:
        sections = {
            title: [name for topic in topics for name in names.pop(topic, ())]
            for title, topics in chapter.sections.items()
        }
        chapters.append((chapter, sections))
    chapters[-1][1].update({topic.capitalize(): rest for topic, rest in names.items()})
    return chapters


VARIABLES = {
    "n": "the number of experts, who count from 0",
    "T": "the number of days, which count from 1",
    "i": "the expert to compare with: any one, and so also the best",
    "beta": "the factor on a wrong expert's weight",
    "eta": "the rate",
    "alpha": "the part of the weight that is shared out each day",
    "absolute": "whether the loss is the absolute error, and not its square",
    "lazy": "whether weights change only after the algorithm's own mistakes",
}
