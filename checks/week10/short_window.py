"""10.ex4: historical simulation on a shorter window."""

from collections.abc import Iterator

from riskgrader.checks.week10.forecast_checks import forecast_series
from riskgrader.checks.week10.historical import HS, HS_VAR
from riskgrader.checks.week10.historical_mistakes import HISTORICAL_MISTAKES
from riskgrader.marking.cases import replacing
from riskgrader.marking.context import Context
from riskgrader.marking.model import Check, Own


def own_method(context: Context) -> Iterator[Own | None]:
    settings = context.settings
    if context.is_wrong(HS_VAR):
        yield HS_VAR.own(context, *replacing(HS_VAR.course_case(context), 2, settings.short_window))
    yield context.own_with_literals(HS, {settings.estimation_days: settings.short_window})


HS_500 = forecast_series("hs_500", "HS", HISTORICAL_MISTAKES, lambda s: {"window": s.short_window}, own_method)
CHECK = Check("10.ex4", [HS_500], discusses=[HS])
