"""A bound that a user has typed, as one that `attack` can search against."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from proofs.claims.formula.tree import EXACT, Formula, Relation, value
from proofs.claims.question import Question
from reference.algorithm import Algorithm
from reference.bounds import Bound, Facts, Math, Wordings
from reference.errors import InputError

# What a rule with no bound is measured by, so that there is a tightest run to report.
YARDSTICK = "C - c <= sqrt(T ln n)"


def conjectures(
    algorithm: str | type[Algorithm],
    formulas: Iterable[str],
    given: Sequence[str],
    signed: bool,
    **options: Any,
) -> Iterator[Bound]:
    """One for each comparison, over the runs that `mwu claim` would ask about."""
    for formula in formulas:
        question = Question.of(algorithm, formula, given, signed, **options)
        if foreign := sorted(question.mentioned & {"k", "s", *question.model.spellings}):
            raise InputError(f"an attack cannot vary {foreign[0]}: use mwu claim for this bound")
        for claim in question.claims:
            if claim.sign not in ("<=", ">="):
                raise InputError(f"an attack needs a bound with <= or >=, not {claim}")
            left, right = (partial(_side, question, side) for side in (claim.left, claim.right))
            conditions = (partial(_conditions, question, claim),)
            yield Bound(str(claim), conditions, right, measured=left, is_floor=claim.sign == ">=")


def _values(question: Question, run: Facts) -> dict[str, Any]:
    numbers = question.parameters({name: getattr(run, name, None) for name in question.free})
    share = run.prior if question.model.prior else None
    return question.values(run.n, run.days, run.score, run.expert_score, p=share, **numbers)


def _side(question: Question, side: Formula, run: Facts, math: Math) -> Any:
    return value(side, _values(question, run), EXACT)


def _conditions(question: Question, claim: Relation, run: Facts, math: Math) -> Wordings:
    settings, model, (low, high) = run.run.settings, question.model, question.cost_range
    fixed = model.parameters.keys() - {"counts", *question.free}
    is_same = type(settings) is type(model)
    yield "these settings", is_same and all(vars(settings)[k] == vars(model)[k] for k in fixed)
    yield f"costs in [{low}, {high}]", low <= run.lowest_cost and run.highest_cost <= high
    for condition in (*question.conditions, *claim.requirements()):
        yield str(condition), condition.truth(_values(question, run))
