"""The reference's answers as JSON-ready data."""

from collections.abc import Mapping
from typing import Any

from riskgrader.runner.plain import Column


def jsonable(value: Any) -> Any:
    """A dated series becomes a mapping from date to value."""
    if isinstance(value, Column):
        numbers = value.values.tolist()
        return numbers if value.dates is None else dict(zip(map(str, value.dates), numbers, strict=True))
    if isinstance(value, Mapping):
        return {name: jsonable(item) for name, item in value.items()}
    return value
