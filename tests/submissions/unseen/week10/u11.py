# %%
import numpy as np
import pandas as pd
import matplotlib.pyplot as plt
from scipy.stats import norm, chi2, binom
from arch import arch_model

allret = pd.read_csv("Returns.csv", index_col="date", parse_dates=True)
nobs = 5000
ntrain = 1000
y = allret["MCD"].dropna().head(nobs)

# %% HS
VaR = pd.DataFrame({"return": y})
VaR["HS"] = -y.rolling(ntrain, closed="left").quantile(0.01, interpolation="lower")

# %% EWMA
def ew(lam):
    s2 = (y * y).ewm(alpha=1 - lam, adjust=False).mean()
    return (norm.ppf(0.99) * np.sqrt(s2)).shift(1)

VaR["EWMA"] = ew(0.94)

# %% GARCH
mod = arch_model(y.iloc[:ntrain] * 100, mean="Zero").fit(disp="off")
par = mod.params.to_dict()
sig = list(mod.conditional_volatility)
for i in range(ntrain, nobs):
    sig.append(np.sqrt(par["omega"] + par["alpha[1]"] * (100 * y.iloc[i - 1]) ** 2 + par["beta[1]"] * sig[-1] ** 2))
VaR["GARCH"] = norm.ppf(0.99) * np.array(sig) / 100
VaR.iloc[:ntrain, 1:] = np.nan

# %% picture
(VaR * [1, -1, -1, -1]).plot(lw=0.6, color=["0.75", "C0", "C1", "C2"])
plt.tight_layout()
plt.show()

# %% violations
names = ["HS", "EWMA", "GARCH"]
violations = pd.concat({n: (y < -VaR[n]).iloc[ntrain:] for n in names}, axis=1)
rate = violations.mean()
violation_summary = pd.DataFrame({"Violations": violations.sum(), "Rate": rate, "Rate / expected rate": rate / 0.01})
print(violation_summary)

# %% test
K = violations.sum()
LR = 2 * (binom.logpmf(K, nobs - ntrain, rate) - binom.logpmf(K, nobs - ntrain, 0.01))
coverage_results = pd.DataFrame({"Observed rate": rate, "Test statistic": LR, "p-value": chi2.sf(LR, 1)})
print(coverage_results)

# %% exercise 5
ewma_090 = ew(0.9).iloc[ntrain:]
ewma_097 = ew(0.97).iloc[ntrain:]
ewma_rates = {0.9: (y.iloc[ntrain:] < -ewma_090).mean(), 0.97: (y.iloc[ntrain:] < -ewma_097).mean()}

# %% [markdown]
# Answer 10.ex5:
# Lower lambda means a twitchier forecast. It rises faster after a shock and is too low again soon afterwards.
