"""A rule file under `verify`: proved in real arithmetic, and run in floats."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from proofs.conformance.adapters.implementations import Command, check_timeout
from proofs.conformance.proving.outcome import Attempt, ProofReport
from proofs.conformance.report import Report
from proofs.conformance.runner import Verification
from proofs.conformance.suite.plan import MAX_CELLS, MAX_DAYS, Plan, noise
from proofs.conformance.suite.probes import LOGIC, Probe
from reference.algorithm import ALGORITHMS, Algorithm
from reference.cases import Case
from reference.errors import InputError
from reference.feedback import COSTS

_MOST_CASES = 24
_USUAL = {"n": [3], "t": [2], "eta": [1 / 64]}


class RuleUnderTest(Command):
    def __init__(self, file: Any, plan: Plan, timeout: float) -> None:
        if type(plan.template) not in (kinds := list(filter(_is_provable, ALGORITHMS.values()))):
            names = ", ".join(kind.name for kind in kinds)
            raise InputError(f"--prove is for {names}, not {plan.template.name}")
        if plan.exact or plan.template.prior:
            raise InputError("--prove goes with neither --exact nor --prior")
        if not isinstance(file, str | os.PathLike):
            raise InputError("to prove an implementation, give the path of its rule file")
        if not Path(file).is_file():
            raise InputError(f"{file}: no such file")
        if os.name != "posix":
            raise InputError("a file is verified on Linux or macOS only")
        check_timeout(timeout)
        from proofs.conformance.proving.attempt import attempt  # it loads sympy and z3

        self._plan, self._proof = plan, attempt(Path(file), plan)
        self._note = NamedTemporaryFile()  # noqa: SIM115  # it lasts as long as this does
        server = Path(__file__).with_name("serving.py")
        command = [sys.executable, "-P", str(server), os.fspath(file), self._note.name]
        command += plan.template.numbers()
        super().__init__(command, ["--prove", os.fspath(file)], timeout)

    def follow_up(self, verification: Verification) -> None:
        """Tries the values at which the solver saw that the proof could fail."""
        if self._proof.left and not verification.has_failed:
            results = [verification.examine(probe) for probe in _probes(self._proof, self._plan)]
            if failed := [result for result in results if result.findings]:
                verification.record("counterexample", LOGIC, failed)

    def conclude(self, tested: Report) -> ProofReport:
        proof = self._proof
        if departure := Path(self._note.name).read_text(encoding="utf-8"):
            proof = replace(proof, left=f"The code is not what was traced: {departure}")
        return ProofReport.of(tested, proof)


def _is_provable(kind: type[Algorithm]) -> bool:
    """The proof ranges over costs, a rate and bounded numbers, and would miss anything else."""
    bounded = {name for name, it in kind.numbers().items() if None not in (it.lowest, it.highest)}
    known = {"eta", "gains", "prior", "counts", *bounded}
    return kind.feedback is COSTS and kind.parameters.keys() <= known


def _probes(proof: Attempt, plan: Plan) -> Iterator[Probe]:
    choices: dict[str, Any] = {name: [1 / 8] for name in plan.template.numbers()}
    choices |= {**_USUAL, **proof.suspects, **({"n": [plan.n]} if plan.n else {})}
    choices |= {name: [getattr(plan.template, name)] for name in plan.pinned}
    costs = [-each if plan.template.gains else each for each in choices.pop("cost", [])]
    values = [each for each in costs if each >= 0 or plan.signed]
    combinations = islice(product(*choices.values()), _MOST_CASES if proof.suspects else 0)
    for number, combination in enumerate(combinations):
        given = dict(zip(choices, combination, strict=True))
        n, days = int(given["n"]), plan.days or int(given["t"]) + 2 * len(values) + 3
        if days > MAX_DAYS or n * days > MAX_CELLS:
            continue
        name = f"counterexample/{number}"
        table = noise(name, days, n).copy()
        for place, value in enumerate(values):
            table[place :: len(values), 0] = value
        options = {key: given[key] for key in given if key in plan.template.parameters}
        options |= {key: float(options[key]) for key in plan.template.numbers()}
        with suppress(InputError):  # the algorithm is not defined at these values
            yield Probe.of(
                Case(Algorithm.of(type(plan.template), n, **options), table, id=name), exact=False
            )
