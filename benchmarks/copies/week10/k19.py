"""
Week 10 submission
"""
import time
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from arch import arch_model
from scipy import stats

PROB = 0.01
N_OBS = 5000
WINDOW = 1000
DECAY = 0.94
Z = stats.norm.isf(PROB)


def bernoulli_coverage_test(p, v):
    n = len(v)
    k = int(sum(v))
    free = stats.binom.logpmf(k, n, k / n)
    null = stats.binom.logpmf(k, n, p)
    stat = free - null
    return {"Observed rate": k / n, "Test statistic": stat, "p-value": stats.chi2.sf(stat, 1)}


def estimate_garch(sample):
    model = arch_model(sample * 100, mean="Zero", rescale=False)
    result = model.fit(disp=False)
    coefs = result.params.values * [0.0001, 1, 1]
    last_vol = result.conditional_volatility[-1] / 100
    return coefs, last_vol ** 2


def backtest(stock):
    ret = stock.values
    s2_ewma = np.mean(ret[:30] ** 2)
    coefs, s2_garch = estimate_garch(ret[:WINDOW])
    records = []
    for i in range(31, len(ret)):
        shock = ret[i - 1] ** 2
        s2_ewma = DECAY * s2_ewma + (1 - DECAY) * shock
        if i >= WINDOW:
            s2_garch = coefs @ [1, shock, s2_garch]
            hs = -np.quantile(ret[i - WINDOW:i], PROB, method="lower")
            ewma = Z * np.sqrt(s2_ewma)
            garch = Z * np.sqrt(s2_garch)
            records.append((hs, ewma, garch))
    forecasts = pd.DataFrame(records, index=stock.index[WINDOW:], columns=["HS", "EWMA", "GARCH"])
    margin = forecasts.add(stock.iloc[WINDOW:], axis=0)
    flags = (margin < 0).astype(int)
    summary = pd.DataFrame()
    summary["Violations"] = flags.sum()
    summary["Rate"] = flags.mean()
    summary["Rate / expected rate"] = flags.mean() / PROB
    return forecasts, flags, summary


data = pd.read_csv("Returns.csv", index_col=0, parse_dates=True)
y = data["MCD"].tail(N_OBS)
print("sample:", y.index[0], "to", y.index[-1])

VaR, violations, violation_summary = backtest(y)
print(violation_summary)

tests = {}
for method in violations.columns:
    tests[method] = bernoulli_coverage_test(PROB, violations[method])
coverage_results = pd.DataFrame(tests).T
print(coverage_results)

# JPM
y_jpm = data.iloc[:, 3].tail(N_OBS)
jpm_violation_summary = backtest(y_jpm)[2]
print(jpm_violation_summary)

# re-estimating every 20 days
values = y.values
garch_rolling = np.full(N_OBS, np.nan)
t0 = time.time()
for first in range(WINDOW, N_OBS, 20):
    coefs, s2 = estimate_garch(values[:first])
    for i in range(first, first + 20):
        s2 = coefs @ [1, values[i - 1] ** 2, s2]
        garch_rolling[i] = Z * np.sqrt(s2)
garch_rolling_seconds = round(time.time() - t0, 2)
garch_rolling_violations = (values < -garch_rolling).sum()
print("violations:", garch_rolling_violations)
print("seconds:", garch_rolling_seconds)
# Answer 10.ex6: Much slower, and we end up with about as many violations as before.

plt.figure(figsize=(12, 6))
plt.plot(100 * y, linewidth=0.5, color="gray")
plt.plot(-100 * VaR)
plt.ylabel("Percent")
plt.savefig("var_plot.png")
