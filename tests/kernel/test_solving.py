"""The translation and the solvers prove what is true, and nothing else."""

import operator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from fractions import Fraction
from unittest.mock import Mock

import pytest
import sympy
import z3
from hypothesis import assume, given
from hypothesis import strategies as st

from proofs.kernel import rules, solvers
from proofs.kernel.smt import Query
from proofs.kernel.solvers import Solvers, StepFailedError
from proofs.kernel.terms import KernelError
from proofs.language import (
    And,
    Eq,
    Implies,
    Ne,
    Not,
    Or,
    Sum,
    exp,
    flag,
    floor,
    ln,
    natural,
    real,
    sequence,
    sqrt,
    term,
    where,
)

x, y = real("x"), real("y")
n, k, i = natural("n"), natural("k"), natural("i")
f, g, pair = sequence("f"), sequence("g"), sequence("pair", 2)
half = Fraction(1, 2)
plain = sympy.Symbol("x")

TRUE = [
    Implies(Ne(x, 0), Eq(x / x, 1)),
    Implies(Ne(x, 0), Eq(x**-2 * x * x, 1)),
    Implies(Eq(x, y), Eq(1 / x, 1 / y)),
    Implies(x >= 0, And(Eq(sqrt(x) ** 2, x), sqrt(x) >= 0)),
    Implies(x >= 0, And(floor(x) <= x, x < floor(x) + 1)),
    Implies(And(x >= 0, x < 1), Eq(floor(x), 0)),
    Implies(Eq(x, y), Eq(ln(x), ln(y))),
    Implies(Eq(n, 2), Eq(f(n), f(2))),
    Implies(Eq(n, 2), Eq(f(2), f(n))),
    Implies(Eq(n, k), Eq(pair(1, n), pair(1, k))),
    Implies(Eq(n, k), Eq(Sum(f(i), i, n), Sum(f(i), i, k))),
    Eq(ln(term(2) ** 3 + 1 / term(2)), ln(Fraction(17, 2))),
    Implies(k < n + 1, k <= n),
    Implies(n - 1 < k, n - k <= 0),
    Implies(n > x * x, n >= 1),
    f(n) * f(n) + n >= 0,
    Eq(abs(x), where(x < 0, -x, x)),
    Eq(x**1, x),
    Eq(x * half + x * half, x),
    Eq(x * -half + x * -half, -x),
    Eq(term(-half) * -2, 1),
    Or(flag("b"), Not(flag("b"))),
    Or(And(x >= x)),
    term(sympy.Implies(sympy.And(plain > 1, plain < 3), sympy.Or(plain**2 < 9, plain < 0))),
]

FALSE = [
    Eq(x / x, 1),
    Implies(Eq(x, 0), Eq(1 / x, 0)),
    Implies(Eq(y, 0), Ne(x / y, 5)),
    Eq(1 / term(0), 0),
    Ne(1 / term(0), 0),
    Eq(sqrt(x) ** 2, x),
    sqrt(x) >= 0,
    Eq(sqrt(x**2), x),
    sqrt(4) <= 0,
    Implies(x >= 0, sqrt(x) > 0),
    floor(x) <= x,
    Implies(x >= 0, floor(x) < x),
    Eq(exp(ln(x)), x),
    Eq(ln(x), exp(x)),
    Eq(ln(x), ln(y)),
    Eq(ln(1), 0),
    Eq(f(n), g(n)),
    Eq(f(1), f(2)),
    Eq(pair(n, k), pair(k, n)),
    Implies(Eq(n, i), Eq(pair(n, k), pair(i, n))),
    Eq(Sum(f(i), i, n), Sum(g(i), i, n)),
    Eq(Sum(f(i), i, n), Sum(f(i), i, k)),
    Sum(f(i), i, n) >= 0,
    Ne(term(1) / 2, half),  # as if the division floored
    Implies(Eq(n, 1), Eq(n / 2, 0)),
    Implies(x > 0, x >= 1),
    Implies(x < n + 1, x <= n),
    Implies(n < x + 1, n <= x),
    Ne(n, 0),
    Ne(n, 1),
    Ne(n, k + 1),
    Ne(n + 1, k),
    n - 1 >= 0,
    x >= 0,
    abs(x) <= x,
    x < x,
    x > x,
    flag("b"),
]


@pytest.mark.parametrize("solver", ["z3", "cvc5"])
@pytest.mark.parametrize("claim", TRUE, ids=repr)
def test_proved(claim, solver):
    assert rules.step(claim.node, [], Solvers((solver,))).formula == claim.node


@pytest.mark.parametrize("solver", ["z3", "cvc5"])
@pytest.mark.parametrize("claim", FALSE, ids=repr)
def test_not_proved(claim, solver):
    with pytest.raises(StepFailedError, match=r"counterexample|answered sat"):
        rules.step(claim.node, [], Solvers((solver,)))


def test_instantiating_a_divisor_changes_nothing_else():
    theorem = rules.step(Implies(Eq(x, 0), Eq(x / y, 0)).node, [], Solvers())
    instance = rules.instantiate(theorem, {y.node: x.node})
    with pytest.raises(StepFailedError):
        rules.step(Ne(x, 0).node, [instance], Solvers())


def test_one_name_is_one_variable():
    with pytest.raises(KernelError, match="both called n"):
        rules.step(Eq(n, real("n")).node, [], Solvers())


def test_a_name_never_reaches_the_solver():
    hostile = real("v0 Real)(assert false)(declare-const z")
    assert "false" not in Query([], (hostile > 0).node).script


def test_a_counterexample_is_exact():
    with pytest.raises(StepFailedError) as failure:
        rules.step(Not(And(Eq(3 * x, 1), flag("b"), Eq(y * y, 2), y > 0)).node, [], Solvers())
    found = failure.value.counterexample
    assert (found[x.node], found[flag("b").node]) == (Fraction(1, 3), True)
    assert found[y.node].startswith("1.414")


@pytest.mark.parametrize("solver", ["z3", "cvc5"])
def test_unknown_is_a_failure(solver):
    claim = Implies(And(x > 0, y > 0), x**4 + y**4 + 2 >= 4 * x * y)
    with pytest.raises(StepFailedError, match="unknown"):
        rules.step(claim.node, [], Solvers((solver,), work=1))
    assert rules.step(claim.node, [], Solvers((solver,)))


@pytest.mark.parametrize("interrupted", [False, True])
def test_nothing_of_one_query_is_left_for_the_next(interrupted, monkeypatch):
    absurd = rules.assume(rules.Assumption(And(flag("b"), Not(flag("b"))).node))
    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        if interrupted:
            patch.setattr(z3.Solver, "check", Mock(side_effect=KeyboardInterrupt))
        rules.step(Eq(0, 1).node, [absurd], Solvers())
    with pytest.raises(StepFailedError) as failure:  # its first unknown is now a real
        rules.step(Not(Eq(x, 3)).node, [], Solvers())
    assert failure.value.counterexample == {x.node: 3}


@pytest.mark.parametrize("refuser", ["z3", "cvc5"])
def test_each_solver_has_a_veto(refuser, monkeypatch):
    def refuse(query, limits):
        raise StepFailedError("no")

    monkeypatch.setitem(solvers._ASK, refuser, refuse)
    with pytest.raises(StepFailedError, match="no"):
        rules.step(Eq(0, 0).node, [], Solvers(("z3", "cvc5")))


@pytest.mark.parametrize("word", ["", "sat", "unknown", "unsupported", "unsatunsat"])
def test_only_one_word_closes_a_query(word, monkeypatch):
    monkeypatch.setitem(solvers._ASK, "z3", lambda query, limits: (word, None))
    with pytest.raises(StepFailedError, match="answered"):
        rules.step(Eq(0, 0).node, [], Solvers())


def test_no_solver_proves_nothing():
    with pytest.raises(KernelError, match="needs a solver"):
        rules.step(Eq(0, 1).node, [], Solvers(()))


def test_the_observer_sees_a_stand_alone_script():
    seen = []
    rules.step((x**2 >= 0).node, [], Solvers(observer=seen.append))
    (query,) = seen
    assert query.script.startswith("(set-logic QF_NRA)")
    assert "^" not in query.script  # solvers disagree on 0^0
    solver = z3.Solver()
    solver.from_string(query.script)
    assert solver.check() == z3.unsat


# Each tree is a term beside its value at x = −3/2 and n = 2, computed by Python alone.
leaves = st.sampled_from([(x, Fraction(-3, 2)), (n, Fraction(2))]) | st.builds(
    lambda top, bottom: (term(Fraction(top, bottom)), Fraction(top, bottom)),
    st.integers(-4, 4),
    st.integers(1, 3),
)
OPERATIONS = [operator.add, operator.sub, operator.mul, operator.truediv]
RELATIONS = [(Eq, operator.eq), (Ne, operator.ne)] + [
    (relation, relation) for relation in (operator.lt, operator.le, operator.gt, operator.ge)
]


def operate(operation, left, right):
    assume(right[1] != 0)
    return operation(left[0], right[0]), operation(left[1], right[1])


def choose(relation, left, right):
    condition = relation[0](left[0], right[0])
    value = left[1] ** 2 if relation[1](left[1], right[1]) else -abs(right[1])
    return where(condition, left[0] ** 2, -abs(right[0])), value


trees = st.recursive(
    leaves,
    lambda parts: (
        st.builds(operate, st.sampled_from(OPERATIONS), parts, parts)
        | st.builds(choose, st.sampled_from(RELATIONS), parts, parts)
    ),
    max_leaves=8,
)


@given(trees)
def test_the_solver_gives_a_term_the_value_that_python_does(tree):
    point = And(Eq(x, Fraction(-3, 2)), Eq(n, 2))
    rules.step(Implies(point, Eq(*tree)).node, [], Solvers())
    with pytest.raises(StepFailedError):
        rules.step(Implies(point, Ne(*tree)).node, [], Solvers())


def test_a_counterexample_holds_only_the_steps_own_unknowns():
    """Solving a product for one factor, z3 adds its own division by 0 to the model."""
    with pytest.raises(StepFailedError) as failure:
        rules.step(Implies(Eq(x * y, 3), y < 0).node, [], Solvers())
    values = failure.value.counterexample
    assert values.keys() == {x.node, y.node}
    assert values[x.node] * values[y.node] == 3


def test_threads_can_ask_at_once():
    def holds(shift):
        try:
            return bool(rules.step(((x + shift) ** 2 + shift % 2 > 0).node, [], Solvers()))
        except StepFailedError:
            return False

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(holds, range(200))) == [False, True] * 100


def test_cvc5_tries_again_where_its_quick_mode_gives_up():
    import cvc5

    attempts = []
    parser = cvc5.InputParser

    def hobbled(solver):
        attempts.append(solver)
        if len(attempts) == 1:
            solver.setOption("rlimit-per", "1")
        return parser(solver)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cvc5, "InputParser", hobbled)
        rules.step((x**2 + y**2 >= 2 * x * y).node, [], Solvers(("cvc5",)))
        rules.step((x**2 >= 0).node, [], Solvers(("cvc5",)))
    assert len(attempts) == 3
