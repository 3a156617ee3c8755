"""Fixed share.

When the best expert changes, Hedge is slow to forgive the new one's past. So share out a small
part α of the total weight each day. The potential is as it was, and no weight falls far behind.
The algorithm then keeps up with any sequence of experts that seldom switches. Along that sequence,
staying with an expert keeps 1 − α of its weight, and a switch carries over α/n of it.
"""

from proofs.language import And, Eq, Fact, Implies, Ne, Proof, Sum, Term, lemma, ln, syntax
from proofs.language.definitions import define, recursive
from proofs.language.syntax import Notation, real, sequence, where
from proofs.lemmas import discounting, exponential, logarithm, setting, sums
from proofs.lemmas import potential as method
from proofs.lemmas.accounts import Account, drawn
from proofs.lemmas.discounting import factor
from proofs.lemmas.playing import played
from proofs.lemmas.setting import HALF, T, assume_all, cost, eta, i, j, k, n, t
from reference import bounds
from reference.algorithms.share import ShareRule, proper_share, stay_price, switch_price

HEADLINE = ("share.tracking",)
SAMPLES = [{"followed": [0, 0, 2, 1, 0]}]

alpha = real("alpha")
run = played("share")
weight, paid = run.weights, run.score
potential, kept = run.potential, setting.weighted(weight, factor)

followed = sequence(
    "followed", whole=True, shown=Notation("u^{0:day}", "the sequence's expert on a day")
)
before = recursive(
    "share.before",
    (t,),
    followed(0),
    lambda _: followed(t),
    whole=True,
    shown=Notation("b^{0:day}", "the sequence's expert of the day before, or on day one its own"),
)
switched = define(
    "share.switched",
    (t,),
    where(Ne(followed(t), before(t)), 1, 0),
    shown=Notation("δ^{0:day}", "1 if the sequence takes another expert on that day, else 0"),
)


def _kept(expert: Term, days: Term = t) -> Term:
    return syntax.term(weight(expert, days) * factor(expert, days))


def switches(days: Term) -> Term:
    return Sum(switched(t), t, days)


def sequence_cost(days: Term) -> Term:
    return Sum(cost(followed(t), t), t, days)


FACTS = run.facts.but(switches=switches(T), sequence_score=sequence_cost(T))
_SWITCH, _STAY = switch_price(FACTS, syntax), stay_price(FACTS, syntax)


_FLOOR = ln(potential(T)) >= -(
    eta * sequence_cost(T) + switches(T) * _SWITCH + (T - 1 - switches(T)) * _STAY
)


def _assume_sequence(proof: Proof) -> None:
    proof.assume(followed(t) < n, for_all=t)
    proof.example(followed=0)


def _assume_share(proof: Proof) -> None:
    assume_all(proof, proper_share, FACTS)
    proof.assume(n >= 1)
    proof.example(alpha=HALF, n=2, cost=0, eta=1)


@lemma("share.update")
def update(proof: Proof) -> Fact:
    """Each expert keeps 1 − α of its weight under Hedge, and gets α/n of everyone's."""
    proof.assume(n >= 1)
    proof.example(n=2)
    return proof.have(
        Eq(weight(j, t + 1), (1 - alpha) * _kept(j) + alpha / n * kept),
        "Read it off the code of a day.",
        weight,
    )


@lemma("share.initial")
def initial(proof: Proof) -> Fact:
    """Every weight starts at 1."""
    goal = And(weight(j, 0) > 0, Eq(ln(weight(j, 0)), 0))
    proof.defined(weight)
    return proof.have(goal, "Read it off the code.", weight, logarithm.one)


@lemma("share.positive")
def positive(proof: Proof) -> Fact:
    """Every weight is positive."""
    _assume_share(proof)
    return proof.induct(
        t,
        weight(j, t) > 0,
        "If all are positive today, so is what each keeps, and so is the shared part.",
        initial,
        update,
        exponential.inverse.at(x=-eta * cost(j, t)),
        sums.positive.at(a=_kept),
        for_all=j,
    )


@lemma("share.potential")
def one_day(proof: Proof) -> Fact:
    """Sharing moves weight and loses none, so the potential falls as under Hedge."""
    _assume_share(proof)
    part = alpha / n * kept
    summed = proof.induct(
        k,
        Eq(Sum(weight(j, t + 1), j, k), (1 - alpha) * Sum(_kept(j), j, k) + k * part),
        "Add up the first k experts, each of whom gets the same part.",
        update.at(j=k),
    )
    return proof.have(Eq(potential(t + 1), kept), "n parts make α of the whole.", summed.at(k=n))


@lemma("share.charged")
def charged(proof: Proof) -> Fact:
    """Before the sharing, a day lowers the logarithm of a weight by η times the cost."""
    _assume_share(proof)
    shown = proof.have(
        And(weight(j, t) > 0, _kept(j) > 0, Eq(ln(_kept(j)), ln(weight(j, t)) - eta * cost(j, t))),
        "Split the product.",
        positive,
        exponential.inverse.at(x=-eta * cost(j, t)),
        logarithm.product.at(x=weight(j, t), y=factor(j, t)),
    )
    proof.defined(shown)
    return shown


@lemma("share.carried")
def carried(proof: Proof) -> Fact:
    """Of what expert i keeps, it gets 1 − α for tomorrow, and any expert j gets α/n."""
    _assume_share(proof)
    setting.assume_an_expert(proof)
    within = proof.have(
        And(_kept(i) > 0, _kept(i) <= kept),
        "It is part of the total.",
        charged,
        charged.at(j=i),
        sums.term_at_most.at(a=_kept),
    )
    proof.defined(within, positive.at(t=t + 1))
    divisor = where(Eq(i, j), 1 / (1 - alpha), n / alpha)
    least = proof.have(
        And(divisor > 0, _kept(i) <= weight(j, t + 1) * divisor),
        "Leave out the other part of the update.",
        update,
        charged,
        within,
    )
    return proof.have(
        ln(weight(j, t + 1)) >= ln(_kept(i)) - where(Eq(i, j), _STAY, _SWITCH),
        "Take logarithms.",
        least,
        within,
        positive.at(t=t + 1),
        logarithm.scaled.at(z=_kept(i), y=weight(j, t + 1), x=divisor),
    )


@lemma("share.potential_floor")
def floor(proof: Proof) -> Fact:
    """After a day or more, the potential is at least what has been carried along the sequence."""
    _assume_share(proof)
    _assume_sequence(proof)
    proof.defined(positive, method.part.at(weight=weight, i=0, t=T))
    moves = switches(T + 1)
    lost = eta * sequence_cost(T + 1) + moves * _SWITCH + (T - moves) * _STAY
    last = _kept(followed(T), T)
    along = proof.induct(
        T,
        ln(last) >= -lost,
        "Each later day is reached by a switch or by staying, and is then paid for.",
        charged.at(j=followed(0), t=0),
        charged.at(j=followed(T + 1), t=T + 1),
        carried.at(i=followed(T), j=followed(T + 1), t=T),
        initial.at(j=followed(0)),
        switched,
        before,
    )
    within = proof.have(
        ln(potential(T + 1)) >= -lost,
        "That is part of the potential.",
        along,
        one_day.at(t=T),
        charged.at(t=T),
        charged.at(j=followed(T), t=T),
        sums.term_at_most.at(a=lambda j: _kept(j, T), i=followed(T)),
        logarithm.monotone.at(x=last, y=potential(T + 1)),
    )
    return proof.induct(T, Implies(T >= 1, _FLOOR), "Any number of days but 0 is such.", within)


def _ceiling(proof: Proof, *some: Fact) -> Fact:
    with proof.aside():
        proof.have(weight(j, t) > 0, "Every weight is positive.", *some, positive)
    day = discounting.tell_hoeffding(proof, run, *some, one_day)
    fallen, first = discounting.hoeffding_fall(run), method.tell_start(proof, run)
    return method.tell_ceiling(proof, run, fallen, *some, day, first)


@lemma("share.tracking")
def tracking(proof: Proof) -> Fact:
    """Fixed share does nearly as well as any sequence of experts that switches seldom."""
    _assume_sequence(proof)
    proof.example(alpha=HALF, n=2, cost=0, eta=1, T=2)
    goal = setting.conclusion(proof, "share.tracking", FACTS)
    with proof.aside():
        some = proof.have(And(n >= 1, followed(0) < n), "The sequence needs an expert.")
    proof.defined(some)
    ceiling = _ceiling(proof, some)
    under = proof.have(
        _FLOOR,
        "Along the sequence, a switch carries over α/n of a weight, and staying 1 − α of it.",
        some,
        floor,
    )
    return proof.have(goal, "Compare the floor with the ceiling, and divide by η.", under, ceiling)


@lemma("share.regret")
def regret(proof: Proof) -> Fact:
    """Against one expert, sharing adds ln(1/(1 − α))/η a day to Hedge's regret."""
    _assume_share(proof)
    assume_all(proof, bounds.unit_costs, FACTS)
    assume_all(proof, bounds.positive_rate, FACTS)
    setting.assume_an_expert(proof)
    c, ceiling = FACTS.expert_score, _ceiling(proof)
    stays = proof.induct(
        T,
        ln(weight(i, T)) >= -eta * c - T * _STAY,
        "Each day the expert pays, and stays.",
        initial.at(j=i),
        carried.at(j=i, t=T),
        charged.at(j=i, t=T),
    )
    return proof.have(
        paid(T) <= c + (ln(n) + T * _STAY) / eta + eta * T / 8,
        "Its weight is part of the potential. Divide by η.",
        stays,
        ceiling,
        method.part.at(weight=weight, t=T),
    )


_ACCOUNT = Account(FACTS, drawn(run, positive), _assume_sequence, (regret,), (one_day, carried))
ACCOUNTS = {ShareRule: lambda _: [_ACCOUNT]}
