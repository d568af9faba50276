"""The ways in which any VaR forecast goes wrong. Where two would give one answer, the likelier is listed first."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from riskgrader.authoring import Mistake, Trait
from riskgrader.authoring.extending import Changes, Column, Evidence, remembered_for_the_submission
from riskgrader.checks.shared.samples import SAMPLE_MISTAKES
from riskgrader.checks.week10.shared.forecasts import Forecast

Ways = Callable[[Any], Iterable[Changes]]


def other_values(step: str, options: Iterable[float]) -> Ways:
    return lambda recipe: [{step: option} for option in options if option != getattr(recipe, step)]


def moved_by(days: int) -> Ways:
    """With refits, moving the returns in the recursion differs from moving the finished forecasts."""
    return lambda recipe: [{"lag": days}, *([{"return_lag": days}] if getattr(recipe, "refit_every", 0) else [])]


@remembered_for_the_submission
def _median_ratio(series: Column, recipe: Forecast) -> float:
    right = recipe.preview().series()
    return abs(float(np.nanmedian(series.on_days_of(right) / right.values)))


def _factor(is_unit: bool) -> Callable[[Forecast, Evidence], list[Changes]]:
    """The typical ratio of the student's series to the right one. One far from 1 is a matter of units."""

    def ways(recipe: Forecast, evidence: Evidence) -> list[Changes]:
        mine = evidence.got.get("var")
        ratio = _median_ratio(mine, recipe) if isinstance(mine, Column) else 1
        if not 0 < ratio < np.inf or abs(ratio - 1) < 2e-3 or is_unit == (0.2 < ratio < 5):
            return []
        return [{"var_unit": unit} for unit in dict.fromkeys(float(f"{ratio:.{digits}g}") for digits in (1, 3, 5))]

    return ways


CONSTANT_FACTOR = Mistake(
    "constant-factor",
    "method",
    "is {var_unit:.4g} times the right VaR on every day",
    "The timing and the shape are right. Check each number that multiplies the result, such as the quantile.",
    credit=0.25,
    fitted=_factor(is_unit=False),
    traits=Trait.WORKING | Trait.ALONE,
)
NEGATIVE = Mistake(
    "negative-var",
    "sign",
    "is stored as a negative number",
    "The quantile is a return. VaR is the size of that loss, so it is positive.",
    [{"sign": -1}],
    credit=0.5,
    traits=Trait.COMMON,
)
IN_PERCENT = Mistake(
    "var-in-percent",
    "units",
    "is in percent, not decimals",
    "Returns are decimals, and VaR is compared with them. Undo any scaling by 100.",
    [{"var_unit": 100}],
    credit=0.5,
    traits=Trait.PRESENTATION | Trait.COMMON,
)
OTHER_UNIT = Mistake(
    "var-rescaled",
    "units",
    "has an extra factor of {var_unit:.4g}",
    "Follow the units through. The portfolio is worth 1, variance scales by 100 squared, and nothing is annualised.",
    [{"var_unit": unit} for unit in (0.01, 252**0.5, 250**0.5)],
    fitted=_factor(is_unit=True),
    credit=0.5,
    traits=Trait.WORKING,
)
LATE = Mistake(
    "day-late",
    "window",
    "is a day late: each forecast leaves out yesterday's return",
    "The forecast for day t should use everything up to day t - 1. Count how many times you shift or step back.",
    moved_by(1),
    credit=0.25,
    traits=Trait.COMMON,
)
OTHER_P = Mistake(
    "other-probability",
    "method",
    "is for p = {p:g}",
    "Check the probability, and whether your function wants it as a share or as a percentage.",
    other_values("p", (0.05, 0.01, 0.025, 0.1, 0.005, 0.001, 0.0001)),
    credit=0.25,
    traits=Trait.OTHER_WORK | Trait.HABIT,
)
DEMEANED = Mistake(
    "demeaned-on-whole-sample",
    ("look-ahead", "method"),
    "subtracts the mean of the whole sample from the returns",
    "That mean is not known until the last day. The course takes the mean return to be zero.",
    [{"demeaned": True}],
)
ANY_FORECAST = (NEGATIVE, IN_PERCENT, OTHER_UNIT, LATE, OTHER_P, DEMEANED, *SAMPLE_MISTAKES)

OTHER_WINDOW = Mistake(
    "other-window",
    "window",
    "uses a window of {window} days, not {asked[window]}",
    "Check the window's length against the task.",
    other_values("window", (250, 252, 500, 750, 1000, 100, 1500, 2000, 2500)),
    credit=0.25,
    traits=Trait.OTHER_WORK | Trait.HABIT,
)
EXPANDING = Mistake(
    "expanding-window",
    "window",
    "uses all the returns so far, not a window of fixed length",
    "As a new day enters the window, the oldest should leave it.",
    [{"span": "expanding"}],
    credit=0.25,
)
NEVER_MOVES = Mistake(
    "window-never-moves",
    "window",
    "keeps using the first estimation window",
    "The window should move forward with the forecast day.",
    [{"span": "first"}],
    traits=Trait.OTHER_WORK,
)
