"""Lemmas, and checking them along with what they cite."""

import inspect
import linecache
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter

from proofs.kernel import rules
from proofs.kernel.rules import Assumption, Theorem
from proofs.kernel.solvers import Solvers, StepFailedError
from proofs.kernel.terms import KernelError, Node, Sort, shape
from proofs.language import publishing
from proofs.language.facts import Citable, Fact, Place, Step
from proofs.language.printing import notation, notebook
from proofs.language.proof import Proof
from proofs.text import one_line

_OWN_FOLDERS = (Path(__file__).parent, Path(rules.__file__).parent, Path(inspect.__file__).parent)


@dataclass(frozen=True, eq=False)
class Lemma(Citable):
    summary: str
    argument: Callable[[Proof], Fact] | None  # an axiom has none
    notes: str = ""  # where it stands in the lecture notes

    @property
    def flat_summary(self) -> str:
        return " ".join(self.summary.split())

    @property
    def place(self) -> Place | None:
        code = getattr(self.argument, "__code__", None)
        return code and Place(code.co_filename, code.co_firstlineno)

    def _repr_latex_(self) -> str:
        return Checker().check(self).as_latex(with_steps=False)

    def check(self) -> "Result":
        """Raises `KernelError`, with the report of the failure, unless the lemma is proved."""
        result = Checker().check(self)
        if result.failure:
            raise KernelError(result.failure)
        return result


# Every lemma so far, so that none goes unchecked because a later one took its Python name.
DECLARED: list[Lemma] = []


def lemma(name: str, *, notes: str = "") -> Callable[[Callable[[Proof], Fact]], Lemma]:
    """Make a lemma of a function that returns its concluding step."""
    if not isinstance(name, str):
        raise KernelError('a lemma needs a name: write @lemma("my.name")')

    def declare(argument: Callable[[Proof], Fact]) -> Lemma:
        DECLARED.append(Lemma(name, inspect.getdoc(argument) or "", argument, notes))
        return DECLARED[-1]

    return declare


def axiom(name: str, summary: str = "") -> Lemma:
    """Name one of the kernel's axioms."""
    rules.axiom(name)
    return Lemma(name, summary, None)


@dataclass
class Result:
    lemma: Lemma
    hypotheses: list[Assumption] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    conclusion: Node | None = None
    theorem: Theorem | None = None  # only if it is proved
    uses: list[str] = field(default_factory=list)
    failure: str | None = None
    proof: Proof | None = None  # which has its example
    follows_another: bool = False  # it failed only because a lemma that it cites did
    seconds: float = 0.0  # without the lemmas that it cites

    @property
    def status(self) -> str:
        return "failed" if self.theorem is None else "proved" if self.lemma.argument else "axiom"

    @property
    def axioms(self) -> list[str]:
        return sorted(self.theorem.axioms) if self.theorem else []

    @property
    def statement(self) -> str:
        return (
            "" if self.conclusion is None else notation.statement(self.hypotheses, self.conclusion)
        )

    def as_latex(self, *, with_steps: bool = True) -> str:
        steps = [(step.goal, step.reason) for step in self.steps] if with_steps else []
        name = f"{self.lemma.name} ({self.status})"
        return notebook.derivation(name, self.hypotheses, self.conclusion, steps)

    _repr_latex_ = as_latex


class _CitedFailedError(KernelError):
    pass


class Checker:
    """Checks each lemma once. Nothing is kept from one checker to the next."""

    def __init__(self, solvers: Solvers | None = None) -> None:
        self.solvers = solvers or Solvers()
        self.results: dict[Lemma, Result] = {}  # each after those that it cites
        self.in_progress: list[Result] = []

    def theorem(self, cited: Lemma) -> Theorem:
        if any(result.lemma is cited for result in self.in_progress):
            raise KernelError(f"{cited.name} is cited in its own proof")
        theorem = self.check(cited).theorem
        if theorem is None:
            raise _CitedFailedError(f"it rests on {cited.name}, which failed")
        return theorem

    def check(self, target: Lemma) -> Result:
        if target not in self.results:
            result, proof, started = Result(target), Proof(self), perf_counter()
            result.hypotheses, result.steps, result.proof = proof.hypotheses, proof.steps, proof
            self.in_progress.append(result)
            try:
                self._prove(result, proof)
            except (Exception, SystemExit) as error:  # a lemma is its author's own Python
                result.failure = _report(result, error)
                result.follows_another = isinstance(error, _CitedFailedError)
            finally:
                self.in_progress.pop()
            elapsed = perf_counter() - started
            result.seconds += elapsed
            if self.in_progress:
                self.in_progress[-1].seconds -= elapsed
            self.results[target] = result
        return self.results[target]

    def _prove(self, result: Result, proof: Proof) -> None:
        if result.lemma.argument is None:
            theorem = rules.axiom(result.lemma.name)
            result.conclusion, result.theorem = theorem.formula, theorem
            return
        conclusion = result.lemma.argument(proof)
        if not isinstance(conclusion, Fact):
            raise KernelError("it proves nothing: return the step that concludes it")
        theorem = proof.theorem(conclusion)
        result.conclusion = theorem.formula
        published, also_used = publishing.publish(proof, theorem)
        result.uses = sorted(published.lemmas | also_used)
        result.theorem = rules.named(result.lemma.name, published)


def _report(result: Result, error: BaseException) -> str:
    lines = [f"{result.lemma.name} failed: {describe(error)}"]
    values = (error.counterexample if isinstance(error, StepFailedError) else None) or {}
    goal = result.steps[-1].goal if result.steps else None
    printer = notation.Printer([*values] if goal is None else [goal, *values])  # one meaning of t
    if result.steps and (step := result.steps[-1]).theorem is None:
        lines += [f"  step {step.number}: {printer.formula(step.goal)}", *source_lines(step.place)]
    else:
        lines += source_lines(place_of(error) or result.lemma.place)
    if values:
        lines.append("  These values meet all that the step was given, but not its goal:")
        lines += sorted(f"    {printer.equation(node, value)}" for node, value in values.items())
        lines.append("  Either the step is false, or it needs one more fact cited.")
        if any(shape(node).sort is Sort.NATURAL and "/" in str(values[node]) for node in values):
            lines.append("  Of whole numbers, the solver knows only that unequal ones are 1 apart.")
    return "\n".join(map(one_line, lines))


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, KernelError) else f"{type(error).__name__}: {error}"


def place_of(error: BaseException) -> Place | None:
    """The last line that the error passed in the author's own code."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        path = Path(frame.filename)
        is_library = path.parent in _OWN_FOLDERS or "sympy" in path.parts
        if path.is_file() and not is_library:
            return Place(frame.filename, frame.lineno or 0)
    return None


def source_lines(place: Place | None) -> list[str]:
    if place is None:
        return []
    source = linecache.getline(place.file, place.line).strip()
    return [f"  at {place.file}:{place.line}", *([f"    {source}"] if source else [])]
