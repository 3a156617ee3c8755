"""The usual ways of being wrong, each as the truth that such code would follow."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from proofs.conformance.suite.patterns import random_table
from proofs.conformance.suite.plan import Plan
from proofs.conformance.suite.probes import LOGIC, RANGE, SAMPLING, case_of
from proofs.conformance.suite.rates import at_rate, exact_rate, is_lazy, rate_name
from proofs.conformance.suite.truth import UNDERFLOW_NATS, Imagined, Truth
from proofs.search.adversaries import stretches
from reference.algorithm import ALGORITHMS, MISTAKES, Algorithm, tuning
from reference.cases import Case
from reference.errors import InputError, UndecidedError
from reference.feedback import COSTS, FORECASTS

RATE_ERROR = Fraction(1, 10)


class Neighbour(NamedTuple):
    name: str  # stable
    text: str
    group: str  # which is incomplete until it is ruled out
    # None where it does just as the algorithm does. Raises `InputError` where it is not defined.
    truth: Callable[[Truth], Truth | None]


def neighbours(plan: Plan, *, is_sampled: bool) -> Iterator[Neighbour]:
    """`is_sampled`: draws are given beside other fields, so they have to stand on their own too."""
    yield Neighbour("no-learning", "no learning at all", LOGIC, _unlearned)
    if is_sampled:
        yield Neighbour("blind-draws", "draws that ignore the weights", SAMPLING, _unlearned)
    touchstone = _touchstone(plan)
    yield from (other for other in _other_rules(plan.template) if _differs(other, touchstone))
    yield from rates_off(plan, RATE_ERROR)
    if plan.allows_comebacks:
        text = "an expert who is dropped as soon as it is behind"
        yield Neighbour("dropped-expert", text, LOGIC, partial(_without_the_fallen, 0))
        # A rule that forgets, or slows down, may keep every expert within reach of a double.
        deepest, plain = touchstone.depths().max(), 0.9 * 100 * plan.unpinned().nats(1 / 2)
        nats = UNDERFLOW_NATS if deepest >= plain or plan.template.votes else None
        text = "an expert who never returns from far behind"
        yield Neighbour("lost-expert", text, RANGE, partial(_without_the_fallen, nats))


def rates_off(plan: Plan, error: Fraction) -> Iterator[Neighbour]:
    if name := rate_name(plan.template):
        yield from _numbers_off(name, error)


def _numbers_off(name: str, error: Fraction, *, is_rate: bool = True) -> Iterator[Neighbour]:
    label, subject = ("rate", "a rate") if is_rate else (name, name)
    for side, factor in (("high", 1 + error), ("low", 1 - error)):
        text = f"{subject} {float(100 * error):g}% too {side}"
        yield Neighbour(f"{label}-{side}", text, LOGIC, partial(_scaled, name, factor))


def _with(truth: Truth, settings: Algorithm) -> Truth:
    other = Truth(replace(truth.case, settings=settings), is_trial=True)
    other.run  # noqa: B018  refuses a case that the neighbour is not defined on
    return other


def _scaled(name: str, factor: Fraction, truth: Truth) -> Truth:
    settings = truth.case.settings
    if name == rate_name(settings):
        other = at_rate(settings, factor * exact_rate(settings))
    else:
        other = settings.but(**{name: factor * getattr(settings, name)})
    settings.parameters[name].read(name, getattr(other, name), settings.n)  # within its range
    return _with(truth, other)


def _unlearned(truth: Truth) -> Truth:
    return Imagined(truth, np.broadcast_to(truth.shares[0], truth.shares.shape))


def _without_the_fallen(nats: float | None, truth: Truth) -> Truth | None:
    """An expert who is more than so far behind is lost, for as long as the others have a share.

    None stands for half as far as any expert falls in the run.
    """
    depths = truth.depths()
    lost = np.logical_or.accumulate(depths > (depths.max() / 2 if nats is None else nats))
    if not (truth.shares * lost).any():
        return None
    kept = np.where(lost, 0, truth.shares)
    kept = np.where(kept.sum(axis=1, keepdims=True) > 1e-200, kept, truth.shares)
    return Imagined(truth, kept / kept.sum(axis=1, keepdims=True))


def _other_rules(settings: Algorithm) -> Iterator[Neighbour]:
    """For a vote, the other votes. For the rest, every rule that can be given the same costs."""
    if settings.votes:
        when = "on every day" if is_lazy(settings) else "only on mistakes"
        yield Neighbour("laziness", f"updating {when}", LOGIC, _with_other_laziness)
    for name, kind in ALGORITHMS.items():
        if kind.scored == MISTAKES if settings.votes else kind.feedback is COSTS:
            yield Neighbour(name, f"the rule of {name}", LOGIC, partial(_by_other_rule, kind))
    for name in settings.numbers():
        if name != rate_name(settings):
            yield from _numbers_off(name, RATE_ERROR, is_rate=False)


def _with_other_laziness(truth: Truth) -> Truth:
    settings = truth.case.settings
    return _with(truth, settings.but(lazy=not is_lazy(settings)))


def _by_other_rule(kind: type[Algorithm], truth: Truth) -> Truth:
    settings = truth.case.settings
    names = (kind.parameters.keys() & settings.parameters.keys()) - {"gains"}
    given = {name: getattr(settings, name) for name in names}
    other = Algorithm.of(kind, settings.n, **given, **tuning(kind, settings.n, truth.days, given))
    if settings.votes:
        return _with(truth, other)
    return Imagined(truth, Truth(Case(other, truth.costs)).shares)


def _touchstone(plan: Plan) -> Truth:
    """A run on which two rules part, unless they are one rule under two names."""
    n = len(plan.template.prior or range(2 if plan.n == 2 else 3))
    last = np.arange(n) == n - 1
    table = stretches((1, random_table(plan, "neighbours", 20, n)), (100, last), (100, ~last))
    if not plan.allows_comebacks:
        table[:, 0] = 0
    settings = plan.unpinned().settings(n, 1 / 2)
    if settings.feedback is FORECASTS:
        settings = settings.but(range=(Fraction(0), Fraction(1)))
    return Truth(case_of(settings, table, np.zeros(len(table)), "", 0))


def _differs(neighbour: Neighbour, truth: Truth) -> bool:
    try:
        other = neighbour.truth(truth)
        return other is not None and abs(other.shares - truth.shares).max() > 2 * truth.error
    except (InputError, UndecidedError):
        return False
