"""6.8: ARCH and APARCH. Right: the AIC and BIC of each of three fits, on the percentage scale."""

from riskgrader.authoring import Answer, Exercise, Search
from riskgrader.checks.judging.choices import first
from riskgrader.checks.judging.units import per_day
from riskgrader.checks.week06.shared.fitting import CRITERIA_FIELDS
from riskgrader.checks.week06.shared.mistakes import CRITERIA
from riskgrader.checks.week06.shared.own_fits import from_fit
from riskgrader.reference.garch import Distribution, Model


def row(label: str, model: Model, dist: Distribution) -> Answer:
    # 6.ex6 fits the APARCH-t too.
    search = Search(f"AIC or BIC of the {label}", units=per_day, is_shared=dist == "t")
    return from_fit(
        "advanced_comparison", CRITERIA_FIELDS, first, [dist], CRITERIA, model, row=label, search=search, is_reused=True
    )


EXERCISE = Exercise(
    "6.8",
    "Other models",
    points=9,
    prompt="Fit three more zero-mean models to the same percentage returns: ARCH(1) with normal errors, and "
    "APARCH(1,1,1) with t and with skewed-t errors. Build `advanced_comparison`, a table of "
    '`"AIC"` and `"BIC"` for `"ARCH(1)"`, `"APARCH-t"` and `"APARCH-skewt"`.',
    answers=[row("ARCH(1)", "ARCH", "normal"), row("APARCH-t", "APARCH", "t"), row("APARCH-skewt", "APARCH", "skewt")],
    signs="skewt",
)
