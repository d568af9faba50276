"""10.ex6: GARCH refitted on a moving window.

Right: the series, for seven tenths of the marks, its count of violations and a run time. Or else a function.
Accepted: restarting from each fit's last variance or carrying it over, cold or warm starts, and z = 2.326 or 2.33.
"""

from riskgrader.authoring import (
    Case,
    Check,
    Column,
    Drawn,
    Earlier,
    Field,
    Function,
    Matches,
    Mistake,
    Search,
    Tolerance,
    Trait,
    Uses,
    no_look_ahead,
    random_returns,
)
from riskgrader.checks.judging.experiments import Duration
from riskgrader.checks.judging.properties import ignores_sign, nothing_filled_from_later, var_properties
from riskgrader.checks.shared.samples import SEEDS
from riskgrader.checks.week10.shared.backtests import ALL_DAYS, RULE_MISTAKES, TIMING_MISTAKES, Summary, on_reference
from riskgrader.checks.week10.shared.counting import counted
from riskgrader.checks.week10.shared.forecast_checks import (
    PROBABILITIES,
    RECURSION,
    VALUES,
    course_case,
    forecast_series,
)
from riskgrader.checks.week10.shared.forecast_mistakes import EXPANDING, NEVER_MOVES, other_values
from riskgrader.checks.week10.shared.forecasts import Forecast, RollingGarch, conventions
from riskgrader.checks.week10.task6_garch import ESTIMATION_DAYS, GARCH_MISTAKES
from riskgrader.checks.week10.task8_violations import SUMMARY, SUMMARY_FIELDS

ROLLING_GARCH_MISTAKES = (
    *GARCH_MISTAKES,
    EXPANDING,
    NEVER_MOVES,
    Mistake(
        "other-refit-interval",
        "method",
        "is refitted every {refit_every} days",
        "Check the number of forecast days between fits.",
        other_values("refit_every", (10, 19, 20, 21, 25, 50, 100, 200, 250)),
        credit=0.5,
        traits=Trait.ALONE,
    ),
)


def case(estimation_days: int, p: float, refit_every: int, refits: int, seed: int, value: float) -> Case:
    """The last block is cut short, as a real sample's may be."""
    returns = random_returns(estimation_days + refits * refit_every + 4, seed)
    return Case(returns=returns, p=p, estimation_days=estimation_days, refit_every=refit_every, value=value)


def expected(returns: Column, p: float, estimation_days: int, refit_every: int, value: float) -> list[Forecast]:
    return conventions(RollingGarch(returns, p=p, first_day=estimation_days, refit_every=refit_every, value=value))


SMALL = [case(900, 0.05, 5, 0, 1, 1)]
ROLLING = forecast_series("garch_rolling", "rolling GARCH", "rolling GARCH VaR", ROLLING_GARCH_MISTAKES, weight=7)
ROLLING_GARCH_VAR = Function(
    "rolling_garch_var",
    [RECURSION],
    expected,
    Drawn(case, ESTIMATION_DAYS, PROBABILITIES, (5, 20), [1], SEEDS, VALUES),
    examples=[case(900, 0.025, 60, 3, 1, 2.5), case(1000, 0.05, 40, 2, 2, 10)],
    course_case=course_case("estimation_days", "refit_every"),
    mistakes=ROLLING_GARCH_MISTAKES,
    # From a refit day: a shock within a block misses a fit that sees only its own day.
    properties=[
        no_look_ahead("estimation_days", "refit_every", count=2),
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
    [*RULE_MISTAKES, *TIMING_MISTAKES],
    [Uses(Earlier(ROLLING, ROLLING_GARCH_VAR), counted(Summary))],
    depth=1,
    weight=2,
    search=Search("count of rolling GARCH violations", SUMMARY_FIELDS, mistakes=[ALL_DAYS]),
    proves=[ROLLING],
)
CHECK = Check(
    "10.ex6",
    [ROLLING, COUNT, Duration("garch_rolling_seconds", of=[ROLLING, COUNT])],
    ROLLING_GARCH_VAR,
    discusses=[SUMMARY["GARCH"]],
    signs=r"re_?fit|re_?estim|perf_counter\(|time\.time\(|% *{refit_every}\b|range\(.*, *{refit_every}\)",
)
