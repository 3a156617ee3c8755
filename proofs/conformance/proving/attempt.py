"""One attempt to prove that a rule file is the algorithm of a plan."""

import ast
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from proofs.conformance.proving import reading
from proofs.conformance.proving.equivalence import Equivalence
from proofs.conformance.proving.outcome import Attempt
from proofs.conformance.suite.plan import Plan
from proofs.kernel.terms import shape
from proofs.language import Checker, Defined, Lemma, Term, real, symbolic, term
from proofs.language.evaluation import Evaluator
from proofs.language.printing.notation import Printer
from proofs.lemmas.playing import Played, played
from proofs.lemmas.setting import cost, eta, n
from reference.algorithms.linear import LinearRule
from reference.bounds import Bound, Facts
from reference.errors import InputError
from reference.rulefiles import RuleFile, load_rule

_LONGEST_FORMULA = 5_000  # symbols, with each name written out wherever it is used
_IN_A_TYPE = (ast.Name, ast.Attribute, ast.Subscript, ast.Tuple, ast.List, ast.Constant, ast.BinOp)


def attempt(path: Path, plan: Plan) -> Attempt:
    try:
        rule = load_rule(path)
    except InputError as error:
        return Attempt(f"It cannot be traced. {error}")
    settings = plan.template
    for name in rule.required():
        if name not in settings.numbers():
            raise InputError(
                f"{path}: line {rule.first_lines[name]}: {settings.name} has no parameter {name}, "
                f"only {' and '.join(settings.numbers())}: give it a default value"
            )
    if obstacle := _obstacle(rule):
        return Attempt(f"It cannot be traced. {path}: {obstacle}")
    try:
        found = _proved(rule, plan)
    except RecursionError:
        return Attempt(f"It cannot be traced. {path}: its formulas are nested too deeply")
    if rule.int64_on and not found.left:
        cause = "NumPy may give a 64-bit integer there, which can wrap: write 1.0 for 1, or 1.0 * t"
        return replace(
            found, left=f"The trace may not be the code. {path}: line {rule.int64_on}: {cause}"
        )
    return found


def _proved(rule: type[RuleFile], plan: Plan) -> Attempt:
    settings = plan.template
    pins = {name: getattr(settings, name) for name in settings.numbers() if name in plan.pinned}
    numbers = {name: term(pins.get(name, real(name))) for name in settings.numbers()}
    own: dict[str, Any] = {
        name: numbers[name] if name in numbers else term(getattr(rule, name))
        for name in rule.numbers()
    }
    code = Played(rule(n=n, **own), cost, lambda expert: 1, "code")
    algorithm = played(type(settings), **pins)
    example = dict.fromkeys(settings.numbers(), Fraction(1, 2))
    summary = f"The code gives the probabilities and the expected cost of {settings.name}."
    checker = Checker()
    for ranges in _ranges(plan):
        equivalence = Equivalence(code, algorithm, ranges, example)
        result = checker.check(Lemma(f"code.is_{settings.name}", summary, equivalence.argument))
        if not equivalence.is_undefined:
            break
    scope = [*map(str, ranges), *(f"{real(name)} = {value}" for name, value in pins.items())]
    return Attempt(
        None if result.theorem else equivalence.left or result.failure,
        scope=", ".join(["all n, all T, all costs in [−1, 1]", *scope]),
        formulas=_formulas(code),
        statement=result.statement if result.theorem else None,
        bounds=[bound.theorem for bound in settings.own_bounds if _is_open_to(bound, pins)],
        results=[each for each in checker.results.values() if each.theorem],
        suspects=equivalence.suspects,
    )


class _AnyRun(Facts):
    def __getattr__(self, name: str) -> Term:
        return real(name)


def _is_open_to(bound: Bound, pins: dict[str, Fraction]) -> bool:
    """Whether the pinned numbers meet each condition that speaks of them, whatever the run."""
    for _, condition in bound.hypotheses(_AnyRun(), symbolic):
        names = {variable.name for variable in shape(condition.node).variables}
        if names & pins.keys() and not (
            names <= pins.keys() and Evaluator(pins, lambda *_: 0)(condition.node)
        ):
            return False
    return True


def _ranges(plan: Plan) -> list[list[Term]]:
    """The widest first. Code that takes the logarithm of a share is proved without its ends."""
    free = {k: v for k, v in plan.template.numbers().items() if k not in plan.pinned}
    rates = (
        [eta > 0, *[eta < 1] * isinstance(plan.template, LinearRule)]
        if free.pop("eta", None)
        else []
    )
    ends = [(real(name), each.lowest, each.highest) for name, each in free.items()]
    closed = [claim for x, low, high in ends for claim in (x >= low, x <= high)]
    inside = [claim for x, low, high in ends for claim in (x > low, x < high)]
    return [rates + closed, rates + inside] if ends else [rates]


def _obstacle(rule: type[RuleFile]) -> str | None:
    """The trace passes over annotations, and Python runs them."""
    for node in ast.walk(ast.parse(rule.path.read_bytes())):
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        for part in ast.walk(annotation) if annotation else ():
            if isinstance(part, ast.expr) and not isinstance(part, _IN_A_TYPE):
                return f"line {part.lineno}: an annotation runs code: write a plain type, or none"
    for name, program in rule.programs.items():
        if reading.size(program) > _LONGEST_FORMULA:
            return f"line {program.line}: written out, {name} has over {_LONGEST_FORMULA:,} symbols"
    return None


def _formulas(code: Played) -> list[str]:
    defined = (each for each in (*code.parts, code.weights) if isinstance(each, Defined))
    equations = list(
        dict.fromkeys(equation for each in defined for equation in each.symbol.equations)
    )
    printer = Printer(equations)
    return [str(printer.formula(equation)) for equation in equations]
