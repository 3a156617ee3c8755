"""Terms in the notes' notation, in the order in which they were written.

The logic counts days gone by from 0, and the notes number days from 1. So where the variable t or
the index of a sum fills a `{…:day}` place of a `Notation`, it is shown as a day number, one higher.
Every other count is shown as it is.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import sympy
from sympy import Add, Eq, Ge, Gt, Le, Lt, Mul, Ne, Pow

from proofs.kernel import terms
from proofs.kernel.rules import Assumption
from proofs.kernel.terms import All, AnyOf, Apply, Index, Node, Total, Where, build, shape
from proofs.language.printing import forms, maximum
from proofs.language.printing.names import NOTATIONS, Notation
from proofs.language.printing.styles import BREAKS, TEXT, Binds, Piece, Text

DAY, DAYS, EXPERT, EXPERTS = map(terms.Natural, "tTin")
_USUAL_NATURALS = set("ijkntTL")  # any other is marked as one
SIGNS = {Eq: "=", Ne: "≠", Lt: "<", Le: "≤", Gt: ">", Ge: "≥"}
_LN_TWO = build(Apply, terms.LN, sympy.Integer(2))
_PLACE = r"\{\d(?::day)?\}"
_TEMPLATE = re.compile(rf"(\w+?|{_PLACE})(?:\((.+)\))?(?:_({_PLACE}))?(?:\^({_PLACE}))?")


class _Bound(NamedTuple):
    name: str
    is_day: bool


_Scope: TypeAlias = tuple[_Bound, ...]  # the enclosing sums' indices, innermost first


def text(node: Node) -> str:
    return str(Printer([node]).formula(node))


def hypothesis(assumption: Assumption) -> str:
    return str(Printer([assumption.formula]).hypotheses([assumption])[0])


def statement(hypotheses: Sequence[Assumption], conclusion: Node) -> str:
    stated = [*(each.formula for each in hypotheses), conclusion]
    printer = Printer(stated)
    naturals = {
        v.name for node in stated for v in shape(node).variables if type(v) is terms.Natural
    }
    sorts = [f"{TEXT.name(name)} ∈ ℕ" for name in sorted(naturals - _USUAL_NATURALS)]
    given = "; ".join([*sorts, *map(str, printer.hypotheses(hypotheses))])
    shown = printer.formula(conclusion)
    return f"if {given}, then {shown}" if given else str(shown)


class Printer:
    """Lays out formulas that are read together, so that a letter means one thing in all of them."""

    def __init__(self, context: Iterable[Node], style: Text = TEXT) -> None:
        context = list(context)
        self.style = style
        self.numbers_days = any(DAY in forms.day_counts(node) for node in context)
        self.shorthands: dict[Notation, Node] = {}  # those shown so far, with their functions
        self._taken = {each.name for node in context for each in shape(node).variables}
        functions = {function for node in context for function in terms.functions(node)}
        templates = [NOTATIONS[each].template for each in functions if each in NOTATIONS]
        self._shared = {template for template in templates if templates.count(template) > 1}
        self._free: frozenset[str] = frozenset()
        self._shown: dict[tuple[Node, _Scope, frozenset[str]], Piece] = {}

    def formula(self, node: Node) -> Piece:
        self._enter(node)
        return self._show(node, ())

    def conjuncts(self, node: Node) -> list[Piece]:
        """The claims that a formula joins with "and"."""
        self._enter(node)
        return self._members(All, node.args if type(node) is All else [node], ())

    def spelled_out(self, total: Node) -> Piece:
        """A sum with its Σ, even if it has a letter of its own."""
        self._enter(total)
        return self._total(total, (), short=False)

    def day(self, count: Node) -> Piece:
        """The number of the day that follows so many days."""
        self._enter(count)
        return self._sum(count, (), 1)

    def equation(self, node: Node, value: Any) -> str:
        if node == DAY and self.numbers_days:
            return f"{DAY.name} = {value + 1}"
        return f"{self.style.at_least(self.formula(node), Binds.SUM)} = {value}"

    def hypotheses(self, assumptions: Sequence[Assumption]) -> list[Piece]:
        """One piece each, but for two bounds on one quantity, which make a chain."""
        shown, pending = [], list(assumptions)
        while pending:
            node, bound = pending.pop(0)
            if pending and pending[0].for_all == bound and forms.chain(node, pending[0].formula):
                node = build(All, node, pending.pop(0).formula)
            piece = self.formula(node)
            if bound:
                names = ", ".join(sorted(self.style.name(variable.name) for variable in bound))
                ending = f"{BREAKS[Binds.IMPLICATION]}{self.style.words('for all')} {names}"
                piece = Piece(piece.marked + ending, Binds.IMPLICATION)
            shown.append(piece)
        return shown

    def _enter(self, node: Node) -> None:
        self._free = frozenset(variable.name for variable in shape(node).variables)

    def _show(self, node: Node, scope: _Scope) -> Piece:
        if (key := (node, scope, self._free)) not in self._shown:
            self._shown[key] = self._laid_out(node, scope)
        return self._shown[key]

    def _laid_out(self, node: Node, scope: _Scope) -> Piece:
        style, parts = self.style, terms.operands(node)
        kind = terms.kind_of(node)
        if kind is Add or self._is_day(node, scope) or forms.negated(node) is not None:
            return self._sum(node, scope, None)
        if node.is_Rational:
            if node.q > 4 and 1000 % node.q == 0:
                whole, rest = divmod(node.p * 1000 // node.q, 1000)
                return Piece(f"{whole}.{rest:03}".rstrip("0"))
            return Piece(str(node.p)) if node.q == 1 else style.ratio(node.p, node.q)
        if node.is_Symbol or kind is Index:
            return self._letter(node, scope)
        if kind is Mul or (kind is Pow and node.exp < 0):
            return self._product(node, scope)
        if kind is Apply:
            return self._application(node, scope)
        if kind is Total:
            return self._total(node, scope)
        if kind in (All, AnyOf):
            return self._connective(kind, parts, scope)
        if extreme := forms.extreme(node):
            return style.call(style.sign(extreme), [self._show(part, scope) for part in parts[1:]])
        if kind is Where and not forms.is_indicator(node):
            branches, otherwise = forms.branches(node)
            pairs = [(self._show(c, scope), self._show(value, scope)) for c, value in branches]
            return style.cases(pairs, self._show(otherwise, scope))
        if kind is Ge and type(parts[1]) is Apply and self._final(parts[1]):
            kind, parts = Le, parts[::-1]  # the quantity that is being bounded comes first
        shown = [self._show(part, scope) for part in parts]
        if kind is Pow:
            return style.scripts(shown[0], None, shown[1])
        if kind is sympy.Abs:
            nested = "|" in shown[0].marked
            return Piece(style.enclose(style.enclose(shown[0]) if nested else shown[0], "||"))
        if kind is Where:
            return Piece(style.enclose(shown[0], "[]"))
        if kind is sympy.Not:
            negated = style.at_least(shown[0], Binds.ATOM)
            return Piece(f"{style.words('not')} {negated}", Binds.RELATION)
        if kind is sympy.Implies:
            return self._join(shown, [style.sign("⇒")], Binds.IMPLICATION)
        return self._join(shown, [style.sign(SIGNS[kind])], Binds.RELATION)

    def _join(self, pieces: Sequence[Piece], signs: Sequence[str], binds: Binds) -> Piece:
        first, *others = (self.style.at_least(each, Binds(binds + 1)).marked for each in pieces)
        rest = (f"{BREAKS[binds]}{sign} {each}" for sign, each in zip(signs, others, strict=True))
        return Piece(first + "".join(rest), binds)

    def _letter(self, node: Node, scope: _Scope) -> Piece:
        return Piece(self.style.name(node.name if node.is_Symbol else scope[node.args[0].p].name))

    def _is_day(self, node: Node, scope: _Scope) -> bool:
        if type(node) is Index:
            return scope[int(node.args[0])].is_day
        return self.numbers_days and node == DAY

    def _sum(self, node: Node, scope: _Scope, more: int | None) -> Piece:
        """`node` + `more`. Whole numbers are gathered if `more` is given or a day is among them."""
        parts = list(forms.flattened(Add, node))
        days = sum(self._is_day(part, scope) for part in parts)
        if days or more is not None:
            constant = (more or 0) - days + sum(part.p for part in parts if part.is_Integer)
            parts = [part for part in parts if not part.is_Integer]
            parts += [sympy.Integer(constant)] if constant or not parts else []
        marked = ""
        for part in parts:
            size = forms.negated(part)
            if size is not None:
                piece = self._show(size, scope)
            else:
                piece = (self._letter if self._is_day(part, scope) else self._show)(part, scope)
                if len(parts) == 1:
                    return piece
            sign = "" if size is None else self.style.sign("−")
            marked += f"{BREAKS[Binds.SUM]}{sign or '+'} " if marked else sign
            marked += str(self.style.at_least(piece, Binds.OPEN))
        return Piece(marked, Binds.SUM)

    def _product(self, node: Node, scope: _Scope) -> Piece:
        style = self.style
        *factors, last = node.args if node.is_Mul else (node,)
        if type(last) is Pow and last.exp < 0:
            top = forms.multiplied(factors)
            if last.args == (_LN_TWO, -1) and type(top) is Apply and top.args[0] == terms.LN:
                return style.logarithm("log₂", self._show(top.args[1], scope))
            bottom = last.base if last.exp == -1 else Pow(last.base, -last.exp, evaluate=False)
            return style.fraction(self._show(top, scope), self._show(bottom, scope))
        *others, final = (self._show(factor, scope) for factor in forms.flattened(Mul, node))
        is_open = final.binds == Binds.OPEN
        pieces = [style.at_least(each, Binds.PRODUCT) for each in others]
        shown = str(final if is_open else style.at_least(final, Binds.PRODUCT))
        for piece in reversed(pieces):
            shown = style.times(str(piece), shown)
        return Piece(shown, Binds.OPEN if is_open else Binds.PRODUCT)

    def _connective(self, kind: type, parts: Sequence[Node], scope: _Scope) -> Piece:
        style = self.style
        if kind is AnyOf and len(parts) > 1 and forms.is_membership(parts):
            members = ", ".join(str(self._show(part.rhs, scope)) for part in parts)
            sides = [self._show(parts[0].lhs, scope), Piece(style.enclose(members, "{}"))]
            return self._join(sides, [style.sign("∈")], Binds.RELATION)
        pieces = self._members(kind, parts, scope)
        words = [style.words("and" if kind is All else "or")] * (len(pieces) - 1)
        return self._join(pieces, words, Binds.CONNECTIVE) if words else pieces[0]

    def _members(self, kind: type, parts: Sequence[Node], scope: _Scope) -> list[Piece]:
        style, pieces, pending = self.style, [], list(parts)
        while pending:
            part = pending.pop(0)
            if kind is All and pending and (chain := forms.chain(part, pending[0])):
                pending.pop(0)
                sides = [self._show(side, scope) for side in chain[::2]]
                signs = [style.sign(sign) for sign in chain[1::2]]
                pieces.append(self._join(sides, signs, Binds.RELATION))
            else:
                pieces.append(self._show(part, scope))
        return pieces

    def _notation(self, function: Node) -> Notation | None:
        found = NOTATIONS.get(function)
        usable = found and found.template not in self._shared and _parsed(found.template)
        return found if usable else None

    def _final(self, node: Node) -> Notation | None:
        found = self._notation(node.args[0])
        final = found.final if found and forms.visible(node) == (DAYS,) else None
        return final if final and final.template not in self._taken else None

    def _application(self, node: Node, scope: _Scope) -> Piece:
        function, style = node.args[0], self.style
        if found := self._final(node) or self._notation(function):
            return self._fill(found, node, scope)
        shown = [self._show(part, scope) for part in forms.visible(node)]
        if function == terms.LN:
            return style.logarithm("ln", shown[0])
        if function == terms.SQRT:
            return style.root(shown[0])
        if function == terms.FLOOR:
            return Piece(style.enclose(shown[0], "⌊⌋"))
        name = style.sign("exp") if function == terms.EXP else style.name(function.name)
        return self._with_given(style.call(name, shown), node, scope)

    def _fill(self, notation: Notation, node: Node, scope: _Scope) -> Piece:
        def place(spec: str) -> Piece:
            argument = forms.visible(node)[int(spec[1])]
            if shape(argument).sort is not terms.Sort.NATURAL:
                return self._show(argument, scope)
            return self._sum(argument, scope, int("day" in spec))

        self.shorthands.setdefault(notation, node.args[0])
        base, arguments, below, above = _parsed(notation.template)
        shown = place(base) if base[0] == "{" else Piece(self.style.name(base))
        if arguments:
            shown = self.style.call(str(shown), [*map(place, re.findall(_PLACE, arguments))])
        if below or above:
            shown = self.style.scripts(shown, below and place(below), above and place(above))
            shown = shown if base[0] == "{" else shown._replace(binds=Binds.NAMED)
        return self._with_given(shown, node, scope)

    def _with_given(self, shown: Piece, node: Node, scope: _Scope) -> Piece:
        """A hidden argument is shown only where it is not the variable that it was defined with."""
        changed = [
            f"{self._letter(variable, ())} := {self._show(value, scope)}"
            for variable, value in zip(forms.given(node.args[0]), node.args[1:], strict=False)
            if value != variable
        ]
        ending = self.style.enclose(", ".join(changed), "[]")
        return Piece(f"{shown}{ending}", Binds.NAMED) if changed else shown

    def _total(self, node: Node, scope: _Scope, *, short: bool = True) -> Piece:
        count, body = node.args
        if is_largest := maximum.is_largest(node):
            body, short = body.args[1], False
        is_day = forms.OWN_INDEX in forms.day_counts(body)
        taken = self._free | {bound.name for bound in scope}
        letters = "tsuv" if is_day or count.has(DAY, DAYS) else "jklr"
        names = (*letters, *(f"{letters[0]}{k}" for k in range(len(taken) + 1)))
        inner = (_Bound(next(name for name in names if name not in taken), is_day), *scope)
        letter = self._short_total(count, body) if short else None
        if letter and letter.template not in self._taken:
            return self._fill(letter, body, inner)
        summand = self.style.at_least(self._show(body, inner), Binds.OPEN)
        index, limit = self.style.name(inner[0].name), self._sum(count, scope, 0)
        sign = "max" if is_largest else "Σ"
        return Piece(self.style.total(index, limit, summand, is_day, sign), Binds.OPEN)

    def _short_total(self, count: Node, body: Node) -> Notation | None:
        """Φ for all the experts' weights, or m for all of expert i's days."""
        found = type(body) is Apply and self._notation(body.args[0])
        if not found or sum(part.has(forms.OWN_INDEX) for part in body.args) != 1:
            return None
        if count == EXPERTS and forms.visible(body)[:1] == (forms.OWN_INDEX,):
            return found.total
        if not found.over_days or (count, *forms.visible(body)[1:]) != (DAYS, forms.OWN_INDEX):
            return None
        subscript = "" if forms.visible(body)[0] == EXPERT else "_{0}"
        return found.over_days._replace(template=found.over_days.template + subscript)


@cache
def _parsed(template: str) -> Any:
    match = _TEMPLATE.fullmatch(template)
    return match and match.groups()
