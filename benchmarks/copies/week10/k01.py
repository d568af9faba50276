# Week 10 - backtesting VaR (returns in percent)
from time import perf_counter
import numpy as np
import pandas as pd
import scipy.stats as st
import matplotlib.pyplot as plt
from arch import arch_model

data = pd.read_csv("Returns.csv", index_col=0, parse_dates=[0])
print(data.tail())
crit = st.norm.ppf(0.99)
test_days = data.index[-4000:]
returns = data.MCD.iloc[-5000:].values * 100
realised = returns[1000:]

# EWMA
variance = [returns[:30].var()]
for r in returns[1:]:
    variance.append(0.94 * variance[-1] + 0.06 * r * r)
ewma = crit * np.sqrt(variance)[1000:]

# GARCH
fitted = arch_model(returns[:1000], mean="Zero", p=1, q=1).fit(disp="off")
omega, alpha, beta = fitted.params.values
variance = [fitted.conditional_volatility[-1] ** 2]
for r in returns[999:-1]:
    variance.append(omega + alpha * r * r + beta * variance[-1])
garch = crit * np.sqrt(variance[1:])

# Historical simulation
hist = np.array([-np.sort(returns[d:d + 1000])[9] for d in range(4000)])

for series, title in zip([hist, ewma, garch], ["Historical", "EWMA", "GARCH"]):
    breaches = np.sum(realised < -series)
    print("McDonalds", title, "breaches:", breaches, "share:", breaches / 4000, "ratio:", breaches / 40)

plt.figure(figsize=(10, 5))
plt.plot(test_days, realised, ".", ms=2, c="grey")
for series, title in zip([hist, ewma, garch], ["Historical", "EWMA", "GARCH"]):
    plt.plot(test_days, -series, label=title)
plt.ylabel("return in percent")
plt.legend()
plt.show()

# Q2: GARCH has a ratio above 1, so its forecasts were too high (too much risk). The ratio
# for HS is slightly below 1, meaning too little.
# Q3: H0: true violation rate = expected rate. H1: they differ (two-sided).

# Q4
hist = np.array([-np.sort(returns[d:d + 500])[9] for d in range(4500)])
breaches = np.sum(returns[500:] < -hist)
print("500 day window:", breaches, breaches / 4500, breaches / 45)
# We now get 2.4%, over twice as many. Rare losses don't show up in only 500 days so the VaR is too small.

# Q5
for lam in [0.90, 0.97]:
    variance = [returns[:30].var()]
    for r in returns[1:]:
        variance.append(lam * variance[-1] + (1 - lam) * r * r)
    ewma = crit * np.sqrt(variance)[1000:]
    print("lambda", lam, np.sum(realised < -ewma), np.mean(realised < -ewma))
# 0.90 reacts to big moves at once and so is violated less, but it is jumpy, which is bad for capital planning.

# Q6
start = perf_counter()
rolling = []
for day in range(1000, 5000, 20):
    fitted = arch_model(returns[day - 1000:day], mean="Zero", p=1, q=1).fit(disp="off")
    omega, alpha, beta = fitted.params.values
    v = fitted.conditional_volatility[-1] ** 2
    for r in returns[day - 1:day + 19]:
        v = omega + alpha * r * r + beta * v
        rolling.append(crit * v ** 0.5)
rolling = np.array(rolling)
print("seconds:", perf_counter() - start)
print("rolling", np.sum(realised < -rolling))
print("estimated once", np.sum(realised < -garch))
# 59 violations instead of 51, in roughly 3 seconds. Quiet windows imply a smaller long run variance.

# Q1
returns = data.JPM.iloc[-5000:].values * 100
variance = [returns[:30].var()]
for r in returns[1:]:
    variance.append(0.94 * variance[-1] + 0.06 * r * r)
ewma = crit * np.sqrt(variance)[1000:]
fitted = arch_model(returns[:1000], mean="Zero", p=1, q=1).fit(disp="off")
omega, alpha, beta = fitted.params.values
variance = [fitted.conditional_volatility[-1] ** 2]
for r in returns[999:-1]:
    variance.append(omega + alpha * r * r + beta * variance[-1])
garch = crit * np.sqrt(variance[1:])
hist = np.array([-np.sort(returns[d:d + 1000])[9] for d in range(4000)])
for series, title in zip([hist, ewma, garch], ["Historical", "EWMA", "GARCH"]):
    breaches = np.sum(realised < -series)
    print("JP Morgan", title, "breaches:", breaches, "share:", breaches / 4000, "ratio:", breaches / 40)
# Very few HS violations this time, I think because the financial crisis pushed the VaR up.
