"""What exactly a user has claimed: of which algorithm, at which rates, and over which runs."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from proofs.claims.formula.parse import RESERVED, VARIABLES, letter, parse
from proofs.claims.formula.tree import (
    EXACT,
    Formula,
    Relation,
    Symbolic,
    conjunction,
    formula_of,
    names_in,
    spelled,
    value,
)
from proofs.search.costs import cost_range, days_of, needs_perfect_expert
from proofs.search.irrational import simplest
from proofs.search.switching import least_costs
from reference.algorithm import Algorithm, kind_of
from reference.arithmetic.numbers import exact_text, rational
from reference.arithmetic.rigorous import WORKING_BITS, at_bits
from reference.bounds import HALF
from reference.cases import Case
from reference.errors import InputError
from reference.parameters import MAX_RATE, Number, listed

_MOST_EXACT_DAYS = 50  # an expected cost is shown as a fraction up to here
_ALWAYS = parse("n > 0, n >= 0, n != 0, T >= 0, ln n >= 0")  # too plain to be worth stating
_NEEDS = {"G": "gains", "g": "gains", "p": "prior"}  # the option without which a name means nothing

Rates = Mapping[str, Any]  # a value for each free parameter


class Pin(NamedTuple):
    """A condition that gives a free parameter by a formula, whose value may be irrational."""

    given: Relation
    name: str
    formula: Formula

    def rate(self, values: Mapping[str, Any]) -> Any:
        """The value of the formula, or None where it is undefined."""
        is_defined = all(need.truth(values) for need in self.given.requirements())
        return value(self.formula, values, EXACT) if is_defined else None


@dataclass(frozen=True)
class Question:
    claims: tuple[Relation, ...]
    givens: tuple[Relation, ...]
    options: Mapping[str, Any]  # for `Algorithm.of`
    signed: bool
    free: tuple[str, ...]  # the parameters that the claim ranges over
    model: Algorithm  # with an arbitrary n, and an arbitrary value for what is free

    @classmethod
    def of(
        cls,
        algorithm: str | type[Algorithm],
        formula: str,
        given: Iterable[str],
        signed: bool,
        **options: Any,
    ) -> "Question":
        options = {k: v for k, v in options.items() if v is not None and v is not False}
        kind = kind_of(algorithm, options)
        numbers = numbers_of(kind)
        variables = list(dict.fromkeys([*VARIABLES, *numbers]))
        claims = parse(formula, variables)
        givens = tuple(relation for text in given for relation in parse(text, variables))
        names = {name for relation in claims + givens for name in relation.names}
        if "counts" in options:
            raise InputError("a claim is about every n, so it takes no counts")
        if "range" in options:
            raise InputError("a claim is about losses scaled to [0, 1], so it takes no range")
        if "prior" in options:
            options["prior"] = listed("prior", options["prior"])
        free = _free_parameters(kind, names, options)
        for name in sorted(numbers.keys() & RESERVED & {*names, *free}):
            raise InputError(f"a claim has its own meaning for {name}: rename that parameter")
        n = len(options["prior"]) if "prior" in options else 1
        model = Algorithm.of(kind, n, **options, **{name: _inside(numbers[name]) for name in free})
        question = cls(claims, givens, options, signed, free, model)
        cost_range(model, signed)
        for name in sorted(names - question.names):
            why = f"it needs --{_NEEDS[name]}" if name in _NEEDS else "these settings have none"
            raise InputError(f"{name} has no meaning here: {why}")
        return question

    def given(self, more: Iterable[Relation]) -> "Question":
        """The question as it would be with more of `--given`."""
        return replace(self, givens=(*self.givens, *more))

    @cached_property
    def names(self) -> set[str]:
        """Those that have a meaning under these settings."""
        lacking = {name for name, option in _NEEDS.items() if not getattr(self.model, option)}
        return {*RESERVED, *self.parameters(dict.fromkeys(self.free, HALF))} - lacking

    @cached_property
    def mentioned(self) -> set[str]:
        return {name for relation in self.claims + self.givens for name in relation.names}

    @property
    def cost_range(self) -> tuple[int, int]:
        return cost_range(self.model, self.signed)

    @cached_property
    def has_perfect_expert(self) -> bool:
        return needs_perfect_expert(self.model)

    @property
    def has_sequence(self) -> bool:
        """Whether it compares with a sequence of experts, which has k switches and costs s."""
        return not self.mentioned.isdisjoint("ks")

    @property
    def groups(self) -> bool:
        """Whether one column of a case can stand for many like experts."""
        return "counts" in self.model.parameters

    @cached_property
    def conditions(self) -> tuple[Relation, ...]:
        defaults = (each for name in self.free for each in self._defaults(name))
        return (*defaults, *(parse("T >= 1") if self.has_sequence else ()), *self.givens)

    def _defaults(self, name: str) -> list[Relation]:
        """What the claim takes for granted of a free parameter.

        Any condition on it replaces its usual range. An end of its own, as in η > 0, stays only
        while no condition limits it on that side.
        """
        number = numbers_of(type(self.model))[name]
        ends = _ends(name, number, ">", "<")
        tied = {name, *self._spelled({name: HALF})}
        if number.usual and not any(given.names & tied for given in self.givens):
            return [*ends[:1], Relation(name, "<=", number.usual)]
        limits = {limit.sign[0] for given in self.givens if (limit := given.facing(name))}
        return [end for end in ends if limits.isdisjoint((end.sign[0], "="))]

    @property
    def playable(self) -> Iterator[Relation]:
        """Where the algorithm can play every table of the claim."""
        for name, number in self.model.numbers().items():
            yield from _ends(name, number, ">=", "<=")
            if number.safe_below:
                yield Relation(name, "<", Fraction(number.safe_below))

    @cached_property
    def pin(self) -> Pin | None:
        for given in self.givens:
            for name in self.free:
                solved = given.facing(name) if given.sign == "=" else None
                if solved and names_in(solved.right) <= {"n", "T", "m", "c"}:
                    return Pin(given, name, solved.right)
        return None

    @property
    def unpinned_conditions(self) -> list[Relation]:
        return [each for each in self.conditions if not (self.pin and each is self.pin.given)]

    def parameters(self, rates: Rates) -> dict[str, Any]:
        """Every number of the algorithm, for these values, of any kind, of the free ones."""
        pinned = numbers_of(type(self.model)).keys() & self.options
        given = {name: rational(self.options[name]) for name in pinned} | dict(rates)
        own = {name: getattr(self.model, name) for name in self.model.numbers()}
        known = own | given | self._spelled(given)
        return {name: number for name, number in known.items() if name not in RESERVED}

    def _spelled(self, given: Rates) -> dict[str, Any]:
        """What other options work out to, as η does to wm's β."""
        options = {k: v for k, v in {**self.options, **given}.items() if k in self.model.spellings}
        return self.model.settled(1, options) if options.keys() & given.keys() else {}

    def settings(self, n: int, rates: Rates, counts: Any = None) -> Algorithm:
        return Algorithm.of(type(self.model), n, counts=counts, **self.options, **rates)

    def values(self, n: Any, days: Any, score: Any, best: Any, **others: Any) -> dict[str, Any]:
        """A value for each name. Mistakes are costs, and gains are their negatives."""
        totals = dict.fromkeys("MCL", score) | {"G": -score, "m": best, "c": best, "g": -best}
        return {"n": n, "T": days} | totals | others

    def values_on(self, case: Case, rates: Rates, switches: int = 0) -> dict[str, Any]:
        """The names' exact values, from the reference's own run."""
        run, settings = case.run(), case.settings
        total = simplest(run.score) if settings.votes or run.days <= _MOST_EXACT_DAYS else run.score
        known = self.parameters(rates) | {"p": settings.prior and settings.prior[run.best_expert]}
        if self.has_sequence:
            known |= {"k": Fraction(switches), "s": _least_cost(case, switches)}
        return self.values(Fraction(settings.n), Fraction(run.days), total, run.best_cost, **known)

    @property
    def scope(self) -> str:
        """The runs that the claim is about, in words."""
        model, (low, high) = self.model, self.cost_range
        options = model.options()
        known = self.parameters({name: Symbolic(name) for name in self.free})
        words = [model.name, *(_every(name, self.conditions) for name in self.free)]
        for name, number in known.items():
            if name not in self.free:
                words.append(f"{letter(name)} = {spelled(formula_of(number))}")
        for name in model.written():
            if name not in {*model.numbers(), "prior", "gains"}:
                words.append(options[name].described(name, getattr(model, name)) or name)
        if self.has_perfect_expert:
            words.append("an expert who is never wrong")
        if model.gains:
            words.append(f"gains in [{-high}, {-low}] (C = −G, c = −g)")
        elif not model.takes_advice:
            words.append(f"{model.feedback.field(model)} in [{low}, {high}]")
        words.append(f"this prior on {model.n} experts" if model.prior else "all n ≥ 1")
        words.append("all T ≥ 1, every sequence of experts" if self.has_sequence else "all T ≥ 0")
        if self.givens:
            words.append(f"given {conjunction(self.givens)}")
        needs = dict.fromkeys(need for given in self.givens for need in given.requirements())
        if needs := {need: None for need in needs if need not in _ALWAYS}:
            words.append(f"which needs {conjunction(needs)}")
        return ", ".join(words)


def numbers_of(kind: type[Algorithm]) -> dict[str, Number]:
    options = {**kind.spellings, **kind.parameters}
    return {name: each for name, each in options.items() if isinstance(each, Number)}


def _ends(name: str, number: Number, above: str, below: str) -> list[Relation]:
    """The limit on a rate is one of the reference's, and no part of the algorithm."""
    ends = {above: number.lowest, below: None if number.highest == MAX_RATE else number.highest}
    return [Relation(name, sign, Fraction(end)) for sign, end in ends.items() if end is not None]


def _inside(number: Number) -> Fraction:
    return (number.lowest or 0) + HALF


def _least_cost(case: Case, switches: int) -> Fraction:
    math = at_bits(WORKING_BITS)
    costs = [case.settings.costs(today, math).fractions() for today in days_of(case)]
    *_, least = least_costs(np.array(costs, object), switches)
    return rational(least[switches])


def _every(name: str, conditions: tuple[Relation, ...]) -> str:
    """Such as "every η in (0, ½]", from the tightest limits that are plain numbers."""
    facing = filter(None, (condition.facing(name) for condition in conditions))
    limits = [(each.right, each.sign) for each in facing if isinstance(each.right, Fraction)]
    lows = [(limit, sign == ">") for limit, sign in limits if sign in (">", ">=", "=")]
    highs = [(limit, sign != "<") for limit, sign in limits if sign in ("<", "<=", "=")]
    if not any(name in condition.names for condition in conditions):
        return f"every real {letter(name)}"
    if not lows:
        return f"every {letter(name)} that the conditions allow"
    low, is_open = max(lows)
    if not highs:
        return f"every {letter(name)} {'>' if is_open else '≥'} {exact_text(low)}"
    high, is_closed = min(highs)
    ends = ", ".join("½" if end == HALF else exact_text(end) for end in (low, high))
    return f"every {letter(name)} in {'(' if is_open else '['}{ends}{']' if is_closed else ')'}"


def _free_parameters(kind: type[Algorithm], names: set[str], options: Rates) -> tuple[str, ...]:
    """The numbers that have no value, and those with a default that the claim mentions."""
    asked = {*names, *(kind.spellings if options.keys() & kind.spellings.keys() else ())}
    spelled = [name for name in numbers_of(kind) if name in kind.spellings and name in asked]
    settled = kind.settled(1, dict.fromkeys(spelled, HALF)) if spelled else {}
    own = [name for name in kind.numbers() if name in {*names, *kind.required()} - settled.keys()]
    taken = options.keys() & settled.keys()
    return () if taken else tuple(name for name in (*spelled, *own) if name not in options)
