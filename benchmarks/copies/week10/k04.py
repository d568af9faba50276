# %% [markdown]
# # Week 10
# I assume a portfolio worth one million dollars.

# %%
from dataclasses import dataclass
from statistics import NormalDist
from timeit import default_timer
import math

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from arch.univariate import GARCH, Normal, ZeroMean
from scipy.stats import chi2

PORTFOLIO = 1_000_000
Z_SCORE = NormalDist().inv_cdf(0.99)
all_data = pd.read_csv("Returns.csv", index_col=0, parse_dates=True)


@dataclass
class Result:
    label: str
    pnl: pd.Series
    var_usd: pd.Series

    @property
    def breaches(self):
        return -self.pnl > self.var_usd

    def kupiec(self):
        x, n = int(self.breaches.sum()), len(self.pnl)
        ll = lambda pr: x * math.log(pr) + (n - x) * math.log(1 - pr)
        return 2 * (ll(x / n) - ll(0.01))

    def __str__(self):
        e = self.breaches
        return (f"{self.label:<22}{e.sum():>4} violations, {e.mean():.3%}, VR {e.mean() / .01:.3f} | "
                f"mean VaR ${self.var_usd.mean():,.0f} | LR {self.kupiec():.2f} (p={chi2.sf(self.kupiec(), 1):.4f})")


class Backtester:
    START = 1000

    def __init__(self, ticker):
        self.ticker = ticker
        self.ret = all_data[ticker].iloc[-5000:]

    def _package(self, name, limits):
        test = self.ret.iloc[self.START:]
        return Result(f"{self.ticker} {name}", test * PORTFOLIO, pd.Series(limits, test.index) * PORTFOLIO)

    def historical(self, lookback=1000):
        rank = lookback // 100
        return self._package(f"HS({lookback})", [-self.ret.iloc[d - lookback:d].nsmallest(rank).iloc[-1]
                                              for d in range(self.START, len(self.ret))])

    def ewma(self, decay=0.94):
        var, out = (self.ret.iloc[:30] ** 2).mean(), []
        for r in self.ret:
            out.append(Z_SCORE * math.sqrt(var))
            var = decay * var + (1 - decay) * r * r
        return self._package(f"EWMA({decay})", out[self.START:])

    def garch(self, every=None):
        scaled, out = 100 * self.ret.to_numpy(), []
        for d in range(self.START, len(scaled)):
            if d == self.START or (every and (d - self.START) % every == 0):
                fit = ZeroMean(scaled[:d], volatility=GARCH(1, 0, 1), distribution=Normal(), rescale=False).fit(disp="off")
                w, a, b = fit.params
                var = fit.conditional_volatility[-1] ** 2
            var = w + a * scaled[d - 1] ** 2 + b * var
            out.append(Z_SCORE * math.sqrt(var) / 100)
        return self._package("GARCH rolling" if every else "GARCH fixed", out)

    def run_three(self):
        return [self.historical(), self.ewma(), self.garch()]


# %%
mcd = Backtester("MCD")
mcd_results = mcd.run_three()
print(*mcd_results, sep="\n")

fig, ax = plt.subplots(figsize=(9, 5))
ax.plot(mcd_results[0].pnl, c="lightblue", lw=.5, label="Profit and loss")
for o in mcd_results:
    ax.plot(-o.var_usd, lw=.9, label=o.label)
ax.set_ylabel("Dollars")
ax.legend()
plt.show()

# %% [markdown]
# ## Question 1

# %%
print(*Backtester("JPM").run_three(), sep="\n")

# %% [markdown]
# Even with a much larger VaR, JPM has 85 EWMA and 69 GARCH violations (MCD: 78 and 51).
#
# ## Question 2
# A bank using EWMA would hold too little capital, with 1.95 violations for each one expected.
# GARCH also under-forecasts (1.275). HS at 0.95 is slightly conservative.
#
# ## Question 3
# Null: the model's exception probability matches its stated 1% level. Alternative: it does not match, in either direction.
#
# ## Question 4

# %%
print(mcd_results[0], mcd.historical(500), sep="\n")

# %% [markdown]
# Average VaR drops by around $900 and we pick up four exceptions. Stress periods roll out of the
# lookback sooner, which frees up limit but leaves the bank more exposed to the next shock.
#
# ## Question 5

# %%
for decay in (0.90, 0.97):
    print(mcd.ewma(decay))

# %% [markdown]
# Faster decay gives limits that whip around from day to day and more exceptions (87). Slower decay
# gives steadier limits and fewer exceptions (73), at the price of a delayed response to real stress.
#
# ## Question 6

# %%
t0 = default_timer()
refitted = mcd.garch(every=20)
print(f"took {default_timer() - t0:.1f}s")
print(mcd_results[2], refitted, sep="\n")

# %% [markdown]
# Monthly recalibration on the rolling window costs only seconds, but the exception count does not
# improve. Stale parameters were evidently not the main weakness of the model.
#
# ## Question 7

# %%
from collections import Counter

for o in mcd_results:
    seq = o.breaches.astype(int).tolist()
    transitions = Counter(zip(seq, seq[1:]))
    pooled = (transitions[0, 1] + transitions[1, 1]) / sum(transitions.values())
    stat = 0.0
    for (prev, cur), k in transitions.items():
        stat += 2 * k * math.log(k / (transitions[prev, 0] + transitions[prev, 1]) / (pooled if cur else 1 - pooled))
    print(f"{o.label}: {dict(sorted(transitions.items()))} Christoffersen {stat:.3f}, p={chi2.sf(stat, 1):.3f}")

# %% [markdown]
# All three pass at 5%, HS only just. HS has the best count and the worst timing: surplus exceptions
# in stressed markets are offset by long quiet spells, so the annual average looks healthy.
