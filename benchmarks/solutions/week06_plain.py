# %% setup
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from arch import arch_model
from statsmodels.tsa.stattools import acf

Returns = pd.read_csv("Returns.csv", index_col="date", parse_dates=True)


def criteria(results):
    return pd.DataFrame({name: {"AIC": result.aic, "BIC": result.bic} for name, result in results.items()}).T


# %% 6.4
def fit_garch(returns, dist):
    result = arch_model(returns * 100, mean="Zero", p=1, q=1, dist=dist, rescale=False).fit(disp="off")
    estimates = result.params.copy()
    estimates["omega"] = estimates["omega"] / 100**2
    sigma = result.conditional_volatility / 100
    return {"parameters": estimates, "sigma": sigma, "z": returns / sigma, "result": result}


# %% 6.5
bank = Returns["JPM"].dropna()
garch_normal = fit_garch(bank, "normal")
persistence = garch_normal["parameters"]["alpha[1]"] + garch_normal["parameters"]["beta[1]"]

# %% 6.6
garch_t = fit_garch(bank, "t")
nu = garch_t["parameters"]["nu"]
comparison = criteria({"Normal GARCH": garch_normal["result"], "Student-t GARCH": garch_t["result"]})

# %% 6.7 leaf
z = bank / garch_t["sigma"]

# %% 6.8 leaf
advanced_comparison = criteria(
    {
        "ARCH(1)": arch_model(100 * bank, mean="Zero", vol="ARCH", p=1).fit(disp="off"),
        "APARCH-t": arch_model(100 * bank, mean="Zero", vol="APARCH", o=1, dist="t").fit(disp="off"),
        "APARCH-skewt": arch_model(100 * bank, mean="Zero", vol="APARCH", o=1, dist="skewt").fit(disp="off"),
    }
)

# %% 6.ex1
apple = Returns["AAPL"].dropna()
apple_normal, apple_t = fit_garch(apple, "normal"), fit_garch(apple, "t")
aapl_comparison = criteria({"Normal GARCH": apple_normal["result"], "Student-t GARCH": apple_t["result"]})
aapl_preferred = "t" if apple_t["result"].bic < apple_normal["result"].bic else "normal"

# %% 6.ex2 leaf
aapl_alpha = apple_t["parameters"].iloc[1]
aapl_beta = apple_t["parameters"].iloc[2]
aapl_persistence = aapl_alpha + aapl_beta

# Answer 6.ex2: Nearly all of today's shock to the variance is still there tomorrow, so it fades slowly.

# %% 6.ex3 leaf
aapl_sigma = apple_t["result"].conditional_volatility / 100
wildest = apple_t["sigma"].groupby(apple.index.to_period("Q")).mean().idxmax()
aapl_turbulent = (str(wildest.start_time.date()), str(wildest.end_time.date()))

plt.plot(aapl_sigma)
plt.show()

# %% 6.ex4 leaf
acf_squared_returns = acf(bank**2, nlags=20)
acf_squared_residuals = acf(garch_t["z"] ** 2, nlags=20)[1:]

# Answer 6.ex4: Squared returns are correlated for weeks and squared residuals are not: the clustering has gone.

# %% 6.ex5 leaf
other_ticker = "XOM"
other_persistence = fit_garch(Returns["XOM"].dropna(), "normal")["parameters"].iloc[1:3].sum()
more_persistent = other_ticker if other_persistence > persistence else "JPM"

# %% 6.ex6 leaf
asymmetric = arch_model(100 * bank, mean="Zero", vol="APARCH", p=1, o=1, q=1, dist="t").fit(disp="off")
aparch_comparison = criteria({"GARCH": garch_t["result"], "APARCH-t": asymmetric})
aparch_preferred = aparch_comparison["AIC"].idxmin()

# Answer 6.ex6: APARCH lets a fall move volatility more than a rise of the same size.

# %% 6.ex7 leaf
unscaled = arch_model(bank, mean="Zero", rescale=False).fit(disp="off")
omega_factor = 100**2
loglik_shift = len(bank) * np.log(100)

decimal_parameters = unscaled.params

# Answer 6.ex7: On decimals the optimiser stops early. Only omega has units, and the likelihood moves by n ln 100.
