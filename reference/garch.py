"""Week 6: fitting volatility models with `arch`, and moving between percent and decimal units."""

import warnings
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import scipy

from riskgrader.reference import Floats

Model = Literal["GARCH", "ARCH", "APARCH", "symmetric APARCH", "GJR-GARCH"]
Distribution = Literal["normal", "t", "skewt"]
Mean = Literal["zero", "constant"]

PERCENT = 100.0
_ORDERS: dict[Model, dict[str, Any]] = {
    "GARCH": {"vol": "GARCH", "p": 1, "q": 1},
    "ARCH": {"vol": "ARCH", "p": 1},
    "APARCH": {"vol": "APARCH", "p": 1, "o": 1, "q": 1},
    "symmetric APARCH": {"vol": "APARCH", "p": 1, "o": 0, "q": 1},
    "GJR-GARCH": {"vol": "GARCH", "p": 1, "o": 1, "q": 1},
}


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted model. Parameters and volatility are in decimals; the likelihood is on the fitted scale."""

    parameters: dict[str, float]
    sigma: Floats
    z: Floats  # Standardised residuals: each return over its own volatility.
    loglikelihood: float
    converged: bool

    @property
    def persistence(self) -> float:
        """The share of a variance shock that is left a day later."""
        return self.parameters["alpha[1]"] + self.parameters.get("beta[1]", 0.0)

    @property
    def aic(self) -> float:
        return 2 * len(self.parameters) - 2 * self.loglikelihood

    @property
    def bic(self) -> float:
        return float(np.log(len(self.z))) * len(self.parameters) - 2 * self.loglikelihood


def fit_volatility(
    returns: Floats,
    model: Model = "GARCH",
    dist: Distribution = "normal",
    *,
    mean: Mean = "zero",
    scale: float = PERCENT,
    first_variance: float | None = None,
) -> Fit:
    """Fit by maximum likelihood on `scale * returns`, because the optimiser stalls on a tiny omega.

    `first_variance` replaces arch's own start for the recursion, a weighted mean of early squared returns.
    """
    from arch import arch_model  # Slow to import, and commands that only read marks never fit.

    specification = arch_model(scale * returns, mean=mean, dist=dist, rescale=False, **_ORDERS[model])
    backcast = None if first_variance is None else first_variance * omega_factor(scale)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The caller reads `converged`.
        result = specification.fit(disp="off", show_warning=False, backcast=backcast)
    parameters = {str(name): float(value) for name, value in result.params.items()}
    # APARCH models sigma ** delta, so its omega has that power of the returns' unit.
    parameters["omega"] /= omega_factor(scale, parameters.get("delta", 2))
    volatility = np.asarray(result.conditional_volatility, dtype=float)
    z = np.asarray(result.resid, dtype=float) / volatility
    return Fit(parameters, volatility / scale, z, float(result.loglikelihood), result.convergence_flag == 0)


def omega_factor(scale: float = PERCENT, power: float = 2) -> float:
    """What omega is multiplied by when returns are multiplied by `scale`."""
    return float(scale**power)


def loglikelihood_shift(days: int, scale: float = PERCENT) -> float:
    """The log Jacobian: add it to a log-likelihood of scaled returns to get that of decimal returns."""
    return days * float(np.log(scale))


def variance_path(returns: Floats, omega: float, alpha: float, beta: float, first: float) -> Floats:
    """The GARCH(1,1) recursion. Position 0 holds `first`; position t uses return t - 1."""
    shocks = omega + alpha * returns[:-1] * returns[:-1]
    return np.asarray(scipy.signal.lfilter([1], [1, -beta], np.concatenate([[first], shocks])))


def normal_loglikelihood(returns: Floats, variances: Floats) -> float:
    return float(-0.5 * np.sum(np.log(2 * np.pi * variances) + returns**2 / variances))
