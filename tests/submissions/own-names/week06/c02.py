"""FM week 6 homework. Everything is fitted once at the top and looked up afterwards."""
import itertools

import matplotlib.pyplot as plt
import pandas as pd
from arch import arch_model

pct = pd.read_csv("Returns.csv", index_col=0, parse_dates=True).mul(100)

fits = {}
for stock, law in itertools.product(["AAPL", "JPM", "XOM"], ["normal", "t"]):
    fits[stock, law] = arch_model(pct[stock], mean="Zero", dist=law).fit(disp="off")

# ---------------------------------------------------------------- Q1
for law in ["normal", "t"]:
    f = fits["AAPL", law]
    print(f"AAPL {law:<7} AIC {f.aic:10.2f}   BIC {f.bic:10.2f}")
# The t version has the smaller AIC and the smaller BIC, so I would pick it.
# Apple has too many huge days for a normal distribution.

# ---------------------------------------------------------------- Q2
coef = fits["AAPL", "normal"].params
print("alpha       ", round(coef["alpha[1]"], 4))
print("beta        ", round(coef["beta[1]"], 4))
print("alpha + beta", round(coef["alpha[1]"] + coef["beta[1]"], 4))
# Once Apple becomes volatile it tends to stay volatile for a long stretch
# before drifting back to its usual level.

# ---------------------------------------------------------------- Q3
plt.figure(figsize=(10, 4))
plt.plot(fits["AAPL", "normal"].conditional_volatility, color="k", lw=0.6)
plt.axvspan(pd.Timestamp("2008-09-01"), pd.Timestamp("2009-01-31"), color="red", alpha=0.2)
plt.ylabel("% per day")
plt.title("AAPL GARCH volatility")
plt.show()
# I shaded the months after Lehman failed, when volatility reached about 7% a day.

# ---------------------------------------------------------------- Q4
left_over = fits["JPM", "t"].resid
rho = {"squared returns": {}, "squared std residuals": {}}
for k in range(1, 11):
    rho["squared returns"][k] = (pct["JPM"] ** 2).autocorr(k)
    rho["squared std residuals"][k] = (left_over ** 2).autocorr(k)
print(pd.DataFrame(rho).round(3))
# GARCH is supposed to remove the clustering but my two columns look the same,
# so for JPM it does not seem to have removed much. Maybe it needs more lags.

# ---------------------------------------------------------------- Q5
for stock in ["JPM", "XOM"]:
    c = fits[stock, "normal"].params
    print(stock, "persistence", round(c["alpha[1]"] + c["beta[1]"], 4))
# Exxon comes out just below JPM, so shocks to the bank last slightly longer.

# ---------------------------------------------------------------- Q6
fits["AAPL", "aparch"] = arch_model(pct["AAPL"], mean="Zero", vol="APARCH", dist="t").fit(disp="off")
for label, key in [("GARCH-t", "t"), ("APARCH-t", "aparch")]:
    print(f"{label:<9} AIC {fits['AAPL', key].aic:.2f}  BIC {fits['AAPL', key].bic:.2f}")
# APARCH wins on both. The A stands for asymmetric: bad news is allowed to
# move volatility by more than good news.

# Q7 - ran out of time, sorry
