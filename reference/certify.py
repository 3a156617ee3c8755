"""Checks the bounds on a run, by rigorous enclosures."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from reference.arithmetic import reals
from reference.arithmetic.reals import Real
from reference.bounds import Bound, Facts
from reference.errors import UndecidedError

# Where a bound reads one of these, the expert with the least cost need not give the tightest.
_DIFFER_BY_EXPERT = {"squares", "magnitudes", "prior"}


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


_OF_A_RUN: dict[str, Callable[[Any, "RunFacts"], Any]] = {
    "n": lambda run, facts: Fraction(run.settings.n),
    "days": lambda run, facts: Fraction(run.days),
    "score": lambda run, facts: run.score,  # M, C or L
    "gain": lambda run, facts: -facts.score,
    "lowest_cost": lambda run, facts: run.cost_range[0],
    "highest_cost": lambda run, facts: run.cost_range[1],
    "expected_squares": lambda run, facts: run.expected_squares,  # Σₜ Σᵢ pᵢ·costᵢ²
    "expert": lambda run, facts: run.best_expert,  # the one to compare with
    "experts": lambda run, facts: [facts.expert],  # or several, as one with the best of each fact
    "expert_score": lambda run, facts: run.experts.least("costs", facts.experts),  # m or c
    "expert_gain": lambda run, facts: -facts.expert_score,
    "squares": lambda run, facts: run.experts.least("squares", facts.experts),  # Σₜ cost²
    "magnitudes": lambda run, facts: run.experts.least("magnitudes", facts.experts),  # Σₜ |cost|
    "prior": lambda run, facts: max(run.settings.prior[expert] for expert in facts.experts),
}


class RunFacts(Facts):
    """The facts of `run`. Each is worked out when it is first read, unless it was given."""

    def __getattr__(self, name: str) -> Any:
        run = vars(self).get("run")
        if run is not None and name in _OF_A_RUN:
            vars(self)[name] = _OF_A_RUN[name](run, self)
            return vars(self)[name]
        if run is not None and name in vars(run.settings):
            return getattr(run.settings, name)
        return super().__getattr__(name)


def certify(run: Any, comparator: Any = None) -> list[Verdict]:
    return [
        min(verdicts_of(run, bound, comparator), key=_severity) for bound in run.settings.own_bounds
    ]


def verdicts_of(run: Any, bound: Bound, comparator: Any = None, **given: Any) -> Iterator[Verdict]:
    """For some of the experts, among them the tightest. `given` facts replace the run's.

    An expert with the best of each fact in a group gives a tighter bound than any of the group. If
    that bound is no tighter than one that has been seen, the whole group is passed over.
    """

    def facts(**whose: Any) -> Facts:
        shared = {"run": run, "comparator": comparator, **given, **whose}
        return RunFacts(**bound.given(RunFacts(**shared)) | shared)

    of_best = facts()
    yield (tightest := check(bound, of_best))
    groups = [run.experts.others] if _DIFFER_BY_EXPERT & vars(of_best).keys() else []
    while groups:
        if len(group := groups.pop()) == 1:
            yield (verdict := check(bound, facts(expert=int(group[0]))))
            tightest = min(tightest, verdict, key=_severity)
        elif len(group) and _may_be_tighter(check(bound, facts(experts=group)), tightest):
            groups += run.experts.split(group)  # the tightest is mostly among the least costly


def _may_be_tighter(verdict: Verdict, than: Verdict) -> bool:
    if verdict.slack is None or than.slack is None or (than.holds and not verdict.holds):
        return True
    return verdict.slack.upper < than.slack.lower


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
