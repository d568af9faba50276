"""6.ex4: autocorrelation before and after the model."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from riskgrader.checks.samples import SAMPLE_MISTAKES
from riskgrader.checks.week06.correlations import ANY_MEASURE, Autocorrelation, first_lags
from riskgrader.checks.week06.fit_mistakes import FITTING
from riskgrader.checks.week06.fitting import BOTH
from riskgrader.checks.week06.own_fits import either, like, own_fits, own_sample
from riskgrader.checks.week06.residuals import Z
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field
from riskgrader.marking.matches import Matches, Search, always
from riskgrader.marking.model import Check, Given
from riskgrader.marking.recipes import Mistake
from riskgrader.marking.tolerance import Tolerance
from riskgrader.runner.plain import Column


def either_estimator(recipe: Autocorrelation) -> list[Autocorrelation]:
    return [recipe, replace(recipe, pairwise=True)]


def of_returns(context: Context) -> list[Autocorrelation]:
    return [r for ticker in either(context) for r in either_estimator(Autocorrelation(context.market, ticker))]


def of_own_returns(context: Context) -> Iterator[Given]:
    for own, sample in own_sample(context):
        yield from (Given(own, recipe) for recipe in either_estimator(Autocorrelation(sample)))


def of_residuals(context: Context) -> Iterator[Autocorrelation]:
    for start in (False, True):
        for ticker in same_security(context):
            for dist in BOTH:
                fitted = Autocorrelation(context.market, ticker, dist=dist, of="residuals", from_sample_variance=start)
                yield from either_estimator(fitted)


def of_own_residuals(context: Context) -> Iterator[Given]:
    fits = (own for ticker in same_security(context) for dist in BOTH for own in own_fits(context, ticker, dist))
    for group in (filter(None, [context.own(Z)]), fits):
        for own in group:
            if isinstance(z := own.values.get("z"), Column) and not own.is_right:
                yield from (Given(own, recipe) for recipe in either_estimator(Autocorrelation(z)))


NOT_SQUARED = Mistake(
    "acf-not-of-squares",
    "method",
    "is the autocorrelation of the {transform}, not of the squares",
    "Clustering is in the size of the moves, so square the series before you correlate it.",
    [{"transform": name} for name in ("plain values", "absolute values")],
    is_other_work=True,
)
SQUARED_AFTERWARDS = Mistake(
    "acf-squared-afterwards",
    "method",
    "is the square of the autocorrelations, not the autocorrelation of the squares",
    "Square the series first, and then correlate it with its own past.",
    [{"transform": "plain values", "power": 2}],
)
TOO_FEW_LAGS = Mistake(
    "acf-too-few-lags",
    "method",
    "stops at lag {lags}",
    "The task asks for lags 1 to 20. A range leaves out its end, and the first value may be lag 0.",
    [{"lags": lags} for lags in (19, 10, 15)],
    credit=0.5,
)
OTHER_SERIES = Mistake(
    "acf-of-other-series",
    "method",
    "is computed from the {of}",
    "One is for the raw returns, and the other for returns divided by their conditional volatility.",
    lambda recipe: [{"of": "residuals" if recipe.of == "returns" else "returns"}],
    is_other_work=True,
)
OVER_THE_VARIANCE = Mistake(
    "acf-of-returns-over-variance",
    "units",
    "is of returns divided by their variance",
    "A standardised residual is a return divided by its volatility, the square root of the variance.",
    [{"residuals": "over the variance"}],
    credit=0.25,
)
MISTAKES = [NOT_SQUARED, SQUARED_AFTERWARDS, TOO_FEW_LAGS, OTHER_SERIES]


def of_any_returns(context: Context) -> list[Autocorrelation]:
    """The notes name no security."""
    return [r for ticker in context.market.tickers for r in either_estimator(Autocorrelation(context.market, ticker))]


def search(title: str, **options: Any) -> Search:
    mistakes = [replace(TOO_FEW_LAGS, ways=())]
    return Search(
        f"autocorrelation of the squared {title}", ANY_MEASURE, mistakes=mistakes, is_shared=always, **options
    )


# Estimators differ by 1.5e-3, and the nearest mistake is 2e-2 away.
OF_RETURNS = Matches(
    "acf_squared_returns",
    [Field("acf", Tolerance(abs=3e-3, same_length=True, naming=0.1), read=first_lags)],
    of_returns,
    [*MISTAKES, *SAMPLE_MISTAKES],
    of_own_returns,
    search=search("returns", also=of_any_returns),
)
same_security = like(OF_RETURNS, "ticker", either)
# Right fits and estimators differ by 7e-5, and the nearest mistake is 1.3e-3 away.
OF_RESIDUALS = Matches(
    "acf_squared_residuals",
    [Field("acf", Tolerance(abs=5e-4, same_length=True, naming=0.3), read=first_lags)],
    of_residuals,
    [*MISTAKES, *FITTING, OVER_THE_VARIANCE],
    of_own_residuals,
    depth=1,
    search=search("residuals"),
)
CHECK = Check("6.ex4", [OF_RETURNS, OF_RESIDUALS])
