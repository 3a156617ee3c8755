"""What exactly a user has claimed: of which algorithm, at which rates, and over which runs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from proofs.claims.formulas import RELATIONS, Comparison, Term, parts, value
from proofs.claims.parse import parse
from proofs.search.costs import cost_range
from reference import reals
from reference.bounds import HALF
from reference.cases import Case
from reference.errors import InputError
from reference.numbers import exact_text, rational
from reference.reals import Real
from reference.settings import BETA_RULES, VOTERS, Settings, listed

_MOST_EXACT_DAYS = 50  # an expected cost is shown as a fraction up to here


class Pin(NamedTuple):
    """A condition that gives the free parameter by a formula, whose value may be irrational."""

    given: Comparison
    formula: Term


@dataclass(frozen=True)
class Question:
    claims: tuple[Comparison, ...]
    givens: tuple[Comparison, ...]
    options: Mapping[str, Any]  # for `Settings.of`
    signed: bool
    free: str | None  # "eta" for every η in (0, ½], or "beta" for every β in (0, 1)
    model: Settings  # with an arbitrary n, and an arbitrary value for what is free

    @classmethod
    def of(
        cls, algorithm: str, formula: str, given: Iterable[str], signed: bool, **options: Any
    ) -> "Question":
        claims = parse(formula)
        givens = tuple(comparison for text in given for comparison in parse(text))
        names = {name for comparison in claims + givens for name in comparison.names}
        options = {k: v for k, v in options.items() if v is not None and v is not False}
        if "counts" in options:
            raise InputError("a claim is about every n, so it takes no counts")
        if "prior" in options:
            options["prior"] = listed("prior", options["prior"])
        free = _free_parameter(algorithm, names, options)
        n = len(options["prior"]) if "prior" in options else 1
        model = Settings.of(algorithm, n, **options, **({free: HALF} if free else {}))
        question = cls(claims, givens, options, signed, free, model)
        question._check(names)
        return question

    def _check(self, names: set[str]) -> None:
        model = self.model
        cost_range(model, self.signed)
        for name, (meant, advice) in {
            "eta": (self.free == "eta" or "eta" in self.options, "these settings have no one rate"),
            "beta": (model.algorithm == "wm", "only wm has a factor"),
            "G": (model.gains, "it needs --gains"),
            "g": (model.gains, "it needs --gains"),
            "p": (model.prior, "it needs --prior"),
        }.items():
            if name in names and not meant:
                raise InputError(f"{name} has no meaning here: {advice}")
        if model.algorithm != "hedge" and model.eta is not None and model.eta >= 1:
            raise InputError("a claim needs eta below 1, so that every weight stays positive")

    @property
    def cost_range(self) -> tuple[int, int]:
        return cost_range(self.model, self.signed)

    @property
    def eta(self) -> Fraction | None:
        """The rate, where it is pinned."""
        return rational(self.options["eta"]) if "eta" in self.options else None

    @cached_property
    def pin(self) -> Pin | None:
        for given in self.givens:
            for name, formula in ((given.left, given.right), (given.right, given.left)):
                names = {part for part in parts(formula) if isinstance(part, str)}
                if given.relation == "=" and name == self.free and names <= {"n", "T", "m", "c"}:
                    return Pin(given, formula)
        return None

    @property
    def other_givens(self) -> list[Comparison]:
        return [given for given in self.givens if not (self.pin and given is self.pin.given)]

    def pinned_rate(self, values: Mapping[str, Any]) -> Any:
        """The value of the pin's formula, or None where it is undefined."""
        assert self.pin
        if not all(truth(need, values) for need in self.pin.given.requirements()):
            return None
        return value(self.pin.formula, values, reals)

    def parameters(self, rate: Any) -> dict[str, Any]:
        """`eta` and `beta` where the settings have them, for this value of the free parameter."""
        if self.free == "eta":
            return {"eta": rate, "beta": BETA_RULES[self.options.get("rule", "subtract")](rate)}
        pinned = {"eta": self.eta, "beta": rate if self.free else self.model.beta}
        return {name: number for name, number in pinned.items() if number is not None}

    def allows(self, rate: Any) -> Any:
        """Whether the free parameter may have this value."""
        return (rate > 0) & (rate <= 0.5 if self.free == "eta" else rate < 1)

    def settings(self, n: int, rate: Fraction | None, counts: Any = None) -> Settings:
        free = {self.free: rate} if self.free else {}
        return Settings.of(self.model.algorithm, n, counts=counts, **self.options, **free)

    def values(self, n: Any, days: Any, score: Any, best: Any, **others: Any) -> dict[str, Any]:
        """A value for each name. Mistakes are costs, and gains are their negatives."""
        totals = {"M": score, "C": score, "G": -score, "m": best, "c": best, "g": -best}
        return {"n": n, "T": days} | totals | others

    def values_on(self, case: Case, rate: Fraction | None) -> dict[str, Any]:
        """The names' exact values, from the reference's own run."""
        run, settings = case.run(), case.settings
        score: Fraction | Real = Real.of(run.score)
        if settings.votes or (run.days <= _MOST_EXACT_DAYS and settings.algorithm != "hedge"):
            score = Real.of(score).exact()
        values = self.values(Fraction(settings.n), Fraction(run.days), score, run.best_cost)
        share = settings.prior and settings.prior[run.best_expert]
        return values | self.parameters(rate) | {"p": share}

    @property
    def scope(self) -> str:
        """The runs that the claim is about, in words."""
        model, (low, high) = self.model, self.cost_range
        flags = [flag for flag in ("lazy", "doubling") if getattr(model, flag)]
        words = [" ".join([*flags, model.algorithm])]
        if self.free:
            words.append("every η in (0, ½]" if self.free == "eta" else "every β in (0, 1)")
        elif self.eta is not None:
            words.append(f"η = {exact_text(self.eta)}")
        if model.algorithm == "wm" and self.free == "eta":
            words.append("β = 1/(1+η)" if self.options.get("rule") == "divide" else "β = 1−η")
        elif model.algorithm == "wm" and not self.free:
            words.append(f"β = {exact_text(model.beta or 0)}")
        if model.beta == 0:
            words.append("an expert who is never wrong")
        if model.gains:
            words.append(f"gains in [{-high}, {-low}] (C = −G, c = −g)")
        elif not model.takes_advice:
            words.append(f"costs in [{low}, {high}]")
        words.append(f"this prior on {model.n} experts" if model.prior else "all n ≥ 1")
        scope = ", ".join([*words, "all T ≥ 0", *(f"given {given}" for given in self.givens)])
        if self.free == "eta" and any(given.names & {"eta", "beta"} for given in self.givens):
            scope += "; never η > ½, whatever the conditions allow"
        return scope


def _free_parameter(algorithm: str, names: set[str], options: Mapping[str, Any]) -> str | None:
    if algorithm == "halving" or options.keys() & {"eta", "beta", "doubling"}:
        return None
    if algorithm not in VOTERS or "eta" in names or "rule" in options:
        return "eta"
    return "beta" if "beta" in names else None


def truth(comparison: Comparison, values: Mapping[str, Any]) -> bool | None:
    """Exactly; None where it is undefined. Raises `UndecidedError` rather than guess."""
    for part in (*comparison.requirements(), comparison):
        if not RELATIONS[part.relation](*part.sides(values, reals)):
            return False if part is comparison else None
    return True
