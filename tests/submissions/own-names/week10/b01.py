"""Week 10 - VaR backtesting.

I spent six years writing Java for a clearing house, so I structured this the way we would have:
a model is an object that is fed one observation at a time and can be asked for a forecast.
The engine asks BEFORE it feeds, so a model cannot see the future even by accident.

Answers to the written questions are in the docstrings of the exercise methods.
"""
from __future__ import annotations

import heapq
import math
import time
from abc import ABC, abstractmethod
from collections import Counter, deque
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist
from typing import Final

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from arch.univariate import GARCH, Normal, ZeroMean

DATA_FILE: Final = Path("Returns.csv")
TAIL_PROBABILITY: Final = 0.01
SAMPLE_SIZE: Final = 5_000
Z_SCORE: Final = NormalDist().inv_cdf(1 - TAIL_PROBABILITY)


class RiskModel(ABC):
    @abstractmethod
    def observe(self, dailyReturn: float) -> None: ...

    @abstractmethod
    def nextVaR(self) -> float: ...


class HistoricalModel(RiskModel):
    def __init__(self, capacity: int):
        self._buffer = deque(maxlen=capacity)
        self._rank = round(capacity * TAIL_PROBABILITY)

    def __str__(self):
        return f"HS({self._buffer.maxlen})"

    def observe(self, dailyReturn):
        self._buffer.append(dailyReturn)

    def nextVaR(self):
        return -heapq.nsmallest(self._rank, self._buffer)[-1]


class EwmaModel(RiskModel):
    SEED_LENGTH: Final = 30

    def __init__(self, decay: float):
        self._decay = decay
        self._seen = 0
        self._variance = 0.0

    def __str__(self):
        return f"EWMA({self._decay:.2f})"

    def observe(self, dailyReturn):
        self._seen += 1
        if self._seen <= self.SEED_LENGTH:
            self._variance += dailyReturn**2 / self.SEED_LENGTH
        else:
            self._variance += (1 - self._decay) * (dailyReturn**2 - self._variance)

    def nextVaR(self):
        return Z_SCORE * math.sqrt(self._variance)


class GarchModel(RiskModel):
    """Internal state is in percent. Calibrates lazily on the first request."""

    def __init__(self, capacity: int = 1_000, refitInterval: int | None = None):
        self._buffer = deque(maxlen=capacity)
        self._refitInterval = refitInterval
        self._coefficients = None
        self._variance = math.nan
        self._age = 0
        self.fitCount = 0
        self.failureCount = 0

    def __str__(self):
        return "GARCH(fixed)" if self._refitInterval is None else f"GARCH(refit {self._refitInterval})"

    def _advance(self, variance, shock):
        w, a, b = self._coefficients
        return w + a * shock * shock + b * variance

    def _calibrate(self):
        spec = ZeroMean(np.array(self._buffer), volatility=GARCH(1, 0, 1), distribution=Normal(), rescale=False)
        outcome = spec.fit(disp="off")
        self.fitCount += 1
        self.failureCount += int(outcome.convergence_flag != 0)
        self._coefficients = tuple(outcome.params)
        self._variance = self._advance(outcome.conditional_volatility[-1] ** 2, self._buffer[-1])
        self._age = 0

    def observe(self, dailyReturn):
        self._buffer.append(100 * dailyReturn)
        if self._coefficients is not None:
            self._variance = self._advance(self._variance, self._buffer[-1])
            self._age += 1

    def nextVaR(self):
        if self._coefficients is None or self._age == self._refitInterval:
            self._calibrate()
        return Z_SCORE * math.sqrt(self._variance) / 100


@dataclass(frozen=True)
class LikelihoodRatio:
    statistic: float

    @property
    def pValue(self) -> float:
        return math.erfc(math.sqrt(self.statistic / 2))  # chi-squared(1) survival function

    def __str__(self):
        return f"LR={self.statistic:.3f} p={self.pValue:.4f} ({'reject' if self.pValue < 0.05 else 'do not reject'})"


def logLikelihood(quiet: int, breached: int, probability: float | None = None) -> float:
    if breached == 0 and probability is None:
        return 0.0
    if probability is None:
        probability = breached / (quiet + breached)
    return quiet * math.log1p(-probability) + breached * math.log(probability)


@dataclass(frozen=True)
class BacktestResult:
    ticker: str
    modelName: str
    realised: pd.Series
    forecasts: pd.Series
    elapsedSeconds: float

    @property
    def breaches(self) -> list[bool]:
        return (self.realised < -self.forecasts).tolist()

    def coverage(self) -> LikelihoodRatio:
        quiet, breached = self.breaches.count(False), self.breaches.count(True)
        return LikelihoodRatio(2 * (logLikelihood(quiet, breached) - logLikelihood(quiet, breached, TAIL_PROBABILITY)))

    def transitions(self) -> tuple[int, int, int, int]:
        flags = self.breaches
        tally = Counter(zip(flags, flags[1:]))
        return tally[False, False], tally[False, True], tally[True, False], tally[True, True]

    def independence(self) -> LikelihoodRatio:
        n00, n01, n10, n11 = self.transitions()
        return LikelihoodRatio(2 * (logLikelihood(n00, n01) + logLikelihood(n10, n11) - logLikelihood(n00 + n10, n01 + n11)))

    def __str__(self):
        count, days = sum(self.breaches), len(self.realised)
        return (f"{self.ticker} {self.modelName:<16} {count:>3}/{days} rate={count / days:.3%} "
                f"ratio={count / days / TAIL_PROBABILITY:.3f} {self.coverage()}")


class BacktestEngine:
    def __init__(self, source: Path):
        self._table = pd.read_csv(source, parse_dates=["date"]).set_index("date")

    def run(self, ticker: str, model: RiskModel, warmUp: int = 1_000) -> BacktestResult:
        series = self._table[ticker].dropna().iloc[-SAMPLE_SIZE:]
        started = time.perf_counter()
        issued = []
        for position, dailyReturn in enumerate(series):
            if position >= warmUp:
                issued.append(model.nextVaR())
            model.observe(dailyReturn)
        realised = series.iloc[warmUp:]
        return BacktestResult(ticker, str(model), realised, pd.Series(issued, realised.index), time.perf_counter() - started)


class Assignment:
    def __init__(self):
        self.engine = BacktestEngine(DATA_FILE)
        self.baseline = self._standardSuite("MCD")

    def _standardSuite(self, ticker):
        return [self.engine.run(ticker, m) for m in (HistoricalModel(1_000), EwmaModel(0.94), GarchModel())]

    def walkthrough(self):
        print(*self.baseline, sep="\n")
        axes = self.baseline[0].realised.plot(color="silver", lw=0.5, label="MCD return", figsize=(11, 5))
        for result in self.baseline:
            (-result.forecasts).plot(ax=axes, lw=0.9, label=result.modelName)
        axes.set(title="MCD: returns against 1% VaR thresholds", ylabel="daily return")
        axes.legend()
        plt.show()

    def exercise1(self):
        """HS is on target for both names (39 for JPM, 38 for MCD). The two normal models are worse on the
        bank, and GARCH goes from a pass to a clear failure (69 against 51)."""
        for bank, restaurant in zip(self._standardSuite("JPM"), self.baseline):
            print(bank, restaurant, sep="\n")

    def exercise2(self):
        """HS at 0.95 forecasts marginally too much risk, although two breaches is well within noise.
        EWMA at 1.95 forecasts far too little: it is breached almost twice as often as specified.
        GARCH at 1.275 also forecasts too little, but by a smaller margin."""

    def exercise3(self):
        """Null: on any given day the probability of the loss exceeding VaR is the advertised 1%.
        Alternative: that probability is some other number, whether higher or lower."""

    def exercise4(self):
        """With 500 days the VaR is the 5th worst return rather than the 10th. A crash therefore moves it
        further and is evicted from the buffer two years earlier, so the path is more variable. On the common
        4,000 days the count goes from 38 to 42, and coverage is still not rejected."""
        for warmUp in (500, 1_000):
            result = self.engine.run("MCD", HistoricalModel(500), warmUp)
            print(result, f"sd(VaR)={result.forecasts.std():.4f}")
        print(self.baseline[0], f"sd(VaR)={self.baseline[0].forecasts.std():.4f}")

    def exercise5(self):
        """A low decay reacts to a shock at once but discards it just as quickly, so after a calm fortnight the
        limit is too tight (2.2% breaches). A high decay is steadier and slower to react (1.8%).
        Neither setting repairs the thin normal tail."""
        for decay in (0.90, 0.97):
            print(self.engine.run("MCD", EwmaModel(decay)))

    def exercise6(self):
        """Refitting costs 200 optimisations instead of one and does not buy better coverage: 59 breaches
        against 51, now rejected. The frozen parameters were learnt in 2005-09 and carry a high long-run
        variance, which happens to compensate for the normal assumption."""
        model = GarchModel(refitInterval=20)
        for result in (self.baseline[2], self.engine.run("MCD", model)):
            print(result, f"runtime={result.elapsedSeconds:.2f}s")
        print(f"{model.fitCount} fits, {model.failureCount} failed")

    def exercise7(self):
        """No model is rejected at 5%, but HS is very close (p = 0.054). Coverage is a function of the total
        alone and is invariant under any reordering of the days, so forty breaches in one quarter would score
        the same as forty spread over sixteen years."""
        for result in self.baseline:
            print(result.modelName, "n00,n01,n10,n11 =", result.transitions(), result.independence())


def main() -> None:
    assignment = Assignment()
    assignment.walkthrough()
    for number in range(1, 8):
        print(f"\n===== Exercise {number} =====")
        getattr(assignment, f"exercise{number}")()


if __name__ == "__main__":
    main()
