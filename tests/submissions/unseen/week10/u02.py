"""Week 10 as a small library of functions, with a driver at the bottom."""
import math
from collections import Counter
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from arch import arch_model
from scipy import stats

HERE = Path(__file__).resolve().parent


def hs_var(returns: pd.Series, p: float = 0.01, window: int = 1000, value: float = 1.0) -> pd.Series:
    x = returns.to_numpy()
    rank = math.floor(p * (window - 1))
    out = pd.Series(np.nan, index=returns.index)
    out.iloc[window:] = [-value * np.partition(x[i - window:i], rank)[rank] for i in range(window, len(x))]
    return out


def ewma_var(returns, p=0.01, lambda_=0.94, estimation_days=1000, value=1.0):
    x = returns.to_numpy()
    h = float(np.mean(x[:30] ** 2))
    sd = np.full(len(x), np.nan)
    for i in range(30, len(x)):
        if i >= estimation_days:
            sd[i] = math.sqrt(h)
        h += (1 - lambda_) * (x[i] ** 2 - h)
    return pd.Series(value * stats.norm.isf(p) * sd, index=returns.index)


def rolling_garch_var(returns, p=0.01, estimation_days=1000, refit_every=20, value=1.0):
    pct = 100 * returns.to_numpy()
    sd = np.full(len(pct), np.nan)
    for i in range(estimation_days, len(pct)):
        if (i - estimation_days) % refit_every == 0:
            fit = arch_model(pct[i - estimation_days:i], mean="Zero", rescale=False).fit(disp="off")
            w, a, b = fit.params.to_numpy()
            h = fit.conditional_volatility[-1] ** 2
        h = w + a * pct[i - 1] ** 2 + b * h
        sd[i] = math.sqrt(h) / 100
    return pd.Series(value * stats.norm.isf(p) * sd, index=returns.index)


def garch_var(returns, p=0.01, estimation_days=1000, value=1.0):
    """The rolling model with a refit that never comes round."""
    return rolling_garch_var(returns, p, estimation_days, len(returns), value)


def find_violations(returns, var):
    return (returns + var < 0).astype(int)


def _loglik(ones, zeros, prob=None):
    if ones + zeros == 0:
        return 0.0
    if prob is None:
        prob = ones / (ones + zeros)
    return (ones * math.log(prob) if ones else 0.0) + (zeros * math.log1p(-prob) if zeros else 0.0)


def bernoulli_coverage_test(probability, violation_series):
    ones = int(np.sum(violation_series))
    zeros = len(violation_series) - ones
    lr = 2 * (_loglik(ones, zeros) - _loglik(ones, zeros, probability))
    return {"Observed rate": ones / (ones + zeros), "Test statistic": lr, "p-value": stats.chi2(1).sf(lr)}


def independence_test(violation_series):
    seq = [int(v) for v in violation_series]
    pairs = Counter(zip(seq, seq[1:]))
    n = {f"n{i}{j}": pairs[i, j] for i in (0, 1) for j in (0, 1)}
    lr = 2 * (_loglik(n["n01"], n["n00"]) + _loglik(n["n11"], n["n10"])
              - _loglik(n["n01"] + n["n11"], n["n00"] + n["n10"]))
    return {**n, "Test statistic": lr, "p-value": stats.chi2(1).sf(lr)}


def backtest(r):
    paths = {"HS": hs_var(r), "EWMA": ewma_var(r), "GARCH": garch_var(r)}
    hits = {k: find_violations(r.iloc[1000:], v.iloc[1000:]) for k, v in paths.items()}
    table = {k: {"Violations": h.sum(), "Rate": h.mean(), "Rate / expected rate": h.mean() / 0.01}
             for k, h in hits.items()}
    return paths, hits, table


if __name__ == "__main__":
    data = pd.read_csv(HERE / "Returns.csv", index_col=0, parse_dates=True)
    y = data["MCD"].dropna().tail(5000)
    paths, hits, table = backtest(y)

    fig, ax = plt.subplots()
    ax.plot(y, lw=0.3, c="k")
    for name, path in paths.items():
        ax.plot(-path, label=name)
        print(name, table[name], bernoulli_coverage_test(0.01, hits[name]), independence_test(hits[name]))
    ax.legend()
    fig.savefig("thresholds.png")
    plt.close(fig)

    jpm_violation_summary = backtest(data["JPM"].dropna().tail(5000))[2]
    forecast_risk = dict(HS="too much", EWMA="too little", GARCH="too little")
    hs_500 = hs_var(y, window=500)
    ewma_090 = ewma_var(y, lambda_=0.90)
    ewma_097 = ewma_var(y, lambda_=0.97)
    ewma_rates = {"0.90": find_violations(y, ewma_090).iloc[1000:].mean(),
                  "0.97": find_violations(y, ewma_097).iloc[1000:].mean()}
    started = pd.Timestamp.now()
    refitted = rolling_garch_var(y)
    print(find_violations(y, refitted).sum(), "violations in", pd.Timestamp.now() - started)

# Answer 10.ex2:
# Only HS has a ratio under one, so only HS overstates risk, and barely.

# Answer 10.ex3:
# H0 says breaches happen with probability 0.01. H1 says with any other probability.

# Answer 10.ex4:
# Half the memory: quicker to adapt, with a noisier quantile.

# Answer 10.ex5:
# 0.90 chases the last fortnight and is breached most. 0.97 is slow but less noisy.

# Answer 10.ex6:
# Refitting costs 200 optimisations and gave more breaches than the single fit.

# Answer 10.ex7:
# Forty breaches in one quarter and forty over sixteen years have the same rate.
