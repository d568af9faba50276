"""Recipes for VaR forecasts from a GARCH model, fitted once or again and again."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar, Self

import numpy as np
import scipy

from riskgrader.authoring.extending import (
    Column,
    Comparison,
    Market,
    Need,
    Recipe,
    shifted,
)
from riskgrader.checks.judging.comparisons import InBlocks, from_a_like_start, once_settled
from riskgrader.checks.shared.samples import Sample, cached_fit, returns_of
from riskgrader.checks.week10.shared.forecasts import FromVariance
from riskgrader.checks.week10.shared.needs import GarchFit
from riskgrader.reference import Floats
from riskgrader.reference.garch import Distribution, Fit, Mean
from riskgrader.reference.var import garch_var, normal_var, rolling_garch_var

PREVIEW_REFITS = 5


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
