"""An algorithm from outside gets the fast path of its form, and no other algorithm does."""

import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from reference import fast
from reference.algorithm import ALGORITHMS, Algorithm, ProductRule, State, expected_cost
from reference.algorithms.anytime import AnytimeRule
from reference.algorithms.blend import BlendRule
from reference.algorithms.doubling import DoublingRule
from reference.algorithms.hedge import HedgeRule
from reference.algorithms.majority import MajorityRule
from reference.algorithms.share import ShareRule, shared
from reference.fast import paths
from reference.feedback import ADVICE, COSTS
from reference.forms import Product
from reference.parameters import Prior, Rate
from reference.runs import Run
from tests.reference.agreement import assert_agrees
from tests.reference.test_fast_daily import assert_plays_alike

pytestmark = pytest.mark.filterwarnings("error")


class Smoothed(Algorithm):
    """Linear factors on advice, and then a tenth is spread evenly."""

    name, feedback = "smoothed", ADVICE
    eta: Rate

    def factors(self, costs, math):
        return 1 - costs * self.eta

    def day(self, state, today, math):
        costs = self.costs(today, math)
        kept = state.weights * self.factors(costs, math)
        paid = state.score + expected_cost(state.weights, costs)
        return State(kept * Fraction(9, 10) + kept.total() / (10 * self.n), paid)

    def fast_form(self):
        return Product(self.factors, mixing=Fraction(1, 10))


class SharedBlend(BlendRule):
    def day(self, state, today, math):
        weights, lost = super().day(state, today, math)
        return State(shared(weights, Fraction(1, 50), self.n), lost)

    def fast_form(self):
        return Product(self.factors, mixing=Fraction(1, 50))


def changed(kind, **members):
    return type(f"{kind.__name__}_{'_'.join(members)}", (kind,), members)


def with_prior(kind):
    return changed(
        kind,
        prior=(Fraction(1, 6), Fraction(1, 3), Fraction(1, 2)),
        __annotations__={"prior": Prior},
    )


def twice(kind):
    def day(self, state, today, math):
        return kind.day(self, kind.day(self, state, today, math), today, math)

    return changed(kind, day=day)


def halved(self, today, math):
    return self.feedback.costs(self, today, math) / 2


SERVED = [
    Smoothed,
    SharedBlend,
    changed(AnytimeRule, rate=lambda self, day, math: math.sqrt(3 * self.eta / (2 * day + 5))),
    changed(AnytimeRule, rate=lambda self, day, math: 7 * self.eta / (day + 1)),
    changed(ShareRule, factors=lambda self, costs, math: 1 - self.eta * costs),
    changed(BlendRule, factors=lambda self, costs, math: math.exp(-3 * costs)),
    changed(MajorityRule, factors=lambda self, costs, math: 1 - costs / 3),
    changed(HedgeRule, why_no_weight=lambda self: "gone"),
]
KINDS = [HedgeRule, AnytimeRule, ShareRule, BlendRule, DoublingRule, MajorityRule, Smoothed]
REPLAYED = [
    *map(twice, KINDS),
    *(changed(kind, costs=halved) for kind in KINDS),
    *map(with_prior, [AnytimeRule, ShareRule, MajorityRule]),
    changed(twice(ShareRule), fast_form=ShareRule.fast_form),
    changed(Smoothed, fast_form=lambda self: Product(self.factors)),
    changed(HedgeRule, start=lambda self, weights, math: State(weights, 1)),
    changed(HedgeRule, factors=lambda self, costs, math: 1 / (2 + costs)),
    changed(AnytimeRule, rate=lambda self, day, math: self.eta / math.ln(day + 1)),
    changed(AnytimeRule, rate=lambda self, day, math: self.eta * math.sqrt(day)),
    changed(DoublingRule, rate=lambda self, length, math: 1 / math.sqrt(4 * length)),
    changed(DoublingRule, feedback=ADVICE),
    changed(BlendRule, loss_of=lambda self, error, math: error * error / 2),
    changed(BlendRule, factors=lambda self, costs, math: 1 - costs / 2),
    changed(MajorityRule, predict=lambda self, state, values, math: 1),
    changed(ProductRule, feedback=COSTS, factors=lambda self, costs, math: 1 - costs * costs),
]


def game_of(kind):
    values = {"eta": Fraction(1, 2), "alpha": Fraction(1, 9), "doubling": True}
    rule = kind(n=3, **{name: values[name] for name in kind.required()})
    table = np.random.default_rng(4).random((12, 4)).round(0 if rule.takes_advice else 17)
    return rule, table[:, 1:].tolist(), table[:, 0].tolist() if rule.feedback.has_outcomes else None


@pytest.mark.parametrize("kind", SERVED, ids=lambda kind: kind.__name__)
@pytest.mark.parametrize("drift", [paths.PROBABILITY_DRIFT, 2e-15])
def test_a_form_is_served_whoever_declares_it(monkeypatch, kind, drift):
    monkeypatch.setattr(paths, "PROBABILITY_DRIFT", drift)
    assert not Run(*game_of(kind)).is_replayed
    assert_agrees(*game_of(kind))
    assert_plays_alike(*game_of(kind))


@pytest.mark.parametrize("kind", REPLAYED, ids=lambda kind: kind.__name__)
def test_a_day_that_departs_from_its_form_is_replayed(kind):
    assert Run(*game_of(kind)).is_replayed
    assert_plays_alike(*game_of(kind))


def test_the_fast_path_names_no_algorithm():
    kinds = [each for kind in ALGORITHMS.values() for each in (kind, *kind.variants)]
    names = "|".join([r"reference\.algorithms", *(kind.__name__ for kind in kinds)])
    sources = [path.read_text("utf-8") for path in Path(fast.__file__).parent.rglob("*.py")]
    assert sources and not any(re.search(names, source) for source in sources)
