"""6.6: the Student-t GARCH, and its comparison with the normal one."""

from typing import Any

from riskgrader.checks.week06.fit_mistakes import CRITERIA, FITTING
from riskgrader.checks.week06.fitting import CRITERIA_FIELDS, NU, Fitting
from riskgrader.checks.week06.own_fits import GARCH_T, Tickers, first, from_fit
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field
from riskgrader.marking.matches import Matches, Search, always
from riskgrader.marking.model import Check
from riskgrader.reference.garch import Distribution


def comparison(name: str, tickers: Tickers, whose: str, **options: Any) -> dict[str, Matches]:
    rows: dict[Distribution, str] = {"normal": "Normal GARCH", "t": "Student-t GARCH"}
    shared = always if name == "comparison" else None
    return {
        dist: from_fit(
            name,
            CRITERIA_FIELDS,
            tickers,
            [dist],
            CRITERIA,
            row=row,
            search=Search(f"AIC and BIC of the {row} for {whose}", is_shared=shared),
            **options,
        )
        for dist, row in rows.items()
    }


def workings(context: Context) -> dict[str, Any]:
    return {"t_persistence": Fitting(context.market, context.settings.security, dist="t").fit().persistence}


COMPARISON = comparison("comparison", first, "{security}", is_reused=True)
CHECK = Check(
    "6.6",
    [
        GARCH_T,
        from_fit("nu", [Field("nu", NU)], first, ["t"], FITTING, search=Search("degrees of freedom"), is_reused=True),
        *COMPARISON.values(),
    ],
    workings=workings,
)
