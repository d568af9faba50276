"""6.ex6: GARCH against APARCH-t.

Right: the AIC and BIC of both for either one security, and the model that either criterion favours.
Accepted: a normal or a t GARCH. Under other names, any security, since the notes name none.
Follows through from their own way of fitting, and their own table into the choice.

Marking scheme (generated)
- 1.67 of 5 points each: aparch_comparison["APARCH-t"], aparch_comparison["GARCH"], within 0.05 or rounded to 2+ places.
- 1.67 of 5 points: aparch_preferred.
- 5 points besides for the written part, which a person marks by its rubric.
- An answer keeps 50% with: constant-mean, criteria-formula, criteria-on-other-scale, days-missing, demeaned,
  labels-swapped, other-mean, returns-altered, simple-returns.
- An answer keeps 25% with: fit-on-decimals, scaled-twice.
- An answer keeps 0% with: higher-criterion-preferred, other-distribution, other-model, other-sample, other-security.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from riskgrader.authoring import Answer, Exercise, Search, Written
from riskgrader.checks.judging.choices import either, same_security
from riskgrader.checks.judging.reading import model_meant
from riskgrader.checks.judging.units import per_day
from riskgrader.checks.week06.shared.fitting import BOTH, CRITERIA_FIELDS, accepted
from riskgrader.checks.week06.shared.mistakes import CRITERIA
from riskgrader.checks.week06.shared.own_fits import Allowed, from_fit, preference
from riskgrader.exercises.common import EXTEND
from riskgrader.reference.garch import Distribution, Model


def row(label: str, model: Model, tickers: Allowed, dists: Sequence[Distribution], **options: Any) -> Answer:
    search = Search(f"AIC or BIC of the {label}", units=per_day, is_shared=True, **options)
    return from_fit("aparch_comparison", CRITERIA_FIELDS, tickers, dists, CRITERIA, model, row=label, search=search)


APARCH = row("APARCH-t", "APARCH", either, ["t"], also=lambda c: accepted(c.market, c.market.tickers, ["t"], "APARCH"))
GARCH = row("GARCH", "GARCH", partial(same_security, APARCH), BOTH)
PREFERRED = preference("aparch_preferred", {"GARCH": GARCH, "APARCH-t": APARCH}, model_meant)
EXERCISE = Exercise(
    "6.ex6",
    "GARCH against APARCH-t",
    points=5,
    prompt='For {security} or {second_security}, build `aparch_comparison`, a table of `"AIC"` and '
    '`"BIC"` for `"GARCH"` '
    '(normal or t) and `"APARCH-t"`. Set `aparch_preferred` to the label that the criteria favour.',
    answers=[APARCH, GARCH, PREFERRED],
    written=Written(
        5,
        "What can APARCH describe that GARCH(1,1) cannot?",
        "Four fifths for asymmetry: falls and rises of one size may move volatility differently. "
        "One fifth for linking that to their AIC and BIC, or for the estimated power.",
        "APARCH lets a loss raise volatility more than an equal gain, the leverage effect, and it "
        "estimates the power of volatility where GARCH fixes it at two. Lower AIC and BIC say that "
        "the extra parameters earn their keep.",
        items=(
            (4 / 5, "Explains the asymmetry"),
            (1 / 5, "Links it to their criteria, or to the power"),
        ),
    ),
    group=EXTEND,
    topic=r"APARCH|asymmetr|leverage|gamma|bad news",
    choice="Do they prefer the model that their AIC and BIC favour?",
    hints=[
        "Use one security for both models, and fit APARCH-t as in 6.8. Lay the table out as in 6.6, with this "
        "task's labels.",
        "Choose by the criteria as in the first exercise. For the words, look at the parameters that APARCH has "
        "and GARCH lacks.",
    ],
)
