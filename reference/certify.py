"""Checks the bounds on a run, by rigorous enclosures."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from types import SimpleNamespace
from typing import Any, Self

from reference.arithmetic import reals
from reference.arithmetic.reals import FIRST_BITS, Real
from reference.bounds import Bound, Facts
from reference.errors import UndecidedError

# Where a bound reads one of these, the expert with the least cost need not give the tightest.
_DIFFER_BY_EXPERT = {"squares", "magnitudes", "prior"}

_ln_of_fraction = lru_cache(reals.ln)  # most bounds take ln n
_MATH = SimpleNamespace(**vars(reals))
_MATH.ln = lambda value: (_ln_of_fraction if type(value) is Fraction else reals.ln)(value)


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
    "prior": lambda run, facts: run.experts.greatest_prior(facts.experts),
}


class RunFacts(Facts):
    """The facts of `run`. Each is worked out when it is first read, unless it was given.

    Facts that are given alike may share `known`, which keeps what any of them has worked out.
    """

    def __getattr__(self, name: str) -> Any:
        own = vars(self)
        run, known = own.get("run"), own.get("known", own)
        if run is not None and name in _OF_A_RUN:
            if name not in known:
                known[name] = _OF_A_RUN[name](run, self)
            return own.setdefault(name, known[name])
        if run is not None and name in vars(run.settings):
            return own.setdefault(name, getattr(run.settings, name))
        return super().__getattr__(name)

    def but(self, **given: Any) -> Self:
        return super().but(**given, known={})


def certify(run: Any, comparator: Any = None) -> list[Verdict]:
    known: dict[Any, Any] = {}
    each = (verdicts_of(run, bound, comparator, known) for bound in run.settings.own_bounds)
    return [reduce(_tighter, verdicts) for verdicts in each]


def verdicts_of(
    run: Any, bound: Bound, comparator: Any = None, known: Any = None, /, **given: Any
) -> Iterator[Verdict]:
    """For some of the experts, among them the tightest. `given` facts replace the run's.

    An expert with the best of each fact in a group gives a tighter bound than any of the group. If
    that bound is no tighter than one that has been seen, the whole group is passed over.
    """

    def facts(**whose: Any) -> Facts:
        shared = {"run": run, "comparator": comparator, **given, **whose}
        own = bound.given(RunFacts(**shared))
        replaces = any(name in _OF_A_RUN or name in vars(run.settings) for name in own)
        if known is None or whose or replaces:
            return RunFacts(**own | shared)
        return RunFacts(**own | shared, known=known.copy() if own else known)

    of_best = facts()
    yield (tightest := check(bound, of_best))
    differing = _DIFFER_BY_EXPERT & vars(of_best).keys()
    groups = [run.experts.rivals(differing)] if differing else []
    while groups:
        if len(group := groups.pop()) == 1:
            yield (verdict := check(bound, facts(expert=int(group[0]))))
            tightest = _tighter(tightest, verdict)
        elif len(group) and _may_be_tighter(check(bound, facts(experts=group)), tightest):
            groups += run.experts.split(group)  # the tightest is mostly among the least costly


def _may_be_tighter(verdict: Verdict, than: Verdict) -> bool:
    if verdict.slack is None or than.slack is None or (than.holds and not verdict.holds):
        return True
    return bool(verdict.slack.enclose(FIRST_BITS).upper < than.slack.enclose(FIRST_BITS).lower)


def _tighter(first: Verdict, second: Verdict) -> Verdict:
    def severity(verdict: Verdict) -> tuple[int, Any]:
        rank = (False, None, True).index(verdict.holds)
        return rank, 0 if verdict.slack is None else verdict.slack.enclose(FIRST_BITS).lower

    return min(first, second, key=severity)


def check(bound: Bound, facts: Facts) -> Verdict:
    known = vars(facts).get("known", {})
    try:
        for conditions in bound.conditions:
            if conditions not in known:
                unmet = (wording for wording, met in conditions(facts, _MATH) if not met)
                known[conditions] = next(unmet, None)
            if known[conditions] is not None:
                return Verdict(bound.theorem, None, f"needs {known[conditions]}")
        measured, limit = Real.of(bound.measured(facts, _MATH)), Real.of(bound.limit(facts, _MATH))
        slack = measured - limit if bound.is_floor else limit - measured
        holds = slack.sign() >= 0
    except UndecidedError as error:
        return Verdict(bound.theorem, None, f"undecided: {error}", undecided=True)
    return Verdict(bound.theorem, holds, measured=measured, limit=limit, slack=slack, facts=facts)
