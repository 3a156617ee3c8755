"""Solving a game.

In a zero-sum game, let the rows be the experts of MWU, and let the columns give their best reply
each round. The regret bound then says that the two average strategies are nearly optimal. This
proves the minimax theorem, and is how solve_game works.
"""

from collections.abc import Callable
from fractions import Fraction

from proofs.language import And, Eq, Fact, Proof, Sum, Term, lemma, ln, sqrt
from proofs.lemmas import linear, replies, setting, tuning
from proofs.lemmas.logarithm import CURVATURE
from proofs.lemmas.replies import columns, cost, entry, over_columns, reply, rows, s, weight, whole
from proofs.lemmas.setting import HALF, T, eta, i, j, k, n, over_days, over_experts, t
from reference.algorithms.linear import nearly_tuned

HEADLINE = ("game.minimax",)
SAMPLES = replies.SAMPLES


def _of_rows(days: Term | int) -> Term:
    return over_experts(rows(j, days) * entry(j, s))


def _of_columns(days: Term | int) -> Term:
    return over_columns(entry(i, k) * columns(k, days))


_GAP = _of_rows(T) - _of_columns(T)


def _grows(
    proof: Proof, index: Term, total: Callable[[Term | int], Term], gain: Term
) -> list[Fact]:
    """A sum over the rows or the columns starts at 0, and has this gain in a round."""
    grown = And(Eq(total(0), 0), Eq(total(t + 1), total(t) + gain))
    step = proof.add_up(index, grown, "Read it off the code of a round.", rows, columns, reply)
    return [step.at(t=0), step.at(t=T)]


@lemma("game.strategies")
def strategies(proof: Proof) -> Fact:
    """Divided by T, the two sums of strategies are strategies themselves."""
    replies.assume_play(proof)
    sums = And(Eq(over_experts(rows(j, T)), T), Eq(over_columns(columns(k, T)), T))
    return proof.induct(
        T,
        And(rows(j, T) >= 0, columns(k, T) >= 0, sums),
        "In each round no share is negative, and the shares sum to 1.",
        *_grows(proof, j, lambda days: over_experts(rows(j, days)), whole / whole),
        *_grows(proof, k, lambda days: over_columns(columns(k, days)), over_columns(reply(k, t))),
        replies.positive.at(t=T),
        replies.replies.at(t=T),
        rows,
        columns,
        reply,
    )


@lemma("game.gap")
def gap(proof: Proof) -> Fact:
    """The rows' sum against any column exceeds any row against the columns' sum by MWU's regret."""
    replies.assume_play(proof)
    paid, c, squares = over_days(replies.mean), over_days(cost(i, t)), over_days(cost(i, t) ** 2)
    summed = proof.induct(
        T,
        And(_of_rows(T) <= paid, Eq(_of_columns(T), c), squares <= T),
        "Each round's reply is a best one, and no square of a cost exceeds 1.",
        *_grows(proof, j, _of_rows, replies.payoff(s)),
        *_grows(proof, k, _of_columns, replies.against_row(i, lambda k: reply(k, t))),
        *(each.at(t=T) for each in (replies.positive, replies.replies)),
        replies.update.at(j=i, t=T),
        cost,
    )
    regret = proof.have(
        paid <= c + CURVATURE * eta * squares + ln(n) / eta,
        "This is MWU's bound.",
        replies.update,
        replies.positive,
        linear.sharp.at(weight=weight, cost=cost, paid=lambda days: Sum(replies.mean, t, days)),
        weight,
    )
    return proof.have(_GAP <= ln(n) / eta + CURVATURE * eta * T, "Chain the two.", summed, regret)


@lemma("game.minimax")
def minimax(proof: Proof) -> Fact:
    """At a tuned rate, the average strategies are within 2√(ln n / T) of each other's best reply.

    There are n rows and m columns. Any column s against the rows' average costs at most that much
    more than any row i against the columns' average.
    """
    replies.assume_game(proof)
    setting.assume_all(proof, nearly_tuned, replies.FACTS)
    proof.example(T=4, eta=Fraction(2, 5))
    proof.defined(tuning.ln_n_positive)
    limit, rate = ln(n) / eta + CURVATURE * eta * T, sqrt(ln(n) / T)
    balanced = proof.have(
        And(T > 0, eta > 0, eta <= HALF, limit <= 2 * T * rate),
        "The rate is allowed because T ≥ 4 ln n, and it balances the two terms.",
        tuning.ln_n_positive,
        *(each.at(x=ln(n), y=T) for each in (tuning.root, tuning.small, tuning.balance)),
    )
    regret = proof.have(_GAP <= limit, "The gap is at most MWU's regret.", gap, balanced)
    return proof.have(_GAP / T <= 2 * rate, "Divide by T.", regret, balanced)
