"""The violations that are right, given a student's own sample, VaR and way of counting."""

from collections.abc import Iterator

import numpy as np

from riskgrader.checks.week10.backtests import Counting
from riskgrader.checks.week10.forecast_checks import column, course_returns
from riskgrader.checks.week10.forecasts import Forecast
from riskgrader.checks.week10.methods import SERIES
from riskgrader.checks.week10.sample import Y
from riskgrader.checks.week10.violation_function import FIND_VIOLATIONS
from riskgrader.marking.context import Context
from riskgrader.marking.model import Given, Own
from riskgrader.runner.plain import Column


def own_samples(context: Context, var: Own | None) -> list[Column]:
    """The returns that a student may rightly set beside their own forecasts."""
    y = context.own(Y)
    samples = [column(y, "returns")] if y and not y.is_right else []
    if var and isinstance(var.recipe, Forecast) and var.recipe.source is context.market:
        samples.append(var.recipe.returns())
    return list(dict.fromkeys([*samples, course_returns(context)]))


def own_estimation_days(context: Context) -> Iterator[tuple[Own, int]]:
    """A forecast that was charged for the wrong window moves the start of the whole backtest."""
    for criterion in SERIES.values():
        slips = context.verdicts[criterion].slips if criterion in context.verdicts else ()
        for slip in (slip for slip in slips if "window" in slip.changes):
            if own := context.own(criterion):
                yield own, slip.changes["window"]


def on_own_var(kind: type[Counting], context: Context, var: Own | None, *samples: Column) -> Iterator[Given]:
    if not var:
        return
    settings, y, forecasts = context.settings, context.own(Y), column(var)
    for returns in samples or own_samples(context, var):
        source = y if var.is_right and y and returns is y.values["returns"] else var
        starts = [(source, settings.estimation_days), *own_estimation_days(context)]
        # A wrong series may begin on a later day, and the backtest with it.
        first = int(np.isfinite(forecasts.on_days_of(returns)).argmax())
        starts += [(var, first)] if not var.is_right and first > settings.estimation_days else []
        yield from (Given(own, kind(settings.p, start, returns=returns, var=forecasts)) for own, start in starts)
        days = returns[settings.estimation_days :]
        if context.is_wrong(FIND_VIOLATIONS) and (
            own := FIND_VIOLATIONS.own(context, days, days.holding(forecasts.on_days_of(days)))
        ):
            yield Given(own, kind(settings.p, settings.estimation_days, given=column(own, "violations")))
