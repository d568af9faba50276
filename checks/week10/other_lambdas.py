"""10.ex5: EWMA with two other lambdas."""

from collections.abc import Iterator

from riskgrader.checks.week10 import backtests
from riskgrader.checks.week10.backtests import Summary, on_course_forecast
from riskgrader.checks.week10.ewma import EWMA, EWMA_VAR
from riskgrader.checks.week10.forecast_checks import forecast_series
from riskgrader.checks.week10.forecasts import Forecast
from riskgrader.checks.week10.own_counts import on_own_var
from riskgrader.checks.week10.variance_mistakes import EWMA_MISTAKES
from riskgrader.checks.week10.violations import SUMMARY, count_search
from riskgrader.marking.cases import replacing
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field, number, only_cell
from riskgrader.marking.matches import Matches
from riskgrader.marking.model import Check, Own
from riskgrader.marking.tolerance import Tolerance, Value
from riskgrader.runner.plain import Plain


def rate(found: Plain) -> Value | None:
    return number(only_cell(found, "Rate", "Violation rate"))


def series_for(name: str, which: int) -> Matches:
    def own_method(context: Context) -> Iterator[Own | None]:
        usual, other = context.settings.lambda_, context.settings.other_lambdas[which]
        if context.is_wrong(EWMA_VAR):
            yield EWMA_VAR.own(context, *replacing(EWMA_VAR.course_case(context), 2, other))
        yield context.own_with_literals(EWMA, {usual: other, round(1 - usual, 10): round(1 - other, 10)})

    return forecast_series(
        name,
        "EWMA",
        f"EWMA VaR with lambda {{other_lambdas[{which}]}}",
        EWMA_MISTAKES,
        lambda s: {"lambda_": s.other_lambdas[which]},
        own_method,
    )


def rate_for(forecast: Matches, which: int) -> Matches:
    def right(context: Context) -> list[Summary]:
        reference = next(iter(forecast.right(context)))
        assert isinstance(reference, Forecast)
        return on_course_forecast(Summary, context, reference)

    return Matches(
        "ewma_rates",
        [Field("Rate", Tolerance(rel=1e-6, decimals=4), read=rate)],  # Exact but for rounding.
        right,
        [backtests.ALL_DAYS, backtests.RATE_UNITS, *backtests.RULE_MISTAKES, *backtests.REPEATED_TIMING],
        lambda context: on_own_var(Summary, context, context.own(forecast)),
        row=lambda settings: str(settings.other_lambdas[which]),
        depth=1,
        search=count_search(f"violation rate with lambda {{other_lambdas[{which}]}}", "EWMA"),
        proves=[forecast],
    )


FORECASTS = [series_for("ewma_090", 0), series_for("ewma_097", 1)]
RATES = [rate_for(forecast, which) for which, forecast in enumerate(FORECASTS)]
CHECK = Check("10.ex5", [*FORECASTS, *RATES], discusses=[SUMMARY["EWMA"]], signs=lambda s: rf"\b{s.other_lambdas[1]}\b")
