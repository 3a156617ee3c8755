"""What a step is given unasked: the equations of what it mentions, and instances of hypotheses."""

from collections.abc import Iterable, Mapping, Sequence, Set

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
    patterns = {each: shape(each).variables & free for each in applications(theorem.formula)}
    most = max(map(len, patterns.values()), default=0)
    if not most:
        return [theorem]
    found = {
        frozenset(values.items()): values
        for part in parts
        for pattern, variables in patterns.items()
        if len(variables) == most and len(values := _settled(pattern, part, free)) == most
    }
    return [rules.instantiate(theorem, values) for values in found.values()]


def free_variables(theorem: Theorem) -> frozenset[Node]:
    return shape(theorem.formula).variables - theorem.fixed


def _settled(pattern: Node, part: Node, free: Set[Node]) -> dict[Node, Node]:
    """An application's arguments are matched one by one, since f(i, i + 1) may be f(2, 3)."""
    values: dict[Node, Node] = {}
    same_function = type(pattern) is Apply and pattern.args[0] is part.args[0]
    for pair in zip(pattern.args, part.args, strict=True) if same_function else [(pattern, part)]:
        if type(pair[0]) is not terms.FunctionSymbol:
            values = (match(*pair, free) or {}) | values
    return values


def match(pattern: Node, node: Node, free: Set[Node]) -> dict[Node, Node] | None:
    """The values of the free variables that turn the pattern into the term, if there are any."""
    values: dict[Node, Node] = {}

    def fits(wanted: Node, found: Node) -> bool:
        if wanted in free:
            sort, _, open_sums = shape(found)
            suits = not open_sums and sort.fits(shape(wanted).sort)
            return suits and values.setdefault(wanted, found) == found
        if not wanted.args:
            return bool(wanted == found)
        alike = type(wanted) is type(found) and len(wanted.args) == len(found.args)
        return alike and all(map(fits, wanted.args, found.args))

    return values if fits(pattern, node) else None
