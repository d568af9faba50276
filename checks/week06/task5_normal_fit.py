"""6.5: the normal GARCH(1,1).

Right: the fit to all of the first security's returns, for two thirds of the marks, and its alpha + beta.
Follows through from their own fitting function of 6.4, and their own fit into its sum.

Marking scheme (generated)
- 6 of 9 points: garch_normal; omega within 0.1%; alpha[1] and beta[1] within 0.0002 or rounded to 4+ places; nu within
  0.01; sigma within 0.1% or rounded to 4+ places; z within 0.1% + 1e-06 or rounded to 4+ places.
- 3 of 9 points: persistence, within 0.0002 or rounded to 4+ places.
- An answer keeps 75% with: copied-parameters.
- An answer keeps 50% with: constant-mean, days-missing, demeaned, labels-swapped, omega-in-percent, omega-over-100,
  other-mean, residuals-in-mixed-units, residuals-negated, returns-altered, sigma-in-percent, sigma-rescaled,
  simple-returns.
- An answer keeps 25% with: alpha-beta-rescaled, fit-on-decimals, root-of-sigma, scaled-twice, sigma-a-day-late,
  variance-for-sigma.
- An answer keeps 0% with: other-distribution, other-model, other-sample, other-security, persistence-formula,
  persistence-not-the-sum, residuals-not-standardised, sigma-uses-same-day, two-fits-mixed.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from typing import Any

import pandas as pd

from riskgrader.authoring import Exercise, Search
from riskgrader.authoring.extending import Context, Field
from riskgrader.checks.judging.choices import first
from riskgrader.checks.judging.fits import is_reported
from riskgrader.checks.shared.fit_mistakes import OMEGA_OVER_100
from riskgrader.checks.week06.shared.fitting import OMEGA, SUM_OF_WEIGHTS
from riskgrader.checks.week06.shared.mistakes import PERSISTENCE
from riskgrader.checks.week06.shared.own_fits import GARCH_NORMAL, from_fit


def workings(context: Context) -> dict[str, Any]:
    return {"returns": pd.Series(context.market.returns(context.settings.security).values).describe().to_dict()}


SEARCH = Search("persistence of {security}")
NORMAL_PERSISTENCE = from_fit(
    "persistence", [SUM_OF_WEIGHTS], first, ["normal"], PERSISTENCE, search=SEARCH, is_reused=True
)
# Under other names omega may be left in percent, but it may not be converted wrongly.
SHOWN_OMEGA = from_fit(
    "",
    [Field("omega", OMEGA, units=(1, 1e4))],
    first,
    ["normal"],
    [OMEGA_OVER_100],
    search=Search("table of parameters for {security}", where=is_reported, is_optional=True, counts_only_if_wrong=True),
)
EXERCISE = Exercise(
    "6.5",
    "Normal GARCH(1,1)",
    points=9,
    prompt="Fit the normal model to all of {security}'s returns. Keep that dict as `garch_normal`, "
    "and alpha + beta as `persistence`.",
    answers=[GARCH_NORMAL, NORMAL_PERSISTENCE],
    extras=[SHOWN_OMEGA],
    workings=workings,
    telltale_code="arch_model|ZeroMean",
    hints=[
        "Call your function on the whole column of {security}'s returns, in decimals.",
        "Persistence is the sum of two of the parameters. Read them from the dict, and do not type them.",
    ],
)
