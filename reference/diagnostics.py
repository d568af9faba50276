"""Week 6: is there dependence left in a series?"""

import numpy as np
import scipy

from riskgrader.reference import Floats


def autocorrelations(series: Floats, lags: int = 20) -> Floats:
    """The sample ACF at lags 1 to `lags`, about the one mean and variance of the whole series."""
    products = _lagged_products(series - series.mean(), lags)
    return np.asarray(products[1:] / products[0])


def lagged_correlations(series: Floats, lags: int = 20) -> Floats:
    """The ACF as pandas' `autocorr` has it: each lagged pair has its own means and variances."""
    centred = series - series.mean()
    products, pairs = _lagged_products(centred, lags), len(series) - np.arange(1, lags + 1)
    # At each lag one side of the pair leaves out the first days, and the other the last.
    left_out = np.array([centred[:lags], centred[::-1][:lags]])
    sums, squares = centred.sum() - left_out.cumsum(axis=1), products[0] - (left_out**2).cumsum(axis=1)
    covariances, variances = products[1:] - sums[0] * sums[1] / pairs, squares - sums**2 / pairs
    return np.asarray(covariances / np.sqrt(variances[0] * variances[1]))


def _lagged_products(series: Floats, lags: int) -> Floats:
    """The sum of each value times the one so many days before it, for 0 to `lags` days."""
    return np.correlate(np.concatenate([series, np.zeros(lags)]), series)


def ljung_box(series: Floats, lags: int = 10) -> tuple[float, float]:
    """The statistic and p-value for the null that the first `lags` autocorrelations are all zero."""
    statistic = float(ljung_box_statistics(autocorrelations(series, lags), len(series))[-1])
    return statistic, float(scipy.special.chdtrc(lags, statistic))


def ljung_box_statistics(correlations: Floats, days: int) -> Floats:
    """For one lag, for two, and so on."""
    terms = correlations**2 / (days - np.arange(1, len(correlations) + 1))
    return np.asarray(days * (days + 2) * terms.cumsum())
