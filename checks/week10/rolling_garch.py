"""10.ex6: GARCH refitted on a moving window."""

import re
from dataclasses import dataclass
from typing import Any

from hypothesis import strategies as st

from riskgrader.checks.properties import (
    SEEDS,
    ignores_sign,
    no_look_ahead,
    nothing_filled_from_later,
    returns,
    var_properties,
)
from riskgrader.checks.week10.backtests import ALL_DAYS, REPEATED_TIMING, RULE_MISTAKES, Summary, on_reference
from riskgrader.checks.week10.forecast_checks import (
    PROBABILITIES,
    RECURSION,
    VALUES,
    course_returns,
    forecast_series,
    own_forecast,
)
from riskgrader.checks.week10.forecasts import Forecast, RollingGarch, conventions
from riskgrader.checks.week10.garch import ESTIMATION_DAYS
from riskgrader.checks.week10.own_counts import on_own_var
from riskgrader.checks.week10.variance_mistakes import ROLLING_GARCH_MISTAKES
from riskgrader.checks.week10.violations import SUMMARY, SUMMARY_FIELDS
from riskgrader.marking.cases import Case, built
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field, number
from riskgrader.marking.functions import Function
from riskgrader.marking.matches import Matches, Search
from riskgrader.marking.model import Check, Criterion, Fault, Verdict, missing
from riskgrader.marking.search import one_of
from riskgrader.marking.tolerance import Tolerance
from riskgrader.runner.plain import Column

_CLOCK = re.compile(r"(import|from) .*\btime|\.now\(|perf_counter|%time|tqdm")


def case(estimation_days: int, p: float, refit_every: int, refits: int, seed: int, value: float) -> Case:
    """The last block is cut short, as a real sample's may be."""
    return returns(estimation_days + refits * refit_every + 4, seed), p, estimation_days, refit_every, value


def expected(sample: Column, p: float, estimation_days: int, refit_every: int, value: float) -> list[Forecast]:
    return conventions(RollingGarch(sample, p=p, first_day=estimation_days, refit_every=refit_every, value=value))


@dataclass(frozen=True, eq=False)
class Duration(Criterion):
    """Under another name it is enough that a clock is read, since no value is right or wrong."""

    def title(self, settings: Any) -> str:
        return "the run time"

    def judge(self, context: Context) -> Verdict:
        held = [value for value in context.run.held.get(self.name, {}).values() if value is not None]
        if not held:
            program = context.scene.program if context.scene else None
            is_timed = not program or _CLOCK.search(program.document.code)
            is_attempted = any(context.verdicts[criterion].is_answered for criterion in (ROLLING, COUNT))
            return Verdict("right", is_inferred=True) if is_timed and is_attempted else missing()
        if any(isinstance(seconds := number(value), float) and 0 < seconds < float("inf") for value in held):
            return Verdict("right")
        hint = "Read a clock before and after the loop, and subtract the first from the second."
        # Not the value itself, which differs from run to run.
        return Verdict("wrong", [Fault(("other",), "is not a positive number of seconds", hint)])

    def expected(self, context: Context) -> dict[str, Any]:
        return {self.name: "any positive number"}


SMALL = [case(900, 0.05, 5, 0, 1, 1)]
ROLLING = forecast_series("garch_rolling", "rolling GARCH", "rolling GARCH VaR", ROLLING_GARCH_MISTAKES, weight=7)
ROLLING_GARCH_VAR = Function(
    "rolling_garch_var",
    ("returns", "p", "estimation_days", "refit_every", "value"),
    [RECURSION],
    expected,
    st.builds(
        case, one_of(ESTIMATION_DAYS), one_of(PROBABILITIES), one_of((5, 20)), st.just(1), one_of(SEEDS), one_of(VALUES)
    ),
    examples=[case(900, 0.025, 60, 3, 1, 2.5), case(1000, 0.05, 40, 2, 2, 10)],
    course_case=lambda c: (course_returns(c), c.settings.p, c.settings.estimation_days, c.settings.refit_every, 1),
    mistakes=ROLLING_GARCH_MISTAKES,
    # From a refit day: a shock within a block misses a fit that sees only its own day.
    properties=[
        no_look_ahead(lambda case: built(case)[2] + built(case)[3], count=2),
        nothing_filled_from_later(SMALL[0], 899),
        ignores_sign(SMALL),
        *var_properties(SMALL),
    ],
    count=3,
    window="estimation_days",
)
COUNT = Matches(
    "garch_rolling_violations",
    [Field("Violations", Tolerance())],  # Exact, given the student's own series.
    lambda context: on_reference(Summary, context, "rolling GARCH"),
    [*RULE_MISTAKES, *REPEATED_TIMING],
    lambda context: on_own_var(Summary, context, own_forecast(context, ROLLING, ROLLING_GARCH_VAR)),
    depth=1,
    weight=2,
    search=Search("count of rolling GARCH violations", SUMMARY_FIELDS, mistakes=[ALL_DAYS]),
    proves=[ROLLING],
)
CHECK = Check(
    "10.ex6",
    [ROLLING, COUNT, Duration("garch_rolling_seconds")],
    ROLLING_GARCH_VAR,
    discusses=[SUMMARY["GARCH"]],
    signs=lambda s: (
        rf"re_?fit|re_?estim|perf_counter\(|time\.time\(|% *{s.refit_every}\b|range\(.*, *{s.refit_every}\)"
    ),
)
