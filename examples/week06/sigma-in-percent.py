# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from arch import arch_model
from statsmodels.tsa.stattools import acf

Returns = pd.read_csv("Returns.csv", index_col="date", parse_dates=True)


def criteria(results):
    return pd.DataFrame({name: {"AIC": result.aic, "BIC": result.bic} for name, result in results.items()}).T

# %%
def fit_garch(returns, dist):
    result = arch_model(returns * 100, mean="Zero", p=1, q=1, dist=dist, rescale=False).fit(disp="off")
    estimates = result.params.copy()
    estimates["omega"] = estimates["omega"] / 100**2
    sigma = result.conditional_volatility
    return {"parameters": estimates, "sigma": sigma, "z": result.std_resid, "result": result}

# %%
bank = Returns["JPM"].dropna()
garch_normal = fit_garch(bank, "normal")
persistence = garch_normal["parameters"]["alpha[1]"] + garch_normal["parameters"]["beta[1]"]

# %%
garch_t = fit_garch(bank, "t")
nu = garch_t["parameters"]["nu"]
comparison = criteria({"Normal GARCH": garch_normal["result"], "Student-t GARCH": garch_t["result"]})
