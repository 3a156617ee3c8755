"""The suite's cases with their right answers, for those who check without this package."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from proofs.conformance.judging.examine import DEFAULT_TOLERANCE
from proofs.conformance.suite.checks import suite
from proofs.conformance.suite.plan import Named, Plan
from proofs.conformance.suite.probes import LOGIC, Probe
from reference.algorithm import TOTAL_LOSS
from reference.arithmetic.numbers import exact_text, fraction, rounded

_LONGEST_BITS = 10_000  # of a fraction that is given whole: Python reads at most 4,300 digits
_DIGITS = 40


def vectors(algorithm: Named, **options: Any) -> Iterator[dict[str, Any]]:
    """Each is a case and its answer in one object, and so a trace. `options` as for `verify`."""
    return vectors_of(Plan.of(algorithm, **options), lambda _: None)


def vectors_of(plan: Plan, warn: Callable[[str], object]) -> Iterator[dict[str, Any]]:
    """`warn` is told of the cases that are left out."""
    for check in suite(plan):
        if check.shortfall:
            warn(f"{check.family.name} lacks cases: {check.shortfall}")
        for probe in check.probes:
            if probe.obstacle:
                warn(f"{probe.name} is left out: {probe.obstacle}")
                continue
            purpose = {"group": probe.group, "catches": check.family.catches}
            yield probe.case.to_json(exact=probe.exact) | purpose | _right_answer(probe)


def _right_answer(probe: Probe) -> dict[str, Any]:
    truth, settings, days = probe.truth, probe.case.settings, range(probe.days)
    is_exact, blends = probe.exact and probe.group == LOGIC, settings.scored == TOTAL_LOSS

    def written(value: Any) -> Any:
        if not is_exact:
            return repr(value) if probe.exact else value
        number = fraction(value)
        if truth.exact_error or number.denominator.bit_length() > _LONGEST_BITS:
            return str(rounded(number, _DIGITS, up=False))
        return exact_text(number)

    rows = truth.exact_shares(range(probe.days + 1)) if is_exact else truth.shares.tolist()
    answer: dict[str, Any] = {"probabilities": [list(map(written, row)) for row in rows]}
    if settings.votes:
        free_days = np.flatnonzero(truth.sides(DEFAULT_TOLERANCE) == 0) + 1
        votes = {"predictions": truth.run.predictions, "mistakes": truth.run.mistakes}
        return answer | votes | {"free_days": free_days.tolist()}
    if is_exact:
        daily = list(truth.exact_blends(days) if blends else truth.exact_daily_costs(days))
    else:
        daily = (truth.blends if blends else truth.daily_costs).tolist()
    answer["predictions" if blends else "expected_costs"] = list(map(written, daily))
    total = truth.exact_total() if is_exact else math.fsum(truth.daily_scores)
    return answer | {settings.scored: written(total)}
