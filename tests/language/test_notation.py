from fractions import Fraction
from random import Random

import pytest

from proofs.kernel import terms
from proofs.kernel.rules import Assumption
from proofs.language import (
    And,
    Checker,
    Eq,
    Implies,
    Lemma,
    Ne,
    Not,
    Or,
    Sum,
    Term,
    exp,
    ln,
    log2,
    real,
    sequence,
    sqrt,
    term,
    where,
)
from proofs.language.evaluation import Evaluator
from proofs.language.printing import notation, styles
from proofs.language.printing.notation import Printer
from proofs.lemmas import hedge, mwu, voting
from proofs.lemmas.setting import T, beta, cost, eta, i, j, n, over_days, power, t, x, y
from tests.language.reader import from_latex, read

HALF = Fraction(1, 2)
potential, paid = mwu.run.potential, mwu.run.score
own = sequence("f")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (1 - eta * x, "1 − ηx"),
        (x - (y - 1), "x − (y − 1)"),
        (x / (2 * y), "x/(2y)"),
        (ln(n) / eta, "(ln n)/η"),
        (ln(x) * y, "(ln x)y"),
        ((-x) ** 2, "(−x)²"),
        (Fraction(241, 100) * (voting.m + log2(n)) >= voting.M, "M ≤ 2.41(m + log₂ n)"),
        (Eq(potential(0), n), "Φ¹ = n"),
        (potential(T) >= power(beta, voting.m), "Φ^(T+1) ≥ β^m"),
        (potential(t + 1) <= potential(t), "Φ^(t+1) ≤ Φ^t"),
        (Eq(paid(t + 1), paid(t) + cost(j, t) + t), "Cₜ = C_(t−1) + cⱼ^t + t − 1"),
        (over_days(cost(i, t) ** 2), "Σ[t=1…T] (cᵢ^t)²"),
        (Sum(cost(i, j), j, t) + cost(i, t), "Σ[s=1…t − 1] cᵢ^s + cᵢ^t"),
        (And(x > 0, x <= HALF), "0 < x ≤ ½"),
        (own(t + 1) <= Sum(own(t), t, T) + t, "f(t + 1) ≤ Σ[s<T] f(s) + t"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_prints_as_the_notes_do(formula, expected):
    assert notation.text(formula.node) == expected


def test_a_hidden_argument_shows_once_it_is_not_the_default():
    halved = terms.substitute(potential(T).node, {eta.node: (eta / 2).node})
    assert notation.text(halved) == "Φ^(T+1)[η := η/2]"


def test_one_letter_never_stands_for_two_things():
    assert "Φ" not in notation.text((potential(T) <= hedge.run.potential(T)).node)
    assert notation.text((voting.M + voting.m <= real("M") + real("m")).node) == (
        "M_T + Σ[t=1…T] eᵢ^t ≤ M + m"
    )


def test_hypotheses_and_conclusion_agree_on_the_day():
    shown = notation.statement([Assumption((t >= 3).node)], (potential(t) > 0).node)
    assert shown == "if t − 1 ≥ 3, then Φ^t > 0"


@pytest.mark.parametrize(("function", "value"), [(potential, "t = 4"), (own, "t = 3")])
def test_a_counterexample_means_the_same_t_as_its_goal(function, value):
    def argument(proof):
        return proof.have(Implies(Eq(t, 3), function(t) < 0), "False.")

    assert f"    {value}\n" in Checker().check(Lemma("false", "", argument)).failure


def test_lines_break_where_a_formula_is_loosest():
    node = And(x + y + 1 <= x * y + 2, x + y >= 3).node
    marked = Printer([node]).formula(node).marked
    assert styles.lines(marked, 22) == ["x + y + 1 ≤ x·y + 2", "and x + y ≥ 3"]


def _count(random, counts):
    return random.choice([*counts, term(0), term(2), random.choice(counts) + 1])


def _number(random, depth, counts):
    def part():
        return _number(random, depth - 1, counts)

    def count():
        return _count(random, counts)

    def total():
        index = random.choice([j, t])
        body = _number(random, depth - 1, [*counts, index])
        return Sum(body, index, random.choice([T, n, count()]))

    def minimum():
        first, second = part(), part()
        return where(first < second, first, second)

    leaves = [
        lambda: random.choice([x, y, eta]),
        lambda: term(random.choice([1, 2, -1, -3, HALF, Fraction(9, 10), Fraction(-4, 3)])),
        count,
        lambda: cost(count(), count()),
        lambda: random.choice([potential, paid])(count()),
        lambda: over_days(cost(count(), t)),
    ]
    branches = [
        lambda: part() + part(),
        lambda: part() - part(),
        lambda: part() * part(),
        lambda: part() * part(),
        lambda: part() / part(),
        lambda: -part(),
        lambda: part() ** random.choice([2, 3, -1, -2]),
        lambda: power(part(), count()),
        lambda: random.choice([ln, log2, sqrt, exp, abs])(part()),
        lambda: where(
            _claim(random, depth - 1, counts), *random.choice([(1, 0), (part(), part())])
        ),
        total,
        minimum,
    ]
    return random.choice(branches if depth > 0 and random.random() < 0.85 else leaves)()


def _claim(random, depth, counts):
    a, b, c = (_number(random, depth, counts) for _ in range(3))
    if depth <= 0 or random.random() < 0.4:
        simple = [a < b, a <= b, a > b, a >= b, Eq(a, b), Ne(a, b)]
        return random.choice([*simple, And(a > b, a <= c), Or(Eq(a, 0), Eq(a, 1))])
    p, q = (_claim(random, depth - 1, counts) for _ in range(2))
    return random.choice([And(p, q), Or(p, q), Implies(p, q), Not(p)])


class _Rational(Evaluator):
    """Any functions will do in place of ln, exp and √, and rational ones compare exactly."""

    built_in = {  # noqa: RUF012
        terms.LN: lambda value: value * value + 3,
        terms.EXP: lambda value: 5 * value + 1,
        terms.SQRT: lambda value: value * value - 7,
    }


def _cost(expert, count):
    return Fraction((3 * expert + 5 * count) % 7 - 2, 4)


@pytest.mark.parametrize("style", [styles.TEXT, styles.LATEX], ids=["text", "latex"])
def test_what_is_printed_reads_back_with_the_same_value(style):
    values = {"x": Fraction(5, 3), "y": Fraction(-2, 7), "eta": Fraction(1, 5)}
    values |= {"n": 2, "T": 3, "t": 1, "i": 1}
    evaluate = _Rational(values, lambda _, at: _cost(*at))
    fake = _Rational.built_in
    # What each letter means in the notes, where days count from 1.
    letters = values | {
        "η": values["eta"],
        "ln": fake[terms.LN],
        "log₂": lambda value: Fraction(fake[terms.LN](value), fake[terms.LN](2)),
        "exp": fake[terms.EXP],
        "√": fake[terms.SQRT],
        "c_^": lambda expert, day: _cost(expert, day - 1),
        "c_": lambda expert: sum(_cost(expert, count) for count in range(values["T"])),
        "c": sum(_cost(values["i"], count) for count in range(values["T"])),
        "Φ^": lambda day: evaluate(potential(day - 1).node),
        "w_^": lambda expert, day: evaluate(mwu.run.weights(expert, day - 1).node),
        "C_": lambda days: evaluate(paid(days).node),
        "C": evaluate(paid(T).node),
    }
    random, compared = Random(0), 0
    for trial in range(700):
        formula: Term = _number(random, 3, [T, t, i]) if trial % 4 else _claim(random, 1, [T, t])
        try:
            expected = evaluate(formula.node)
        except ZeroDivisionError:
            continue
        printer = Printer([formula.node], style)
        shown = str(printer.formula(formula.node))
        shown = from_latex(shown) if style is styles.LATEX else shown
        assert read(shown, letters | {"t": values["t"] + printer.numbers_days}) == expected, shown
        compared += 1
    assert compared > 500


@pytest.mark.parametrize("careless", ["x/y·x", "ln x·y", "x − y + x", "−x²"])
def test_the_reader_tells_a_dropped_bracket(careless):
    meant = {"x/y·x": "(x/y)·x", "ln x·y": "(ln x)·y", "x − y + x": "x − (y + x)", "−x²": "(−x)²"}
    names = {"x": 2, "y": 3, "ln": lambda value: value + 1}
    assert read(careless, names) != read(meant[careless], names)
