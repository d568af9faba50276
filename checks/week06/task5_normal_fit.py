"""6.5: the normal GARCH(1,1).

Right: the fit to all of the first security's returns, for two thirds of the marks, and its alpha + beta.
A slip in the units keeps a quarter or half (`WHOLE_FIT` in shared/mistakes.py), and another sum keeps nothing.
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
    signs="arch_model|ZeroMean",
)
