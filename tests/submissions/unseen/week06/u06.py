# %% [markdown]
# # Seminar 6

# %%
import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from arch import arch_model
from statsmodels.tsa import stattools

panel = pd.read_csv("../Returns.csv", index_col="date", parse_dates=["date"])


def fit_garch(returns: pd.Series, dist: str = "normal") -> dict:
    estimate = arch_model(100 * returns, vol="GARCH", p=1, q=1, dist=dist).fit(disp="off")
    parameters = estimate.params.copy()
    parameters["omega"] /= 1e4
    return {
        "parameters": parameters,
        "sigma": estimate.conditional_volatility / 1e2,
        "z": estimate.std_resid,
        "scores": pd.Series({"AIC": estimate.aic, "BIC": estimate.bic}),
    }


def both(ticker: str):
    n, t = fit_garch(panel[ticker]), fit_garch(panel[ticker], dist="t")
    return n, t, pd.concat({"Normal GARCH": n["scores"], "Student-t GARCH": t["scores"]}, axis=1)


# %% JPM
garch_normal, garch_t, comparison = both("JPM")
persistence = garch_normal["parameters"].filter(like="[1]").sum()
nu = garch_t["parameters"]["nu"]
z = garch_t["z"]

# %% Apple
apple_normal, apple_t, aapl_comparison = both("AAPL")
aapl_preferred = "t"
aapl_alpha, aapl_beta = apple_t["parameters"].filter(like="[1]")
aapl_persistence = aapl_alpha + aapl_beta

# %% [markdown]
# Answer 6.ex2: Turbulence dies away gradually rather than overnight.

# %%
aapl_sigma = apple_t["sigma"]
fig, (top, bottom) = plt.subplots(2, sharex=True)
top.plot(panel["AAPL"], lw=0.4)
bottom.plot(aapl_sigma, lw=0.8)
fig.savefig("apple.pdf")
aapl_turbulent = ("2008-09-22", "2008-12-05")

# %%
acf_squared_returns = stattools.acf(np.square(panel["JPM"]), nlags=20)
acf_squared_residuals = stattools.acf(np.square(z), nlags=20)

# %% [markdown]
# Answer 6.ex4: Predictability of the variance.

# %%
other_ticker = "C"
other_persistence = fit_garch(panel[other_ticker])["parameters"].filter(like="[1]").sum()
more_persistent = "C"

# %%
unscaled = arch_model(panel["JPM"], mean="Zero", rescale=False).fit(disp="off")
decimal_parameters = unscaled.params
omega_factor = 100
loglik_shift = unscaled.nobs * np.log(100)

# %% [markdown]
# Answer 6.ex7: Omega grows in step with the returns, the other two have no units.
# The decimal fit stops after very few iterations.
