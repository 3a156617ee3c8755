"""A case as it is put to an implementation."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import orjson

from proofs.conformance.suite.plan import seed_of
from proofs.conformance.suite.rates import Array
from proofs.conformance.suite.truth import Truth
from proofs.text import one_line
from reference.algorithm import Algorithm
from reference.cases import Case, table_field
from reference.errors import InputError, UndecidedError
from reference.feedback import wrong

LOGIC, RANGE, SAMPLING = GROUPS = ("logic", "range", "sampling")
SAFE_NATS = 650  # no weight moves further outside `range`, so plain float64 products suffice


@dataclass(frozen=True, eq=False)
class Probe:
    case: Case  # holds arrays
    group: str
    exact: bool
    original: "Probe | None" = None  # of which this is a repeat, with a seed of its own
    is_trial: bool = False  # in shrinking, where only a failure counts for anything
    binds_ties: bool = False  # an exact tie must go as the case says

    @classmethod
    def of(cls, given: Case, *, exact: bool, binds_ties: bool = False) -> "Probe":
        """A case from outside the suite. Refuses one that the algorithm is not defined on."""
        run = given.run()
        case = replace(given, values=run.values, outcomes=run.outcomes)
        group = RANGE if Truth(case).extremes().max() > SAFE_NATS else LOGIC
        return cls(case, group, exact, binds_ties=binds_ties)

    @property
    def table(self) -> "Probe":
        """What all the repeats of one case have in common."""
        return self.original or self

    def repeated(self, index: int) -> "Probe":
        name = f"{self.case.id}/{index}"
        return replace(self, case=replace(self.case, id=name, seed=seed_of(name)), original=self)

    @property
    def name(self) -> str:
        """The id, fit to stand within a line of the report."""
        return one_line(self.case.id) or "a case with no id"

    @property
    def days(self) -> int:
        return len(self.case.values)

    @property
    def line(self) -> bytes:
        return json_line(self.fields)

    @property
    def fields(self) -> dict[str, Any]:
        """The case as JSON, in which the tables may still be arrays."""
        case = self.case
        if self.exact or case.values.dtype == object:
            return case.to_json(exact=self.exact)
        fields = replace(case, values=[], outcomes=[]).to_json(exact=False)
        tables = {table_field(case.settings): case.values, "outcomes": case.outcomes}
        kind = np.int8 if case.settings.takes_advice else float
        return fields | {name: np.asarray(tables[name], kind) for name in tables.keys() & fields}

    @cached_property
    def truth(self) -> Truth:
        return self.original.truth if self.original else Truth(self.case, is_trial=self.is_trial)

    @cached_property
    def obstacle(self) -> str | None:
        """Why the case has no right answer, as may happen to a user's own rule."""
        try:
            self.truth.run  # noqa: B018
        except (InputError, UndecidedError) as error:
            return f"the reference has no answer: {one_line(str(error))}"
        return None


def json_line(fields: Mapping[str, Any]) -> bytes:
    """Spaced as by `json.dumps`, which a hand-written reader may rely on, but quick on arrays."""
    members = (b"%b: %b" % (_json(name), _json(value)) for name, value in fields.items())
    return b"{%b}" % b", ".join(members)


def _json(value: Any) -> bytes:
    if not isinstance(value, np.ndarray):
        return json.dumps(value).encode()
    packed = orjson.dumps(np.ascontiguousarray(value), option=orjson.OPT_SERIALIZE_NUMPY)
    return packed.replace(b",", b", ")


def case_of(settings: Algorithm, table: Array, outcomes: Array, name: str, seed: int) -> Case:
    """`table` holds costs, gains or forecasts, or marks the experts whose advice is wrong."""
    if not settings.takes_advice:
        came = outcomes + 0.0 if settings.feedback.has_outcomes else None
        return Case(settings, table + 0, came, name, seed)  # adding 0 leaves no −0.0
    labels = outcomes.astype(np.int8)
    return Case(settings, wrong(table.astype(np.int8), labels[:, None]), labels, name, seed)
