"""The recipe for a fitted model and all that is read off it, with the tolerances for each figure."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from riskgrader.authoring import (
    Column,
    Field,
    Market,
    Recipe,
    Run,
    Tolerance,
    Values,
    labelled,
    remembered_with_first,
    series,
)
from riskgrader.checks.judging.fits import fits_made, is_multiple
from riskgrader.checks.shared.fit_mistakes import FROM_OWN_SIGMA
from riskgrader.checks.shared.samples import Sample, cached_fit
from riskgrader.reference.garch import Distribution, Fit, Mean, Model, loglikelihood_shift, variance_path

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
SUM_OF_WEIGHTS = Field("persistence", WEIGHT, words=r"persist|\+\W*beta|\bsum\b|total")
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
_PARAMETERS: dict[str, tuple[str, ...]] = {
    "ARCH": (),
    "GARCH": ("beta[1]",),
    "GJR-GARCH": ("beta[1]", "gamma[1]"),
    "symmetric APARCH": ("beta[1]", "delta"),
    "APARCH": ("beta[1]", "gamma[1]", "delta"),
    "normal": (),
    "t": ("nu",),
    "skewt": ("eta", "lambda"),
    "zero": (),
    "constant": ("mu",),
}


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
    sigma_unit: float = 1.0
    sigma_power: float = 1
    sigma_lag: int = 0
    residuals: str = "standardised"
    swapped: str = ""
    persistence: str = "alpha + beta"
    criteria: str = "as fitted"
    beta_of: tuple[str, Distribution] | None = None  # Another fit.
    copied: tuple[str, ...] = ()
    fitted_to: Market | None = None

    def fit(self) -> Fit:
        options = (self.model, self.dist, self.mean, self.scale, self.from_sample_variance)
        return cached_fit(self.returns(), 0, None, *options)

    def may_be_in(self, run: Run) -> bool:
        """Whether such a model was fitted to these returns. With no fit by arch, it may have been written by hand."""
        if not fits_made(run):
            return self.model == "GARCH" and run.may_fit_unseen
        other = self.beta_of and replace(self, ticker=self.beta_of[0], dist=self.beta_of[1], beta_of=None)
        if other and not other.may_be_in(run):
            return False
        names = {"omega", "alpha[1]", *_PARAMETERS[self.model], *_PARAMETERS[self.dist], *_PARAMETERS[self.mean]}
        return _was_fitted(run, frozenset(names), self.returns())

    def values(self) -> Values:
        return _values(self)

    def computed(self) -> Values:
        fit = self.fit()
        parameters = {**fit.parameters, "omega": fit.parameters["omega"] * self.omega_unit}
        alpha, beta = (self.weight_unit * parameters.get(name, 0.0) for name in ("alpha[1]", "beta[1]"))
        if self.beta_of:
            beta = replace(self, ticker=self.beta_of[0], dist=self.beta_of[1]).fit().parameters["beta[1]"]
        if self.swapped == "alpha and beta":
            alpha, beta = beta, alpha
        if self.swapped == "by the mean":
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
        }
        figures = {"alpha[1]": alpha, "beta[1]": beta, "persistence": persistences[self.persistence]}
        return {**parameters, **figures, **self._criteria(fit), **self._series(fit)}

    def _criteria(self, fit: Fit) -> dict[str, float | Column]:
        days = len(fit.z)
        pairs = {
            "as fitted": (fit.aic, fit.bic),
            "decimal": tuple(value - 2 * loglikelihood_shift(days) for value in (fit.aic, fit.bic)),
            "one parameter more": (fit.aic + 2, fit.bic + float(np.log(days))),
            "one parameter fewer": (fit.aic - 2, fit.bic - float(np.log(days))),
        }
        aic, bic = pairs[self.criteria]
        return {"AIC": bic, "BIC": aic} if self.swapped == "AIC and BIC" else {"AIC": aic, "BIC": bic}

    def _series(self, fit: Fit) -> dict[str, Column]:
        returns, sigma = self.returns(), fit.sigma
        shocks = fit.z * sigma
        if self.fitted_to:
            typed = replace(self, source=self.fitted_to).fit().parameters
            used = [typed[n] if n in self.copied else fit.parameters[n] for n in ("omega", "alpha[1]", "beta[1]")]
            sigma = np.sqrt(variance_path(returns.values, used[0], used[1], used[2], sigma[0] ** 2))
            sigma[:250] = np.nan  # Their start is their own.
        if self.sigma_lag:
            sigma = np.roll(sigma, self.sigma_lag)
            sigma[-1 if self.sigma_lag < 0 else 0] = np.nan
        z, reported = shocks / sigma, self.sigma_unit * sigma**self.sigma_power
        residuals = {
            "standardised": z,
            FROM_OWN_SIGMA: returns.values / reported,
            "raw": shocks,
            "raw, in percent": 100 * shocks,
            "over the variance": shocks / sigma**2,
            "over the percent variance": z / (100 * sigma),
            "over one standard deviation": shocks / shocks.std(ddof=1),
            "100 times too large": 100 * z,
            "100 times too small": z / 100,
            "squared": z**2,
            "negated": -z,
        }
        return {"sigma": returns.holding(reported), "z": returns.holding(residuals[self.residuals])}


@remembered_with_first
def _was_fitted(run: Run, names: frozenset[str], returns: Column) -> bool:
    return any(names == fitted and is_multiple(given, returns) for _, fitted, given, _ in fits_made(run))


@lru_cache(maxsize=160)
def _values(fitting: Fitting) -> Values:
    return fitting.computed()


def as_variances(fits: Iterable[Recipe]) -> list[Recipe]:
    """A likelihood that is written by hand may never take the square root."""
    return [replace(fit, sigma_power=2) for fit in fits if isinstance(fit, Fitting)]


def accepted(
    source: Market | Column, tickers: Iterable[str], dists: Iterable[Distribution], model: Model = "GARCH"
) -> list[Fitting]:
    fits = [Fitting(source, ticker, model=model, dist=dist) for ticker in tickers for dist in dists]
    return fits + [replace(fit, from_sample_variance=True) for fit in fits if model == "GARCH"]
