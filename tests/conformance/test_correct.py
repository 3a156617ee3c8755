"""No false alarm."""

import pytest

from proofs.conformance import verify
from tests.conformance import learners
from tests.conformance.learners import Fractions, Logs, NoisyTies, Products, RandomTies

SHORT = {"skip": "range"}  # its long runs take plain Python a second or two
CORRECT = [
    (Logs, "hedge", "log_weights expected_costs expected_cost", {}),
    (Logs, "mwu", "probabilities choices", {"gains": True, "signed": True, **SHORT}),
    (Logs, "mwu", "expected_cost", {"prior": ["1/3", "1/2", "1/6"]}),
    (Logs, "rwm", "predictions expected_cost", SHORT),
    (
        Logs,
        "rwm",
        "choices predictions mistakes",
        {"n": 5, "eta": "1/3", "only": ["random", "long-races"], **SHORT},
    ),
    (Logs, "hedge", "expected_cost", {"eta": "0.01", **SHORT}),
    (Logs, "wm", "weights", {"eta": 0.25, "rule": "divide", "lazy": True, **SHORT}),
    (learners.Gumbel, "hedge", "choices expected_cost", SHORT),
    (
        learners.FixedSeed,
        "mwu",
        "choices",
        {"only": ["long-races", "races", "levered-draws", "comeback"]},
    ),
    (learners.WanderingScale, "mwu", "weights", SHORT),
    (learners.NormalisedLogs, "mwu", "probabilities", {}),
    (learners.TiesDown, "wm", "predictions mistakes", SHORT),
    (learners.TiesDown, "halving", "predictions", {"ties": "down"}),
    (Logs, "wm", "mistakes", {"ties": "up", "lazy": True, **SHORT}),
    (learners.UnseededTies, "wm", "predictions", SHORT),
    (RandomTies, "halving", "mistakes", {"lazy": True, **SHORT}),
    (RandomTies, "halving", "log_weights predictions", SHORT),
    (RandomTies, "wm", "mistakes", {"lazy": True}),
    (NoisyTies, "wm", "mistakes", SHORT),
    (NoisyTies, "wm", "weights mistakes", {"lazy": True, **SHORT}),
    (NoisyTies, "wm", "predictions", {"lazy": True, "n": 3, **SHORT}),
    (Fractions, "wm", "weights predictions", {"exact": True, "tolerance": 0, **SHORT}),
    (Fractions, "mwu", "probabilities expected_cost", {"tolerance": 0, **SHORT}),
    # Plain products are right for as long as doubles hold them.
    (Products, "hedge", "weights", {"eta": 100, "signed": True, "skip": "range"}),
    (Products, "mwu", "probabilities choices", {"eta": "0.999", "skip": "range"}),
    (Logs, "mwu", "choices", {"days": 30, "only": ["long-races", "unequal-draws/pair"], **SHORT}),
]


@pytest.mark.parametrize(
    ("learner", "algorithm", "fields", "options"),
    CORRECT,
    ids=lambda value: getattr(value, "__name__", str(value).replace(" ", "")),
)
def test_correct_code_passes(learner, algorithm, fields, options, request):
    # Draws need the costly checks to earn a pass, and this rounding is tried by the longest run.
    if learner is learners.NormalisedLogs:
        request.getfixturevalue("keeping")(lambda f: not f.is_costly or f.name == "marathon")
    elif fields not in ("choices", "choices predictions mistakes"):
        request.getfixturevalue("lean")
    report = verify(learner.giving(fields), algorithm, **options)
    assert report, report
    assert set(report.fields) == set(fields.split())
