"""The suite's cases with their right answers, for those who check without this package."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from proofs.conformance.judging.examine import DEFAULT_TOLERANCE
from proofs.conformance.suite.checks import suite
from proofs.conformance.suite.plan import Plan
from proofs.conformance.suite.probes import LOGIC, Probe
from proofs.conformance.suite.truth import Truth
from reference.numbers import exact_text, fraction, rounded

_LONGEST_BITS = 10_000  # of a fraction that is given whole: Python reads at most 4,300 digits
_DIGITS = 40


def vectors(algorithm: str, **options: Any) -> Iterator[dict[str, Any]]:
    """Each is a case and its answer in one object, and so a trace. `options` as for `verify`."""
    checks = suite(Plan.of(algorithm, **options))
    return (
        probe.case.to_json(exact=probe.exact)
        | {"group": probe.group, "catches": check.family.catches}
        | _right_answer(probe)
        for check in checks
        for probe in check.probes
    )


def _right_answer(probe: Probe) -> dict[str, Any]:
    truth = probe.truth
    if probe.exact and probe.group == LOGIC:
        rows = [
            [_text(share, truth) for share in row]
            for row in truth.exact_shares(range(probe.days + 1))
        ]
        exact_costs = list(truth.exact_daily_costs(range(probe.days)))
        costs, total = [_text(cost, truth) for cost in exact_costs], _text(sum(exact_costs), truth)
    else:
        number = repr if probe.exact else float
        rows = [list(map(number, row)) for row in truth.shares.tolist()]
        costs, total = (
            list(map(number, truth.daily_costs.tolist())),
            number(math.fsum(truth.daily_costs)),
        )
    if not probe.case.settings.votes:
        return {"probabilities": rows, "expected_costs": costs, "expected_cost": total}
    free_days = np.flatnonzero(truth.sides(DEFAULT_TOLERANCE) == 0) + 1
    return {
        "probabilities": rows,
        "predictions": truth.run.predictions,
        "mistakes": truth.run.mistakes,
        "free_days": free_days.tolist(),
    }


def _text(value: Any, truth: Truth) -> Any:
    number = fraction(value)
    if truth.exact_error or number.denominator.bit_length() > _LONGEST_BITS:
        return str(rounded(number, _DIGITS, up=False))
    return exact_text(number)
