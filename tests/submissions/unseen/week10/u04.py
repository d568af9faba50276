# %% imports
from dataclasses import dataclass
from functools import cached_property
import numpy as np, pandas as pd, matplotlib.pyplot as plt
import scipy.stats as st
import arch

# %% one object per stock
@dataclass
class Backtest:
    r: pd.Series
    level: float = 0.01
    burn: int = 1000

    def hs(self, n):
        panes = np.lib.stride_tricks.sliding_window_view(self.r.values[:-1], n)
        return pd.Series(-np.percentile(panes, 100 * self.level, axis=1, method="lower"), self.r.index[n:])

    def ewma(self, lam):
        return -st.norm.ppf(self.level) * np.sqrt((self.r.shift() ** 2).ewm(alpha=1 - lam).mean())

    def garch(self):
        fit = arch.arch_model(100 * self.r.iloc[:self.burn], mean="Zero").fit(disp="off")
        w, a, b = fit.params
        path = [fit.forecast(horizon=1).variance.iloc[-1, 0]]
        for shock in 100 * self.r.iloc[self.burn:-1]:
            path.append(w + a * shock**2 + b * path[-1])
        return pd.Series(-st.norm.ppf(self.level) * np.sqrt(path) / 100, self.r.index[self.burn:])

    @cached_property
    def forecasts(self):
        return pd.DataFrame({"HS": self.hs(self.burn), "EWMA": self.ewma(0.94), "GARCH": self.garch()}).iloc[self.burn:]

    @property
    def hits(self):
        return self.forecasts.apply(lambda col: self.r.loc[col.index] < -col).astype(int)

    def report(self):
        h = self.hits
        return pd.DataFrame([h.sum(), h.mean(), h.mean() / self.level],
                            index=["Violations", "Rate", "Rate / Expected Rate"]).round(4)

# %% McDonald's
stocks = pd.read_csv("/Users/student/Documents/risk/Returns.csv", index_col="date", parse_dates=True)
y = stocks["MCD"].dropna()[-5000:]
mcd = Backtest(y)
VaR = mcd.forecasts
violations = mcd.hits
violation_summary = mcd.report()
print(violation_summary)

# %% one panel for each model, in percent
fig, axes = plt.subplots(3, 1, sharex=True, figsize=(9, 8))
for ax, name in zip(axes, VaR):
    ax.plot(100 * y.iloc[1000:], color="lightsteelblue", lw=0.5)
    ax.plot(-100 * VaR[name], color="crimson", lw=0.8)
    ax.set_ylabel(name + " (%)")
plt.show()

# %% Kupiec
def bernoulli_coverage_test(p0, hits):
    hits = np.asarray(hits, dtype=int)
    phat = hits.mean()
    lr = -2 * (st.bernoulli.logpmf(hits, p0).sum() - st.bernoulli.logpmf(hits, phat).sum())
    return pd.Series({"Observed rate": phat, "Test statistic": lr, "p-value": st.chi2.sf(lr, 1)})

print(violations.apply(lambda h: bernoulli_coverage_test(0.01, h)))

# %% exercises 1 and 4
jpm_violation_summary = Backtest(stocks["JPM"].dropna()[-5000:]).report()
hs_500 = mcd.hs(500).iloc[500:]

# %% [markdown]
# Answer 10.ex4: With 500 days one bad week can take over the whole tail, so the steps are taller and shorter-lived.
