"""Reads a printed formula back, as a person would, and gives its value.

Wherever two readings are conceivable it takes the greedy one: ln and Σ swallow a whole product,
and a/bc divides by bc. So a formula that leans on the other reading comes out wrong.
"""

import operator
import re
from fractions import Fraction

_TOKEN = re.compile(
    r"log₂|ln|exp|min|max|and|or|not|if|else|\d+(?:\.\d+)?|[⁰¹²³⁴-⁹]+|\S".replace(r"\d", "[0-9]")
)
_GLYPHS = {"½": Fraction(1, 2), "¼": Fraction(1, 4), "¾": Fraction(3, 4)}
_LOWERED = dict(zip("₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₛₜ", "0123456789ijkst", strict=True))
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_COMPARE = {
    "=": operator.eq,
    "≠": operator.ne,
    "<": operator.lt,
    "≤": operator.le,
    ">": operator.gt,
    "≥": operator.ge,
}
_ENDS_PRODUCT = {*_COMPARE, *"+−)]}|,…∈⇒", "and", "or", "if", "else", ""}


def read(text, names):
    """`names` gives each letter's value, or a function of its subscript and superscript."""
    reader = _Reader(_TOKEN.findall(text))
    formula = reader.implication()
    assert reader.peek() == "", text
    return formula(names)


def _both(operation, left, right):
    return lambda names: operation(left(names), right(names))


class _Reader:
    def __init__(self, tokens):
        self.tokens, self.bars = [*tokens, ""], 0

    def peek(self):
        return self.tokens[0]

    def take(self, *expected):
        assert not expected or self.peek() in expected, self.tokens
        return self.tokens.pop(0)

    def skip(self, token):
        return self.peek() == token and self.take()

    def implication(self):
        left = self.connective()
        return _both(lambda p, q: not p or q, left, self.connective()) if self.skip("⇒") else left

    def connective(self):
        parts, word = [self.relation()], self.peek()
        if word not in ("and", "or"):
            return parts[0]
        while self.skip(word):
            parts.append(self.relation())
        return lambda names: (all if word == "and" else any)([part(names) for part in parts])

    def relation(self):
        if self.skip("not"):
            claim = self.relation()
            return lambda names: not claim(names)
        left, links = self.sum(), []
        if self.skip("∈"):
            self.take("{")
            members = self.listed("}")
            return lambda names: left(names) in [member(names) for member in members]
        while self.peek() in _COMPARE:
            links.append(_both(_COMPARE[self.take()], left, left := self.sum()))
        return (lambda names: all(link(names) for link in links)) if links else left

    def listed(self, closing):
        members = [self.sum()]
        while self.take(",", closing) == ",":
            members.append(self.sum())
        return members

    def sum(self):
        value = (lambda names: 0) if self.peek() == "−" else self.product()
        while self.peek() in ("+", "−"):
            operation = operator.add if self.take() == "+" else operator.sub
            value = _both(operation, value, self.product())
        return value

    def product(self):
        value = self.factor()
        while self.peek() not in _ENDS_PRODUCT or (self.peek() == "|" and not self.bars):
            if self.skip("/"):
                value = _both(lambda a, b: Fraction(a) / b, value, self.product())
            else:
                self.skip("·")
                value = _both(operator.mul, value, self.factor())
        return value

    def factor(self):
        value = self.atom()
        power = self.superscript()
        return _both(lambda a, b: Fraction(a) ** int(b), value, power) if power else value

    def superscript(self):
        if self.peek()[:1] in tuple("⁰¹²³⁴⁵⁶⁷⁸⁹"):
            number = int(self.take().translate(_RAISED))
            return lambda names: number
        return self.atom(bare=True) if self.skip("^") else None

    def bracketed(self, closing):
        outer, self.bars = self.bars, closing == "|"
        value = self.cases()
        self.take(closing)
        self.bars = outer
        return value

    def cases(self):
        value = self.implication()
        if not self.skip("if"):
            return value
        condition = self.implication()
        self.take(",")
        self.take("else")
        otherwise = self.cases()
        return lambda names: value(names) if condition(names) else otherwise(names)

    def atom(self, bare=False):
        token = self.take()
        if token[0].isdecimal() or token in _GLYPHS:
            return lambda names: _GLYPHS.get(token) or Fraction(token)
        if token in "([|":
            inner = self.bracketed({"(": ")", "[": "]", "|": "|"}[token])
            finish = {"(": lambda value: value, "[": int, "|": abs}[token]
            return lambda names: finish(inner(names))
        if token in ("min", "max"):
            self.take("(")
            return _both({"min": min, "max": max}[token], *self.listed(")"))
        if token in ("ln", "log₂", "exp", "√"):
            inner = self.atom() if token == "√" or self.peek() == "(" else self.product()
            return lambda names: names[token](inner(names))
        if token == "Σ":
            return self.total()
        return self.letter(token, bare)

    def total(self):
        self.take("[")
        index, first = self.take(), 0
        if self.take("<", "=") == "=":
            first = int(self.take("1"))
            self.take("…")
        count, body = self.bracketed("]"), self.product()
        return lambda names: sum(body(names | {index: first + k}) for k in range(int(count(names))))

    def letter(self, name, bare):
        below = None
        if not bare and self.peek() in _LOWERED:
            self.tokens[0] = _LOWERED[self.peek()]
            below = self.atom(bare=True)
        elif not bare and self.skip("_"):
            below = self.atom(bare=True)
        above = self.superscript() if name in "Φw" or (below and name in "ce") else None
        if not (below or above):
            return lambda names: names[name]
        places = [place for place in (below, above) if place]
        key = name + "_" * bool(below) + "^" * bool(above)
        return lambda names: names[key](*(int(place(names)) for place in places))


_LATEX_WORDS = {
    r"\\left|\\right|\\;|\\displaystyle": "",
    r"\\,|\\cdot": "·",
    r"\\text\{(and|or|not)\}": r" \1 ",
    r"\\begin\{cases\}": "(",
    r"& \\text\{otherwise\} \\end\{cases\}": ")",
    r"& \\text\{(else )?if \}": " if ",
    r"\\\\": ", else ",
    r"\\log_2": "log₂",
    r"\\sum_\{(\w)=1\}\^": r"Σ[\1=1…@",
    r"\\sum_\{(\w)<": r"Σ[\1<@{",
    r"\\implies": "⇒",
    r"\\(ln|exp|min|max)": r"\1",
    r"\\sqrt": "√",
    r"\\in ": "∈",
    r"\\le ": "≤",
    r"\\ge ": "≥",
    r"\\ne ": "≠",
    r"\\eta": "η",
    r"\\Phi": "Φ",
    r"\\\{": "⟨",
    r"\\\}": "⟩",
    "-": "−",
}


def from_latex(latex):
    """The same formula in the text's spelling, with a bracket for each of LaTeX's groups."""
    for pattern, replacement in _LATEX_WORDS.items():
        latex = re.sub(pattern, replacement, latex)
    group = r"\{([^{}]*)\}"
    while "{" in latex:
        latex = re.sub(rf"\\frac{group}{group}", r"((\1)/(\2))", latex)
        latex = re.sub(rf"\\frac{group}", r"\\over(\1)§", latex)
        latex = re.sub(rf"§{group}", r"/(\1))", latex).replace(r"\over", "(")
        latex = re.sub(rf"@{group}", r"\1]", latex)
        latex = re.sub(rf"(?<=[_^√]){group}", r"(\1)", latex)
    return latex.replace("⟨", "{").replace("⟩", "}")
