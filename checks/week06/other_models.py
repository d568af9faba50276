"""6.8: ARCH and APARCH."""

from riskgrader.checks.week06.fit_mistakes import CRITERIA
from riskgrader.checks.week06.fitting import CRITERIA_FIELDS
from riskgrader.checks.week06.own_fits import first, from_fit
from riskgrader.marking.model import Check

NAME = "advanced_comparison"
APARCH_T = from_fit(NAME, CRITERIA_FIELDS, first, ["t"], CRITERIA, "APARCH", row="APARCH-t")
CHECK = Check(
    "6.8",
    [
        from_fit(NAME, CRITERIA_FIELDS, first, ["normal"], CRITERIA, "ARCH", row="ARCH(1)"),
        APARCH_T,
        from_fit(NAME, CRITERIA_FIELDS, first, ["skewt"], CRITERIA, "APARCH", row="APARCH-skewt"),
    ],
)
