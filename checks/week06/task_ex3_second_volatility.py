"""6.ex3: the second security's volatility, its figure and a turbulent period.

Right: either model's daily volatility, for half of the marks; a figure of it in any usual units; and a period whose
mean volatility is above the sample's 70th percentile.
Follows through from their own normal or t fit of 6.ex1, and their own volatility into the figure.

Marking scheme (generated)
- 3 of 6 points: aapl_sigma, within 0.1% or rounded to 4+ places.
- 1.5 of 6 points each: the volatility figure, aapl_turbulent.
- An answer keeps 75% with: copied-parameters.
- An answer keeps 50% with: constant-mean, days-missing, demeaned, drawn-with-the-wrong-sign, other-mean,
  returns-altered, sigma-in-percent, sigma-rescaled, simple-returns.
- An answer keeps 25% with: fit-on-decimals, recursion-a-day-behind, recursion-on-other-terms,
  recursion-with-other-weights, root-of-sigma, scaled-twice, sigma-a-day-late, variance-for-sigma.
- An answer keeps 0% with: moving-window-volatility, other-distribution, other-model, other-sample, other-security,
  period-not-turbulent, recursion-uses-same-day, sigma-uses-same-day.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from riskgrader.authoring import Exercise, Mistake
from riskgrader.authoring.extending import Field, series
from riskgrader.checks.judging.choices import second
from riskgrader.checks.judging.figures import TurbulentPeriod, VolatilityFigure
from riskgrader.checks.judging.fits import is_drawn
from riskgrader.checks.shared.fit_mistakes import COPIED_PARAMETERS
from riskgrader.checks.shared.recursions import RECURSION_SYMPTOMS
from riskgrader.checks.week06.shared.fitting import BOTH, SIGMA
from riskgrader.checks.week06.shared.mistakes import FITTING, MOVING_WINDOW, VOLATILITY
from riskgrader.checks.week06.shared.own_fits import from_fit, volatility_search
from riskgrader.exercises.common import APPLY

CALM = Mistake(
    "period-not-turbulent",
    ("method", "window"),
    "is not a clearly turbulent period",
    "Pick a stretch where your volatility line stays well above its usual level.",
)
AAPL_SIGMA = from_fit(
    "aapl_sigma",
    [Field("sigma", SIGMA, read=series)],
    second,
    BOTH,
    [*VOLATILITY, MOVING_WINDOW, *FITTING, *RECURSION_SYMPTOMS],
    weight=2,
    copied=COPIED_PARAMETERS,
    search=volatility_search("volatility of {second_security}", where=is_drawn),
)


FIGURE = VolatilityFigure("the volatility figure", sigma=AAPL_SIGMA)
EXERCISE = Exercise(
    "6.ex3",
    "Volatility of {second_security}",
    points=6,
    prompt="Keep {second_security}'s daily conditional volatility, in decimals and from either model, as `aapl_sigma` "
    "and draw it. Set `aapl_turbulent` to the first and last date of a clearly turbulent period, in the form "
    '`("YYYY-MM-DD", "YYYY-MM-DD")`.',
    answers=[AAPL_SIGMA, FIGURE, TurbulentPeriod("aapl_turbulent", sigma=AAPL_SIGMA, calm=CALM)],
    group=APPLY,
    topic=r"turbulen|dot-?com|crisis|crash|covid|\b20[012]\d\b|spike|peak|volatility (plot|chart)",
    choice="Do they name a period in which their volatility is clearly high?",
    hints=[
        "Your function returns the daily volatility in decimals. Do not annualise it. Plot it against its dates.",
        "Find a stretch where the line stays well above its usual level. `idxmax` gives the date of the peak. "
        "Check the figure with `full=True`.",
    ],
)
