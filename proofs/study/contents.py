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
    "game.minimax",
)
MAIN = frozenset((*BOUNDS, *_MAIN_BESIDE_BOUNDS))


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
            "The totals, and rates above ½": ("totals",),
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
        "hedge",
        "Hedge",
        "Multiply each weight by exp(−η·cost) in place of 1 − η·cost. No weight can then turn "
        "negative, whatever the rate, and the floor is simply the expert's total cost. The work "
        "moves to the ceiling, which needs Hoeffding's lemma on the mean of an exponential.",
        ("hedge.hoeffding", "hedge.tuned"),
        {
            "More bounds for Hedge": ("hedge",),
            "Exponential weights, on any sequences": ("discounting",),
            "The exponential": ("exponential",),
            "A finer bound on the logarithm": ("pade",),
        },
    ),
    Chapter(
        "anytime",
        "Hedge with a falling rate",
        "The tuned rate needs the number of days. If that is unknown, let the rate fall as η/√t, "
        "and apply it to each expert's whole cost so far. A falling rate gives some weight back, "
        "so the potential may rise, yet the regret still grows only like √T.",
        ("anytime.regret",),
        {"Changing the rate": ("anytime",)},
    ),
    Chapter(
        "share",
        "Fixed share",
        "When the best expert changes, Hedge is slow to forgive the new one's past. So share out "
        "a small part α of the total weight each day. The potential is as it was, and no weight "
        "falls far behind. The algorithm then keeps up with any sequence of experts that seldom "
        "switches.",
        ("share.tracking",),
        {"The floor along a sequence of experts": ("share",)},
    ),
    Chapter(
        "blend",
        "Blending forecasts",
        "When the experts name numbers, predict their weighted mean, and draw nobody. The loss is "
        "convex, so the mean does at least as well as a draw, and Hedge's bound carries over. For "
        "the square loss it does so much better that the regret does not grow with the days.",
        ("ewa.convex", "ewa.square"),
        {"The loss of a mean": ("blend",)},
    ),
    Chapter(
        "game",
        "Solving a game",
        "In a zero-sum game, let the rows be the experts of MWU, and let the columns give their "
        "best reply each round. The regret bound then says that the two average strategies are "
        "nearly optimal. This proves the minimax theorem, and is how solve_game works.",
        ("game.minimax",),
        {"From regret to an equilibrium": ("game",)},
    ),
    Chapter(
        "further",
        "Further results",
        "These run the potential argument again with one thing changed: gains for costs, an "
        "uneven start, an unknown number of days, or rounded weights. Read them in any order.",
        ("mwu.prior", "mwu.doubling"),
        {
            "Gains": ("gains",),
            "A prior, and mixtures of experts": ("prior",),
            "The doubling trick": ("periods", "doubling"),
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
