"""6.ex3: the second security's volatility, its figure and a turbulent period.

Right: either model's daily volatility, for half of the marks; a figure of it in any usual units; and a period whose
mean volatility is above the sample's 70th percentile.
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
    prompt="Keep {second_security}'s daily conditional volatility, from either model, as `aapl_sigma` and draw it. "
    "Set `aapl_turbulent` to the first and last date of a clearly turbulent period, in the form "
    '`("YYYY-MM-DD", "YYYY-MM-DD")`.',
    answers=[AAPL_SIGMA, FIGURE, TurbulentPeriod("aapl_turbulent", sigma=AAPL_SIGMA, calm=CALM)],
    group=APPLY,
    topic=r"turbulen|dot-?com|crisis|crash|covid|\b20[012]\d\b|spike|peak|volatility (plot|chart)",
    choice="Do they name a period in which their volatility is clearly high?",
)
