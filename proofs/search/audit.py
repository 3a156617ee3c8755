"""Plays a case on the rule itself, day by day, and checks every theorem that speaks of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from proofs.search.adversaries import alternating
from proofs.search.costs import days_of
from proofs.search.irrational import cost_at_rate
from proofs.search.potentials import Check, potential_checks
from reference import bounds, play, reals
from reference.bounds import BOUNDS, Bound, Facts
from reference.cases import Case
from reference.certify import check, facts_of, theorems_for
from reference.days import Day
from reference.errors import InputError, UndecidedError
from reference.intervals import Interval
from reference.play import AnyState
from reference.reals import Real
from reference.settings import Settings


def audit(case: Case) -> list[Check]:
    """A theorem comes once for each expert that it is checked against, or not at all."""
    settings, days = case.settings, list(days_of(case))
    try:
        states = _states(settings, days)
        checks = list(potential_checks(settings, days, states))
        score = states[-1].score if settings.votes else _total_cost(settings, days, states)
        checks += _bound_checks(case, score)
    except (InputError, ZeroDivisionError):
        # Every case of the search is within the rules, so none of the theorems lets it fail.
        return [Check(theorem, False) for theorem in theorems_for(settings)]
    if _alternates(case):
        checks.append(Check("wm.alternating", score == len(days), 1.0))
    return checks


def _states(settings: Settings, days: Sequence[Day]) -> list[AnyState]:
    """As each day begins, and after the last. A cost is that of the day before alone."""
    bits = play.working_bits(settings)
    states = [play.opening(settings, bits)]
    for day in days:
        before = states[-1]
        if not settings.votes:
            before = before._replace(score=Interval.around(0, bits) if bits else 0)
        states.append(play.advance(settings, before, day, bits))
    return states


def _total_cost(settings: Settings, days: Sequence[Day], states: Sequence[AnyState]) -> Real:
    known = sum((state.score for state in states[1:]), states[0].score)
    return play.total_cost(settings, len(days), lambda: days, known)


def _bound_checks(case: Case, score: int | Real) -> Iterator[Check]:
    """The run gives the experts' totals. The score is the rule's, not the run's fast path's."""
    run, columns = case.run(), case.settings.columns
    leaning = [8 * columns if column == run.best_expert else 1 for column in range(columns)]
    for theorem in theorems_for(run.settings):
        if theorem == "mwu.tuned":
            continue
        for comparator in (None, leaning) if theorem == "mwu.relative_entropy" else (None,):
            for facts in facts_of(run, theorem, comparator):
                facts = facts._replace(score=score, gain=-score)
                verdict = check(BOUNDS[theorem], facts)
                if verdict.undecided:
                    yield Check(theorem, None)
                elif verdict.holds is not None:
                    yield Check(theorem, verdict.holds, _share(BOUNDS[theorem], facts))
                    if theorem == "mwu.tuned_rational":
                        yield _at_ideal_rate(case, facts)


def _share(bound: Bound, facts: Facts) -> float | None:
    """Of the allowed mistakes where there is a vote, and otherwise of the allowed regret."""
    level = 0 if facts.beta is not None else facts.expert_score
    if bound.theorem == "mwu.relative_entropy":
        level = facts.mixture_score
    base = bound.measured(facts._replace(score=level, gain=-level), reals)
    allowed = float(bound.limit(facts, reals) - base)
    return float(bound.measured(facts, reals) - base) / allowed if abs(allowed) > 1e-9 else None


def _at_ideal_rate(case: Case, facts: Facts) -> Check:
    """`mwu.tuned`, whose rate no exact run has: the rule plays the same costs on enclosures."""
    bound, rate = BOUNDS["mwu.tuned"], bounds.ideal_rate(facts.n, facts.days, reals)
    facts = facts._replace(score=cost_at_rate(case, rate), eta=rate)
    try:
        return Check(bound.theorem, bool(bound.conclusion(facts, reals)), _share(bound, facts))
    except UndecidedError:
        return Check(bound.theorem, None)


def _alternates(case: Case) -> bool:
    settings = case.settings
    if not settings.beta or settings.n != 2 or settings.beta == 1:
        return False
    model = alternating(replace(settings, counts=None), len(case.values))
    return bool((case.values, case.outcomes) == (model.values, model.outcomes))
