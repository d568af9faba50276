"""10.7: a figure of the returns and the three thresholds.

Right: the returns and minus each of the student's own VaR series on one figure, in the same units.
Follows through from their own `y` of 10.2, and their own HS, EWMA and GARCH VaR of 10.4 to 10.6.

Marking scheme (generated)
- 1 of 3 points each: the HS threshold, the EWMA threshold, the GARCH threshold.
- An answer keeps 50% with: figure-without-returns, threshold-in-other-units, threshold-on-wrong-side.
- An answer keeps 0% with: threshold-left-off.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from riskgrader.authoring import Exercise, Mistake
from riskgrader.checks.judging.figures import Threshold
from riskgrader.checks.week10.shared.counting import FORECASTS
from riskgrader.checks.week10.task2_sample import Y

WRONG_SIDE = Mistake(
    "threshold-on-wrong-side",
    "sign",
    "is drawn among the gains",
    "A return breaks the threshold by falling below minus VaR, so that is the line to draw.",
    credit=0.5,
    excused_by="negative-var",
)
OTHER_UNITS = Mistake(
    "threshold-in-other-units",
    "units",
    "is drawn in other units than the returns",
    "Draw both in decimals, or both in percent.",
    credit=0.5,
)
NO_RETURNS = Mistake(
    "figure-without-returns",
    "other",
    "is drawn without the returns",
    "A threshold means something only beside the returns that may cross it.",
    credit=0.5,
)
THRESHOLDS = [
    Threshold(
        method, sample=Y, var=var, on_the_wrong_side=WRONG_SIDE, in_other_units=OTHER_UNITS, without_returns=NO_RETURNS
    )
    for method, var in FORECASTS.items()
]
EXERCISE = Exercise(
    "10.7",
    "The forecast paths",
    points=3,
    prompt="Draw the returns together with the three thresholds, which are minus each VaR.",
    answers=THRESHOLDS,
    hints=[
        "Draw four lines on one set of axes: the returns, and one for each method.",
        "A threshold lies below zero, among the losses, so plot minus each VaR. A notebook closes a figure once it"
        " is shown, so check this one with `full=True`.",
    ],
)
