"""The rounds of a game, and the best reply."""

from collections.abc import Callable
from typing import Any

from proofs.language import And, Eq, Fact, Implies, Proof, Sum, Term, lemma, symbolic, term, where
from proofs.language.definitions import define, recursive
from proofs.language.symbolic import SymbolicVector
from proofs.language.syntax import Notation, natural, sequence
from proofs.lemmas import maxima, potential, setting, sums
from proofs.lemmas.setting import HALF, each_expert, eta, i, j, k, n, over_experts, t, x, y
from proofs.lemmas.sums import a
from reference import bounds
from reference.algorithms.linear import LinearRule
from reference.games.rounds import GameState, best_reply, game_round

SAMPLES = [{"n": 2, "entry": [(1, -HALF), (-1, HALF / 2)]}]

m, s = natural("m"), natural("s")  # how many columns, and the one to compare with; k is any
entry = sequence("entry", 2, shown=Notation("A_{0}({1})", "what a row pays against a column"))
row_share = sequence("row_share", shown=Notation("p_{0}", "a row's share of a strategy"))
column_share = sequence("column_share", shown=Notation("q_{0}", "a column's share of a strategy"))
FACTS = bounds.Facts(n=n, days=setting.T, eta=eta)


def over_columns(summand: Any) -> Term:
    return Sum(summand, k, m)


def against_column(row: Callable[[Term], Any], column: Term) -> Term:
    return each_expert(row).dot(each_expert(lambda j: entry(j, column)))


def against_row(row: Term, column: Callable[[Term], Any], count: Term = m) -> Term:
    return SymbolicVector(count, lambda k: entry(row, k)).dot(SymbolicVector(count, column))


class _Matrix:
    def __rmatmul__(self, row: SymbolicVector) -> SymbolicVector:
        return SymbolicVector(m, lambda k: against_column(row, k))

    def __matmul__(self, column: SymbolicVector) -> SymbolicVector:
        return each_expert(lambda j: against_row(j, column))


def _round(weight: Any, rows: Any = 0, columns: Any = 0) -> GameState:
    state = GameState(each_expert(lambda j: weight(j, t)), rows, columns)
    return game_round(state, _Matrix(), LinearRule(n=n, eta=eta), symbolic)


_GIVEN = (n, m, eta)
weight = recursive(
    "game.weight", (j, t), 1, lambda w: _round(w).weights(j), given=_GIVEN, shown=setting.WEIGHT
)
rows = recursive(
    "game.rows",
    (j, t),
    0,
    lambda rows: _round(weight, rows=rows(j, t)).rows(j),
    given=_GIVEN,
    shown=Notation("P_{0}^{1:day}", "a row's shares of the strategies before that round, in all"),
)
columns = recursive(
    "game.columns",
    (j, t),
    0,
    lambda columns: _round(weight, columns=columns(j, t)).columns(j),
    given=_GIVEN,
    shown=Notation("Q_{0}^{1:day}", "a column's shares of the replies before that round, in all"),
)
whole = setting.total(weight)


def strategy(row: Term) -> Term:
    return weight(row, t) / whole


def payoff(column: Term) -> Term:
    return against_column(strategy, column)


_coded = best_reply(SymbolicVector(m, payoff), symbolic)
_REPLY = Notation("r_{0}^{1:day}", "a column's share of a round's reply")
reply = define("game.reply", (j, t), _coded(j), given=_GIVEN, shown=_REPLY)
_against_reply = against_row(j, lambda k: reply(k, t))
_COST = Notation("c_{0}^{1:day}", "what a row pays against a round's reply")
cost = define("game.cost", (j, t), _against_reply, given=_GIVEN, shown=_COST)
mean = setting.mean(weight, cost)


def assume_game(proof: Proof) -> None:
    proof.assume(entry(j, k) >= -1, entry(j, k) <= 1, for_all=(j, k))
    proof.assume(s < m)
    setting.assume_an_expert(proof)
    proof.example(entry=0, s=0, m=2, eta=HALF)


def assume_play(proof: Proof) -> None:
    assume_game(proof)
    setting.assume_all(proof, bounds.small_rate, FACTS)


@lemma("game.best_reply")
def best(proof: Proof) -> Fact:
    """Equal shares of the largest terms are a distribution, under which the mean beats any term."""
    setting.assume_an_expert(proof)
    top, share = maxima.largest_of(a), best_reply(each_expert(a), symbolic)

    def chosen(index: Term, level: Term = x) -> Term:
        return where(a(index) >= level, 1, 0)

    count = over_experts(chosen(j, top))
    some = proof.have(
        count >= 1,
        "The maximum is one of the terms.",
        maxima.unrivalled,
        maxima.first_largest,
        sums.term_at_most.at(a=lambda j: chosen(j, top), i=maxima.best_of(n)),
    )
    proof.defined(some)
    shares = over_experts(chosen(j) / y)
    summed = proof.add_up(
        j,
        Implies(
            y > 0,
            And(
                Eq(y * shares, over_experts(chosen(j))),
                over_experts(chosen(j) / y * a(j)) >= x * shares,
            ),
        ),
        "Give 1/y to each term of at least x.",
    )
    return proof.have(
        And(share(j) >= 0, Eq(over_experts(share(j)), 1), over_experts(share(j) * a(j)) >= a(i)),
        "Take the maximum for x, and the number of terms that reach it for y.",
        summed.at(x=top, y=count),
        some,
        maxima.above,
    )


@lemma("game.exchange")
def exchange(proof: Proof) -> Fact:
    """The cost of two strategies is the same by rows as by columns."""

    def by_rows(count: Term) -> Term:
        return over_experts(row_share(j) * against_row(j, column_share, count))

    empty = proof.add_up(j, Eq(by_rows(term(0)), 0), "With no columns, nothing is paid.")
    wider = proof.add_up(
        j,
        Eq(by_rows(m + 1), by_rows(m) + column_share(m) * against_column(row_share, m)),
        "Each row meets one more column.",
    )
    by_columns = Sum(column_share(k) * against_column(row_share, k), k, m)
    return proof.induct(m, Eq(by_rows(m), by_columns), "Add a column at a time.", empty, wider)


@lemma("game.reply")
def replies(proof: Proof) -> Fact:
    """The reply is a strategy, and costs the rows at least as much as any column would."""
    proof.assume(s < m)
    proof.example(s=0, m=2)
    shares, paid = over_columns(reply(k, t)), over_columns(reply(k, t) * payoff(k))
    coded = And(Eq(shares, over_columns(_coded(k))), Eq(paid, over_columns(_coded(k) * payoff(k))))
    same = proof.add_up(k, coded, "Read it off the code of a round.", reply)
    by_rows = Eq(over_experts(strategy(j) * _against_reply), mean)
    spelled = proof.add_up(j, by_rows, "A row's cost is its mean entry under the reply.", cost)
    return proof.have(
        And(reply(k, t) >= 0, Eq(shares, 1), Implies(whole > 0, payoff(s) <= mean)),
        "It shares equally among the columns that pay the most.",
        same,
        spelled,
        reply,
        best.at(a=payoff, n=m, i=s, j=k),
        exchange.at(row_share=strategy, column_share=lambda k: reply(k, t)),
    )


def _factor(row: Term, days: Term) -> Term:
    return 1 - eta * cost(row, days)


@lemma("game.update")
def update(proof: Proof) -> Fact:
    """The rows play MWU, on costs in [−1, 1]."""
    assume_game(proof)
    paid, shares = _against_reply, over_columns(reply(k, t))
    within = And(Eq(against_row(j, _coded), paid), -shares <= paid, paid <= shares)
    reason = "Each entry lies in [−1, 1], and no share is negative."
    summed = proof.add_up(k, within, reason, replies, reply)
    goal = And(Eq(weight(j, t + 1), weight(j, t) * _factor(j, t)), abs(cost(j, t)) <= 1)
    return proof.have(goal, "By the code. The shares sum to 1.", summed, replies, weight, cost)


@lemma("game.positive")
def positive(proof: Proof) -> Fact:
    """The rows' weights stay positive, and so does their sum."""
    assume_play(proof)
    kept = potential.positive.at(weight=weight, factor=_factor)
    each = proof.have(weight(j, t) > 0, "No round takes the whole of one.", update, kept, weight)
    part = potential.part.at(weight=weight)
    return proof.have(And(weight(j, t) > 0, whole > 0), "A weight is part of it.", each, part)
