"""Plays a case on the rule itself, day by day, and checks every theorem that speaks of it."""

from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import Any

from proofs.search.costs import days_of
from proofs.search.daily import Outcome, daily_outcomes
from proofs.search.irrational import score_at
from reference import play
from reference.algorithm import Algorithm
from reference.arithmetic import reals
from reference.arithmetic.reals import Real
from reference.arithmetic.rigorous import WORKING_BITS, enclosed
from reference.bounds import Bound, Facts
from reference.cases import Case
from reference.certify import RunFacts, Verdict, check, verdicts_of
from reference.errors import InputError, UndecidedError
from reference.feedback import Day


def audit(case: Case, conjectures: Sequence[Bound] = ()) -> list[Outcome]:
    """The outcomes of one theorem stand together."""
    settings, days = case.settings, list(days_of(case))
    try:
        states = _states(settings, days)
    except (InputError, ZeroDivisionError) as error:
        promised = [each for each in (*settings.own_bounds, *conjectures) if _promises(each, case)]
        if not settings.bounds and (promised or not conjectures):
            raise InputError(f"{settings.described()}: {error}") from None
        # A theorem also says that the runs which meet its conditions exist.
        return [Outcome(each.theorem, False) for each in promised if each in settings.bounds]
    # The score is that of the rule's own days, and not that of the run's fast path.
    run, score = case.run(), states[-1].score
    if not settings.votes:
        score = play.total_cost(settings, len(days), lambda: days, enclosed(score, WORKING_BITS))
    outcomes = list(daily_outcomes(settings, days, states))
    for bound in (*settings.own_bounds, *conjectures):
        outcomes += outcomes_of(bound, case, run, score)
    return outcomes


def outcomes_of(bound: Bound, case: Case, run: Any, score: Any) -> list[Outcome]:
    """One for each expert that it is checked against, or none if the run is outside it."""
    # A bound against a mixture of experts is tried on an even one, and on one near the best expert.
    comparators: list[Any] = [None]
    if prior := case.settings.prior:
        comparators.append([1] * len(prior))
        comparators[-1][run.best_expert] = 8 * len(prior)
    verdicts = [each for q in comparators for each in verdicts_of(run, bound, q, score=score)]
    try:
        verdicts = [each for each in verdicts if each.facts or each.undecided]
        return [
            Outcome(bound.theorem, each.holds, _share(bound, each) if each.facts else None)
            for each in verdicts or _at_an_ideal_rate(bound, case, run)
        ]
    except UndecidedError:
        return [Outcome(bound.theorem, None)]


def _states(settings: Algorithm, days: Sequence[Day]) -> list[Any]:
    """As each day begins, and after the last."""
    # Under any other rule, exact weights may double their digits each day.
    bits = play.working_bits(settings) if settings.votes or settings.is_product else WORKING_BITS
    return list(play.states(settings, days, bits))


def _promises(bound: Bound, case: Case) -> bool:
    """Whether the conditions hold, where they can be told without a run."""
    settings, values = case.settings, [value for row in case.values for value in row]
    sign = -1 if settings.gains else 1
    ends = sorted(sign * end for end in (min(values, default=0), max(values, default=0)))
    sizes = {"days": len(case.values), "lowest_cost": ends[0], "highest_cost": ends[1]}
    facts = Facts(**vars(settings), **sizes, run=case, score=0, expert_score=0)
    try:
        return all(met for _, met in bound.hypotheses(facts, reals))
    except (AttributeError, TypeError, UndecidedError):
        return False


def _at_an_ideal_rate(bound: Bound, case: Case, run: Any) -> Iterator[Verdict]:
    """Where a bound asks for an irrational rate near the case's, its table is played at that."""
    facts, wanted = RunFacts(run=run, comparator=None), {}

    def equal(left: Any, right: Any) -> bool:
        for name in case.settings.numbers():
            if left is getattr(facts, name) and isinstance(right, Real):
                wanted[name] = right
                return abs(float(left) - right.estimate) < right.estimate / 4
        return False

    facts = facts.but(**bound.given(facts))
    conditions = bound.hypotheses(facts, SimpleNamespace(**vars(reals) | {"equal": equal}))
    if all(met for _, met in conditions) and wanted:
        ideal = RunFacts(run=run, score=score_at(case, wanted), **wanted)
        yield check(bound._replace(conditions=()), ideal)


def _share(bound: Bound, verdict: Verdict) -> float | None:
    """Of the allowed mistakes where there is a vote, and otherwise of the allowed regret."""
    facts: Any = verdict.facts
    # A bound's own comparator, such as a mixture or a sequence of experts, comes first.
    scores = [value for name, value in vars(facts).items() if name.endswith("_score")]
    level = 0 if facts.run.settings.votes else [*scores, facts.expert_score][0]
    base = bound.measured(facts.but(score=level, gain=-level), reals)
    taken, allowed = ((side - base).estimate for side in (verdict.measured, verdict.limit))
    return taken / allowed if abs(allowed) > 1e-9 else None
