# %%
import math

import numpy as np
from arch import arch_model
from numpy.lib.stride_tricks import sliding_window_view
from scipy import stats

# %%
def hs_var(returns, p, window, value):
    ordered = np.sort(sliding_window_view(np.asarray(returns)[:-1], window), axis=1)
    worst = ordered[:, round(window * p) - 1]
    return np.concatenate([np.full(window, np.nan), -worst * value])

# %%
def ewma_var(returns, p, lambda_, estimation_days, value):
    forecasts, variance = [], returns[0] ** 2
    for day in range(len(returns)):
        forecasts.append(-stats.norm.ppf(p) * math.sqrt(variance) * value if day >= estimation_days else math.nan)
        variance = lambda_ * variance + (1 - lambda_) * returns[day] ** 2
    return forecasts

# %%
def garch_var(returns, p, estimation_days, value):
    percent = 100 * returns
    fit = arch_model(percent.iloc[:estimation_days], mean="Zero", dist="normal", rescale=False).fit(disp="off")
    sigma = arch_model(percent, mean="Zero", rescale=False).fix(fit.params).conditional_volatility / 100
    forecasts = value * stats.norm.ppf(1 - p) * sigma
    forecasts.iloc[:estimation_days] = np.nan
    return forecasts

# %%
def find_violations(returns, var):
    return np.where(returns < -var, 1, 0)

# %%
def loglik(quiet, hits, chance):
    return (hits * math.log(chance) if hits else 0) + (quiet * math.log(1 - chance) if quiet else 0)


def bernoulli_coverage_test(probability, violation_series):
    hits = sum(violation_series)
    quiet = len(violation_series) - hits
    rate = hits / (hits + quiet)
    statistic = -2 * (loglik(quiet, hits, probability) - loglik(quiet, hits, rate))
    return {"Observed rate": rate, "Test statistic": statistic, "p-value": 1 - stats.chi2.cdf(statistic, 1)}

# %%
def rolling_garch_var(returns, p, estimation_days, refit_every, value):
    x = np.array(returns) * 100
    variance = np.full(len(x), np.nan)
    for start in range(estimation_days, len(x), refit_every):
        fit = arch_model(x[start - estimation_days : start], mean="Zero", rescale=False).fit(disp="off")
        omega, alpha, beta = fit.params
        if start == estimation_days:
            carried = fit.conditional_volatility[-1] ** 2
        for day in range(start, min(start + refit_every, len(x))):
            carried = omega + alpha * x[day - 1] ** 2 + beta * carried
            variance[day] = carried
    return -stats.norm.ppf(p) * np.sqrt(variance) / 100 * value

# %%
def independence_test(violation_series):
    flags = list(violation_series)
    pairs = list(zip(flags[:-1], flags[1:]))
    n00, n01, n10, n11 = pairs.count((0, 0)), pairs.count((0, 1)), pairs.count((1, 0)), pairs.count((1, 1))
    apart = loglik(n00, n01, n01 / max(n00 + n01, 1)) + loglik(n10, n11, n11 / max(n10 + n11, 1))
    together = loglik(n00 + n10, n01 + n11, (n01 + n11) / len(pairs))
    statistic = 2 * (apart - together)
    return dict(n00=n00, n01=n01, n10=n10, n11=n11, test_statistic=statistic, p_value=stats.chi2.sf(statistic, 1))
