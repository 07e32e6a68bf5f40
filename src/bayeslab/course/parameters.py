"""Checking the parameters that papermill passes to a notebook."""

from numbers import Real
from typing import Any


def whole_number(name: str, value: Any, least: int = 0, most: int = 2**63 - 1) -> int:
    """Return a notebook parameter as an ``int``, or stop with a plain message.

    >>> from bayeslab.course import whole_number
    >>> whole_number("draws", 1e4, least=100)
    10000
    """
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and least <= value <= most and value == int(value)):
        allowed = f"{least:,} or more" if most == 2**63 - 1 else f"from {least:,} to {most:,}"
        raise ValueError(f"The parameter {name} must be a whole number, {allowed}; got {value!r}.")
    return int(value)
