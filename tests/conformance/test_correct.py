"""No false alarm."""

import pytest

from proofs.conformance import verify
from tests.conformance import learners
from tests.conformance.learners import Fractions, Logs, NoisyTies, Products, RandomTies

CORRECT = [
    (Logs, "hedge", "log_weights expected_costs expected_cost", {}),
    (Logs, "mwu", "probabilities choices", {"gains": True, "signed": True}),
    (Logs, "mwu", "expected_cost", {"prior": ["1/3", "1/2", "1/6"]}),
    (Logs, "rwm", "predictions", {}),
    (Logs, "rwm", "mistakes", {}),
    (Logs, "rwm", "choices predictions mistakes", {"n": 5, "eta": "1/3"}),
    (Logs, "hedge", "expected_cost", {"eta": "0.01"}),
    (Logs, "wm", "weights", {"eta": 0.25, "rule": "divide", "lazy": True}),
    (learners.Gumbel, "hedge", "choices", {}),
    (learners.FixedSeed, "mwu", "choices", {}),
    (learners.WanderingScale, "mwu", "weights", {}),
    (learners.TiesDown, "wm", "predictions mistakes", {}),
    (RandomTies, "halving", "mistakes", {"lazy": True}),
    (RandomTies, "halving", "log_weights predictions", {}),
    (RandomTies, "wm", "mistakes", {"lazy": True}),
    (NoisyTies, "wm", "mistakes", {}),
    (NoisyTies, "wm", "weights mistakes", {"lazy": True}),
    (NoisyTies, "wm", "predictions", {"lazy": True, "n": 3}),
    (Fractions, "wm", "weights predictions", {"exact": True, "tolerance": 0}),
    (Fractions, "mwu", "probabilities expected_cost", {"tolerance": 0, "skip": "range"}),
    # Plain products are right for as long as doubles hold them.
    (Products, "hedge", "weights", {"eta": 100, "signed": True, "skip": "range"}),
    (Products, "mwu", "probabilities choices", {"eta": "0.999", "skip": "range"}),
    (Logs, "mwu", "choices", {"days": 30, "skip": "range"}),
]


@pytest.mark.parametrize(
    ("learner", "algorithm", "fields", "options"),
    CORRECT,
    ids=lambda value: getattr(value, "__name__", str(value).replace(" ", "")),
)
def test_correct_code_passes(learner, algorithm, fields, options):
    report = verify(learner.giving(fields), algorithm, **options)
    assert report, report
    assert set(report.fields) == set(fields.split())
