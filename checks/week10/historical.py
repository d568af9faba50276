"""10.4: rolling historical-simulation VaR."""

from hypothesis import strategies as st

from riskgrader.checks.properties import SEEDS, no_look_ahead, nothing_filled_from_later, returns, var_properties
from riskgrader.checks.week10.forecast_checks import QUANTILE, VALUES, course_returns, forecast_series
from riskgrader.checks.week10.forecasts import Historical
from riskgrader.checks.week10.historical_mistakes import HISTORICAL_MISTAKES
from riskgrader.checks.week10.sample import Y
from riskgrader.marking.cases import Case, built
from riskgrader.marking.functions import Function
from riskgrader.marking.model import Check
from riskgrader.marking.search import one_of
from riskgrader.runner.plain import Column

# Window times p is whole, which is where all the right quantile rules agree.
WINDOWS_AND_PROBABILITIES = ((20, 0.05), (40, 0.05), (50, 0.1), (80, 0.025), (100, 0.02), (200, 0.01), (250, 0.02))


def case(window_and_p: tuple[int, float], days_after: int, seed: int, value: float) -> Case:
    window, p = window_and_p
    return returns(window + days_after, seed), p, window, value


def expected(sample: Column, p: float, window: int, value: float) -> list[Historical]:
    return [Historical(sample, p=p, first_day=window, window=window, value=value)]


HS = forecast_series("VaR", "HS", "HS VaR", HISTORICAL_MISTAKES, row="HS", proves=[Y])
HS_VAR = Function(
    "hs_var",
    ("returns", "p", "window", "value"),
    [QUANTILE],
    expected,
    st.builds(case, one_of(WINDOWS_AND_PROBABILITIES), one_of((5, 30, 60)), one_of(SEEDS), one_of(VALUES)),
    examples=[case((120, 0.025), 300, 1, 2.5), case((200, 0.05), 220, 2, 10), case((1000, 0.01), 60, 3, 1)],
    course_case=lambda c: (course_returns(c), c.settings.p, c.settings.estimation_days, 1),
    mistakes=HISTORICAL_MISTAKES,
    window="window",
    properties=[
        no_look_ahead(lambda case: (built(case)[2] + len(built(case)[0])) // 2),
        nothing_filled_from_later(case((20, 0.05), 5, 1, 1), 10),
        *var_properties(),
    ],
)
CHECK = Check("10.4", [HS], HS_VAR, signs=lambda _: "quantile|percentile|nsmallest")
