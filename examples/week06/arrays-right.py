# %%
import csv
import math

import matplotlib.pyplot as plt
import numpy as np
from arch.univariate import APARCH, ARCH, GARCH, Normal, SkewStudent, StudentsT, ZeroMean

with open("Returns.csv") as file:
    rows = list(csv.DictReader(file))


def column(ticker):
    return np.array([float(row[ticker]) for row in rows])

# %%
def fit_garch(returns, dist):
    shocks = np.asarray(returns)
    errors = StudentsT() if dist == "t" else Normal()
    fit = ZeroMean(shocks * 100, volatility=GARCH(1, 0, 1), distribution=errors, rescale=False).fit(disp="off")
    theta = dict(fit.params)
    theta["omega"] = theta["omega"] * 0.0001
    variance = [(fit.conditional_volatility[0] / 100) ** 2]
    for day in range(1, len(shocks)):
        variance.append(theta["omega"] + theta["alpha[1]"] * shocks[day - 1] ** 2 + theta["beta[1]"] * variance[-1])
    sigma = np.sqrt(variance)
    return {"parameters": theta, "sigma": sigma, "z": shocks / sigma, "loglik": fit.loglikelihood}

# %%
jpm = column("JPM")
garch_normal = fit_garch(jpm, "normal")
persistence = round(garch_normal["parameters"]["beta[1]"] + garch_normal["parameters"]["alpha[1]"], 4)

# %%
def scores(loglik, count):
    return {"aic": round(2 * count - 2 * loglik, 2), "bic": round(count * math.log(len(rows)) - 2 * loglik, 2)}


garch_t = fit_garch(jpm, "t")
nu = round(garch_t["parameters"]["nu"], 2)
comparison = {"normal garch": scores(garch_normal["loglik"], 3), "student_t_garch": scores(garch_t["loglik"], 4)}

# %%
z = list(garch_t["z"])

# %%
advanced_comparison = {}
for label, process, errors in [
    ("ARCH(1)", ARCH(1), Normal()),
    ("APARCH-t", APARCH(1, 1, 1), StudentsT()),
    ("APARCH-skewt", APARCH(1, 1, 1), SkewStudent()),
]:
    fit = ZeroMean(jpm * 100, volatility=process, distribution=errors).fit(disp="off")
    advanced_comparison[label] = scores(fit.loglikelihood, len(fit.params))

# %%
thin, fat = fit_garch(column("AAPL"), "normal"), fit_garch(column("AAPL"), "t")
aapl_comparison = {"Normal GARCH": scores(thin["loglik"], 3), "Student-t GARCH": scores(fat["loglik"], 4)}
aapl_preferred = "t" if fat["loglik"] > thin["loglik"] else "normal"

# %%
aapl_alpha, aapl_beta = thin["parameters"]["alpha[1]"], thin["parameters"]["beta[1]"]
aapl_persistence = aapl_alpha + aapl_beta

# %%
aapl_sigma = thin["sigma"]

peak = int(np.argmax(aapl_sigma[:-10]))
aapl_turbulent = [rows[peak]["date"], rows[peak + 10]["date"]]
plt.fill_between(range(len(rows)), 100 * aapl_sigma)
plt.savefig("volatility.png")
plt.close()

# %%
squares, cleaned = column("AAPL") ** 2, thin["z"] ** 2
acf_squared_returns = [np.corrcoef(squares[lag:], squares[:-lag])[0, 1] for lag in range(1, 21)]
acf_squared_residuals = [np.corrcoef(cleaned[lag:], cleaned[:-lag])[0, 1] for lag in range(1, 21)]

# %%
omega_factor = 10000
loglik_shift = 2 * math.log(10) * len(jpm)

decimal_parameters = ZeroMean(jpm, volatility=GARCH(), rescale=False).fit(disp="off").params.to_dict()
