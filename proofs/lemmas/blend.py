"""Blending forecasts.

When the experts name numbers, predict their weighted mean, and draw nobody. The loss is convex, so
the mean does at least as well as a draw, and Hedge's bound carries over. For the square loss it
does so much better that the regret does not grow with the days.
"""

from typing import Any

from proofs.language import And, Eq, Fact, Implies, Not, Proof, Term, exp, lemma, ln, symbolic
from proofs.language.definitions import define
from proofs.language.syntax import Notation, flag, sequence, where
from proofs.lemmas import discounting, exponential, logarithm, pade, setting, totals
from proofs.lemmas.accounts import Account, stated_by
from proofs.lemmas.discounting import tell_positive
from proofs.lemmas.playing import played
from proofs.lemmas.setting import HALF, T, bound, eta, i, j, n, outcome, t, x, y, z
from reference.algorithms.blend import BlendRule

HEADLINE = ("ewa.convex", "ewa.square")
SAMPLES = [{"forecast": [(1, HALF, 0), (HALF / 2, 1, 0), (1, HALF, HALF), (0, 1, 1)]}]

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
potential, blend = run.potential(t), setting.mean(weight, forecast)
factor, forecasts = discounting.factors(run.cost), {"weight": weight, "cost": forecast}
error, own_loss = forecast(j, t) - outcome(t), loss(blend - outcome(t))


def assume_forecasts(proof: Proof) -> None:
    for value in (forecast(j, t), outcome(t)):
        proof.assume(value >= 0, value <= 1, for_all=(j, t))
    proof.example(forecast=0, outcome=0, eta=HALF, n=2, absolute=Eq(0, 1))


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


@lemma("ewa.jensen")
def jensen(proof: Proof) -> Fact:
    """The loss of the mean forecast is at most the mean of the losses."""
    proof.assume(n >= 1)
    proof.example(n=2)
    alive, slope = tell_positive(proof, run), _slope(blend - outcome(t))
    each = proof.have(
        loss(error) >= own_loss + slope * (forecast(j, t) - blend),
        "Take the tangent at the blend's error.",
        tangent.at(x=blend - outcome(t), y=error),
    )
    return proof.have(
        own_loss <= setting.mean(weight, run.cost),
        "Take the mean under the weights. The forecasts' distances from the blend cancel.",
        each,
        totals.line.at(**forecasts, b=run.cost, z=-1, x=slope * blend - own_loss, y=-slope),
        alive,
    )


@lemma("ewa.convex")
def convex(proof: Proof) -> Fact:
    """With either loss, the blend has Hedge's bound."""
    assume_forecasts(proof)
    goal = bound(proof, "ewa.convex", FACTS)
    day = proof.have(
        ln(run.potential(t + 1)) <= ln(potential) - eta * own_loss + eta**2 / 8,
        "The loss is convex, so the blend loses at most that mean.",
        discounting.tell_hoeffding(proof, run, tell_positive(proof, run), loss),
        jensen,
        run.expected,
    )
    return discounting.conclude(proof, run, goal, day, discounting.hoeffding_fall(run))


@lemma("ewa.totals")
def within(proof: Proof) -> Fact:
    """The blend loses between 0 and 1 a day, and with one expert it loses what that expert does."""
    assume_forecasts(proof)
    setting.assume_an_expert(proof)
    alive = tell_positive(proof, run)
    own, c = run.cost(i, t), FACTS.expert_score
    unit = proof.have(
        And(own_loss >= 0, own_loss <= 1, own >= 0, own <= 1, Implies(Eq(n, 1), Eq(own_loss, own))),
        "The blend is a mean of the forecasts, so no error's size is above 1.",
        totals.between.at(x=0, y=1, **forecasts),
        totals.alone.at(**forecasts),
        alive,
        loss,
    )
    goal = And(c >= 0, c <= T, lost(T) >= 0, lost(T) <= T, Implies(Eq(n, 1), Eq(lost(T), c)))
    return proof.induct(T, goal, "Add up the days.", unit.at(t=T), lost)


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
    alive, off = tell_positive(proof, run), blend - outcome(t)
    kept, share, slope = setting.weighted(weight, factor), exp(-eta * own_loss), 2 * eta * off
    each = proof.have(
        factor(j, t) <= share * (1 - slope * (forecast(j, t) - blend)),
        "Take the tangent at the blend's error, which lies in [−1, 1] too.",
        totals.between.at(x=0, y=1, **forecasts),
        bell.at(x=off, y=error),
        loss,
    )
    below = proof.have(
        kept <= potential * share,
        "Take the mean under the weights. The forecasts' distances from the blend cancel.",
        each,
        totals.line.at(**forecasts, b=factor, z=1, x=share * (1 + slope * blend), y=-share * slope),
    )
    return proof.have(
        ln(kept) <= ln(potential) - eta * own_loss,
        "Take logarithms.",
        below,
        alive,
        exponential.inverse.at(x=-eta * own_loss),
        logarithm.scaled.at(z=kept, y=potential, x=share),
    )


@lemma("ewa.square")
def square(proof: Proof) -> Fact:
    """With the square loss and η ≤ ½, the regret is at most ln n / η, however many days go by."""
    assume_forecasts(proof)
    proof.assume(Not(absolute))
    goal = bound(proof, "ewa.square", FACTS)
    day = proof.have(
        ln(run.potential(t + 1)) <= ln(potential) - eta * own_loss,
        "exp(−η·loss) is concave in the forecast, so no term is left over for the day.",
        tell_positive(proof, run),
        square_day,
    )
    return discounting.conclude(proof, run, goal, day, lambda days: eta * lost(days))


def _accounts(settings: BlendRule) -> list[Account]:
    def assume(proof: Proof) -> None:
        assume_forecasts(proof)
        proof.assume(absolute if settings.loss == "absolute" else Not(absolute))

    return [Account(FACTS, stated_by(within), assume, daily=(jensen, square_day))]


ACCOUNTS = {BlendRule: _accounts}
