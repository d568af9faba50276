"""6.5: the normal GARCH(1,1)."""

from typing import Any

import pandas as pd

from riskgrader.checks.week06.fit_mistakes import PERSISTENCE
from riskgrader.checks.week06.fitting import PERSISTENCE_WORDS, WEIGHT
from riskgrader.checks.week06.own_fits import GARCH_NORMAL, first, from_fit
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field
from riskgrader.marking.matches import Search
from riskgrader.marking.model import Check


def workings(context: Context) -> dict[str, Any]:
    return {"returns": pd.Series(context.market.returns(context.settings.security).values).describe().to_dict()}


NORMAL_PERSISTENCE = from_fit(
    "persistence",
    [Field("persistence", WEIGHT, words=PERSISTENCE_WORDS)],
    first,
    ["normal"],
    PERSISTENCE,
    search=Search("persistence of {security}"),
    is_reused=True,
)
CHECK = Check("6.5", [GARCH_NORMAL, NORMAL_PERSISTENCE], workings=workings)
