"""What a step works out for its author, and that none of it proves too much."""

from fractions import Fraction

import pytest

from proofs.language import (
    And,
    Eq,
    Implies,
    KernelError,
    Lemma,
    Max,
    Min,
    Sum,
    ln,
    natural,
    real,
    recursive,
    sequence,
)
from proofs.lemmas import sums

n, i, j, k, t, T = map(natural, "nijktT")
x, y = real("x"), real("y")
a, c = sequence("a"), sequence("c", 2)
mixed = recursive("mixed", (j, t), 1, lambda w: w(j, t) / 2 + Sum(w(k, t), k, n), given=(n,))


def proved(argument):
    return Lemma("mine", "", argument).check()


def fails(argument, match):
    with pytest.raises(KernelError, match=match):
        proved(argument)


def total(summand, count=n):
    return Sum(summand, j, count)


class TestAtSequences:
    def test_the_hypothesis_follows_by_algebra(self):
        def squares(proof):
            cited = sums.nonnegative.at(a=lambda j: c(j, t) ** 2, n=T + 1)
            return proof.have(total(c(j, t) ** 2, T + 1) >= 0, "", cited)

        assert proved(squares).uses == ["sum.nonnegative"]

    def test_a_hypothesis_that_does_not_follow(self):
        fails(
            lambda proof: proof.have(
                total(c(j, t)) >= 0, "", sums.nonnegative.at(a=lambda j: c(j, t))
            ),
            r"neither states nor proves: j < n ⇒ c\(j, t\) ≥ 0 for all j",
        )

    def test_what_is_known_of_one_index_does_not_serve_for_all(self):
        def one(proof):
            proof.assume(a(j) >= 0)
            known = proof.have(Implies(j < n, a(j) >= 0))
            return proof.have(total(a(j)) >= 0, "", known, sums.nonnegative.at(a=a))

        fails(one, "neither states nor proves")

    def test_a_variable_with_the_name_of_the_lemmas_index(self):
        def row(proof):
            proof.assume(c(i, t) >= 1, for_all=(i, t))
            proof.assume(j < 2)
            cited = sums.term_at_most.at(a=lambda k: c(j, k), i=0, n=j + 1)
            return proof.have(Sum(c(j, k), k, j + 1) >= 1, "", cited)

        proved(row)

    def test_a_constant_for_a_sequence(self):
        proved(lambda proof: proof.have(total(2) >= 0, "", sums.nonnegative.at(a=2)))

    def test_a_function_for_a_variable(self):
        fails(lambda proof: sums.nonnegative.at(n=a), "n is a variable")

    def test_a_conjunction_serves_as_each_of_its_parts(self):
        def needs_two(proof):
            proof.assume(a(j) >= -1, a(j) <= 1, for_all=j)
            return proof.have(a(0) * a(1) <= 1)

        def user(proof):
            proof.assume(Eq(a(k) ** 2, Fraction(1, 4)), for_all=k)
            proof.example(a=Fraction(1, 2))
            proof.have(And(a(k) >= -1, a(k) <= 1))
            return Lemma("two", "", needs_two).at()

        proved(user)

    def test_earlier_steps_serve_together(self):
        def needs_both(proof):
            proof.assume(And(a(j) >= -1, a(j) <= 1), for_all=j)
            return proof.have(a(0) * a(1) <= 1)

        def user(proof, steps):
            proof.assume(Eq(c(k, 0), 1), Eq(a(k), c(k, 0) ** 2), for_all=k)
            proof.example(a=1, c=1)
            known = proof.have(Eq(c(k, 0), 1))
            for claim in (a(k) >= 0, a(k) < Fraction(1001, 1000), a(k) <= 1)[:steps]:
                proof.have(claim, "", known)
            return Lemma("both", "", needs_both).at()

        proved(lambda proof: user(proof, 3))
        fails(lambda proof: user(proof, 2), "neither states nor proves")


class TestInductionForAll:
    @staticmethod
    def positive(for_all):
        def argument(proof):
            rest = sums.nonnegative.at(a=lambda k: mixed(k, t))
            return proof.induct(t, mixed(j, t) > 0, "", mixed, rest, for_all=for_all)

        return argument

    def test_each_weight_draws_on_all_the_others(self):
        assert proved(self.positive(j)).hypotheses == []

    def test_the_plain_hypothesis_is_about_one(self):
        fails(self.positive(()), "neither states nor proves")

    def test_the_hypothesis_is_supplied_at_other_indices(self):
        moved = recursive("moved", (j, t), j, lambda f: f(j + 1, t))
        proved(lambda proof: proof.induct(t, Eq(moved(j, t), j + t), "", moved, for_all=j))
        fails(lambda proof: proof.induct(t, moved(j, t) <= j, "", moved, for_all=j), "counterex")

    def test_the_hypothesis_ends_with_the_induction(self):
        def argument(proof):
            with pytest.raises(KernelError):
                proof.induct(t, a(j) * t <= 0, "", for_all=j)
            return proof.have(a(j) * t <= 0)

        fails(argument, "counterexample")


class TestAddUp:
    def test_knows_that_the_index_is_in_range(self):
        proved(lambda proof: proof.add_up(j, total(j + 1) <= total(n)))
        fails(lambda proof: proof.add_up(j, total(j + 2) <= total(n)), "counterexample")

    @pytest.mark.parametrize("factor", [total(c(j, 0)), Sum(a(t), t, T), n, n + total(a(j)) ** 2])
    def test_a_factor_is_not_cut_short(self, factor):
        proved(lambda proof: proof.add_up(j, Eq(total(a(j) * factor), factor * total(a(j)))))
        fails(lambda proof: proof.add_up(j, Eq(total(a(j) * factor), total(a(j)))), "counterex")

    def test_a_sum_as_its_own_denominator(self):
        def shares(proof):
            proof.assume(total(a(j)) > 0)
            proof.example(a=1, n=1)
            whole = total(a(j))
            return proof.add_up(j, Eq(total(a(j) / whole), whole / whole))

        proved(shares)


def test_a_hypothesis_about_sums_is_supplied():
    def argument(proof):
        proof.assume(Implies(k < T, total(c(j, k)) <= total(c(j, k + 1))), for_all=k)
        proof.example(c=0, n=1, T=5)
        proof.assume(T > 4)
        return proof.have(Implies(i < 3, total(c(j, i)) <= total(c(j, i + 1))))

    proved(argument)


def test_what_shows_a_statement_defined_is_taken_at_the_indices_of_its_sums():
    def argument(proof, cited):
        positive = proof.have(
            Implies(t < T, c(j, t) ** 2 + total(a(j) ** 2, t) + 1 > 0),
            "",
            sums.nonnegative.at(a=lambda j: a(j) ** 2, n=t),
        )
        proof.defined(*[positive] * cited)
        nested = Sum(Sum(ln(c(j, t) ** 2 + total(a(j) ** 2, t) + 1), t, T), j, n)
        return proof.have(Eq(nested, nested))

    proved(lambda proof: argument(proof, True))
    fails(lambda proof: argument(proof, False), "makes sense only if")


def test_min_and_max():
    proved(lambda proof: proof.have(Eq(Min(x, y) + Max(x, y), x + y)))
    proved(lambda proof: proof.have(And(Min(1, x, y) <= y, Max(1, x, y) >= 1)))
    fails(lambda proof: proof.have(Min(x, y) >= x), "counterexample")


def test_a_sequence_of_naturals():
    pick = sequence("pick", whole=True)

    def argument(proof, below, example):
        proof.assume(pick(t) < below, for_all=t)
        proof.example(**example)
        return proof.have(Eq(a(pick(T)), a(0)))

    proved(lambda proof: argument(proof, 1, {}))
    fails(lambda proof: argument(proof, 0, {"pick": -1}), "NATURAL")
    fails(lambda proof: argument(proof, 0, {}), "contradict")


def test_double_sums_swap():
    def argument(proof):
        swapped = sums.swap.at(b=lambda j, t: a(j) * c(t, j), T=k)
        summand = a(j) * c(t, j)
        return proof.have(Eq(total(Sum(summand, t, k)), Sum(total(summand), t, k)), "", swapped)

    proved(argument)
