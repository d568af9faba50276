# GARCH assignment, week 6
import csv
import math
from pathlib import Path

import matplotlib
matplotlib.use("Agg")
import matplotlib.pyplot as plt
import numpy as np
from arch.univariate import APARCH, ARCH, GARCH, Normal, SkewStudent, StudentsT, ZeroMean

FOLDER = Path(__file__).resolve().parent
distributions = {"normal": Normal, "t": StudentsT, "skewt": SkewStudent}

with open(FOLDER / "Returns.csv", newline="") as csvfile:
    lines = list(csv.DictReader(csvfile))
dates = np.array([r["date"][:10] for r in lines], dtype="datetime64[D]")
returns = {k: np.array([float(r[k]) for r in lines]) for k in lines[0] if k != "date"}


class Model:
    def __init__(self, series, vol_model, dist="normal", scale=100.0):
        self.output = ZeroMean(np.asarray(series) * scale, volatility=vol_model,
                            distribution=distributions[dist](), rescale=False).fit(disp="off")
        self.coefs = {k: float(v) for k, v in self.output.params.items()}

    @property
    def info(self):
        k, n, loglik = len(self.coefs), self.output.nobs, self.output.loglikelihood
        return {"aic": 2 * k - 2 * loglik, "bic": k * math.log(n) - 2 * loglik}


def fit_garch(series, dist_name):
    fitted = Model(series, GARCH(1, 0, 1), dist_name)
    vol = fitted.output.conditional_volatility / 100
    return {"parameters": {**fitted.coefs, "omega": fitted.coefs["omega"] / 10_000},
            "sigma": vol, "z": np.asarray(series) / vol, "ic": fitted.info}


def my_acf(series, lags=20):
    d = series - series.mean()
    return [float(d[k:] @ d[:-k] / (d @ d)) for k in range(1, lags + 1)]


def alpha_plus_beta(m):
    return m["parameters"]["alpha[1]"] + m["parameters"]["beta[1]"]


if __name__ == "__main__":
    garch_normal = fit_garch(returns["JPM"], "normal")
    garch_t = fit_garch(returns["JPM"], "t")
    persistence = round(alpha_plus_beta(garch_normal), 4)
    nu = garch_t["parameters"]["nu"]
    comparison = {"normal_garch": garch_normal["ic"], "student_t_garch": garch_t["ic"]}
    z = garch_t["z"].tolist()
    advanced_comparison = {
        "arch(1)": Model(returns["JPM"], ARCH(1)).info,
        "aparch t": Model(returns["JPM"], APARCH(1, 1, 1), "t").info,
        "aparch skew-t": Model(returns["JPM"], APARCH(1, 1, 1), "skewt").info,
    }

    # Apple
    apple = {}
    apple["normal"] = fit_garch(returns["AAPL"], "normal")
    apple["t"] = fit_garch(returns["AAPL"], "t")
    aapl_comparison = {"normal_garch": apple["normal"]["ic"], "student_t_garch": apple["t"]["ic"]}
    aapl_preferred = "t"
    aapl_alpha = apple["normal"]["parameters"]["alpha[1]"]
    aapl_beta = apple["normal"]["parameters"]["beta[1]"]
    aapl_persistence = alpha_plus_beta(apple["normal"])
    # Answer 6.ex2: less than 1% of a shock goes away each day, so turbulence lasts for months.

    aapl_sigma = apple["normal"]["sigma"]
    fig = plt.figure(figsize=(10, 4))
    fig.add_subplot().plot(dates, 100 * aapl_sigma, lw=0.5)
    fig.gca().set_ylabel("Volatility (%)")
    fig.savefig("apple.png")
    plt.close(fig)
    aapl_turbulent = ("2000-09-29", "2001-01-31")

    acf_squared_returns = my_acf(returns["AAPL"] ** 2)
    acf_squared_residuals = my_acf(apple["normal"]["z"] ** 2)
    # Answer 6.ex4: the size of the residuals is no longer serially dependent.

    # a second stock
    other_ticker = "GE"
    other_persistence = alpha_plus_beta(fit_garch(returns[other_ticker], "normal"))
    more_persistent = "GE"

    aparch_comparison = {"GARCH": apple["normal"]["ic"],
                         "APARCH-t": Model(returns["AAPL"], APARCH(1, 1, 1), "t").info}
    aparch_preferred = "APARCH-t"
    # Answer 6.ex6: APARCH adds leverage (gamma) and a free power (delta).

    decimal_parameters = Model(returns["JPM"], GARCH(), scale=1.0).coefs
    omega_factor = 1e4
    loglik_shift = len(lines) * math.log(100)
    # Answer 6.ex7: in decimals omega is far smaller than beta so the optimiser stops too soon.
    # Omega is the only parameter with units, and every density is multiplied by 100.
    print("JPM:", comparison)
    print("Extensions:", advanced_comparison)
    print("Apple:", aparch_comparison)
