"""The ways in which any recursion for the variance goes wrong."""

from riskgrader.authoring import Mistake, Trait
from riskgrader.checks.shared.recursions import RECURSION_SYMPTOMS
from riskgrader.checks.week10.shared.forecast_mistakes import ANY_FORECAST, moved_by

LATE_START = Mistake(
    "late-start",
    "method",
    "becomes right after some months, but its recursion starts from another variance or too late",
    "The variance should be run in through the estimation days, not started afresh on the first evaluated day.",
    lambda recipe: [] if getattr(recipe, "refit_every", None) else [{}],
    credit=0.5,
    traits=Trait.ALONE | Trait.HIDES_MORE,
)
SAME_DAY = Mistake(
    "same-day-return",
    "look-ahead",
    "uses each day's own return in that day's variance",
    "The variance for day t is built from return t - 1. pandas' `ewm` and arch's `forecast` both put a value "
    "on the last day that went into it, not on the day that it is for.",
    moved_by(-1),
    traits=Trait.COMMON,
)
VARIANCE = Mistake(
    "variance-for-volatility",
    "units",
    "multiplies the quantile by the variance, not the volatility",
    "The recursion gives a variance. VaR is in the units of a return.",
    [{"power": 1.0}, {"power": 1.0, "var_unit": 100}, {"power": 1.0, "var_unit": 1e4}],
    credit=0.25,
    traits=Trait.WORKING | Trait.COMMON,
)
OTHER_MULTIPLIER = Mistake(
    "other-multiplier",
    "method",
    "multiplies volatility by a two-sided quantile, or by none",
    "VaR is volatility times the normal quantile that leaves all of p in the lower tail.",
    [{"multiplier": "two-sided"}, {"multiplier": "none"}],
    credit=0.25,
    traits=Trait.WORKING,
)
SWAPPED_WEIGHTS = Mistake(
    "swapped-weights",
    "method",
    "has the weights on yesterday's variance and yesterday's squared return the wrong way round",
    "The large weight belongs to the old variance. In pandas' `ewm`, `alpha` is the weight on the new value.",
    [{"swapped_weights": True}],
)
LESS_MEAN = Mistake(
    "mean-return-subtracted",
    "method",
    "subtracts the estimation window's mean return",
    "The course takes the mean return to be zero, so VaR is the quantile times the volatility and nothing else.",
    [{"less_mean": "moving"}, {"less_mean": "first"}],
    credit=0.5,
    traits=Trait.ALONE,
)
ANY_RECURSION = (LATE_START, SAME_DAY, VARIANCE, OTHER_MULTIPLIER, SWAPPED_WEIGHTS, *ANY_FORECAST, *RECURSION_SYMPTOMS)
