"""What a rule file's steps need in order to make sense, and what they suggest about its state."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from proofs.kernel.terms import Apply
from proofs.language import Eq, Ne, Term, symbolic, term
from proofs.language.symbolic import SymbolicVector
from proofs.lemmas.playing import Played
from proofs.lemmas.setting import each_expert, j, t
from reference.rulefiles import RuleFile
from reference.rulefiles.program import FOLDS, OPERATIONS, Program


class Need(NamedTuple):
    line: int
    words: str  # what would go wrong
    claim: Term


def size(program: Program) -> int:
    """An upper bound on how many symbols its longest formula has, written out."""
    sizes = [1] * len(program.inputs)
    for step in program.steps:
        copies = 5 if step.operation in FOLDS and step.operation != "total" else 1
        sizes.append(1 + copies * sum(sizes[slot] for slot in step.operands))
    return max(sizes)


def needs(code: Played) -> Iterator[Need]:
    """Of every step, even one whose result is passed over: Python may raise there all the same."""
    state = _state(code)
    costs = each_expert(lambda expert: code.cost(expert, t))
    calls = {"start": {"t": 1}, "probabilities": {"t": t + 1, **state}}
    calls["update"] = {"t": t + 1, "costs": costs, **state}
    for name, given in calls.items():
        slots = _run(code, name, given)
        for operation, operands, literals, line in _rule(code).programs[name].steps:
            values = [_entry(slots[slot]) for slot in operands]
            if operation == "divide" or (operation == "whole_power" and literals[0] < 0):
                yield Need(line, "divides by 0", Ne(values[-1], 0))
            elif operation == "sqrt":
                yield Need(line, "takes the root of a negative number", values[0] >= 0)
            elif operation in ("ln", "power"):
                what = "logarithm" if operation == "ln" else "power"
                yield Need(
                    line, f"takes the {what} of a number that is not positive", values[0] > 0
                )


def guesses(code: Played) -> Iterator[Term]:
    """A part of the state may stay positive, count the days, or be a formula in the other parts."""
    update, state = _rule(code).programs["update"], _state(code)
    constants = _run(code, "update", {})
    for number, slot in sorted(enumerate(update.outputs), key=lambda pair: pair[1]):
        part = _entry(state[number])
        if type(part.node) is not Apply:  # it never changes, or it is the number of days
            continue
        yield part > 0
        earlier = {other: state[k] for k, other in enumerate(update.outputs) if other < slot}
        if (formula := _run(code, "update", {"t": t}, earlier)[slot]) is not None:
            yield Eq(part, _entry(formula))
        elif slot >= len(update.inputs):
            operation, operands, *_ = update.steps[slot - len(update.inputs)]
            others = [constants[each] for each in operands if each != update.inputs.index(number)]
            if operation == "add" and len(others) == 1 and others[0] is not None:
                first = _run(code, "start", {"t": 1})[_rule(code).programs["start"].outputs[number]]
                yield Eq(part, _entry(first) + t * _entry(others[0]))


def _rule(code: Played) -> RuleFile:
    assert isinstance(code.algorithm, RuleFile)
    return code.algorithm


def _state(code: Played) -> dict[Any, Any]:
    def after_t(part: Any, is_vector: bool) -> Any:
        return each_expert(lambda expert: part(expert, t)) if is_vector else part(t)

    return dict(enumerate(map(after_t, code.parts, _rule(code).layout)))


def _run(
    code: Played, function: str, given: Mapping[Any, Any], results: Mapping[int, Any] = {}
) -> list[Any]:
    """The value in each slot, or None if it draws on an input that is not given.

    `results` says what some of the slots hold, in place of what their steps work out.
    """
    rule = _rule(code)
    program = rule.programs[function]
    known: dict[Any, Any] = {name: getattr(rule, name) for name in ("n", *rule.numbers())}
    known |= {"ones": each_expert(lambda _: 1), **given}
    slots = [results.get(slot, known.get(name)) for slot, name in enumerate(program.inputs)]
    slots = [term(each) if isinstance(each, int) else each for each in slots]
    for operation, operands, literals, _ in program.steps:
        values = [slots[slot] for slot in operands]
        if len(slots) in results or any(value is None for value in values):
            slots.append(results.get(len(slots)))
        else:
            slots.append(OPERATIONS[operation](symbolic, *values, *literals))
    return slots


def _entry(value: Any) -> Term:
    return value(j) if isinstance(value, SymbolicVector) else term(value)
