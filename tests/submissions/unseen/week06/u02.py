"""Week 6 coursework. Run from the terminal."""
import csv
import math
from pathlib import Path

import matplotlib
matplotlib.use("Agg")
import matplotlib.pyplot as plt
import numpy as np
from arch.univariate import APARCH, ARCH, GARCH, Normal, SkewStudent, StudentsT, ZeroMean

HERE = Path(__file__).resolve().parent
DISTS = {"normal": Normal, "t": StudentsT, "skewt": SkewStudent}

with open(HERE / "Returns.csv", newline="") as fh:
    rows = list(csv.DictReader(fh))
days = np.array([r["date"][:10] for r in rows], dtype="datetime64[D]")
data = {k: np.array([float(r[k]) for r in rows]) for k in rows[0] if k != "date"}


class Fit:
    def __init__(self, x, process, dist="normal", scale=100.0):
        self.res = ZeroMean(np.asarray(x) * scale, volatility=process,
                            distribution=DISTS[dist](), rescale=False).fit(disp="off")
        self.theta = {k: float(v) for k, v in self.res.params.items()}

    @property
    def criteria(self):
        k, n, ll = len(self.theta), self.res.nobs, self.res.loglikelihood
        return {"aic": 2 * k - 2 * ll, "bic": k * math.log(n) - 2 * ll}


def fit_garch(x, innovations):
    f = Fit(x, GARCH(1, 0, 1), innovations)
    s = f.res.conditional_volatility / 100
    return {"parameters": {**f.theta, "omega": f.theta["omega"] / 10_000},
            "sigma": s, "z": np.asarray(x) / s, "ic": f.criteria}


def correlogram(x, lags=20):
    d = x - x.mean()
    return [float(d[k:] @ d[:-k] / (d @ d)) for k in range(1, lags + 1)]


def decay(m):
    return m["parameters"]["alpha[1]"] + m["parameters"]["beta[1]"]


if __name__ == "__main__":
    garch_normal = fit_garch(data["JPM"], "normal")
    garch_t = fit_garch(data["JPM"], "t")
    persistence = round(decay(garch_normal), 4)
    nu = garch_t["parameters"]["nu"]
    comparison = {"normal_garch": garch_normal["ic"], "student_t_garch": garch_t["ic"]}
    z = garch_t["z"].tolist()
    advanced_comparison = {
        "arch(1)": Fit(data["JPM"], ARCH(1)).criteria,
        "aparch t": Fit(data["JPM"], APARCH(1, 1, 1), "t").criteria,
        "aparch skew-t": Fit(data["JPM"], APARCH(1, 1, 1), "skewt").criteria,
    }

    a = {d: fit_garch(data["AAPL"], d) for d in ("normal", "t")}
    aapl_comparison = {"normal_garch": a["normal"]["ic"], "student_t_garch": a["t"]["ic"]}
    aapl_preferred = "t"
    aapl_alpha = a["normal"]["parameters"]["alpha[1]"]
    aapl_beta = a["normal"]["parameters"]["beta[1]"]
    aapl_persistence = decay(a["normal"])
    # Answer 6.ex2: a variance surprise shrinks by less than one percent a day,
    # so a rough week tends to be followed by a rough quarter.

    aapl_sigma = a["normal"]["sigma"]
    fig = plt.figure(figsize=(9, 3))
    fig.add_subplot().plot(days, 100 * aapl_sigma, lw=0.5)
    fig.gca().set_ylabel("% per day")
    fig.savefig("aapl_vol.png")
    plt.close(fig)
    aapl_turbulent = ("2000-09-29", "2001-01-31")

    acf_squared_returns = correlogram(data["AAPL"] ** 2)
    acf_squared_residuals = correlogram(a["normal"]["z"] ** 2)
    # Answer 6.ex4: it took out the serial dependence in magnitudes.

    other_ticker = "GE"
    other_persistence = decay(fit_garch(data[other_ticker], "normal"))
    more_persistent = "GE"

    aparch_comparison = {"GARCH": a["normal"]["ic"],
                         "APARCH-t": Fit(data["AAPL"], APARCH(1, 1, 1), "t").criteria}
    aparch_preferred = "APARCH-t"
    # Answer 6.ex6: gamma gives a leverage effect and delta frees the power.

    decimal_parameters = Fit(data["JPM"], GARCH(), scale=1.0).theta
    omega_factor = 1e4
    loglik_shift = len(rows) * math.log(100)
    # Answer 6.ex7: omega is tiny next to beta in decimals and SLSQP gives up early.
    # Only omega has units. Each density picks up a factor of 100.
    print(comparison, advanced_comparison, aparch_comparison, sep="\n")
