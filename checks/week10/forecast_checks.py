"""What the checks of every forecast series and forecast function have in common."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from riskgrader.checks.samples import Sample
from riskgrader.checks.week10.forecasts import Forecast, conventions, course_forecast, course_sample
from riskgrader.checks.week10.own_units import is_consistent, units
from riskgrader.checks.week10.sample import Y
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field, series
from riskgrader.marking.functions import Function
from riskgrader.marking.matches import Matches, Search
from riskgrader.marking.model import Given, Own
from riskgrader.marking.recipes import Known, Mistake
from riskgrader.marking.tolerance import Tolerance
from riskgrader.runner.plain import Column

# An order statistic: only rounding of the data moves it (2e-5). The nearest mistake is 2e-2 away, on 2% of days.
QUANTILE = Field("var", Tolerance(rel=1e-4, decimals=4), read=series)
# z = 2.326 moves it by 1.5e-4, and another scale for the fit by 5e-5. The nearest mistake is 2e-3 away.
RECURSION = Field("var", Tolerance(rel=1e-3, decimals=4), read=series)

PROBABILITIES = (0.05, 0.01, 0.025, 0.02)
VALUES = (1, 2.5, 1000)


def column(own: Own, key: str = "var") -> Column:
    values = own.values[key]
    assert isinstance(values, Column)
    return values


def course_returns(context: Context, ticker: str = "") -> Column:
    return Sample(**course_sample(context.market, context.settings, ticker)).returns()


def forecast_series(
    name: str,
    method: str,
    title: str,
    mistakes: Sequence[Mistake],
    changes: Callable[[Any], dict[str, Any]] = lambda _: {},
    own_method: Callable[[Context], Iterable[Own | None]] = lambda _: (),
    **options: Any,
) -> Matches:
    """`changes` gives an exercise's own settings, and `own_method` what the student's earlier code gives with them."""

    def reference(context: Context) -> Forecast:
        return replace(course_forecast(method, context.market, context.settings), **changes(context.settings))

    def follows(context: Context) -> Iterator[Given]:
        if (y := context.own(Y)) and not y.is_right and reference(context).ticker == context.settings.security:
            on_own_sample = replace(reference(context), source=column(y, "returns"), rows=(None, None))
            yield from (Given(y, forecast) for forecast in conventions(on_own_sample))
        for own in filter(None, own_method(context)):
            evaluated = reference(context).series()
            yield Given(own, Known({"var": evaluated.holding(column(own).on_days_of(evaluated))}))

    def forecast_days(context: Context) -> list[np.datetime64]:
        # Refit days, since a fit that sees only its own day is missed on any other. A late one comes first:
        # it leaves the most earlier forecasts to move.
        dates = reference(context).series().dates
        assert dates is not None
        refit_days = dates[:: context.settings.refit_every]
        return [refit_days[int(share * (len(refit_days) - 1))] for share in (0.8, 0, 0.3, 0.55)]

    field = QUANTILE if method == "HS" else RECURSION
    options |= {"forecast_days": forecast_days, "is_reused": name == "VaR"}
    search = Search(title, is_daily=True, units=units, is_consistent=is_consistent, is_optional=not name)
    return Matches(name, [field], lambda c: conventions(reference(c)), mistakes, follows, search=search, **options)


def own_forecast(context: Context, values: Matches, function: Function) -> Own | None:
    """The student's series for the course's sample, from whichever form they answered in."""
    return context.own(values) or function.own(context, *function.course_case(context))
