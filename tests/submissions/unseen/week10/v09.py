# %% [markdown]
# Tidy approach: one long table of ticker x model x date, and every answer is a query on it.

# %%
import numpy as np
import pandas as pd
import matplotlib.pyplot as plt
from itertools import accumulate
from functools import partial
from scipy import stats
from arch import arch_model

long = (pd.read_csv("Returns.csv", usecols=["date", "MCD", "JPM"], parse_dates=["date"])
        .melt("date", var_name="ticker", value_name="ret").dropna().groupby("ticker").tail(5000))
y = long.query("ticker == 'MCD'").set_index("date")["ret"]

# %%
def filtered(r, w, a, b, h0):
    h = list(accumulate(r[999:-1], lambda h, x: w + a * x * x + b * h, initial=h0))[1:]
    return 2.326 * np.sqrt(h)

def m_hs(r, n):
    return [-np.quantile(r[t - n:t], .01, method="inverted_cdf") for t in range(1000, len(r))]

def m_ewma(r, lam):
    h0 = np.average(r[:999] ** 2, weights=lam ** np.arange(999)[::-1])
    return filtered(r, 0, 1 - lam, lam, h0)

def m_garch(r):
    f = arch_model(r[:1000] * 100, mean="Zero").fit(disp="off")
    return filtered(r, *(f.params / [1e4, 1, 1]), f.conditional_volatility[-1] ** 2 / 1e4)

MODELS = {"HS": partial(m_hs, n=1000), "EWMA": partial(m_ewma, lam=.94), "GARCH": m_garch,
          "HS500": partial(m_hs, n=500), "EWMA90": partial(m_ewma, lam=.9), "EWMA97": partial(m_ewma, lam=.97)}
panel = pd.concat(g.iloc[1000:].assign(model=name, limit=f(g.ret.to_numpy()))
                  for _, g in long.groupby("ticker") for name, f in MODELS.items())
panel["hit"] = (panel.ret < -panel.limit).astype(int)

# %%
wide = partial(panel[panel.ticker == "MCD"].pivot, index="date", columns="model")
VaR, violations = wide(values="limit"), wide(values="hit")
scores = panel.groupby(["ticker", "model"]).hit.agg(**{
    "Violations": "sum", "Rate": "mean", "Rate / expected rate": lambda h: h.mean() / .01})
violation_summary, jpm_violation_summary = scores.loc["MCD"], scores.loc["JPM"]
print(scores)

# %%
fig, ax = plt.subplots()
ax.vlines(y.index, 0, y, color="0.75", lw=.4)
for name in ("HS", "EWMA", "GARCH"):
    ax.plot(-VaR[name], lw=.7, label=name)
ax.legend()
fig.savefig("thresholds.pdf")

# %%
def kupiec(h):
    g = stats.power_divergence([h.sum(), (1 - h).sum()], [.01 * h.size, .99 * h.size], lambda_="log-likelihood")
    return {"Observed rate": h.mean(), "Test statistic": g.statistic, "p-value": g.pvalue}

def markov(h):
    tab = pd.crosstab(h.to_numpy()[:-1], h.to_numpy()[1:])
    g = stats.chi2_contingency(tab, correction=False, lambda_="log-likelihood")
    return {**{f"n{i}{j}": n for (i, j), n in tab.stack().items()}, "Test statistic": g.statistic, "p-value": g.pvalue}

coverage_results = {m: kupiec(h) for m, h in violations.items()}
independence_results = {m: markov(h) for m, h in violations.items()}

# %%
forecast_risk = violation_summary.Rate.gt(.01).map({True: "too little", False: "too much"}).to_dict()
hs_500, ewma_090, ewma_097 = VaR.HS500, VaR.EWMA90, VaR.EWMA97
ewma_rates = {.9: violations.EWMA90.mean(), .97: violations.EWMA97.mean()}

# %% [markdown]
# Answer 10.ex2: A ratio over one means losses beat the forecast too often, so risk was understated.
#
# Answer 10.ex7: The margins of the 2x2 table fix the coverage but say nothing of the association inside it.
