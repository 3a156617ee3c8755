"""Votes and totals of mistakes, where a near tie leaves an implementation free."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from proofs.conformance.adapters.answers import Answer
from proofs.conformance.findings import Finding, shown
from proofs.conformance.suite.rates import Array, rate_of
from proofs.conformance.suite.truth import ROUNDING, Truth
from reference import play
from reference.algorithm import expected_cost
from reference.algorithms.majority import TIES
from reference.arithmetic.rigorous import WORKING_BITS, at_bits
from reference.errors import UndecidedError
from reference.feedback import DOWN, UP

_MOST_STEPS = 300_000  # in following every free vote of a lazy run


def followed(truth: Truth, answer: Answer, tolerance: Fraction) -> tuple[Truth, Array]:
    """The truth along the implementation's own votes, and whether it erred on each known day."""
    erred = np.zeros(0, bool)
    if "predictions" in answer.values:
        erred = answer.values["predictions"] != truth.case.outcomes
    elif truth.updated is not None and answer.rows is not None:
        erred = _shown_by_weights(truth, answer.rows, float(tolerance))
    if truth.updated is not None:
        truth = truth.following(np.concatenate([erred, truth.updated[len(erred) :]]))
    return truth, erred


def _shown_by_weights(truth: Truth, rows: Array, tolerance: float) -> Array:
    """Near a tie, a lazy vote was wrong just if the wrong side went on to lose weight."""
    costs = truth.costs[: len(rows) - 1]
    with np.errstate(all="ignore"):
        before, after = (rows[:-1] * costs).sum(axis=1), (rows[1:] * costs).sum(axis=1)
        is_close = abs(1 - 2 * before) <= (costs.shape[1] + 1) * (tolerance + ROUNDING)
        lost = before - after > rate_of(truth.case.settings) * before * (1 - before) / 2
    return np.asarray(np.where(is_close, lost, before > 1 / 2))


def wrong_label(truth: Truth, answer: Answer) -> Finding | None:
    given = answer.values.get("predictions")
    if given is None or not (bad := np.flatnonzero((given != 0) & (given != 1))).size:
        return None
    got = shown(answer.raw["predictions"][bad[0]])
    return Finding(
        "label", "a prediction is no label", "predictions", int(bad[0]) + 1, got, "0 or 1"
    )


def wrong_vote(truth: Truth, erred: Array, tolerance: Fraction) -> Finding | None:
    sides = truth.sides(tolerance)[: len(erred)]
    if not (bad := np.flatnonzero(sides == np.where(erred, 1, -1))).size:
        return None
    day = int(bad[0])
    got = int(truth.case.outcomes[day]) ^ int(erred[day])
    share = float(truth.shares[day] @ (truth.case.values[day] != got))
    expected = f"{1 - got}, which has {100 * share:.10g}% of the weight"
    return Finding("value", "the vote is wrong", "predictions", day + 1, str(got), expected)


def wrong_total(truth: Truth, answer: Answer, erred: Array, tolerance: Fraction) -> Finding | None:
    if "mistakes" not in answer.values:
        return None
    got, sides = float(answer.values["mistakes"]), truth.sides(tolerance)[len(erred) :]
    least = int(erred.sum() + (sides < 0).sum())
    totals = set(range(least, least + int((sides == 0).sum()) + 1))
    if truth.updated is not None and not sides[:-1].all():
        totals = _lazy_totals(truth, got, tolerance)
    if got in totals:
        return None
    expected = " or ".join(map(str, sorted(totals)))
    if len(totals) > 3:
        expected = f"one of {len(totals):,} totals from {min(totals):,} to {max(totals):,}"
    message = "the total of mistakes is wrong"
    if "predictions" in answer.values:
        message = "the total of mistakes is not that of the predictions"
    return Finding("value", message, "mistakes", None, shown(answer.raw["mistakes"]), expected)


def wrong_tie(truth: Truth, answer: Answer, erred: Array, tolerance: Fraction) -> Finding | None:
    """A vote against the case's own tie rule, on a day when the two sides are exactly level."""
    ties, sides = vars(truth.case.settings)["ties"], truth.sides(tolerance)
    level, should_err = truth.sides(Fraction(0)) == 0, truth.case.outcomes != TIES[ties]
    message = f"an exact tie does not go {ties}, as --ties {ties} has it"
    if (bad := np.flatnonzero(level[: len(erred)] & (erred != should_err[: len(erred)]))).size:
        got, expected = str(1 - TIES[ties]), str(TIES[ties])
        return Finding("tie", message, "predictions", int(bad[0]) + 1, got, expected)
    # A total shows the tie rule only where no other vote is free.
    got_total = answer.values.get("mistakes")
    if got_total is None or (level != (sides == 0)).any() or got_total == truth.run.mistakes:
        return None
    return Finding("tie", message, "mistakes", None, shown(got_total[()]), str(truth.run.mistakes))


def last_tie(truth: Truth, answer: Answer, tolerance: Fraction) -> bool | None:
    """Whether the vote was wrong, if the last one is the only free one and the answer shows it."""
    sides = truth.sides(tolerance)
    if sides[-1] or not sides[:-1].all():
        return None
    erred = followed(truth, answer, tolerance)[1]
    if len(erred) == truth.days:
        return bool(erred[-1])
    total = answer.values.get("mistakes")
    return None if total is None else bool(total > np.count_nonzero(sides < 0))


def _lazy_totals(truth: Truth, got: float, tolerance: Fraction) -> set[int]:
    """Every total within reach, or only `got` if a fixed tie rule gives it.

    A free vote decides whether lazy weights change, so each is followed both ways.
    """
    case, math = truth.case, at_bits(WORKING_BITS)
    rule: Any = case.settings
    for ties in TIES:
        if replace(case, settings=rule.but(ties=ties)).run().mistakes == got:
            return {int(got)}
    # Paths merge when each expert has had the same penalties, up to a common number.
    paths, steps = {(0,) * rule.columns: (play.opening(rule), {0})}, 0
    for day, wrong in zip(truth.run.each_day(), truth.costs.astype(int), strict=True):
        if (steps := steps + len(paths)) > _MOST_STEPS:
            raise UndecidedError("a total alone leaves too many free votes to follow")
        before, paths = paths, {}
        for penalties, (state, totals) in before.items():
            lead = 2 * expected_cost(state.weights, day.values) - 1
            for vote in (DOWN, UP) if abs(lead) <= tolerance else (int(lead > 0),):
                after = rule.after_vote(state._replace(score=0), vote, day, math)
                levels = np.add(penalties, after.score * wrong)
                path = paths.setdefault(tuple(levels - levels.min()), (after, set()))
                path[1].update(total + after.score for total in totals)
    return set().union(*(totals for _, totals in paths.values()))
