"""Week 10: backtesting Value-at-Risk."""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import Field, model_validator

from riskgrader.exercises.common import as_name
from riskgrader.model.tasks import Settings, Ticker

METHODS = ("HS", "EWMA", "GARCH")
FEWEST_TEST_DAYS = 250
BURNT_IN = 1e-6  # The weight left on an EWMA's start once every way of starting it agrees.
LATEST_EWMA_START = 100

Lambda = Annotated[float, Field(ge=0.5, lt=1)]


class Week10(Settings):
    security: Ticker = "MCD"
    second_security: Ticker = "JPM"
    p: float = Field(0.01, gt=0, le=0.1)
    lambda_: Lambda = Field(0.94, alias="lambda")
    other_lambdas: tuple[Lambda, Lambda] = (0.90, 0.97)
    sample_days: int = 5000
    estimation_days: int = Field(1000, ge=500)  # GARCH fits on less often sit on a boundary.
    short_window: int = Field(500, ge=20)
    refit_every: int = Field(20, ge=5, le=250)

    @model_validator(mode="after")
    def _has_one_right_answer(self) -> Self:
        if self.security == self.second_security:
            raise ValueError("security and second_security must differ")
        if self.sample_days - self.estimation_days < FEWEST_TEST_DAYS:
            raise ValueError(f"sample_days must exceed estimation_days by at least {FEWEST_TEST_DAYS}")
        if self.short_window >= self.estimation_days:
            raise ValueError("short_window must be less than estimation_days")
        for name, days in (("estimation_days", self.estimation_days), ("short_window", self.short_window)):
            if abs(days * self.p - round(days * self.p)) > 1e-9:
                raise ValueError(f"{name} times p must be a whole number, or right quantile rules disagree")
        lambdas = {self.lambda_, *self.other_lambdas}
        if len(lambdas) < 3:
            raise ValueError("lambda and the two other_lambdas must all differ")
        if max(lambdas) ** (self.estimation_days - LATEST_EWMA_START) > BURNT_IN:
            raise ValueError(f"estimation_days is too few for an EWMA with lambda {max(lambdas)} to forget its start")
        return self

    def title(self) -> str:
        return "Week 10: backtesting Value-at-Risk"

    def days_needed(self) -> Mapping[str, int]:
        return {self.security: self.sample_days, self.second_security: self.sample_days}

    def renamed(self) -> Mapping[str, str]:
        names = {
            "hs_500": f"hs_{self.short_window}",
            "jpm_violation_summary": f"{as_name(self.second_security)}_violation_summary",
        }
        usual = ("ewma_090", "ewma_097")
        for name, lambda_ in zip(usual, self.other_lambdas, strict=True):
            digits = f"{lambda_:g}".replace(".", "").ljust(3, "0")
            is_the_others = f"ewma_{digits}" != name and f"ewma_{digits}" in usual
            names[name] = f"ewma_lambda_{digits}" if is_the_others else f"ewma_{digits}"
        return names
