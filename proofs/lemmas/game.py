"""Solving a game.

In a zero-sum game, let the rows be the experts of MWU, and let the columns give their best reply
each round. The regret bound then says that the two average strategies are nearly optimal. This
proves the minimax theorem, and is how solve_game works.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from proofs.language import (
    And,
    Eq,
    Fact,
    Implies,
    Proof,
    Sum,
    Term,
    define,
    lemma,
    ln,
    natural,
    recursive,
    sequence,
    sqrt,
    symbolic,
    term,
    where,
)
from proofs.language.symbolic import SymbolicVector
from proofs.language.syntax import Notation
from proofs.lemmas import linear, maxima, sums, tuning
from proofs.lemmas import potential as method
from proofs.lemmas.logarithm import CURVATURE
from proofs.lemmas.setting import (
    HALF,
    WEIGHT,
    T,
    assume_all,
    assume_an_expert,
    each_expert,
    eta,
    i,
    j,
    k,
    n,
    over_days,
    over_experts,
    t,
    x,
    y,
)
from proofs.lemmas.sums import a
from reference import bounds
from reference.algorithms.linear import LinearRule, nearly_tuned
from reference.bounds import Facts
from reference.games.rounds import GameState, best_reply, game_round

SAMPLES = [{"n": 2, "entry": [(1, -HALF), (-1, HALF / 2)]}]

HEADLINE = ("game.minimax",)

m, s = natural("m"), natural("s")  # how many columns, and the one to compare with; k is any
entry = sequence("entry", 2, shown=Notation("A_{0}({1})", "what a row pays against a column"))
row_share = sequence("row_share", shown=Notation("p_{0}", "a row's share of a strategy"))
column_share = sequence("column_share", shown=Notation("q_{0}", "a column's share of a strategy"))
_GIVEN = (n, m, eta)


def _each_column(value: Callable[[Term], Any]) -> SymbolicVector:
    return SymbolicVector(m, value)


def _against_column(row: Callable[[Term], Any], column: Term) -> Term:
    return each_expert(row).dot(each_expert(lambda j: entry(j, column)))


def _against_row(row: Term, column: Callable[[Term], Any], count: Term = m) -> Term:
    return SymbolicVector(count, lambda k: entry(row, k)).dot(SymbolicVector(count, column))


class _Matrix:
    def __rmatmul__(self, row: SymbolicVector) -> SymbolicVector:
        return _each_column(lambda k: _against_column(row, k))

    def __matmul__(self, column: SymbolicVector) -> SymbolicVector:
        return each_expert(lambda j: _against_row(j, column))


def _round(weight: Any, rows: Any = 0, columns: Any = 0) -> GameState:
    state = GameState(each_expert(lambda j: weight(j, t)), rows, columns)
    return game_round(state, _Matrix(), LinearRule(n=n, eta=eta), symbolic)


weight = recursive(
    "game.weight", (j, t), 1, lambda weight: _round(weight).weights(j), given=_GIVEN, shown=WEIGHT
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
potential = over_experts(weight(j, t))


def strategy(row: Term) -> Term:
    return weight(row, t) / potential


def payoff(column: Term) -> Term:
    return _against_column(strategy, column)


reply = define(
    "game.reply",
    (j, t),
    best_reply(_each_column(payoff), symbolic)(j),
    given=_GIVEN,
    shown=Notation("r_{0}^{1:day}", "a column's share of a round's reply"),
)
cost = define(
    "game.cost",
    (j, t),
    _against_row(j, lambda k: reply(k, t)),
    given=_GIVEN,
    shown=Notation("c_{0}^{1:day}", "what a row pays against a round's reply"),
)
_UPDATE = And(
    Eq(weight(j, t + 1), weight(j, t) * (1 - eta * cost(j, t))), cost(j, t) >= -1, cost(j, t) <= 1
)
FACTS = Facts(n=n, days=T, eta=eta)


def _assume_game(proof: Proof) -> None:
    proof.assume(entry(j, k) >= -1, entry(j, k) <= 1, for_all=(j, k))
    proof.assume(s < m)
    assume_an_expert(proof)
    proof.example(entry=0, s=0, m=2, eta=HALF)


@lemma("game.best_reply")
def best(proof: Proof) -> Fact:
    """Equal shares of the largest terms are a distribution, under which the mean beats any term."""
    assume_an_expert(proof)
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
        return over_experts(row_share(j) * _against_row(j, column_share, count))

    empty = proof.add_up(j, Eq(by_rows(term(0)), 0), "With no columns, nothing is paid.")
    wider = proof.add_up(
        j,
        Eq(by_rows(m + 1), by_rows(m) + column_share(m) * _against_column(row_share, m)),
        "Each row meets one more column.",
    )
    by_columns = Sum(column_share(k) * _against_column(row_share, k), k, m)
    return proof.induct(m, Eq(by_rows(m), by_columns), "Add a column at a time.", empty, wider)


@lemma("game.reply")
def replies(proof: Proof) -> Fact:
    """The reply is a strategy, and costs the rows at least as much as any column would."""
    proof.assume(s < m)
    coded = best_reply(_each_column(payoff), symbolic)
    same = proof.add_up(
        k,
        And(
            Eq(Sum(reply(k, t), k, m), Sum(coded(k), k, m)),
            Eq(Sum(reply(k, t) * payoff(k), k, m), Sum(coded(k) * payoff(k), k, m)),
        ),
        "Read it off the code of a round.",
        reply,
    )
    paid = over_experts(strategy(j) * cost(j, t))
    spelled = proof.add_up(
        j,
        Eq(paid, over_experts(strategy(j) * _against_row(j, lambda k: reply(k, t)))),
        "A row's cost is its mean entry under the reply.",
        cost,
    )
    return proof.have(
        And(
            reply(k, t) >= 0,
            Eq(Sum(reply(k, t), k, m), 1),
            Implies(potential > 0, payoff(s) <= paid),
        ),
        "It shares equally among the columns that pay the most.",
        same,
        spelled,
        reply,
        best.at(a=payoff, n=m, i=s, j=k),
        exchange.at(row_share=strategy, column_share=lambda k: reply(k, t)),
    )


@lemma("game.update")
def update(proof: Proof) -> Fact:
    """The rows play MWU, on costs in [−1, 1]."""
    _assume_game(proof)
    against, shares = _against_row(j, lambda k: reply(k, t)), Sum(reply(k, t), k, m)
    coded = _against_row(j, best_reply(_each_column(payoff), symbolic))
    summed = proof.add_up(
        k,
        And(Eq(coded, against), -shares <= against, against <= shares),
        "Each entry lies in [−1, 1], and no share is negative.",
        replies,
        reply,
    )
    return proof.have(
        _UPDATE,
        "Read it off the code of a round. The shares sum to 1.",
        summed,
        replies,
        weight,
        cost,
    )


def _factor(row: Term, days: Term) -> Term:
    return 1 - eta * cost(row, days)


def _assume_play(proof: Proof) -> Fact:
    _assume_game(proof)
    assume_all(proof, bounds.small_rate, FACTS)
    with proof.aside():
        played = proof.have(_UPDATE, "The rows play MWU.", update)
        proof.have(
            weight(j, t) > 0,
            "No day takes the whole of a weight.",
            played,
            weight,
            method.positive.at(weight=weight, factor=_factor),
        )
        return proof.have(
            potential > 0, "So the potential is positive.", method.part.at(weight=weight)
        )


def _of_rows(days: Term | int, value: Callable[[Term], Any] = a) -> Term:
    return over_experts(rows(j, days) * value(j))


def _of_columns(days: Term | int, value: Callable[[Term], Any] = a) -> Term:
    return Sum(value(k) * columns(k, days), k, m)


_GAP = _of_rows(T, lambda j: entry(j, s)) - _of_columns(T, lambda k: entry(i, k))


@lemma("game.averages")
def averages(proof: Proof) -> Fact:
    """The code adds up the rounds' strategies, and so also the mean of anything under them."""
    proof.defined(_assume_play(proof))
    row_mean, column_mean = over_experts(strategy(j) * a(j)), Sum(a(k) * reply(k, t), k, m)
    by_rows = proof.add_up(
        j,
        And(Eq(_of_rows(0), 0), Eq(_of_rows(t + 1), _of_rows(t) + row_mean)),
        "Read it off the code of a round, for each row.",
        rows,
    )
    by_columns = proof.add_up(
        k,
        And(Eq(_of_columns(0), 0), Eq(_of_columns(t + 1), _of_columns(t) + column_mean)),
        "And for each column.",
        columns,
        reply,
    )
    return proof.induct(
        T,
        And(Eq(_of_rows(T), over_days(row_mean)), Eq(_of_columns(T), over_days(column_mean))),
        "Add up the rounds.",
        *(step.at(t=days) for step in (by_rows, by_columns) for days in (0, T)),
    )


@lemma("game.strategies")
def strategies(proof: Proof) -> Fact:
    """Divided by T, the two sums of strategies are strategies themselves."""
    alive = _assume_play(proof)
    divided = proof.add_up(
        j, Eq(over_experts(weight(j, t) / y * 1), potential / y), "A divisor comes out of a sum."
    )
    same = proof.add_up(k, Eq(Sum(1 * reply(k, t), k, m), Sum(reply(k, t), k, m)), "Term by term.")
    whole = proof.add_up(
        t,
        And(
            Eq(over_days(over_experts(strategy(j) * 1)), T),
            Eq(over_days(Sum(1 * reply(k, t), k, m)), T),
        ),
        "Each round's shares sum to 1.",
        divided.at(y=potential),
        same,
        alive,
        replies,
    )
    signs = proof.induct(
        T,
        And(rows(j, T) >= 0, columns(k, T) >= 0),
        "No share is negative.",
        method.part.at(weight=weight, t=T),
        method.positive.at(weight=weight, factor=_factor, t=T),
        weight,
        replies.at(t=T),
        rows,
        columns,
        reply,
    )
    return proof.have(
        And(
            rows(j, T) >= 0,
            columns(k, T) >= 0,
            Eq(_of_rows(T, lambda _: 1), T),
            Eq(_of_columns(T, lambda _: 1), T),
        ),
        "Take the mean of 1 under them.",
        signs,
        whole,
        averages.at(a=1),
    )


@lemma("game.gap")
def gap(proof: Proof) -> Fact:
    """The rows' sum against any column exceeds any row against the columns' sum by MWU's regret."""
    alive = _assume_play(proof)
    mean = over_experts(weight(j, t) * cost(j, t)) / potential
    paid, c, squares = over_days(mean), over_days(cost(i, t)), over_days(cost(i, t) ** 2)
    divided = proof.add_up(
        j,
        Eq(
            over_experts(weight(j, t) / y * cost(j, t)), over_experts(weight(j, t) * cost(j, t)) / y
        ),
        "A common divisor comes out of a sum.",
    )
    daily = proof.have(
        payoff(s) <= mean, "The reply is a best one.", replies, alive, divided.at(y=potential)
    )
    summed = proof.add_up(
        t,
        And(
            over_days(payoff(s)) <= paid,
            Eq(over_days(_against_row(i, lambda k: reply(k, t))), c),
            squares <= T,
        ),
        "Add up the rounds. No square of a cost exceeds 1.",
        daily,
        update.at(j=i),
        cost,
    )
    regret = proof.have(
        paid <= c + CURVATURE * eta * squares + ln(n) / eta,
        "This is MWU's bound.",
        weight,
        linear.sharp.at(weight=weight, cost=cost, paid=lambda days: Sum(mean, t, days)),
    )
    return proof.have(
        _GAP <= ln(n) / eta + CURVATURE * eta * T,
        "The two sides are the totals of the rounds.",
        summed,
        regret,
        averages.at(a=lambda j: entry(j, s)),
        averages.at(a=lambda k: entry(i, k)),
    )


@lemma("game.minimax")
def minimax(proof: Proof) -> Fact:
    """At a tuned rate, the average strategies are within 2√(ln n / T) of each other's best reply.

    There are n rows and m columns. Any column s against the rows' average costs at most that much
    more than any row i against the columns' average.
    """
    _assume_game(proof)
    assume_all(proof, nearly_tuned, FACTS)
    proof.example(T=4, eta=Fraction(2, 5))
    proof.defined(tuning.ln_n_positive)
    tuned = tuning.ln_n_positive, tuning.root.at(x=ln(n), y=T)
    balanced = proof.have(
        And(
            T > 0,
            eta > 0,
            eta <= HALF,
            ln(n) / eta + CURVATURE * eta * T <= 2 * T * sqrt(ln(n) / T),
        ),
        "The rate is allowed because T ≥ 4 ln n, and it balances the two terms.",
        *tuned,
        tuning.small.at(x=ln(n), y=T),
        tuning.balance.at(x=ln(n), y=T),
    )
    regret = proof.have(
        _GAP <= ln(n) / eta + CURVATURE * eta * T, "The gap is at most MWU's regret.", gap, balanced
    )
    return proof.have(_GAP / T <= 2 * sqrt(ln(n) / T), "Divide by T.", regret, balanced)
