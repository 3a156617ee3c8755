from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofs.claims.formula.parse import parse
from reference import InputError


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("M ≤ 2(1+η)m + (2/η) ln n", "M <= 2*(1 + eta)*m + 2/eta*ln(n)"),
        ("M =< 2.41[m + log₂ N]", "M <= 2.41*(m + log2(n))"),
        ("C − c ⩽ ηT + ln n / η", "C - c <= eta*T + ln(n)/eta"),
        ("C <= c + 2√(T·ln n)", "C <= c + 2*sqrt(T*ln(n))"),
        (r"$M \le \frac{2 \ln n}{\eta} + 3 \cdot m$", "M <= 2*ln(n)/eta + 3*m"),
        ("T ≥ 4 ln n / η²", "T >= 4*ln(n)/(eta*eta)"),
        ("M < n^0.5 + T**-1", "M < sqrt(n) + 1/T"),
        ("M <= ln(n)^2 + ln n^2", "M <= ln(n)*ln(n) + ln(n*n)"),
        ("M >= -m^2", "M >= -(m*m)"),
        ("C <= (ηc + ln n)/(1 - e^-η)", "C <= (eta*c + ln(n))/(1 - exp(-eta))"),
        (r"C \le \frac{e}{e-1} c + \exp(\eta)", "C <= e/(e - 1)*c + exp(eta)"),
        (
            r"η = \min\{1/2, √(ln n/T), 1/n\}, T > 0",
            "eta = min(min(0.5, sqrt(ln(n)/T)), 1/n) and T > 0",
        ),
        ("β^m <= max(n, 2e)", "exp(m*ln(beta)) <= max(n, 2*e)"),
        ("0 < η ≤ ½, n == 2^10", "0 < eta and eta <= 0.5 and n = 1024"),
        ("M <= 1e-3 - (m - 1)", "M <= 0.001 - (m - 1)"),
    ],
)
def test_reads_what_people_type(typed, plain):
    assert " and ".join(map(str, parse(typed))) == plain
    assert parse(plain) == parse(typed)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("M <= log(n)", "character 6 .* ambiguous: write ln or log2"),
        ("M <= log n", "ambiguous"),
        ("M <= log20", "ambiguous"),
        ("M <= ln(n)/2eta", "a/b c is ambiguous"),
        ("M <= ln 2n", "ln a b is ambiguous"),
        ("M <= m ln 1/β", "ln a/b is ambiguous"),
        ("M <= 3m* + 3 log2 n", "takes no star"),
        ("M(T) <= 3m", "character 1 .* write M or M\\*T"),
        ("M <= T^1/2", "a\\^1/b is ambiguous"),
        (r"M <= \sqrt[3]{T}", "square root"),
        ("M <= floor(m)", "'floor' is unknown"),
        ("M <= max(m)", "two values or more"),
        ("M <= ln(m, 2)", "expected '\\)'"),
        ("M <= (2e-1)m", "2e-1 is ambiguous"),
        ("M <= e^-ηT", "end of this exponent"),
        ("M <= e^η/2", "end of this exponent"),
        ("M <= exp η/2", "exp a/b is ambiguous"),
        ("M <= __import__('os')", "unknown"),
        ("M <= (m", "at the end .* expected '\\)'"),
        ("M <= m 2", "expected an operator"),
        ("M + 1", "expected a comparison"),
        ("", "expected a number"),
        ("M <= 1/0", "divides by zero"),
        ("M <= ln(0)", "not defined"),
        ("M <= 9^9^9", "limited to"),
        ("M <= ((m^9)^9)^9", "limited to 300 parts"),
        ("M <= " + "(" * 100, "nesting"),
        ("M <= " + "m+" * 300, "500 characters"),
    ],
)
def test_refuses_with_the_cause(typed, message):
    with pytest.raises(InputError, match=message):
        parse(typed)


@given(
    st.lists(st.sampled_from([*"Mmn2.+-*/^()<=, ", "ln", "sqrt", "eta", "0", "e", "min"])).map(
        "".join
    )
)
def test_any_text_is_read_back_or_refused(text):
    try:
        comparisons = parse(f"M <= {text}")
    except InputError:
        return
    assert parse(" and ".join(map(str, comparisons))) == comparisons


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("log2(n) >= 3", True),
        ("log2(n) > 3", False),
        ("ln(n) < 2.0794415416798359283", True),
        ("ln(n) < 2.0794415416798359282", False),
        ("min(e, n/3) = 8/3", True),
        ("max(e, n/3) < 2.7182818284590452353", False),
        ("min(1/T, 1) = 1", None),
        ("n/T >= 0", None),
        ("ln(T) < 1", None),
    ],
)
def test_truth_is_exact_and_knows_where_it_is_undefined(formula, expected):
    assert parse(formula)[0].truth({"n": Fraction(8), "T": Fraction(0)}) is expected
