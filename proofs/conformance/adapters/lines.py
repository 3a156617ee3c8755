"""Reads a line of a command's output as JSON."""

import json
import re
from contextlib import suppress
from typing import Any

import numpy as np
import orjson

from proofs.conformance.adapters.answers import ROWS, NoAnswerError, Reply

_PIECE = 2**19  # bytes
_TABLE = re.compile(rb'"(%b)": ?\[(?=\[)' % "|".join(ROWS).encode())


def excerpt(output: bytearray) -> str:
    text = output[:200].decode(errors="replace").strip()
    return repr(text[:80] + "…" * (len(text) > 80))


def parse(line: bytearray) -> Any:
    with suppress(ValueError, TypeError, KeyError):
        return Reply(line, _in_pieces(line))
    try:
        try:
            value = orjson.loads(line)
        except orjson.JSONDecodeError:  # it takes no NaN, and no number past the range of doubles
            value = json.loads(line, parse_int=float)
        return Reply(line, value) if isinstance(value, dict) else value
    except (ValueError, ArithmeticError, RecursionError) as error:
        if not line.startswith(b"{"):
            cause = f"{excerpt(line)} is not JSON; logs belong on standard error"
        elif isinstance(error, json.JSONDecodeError):
            cause = f"not valid JSON at {excerpt(line[max(0, error.pos - 20) :])} ({error.msg})"
        else:
            cause = f"{excerpt(line)} cannot be read as JSON"
        raise NoAnswerError("junk", f"junk on standard output: {cause}") from None


def _in_pieces(line: bytearray) -> dict[str, Any]:
    """A long table, a few rows at a time: as lists, it would take ten times an array's memory."""
    if len(line) < _PIECE or not (table := _TABLE.search(line)):
        raise ValueError
    start, end, pieces = table.end(), line.index(b"]]", table.end()) + 1, []
    fields = orjson.loads(line[:start] + line[end:])
    if fields[name := table[1].decode()] != []:
        raise ValueError
    while start < end:
        stop = line.find(b"],", start + _PIECE, end) + 1 or end
        pieces.append(np.array(orjson.loads(b"[" + line[start:stop] + b"]"), np.float64))
        start = stop + 1
    return {**fields, name: np.concatenate(pieces)}
