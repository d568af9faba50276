"""10.8: violations and their summary."""

from collections.abc import Iterator

import numpy as np
from hypothesis import strategies as st

from riskgrader.checks.properties import SEEDS, returns
from riskgrader.checks.samples import OTHER_SECURITY
from riskgrader.checks.week10 import backtests
from riskgrader.checks.week10.backtests import Counting, Summary, Violations, on_own_var, on_reference
from riskgrader.checks.week10.forecast_checks import column, course_returns
from riskgrader.checks.week10.forecasts import course_forecast
from riskgrader.checks.week10.methods import own_var
from riskgrader.exercises.week10 import METHODS
from riskgrader.marking.cases import Case, generated
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field, labelled, series
from riskgrader.marking.functions import Function
from riskgrader.marking.matches import Matches
from riskgrader.marking.model import Check, Given
from riskgrader.marking.search import one_of
from riskgrader.marking.tolerance import Tolerance

FLAGS = Field("violations", Tolerance(), read=series)  # Exact, given the student's own VaR.
SUMMARY_FIELDS = (
    labelled("Violations", Tolerance()),
    labelled("Rate", Tolerance(rel=1e-6, decimals=4)),  # Exact but for rounding.
    labelled("Rate / expected rate", Tolerance(rel=1e-6, decimals=4)),
)


def case(days: int, seed: int, level: float) -> Case:
    return returns(days, seed), generated(f"{level} * (1.5 + np.sin(np.arange({days})))", days)


def course_case(context: Context) -> Case:
    var = course_forecast("HS", context.market, context.settings).series()
    return course_returns(context)[-len(var) :], var


def on_own_violations(kind: type[Counting], context: Context, method: str) -> Iterator[Given]:
    """Built on whatever the student has: their violations, their function's, or their VaR."""
    settings, var = context.settings, own_var(context, method)
    own = context.own(VIOLATIONS[method])
    if not own and var and context.is_wrong(FIND_VIOLATIONS):
        days = course_returns(context)[settings.estimation_days :]
        own = FIND_VIOLATIONS.own(context, days, days.holding(column(var).on_days_of(days)))
    if own:
        flags = column(own, "violations")
        flags = flags[np.isfinite(flags.values)]
        evaluated = flags[settings.estimation_days - settings.sample_days :]
        # Days before the first evaluated one are not judged, so only a wrong series can pass them on.
        for given in [evaluated] if own.is_right else [evaluated, flags]:
            yield Given(own, kind(settings.p, settings.estimation_days, given=given))
    yield from on_own_var(kind, context, var)


def violations_of(method: str) -> Matches:
    return Matches(
        "violations",
        [FLAGS],
        lambda context: on_reference(Violations, context, method),
        [*backtests.COUNTING_MISTAKES, backtests.for_forecast(OTHER_SECURITY)],
        lambda context: on_own_var(Violations, context, own_var(context, method)),
        row=method,
        depth=1,
    )


def summary_of(method: str) -> Matches:
    return Matches(
        "violation_summary",
        SUMMARY_FIELDS,
        lambda context: on_reference(Summary, context, method),
        [*backtests.TABLE_MISTAKES, *backtests.RULE_MISTAKES],
        lambda context: on_own_violations(Summary, context, method),
        row=method,
    )


VIOLATIONS = {method: violations_of(method) for method in METHODS}
SUMMARY = {method: summary_of(method) for method in METHODS}
TIE = (generated("[-0.02, -0.03, 0.03, -0.01]", 4), generated("[0.02, 0.02, 0.02, 0.02]", 4))
FIND_VIOLATIONS = Function(
    "find_violations",
    ("returns", "var"),
    [FLAGS],
    lambda sample, var: [Violations(returns=sample, var=var)],
    st.builds(case, one_of((4, 12, 60)), one_of(SEEDS), one_of((0.002, 0.01))),
    examples=[case(300, 1, 0.005), case(300, 2, 0.01), TIE],
    course_case=course_case,
    mistakes=backtests.COUNTING_MISTAKES,
)
CHECK = Check("10.8", [*VIOLATIONS.values(), *SUMMARY.values()], FIND_VIOLATIONS)
