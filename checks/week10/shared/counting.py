"""The violations that are right, given a student's own sample, VaR and way of counting."""

from collections.abc import Callable, Iterator

import numpy as np

from riskgrader.authoring import FunctionAnswer, Tolerance, random_returns, random_var
from riskgrader.authoring.extending import Case, Context, Drawn, Earlier, Field, Given, Own, generated, series
from riskgrader.checks.judging.figures import own_samples, sample_behind
from riskgrader.checks.shared.samples import SEEDS
from riskgrader.checks.week10.shared.backtests import COUNTING_MISTAKES, Violations
from riskgrader.checks.week10.shared.forecast_checks import course_returns
from riskgrader.checks.week10.shared.right_forecasts import course_forecast
from riskgrader.checks.week10.task2_sample import Y
from riskgrader.checks.week10.task4_historical import HS, HS_VAR
from riskgrader.checks.week10.task5_ewma import EWMA, EWMA_VAR
from riskgrader.checks.week10.task6_garch import GARCH, GARCH_VAR

FORECASTS = {"HS": Earlier(HS, HS_VAR), "EWMA": Earlier(EWMA, EWMA_VAR), "GARCH": Earlier(GARCH, GARCH_VAR)}
FLAGS = Field("violations", Tolerance(), read=series)  # Exact, given the student's own VaR.
TIE = Case(returns=generated("[-0.02, -0.03, 0.03, -0.01]", 4), var=generated("[0.02, 0.02, 0.02, 0.02]", 4))


def case(days: int, seed: int, level: float) -> Case:
    return Case(returns=random_returns(days, seed), var=random_var(days, level))


def with_hs_var(context: Context) -> Case:
    var = course_forecast("HS", context).series()
    return Case(returns=course_returns(context)[-len(var) :], var=var)


FIND_VIOLATIONS = FunctionAnswer(
    "find_violations",
    fields=[FLAGS],
    right=lambda returns, var: [Violations(returns=returns, var=var)],
    cases=Drawn(case, (4, 12, 60), SEEDS, (0.002, 0.01)),
    examples=[case(300, 1, 0.005), case(300, 2, 0.01), TIE],
    course_case=with_hs_var,
    mistakes=COUNTING_MISTAKES,
)


def own_estimation_days(context: Context) -> Iterator[tuple[Own, int]]:
    """A forecast that was charged for the wrong window moves the start of the whole backtest."""
    for forecast in (HS, EWMA, GARCH):
        slips = context.verdicts[forecast].slips if forecast in context.verdicts else ()
        for slip in (slip for slip in slips if "window" in slip.changes):
            if own := context.own(forecast):
                yield own, slip.changes["window"]


def counted(kind: type[Violations], of_second_security: bool = False) -> Callable[[Context, Own], Iterator[Given]]:
    """Builds the recipes that count violations of a VaR of the student's own."""

    def build(context: Context, var: Own) -> Iterator[Given]:
        settings, y, forecasts = context.settings, context.own(Y), var.series()
        samples = own_samples(context, Y, var)
        if of_second_security:
            is_of_it = var.recipe and var.recipe.step("ticker") == settings.second_security
            samples = [(is_of_it and sample_behind(var, context)) or course_returns(context, settings.second_security)]
        for returns in samples:
            source = y if var.is_right and y and returns is y.values["returns"] else var
            starts = [(source, settings.estimation_days), *own_estimation_days(context)]
            # A wrong series may begin on a later day, and the backtest with it.
            first = int(np.isfinite(forecasts.on_days_of(returns)).argmax())
            starts += [(var, first)] if not var.is_right and first > settings.estimation_days else []
            yield from (Given(own, kind(settings.p, start, returns=returns, var=forecasts)) for own, start in starts)
            days = returns[settings.estimation_days :]
            arguments = {"returns": days, "var": days.holding(forecasts.on_days_of(days))}
            if context.is_wrong(FIND_VIOLATIONS) and (own := FIND_VIOLATIONS.own(context, **arguments)):
                yield Given(own, kind(settings.p, settings.estimation_days, given=own.series("violations")))

    return build
