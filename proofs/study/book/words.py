"""The words that the book uses without a lemma to define them."""

import re

from markupsafe import Markup, escape

DEFINITIONS = {
    "expert": "One of n sources of advice. Nothing is assumed about them: they may all be wrong.",
    "day": "One round, of T in all. The algorithm acts first, and then learns how each expert did.",
    "mistake": "A day on which a prediction differs from the outcome. The algorithm makes M of "
    "them, and the expert that it is compared with makes m.",
    "cost": "What an expert pays on a day, from 0 (or −1) to 1. The algorithm expects to pay C in "
    "all, and the expert that it is compared with pays c. A gain is minus a cost.",
    "loss": "The cost of a forecast: its distance from the outcome, or the square of that.",
    "regret": "How much more the algorithm paid than the best expert in hindsight, C − c. It has "
    "“no regret” if this, divided by the days, goes to 0.",
    "weight": "The trust that the algorithm puts in an expert, w. It shrinks when the expert errs.",
    "β": "Beta, the factor by which a vote multiplies a wrong expert's weight. Halving has β = 0, "
    "and weighted majority most often ½.",
    "η": "Eta, the rate: how much of its weight an expert loses for each unit of cost.",
    "potential": "Φ (phi), the total weight of all the experts. It starts at n.",
    "ceiling": "A bound on the potential from above. It falls whenever the algorithm pays.",
    "floor": "A bound on the potential from below: the weight that one good expert has kept.",
    "sandwich": "Floor ≤ potential ≤ ceiling. The floor speaks of an expert and the ceiling of the "
    "algorithm, so taking logarithms of the two ends bounds the one by the other.",
    "tie": "A day on which both sides of a vote have equal weight. A tie rule says what to predict "
    "then, and the theorems hold for any such rule.",
    "lazy": "Of a vote: changing the weights only on the days of its own mistakes.",
    "prior": "Starting weights that are not all equal, and sum to 1.",
    "adversary": "Someone who sees the weights, and then picks the day that hurts the most.",
}

_LINKED = re.compile(r"\b(regret|β|η|potential|sandwich|adversary)\b")


def linked(sentence: str) -> Markup:
    """The sentence, with the first use of each less usual word as a link to its definition."""
    seen = set()

    def link(match: re.Match[str]) -> str:
        if (word := match[0]) in seen:
            return word
        seen.add(word)
        return f'<a class="word" href="index.html#word-{word}">{word}</a>'

    return Markup(_LINKED.sub(link, str(escape(sentence))))
