"""6.8: ARCH and APARCH.

Right: the AIC and BIC of each of three fits, on the percentage scale.
Follows through from their own sample and way of fitting in 6.4 to 6.6.

Marking scheme (generated)
- 3 of 9 points each: advanced_comparison["ARCH(1)"], advanced_comparison["APARCH-t"],
  advanced_comparison["APARCH-skewt"], within 0.05 or rounded to 2+ places.
- An answer keeps 50% with: constant-mean, criteria-formula, criteria-on-other-scale, days-missing, demeaned,
  labels-swapped, other-mean, returns-altered, simple-returns.
- An answer keeps 25% with: fit-on-decimals, scaled-twice.
- An answer keeps 0% with: other-distribution, other-model, other-sample, other-security.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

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
    telltale_code="skewt",
    hints=[
        '`arch_model` takes `vol="ARCH"` or `vol="APARCH"`. The orders are `p`, `o` and `q`, and `o` is the asymmetry.',
        'The skewed t is `dist="skewt"`. Keep the zero mean and the percentages, and build the table as in 6.6.',
    ],
)
