"""Totals that may be irrational, and runs at an irrational rate, which no case can have."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from proofs.search.costs import days_of
from reference import play
from reference.arithmetic.intervals import Interval
from reference.arithmetic.reals import Real
from reference.arithmetic.rigorous import enclosed
from reference.cases import Case
from reference.errors import InputError


def simplest(total: Any) -> Fraction | Real:
    """As a fraction, if it is known to be one."""
    with suppress(InputError):
        return Real.of(total).exact()
    return Real.of(total)


def score_at(case: Case, numbers: Mapping[str, Real]) -> Real:
    """The total on the case's table, were these its parameters."""

    def enclose(bits: int) -> Interval:
        settings = case.settings.but(**{name: each.enclose(bits) for name, each in numbers.items()})
        for state in play.states(settings, days_of(case), bits):
            if any(weight.lower < 0 for weight in state.weights.enclose(bits).entries):
                return Interval.everything(bits)  # the run may not exist at this rate
        score: Interval = enclosed(state.score, bits)
        return score

    return Real(enclose)
