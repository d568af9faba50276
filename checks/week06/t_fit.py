"""6.6: the Student-t GARCH, and its comparison with the normal one."""

from typing import Any

from riskgrader.checks.week06.fit_mistakes import CRITERIA, FITTING
from riskgrader.checks.week06.fitting import CRITERIA_FIELDS, NU, Fitting
from riskgrader.checks.week06.own_fits import GARCH_T, Tickers, first, from_fit
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field
from riskgrader.marking.matches import Matches
from riskgrader.marking.model import Check


def comparison(name: str, tickers: Tickers) -> dict[str, Matches]:
    return {
        "normal": from_fit(name, CRITERIA_FIELDS, tickers, ["normal"], CRITERIA, row="Normal GARCH"),
        "t": from_fit(name, CRITERIA_FIELDS, tickers, ["t"], CRITERIA, row="Student-t GARCH"),
    }


def workings(context: Context) -> dict[str, Any]:
    return {"t_persistence": Fitting(context.market, context.settings.security, dist="t").fit().persistence}


COMPARISON = comparison("comparison", first)
CHECK = Check(
    "6.6",
    [GARCH_T, from_fit("nu", [Field("nu", NU)], first, ["t"], FITTING), *COMPARISON.values()],
    workings=workings,
)
