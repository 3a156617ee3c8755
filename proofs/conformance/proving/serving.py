"""Answers cases by really running a rule file: `python -P serving.py FILE NOTE NUMBER…`.

Each step that the file takes is also taken by the formulas traced from it. Where they first differ
is written to the file NOTE. Each NUMBER names a parameter in the cases.
"""

import copy
import inspect
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from proofs.conformance.adapters import worker
from reference.arithmetic import floats
from reference.errors import InputError
from reference.rulefiles import RuleFile, load_rule

_RELATIVE, _ABSOLUTE = 1e-9, 1e-12  # the two round differently, as log1p(x) and log(1 + x) do


def _fresh(value: Any) -> Any:
    if type(value) is np.ndarray:
        return value.copy()
    return tuple(map(_fresh, value)) if type(value) is tuple else copy.deepcopy(value)


def _by_name(function: Callable[..., Any]) -> Callable[[dict[str, Any]], Any]:
    """Each call gets what it asks for, with arrays of its own."""
    names = list(inspect.signature(function).parameters)
    arrays = [name for name in names if name in ("ones", "state", "costs")]

    def call(known: dict[str, Any]) -> Any:
        arguments = {name: known[name] for name in names if name in known}
        for name in arrays:
            arguments[name] = _fresh(known[name])
        return function(**arguments)

    return call


class RuleServer:
    def __init__(self, path: Path, note: Path, numbers: Sequence[str]) -> None:
        self._note, self._numbers, self._traced = note, numbers, None
        with suppress(InputError):
            self._traced = load_rule(path)
        functions = worker.load(path, "start", "probabilities", "update")
        self._start, self._probabilities, self._update = map(_by_name, functions)

    def answer(self, case: dict[str, Any]) -> dict[str, Any]:
        numbers: dict[str, Any] = {name: float(case[name]) for name in self._numbers}
        n, values = case["n"], np.array(case.get("costs", case.get("gains")), float)
        costs = (-values if "gains" in case else values).reshape(-1, n)
        known = {**numbers, "n": n, "ones": np.ones(n), "t": 1}
        with np.errstate(all="ignore"):
            states, rows = [self._start(known)], []
            for day in range(len(costs) + 1):
                known["t"], known["state"] = day + 1, states[-1]
                rows.append(np.array(self._probabilities(known)))
                if day < len(costs):
                    states.append(self._update(known | {"costs": costs[day]}))
            if self._traced and not self._note.read_bytes():
                taken = {k: numbers[k] for k in numbers.keys() & self._traced.numbers()}
                rule = self._traced(n=n, **taken)
                if departure := _departure(rule, costs, states, rows):
                    self._note.write_text(f"{departure} of {case.get('id')!r}", encoding="utf-8")
        return {"probabilities": [row.tolist() for row in rows]}


def _departure(rule: RuleFile, costs: Any, states: list[Any], rows: list[Any]) -> str | None:
    """All days are checked side by side, each from the state that the code itself had."""
    by_part = zip(*(each if type(each) is tuple else (each,) for each in states), strict=True)
    parts = [np.array(part, float).T for part in by_part]
    if [part.ndim == 2 for part in parts] != list(rule.layout):
        return "start gave a state of another shape than the traced one, on day 1"
    days, ones = np.arange(1.0, len(states) + 1), floats.vector(np.ones((rule.n, 1)))

    def traced(function: str, stop: int | None, **given: Any) -> Any:
        state = tuple(floats.vector(p[:, :stop]) if p.ndim == 2 else p[:stop] for p in parts)
        return rule.call(function, floats, state, ones=ones, t=days[:stop], **given)

    compared = {
        "start": (traced("start", 1), [part[..., :1] for part in parts]),
        "probabilities": (traced("probabilities", None), [np.array(rows, float).T]),
        "update": (traced("update", -1, costs=floats.vector(costs.T)), [p[..., 1:] for p in parts]),
    }
    for function, (formulas, results) in compared.items():
        for formula, result in zip(formulas, map(np.atleast_2d, results), strict=True):
            allowed = _ABSOLUTE + _RELATIVE * np.abs(result).max(axis=0)
            # What is not finite compares as false here. It is for the suite to judge.
            gaps = np.abs(np.asarray(formula) - result)
            if (wrong := np.flatnonzero((np.isfinite(gaps) & (gaps > allowed)).any(axis=0))).size:
                day = wrong[0] + 1
                return f"{function} did not give what its traced formula does, on day {day:,}"
    return None


if __name__ == "__main__":
    _, _file, _note, *_numbers = sys.argv
    worker.serve(_file, lambda path: RuleServer(path, Path(_note), _numbers).answer)
