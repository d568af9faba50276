"""Which returns an answer is computed from, and the ways of getting that wrong."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from riskgrader.authoring import Mistake, Trait
from riskgrader.authoring.extending import Changes, Column, Market, Recipe, Values
from riskgrader.reference.garch import Distribution, Fit, Mean, Model, fit_volatility

# For each of these, GARCH fits to `random_returns` have one clear optimum. A test holds them to that.
SEEDS = (1, 2, 3, 4)
Rows = tuple[int | None, int | None]  # As in a slice.


@dataclass(frozen=True)
class Sample(Recipe):
    source: Market | Column
    ticker: str = ""
    rows: Rows = (None, None)
    simple: int = 0  # 1 converts log returns to simple ones. -1 takes them for simple ones, and converts them.
    demeaned: bool = False
    unit: float = 1.0

    def returns(self) -> Column:
        return returns_of(self.source, self.ticker, self.rows, self.simple, self.demeaned, self.unit)

    def values(self) -> Values:
        return {"returns": self.returns()}


@lru_cache(maxsize=256)
def returns_of(source: Market | Column, ticker: str, rows: Rows, simple: int, demeaned: bool, unit: float) -> Column:
    column = source.returns(ticker) if isinstance(source, Market) else source[np.isfinite(source.values)]
    column = column[slice(*rows)]
    values = column.values
    if simple:
        values = np.expm1(values) if simple > 0 else np.log1p(values)
    if demeaned:
        values = values - values.mean()
    return column.holding(values if unit == 1 else unit * values)


@lru_cache(maxsize=200)
def cached_fit(
    returns: Column,
    start: int = 0,
    stop: int | None = None,
    model: Model = "GARCH",
    dist: Distribution = "normal",
    mean: Mean = "zero",
    scale: float = 100,
    from_sample_variance: bool = False,
) -> Fit:
    """Fits are the slow step, and most mistakes leave them as they are."""
    window = returns.values[start:stop]
    first = float(window.var()) if from_sample_variance else None
    return fit_volatility(window, model, dist, mean=mean, scale=scale, first_variance=first)


def other_tickers(sample: Sample) -> Iterator[Changes]:
    tickers = sample.source.tickers if isinstance(sample.source, Market) else ()
    return ({"ticker": ticker} for ticker in tickers[:20] if ticker != sample.ticker)


def _other_rows(sample: Sample) -> Iterator[Changes]:
    if not isinstance(sample.source, Market):
        return
    if (start := sample.rows[0]) is None:
        others = [(-5000, None), (None, 5000), (-1000, None), (1, None), (None, -1)]
    else:
        others = [(None, -start), (None, None), (start - 1, None), (start + 1, None), (start - 1, -1), (start, -1)]
        others += [(start + 1000, None), (start - 1000, None)]
    yield from ({"rows": rows} for rows in others)


OTHER_SECURITY = Mistake(
    "other-security",
    "data",
    "is computed from {ticker}'s returns, not {asked[ticker]}'s",
    "Check which column you selected, and whether a variable still holds another security's results.",
    other_tickers,
    traits=Trait.OTHER_WORK | Trait.ALONE,
)
OTHER_SAMPLE = Mistake(
    "other-sample",
    "data",
    "is computed from a different stretch of days",
    "Print the length and the first and last date of your sample, and compare them with the task.",
    _other_rows,
    traits=Trait.OTHER_WORK | Trait.HABIT | Trait.ALONE,
)
SIMPLE_RETURNS = Mistake(
    "simple-returns",
    ("data", "method"),
    "is computed from simple returns",
    "Returns.csv already holds the log returns that the course uses. They need no conversion.",
    [{"simple": 1}],
    credit=0.5,
)
ALTERED_RETURNS = Mistake(
    "returns-altered",
    ("data", "method"),
    "is computed from returns that were changed first",
    "Use the returns just as they are in Returns.csv. They are log returns already, and the extreme days are real.",
    [{"simple": -1}],
    credit=0.5,
    traits=Trait.ALONE,
)
SAMPLE_MISTAKES = (OTHER_SECURITY, OTHER_SAMPLE, SIMPLE_RETURNS, ALTERED_RETURNS)
