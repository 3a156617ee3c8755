"""Terms as ordinary sympy expressions, and back."""

from fractions import Fraction

import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from math_core import LatexToMathML

from proofs.language import (
    And,
    Eq,
    Implies,
    KernelError,
    Lemma,
    Max,
    Min,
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
from proofs.language.evaluation import Evaluator
from proofs.library import lemma_named
from reference import Real
from reference.errors import UndecidedError

x, y, n, j, k = real("x"), real("y"), natural("n"), natural("j"), natural("k")
f, on = sequence("f"), flag("on")
X, Y = sympy.symbols("x y")
N, J = sympy.symbols("n j", integer=True, nonnegative=True)

counts = st.sampled_from([n, j, k, j + 1, term(0), term(2)])
leaves = st.sampled_from([x, y, term(-2), term(Fraction(1, 3))]) | counts | counts.map(f)


def claims(numbers):
    compare = st.sampled_from([Eq, Ne, lambda a, b: a < b, lambda a, b: a >= b])
    plain = st.builds(lambda how, a, b: how(a, b), compare, numbers, numbers) | st.just(on)
    join = st.sampled_from([And, Or, Implies, lambda a, _: Not(a)])
    return plain | st.builds(lambda how, a, b: how(a, b), join, plain, plain)


def larger(smaller):
    one = [abs, lambda a: a**2, lambda a: (a**2 + 1) ** -2, lambda a: floor(abs(a))]
    two = [Min, Max, lambda a, b: a + b, lambda a, b: a - b, lambda a, b: a * b]
    return st.one_of(
        st.builds(lambda how, a: how(a), st.sampled_from(one), smaller),
        st.builds(lambda how, a, b: how(a, b), st.sampled_from(two), smaller, smaller),
        st.builds(where, claims(smaller), smaller, smaller),
        st.builds(Sum, smaller, st.sampled_from([j, k]), counts),
    )


rationals = st.recursive(leaves, larger, max_leaves=7)
outer = st.sampled_from(
    [lambda a: a, lambda a: ln(abs(a) + 1), lambda a: sqrt(abs(a)), lambda a: exp(-abs(a))]
)
small = st.integers(0, 3)
fractions = st.fractions(-2, 2, max_denominator=3)
points = st.fixed_dictionaries(
    {"x": fractions, "y": fractions, "n": small, "j": small, "k": small, "on": st.booleans()}
)


def ours(value, point):
    return Real.of(Evaluator(point, lambda _, at: Fraction(at[0] - 1, 2))(value.node))


def theirs(expression, point):
    """By plain recursion, so that only the expression's meaning is tested and not `doit`."""
    if expression.is_Symbol:
        return sympy.sympify(point[expression.name])
    if isinstance(expression, sympy.Sum):
        *inner, (index, first, last) = expression.limits
        body = sympy.Sum(expression.function, *inner) if inner else expression.function
        span = range(theirs(first, point), theirs(last, point) + 1)
        return sympy.Add(*(theirs(body, point | {index.name: each}) for each in span))
    parts = [theirs(part, point) for part in expression.args]
    if expression.func == sympy.Function("f"):
        return (parts[0] - 1) / 2
    return expression.func(*parts) if parts else expression


@settings(max_examples=400, derandomize=True, deadline=None)
@given(rationals, outer, points)
def test_both_conversions_keep_the_evaluators_value(inner, wrap, point):
    value = wrap(inner)
    expression = sympy.sympify(value)
    expected = float(ours(value, point).lower)
    assert float(theirs(expression, point)) == pytest.approx(expected, rel=1e-12, abs=1e-12)
    try:
        back = ours(term(expression), point)
    except UndecidedError:
        assume(False)
    assert float(back.lower) == pytest.approx(expected, rel=1e-12, abs=1e-12)


def test_an_ordinary_expression():
    value = where(x > 0, ln(x), exp(y)) + sqrt(y) * Sum(f(j), j, n)
    cases = sympy.Piecewise((sympy.log(X), X > 0), (sympy.exp(Y), True))
    assert sympy.sympify(value) == cases + sympy.sqrt(Y) * sympy.Sum(
        sympy.Function("f")(J), (J, 0, N - 1)
    )


def test_latex_and_lambdify():
    assert sympy.latex(ln(x) <= x - 1) == r"\log{\left(x \right)} \leq x - 1"
    assert "ln" in sympy.latex(ln(x).node)
    assert sympy.lambdify([X, N], Sum(j * sqrt(x), j, n), "math")(4, 4) == 12
    assert sympy.lambdify([x, y], exp(x) * y, "math")(0, 3) == 3


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (sympy.log(X), ln(x)),
        (sympy.Symbol("x", real=True), x),
        (sympy.E, exp(1)),
        (X ** sympy.Rational(-3, 4), sqrt(sqrt(x)) ** -3),
        (2**X, exp(x * ln(2))),
        (sympy.Min(X, Y), Min(x, y)),
        (sympy.Sum(sympy.Function("f")(X), (X, 1, N)), Sum(f(j + 1), j, n)),
        (sympy.Sum(J, (J, 0, J - 1), (J, 0, N - 1)), Sum(Sum(k, k, j), j, n)),
    ],
)
def test_from_sympy(expression, expected):
    sympy.sympify(f(0))  # other tests have an f too
    assert term(expression).node == expected.node


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        (sympy.sin(X), "not allowed"),
        (X / 2.0, "not allowed"),
        (sympy.Symbol("x", positive=True), "state them as hypotheses"),
        (sympy.Sum(J, (J, 0, X)), "natural number"),
        (sympy.Sum(J, (J, 2, N)), "natural number"),
        (sympy.Piecewise((1, X > 0)), "last case"),
    ],
)
def test_what_has_no_term(expression, cause):
    with pytest.raises(KernelError, match=cause):
        term(expression)


def test_two_things_of_one_name_are_not_merged():
    with pytest.raises(KernelError, match="both called g"):
        sympy.sympify(sequence("g")(0) - sequence("g")(0))


def test_sympys_operators_leave_a_term_as_written():
    assert (sympy.Rational(1, 2) * x).node == (Fraction(1, 2) * x).node
    assert (X + ln(x)).node == (x + ln(x)).node


def test_a_notebook_shows_mathematics():
    assert ln(x)._repr_latex_() == r"$\displaystyle \ln x$"
    theorem = lemma_named("ln.one_minus_upper")
    stated, derived = theorem._repr_latex_(), theorem.check()._repr_latex_()
    assert r"\ln(1 - x) \le -x" in stated
    assert "(proved)" in stated
    assert "1. &" in derived
    assert "<mtable" in LatexToMathML().convert_with_local_state(
        derived.strip("$"), displaystyle=True
    )


def test_a_notebook_shows_a_failure_and_keeps_text_as_text():
    shown = Lemma(r"}\href{$<b>", "", lambda proof: proof.have(x < x))._repr_latex_()
    assert "(failed)" in shown
    assert not any(part in shown for part in (r"\href", "<b>", "{$"))


def test_a_case_about_an_index_stays_inside_its_sum():
    large = Sum(where(j > 1, j, 0), j, n)
    for value, expected in ((where(large > 4, 1, 0), 1), (Sum(large * k + 1, k, 3), 18)):
        expression = sympy.sympify(value)
        assert expression.subs(N, 4).doit() == expected
        for module in ("math", "mpmath", "numpy"):
            assert sympy.lambdify(N, expression, module)(4) == expected
