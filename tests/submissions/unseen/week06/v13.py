from dataclasses import dataclass
from functools import cached_property
import numpy as np
import pandas as pd
import matplotlib.pyplot as plt
from arch.univariate import ZeroMean, GARCH, ARCH, APARCH, Normal, StudentsT, SkewStudent

LAWS = {"normal": Normal, "t": StudentsT, "skewt": SkewStudent}
book = pd.read_csv("Returns.csv", index_col=0, parse_dates=True)


@dataclass
class Fit:
    r: pd.Series
    law: str
    process: object
    scale: float = 100

    @cached_property
    def res(self):
        return ZeroMean(self.r * self.scale, volatility=self.process, distribution=LAWS[self.law](),
                        rescale=False).fit(disp="off", show_warning=False)

    @property
    def criteria(self):
        k, ll = self.res.num_params, self.res.loglikelihood
        return {"aic": 2 * k - 2 * ll, "bic": k * np.log(len(self.r)) - 2 * ll}

    def unpack(self):
        sd = self.res.conditional_volatility / self.scale
        pars = {k: v / self.scale ** 2 if k == "omega" else v for k, v in self.res.params.items()}
        return dict(parameters=pars, sigma=sd, z=self.r / sd, ic=self.criteria)


def fit_garch(r, law="normal"):
    return Fit(r, law, GARCH()).unpack()


def memory(fit):
    return sum(v for k, v in fit["parameters"].items() if k.endswith("[1]"))


def correlogram(x):
    x = np.asarray(x - x.mean())
    power = np.fft.irfft(np.abs(np.fft.rfft(x, 2 * x.size)) ** 2)
    return power[1:21] / power[0]


y, apple = book.JPM.dropna(), book.AAPL.dropna()
garch_normal, garch_t = (fit_garch(y, law) for law in ("normal", "t"))
persistence, nu, z = memory(garch_normal), garch_t["parameters"]["nu"], garch_t["z"].to_numpy()
comparison = {"normal_garch": garch_normal["ic"], "student_t_garch": garch_t["ic"]}
advanced_comparison = {
    "ARCH(1)": Fit(y, "normal", ARCH(1)).criteria,
    **{f"APARCH-{law}": Fit(y, law, APARCH(1, 1, 1)).criteria for law in ("t", "skewt")},
}

a = {law: fit_garch(apple, law) for law in ("normal", "t")}
aapl_comparison = {"normal_garch": a["normal"]["ic"], "student_t_garch": a["t"]["ic"]}
aapl_preferred = min(a, key=lambda law: a[law]["ic"]["bic"])
_, aapl_alpha, aapl_beta, _ = a[aapl_preferred]["parameters"].values()
aapl_persistence = memory(a[aapl_preferred])
# Answer 6.ex2: Nearly all of today's excess variance is still there tomorrow, so shocks last for months.

aapl_sigma = a[aapl_preferred]["sigma"]
peak = aapl_sigma.idxmax()
aapl_turbulent = (peak, peak + pd.Timedelta(days=45))
plt.semilogy(100 * aapl_sigma)
plt.axvspan(*aapl_turbulent, alpha=.3)
plt.savefig("apple.png")
plt.close()

acf_squared_returns, acf_squared_residuals = correlogram(apple ** 2), correlogram(a["t"]["z"] ** 2)
# Answer 6.ex4: The predictability of the size of moves is gone after dividing by sigma.

other_ticker = "XOM"
other_persistence = memory(fit_garch(book[other_ticker].dropna()))
more_persistent = ("JPM", other_ticker)[int(other_persistence > persistence)]

aparch_comparison = {"GARCH": garch_t["ic"], "APARCH-t": advanced_comparison["APARCH-t"]}
aparch_preferred = min(aparch_comparison, key=lambda m: aparch_comparison[m]["aic"])
# Answer 6.ex6: Falls raise volatility more than rises of the same size.

decimal_parameters = Fit(y, "normal", GARCH(), scale=1).res.params.to_dict()
omega_factor = 1e4
loglik_shift = y.size * np.log(100)
# Answer 6.ex7: On decimals omega is tiny beside beta and the optimiser hardly leaves its start.
print(comparison, advanced_comparison, decimal_parameters)
