"""10.8: violations and their summary.

Right: a 1 wherever the return is strictly below minus the student's own VaR, and each method's count, rate and ratio.
Or else a function. The mistakes, which later counts share, are in shared/backtests.py.
Follows through from their own `y` of 10.2 and VaR of 10.4 to 10.6, and their own violations into the summary.

Marking scheme (generated)
- 1.33 of 8 points each: violations["HS"], violations["EWMA"], violations["GARCH"], exact.
- 1.33 of 8 points each: violation_summary["HS"], violation_summary["EWMA"], violation_summary["GARCH"]; Violations
  exact; Rate within 0.0001% or rounded to 4+ places; Rate / expected rate within 0.0001% or rounded to 2+ places.
- Or all of them for find_violations(), exact. With both, the lower mark counts.
- An answer keeps 75% with: changes-argument, interpolated-quantile, ties-count.
- An answer keeps 50% with: constant-mean, course-settings-only, days-missing, estimation-days-counted,
  ignores-argument, negative-var, other-expected-rate, other-ratio, rate-not-a-share, ratio-inverted,
  recursion-mixes-units, start-in-percent, var-in-percent.
- An answer keeps 25% with: day-late, other-lambda, other-probability, other-window, previous-days-var.
- An answer keeps 0% with: next-days-var, other-sample, other-security, percent-returns-against-var, same-day-return,
  upper-tail, var-not-negated, violations-count-gains, violations-inverted, whole-sample-fit, window-includes-today,
  window-never-moves.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from riskgrader.authoring import Answer, Exercise, Search, SeriesAnswer, TableAnswer, Tolerance, Trait, Uses
from riskgrader.authoring.extending import Context, Given, Own, labelled
from riskgrader.checks.shared.samples import OTHER_SECURITY
from riskgrader.checks.week10.shared.backtests import (
    ALL_DAYS,
    COUNTING_MISTAKES,
    MISCOUNTED,
    RULE_MISTAKES,
    TABLE_MISTAKES,
    TIMING_MISTAKES,
    Summary,
    Violations,
    for_forecast,
    on_reference,
)
from riskgrader.checks.week10.shared.counting import FIND_VIOLATIONS, FLAGS, FORECASTS, counted, own_estimation_days
from riskgrader.exercises.week10 import METHODS

_COUNTED = "viol|count|breach|exce[ep]|hits|rate|ratio"
SUMMARY_FIELDS = (
    labelled("Violations", Tolerance(), words="viol|count|breach|exce[ep]|hits", kin="rate|ratio"),
    labelled(
        "Rate", Tolerance(rel=1e-6, decimals=4), units=(1, 100), words="rate", kin=_COUNTED
    ),  # Exact but for rounding.
    labelled(
        "Rate / expected rate", Tolerance(rel=1e-6, decimals=2), words=r"\bratio|\bvr\b", kin=_COUNTED
    ),  # The rate may be rounded.
)


def own_violations(kind: type[Violations], method: str) -> list[Uses]:
    """What an answer that is built on violations uses: the student's own violations, and their own VaR."""

    def build(context: Context, own: Own) -> Iterator[Given]:
        settings, flags = context.settings, own.series("violations")
        flags = flags[np.isfinite(flags.values)]
        evaluated = flags[settings.estimation_days - settings.sample_days :]
        # Days before the first evaluated one are not judged, so only a wrong series can pass them on.
        for given in [evaluated] if own.is_right else [evaluated, flags]:
            yield Given(own, kind(settings.p, settings.estimation_days, given=given))
        for forecast, days in own_estimation_days(context):
            yield Given(forecast, kind(settings.p, days, given=flags[days - settings.sample_days :]))

    return [Uses(VIOLATIONS[method], build), Uses(FORECASTS[method], counted(kind))]


def violations_of(method: str) -> Answer:
    return SeriesAnswer(
        "violations",
        fields=[FLAGS],
        right=lambda context: on_reference(Violations, context, method),
        mistakes=[*COUNTING_MISTAKES, for_forecast(OTHER_SECURITY)],
        uses=[Uses(FORECASTS[method], counted(Violations))],
        row=method,
        depth=1,
        is_reused=True,
    )


def count_search(title: str, method: str, **options: Any) -> Search:
    """The count, the rate or the ratio will do. Where the series is never kept, its mistakes show only here."""
    likely = (m for m in FORECASTS[method].answer.mistakes if m.traits & (Trait.COMMON | Trait.OTHER_WORK))
    in_series = [mistake for mistake in likely if Trait.WORKING not in mistake.traits]
    mistakes = [*map(for_forecast, in_series), *TIMING_MISTAKES, ALL_DAYS]
    return Search(title, SUMMARY_FIELDS, mistakes=[*mistakes, *options.pop("mistakes", ())], **options)


def summary_of(method: str) -> Answer:
    return TableAnswer(
        "violation_summary",
        fields=SUMMARY_FIELDS,
        right=lambda context: on_reference(Summary, context, method),
        mistakes=[*TABLE_MISTAKES, *RULE_MISTAKES, for_forecast(OTHER_SECURITY)],
        otherwise=MISCOUNTED,
        uses=own_violations(Summary, method),
        row=method,
        search=count_search(f"count of {method} violations", method),
        is_reused=True,
        proves=[VIOLATIONS[method], FORECASTS[method].answer],
    )


VIOLATIONS = {method: violations_of(method) for method in METHODS}
SUMMARY = {method: summary_of(method) for method in METHODS}
EXERCISE = Exercise(
    "10.8",
    "Violations",
    points=8,
    prompt="A violation is a return strictly below minus VaR. Build `violations`, 0 or 1 for each evaluated day "
    'and each of `"HS"`, `"EWMA"` and `"GARCH"`, and `violation_summary`, with `"Violations"`, `"Rate"` '
    'and `"Rate / expected rate"` for each. Or write `find_violations(returns, var)`.',
    answers=[*VIOLATIONS.values(), *SUMMARY.values()],
    function=FIND_VIOLATIONS,
    telltale_code="violat|breach|exceed",
    hints=[
        "Keep only the evaluated days, which are those after the first {estimation_days:,}. On each, compare the "
        "return with minus that day's VaR.",
        "A comparison gives True or False, which `astype(int)` turns into 1 or 0. Put the three methods side by "
        "side in a DataFrame.",
        "The count is a column's sum, and the rate is its mean, as a decimal. The last figure is the rate divided "
        "by p.",
    ],
)
