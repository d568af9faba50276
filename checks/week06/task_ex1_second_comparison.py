"""6.ex1: both models for a second security.

Right: each model's AIC and BIC, and the model that either criterion favours in the student's own table.
Each is a third of the marks. Figures from their own earlier way of fitting follow through. Fitting another model,
security or sample keeps nothing, and a slip in the formula or scale keeps half (`CRITERIA` in shared/mistakes.py).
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
    signs=r"[\"'.]{second_security}\b",
)
