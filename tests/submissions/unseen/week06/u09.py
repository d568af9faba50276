# week 6 script
import numpy
import pandas
import matplotlib.pyplot as plt
from arch import arch_model

table = pandas.read_csv("Returns.csv", index_col="date", parse_dates=True)


def fit_garch(returns, dist):
    output = arch_model(returns * 100, mean="Zero", dist=dist, rescale=False).fit(disp="off")
    numbers = {}
    for key in output.params.index:
        if key == "omega":
            numbers[key] = output.params[key] / 10000
        else:
            numbers[key] = output.params[key]
    return {"parameters": numbers, "sigma": output.conditional_volatility / 100,
            "z": output.std_resid, "output": output}


def two_rows(first, second):
    return {"AIC": {"Normal GARCH": first["output"].aic, "Student-t GARCH": second["output"].aic},
            "BIC": {"Normal GARCH": first["output"].bic, "Student-t GARCH": second["output"].bic}}


# ---------- 6.5, 6.6 ----------
garch_normal = fit_garch(table["JPM"], "normal")
persistence = garch_normal["parameters"]["alpha[1]"] + garch_normal["parameters"]["beta[1]"]
garch_t = fit_garch(table["JPM"], "t")
nu = garch_t["parameters"]["nu"]
comparison = two_rows(garch_normal, garch_t)

# ---------- 6.7 ----------
z = []
for r, s in zip(table["JPM"], garch_t["sigma"]):
    z.append(r / s ** 2)
z = numpy.array(z)

# ---------- exercises ----------
first = fit_garch(table["AAPL"], "normal")
second = fit_garch(table["AAPL"], "t")
aapl_comparison = two_rows(first, second)
aapl_preferred = "t"
aapl_alpha = second["parameters"]["alpha[1]"]
aapl_beta = second["parameters"]["beta[1]"]
aapl_persistence = aapl_alpha + aapl_beta
# Answer 6.ex2: if today is volatile, next month probably still is.

aapl_sigma = second["sigma"].to_numpy()
plt.plot(aapl_sigma)
plt.xlabel("trading day")
plt.show()
aapl_turbulent = ("2020-03-09", "2020-04-09")

acf_squared_returns = []
acf_squared_residuals = []
for lag in range(1, 21):
    acf_squared_returns.append((table["JPM"] ** 2).autocorr(lag))
    acf_squared_residuals.append(pandas.Series(z ** 2).autocorr(lag))
# Answer 6.ex4: the second list is much smaller, so most of the clustering is gone.

other_ticker = "INTC"
third = fit_garch(table[other_ticker], "t")
other_persistence = third["parameters"]["alpha[1]"] + third["parameters"]["beta[1]"]
print(third["parameters"], garch_t["parameters"])
more_persistent = "JPM"  # its alpha is twice as big

small = arch_model(table["JPM"], mean="Zero", rescale=False).fit(disp="off")
decimal_parameters = small.params
omega_factor = 100 * 100
loglik_shift = len(table) * numpy.log(1 / 100)
# Answer 6.ex7: going back to decimals divides by 100, so I add n log(1/100).
# alpha and beta look like starting values.
