"""Enclosures hold the true value, by mpmath at a far higher precision, and decide exactly."""

import decimal
import math
import operator
import random
from fractions import Fraction

import gmpy2
import mpmath
import numpy as np
import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st

from reference import Hedge, InputError, MultiplicativeWeights, Real, UndecidedError, tuned_rate
from reference.arithmetic import reals
from reference.arithmetic.intervals import UNSURE, Interval
from reference.arithmetic.numbers import rational
from reference.arithmetic.vectors import ExactVector

mp = mpmath.mp.clone()
mp.prec = 1000
fractions = st.builds(Fraction, st.integers(-(10**25), 10**25), st.integers(1, 10**22))
FUNCTIONS = [
    (reals.ln, mp.ln),
    (reals.log2, lambda x: mp.log(x, 2)),
    (reals.sqrt, mp.sqrt),
    (lambda x: reals.exp(1 / (x + 1)), lambda x: mp.exp(1 / (x + 1))),
]


def precise(value):
    return mp.mpf(value.numerator) / value.denominator


def encloses(number, true):
    slop = abs(true) * mp.mpf(2) ** -900
    return precise(number.lower) - slop <= true <= precise(number.upper) + slop


@pytest.mark.parametrize(("ours", "theirs"), FUNCTIONS)
@given(fractions.map(abs).filter(bool))
def test_functions(ours, theirs, value):
    assert encloses(ours(value), theirs(precise(value)))


@pytest.mark.parametrize("k", range(30, 70))
def test_the_logarithm_just_above_one(k):
    assert encloses(reals.ln(1 + Fraction(1, 2**k)), mp.ln(1 + mp.mpf(2) ** -k))


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
@given(fractions, fractions.filter(bool))
def test_arithmetic(operation, left, right):
    for number in (operation(Real.of(left), right), operation(left, Real.of(right))):
        assert number.lower <= operation(left, right) == number.exact() <= number.upper


def test_an_enclosure_that_misses_would_show():
    assert not encloses(reals.ln(2), mp.ln(2) + mp.mpf(2) ** -55)


@pytest.mark.parametrize("exponent", range(-3, 6))
def test_powers(exponent):
    assert (Real.of("-2/3") ** exponent).exact() == Fraction(-2, 3) ** exponent


def test_no_other_exponents():
    with pytest.raises(InputError, match="whole exponents"):
        Real.of(4) ** 0.5


def test_equalities_are_decided():
    assert reals.log2(2**172) == 172
    assert reals.ln(2) and not reals.ln(1)
    assert reals.log2(Fraction(1, 8)) + Fraction(1, 3) == Fraction(-8, 3)
    assert reals.ln(1) / reals.ln(3) == 0
    assert reals.ln(1) + Fraction(1, 10) <= Fraction(1, 10)
    assert reals.sqrt(Fraction(1, 9)) == Fraction(1, 3)
    assert reals.total(["1/3"] * 3000) == 1000


def test_a_hair_is_decided():
    assert reals.log2(2**1000 - 1) < 1000 < reals.log2(2**1000 + 1)
    assert Real.of("1/10") + Fraction(1, 10**20000) > Fraction(1, 10)


def test_no_guess_where_enclosures_cannot_tell():
    with pytest.raises(UndecidedError):
        assert reals.ln(4) <= 2 * reals.ln(2)


def test_outside_the_domain():
    for number in (reals.ln(0), reals.ln(-1), reals.sqrt(-1)):
        with pytest.raises(InputError, match="not defined"):
            number.sign()
    with pytest.raises(InputError, match="no known exact"):
        reals.ln(2).exact()


def test_dividing_by_an_interval_around_zero_gives_no_bound():
    near_zero = Interval.around(Fraction(1, 3), 64) - Fraction(1, 3)
    assert not (Interval.around(1, 64) / near_zero).is_finite


def one_day(costs, learner=MultiplicativeWeights):
    return learner(2, "1/2").run([costs]).expected_cost


@pytest.mark.parametrize("learner", [MultiplicativeWeights, Hedge])
@pytest.mark.parametrize(
    ("costs", "mean"), [([0.1, 0.2], 0.15), ([1e-30, 3e-30], 2e-30), ([0.1, -0.1], 0.0)]
)
def test_a_total_becomes_the_double_beside_it(learner, costs, mean):
    assert repr(float(one_day(costs, learner))) == repr(mean)


@given(fractions)
def test_float_is_the_nearest_double_or_its_neighbour(value):
    blurred = Real.of(value) + reals.ln(3) - reals.ln(3)
    assert math.nextafter(float(blurred), float(value)) == float(value)


def test_round_and_format():
    cost = one_day([0.1, 0.2345])
    assert (round(cost, 3), round(cost), round(10 * cost)) == (0.167, 0, 2)
    assert (f"{cost:.3f}", f"{cost:>9.2e}", f"{cost:.1%}") == ("0.167", " 1.67e-01", "16.7%")
    assert f"{cost}" == repr(cost)
    assert abs(-cost) == cost
    assert -math.inf < cost < math.inf


@given(fractions | st.integers(-99, 99).map(lambda k: Fraction(k, 20)), st.integers(-2, 30))
def test_every_rounding_is_that_of_the_fraction(value, digits):
    number = Real.of(value) / 3 * 3
    for rounding in (int, round, math.floor, math.ceil, math.trunc, lambda x: x // Fraction(1, 10)):
        assert (type(whole := rounding(number)), whole) == (int, rounding(value))
    assert (+number % 3).exact() == value % 3
    assert rational(round(number, digits)) == round(value, digits)
    assert Fraction(f"{number:.{abs(digits)}f}") == round(value, abs(digits))


@given(
    st.floats(-1e8, 1e8).filter(lambda x: abs(x) > 1e-99)
    | st.sampled_from([0.0, 0.125, 2.5, 99.5]),
    st.sampled_from(["zf", "+z.0f", "*^z24,.2f", "z012.3e", "zE", "z#g", "z.4", "z_.1f", "z.15g"]),
)
def test_a_format_is_laid_out_as_a_floats(double, spec):
    """With z, since a Real that rounds to 0 has no sign."""
    assert format(Real.of(Fraction(double)), spec) == format(double, spec)


def test_digits_past_a_double_and_halves():
    assert f"{reals.ln(2):.30f}" == "0.693147180559945309417232121458"
    assert f"{reals.sqrt(2):.20e}" == "1.41421356237309504880e+0"
    assert f"{Real.of('1/3'):.18%}" == "33.333333333333333333%"
    assert f"{Real.of('1e-400'):.1e}" == "1.0e-400"
    assert (f"{Real.of('2.675'):.2f}", round(one_day([0.1, 0.2]), 1)) == ("2.68", 0.2)
    hair = Fraction(1, 10**40)
    assert (int(1 - Real.of(hair)), round(Real.of("1/2") + hair)) == (0, 1)
    with pytest.raises(UndecidedError):
        math.floor(reals.ln(4) / reals.ln(2))


def test_a_format_prints_a_half_or_a_zero_that_has_no_known_fraction():
    learner = Hedge(8, 1)
    learner.update([0.3] * 8)
    share = learner.probabilities[0]
    assert (f"{share:.2f}", f"{3 * share:.2f}", f"{share - 0.125:.3g}") == ("0.12", "0.38", "0")
    for number, spec in ((reals.ln(2), ".12000e"), (reals.exp(10**5), ".1f")):
        with pytest.raises(UndecidedError):
            format(number, spec)


def test_a_weight_past_the_usual_range_of_a_decimal_is_shown():
    tiny, huge = reals.exp(-2_400_000), reals.exp(2_400_000)
    assert (f"{tiny:.3e}", f"{huge:.3e}") == ("1.752e-1042307", "5.709e+1042306")


def test_the_users_global_settings_change_nothing():
    def answers():
        learner = Hedge(2, np.float64(1 / 3))
        learner.update(np.array([0.1234567890123456, 1e-9]))
        learner.update(np.array([0.12345678, 1], np.float32))
        cost = learner.expected_cost
        return cost.lower, cost.upper, float(cost), f"{cost:.25f}", repr(cost), tuned_rate(7, 99)

    usual = answers()
    coarse = gmpy2.context(precision=10, round=gmpy2.RoundUp, emin=-20, emax=20)
    with np.printoptions(legacy="1.13", precision=2), coarse, decimal.localcontext(prec=2):
        assert answers() == usual


@given(fractions, fractions, fractions, fractions, st.integers(-3, 4))
def test_what_is_done_to_intervals_holds_what_is_done_to_their_points(a, b, c, d, whole):
    left, right = (Interval.around(x, 64).hull(Interval.around(y, 64)) for x, y in ((a, b), (c, d)))
    for x, y in ((a, c), (a, d), ((a + b) / 2, (c + d) / 2)):
        for relation in (operator.lt, operator.le, operator.gt, operator.ge):
            assert relation(left, right) in (relation(x, y), UNSURE)
        if x or whole >= 0:
            assert (power := left**whole).lower <= gmpy2.mpq(x**whole) <= power.upper


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_arithmetic_on_intervals_of_every_sign_is_the_exact_range_rounded_outward(operation):
    def spanning(values):
        return Interval.around(min(values), 24).hull(Interval.around(max(values), 24))

    def ends(operand):
        pair = (operand.lower, operand.upper) if type(operand) is Interval else [operand]
        return list(map(gmpy2.mpq, pair))

    points = [Fraction(top, 7) for top in (-100, -3, 0, 5, 99)]
    spans = [spanning([a, b]) for a in points for b in points if a <= b]
    for left in spans:
        for right in [*spans, 3, -(3**90), gmpy2.mpz(5**60)]:
            if operation is not operator.truediv or not min(ends(right)) <= 0 <= max(ends(right)):
                exact = [operation(x, y) for x in ends(left) for y in ends(right)]
                assert ends(operation(left, right)) == ends(spanning(exact))


@pytest.mark.parametrize("bits", [53, 128])
def test_sums_and_products_of_a_vector_enclose_the_exact_ones_narrowly(bits):
    draw = random.Random(bits)

    def rationals(count):
        sizes = [draw.choice([1, 8, 300]) for _ in range(count)]
        return [Fraction(draw.randint(-(2**k), 2**k), draw.randint(1, 2**k)) for k in sizes]

    for count in [1, 2, 7] * 50:
        weights, costs = ExactVector.of(rationals(count)), ExactVector.of(rationals(count))
        rough = weights.enclose(bits)
        size = max(map(abs, weights.entries)) * max(1, *map(abs, costs.entries))
        exact, enclosures = (
            (each.total(), each.dot(costs), (each * costs - each).largest())
            for each in (weights, rough)
        )
        for number, enclosure in zip(exact, enclosures, strict=True):
            assert enclosure.lower <= number <= enclosure.upper
            assert mpq(enclosure.upper) - mpq(enclosure.lower) <= size / 2 ** (bits - 8)
