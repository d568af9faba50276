"""Week 6: is there dependence left in a series?"""

import numpy as np
import scipy

from riskgrader.reference import Floats


def autocorrelations(series: Floats, lags: int = 20) -> Floats:
    """The sample ACF at lags 1 to `lags`, about the one mean and variance of the whole series."""
    centred = series - series.mean()
    products = np.array([centred[lag:] @ centred[:-lag] for lag in range(1, lags + 1)])
    return np.asarray(products / (centred @ centred))


def lagged_correlations(series: Floats, lags: int = 20) -> Floats:
    """The ACF as pandas' `autocorr` has it: each lagged pair has its own means and variances."""
    return np.array([_correlation(series[lag:], series[:-lag]) for lag in range(1, lags + 1)])


def _correlation(first: Floats, second: Floats) -> float:
    first, second = first - first.sum() / len(first), second - second.sum() / len(second)
    return float(first @ second / np.sqrt((first @ first) * (second @ second)))


def ljung_box(series: Floats, lags: int = 10) -> tuple[float, float]:
    """The statistic and p-value for the null that the first `lags` autocorrelations are all zero."""
    statistic = float(ljung_box_statistics(series, lags)[-1])
    return statistic, float(scipy.special.chdtrc(lags, statistic))


def ljung_box_statistics(series: Floats, most_lags: int) -> Floats:
    """For one lag, for two, and so on."""
    days = len(series)
    terms = autocorrelations(series, most_lags) ** 2 / (days - np.arange(1, most_lags + 1))
    return np.asarray(days * (days + 2) * terms.cumsum())
