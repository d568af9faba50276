"""Week 6: GARCH volatility."""

from collections.abc import Mapping
from typing import Self

from pydantic import model_validator

from riskgrader.exercises.common import as_name
from riskgrader.model.tasks import Settings, Ticker

FEWEST_DAYS = 1000  # Shorter samples often put the estimates on a boundary, where right answers disagree.


class Week06(Settings):
    security: Ticker = "JPM"
    second_security: Ticker = "AAPL"

    @model_validator(mode="after")
    def _two_securities(self) -> Self:
        if self.security == self.second_security:
            raise ValueError("security and second_security must differ")
        return self

    def title(self) -> str:
        return "Week 6: GARCH volatility"

    def days_needed(self) -> Mapping[str, int]:
        return {self.security: FEWEST_DAYS, self.second_security: FEWEST_DAYS}

    def renamed(self) -> Mapping[str, str]:
        figures = ("comparison", "preferred", "alpha", "beta", "persistence", "sigma", "turbulent")
        return {f"aapl_{figure}": f"{as_name(self.second_security)}_{figure}" for figure in figures}
