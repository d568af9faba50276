"""6.4: the fitting function.

Right: a zero-mean GARCH(1,1) fitted to percentages, with its parameters, sigma and z back in decimals.
Accepted: a recursion started from the sample variance. Under another name, any function that made a right fit.

Marking scheme (generated)
- Or all of them for fit_garch(); omega and nu within 1%; alpha[1] and beta[1] within 0.001; sigma within 0.1% or
  rounded to 4+ places; z within 0.1% + 1e-06 or rounded to 4+ places. With both, the lower mark counts.
- An answer keeps 75% with: changes-argument.
- An answer keeps 50% with: constant-mean, course-settings-only, days-missing, demeaned, ignores-argument,
  labels-swapped, omega-in-percent, omega-over-100, other-mean, residuals-in-mixed-units, residuals-negated,
  returns-altered, sigma-in-percent, sigma-rescaled, simple-returns.
- An answer keeps 25% with: alpha-beta-rescaled, fit-on-decimals, root-of-sigma, scaled-twice, sigma-a-day-late,
  variance-for-sigma.
- An answer keeps 0% with: depends-on-sign, other-distribution, other-model, other-sample, other-security,
  residuals-not-standardised, sigma-uses-same-day.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from dataclasses import replace

from riskgrader.authoring import Exercise, FitAnswer, FunctionAnswer, Search, Tolerance, random_returns
from riskgrader.authoring.extending import Case, Context, Drawn, Evidence, Field, Recipe, series
from riskgrader.checks.judging.fits import is_in_a_function
from riskgrader.checks.judging.properties import ignores_sign
from riskgrader.checks.shared.fit_mistakes import OMEGA_OVER_100
from riskgrader.checks.shared.samples import SEEDS
from riskgrader.checks.week06.shared.fitting import BOTH, FIT_FIELDS, OMEGA, SIGMA, Fitting, accepted, as_variances
from riskgrader.checks.week06.shared.inputs import read_fits
from riskgrader.checks.week06.shared.mistakes import FITTING, WHOLE_FIT, stretches_fitted

# A thousand days pin the optimum down less tightly than the course's six thousand. Mistakes still show in sigma and z.
_LOOSER = {"omega": Tolerance(rel=1e-2), "nu": Tolerance(rel=1e-2)}
_LOOSER |= dict.fromkeys(("alpha[1]", "beta[1]"), Tolerance(abs=1e-3))


def case(days: int, seed: int, dist: str) -> Case:
    return Case(returns=random_returns(days, seed), dist=dist)


FIT_GARCH = FunctionAnswer(
    "fit_garch",
    fields=[replace(field, tolerance=_LOOSER.get(field.key, field.tolerance)) for field in FIT_FIELDS],
    right=lambda returns, dist: accepted(returns, [""], [dist]),
    cases=Drawn(case, (1000, 1100), SEEDS, BOTH),
    examples=[case(1100, 1, "t"), case(1100, 2, "normal")],
    course_case=lambda context: Case(returns=context.market.returns(context.settings.security), dist="normal"),
    mistakes=WHOLE_FIT,
    properties=[ignores_sign([case(1100, 2, "normal")])],
    count=4,
)


def other_right_fits(context: Context) -> list[Recipe]:
    """A function is not to blame for the days that it is given."""
    market = context.market
    whole = [Fitting(market, context.settings.security, dist=dist) for dist in BOTH]
    stretches = stretches_fitted(whole[0], Evidence({}, [], context.run))
    on_stretches = (replace(fit, **rows) for fit in whole for rows in stretches)
    return [*as_variances(accepted(market, market.tickers, BOTH)), *on_stretches]


# Under another name, a function is judged by the fits that it made.
FITS_MADE = FitAnswer(
    "",
    fields=[Field("sigma", SIGMA, read=series)],
    right=lambda context: accepted(context.market, context.market.tickers, BOTH),
    mistakes=FITTING,
    search=Search(
        "fitting function",
        is_daily=True,
        units=(1, 100, 1e4),
        also=other_right_fits,
        where=is_in_a_function,
        is_exclusive=False,
    ),
    read_inputs=read_fits,
)
OMEGA_MADE = FitAnswer(
    "",
    fields=[Field("omega", OMEGA)],
    right=lambda context: accepted(context.market, [context.settings.security], BOTH),
    mistakes=[OMEGA_OVER_100],
    search=Search(
        "fitting function's result",
        where=is_in_a_function,
        is_optional=True,
        counts_only_if_wrong=True,
        is_exclusive=False,
    ),
    weight=3,
)
EXERCISE = Exercise(
    "6.4",
    "A function that fits GARCH",
    points=12,
    prompt="Write `fit_garch(returns, dist)`. It fits a zero-mean GARCH(1,1) with `arch` to 100 times the "
    'decimal `returns`, where `dist` is `"normal"` or `"t"`. It returns a dict with `"parameters"`, '
    '`"sigma"` (conditional volatility) and `"z"` (standardised residuals), all back in decimal units. '
    'Label the parameters as arch does: `"omega"`, `"alpha[1]"`, `"beta[1]"` and, for t, `"nu"`.',
    function=FIT_GARCH,
    extras=[FITS_MADE, OMEGA_MADE],
    hints=[
        '`arch_model` takes the returns times 100, `mean="Zero"` and `dist`. Its `fit(disp="off")` gives a result '
        "with `params`, `conditional_volatility` and `std_resid`.",
        "Decide what the factor of 100 did to each. A volatility has the returns' units, and omega has those of a "
        "variance.",
        "Alpha, beta, nu and the standardised residuals have no units. Copy `params` before you change omega, and "
        "return the three in a dict.",
    ],
)
