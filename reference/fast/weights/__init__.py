"""The weights of each form: in blocks of days, day by day, in pairs of doubles, and exactly."""

from typing import Any

from reference import forms
from reference.algorithm import EXPECTED_COST, MISTAKES, TOTAL_LOSS
from reference.fast.tracing import NoBoundError
from reference.fast.weights.falling import Falling
from reference.fast.weights.mixing import Mixing
from reference.fast.weights.product import Multiplying
from reference.fast.weights.weigher import Weigher
from reference.feedback import ADVICE, COSTS, FORECASTS

_FEEDBACK = {EXPECTED_COST: (COSTS, ADVICE), TOTAL_LOSS: (FORECASTS,), MISTAKES: (ADVICE,)}


def weigher_for(source: Any) -> Weigher:
    """Raises `NoBoundError` unless an error bound was derived for such an algorithm."""
    rule, form = source.settings, forms.form_of(source.settings)
    is_in_range = not source.losses or source.losses.suit_floats
    if not (is_in_range and rule.feedback in _FEEDBACK[rule.scored]):
        raise NoBoundError
    starts_even = not (rule.prior or rule.counts)
    match form:
        case forms.Majority() if rule.votes:
            return Multiplying(source, forms.Product(form.factors))
        case forms.Product(mixing=0) | forms.Restarting():
            return Multiplying(source, form)
        case forms.Product() if starts_even:
            return Mixing(source, form)
        case forms.OnTotals() if starts_even:
            return Falling(source, form)
    raise NoBoundError
