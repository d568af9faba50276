"""Week 6 - volatility models.

Six years of Java, so apologies for the types. Fits are immutable value objects
handed out by a caching repository; each exercise is one method on Assignment and
its docstring is my written answer.
"""
from __future__ import annotations

import inspect
from dataclasses import dataclass, replace
from enum import Enum

import matplotlib.pyplot as plt
import pandas as pd
from arch.univariate import APARCH, ARCH, GARCH, Normal, SkewStudent, StudentsT, ZeroMean
from statsmodels.tsa.stattools import acf


class Innovation(Enum):
    GAUSSIAN = Normal
    STUDENT = StudentsT
    SKEWED = SkewStudent


class Process(Enum):
    ARCH_1 = 1
    GARCH_11 = 2
    APARCH_111 = 3

    def create(self):
        match self:
            case Process.ARCH_1:
                return ARCH(1)
            case Process.GARCH_11:
                return GARCH(1, 0, 1)
            case Process.APARCH_111:
                return APARCH(1, 1, 1)


@dataclass(frozen=True)
class Spec:
    symbol: str
    process: Process = Process.GARCH_11
    innovation: Innovation = Innovation.STUDENT
    multiplier: float = 100.0


class FittedModel:
    def __init__(self, spec: Spec, delegate) -> None:
        self._spec = spec
        self._delegate = delegate

    def get(self, name: str) -> float:
        return float(self._delegate.params[name])

    def getPersistence(self) -> float:
        return self.get("alpha[1]") + self.get("beta[1]")

    def getVolatility(self) -> pd.Series:
        return self._delegate.conditional_volatility / self._spec.multiplier

    def getResiduals(self) -> pd.Series:
        return self._delegate.std_resid

    def getExitCode(self) -> int:
        return self._delegate.convergence_flag

    def getIterations(self) -> int:
        return self._delegate.optimization_result.nit

    def __str__(self) -> str:
        s, d = self._spec, self._delegate
        return f"{s.symbol:<5}{s.process.name:<12}{s.innovation.name:<10}AIC={d.aic:.2f}  BIC={d.bic:.2f}"


class ModelRepository:
    def __init__(self, path: str) -> None:
        self._frame = pd.read_csv(path, parse_dates=["date"]).set_index("date")
        self._cache: dict[Spec, FittedModel] = {}

    def returnsOf(self, symbol: str) -> pd.Series:
        return self._frame[symbol]

    def find(self, spec: Spec) -> FittedModel:
        if spec not in self._cache:
            model = ZeroMean(self.returnsOf(spec.symbol) * spec.multiplier,
                             volatility=spec.process.create(),
                             distribution=spec.innovation.value(), rescale=False)
            self._cache[spec] = FittedModel(spec, model.fit(disp="off"))
        return self._cache[spec]


class Assignment:
    JPM = Spec("JPM")
    AAPL = Spec("AAPL")

    def __init__(self, repository: ModelRepository) -> None:
        self.repo = repository

    def baseline(self) -> None:
        """The JPM results from class, as a regression check on my wrapper."""
        gaussian = self.repo.find(replace(self.JPM, innovation=Innovation.GAUSSIAN))
        student = self.repo.find(self.JPM)
        print(gaussian, f" persistence={gaussian.getPersistence():.4f}")
        print(student, f" nu={student.get('nu'):.2f}")
        print(self.repo.find(Spec("JPM", Process.ARCH_1, Innovation.GAUSSIAN)))
        for innovation in (Innovation.STUDENT, Innovation.SKEWED):
            print(self.repo.find(Spec("JPM", Process.APARCH_111, innovation)))

    def exerciseOne(self) -> None:
        """Student-t is lower on both criteria, by about 767 on AIC and 760 on BIC.
        One additional parameter is a trivial price for that much likelihood."""
        for innovation in (Innovation.GAUSSIAN, Innovation.STUDENT):
            print(self.repo.find(replace(self.AAPL, innovation=innovation)))

    def exerciseTwo(self) -> None:
        """Persistence is the fraction of today's excess variance still expected to be
        there tomorrow, so an Apple shock takes many months to drain away."""
        m = self.repo.find(self.AAPL)
        print(f"alpha={m.get('alpha[1]'):.4f} beta={m.get('beta[1]'):.4f} sum={m.getPersistence():.4f}")

    def exerciseThree(self) -> None:
        """Autumn 2000 dominates the chart: the shares halved on a profit warning and
        estimated daily volatility reached roughly 19%."""
        volatility = self.repo.find(self.AAPL).getVolatility()
        _, axis = plt.subplots(figsize=(10, 4))
        axis.plot(volatility, linewidth=0.8)
        axis.set(title="AAPL, Student-t GARCH(1,1)", ylabel="daily standard deviation")
        plt.show()
        print("peak on", volatility.idxmax().date())

    def exerciseFour(self) -> None:
        """JPM's squared returns are correlated at every lag shown, the squared residuals
        barely at all. The model has taken out the predictable part of the size of moves,
        i.e. the clustering. It has not taken out the fat tails."""
        before = acf(self.repo.returnsOf("JPM") ** 2, nlags=10)
        after = acf(self.repo.find(self.JPM).getResiduals() ** 2, nlags=10)
        for lag in range(1, 11):
            print(f"lag {lag:>2}: returns^2 {before[lag]:+.4f}   residuals^2 {after[lag]:+.4f}")

    def exerciseFive(self) -> None:
        """Exxon forgets a shock somewhat sooner than the bank does (0.9936 against
        0.9958), although both are close to integrated."""
        for spec in (Spec("XOM"), self.JPM):
            print(spec.symbol, f"{self.repo.find(spec).getPersistence():.4f}")

    def exerciseSix(self) -> None:
        """APARCH-t is preferred by both criteria for AAPL. Its gamma lets a fall raise
        volatility by more than an equal rise (leverage), and delta frees the power."""
        print(self.repo.find(self.AAPL))
        print(self.repo.find(replace(self.AAPL, process=Process.APARCH_111)))

    def exerciseSeven(self) -> None:
        """With decimals the optimiser returns exit code 0 while still sitting on its
        starting values 0.10 and 0.88, which is a silent failure. Omega carries squared units
        and should differ by 10,000; alpha and beta should not differ at all. Likelihoods
        are deliberately not printed."""
        for multiplier in (100.0, 1.0):
            m = self.repo.find(Spec("AAPL", innovation=Innovation.GAUSSIAN, multiplier=multiplier))
            print(f"x{multiplier:<6} exit={m.getExitCode()} iterations={m.getIterations()} "
                  f"omega={m.get('omega'):.4e} (decimal units {m.get('omega') / multiplier ** 2:.4e}) "
                  f"alpha={m.get('alpha[1]'):.4f} beta={m.get('beta[1]'):.4f}")

    def run(self) -> None:
        for step in (self.baseline, self.exerciseOne, self.exerciseTwo, self.exerciseThree,
                     self.exerciseFour, self.exerciseFive, self.exerciseSix, self.exerciseSeven):
            print(f"\n[{step.__name__}]")
            step()
            print(inspect.getdoc(step))


if __name__ == "__main__":
    Assignment(ModelRepository("Returns.csv")).run()
