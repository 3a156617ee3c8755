"""Each published statement, evaluated on runs of the reference with mpmath's own logarithm.

This shares nothing with the solvers, so a wrong translation would show, and so would a theorem
whose hypotheses no run meets.
"""

import random
import re
from fractions import Fraction
from functools import cache
from itertools import islice, product

import mpmath
import pytest
import sympy

from proofs.kernel import terms
from proofs.language.definitions import DEFINITIONS
from proofs.language.evaluation import Evaluator
from proofs.lemmas import replies
from proofs.lemmas.playing import Played
from proofs.lemmas.setting import T
from proofs.lemmas.voting import M, prediction
from proofs.library import lemmas, modules
from reference import play, tuned_rate
from reference.algorithm import Algorithm
from reference.algorithms import hedge
from reference.arithmetic.intervals import Interval
from reference.arithmetic.numbers import fraction
from reference.arithmetic.rigorous import at_bits
from reference.arithmetic.vectors import ExactVector, Vector
from reference.games.rounds import GameState, game_round

mp = mpmath.mp.clone()
mp.dps = 60
DAYS = 9
GRID = [Fraction(top, 8) for top in (-8, -4, -3, -1, 0, 1, 3, 4, 7, 8, 9, 24)]


MATRIX = [(1, Fraction(-1, 2)), (-1, Fraction(1, 4)), (0, 0)]


def real(value):
    return mp.mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else value


class UndefinedError(Exception):
    pass


def within(domain, function):
    def call(value):
        if not domain(value):
            raise UndefinedError
        return function(real(value))

    return call


class WithMpmath(Evaluator):
    """Takes weights, votes and totals from the reference's run, where it has them."""

    built_in = {  # noqa: RUF012
        terms.LN: within(lambda x: x > 0, mp.ln),
        terms.SQRT: within(lambda x: x >= 0, mp.sqrt),
        terms.EXP: within(lambda x: True, mp.exp),
    }

    def __init__(self, variables, sequences, recorded):
        super().__init__(variables, lambda symbol, arguments: sequences[symbol.name](*arguments))
        self.recorded = recorded

    def apply(self, symbol, arguments):
        if symbol.name in self.recorded:
            return self.recorded[symbol.name](*arguments[len(DEFINITIONS[symbol].given) :])
        return super().apply(symbol, arguments)

    def compare(self, kind, left, right):
        gap = real(left) - real(right)
        return super().compare(kind, 0 if abs(gap) < 1e-30 else gap, 0)


class Scenario:
    """One run of the reference, a day longer than the statements need."""

    def __init__(self, prefix, algorithm, n, seed, rows=None, lowest=-1, **options):
        rng = random.Random(seed)
        self.prefix, self.settings = prefix, Algorithm.of(algorithm, n, **options)
        settings, math = self.settings, at_bits(256)
        outcomes = [0 if rows else rng.randrange(2) for _ in range(DAYS + 2)]
        if rows is None and settings.takes_advice:
            rows = [[rng.randrange(2) for _ in range(n)] for _ in outcomes]
            if algorithm == "halving":
                rows = [[outcome, *row[1:]] for row, outcome in zip(rows, outcomes, strict=True)]
        elif rows is None:
            rows = [[Fraction(rng.randint(4 * lowest, 4), 4) for _ in range(n)] for _ in outcomes]
        days = list(map(settings.read, rows, outcomes))
        states = list(play.states(settings, days, None if settings.votes else 256))
        weights = [list(map(number, state.weights.entries)) for state in states]
        scores = [number(state.score) for state in states]
        self.recorded = {
            f"{prefix}_weights": lambda j, t: weights[t][j],
            f"{prefix}_score": scores.__getitem__,
            f"{prefix}_prediction": lambda t: settings.predict(states[t], days[t].values, math),
        }
        self.sequences = {
            **dict.fromkeys(("advice", "cost", "gain", "forecast"), lambda j, t: rows[t][j]),
            "outcome": outcomes.__getitem__,
            "tie": lambda t: settings.tie,
            "prior": lambda j: settings.starting_weights[j],
            "mixture": lambda j: Fraction(2 * j, n * (n - 1)) if n > 1 else 1,
            "rate": lambda length: tuned_rate(n, length),
            "slip": lambda t: Fraction((-1) ** t, 9),
            "true_weight": lambda j: j + 1,
            "rounded_weight": lambda j: (j + 1) * (1 + Fraction((-1) ** j, 9)),
            "charge": lambda j: Fraction(3 - j, 3),
            "predictor": lambda history: history.bit_count() % 2,
        }
        self.sequences |= {
            "weight": lambda j, t: weights[t][j],
            "paid": scores.__getitem__,
            "entry": lambda j, k: MATRIX[j % 3][k % 2],
            "row_share": lambda j: Fraction(j + 1, 6),
            "column_share": lambda k: Fraction(2 * k + 1, 4),
            "factor": lambda j, t: weights[t + 1][j] / weights[t][j],
            "fall": lambda t: scores[t] / 16,
            "loss": lambda t: t,
            "drops": lambda t: t // 3,
            "followed": lambda t: t // 3 % n,
            "a": lambda j: Fraction((j + seed) % 3 + 1, 4),
            "b": lambda j, t: rows[t][j],
        }
        fields = {name: vars(settings).get(name) for name in ("beta", "lazy", "eta", "alpha")}
        self.variables = fields | {"n": n, "absolute": options.get("loss") == "absolute"}
        if settings.votes:
            self.variables["eta"] = options.get("eta", 0)


def number(value):
    return real(fraction(value.lower)) if isinstance(value, Interval) else fraction(value)


class Entries:
    def __rmatmul__(self, row):
        return Vector([row.dot(ExactVector.of(column)) for column in zip(*MATRIX, strict=True)])

    def __matmul__(self, column):
        return Vector([ExactVector.of(row).dot(column) for row in MATRIX])


def game(eta):
    """The reference's own rounds on MATRIX, exactly."""
    scenario, ones = Scenario("game", "mwu", 3, 21, eta=eta), ExactVector([1, 1, 1])
    states = [GameState(ones, 0 * ones, ExactVector([0, 0]))]
    for _ in range(DAYS + 1):
        states.append(game_round(states[-1], Entries(), scenario.settings, at_bits(256)))
    scenario.recorded = {
        f"game.{name}": lambda j, t, field=field: fraction(states[t][field].entries[j])
        for field, name in enumerate(("weight", "rows", "columns"))
    }
    return scenario


@cache
def scenarios():
    third, half, tuned = Fraction(1, 3), Fraction(1, 2), tuned_rate(3, DAYS)
    alternating = [[day % 2, 1 - day % 2] for day in range(DAYS + 2)]
    return [
        Scenario("wm", "wm", 2, 0, rows=alternating),
        Scenario("wm", "halving", 6, 1),
        Scenario("wm", "halving", 5, 2, lazy=True),
        Scenario("wm", "wm", 4, 3, ties="down"),
        Scenario("wm", "wm", 3, 4, eta=third, lazy=True),
        Scenario("wm", "wm", 5, 5, eta=third, rule="divide"),
        Scenario("wm", "wm", 1, 6, eta=half),
        Scenario("mwu", "mwu", 3, 7, eta=tuned),
        Scenario("mwu", "mwu", 4, 8, lowest=0, eta=half),
        Scenario("rwm", "rwm", 3, 9, eta=third),
        Scenario("gains", "mwu", 3, 10, eta=half, gains=True),
        Scenario("prior", "mwu", 3, 11, eta=third, prior=[1, 2, 5]),
        Scenario("doubling", "mwu", 2, 12, doubling=True),
        Scenario("hedge", "hedge", 3, 13, eta=1),
        Scenario("hedge", "hedge", 3, 14, lowest=0, eta=3),
        Scenario("hedge", "hedge", 3, 15, lowest=0, eta=hedge.tuned_rate(3, DAYS)),
        Scenario("informed", "hedge", 3, 16, lowest=0, eta=2, prior=[1, 2, 5]),
        Scenario("anytime", "anytime", 3, 17, lowest=0, eta=2),
        Scenario("share", "share", 3, 18, lowest=0, eta=2, alpha=Fraction(1, 10)),
        Scenario("ewa", "ewa", 3, 19, lowest=0, eta=half),
        Scenario("ewa", "ewa", 4, 20, lowest=0, eta=3, loss="absolute"),
        Scenario("hedge", "hedge", 2, 21, rows=[[-up, up - 1] for up, _ in alternating], eta=2),
        Scenario("mwu", "mwu", 1, 22, eta=half),
        game(tuned),
    ]


def scalar_points(rng):
    """Values for the lemmas about plain numbers, some tied together as their hypotheses ask."""
    while True:
        point = {name: rng.choice(GRID) for name in (*"xyzpqsuvg", "mu", "eta", "epsilon")}
        x, y, mu, eta = (real(point[name]) for name in ("x", "y", "mu", "eta"))
        mean = abs(1 - mu + mu * mp.exp(-eta))
        tied = [
            {},
            {"y": mp.root(abs(1 - x), 8)},
            {"y": mp.root(1 - x + x * x, 8)},
            {"x": y * y},
            {"eta": mp.sqrt(abs(8 * x / (y or 1)))},
            {"z": y * (1 - x)},
            {"x": mp.exp(-eta) / mean, "y": 1 / mean, "z": -mp.ln(mean)},
        ]
        yield {**point, **rng.choice(tied), "k": rng.randrange(5), "L": rng.randrange(5)}


def points(result):
    """Evaluators, each for a run and a choice of the statement's other variables."""
    rng = random.Random(result.lemma.name)
    stated = [result.conclusion, *(hypothesis.formula for hypothesis in result.hypotheses)]
    symbols = (f.name for node in stated for f in node.atoms(terms.FunctionSymbol))
    families = {re.split("[._]", name)[0] for name in symbols}
    families |= {"mwu", "hedge"} if "weight" in families else set()
    runs = [run for run in scenarios() if run.prefix in families]
    for point in islice(scalar_points(rng), 1500):
        run = rng.choice(runs or scenarios())
        n = run.settings.n
        point |= {"T": rng.choice([0, 1, 4, DAYS, DAYS]), "t": rng.randrange(DAYS)}
        point |= {"n": n, "i": rng.randrange(n), "j": rng.randrange(n)}
        if "game" in result.lemma.name:
            point |= {"m": 2, "s": rng.randrange(2), "k": rng.randrange(2)}
        point["absolute"] = rng.random() < 0.5
        if scale := {"mwu.tuned": 1, "hedge.tuned": 8}.get(result.lemma.name):
            # No exact run has its irrational rate.
            yield WithMpmath({**point, "eta": mp.sqrt(scale * mp.ln(n) / DAYS)}, run.sequences, {})
        else:
            yield WithMpmath(point | (run.variables if runs else {}), run.sequences, run.recorded)


def meets(value, hypothesis):
    names = [variable.name for variable in hypothesis.for_all]
    ranges = [range(value.variables["n"] if name == "j" else DAYS + 1) for name in names]
    try:
        return all(
            value(hypothesis.formula, **dict(zip(names, each, strict=True)))
            for each in product(*ranges)
        )
    except (UndefinedError, ZeroDivisionError):
        return False


def instances(result):
    plain_first = sorted(result.hypotheses, key=lambda hypothesis: len(hypothesis.for_all))
    met = (value for value in points(result) if all(meets(value, each) for each in plain_first))
    return list(islice(met, 12))


@pytest.mark.parametrize("name", lemmas())
def test_the_statement_is_true_of_real_runs(name, checker):
    result = checker.check(lemmas()[name])
    found = instances(result)
    assert len(found) >= 3, "too few runs meet the hypotheses"
    for value in found:
        assert value(result.conclusion), value.variables


def test_the_definitions_of_a_game_compute_its_rounds():
    run = scenarios()[-1]
    defined = WithMpmath(run.variables | {"m": 2}, run.sequences, {})
    for definition in (replies.weight, replies.rows, replies.columns):
        for place in product(range(2), range(4)):
            assert defined(definition(*place).node) == run.recorded[definition.symbol.name](*place)


def test_a_false_statement_would_show(checker):
    found = instances(checker.check(lemmas()["wm.mistakes"]))
    assert not all(value((2 * M <= T).node) for value in found)


def library_definitions():
    """Other tests play algorithms on symbols too, under the same names."""
    topics = modules().values()
    runs = (each for module in topics for each in vars(module).values() if type(each) is Played)
    played = [field for run in runs for field in (run.weights, run.score)]
    return [*played, prediction]


@pytest.mark.parametrize("number", range(23))
def test_the_definitions_compute_what_the_reference_does(number):
    run = scenarios()[number]
    defined = WithMpmath(run.variables, run.sequences, {})
    compared = 0
    for definition in library_definitions():
        if recorded := run.recorded.get(definition.symbol.name):
            experts = [range(run.settings.n)] if "weight" in definition.symbol.name else []
            for arguments in product(*experts, range(DAYS + 2)):
                value = defined(definition(*arguments).node)
                assert defined.compare(sympy.Eq, value, recorded(*arguments))
                compared += 1
    assert compared >= (run.settings.n + 1) * (DAYS + 2)
