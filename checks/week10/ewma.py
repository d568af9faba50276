"""10.5: EWMA VaR."""

import math

from hypothesis import strategies as st

from riskgrader.checks.properties import (
    SEEDS,
    ignores_sign,
    no_look_ahead,
    nothing_filled_from_later,
    returns,
    var_properties,
)
from riskgrader.checks.week10.forecast_checks import PROBABILITIES, RECURSION, VALUES, course_returns, forecast_series
from riskgrader.checks.week10.forecasts import Ewma, Forecast, conventions
from riskgrader.checks.week10.sample import Y
from riskgrader.checks.week10.variance_mistakes import EWMA_MISTAKES
from riskgrader.exercises.week10 import BURNT_IN
from riskgrader.marking.cases import Case, built
from riskgrader.marking.functions import Function
from riskgrader.marking.model import Check
from riskgrader.marking.search import one_of
from riskgrader.runner.plain import Column

LONGEST_START = 250  # Days that a student may average for the first variance.


def case(lambda_: float, p: float, days_after: int, seed: int, value: float) -> Case:
    """Evaluation begins only when every way of starting has been forgotten."""
    estimation_days = LONGEST_START + 10 * math.ceil(math.log(BURNT_IN, lambda_) / 10)
    return returns(estimation_days + days_after, seed), p, lambda_, estimation_days, value


def expected(sample: Column, p: float, lambda_: float, estimation_days: int, value: float) -> list[Forecast]:
    return conventions(Ewma(sample, p=p, first_day=estimation_days, lambda_=lambda_, value=value))


EWMA = forecast_series("VaR", "EWMA", "EWMA VaR", EWMA_MISTAKES, row="EWMA", proves=[Y])
EWMA_VAR = Function(
    "ewma_var",
    ("returns", "p", "lambda_", "estimation_days", "value"),
    [RECURSION],
    expected,
    st.builds(
        case, one_of((0.94, 0.9, 0.97, 0.8)), one_of(PROBABILITIES), one_of((5, 40)), one_of(SEEDS), one_of(VALUES)
    ),
    examples=[case(0.92, 0.025, 700, 1, 2.5), case(0.96, 0.05, 530, 2, 10)],
    course_case=lambda c: (course_returns(c), c.settings.p, c.settings.lambda_, c.settings.estimation_days, 1),
    mistakes=EWMA_MISTAKES,
    properties=[
        no_look_ahead(lambda case: built(case)[3] + 2),
        # Before the start is forgotten, to see whether it was taken from the whole sample.
        no_look_ahead(lambda _: 510, cases=[(returns(550, 1), 0.05, 0.98, 510, 1)]),
        nothing_filled_from_later(case(0.94, 0.05, 5, 1, 1), 10),
        ignores_sign(),
        *var_properties(),
    ],
)
CHECK = Check("10.5", [EWMA], EWMA_VAR, signs=lambda _: "ewm")
