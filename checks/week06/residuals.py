"""6.7: standardised residuals."""

from typing import Any

from riskgrader.checks.fits import COPIED_PARAMETERS
from riskgrader.checks.week06.fit_mistakes import FITTING, RESIDUALS, SIGMA_EARLY, SIGMA_LATE
from riskgrader.checks.week06.fitting import RESIDUAL, Fitting
from riskgrader.checks.week06.own_fits import first, from_fit
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field, series
from riskgrader.marking.model import Check
from riskgrader.reference.diagnostics import ljung_box


def workings(context: Context) -> dict[str, Any]:
    statistic, p_value = ljung_box(Fitting(context.market, context.settings.security, dist="t").fit().z ** 2)
    return {"Ljung-Box on z squared, 10 lags": {"statistic": statistic, "p-value": p_value}}


MISTAKES = [*RESIDUALS, SIGMA_EARLY, SIGMA_LATE, *FITTING]
Z = from_fit("z", [Field("z", RESIDUAL, read=series)], first, ["t"], MISTAKES, copied=COPIED_PARAMETERS)
CHECK = Check("6.7", [Z], workings=workings)
