"""What exactly a user has claimed: of which algorithm, at which rates, and over which runs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from proofs.claims.formula.parse import letter, parse
from proofs.claims.formula.tree import EXACT, Formula, Relation, conjunction, names_in, value
from proofs.search.costs import cost_range
from reference.bounds import HALF
from reference.cases import Case
from reference.errors import InputError
from reference.numbers import exact_text, rational
from reference.reals import Real
from reference.settings import BETA_RULES, VOTERS, Settings, listed

_MOST_EXACT_DAYS = 50  # an expected cost is shown as a fraction up to here
_ALWAYS = parse("n > 0, n >= 0, n != 0, T >= 0, ln n >= 0")  # too plain to be worth stating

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
    options: Mapping[str, Any]  # for `Settings.of`
    signed: bool
    free: tuple[str, ...]  # the parameters that the claim ranges over
    model: Settings  # with an arbitrary n, and an arbitrary value for what is free

    @classmethod
    def of(
        cls, algorithm: str, formula: str, given: Iterable[str], signed: bool, **options: Any
    ) -> "Question":
        claims = parse(formula)
        givens = tuple(relation for text in given for relation in parse(text))
        names = {name for relation in claims + givens for name in relation.names}
        options = {k: v for k, v in options.items() if v is not None and v is not False}
        if "counts" in options:
            raise InputError("a claim is about every n, so it takes no counts")
        if "prior" in options:
            options["prior"] = listed("prior", options["prior"])
        free = _free_parameters(algorithm, names, options)
        n = len(options["prior"]) if "prior" in options else 1
        model = Settings.of(algorithm, n, **options, **dict.fromkeys(free, HALF))
        question = cls(claims, givens, options, signed, free, model)
        cost_range(model, signed)
        for name in sorted(names - question.names):
            raise InputError(f"{name} has no meaning here: {_ADVICE[name]}")
        return question

    def given(self, more: Iterable[Relation]) -> "Question":
        """The question as it would be with more of `--given`."""
        return replace(self, givens=(*self.givens, *more))

    @cached_property
    def names(self) -> set[str]:
        """Those that have a meaning under these settings."""
        names = {"n", "T", "M", "m", "C", "c", *self.parameters(dict.fromkeys(self.free, HALF))}
        if self.model.algorithm != "wm":
            names.discard("beta")
        return names.union("Gg" if self.model.gains else "", "p" if self.model.prior else "")

    @property
    def cost_range(self) -> tuple[int, int]:
        return cost_range(self.model, self.signed)

    @property
    def eta(self) -> Fraction | None:
        """The rate, where it is pinned."""
        return rational(self.options["eta"]) if "eta" in self.options else None

    def defaults(self, name: str) -> tuple[Relation, ...]:
        """What the claim takes for granted of a free parameter.

        Any condition on it replaces its usual range. An end of its own, as in η > 0, stays only
        while no condition limits it on that side.
        """
        ends = parse("beta > 0, beta < 1" if name == "beta" else "eta > 0")
        if not any(given.names & {"eta", "beta"} for given in self.givens):
            is_capped = name == "eta" and self.model.algorithm != "hedge"
            return ends + parse("eta <= 1/2") if is_capped else ends
        limits = {limit.sign[0] for given in self.givens if (limit := given.facing(name))}
        return tuple(end for end in ends if limits.isdisjoint((end.sign[0], "=")))

    @cached_property
    def conditions(self) -> tuple[Relation, ...]:
        return (*(each for name in self.free for each in self.defaults(name)), *self.givens)

    @property
    def playable(self) -> tuple[Relation, ...]:
        """Where the algorithm can play every table of the claim."""
        if self.model.votes:
            return parse("beta >= 0, beta <= 1")
        if self.model.doubling:
            return ()
        return parse("eta >= 0" if self.model.algorithm == "hedge" else "eta >= 0, eta < 1")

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
        """`eta` and `beta` where the settings have them, for these values of what is free."""
        known = {"eta": self.eta, "beta": self.model.beta} | dict(rates)
        if "eta" in rates and self.model.votes:
            known["beta"] = BETA_RULES[self.options.get("rule", "subtract")](rates["eta"])
        return {name: number for name, number in known.items() if number is not None}

    def settings(self, n: int, rates: Rates, counts: Any = None) -> Settings:
        return Settings.of(self.model.algorithm, n, counts=counts, **self.options, **rates)

    def values(self, n: Any, days: Any, score: Any, best: Any, **others: Any) -> dict[str, Any]:
        """A value for each name. Mistakes are costs, and gains are their negatives."""
        totals = {"M": score, "C": score, "G": -score, "m": best, "c": best, "g": -best}
        return {"n": n, "T": days} | totals | others

    def values_on(self, case: Case, rates: Rates) -> dict[str, Any]:
        """The names' exact values, from the reference's own run."""
        run, settings = case.run(), case.settings
        score: Fraction | Real = Real.of(run.score)
        if settings.votes or (run.days <= _MOST_EXACT_DAYS and settings.algorithm != "hedge"):
            score = Real.of(score).exact()
        values = self.values(Fraction(settings.n), Fraction(run.days), score, run.best_cost)
        share = settings.prior and settings.prior[run.best_expert]
        return values | self.parameters(rates) | {"p": share}

    @property
    def scope(self) -> str:
        """The runs that the claim is about, in words."""
        model, (low, high) = self.model, self.cost_range
        flags = [flag for flag in ("lazy", "doubling") if getattr(model, flag)]
        words = [" ".join([*flags, model.algorithm])]
        words += [_every(name, self.conditions) for name in self.free]
        if self.eta is not None:
            words.append(f"η = {exact_text(self.eta)}")
        if model.algorithm == "wm" and "eta" in self.free:
            words.append("β = 1/(1+η)" if self.options.get("rule") == "divide" else "β = 1−η")
        elif model.algorithm == "wm" and not self.free:
            words.append(f"β = {exact_text(model.beta or 0)}")
        if model.beta == 0:
            words.append("an expert who is never wrong")
        if model.gains:
            words.append(f"gains in [{-high}, {-low}] (C = −G, c = −g)")
        elif not model.takes_advice:
            words.append(f"costs in [{low}, {high}]")
        words += [f"this prior on {model.n} experts" if model.prior else "all n ≥ 1", "all T ≥ 0"]
        if self.givens:
            words.append(f"given {conjunction(self.givens)}")
        needs = dict.fromkeys(need for given in self.givens for need in given.requirements())
        if needs := {need: None for need in needs if need not in _ALWAYS}:
            words.append(f"which needs {conjunction(needs)}")
        return ", ".join(words)


_ADVICE = {
    "eta": "these settings have no one rate",
    "beta": "only wm has a factor",
    "G": "it needs --gains",
    "g": "it needs --gains",
    "p": "it needs --prior",
}


def _every(name: str, conditions: Iterable[Relation]) -> str:
    """Such as "every η in (0, ½]", from the tightest limits that are plain numbers."""
    facing = filter(None, (condition.facing(name) for condition in conditions))
    limits = [(each.right, each.sign) for each in facing if isinstance(each.right, Fraction)]
    lows = [(limit, sign == ">") for limit, sign in limits if sign in (">", ">=", "=")]
    highs = [(limit, sign != "<") for limit, sign in limits if sign in ("<", "<=", "=")]
    if not lows:
        return f"every {letter(name)} that the conditions allow"
    low, is_open = max(lows)
    if not highs:
        return f"every {letter(name)} {'>' if is_open else '≥'} {exact_text(low)}"
    high, is_closed = min(highs)
    ends = ", ".join("½" if end == HALF else exact_text(end) for end in (low, high))
    return f"every {letter(name)} in {'(' if is_open else '['}{ends}{']' if is_closed else ')'}"


def _free_parameters(algorithm: str, names: set[str], options: Rates) -> tuple[str, ...]:
    if algorithm == "halving" or options.keys() & {"eta", "beta", "doubling"}:
        return ()
    if algorithm not in VOTERS or "eta" in names or "rule" in options:
        return ("eta",)
    return ("beta",) if "beta" in names else ()
