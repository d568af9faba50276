"""The recipe for a fitted model and all that is read off it, with the tolerances for each figure."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from itertools import product
from operator import attrgetter
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from riskgrader.authoring import Tolerance
from riskgrader.authoring.extending import (
    Changes,
    Column,
    Field,
    Market,
    Need,
    Recipe,
    Run,
    Values,
    labelled,
    series,
    shifted,
)
from riskgrader.checks.judging.fits import MadeFit, fits_made, is_multiple
from riskgrader.checks.shared.fit_mistakes import FROM_OWN_SIGMA
from riskgrader.checks.shared.samples import Sample, cached_fit
from riskgrader.reference import Floats
from riskgrader.reference.garch import PERCENT, Distribution, Fit, Mean, Model, loglikelihood_shift, variance_path

BOTH: tuple[Distribution, ...] = ("normal", "t")

# Library versions and the data's rounding move alpha and beta by 6e-6; the nearest mistake is 7e-4 away.
# The range of these is so narrow that a lone number could match a mistake by luck, so naming needs a closer fit.
WEIGHT = Tolerance(abs=2e-4, decimals=4, naming=0.1)
OMEGA = Tolerance(rel=1e-3, abs=0)  # Right fits differ by 2e-4.
NU = Tolerance(abs=0.01)  # The notes round it to 2 decimals.
SIGMA = Tolerance(rel=1e-3, decimals=4, same_length=True)  # Right fits differ by 7e-5, and mistakes by 2e-2.
RESIDUAL = Tolerance(rel=1e-3, abs=1e-6, decimals=4, same_length=True)  # A return over sigma.
CRITERION = Tolerance(abs=0.05, decimals=2)  # Right fits differ by 0.02, and mistakes by 1.6.

CRITERIA_FIELDS = (labelled("AIC", CRITERION, words="aic"), labelled("BIC", CRITERION, words="bic"))
SUM_OF_WEIGHTS = Field("persistence", WEIGHT, words=r"persist|\+\W*(beta|b\b|\u03b2)|\bsum\b|total")
ALPHA, BETA = ("alpha[1]", "alpha", 1), ("beta[1]", "beta", 2)
_RESULT = ("result", "fit", "res", "model")
FIT_FIELDS = (
    Field("omega", OMEGA, ("parameters", ("omega", 0))),
    Field("alpha[1]", replace(WEIGHT, naming=1), ("parameters", ALPHA)),
    Field("beta[1]", replace(WEIGHT, naming=1), ("parameters", BETA)),
    Field("nu", NU, ("parameters", ("nu", 3)), optional=True),
    Field("sigma", SIGMA, ("sigma",), series),
    Field("z", RESIDUAL, ("z",), series),
    *(Field(name, CRITERION, (_RESULT, name), judged=False) for name in ("AIC", "BIC")),
)
_STEPS_OF_THE_FIT = {"ticker", "rows", "simple", "demeaned", "unit", "model", "dist", "mean", "scale", "fitted_to"}


@dataclass(frozen=True)
class Fitting(Sample):
    """The defaults are the reference; every other field is a step that can go wrong."""

    model: Model = "GARCH"
    dist: Distribution = "normal"
    from_sample_variance: bool = False  # How a hand-written likelihood usually starts.
    mean: Mean = "zero"
    scale: float = 100
    omega_unit: float = 1.0
    weight_unit: float = 1.0
    nu_unit: float = 1.0
    sigma_unit: float = 1.0
    sigma_power: float = 1
    sigma_lag: int = 0
    moving_window: int = 0  # A standard deviation over so many days, in place of the model's.
    residuals: str = "standardised"
    swapped: str = ""
    persistence: str = "alpha + beta"
    criteria: str = "as fitted"
    beta_of: tuple[str, Distribution] | None = None  # Another fit.
    copied: tuple[str, ...] = ()
    fitted_to: Market | None = None
    made: tuple[Fit, Column] | None = None  # The student's own fit and its returns, which the steps then describe.

    def changed(self, changes: Changes) -> Self | None:
        return None if self.made and changes.keys() & _STEPS_OF_THE_FIT else super().changed(changes)

    def returns(self) -> Column:
        return self.made[1] if self.made else super().returns()

    def fit(self) -> Fit:
        options = (self.model, self.dist, self.mean, self.scale, self.from_sample_variance)
        return self.made[0] if self.made else cached_fit(self.returns(), 0, None, *options)

    def unscaled(self, key: str) -> tuple[Self, float]:
        if key == "sigma":
            return self.but(**_RIGHT_FIGURES, residuals=Fitting.residuals, sigma_unit=1.0), self.sigma_unit
        if self.residuals != FROM_OWN_SIGMA:
            return self.but(**_RIGHT_FIGURES, sigma_unit=1.0, sigma_power=1), 1.0
        return self.but(**_RIGHT_FIGURES), 1.0

    def need(self) -> Need | None:
        other = None
        if self.beta_of:
            other = self.but(ticker=self.beta_of[0], dist=self.beta_of[1], beta_of=None, made=None).need()
        returns = None if self.made else self.returns()
        scale = None if self.unit * self.scale == PERCENT else self.scale
        return _Fitted((self.model, self.dist, self.mean), returns, scale, self.from_sample_variance, other)

    def values(self) -> Values:
        return _values(self)

    def computed(self) -> Values:
        fit = self.fit()
        parameters = {**fit.parameters, "omega": fit.parameters["omega"] * self.omega_unit}
        if "nu" in parameters:
            parameters["nu"] *= self.nu_unit
        alpha, beta = (self.weight_unit * parameters.get(name, 0.0) for name in ("alpha[1]", "beta[1]"))
        if self.beta_of:
            beta = self.but(ticker=self.beta_of[0], dist=self.beta_of[1], made=None).fit().parameters.get("beta[1]", 0)
        if self.swapped == "alpha and beta":
            alpha, beta = beta, alpha
        if self.swapped == "by one place":
            alpha, beta = parameters["omega"], alpha
        persistences = {
            "alpha + beta": alpha + beta,
            "beta alone": beta,
            "alpha alone": alpha,
            "alpha times beta": alpha * beta,
            "beta - alpha": beta - alpha,
            "1 - alpha - beta": 1 - alpha - beta,
            "omega + alpha": 1e4 * fit.parameters["omega"] + alpha,
            "omega + beta": 1e4 * fit.parameters["omega"] + beta,
            "omega + alpha + beta": 1e4 * fit.parameters["omega"] + alpha + beta,
            "decimal omega + beta": fit.parameters["omega"] + beta,
            "alpha + beta + nu": alpha + beta + parameters.get("nu", 0.0),
            "omega + alpha + beta + nu": sum(parameters.values()),
        }
        figures = {"alpha[1]": alpha, "beta[1]": beta, "persistence": persistences[self.persistence]}
        return {**parameters, **figures, **self._criteria(fit), **self.series()}

    def _criteria(self, fit: Fit) -> dict[str, float | Column]:
        days = len(fit.z)
        pairs = {
            "as fitted": (fit.aic, fit.bic),
            "decimal": tuple(value - 2 * loglikelihood_shift(days) for value in (fit.aic, fit.bic)),
            "one parameter more": (fit.aic + 2, fit.bic + math.log(days)),
            "one parameter fewer": (fit.aic - 2, fit.bic - math.log(days)),
        }
        aic, bic = pairs[self.criteria]
        if self.swapped == "AIC and BIC":
            aic, bic = bic, aic
        return {"AIC": aic, "BIC": bic}

    def series(self) -> dict[str, Column]:
        return _series(_steps_of_the_series(self))

    def computed_series(self) -> dict[str, Column]:
        fit = self.fit()
        returns, sigma = self.returns(), fit.sigma
        shocks = fit.z * sigma
        if self.fitted_to:
            typed = self.but(source=self.fitted_to).fit().parameters
            used = [typed[n] if n in self.copied else fit.parameters[n] for n in ("omega", "alpha[1]", "beta[1]")]
            sigma = np.sqrt(variance_path(returns.values, used[0], used[1], used[2], sigma[0] ** 2))
            sigma[:250] = np.nan  # Their start is their own.
        if self.moving_window:
            sigma = np.array(pd.Series(returns.values).rolling(self.moving_window).std())
        sigma = shifted(sigma, self.sigma_lag)
        z, reported = shocks / sigma, self.sigma_unit * sigma**self.sigma_power
        residuals: dict[str, Callable[[], Floats]] = {
            "standardised": lambda: z,
            FROM_OWN_SIGMA: lambda: returns.values / reported,
            "raw": lambda: shocks,
            "raw, in percent": lambda: 100 * shocks,
            "over the variance": lambda: shocks / sigma**2,
            "over the percent variance": lambda: z / (100 * sigma),
            "over one standard deviation": lambda: shocks / shocks.std(ddof=1),
            "z-scores of the returns": lambda: (shocks - shocks.mean()) / shocks.std(ddof=1),
            "100 times too large": lambda: 100 * z,
            "100 times too small": lambda: z / 100,
            "squared": lambda: z**2,
            "negated": lambda: -z,
        }
        return {"sigma": returns.holding(reported), "z": returns.holding(residuals[self.residuals]())}


# The steps that change only the figures, as they are when right.
_RIGHT_FIGURES = {
    step: getattr(Fitting, step)
    for step in ("omega_unit", "weight_unit", "nu_unit", "swapped", "persistence", "criteria", "beta_of")
}
_SERIES_STEPS = [field.name for field in fields(Fitting) if field.name not in _RIGHT_FIGURES]
_steps_of_the_series = attrgetter(*_SERIES_STEPS)


@lru_cache(maxsize=128)
def _series(steps: tuple[Any, ...]) -> dict[str, Column]:
    return Fitting(**dict(zip(_SERIES_STEPS, steps, strict=True))).computed_series()


class _Fitted(NamedTuple):
    """Such a model was fitted to these returns. With no fit by arch, it may have been written by hand."""

    choices: tuple[Model, Distribution, Mean]
    returns: Column | None  # None if it is a fit that the student is known to have made.
    scale: float | None  # A right fit may have been made on any scale. A slip in it must be the one that was made.
    is_by_hand: bool
    besides: Need | None

    def is_met_by(self, run: Run) -> bool:
        if self.is_by_hand and not run.may_fit_unseen:
            return False
        if not fits_made(run):
            return self.choices[0] == "GARCH" and run.may_fit_unseen
        if self.besides and not self.besides.is_met_by(run):
            return False
        return self.returns is None or any(self._is_it(made, self.returns) for made in fits_made(run))

    def _is_it(self, made: MadeFit, returns: Column) -> bool:
        if (made.model, made.dist, made.mean) != self.choices or not is_multiple(made.returns, returns):
            return False
        if self.scale is None:
            return True
        made_on = made.rescaled_by * made.returns.values.std() / returns.values.std()
        return bool(abs(made_on / self.scale - 1) < 0.01)


@lru_cache(maxsize=160)
def _values(fitting: Fitting) -> Values:
    return fitting.computed()


def as_variances(fits: Iterable[Recipe]) -> list[Recipe]:
    """A likelihood that is written by hand may never take the square root."""
    return [fit.but(sigma_power=2) for fit in fits if isinstance(fit, Fitting)]


def accepted(
    source: Market | Column, tickers: Iterable[str], dists: Iterable[Distribution], model: Model = "GARCH"
) -> list[Fitting]:
    starts = (False, True) if model == "GARCH" else (False,)
    return [_right_fit(source, ticker, model, dist, start) for start, ticker, dist in product(starts, tickers, dists)]


@lru_cache(maxsize=200)  # The same object is quick to look up in the other caches.
def _right_fit(source: Market | Column, ticker: str, model: Model, dist: Distribution, is_by_hand: bool) -> Fitting:
    return Fitting(source, ticker, model=model, dist=dist, from_sample_variance=is_by_hand)
