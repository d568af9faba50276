import numpy as np
import pandas as pd
from arch import arch_model
from scipy.special import xlogy
from scipy.stats import chi2, norm


def hs_var(returns, p, window, value):
    q = pd.Series(returns).rolling(1000).quantile(p, interpolation="lower")
    return -value * q.shift(1)


def ewma_var(returns, p, lambda_, estimation_days, value):
    s = pd.Series(returns)
    sigma = np.sqrt(s.pow(2).ewm(alpha=1 - lambda_).mean().shift(1))
    sigma.iloc[:estimation_days] = np.nan
    return -norm.ppf(p) * sigma * value


def garch_var(returns, p, estimation_days, value):
    s = np.asarray(returns) * 100
    res = arch_model(s[:estimation_days], mean="Zero", rescale=False).fit(disp="off")
    const, news, memory = res.params
    h = np.full(s.size, np.nan)
    previous = res.conditional_volatility[-1] ** 2
    for t in range(estimation_days, s.size):
        h[t] = previous = const + news * s[t - 1] ** 2 + memory * previous
    return -norm.ppf(p) * np.sqrt(h) / 100 * value


def find_violations(returns, var):
    """1 when the return goes past the VaR."""
    return (np.asarray(returns) > np.asarray(var)).astype(int)


def bernoulli_coverage_test(probability, violation_series):
    n, k = len(violation_series), np.sum(violation_series)
    f = lambda pi: xlogy(k, pi) + xlogy(n - k, 1 - pi)
    lr = 2 * f(k / n) - 2 * f(probability)
    return {"Observed rate": k / n, "Test statistic": lr, "p-value": chi2.sf(lr, 1)}


def independence_test(violation_series):
    v = np.asarray(violation_series).astype(bool)
    before, after = v[:-1], v[1:]
    n00, n01 = np.sum(~before & ~after), np.sum(~before & after)
    n10, n11 = np.sum(before & ~after), np.sum(before & after)
    f = lambda a, b: xlogy(a, a / max(a + b, 1)) + xlogy(b, b / max(a + b, 1))
    lr = 2 * (f(n00, n01) + f(n10, n11) - f(n00 + n10, n01 + n11))
    # four cells minus one
    return {"n00": n00, "n01": n01, "n10": n10, "n11": n11, "Test statistic": lr, "p-value": chi2.sf(lr, 3)}


y = pd.read_csv("Returns.csv", index_col="date", parse_dates=True)["MCD"].tail(5000)

for label, path in [("HS", hs_var(y, 0.01, 1000, 1)),
                    ("EWMA", ewma_var(y, 0.01, 0.94, 1000, 1)),
                    ("GARCH", garch_var(y, 0.01, 1000, 1))]:
    hit = find_violations(y[1000:], path[1000:])
    print(label, hit.sum(), bernoulli_coverage_test(0.01, hit), independence_test(hit))

# Answer 10.ex3: Null, one day in a hundred is a violation. Alternative, more or fewer than that.
