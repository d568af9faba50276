"""Week 6 coursework. Run: python d04.py"""
from dataclasses import dataclass
from math import log

import matplotlib.pyplot as plt
import pandas as pd
from arch import arch_model
from statsmodels.stats.diagnostic import acorr_ljungbox

DATA = pd.read_csv("Returns.csv", index_col=0, parse_dates=[0])


@dataclass
class VolModel:
    symbol: str
    dist: str = "normal"
    vol: str = "GARCH"
    asym: int = 0
    unit: float = 100.0

    def __post_init__(self):
        self.x = DATA[self.symbol] * self.unit
        spec = arch_model(self.x, vol=self.vol, p=1, o=self.asym, q=1, dist=self.dist, rescale=False)
        self.out = spec.fit(disp="off")
        self.a = self.out.params["alpha[1]"]
        self.b = self.out.params["beta[1]"]

    @property
    def memory(self):
        return self.a + self.b

    def __str__(self):
        return f"{self.symbol:5}{self.vol:7}{self.dist:7} AIC={self.out.aic:.2f} BIC={self.out.bic:.2f}"


def warm_up():
    gauss, student = VolModel("JPM"), VolModel("JPM", "t")
    print(gauss, f"persistence={gauss.memory:.4f}")
    print(student, f"nu={student.out.params['nu']:.2f}")
    return student


def task_1():
    """Student-t is the winner for AAPL. Its two information criteria are both
    around 750 lower, so heavy tails are needed."""
    pair = [VolModel("AAPL", d) for d in ("normal", "t")]
    print(*pair, sep="\n")
    return min(pair, key=lambda m: m.out.bic)


def task_2(m):
    """Persistence is the speed of forgetting: half of a variance shock is still
    in the forecast after about eight months of trading."""
    print(f"alpha={m.a:.4f} beta={m.b:.4f} sum={m.memory:.4f} half-life={log(.5) / log(m.memory):.0f}d")


def task_3(m):
    """Most turbulent time is October 2000, just after the profit warning when
    the share lost half its value in one day."""
    s = m.out.conditional_volatility / m.unit
    s.plot(title=f"{m.symbol} daily conditional volatility")
    plt.show()
    print("peak", s.idxmax().date(), round(s.max(), 4))


def task_4(m):
    """Raw squares reject independence very strongly and standardised squares do
    not. So serial dependence in the variance is what GARCH removed."""
    for tag, series in (("returns^2", m.x ** 2), ("std resid^2", m.out.std_resid ** 2)):
        print(tag)
        print(acorr_ljungbox(series, lags=[5, 10, 20]))


def task_5(benchmark):
    """Intel is slightly more persistent than JPM. It reacts less on the first
    day (smaller alpha) but holds the shock longer."""
    for m in (VolModel("INTC", "t"), benchmark):
        print(f"{m.symbol}: {m.a:.4f} + {m.b:.4f} = {m.memory:.4f}")


def task_6(benchmark):
    """APARCH-t has lower AIC and BIC. The new gamma term measures asymmetry,
    and positive gamma means losses push volatility up more than gains."""
    challenger = VolModel("JPM", "t", "APARCH", asym=1)
    print(benchmark, challenger, sep="\n")
    print("gamma", round(challenger.out.params["gamma[1]"], 3))


def task_7():
    """Omega is a variance so it should shrink by 1e4 in decimals, while alpha and
    beta have no unit. In practice the decimal run lands on different alpha and
    beta, because tiny omega makes the problem badly conditioned."""
    for unit in (100.0, 1.0):
        m = VolModel("JPM", unit=unit)
        print(f"x{unit:<5} flag={m.out.convergence_flag} omega={m.out.params['omega']:.3e} alpha={m.a:.4f} beta={m.b:.4f}")


if __name__ == "__main__":
    jpm = warm_up()
    apple = task_1()
    task_2(apple)
    task_3(apple)
    task_4(jpm)
    task_5(jpm)
    task_6(jpm)
    task_7()
