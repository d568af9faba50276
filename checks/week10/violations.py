"""10.8: violations and their summary."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from riskgrader.checks.samples import OTHER_SECURITY
from riskgrader.checks.week10 import backtests
from riskgrader.checks.week10.backtests import Counting, Summary, Violations, on_reference
from riskgrader.checks.week10.forecast_checks import column
from riskgrader.checks.week10.methods import SERIES, own_var
from riskgrader.checks.week10.own_counts import on_own_var, own_estimation_days
from riskgrader.checks.week10.violation_function import FIND_VIOLATIONS, FLAGS
from riskgrader.exercises.week10 import METHODS
from riskgrader.marking.context import Context
from riskgrader.marking.fields import labelled
from riskgrader.marking.matches import Matches, Search
from riskgrader.marking.model import Check, Given
from riskgrader.marking.tolerance import Tolerance

SUMMARY_FIELDS = (
    labelled("Violations", Tolerance(), words="viol|count|breach|exceed|hits"),
    labelled("Rate", Tolerance(rel=1e-6, decimals=4), units=(1, 100), words="rate"),  # Exact but for rounding.
    labelled(
        "Rate / expected rate", Tolerance(rel=1e-6, decimals=2), words="ratio"
    ),  # It may be computed from the rounded rate.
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
        is_reused=True,
    )


def count_search(title: str, method: str, **options: Any) -> Search:
    """The count, the rate or the ratio will do. Where the series is never kept, its mistakes show only here."""
    in_series = [m for m in SERIES[method].mistakes if (m.common or m.is_other_work) and not m.is_working]
    mistakes = [*map(backtests.for_forecast, in_series), *backtests.REPEATED_TIMING, backtests.ALL_DAYS]
    return Search(title, SUMMARY_FIELDS, mistakes=[*mistakes, *options.pop("mistakes", ())], **options)


def summary_of(method: str) -> Matches:
    return Matches(
        "violation_summary",
        SUMMARY_FIELDS,
        lambda context: on_reference(Summary, context, method),
        [*backtests.TABLE_MISTAKES, *backtests.RULE_MISTAKES, backtests.for_forecast(OTHER_SECURITY)],
        lambda context: on_own_violations(Summary, context, method),
        row=method,
        search=count_search(f"count of {method} violations", method),
        is_reused=True,
        proves=[VIOLATIONS[method], SERIES[method]],
    )


VIOLATIONS = {method: violations_of(method) for method in METHODS}
SUMMARY = {method: summary_of(method) for method in METHODS}
CHECK = Check(
    "10.8", [*VIOLATIONS.values(), *SUMMARY.values()], FIND_VIOLATIONS, signs=lambda _: "violat|breach|exceed"
)
