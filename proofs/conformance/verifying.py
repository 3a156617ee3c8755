"""The entry point for a live implementation."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from proofs.conformance.adapters.implementations import Source, implementation_of
from proofs.conformance.judging.examine import DEFAULT_TOLERANCE, Examiner
from proofs.conformance.report import Report
from proofs.conformance.suite.checks import Check, suite
from proofs.conformance.suite.plan import Plan
from proofs.conformance.suite.probes import LOGIC, Probe
from proofs.conformance.traces import given_probe
from proofs.conformance.verification import Verification
from reference.errors import InputError
from reference.numbers import exact_text

DEFAULT_TIMEOUT = 10.0


def verify(
    implementation: Source,
    algorithm: str,
    *,
    skip: str | Iterable[str] = (),
    tolerance: Any = DEFAULT_TOLERANCE,
    timeout: float = DEFAULT_TIMEOUT,
    search: float = 0,
    only: str | Iterable[str] = (),
    case: Any = None,
    progress: Callable[[Sequence[Check]], Iterable[Check]] = iter,
    **options: Any,
) -> Report:
    """Run the suite against a function, "FILE.py:FUNCTION", or a command given as a list of words.

    The keywords are the flags of `mwu verify`. `options` are those of `Plan.of`: `eta`, `beta`,
    `rule`, `lazy`, `ties`, `gains`, `prior`, `n`, `days`, `signed` and `exact`.
    """
    plan, examiner = Plan.of(algorithm, **options), Examiner.of(tolerance, skip)
    names = [only] if isinstance(only, str) else list(only)
    if not 0 <= search < float("inf"):
        raise InputError(f"a search takes a number of seconds, not {search}")
    if (case is not None) + bool(names) + bool(search) > 1:
        raise InputError("give at most one of --case, --only and --search")
    flags = ["--exact"] * plan.exact + [f"--skip={group}" for group in examiner.waived]
    flags += ["--timeout", f"{timeout:g}"] * (timeout != DEFAULT_TIMEOUT)
    flags += ["--tolerance", exact_text(examiner.tolerance)] * (tolerance != DEFAULT_TOLERANCE)
    subject = implementation_of(implementation, timeout)
    try:
        if case is not None:
            probe = given_probe(case, algorithm, options, exact=plan.exact)
            if probe.group in examiner.waived:
                raise InputError(f"the case belongs to {probe.group}, which --skip waives")
            verification = Verification(subject, Plan.open_to(probe.case.settings), examiner, flags)
            verification.record("case", probe.group, [verification.examine(probe)])
            return verification.report(is_part=True, shrinks=False)
        verification = Verification(subject, plan, examiner, flags)
        checks = suite(plan, {name.partition("/")[0] for name in names})
        for check in progress(_named(checks, names) if names else checks):
            verification.run(check, is_named=bool(names))
        if search and not verification.has_failed and LOGIC not in examiner.waived:
            from proofs.conformance.search import hunt

            verification.record(
                "search", LOGIC, hunt(plan, verification.examine, search), optional=True
            )
        return verification.report(is_part=bool(names))
    finally:
        subject.stop()


def _named(checks: Sequence[Check], names: Sequence[str]) -> list[Check]:
    """A name is an id, or the part of one before a slash."""

    def matches(probe: Probe, name: str) -> bool:
        return f"{probe.case.id}/".startswith(f"{name}/")

    for name in names:
        if not any(matches(probe, name) for check in checks for probe in check.probes):
            raise InputError(f"no case is named {name!r} with these flags; mwu vectors lists them")
    kept = [tuple(p for p in c.probes if any(matches(p, name) for name in names)) for c in checks]
    pairs = zip(checks, kept, strict=True)
    return [
        replace(check, probes=probes, family=check.family._replace(optional=False), shortfall=None)
        for check, probes in pairs
        if probes
    ]
