"""One check of the library, of some of its names, or of a user's files."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

from proofs import lemma_files, library
from proofs.errata import ERRATA, Erratum, NotRefutedError, Refutation
from proofs.kernel.smt import Query
from proofs.language import Checker, Lemma, Result, Solvers
from proofs.language.checker import describe, place_of, source_lines
from proofs.language.facts import Place
from proofs.language.printing import notation
from proofs.text import one_line
from reference.errors import InputError

# Half 1 is the lemmas between these parts of the library. So the halves take about as long, and
# few lemmas are needed by both.
_MIDDLE = (0.38, 0.84)


class CheckedErratum(NamedTuple):
    name: str
    erratum: Erratum
    finding: Refutation | None = None
    failure: str | None = None


@dataclass
class Checkup:
    results: list[Result] = field(default_factory=list)  # each after those that it cites
    errata: list[CheckedErratum] = field(default_factory=list)
    asked_for: list[str] = field(default_factory=list)  # by name, or in a user's file
    own: list[str] = field(default_factory=list)  # those in a user's file
    queries: dict[str, list[Query]] = field(default_factory=dict)  # closed, by the lemma's name
    gap: int = 0  # where in the results of half 0 those of half 1 belong

    @property
    def obstacles(self) -> list[Result]:
        """The failures that are no lemma's: a file that cannot be run, or a proof left unmarked."""
        return [each for each in self.results if each.failure and not each.lemma.argument]

    @property
    def failures(self) -> list[str]:
        checked: list[Result | CheckedErratum] = [*self.results, *self.errata]
        return [each.failure for each in checked if each.failure]


def prove(
    targets: Sequence[str] = (),
    solvers: Sequence[str] = ("z3",),
    smtlib: Path | None = None,
    *,
    everything: bool = False,
    half: int | None = None,
) -> Checkup:
    """Check the named theorems, errata and Python files, and what they need; or else everything.

    With `everything`, the whole library is checked beside them. With `smtlib`, each query is also
    written to that folder. `half` 0 or 1 takes that part of everything, with all that it needs.
    """
    report, counts = Checkup(asked_for=list(targets)), Counter[str]()

    def observe(query: Query) -> None:
        if not checker.in_progress:  # the export to Coq asks some of its own, later
            return
        name = checker.in_progress[-1].lemma.name
        report.queries.setdefault(name, []).append(query)
        if smtlib:
            counts[stem := re.sub(r"[^\w.]", "_", name)] += 1
            path = smtlib / f"{stem}.{counts[stem]:02}.smt2"
            path.write_text(_annotated(name, query), encoding="utf-8")

    checker = Checker(Solvers(tuple(solvers), observer=observe))
    try:
        known = library.lemmas()
    except Exception as error:  # the definitions come from running the rules, which may be broken
        return Checkup([_unloadable("the library", error)])
    files = [Path(target) for target in targets if target.endswith(".py")]
    names = [name for name in targets if not name.endswith(".py")]
    start, stop = (int(len(known) * part) for part in _MIDDLE)
    if everything or not targets:
        middle = list(known)[start:stop]
        names += [name for name in (*known, *ERRATA) if half in (None, name in middle)]
    for name in names:
        if name not in known and name not in ERRATA:
            raise library.unknown_name(name, [*known, *ERRATA])
    for path in files:
        if not path.is_file():
            raise InputError(f"there is no file {path}")
    if smtlib:
        smtlib.mkdir(parents=True, exist_ok=True)

    for position, name in enumerate(dict.fromkeys(names)):
        if position == start:
            report.gap = len(checker.results)
        checker.check(known[ERRATA[name].corrected if name in ERRATA else name])
        if name in ERRATA:
            report.errata.append(_check_erratum(name))
    taken, loaded, problems = set(known), [], []
    for path in dict.fromkeys(files):
        try:
            own = lemma_files.load(path, taken)
        except (Exception, SystemExit) as error:
            problems.append(_unloadable(str(path), error))
            continue
        report.own += [lemma.name for lemma in own]
        failures = [checker.check(lemma).failure for lemma in own]
        if not any(failures):
            loaded.append(path)  # a failure may be why a helper was never reached
    report.asked_for += report.own
    report.results += checker.results.values()
    for path in loaded:
        for name, place in lemma_files.unchecked(path, report.results):
            advice = 'it was never checked: mark it with @lemma("a.name"), or remove it'
            problems.append(_failed(f"{path}:{name}", advice, place))
    report.results += problems
    return report


def prove_library(solvers: Sequence[str], half: int | None = None) -> Checkup:
    """As `prove`. A second solver takes all the queries in a row, which is a quarter quicker."""
    report = prove(solvers=solvers[:1], half=half)
    distinct = {query.body: query for query in chain(*report.queries.values())}
    try:
        for solver, query in product(solvers[1:], distinct.values()):
            Solvers((solver,)).close(query)
    except Exception:  # asked at each step, it shows which lemmas fail and why
        return prove(solvers=solvers, half=half)
    return report


def _unloadable(name: str, error: BaseException) -> Result:
    return _failed(name, describe(error), place_of(error))


def _failed(name: str, cause: str, place: Place | None) -> Result:
    lines = [f"{name} failed: {cause}", *source_lines(place)]
    return Result(Lemma(name, "", None), failure="\n".join(map(one_line, lines)))


def _check_erratum(name: str) -> CheckedErratum:
    try:
        return CheckedErratum(name, ERRATA[name], ERRATA[name].check())
    except (NotRefutedError, InputError, ArithmeticError) as error:
        return CheckedErratum(name, ERRATA[name], failure=f"{name} failed: {error}")


def _annotated(name: str, query: Query) -> str:
    comments = [f"A step of {name}."]
    printer = notation.Printer(query.unknowns.values())
    comments += [f"{each} is {printer.formula(node)}" for each, node in query.unknowns.items()]
    header = "".join(f"; {' '.join(comment.split())}\n" for comment in comments)
    return f"{header}(set-info :smt-lib-version 2.6)\n(set-info :status unsat)\n{query.script}"
