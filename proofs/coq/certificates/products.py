"""Products of facts that add up to a contradiction, found by a linear program in floats."""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from math import comb, prod

from scipy.optimize import linprog
from scipy.sparse import coo_array

from proofs.coq.certificates.facts import Polynomial, Sign, SignFact, constant, square, variables


def contradicting_products(
    facts: Sequence[SignFact], squared: Sequence[Polynomial], depth: int, limit: int
) -> list[SignFact]:
    """Products of up to `depth` facts and squares, unless there are over `limit` to choose from."""
    unknowns = variables(facts)
    equations = [fact for fact in facts if fact.sign is Sign.ZERO]
    factors = [fact for fact in facts if fact.sign is not Sign.ZERO]
    factors += map(square, [*unknowns, *squared])
    multiples = len(equations) * comb(len(unknowns) + depth, depth)
    if comb(len(factors) + depth, depth) + multiples > limit:
        return []
    one = facts[0].polynomial.ring.one
    highest = max(fact.degree for fact in facts) + depth
    degrees = [factor.degree for factor in factors]
    layer = [(factor, k, degrees[k]) for k, factor in enumerate(factors)]
    candidates = [constant(one), *factors]
    for _ in range(depth - 1):
        layer = [
            (fact * factors[k], k, degree + degrees[k])
            for fact, last, degree in layer
            for k in range(last, len(factors))
            if degree + degrees[k] <= highest
        ]
        candidates += (fact for fact, _, _ in layer)
    for equation in equations:
        for degree in range(depth + 1):
            monomials = combinations_with_replacement(unknowns, degree)
            candidates += (equation.multiple(prod(each, start=one)) for each in monomials)
    return _cancelling([fact for fact in candidates if fact.polynomial])


def _cancelling(facts: Sequence[SignFact]) -> list[SignFact]:
    """Each monomial has a row, in which it must cancel. Row 0 asks for some strict fact."""
    rows: dict[object, int] = {"strict": 0}
    entries = [(1.0, 0, k) for k, fact in enumerate(facts) if fact.sign is Sign.POSITIVE]
    for column, fact in enumerate(facts):
        scale = max(map(abs, fact.polynomial.values()))
        for monomial, coefficient in fact.polynomial.items():
            entries.append(
                (float(coefficient / scale), rows.setdefault(monomial, len(rows)), column)
            )
    values, *positions = zip(*entries, strict=True)
    is_equation = [fact.sign is Sign.ZERO for fact in facts]
    solution = linprog(
        [0 if free else 1 for free in is_equation],
        A_eq=coo_array((values, positions), shape=(len(rows), len(facts))),
        b_eq=[1] + [0] * (len(rows) - 1),
        bounds=[(None if free else 0, None) for free in is_equation],
        method="highs-ds",
        options={"maxiter": 5000},
    )
    if not solution.success:
        return []
    return [fact for fact, weight in zip(facts, solution.x, strict=True) if weight]
