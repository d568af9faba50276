"""Week 10: one-day Value-at-Risk forecasts."""

from collections.abc import Callable
from typing import Literal

import numpy as np
import pandas as pd
import scipy

from riskgrader.reference import Floats
from riskgrader.reference.garch import Fit, fit_volatility, variance_path

Quantile = Literal["lower", "linear", "higher", "midpoint"]
Fitter = Callable[[int, int], Fit]  # Fits the returns between two positions.
EWMA_START_DAYS = 30


def historical_var(returns: Floats, p: float, window: int, value: float = 1, method: Quantile = "lower") -> Floats:
    """The loss at the p-quantile of the `window` returns before each day."""
    quantiles = pd.Series(returns).rolling(window).quantile(p, interpolation=method)
    return np.asarray(-value * quantiles.shift(1))


def normal_var(variances: Floats, p: float, value: float = 1) -> Floats:
    """VaR for zero-mean normal returns with these variances."""
    return np.asarray(-value * scipy.special.ndtri(p) * np.sqrt(variances))


def ewma_variance(returns: Floats, lambda_: float) -> Floats:
    """EWMA is GARCH with no omega and weights that sum to one. It starts from the first 30 squared returns."""
    first = float(np.mean(returns[:EWMA_START_DAYS] ** 2))
    variances = np.full(len(returns), np.nan)
    variances[EWMA_START_DAYS:] = variance_path(returns[EWMA_START_DAYS:], 0, 1 - lambda_, lambda_, first)
    return variances


def ewma_var(returns: Floats, p: float, lambda_: float, estimation_days: int, value: float = 1) -> Floats:
    forecasts = normal_var(ewma_variance(returns, lambda_), p, value)
    forecasts[:estimation_days] = np.nan
    return forecasts


def garch_variance(
    returns: Floats,
    estimation_days: int,
    refit_every: int | None = None,
    *,
    carry: bool = False,
    fit: Fitter | None = None,
) -> Floats:
    """Variance forecasts from fits on the last `estimation_days` returns, updated daily between refits.

    After a refit the recursion restarts from the new fit's last variance, or with `carry` from its own.
    `fit` replaces the way in which a window is fitted.
    """
    variances = np.full(len(returns), np.nan)
    step = refit_every or len(returns)
    for day in range(estimation_days, len(returns), step):
        start = day - estimation_days
        fitted = fit(start, day) if fit else fit_volatility(returns[start:day])
        omega, alpha, beta = (fitted.parameters[name] for name in ("omega", "alpha[1]", "beta[1]"))
        yesterday = variances[day - 1] if carry and day > estimation_days else fitted.sigma[-1] ** 2
        path = variance_path(returns[day - 1 : day + step], omega, alpha, beta, float(yesterday))
        variances[day : day + step] = path[1:]
    return variances


def garch_var(
    returns: Floats, p: float, estimation_days: int, value: float = 1, *, fit: Fitter | None = None
) -> Floats:
    """Parameters are estimated once, on the first `estimation_days` returns."""
    return normal_var(garch_variance(returns, estimation_days, fit=fit), p, value)


def rolling_garch_var(
    returns: Floats,
    p: float,
    estimation_days: int,
    refit_every: int,
    value: float = 1,
    *,
    carry: bool = False,
    fit: Fitter | None = None,
) -> Floats:
    return normal_var(garch_variance(returns, estimation_days, refit_every, carry=carry, fit=fit), p, value)
