"""Blending forecasts.

When the experts name numbers, predict their weighted mean, and draw nobody. The loss is convex, so
the mean does at least as well as a draw, and Hedge's bound carries over. For the square loss it
does so much better that the regret does not grow with the days.
"""

from functools import partial
from typing import Any

from proofs.language import (
    And,
    Eq,
    Fact,
    Implies,
    Not,
    Proof,
    Term,
    exp,
    flag,
    lemma,
    ln,
    sequence,
    symbolic,
    where,
)
from proofs.language.definitions import define
from proofs.language.syntax import Notation
from proofs.lemmas import discounting, exponential, logarithm, pade, totals
from proofs.lemmas import potential as method
from proofs.lemmas.accounts import Account, stated_by
from proofs.lemmas.discounting import WeightedDay
from proofs.lemmas.playing import played
from proofs.lemmas.setting import (
    HALF,
    T,
    assume_an_expert,
    bound,
    eta,
    i,
    j,
    n,
    outcome,
    t,
    x,
    y,
    z,
)
from reference.algorithms.blend import BlendRule

SAMPLES = [{"forecast": [(1, HALF, 0), (HALF / 2, 1, 0), (1, HALF, HALF), (HALF, 1, 0), (0, 1, 1)]}]

HEADLINE = ("ewa.convex", "ewa.square")

absolute = flag("absolute")
forecast = sequence("forecast", 2, shown=Notation("f_{0}^{1:day}", "an expert's forecast on a day"))


def _coded_loss(name: str) -> Any:
    return BlendRule(n=n, eta=eta, loss=name).loss_of(x, symbolic)


loss = define(
    "ewa.loss",
    (x,),
    where(absolute, _coded_loss("absolute"), _coded_loss("square")),
    given=(absolute,),
    shown=Notation("ℓ({0})", "the loss of an error: its size if absolute, and else its square"),
)


class _EitherLoss(BlendRule):
    """So that one theorem speaks of both."""

    def loss_of(self, error: Any, math: Any) -> Any:
        return symbolic.entrywise(loss)(error)


run = played(_EitherLoss, values=forecast)
weight, lost, FACTS = run.weights, run.score, run.facts
today, forecasts = WeightedDay(weight, run.cost), WeightedDay(weight, forecast)
potential, blend = today.whole, forecasts.mean
error, own_loss = forecast(j, t) - outcome(t), loss(blend - outcome(t))


def assume_forecasts(proof: Proof) -> None:
    for value in (forecast(j, t), outcome(t)):
        proof.assume(value >= 0, value <= 1, for_all=(j, t))
    proof.example(forecast=0, outcome=0, eta=HALF)


@lemma("ewa.weights")
def weights(proof: Proof) -> Fact:
    """The weights and their sum are positive."""
    proof.assume(n >= 1)
    return proof.have(
        And(weight(j, t) > 0, potential > 0, today.kept > 0),
        "They start at 1, and take exponentials as factors.",
        discounting.positive(proof, run),
        method.positive.at(weight=weight, factor=today.factor),
        weight,
    )


def _slope(at: Term) -> Term:
    return where(absolute, where(at < 0, -1, 1), 2 * at)


@lemma("ewa.tangent")
def tangent(proof: Proof) -> Fact:
    """Either loss is convex: it lies above its tangent at any point x."""
    return proof.have(
        loss(y) >= loss(x) + _slope(x) * (y - x),
        "For the square, the difference is (y − x)². The size of y is at least y and −y.",
        loss,
    )


def _balanced(proof: Proof) -> Fact:
    return proof.have(
        And(potential > 0, Eq(forecasts.weighted_cost, blend * potential)),
        "The forecasts' distances from their mean cancel.",
        weights,
    )


@lemma("ewa.jensen")
def jensen(proof: Proof) -> Fact:
    """The loss of the mean forecast is at most the mean of the losses."""
    proof.assume(n >= 1)
    proof.defined(weights)
    own, slope = loss(z - outcome(t)), _slope(z - outcome(t))
    each = proof.have(
        weight(j, t) * loss(error) >= weight(j, t) * (own + slope * (forecast(j, t) - z)),
        "Take the tangent at the error of any forecast z, and multiply by the weight.",
        weights,
        tangent.at(x=z - outcome(t), y=error),
    )
    summed = proof.add_up(
        j,
        today.weighted_cost >= potential * own + slope * (forecasts.weighted_cost - z * potential),
        "Add up the experts.",
        each,
    )
    return proof.have(
        own_loss <= today.mean,
        "Take the blend for z, and divide by the potential.",
        summed.at(z=blend),
        _balanced(proof),
    )


@lemma("ewa.convex")
def convex(proof: Proof) -> Fact:
    """With either loss, the blend has Hedge's bound."""
    assume_forecasts(proof)
    goal = bound(proof, "ewa.convex", FACTS)
    alive = discounting.positive(proof, run)
    with proof.aside():
        proof.have(And(loss(error) >= 0, loss(error) <= 1), "An error's size is at most 1.", loss)

    def day() -> Fact:
        return proof.have(
            ln(run.potential(t + 1)) <= ln(potential) - eta * own_loss + eta**2 / 8,
            "The loss is convex, so the blend loses at most that mean.",
            discounting.hoeffding_day(proof, run, alive),
            jensen,
            run.expected,
        )

    return discounting.conclude(proof, run, goal, day, discounting.hoeffding_fall(run))


@lemma("ewa.totals")
def within(proof: Proof) -> Fact:
    """The blend loses between 0 and 1 a day, and with one expert it loses what that expert does."""
    assume_forecasts(proof)
    assume_an_expert(proof)
    mean = proof.have(
        And(blend >= 0, blend <= 1, Implies(Eq(n, 1), Eq(blend, forecast(i, t)))),
        "The blend is a mean of the forecasts.",
        weights,
        totals.between.at(x=0, y=1, **forecasts.sequences),
        totals.alone.at(**forecasts.sequences),
    )
    own, c = own_loss, FACTS.expert_score
    unit = proof.have(
        And(own >= 0, own <= 1, run.cost(i, t) >= 0, run.cost(i, t) <= 1),
        "An error's size is at most 1.",
        mean,
        loss,
    )
    return proof.induct(
        T,
        And(c >= 0, c <= T, lost(T) >= 0, lost(T) <= T, Implies(Eq(n, 1), Eq(lost(T), c))),
        "Add up the days.",
        mean.at(t=T),
        unit.at(t=T),
        lost,
    )


@lemma("ln.one_minus_pade")
def one_minus_pade(proof: Proof) -> Fact:
    """ln(1 − z) ≥ −z − z²/(2y), for any y up to 1 and up to 1 − z."""
    proof.assume(y >= 0, y <= 1, y <= 1 - z, z < 1)
    proof.example(y=1, z=0)
    curve = (3 - 2 * z) / ((1 - z) * (3 - z))
    estimate = proof.have(
        2 * (ln(1 - z) + z) >= -curve * z**2,
        "This is the rational bound at 1 − z.",
        pade.pade.at(x=1 - z),
    )
    flat = proof.have(
        y * curve <= 1, "The fraction is at most 1 where z ≤ 0, and else at most 1/(1 − z)."
    )
    return proof.have(2 * y * (ln(1 - z) + z) >= -(z**2), "Multiply by y.", estimate, flat)


@lemma("exp.bell")
def bell(proof: Proof) -> Fact:
    """For η ≤ ½, exp(−ηy²) is concave on [−1, 1]: it lies below its tangent at any point x."""
    proof.assume(eta > 0, eta <= HALF, x >= -1, x <= 1, y >= -1, y <= 1)
    proof.example(eta=HALF, x=0, y=1)
    drop, bend = 2 * eta * x * (y - x), eta * (y - x) ** 2
    product = proof.have(And(x * y <= 1, x**2 <= 1), "Both lie in [−1, 1].")
    small = proof.have(And(drop <= 1 - x**2, drop < 1), "And 2η ≤ 1.", product)
    squared = proof.have(drop**2 <= 2 * x**2 * bend, "Again 2η ≤ 1.")
    estimate = proof.have(
        ln(1 - drop) >= -drop - bend,
        "Estimate the logarithm, and divide by 2x². At x = 0 it is ln 1.",
        small,
        product,
        squared,
        one_minus_pade.at(z=drop, y=x**2),
        logarithm.one,
    )
    ratio = proof.have(
        exp(-drop - bend) <= 1 - drop,
        "Take exponentials.",
        small,
        estimate,
        exponential.monotone.at(x=-drop - bend, y=ln(1 - drop)),
        exponential.of_logarithm.at(x=1 - drop),
    )
    return proof.have(
        exp(-eta * y**2) <= exp(-eta * x**2) * (1 - drop),
        "That exponent is the difference of −ηy² and −ηx².",
        ratio,
        exponential.inverse.at(x=-eta * x**2),
        exponential.of_sum.at(x=-eta * x**2, y=-drop - bend),
    )


@lemma("ewa.square_day")
def square_day(proof: Proof) -> Fact:
    """With the square loss and η ≤ ½, ln Φ falls by at least η times the blend's own loss."""
    assume_forecasts(proof)
    proof.assume(Not(absolute), n >= 1, eta > 0, eta <= HALF)
    proof.defined(weights)
    off = z - outcome(t)
    own, slope, in_range = exp(-eta * loss(off)), 2 * eta * off, And(z >= 0, z <= 1)
    tangent = proof.have(
        Implies(in_range, today.factor(j, t) <= own * (1 - slope * (forecast(j, t) - z))),
        "Take the tangent at the error of any forecast z.",
        bell.at(x=off, y=error),
        loss,
    )
    line = own * (potential - slope * (forecasts.weighted_cost - z * potential))
    summed = proof.add_up(
        j, Implies(in_range, today.kept <= line), "Weigh the experts, and add up.", tangent, weights
    )
    blended = exp(-eta * own_loss)
    below = proof.have(
        today.kept <= potential * blended,
        "Take the blend for z.",
        summed.at(z=blend),
        _balanced(proof),
        weights,
        totals.between.at(x=0, y=1, **forecasts.sequences),
    )
    return proof.have(
        ln(today.kept) <= ln(potential) - eta * own_loss,
        "Take logarithms.",
        below,
        weights,
        exponential.inverse.at(x=-eta * own_loss),
        logarithm.monotone.at(x=today.kept, y=potential * blended),
        logarithm.product.at(x=potential, y=blended),
    )


@lemma("ewa.square")
def square(proof: Proof) -> Fact:
    """With the square loss and η ≤ ½, the regret is at most ln n / η, however many days go by."""
    assume_forecasts(proof)
    proof.assume(Not(absolute))
    goal = bound(proof, "ewa.square", FACTS)
    day = partial(
        proof.have,
        ln(run.potential(t + 1)) <= ln(potential) - eta * own_loss,
        "exp(−η·loss) is concave in the forecast, so no term is left over for the day.",
        discounting.positive(proof, run),
        square_day,
    )
    return discounting.conclude(proof, run, goal, day, lambda days: eta * lost(days))


def _accounts(settings: BlendRule) -> list[Account]:
    def assume(proof: Proof) -> None:
        assume_forecasts(proof)
        proof.assume(absolute if settings.loss == "absolute" else Not(absolute))

    return [Account(FACTS, stated_by(within), assume, daily=(jensen, square_day))]


ACCOUNTS = {BlendRule: _accounts}
