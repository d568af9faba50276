"""The recipe for autocorrelations, of returns or of residuals."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from riskgrader.authoring import Tolerance
from riskgrader.authoring.extending import Column, Field, Need, Value, Values, remembered_for_the_submission
from riskgrader.checks.judging.reading import first_lags
from riskgrader.checks.week06.shared.fitting import Fitting
from riskgrader.reference import Floats
from riskgrader.reference.diagnostics import autocorrelations, lagged_correlations, ljung_box_statistics

LAGS = 20
TESTED_LAGS = (5, 10, 12, 15, 20, 25, 30, 40, 50)
_LJUNG_BOX_KEYS = {lags: f"Ljung-Box {lags}" for lags in TESTED_LAGS}
_LAG_KEYS = [f"lag {lag}" for lag in range(1, LAGS + 1)]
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
        series = self.returns() if self.of == "returns" else self.series()["z"]
        if self.partial:
            correlations = _partial_autocorrelations(series, self.transform, self.partial)
        else:
            correlations = (_lagged_correlations if self.pairwise else _autocorrelations)(series, self.transform)
        measures: dict[str, Value] = {"acf": (acf := Column(correlations[: self.lags] ** self.power))}
        if not (self.pairwise or self.partial):
            statistics = ljung_box_statistics(correlations, len(series)).tolist()
            measures |= {key: statistics[lags - 1] for lags, key in _LJUNG_BOX_KEYS.items()}
        return measures | dict(zip(_LAG_KEYS, acf.values.tolist(), strict=False))

    def step(self, name: str) -> Any:
        return None if self.of == "returns" and name in ("model", "dist") else super().step(name)

    def need(self) -> Need | None:
        return None if self.of == "returns" else super().need()


def _transformed(series: Column, transform: str) -> Floats:
    return _TRANSFORMS.get(transform, np.asarray)(series.values)


# Most slips leave the series as it was.
@remembered_for_the_submission
def _autocorrelations(series: Column, transform: str) -> Floats:
    return autocorrelations(_transformed(series, transform), TESTED_LAGS[-1])


@remembered_for_the_submission
def _lagged_correlations(series: Column, transform: str) -> Floats:
    return lagged_correlations(_transformed(series, transform), LAGS)


@remembered_for_the_submission
def _partial_autocorrelations(series: Column, transform: str, method: str) -> Floats:
    """What statsmodels' `pacf` gives by Yule-Walker, in one recursion and not one regression for each lag."""
    from statsmodels.tsa.stattools import levinson_durbin  # Slow to import.

    correlations = np.concatenate([[1], _autocorrelations(series, transform)[:LAGS]])
    if method != "ywm":
        correlations *= len(series) / (len(series) - np.arange(LAGS + 1))
    return np.asarray(levinson_durbin(correlations, LAGS, isacov=True)[2][1:])


# The notes ask for no particular lags, and measure autocorrelation by the Ljung-Box statistic too.
ANY_MEASURE = [
    Field("acf", Tolerance(abs=1e-4, decimals=3, any_length=True), read=first_lags),
    *(Field(key, Tolerance(rel=5e-4, decimals=2)) for key in _LJUNG_BOX_KEYS.values()),
    *(Field(key, Tolerance(abs=2e-5)) for key in _LAG_KEYS),
]
