"""Recipes for VaR forecasts. The defaults are the reference; every other field is a step that can go wrong."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from riskgrader.authoring.extending import (
    Column,
    Comparison,
    Context,
    Market,
    Need,
    Recipe,
    Values,
    shifted,
)
from riskgrader.checks.judging.comparisons import InBlocks, from_a_like_start, once_settled
from riskgrader.checks.shared.samples import Sample, cached_fit, returns_of
from riskgrader.checks.week10.shared.needs import GarchFit
from riskgrader.exercises.week10 import Week10
from riskgrader.reference import Floats
from riskgrader.reference.garch import Distribution, Fit, Mean
from riskgrader.reference.var import Quantile, ewma_var, garch_var, historical_var, normal_var, rolling_garch_var

PREVIEW_REFITS = 5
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

    def unscaled(self) -> tuple[Self, float]:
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

    def unscaled(self) -> tuple[Self, float]:
        unscaled, scale = super().unscaled()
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


@dataclass(frozen=True, kw_only=True)
class Garch(FromVariance):
    method: ClassVar[str] = "GARCH"
    refits: ClassVar[str] = "fixed"
    refit_every: int | None = None
    carry: bool = False
    span: str = "rolling"
    fit_edges: tuple[int, int] = (0, 0)  # Added to the first and last day of each estimation window.
    window: int | None = None
    mean: Mean = "zero"
    mean_enters: str = ""
    dist: Distribution = "normal"
    t_quantile: str = ""
    scale: float = 100
    omega_unit: float = 1.0
    weight_unit: float = 1.0
    shock_unit: float = 1.0  # Of the returns in the recursion.
    start_unit: float = 1.0  # Of the fit's last volatility, from which the recursion starts.
    from_sample_variance: bool = False  # How a likelihood that is written by hand usually starts.
    swapped_weights: bool = False
    return_lag: int = 0
    between_refits: str = "updated"
    copied: tuple[str, ...] = ()
    fitted_to: Market | None = None
    fit_of: str = ""  # Another security.
    starts_from_own_fit: bool = False
    decimals: tuple[int, int] | None = None  # Of omega, and of alpha and beta.
    days: int | None = None  # Stop after this many.

    def step(self, name: str) -> Any:
        return self.window or self.first_day if name == "window" else super().step(name)

    @property
    def is_a_multiple_of_its_quantile(self) -> bool:
        return not (self.less_mean or self.t_quantile or self.mean_enters in ("quantile", "both"))

    def need(self) -> Need:
        is_told_by_its_returns = isinstance(self.source, Market) and not (self.demeaned or self.copied or self.decimals)
        returns = None
        if is_told_by_its_returns:
            returns = returns_of(self.source, self.fit_of or self.ticker, self.rows, self.simple, False, 1.0)
        has_refits = bool(self.refit_every) and self.span != "first"
        return GarchFit(returns, self.mean == "constant", self.dist == "t", self.from_sample_variance, has_refits)

    def comparison(self) -> Comparison:
        return once_settled if self.start_unit == 1 else from_a_like_start

    def _fit(self, start: int, day: int) -> Fit:
        fit = self._raw_fit(self, start, day)
        if self.fit_of:
            other = self._raw_fit(self.but(ticker=self.fit_of), start, day)
            fit = replace(other, sigma=fit.sigma) if self.starts_from_own_fit else other
        parameters = dict(fit.parameters)
        if self.fitted_to:
            typed = self._raw_fit(self.but(source=self.fitted_to), start, day).parameters
            parameters |= {name: typed[name] for name in self.copied}
        if self.decimals:
            parameters = {name: round(v, self.decimals[name != "omega"]) for name, v in parameters.items()}
        parameters["omega"] *= self.omega_unit
        parameters |= {name: parameters[name] * self.weight_unit for name in ("alpha[1]", "beta[1]")}
        if self.swapped_weights:
            parameters["alpha[1]"], parameters["beta[1]"] = parameters["beta[1]"], parameters["alpha[1]"]
        return Fit(parameters, self.start_unit * fit.sigma, fit.z, fit.loglikelihood, fit.converged)

    def _raw_fit(self, sample: Sample, start: int, day: int) -> Fit:
        window, (early, late) = self.window or day - start, self.fit_edges
        start, stop = {
            "rolling": (max(day - window + early, 0), day + late),
            "expanding": (0, day),
            "first": (0, window),
            "whole": (0, None),
            "last": (-window, None),
        }[self.span]
        options = (self.dist, self.mean, self.scale, self.from_sample_variance)
        return _fit_at_day(sample.returns(), start, stop, day if self.span == "whole" else None, options)

    def path(self) -> Floats:
        returns = self.returns().values[: self.days]
        step = self.refit_every or len(returns)
        fits = {day: self._fit(day - self.first_day, day) for day in range(self.first_day, len(returns), step)}

        def by_day(parameter: str) -> Floats:
            values = np.full(len(returns), np.nan)
            for day, fit in fits.items():
                values[day - 1 : day + step] = fit.parameters.get(parameter, np.nan)
            return values

        def fit_before(_: int, day: int) -> Fit:
            return fits[day]

        shocks = returns
        if self.mean_enters in ("variance", "both"):
            shocks = returns - np.nan_to_num(by_day("mu")) / self.scale
        shocks, carry = self.shock_unit * shifted(shocks, self.return_lag), self.carry or self.span == "first"
        if self.refit_every:
            var = rolling_garch_var(shocks, self.p, self.first_day, self.refit_every, carry=carry, fit=fit_before)
        else:
            var = garch_var(shocks, self.p, self.first_day, fit=fit_before)
        for day, fit in fits.items() if self.between_refits != "updated" else ():
            omega, alpha, beta = (fit.parameters[name] for name in ("omega", "alpha[1]", "beta[1]"))
            block, long_run, last = var[day : day + step], omega / (1 - fit.persistence), fit.sigma[-1] ** 2
            first = (block[0] / scipy.special.ndtri(self.p)) ** 2
            variances = {
                "frozen": first,
                "stale": last,
                "decayed": long_run + (first - long_run) * fit.persistence ** np.arange(len(block)),
                "from the fit's last": omega + alpha * returns[day - 1 :][: len(block)] ** 2 + beta * last,
            }
            block[:] = normal_var(variances[self.between_refits], self.p)
        quantile = None
        if self.t_quantile:
            nu = by_day("nu")
            distinct, places = np.unique(nu, return_inverse=True)  # Each quantile is slow to find.
            quantile = -scipy.special.stdtrit(distinct, self.p)[places] * (
                np.sqrt((nu - 2) / nu) if self.t_quantile == "standardised" else 1
            )
        drift = by_day("mu") / self.scale if self.mean_enters in ("quantile", "both") else None
        return self.with_slips(var, quantile, drift)


@lru_cache(maxsize=2500)
def _fit_at_day(
    returns: Column, start: int, stop: int | None, day: int | None, options: tuple[Distribution, Mean, float, bool]
) -> Fit:
    """With only its last volatility before `day`. That is all that a forecast needs, so many refits can be kept."""
    fit = cached_fit(returns, start, stop, "GARCH", *options)
    return replace(fit, sigma=fit.sigma[:day][-1:].copy(), z=np.empty(0))


@dataclass(frozen=True, kw_only=True)
class RollingGarch(Garch):
    method: ClassVar[str] = "rolling GARCH"
    refits: ClassVar[str] = "rolling"

    def sketch(self) -> Recipe:
        return Garch(self.source, self.ticker, self.rows, p=self.p, first_day=self.first_day)

    def glimpse(self) -> Self:
        return self.but(days=self.first_day + min(self.refit_every, 10)) if self.refit_every else self

    def preview(self) -> Self:
        days = self.first_day + PREVIEW_REFITS * (self.refit_every or 0)
        if self.days or len(self.returns()) < 2 * days:
            return self
        return self.but(days=days)

    def comparison(self) -> Comparison:
        return InBlocks(self.refit_every or 1, self.returns(), bool(self.days))


def course_sample(market: Market, settings: Week10, ticker: str = "") -> dict[str, Any]:
    return {"source": market, "ticker": ticker or settings.security, "rows": (-settings.sample_days, None)}


def first_fit(market: Market, settings: Week10, ticker: str = "") -> Fit:
    return cached_fit(Sample(**course_sample(market, settings, ticker)).returns(), 0, settings.estimation_days)


def conventions(forecast: Forecast) -> list[Forecast]:
    """The forecast, and the other ways of making it that earn full marks."""
    accepted = [forecast]
    if isinstance(forecast, RollingGarch):
        accepted.append(forecast.but(carry=True))
    elif isinstance(forecast, Garch):
        accepted.append(forecast.but(from_sample_variance=True))
    return accepted + [f.but(rounded_z=True) for f in accepted if isinstance(f, FromVariance)]


def course_forecast(method: str, context: Context, ticker: str = "") -> Forecast:
    shared = course_sample(context.market, settings := context.settings, ticker)
    shared.update(p=settings.p, first_day=settings.estimation_days)
    if method == "HS":
        return Historical(window=settings.estimation_days, **shared)
    if method == "EWMA":
        return Ewma(lambda_=settings.lambda_, **shared)
    return Garch(**shared) if method == "GARCH" else RollingGarch(refit_every=settings.refit_every, **shared)
