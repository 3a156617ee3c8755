"""Refutes signs of polynomials, by case splits and products that leave only linear arithmetic."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, count
from typing import Any, NamedTuple, TypeAlias

from proofs.coq.certificates.facts import (
    NoCertificateError,
    Polynomial,
    Script,
    Sign,
    SignFact,
    by_cases,
    by_linear_arithmetic,
    constant,
    degree,
    product,
    text,
    variables,
)
from proofs.coq.certificates.oracle import Oracle
from proofs.coq.certificates.products import contradicting_products

_FEW_PRODUCTS, _MANY_PRODUCTS = 700, 4000
_LARGEST_DEPTH = 8
_ELIMINATIONS_TRIED = 3
_BISECTIONS = 40


class Signed(NamedTuple):
    """A polynomial's sign, as 1, 0 or −1. The fact is about its absolute value."""

    direction: int
    fact: SignFact


Signs: TypeAlias = dict[Polynomial, Signed]


class Algebra:
    def __init__(self, oracle: Oracle, squared: Sequence[Polynomial]) -> None:
        self.oracle, self.squared = oracle, squared
        self.names = (f"k{number}" for number in count())

    def refute(self, facts: Sequence[SignFact]) -> Script:
        """All facts are kept as long as possible: a minimal core drops the author's hints."""
        if script := self._linear(facts):
            return script
        core = self.oracle.core(facts)
        if not variables(core):
            raise NoCertificateError
        if script := self._products(core, 2) or self._products(facts, 2, _MANY_PRODUCTS):
            return script
        for first, second in combinations(core, 2):
            if first.polynomial == -second.polynomial and Sign.ZERO not in (
                first.sign,
                second.sign,
            ):
                return self._as_equation(first, second, facts)
        solvable = _solvable(core)
        if solvable and solvable[0][1].polynomial.coeff_wrt(solvable[0][0], 1).is_ground:
            return self._substitute(*solvable[0], facts)
        if script := self._products(core, 3) or self._factor(core):
            return script
        for attempt in list(self._eliminations(core))[:_ELIMINATIONS_TRIED]:
            with suppress(NoCertificateError):
                return attempt()
        return self._deep_products(core)

    def _linear(self, facts: Sequence[SignFact]) -> Script | None:
        core = self.oracle.linear_core(facts)
        return by_linear_arithmetic(core) if core else None

    def _products(
        self,
        facts: Sequence[SignFact],
        depth: int,
        limit: int = _FEW_PRODUCTS,
        more: Sequence[Polynomial] = (),
    ) -> Script | None:
        self.oracle.spend(limit // 100)
        absent = set(facts[0].polynomial.ring.gens).difference(variables(facts))
        squared = [each for each in self.squared if all(each.degree(v) <= 0 for v in absent)]
        found = contradicting_products(facts, [*squared, *more], depth, limit)
        return self._linear(found) if found else None

    def _deep_products(self, facts: Sequence[SignFact]) -> Script:
        """The square of a quadratic's derivative is what completes it."""
        pairs = ((fact.polynomial, v) for fact in facts for v in variables(facts))
        slopes = list(dict.fromkeys(p.diff(v) for p, v in pairs if p.degree(v) == 2))
        for depth in range(2, _LARGEST_DEPTH + 1):
            for more in ([], slopes) if slopes else ([],):
                if script := self._products(facts, depth, _MANY_PRODUCTS, more):
                    return script
        raise NoCertificateError

    def _as_equation(self, first: SignFact, second: SignFact, facts: Sequence[SignFact]) -> Script:
        equation = SignFact(next(self.names), first.polynomial, Sign.ZERO)
        others = [fact for fact in facts if fact not in (first, second)]
        return _asserted(equation, [first, second]) + self.refute([*others, equation])

    def _by_signs(
        self,
        polynomials: Sequence[Polynomial],
        facts: Sequence[SignFact],
        signs: Signs,
        then: Callable[[Signs], Script],
    ) -> Script:
        """Splits on the sign of each polynomial. Where `facts` allow the signs, `then` goes on."""
        if not polynomials:
            return then(signs)
        polynomial, *others = polynomials
        if known := signs.get(polynomial) or _evident_sign(polynomial, facts):
            return self._by_signs(others, facts, signs | {polynomial: known}, then)

        def branch(direction: int, fact: SignFact) -> Script:
            extended = signs | {polynomial: Signed(direction, fact)}
            if self.oracle.contradictory(now := [*facts, *_facts_of(extended)]):
                return self.refute(now)
            return self._by_signs(others, facts, extended, then)

        return self._split(polynomial, branch)

    def _split(self, polynomial: Polynomial, branch: Callable[[int, SignFact], Script]) -> Script:
        name = next(self.names)
        branches = [
            branch(1, SignFact(name, polynomial, Sign.POSITIVE)),
            branch(0, SignFact(name, polynomial, Sign.ZERO)),
            branch(-1, SignFact(name, -polynomial, Sign.POSITIVE)),
        ]
        return by_cases(f"(signed_cases {text(polynomial)})", name, branches)

    def _factor(self, facts: Sequence[SignFact]) -> Script | None:
        """Replaces the first fact that is a product by the signs of its factors."""
        for fact in facts:
            if fact.degree > 1 and len(factors := _factors(fact)) > 1:
                break
        else:
            return None
        others = [each for each in facts if each is not fact]

        def then(signs: Signs) -> Script:
            whole = product(signs[factor].fact for factor in factors)
            return self._linear([fact, whole]) or self.refute(others + _facts_of(signs))

        return self._by_signs(factors, others, {}, then)

    def _eliminations(self, facts: Sequence[SignFact]) -> Iterator[Callable[[], Script]]:
        """Ways to be rid of one variable, the cheapest first."""
        unknowns = variables(facts)
        if len(unknowns) == 1:
            yield lambda: self._on_the_line(unknowns[0], facts)
            return
        for variable, equation in _solvable(facts):
            yield partial(self._substitute, variable, equation, facts)

        def cost(variable: Polynomial) -> int:
            slopes = (fact.polynomial.coeff_wrt(variable, 1) for fact in facts)
            return sum(1 + 3 * degree(slope) for slope in slopes if slope)

        solved = [variable for variable, _ in _solvable(facts)]
        for variable in sorted(unknowns, key=cost):
            if variable not in solved and all(f.polynomial.degree(variable) <= 1 for f in facts):
                yield partial(self._pair_bounds, variable, facts)

    def _substitute(
        self, variable: Polynomial, equation: SignFact, facts: Sequence[SignFact]
    ) -> Script:
        """Solves an equation that is linear in the variable."""
        slope = equation.polynomial.coeff_wrt(variable, 1)
        others = [fact for fact in facts if fact is not equation]

        def then(signs: Signs) -> Script:
            direction, size = signs[slope]
            if direction == 0:
                return self.refute([*others, size, equation + size.multiple(-variable)])
            rising = equation if direction > 0 else equation.multiple(-variable.ring.one)
            return self.refute(
                [_reduced(fact, variable, rising, size) for fact in others] + _facts_of(signs)
            )

        return self._by_signs([slope], _without(variable, facts), {}, then)

    def _pair_bounds(self, variable: Polynomial, facts: Sequence[SignFact]) -> Script:
        """Fourier and Motzkin's elimination: each lower bound lies below each upper bound."""
        rest = _without(variable, facts)
        slopes = {
            fact: fact.polynomial.coeff_wrt(variable, 1) for fact in facts if fact not in rest
        }

        def then(signs: Signs) -> Script:
            lower, level, upper = (
                [
                    (fact, signs[slope].fact)
                    for fact, slope in slopes.items()
                    if signs[slope].direction == direction
                ]
                for direction in (1, 0, -1)
            )
            paired = [a * low + b * high for low, b in lower for high, a in upper]
            flat = [fact + zero.multiple(-variable) for fact, zero in level]
            return self.refute([*rest, *_facts_of(signs), *flat, *paired])

        return self._by_signs(list(slopes.values()), rest, {}, then)

    def _on_the_line(self, variable: Polynomial, facts: Sequence[SignFact]) -> Script:
        """Each fact is restated once, since it will be used on many intervals."""
        named = [SignFact(next(self.names), fact.polynomial, fact.sign) for fact in facts]
        restated = "".join(_asserted(new, [old]) for new, old in zip(named, facts, strict=True))
        return restated + self._bisect(variable, named, None, None, _BISECTIONS)

    def _bisect(
        self,
        x: Polynomial,
        facts: Sequence[SignFact],
        low: SignFact | None,
        high: SignFact | None,
        depth: int,
    ) -> Script:
        """`low` says that x − a > 0, and `high` that b − x > 0."""
        for fact in facts:
            if basis := _bernstein(x, fact, low, high):
                return by_linear_arithmetic([fact, *basis])
        if depth == 0:
            raise NoCertificateError
        self.oracle.spend(10)

        def branch(direction: int, side: SignFact) -> Script:
            if direction == 0:
                one = constant(x.ring.one)
                return self.refute([_reduced(fact, x, side, one) for fact in facts])
            if direction > 0:
                return self._bisect(x, facts, side, high, depth - 1)
            return self._bisect(x, facts, low, side, depth - 1)

        return self._split(x - _cut(facts, low and _root(low), high and _root(high)), branch)


def _asserted(fact: SignFact, reasons: Sequence[SignFact]) -> Script:
    claim = f"signed {fact.sign.name.title()} {text(fact.polynomial)}"
    return f"assert ({fact.proof} : {claim}).\n{{ {by_linear_arithmetic(reasons)} }}\n"


def _facts_of(signs: Signs) -> list[SignFact]:
    return [fact for polynomial, (_, fact) in signs.items() if not polynomial.is_ground]


def _without(variable: Polynomial, facts: Sequence[SignFact]) -> list[SignFact]:
    return [fact for fact in facts if fact.polynomial.degree(variable) <= 0]


def _evident_sign(polynomial: Polynomial, facts: Sequence[SignFact]) -> Signed | None:
    if polynomial.is_ground:
        direction = 1 if polynomial.LC > 0 else -1
        return Signed(direction, constant(direction * polynomial))
    for fact in facts:
        if fact.sign is Sign.POSITIVE and fact.polynomial in (polynomial, -polynomial):
            return Signed(1 if fact.polynomial == polynomial else -1, fact)
    return None


def _solvable(facts: Sequence[SignFact]) -> list[tuple[Polynomial, SignFact]]:
    """Each equation with each variable that it is linear in, the simplest first."""

    def cost(pair: tuple[Polynomial, SignFact]) -> tuple[int, ...]:
        slope = pair[1].polynomial.coeff_wrt(pair[0], 1)
        return degree(slope), len(slope), len(pair[1].polynomial)

    equations = [fact for fact in facts if fact.sign is Sign.ZERO]
    pairs = ((v, fact) for fact in equations for v in variables([fact]))
    return sorted(((v, fact) for v, fact in pairs if fact.polynomial.degree(v) == 1), key=cost)


def _reduced(fact: SignFact, variable: Polynomial, equation: SignFact, slope: SignFact) -> SignFact:
    """The fact without the variable, where slope · variable + … = 0 and the slope is positive."""
    while (power := fact.polynomial.degree(variable)) > 0:
        leading = fact.polynomial.coeff_wrt(variable, power)
        quotient, remainder = divmod(leading, slope.polynomial)
        if remainder:
            fact, quotient = slope * fact, leading
        fact += equation.multiple(-quotient * variable ** (power - 1))
    return fact


def _factors(fact: SignFact) -> list[Polynomial]:
    ring = fact.polynomial.ring
    small = ring.clone(symbols=tuple(v.as_expr() for v in variables([fact])))  # factoring is dense
    _, factors = fact.polynomial.set_ring(small).factor_list()
    return [factor.set_ring(ring) for factor, power in factors for _ in range(power)]


def _root(fact: SignFact) -> Any:
    return -fact.polynomial.const() / fact.polynomial.LC


def _bernstein(
    x: Polynomial, fact: SignFact, low: SignFact | None, high: SignFact | None
) -> list[SignFact]:
    """Products of the interval's ends, if a negative combination of them gives the polynomial."""
    top, one = fact.degree, constant(x.ring.one)
    if low and high:
        point = _root(low) + _root(high) * x
        parts = (
            c * point ** sum(m) * (1 + x) ** (top - sum(m)) for m, c in fact.polynomial.items()
        )
        expanded, ends = sum(parts, x.ring.zero), (low, high)
    elif end := low or high:
        expanded, ends = fact.polynomial.compose(x, _root(end) + end.polynomial.LC * x), (end, one)
    else:
        return []
    signs = {coefficient > 0 for coefficient in expanded.values()}
    if signs == {False} or (signs == {True} and fact.sign is Sign.ZERO):
        return [product([one, *[ends[0]] * sum(m), *[ends[1]] * (top - sum(m))]) for m in expanded]
    return []


def _cut(facts: Sequence[SignFact], low: Any, high: Any) -> Any:
    """Where to split an interval: at a rational root if there is one, since no side would end."""
    linear = (
        factor for fact in facts if fact.degree for factor in _factors(fact) if degree(factor) == 1
    )
    for root in (-factor.const() / factor.LC for factor in linear):
        if (low is None or low < root) and (high is None or root < high):
            return root
    if low is None:
        return 0 if high is None else high - abs(high) - 1
    return low + abs(low) + 1 if high is None else (low + high) / 2
