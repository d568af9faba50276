"""10.5: EWMA VaR.

Right: the normal quantile times a zero-mean EWMA volatility, as a series or as a function.
Accepted: z = 2.326 or 2.33, and any start from past returns that is forgotten by the first evaluated day.
Follows through from their own sample `y` of 10.2.

Marking scheme (generated)
- 10 of 10 points: VaR["EWMA"], within 0.1% or rounded to 4+ places.
- Or all of them for ewma_var(), within 0.1% or rounded to 4+ places. With both, the lower mark counts.
- An answer keeps 75% with: changes-argument.
- An answer keeps 50% with: course-settings-only, days-missing, early-days-filled, ewm-std, ignores-argument,
  late-start, mean-return-subtracted, negative-var, returns-altered, simple-returns, var-in-percent, var-rescaled.
- An answer keeps 25% with: constant-factor, day-late, other-lambda, other-multiplier, other-probability,
  recursion-a-day-behind, recursion-on-other-terms, recursion-with-other-weights, variance-for-volatility,
  weights-do-not-sum.
- An answer keeps 0% with: demeaned-on-whole-sample, depends-on-sign, does-not-scale, falls-with-p, look-ahead,
  not-a-loss, other-sample, other-security, recursion-uses-same-day, same-day-return, swapped-weights.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

import math

from riskgrader.authoring import Exercise, FunctionAnswer, Mistake, Trait, no_look_ahead, random_returns
from riskgrader.authoring.extending import Case, Changes, Column, Drawn, Evidence
from riskgrader.checks.judging.properties import ignores_sign, nothing_filled_from_later, var_properties
from riskgrader.checks.shared.recursions import read_recursion
from riskgrader.checks.shared.samples import SEEDS
from riskgrader.checks.week10.shared.forecast_checks import (
    PROBABILITIES,
    RECURSION,
    VALUES,
    course_case,
    forecast_series,
)
from riskgrader.checks.week10.shared.forecast_mistakes import CONSTANT_FACTOR, other_values
from riskgrader.checks.week10.shared.forecasts import Ewma, Forecast
from riskgrader.checks.week10.shared.right_forecasts import conventions
from riskgrader.checks.week10.shared.variance_mistakes import ANY_RECURSION, LESS_MEAN
from riskgrader.checks.week10.task2_sample import Y
from riskgrader.exercises.week10 import BURNT_IN


def _lambda_used(recipe: Ewma, evidence: Evidence) -> list[Changes]:
    series = evidence.got.get("var")
    found = read_recursion(series, recipe.returns()) if isinstance(series, Column) else None
    is_another = found and 0 < found.memory < 1 and abs(found.memory - recipe.lambda_) > 1e-4
    return [{"lambda_": round(found.memory, 7)}] if found and is_another else []


OTHER_LAMBDA = Mistake(
    "other-lambda",
    "method",
    "uses lambda = {lambda_:g}, not {asked[lambda_]:g}",
    "Check lambda against the task, and that the recursion uses the one you have just set.",
    other_values("lambda_", (0.94, 0.9, 0.97, 0.95, 0.96, 0.99, 0.98, 0.93)),
    credit=0.25,
    traits=Trait.OTHER_WORK | Trait.HABIT,
    fitted=_lambda_used,
)
WEIGHTS_DO_NOT_SUM = Mistake(
    "weights-do-not-sum",
    "method",
    "gives the squared return a weight of {new_weight:g}, whatever lambda is",
    "The two weights are lambda and one minus lambda.",
    [{"new_weight": 0.06}, {"new_weight": 1.0}],
    credit=0.25,
)
ABOUT_OWN_MEAN = Mistake(
    "ewm-std",
    "method",
    "is pandas' weighted standard deviation, which subtracts a moving mean",
    "The course's EWMA is a weighted average of squared returns, with the mean taken as zero.",
    [{"about_own_mean": True}],
    credit=0.5,
    where=r"\.(std|var)\(",
)
EWMA_MISTAKES = (*ANY_RECURSION, OTHER_LAMBDA, WEIGHTS_DO_NOT_SUM, ABOUT_OWN_MEAN, LESS_MEAN, CONSTANT_FACTOR)

LONGEST_START = 250  # Days that a student may average for the first variance.


def case(lambda_: float, p: float, days_after: int, seed: int, value: float) -> Case:
    """Evaluation begins only when every way of starting has been forgotten."""
    estimation_days = LONGEST_START + 10 * math.ceil(math.log(BURNT_IN, lambda_) / 10)
    returns = random_returns(estimation_days + days_after, seed)
    return Case(returns=returns, p=p, lambda_=lambda_, estimation_days=estimation_days, value=value)


def expected(returns: Column, p: float, lambda_: float, estimation_days: int, value: float) -> list[Forecast]:
    return conventions(Ewma(returns, p=p, first_day=estimation_days, lambda_=lambda_, value=value))


EWMA = forecast_series("VaR", "EWMA", "EWMA VaR", EWMA_MISTAKES, row="EWMA", proves=[Y])
EWMA_VAR = FunctionAnswer(
    "ewma_var",
    fields=[RECURSION],
    right=expected,
    cases=Drawn(case, (0.94, 0.9, 0.97, 0.8), PROBABILITIES, (5, 40), SEEDS, VALUES),
    examples=[case(0.92, 0.025, 700, 1, 2.5), case(0.96, 0.05, 530, 2, 10)],
    course_case=course_case("lambda_", "estimation_days"),
    mistakes=EWMA_MISTAKES,
    properties=[
        no_look_ahead("estimation_days", 2),
        # Before the start is forgotten, to see whether it was taken from the whole sample.
        no_look_ahead(
            510, cases=[Case(returns=random_returns(550, 1), p=0.05, lambda_=0.98, estimation_days=510, value=1)]
        ),
        nothing_filled_from_later(case(0.94, 0.05, 5, 1, 1), 10),
        ignores_sign(),
        *var_properties(),
    ],
)
EXERCISE = Exercise(
    "10.5",
    "EWMA",
    points=10,
    prompt="Forecast normal VaR from a zero-mean EWMA variance with lambda = {lambda_:g}, started early "
    'in the estimation days from past returns only. Store it as `VaR["EWMA"]`, or write '
    "`ewma_var(returns, p, lambda_, estimation_days, value)`.",
    answers=[EWMA],
    function=EWMA_VAR,
    telltale_code="ewm",
    hints=[
        "First make a variance for each day, and then turn it into VaR. Today's variance is a weighted average of "
        "yesterday's variance and yesterday's squared return.",
        "The old variance has the weight lambda, and the squared return has the rest. Start from the first few "
        "returns, and loop over the days. Or use `ewm` on the squared returns, where `alpha` is 1 - lambda.",
        "`ewm` includes each day's own return, so shift it by a day. VaR is the volatility, not the variance, "
        "times the size of the normal quantile from `stats.norm.ppf`. Give the series the dates of `y` as its "
        "index, so that later tasks can compare the two.",
    ],
    setup="VaR = {}",
)
