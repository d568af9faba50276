"""The recipe for autocorrelations, of returns or of residuals."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from riskgrader.authoring import Tolerance
from riskgrader.authoring.extending import Column, Field, Need, Values
from riskgrader.checks.judging.reading import first_lags
from riskgrader.checks.week06.shared.fitting import Fitting
from riskgrader.reference import Floats
from riskgrader.reference.diagnostics import autocorrelations, lagged_correlations, ljung_box_statistics

LAGS = 20
TESTED_LAGS = (5, 10, 12, 15, 20, 25, 30, 40, 50)
_TRANSFORMS: dict[str, Callable[[Floats], Floats]] = {"squares": np.square, "absolute values": np.abs}


@dataclass(frozen=True)
class Autocorrelation(Fitting):
    of: str = "returns"
    transform: str = "squares"
    pairwise: bool = False  # As pandas' `autocorr`.
    lags: int = LAGS
    power: int = 1
    partial: str = ""  # How statsmodels estimates partial autocorrelations, if those are taken.

    def computed(self) -> Values:
        base = self.returns().values if self.of == "returns" else self._series(self.fit())["z"].values
        transformed = _TRANSFORMS.get(self.transform, np.asarray)(base)
        # Most slips, and most students' own fits, leave the series as it was.
        known = _known(hashlib.sha256(transformed.tobytes()).digest())
        if (how := (self.pairwise, self.lags, self.power, self.partial)) not in known:
            known[how] = self._measures_of(transformed)
        return known[how]

    def _measures_of(self, series: Floats) -> Values:
        if self.partial:
            correlations = partial_autocorrelations(series, self.lags, is_adjusted=self.partial != "ywm")
        else:
            correlations = (lagged_correlations if self.pairwise else autocorrelations)(series, self.lags)
        tests = [] if self.pairwise or self.partial else ljung_box_statistics(series, TESTED_LAGS[-1]).tolist()
        statistics = {f"Ljung-Box {lags}": tests[lags - 1] for lags in TESTED_LAGS if tests}
        at_lags = {f"lag {lag}": float(correlations[lag - 1] ** self.power) for lag in range(1, self.lags + 1)}
        return {"acf": Column(correlations**self.power), **statistics, **at_lags}

    def step(self, name: str) -> Any:
        return None if self.of == "returns" and name in ("model", "dist") else super().step(name)

    def need(self) -> Need | None:
        return None if self.of == "returns" else super().need()


@lru_cache(maxsize=2000)
def _known(digest: bytes) -> dict[object, Values]:
    """The measures of one series that have been worked out so far."""
    return {}


def partial_autocorrelations(series: Floats, lags: int, is_adjusted: bool) -> Floats:
    """What statsmodels' `pacf` gives by Yule-Walker, in one recursion and not one regression for each lag."""
    from statsmodels.tsa.stattools import levinson_durbin  # Slow to import.

    correlations = np.concatenate([[1], autocorrelations(series, lags)])
    if is_adjusted:
        correlations *= len(series) / (len(series) - np.arange(lags + 1))
    return np.asarray(levinson_durbin(correlations, lags, isacov=True)[2][1:])


# The notes ask for no particular lags, and measure autocorrelation by the Ljung-Box statistic too.
ANY_MEASURE = [
    Field("acf", Tolerance(abs=1e-4, decimals=3, any_length=True), read=first_lags),
    *(Field(f"Ljung-Box {lags}", Tolerance(rel=5e-4, decimals=2)) for lags in TESTED_LAGS),
    *(Field(f"lag {lag}", Tolerance(abs=2e-5)) for lag in range(1, LAGS + 1)),
]
