"""6.8: ARCH and APARCH. Right: the AIC and BIC of each of three fits, on the percentage scale."""

from riskgrader.authoring import Check, Matches, Search
from riskgrader.checks.judging.choices import first
from riskgrader.checks.judging.units import per_day
from riskgrader.checks.week06.shared.fitting import CRITERIA_FIELDS
from riskgrader.checks.week06.shared.mistakes import CRITERIA
from riskgrader.checks.week06.shared.own_fits import from_fit
from riskgrader.reference.garch import Distribution, Model


def row(label: str, model: Model, dist: Distribution) -> Matches:
    # 6.ex6 fits the APARCH-t too.
    search = Search(f"AIC or BIC of the {label}", units=per_day, is_shared=dist == "t")
    return from_fit(
        "advanced_comparison", CRITERIA_FIELDS, first, [dist], CRITERIA, model, row=label, search=search, is_reused=True
    )


CHECK = Check(
    "6.8",
    [row("ARCH(1)", "ARCH", "normal"), row("APARCH-t", "APARCH", "t"), row("APARCH-skewt", "APARCH", "skewt")],
    signs="skewt",
)
