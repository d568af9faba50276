"""10.ex1: the backtest for a second security.

Right: each method's count, rate and ratio. The student's earlier methods count, mistakes and all.

Marking scheme (generated)
- 2 of 6 points each: jpm_violation_summary["HS"], jpm_violation_summary["EWMA"], jpm_violation_summary["GARCH"];
  Violations exact; Rate within 0.0001% or rounded to 4+ places; Rate / expected rate within 0.0001% or rounded to 2+
  places.
- An answer keeps 75% with: copied-parameters, interpolated-quantile.
- An answer keeps 50% with: constant-mean, days-missing, estimation-days-counted, ewm-std, fit-window-off-by-one,
  late-start, mean-return-subtracted, negative-var, omega-in-percent, omega-over-100, other-expected-rate,
  other-order-statistic, other-ratio, rate-not-a-share, ratio-inverted, recursion-mixes-units, returns-altered,
  simple-returns, start-in-percent, t-distribution, var-in-percent, var-rescaled, window-off-by-one.
- An answer keeps 25% with: alpha-beta-rescaled, constant-factor, day-late, expanding-window, fit-on-decimals,
  fixed-rank, other-lambda, other-multiplier, other-probability, other-securitys-fit, other-window, previous-days-var,
  recursion-a-day-behind, recursion-on-other-returns, recursion-on-other-terms, recursion-with-other-weights,
  unstandardised-t-quantile, variance-for-volatility, weights-do-not-sum, window-ends-early.
- An answer keeps 0% with: demeaned-on-whole-sample, fit-includes-forecast-days, next-days-var, not-the-quantile,
  not-updated-daily, other-sample, other-security, other-securitys-forecasts, other-securitys-returns,
  percent-returns-against-var, recursion-uses-same-day, same-day-return, swapped-weights, upper-tail, var-not-negated,
  violations-count-gains, violations-inverted, whole-sample-fit, whole-sample-quantile, window-includes-today,
  window-never-moves, window-runs-ahead.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from riskgrader.authoring import Answer, Exercise, Mistake, Repeated, TableAnswer, Trait, Uses
from riskgrader.checks.shared.samples import OTHER_SAMPLE, OTHER_SECURITY, Sample, other_tickers
from riskgrader.checks.week10.shared.backtests import (
    RULE_MISTAKES,
    TABLE_MISTAKES,
    TIMING_MISTAKES,
    Summary,
    for_forecast,
    on_reference,
)
from riskgrader.checks.week10.shared.counting import FORECASTS, counted
from riskgrader.checks.week10.shared.forecast_checks import course_returns, forecast_series
from riskgrader.checks.week10.task8_violations import SUMMARY, SUMMARY_FIELDS, count_search
from riskgrader.exercises.common import APPLY
from riskgrader.exercises.week10 import METHODS, Week10


def securities(settings: Week10) -> tuple[str, str]:
    return settings.security, settings.second_security


def uses(method: str) -> list[Uses]:
    earlier, count = FORECASTS[method], counted(Summary, of_second_security=True)
    forecast = Repeated(
        earlier.answer,
        earlier.function,
        arguments=lambda context: {"returns": course_returns(context, context.settings.second_security)},
        swapping=securities,
        like=SECOND[method],
    )
    return [Uses(SECOND[method], count), Uses(forecast, count), Uses(Repeated(SUMMARY[method], swapping=securities))]


def _other_forecasts(counting: Summary) -> list[dict[str, str]]:
    return [{"forecast_of": way["ticker"]} for way in other_tickers(counting.forecast)] if counting.forecast else []


OTHER_FORECASTS = Mistake(
    "other-securitys-forecasts",
    "data",
    "compares the returns with the forecasts for {forecast_of}",
    "Each security needs forecasts of its own. Check whether a variable still holds the earlier ones.",
    _other_forecasts,
    traits=Trait.ALONE,
)
OTHER_RETURNS = Mistake(
    "other-securitys-returns",
    "data",
    "compares the forecasts with {returns_of}'s returns",
    "Check that the returns in the comparison were brought up to date along with the forecasts.",
    lambda counting: [
        {"returns_of": way["ticker"]} for way in other_tickers(counting.forecast or Sample(counting.returns))
    ],
    traits=Trait.ALONE,
)


def summary_of(method: str) -> Answer:
    return TableAnswer(
        "jpm_violation_summary",
        fields=SUMMARY_FIELDS,
        right=lambda context: on_reference(Summary, context, method, context.settings.second_security),
        mistakes=[
            *TABLE_MISTAKES,
            *RULE_MISTAKES,
            *TIMING_MISTAKES,
            *map(for_forecast, (OTHER_SECURITY, OTHER_SAMPLE)),
            OTHER_FORECASTS,
            OTHER_RETURNS,
        ],
        uses=uses(method),
        row=method,
        depth=1,
        search=count_search(f"count of {method} violations for {{second_security}}", method, mistakes=[OTHER_RETURNS]),
    )


def series_of(method: str) -> Answer:
    """A right count may come from a wrong series, so the series is judged too if it is seen."""
    earlier, title = FORECASTS[method].answer, f"{method} VaR for {{second_security}}"
    repeats = Repeated(earlier, swapping=securities)
    return forecast_series("", method, title, earlier.mistakes, lambda s: {"ticker": s.second_security}, repeats)


SECOND = {method: series_of(method) for method in METHODS}
EXERCISE = Exercise(
    "10.ex1",
    "The backtest for {second_security}",
    points=6,
    prompt="Run the whole backtest on {second_security}, and keep its table as `jpm_violation_summary`.",
    answers=[summary_of(method) for method in METHODS],
    extras=list(SECOND.values()),
    group=APPLY,
    topic=r"\b{second_security}\b",
    telltale_code=r"[\"'.]{second_security}\b",
    hints=[
        "Repeat 10.2 to 10.8 with {second_security}'s last {sample_days:,} returns. That includes fitting the "
        "GARCH model again.",
        "Use new names, or put the steps in a function of the returns, so that your earlier answers stay as they are.",
    ],
)
