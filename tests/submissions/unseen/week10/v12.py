# Week 10. I work with losses (minus returns), as in my actuarial courses.
import functools
import numpy as np
import pandas as pd
import matplotlib.pyplot as plt
import scipy.stats as ss
from arch import arch_model


def on_losses(rule):
    """Turn a rule about a loss array into a dated forecast for a position."""
    def forecaster(returns, p, *settings):
        *settings, start, value = settings
        unit = rule(-np.asarray(returns, dtype=float), p, *settings, start)
        return pd.Series(np.append([np.nan] * start, unit) * value, index=getattr(returns, "index", None))
    return forecaster


@on_losses
def hs_var(loss, p, n):
    return [np.quantile(loss[t - n:t], 1 - p, method="higher") for t in range(n, len(loss))]


@on_losses
def ewma_var(loss, p, lam, n):
    weights = lam ** np.arange(len(loss), 0, -1.0)
    sd = [np.average(loss[:t] ** 2, weights=weights[-t:]) ** .5 for t in range(n, len(loss))]
    return ss.norm(0, sd).ppf(1 - p)


@on_losses
def garch_var(loss, p, n):
    res = arch_model(100 * loss, mean="Zero", rescale=False).fit(last_obs=n, disp="off")
    ahead = res.forecast(start=n - 1, reindex=False).variance.to_numpy()[:-1, 0]
    return ss.norm(0, ahead ** .5 / 100).ppf(1 - p)


def find_violations(returns, var):
    return [int(-r > v) for r, v in zip(returns, var)]


def bernoulli_coverage_test(probability, violation_series):
    seen = list(violation_series)
    n, x = len(seen), seen.count(1)
    deviance = 2 * sum(o * np.log(o / e) for o, e in [(x, n * probability), (n - x, n - n * probability)] if o)
    return {"observed rate": x / n, "test statistic": deviance, "P value": 2 * ss.norm.sf(abs(deviance) ** .5), "n": n}


@functools.cache
def series(ticker):
    return pd.read_csv("Returns.csv", index_col=0, parse_dates=True)[ticker].dropna().iloc[-5000:]


def report(ticker):
    r = series(ticker)
    paths = {"HS": hs_var(r, .01, 1000, 1), "EWMA": ewma_var(r, .01, .94, 1000, 1), "GARCH": garch_var(r, .01, 1000, 1)}
    plt.figure(ticker)
    plt.plot(100 * r, lw=.3, color="grey")
    table = {}
    for name, path in paths.items():
        plt.plot(-100 * path, lw=.8, label=name)
        hit = find_violations(r.iloc[1000:], path.iloc[1000:])
        table[name] = {"Violations": sum(hit), "Rate": round(np.mean(hit), 4), "Rate / expected rate": round(100 * np.mean(hit), 4)}
        print(ticker, name, bernoulli_coverage_test(.01, hit))
    plt.legend()
    plt.ylabel("%")
    return table


y = series("MCD")
violation_summary = report("MCD")
jpm_violation_summary = report("JPM")
plt.show()

forecast_risk = dict.fromkeys(["EWMA", "GARCH"], "too little")
forecast_risk["HS"] = "too much"
# Answer 10.ex2: Only HS has fewer exceedances than the 40 expected, and only just.

# Answer 10.ex3: Null: the exceedance probability is 0.01. Alternative: it is anything else.

hs_500 = hs_var(y, .01, 500, 1).dropna()
# Answer 10.ex4: The estimate rests on the five largest losses, so it is less credible but more current.
