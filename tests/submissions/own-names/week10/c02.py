"""Backtesting homework (week 10)

I did this with plain arrays because I find the pandas indexing confusing.
Everything is a return threshold, i.e. a negative number; a hit is r < threshold.
"""
import csv
import math
import time

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from arch import arch_model
from statistics import NormalDist

Z = NormalDist().inv_cdf(0.01)
BURN = 1000


def column(ticker):
    with open("Returns.csv") as fh:
        return np.array([float(row[ticker]) for row in csv.DictReader(fh) if row[ticker]])[-5000:]


def hist_cut(r, w):
    past = sliding_window_view(r[:-1], w)      # row i ends the day before r[i + w]
    return np.sort(past, axis=1)[-4000:, w // 100 - 1]


def filter_var(r, c, a, b, first):
    """element i is the variance for day i; one extra element at the end"""
    h = [first]
    for x in r:
        h.append(c + a * x * x + b * h[-1])
    return np.array(h)


def ewma_cut(r, decay):
    return Z * np.sqrt(filter_var(r, 0, 1 - decay, decay, np.mean(r[:30] ** 2))[BURN:-1])


def garch_cut(train, ahead):
    res = arch_model(train * 100, mean="Zero").fit(disp="off")
    c, a, b = res.params
    h = filter_var(np.r_[train[-1], ahead[:-1]] * 100, c, a, b, res.conditional_volatility[-1] ** 2)
    return Z * np.sqrt(h[1:]) / 100


def ll(zeros, ones, q):
    return (zeros * math.log(1 - q) if zeros else 0) + (ones * math.log(q) if ones else 0)


def chi1(x):
    return math.erfc(math.sqrt(x / 2))


def line(name, hit):
    n, k = hit.size, int(hit.sum())
    lr = 2 * (ll(n - k, k, k / n) - ll(n - k, k, 0.01))
    print(f"  {name:<14}{k:>4} hits  rate {k / n:.4f}  ratio {100 * k / n:.3f}  Kupiec {lr:7.3f}  p {chi1(lr):.4f}")


# ---- 1 ----
hits = {}
for tk in ("MCD", "JPM"):
    r = column(tk)
    print(tk, len(r), "returns")
    cuts = {"HS": hist_cut(r, 1000), "EWMA": ewma_cut(r, 0.94), "GARCH": garch_cut(r[:BURN], r[BURN:])}
    for name, cut in cuts.items():
        hits[tk, name] = r[BURN:] < cut
        line(name, hits[tk, name])
# JPM has more hits on all three, only just for HS, a lot more for GARCH.

# ---- 2 ----
# MCD: HS ratio is a shade under 1, so a shade too conservative. EWMA (1.95) and
# GARCH (1.28) are both over 1, meaning the losses beat the VaR too often and
# the forecast risk is too small. EWMA is by far the worse of the two.

# ---- 3 ----
# H0: hits happen with probability one in a hundred. H1: they happen with any other probability.

# ---- 4 ----
mcd = column("MCD")
print("shorter window")
line("HS 1000", hits["MCD", "HS"])
line("HS 500", mcd[BURN:] < hist_cut(mcd, 500))
# Four extra hits. With half the data the cut-off rests on five observations, so it
# is noisier, but old crashes also leave sooner and it tracks the current regime better.

# ---- 5 ----
print("decay factor")
for d in (0.90, 0.97):
    line(f"EWMA {d}", r[BURN:] < ewma_cut(r, d))
# Not much between them, both are about double the target and close to the 78 of the
# base case. Lower decay puts more weight on yesterday so it is quick but twitchy,
# higher decay is smooth but lags behind a change in volatility.

# ---- 6 ----
t0 = time.time()
pieces = [garch_cut(mcd[s - 1000:s], mcd[s:s + 20]) for s in range(BURN, 5000, 20)]
refit_cut = np.concatenate(pieces)
print(f"refitting: {len(pieces)} fits in {time.time() - t0:.1f} seconds")
line("GARCH fixed", hits["MCD", "GARCH"])
line("GARCH refit", mcd[BURN:] < refit_cut)
# Two hundred times the work and eight more hits, so refitting bought nothing here.
# Newer parameters do not cure the fact that returns have fatter tails than the normal.

# ---- 7 ----
print("independence, MCD")
for name in ("HS", "EWMA", "GARCH"):
    h = hits["MCD", name].astype(int)
    n00, n01, n10, n11 = np.bincount(2 * h[:-1] + h[1:], minlength=4)
    pooled = ll(n00 + n10, n01 + n11, (n01 + n11) / (h.size - 1))
    split = ll(n00, n01, n01 / (n00 + n01)) + ll(n10, n11, n11 / (n10 + n11))
    lr = 2 * (split - pooled)
    print(f"  {name:<6} {n00} {n01} {n10} {n11}  LR {lr:.3f}  p {chi1(lr):.4f}")
# No rejections at 5%, HS nearly. If you shuffle the hit sequence the Kupiec number
# does not move at all, so it can't say anything about bunching. Right total and
# wrong timing can therefore happen together.
