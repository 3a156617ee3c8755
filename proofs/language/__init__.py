"""What a lemma is written with. See docs/proving.md."""

from proofs.kernel.solvers import Solvers
from proofs.kernel.terms import KernelError
from proofs.language.checker import Checker, Lemma, Result, axiom, lemma
from proofs.language.definitions import Defined, define, recursive
from proofs.language.facts import Fact
from proofs.language.proof import Proof
from proofs.language.syntax import (
    And,
    Eq,
    Implies,
    Max,
    Min,
    Ne,
    Not,
    Or,
    Sum,
    Term,
    exp,
    flag,
    floor,
    ln,
    log2,
    natural,
    real,
    sequence,
    sqrt,
    term,
    where,
)

__all__ = [
    "And",
    "Checker",
    "Defined",
    "Eq",
    "Fact",
    "Implies",
    "KernelError",
    "Lemma",
    "Max",
    "Min",
    "Ne",
    "Not",
    "Or",
    "Proof",
    "Result",
    "Solvers",
    "Sum",
    "Term",
    "axiom",
    "define",
    "exp",
    "flag",
    "floor",
    "lemma",
    "ln",
    "log2",
    "natural",
    "real",
    "recursive",
    "sequence",
    "sqrt",
    "term",
    "where",
]
