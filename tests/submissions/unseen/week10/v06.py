# %% data
import numpy as np
import pandas as pd
import matplotlib.pyplot as plt
from scipy.stats import norm, chi2
from arch import arch_model

data = pd.read_csv("Returns.csv")
y = list(data["MCD"])
y = y[len(y) - 5000:]

# %% HS
list1 = []
i = 1000
while i < 5000:
    last = sorted(y[i - 1000:i])
    list1.append(0 - last[9])
    i = i + 1

# %% EWMA
def do_ewma(L):
    out = []
    v = 0.0001
    for i in range(1, 5000):
        v = L * v + (1 - L) * y[i - 1] * y[i - 1]
        if i >= 1000:
            out.append(norm.ppf(0.99) * v ** 0.5)
    return out

list2 = do_ewma(0.94)

# %% GARCH
fit = arch_model(np.array(y[0:1000]) * 100, mean="Zero", p=1, q=1).fit(disp="off")
print(fit.params)
list3 = []
v = fit.conditional_volatility[999] ** 2
for i in range(1000, 5000):
    v = fit.params["omega"] + fit.params["alpha[1]"] * (100 * y[i - 1]) ** 2 + fit.params["beta[1]"] * v
    list3.append(norm.ppf(0.99) * v ** 0.5 / 100)
VaR = {"HS": list1, "EWMA": list2, "GARCH": list3}

# %% graph
plt.plot(y[1000:], color="lightblue")
plt.plot([-x for x in list1], color="red")
plt.plot([-x for x in list2], color="green")
plt.plot([-x for x in list3], color="black")
plt.show()

# %% violations
def check(forecast):
    out = []
    for i in range(4000):
        if y[1000 + i] < -forecast[i]:
            out.append(1)
        else:
            out.append(0)
    return out

violations = {"HS": check(list1), "EWMA": check(list2), "GARCH": check(list3)}
violation_summary = {}
for name in violations:
    total = sum(violations[name])
    violation_summary[name] = {"Violations": total, "Rate": total / 4000, "Rate / expected rate": total / 40}
print(violation_summary)

# %% test
coverage_results = {}
for name, x in [("HS", 38), ("EWMA", 78), ("GARCH", 51)]:
    rate = x / 4000
    LR = 2 * (x * np.log(rate / 0.01) + (4000 - x) * np.log((1 - rate) / 0.99))
    coverage_results[name] = {"Observed rate": rate, "Test statistic": LR, "p-value": 1 - chi2.cdf(LR, 1)}
print(coverage_results)

# %% exercise 2
forecast_risk = {"HS": "too little", "EWMA": "too much", "GARCH": "too much"}
# Answer 10.ex2: EWMA and GARCH have a ratio over 1 so there is too much risk. HS is under 1.

# %% exercise 5
ewma_090 = do_ewma(0.9)
ewma_097 = do_ewma(0.97)
ewma_rates = {0.90: sum(check(ewma_090)) / 4000, 0.97: sum(check(ewma_097)) / 4000}
print(ewma_rates)
# Answer 10.ex5: Both are about double 1%. The low lambda forgets big days quickly.
