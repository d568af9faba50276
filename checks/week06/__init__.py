"""Week 6: GARCH volatility."""

from riskgrader.checks.week06 import (
    another_security,
    aparch,
    autocorrelation,
    decimals,
    fit_function,
    normal_fit,
    other_models,
    residuals,
    second_comparison,
    second_persistence,
    second_volatility,
    t_fit,
)
from riskgrader.checks.week06.fitting import BOTH, Fitting
from riskgrader.dataset.market import Market
from riskgrader.exercises.week06 import Week06
from riskgrader.marking.model import Suite
from riskgrader.reference.garch import Fit


def _fits(market: Market, settings: Week06) -> list[Fit]:
    return [Fitting(market, ticker, dist=dist).fit() for ticker in settings.days_needed() for dist in BOTH]


def is_usable(market: Market, settings: Week06) -> bool:
    return all(fit.converged for fit in _fits(market, settings))


def is_well_behaved(market: Market, settings: Week06) -> bool:
    return all(fit.converged and fit.persistence < 0.998 for fit in _fits(market, settings))


_WALK_THROUGH = (fit_function, normal_fit, t_fit, residuals, other_models)
_EXERCISES = (
    second_comparison,
    second_persistence,
    second_volatility,
    autocorrelation,
    another_security,
    aparch,
    decimals,
)
SUITE = Suite([module.CHECK for module in (*_WALK_THROUGH, *_EXERCISES)], is_usable, is_well_behaved)
