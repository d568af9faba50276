"""A week of an instructor's own."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import create_model

from riskgrader.model.tasks import Settings, Ticker


@dataclass(frozen=True)
class Week:
    number: int
    title: str
    security: str = "JPM"
    days: int = 1000  # The fewest returns that the security must have.
    settings: Mapping[str, Any] = field(default_factory=dict)  # With their defaults, which riskgrader.toml can change.


def settings_of(week: Week) -> type[Settings]:
    class Base(Settings):
        security: Ticker = week.security.upper()

        def title(self) -> str:
            return week.title

        def days_needed(self) -> Mapping[str, int]:
            return {self.security: week.days}

    fields: dict[str, Any] = {
        name: (tuple, tuple(value)) if isinstance(value, list) else (type(value), value)
        for name, value in week.settings.items()
    }
    return create_model(f"Week{week.number:02}", __base__=Base, **fields)
