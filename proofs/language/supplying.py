"""What a step is given unasked: the equations of what it mentions, and instances of hypotheses."""

from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache

import sympy

from proofs.kernel import rules, terms
from proofs.kernel.rules import Theorem
from proofs.kernel.terms import Apply, Node, Total, build, shape
from proofs.language.definitions import Defined
from proofs.language.walking import applications, predecessor


def unfold(formulas: list[Node], unfolded: Sequence[Defined]) -> tuple[list[Node], list[Theorem]]:
    """The applications and sums within reach, and the equations that open them up."""
    definitions = {definition.symbol: definition for definition in unfolded}
    parts: dict[Node, Theorem | None] = {}
    while formulas:
        for part in applications(formulas.pop()):
            if part not in parts:
                parts[part] = equation = _equation(part, definitions)
                formulas += [equation.formula] if equation else []
    return list(parts), [equation for equation in parts.values() if equation]


def _equation(part: Node, definitions: Mapping[Node, Defined]) -> Theorem | None:
    head = part.args[0]
    if type(part) is Total:
        if (before := predecessor(head)) is not None:
            return rules.split_total(
                build(Total, build(sympy.Add, before, terms.ONE), part.args[1])
            )
        return rules.split_total(part) if head == terms.ZERO else None
    return definitions[head].unfold(part) if head in definitions else None


def instances(theorem: Theorem, parts: Iterable[Node]) -> list[Theorem]:
    """The theorem wherever one of its applications or sums has the form of one of the parts.

    Only those that settle the most of its free variables are looked for.
    """
    free = free_variables(theorem)
    if not (patterns := _patterns(theorem.formula, free)):
        return [theorem]
    found = (_settled(pattern, part, free) for part in parts for pattern in patterns)
    return [rules.instantiate(theorem, dict(values)) for values in dict.fromkeys(found) if values]


def free_variables(theorem: Theorem) -> frozenset[Node]:
    return shape(theorem.formula).variables - theorem.fixed


@cache
def _patterns(formula: Node, free: frozenset[Node]) -> list[Node]:
    counts = {each: len(shape(each).variables & free) for each in applications(formula)}
    most = max(counts.values(), default=0)
    return [each for each, count in counts.items() if count == most > 0]


@cache
def _settled(pattern: Node, part: Node, free: frozenset[Node]) -> frozenset[tuple[Node, Node]]:
    """A value for each of the pattern's free variables, or else for none.

    An application's arguments are matched one by one, since f(i, i + 1) may be f(2, 3).
    """
    values: dict[Node, Node] = {}
    same_function = type(pattern) is Apply and pattern.args[0] is part.args[0]
    for pair in zip(pattern.args, part.args, strict=True) if same_function else [(pattern, part)]:
        if type(pair[0]) is not terms.FunctionSymbol:
            values = (match(*pair, free) or {}) | values
    return frozenset(values.items() if values.keys() == shape(pattern).variables & free else ())


def match(pattern: Node, node: Node, free: Set[Node]) -> dict[Node, Node] | None:
    """The values of the free variables that turn the pattern into the term, if there are any."""
    values: dict[Node, Node] = {}
    pending = [(pattern, node)]
    while pending:
        wanted, found = pending.pop()
        if wanted in free:
            sort, _, open_sums = shape(found)
            fits = not open_sums and sort.fits(shape(wanted).sort)
            fits = fits and values.setdefault(wanted, found) == found
        elif wanted.args:
            fits = type(wanted) is type(found) and len(wanted.args) == len(found.args)
            pending += zip(wanted.args, found.args, strict=False)
        else:
            fits = wanted == found
        if not fits:
            return None
    return values
