"""The usual ways of being wrong, each as the truth that such code would follow."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from proofs.conformance.suite.patterns import random_table
from proofs.conformance.suite.plan import Plan, at_rate
from proofs.conformance.suite.probes import LOGIC, RANGE, SAMPLING, case_of
from proofs.conformance.suite.truth import UNDERFLOW_NATS, Imagined, Truth
from reference.algorithm import ALGORITHMS, MISTAKES, Algorithm, ProductRule, tuning
from reference.cases import Case
from reference.errors import InputError
from reference.feedback import COSTS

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
    for name, text, rule in _other_rules(plan.template):
        if _differs(plan, rule):
            yield Neighbour(name, text, LOGIC, rule)
    yield from rates_off(plan, RATE_ERROR)
    if plan.allows_comebacks:
        for name, text, group, nats in (
            ("dropped-expert", "an expert who is dropped as soon as it is behind", LOGIC, 0),
            ("lost-expert", "an expert who never returns from far behind", RANGE, UNDERFLOW_NATS),
        ):
            yield Neighbour(name, text, group, partial(_without_the_fallen, nats))


def rates_off(plan: Plan, error: Fraction) -> Iterator[Neighbour]:
    if plan.template.algorithm != "halving":
        for side, factor in (("high", 1 + error), ("low", 1 - error)):
            text = f"a rate {float(100 * error):g}% too {side}"
            yield Neighbour(f"rate-{side}", text, LOGIC, partial(_at_scaled_rate, factor))


def _with(truth: Truth, settings: Algorithm) -> Truth:
    other = Truth(replace(truth.case, settings=settings), is_trial=True)
    other.run  # noqa: B018  refuses a case that the neighbour is not defined on
    return other


def _at_scaled_rate(factor: Fraction, truth: Truth) -> Truth:
    settings = truth.case.settings
    rate = settings.eta if settings.beta is None else 1 - settings.beta
    return _with(truth, at_rate(settings, factor * (rate or 0)))


def _unlearned(truth: Truth) -> Truth:
    return Imagined(truth, np.broadcast_to(truth.shares[0], truth.shares.shape))


def _without_the_fallen(nats: float, truth: Truth) -> Truth | None:
    """An expert who is more than so far behind is lost, for as long as the others have a share."""
    lost = np.logical_or.accumulate(truth.depths() > nats)
    if not (truth.shares * lost).any():
        return None
    kept = np.where(lost, 0, truth.shares)
    kept = np.where(kept.sum(axis=1, keepdims=True) > 1e-200, kept, truth.shares)
    return Imagined(truth, kept / kept.sum(axis=1, keepdims=True))


def _other_rules(settings: Algorithm) -> Iterator[tuple[str, str, Callable[[Truth], Truth]]]:
    """For a vote, the other votes. For the rest, the rules that are a plain product of factors."""
    if "lazy" in settings.parameters:
        when = "on every day" if settings.lazy else "only on mistakes"
        yield "laziness", f"updating {when}", _with_other_laziness
    for name, kind in ALGORITHMS.items():
        is_product = issubclass(kind, ProductRule) and kind.feedback is COSTS
        if kind.scored == MISTAKES if settings.votes else is_product:
            yield name, f"the rule of {name}", partial(_by_other_rule, kind)


def _with_other_laziness(truth: Truth) -> Truth:
    settings = truth.case.settings
    return _with(truth, settings.but(lazy=not settings.lazy))


def _by_other_rule(kind: type[Algorithm], truth: Truth) -> Truth:
    settings = truth.case.settings
    names = (kind.parameters.keys() & settings.parameters.keys()) - {"gains"}
    given = {name: getattr(settings, name) for name in names}
    other = Algorithm.of(kind, settings.n, **given, **tuning(kind, settings.n, truth.days, given))
    if settings.votes:
        return _with(truth, other)
    return Imagined(truth, Truth(Case(other, truth.costs)).shares)


def _differs(plan: Plan, rule: Callable[[Truth], Truth]) -> bool:
    """One algorithm can go by two names."""
    n = len(plan.template.prior or range(5))
    settings = plan.unpinned().settings(n, 1 / 2)
    table = random_table(plan, "neighbours", 30, n) * (np.arange(n) > 0)
    truth = Truth(case_of(settings, table, np.zeros(30), "", 0))
    try:
        return bool(abs(rule(truth).shares - truth.shares).max() > 2 * truth.error)
    except InputError:
        return False
