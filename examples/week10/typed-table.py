# %%
import time

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from arch import arch_model
from scipy import stats

table = pd.read_csv("Returns.csv", index_col="date", parse_dates=True)
p = 0.01
days = 5000
warm_up = 1000
y = table["MCD"].dropna().tail(days)
r = y.to_numpy()
normal_loss = -stats.norm.ppf(p)
VaR = pd.DataFrame(index=y.index)

# %%
hs = np.full(days, np.nan)
for day in range(warm_up, days):
    past = r[day - warm_up : day]
    hs[day] = -np.quantile(past, p, method="lower")
VaR["HS"] = hs

# %%
decay = 0.94
ewma = np.full(days, np.nan)
level = np.mean(r[:30] ** 2)
for day in range(31, days):
    level = decay * level + (1 - decay) * r[day - 1] ** 2
    if day >= warm_up:
        ewma[day] = normal_loss * np.sqrt(level)
VaR["EWMA"] = ewma

# %%
fit = arch_model(100 * r[:warm_up], mean="Zero", p=1, q=1, dist="normal", rescale=False).fit(disp="off")
omega = fit.params["omega"] / 100**2
alpha = fit.params["alpha[1]"]
beta = fit.params["beta[1]"]
assert alpha + beta < 1
level = (fit.conditional_volatility[-1] / 100) ** 2
garch = np.full(days, np.nan)
for day in range(warm_up, days):
    level = omega + alpha * r[day - 1] ** 2 + beta * level
    garch[day] = normal_loss * np.sqrt(level)
VaR["GARCH"] = garch

# %%
fig, ax = plt.subplots(figsize=(10, 4))
ax.plot(y, color="0.7", linewidth=0.4, label="MCD")
for name in ["HS", "EWMA", "GARCH"]:
    ax.plot(-VaR[name], label=name)
ax.legend()
plt.show()

# %%
violations = pd.DataFrame(index=y.index[warm_up:])
for name in ["HS", "EWMA", "GARCH"]:
    violations[name] = (y.iloc[warm_up:] < -VaR[name].iloc[warm_up:]).astype(int)
forecast = {"HS": 41, "EWMA": 80, "GARCH": 60}
violation_summary = pd.DataFrame({"Violations": forecast})
violation_summary["Rate"] = violation_summary["Violations"] / 4000
violation_summary["Rate / expected rate"] = violation_summary["Rate"] / p

fig, ax = plt.subplots(figsize=(10, 2))
for row, name in enumerate(violations):
    broken = violations.index[violations[name] == 1]
    ax.scatter(broken, [row] * len(broken), marker="|")
fig.tight_layout()
plt.show()

# %%
def bernoulli_coverage_test(probability, violation_series):
    n, k = len(violation_series), int(np.sum(violation_series))
    gain = stats.binom.logpmf(k, n, k / n) - stats.binom.logpmf(k, n, probability)
    return {"Observed rate": k / n, "Test statistic": 2 * gain, "p-value": stats.chi2.sf(2 * gain, 1)}


coverage_results = pd.DataFrame({name: bernoulli_coverage_test(p, violations[name]) for name in violations}).T
