"""10.6: GARCH VaR with parameters estimated once."""

from typing import Any

from hypothesis import strategies as st

from riskgrader.checks.fits import COPIED_PARAMETERS
from riskgrader.checks.properties import (
    SEEDS,
    ignores_sign,
    no_look_ahead,
    nothing_filled_from_later,
    returns,
    var_properties,
)
from riskgrader.checks.week10.forecast_checks import PROBABILITIES, RECURSION, VALUES, course_returns, forecast_series
from riskgrader.checks.week10.forecasts import Forecast, Garch, conventions, first_fit
from riskgrader.checks.week10.sample import Y
from riskgrader.checks.week10.variance_mistakes import GARCH_MISTAKES
from riskgrader.marking.cases import Case, built
from riskgrader.marking.context import Context
from riskgrader.marking.functions import Function
from riskgrader.marking.model import Check
from riskgrader.marking.search import one_of
from riskgrader.runner.plain import Column

ESTIMATION_DAYS = (900, 1000, 1100)  # Much less, and estimates fall on a boundary.


def case(estimation_days: int, p: float, days_after: int, seed: int, value: float) -> Case:
    return returns(estimation_days + days_after, seed), p, estimation_days, value


def expected(sample: Column, p: float, estimation_days: int, value: float) -> list[Forecast]:
    return conventions(Garch(sample, p=p, first_day=estimation_days, value=value))


def workings(context: Context) -> dict[str, Any]:
    fit = first_fit(context.market, context.settings)
    return {"initial fit": {**fit.parameters, "persistence": fit.persistence}}


GARCH = forecast_series("VaR", "GARCH", "GARCH VaR", GARCH_MISTAKES, row="GARCH", proves=[Y], copied=COPIED_PARAMETERS)
SMALL = [case(900, 0.05, 5, 1, 1)]
GARCH_VAR = Function(
    "garch_var",
    ("returns", "p", "estimation_days", "value"),
    [RECURSION],
    expected,
    st.builds(case, one_of(ESTIMATION_DAYS), one_of(PROBABILITIES), one_of((5, 40)), one_of(SEEDS), one_of(VALUES)),
    examples=[case(900, 0.025, 750, 1, 2.5), case(1100, 0.05, 550, 2, 10)],
    course_case=lambda c: (course_returns(c), c.settings.p, c.settings.estimation_days, 1),
    mistakes=GARCH_MISTAKES,
    properties=[
        no_look_ahead(lambda case: built(case)[2], count=2),
        nothing_filled_from_later(SMALL[0], 899),
        ignores_sign(SMALL),
        *var_properties(SMALL),
    ],
    count=5,
    window="estimation_days",
)
CHECK = Check("10.6", [GARCH], GARCH_VAR, workings, signs=lambda _: "arch_model|ZeroMean")
