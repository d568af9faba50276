"""6.6: the Student-t GARCH, and its comparison with the normal one.

Right: the fit, for two fifths of the marks, its nu, and each model's AIC and BIC on the percentage scale.
Follows through from their own way of fitting in 6.4 and 6.5, and their own fits into AIC and BIC.

Marking scheme (generated)
- 4 of 10 points: garch_t; omega within 0.1%; alpha[1] and beta[1] within 0.0002 or rounded to 4+ places; nu within
  0.01; sigma within 0.1% or rounded to 4+ places; z within 0.1% + 1e-06 or rounded to 4+ places.
- 2 of 10 points: nu, within 0.01.
- 2 of 10 points each: comparison["Normal GARCH"], comparison["Student-t GARCH"], within 0.05 or rounded to 2+ places.
- An answer keeps 75% with: copied-parameters.
- An answer keeps 50% with: constant-mean, criteria-formula, criteria-on-other-scale, days-missing, demeaned,
  labels-swapped, omega-in-percent, omega-over-100, other-mean, residuals-in-mixed-units, residuals-negated,
  returns-altered, sigma-in-percent, sigma-rescaled, simple-returns.
- An answer keeps 25% with: alpha-beta-rescaled, fit-on-decimals, root-of-sigma, scaled-twice, sigma-a-day-late,
  variance-for-sigma.
- An answer keeps 0% with: other-distribution, other-model, other-sample, other-security, residuals-not-standardised,
  sigma-uses-same-day.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from typing import Any

from riskgrader.authoring import Answer, Exercise, Search
from riskgrader.authoring.extending import Context, Field
from riskgrader.checks.judging.choices import first
from riskgrader.checks.judging.units import per_day
from riskgrader.checks.week06.shared.fitting import BOTH, CRITERIA_FIELDS, NU, Fitting
from riskgrader.checks.week06.shared.mistakes import CRITERIA, FITTING
from riskgrader.checks.week06.shared.own_fits import GARCH_T, Allowed, from_fit
from riskgrader.reference.garch import Distribution


def comparison(name: str, tickers: Allowed, dist: Distribution, whose: str, **options: Any) -> Answer:
    """One row of the table. The first security's figures are shown by later exercises too."""
    row = {"normal": "Normal GARCH", "t": "Student-t GARCH"}[dist]
    search = Search(f"AIC or BIC of the {row} for {whose}", units=per_day, is_shared=tickers is first)
    return from_fit(name, CRITERIA_FIELDS, tickers, [dist], CRITERIA, row=row, search=search, **options)


def workings(context: Context) -> dict[str, Any]:
    return {"t_persistence": Fitting(context.market, context.settings.security, dist="t").fit().persistence}


COMPARISON = {dist: comparison("comparison", first, dist, "{security}", is_reused=True) for dist in BOTH}
FREEDOM = from_fit(
    "nu",
    [Field("nu", NU, words=r"\bnu\b|\u03bd|freedom")],
    first,
    ["t"],
    FITTING,
    search=Search("degrees of freedom"),
    is_reused=True,
)
EXERCISE = Exercise(
    "6.6",
    "Student-t GARCH",
    points=10,
    prompt="Fit the Student-t model to the same returns as `garch_t`, with its degrees of freedom in `nu`. "
    'Build `comparison`, a table of `"AIC"` and `"BIC"` (percentage scale) for `"Normal GARCH"` and '
    '`"Student-t GARCH"`.',
    answers=[GARCH_T, FREEDOM, *COMPARISON.values()],
    workings=workings,
    hints=[
        'Call your function again with the other distribution. Its parameters now include `"nu"`.',
        "A fitted result has `aic` and `bic`, and those of the fit to percentages are wanted. Add them to your "
        "function's dict, or fit the two models here.",
        "Make a DataFrame with a row for each model and a column for each criterion, labelled just as the task has"
        " them.",
    ],
)
