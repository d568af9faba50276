# %% 10.2
import time

import numpy as np
import pandas as pd
from arch import arch_model
from scipy.special import xlogy
from scipy.stats import chi2, norm

Returns = pd.read_csv("Returns.csv", parse_dates=["date"]).set_index("date")
y = Returns["MCD"].dropna().iloc[-5000:]
z = norm.isf(0.01)
VaR = y.to_frame("return")

# %% 10.4
VaR["HS"] = -y.rolling(1000).quantile(0.01, interpolation="lower").shift(1)

# %% 10.5
VaR["EWMA"] = z * (y**2).ewm(alpha=1 - 0.94, adjust=False).mean().shift(1) ** 0.5

# %% 10.6
fitted = arch_model(y * 100, mean="Zero", dist="normal", rescale=False).fit(last_obs=1000, disp="off")
ahead = fitted.forecast(horizon=1, start=999, reindex=True).variance["h.1"].shift(1)
VaR["GARCH"] = z * np.sqrt(ahead) / 100

# %% 10.7 leaf
(100 * VaR * [1, -1, -1, -1]).iloc[1000:].plot(linewidth=0.6, ylabel="percent")

# %% 10.8
tested = VaR.iloc[1000:]
violations = tested[["HS", "EWMA", "GARCH"]].lt(-tested["return"], axis=0)
violation_summary = pd.DataFrame(
    {"violations": violations.sum(), "rate": violations.sum() / 4000, "rate/expected rate": violations.mean() / 0.01}
).round(4).T

# %% 10.9 leaf
k = violations.sum()
share = k / len(violations)
ratio = 2 * (xlogy(k, share / 0.01) + xlogy(4000 - k, (1 - share) / (1 - 0.01)))
coverage_results = pd.DataFrame({"Observed rate": share, "Test statistic": ratio, "p-value": 1 - chi2.cdf(ratio, df=1)})
coverage_results["Decision at 5%"] = np.where(coverage_results["p-value"] < 0.05, "Reject", "Do not reject")

# %% 10.ex1 leaf
j = Returns["JPM"].dropna().iloc[-5000:]
j_fit = arch_model(100 * j.iloc[:1000], mean="Zero", rescale=False).fit(disp="off")
j_var = pd.DataFrame(
    {
        "HS": -j.shift(1).rolling(1000).quantile(0.01, interpolation="lower"),
        "EWMA": z * np.sqrt(j.shift(1).pow(2).ewm(alpha=0.06).mean()),
        "GARCH": z * arch_model(100 * j, mean="Zero").fix(j_fit.params).conditional_volatility / 100,
    }
)
j_hits = j_var.add(j, axis=0).iloc[1000:] < 0
jpm_violation_summary = pd.DataFrame(
    {"Violations": j_hits.sum(), "Rate": j_hits.mean(), "Rate / expected rate": j_hits.mean() / 0.01}
)

# %% 10.ex2 leaf
forecast_risk = (violations.mean() > 0.01).map({True: "too little", False: "too much"})

# %% 10.ex4 leaf
hs_500 = -y.rolling(500, closed="left").quantile(0.01, interpolation="lower").iloc[1000:]

# %% 10.ex5 leaf
ewma_090 = z * y.pow(2).ewm(alpha=0.10, adjust=False).mean().pow(0.5).shift(1)
ewma_097 = z * y.pow(2).ewm(alpha=0.03, adjust=False).mean().pow(0.5).shift(1)
ewma_rates = {"0.90": (y < -ewma_090).iloc[1000:].mean(), "0.97": (y < -ewma_097).iloc[1000:].mean()}

# %% 10.ex6 leaf
clock = time.time()
blocks = []
for first in range(1000, 5000, 20):
    model = arch_model(100 * y.iloc[first - 1000 : first + 20], mean="Zero", rescale=False)
    variance = model.fit(last_obs=1000, disp="off").forecast(horizon=1, start=999, reindex=True).variance["h.1"]
    blocks.append(variance.shift(1).iloc[1000:])
garch_rolling = z * pd.concat(blocks) ** 0.5 / 100
garch_rolling_seconds = time.time() - clock
garch_rolling_violations = (y.iloc[1000:] < -garch_rolling).sum()

# %% 10.ex7 leaf
today, yesterday = violations.iloc[1:], violations.shift(1).iloc[1:].astype(bool)
n00, n01 = (~yesterday & ~today).sum(), (~yesterday & today).sum()
n10, n11 = (yesterday & ~today).sum(), (yesterday & today).sum()
after_quiet, after_hit, overall = n01 / (n00 + n01), n11 / (n10 + n11), violations.mean()
two = xlogy(n00, 1 - after_quiet) + xlogy(n01, after_quiet) + xlogy(n10, 1 - after_hit) + xlogy(n11, after_hit)
one = xlogy(n00 + n10, 1 - overall) + xlogy(n01 + n11, overall)
independence_results = pd.DataFrame({"n00": n00, "n01": n01, "n10": n10, "n11": n11, "Test statistic": 2 * (two - one)})
independence_results["p-value"] = chi2.sf(independence_results["Test statistic"], df=1)
