#!/usr/bin/env python3
"""Value-at-Risk backtesting toolkit.

Provides three one-day-ahead VaR models and two likelihood-ratio diagnostics.
"""
from __future__ import annotations

import logging
from pathlib import Path
from typing import Final

import numpy as np
import pandas as pd
from arch import arch_model
from scipy import special, stats

logger = logging.getLogger(__name__)
DATA_PATH: Final = Path(__file__).resolve().parent / "Returns.csv"


def _validate(returns: pd.Series, p: float, days: int) -> None:
    """Raise an informative error when the inputs are unusable."""
    if not isinstance(returns, pd.Series):
        raise TypeError("returns must be a pandas Series")
    if returns.isna().any():
        raise ValueError("returns must not contain missing values")
    if not 0 < p < 0.5:
        raise ValueError("p must be a tail probability")
    if len(returns) <= days:
        raise ValueError("not enough observations")


def hs_var(returns: pd.Series, p: float = 0.01, window: int = 1000, value: float = 1.0) -> pd.Series:
    """Historical-simulation VaR, reported as a positive loss."""
    _validate(returns, p, window)
    quantile = returns.rolling(window, closed="left").quantile(p, interpolation="lower")
    return (-value * quantile).rename("HS")


def ewma_var(returns: pd.Series, p: float = 0.01, lambda_: float = 0.94,
             estimation_days: int = 1000, value: float = 1.0) -> pd.Series:
    """RiskMetrics VaR, reported as a positive loss."""
    _validate(returns, p, estimation_days)
    # Limit the influence of data errors for numerical robustness
    cleaned = returns.clip(*returns.quantile([0.001, 0.999]))
    variance = cleaned.pow(2).ewm(alpha=1 - lambda_, adjust=False).mean().shift(1)
    result = -value * stats.norm.ppf(p) * np.sqrt(variance)
    result.iloc[:estimation_days] = np.nan
    return result.rename("EWMA")


def garch_var(returns: pd.Series, p: float = 0.01, estimation_days: int = 1000, value: float = 1.0) -> pd.Series:
    """Fixed-parameter GARCH(1,1) VaR, reported as a positive loss."""
    _validate(returns, p, estimation_days)
    scaled = 100.0 * returns.to_numpy()
    fit = arch_model(scaled[:estimation_days], mean="Zero", rescale=False).fit(disp="off")
    omega, alpha, beta = fit.params
    variance = np.full(len(scaled), np.nan)
    previous = fit.conditional_volatility[-1] ** 2
    for day in range(estimation_days, len(scaled)):
        variance[day] = previous = omega + alpha * scaled[day - 1] ** 2 + beta * previous
    return pd.Series(-value * stats.norm.ppf(p) * np.sqrt(variance) / 100.0, returns.index, name="GARCH")


def find_violations(returns: pd.Series, var: pd.Series) -> pd.Series:
    """Flag the days whose loss exceeded the forecast."""
    if len(returns) != len(var):
        raise ValueError("returns and var must have equal length")
    return (returns < -var).astype("int8")


def _loglik(quiet: int, hits: int, prob: float) -> float:
    return float(special.xlogy(hits, prob) + special.xlog1py(quiet, -prob))


def bernoulli_coverage_test(probability: float, violation_series: pd.Series) -> dict[str, float]:
    """Kupiec proportion-of-failures test."""
    hits = int(np.sum(violation_series))
    quiet = len(violation_series) - hits
    rate = hits / (hits + quiet)
    statistic = -2.0 * (_loglik(quiet, hits, probability) - _loglik(quiet, hits, rate))
    return {"Observed rate": rate, "Test statistic": statistic, "p-value": float(stats.chi2.sf(statistic, 1))}


def independence_test(violation_series: pd.Series) -> dict[str, float]:
    """Christoffersen first-order Markov test."""
    flags = np.asarray(violation_series, dtype=int)
    n00, n01, n10, n11 = (int(np.sum((flags[:-1] == i) & (flags[1:] == j))) for i in (0, 1) for j in (0, 1))
    transition = (n01 / max(n00 + n01, 1), n11 / max(n10 + n11, 1))
    unrestricted = _loglik(n00, n01, transition[0]) + _loglik(n10, n11, transition[1])
    restricted = _loglik(n00 + n10, n01 + n11, (n01 + n11) / (len(flags) - 1))
    statistic = 2.0 * (unrestricted - restricted)
    return {"n00": n00, "n01": n01, "n10": n10, "n11": n11, "Test statistic": statistic,
            "p-value": float(stats.chi2.sf(statistic, df=len(transition)))}


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    y = pd.read_csv(DATA_PATH, index_col="date", parse_dates=["date"])["MCD"].dropna().tail(5_000)
    VaR = pd.concat([model(y) for model in (hs_var, ewma_var, garch_var)], axis="columns")
    for label, path in VaR.dropna().items():
        flagged = find_violations(y.loc[path.index], path)
        logger.info("%s %s %s", label, bernoulli_coverage_test(0.01, flagged), independence_test(flagged))
    hs_500 = hs_var(y, window=500)

# Answer 10.ex4: A shorter window adapts more quickly, at the cost of greater sampling error.

# Answer 10.ex7: Coverage concerns the frequency of violations, whereas independence concerns their timing.
