"""Holds a whole run to the algorithm's own day, played in rigorous arithmetic."""

import numpy as np
import pytest

from reference import InputError, play
from reference.arithmetic.rigorous import at_bits, enclosed
from reference.errors import located
from reference.fast.weights.weigher import PRECISE_BITS
from reference.runs import PROBABILITY_ERROR, Run

BITS = 256


def replayed(settings, values, outcomes=None):
    """The last state, the predictions, and the probabilities as each day began."""
    days = []
    for index, row in enumerate(values):
        with located(f"day {index + 1}"):
            days.append(settings.read(row, None if outcomes is None else outcomes[index]))
    states = list(play.states(settings, days, None if play.is_rational(settings) else BITS))
    weights = [state.weights.enclose(BITS) for state in states]
    probabilities = [[float(share.upper) for share in (w / w.total()).entries] for w in weights]
    pairs = zip(states, days, strict=False) if settings.scored != "expected_cost" else []
    said = [settings.predict(state, day.values, at_bits(BITS)) for state, day in pairs]
    return states[-1], settings.feedback.in_units(settings, said), probabilities


def overlap(first, second):
    return first.lower <= second.upper and second.lower <= first.upper


def assert_agrees(settings, values, outcomes=None):
    try:
        last, predictions, probabilities = replayed(settings, values, outcomes)
    except InputError as error:
        with pytest.raises(InputError) as refusal:
            Run(settings, values, outcomes)
        assert str(refusal.value) == str(error)
        return
    run = Run(settings, values, outcomes)
    if settings.votes:
        assert run.predictions == predictions
        assert run.mistakes == last.score
    else:
        fast, slow = run.score.enclose(64), last.score
        assert overlap(fast, slow)
        assert fast.upper - fast.lower <= 1e-8 * run.days
        assert overlap(run.score.enclose(PRECISE_BITS), slow)
    if settings.scored == "total_loss":
        for fast, slow in zip(run.predictions, predictions, strict=True):
            assert abs(fast - enclosed(slow, BITS).upper) <= run.prediction_error
    assert np.abs(run.probabilities() - probabilities).max() <= PROBABILITY_ERROR
    assert (run.final_probabilities() == run.probabilities()[-1]).all()


def use_small_blocks(patch, cells):
    """So that a short run crosses many blocks."""
    patch.setattr("reference.fast.table.BLOCK_CELLS", cells)
    patch.setattr("reference.fast.table.FEWEST_DAYS", 1)
    patch.setattr("reference.fast.weights.weigher._PRECISE_CELLS", cells)
