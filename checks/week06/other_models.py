"""6.8: ARCH and APARCH."""

from riskgrader.checks.week06.fit_mistakes import CRITERIA
from riskgrader.checks.week06.fitting import CRITERIA_FIELDS
from riskgrader.checks.week06.own_fits import first, from_fit
from riskgrader.marking.matches import Matches, Search, always
from riskgrader.marking.model import Check
from riskgrader.reference.garch import Distribution, Model


def row(label: str, model: Model, dist: Distribution) -> Matches:
    # 6.ex6 fits the APARCH-t too.
    search = Search(f"AIC and BIC of the {label}", is_shared=always if dist == "t" else None)
    return from_fit(
        "advanced_comparison", CRITERIA_FIELDS, first, [dist], CRITERIA, model, row=label, search=search, is_reused=True
    )


CHECK = Check(
    "6.8",
    [row("ARCH(1)", "ARCH", "normal"), row("APARCH-t", "APARCH", "t"), row("APARCH-skewt", "APARCH", "skewt")],
    signs=lambda _: "skewt",
)
