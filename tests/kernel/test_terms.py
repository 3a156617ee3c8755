"""The traps in sympy: what it would rewrite, drop or misread."""

from fractions import Fraction

import pytest
import sympy

from proofs.kernel import terms
from proofs.kernel.terms import Apply, Index, KernelError, Sort, Total, build, shape
from proofs.language import (
    And,
    Eq,
    Implies,
    Not,
    Or,
    Sum,
    Term,
    flag,
    floor,
    ln,
    natural,
    real,
    sequence,
    term,
    where,
)

x, y = real("x"), real("y")
n, i, j = natural("n"), natural("i"), natural("j")
pair = sequence("pair", 2)
plain = sympy.Symbol("x")


@pytest.mark.parametrize(
    "expression",
    [
        sympy.Float(0.5),
        plain + 0.5,
        sympy.Symbol("p", positive=True) + 1,
        sympy.Symbol("p", positive=True) > 0,  # sympy has made it True
        sympy.Symbol("k", integer=True),
        terms.Natural("k", positive=True),
        sympy.Dummy("x"),
        sympy.Sum(1, (plain, 3, 0)),
        sympy.log(plain),
        sympy.sqrt(plain),
        plain**plain,
        sympy.Pow(plain, 0, evaluate=False),
        sympy.Function("f")(plain),
        sympy.Piecewise((1, plain > 0), (0, True)),
        sympy.floor(plain),
        sympy.oo,
        sympy.nan,
        sympy.zoo,
        sympy.pi,
        sympy.I,
        terms.LN,
        build(terms.All),
        build(Apply, plain, plain),
        build(Index, terms.MINUS_ONE),
        build(Index, plain),
    ],
    ids=str,
)
def test_refused(expression):
    with pytest.raises(KernelError):
        shape(expression)


@pytest.mark.parametrize("value", [0.5, "x + 1", True, None])
def test_only_numbers_and_terms_enter_a_statement(value):
    with pytest.raises(KernelError, match="not allowed"):
        term(value)


@pytest.mark.parametrize(
    "misuse", [lambda: bool(x > 0), lambda: x == y, lambda: x != y, lambda: 0 < x < 1, lambda: x**y]
)
def test_python_never_answers_for_a_term(misuse):
    with pytest.raises(KernelError):
        misuse()


@pytest.mark.parametrize(
    "ill_sorted",
    [
        lambda: pair(x, 0),
        lambda: pair(0, n - 1),
        lambda: pair(0, n / 2),
        lambda: pair(0),
        lambda: pair(0, 0, 0),
        lambda: Sum(1, i, x),
        lambda: Sum(1, i, -3),
        lambda: Sum(x > 0, i, n),
        lambda: And(x > 0, x),
        lambda: Implies(x, x > 0),
        lambda: Not(n),
        lambda: where(x, 1, 0),
        lambda: where(x > 0, x > 1, 0),
        lambda: Eq(flag("b"), 1),
        lambda: ln(flag("b")),
    ],
)
def test_sorts_are_checked(ill_sorted):
    with pytest.raises(KernelError):
        ill_sorted()


@pytest.mark.parametrize(
    ("value", "sort"),
    [
        (term(0), Sort.NATURAL),
        (term(-1), Sort.INTEGER),
        (term(Fraction(1, 2)), Sort.REAL),
        (term(Fraction(-7, 3)), Sort.REAL),
        (2 * n + 1, Sort.NATURAL),
        (n**1, Sort.NATURAL),
        (n**-1, Sort.REAL),
        (n - 1, Sort.INTEGER),
        (n + x, Sort.REAL),
        (abs(x), Sort.REAL),
        (floor(x), Sort.NATURAL),
        (where(x > 0, 1, 0), Sort.NATURAL),
        (where(x > 0, x, 0), Sort.REAL),
        (where(x > 0, 0, x), Sort.REAL),
        (Sum(i, i, n), Sort.NATURAL),
        (Sum(x, i, n), Sort.REAL),
        (Or(flag("b"), x > 0), Sort.TRUTH),
        (term(sympy.Symbol("r", real=True)), Sort.REAL),
    ],
)
def test_sort(value, sort):
    assert shape(value.node).sort is sort


def test_nothing_is_rewritten():
    assert (x / x).node != terms.ONE
    assert (x - x).node != terms.ZERO
    assert Eq(x, x).node is not sympy.true
    assert terms.substitute((x / y).node, {y.node: x.node}) == (x / x).node
    assert (x + y).node != (y + x).node


def test_plain_sympy_connectives_are_kept_whole_by_substitution():
    other = sympy.Symbol("y")
    for connective, own in ((sympy.And, And), (sympy.Or, Or)):
        merged = terms.substitute(connective(plain > 0, other > 0), {other: plain})
        assert merged == own(x > 0, x > 0).node


def test_a_sums_index_has_no_name():
    assert Sum(pair(i, n), i, n).node == Sum(pair(j, n), j, n).node
    assert shape(Sum(pair(i, j), i, n).node).variables == {j.node, n.node}


def test_an_index_is_known_by_its_name_and_not_its_identity():
    body = pair(natural("fresh"), 0)
    sympy.core.cache.clear_cache()
    assert shape(Sum(body, natural("fresh"), 3).node).variables == frozenset()


def test_substitution_does_not_capture():
    moved = terms.substitute(Sum(pair(i, j), i, j).node, {j.node: i.node})
    assert moved == Sum(pair(n, i), n, i).node
    assert moved != Sum(pair(i, i), i, i).node


def test_nested_sums_keep_their_indices_apart():
    nested = Sum(Sum(pair(i, j), j, i) + i, i, n)
    assert nested.node != Sum(Sum(pair(j, j), j, i) + i, i, n).node
    assert (
        terms.summand(nested.node, (j + 1).node) == (Sum(pair(j + 1, n), n, j + 1) + (j + 1)).node
    )
    deep = Sum(Sum(Sum(pair(i, j) * n, n, 2), j, 3), i, 4)
    assert terms.summand(deep.node, terms.ONE) == Sum(Sum(pair(1, j) * n, n, 2), j, 3).node


def test_an_argument_keeps_its_own_indices_inside_a_meanings_sum():
    f, k, m = sequence("f"), natural("k"), natural("m")
    argument = Sum(Sum(i + k, k, 2), j, 3)
    meaning = terms.Meaning((m.node,), Sum(pair(m, j), j, 4).node)
    moved = terms.interpret(Sum(f(argument), i, n).node, {f.symbol: meaning})
    assert moved == Sum(Sum(pair(argument, j), j, 4), i, n).node


def test_a_loose_index_is_no_term():
    loose = Sum(pair(i, 0), i, n).node.args[1]
    in_the_count = build(Total, build(Index, terms.ZERO), terms.ONE)
    too_deep = build(Total, n.node, build(Index, terms.ONE))
    for misuse in (
        lambda: terms.substitute(Sum(x, i, n).node, {x.node: loose}),
        lambda: terms.require(in_the_count, Sort.REAL),
        lambda: terms.summand(too_deep, terms.ZERO),
        lambda: Sum(Term(loose), j, n),
    ):
        with pytest.raises(KernelError, match="not a complete"):
            misuse()


def test_a_summand_stands_at_a_natural_position():
    with pytest.raises(KernelError, match="NATURAL"):
        terms.summand(Sum(i, i, n).node, x.node)


def test_a_function_of_no_arguments_is_a_complete_term():
    constant = terms.build(terms.Apply, terms.function("constant", (), terms.Sort.REAL))
    assert terms.shape(constant) == terms.Shape(terms.Sort.REAL)
