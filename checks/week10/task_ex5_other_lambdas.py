"""10.ex5: EWMA with two other lambdas.

Right: both series, as in 10.5, whose conventions and mistakes apply, and the violation rate of each.
"""

from riskgrader.authoring import Check, Context, Field, Matches, Repeated, Tolerance, Uses
from riskgrader.checks.judging.reading import rate
from riskgrader.checks.week10.shared.backtests import (
    ALL_DAYS,
    RATE_UNITS,
    RULE_MISTAKES,
    TIMING_MISTAKES,
    Summary,
    on_course_forecast,
)
from riskgrader.checks.week10.shared.counting import counted
from riskgrader.checks.week10.shared.forecast_checks import forecast_series
from riskgrader.checks.week10.shared.forecasts import Forecast
from riskgrader.checks.week10.task5_ewma import EWMA, EWMA_MISTAKES, EWMA_VAR
from riskgrader.checks.week10.task8_violations import SUMMARY, count_search
from riskgrader.exercises.week10 import Week10


def series_for(name: str, which: int) -> Matches:
    def numbers(settings: Week10) -> dict[float, float]:
        usual, other = settings.lambda_, settings.other_lambdas[which]
        return {usual: other, round(1 - usual, 10): round(1 - other, 10)}

    title = f"EWMA VaR with lambda {{other_lambdas[{which}]}}"
    repeats = Repeated(EWMA, EWMA_VAR, lambda context: {"lambda_": context.settings.other_lambdas[which]}, numbers)
    return forecast_series(name, "EWMA", title, EWMA_MISTAKES, lambda s: {"lambda_": s.other_lambdas[which]}, repeats)


def rate_for(forecast: Matches, which: int) -> Matches:
    def right(context: Context) -> list[Summary]:
        reference = next(iter(forecast.right(context)))
        assert isinstance(reference, Forecast)
        return on_course_forecast(Summary, context, reference)

    return Matches(
        "ewma_rates",
        [Field("Rate", Tolerance(rel=1e-6, decimals=4), read=rate)],  # Exact but for rounding.
        right,
        [ALL_DAYS, RATE_UNITS, *RULE_MISTAKES, *TIMING_MISTAKES],
        [Uses(forecast, counted(Summary))],
        row=f"{{other_lambdas[{which}]}}",
        depth=1,
        search=count_search(f"violation rate with lambda {{other_lambdas[{which}]}}", "EWMA"),
        proves=[forecast],
    )


SERIES = [series_for("ewma_090", 0), series_for("ewma_097", 1)]
RATES = [rate_for(forecast, which) for which, forecast in enumerate(SERIES)]
CHECK = Check("10.ex5", [*SERIES, *RATES], discusses=[SUMMARY["EWMA"]], signs=r"\b{other_lambdas[1]}\b")
