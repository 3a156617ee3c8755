"""Where a step stands on its page: among the steps of the argument, or the side conditions."""

from proofs.language import Result
from proofs.study.shelf import lemmas_among


def place(result: Result, number: int) -> str:
    """Such as "3" for the argument's third step, and "s2" for the second side condition."""
    step = result.steps[number - 1]
    if result.status == "failed":  # all of an attempt is shown
        return str(number)
    count = sum(each.is_aside == step.is_aside for each in result.steps[:number])
    return f"s{count}" if step.is_aside else str(count)


def citing(result: Result, name: str) -> str:
    """The first place at which a proof uses that lemma, or "defined" if no step does."""
    steps = sorted(result.steps, key=lambda step: step.is_aside)
    places = (place(result, step.number) for step in steps if name in lemmas_among(step.cited))
    return next(places, "defined")


def worded(place: object) -> str:
    text = str(place)
    return f"side condition {text[1:]}" if text.startswith("s") else f"step {text}"
