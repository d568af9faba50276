import pandas as pd
import matplotlib.pyplot as plt
from arch import arch_model
from statsmodels.tsa.stattools import acf

file = pd.read_csv("Returns.csv", index_col=0, parse_dates=True)
y = file["JPM"]

def fit_garch(returns, dist):
    mod = arch_model(returns*100, mean="Zero", dist=dist)
    fit = mod.fit(disp="off")
    answer = {}
    answer["parameters"] = dict(fit.params)
    answer["parameters"]["omega"] = fit.params["omega"]/10000
    answer["sigma"] = fit.conditional_volatility/100
    answer["z"] = returns/answer["sigma"]
    answer["AIC"] = fit.aic
    answer["BIC"] = fit.bic
    return answer

garch_normal = fit_garch(y, "normal")
persistence = garch_normal["parameters"]["alpha[1]"] + garch_normal["parameters"]["beta[1]"]
garch_t = fit_garch(y, "t")
nu = garch_t["parameters"]["nu"]
comparison = {}
for c in ["AIC", "BIC"]:
    comparison[c] = {"Normal GARCH": garch_normal[c], "Student-t GARCH": garch_t[c]}
print(comparison)
z = garch_t["z"]

# Q1
apple1 = fit_garch(file["AAPL"], "normal")
apple2 = fit_garch(file["AAPL"], "t")
aapl_comparison = {}
for c in ["AIC", "BIC"]:
    aapl_comparison[c] = {"Normal GARCH": apple1[c], "Student-t GARCH": apple2[c]}
print(aapl_comparison)
aapl_preferred = "t"

# Q2
print(apple1["parameters"])
aapl_alpha = 0.0972
aapl_beta = 0.8942
aapl_persistence = aapl_alpha + aapl_beta
# Answer 6.ex2: When the volatility goes up it takes a long time to go back to normal.

# Q3
aapl_sigma = apple1["sigma"]
plt.plot(aapl_sigma)
plt.show()
aapl_turbulent = ("2008-09-20", "2008-11-30")

# Q4
acf_squared_returns = acf(y**2, nlags=20)[1:]
acf_squared_residuals = acf(z, nlags=20)[1:]**2
print(acf_squared_returns, acf_squared_residuals)
# Answer 6.ex4: The model took out all of the autocorrelation.

# Q5
other_ticker = "INTC"
intel = fit_garch(file[other_ticker], "normal")["parameters"]
other_persistence = intel["alpha[1]"] + intel["beta[1]"]
if other_persistence > persistence:
    more_persistent = other_ticker
else:
    more_persistent = "JPM"
