"""Criteria for figures, and for what is read off one. Each is judged against the student's own series too."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from riskgrader.authoring import Answer, FigureAnswer, Mistake
from riskgrader.authoring.extending import (
    Column,
    Context,
    Criterion,
    Earlier,
    Fault,
    Market,
    Own,
    Plain,
    Verdict,
    describe,
    draws,
    missing,
)
from riskgrader.checks.judging.units import VOLATILITY_UNITS, units

TURBULENT_PERCENTILE = 70

LEFT_OFF = Mistake(
    "threshold-left-off",
    "other",
    "is not among the lines that your figure draws",
    "Check that each line plots the series that its label names, and that all three are there.",
)


def expected_series(answer: Answer, context: Context) -> Column:
    series = answer.recipes(context)[0].values()[answer.fields[0].key]
    assert isinstance(series, Column)
    return series


def sample_behind(var: Own | None, context: Context) -> Column | None:
    """The stretch of this data that a forecast was found to be for."""
    recipe = var.recipe if var and var.recipe and isinstance(var.recipe.step("source"), Market) else None
    moved = recipe and recipe.changed({"source": context.market})
    return moved.step("returns")() if moved else None


def own_samples(context: Context, sample: Answer, var: Own | None) -> list[Column]:
    """The returns that a student may rightly set beside their own forecasts."""
    samples = [y.series("returns")] if (y := context.own(sample)) and not y.is_right else []
    samples += filter(None, [sample_behind(var, context)])
    return list(dict.fromkeys([*samples, expected_series(sample, context)]))


@dataclass(frozen=True, eq=False, kw_only=True)
class Threshold(FigureAnswer):
    sample: Answer
    var: Earlier
    on_the_wrong_side: Mistake
    in_other_units: Mistake
    without_returns: Mistake

    def label(self, settings: Any) -> str:
        return f"the {self.name} threshold"

    def catalogue(self) -> Iterable[Mistake]:
        return [self.on_the_wrong_side, self.in_other_units, self.without_returns, LEFT_OFF]

    def judge(self, context: Context) -> Verdict:
        figures, own = context.run.figures.values(), next(iter(self.var(context)), None)
        samples = own_samples(context, self.sample, own)
        forecasts = [expected_series(self.var.answer, context), *([own.series()] if own else [])]
        if np.nanmedian(forecasts[-1].values) < 0:
            forecasts.append(forecasts[-1].holding(-forecasts[-1].values))
        with_returns = {
            factor: [lines for lines in figures if any(draws(lines, sample, [factor]) for sample in samples)]
            for factor in units(context)
        }
        # The factors on the returns and on VaR, and the mistake that each pair is.
        pairings: dict[tuple[float, float], Mistake | None] = {(unit, -unit): None for unit in with_returns}
        pairings |= dict.fromkeys([(1, 1), (100, 100)], self.on_the_wrong_side)
        pairings |= dict.fromkeys([(1, -100), (100, -1)], self.in_other_units)
        for (on_returns, on_var), mistake in pairings.items():
            if any(draws(lines, var, [on_var]) for var in forecasts for lines in with_returns[on_returns]):
                return Verdict("wrong", [Fault.of(mistake)]) if mistake else Verdict("right")
        if any(draws(lines, var, (-1, 1, -100, 100)) for var in forecasts for lines in figures):
            return Verdict("wrong", [Fault.of(self.without_returns)])
        if any(len(lines) > 1 for unit in (1, 100) for lines in with_returns[unit]):
            return Verdict("wrong", [Fault.of(LEFT_OFF)])
        return missing("is on no figure", "Draw the returns and minus each VaR series on one figure.")


def _volatilities(sigma: Answer, context: Context) -> Iterator[tuple[str, Column]]:
    """The series of both models, and then the student's own, after its name if it is wrong."""
    right = [Own("", recipe.values(), True).series("sigma") for recipe in sigma.recipes(context)[:2]]
    yield from (("", series) for series in right)
    if own := context.own(sigma):
        mine = own.series("sigma")
        yield (
            "" if own.is_right else own.label,
            mine if mine.dates is not None else right[0].holding(mine.on_days_of(right[0])),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class VolatilityFigure(FigureAnswer):
    sigma: Answer

    def judge(self, context: Context) -> Verdict:
        if context.verdicts[self.sigma].is_by_value:  # It was found on a figure, and is judged there.
            return Verdict("right", is_scored=False)
        every = _volatilities(self.sigma, context)
        figures = context.run.figures.values()
        if any(draws(lines, sigma, VOLATILITY_UNITS) for _, sigma in every for lines in figures):
            return Verdict("right")
        hint = f"Plot `{self.sigma.called(context.settings)}` against its dates."
        return missing("is not there: no figure draws that series", hint)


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


@dataclass(frozen=True, eq=False, kw_only=True)
class TurbulentPeriod(Criterion):
    sigma: Answer
    calm: Mistake

    @property
    def may_be_in_prose(self) -> bool:
        return True

    def catalogue(self) -> Iterable[Mistake]:
        return [self.calm]

    def expected(self, context: Context) -> dict[str, Any]:
        _, sigma = next(_volatilities(self.sigma, context))
        bar, by_year = np.percentile(sigma.values, TURBULENT_PERCENTILE), pd.Series(sigma.values, sigma.dates)
        years = by_year.groupby(by_year.index.year).mean().loc[lambda mean: mean > bar].index
        words = f"any period with mean volatility above {bar:.4f}, such as {', '.join(map(str, years))}"
        return {self.called(context.settings): words}

    def judge(self, context: Context) -> Verdict:
        if (held := self.held(context)) is None:
            return missing()
        if not (dates := period(held)):
            hint = 'Give the first and the last date, as ("YYYY-MM-DD", "YYYY-MM-DD").'
            return Verdict("wrong", [Fault(("method",), f"is not a pair of dates: it is {describe(held)}", hint)])
        details = []
        for source, sigma in _volatilities(self.sigma, context):
            assert sigma.dates is not None
            inside = sigma.values[(sigma.dates >= dates[0]) & (sigma.dates <= dates[1])]
            mean, bar = np.nanmean(inside), np.nanpercentile(sigma.values, TURBULENT_PERCENTILE)
            if mean > bar:
                return Verdict("right", follows=source)
            usual = f"the sample's {TURBULENT_PERCENTILE}th percentile is {bar:.4f}"
            details.append(
                f"its mean volatility is {mean:.4f}, and {usual}" if len(inside) else "the data has no days in it"
            )
        return Verdict("wrong", [Fault.of(self.calm, details[0])])
