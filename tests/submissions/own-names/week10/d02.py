"""Backtesting homework
I came from MATLAB so this is all arrays, no pandas."""
import time
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.stats import norm, chi2
from arch import arch_model
import matplotlib.pyplot as plt

raw = np.genfromtxt("Returns.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")[-5000:]
days = raw["date"].astype("datetime64[D]")
mcd = raw["MCD"].astype(float)
jpm = raw["JPM"].astype(float)
Z = norm.ppf(0.99)
NAMES = ("HS", "EWMA", "GARCH")

# every model returns the last 4000 forecasts


def histsim(x, W):
    blocks = np.sort(sliding_window_view(x[:-1], W), axis=1)
    return -blocks[-4000:, W // 100 - 1]


def filt(x, c, a, b, h0):
    h = np.empty(x.size)
    h[0] = h0
    for k in range(1, x.size):
        h[k] = c + a * x[k - 1] ** 2 + b * h[k - 1]
    return h


def riskmetrics(x, L):
    return Z * np.sqrt(filt(x, 0, 1 - L, L, np.mean(x[:30] ** 2)))[1000:]


def mle(x):
    m = arch_model(100 * x, mean="Zero", rescale=False).fit(disp="off")
    c, a, b = m.params
    return c / 1e4, a, b, m.conditional_volatility[-1] ** 2 / 1e4


def garch11(x):
    return Z * np.sqrt(filt(x[999:], *mle(x[:1000])))[1:]


def kupiec(I):
    n, k = I.size, I.sum()
    q = k / n
    LR = 2 * (k * np.log(q / 0.01) + (n - k) * np.log((1 - q) / 0.99))
    return LR, chi2.sf(LR, 1)


def line(tag, I):
    print("%-14s hits %3d  rate %.5f  VR %.3f  LR %7.3f  p %.4f" % (tag, I.sum(), I.mean(), I.mean() / 0.01, *kupiec(I)))


V = np.vstack([histsim(mcd, 1000), riskmetrics(mcd, 0.94), garch11(mcd)])
H = mcd[1000:] < -V
for nm, I in zip(NAMES, H):
    line("MCD " + nm, I)

plt.plot(days[1000:], mcd[1000:], "k", lw=0.3)
plt.plot(days[1000:], -V.T)
plt.legend(("MCD",) + NAMES)
plt.show()

# ---- (1)
VJ = np.vstack([histsim(jpm, 1000), riskmetrics(jpm, 0.94), garch11(jpm)])
for nm, I in zip(NAMES, jpm[1000:] < -VJ):
    line("JPM " + nm, I)
# JPM has more hits under all three, but only HS survives the test there.

# ---- (2)
# VR > 1 means the VaR sits too close to zero. EWMA (1.95) and GARCH (1.28)
# therefore understate the risk of MCD. HS (0.95) overstates it by a hair.

# ---- (3)
# H0: hits occur with probability one percent. H1: they occur with any other probability.

# ---- (4)
line("HS W=500", mcd[1000:] < -histsim(mcd, 500))
# Four extra hits. Halving the window halves the number of tail points behind the
# estimate, so the quantile is jumpier, and old crashes get dropped earlier.

# ---- (5)
for L in (0.90, 0.97):
    line("EWMA L=%.2f" % L, mcd[1000:] < -riskmetrics(mcd, L))
# Effective memory is about 1/(1-L), i.e. 10 days versus 33 days. Short memory tracks
# regime changes fast but has large sampling error, and here that costs more hits.

# ---- (6)
t0 = time.time()
pieces = []
for s in range(1000, 5000, 20):
    theta = mle(mcd[s - 980:s + 20])
    pieces.append(filt(mcd[s - 1:s + 20], *theta)[1:])
Vroll = Z * np.sqrt(np.concatenate(pieces))
print("elapsed %.1f s" % (time.time() - t0))
line("GARCH refit", mcd[1000:] < -Vroll)
line("GARCH fixed", H[2])
# One fit per block of 20, so 200 optimisations instead of one and a few seconds of CPU.
# The extra work does not buy coverage closer to 1% than the fixed model had.

# ---- (7)
for nm, I in zip(NAMES, H.astype(int)):
    N = np.zeros((2, 2))
    np.add.at(N, (I[:-1], I[1:]), 1)
    P = N / N.sum(1, keepdims=True)
    P0 = N.sum(0) / N.sum()
    LR = 2 * np.sum(N * np.log(P / P0))
    print(nm, N.ravel().astype(int), "LR_ind %.4f p %.4f" % (LR, chi2.sf(LR, 1)))
# Nothing rejected at 5%, HS nearly. Kupiec is a statement about the marginal probability
# whereas clustering is about the conditional one, so one can hold without the other.
