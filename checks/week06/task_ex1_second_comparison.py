"""6.ex1: both models for a second security.

Right: each model's AIC and BIC, and the model that either criterion favours in the student's own table.
Follows through from their own way of fitting in 6.4 to 6.6.

Marking scheme (generated)
- 2 of 6 points each: aapl_comparison["Normal GARCH"], aapl_comparison["Student-t GARCH"], within 0.05 or rounded to 2+
  places.
- 2 of 6 points: aapl_preferred.
- An answer keeps 50% with: constant-mean, criteria-formula, criteria-on-other-scale, days-missing, demeaned,
  labels-swapped, other-mean, returns-altered, simple-returns.
- An answer keeps 25% with: fit-on-decimals, scaled-twice.
- An answer keeps 0% with: higher-criterion-preferred, other-distribution, other-model, other-sample, other-security.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from riskgrader.authoring import Answer, Exercise, Repeated, Uses
from riskgrader.checks.judging.choices import second
from riskgrader.checks.judging.reading import distribution_meant
from riskgrader.checks.week06.shared.fitting import BOTH
from riskgrader.checks.week06.shared.own_fits import preference
from riskgrader.checks.week06.task6_t_fit import COMPARISON, comparison
from riskgrader.exercises.common import APPLY
from riskgrader.reference.garch import Distribution


def row(dist: Distribution) -> Answer:
    as_before = Repeated(COMPARISON[dist], swapping=lambda settings: (settings.security, settings.second_security))
    return comparison("aapl_comparison", second, dist, "{second_security}", uses=[Uses(as_before)])


ROWS: dict[str, Answer] = {dist: row(dist) for dist in BOTH}
PREFERRED = preference("aapl_preferred", ROWS, distribution_meant)
EXERCISE = Exercise(
    "6.ex1",
    "Both models for {second_security}",
    points=6,
    prompt="Build `aapl_comparison`, laid out like `comparison`, for {second_security}. Set `aapl_preferred` to "
    '`"normal"` or `"t"`, whichever the criteria favour.',
    answers=[*ROWS.values(), PREFERRED],
    group=APPLY,
    topic=r"\b[AB]IC\b|criteri|fat\w* tail|heav\w+ tail|Student",
    choice="Do they prefer the model that their AIC and BIC favour?",
    telltale_code=r"[\"'.]{second_security}\b",
    hints=[
        "Repeat 6.6 on {second_security}'s returns, with the same labels and under new names.",
        "Each criterion is a penalty for a poor fit and for more parameters. Does the better model have the higher"
        " one, or the lower?",
    ],
)
