"""What the library knows of each algorithm besides its bounds, for `mwu claim` and `mwu attack`.

An account belongs to one class and to no subclass of it, since the day may differ.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from proofs.language import And, Eq, Fact, Lemma, Not, Or, Proof
from proofs.language.facts import Citation
from proofs.lemmas import (
    anytime,
    blend,
    determinism,
    discounting,
    halving,
    hedge,
    majority,
    mwu,
    periods,
    prior,
    randomized,
    share,
    totals,
    voting,
)
from proofs.lemmas.discounting import WeightedDay
from proofs.lemmas.playing import Played
from proofs.lemmas.setting import assume_labels, errs, i, j, n, t
from reference.algorithm import Algorithm
from reference.algorithms.anytime import AnytimeRule
from reference.algorithms.blend import BlendRule
from reference.algorithms.doubling import DoublingRule
from reference.algorithms.halving import HalvingRule
from reference.algorithms.hedge import HedgeRule
from reference.algorithms.linear import LinearRule, tuned_rate
from reference.algorithms.majority import MajorityRule
from reference.algorithms.randomized import RandomizedRule
from reference.algorithms.share import ShareRule
from reference.bounds import Facts

_MOST_SHARES = 16  # of a prior that are listed one by one

# From the range of the costs, and the steps that put the parameters within their own ranges.
Totals: TypeAlias = Callable[[Proof, tuple[int, int], Sequence[Fact]], list[Fact]]


class Account(NamedTuple):
    facts: Facts
    assume: Callable[[Proof], None]  # what the settings make true, but for numbers and costs
    totals: Totals  # what the run's totals are known to lie between
    sharper: tuple[Lemma, ...] = ()  # bounds that the algorithm does not list
    daily: tuple[Lemma, ...] = ()  # the statements behind its bounds that a run can be held to


def _nothing(proof: Proof) -> None:
    """The costs are all that there is to assume."""


def _fixed(lemma: Lemma) -> Totals:
    return lambda *_: [lemma.at()]


def _drawn(run: Played, positive: Callable[..., Any], *spelled: Citation) -> Totals:
    """For a run that pays the mean cost. `positive` takes the steps to its positive weights."""

    def within(proof: Proof, costs: tuple[int, int], known: Sequence[Fact]) -> list[Fact]:
        paid, (low, high), today = run.score, costs, WeightedDay(run.weights, run.cost)
        positive(proof, *known, *spelled)
        proof.have(And(run.cost(j, t) >= low, run.cost(j, t) <= high), "By its range.", *spelled)
        proof.have(Eq(paid(t + 1), paid(t) + today.mean), "By the code.", paid, *spelled)
        return [
            proof.have(Eq(paid(0), 0), "Nothing is paid at first.", paid),
            totals.expert.at(cost=run.cost, x=low, y=high),
            totals.drawn.at(paid=paid, x=low, y=high, **today.sequences),
        ]

    return within


def _by(run: Played, *cited: Citation) -> Totals:
    """Where these show that every weight is positive."""
    reason = "Every weight is positive."
    return _drawn(run, lambda proof, *by: proof.have(run.weights(j, t) > 0, reason, *by, *cited))


def _linear(run: Played, *spelled: Citation) -> Totals:
    return _drawn(run, lambda proof, *by: mwu.positive(proof, run, *by), *spelled)


def _discounted(run: Played) -> Totals:
    return _drawn(run, lambda proof, *_: discounting.positive(proof, run))


def _vote(settings: Any) -> list[Account]:
    def assume(proof: Proof) -> None:
        voting.assume_votes(proof)
        proof.assume(voting.lazy if settings.lazy else Not(voting.lazy))

    sharper = () if settings.beta else (halving.mistakes,)  # wm at β = 0 is halving
    drops = (halving.drop, majority.drop, majority.half_drop, majority.eta_drop)
    daily = (voting.initial, *drops, majority.divide_drop, majority.sandwich)
    return [
        Account(
            voting.FACTS, assume, _fixed(totals.votes), sharper, (*daily, determinism.alternating)
        )
    ]


def _assume_prior(settings: Algorithm, proof: Proof) -> None:
    shares, own = sorted(set(settings.prior)), prior.prior(i)
    prior.assume_distribution(proof)
    proof.assume(Eq(n, settings.n), own >= shares[0], own <= shares[-1])
    if len(shares) <= _MOST_SHARES:
        proof.assume(Or(*(Eq(own, each) for each in shares)))


def _mwu(settings: Algorithm) -> list[Account]:
    if settings.prior:
        return [Account(prior.FACTS, partial(_assume_prior, settings), _linear(prior.run))]
    return [
        Account(
            mwu.FACTS, _nothing, _linear(mwu.run), (mwu.sharp, totals.mwu_unrounded), (mwu.one_day,)
        )
    ]


def _rwm(settings: Algorithm) -> list[Account]:
    within = _linear(randomized.run, errs, randomized.day, randomized.run.expected)
    return [
        Account(
            randomized.FACTS, assume_labels, within, (totals.rwm_unrounded,), (randomized.one_day,)
        )
    ]


def _doubling(settings: Algorithm) -> list[Account]:
    """For n ≥ 2, and for n = 1, at which every period has the same rate."""

    def assume_one(proof: Proof) -> None:
        proof.assume(Eq(n, 1))
        proof.assume(Eq(periods.rate(periods.L), tuned_rate(1, 1)), for_all=periods.L)

    def positive(proof: Proof, *_: Citation) -> Fact:
        return proof.induct(t, periods.weight(j, t) > 0, "By its factors.", periods.weight)

    return [
        Account(periods.FACTS, periods.assume_rates, _by(periods.run, periods.positive.at(T=t))),
        Account(periods.FACTS, assume_one, _drawn(periods.run, positive)),
    ]


def _hedge(settings: Algorithm) -> list[Account]:
    if not settings.prior:
        within = _discounted(hedge.run)
        return [
            Account(hedge.FACTS, _nothing, within, (hedge.spread, hedge.gains), (hedge.one_day,))
        ]
    run, facts = hedge.informed, hedge.informed.facts.but(prior=prior.prior(i))
    within = _discounted(run)
    return [Account(facts, partial(_assume_prior, settings), within)]


def _anytime(settings: Algorithm) -> list[Account]:
    return [
        Account(anytime.FACTS, _nothing, _by(anytime.run, anytime.positive), (), (anytime.payment,))
    ]


def _share(settings: Algorithm) -> list[Account]:
    def assume(proof: Proof) -> None:
        proof.assume(share.followed(t) < n, for_all=t)

    within = _by(share.run, share.positive)
    return [Account(share.FACTS, assume, within, (share.regret,), (share.one_day, share.carried))]


def _blend(settings: Any) -> list[Account]:
    def assume(proof: Proof) -> None:
        blend.assume_forecasts(proof)
        proof.assume(blend.absolute if settings.loss == "absolute" else Not(blend.absolute))

    return [
        Account(blend.FACTS, assume, _fixed(blend.within), (), (blend.jensen, blend.square_day))
    ]


_ACCOUNTS: dict[type[Algorithm], Callable[[Any], list[Account]]] = {
    HalvingRule: _vote,
    MajorityRule: _vote,
    RandomizedRule: _rwm,
    LinearRule: _mwu,
    DoublingRule: _doubling,
    HedgeRule: _hedge,
    AnytimeRule: _anytime,
    ShareRule: _share,
    BlendRule: _blend,
}


def accounts_of(settings: Algorithm) -> list[Account]:
    """Cases that together cover these settings; none, if the library does not speak of them.

    With gains an algorithm plays their negatives as costs, so the account of costs covers it.
    """
    return _ACCOUNTS[type(settings)](settings) if type(settings) in _ACCOUNTS else []
