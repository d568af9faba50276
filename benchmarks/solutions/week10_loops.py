# %% 10.2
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

# %% 10.4
hs = np.full(days, np.nan)
for day in range(warm_up, days):
    past = r[day - warm_up : day]
    hs[day] = -np.quantile(past, p, method="lower")
VaR["HS"] = hs

# %% 10.5
decay = 0.94
ewma = np.full(days, np.nan)
level = np.mean(r[:30] ** 2)
for day in range(31, days):
    level = decay * level + (1 - decay) * r[day - 1] ** 2
    if day >= warm_up:
        ewma[day] = normal_loss * np.sqrt(level)
VaR["EWMA"] = ewma

# %% 10.6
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

# %% 10.7 leaf
fig, ax = plt.subplots(figsize=(10, 4))
ax.plot(y, color="0.7", linewidth=0.4, label="MCD")
for name in ["HS", "EWMA", "GARCH"]:
    ax.plot(-VaR[name], label=name)
ax.legend()
plt.show()

# %% 10.8
violations = pd.DataFrame(index=y.index[warm_up:])
for name in ["HS", "EWMA", "GARCH"]:
    violations[name] = (y.iloc[warm_up:] < -VaR[name].iloc[warm_up:]).astype(int)
violation_summary = pd.DataFrame({"Violations": violations.sum(), "Rate": violations.mean()})
violation_summary["Rate / expected rate"] = violation_summary["Rate"] / p

fig, ax = plt.subplots(figsize=(10, 2))
for row, name in enumerate(violations):
    broken = violations.index[violations[name] == 1]
    ax.scatter(broken, [row] * len(broken), marker="|")
fig.tight_layout()
plt.show()


# %% 10.9 leaf
def bernoulli_coverage_test(probability, violation_series):
    n, k = len(violation_series), int(np.sum(violation_series))
    gain = stats.binom.logpmf(k, n, k / n) - stats.binom.logpmf(k, n, probability)
    return {"Observed rate": k / n, "Test statistic": 2 * gain, "p-value": stats.chi2.sf(2 * gain, 1)}


coverage_results = pd.DataFrame({name: bernoulli_coverage_test(p, violations[name]) for name in violations}).T

# %% 10.ex1 leaf
bank = table["JPM"].dropna().tail(days).to_numpy()
bank_fit = arch_model(100 * bank[:warm_up], mean="Zero", rescale=False).fit(disp="off")
w, a, b = bank_fit.params
smooth = np.mean(bank[:30] ** 2)
for day in range(31, warm_up):
    smooth = decay * smooth + (1 - decay) * bank[day - 1] ** 2
level = bank_fit.conditional_volatility[-1] ** 2
counts = {"HS": 0, "EWMA": 0, "GARCH": 0}
for day in range(warm_up, days):
    smooth = decay * smooth + (1 - decay) * bank[day - 1] ** 2
    level = w + a * (100 * bank[day - 1]) ** 2 + b * level
    counts["HS"] += bank[day] < np.quantile(bank[day - warm_up : day], p, method="lower")
    counts["EWMA"] += bank[day] < -normal_loss * np.sqrt(smooth)
    counts["GARCH"] += bank[day] < -normal_loss * np.sqrt(level) / 100
jpm_violation_summary = {
    name: {"Violations": k, "Rate": k / (days - warm_up), "Rate / expected rate": k / (days - warm_up) / p}
    for name, k in counts.items()
}

# %% 10.ex2 leaf
ratios = violation_summary["Rate / expected rate"]
forecast_risk = {name: "too little" if ratios[name] > 1 else "too much" for name in ratios.index}

# Answer 10.ex2: A ratio over one means VaR was beaten too often, so that method expected too little risk.

# Answer 10.ex3: The null says a violation has probability 1%. The alternative says it has any other.

# %% 10.ex4 leaf
hs_500 = np.full(days, np.nan)
for day in range(500, days):
    hs_500[day] = -np.quantile(r[day - 500 : day], p, method="lower")

# Answer 10.ex4: It adapts sooner, but only five returns lie in the tail, so it is noisier.

# %% 10.ex5 leaf
paths, ewma_rates = {}, {}
for weight in (0.90, 0.97):
    variance = np.full(days, np.nan)
    variance[30] = np.mean(r[:30] ** 2)
    for day in range(31, days):
        variance[day] = weight * variance[day - 1] + (1 - weight) * r[day - 1] ** 2
    paths[weight] = normal_loss * np.sqrt(variance)
    ewma_rates[weight] = np.mean(r[warm_up:] < -paths[weight][warm_up:])
ewma_090, ewma_097 = paths.values()

# Answer 10.ex5: The smaller lambda reacts at once and forgets at once, and it is violated more often.

# %% 10.ex6 leaf
began = time.perf_counter()
garch_rolling = np.full(days, np.nan)
for day in range(warm_up, days):
    if (day - warm_up) % 20 == 0:
        refit = arch_model(100 * r[day - warm_up : day], mean="Zero", rescale=False).fit(disp="off")
        w, a, b = refit.params
        level = refit.conditional_volatility[-1] ** 2
    level = w + a * (100 * r[day - 1]) ** 2 + b * level
    garch_rolling[day] = normal_loss * np.sqrt(level) / 100
garch_rolling_seconds = time.perf_counter() - began
garch_rolling_violations = int(np.sum(r < -garch_rolling))

# Answer 10.ex6: Two hundred fits take seconds where one took milliseconds, and the count hardly improves.

# %% 10.ex7 leaf
independence_results = {}
for name in violations:
    flags = violations[name].tolist()
    n = np.zeros((2, 2))
    for day in range(1, len(flags)):
        n[flags[day - 1], flags[day]] += 1
    common = n[:, 1].sum() / n.sum()
    statistic = 0
    for row in n:
        statistic += 2 * stats.binom.logpmf(row[1], row.sum(), row[1] / row.sum())
        statistic -= 2 * stats.binom.logpmf(row[1], row.sum(), common)
    independence_results[name] = {"n00": n[0, 0], "n01": n[0, 1], "n10": n[1, 0], "n11": n[1, 1]}
    independence_results[name] |= {"Test statistic": statistic, "p-value": stats.chi2.sf(statistic, 1)}

# Answer 10.ex7: The count ignores the order. Calm years with none can offset one crisis with many.
