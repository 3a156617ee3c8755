"""The suite's cases with their right answers, for those who check without this package."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import orjson

from proofs.conformance.judging.examine import DEFAULT_TOLERANCE
from proofs.conformance.suite.checks import suite
from proofs.conformance.suite.plan import Named, Plan
from proofs.conformance.suite.probes import LOGIC, Probe, json_line
from reference.algorithm import TOTAL_LOSS
from reference.arithmetic.numbers import exact_text, fraction, rounded

_LONGEST_BITS = 10_000  # of a fraction that is given whole: Python reads at most 4,300 digits
_DIGITS = 40


def vectors(algorithm: Named, *, whole: bool = False, **options: Any) -> Iterator[dict[str, Any]]:
    """Each is a case and its answer in one object, and so a trace. `options` as for `verify`."""
    lines = vector_lines(Plan.of(algorithm, **options), lambda _: None, whole=whole)
    return map(orjson.loads, lines)


def vector_lines(plan: Plan, warn: Callable[[str], object], *, whole: bool) -> Iterator[bytes]:
    """`warn` is told of the cases that cannot be made. Bulky ones come only if `whole`."""
    for check in suite(plan):
        if check.family.is_bulky and not whole:
            continue
        if check.shortfall:
            warn(f"{check.family.name} lacks cases: {check.shortfall}")
        for probe in check.probes:
            if probe.obstacle:
                warn(f"{probe.name} is left out: {probe.obstacle}")
                continue
            purpose = {"group": probe.group, "catches": check.family.catches}
            yield json_line(probe.fields | purpose | _right_answer(probe))


def _right_answer(probe: Probe) -> dict[str, Any]:
    truth, settings, days = probe.truth, probe.case.settings, range(probe.days)
    is_exact, blends = probe.exact and probe.group == LOGIC, settings.scored == TOTAL_LOSS

    def text(value: Any) -> str:
        if not is_exact:
            return repr(float(value))
        number = fraction(value)
        if truth.exact_error or number.denominator.bit_length() > _LONGEST_BITS:
            return str(rounded(number, _DIGITS, up=False))
        return exact_text(number)

    def written(values: Any) -> Any:
        return np.vectorize(text, [object])(values).tolist() if probe.exact else values

    rows = list(truth.exact_shares(range(probe.days + 1))) if is_exact else truth.shares
    answer = {"probabilities": written(rows)}
    if settings.votes:
        free_days = np.flatnonzero(truth.sides(DEFAULT_TOLERANCE) == 0) + 1
        votes = {"predictions": truth.run.predictions, "mistakes": truth.run.mistakes}
        return answer | votes | {"free_days": free_days}
    daily: Any = truth.blends if blends else truth.daily_costs
    total = math.fsum(truth.daily_scores)
    if is_exact:
        daily = list(truth.exact_blends(days) if blends else truth.exact_daily_costs(days))
        total = truth.exact_total()
    name = "predictions" if blends else "expected_costs"
    return answer | {name: written(daily), settings.scored: written(total)}
