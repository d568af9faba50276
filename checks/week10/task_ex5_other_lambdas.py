"""10.ex5: EWMA with two other lambdas.

Right: both series, as in 10.5, whose conventions and mistakes apply, and the violation rate of each.
Follows through from their own code of 10.5, and their own series into its rate.

Marking scheme (generated)
- 1 of 4 points each: ewma_090, ewma_097, within 0.1% or rounded to 4+ places.
- 1 of 4 points each: ewma_rates[0.9], ewma_rates[0.97], within 0.0001% or rounded to 4+ places.
- 3 points besides for the written part, which a person marks by its rubric.
- An answer keeps 50% with: days-missing, estimation-days-counted, ewm-std, late-start, mean-return-subtracted,
  negative-var, rate-not-a-share, returns-altered, simple-returns, var-in-percent, var-rescaled.
- An answer keeps 25% with: constant-factor, day-late, other-lambda, other-multiplier, other-probability,
  previous-days-var, recursion-a-day-behind, recursion-on-other-terms, recursion-with-other-weights,
  variance-for-volatility, weights-do-not-sum.
- An answer keeps 0% with: demeaned-on-whole-sample, next-days-var, other-sample, other-security,
  percent-returns-against-var, recursion-uses-same-day, same-day-return, swapped-weights, var-not-negated,
  violations-count-gains, violations-inverted.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from riskgrader.authoring import Answer, Exercise, NumberAnswer, Repeated, Tolerance, Uses, Written
from riskgrader.authoring.extending import Context, Field
from riskgrader.checks.judging.reading import rate
from riskgrader.checks.week10.shared.backtests import (
    ALL_DAYS,
    MISCOUNTED,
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
from riskgrader.exercises.common import COMPARE
from riskgrader.exercises.week10 import Week10


def series_for(name: str, which: int) -> Answer:
    def numbers(settings: Week10) -> dict[float, float]:
        usual, other = settings.lambda_, settings.other_lambdas[which]
        return {usual: other, round(1 - usual, 10): round(1 - other, 10)}

    title = f"EWMA VaR with lambda {{other_lambdas[{which}]}}"
    repeats = Repeated(EWMA, EWMA_VAR, lambda context: {"lambda_": context.settings.other_lambdas[which]}, numbers)
    return forecast_series(name, "EWMA", title, EWMA_MISTAKES, lambda s: {"lambda_": s.other_lambdas[which]}, repeats)


def rate_for(forecast: Answer, which: int) -> Answer:
    def right(context: Context) -> list[Summary]:
        reference = next(iter(forecast.right(context)))
        assert isinstance(reference, Forecast)
        return on_course_forecast(Summary, context, reference)

    return NumberAnswer(
        "ewma_rates",
        fields=[Field("Rate", Tolerance(rel=1e-6, decimals=4), read=rate)],  # Exact but for rounding.
        right=right,
        mistakes=[ALL_DAYS, RATE_UNITS, *RULE_MISTAKES, *TIMING_MISTAKES],
        otherwise=MISCOUNTED,
        uses=[Uses(forecast, counted(Summary))],
        row=f"{{other_lambdas[{which}]}}",
        depth=1,
        search=count_search(f"violation rate with lambda {{other_lambdas[{which}]}}", "EWMA"),
        proves=[forecast],
    )


SERIES = [series_for("ewma_090", 0), series_for("ewma_097", 1)]
RATES = [rate_for(forecast, which) for which, forecast in enumerate(SERIES)]
EXERCISE = Exercise(
    "10.ex5",
    "Other lambdas",
    points=4,
    prompt="Repeat EWMA with lambda = {other_lambdas[0]:g} as `ewma_090` "
    "and with lambda = {other_lambdas[1]:g} as `ewma_097`. "
    "Build `ewma_rates`, a dict from each lambda to its violation rate.",
    answers=[*SERIES, *RATES],
    written=Written(
        3,
        "Compare the rates. What is gained and lost as lambda changes?",
        "A third each: a lower lambda reacts faster; it is noisier and forgets sooner; their own "
        "rates are compared with p.",
        "A lower lambda puts more weight on yesterday, so VaR responds quickly but also sinks "
        "quickly in a lull and is caught out by the next loss. A higher lambda is steadier and "
        "slower. Neither repairs the thin normal tail.",
        items=(
            (1 / 3, "Says which reacts faster"),
            (1 / 3, "Says which is noisier"),
            (1 / 3, "Compares their own rates with p"),
        ),
    ),
    group=COMPARE,
    topic=r"lambda|\u03bb|decay|responsive|{other_lambdas[0]:g}0?\b|{other_lambdas[1]:g}\b",
    discusses=[SUMMARY["EWMA"]],
    telltale_code=r"\b{other_lambdas[1]}\b",
    hints=[
        "This is 10.5 with another lambda. Both weights change with it, since they add up to one.",
        "Count violations as in 10.8, on the same evaluated days. Use each lambda as a key, and its rate, as a "
        "decimal, as the value.",
    ],
)
