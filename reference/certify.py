"""Checks the bounds on a run, by rigorous enclosures."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from operator import le
from typing import TYPE_CHECKING, Any

from gmpy2 import mpq

from reference import bounds, reals
from reference.bounds import BOUNDS, Bound, Facts
from reference.errors import UndecidedError
from reference.numbers import rounded
from reference.reals import Real
from reference.settings import Settings, distribution

if TYPE_CHECKING:
    from reference.runs import Run

# Under these, the expert with the least cost need not give the tightest bound.
_DIFFER_BY_EXPERT = {"mwu.second_order", "mwu.absolute", "mwu.gains", "mwu.prior"}
_RIVALS = 32  # to compare each expert with, so that the time stays linear


@dataclass(frozen=True)
class Verdict:
    """One bound on one run. `holds` is None, with a `reason`, where there is no answer."""

    theorem: str
    holds: bool | None
    reason: str | None = None
    undecided: bool = False  # rather than not applying
    measured: Real | None = None
    limit: Real | None = None
    slack: Real | None = None  # at least 0 where the bound holds
    facts: Facts | None = None  # with the expert that the bound is tightest for


def theorems_for(settings: Settings) -> list[str]:
    """The bounds that speak of this algorithm, whether or not a run meets their conditions."""
    if settings.doubling:
        return ["mwu.doubling"]
    if settings.prior:
        return ["mwu.prior", "mwu.relative_entropy"]
    left_out = {"mwu.doubling", "mwu.prior", "mwu.relative_entropy"}
    if not settings.gains:
        left_out.add("mwu.gains")
    if not settings.lazy:
        left_out.add("wm.lazy")
    return [
        name
        for name in BOUNDS
        if name.startswith(f"{settings.algorithm}.") and name not in left_out
    ]


def certify(run: "Run", comparator: Any = None) -> list[Verdict]:
    verdicts, names = [], theorems_for(run.settings)
    experts = _contenders(run) if _DIFFER_BY_EXPERT.intersection(names) else None
    for name in names:
        each = [check(BOUNDS[name], facts) for facts in facts_of(run, name, comparator, experts)]
        verdicts.append(min(each, key=_severity))
    return verdicts


def _contenders(run: "Run") -> list[int]:
    """Leaves out experts who do no better than another on anything that a bound grows with."""
    priors = [-mpq(share) for share in run.settings.starting_weights]
    totals = (run.expert_costs, run.expert_squares, run.expert_magnitudes)
    records = list(zip(*(map(mpq, each) for each in totals), priors, strict=True))
    kept: list[int] = []
    for expert in sorted(range(len(records)), key=records.__getitem__):
        if not any(all(map(le, records[rival], records[expert])) for rival in kept[:_RIVALS]):
            kept.append(expert)
    return sorted(kept)


def _severity(verdict: Verdict) -> tuple[int, Any]:
    rank = (False, None, True).index(verdict.holds)
    return rank, 0 if verdict.slack is None else verdict.slack.enclose(reals.FIRST_BITS).lower


def check(bound: Bound, facts: Facts) -> Verdict:
    try:
        for wording, met in bound.hypotheses(facts, reals):
            if not met:
                return Verdict(bound.theorem, None, f"needs {wording}")
        holds = bool(bound.conclusion(facts, reals))
    except UndecidedError as error:
        return Verdict(bound.theorem, None, f"undecided: {error}", undecided=True)
    measured, limit = Real.of(bound.measured(facts, reals)), Real.of(bound.limit(facts, reals))
    slack = measured - limit if bound.is_floor else limit - measured
    return Verdict(bound.theorem, holds, measured=measured, limit=limit, slack=slack, facts=facts)


def facts_of(
    run: "Run", theorem: str, comparator: Any = None, experts: Iterable[int] | None = None
) -> Iterator[Facts]:
    """The run's facts, once for each expert (of `experts`) that the theorem is checked against."""
    settings = run.settings
    lowest, highest = run.cost_range
    facts = Facts(
        Fraction(settings.n),
        Fraction(run.days),
        run.score,
        run.best_cost,
        eta=rate_in(theorem, settings),
        beta=settings.beta,
        lazy=settings.lazy,
        lowest_cost=lowest,
        highest_cost=highest,
    )
    if theorem in _DIFFER_BY_EXPERT:
        for expert in range(settings.columns) if experts is None else experts:
            cost = run.expert_costs[expert]
            yield facts._replace(
                expert_score=cost,
                squares=run.expert_squares[expert],
                magnitudes=run.expert_magnitudes[expert],
                gain=-run.score,
                expert_gain=-cost,
                prior=settings.prior[expert] if settings.prior else None,
            )
    elif theorem == "mwu.no_regret" and run.days:
        least = 2 * bounds.ideal_rate(settings.n, run.days, reals)
        yield facts._replace(epsilon=Fraction(rounded(least.upper, 2, up=True)))
    elif theorem == "mwu.relative_entropy":
        yield _against_mixture(run, facts, comparator)
    elif theorem == "hedge.regret":
        yield facts._replace(expected_squares=run.expected_squares)
    else:
        yield facts


def rate_in(theorem: str, settings: Settings) -> Fraction | None:
    """The theorem's η. For weighted majority that is the one which gives the run's factor."""
    if settings.beta is None:
        return settings.eta
    if theorem == "wm.divide.mistakes" and settings.beta:
        return 1 / settings.beta - 1
    return 1 - settings.beta


def _against_mixture(run: "Run", facts: Facts, comparator: Any) -> Facts:
    n = run.settings.n
    shares = distribution("comparator", [1] * n if comparator is None else comparator, n)
    pairs = zip(shares, run.settings.starting_weights, strict=True)
    return facts._replace(
        mixture_score=sum(map(Fraction.__mul__, shares, run.expert_costs)),
        mixture_magnitudes=sum(map(Fraction.__mul__, shares, run.expert_magnitudes)),
        divergence=reals.total(bounds.divergence_term(q, p, reals) for q, p in pairs),
    )
