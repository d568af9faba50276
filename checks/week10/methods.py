"""The three forecasts of the walk-through, as later tasks draw on them."""

from riskgrader.checks.week10.ewma import EWMA, EWMA_VAR
from riskgrader.checks.week10.forecast_checks import own_forecast
from riskgrader.checks.week10.garch import GARCH, GARCH_VAR
from riskgrader.checks.week10.historical import HS, HS_VAR
from riskgrader.marking.context import Context
from riskgrader.marking.model import Own

SERIES = {"HS": HS, "EWMA": EWMA, "GARCH": GARCH}
FUNCTIONS = {"HS": HS_VAR, "EWMA": EWMA_VAR, "GARCH": GARCH_VAR}


def own_var(context: Context, method: str) -> Own | None:
    return own_forecast(context, SERIES[method], FUNCTIONS[method])
