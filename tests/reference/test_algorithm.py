from fractions import Fraction

import pytest

from reference import InputError
from reference.algorithm import Algorithm


@pytest.mark.parametrize(
    ("algorithm", "options", "beta"),
    [
        ("halving", {}, 0),
        ("wm", {}, Fraction(1, 2)),
        ("wm", {"beta": 0}, 0),
        ("wm", {"beta": 0.9}, Fraction(9, 10)),
        ("wm", {"eta": "1/10"}, Fraction(9, 10)),
        ("wm", {"eta": "1/10", "rule": "divide"}, Fraction(10, 11)),
    ],
)
def test_the_factor(algorithm, options, beta):
    assert Algorithm.of(algorithm, 2, **options).beta == beta


def test_starting_weights():
    assert Algorithm.of("mwu", 2, eta=0).starting_weights == (1, 1)
    assert Algorithm.of("mwu", 2, eta=0, prior=[1, 3]).starting_weights == (0.25, 0.75)
    grouped = Algorithm.of("wm", 2**172, counts=[1, 2**172 - 1])
    assert (grouped.columns, grouped.starting_weights) == (2, (1, 2**172 - 1))


@pytest.mark.parametrize(
    ("algorithm", "n", "options", "message"),
    [
        ("boost", 2, {}, "algorithm must be one of"),
        *[("wm", n, {}, "n must be a whole number") for n in (0, -1, 2.5, "2", True, None)],
        ("wm", 10**9, {}, "past the limit"),
        ("wm", 2, {"beta": 2}, "between 0 and 1"),
        ("wm", 2, {"beta": 0.5, "eta": 0.5}, "not both"),
        ("wm", 2, {"eta": 2}, "negative"),
        ("wm", 2, {"rule": "divide"}, "needs eta"),
        ("wm", 2, {"lazy": "false"}, "true or false"),
        ("wm", 2, {"ties": "random"}, "ties must be one of"),
        ("wm", 2, {"gains": True}, "wm takes no gains"),
        ("wm", 3, {"counts": [1, 1]}, "counts sum to 2"),
        ("wm", 2, {"counts": [2, 0]}, "each count"),
        ("halving", 2, {"beta": 0.5}, "halving takes no beta"),
        ("mwu", 2, {}, "needs a rate"),
        ("mwu", 2, {"eta": -0.1}, "between 0 and"),
        ("mwu", 2, {"eta": "fast"}, "eta: 'fast' is not a number"),
        ("mwu", 2, {"eta": 0.5, "doubling": True}, "takes no eta"),
        ("mwu", 2, {"eta": 0.5, "prior": [1]}, "1 entries for 2 experts"),
        ("mwu", 2, {"eta": 0.5, "prior": [1, 0]}, "expert 1 no weight"),
        ("mwu", 2, {"eta": 0.5, "prior": [2, -1]}, "at least 0"),
    ],
)
def test_refusals(algorithm, n, options, message):
    with pytest.raises(InputError, match=message):
        Algorithm.of(algorithm, n, **options)
