"""6.ex4: autocorrelation before and after the model.

Right: lags 1 to 20 for the squared returns and the squared standardised residuals, of either one security.
Accepted: either model, and pandas' `autocorr`. Under other names, any security, lags or Ljung-Box statistic.
Follows through from their own sample, and their own residuals of 6.7.

Marking scheme (generated)
- 2.5 of 5 points: acf_squared_returns, within 0.003.
- 2.5 of 5 points: acf_squared_residuals, within 0.0005.
- 5 points besides for the written part, which a person marks by its rubric.
- An answer keeps 50% with: acf-too-few-lags, constant-mean, days-missing, demeaned, other-mean,
  partial-autocorrelation, returns-altered, simple-returns.
- An answer keeps 25% with: acf-of-returns-over-variance, fit-on-decimals, scaled-twice.
- An answer keeps 0% with: acf-not-of-squares, acf-of-other-series, acf-squared-afterwards, other-distribution,
  other-model, other-sample, other-security.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from riskgrader.authoring import Exercise, Mistake, Search, SeriesAnswer, Tolerance, Trait, Uses, Written
from riskgrader.authoring.extending import Context, Field, Own
from riskgrader.checks.judging.choices import either, either_distribution, first, others, same_security
from riskgrader.checks.judging.reading import first_lags
from riskgrader.checks.shared.samples import OTHER_SECURITY, SIMPLE_RETURNS
from riskgrader.checks.week06.shared.correlations import ANY_MEASURE, Autocorrelation
from riskgrader.checks.week06.shared.fitting import BOTH
from riskgrader.checks.week06.shared.inputs import read_fits
from riskgrader.checks.week06.shared.mistakes import FITTING, OTHER_STRETCH
from riskgrader.checks.week06.shared.own_fits import own_fits, own_sample
from riskgrader.checks.week06.task7_residuals import Z
from riskgrader.checks.week06.task_ex3_second_volatility import AAPL_SIGMA
from riskgrader.exercises.common import COMPARE


def either_estimator(recipe: Autocorrelation) -> list[Autocorrelation]:
    return [recipe, recipe.but(pairwise=True)]


def of_returns(context: Context) -> list[Autocorrelation]:
    tickers = first(context) + others(context)
    return [recipe for ticker in tickers for recipe in either_estimator(Autocorrelation(context.market, ticker))]


def of_residuals(context: Context) -> Iterator[Autocorrelation]:
    for start, ticker, dist in product((False, True), first(context) + others(context), BOTH):
        fitted = Autocorrelation(context.market, ticker, dist=dist, of="residuals", from_sample_variance=start)
        yield from either_estimator(fitted)


def of_own(key: str, context: Context, own: Own) -> list[Autocorrelation]:
    return [] if own.is_right else either_estimator(Autocorrelation(own.series(key)))


def own_residuals(context: Context) -> Iterator[Own]:
    """The second security's returns over the volatility that the student drew."""
    if (own := context.own(AAPL_SIGMA)) and not own.is_right:
        returns = context.market.returns(context.settings.second_security)
        z = returns.holding(returns.values / own.series("sigma").on_days_of(returns))
        yield replace(own, values={"z": z})


NOT_SQUARED = Mistake(
    "acf-not-of-squares",
    "method",
    "is the autocorrelation of the {transform}, not of the squares",
    "Clustering is in the size of the moves, so square the series before you correlate it.",
    [{"transform": name} for name in ("plain values", "absolute values")],
    traits=Trait.OTHER_WORK,
)
SQUARED_AFTERWARDS = Mistake(
    "acf-squared-afterwards",
    "method",
    "is the square of the autocorrelations, not the autocorrelation of the squares",
    "Square the series first, and then correlate it with its own past.",
    [{"transform": "plain values", "power": 2}],
    where=r"acf\(.*\)\S* *\*\* *2",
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
    traits=Trait.OTHER_WORK,
)
OVER_THE_VARIANCE = Mistake(
    "acf-of-returns-over-variance",
    "units",
    "is of returns divided by their variance",
    "A standardised residual is a return divided by its volatility, the square root of the variance.",
    [{"residuals": "over the variance"}],
    credit=0.25,
)
PARTIAL = Mistake(
    "partial-autocorrelation",
    "method",
    "is the partial autocorrelation",
    "`pacf` takes out the effect of the lags in between. The task asks for the plain `acf`.",
    [{"partial": method} for method in ("ywadjusted", "ywm")],
    credit=0.5,
    traits=Trait.ALONE,
    where=r"pacf\(",
)
MISTAKES = [NOT_SQUARED, PARTIAL, SQUARED_AFTERWARDS, TOO_FEW_LAGS, OTHER_SERIES]


def search(title: str, **options: Any) -> Search:
    mistakes = [replace(TOO_FEW_LAGS, ways=())]
    return Search(f"autocorrelation of the squared {title}", ANY_MEASURE, mistakes=mistakes, is_shared=True, **options)


# Estimators differ by 1.5e-3, and the nearest mistake is 2e-2 away.
OF_RETURNS = SeriesAnswer(
    "acf_squared_returns",
    fields=[Field("acf", Tolerance(abs=3e-3, same_length=True, naming=0.1), read=first_lags)],
    right=of_returns,
    mistakes=[*MISTAKES, OTHER_SECURITY, OTHER_STRETCH, SIMPLE_RETURNS],
    uses=[Uses(own_sample, partial(of_own, "returns"))],
    only={"ticker": either},
    search=search("returns", also=of_returns),
)
their_security = partial(same_security, OF_RETURNS)
# Right fits and estimators differ by 7e-5, and the nearest mistake is 1.3e-3 away.
OF_RESIDUALS = SeriesAnswer(
    "acf_squared_residuals",
    fields=[Field("acf", Tolerance(abs=5e-4, same_length=True, naming=0.3), read=first_lags)],
    right=of_residuals,
    mistakes=[*MISTAKES, *FITTING, OVER_THE_VARIANCE],
    uses=[
        Uses(earlier, partial(of_own, "z"))
        for earlier in (Z, own_residuals, partial(own_fits, their_security, either_distribution))
    ],
    only={"ticker": their_security},
    depth=1,
    read_inputs=read_fits,
    search=search("residuals"),
)
EXERCISE = Exercise(
    "6.ex4",
    "What the model removed",
    points=5,
    prompt="For {security} or {second_security}, compute the autocorrelations at lags 1 to 20 of the squared returns, "
    "`acf_squared_returns`, and of either model's squared standardised residuals, "
    "`acf_squared_residuals`. Use one security for both. Each is a sequence of 20 numbers, in order "
    "of lag; a first value for lag 0 is ignored.",
    answers=[OF_RETURNS, OF_RESIDUALS],
    written=Written(
        5,
        "Compare the two. What has the model taken out of the returns?",
        "Two fifths for the contrast: large, slowly fading autocorrelations against ones near zero. "
        "Three fifths for naming what went: volatility clustering, the predictable part of the variance.",
        "Squared returns stay correlated for many days, while squared residuals are close to "
        "uncorrelated. Dividing by the fitted volatility has taken out the clustering. The fat "
        "tails are partly still there.",
        items=(
            (2 / 5, "Contrasts the two sets of autocorrelations"),
            (3 / 5, "Names volatility clustering"),
        ),
    ),
    group=COMPARE,
    topic=r"autocorr|ACF|Ljung|cluster|remov|residual|squared|bunch",
    hints=[
        "Square each series first. For the residuals, use the standardised ones of the same security.",
        "statsmodels' `acf` with `nlags=20` gives them all at once. So does a list of pandas' `autocorr` at each lag.",
    ],
)
