"""Backtesting, vectorised wherever the maths allows it."""
from time import perf_counter
import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view as swv
from scipy.signal import lfilter
from scipy.special import ndtri, xlogy, chdtrc
from matplotlib.figure import Figure
from arch.univariate import ZeroMean, GARCH, Normal

raw = np.genfromtxt("Returns.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")
y, jpm = (raw[k][np.isfinite(raw[k])][-5000:] for k in ("MCD", "JPM"))
P, W = 1e-2, 1000
KEYS = "HS", "EWMA", "GARCH"

def pad(x, n):
    return np.r_[np.full(n - len(x), np.nan), x]

def ar1(drive, decay, start):
    return lfilter([1.0], [1.0, -decay], drive, zi=[decay * start])[0]

def hs_var(x, q, w, notional=1):
    x = np.asarray(x, float)
    k = int(q * (w - 1))
    return pad(-notional * np.partition(swv(x[:-1], w), k, axis=1)[:, k], x.size)

def ewma_var(x, q, lam, w, notional=1):
    x = np.asarray(x, float)
    s2 = ar1((1 - lam) * x[30:-1] ** 2, lam, x[:30] @ x[:30] / 30)
    return pad(-notional * ndtri(q) * s2[w - 31:] ** .5, x.size)

def _block(x, lo, hi, stop):
    f = ZeroMean(1e2 * x[lo:hi], volatility=GARCH(1, 0, 1), distribution=Normal(), rescale=False).fit(disp="off")
    o, a, b = f.params
    return ar1(o + a * (1e2 * x[hi - 1:stop - 1]) ** 2, b, f.conditional_volatility[-1] ** 2) ** .5 / 1e2

def rolling_garch_var(x, q, w, step, notional=1):
    x = np.asarray(x, float)
    s = np.concatenate([_block(x, t - w, t, min(t + step, x.size)) for t in range(w, x.size, step)])
    return pad(-notional * ndtri(q) * s, x.size)

def garch_var(x, q, w, notional=1):
    return rolling_garch_var(x, q, w, len(x), notional)

find_violations = lambda x, v: np.asarray(x) + np.asarray(v) < 0

def _g(obs, exp):
    obs, exp = np.ravel(obs), np.ravel(exp)
    g = max(2 * (xlogy(obs, obs) - xlogy(obs, exp)).sum(), 0.0)
    return {"Test statistic": g, "p-value": chdtrc(1, g)}

def bernoulli_coverage_test(q, h):
    c = np.bincount(np.asarray(h, int), minlength=2)
    return {"Observed rate": c[1] / c.sum()} | _g(c, c.sum() * np.array([1 - q, q]))

def independence_test(h):
    h = np.asarray(h, int)
    c = np.bincount(2 * h[:-1] + h[1:], minlength=4).reshape(2, 2)
    return {f"n{i}{j}": v for (i, j), v in np.ndenumerate(c)} | _g(c, np.outer(c.sum(1), c.sum(0)) / c.sum())

def run(x):
    V = np.stack([hs_var(x, P, W), ewma_var(x, P, .94, W), garch_var(x, P, W)])
    H = find_violations(x[W:], V[:, W:])
    return V, H, pd.DataFrame([H.sum(1), H.mean(1), H.mean(1) / P], ["Violations", "Rate", "Rate / expected rate"], KEYS)

V, H, violation_summary = run(y)
*_, jpm_violation_summary = run(jpm)
print(violation_summary, jpm_violation_summary, sep="\n")
for k, h in zip(KEYS, H):
    print(k, bernoulli_coverage_test(P, h), independence_test(h))

fig = Figure(figsize=(11, 4))
ax = fig.subplots()
ax.legend(ax.plot(np.c_[y, -V.T], lw=.6), ("MCD",) + KEYS)
fig.savefig("paths.png")

hs_500 = hs_var(y, P, 500)
ewma_090, ewma_097 = (ewma_var(y, P, lam, W) for lam in (.9, .97))
ewma_rates = dict(zip((.9, .97), find_violations(y[W:], np.stack([ewma_090, ewma_097])[:, W:]).mean(1)))

garch_rolling_seconds = -perf_counter()
garch_rolling = rolling_garch_var(y, P, W, 20)
garch_rolling_seconds += perf_counter()
garch_rolling_violations = np.count_nonzero(find_violations(y[W:], garch_rolling[W:]))
print(ewma_rates, garch_rolling_violations, garch_rolling_seconds)

# Answer 10.ex4: With half the window a crash is forgotten after two years, and the 5th
# smallest return is a noisier estimate than the 10th smallest.

# Answer 10.ex5: 0.90 has a half-life under 7 days, 0.97 about 23. Fast decay reacts sooner but also relaxes too soon.

# Answer 10.ex6: 200 optimisations instead of one, and the normal tail still gives too many hits.

# Answer 10.ex7: Kupiec is invariant to permuting the days, so it has no power against bunching.
