"""Small changes to the right rule files, and whether each changes what the file computes.

`python -m tests.conformance.rule_mutants` tries to prove every one, and counts the outcomes.
"""

import ast
import copy
import sys
import tempfile
from collections import Counter
from pathlib import Path

import mpmath
import numpy as np

from proofs.conformance.proving.attempt import attempt
from proofs.conformance.suite.plan import Plan
from tests.conformance.right_rules import RIGHT, written

OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div)
CALLS = {"sum": "max", "max": "min", "min": "sum", "mean": "sum", "exp": "abs", "log": "log1p"}
CALLS |= {"log1p": "log", "sqrt": "abs", "zeros_like": "ones_like"}
NAMES = {"eta": "0.5", "alpha": "eta", "t": "(t + 1)", "n": "3", "costs": "abs(costs)"}


def changed(node):
    if isinstance(node, ast.BinOp | ast.AugAssign):
        yield from ({"op": other()} for other in OPERATORS if not isinstance(node.op, other))
    elif isinstance(node, ast.UnaryOp):
        yield {"op": ast.UAdd()}
    elif isinstance(node, ast.Constant):
        yield from ({"value": node.value + step} for step in (1, 1e-14))
    elif isinstance(node, ast.Attribute) and node.attr in CALLS:
        yield {"attr": CALLS[node.attr]}
    elif isinstance(node, ast.Name) and node.id in NAMES:
        yield from ({"id": text} for text in (NAMES[node.id], f"({node.id} + 1e-14)"))


def mutants(source):
    tree = ast.parse(source)
    for place, node in enumerate(ast.walk(tree)):
        for fields in changed(node):
            mutant = copy.deepcopy(tree)
            vars(list(ast.walk(mutant))[place]).update(fields)
            yield ast.unparse(mutant)


def is_right(path, algorithm):
    """Really runs the file, on numbers with 60 digits, so that a change of 1e-14 shows."""

    class Numpy:
        exp, log, log1p, sqrt = (
            staticmethod(np.frompyfunc(function, 1, 1))
            for function in (mpmath.exp, mpmath.log, mpmath.log1p, mpmath.sqrt)
        )

        def __getattr__(self, name):
            return getattr(np, name)

    def probabilities(source):
        tree = ast.parse(source)
        for node in ast.walk(tree):  # a literal means the decimal that it prints as
            if isinstance(node, ast.Constant) and type(node.value) is float:
                node.__class__, node.id = ast.Name, f"number({str(node.value)!r})"
        names = {"np": Numpy(), "number": mpmath.mpf}
        exec(ast.unparse(tree).replace("import numpy as np", ""), names)
        costs = np.array([[1, -3, 2, 0], [4, 1, -1, 3], [-2, 4, 0, 1]]) / mpmath.mpf(5)
        known = {"ones": np.array([mpmath.mpf(1)] * 4), "n": mpmath.mpf(4), "t": mpmath.mpf(1)}
        known |= {"eta": mpmath.mpf("0.3"), "alpha": mpmath.mpf("0.2")}

        def call(name):
            code = names[name].__code__
            taken = code.co_varnames[: code.co_argcount]
            return names[name](**{each: copy.deepcopy(known[each]) for each in taken})

        known["state"] = call("start")
        for known["costs"] in [*costs, costs[0]]:
            yield from call("probabilities")
            known["state"] = call("update")
            known["t"] += 1

    with mpmath.workdps(60):
        right = list(probabilities(next(RIGHT[k] for k in RIGHT if k.startswith(algorithm))))
        try:
            found = list(probabilities(path.read_text()))
            return all(abs(a - b) < 1e-40 for a, b in zip(found, right, strict=True))
        except (ArithmeticError, ValueError, TypeError, LookupError, NameError, AttributeError):
            return False


def outcomes(name, folder):
    """For each mutant: whether it is right, whether it is proved, and its source."""
    algorithm = name.partition("/")[0]
    for source in mutants(RIGHT[name]):
        path = written(folder, source)
        yield is_right(path, algorithm), attempt(path, Plan.of(algorithm)).left is None, source


def main(names):
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for name in names or RIGHT:
            for right, proved, source in outcomes(name, Path(folder)):
                counts["right" if right else "wrong", "proved" if proved else "not proved"] += 1
                if right != proved:
                    print(
                        f"# {name}: {'right, not proved' if right else 'WRONG, PROVED'}\n{source}\n"
                    )
    print(dict(counts))
    return counts["wrong", "proved"] > 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
