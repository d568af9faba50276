"""6.7: standardised residuals.

Right: each return over the t model's volatility. Under other names, a right ACF or Ljung-Box test of them proves it.
Follows through from their own t fit of 6.6.

Marking scheme (generated)
- 5 of 5 points: z, within 0.1% + 1e-06 or rounded to 4+ places.
- An answer keeps 75% with: copied-parameters.
- An answer keeps 50% with: constant-mean, days-missing, demeaned, other-mean, residuals-in-mixed-units,
  residuals-negated, returns-altered, simple-returns.
- An answer keeps 25% with: fit-on-decimals, recursion-a-day-behind, recursion-on-other-terms,
  recursion-with-other-weights, scaled-twice, sigma-a-day-late.
- An answer keeps 0% with: other-distribution, other-model, other-sample, other-security, recursion-uses-same-day,
  residuals-not-standardised, sigma-uses-same-day.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from typing import Any

from riskgrader.authoring import Exercise, NumberAnswer, Search
from riskgrader.authoring.extending import Context, Field, series
from riskgrader.checks.judging.choices import first
from riskgrader.checks.judging.fits import is_taken_up
from riskgrader.checks.shared.fit_mistakes import COPIED_PARAMETERS
from riskgrader.checks.shared.recursions import RECURSION_SYMPTOMS
from riskgrader.checks.week06.shared.correlations import ANY_MEASURE, Autocorrelation
from riskgrader.checks.week06.shared.fitting import RESIDUAL, Fitting
from riskgrader.checks.week06.shared.inputs import read_fits
from riskgrader.checks.week06.shared.mistakes import FITTING, RESIDUALS, SIGMA_EARLY, SIGMA_LATE
from riskgrader.checks.week06.shared.own_fits import from_fit
from riskgrader.reference.diagnostics import ljung_box


def workings(context: Context) -> dict[str, Any]:
    statistic, p_value = ljung_box(Fitting(context.market, context.settings.security, dist="t").fit().z ** 2)
    return {"Ljung-Box on z squared, 10 lags": {"statistic": statistic, "p-value": p_value}}


def correlations(context: Context) -> list[Autocorrelation]:
    squared = Autocorrelation(context.market, context.settings.security, dist="t", of="residuals")
    return [squared.but(transform=t, pairwise=p) for t in ("squares", "plain values") for p in (False, True)]


def squares(context: Context) -> list[Fitting]:
    """They may be seen only on their way into a test."""
    return [Fitting(context.market, context.settings.security, dist="t", residuals="squared")]


MISTAKES = [*RESIDUALS, SIGMA_EARLY, SIGMA_LATE, *FITTING]
Z = from_fit(
    "z",
    [Field("z", RESIDUAL, read=series, words=r"resid|\bz\b|standardi", kin=".")],
    first,
    ["t"],
    [*MISTAKES, *RECURSION_SYMPTOMS],
    copied=COPIED_PARAMETERS,
    is_reused=True,
    search=Search("series of standardised residuals", is_daily=True, where=is_taken_up, also=squares),
)
DIAGNOSTICS = NumberAnswer(
    "",
    fields=ANY_MEASURE,
    right=correlations,
    mistakes=MISTAKES,
    search=Search("diagnostic of the residuals", is_optional=True),
    proves=[Z],
    weight=0,
    read_inputs=read_fits,
)


EXERCISE = Exercise(
    "6.7",
    "Standardised residuals",
    points=5,
    prompt="Keep the t model's standardised residuals as `z`.",
    answers=[Z],
    extras=[DIAGNOSTICS],
    workings=workings,
    telltale_code="std_resid",
    hints=[
        "A standardised residual is a day's return divided by that day's volatility, in the same units.",
        "Your function has computed them already. Take those of the t model.",
    ],
)
