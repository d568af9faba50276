"""Recipes for VaR forecasts. The defaults are the reference; every other field is a step that can go wrong."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from riskgrader.authoring.extending import (
    Column,
    Comparison,
    Values,
    shifted,
)
from riskgrader.checks.judging.comparisons import once_settled
from riskgrader.checks.shared.samples import Sample
from riskgrader.reference import Floats
from riskgrader.reference.var import Quantile, ewma_var, historical_var, normal_var

_UNSCALED = {"value": 1.0, "sign": 1, "var_unit": 1.0}
_AS_MADE = {**_UNSCALED, "lag": 0}
_USUAL_QUANTILE = {"p": 0.01, "rounded_z": False, "multiplier": "normal"}


@dataclass(frozen=True, kw_only=True)
class Forecast(Sample):
    p: float
    first_day: int
    value: float = 1.0
    lag: int = 0  # -1 puts each forecast on the day before the one that it is for.
    sign: int = 1
    var_unit: float = 1.0

    def path(self) -> Floats:
        """VaR on a portfolio worth 1, for every day of the sample."""
        raise NotImplementedError

    def values(self) -> Values:
        return _values(self)

    def unscaled(self, key: str) -> tuple[Self, float]:
        return self.but(**_UNSCALED), self.value * self.sign * self.var_unit

    def series(self) -> Column:
        forecasts = self.values()["var"]
        assert isinstance(forecasts, Column)
        return forecasts


@lru_cache(maxsize=100)
def _values(forecast: Forecast) -> Values:
    path = shifted(_path(forecast.but(**_AS_MADE)), forecast.lag)
    for factor in (forecast.value, forecast.sign, forecast.var_unit):
        path = path if factor == 1 else path * factor
    return {"var": _days(forecast.returns(), forecast.first_day, len(path)).holding(path[forecast.first_day :])}


@lru_cache(maxsize=200)
def _days(returns: Column, start: int, stop: int) -> Column:
    return returns[:stop][start:]


@lru_cache(maxsize=400)
def _path(forecast: Forecast) -> Floats:
    return forecast.path()


@dataclass(frozen=True, kw_only=True)
class Historical(Forecast):
    method: ClassVar[str] = "HS"
    window: int
    extra_days: int = 0
    span: str = "rolling"
    rule: Quantile = "lower"
    tail: str = "lower"
    statistic: str = "quantile"
    rank: int = 0
    last_days: int = 0  # Forecast only so many.

    def glimpse(self) -> Self:
        return self.but(last_days=4) if self.span == "rolling" and abs(self.lag) <= 1 else self

    def path(self) -> Floats:
        returns, window = self.returns().values, self.window + self.extra_days
        skipped = max(len(returns) - window - self.last_days, 0) if self.last_days else 0
        return np.concatenate([np.full(skipped, np.nan), self._forecasts(returns[skipped:], window)])

    def _forecasts(self, returns: Floats, window: int) -> Floats:
        p, direction = (self.p, 1) if self.tail == "lower" else (1 - self.p, -1)
        if self.span == "expanding":
            return np.asarray(-direction * pd.Series(returns).expanding().quantile(p, self.rule).shift(1))
        if self.span != "rolling":
            days = {"whole": returns, "first": returns[:window], "tested": returns[self.first_day :]}[self.span]
            return np.full(len(returns), -direction * float(np.quantile(days, p, method=self.rule)))
        if self.statistic == "normal":
            rolling = pd.Series(returns).rolling(window)
            return np.asarray(-(rolling.mean() + scipy.special.ndtri(p) * rolling.std()).shift(1))
        if self.statistic == "tail mean":
            count = max(round(self.p * window), 1)
            # The window's worst returns change only on a few days, so its others need not be sorted.
            windows = sliding_window_view(returns[:-1], window)
            limits = -historical_var(returns, (count - 0.5) / (window - 1), window)[window:]
            moves = np.r_[True, (returns[window:-1] <= limits[:-1]) | (returns[: len(limits) - 1] <= limits[:-1])]
            worst = np.partition(windows[moves], count - 1)[:, :count].mean(axis=1)
            return np.concatenate([np.full(window, np.nan), -worst[np.cumsum(moves) - 1]])
        if self.statistic == "one rank lower":
            p -= 1 / window
        if self.rank:
            p = self.rank / window
        return historical_var(np.abs(returns) if self.tail == "size" else returns, p, window, direction, self.rule)


@dataclass(frozen=True, kw_only=True)
class FromVariance(Forecast):
    rounded_z: bool = False  # 2.33, as in printed tables.
    multiplier: str = "normal"
    power: float = 0.5
    less_mean: str = ""  # Of the estimation window, which may move.

    def drift(self, days: int) -> Any:
        if not self.less_mean:
            return 0
        returns = pd.Series(self.returns().values[:days])
        if self.less_mean == "moving":
            return np.asarray(returns.rolling(self.first_day).mean().shift(1))
        return returns[: self.first_day].mean()

    def quantile(self) -> float:
        z = float(-scipy.special.ndtri(self.p))
        choices = {
            "normal": round(z, 2) if self.rounded_z else z,
            "two-sided": -scipy.special.ndtri(self.p / 2),
            "none": 1.0,
        }
        return float(choices[self.multiplier])

    @property
    def is_a_multiple_of_its_quantile(self) -> bool:
        return not self.less_mean

    def unscaled(self, key: str) -> tuple[Self, float]:
        unscaled, scale = super().unscaled(key)
        if not self.is_a_multiple_of_its_quantile:
            return unscaled, scale
        usual = unscaled.but(**_USUAL_QUANTILE)
        return usual, scale * self.quantile() / usual.quantile()

    def comparison(self) -> Comparison:
        return once_settled

    def with_slips(self, var: Floats, quantile: Any = None, drift: Any = None) -> Floats:
        """The reference's VaR, with whatever is done wrongly between the volatility and the forecast."""
        z = -scipy.special.ndtri(self.p)
        factor = (self.quantile() if quantile is None else quantile) / z
        if self.power != 0.5:
            factor = factor * (var / z) ** (2 * self.power - 1)
        return np.asarray(var * factor - (self.drift(len(var)) if drift is None else drift))


@dataclass(frozen=True, kw_only=True)
class Ewma(FromVariance):
    method: ClassVar[str] = "EWMA"
    lambda_: float
    swapped_weights: bool = False
    about_own_mean: bool = False
    new_weight: float | None = None

    def path(self) -> Floats:
        returns, lambda_ = self.returns().values, 1 - self.lambda_ if self.swapped_weights else self.lambda_
        var = ewma_var(returns, self.p, lambda_, 0) * ((self.new_weight or 1 - lambda_) / (1 - lambda_)) ** 0.5
        if self.about_own_mean:
            var = normal_var(np.asarray(pd.Series(returns).ewm(alpha=1 - lambda_, adjust=False).var().shift(1)), self.p)
        return self.with_slips(var)
