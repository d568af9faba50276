# Risk, assignment 10
# Position: 1,000,000 dollars in each stock. VaR and losses are in dollars.

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import scipy.stats as st
from arch.univariate import GARCH, Normal, ZeroMean

POSITION = 1_000_000
MULT = st.norm.ppf(0.99)

raw = pd.read_csv("Returns.csv")
raw["date"] = pd.to_datetime(raw["date"])
sample = raw.tail(5000).reset_index(drop=True)

ledger = []   # one row per stock, model and day


def post(stock, model, var_usd):
    rows = pd.DataFrame({"stock": stock, "model": model, "date": sample["date"],
                         "loss": -POSITION * sample[stock], "var": var_usd})
    ledger.append(rows[1000:])


def var_historical(stock, length):
    losses = -POSITION * sample[stock]
    rank = round(length * 0.01)
    return [losses[day - length:day].nlargest(rank).min() if day >= 1000 else np.nan
            for day in range(len(losses))]


def var_exponential(stock, weight):
    smoothed = (sample[stock] ** 2).ewm(alpha=1 - weight, adjust=False).mean()
    return POSITION * MULT * np.sqrt(smoothed)


def var_garch(stock):
    x = 100 * sample[stock].values
    fitted = ZeroMean(x[:1000], volatility=GARCH(1, 0, 1), distribution=Normal()).fit(disp="off")
    th = fitted.params
    sig2 = np.zeros(len(x))
    sig2[:1000] = fitted.conditional_volatility ** 2
    for day in range(1000, len(x)):
        sig2[day] = th["omega"] + th["alpha[1]"] * x[day - 1] ** 2 + th["beta[1]"] * sig2[day - 1]
    return POSITION * MULT * np.sqrt(sig2) / 100


for stock in ["MCD", "JPM"]:
    post(stock, "hs_1000", var_historical(stock, 1000))
    post(stock, "ewma_94", var_exponential(stock, 0.94))
    post(stock, "garch", var_garch(stock))
post("MCD", "hs_500", var_historical("MCD", 500))
post("MCD", "ewma_90", var_exponential("MCD", 0.90))
post("MCD", "ewma_97", var_exponential("MCD", 0.97))

long = pd.concat(ledger, ignore_index=True)
long["breach"] = long["loss"] > long["var"]

report = long.groupby(["stock", "model"]).agg(days=("breach", "size"), breaches=("breach", "sum"),
                                              avg_var=("var", "mean"))
report["rate"] = report["breaches"] / report["days"]
report["ratio"] = report["rate"] * 100
report["kupiec"] = -2 * (st.binom.logpmf(report["breaches"], report["days"], 0.01)
                         - st.binom.logpmf(report["breaches"], report["days"], report["rate"]))
report["p"] = 1 - st.chi2.cdf(report["kupiec"], 1)
print(report.round(4).to_string())

main = long.query("stock == 'MCD' and model in ['hs_1000', 'ewma_94', 'garch']")
for model, part in main.groupby("model"):
    plt.plot(part["date"], -part["var"], label=model, lw=0.8)
plt.plot(part["date"], -part["loss"], color="lightgray", zorder=0, label="P&L")
plt.title("MCD: daily P&L and minus VaR, dollars")
plt.legend()
plt.show()

# transitions for the historical model
flags = main.loc[main["model"] == "hs_1000", "breach"].astype(int).astype(str)
pairs = (flags.shift() + flags).dropna().value_counts()
print(pairs.to_dict())
a, b, c, d = (pairs.get(key, 0) for key in ["00", "01", "10", "11"])
common = 0.01
restricted = (a + c) * np.log(1 - common) + (b + d) * np.log(common)
free = a * np.log(a / (a + b)) + b * np.log(b / (a + b)) + c * np.log(c / (c + d)) + d * np.log(d / (c + d))
lr_ind = 2 * (free - restricted)
print(f"independence: LR = {lr_ind:.3f}, p = {1 - st.chi2.cdf(lr_ind, 1):.4f}")

"""
ANSWERS

1. JPM needs a much larger VaR in dollars. Historical simulation is equally accurate for the two
   companies, and GARCH is breached more often for JPM (69 vs 51).

2. With a ratio of 0.95 the historical method holds marginally more capital than necessary.
   GARCH (1.275) and EWMA are above one, so they see less risk than there really is.

3. The null is that breaches occur with the 1% probability stated by the VaR. The alternative
   is that the true frequency is either above or below this.

4. hs_500 has 42 breaches instead of 38 and a slightly lower average VaR, because the large
   losses of 2008 and 2020 stay in the sample for only half the time.

5. The rate is lowest with 0.90 and highest with 0.97. Giving more weight to the newest
   return lets the VaR rise in time for big losses, but the capital requirement changes
   a lot from day to day, which a bank would not like.

6. Not attempted.

7. The p-value is just over 5%, so independence is not rejected, but only barely. The average
   can be correct because long periods without any breach compensate for short periods with many.
"""
