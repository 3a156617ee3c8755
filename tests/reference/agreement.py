"""Holds a whole run to the learner that plays the same days one by one."""

import numpy as np
import pytest

from reference import InputError
from reference.learners import learner_for
from reference.runs import PROBABILITY_ERROR, Run


def play_by_day(settings, values, outcomes=None):
    """The learner at the end, its predictions, and its probabilities as each day began."""
    learner, predictions, probabilities = learner_for(settings), [], []
    for day, row in enumerate(values):
        probabilities.append([float(share) for share in learner.probabilities])
        if settings.votes:
            predictions.append(learner.predict(row))
        learner.update(row, *([] if outcomes is None else [outcomes[day]]))
    return learner, predictions, [*probabilities, [float(p) for p in learner.probabilities]]


def assert_agrees(settings, values, outcomes=None):
    try:
        learner, predictions, probabilities = play_by_day(settings, values, outcomes)
    except InputError as error:
        with pytest.raises(InputError) as refusal:
            Run(settings, values, outcomes)
        assert str(refusal.value) == str(error)
        return
    run = Run(settings, values, outcomes)
    if settings.votes:
        assert run.predictions == predictions
        assert run.mistakes == learner.mistakes
    else:
        fast, slow = run.expected_cost, learner.expected_cost
        assert fast.lower <= slow.lower <= slow.upper <= fast.upper
        assert fast.upper - fast.lower <= 1e-8 * run.days
    assert np.abs(run.probabilities() - probabilities).max() <= PROBABILITY_ERROR


def use_small_blocks(patch, cells):
    """So that a short run crosses many blocks."""
    patch.setattr("reference.fast.table.FEWEST_CELLS", cells)
    patch.setattr("reference.fast.table.MOST_CELLS", cells)
