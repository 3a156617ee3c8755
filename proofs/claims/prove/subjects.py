"""The algorithm of a claim as the library states it: its terms, its hypotheses and its theorems.

Each function here opens a proof about one of the library's runs, with any expert i for the best
one. It assumes only what the user's settings make true.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from proofs import library
from proofs.claims.prove.totals import (
    expert_squares,
    largest_square,
    plain_totals,
    unrounded_bound,
)
from proofs.claims.question import Question
from proofs.kernel import rules
from proofs.kernel.terms import substitute
from proofs.language import And, Eq, Fact, Not, Or, Proof, Term, syntax, term
from proofs.lemmas import gains, hedge, mwu, periods, prior, setting, voting
from proofs.lemmas.linear import LinearArgument
from proofs.lemmas.randomized import RandomizedRun
from proofs.lemmas.setting import T, beta, errs, eta, i, j, n, t
from reference import bounds
from reference.algorithms.doubling import DoublingRule
from reference.algorithms.halving import HalvingRule
from reference.algorithms.hedge import HedgeRule
from reference.algorithms.linear import LinearRule, tuned_rate
from reference.algorithms.majority import BETA_RULES, MajorityRule
from reference.algorithms.randomized import RandomizedRule
from reference.arithmetic.numbers import rational
from reference.bounds import Facts

Theorems: TypeAlias = dict[str, list[Fact]]  # each, then the steps that tie it to the totals

_MOST_SHARES = 16  # of a prior that are listed one by one


class Subject(NamedTuple):
    values: dict[str, Any]  # a term for each name of a claim
    totals: list[Fact]
    theorems: Theorems


Opening: TypeAlias = Callable[[Question, Proof], Subject]


def approaches(question: Question) -> list[list[Opening]]:
    """Ways to prove the claim. Each is a list of cases that together cover it."""
    model = question.model
    if question.has_sequence:
        return []
    if type(model) in (MajorityRule, HalvingRule):
        return [[_vote]]
    if type(model) is DoublingRule:
        return [[_doubling, _doubling_alone]]
    if model.prior and type(model) is LinearRule:
        return [[_prior]]
    # With gains the reference plays the rule on their negatives, so a proof about costs covers it.
    openings: dict[type, Opening] = {RandomizedRule: _rwm, LinearRule: _mwu, HedgeRule: _hedge}
    plain = openings.get(type(model))
    if plain is None or model.prior or question.has_sequence:
        return []
    return [[_gains], [plain]] if model.gains and plain is _mwu else [[plain]]


def _cite(names: Sequence[str], *steps: Fact) -> Theorems:
    return {name: [library.lemmas()[name].at(), *steps] for name in names}


def _assume_rate(question: Question, proof: Proof) -> Term | None:
    if "eta" in question.free:
        return eta
    if "eta" in question.options:
        proof.assume(Eq(eta, rate := rational(question.options["eta"])))
        return term(rate)
    return None


def _vote(question: Question, proof: Proof) -> Subject:
    model, rule = question.model, question.options.get("rule", "subtract")
    voting.assume_votes(proof)
    setting.assume_an_expert(proof)
    proof.assume(voting.lazy if model.lazy else Not(voting.lazy))
    rate, factor = _assume_rate(question, proof), term(model.beta)
    if question.free:
        factor = beta if rate is None else BETA_RULES[rule](rate)
    mistakes, best = Term(substitute(voting.M.node, {beta.node: factor.node})), voting.m
    count = partial(voting.count.at, beta=factor)
    totals = [
        proof.induct(T, mistakes <= T, "A day adds at most one.", count(t=0), count(t=T)),
        proof.induct(T, best <= T, "A day adds at most one.", errs),
    ]
    if model.beta == 0:
        proof.assume(Eq(best, 0))
    values = question.values(n, T, mistakes, best, eta=rate, beta=factor)
    return Subject(values, totals, _vote_theorems(question, factor))


def _vote_theorems(question: Question, factor: Term) -> Theorems:
    """Those that the notes state for this very rule come first."""

    def cite(name: str, **values: Term) -> Theorems:
        return {name: [library.lemmas()[name].at(beta=factor, **values)]}

    if question.model.beta == 0:
        return cite("halving.mistakes")
    divides = question.options.get("rule") == "divide"
    half = {} if question.free else cite("wm.half.mistakes")
    subtracting = cite("wm.eta.mistakes", eta=1 - factor)
    dividing = cite("wm.divide.mistakes", eta=1 / factor - 1)
    general = cite("wm.lazy" if question.model.lazy else "wm.mistakes")
    return (dividing if divides else {}) | half | subtracting | dividing | general


def _assume_costs(question: Question, proof: Proof, facts: Facts) -> None:
    """The claim's own range, and from it each range that the library's theorems assume."""
    low, high = question.cost_range
    setting.assume_an_expert(proof)
    proof.assume(facts.lowest_cost >= low, facts.highest_cost <= high, for_all=(j, t))
    for _, condition in bounds.signed_costs(facts, syntax):
        proof.have(condition, "These costs are among the signed ones.")


def _subject(
    question: Question, run: RandomizedRun, totals: list[Fact], theorems: Theorems, **more: Any
) -> Subject:
    values = question.values(n, T, run.facts.score, run.facts.expert_score, eta=eta, **more)
    return Subject(values, totals, theorems)


def _linear(
    question: Question, proof: Proof, argument: LinearArgument, *more: Callable[[Proof], Fact]
) -> list[Fact]:
    """Opens the proof, and gives the totals and then `more`, each on condition that 0 ≤ η < 1."""
    run, advised, inner = argument.run, question.model.takes_advice, Proof(proof.checker)
    _assume_rate(question, proof)
    if advised:
        setting.assume_labels(proof)
        setting.assume_an_expert(proof)
    else:
        _assume_costs(question, proof, run.facts)
    for hypothesis in proof.hypotheses:
        inner.assume(hypothesis.formula, for_all=[*map(Term, hypothesis.for_all)])
    inner.assume(eta >= 0, eta < 1)
    if not advised:
        _assume_costs(question, inner, run.facts)
        inner.have(1 - eta * run.cost(j, t) > 0, "The rate is below 1.")
    positive, spelled = argument.positive.at(T=t), [errs] if advised else []
    facts = plain_totals(inner, run, question.cost_range, positive, argument.payment, spelled)
    facts += [step(inner) for step in more]
    rates = [each for each in inner.hypotheses if each not in proof.hypotheses]
    theorems = [rules.discharge(inner.theorem(fact), rates) for fact in facts]
    return [Fact(replace(inner.steps[-1], theorem=theorem)) for theorem in theorems]


def _mwu(question: Question, proof: Proof) -> Subject:
    costs = question.cost_range
    more = [lambda inner: unrounded_bound(inner, mwu.argument, mwu.initial)] * (costs == (0, 1))
    totals = _linear(question, proof, mwu.argument, *more)
    is_tuned = any({"eta", "T"} <= given.names for given in question.givens)
    theorems = _cite(["mwu.tuned", "mwu.tuned_rational"] if is_tuned else [])
    theorems |= _cite(["mwu.unit_costs" if costs == (0, 1) else "mwu.signed_costs"])
    theorems |= _cite(["mwu.second_order", "mwu.sharp"], expert_squares(proof, mwu.run, costs))
    if costs == (0, 1):
        theorems[mwu.argument.ceiling.name] = [totals.pop()]
    return _subject(question, mwu.run, totals, theorems)


def _rwm(question: Question, proof: Proof) -> Subject:
    argument, initial = mwu.following_argument, mwu.following_initial
    *totals, unrounded = _linear(
        question, proof, argument, lambda inner: unrounded_bound(inner, argument, initial, errs)
    )
    theorems = _cite(["rwm.mistakes"]) | {argument.ceiling.name: [unrounded]}
    return _subject(question, argument.run, totals, theorems)


def _gains(question: Question, proof: Proof) -> Subject:
    totals, facts = _linear(question, proof, gains.argument), gains.FACTS
    most = largest_square(question.cost_range, facts.expert_score, T)
    tied = And(Eq(facts.expert_gain, -facts.expert_score), facts.magnitudes <= most)
    theorems = _cite(["mwu.gains"], proof.induct(T, tied, "A cost is minus the gain."))
    return _subject(question, gains.run, totals, theorems)


def _prior(question: Question, proof: Proof) -> Subject:
    shares, own = sorted(set(question.model.prior or ())), prior.prior(i)
    prior.assume_distribution(proof)
    totals = _linear(question, proof, prior.argument)
    theorems = _cite(["mwu.prior"], expert_squares(proof, prior.run, question.cost_range))
    proof.assume(Eq(n, question.model.n), own >= shares[0], own <= shares[-1])
    if len(shares) <= _MOST_SHARES:
        proof.assume(Or(*(Eq(own, share) for share in shares)))
    return _subject(question, prior.run, totals, theorems, p=own)


def _hedge(question: Question, proof: Proof) -> Subject:
    _assume_rate(question, proof)
    _assume_costs(question, proof, hedge.FACTS)
    names = ["hedge.hoeffding", "hedge.small_loss"] if question.cost_range == (0, 1) else []
    values = question.values(n, T, hedge.C, hedge.c, eta=eta)
    return Subject(values, [], _cite([*names, "hedge.regret", "hedge.signed"]))


def _doubling(question: Question, proof: Proof) -> Subject:
    """The case n ≥ 2."""
    _assume_costs(question, proof, periods.FACTS)
    periods.assume_rates(proof)
    positive, payment = periods.positive.at(T=t), periods.run.pays(proof)
    totals = plain_totals(proof, periods.run, question.cost_range, positive, payment)
    return _subject(question, periods.run, totals, _cite(["mwu.doubling"]))


def _doubling_alone(question: Question, proof: Proof) -> Subject:
    """The case n = 1, in which every period has the same rate."""
    _assume_costs(question, proof, periods.FACTS)
    proof.assume(Eq(n, 1))
    proof.assume(Eq(periods.rate(periods.L), tuned_rate(1, 1)), for_all=(periods.L,))
    weight, update = periods.run.weight, periods.update.at(t=T)
    first = proof.have(weight(j, 0) > 0, "It starts at 1.", weight)
    positive = proof.induct(T, weight(j, T) > 0, "Its factors are positive.", first, update)
    payment = periods.run.pays(proof)
    totals = plain_totals(proof, periods.run, question.cost_range, positive.at(T=t), payment)
    return _subject(question, periods.run, totals, {})
