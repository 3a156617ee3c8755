"""The entry point for a live implementation."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from proofs.conformance.adapters.implementations import Source, implementation_of
from proofs.conformance.judging.examine import DEFAULT_TOLERANCE, Examiner
from proofs.conformance.proving.subject import RuleUnderTest
from proofs.conformance.report import Report
from proofs.conformance.runner import Verification
from proofs.conformance.suite.checks import Check, suite
from proofs.conformance.suite.plan import Named, Plan, kind_named
from proofs.conformance.suite.probes import LOGIC
from proofs.conformance.traces import given_probe
from reference.errors import InputError

DEFAULT_TIMEOUT = 10.0


def verify(
    implementation: Source,
    algorithm: Named,
    *,
    skip: str | Iterable[str] = (),
    tolerance: Any = DEFAULT_TOLERANCE,
    timeout: float = DEFAULT_TIMEOUT,
    search: float = 0,
    only: str | Iterable[str] = (),
    case: Any = None,
    prove: bool = False,
    progress: Callable[[Sequence[Check]], Iterable[Check]] = iter,
    **options: Any,
) -> Report:
    """Run the suite against a function, "FILE.py:FUNCTION", or a command given as a list of words.

    `algorithm` is a name, a rule file's path or a subclass of `Algorithm`. The keywords are the
    flags of `mwu verify`. `options` are its parameters, and `n`, `days`, `signed` and `exact`.
    With `prove`, the implementation is the path of a rule file, which is also proved right.
    """
    kind, examiner = kind_named(algorithm), Examiner.of(tolerance, skip)
    exact = bool(options.get("exact"))
    names = [only] if isinstance(only, str) else list(only)
    if not 0 <= search < float("inf"):
        raise InputError(f"a search takes a number of seconds, not {search}")
    if (case is not None) + bool(names) + bool(search) > 1:
        raise InputError("give at most one of --case, --only and --search")
    flags = ["--exact"] * exact + examiner.flags
    flags += ["--timeout", f"{timeout:g}"] * (timeout != DEFAULT_TIMEOUT)
    plan = Plan.of(kind, **options) if case is None else None
    rule = RuleUnderTest(implementation, Plan.of(kind, **options), timeout) if prove else None
    subject = rule or implementation_of(implementation, timeout)
    try:
        if plan is None:
            probe = given_probe(case, kind, options, exact=exact)
            if probe.group in examiner.waived:
                raise InputError(f"the case belongs to {probe.group}, which --skip waives")
            verification = Verification(subject, Plan.open_to(probe.case.settings), examiner, flags)
            verification.record("case", probe.group, [verification.examine(probe)])
            report = verification.report(is_part=True, shrinks=False)
            return rule.conclude(report) if rule else report
        verification = Verification(subject, plan, examiner, flags)
        verification.run_all(suite(plan, names), progress)
        if search and not verification.has_failed and LOGIC not in examiner.waived:
            from proofs.conformance.search import hunt

            verification.record(
                "search", LOGIC, hunt(plan, verification.examine, search), optional=True
            )
        if rule and not names and LOGIC not in examiner.waived:
            rule.follow_up(verification)
        report = verification.report(is_part=bool(names))
        return rule.conclude(report) if rule else report
    finally:
        subject.stop()
