"""10.ex4: historical simulation on a shorter window.

Right: as in 10.4, whose mistakes and credits apply. One that was charged there costs nothing here, and nor does
whatever their own code for 10.4 gives with this window.
Under other names a count of violations proves it, on either stretch of days.

Marking scheme (generated)
- 4 of 4 points: hs_500, within 0.01% or rounded to 4+ places.
- 3 points besides for the written part, which a person marks by its rubric.
- An answer keeps 75% with: interpolated-quantile.
- An answer keeps 50% with: days-missing, estimation-days-counted, negative-var, other-expected-rate,
  other-order-statistic, other-ratio, rate-not-a-share, rate-over-other-days, ratio-inverted, returns-altered,
  simple-returns, var-in-percent, var-rescaled, window-off-by-one.
- An answer keeps 25% with: constant-factor, day-late, expanding-window, fixed-rank, other-probability, other-window,
  previous-days-var, window-ends-early.
- An answer keeps 0% with: demeaned-on-whole-sample, next-days-var, not-the-quantile, other-sample, other-security,
  percent-returns-against-var, upper-tail, var-not-negated, violations-count-gains, violations-inverted,
  whole-sample-quantile, window-includes-today, window-never-moves, window-runs-ahead.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from riskgrader.authoring import Exercise, Mistake, Repeated, TableAnswer, Uses, Written
from riskgrader.authoring.extending import Context, Given, Own
from riskgrader.checks.week10.shared.backtests import RULE_MISTAKES, TABLE_MISTAKES, Summary
from riskgrader.checks.week10.shared.counting import counted
from riskgrader.checks.week10.shared.forecast_checks import forecast_series
from riskgrader.checks.week10.shared.forecasts import Forecast
from riskgrader.checks.week10.task4_historical import HISTORICAL_MISTAKES, HS, HS_VAR
from riskgrader.checks.week10.task8_violations import SUMMARY_FIELDS, count_search
from riskgrader.exercises.common import COMPARE

AS_BEFORE = Repeated(
    HS,
    HS_VAR,
    arguments=lambda context: {"window": context.settings.short_window},
    numbers=lambda settings: {settings.estimation_days: settings.short_window},
)
HS_500 = forecast_series(
    "hs_500",
    "HS",
    "HS VaR on {short_window} days",
    HISTORICAL_MISTAKES,
    lambda s: {"window": s.short_window},
    AS_BEFORE,
)


@dataclass(frozen=True)
class ShortSummary(Summary):
    other_stretch: int = 0  # The number of days from the other start.


def on_either_stretch(context: Context) -> list[Summary]:
    """The backtest may start where the others do, or as soon as the shorter window allows."""
    (forecast,) = HS_500.right(context)
    assert isinstance(forecast, Forecast)
    usual, soonest, days = forecast.first_day, context.settings.short_window, context.settings.sample_days
    return [
        ShortSummary(forecast.p, start, replace(forecast, first_day=start), other_stretch=days - other)
        for start, other in ((usual, soonest), (soonest, usual))
    ]


def on_own_series(context: Context, var: Own) -> Iterator[Given]:
    """Follow-through: the count is also right if it is that of their own series, from either start."""
    for given in counted(Summary)(context, var):
        yield given
        if isinstance(given.recipe, Summary) and given.recipe.var:
            yield Given(given.source, replace(given.recipe, estimation_days=context.settings.short_window))


OTHER_DAYS = Mistake(
    "rate-over-other-days",
    "window",
    "is divided by {divided_by:,} days, which is not how many were counted",
    "A shorter window lets the backtest start sooner. Divide by the number of days that you compared.",
    lambda summary: [{"divided_by": summary.other_stretch}] if isinstance(summary, ShortSummary) else [],
    credit=0.5,
)
COUNT = TableAnswer(
    "",
    fields=SUMMARY_FIELDS,
    right=on_either_stretch,
    mistakes=[*TABLE_MISTAKES, *RULE_MISTAKES, OTHER_DAYS],
    uses=[Uses(HS_500, on_own_series)],
    search=count_search("count of violations on {short_window} days", "HS", is_optional=True),
    proves=[HS_500],
)
EXERCISE = Exercise(
    "10.ex4",
    "Historical simulation on {short_window:,} days",
    points=4,
    prompt="Repeat historical simulation on the same sample with a window of {short_window:,} days. "
    "Keep the VaR series as `hs_500`.",
    answers=[HS_500],
    extras=[COUNT],
    written=Written(
        3,
        "What changes with the shorter window, and why?",
        "Half for faster adaptation: extreme days count for more and leave sooner. Half for the "
        "price: fewer tail observations make the quantile noisier.",
        "The forecast rises sooner in a crisis and forgets it sooner. It also rests on fewer "
        "returns in the tail, so it jumps further and is less precise.",
        items=(
            (1 / 2, "Says that it adapts faster"),
            (1 / 2, "Says that it is noisier"),
        ),
    ),
    group=COMPARE,
    topic=r"\b{short_window}\b|(short|small)\w* (estimation )?window|half the (window|history)",
    discusses=[HS],
    telltale_code=r"\b{short_window}\b",
    hints=[
        "This is 10.4 with one number changed. Keep the same sample, the same p and the same quantile rule.",
        "For the words, plot the two series together, and think about how long one bad day stays in each window.",
    ],
)
