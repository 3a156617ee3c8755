"""What a lemma has to show before it counts as proved, and what its author is told if not."""

from fractions import Fraction

import pytest

from proofs.language import (
    And,
    Checker,
    Eq,
    Fact,
    Implies,
    KernelError,
    Sum,
    exp,
    lemma,
    ln,
    natural,
    real,
    recursive,
    sequence,
    sqrt,
    where,
)
from proofs.language.symbolic import SymbolicVector
from proofs.lemmas import logarithm

x, y = real("x"), real("y")
n, i, t = natural("n"), natural("i"), natural("t")
cost = sequence("cost")


def checked(argument):
    return Checker().check(lemma("mine")(argument))


def stating(goal, *hypotheses, for_all=(), **example):
    def argument(proof):
        proof.assume(*hypotheses, for_all=for_all)
        proof.example(**example)
        return proof.have(goal)

    return checked(argument)


@pytest.mark.parametrize(
    "hypotheses",
    [
        (x > 0, x < 0),
        (x * x < 0,),
        (n > 0, n < 1),
        (Eq(2 * n, 2 * i + 1),),  # only whole numbers make this one impossible
        (x > 0, ln(x) > x),  # and only the real logarithm this one
        (exp(x) < 0,),
        (Sum(1, i, n) > n,),
    ],
)
def test_contradictory_hypotheses(hypotheses):
    failure = stating(hypotheses[0], *hypotheses).failure
    assert "contradict" in failure or "no example" in failure


@pytest.mark.parametrize(
    "hypotheses",
    [
        (cost(i) > cost(i + 1), cost(i) < cost(i + 1)),
        (cost(i) > 0, cost(3) < 0),
        (i < n,),
        (cost(i + 1) <= cost(i) - 1, cost(i) >= 0),
    ],
)
def test_contradictory_hypotheses_about_every_index(hypotheses):
    assert stating(Eq(0, 0), *hypotheses, for_all=[i]).status == "failed"
    assert stating(Eq(0, 0), *hypotheses, for_all=[i], cost=lambda k: 5 - k, n=9).status == "failed"


def test_an_example_is_checked_not_believed():
    assert "no example" in stating(x > 0, x > 0, x=-1).failure
    assert stating(x > 0, x > 0, x=1).status == "proved"


def test_an_example_may_be_irrational_or_a_sequence():
    assert stating(x > 0, Eq(x, sqrt(2)), x=sqrt(2)).status == "proved"
    rising = cost(i) < cost(i + 1)
    assert stating(rising, rising, for_all=[i], cost=lambda k: k).status == "proved"


def test_a_hypothesis_cannot_vouch_for_its_own_example():
    def argument(proof):
        proof.assume(i < 0, for_all=[i])
        absurd = proof.have(i < 0, "", proof.have(Eq(0, 0)))
        proof.example(by=[absurd])
        return absurd

    assert checked(argument).status == "failed"


@pytest.mark.parametrize(
    ("goal", "need"),
    [
        (Eq(0 / x, 0), "x ≠ 0"),
        (Eq(ln(x), ln(x)), "x > 0"),
        (Eq(sqrt(x), sqrt(x)), "x ≥ 0"),
        (Eq(ln(0), ln(0)), "0 > 0"),
        (Eq(0 * Sum(ln(cost(i)), i, n), 0), "> 0"),
        (Eq(0 * where(x >= 0, ln(x), 0), 0), "x > 0"),
        (Eq(0 * where(x > 0, 0, ln(x)), 0), "x > 0"),
    ],
)
def test_a_true_statement_that_makes_no_sense(goal, need):
    failure = stating(goal).failure
    assert "makes sense only if" in failure
    assert need in failure


def test_hypotheses_have_to_make_sense_too():
    assert "makes sense only if" in stating(Eq(0, 0), 1 / x > 0).failure


@pytest.mark.parametrize(
    "goal", [Implies(x > 0, Eq(0 / x, 0)), Eq(0 * where(x > 0, ln(x), sqrt(-x)), 0)]
)
def test_a_guard_gives_sense(goal):
    assert stating(goal).status == "proved"


def test_a_cited_lemmas_assumption_cannot_be_hidden():
    @lemma("positive")
    def positive(proof):
        proof.assume(cost(i) > 0, for_all=[i])
        return proof.have(cost(0) > 0)

    assert (
        "neither states nor proves" in checked(lambda p: p.have(cost(0) > 0, "", positive)).failure
    )

    def proves_it(proof):
        proof.assume(cost(i) > 1, for_all=[i])
        proof.have(cost(i) > 0)
        return proof.have(cost(0) >= 0, "", positive)

    assert checked(proves_it).uses == ["positive"]


def test_a_lemma_cannot_cite_itself():
    @lemma("circular")
    def circular(proof):
        return proof.have(Eq(0, 1), "", circular)

    with pytest.raises(KernelError, match="its own proof"):
        circular.check()


def test_a_failed_step_cannot_be_swallowed():
    def argument(proof):
        with pytest.raises(KernelError):
            proof.have(Eq(0, 1))
        return proof.have(Eq(0, 1), "", Fact(proof.steps[0]))

    assert "step 1 failed" in checked(argument).failure


def test_a_lemma_that_rests_on_a_failure_fails():
    false = lemma("false")(lambda proof: proof.have(Eq(0, 1)))
    assert "rests on false" in checked(lambda proof: proof.have(Eq(0, 0), "", false)).failure


@pytest.mark.parametrize("argument", [lambda proof: None, lambda proof: x > 0, lambda proof: True])
def test_proving_nothing(argument):
    assert "proves nothing" in checked(argument).failure


def test_a_failed_step_shows_its_lemma_number_line_and_counterexample():
    def argument(proof):
        proof.assume(x >= 0)
        proof.have(x + 1 > 0)
        return proof.have(x * x > 0, "A square is positive.")

    failure = checked(argument).failure
    for part in ("mine failed", "step 2", __file__, "A square is positive.", "x = 0"):
        assert part in failure


def test_a_misnamed_variable_is_named():
    failure = checked(lambda p: p.have(Eq(0, 0), "", logarithm.tangent.at(z=1))).failure
    assert "no variable z; it has x" in failure


def test_induction_and_adding_up():
    triangle = recursive("triangle", (t,), 0, lambda triangle: triangle(t) + t + 1)

    def gauss(offset):
        return lambda proof: proof.induct(
            t, Eq(2 * triangle(t), t * (t + 1) + offset), "", triangle
        )

    assert checked(gauss(0)).status == "proved"
    assert checked(gauss(1)).status == "failed"

    def squares(highest):
        def argument(proof):
            proof.assume(And(cost(i) >= 0, cost(i) <= highest), for_all=[i])
            return proof.add_up(i, Sum(cost(i) ** 2, i, n) <= Sum(cost(i), i, n))

        return argument

    assert checked(squares(1)).status == "proved"
    assert checked(squares(Fraction(11, 10))).status == "failed"


def test_a_symbolic_vector_never_answers_in_python():
    vector = SymbolicVector(n, cost)
    for misuse in (lambda: bool(vector), lambda: vector == 1, lambda: vector != vector):
        with pytest.raises(KernelError):
            misuse()


def test_adding_up_captures_no_variable_of_the_users():
    def bounded_by(limit):
        def argument(proof):
            proof.assume(cost(i) <= 1, for_all=i)
            return proof.add_up(i, Sum(cost(i), i, n) <= limit)

        return checked(argument)

    assert bounded_by(n).status == "proved"
    assert bounded_by(natural("position")).status == "failed"


@pytest.mark.parametrize("example", [i, lambda k: i])
def test_an_examples_sequence_is_the_same_in_every_hypothesis(example):
    clashing = Eq(cost(i), i), Eq(cost(i + 1), i)
    assert (
        "mentions the variable i" in stating(Eq(0, 0), *clashing, for_all=i, cost=example).failure
    )


def test_a_large_example_is_given_up_on():
    assert "small values" in stating(n > 0, n >= 10**9, Sum(1, i, n) > 0).failure


@pytest.mark.parametrize(
    "stated",
    [
        (Sum(natural("x"), i, 1) >= 0, Eq(x, 5)),
        (natural("η") >= 0, real("eta") < 0),
        (Eq(0 * sequence("ln")(0), 0),),
        (Eq(0 * sequence("min")(0), 0),),
        (Eq(0 * Sum(cost(i) + sequence("cost")(i), i, n), 0),),
    ],
)
def test_no_two_things_are_shown_alike(stated):
    assert "both" in stating(*stated).failure


def test_an_unusual_natural_is_marked():
    whole = natural("w")
    assert stating(whole * whole >= whole).statement.startswith("if w ∈ ℕ")


def test_a_hypothesis_about_one_index_gives_no_sense_to_all():
    assert "makes sense" in stating(Eq(0 * Sum(1 / i, i, n), 0), natural("index") >= 1).failure

    def argument(proof):
        proof.assume(i >= 1)
        proof.assume(0 * ln(i) >= 0, for_all=i)
        return proof.have(Eq(0, 0))

    assert "makes sense" in checked(argument).failure


def test_small_numerals_unfold():
    double = recursive("double", (t,), 1, lambda double: 2 * double(t))
    assert checked(lambda proof: proof.have(Eq(double(5), 32), "", double)).status == "proved"
    assert checked(lambda proof: proof.have(Eq(double(5), 16), "", double)).status == "failed"
    assert stating(Eq(Sum(cost(i), i, 2), cost(0) + cost(1))).status == "proved"


def test_a_failed_induction_says_which_part():
    assert "at 0" in checked(lambda proof: proof.induct(t, t >= 1)).failure
    assert "from t to t + 1" in checked(lambda proof: proof.induct(t, t <= 3)).failure

    def argument(proof):
        proof.assume(t >= 1)
        return proof.induct(t, t >= 1)

    assert "a hypothesis fixes t" in checked(argument).failure


def test_a_slip_is_placed_in_the_authors_file():
    failure = checked(lambda proof: proof.have(x > 0, "", proof.assume(x > 0))).failure
    assert "need no citing" in failure
    assert __file__ in failure
