"""Where a step stands on its page: among the steps of the argument, or the side conditions."""

from proofs.language import Result
from proofs.language.facts import Step

UNSPELLED = (
    "defined"  # the place of the lemmas that no step cites, which show that terms have values
)


def place(result: Result, number: int) -> str:
    """ "3" for the argument's third step, and "s2" for the second side condition."""
    step = result.steps[number - 1]
    if result.status == "failed":  # all of an attempt is shown
        return str(number)
    count = sum(each.is_aside == step.is_aside for each in result.steps[:number])
    return f"s{count}" if step.is_aside else str(count)


def citing(result: Result, name: str) -> str:
    """The first place at which a proof uses that lemma."""
    for step in sorted(result.steps, key=lambda step: step.is_aside):
        sources = (fact.source for fact in step.cited)
        if any(not isinstance(source, Step) and source.name == name for source in sources):
            return place(result, step.number)
    return UNSPELLED


def worded(place: object) -> str:
    text = str(place)
    return f"side condition {text[1:]}" if text.startswith("s") else f"step {text}"
