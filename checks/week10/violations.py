"""10.8: violations and their summary."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from riskgrader.checks.samples import OTHER_SECURITY
from riskgrader.checks.week10 import backtests
from riskgrader.checks.week10.backtests import Counting, Summary, Violations, on_reference
from riskgrader.checks.week10.forecast_checks import column
from riskgrader.checks.week10.methods import own_var
from riskgrader.checks.week10.own_counts import on_own_var, own_estimation_days
from riskgrader.checks.week10.violation_function import FIND_VIOLATIONS, FLAGS
from riskgrader.exercises.week10 import METHODS
from riskgrader.marking.context import Context
from riskgrader.marking.fields import labelled
from riskgrader.marking.matches import Matches
from riskgrader.marking.model import Check, Given
from riskgrader.marking.tolerance import Tolerance

SUMMARY_FIELDS = (
    labelled("Violations", Tolerance()),
    labelled("Rate", Tolerance(rel=1e-6, decimals=4)),  # Exact but for rounding.
    labelled("Rate / expected rate", Tolerance(rel=1e-6, decimals=2)),  # It may be computed from the rounded rate.
)


def on_own_violations(kind: type[Counting], context: Context, method: str) -> Iterator[Given]:
    """Built on whatever the student has: their violations, their function's, or their VaR."""
    settings, var = context.settings, own_var(context, method)
    if own := context.own(VIOLATIONS[method]):
        flags = column(own, "violations")
        flags = flags[np.isfinite(flags.values)]
        evaluated = flags[settings.estimation_days - settings.sample_days :]
        # Days before the first evaluated one are not judged, so only a wrong series can pass them on.
        for given in [evaluated] if own.is_right else [evaluated, flags]:
            yield Given(own, kind(settings.p, settings.estimation_days, given=given))
        for forecast, days in own_estimation_days(context):
            yield Given(forecast, kind(settings.p, days, given=flags[days - settings.sample_days :]))
    yield from on_own_var(kind, context, var)


def violations_of(method: str) -> Matches:
    return Matches(
        "violations",
        [FLAGS],
        lambda context: on_reference(Violations, context, method),
        [*backtests.COUNTING_MISTAKES, replace(backtests.for_forecast(OTHER_SECURITY), needs_corroboration=False)],
        lambda context: on_own_var(Violations, context, own_var(context, method)),
        row=method,
        depth=1,
    )


def summary_of(method: str) -> Matches:
    return Matches(
        "violation_summary",
        SUMMARY_FIELDS,
        lambda context: on_reference(Summary, context, method),
        [*backtests.TABLE_MISTAKES, *backtests.RULE_MISTAKES, backtests.for_forecast(OTHER_SECURITY)],
        lambda context: on_own_violations(Summary, context, method),
        row=method,
    )


VIOLATIONS = {method: violations_of(method) for method in METHODS}
SUMMARY = {method: summary_of(method) for method in METHODS}
CHECK = Check("10.8", [*VIOLATIONS.values(), *SUMMARY.values()], FIND_VIOLATIONS)
