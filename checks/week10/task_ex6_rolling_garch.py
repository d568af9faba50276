"""10.ex6: GARCH refitted on a moving window.

Right: the series, for seven tenths of the marks, its count of violations and a run time. Or else a function.
Accepted: restarting from each fit's last variance or carrying it over, cold or warm starts, and z = 2.326 or 2.33.
Follows through from their own sample of 10.2, and their own series into its count.

Marking scheme (generated)
- 3.5 of 5 points: garch_rolling, within 0.1% or rounded to 4+ places.
- 1 of 5 points: garch_rolling_violations, exact.
- 0.5 of 5 points: garch_rolling_seconds.
- Or all of them for rolling_garch_var(), within 0.1% or rounded to 4+ places. With both, the lower mark counts.
- 4 points besides for the written part, which a person marks by its rubric.
- An answer keeps 75% with: changes-argument, copied-parameters.
- An answer keeps 50% with: constant-mean, course-settings-only, days-missing, early-days-filled,
  estimation-days-counted, fit-window-off-by-one, ignores-argument, late-start, mean-return-subtracted, negative-var,
  omega-in-percent, omega-over-100, other-refit-interval, recursion-mixes-units, returns-altered, simple-returns,
  start-in-percent, t-distribution, var-in-percent, var-rescaled.
- An answer keeps 25% with: alpha-beta-rescaled, constant-factor, day-late, expanding-window, fit-on-decimals,
  other-multiplier, other-probability, other-securitys-fit, other-window, previous-days-var, recursion-a-day-behind,
  recursion-on-other-returns, recursion-on-other-terms, recursion-with-other-weights, unstandardised-t-quantile,
  variance-for-volatility.
- An answer keeps 0% with: demeaned-on-whole-sample, depends-on-sign, does-not-scale, falls-with-p,
  fit-includes-forecast-days, look-ahead, next-days-var, not-a-loss, not-updated-daily, other-sample, other-security,
  percent-returns-against-var, recursion-uses-same-day, same-day-return, swapped-weights, var-not-negated,
  violations-count-gains, violations-inverted, whole-sample-fit, window-never-moves.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from riskgrader.authoring import (
    Exercise,
    FunctionAnswer,
    Mistake,
    NumberAnswer,
    Search,
    Tolerance,
    Trait,
    Uses,
    Written,
    no_look_ahead,
    random_returns,
)
from riskgrader.authoring.extending import Case, Column, Drawn, Earlier, Field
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
from riskgrader.checks.week10.shared.forecasts import Forecast
from riskgrader.checks.week10.shared.garch_forecasts import RollingGarch
from riskgrader.checks.week10.shared.right_forecasts import conventions
from riskgrader.checks.week10.task6_garch import ESTIMATION_DAYS, GARCH_MISTAKES
from riskgrader.checks.week10.task8_violations import SUMMARY, SUMMARY_FIELDS
from riskgrader.exercises.common import EXTEND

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
ROLLING_GARCH_VAR = FunctionAnswer(
    "rolling_garch_var",
    fields=[RECURSION],
    right=expected,
    cases=Drawn(case, ESTIMATION_DAYS, PROBABILITIES, (5, 20), [1], SEEDS, VALUES),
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
COUNT = NumberAnswer(
    "garch_rolling_violations",
    fields=[Field("Violations", Tolerance())],  # Exact, given the student's own series.
    right=lambda context: on_reference(Summary, context, "rolling GARCH"),
    mistakes=[*RULE_MISTAKES, *TIMING_MISTAKES],
    uses=[Uses(Earlier(ROLLING, ROLLING_GARCH_VAR), counted(Summary))],
    depth=1,
    weight=2,
    search=Search("count of rolling GARCH violations", SUMMARY_FIELDS, mistakes=[ALL_DAYS]),
    proves=[ROLLING],
)
EXERCISE = Exercise(
    "10.ex6",
    "Rolling GARCH",
    points=5,
    prompt="Refit the GARCH model every {refit_every} forecast days on the latest "
    "{estimation_days:,} returns, still updating the variance daily. Keep the VaR series as "
    "`garch_rolling`, its violation count as `garch_rolling_violations` and the run time as "
    "`garch_rolling_seconds`. Or write "
    "`rolling_garch_var(returns, p, estimation_days, refit_every, value)`.",
    answers=[ROLLING, COUNT, Duration("garch_rolling_seconds", of=[ROLLING, COUNT])],
    function=ROLLING_GARCH_VAR,
    written=Written(
        4,
        "How do the results and the run time compare with the fixed-parameter model?",
        "Half for comparing their two violation counts or paths. A quarter for the cost in time. "
        "A quarter for a reason: parameters can follow the data, but add estimation noise.",
        "The two paths are close, since both react to the same squared returns, and refitting need "
        "not bring the count nearer its target. It lets the parameters drift with the market, at "
        "the price of noisier estimates and many fits in place of one.",
        items=(
            (1 / 2, "Compares their two results"),
            (1 / 4, "Gives the cost in time"),
            (1 / 4, "Gives a reason"),
        ),
    ),
    group=EXTEND,
    topic=r"re-?fit|re-?estimat|rolling GARCH|run ?time|seconds",
    discusses=[SUMMARY["GARCH"]],
    telltale_code=r"re_?fit|re_?estim|perf_counter\(|time\.time\(|% *{refit_every}\b|range\(.*, *{refit_every}\)",
    hints=[
        "Start from your loop in 10.6. On the first forecast day, and every {refit_every} days after it, fit again"
        " to the {estimation_days:,} returns before that day.",
        "After a refit, use the new parameters, and go on from that fit's last variance. Between refits, update "
        "the variance every day as before.",
        "Read `time.perf_counter()` before and after the loop for the run time. Count the violations as in 10.8.",
    ],
)
