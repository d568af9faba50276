"""Recipes for violations and the tests on them, and the mistakes made in counting."""

from dataclasses import dataclass, fields, replace
from functools import lru_cache
from operator import attrgetter
from typing import Any, Self, TypeVar

import numpy as np

from riskgrader.authoring import Mistake, Trait
from riskgrader.authoring.extending import UNNAMED, Changes, Column, Context, Need, Recipe, Values, shifted
from riskgrader.checks.week10.shared.forecasts import Forecast
from riskgrader.checks.week10.shared.right_forecasts import conventions, course_forecast
from riskgrader.reference.backtest import find_violations, violation_summary


@dataclass(frozen=True)
class Violations(Recipe):
    """Counted from a forecast recipe, or from `returns` and `var`; or else simply `given`."""

    p: float = 0.01
    estimation_days: int = 0
    forecast: Forecast | None = None
    returns: Column | None = None
    var: Column | None = None
    given: Column | None = None
    violated_by: str = "loss"
    lag: int = 0
    all_days: bool = False
    returns_of: str = ""  # Another security than the one forecast.
    forecast_of: str = ""  # Another security than the one whose returns are compared.

    @property
    def is_from_counts(self) -> bool:
        return True

    def changed(self, changes: Changes) -> Self | None:
        if self.given is not None and changes.keys() & {"violated_by", "lag"}:
            return None
        if (own := super().changed(changes)) or not self.forecast:
            return own
        forecast = self.forecast.changed(changes)
        return super().changed({"forecast": forecast}) if forecast else None

    def step(self, name: str) -> Any:
        return self.forecast.step(name) if self.forecast and name not in vars(self) else super().step(name)

    def preview(self) -> Self:
        shorter = self.forecast and self.forecast.preview()
        return self if shorter is self.forecast else self.but(forecast=shorter)

    def need(self) -> Need | None:
        return self.forecast.need() if self.forecast else None

    def flags(self) -> Column:
        return _flags(self.counting())

    def counting(self) -> "Violations":
        """Without the steps that come after the violations are found."""
        return Violations(*_COUNTING_STEPS(self))

    def computed_flags(self) -> Column:
        flags = self._counted() if self.given is None else self.given
        if not self.all_days:
            return flags
        return Column(np.concatenate([np.zeros(self.estimation_days), flags.values]))

    def _counted(self) -> Column:
        var, returns = self.var, self.returns
        if forecast := self.forecast:
            var = (forecast.but(ticker=self.forecast_of) if self.forecast_of else forecast).series()
            returns = (forecast.but(ticker=self.returns_of) if self.returns_of else forecast).returns()
        assert var is not None and returns is not None
        days = var if self.forecast else returns[self.estimation_days :]
        r, limit = returns.on_days_of(days), shifted(var.on_days_of(days), self.lag)
        if self.violated_by == "loss":
            return days.holding(find_violations(r, limit))
        rules = {
            "gain": r > limit,
            "either": np.abs(r) > limit,
            "below": r < limit,
            "above": r > -limit,
            "ties": r <= -limit,
            "percent": 100 * r < -limit,
        }
        return days.holding(rules[self.violated_by].astype(float))

    def values(self) -> Values:
        return {"violations": self.flags()}


_COUNTING_STEPS = attrgetter(*(field.name for field in fields(Violations)))
_flags = lru_cache(maxsize=512)(Violations.computed_flags)


@dataclass(frozen=True)
class Summary(Violations):
    rate: str = "share"
    ratio: str = "rate over p"
    divided_by: int = 0  # Another number of days than were counted.

    def values(self) -> Values:
        count, rate, ratio = violation_summary(self.flags().values, self.p).values()
        if self.divided_by:
            rate, ratio = count / self.divided_by, count / self.divided_by / self.p
        ratios = {"rate over p": ratio, "inverted": 1 / ratio if ratio else np.inf, "count over p": count / self.p}
        ratios |= {"rate times p": rate * self.p, "rate minus p": rate - self.p}
        rates = {"share": rate, "percent": 100 * rate, "count": count}
        return {"Violations": count, "Rate": rates[self.rate], "Rate / expected rate": ratios[self.ratio]}


Counting = TypeVar("Counting", bound=Violations)


def on_course_forecast(kind: type[Counting], context: Context, forecast: Forecast) -> list[Counting]:
    return [kind(context.settings.p, forecast.first_day, accepted) for accepted in conventions(forecast)]


def on_reference(kind: type[Counting], context: Context, method: str, ticker: str = "") -> list[Counting]:
    return on_course_forecast(kind, context, course_forecast(method, context, ticker))


COUNTS_GAINS = Mistake(
    "violations-count-gains",
    "sign",
    "counts large gains as violations",
    "VaR is a positive loss, so it is broken when the return falls below minus VaR.",
    [{"violated_by": "gain"}, {"violated_by": "either"}],
)
NOT_NEGATED = Mistake(
    "var-not-negated",
    "sign",
    "compares the return with VaR itself, and not with minus VaR",
    "VaR is a positive loss, and a loss is a negative return.",
    [{"violated_by": "below"}],
    excused_by="negative-var",
)
INVERTED = Mistake(
    "violations-inverted",
    "sign",
    "marks the days that are not violations",
    "Check the direction of the comparison: violations should be rare.",
    [{"violated_by": "above"}],
)
TIES = Mistake(
    "ties-count",
    "method",
    "counts a loss that only equals VaR",
    "A violation is a loss that goes beyond VaR, so the inequality is strict.",
    [{"violated_by": "ties"}],
    credit=0.75,
    where=r"<=|>=",
)
PERCENT_RETURNS = Mistake(
    "percent-returns-against-var",
    "units",
    "compares percent returns with a decimal VaR",
    "Put both sides of the comparison in the same units.",
    [{"violated_by": "percent"}],
    excused_by="var-in-percent",
)
NEXT_DAYS_VAR = Mistake(
    "next-days-var",
    "look-ahead",
    "compares each return with the next day's VaR, which has already seen it",
    "A forecast and the return that it is for belong on the same row.",
    [{"lag": -1}],
)
PREVIOUS_DAYS_VAR = Mistake(
    "previous-days-var",
    "window",
    "compares each return with the day before's VaR",
    "Each row's VaR is already the forecast for that row's return, and needs no shifting.",
    [{"lag": 1}],
    credit=0.25,
)
ALL_DAYS = Mistake(
    "estimation-days-counted",
    ("window", "method"),
    "counts the estimation days as days without a violation",
    "A comparison with NaN is False, not missing. Keep only the days that have a forecast.",
    [{"all_days": True}],
    credit=0.5,
)
MISCOUNTED = replace(
    UNNAMED, hint="Check that you count the evaluated days and no others, each against its own day's forecast."
)
RULE_MISTAKES = (COUNTS_GAINS, NOT_NEGATED, INVERTED, PERCENT_RETURNS)
TIMING_MISTAKES = (NEXT_DAYS_VAR, PREVIOUS_DAYS_VAR)
COUNTING_MISTAKES = (*RULE_MISTAKES, TIES, *TIMING_MISTAKES)

RATE_UNITS = Mistake(
    "rate-not-a-share",
    "units",
    "gives the rate as a percentage or a count",
    "The rate is the share of evaluated days with a violation, on the same scale as p.",
    [{"rate": "percent"}, {"rate": "count"}],
    credit=0.5,
    traits=Trait.WORKING,
)
INVERTED_RATIO = Mistake(
    "ratio-inverted",
    "method",
    "divides the expected rate by the observed one",
    "The ratio should be above one when there are too many violations.",
    [{"ratio": "inverted"}],
    credit=0.5,
)
OTHER_RATIO = Mistake(
    "other-ratio",
    "method",
    "has the {ratio} in place of the ratio of the two rates",
    "Divide the observed rate by the rate that a right model would have.",
    [{"ratio": ratio} for ratio in ("count over p", "rate times p", "rate minus p")],
    credit=0.5,
)
OTHER_EXPECTED_RATE = Mistake(
    "other-expected-rate",
    "method",
    "takes the expected rate to be {p:g}",
    "The expected rate is the VaR's own p.",
    lambda summary: [{"p": p} for p in (0.05, 0.01, 0.025, 0.1, 0.005, 0.001) if p != summary.p],
    credit=0.5,
    excused_by="other-probability",
)
TABLE_MISTAKES = (ALL_DAYS, RATE_UNITS, INVERTED_RATIO, OTHER_RATIO, OTHER_EXPECTED_RATE)


def for_forecast(mistake: Mistake) -> Mistake:
    """A mistake in the forecast behind a count, as a mistake in the count."""
    ways = mistake.ways
    if not callable(ways):
        return mistake
    return replace(mistake, fitted=None, ways=lambda count: ways(count.forecast) if count.forecast else ())
