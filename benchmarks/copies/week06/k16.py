import numpy as np
import pandas as pd
import statsmodels.api as sm
import matplotlib.pyplot as plt
from arch import arch_model

data = pd.read_csv("Returns.csv")
data.index = pd.to_datetime(data.pop("date"))


def fit_garch(series, dist="normal"):
    model = arch_model(series * 100, None, "Zero", dist=dist, rescale=False)
    result = model.fit(disp="off")
    coefs = result.params * 1
    coefs.iloc[0] *= 1e-4
    sigma = np.array(result.conditional_volatility) * 0.01
    resid = np.array(result.std_resid)
    return {"parameters": coefs, "sigma": sigma, "z": resid, "result": result}


# ---------- JP Morgan ----------
y = data["JPM"]
garch_normal = fit_garch(y)
garch_t = fit_garch(y, "studentst")
z = garch_t["z"]
nu = round(garch_t["parameters"]["nu"], 4)
persistence = round(garch_normal["parameters"].iloc[1:3].sum(), 4)
jpm_persistence = persistence
comparison = pd.DataFrame({"Normal GARCH": [garch_normal["result"].aic, garch_normal["result"].bic],
                           "Student t GARCH": [garch_t["result"].aic, garch_t["result"].bic]}, ["AIC", "BIC"])
print(comparison)

acf_squared_residuals = list(sm.tsa.acf(garch_normal["z"] ** 2, nlags=20))
acf_squared_returns = list(sm.tsa.acf(y * y, nlags=20))
print(np.round([acf_squared_returns, acf_squared_residuals], 2))

# ---------- Apple ----------
y = data["AAPL"]
garch_normal = fit_garch(y)
garch_t = fit_garch(y, "studentst")
z = garch_t["z"]
nu = round(garch_t["parameters"]["nu"], 4)
persistence = round(garch_normal["parameters"].iloc[1:3].sum(), 4)
comparison = pd.DataFrame({"Normal GARCH": [garch_normal["result"].aic, garch_normal["result"].bic],
                           "Student t GARCH": [garch_t["result"].aic, garch_t["result"].bic]}, ["AIC", "BIC"])
aapl_comparison = comparison
print(aapl_comparison)
aapl_preferred = "t"
aapl_persistence = persistence
aapl_alpha, aapl_beta = garch_normal["parameters"].iloc[1:3].round(4)

aapl_sigma = garch_normal["sigma"]
plt.plot(data.index, y.abs(), c="lightgrey", label="absolute return")
plt.plot(data.index, aapl_sigma, "b", label="sigma")
plt.legend()
plt.show()
aapl_turbulent = ["2020-03-02", "2020-04-15"]

# ---------- Other stocks ----------
for other_ticker in ["GE", "MSFT", "MCD"]:
    y = data[other_ticker]
    garch_normal = fit_garch(y)
    persistence = garch_normal["parameters"].iloc[1:3].sum()
    other_persistence = persistence
    print(other_ticker, "has", persistence, "and JPM has", jpm_persistence)
if jpm_persistence > other_persistence:
    more_persistent = "JPM"
else:
    more_persistent = other_ticker

# Answer 6.ex2: Nearly all of today's volatility shock is still there tomorrow.
# Answer 6.ex4: GARCH deals with the volatility clustering but the tails are still fat.
