"""Several quantities that change together from day to day, as recursive definitions."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from proofs.kernel import terms
from proofs.kernel.terms import Meaning, Node, shape
from proofs.language.definitions import Defined, define, recursive
from proofs.language.syntax import Eq, Notation, Sequence, Term, natural, term, where
from proofs.language.walking import arbitrary

Quantity = Callable[..., Term]


class Recurrence(NamedTuple):
    """Its terms mention each quantity by an arbitrary sequence that stands in for it."""

    indices: tuple[Term, ...]  # the last counts the days
    first: Term
    following: Term | None  # without it, `first` is the value on every day
    shown: Notation | None = None


class _Part(Defined):
    """One of several quantities that depend on each other, and so have to be one function."""

    def __init__(self, whole: Defined, number: int) -> None:
        super().__init__(whole.symbol, whole.equations, whole.given)
        self._number = number

    def __call__(self, *arguments: Any) -> Term:
        return super().__call__(self._number, *(0, *arguments)[-2:])


def unroll(system: Mapping[Node, Recurrence], name: str) -> dict[Node, Quantity]:
    """What each stand-in stands for. A quantity is defined after those that it draws on."""
    needs = {symbol: _reached(symbol, system) for symbol in system}
    done: dict[Node, Quantity] = {}
    for symbol in sorted(system, key=lambda each: len(needs[each])):
        if symbol in done:
            continue
        circle = [other for other in system if other in needs[symbol] and symbol in needs[other]]
        group = {each: _with(system[each], done, system) for each in circle}
        done |= _alone(symbol, group[symbol]) if len(group) == 1 else _together(group, name)
    return done


def _reached(symbol: Node, system: Mapping[Node, Recurrence]) -> set[Node]:
    reached, pending = {symbol}, [symbol]
    while pending:
        for formula in _formulas(system[pending.pop()]):
            found = arbitrary(formula.node).intersection(system) - reached
            reached |= found
            pending += found
    return reached


def _formulas(recurrence: Recurrence) -> list[Term]:
    return [each for each in (recurrence.first, recurrence.following) if each is not None]


def _with(
    recurrence: Recurrence, known: Mapping[Node, Quantity], system: Mapping[Node, Recurrence]
) -> Recurrence:
    meanings = {}
    for symbol, quantity in known.items():
        indices = system[symbol].indices
        meanings[symbol] = Meaning(tuple(each.node for each in indices), quantity(*indices).node)
    filled = [Term(terms.interpret(each.node, meanings)) for each in _formulas(recurrence)]
    return recurrence._replace(first=filled[0], following=filled[1] if filled[1:] else None)


def _given(*recurrences: Recurrence) -> tuple[Term, ...]:
    used = {
        v for each in recurrences for part in _formulas(each) for v in shape(part.node).variables
    }
    used -= {index.node for each in recurrences for index in each.indices}
    return tuple(map(Term, sorted(used, key=lambda v: (type(v) is not terms.Natural, v.name))))


def _alone(symbol: Node, recurrence: Recurrence) -> dict[Node, Quantity]:
    indices, first, following, shown = recurrence
    given = _given(recurrence)
    if following is None:
        return {symbol: define(symbol.name, indices, first, given=given, shown=shown)}
    before = Sequence(symbol)(*indices)
    if following.node == before.node:
        return {symbol: _formula(first, indices)}
    if (first.node, following.node) == (terms.ZERO, (before + 1).node):  # it counts the days
        return {symbol: _formula(indices[-1], indices)}

    def onward(itself: Defined) -> Any:
        return _with(recurrence, {symbol: itself}, {symbol: recurrence}).following

    whole = symbol.result is terms.Sort.NATURAL
    made = recursive(symbol.name, indices, first, onward, given=given, whole=whole, shown=shown)
    return {symbol: made}


def _formula(value: Term, indices: tuple[Term, ...]) -> Quantity:
    def at(*arguments: Any) -> Term:
        values = {
            index.node: term(each).node for index, each in zip(indices, arguments, strict=True)
        }
        return Term(terms.substitute(value.node, values))

    return at


def _together(group: Mapping[Node, Recurrence], name: str) -> dict[Node, Quantity]:
    part = natural("part")
    longest = max((each.indices for each in group.values()), key=len)

    def parts(whole: Defined) -> dict[Node, Quantity]:
        return {symbol: _Part(whole, number) for number, symbol in enumerate(group)}

    def cases(values: list[Any]) -> Any:
        *others, rest = values
        for number, value in reversed(list(enumerate(others))):
            rest = where(Eq(part, number), value, rest)
        return rest

    whole = recursive(
        f"{name}_{'_'.join(symbol.name.removeprefix(f'{name}_') for symbol in group)}",
        (part, *(natural("unused"), *longest)[-2:]),
        cases([each.first for each in group.values()]),
        lambda whole: cases(
            [_with(each, parts(whole), group).following for each in group.values()]
        ),
        given=_given(*group.values()),
    )
    return parts(whole)
