"""Terms as Coq text. A natural number is a `nat`, and every other number is an `R`."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from enum import IntEnum
from functools import cache
from itertools import chain, count
from typing import NamedTuple

from sympy import Abs, Add, Eq, Ge, Gt, Implies, Le, Lt, Mul, Ne, Not, Pow

from proofs.coq.names import Names
from proofs.kernel import terms
from proofs.kernel.terms import (
    All,
    AnyOf,
    Apply,
    FunctionSymbol,
    Meaning,
    Node,
    Sort,
    Total,
    Where,
    shape,
)
from proofs.language.walking import reached

TYPES = {Sort.NATURAL: "nat", Sort.INTEGER: "R", Sort.REAL: "R", Sort.TRUTH: "Prop"}
_LARGEST_UNARY = 1000  # Coq keeps a numeral of type nat as a chain of successors


class Level(IntEnum):
    """Coq's own: the lower, the tighter it binds."""

    ATOM = 0
    CALL = 10
    POWER = 30
    SIGN = 35
    PRODUCT = 40
    SUM = 50
    COMPARISON = 70
    NOT = 75
    AND = 80
    OR = 85
    IMPLIES = 99
    TOP = 200


_COMPARISONS = {Eq: "=", Ne: "<>", Lt: "<", Le: "≤", Gt: ">", Ge: "≥"}
_CONNECTIVES = {All: ("/\\", Level.AND), AnyOf: ("\\/", Level.OR), Implies: ("->", Level.IMPLIES)}


class CoqText(NamedTuple):
    text: str
    level: Level = Level.ATOM

    def __str__(self) -> str:
        return self.text

    def within(self, level: int = Level.ATOM) -> str:
        return self.text if self.level <= level else f"({self.text})"

    def scoped(self, scope: str) -> "CoqText":
        """Only numerals and operators depend on the scope."""
        if re.fullmatch(r"[^\W\d][\w']*( [^\W\d][\w']*)*", self.text):
            return self
        return CoqText(f"{self.within()}%{scope}")


def call(head: str, arguments: Iterable[CoqText | str]) -> CoqText:
    """An argument that is a plain string has its own brackets."""
    words = [each if isinstance(each, str) else each.within() for each in arguments]
    return CoqText(" ".join([head, *words]), Level.CALL) if words else CoqText(head)


def is_natural(node: Node) -> bool:
    return shape(node).sort is Sort.NATURAL


def in_order(symbols: Iterable[Node]) -> list[Node]:
    """Sequences before variables, in an order that is the same from run to run."""

    def key(symbol: Node) -> tuple[object, ...]:
        age = getattr(symbol, "dummy_index", 0)  # tells functions of one name apart
        return (
            type(symbol) is not FunctionSymbol,
            sort_of(symbol),
            symbol.name.lower(),
            symbol.name,
            age,
        )

    return sorted(set(symbols), key=key)


def sort_of(symbol: Node) -> Sort:
    return symbol.result if type(symbol) is FunctionSymbol else shape(symbol).sort


@cache
def mentioned(node: Node) -> tuple[Node, ...]:
    """The functions in a term, in the order of reading."""
    own = node.args[:1] if type(node) is Apply else ()
    return tuple(dict.fromkeys(chain(own, *map(mentioned, terms.operands(node)))))


def sequences(*nodes: Node) -> list[Node]:
    """The arbitrary functions that terms depend on. In Coq they are parameters."""
    functions = (function for node in nodes for function in reached(node))
    return in_order(f for f in functions if not f.equations and f not in terms.BUILT_IN)


def fresh_index(around: Node, over_experts: bool) -> Node:
    taken = {variable.name for variable in shape(around).variables}
    names = (
        letter + "'" * primes for primes in count() for letter in ("jkl" if over_experts else "tsu")
    )
    return terms.Natural(next(name for name in names if name not in taken))


class CoqPrinter:
    """Prints a term as it was built, so that Coq's substitution and the kernel's nearly agree."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self._printed: dict[tuple[Node, bool], CoqText] = {}

    def name(self, symbol: Node) -> str:
        return str(symbol.name) if symbol in terms.BUILT_IN else self.names(symbol, symbol.name)

    def type_of(self, symbol: Node) -> str:
        return " -> ".join(
            TYPES[sort] for sort in (*getattr(symbol, "domain", ()), sort_of(symbol))
        )

    def binders(self, symbols: Sequence[Node]) -> list[str]:
        groups: list[tuple[list[str], str]] = []
        for symbol in symbols:
            if not groups or groups[-1][1] != self.type_of(symbol):
                groups.append(([], self.type_of(symbol)))
            groups[-1][0].append(self.name(symbol))
        return [f"({' '.join(names)} : {kind})" for names, kind in groups]

    def function(self, symbols: Sequence[Node], body: CoqText | str) -> str:
        return f"(fun {' '.join(self.binders(symbols))} => {body})" if symbols else f"({body})"

    def for_all(self, variables: Iterable[Node], body: CoqText) -> CoqText:
        binders = " ".join(self.binders(in_order(variables)))
        return CoqText(f"forall {binders}, {body}", Level.TOP) if binders else body

    def real(self, node: Node) -> CoqText:
        """A number as a real, or a formula."""
        return self._text(node, natural=False)

    def natural(self, node: Node) -> CoqText:
        return self._text(node, natural=True).scoped("nat")

    def at_sort(self, sort: Sort, node: Node) -> CoqText:
        return self.natural(node) if sort is Sort.NATURAL else self.real(node)

    def value(self, symbol: Node, meaning: Meaning) -> str:
        """What stands for a variable or a sequence, as an argument."""
        body = self.at_sort(sort_of(symbol), meaning.body)
        parameters = " ".join(map(self.name, meaning.parameters))
        return f"(fun {parameters} => {body})" if parameters else body.within()

    def stated(self, node: Node) -> CoqText:
        """A formula as one would write it, in which natural numbers are compared as such."""
        kind = terms.kind_of(node)
        if kind in _COMPARISONS and all(map(is_natural, node.args)):
            sides = [self._text(side, natural=True) for side in node.args]
            return _compared(kind, sides).scoped("nat")
        if kind in _CONNECTIVES or kind is Not:
            return _connected(kind, [self.stated(part) for part in node.args])
        return self.real(node)

    def _text(self, node: Node, natural: bool) -> CoqText:
        if (node, natural) not in self._printed:
            self._printed[node, natural] = self._print(node, natural)
        return self._printed[node, natural]

    def _print(self, node: Node, natural: bool) -> CoqText:
        kind = terms.kind_of(node)
        if natural and node.is_Integer and node.p > _LARGEST_UNARY:
            return call("Z.to_nat", [str(node.p)])
        if node.is_Rational:
            return _rational(node)
        if node.is_Symbol or kind is Apply:
            if is_natural(node) and not natural:
                return call("INR", [self._application(node, natural=False)])
            return self._application(node, natural)
        if kind is Total:
            index = fresh_index(node, over_experts=node.args[0] == terms.Natural("n"))
            body = self._text(terms.summand(node, index), natural)
            summand = f"(fun {self.name(index)} => {body})"
            return call("nat_sum" if natural else "sum", [self.natural(node.args[0]), summand])
        if kind is Where:
            condition = self.real(node.args[0]).scoped("R") if natural else self.real(node.args[0])
            then, otherwise = (self._text(part, natural) for part in node.args[1:])
            return CoqText(
                f"If {condition} then {then.within(Level.SUM)} else {otherwise}", Level.TOP
            )
        if kind in (Add, Mul):
            return self._chain(node, natural)
        if kind is Pow:
            return _power(self._text(node.base, natural), node.exp.p)
        parts = [self._text(part, natural) for part in node.args]
        if kind is Abs:
            return parts[0] if natural else call("Rabs", parts)
        return _compared(kind, parts) if kind in _COMPARISONS else _connected(kind, parts)

    def _application(self, node: Node, natural: bool) -> CoqText:
        if node.is_Symbol:
            return CoqText(self.name(node))
        function, *arguments = node.args
        texts = [
            self.real(each).scoped("R")
            if natural and sort is not Sort.NATURAL
            else self.at_sort(sort, each)
            for sort, each in zip(function.domain, arguments, strict=True)
        ]
        return call(self.name(function), [*map(self.name, sequences(*function.equations)), *texts])

    def _chain(self, node: Node, natural: bool) -> CoqText:
        """a − b and a / b are Coq's own names for a + −b and a · b⁻¹."""
        if _is_opposite(node):
            return CoqText(f"- {self.real(node.args[1]).within(Level.POWER)}", Level.SIGN)
        level = Level.SUM if type(node) is Add else Level.PRODUCT
        first, *others = node.args
        text = self._text(first, natural).within(level)
        for part in others:
            operator = "+" if type(node) is Add else "*"
            if type(node) is Add and (_is_opposite(part) or (part.is_Rational and part.p < 0)):
                operator, part = "-", -part if part.is_Rational else part.args[1]
            elif type(node) is Mul and type(part) is Pow and part.exp == -1:
                operator, part = "/", part.base
            text += f" {operator} {self._text(part, natural).within(level - 1)}"
        return CoqText(text, level)


def _is_opposite(node: Node) -> bool:
    return type(node) is Mul and len(node.args) == 2 and node.args[0] == terms.MINUS_ONE


def _rational(number: Node) -> CoqText:
    if number.p < 0:
        return CoqText(f"-{_rational(-number).within()}", Level.SIGN)
    if number.q == 1:
        return CoqText(str(number.p))
    if str(number.q).rstrip("0") == "1":  # Coq reads 2.41 as 241 / 100
        return CoqText(f"{Decimal(f'{number.p}e-{len(str(number.q)) - 1}'):f}")
    return CoqText(f"{number.p} / {number.q}", Level.PRODUCT)


def _power(base: CoqText, exponent: int) -> CoqText:
    if exponent < 0:
        base = CoqText(f"/ {base.within(Level.CALL)}", Level.SIGN)
    if exponent == -1:
        return base
    return CoqText(f"{base.within(Level.CALL)} ^ {abs(exponent)}", Level.POWER)


def _compared(kind: type, sides: Sequence[CoqText]) -> CoqText:
    joined = f" {_COMPARISONS[kind]} ".join(side.within(Level.SUM) for side in sides)
    return CoqText(joined, Level.COMPARISON)


def _connected(kind: type, parts: Sequence[CoqText]) -> CoqText:
    if kind is Not:
        return CoqText(f"~ {parts[0].within(Level.CALL)}", Level.NOT)
    if len(parts) == 1:
        return parts[0]
    operator, level = _CONNECTIVES[kind]
    return CoqText(f" {operator} ".join(part.within(level - 1) for part in parts), level)
