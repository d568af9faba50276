"""6.ex6: GARCH against APARCH-t.

Right: the AIC and BIC of both for either one security, and the model that either criterion favours.
Accepted: a normal or a t GARCH. Under other names, any security, since the notes name none.
Each is a third of the marks, and mistakes cost as in 6.ex1.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from riskgrader.authoring import Check, Matches, Search
from riskgrader.checks.judging.choices import either, same_as
from riskgrader.checks.judging.reading import model_meant
from riskgrader.checks.judging.units import per_day
from riskgrader.checks.week06.shared.fitting import BOTH, CRITERIA_FIELDS, accepted
from riskgrader.checks.week06.shared.mistakes import CRITERIA
from riskgrader.checks.week06.shared.own_fits import Allowed, from_fit, preference
from riskgrader.reference.garch import Distribution, Model


def row(label: str, model: Model, tickers: Allowed, dists: Sequence[Distribution], **options: Any) -> Matches:
    search = Search(f"AIC or BIC of the {label}", units=per_day, is_shared=True, **options)
    return from_fit("aparch_comparison", CRITERIA_FIELDS, tickers, dists, CRITERIA, model, row=label, search=search)


APARCH = row("APARCH-t", "APARCH", either, ["t"], also=lambda c: accepted(c.market, c.market.tickers, ["t"], "APARCH"))
GARCH = row("GARCH", "GARCH", partial(same_as, APARCH, "ticker", either), BOTH)
PREFERRED = preference("aparch_preferred", {"GARCH": GARCH, "APARCH-t": APARCH}, model_meant)
CHECK = Check("6.ex6", [APARCH, GARCH, PREFERRED])
