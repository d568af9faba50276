"""6.ex6: GARCH against APARCH-t."""

from riskgrader.checks.week06.fit_mistakes import CRITERIA
from riskgrader.checks.week06.fitting import BOTH, CRITERIA_FIELDS, accepted
from riskgrader.checks.week06.own_fits import either, from_fit, like
from riskgrader.checks.week06.preference import preference
from riskgrader.marking.context import Context
from riskgrader.marking.fields import plain_label
from riskgrader.marking.matches import Search, always
from riskgrader.marking.model import Check


def understand(words: str, context: Context) -> str | None:
    word = plain_label(words)
    return None if ("aparch" in word) == ("garch" in word) else "APARCH-t" if "aparch" in word else "GARCH"


NAME = "aparch_comparison"
# The notes name no security, so under the student's own names any will do, if both models are fitted to it.
APARCH = from_fit(
    NAME,
    CRITERIA_FIELDS,
    either,
    ["t"],
    CRITERIA,
    "APARCH",
    row="APARCH-t",
    search=Search(
        "AIC and BIC of the APARCH-t",
        also=lambda c: accepted(c.market, c.market.tickers, ["t"], "APARCH"),
        is_shared=always,
    ),
)
GARCH = from_fit(
    NAME,
    CRITERIA_FIELDS,
    like(APARCH, "ticker", either),
    BOTH,
    CRITERIA,
    row="GARCH",
    search=Search("AIC and BIC of the GARCH", is_shared=always),
)
CHECK = Check(
    "6.ex6", [APARCH, GARCH, preference("aparch_preferred", {"GARCH": GARCH, "APARCH-t": APARCH}, understand)]
)
