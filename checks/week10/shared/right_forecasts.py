"""The forecasts that the course asks for, and the conventions that it accepts."""

from typing import Any

from riskgrader.authoring.extending import (
    Context,
    Market,
)
from riskgrader.checks.shared.samples import Sample, cached_fit
from riskgrader.checks.week10.shared.forecasts import Ewma, Forecast, FromVariance, Historical
from riskgrader.checks.week10.shared.garch_forecasts import Garch, RollingGarch
from riskgrader.exercises.week10 import Week10
from riskgrader.reference.garch import Fit


def course_sample(market: Market, settings: Week10, ticker: str = "") -> dict[str, Any]:
    return {"source": market, "ticker": ticker or settings.security, "rows": (-settings.sample_days, None)}


def first_fit(market: Market, settings: Week10, ticker: str = "") -> Fit:
    return cached_fit(Sample(**course_sample(market, settings, ticker)).returns(), 0, settings.estimation_days)


def conventions(forecast: Forecast) -> list[Forecast]:
    """The forecast, and the other ways of making it that earn full marks."""
    accepted = [forecast]
    if isinstance(forecast, RollingGarch):
        accepted.append(forecast.but(carry=True))
    elif isinstance(forecast, Garch):
        accepted.append(forecast.but(from_sample_variance=True))
    return accepted + [f.but(rounded_z=True) for f in accepted if isinstance(f, FromVariance)]


def course_forecast(method: str, context: Context, ticker: str = "") -> Forecast:
    shared = course_sample(context.market, settings := context.settings, ticker)
    shared.update(p=settings.p, first_day=settings.estimation_days)
    if method == "HS":
        return Historical(window=settings.estimation_days, **shared)
    if method == "EWMA":
        return Ewma(lambda_=settings.lambda_, **shared)
    return Garch(**shared) if method == "GARCH" else RollingGarch(refit_every=settings.refit_every, **shared)
