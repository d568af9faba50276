# %% [markdown]
# # Risk backtest on a $1m position
# All P&L and VaR figures are in dollars.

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

NOTIONAL = 1_000_000
MULTIPLIER = NormalDist().inv_cdf(0.99)
market = pd.read_csv("Returns.csv", index_col=0, parse_dates=True)


@dataclass
class Outcome:
    label: str
    pnl: pd.Series
    limit: pd.Series

    @property
    def exceptions(self):
        return -self.pnl > self.limit

    def pof(self):
        x, n = int(self.exceptions.sum()), len(self.pnl)
        ll = lambda pr: x * math.log(pr) + (n - x) * math.log(1 - pr)
        return 2 * (ll(x / n) - ll(0.01))

    def __str__(self):
        e = self.exceptions
        return (f"{self.label:<22}{e.sum():>4} exceptions | {e.mean():.3%} | ratio {e.mean() / .01:.3f} | "
                f"avg VaR ${self.limit.mean():,.0f} | POF {self.pof():.2f} (p={chi2.sf(self.pof(), 1):.4f})")


class Desk:
    START = 1000

    def __init__(self, ticker):
        self.ticker = ticker
        self.ret = market[ticker].iloc[-5000:]

    def _wrap(self, name, limits):
        live = self.ret.iloc[self.START:]
        return Outcome(f"{self.ticker} {name}", live * NOTIONAL, pd.Series(limits, live.index) * NOTIONAL)

    def historical(self, lookback=1000):
        rank = lookback // 100
        return self._wrap(f"HS({lookback})", [-self.ret.iloc[d - lookback:d].nsmallest(rank).iloc[-1]
                                              for d in range(self.START, len(self.ret))])

    def ewma(self, decay=0.94):
        var, out = (self.ret.iloc[:30] ** 2).mean(), []
        for r in self.ret:
            out.append(MULTIPLIER * math.sqrt(var))
            var = decay * var + (1 - decay) * r * r
        return self._wrap(f"EWMA({decay})", out[self.START:])

    def garch(self, recalibrate=None):
        pct, out = 100 * self.ret.to_numpy(), []
        for d in range(self.START, len(pct)):
            if d == self.START or (recalibrate and (d - self.START) % recalibrate == 0):
                cal = ZeroMean(pct[:d], volatility=GARCH(1, 0, 1), distribution=Normal(), rescale=False).fit(disp="off")
                w, a, b = cal.params
                var = cal.conditional_volatility[-1] ** 2
            var = w + a * pct[d - 1] ** 2 + b * var
            out.append(MULTIPLIER * math.sqrt(var) / 100)
        return self._wrap("GARCH rolling" if recalibrate else "GARCH fixed", out)

    def standard_pack(self):
        return [self.historical(), self.ewma(), self.garch()]


# %%
burgers = Desk("MCD")
base = burgers.standard_pack()
print(*base, sep="\n")

fig, chart = plt.subplots(figsize=(11, 4))
chart.plot(base[0].pnl, c="silver", lw=.5, label="Daily P&L")
for o in base:
    chart.plot(-o.limit, lw=.9, label=o.label)
chart.set_ylabel("USD")
chart.legend()
plt.show()

# %% [markdown]
# ## Task 1

# %%
print(*Desk("JPM").standard_pack(), sep="\n")

# %% [markdown]
# JPM needs a much larger VaR and still has 85 EWMA and 69 GARCH exceptions, versus 78 and 51 for MCD.
#
# ## Task 2
# A desk using EWMA would be holding too little capital, with 1.95 exceptions for each one budgeted.
# GARCH also under-forecasts (1.275). HS at 0.95 is a touch conservative.
#
# ## Task 3
# Null: the model's exception probability matches its stated 1% level. Alternative: it does not match, in either direction.
#
# ## Task 4

# %%
print(base[0], burgers.historical(500), sep="\n")

# %% [markdown]
# Average VaR drops by around $900 and we pick up four exceptions. Stress periods roll out of the
# lookback sooner, which frees up limit but leaves the desk more exposed to the next shock.
#
# ## Task 5

# %%
for decay in (0.90, 0.97):
    print(burgers.ewma(decay))

# %% [markdown]
# Faster decay gives limits that whip around from day to day and more exceptions (87). Slower decay
# gives steadier limits and fewer exceptions (73), at the price of a delayed response to real stress.
#
# ## Task 6

# %%
clock = default_timer()
recalibrated = burgers.garch(recalibrate=20)
print(f"run time {default_timer() - clock:.1f}s")
print(base[2], recalibrated, sep="\n")

# %% [markdown]
# Monthly recalibration on the rolling window costs only seconds, but the exception count does not
# improve. Stale parameters were evidently not the main weakness of the model.
#
# ## Task 7

# %%
from collections import Counter

for o in base:
    flags = o.exceptions.astype(int).tolist()
    moves = Counter(zip(flags, flags[1:]))
    pooled = (moves[0, 1] + moves[1, 1]) / sum(moves.values())
    stat = 0.0
    for (prev, cur), k in moves.items():
        stat += 2 * k * math.log(k / (moves[prev, 0] + moves[prev, 1]) / (pooled if cur else 1 - pooled))
    print(f"{o.label}: {dict(sorted(moves.items()))} Christoffersen {stat:.3f}, p={chi2.sf(stat, 1):.3f}")

# %% [markdown]
# All three pass at 5%, HS only just. HS has the best count and the worst timing: surplus exceptions
# in stressed markets are offset by long quiet spells, so the annual average looks healthy.
