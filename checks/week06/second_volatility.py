"""6.ex3: the second security's volatility, its figure and a turbulent period."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from riskgrader.checks.fits import COPIED_PARAMETERS
from riskgrader.checks.week06.fit_mistakes import FITTING, VOLATILITY
from riskgrader.checks.week06.fitting import BOTH, SIGMA, VOLATILITY_UNITS, Fitting
from riskgrader.checks.week06.own_fits import from_fit, second, volatility_search
from riskgrader.marking.choices import wrong_choice
from riskgrader.marking.context import Context
from riskgrader.marking.drawings import Drawing, draws
from riskgrader.marking.fields import Field, describe, series
from riskgrader.marking.model import Check, Criterion, Fault, Verdict, missing
from riskgrader.marking.recipes import Mistake
from riskgrader.runner.plain import Column, Plain

TURBULENT_PERCENTILE = 70
CALM = wrong_choice(
    "period-not-turbulent",
    "is not a clearly turbulent period",
    "Pick a stretch where your volatility line stays well above its usual level.",
)
MISTAKES = [*VOLATILITY, *FITTING]
AAPL_SIGMA = from_fit(
    "aapl_sigma",
    [Field("sigma", SIGMA, read=series)],
    second,
    BOTH,
    MISTAKES,
    weight=2,
    copied=COPIED_PARAMETERS,
    search=volatility_search("volatility of {second_security}", where=lambda leaf, _: leaf.how == "drawn"),
)


def volatilities(context: Context) -> Iterator[tuple[str, Column]]:
    """Both right series, and then the student's own, after its name if it is wrong."""
    returns = context.market.returns(context.settings.second_security)
    for dist in BOTH:
        yield "", returns.holding(Fitting(context.market, context.settings.second_security, dist=dist).fit().sigma)
    if (own := context.own(AAPL_SIGMA)) and isinstance(sigma := own.values["sigma"], Column):
        yield (
            "" if own.is_right else own.label,
            sigma if sigma.dates is not None else returns.holding(sigma.on_days_of(returns)),
        )


@dataclass(frozen=True, eq=False)
class VolatilityFigure(Drawing):
    def judge(self, context: Context) -> Verdict:
        if context.verdicts[AAPL_SIGMA].is_by_value:  # It was found on a figure, and is judged there.
            return Verdict("right", is_scored=False)
        if any(
            draws(lines, sigma, VOLATILITY_UNITS) for _, sigma in volatilities(context) for lines in context.run.figures
        ):
            return Verdict("right")
        return missing("is not there: no figure draws that series", "Plot `aapl_sigma` against its dates.")


def period(held: Plain) -> tuple[np.datetime64, np.datetime64] | None:
    """A month or a year stands for the whole of it."""
    ends = list(held.values()) if isinstance(held, dict) else held
    if isinstance(ends, Column):
        ends = [f"{year:.0f}" for year in ends.values]
    if isinstance(ends, list) and len(ends) == 2 and all(isinstance(end, str) for end in ends):
        with suppress(ValueError, OverflowError):
            spans = [pd.Period(str(end)[:19]) for end in ends]
            start, end = min(span.start_time for span in spans), max(span.end_time for span in spans)
            return np.datetime64(start.date()), np.datetime64(end.date())
    return None


@dataclass(frozen=True, eq=False)
class TurbulentPeriod(Criterion):
    @property
    def may_be_in_prose(self) -> bool:
        return True

    def catalogue(self) -> Iterable[Mistake]:
        return [CALM]

    def expected(self, context: Context) -> dict[str, Any]:
        _, sigma = next(volatilities(context))
        bar, by_year = np.percentile(sigma.values, TURBULENT_PERCENTILE), pd.Series(sigma.values, sigma.dates)
        years = by_year.groupby(by_year.index.year).mean().loc[lambda mean: mean > bar].index
        return {self.name: f"any period with mean volatility above {bar:.4f}, such as {', '.join(map(str, years))}"}

    def judge(self, context: Context) -> Verdict:
        if (held := context.run.last(self.name)) is None:
            return missing()
        if not (dates := period(held)):
            hint = 'Give the first and the last date, as ("YYYY-MM-DD", "YYYY-MM-DD").'
            return Verdict("wrong", [Fault(("method",), f"is not a pair of dates: it is {describe(held)}", hint)])
        details = []
        for source, sigma in volatilities(context):
            assert sigma.dates is not None
            inside = sigma.values[(sigma.dates >= dates[0]) & (sigma.dates <= dates[1])]
            mean, bar = np.nanmean(inside), np.nanpercentile(sigma.values, TURBULENT_PERCENTILE)
            if mean > bar:
                return Verdict("right", follows=source)
            compared = (
                f"its mean volatility is {mean:.4f}, and the sample's {TURBULENT_PERCENTILE}th percentile is {bar:.4f}"
            )
            details.append(compared if len(inside) else "the data has no days in it")
        return Verdict("wrong", [Fault.of(CALM, details[0])])


CHECK = Check("6.ex3", [AAPL_SIGMA, VolatilityFigure("the volatility figure"), TurbulentPeriod("aapl_turbulent")])
