"""Coq unfolds the exported definitions on small runs, and they have to give the learners' numbers.

Coq cannot compute with its reals, so it prints each unfolded term in full, to be evaluated here.
"""

import math
import operator
import re
import subprocess
from fractions import Fraction

import numpy as np
import pytest

import reference
from proofs import library
from proofs.coq.definitions import Definitions
from proofs.coq.names import Names, theory
from proofs.coq.statements import formulas_of
from proofs.language import Checker
from proofs.study.contents import MAIN
from reference.algorithms.linear import LinearRule
from reference.arithmetic import floats
from reference.games.rounds import GameState, game_round

N, DAYS = 2, 3
ETA, BETA, ALPHA = Fraction(3, 8), Fraction(1, 4), Fraction(1, 8)
COSTS, PRIOR = [[0.5, 0.25], [0, 0.75], [1, 0.375]], [0.25, 0.75]
ADVICE, OUTCOMES = [[1, 0], [1, 0], [0, 1]], [0, 0, 0]  # a tie, a right vote and a wrong one
ON_COSTS, ON_ADVICE = [(row,) for row in COSTS], list(zip(ADVICE, OUTCOMES, strict=True))
ON_FORECASTS = [(row, 0) for row in COSTS]

# The name of the definitions, the learner, its days, and the flags that are true.
RUNS = [
    ("wm", reference.WeightedMajority(N, beta=BETA), ON_ADVICE),
    ("wm", reference.WeightedMajority(N, beta=BETA, lazy=True), ON_ADVICE, "lazy"),
    ("rwm", reference.RandomizedMajority(N, ETA), ON_ADVICE),
    ("mwu", reference.MultiplicativeWeights(N, ETA), ON_COSTS),
    ("gains", reference.MultiplicativeWeights(N, ETA, gains=True), ON_COSTS),
    ("prior", reference.MultiplicativeWeights(N, ETA, prior=PRIOR), ON_COSTS),
    ("doubling", reference.Doubling(N), ON_COSTS),
    ("hedge", reference.Hedge(N, ETA), ON_COSTS),
    ("informed", reference.Hedge(N, ETA, prior=PRIOR), ON_COSTS),
    ("anytime", reference.AnytimeHedge(N, ETA), ON_COSTS),
    ("share", reference.FixedShare(N, ETA, ALPHA), ON_COSTS),
    ("ewa", reference.Forecaster(N, ETA), ON_FORECASTS),
    ("ewa", reference.Forecaster(N, ETA, "absolute"), ON_FORECASTS, "absolute"),
]
ARGUMENTS = {"n": N, "t": DAYS, "eta": f"({ETA})", "beta": f"({BETA})", "alpha": f"({ALPHA})"}
ARGUMENTS |= {"lazy": False, "absolute": False}
SEQUENCES = {
    "cost": lambda j, t: COSTS[t][j],
    "forecast": lambda j, t: COSTS[t][j],
    "entry": lambda j, k: COSTS[j][k],
    "gain": lambda j, t: COSTS[t][j],
    "advice": lambda j, t: ADVICE[t][j],
    "outcome": lambda t: OUTCOMES[t],
    "tie": lambda t: 1,
    "prior": lambda j: PRIOR[j],
    "rate": lambda length: reference.tuned_rate(N, length),
}
OPERATIONS = {
    **dict.fromkeys(("Rplus", "Init.Nat.add", "Nat.add"), operator.add),
    **dict.fromkeys(("Rmult", "Init.Nat.mul", "Nat.mul"), operator.mul),
    **dict.fromkeys(("INR", "IZR", "Zpos"), lambda x: x),
    "Rminus": operator.sub,
    "Rdiv": operator.truediv,
    "Ropp": operator.neg,
    "Rlt": operator.lt,
    "Rle": operator.le,
    "Rgt": operator.gt,
    "Rge": operator.ge,
    "O": 0,
    "S": lambda k: k + 1,
    "Z0": 0,
    "Zneg": operator.neg,
    "xH": 1,
    "xO": lambda k: 2 * k,
    "xI": lambda k: 2 * k + 1,
    "exp": math.exp,
    "sqrt": math.sqrt,
    "True": True,
    "False": False,
    "R": None,
    "nat": None,
    "and": operator.and_,
    "or": operator.or_,
    "@eq": lambda _, a, b: a == b,
    "@choose": lambda _, condition, then, otherwise: then if condition else otherwise,
    **SEQUENCES,
}


def evaluate(printed):
    stack = [[]]
    for token in re.findall(r"[()]|[^\s()]+", f"({printed})"):
        if token == "(":
            stack.append([])
        elif token == ")":
            head, *arguments = stack.pop()
            stack[-1].append(head(*arguments) if arguments else head)
        else:
            stack[-1].append(OPERATIONS[token])
    return stack[0][0]


def test_the_definitions_give_the_learners_numbers(coq, tmp_path):
    checker = Checker()
    results = [checker.check(each) for name, each in library.lemmas().items() if name in MAIN]
    formulas = [formula for result in results for formula in formulas_of(result)]
    text = "\n".join(Definitions(Names()).needed_by(formulas))
    heads = dict(re.findall(r"^(?:Definition|Fixpoint) (\S+)(.*?):=", text, re.M | re.S))
    assert {"vote", "linear_factors", "exponential_factors", "expected_cost"} <= heads.keys()

    def unfold(name, **given):
        parameters = " ".join(re.findall(r"\(([^:]+):", heads[name])).split()
        arguments = (
            str((ARGUMENTS | given).get(each.rstrip("'"), each.rstrip("'"))) for each in parameters
        )
        return f"Eval cbv [{' '.join(heads)} sum nat_sum] in {name} {' '.join(arguments)}."

    commands, expected = [], []
    for name, learner, days, *flags in RUNS:
        for day in days:
            learner.update(*day)
        given = dict.fromkeys(flags, True)
        commands += [unfold(f"{name}_weights", j=j, **given) for j in range(N)]
        commands.append(unfold(f"{name}_score", **given))
        expected += map(float, [*learner.weights, getattr(learner, learner.settings.scored)])
    # One round of the game on COSTS[:2]. Against even rows the second column pays more.
    commands += [unfold(f"game_{name}", j=1, t=1, m=2) for name in ("weight", "rows", "columns")]
    even = GameState(floats.vector([1, 1]), 0, 0)
    played = game_round(even, np.array(COSTS[:2]), LinearRule(n=2, eta=float(ETA)), floats)
    expected += [part[1] for part in played]

    arity = {name: sequence.__code__.co_argcount for name, sequence in SEQUENCES.items()}
    unknown = [f"Parameter {name} : {'nat -> ' * count}R." for name, count in arity.items()]
    options = "Set Printing All. Set Printing Depth 1000000. Set Printing Width 1000000."
    source = [theory("Prelude"), text, *unknown, options, *commands]
    (tmp_path / "Runs.v").write_text("\n".join(source), "utf-8")
    done = subprocess.run(["coqc", "Runs.v"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    printed = re.findall(r"= (.*?)\n\s*: (?:R|nat)", done.stdout, re.S)
    assert [evaluate(each) for each in printed] == pytest.approx(expected, rel=1e-12)
