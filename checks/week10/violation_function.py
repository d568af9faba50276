"""10.8, answered as a function."""

from hypothesis import strategies as st

from riskgrader.checks.properties import SEEDS, returns
from riskgrader.checks.week10.backtests import COUNTING_MISTAKES, Violations
from riskgrader.checks.week10.forecast_checks import course_returns
from riskgrader.checks.week10.forecasts import course_forecast
from riskgrader.marking.cases import Case, generated
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field, series
from riskgrader.marking.functions import Function
from riskgrader.marking.search import one_of
from riskgrader.marking.tolerance import Tolerance

FLAGS = Field("violations", Tolerance(), read=series)  # Exact, given the student's own VaR.
TIE = (generated("[-0.02, -0.03, 0.03, -0.01]", 4), generated("[0.02, 0.02, 0.02, 0.02]", 4))


def case(days: int, seed: int, level: float) -> Case:
    return returns(days, seed), generated(f"{level} * (1.5 + np.sin(np.arange({days})))", days)


def course_case(context: Context) -> Case:
    var = course_forecast("HS", context.market, context.settings).series()
    return course_returns(context)[-len(var) :], var


FIND_VIOLATIONS = Function(
    "find_violations",
    ("returns", "var"),
    [FLAGS],
    lambda sample, var: [Violations(returns=sample, var=var)],
    st.builds(case, one_of((4, 12, 60)), one_of(SEEDS), one_of((0.002, 0.01))),
    examples=[case(300, 1, 0.005), case(300, 2, 0.01), TIE],
    course_case=course_case,
    mistakes=COUNTING_MISTAKES,
)
