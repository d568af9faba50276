"""Week 10: backtesting Value-at-Risk."""

from riskgrader.checks.week10 import (
    coverage,
    ewma,
    forecast_figure,
    garch,
    historical,
    independence,
    other_lambdas,
    other_security,
    ratios,
    rolling_garch,
    sample,
    short_window,
    violations,
)
from riskgrader.checks.week10.forecasts import first_fit
from riskgrader.dataset.market import Market
from riskgrader.exercises.week10 import Week10
from riskgrader.marking.model import Suite


def is_usable(market: Market, settings: Week10) -> bool:
    return all(first_fit(market, settings, ticker).converged for ticker in settings.days_needed())


def is_well_behaved(market: Market, settings: Week10) -> bool:
    fits = (first_fit(market, settings, ticker) for ticker in settings.days_needed())
    return all(fit.converged and 0.85 < fit.persistence < 0.995 and fit.parameters["alpha[1]"] > 0.03 for fit in fits)


_WALK_THROUGH = (sample, historical, ewma, garch, forecast_figure, violations, coverage)
_EXERCISES = (other_security, ratios, short_window, other_lambdas, rolling_garch, independence)
SUITE = Suite([module.CHECK for module in (*_WALK_THROUGH, *_EXERCISES)], is_usable, is_well_behaved)
