"""Keeps a user's global settings away from the floats."""

from collections.abc import Callable
from contextvars import Context
from functools import wraps
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def isolated(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """NumPy and gmpy2 keep their settings in context variables, so an empty context has none."""

    @wraps(function)
    def call(*positional: Arguments.args, **named: Arguments.kwargs) -> Result:
        return Context().run(function, *positional, **named)

    return call
