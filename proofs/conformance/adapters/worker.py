"""Serves a user's Python function over the line protocol: `python -P worker.py FILE FUNCTION`.

It imports nothing from this project, so the user's file and its siblings may have any name.
"""

import json
import os
import sys
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from operator import methodcaller
from pathlib import Path
from typing import Any

import orjson

RAISED = "__raised__"


def plain(value: Any) -> Any:
    """Arrays as lists, and fractions and decimals as strings."""
    if hasattr(value, "tolist") and type(listed := value.tolist()) is not type(value):
        return listed
    return list(value) if isinstance(value, Iterable) else str(value)


def raised(error: BaseException) -> dict[str, str]:
    """An exception in the user's function, without the frame that called it."""
    frames = error.__traceback__ and error.__traceback__.tb_next
    return {RAISED: "".join(traceback.format_exception(type(error), error, frames))}


def load(path: Path, *names: str) -> list[Callable[..., Any]]:
    sys.path[:0] = [str(path.parent), str(Path.cwd())]
    stem = path.stem.replace("__main__", "main")  # or its script's part would run too
    spec = spec_from_loader(stem, loader := SourceFileLoader(stem, str(path)))
    assert spec is not None
    module = module_from_spec(spec)
    sys.modules.setdefault(stem, module)
    loader.exec_module(module)
    for name in names:
        if not callable(getattr(module, name, None)):
            sys.exit(f"{path.name} has no function {name}")
    return [getattr(module, name) for name in names]


def case_in(line: bytes) -> Any:
    """orjson is quicker, but takes no lone surrogate, and rounds an integer of over 64 bits."""
    with suppress(ValueError):
        case = orjson.loads(line)
        if float not in (type(case["n"]), type(case.get("seed"))):  # no count is above n
            return case
    return json.loads(line)


def _line(answer: Any) -> bytes:
    """orjson is ten times quicker, but writes null for a NaN, and takes only lists and arrays."""
    with suppress(TypeError):
        if b"null" not in (line := orjson.dumps(answer, default=methodcaller("tolist"))):
            return line
    return json.dumps(answer, default=plain).encode()


def serve(path: str, function_in: Callable[[Path], Callable[[Any], Any]]) -> None:
    # The protocol moves to descriptors of its own, so that the function may print and read.
    cases, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    sys.argv = [path]
    sys.dont_write_bytecode = True
    sys.set_int_max_str_digits(0)
    function = function_in(Path(path).resolve())
    for line in cases:
        try:
            answer = _line(function(case_in(line)))
        except Exception as error:
            answer = _line(raised(error))
        answers.writelines((answer, b"\n"))
        answers.flush()


if __name__ == "__main__":
    _, _file, _name = sys.argv
    serve(_file, lambda path: load(path, _name)[0])
