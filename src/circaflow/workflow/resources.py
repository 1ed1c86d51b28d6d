"""Memory and run time that follow a job's input, and grow when it is retried."""

from collections.abc import Callable
from typing import Any


def scaled(base: float, per_input_mb: float = 0) -> Callable[..., int]:
    """A resource of `base` plus an amount for each MB of input, doubled at each new attempt."""

    def resource(wildcards: Any, input: Any, attempt: int) -> int:
        return round((base + per_input_mb * input.size_mb) * 2 ** (attempt - 1))

    return resource


def growing(base: float, each: float, amount: Callable[[Any], float]) -> Callable[..., int]:
    """Like `scaled`, from an `amount` that the plan knows before there is any input."""

    def resource(wildcards: Any, attempt: int) -> int:
        return round((base + each * amount(wildcards)) * 2 ** (attempt - 1))

    return resource
