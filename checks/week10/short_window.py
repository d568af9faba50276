"""10.ex4: historical simulation on a shorter window."""

from collections.abc import Iterator
from dataclasses import replace

from riskgrader.checks.week10.backtests import RULE_MISTAKES, TABLE_MISTAKES, Summary
from riskgrader.checks.week10.forecast_checks import forecast_series
from riskgrader.checks.week10.forecasts import Forecast
from riskgrader.checks.week10.historical import HS, HS_VAR
from riskgrader.checks.week10.historical_mistakes import HISTORICAL_MISTAKES
from riskgrader.checks.week10.own_counts import on_own_var
from riskgrader.checks.week10.violations import SUMMARY_FIELDS, count_search
from riskgrader.exercises.week10 import Week10
from riskgrader.marking.cases import replacing
from riskgrader.marking.context import Context
from riskgrader.marking.matches import Matches
from riskgrader.marking.model import Check, Given, Own
from riskgrader.marking.recipes import Changes, Mistake


def own_method(context: Context) -> Iterator[Own | None]:
    settings = context.settings
    if context.is_wrong(HS_VAR):
        yield HS_VAR.own(context, *replacing(HS_VAR.course_case(context), 2, settings.short_window))
    yield context.own_with_literals(HS, {settings.estimation_days: settings.short_window})


HS_500 = forecast_series(
    "hs_500",
    "HS",
    "HS VaR on {short_window} days",
    HISTORICAL_MISTAKES,
    lambda s: {"window": s.short_window},
    own_method,
)


def on_either_stretch(context: Context) -> list[Summary]:
    """The backtest may start where the others do, or as soon as the shorter window allows."""
    (forecast,) = HS_500.right(context)
    assert isinstance(forecast, Forecast)
    starts = (forecast.first_day, context.settings.short_window)
    return [Summary(forecast.p, start, replace(forecast, first_day=start)) for start in starts]


def on_own_series(context: Context) -> Iterator[Given]:
    for given in on_own_var(Summary, context, context.own(HS_500)):
        yield given
        if isinstance(given.recipe, Summary) and given.recipe.var:
            yield Given(given.source, replace(given.recipe, estimation_days=context.settings.short_window))


def cue(settings: Week10) -> str:
    return rf"^(?!.*{settings.estimation_days}).*(?<![\d,]){settings.short_window}(?!\d)"


def _other_day_counts(summary: Summary) -> list[Changes]:
    days = len(summary.flags()) if summary.forecast else 0
    return [{"divided_by": other} for other in (days - 500, days + 500) if days > 500]


OTHER_DAYS = Mistake(
    "rate-over-other-days",
    "window",
    "is divided by {divided_by:,} days, which is not how many were counted",
    "A shorter window lets the backtest start sooner. Divide by the number of days that you compared.",
    _other_day_counts,
    credit=0.5,
)
COUNT = Matches(
    "",
    SUMMARY_FIELDS,
    on_either_stretch,
    [*TABLE_MISTAKES, *RULE_MISTAKES, OTHER_DAYS],
    on_own_series,
    search=count_search("count of violations on {short_window} days", "HS", is_optional=True, cue=cue),
    proves=[HS_500],
)
CHECK = Check("10.ex4", [HS_500], discusses=[HS], extras=[COUNT], signs=lambda s: rf"\b{s.short_window}\b")
