"""Compares everything in an answer that is not random with the reference."""

import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any

import gmpy2
import numpy as np
from gmpy2 import mpq

from proofs.conformance.adapters import answers
from proofs.conformance.adapters.answers import ROWS, Answer
from proofs.conformance.findings import Finding, earliest, shown
from proofs.conformance.judging import voting
from proofs.conformance.judging.proved_bounds import broken_bound
from proofs.conformance.suite.rates import Array
from proofs.conformance.suite.truth import BITS, IRRATIONAL_ERROR, ROUNDING, Truth
from reference.algorithm import TOTAL_LOSS

_QUICK_CELLS = 20_000  # up to which the exact reference is quick


def judge(
    truth: Truth, answer: Answer, tolerance: Fraction, *, binds_ties: bool = False
) -> tuple[Finding | None, Truth]:
    """The first thing wrong, and the truth that the answer was held to."""
    settings = truth.case.settings
    findings = [voting.wrong_label(truth, answer)] if settings.takes_advice else []
    if settings.votes:
        truth, erred = voting.followed(truth, answer, tolerance)
    findings += [_wrong_row(truth, answer, name, tolerance) for name in ROWS]
    if not settings.votes:
        daily = "predictions" if settings.scored == TOTAL_LOSS else "expected_costs"
        findings += [_wrong_day(truth, answer, daily, tolerance)]
        return earliest(*findings) or _wrong_total(truth, answer, tolerance), truth
    finding = earliest(*findings, voting.wrong_vote(truth, erred, tolerance))
    finding = finding or voting.wrong_total(truth, answer, erred, tolerance)
    if binds_ties:
        finding = finding or voting.wrong_tie(truth, answer, erred, tolerance)
    # No tolerance excuses breaking a theorem. Up to the reference's own total, none is broken.
    mistakes = int(answer.values.get("mistakes", erred.sum())) if finding is None else 0
    if mistakes > np.count_nonzero(truth.sides(tolerance) < 0):
        finding = broken_bound(truth, Fraction(mistakes))
    return finding, truth


def _first_beyond(
    gaps: Array,
    error: Any,
    tolerance: Fraction,
    exact_gaps: Callable[[Array], Iterable[Any]],
    truth: Truth,
) -> int | None:
    """The first index whose gap is over the tolerance. `gaps` are within `error`, or NaN."""
    bound = float(tolerance)
    error = error + bound * ROUNDING
    beyond = np.flatnonzero(~(gaps <= bound + error))
    first = int(beyond[0]) if beyond.size else None
    if truth.is_trial or (first is not None and truth.costs.size > _QUICK_CELLS):
        return first  # a failure for certain, if perhaps not on its very first day
    unsure = np.flatnonzero((gaps > bound - error)[:first])
    if not unsure.size:
        return first
    pairs = zip(unsure, exact_gaps(unsure), strict=True)
    return next((int(index) for index, gap in pairs if gap > tolerance), first)


def _wrong_row(truth: Truth, answer: Answer, name: str, tolerance: Fraction) -> Finding | None:
    if (rows := answer.values.get(name)) is None:
        return None
    error = truth.error
    gaps = rows - truth.shares[: len(rows)]
    np.abs(gaps, out=gaps)
    if name == "log_weights" and answer.scales is not None:
        error = error + ROUNDING * (answer.scales + 1)  # reading one as a double moves its share

    def exact_gaps(days: Array) -> Iterator[Any]:
        slack = IRRATIONAL_ERROR if name == "log_weights" else truth.exact_error
        for day, right in zip(days, truth.exact_shares(days), strict=True):
            given = _exact_row(name, answer.raw[name][day])
            yield max(map(_gap, given, right)) - slack if given else math.inf

    index = _first_beyond(gaps.max(axis=1), error, tolerance, exact_gaps, truth)
    if index is None:
        return None
    expert = int(np.argmax(gaps[index]))
    got, expected = shown(rows[index], expert), shown(truth.shares[index], expert)
    subject = name if name == "probabilities" else f"normalised {name}"
    message = f"the {subject} are wrong{_by(gaps[index, expert])}"
    if not np.isfinite(rows[index]).all():
        got = shown(answer.raw[name][index], expert)
        message = f"the {name} make no distribution: there is a NaN, an infinity or no weight left"
    elif rows.shape[1] > 3:
        message += f" for expert {expert}"
    return Finding("value", message, name, index + 1, got, expected)


def _by(gap: float) -> str:
    if math.isnan(gap):
        return ": it is NaN, or no number"
    return f", by {gap:.2g}" if gap > 1e-13 else ", by less than 1e-13"


def _gap(given: Any, right: Any) -> Any:
    return math.inf if given is None else abs(given - right)


def _exact_row(name: str, row: Any) -> list[Any] | None:
    if name == "weights":
        return answers.exact_shares(row)
    values = [answers.exact(entry) for entry in row]
    if name == "probabilities":
        return values
    # The floats were finite shares, so what is no rational here is −∞ or far below the top.
    top = max((value for value in values if value is not None), default=0)
    with gmpy2.context(precision=BITS):
        return answers.exact_shares(
            [0 if log is None or log < top - BITS else mpq(gmpy2.exp(log - top)) for log in values]
        )


def _wrong_day(truth: Truth, answer: Answer, name: str, tolerance: Fraction) -> Finding | None:
    """`name` is expected_costs, or predictions where those are blends."""
    if (given := answer.values.get(name)) is None:
        return None
    subject, right, exact = "the day's expected cost", truth.daily_costs, truth.exact_daily_costs
    if name == "predictions":
        subject, right, exact = "the blend", truth.blends, truth.exact_blends
    gaps = abs(truth.scaled(given) - right)

    def exact_gaps(days: Array) -> Iterator[Any]:
        for day, part in zip(days, exact(days), strict=True):
            gap = _gap(answers.exact(answer.raw[name][day]), truth.low + truth.span * part)
            yield gap / truth.span - truth.exact_error

    index = _first_beyond(gaps, truth.daily_error, tolerance, exact_gaps, truth)
    if index is None:
        return None
    message = f"{subject} is wrong{_by(gaps[index] * float(truth.span))}"
    expected = shown(float(truth.low + truth.span * right[index]))
    return Finding("value", message, name, index + 1, shown(given[index]), expected)


def _wrong_total(truth: Truth, answer: Answer, tolerance: Fraction) -> Finding | None:
    name, days = truth.case.settings.scored, truth.days
    if (total := answer.values.get(name)) is None:
        return None
    right = math.fsum(truth.daily_scores)
    gap = abs(total - right)

    def exact_gaps(_: Array) -> Iterator[Any]:
        yield _gap(answers.exact(answer.raw[name]), truth.exact_total()) - truth.exact_error

    # A square loss moves by up to twice what the blend does.
    error = days * truth.daily_error * (2 if name == TOTAL_LOSS else 1)
    if _first_beyond(np.array([gap]), error, days * tolerance, exact_gaps, truth) is None:
        return None
    subject = "loss" if name == TOTAL_LOSS else "expected cost"
    message = f"the total {subject} is wrong{_by(float(gap))}"
    return Finding("value", message, name, None, shown(float(total)), shown(right))
