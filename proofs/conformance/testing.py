"""The suite as pytest cases."""

from collections.abc import Callable
from functools import cache
from inspect import signature
from typing import Any

from proofs.conformance.adapters.implementations import Source
from proofs.conformance.live import verify
from proofs.conformance.proving.outcome import PROOF
from proofs.conformance.report import PASS, SKIPPED, Report
from proofs.conformance.suite.checks import suite
from proofs.conformance.suite.plan import Named, Plan
from proofs.conformance.suite.probes import LOGIC


def as_tests(implementation: Source, algorithm: Named, **options: Any) -> Callable[[str], None]:
    """A test with a case for each check: `test_mine = as_tests(mine, "hedge")`.

    It takes what `verify` takes. The suite runs once, in the first case, since a diagnosis
    draws on all of it. A check that is incomplete fails.
    """
    import pytest

    if foreign := sorted(options.keys() & {"only", "case"}):
        raise TypeError(f"as_tests takes no {foreign[0]}; choose checks with pytest's -k")
    own = signature(verify).parameters
    plan = Plan.of(algorithm, **{name: value for name, value in options.items() if name not in own})
    checks = (
        check for check in suite(plan) if check.family.needs or check.probes or check.shortfall
    )
    names = [f"{check.family.group}-{check.family.name}" for check in checks]
    names += [f"{LOGIC}-{PROOF}"] * bool(options.get("prove"))

    @cache
    def report() -> Report:
        return verify(implementation, algorithm, **options)

    @pytest.mark.parametrize("check", [*names, "verdict"])
    def test(check: str) -> None:
        found = [c for c in report().checks if f"{c.group}-{c.name}" == check]
        if not found and check != "verdict":
            pytest.skip("it has no cases with these flags")
        elif not found:  # so that no choice of skips, and no failure between checks, ends green
            if not report():
                pytest.fail(str(report()), pytrace=False)
        elif found[0].status == SKIPPED:
            pytest.skip(found[0].reason)
        elif found[0].status != PASS:
            pytest.fail(report().explain(found[0]), pytrace=False)

    return test
