"""10.ex1: the backtest for a second security."""

from collections.abc import Iterator

from riskgrader.checks.samples import OTHER_SAMPLE, OTHER_SECURITY, Sample, other_tickers
from riskgrader.checks.week10 import backtests
from riskgrader.checks.week10.backtests import Summary, for_forecast, on_reference
from riskgrader.checks.week10.forecast_checks import course_returns, forecast_series
from riskgrader.checks.week10.forecasts import conventions, course_forecast
from riskgrader.checks.week10.methods import FUNCTIONS, SERIES
from riskgrader.checks.week10.own_counts import on_own_var
from riskgrader.checks.week10.violations import SUMMARY, SUMMARY_FIELDS, count_search
from riskgrader.exercises.week10 import METHODS
from riskgrader.marking.cases import replacing
from riskgrader.marking.context import Context
from riskgrader.marking.matches import Matches
from riskgrader.marking.model import Check, Given, Own
from riskgrader.marking.recipes import Known, Mistake, apply


def own_method(context: Context, method: str) -> Iterator[Given]:
    """What the student's own way of working gives for this security, mistakes and all."""
    first, second = context.settings.security, context.settings.second_security
    returns, function = course_returns(context, second), FUNCTIONS[method]
    yield from on_own_var(Summary, context, context.own(SECOND[method]), returns)
    own, reference = context.own(SERIES[method]), course_forecast(method, context.market, context.settings, second)
    slips = [slip for slip in context.verdicts[SERIES[method]].slips if "ticker" not in slip.changes] if own else []
    for forecast in filter(None, (apply(slips, accepted) for accepted in conventions(reference))):
        as_before = Own(own.label if own else "", forecast.values(), is_right=not slips)
        yield from on_own_var(Summary, context, as_before, forecast.returns())
    called = function.own(context, *replacing(function.course_case(context), 0, returns))
    yield from on_own_var(Summary, context, called, returns)
    if table := context.own_with_swapped(SUMMARY[method], first, second):
        yield Given(table, Known(table.values))
    yield from on_own_var(Summary, context, context.own_with_swapped(SERIES[method], first, second), returns)


def summary_of(method: str) -> Matches:
    return Matches(
        "jpm_violation_summary",
        SUMMARY_FIELDS,
        lambda context: on_reference(Summary, context, method, context.settings.second_security),
        [
            *backtests.TABLE_MISTAKES,
            *backtests.RULE_MISTAKES,
            *backtests.REPEATED_TIMING,
            *map(for_forecast, (OTHER_SECURITY, OTHER_SAMPLE)),
        ],
        lambda context: own_method(context, method),
        row=method,
        depth=1,
        search=count_search(f"count of {method} violations for {{second_security}}", method, mistakes=[OTHER_RETURNS]),
    )


def series_of(method: str) -> Matches:
    """A right count may come from a wrong series, so the series is judged too if it is seen."""

    def as_before(context: Context) -> list[Own | None]:
        return [context.own_with_swapped(SERIES[method], context.settings.security, context.settings.second_security)]

    title = f"{method} VaR for {{second_security}}"
    return forecast_series(
        "", method, title, SERIES[method].mistakes, lambda s: {"ticker": s.second_security}, as_before
    )


OTHER_RETURNS = Mistake(
    "other-securitys-returns",
    "data",
    "compares the forecasts with {returns_of}'s returns",
    "Check that the returns in the comparison were brought up to date along with the forecasts.",
    lambda counting: [
        {"returns_of": way["ticker"]} for way in other_tickers(counting.forecast or Sample(counting.returns))
    ],
    alone=True,
)
SECOND = {method: series_of(method) for method in METHODS}
CHECK = Check(
    "10.ex1",
    [summary_of(method) for method in METHODS],
    extras=list(SECOND.values()),
    signs=lambda s: f"[\"'.]{s.second_security}\\b",
)
