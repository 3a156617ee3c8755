from collections.abc import Callable
from contextvars import Context
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def isolated(function: Function) -> Function:
    """NumPy and gmpy2 keep a user's settings in context variables, so an empty context has none."""

    @wraps(function)
    def call(*positional: Any, **named: Any) -> Any:
        return Context().run(function, *positional, **named)

    return cast(Function, call)
