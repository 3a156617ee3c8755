"""Attempts to get a false theorem out of each rule."""

import copy

import pytest

from proofs.kernel import rules, terms
from proofs.kernel.rules import Assumption, Theorem
from proofs.kernel.solvers import Solvers, StepFailedError
from proofs.kernel.terms import KernelError, Sort
from proofs.language import (
    And,
    Eq,
    Implies,
    Sum,
    Term,
    exp,
    floor,
    ln,
    natural,
    real,
    sequence,
    sqrt,
    term,
    where,
)
from proofs.language.syntax import Sequence

x, y = real("x"), real("y")
n, i, t = natural("n"), natural("i"), natural("t")
cost = sequence("cost")


def step(goal, *premises):
    return rules.step(goal.node, premises, Solvers())


def every(claim, *variables):
    return Assumption(claim.node, frozenset(variable.node for variable in variables))


def at(theorem, **values):
    known = {variable.name: variable for variable in terms.shape(theorem.formula).variables}
    return rules.instantiate(theorem, {known[name]: term(v).node for name, v in values.items()})


def define(name, parameters, value, following=None, result=Sort.REAL):
    onward = following and (lambda symbol: term(following(Sequence(symbol))).node)
    nodes = [parameter.node for parameter in parameters]
    symbol, equations = rules.define(name, nodes, result, term(value).node, onward)
    return Sequence(symbol), equations


def refused(match=None):
    return pytest.raises(KernelError, match=match)


class TestTheorem:
    def test_cannot_be_constructed(self):
        with refused("only from a rule"):
            Theorem(formula=Eq(0, 1).node)

    def test_cannot_be_changed(self):
        theorem = step(Eq(0, 0))
        with refused("cannot be changed"):
            theorem.formula = Eq(0, 1).node

    def test_cannot_be_copied_and_changed(self):
        with refused():
            copy.copy(step(Eq(0, 0)))

    def test_a_lookalike_is_no_premise(self):
        class Lookalike:
            formula = Eq(0, 1).node
            assumptions = axioms = lemmas = frozenset()

        with refused("only a Theorem"):
            step(Eq(0, 1), Lookalike())

    def test_is_a_truth_not_a_number(self):
        with refused("TRUTH"):
            rules.assume(every(x + 1))

    def test_knows_what_it_rests_on(self):
        positive = rules.assume(every(y > 0))
        bounded = step(ln(y) < y, positive, at(rules.axiom("ln.tangent"), x=y))
        assert bounded.axioms == bounded.lemmas == {"ln.tangent"}
        assert bounded.assumptions == {every(y > 0)}
        cited = step(ln(y) <= y, rules.named("mine", bounded))
        assert (cited.axioms, cited.lemmas) == ({"ln.tangent"}, {"mine"})
        assert cited.assumptions == {every(y > 0)}


class TestAxioms:
    def test_they_say_what_the_trust_page_says(self):
        stated = {
            "ln.product": Implies(And(x > 0, y > 0), Eq(ln(x * y), ln(x) + ln(y))),
            "ln.tangent": Implies(x > 0, ln(x) <= x - 1),
            "exp.inverse": And(exp(x) > 0, Eq(ln(exp(x)), x)),
        }
        for name, statement in stated.items():
            assert rules.axiom(name).formula == statement.node

    def test_none_can_be_added(self):
        with refused("none can be added"):
            rules.axiom("ln.concave")


class TestDefine:
    def test_explicit(self):
        double, (equation,) = define("double", [x], 2 * x)
        assert equation.formula == Eq(double(x), 2 * x).node

    def test_recursive(self):
        f, (base, onward) = define("f", [x, t], x, lambda f: 2 * f(x + 1, t) + t)
        assert base.formula == Eq(f(x, 0), x).node
        assert onward.formula == Eq(f(x, t + 1), 2 * f(x + 1, t) + t).node
        assert f.symbol.equations == (base.formula, onward.formula)

    def test_the_lazy_rule_is_accepted(self):
        def lazily(w):
            erred = Sum(w(n, i, t) * cost(i), i, n) > Sum(w(n, i, t), i, n) / 2
            return where(erred, w(n, i, t) / 2, w(n, i, t))

        _, equations = define("w", [n, i, t], 1, lazily)
        assert len(equations) == 2

    def test_may_use_finished_definitions_at_any_day(self):
        g, _ = define("g", [t], 0, lambda g: g(t) + 1)
        h, _ = define("h", [t], g(t + 2))
        _, equations = define("f", [t], h(5), lambda f: f(t) + h(t + 1) + g(t))
        assert len(equations) == 2

    @pytest.mark.parametrize(
        "following",
        [
            lambda f: f(t + 1) + 1,
            lambda f: f(t) + f(t + 1),
            lambda f: f(0) + 1,
            lambda f: Sum(f(i), i, t + 2) + 1,
            lambda f: Sum(f(t), t, 5) + 1,
        ],
    )
    def test_circular(self, following):
        with refused("circular"):
            define("f", [t], 0, following)

    def test_recursion_is_on_the_last_parameter_only(self):
        with refused("circular"):
            define("f", [i, t], 0, lambda f: f(t, i) + 1)

    def test_circular_through_other_definitions(self):
        def following(f):
            g, _ = define("g", [t], f(t + 1))
            h, _ = define("h", [t], 0, lambda h: g(t))
            return h(t + 1) + 1

        with refused("circular, through"):
            define("f", [t], 0, following)

    def test_repeated(self):
        (_, (first,)), (_, (second,)) = define("f", [x], 0), define("f", [x], 1)
        with refused("both called f"):
            step(Eq(0, 1), first, second)

    def test_redefining_ln_says_nothing_of_ln(self):
        _, (equation,) = define("ln", [x], 7)
        with refused():
            step(Eq(ln(x), 7), equation)

    @pytest.mark.parametrize(
        ("parameters", "value", "following"),
        [([x], y, None), ([t], t, lambda f: 0), ([t], 0, lambda f: x)],
    )
    def test_a_stray_variable(self, parameters, value, following):
        with refused("not a parameter"):
            define("f", parameters, value, following)

    def test_a_parameter_twice(self):
        with refused("twice"):
            define("f", [t, t], 0, lambda f: 1)

    @pytest.mark.parametrize("parameter", [0 * x, term(1)])
    def test_a_parameter_that_is_no_variable(self, parameter):
        with refused("not a variable"):
            define("f", [parameter], 1)

    def test_recursion_on_a_real(self):
        with refused("not a natural"):
            define("f", [x], 0, lambda f: f(x) + 1)

    @pytest.mark.parametrize(
        ("value", "following"),
        [(-1, lambda f: f(t)), (0, lambda f: f(t) - 1), (1, lambda f: f(t) / 2)],
    )
    def test_values_outside_the_declared_sort(self, value, following):
        with refused("NATURAL"):
            define("f", [t], value, following, Sort.NATURAL)


class TestSums:
    def test_empty(self):
        total = Sum(cost(i), i, 0)
        assert rules.split_total(total.node).formula == Eq(total, 0).node

    def test_one_more(self):
        split = rules.split_total(Sum(cost(i) * n, i, n + 1).node)
        expected = Eq(Sum(cost(i) * n, i, n + 1), Sum(cost(i) * n, i, n) + cost(n) * n)
        assert split.formula == expected.node

    @pytest.mark.parametrize(
        "count",
        [
            n,
            n + 2,
            n * 1,
            n + n,
            term(1),
            Term(terms.build(type((n + 1).node), n.node, terms.ONE, terms.ONE)),
        ],
    )
    def test_other_counts_do_not_split(self, count):
        with refused("split_total"):
            rules.split_total(Sum(cost(i), i, count).node)

    def test_only_sums_split(self):
        with refused("split_total"):
            rules.split_total((term(0) + x).node)


class TestInstantiate:
    def test_all_at_once(self):
        swapped = at(step(Implies(x < y, x <= y)), x=y, y=x)
        assert swapped.formula == Implies(y < x, y <= x).node

    def test_a_fixed_variable(self):
        with refused("fixes x"):
            at(rules.assume(every(x > 0)), x=-1)

    def test_a_variable_fixed_by_an_assumption_about_every_index(self):
        bounded = rules.assume(every(cost(i) <= x, i))
        assert at(bounded, i=3).formula == (cost(3) <= x).node
        with refused("fixes x"):
            at(bounded, x=0)

    @pytest.mark.parametrize("value", [x, term(1) / 2, -1, n - 1, x > 0])
    def test_a_non_integer_in_an_integers_place(self, value):
        gap = step(Implies(n > 0, n >= 1))
        with refused("NATURAL"):
            at(gap, n=value)

    def test_a_term_is_no_variable(self):
        with refused("not a variable"):
            rules.instantiate(step(x * x >= 0), {(x * x).node: terms.MINUS_ONE})


class TestStep:
    def test_a_false_goal(self):
        with pytest.raises(StepFailedError) as failure:
            step(x * x > 0)
        assert failure.value.counterexample == {x.node: 0}

    def test_premises_are_taken_as_they_stand(self):
        with pytest.raises(StepFailedError):
            step(Implies(y > 0, ln(y) <= y - 1), rules.axiom("ln.tangent"))


class TestInduct:
    def test_accepted(self):
        f, (first, onward) = define("f", [t], 1, lambda f: 2 * f(t))
        hypothesis = every(f(t) > 0)
        base = step(f(0) > 0, first, rules.assume(every(x > 0)))
        others = rules.axiom("ln.tangent"), rules.assume(every(y > 0))
        following = step(f(t + 1) > 0, onward, rules.assume(hypothesis), *others)
        theorem = rules.induct(hypothesis, t.node, base, following)
        assert theorem.formula == hypothesis.formula
        assert theorem.assumptions == {every(x > 0), every(y > 0)}
        assert theorem.axioms == {"ln.tangent"}

    def test_no_base(self):
        onward = step(t + 1 >= 5, rules.assume(every(t >= 5)))
        for base in (onward, step(term(5) >= 5), step(Eq(0, 0))):
            with refused("base"):
                rules.induct(every(t >= 5), t.node, base, onward)

    def test_a_step_that_goes_nowhere(self):
        with refused("does not lead"):
            rules.induct(every(t <= 0), t.node, step(term(0) <= 0), rules.assume(every(t <= 0)))

    def test_on_a_real(self):
        onward = step(x + 1 >= 0, rules.assume(every(x >= 0)))
        with refused("not a natural"):
            rules.induct(every(x >= 0), x.node, step(term(0) >= 0), onward)

    def test_on_a_fixed_variable(self):
        onward = step(t + 1 <= 0, rules.assume(every(t <= 0)), rules.assume(every(Eq(t, 5))))
        with refused("fixes t"):
            rules.induct(every(t <= 0), t.node, step(term(0) <= 0), onward)

    def test_the_base_cannot_use_the_hypothesis(self):
        supposed = rules.assume(every(t < 0))
        with refused("fixes t"):
            rules.induct(
                every(t < 0), t.node, step(term(0) < 0, supposed), step(t + 1 < 0, supposed)
            )

    def test_a_hypothesis_about_every_day_would_be_the_conclusion(self):
        always = every(t <= 0, t)
        with refused("about every t"):
            rules.induct(always, t.node, step(term(0) <= 0), at(rules.assume(always), t=t + 1))

    def shifted(self, for_base, for_onward, hypothesis_for_all=(i,)):
        """f(i, t) is cost(i + t), so each day draws on another i."""
        f, (first, onward) = define("f", [i, t], cost(i), lambda f: f(i + 1, t))
        supposed = at(rules.assume(every(f(i, t) > 0, i)), i=i + 1)
        base = step(f(i, 0) > 0, first, rules.assume(for_base))
        following = step(f(i, t + 1) > 0, onward, supposed, rules.assume(for_onward))
        return rules.induct(every(f(i, t) > 0, *hypothesis_for_all), t.node, base, following)

    def test_a_hypothesis_about_every_expert(self):
        positive = every(cost(i) > 0, i)
        assert self.shifted(positive, positive).assumptions == {positive}

    def test_a_base_for_one_expert_only(self):
        with refused("fixes i"):
            self.shifted(every(cost(i) > 0), every(x > 0))

    def test_a_step_for_one_expert_only(self):
        with refused("fixes i"):
            self.shifted(every(cost(i) > 0, i), every(Eq(i, 0)))

    def test_every_expert_cannot_be_passed_off_as_one(self):
        with refused("fixes t"):
            self.shifted(every(cost(i) > 0), every(x > 0), hypothesis_for_all=())


def interpret(theorem, symbol, body, *parameters):
    meaning = terms.Meaning(tuple(each.node for each in parameters), term(body).node)
    return rules.interpret(theorem, {getattr(symbol, "symbol", None) or symbol.node: meaning})


class TestInterpret:
    def test_in_the_formula_and_the_assumptions(self):
        theorem = step(cost(3) >= x, at(rules.assume(every(cost(i) > x, i)), i=3))
        theorem = rules.named(
            "mine", step(Term(theorem.formula), theorem, rules.axiom("ln.tangent"))
        )
        after = interpret(interpret(theorem, cost, y * t, t), x, n)
        assert after.formula == (y * 3 >= n).node
        assert after.assumptions == {every(y * i > n, i)}
        assert (after.axioms, after.lemmas) == ({"ln.tangent"}, {"mine"})

    def test_all_at_once_and_inside_arguments(self):
        pick = sequence("pick", whole=True)
        theorem = step(cost(pick(pick(n))) ** 2 >= 0)
        meanings = {
            cost.symbol: terms.Meaning((i.node,), (pick(i) + n).node),
            pick.symbol: terms.Meaning((i.node,), (2 * i).node),
            n.node: terms.Meaning((), t.node),
        }
        expected = (pick(2 * (2 * t)) + n) ** 2 >= 0
        assert rules.interpret(theorem, meanings).formula == expected.node

    def test_a_sum_in_the_meaning_captures_no_index(self):
        k, pair = natural("k"), sequence("pair", 2)

        def claim(entry):
            return Sum(Sum(entry(i + Sum(k * t, k, i)) * entry(i), t, n), i, n) ** 2 >= 0

        def row(index):
            own = natural("own")
            return Sum(Sum(pair(index, own) * y, natural("inner"), index), own, index)

        assert interpret(step(claim(cost)), cost, row(i), i).formula == claim(row).node

    @pytest.mark.parametrize("symbol", [ln, exp, sqrt, floor])
    def test_a_built_in_function_is_not_arbitrary(self, symbol):
        with refused("not arbitrary"):
            interpret(step(Eq(symbol(4), symbol(4))), symbol, 7, x)

    def test_a_defined_function_is_not_arbitrary(self):
        one, (equation,) = define("one", [t], 1)
        with refused("not arbitrary"):
            interpret(equation, one, 0, t)

    def test_a_sequence_that_a_definition_depends_on(self):
        same, (first,) = define("same", [t], cost(t))
        again, equations = define("again", [t], 0, lambda again: same(t))
        distant = step(Eq(again(t + 1), cost(t)), first, *equations)
        assumed = step(cost(t) > 0, first, rules.assume(every(same(t) > 0)))
        for theorem in (first, distant, assumed):
            with refused("depends on cost"):
                interpret(theorem, cost, -1, t)

    def test_a_definition_that_the_theorem_no_longer_mentions(self):
        same, (equation,) = define("same", [t], cost(t))
        theorem = step(cost(t) ** 2 >= 0, equation)
        assert interpret(theorem, cost, same(t) + 1, t).formula == ((same(t) + 1) ** 2 >= 0).node

    @pytest.mark.parametrize("value", [x, -1, term(1) / 2, x > 0])
    def test_a_meaning_outside_the_sort(self, value):
        pick = sequence("pick", whole=True)
        for symbol, use, parameters in ((pick, pick(0), [i]), (n, n, [])):
            with refused("NATURAL"):
                interpret(step(Implies(use < 1, Eq(use, 0))), symbol, value, *parameters)

    @pytest.mark.parametrize("parameters", [[], [i, t], [x]])
    def test_parameters_that_do_not_fit(self, parameters):
        with refused("do not fit"):
            interpret(step(cost(0) ** 2 >= 0), cost, 1, *parameters)

    def test_a_variable_takes_no_parameter(self):
        with refused("do not fit"):
            interpret(step(x**2 >= 0), x, i, i)

    def test_only_a_symbol_has_a_meaning(self):
        with refused("not a variable"):
            interpret(step(x * x >= 0), x * x, -1)

    def test_a_meaning_with_an_open_index(self):
        index = terms.build(terms.Index, terms.ZERO)
        with refused("not a complete"):
            interpret(step(Sum(cost(i), i, n) ** 2 >= 0), cost, index, t)

    def test_an_assumption_captures_no_variable(self):
        """Captured, either assumption would be true, and the formula would say that 0 = i."""
        identity = at(rules.assume(every(Eq(cost(i), i), i)), i=0)
        constant = at(rules.assume(every(Eq(x, i), i)), i=0)
        with refused("capture i"):
            interpret(identity, cost, i, t)
        with refused("capture i"):
            interpret(constant, x, i)

    def test_an_assumption_keeps_its_own_variable(self):
        everywhere = every(cost(i) > 0, i)
        after = interpret(step(cost(i) * x**2 >= 0, rules.assume(everywhere)), x, i)
        after = interpret(after, i, 2)
        assert (after.formula, after.assumptions) == (
            (cost(2) * term(2) ** 2 >= 0).node,
            {everywhere},
        )

    def test_no_assumption_is_about_every_sequence(self):
        with refused():
            rules.assume(Assumption((cost(0) > 0).node, frozenset([cost.symbol])))


class TestAssumptions:
    def test_discharge(self):
        first, second = every(x > 0), every(y > 0)
        both = step(x * y > 0, rules.assume(first), rules.assume(second))
        theorem = rules.discharge(both, [first])
        assert theorem.formula == Implies(And(x > 0), x * y > 0).node
        assert theorem.assumptions == {second}

    def test_a_hypothesis_about_every_index_is_not_about_one(self):
        everywhere = every(cost(i) > 0, i)
        elsewhere = at(rules.assume(everywhere), i=i + 1)
        with refused("every value"):
            rules.discharge(elsewhere, [every(x > 0), everywhere])
        assert rules.discharge(elsewhere, [every(cost(i) > 0)]).assumptions == {everywhere}

    def test_cut(self):
        weak, strong, other = every(cost(i) > 0, i), every(cost(i) > 1, i), every(x > 0)
        theorem = step(cost(3) * x > 0, at(rules.assume(weak), i=3), rules.assume(other))
        proof = step(cost(i) > 0, rules.assume(strong), rules.axiom("ln.tangent"))
        after = rules.cut(theorem, weak, proof)
        assert (after.formula, after.assumptions) == (theorem.formula, {strong, other})
        assert after.axioms == {"ln.tangent"}

    def test_cut_keeps_an_assumption_that_both_sides_make(self):
        weak, shared = every(x > 0), every(x > 1)
        theorem = step(x > 1, rules.assume(weak), rules.assume(shared))
        assert rules.cut(theorem, weak, step(x > 0, rules.assume(shared))).assumptions == {shared}

    def test_cut_by_a_proof_for_one_index(self):
        everywhere = every(cost(i) > 0, i)
        theorem = at(rules.assume(everywhere), i=i + 1)
        with refused("fixes i"):
            rules.cut(theorem, everywhere, rules.assume(every(cost(i) > 0)))
        with refused("another formula"):
            rules.cut(theorem, everywhere, rules.assume(every(cost(0) > 0)))

    def test_an_assumption_cannot_cut_itself_away(self):
        everywhere = every(cost(i) > 0, i)
        assumed = rules.assume(everywhere)
        assert rules.cut(assumed, everywhere, assumed).assumptions == {everywhere}
