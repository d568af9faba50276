"""What the checks of every forecast series and forecast function have in common."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from riskgrader.authoring import Answer, Mistake, Repeated, Search, SeriesAnswer, Tolerance, Uses
from riskgrader.authoring.extending import Case, Column, Context, Field, Own, days_to_shock, series
from riskgrader.checks.judging.units import is_consistent, notes_value, units
from riskgrader.checks.shared.samples import Sample
from riskgrader.checks.week10.shared.forecasts import Forecast
from riskgrader.checks.week10.shared.right_forecasts import conventions, course_forecast, course_sample
from riskgrader.checks.week10.task2_sample import Y

# An order statistic: only rounding of the data moves it (2e-5). The nearest mistake is 2e-2 away, on 2% of days.
QUANTILE = Field("var", Tolerance(rel=1e-4, decimals=4), read=series)
# z = 2.326 moves it by 1.5e-4, and another scale for the fit by 5e-5. The nearest mistake is 2e-3 away.
RECURSION = Field("var", Tolerance(rel=1e-3, decimals=4), read=series)

PROBABILITIES = (0.05, 0.01, 0.025, 0.02)
VALUES = (1, 2.5, 1000)


def course_returns(context: Context, ticker: str = "") -> Column:
    return Sample(**course_sample(context.market, context.settings, ticker)).returns()


def forecast_series(
    name: str,
    method: str,
    title: str,
    mistakes: Sequence[Mistake],
    changes: Callable[[Any], dict[str, Any]] = lambda _: {},
    repeats: Repeated | None = None,
    **options: Any,
) -> Answer:
    """`changes` gives an exercise's own settings, and `repeats` the earlier forecast that it makes again with them."""

    def reference(context: Context) -> Forecast:
        return replace(course_forecast(method, context), **changes(context.settings))

    def on_own_sample(context: Context, y: Own) -> list[Forecast]:
        if y.is_right or reference(context).ticker != context.settings.security:
            return []
        return conventions(replace(reference(context), source=y.series("returns"), rows=(None, None)))

    def forecast_days(context: Context) -> list[np.datetime64]:
        # Refit days, since a fit that sees only its own day is missed on any other.
        dates = reference(context).series().dates
        assert dates is not None
        return days_to_shock(dates[:: context.settings.refit_every])

    field = QUANTILE if method == "HS" else RECURSION
    options |= {"forecast_days": forecast_days, "is_reused": name == "VaR"}
    search = Search(
        title,
        is_daily=True,
        units=units,
        is_consistent=is_consistent,
        is_optional=not name,
        named_unit=notes_value if name == "VaR" else None,
    )
    uses = [Uses(Y, on_own_sample), *([Uses(repeats)] if repeats else [])]
    return SeriesAnswer(
        name,
        fields=[field],
        right=lambda c: conventions(reference(c)),
        mistakes=mistakes,
        uses=uses,
        search=search,
        **options,
    )


def course_case(*names: str) -> Callable[[Context], Case]:
    """A forecast function's arguments in the course's own backtest. `names` are those between `p` and `value`."""

    def case(context: Context) -> Case:
        own = {name: getattr(context.settings, name, context.settings.estimation_days) for name in names}
        return Case(returns=course_returns(context), p=context.settings.p, **own, value=1)

    return case
