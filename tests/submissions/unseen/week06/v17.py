# %% Imports and configuration
"""Univariate volatility modelling: a reproducible analysis."""
from typing import Any, Literal, Mapping, TypedDict

import matplotlib.pyplot as plt
import pandas as pd
from arch import arch_model

SCALE: int = 100


class GarchOutput(TypedDict):
    result: Any
    parameters: pd.Series
    sigma: pd.Series
    z: pd.Series


# %% Helper functions
def estimate(returns: pd.Series, **spec: Any) -> Any:
    """Estimate a zero-mean volatility model on percentage returns."""
    return arch_model(SCALE * returns, mean="Zero", rescale=False, **spec).fit(disp="off")


def fit_garch(returns: pd.Series, dist: Literal["normal", "t"] = "normal") -> GarchOutput:
    """Fit a GARCH(1,1) and express the output in decimal units."""
    if dist not in {"normal", "t"}:
        raise ValueError(f"Unsupported distribution: {dist!r}")
    clean = pd.Series(returns).dropna()
    if clean.std() > 0.5:
        raise ValueError("Returns appear to be percentages; decimals are expected.")
    result = estimate(clean, vol="GARCH", dist=dist)
    parameters = result.params.copy()
    parameters.loc["omega"] /= SCALE**2
    return GarchOutput(result=result, parameters=parameters,
                       sigma=result.conditional_volatility / SCALE, z=result.std_resid)


def information_criteria(results: Mapping[str, Any]) -> pd.DataFrame:
    """Tabulate AIC and BIC, best model first."""
    rows = {name: {"AIC": res.aic, "BIC": res.bic} for name, res in results.items()}
    return pd.DataFrame.from_dict(rows, orient="index").sort_values("AIC")


# %% Step 1: JPM
Returns = pd.read_csv("Returns.csv", index_col="date", parse_dates=True)
y = Returns["JPM"]
garch_normal: GarchOutput = fit_garch(y)
garch_t: GarchOutput = fit_garch(y, "t")
persistence: float = float(garch_normal["parameters"].loc[["alpha[1]", "beta[1]"]].sum())
nu: float = float(garch_t["parameters"]["nu"])
z: pd.Series = garch_t["z"]
comparison = information_criteria({"Normal GARCH": garch_normal["result"], "Student-t GARCH": garch_t["result"]})

# %% Step 2: Alternative specifications
alternatives = {
    "ARCH(1)": estimate(y, vol="ARCH", p=1),
    "APARCH-t": estimate(y, vol="APARCH", p=1, q=1, dist="t"),
    "APARCH-skewt": estimate(y, vol="APARCH", p=1, q=1, dist="skewt"),
}
advanced_comparison = information_criteria(alternatives)
aparch_comparison = information_criteria({"GARCH": garch_t["result"], "APARCH-t": alternatives["APARCH-t"]})
aparch_preferred: str = aparch_comparison.index[0]
# Answer 6.ex6: APARCH is designed to capture asymmetric responses to good and bad news.

# %% Step 3: AAPL
apple = {dist: fit_garch(Returns["AAPL"], dist) for dist in ("normal", "t")}
aapl_comparison = information_criteria({"Normal GARCH": apple["normal"]["result"], "Student-t GARCH": apple["t"]["result"]})
aapl_preferred = "t"
aapl_alpha, aapl_beta = (float(apple["t"]["parameters"][key]) for key in ("alpha[1]", "beta[1]"))
aapl_persistence = aapl_alpha + aapl_beta
# Answer 6.ex2: Volatility shocks decay gradually, so turbulence today signals turbulence for weeks.

# %% Step 4: Visualisation
aapl_sigma = apple["t"]["result"].conditional_volatility
aapl_turbulent = (pd.Timestamp("2000-09-29"), pd.Timestamp("2001-01-31"))
fig, ax = plt.subplots(figsize=(10, 4), layout="constrained")
ax.plot(aapl_sigma, color="#1f4e79")
ax.set(title="AAPL conditional volatility", ylabel="Volatility")
plt.show()
