"""Notes how each theorem is made, by wrapping the kernel's rules from outside."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

from proofs.kernel import rules
from proofs.kernel.rules import Theorem


class Origin(NamedTuple):
    rule: str
    arguments: tuple[Any, ...]


Record: TypeAlias = dict[Theorem, Origin]


@contextmanager
def recording() -> Iterator[Record]:
    """Definitions may be older than the record, since a function carries its own equations."""
    record: Record = {}
    originals = {
        name: rule
        for name, rule in inspect.getmembers(rules, inspect.isfunction)
        if rule.__module__ == rules.__name__ and not name.startswith("_")
    }
    for name, rule in originals.items():
        setattr(rules, name, _recorded(name, rule, record))
    try:
        yield record
    finally:
        for name, rule in originals.items():
            setattr(rules, name, rule)


def _recorded(name: str, rule: Callable[..., Any], record: Record) -> Callable[..., Any]:
    signature = inspect.signature(rule)

    def apply(*arguments: Any, **named: Any) -> Any:
        made = rule(*arguments, **named)
        if isinstance(made, Theorem):
            call = signature.bind(*arguments, **named)
            call.apply_defaults()
            # The caller is free to change its lists afterwards.
            kept = (each.copy() if isinstance(each, list | dict) else each for each in call.args)
            record.setdefault(made, Origin(name, tuple(kept)))
        return made

    return apply
