# Week 10 backtesting exercise
import numpy as np
import pandas as pd
import matplotlib.pyplot as plt
from itertools import accumulate
from functools import partial
from scipy import stats
from arch import arch_model

raw = pd.read_csv("Returns.csv", usecols=["date", "MCD", "JPM"], parse_dates=["date"])
stacked = raw.melt("date", var_name="stock", value_name="ret")
stacked = stacked.dropna()
stacked = stacked.groupby("stock").tail(5000)
y = stacked.query("stock == 'MCD'").set_index("date")["ret"]


def var_path(series, omega, alpha, beta, initial):
    h = list(accumulate(series[999:-1], lambda h, x: omega + alpha * x * x + beta * h, initial=initial))[1:]
    return 2.326 * np.sqrt(h)

def historical(series, n):
    return [-np.quantile(series[t - n:t], .01, method="inverted_cdf") for t in range(1000, len(series))]

def riskmetrics(series, decay):
    initial = np.average(series[:999] ** 2, weights=decay ** np.arange(999)[::-1])
    return var_path(series, 0, 1 - decay, decay, initial)

def garch11(series):
    f = arch_model(series[:1000] * 100, mean="Zero").fit(disp="off")
    return var_path(series, *(f.params / [1e4, 1, 1]), f.conditional_volatility[-1] ** 2 / 1e4)

methods = {"HS": partial(historical, n=1000), "EWMA": partial(riskmetrics, decay=.94), "GARCH": garch11,
          "HS500": partial(historical, n=500), "EWMA90": partial(riskmetrics, decay=.9), "EWMA97": partial(riskmetrics, decay=.97)}
combined = pd.concat(obj.iloc[1000:].assign(model=name, cutoff=f(obj.ret.to_numpy()))
                  for _, obj in stacked.groupby("stock") for name, f in methods.items())
combined["breach"] = (combined.ret < -combined.cutoff).astype(int)


reshape = partial(combined[combined.stock == "MCD"].pivot, index="date", columns="model")
violations = reshape(values="breach")
VaR = reshape(values="cutoff")
overview = combined.groupby(["stock", "model"]).breach.agg(**{
    "Violations": "sum", "Rate": "mean", "Rate / expected rate": lambda h: h.mean() / .01})
violation_summary = overview.loc["MCD"]
jpm_violation_summary = overview.loc["JPM"]
print(overview)


def coverage_test(h):
    obj = stats.power_divergence([h.sum(), (1 - h).sum()], [.01 * h.size, .99 * h.size], lambda_="log-likelihood")
    return {"Observed rate": h.mean(), "Test statistic": obj.statistic, "p-value": obj.pvalue}

def independence_test(h):
    counts = pd.crosstab(h.to_numpy()[:-1], h.to_numpy()[1:])
    obj = stats.chi2_contingency(counts, correction=False, lambda_="log-likelihood")
    return {**{f"n{i}{j}": n for (i, j), n in counts.stack().items()}, "Test statistic": obj.statistic, "p-value": obj.pvalue}

coverage_results = {m: coverage_test(h) for m, h in violations.items()}
independence_results = {m: independence_test(h) for m, h in violations.items()}


forecast_risk = violation_summary.Rate.gt(.01).map({True: "too little", False: "too much"}).to_dict()
hs_500 = VaR["HS500"]
ewma_090 = VaR["EWMA90"]
ewma_097 = VaR["EWMA97"]
ewma_rates = {.9: violations.EWMA90.mean(), .97: violations.EWMA97.mean()}

# plot
figure, axes = plt.subplots(figsize=(10, 4))
axes.vlines(y.index, 0, y, color="skyblue", lw=.5)
for name in ["HS", "EWMA", "GARCH"]:
    axes.plot(-VaR[name], lw=1, label=name)
axes.set_title("MCD backtest")
axes.legend()
figure.savefig("backtest.png")

# Answer 10.ex2: When the ratio is above 1 the VaR is exceeded too frequently, i.e. the model underestimates risk.
# Answer 10.ex7: Coverage only depends on the totals, not on whether one violation follows another.
