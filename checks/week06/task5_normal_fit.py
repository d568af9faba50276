"""6.5: the normal GARCH(1,1).

Right: the fit to all of the first security's returns, for two thirds of the marks, and its alpha + beta.
"""

from typing import Any

import pandas as pd

from riskgrader.authoring import Check, Context, Search
from riskgrader.checks.judging.choices import first
from riskgrader.checks.week06.shared.fitting import SUM_OF_WEIGHTS
from riskgrader.checks.week06.shared.mistakes import PERSISTENCE
from riskgrader.checks.week06.shared.own_fits import GARCH_NORMAL, from_fit


def workings(context: Context) -> dict[str, Any]:
    return {"returns": pd.Series(context.market.returns(context.settings.security).values).describe().to_dict()}


SEARCH = Search("persistence of {security}")
NORMAL_PERSISTENCE = from_fit(
    "persistence", [SUM_OF_WEIGHTS], first, ["normal"], PERSISTENCE, search=SEARCH, is_reused=True
)
CHECK = Check("6.5", [GARCH_NORMAL, NORMAL_PERSISTENCE], workings=workings)
