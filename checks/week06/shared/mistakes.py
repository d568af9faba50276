"""The ways in which a fitted model, and what is read off it, go wrong."""

from dataclasses import replace

import numpy as np

from riskgrader.authoring import Mistake, Trait
from riskgrader.authoring.extending import Changes, Column, Evidence, Recipe, Run, remembered_for_the_submission
from riskgrader.checks.judging.fits import fits_made, is_multiple
from riskgrader.checks.shared.fit_mistakes import (
    CONSTANT_MEAN,
    FIT_ON_DECIMALS,
    FROM_OWN_SIGMA,
    OMEGA_IN_PERCENT,
    OMEGA_OVER_100,
    WEIGHTS_RESCALED,
)
from riskgrader.checks.shared.samples import (
    ALTERED_RETURNS,
    OTHER_SAMPLE,
    OTHER_SECURITY,
    SIMPLE_RETURNS,
    other_tickers,
)
from riskgrader.checks.week06.shared.fitting import BOTH, Fitting


def _other_distributions(fitting: Fitting) -> list[Changes]:
    return [{"dist": dist} for dist in ("normal", "t", "skewt") if dist != fitting.dist]


def _other_models(fitting: Fitting) -> list[Changes]:
    confused = {"GARCH": ["GJR-GARCH", "ARCH"], "ARCH": ["GARCH"], "APARCH": ["symmetric APARCH", "GJR-GARCH", "GARCH"]}
    return [{"model": model} for model in confused.get(fitting.model, ())]


def stretches_fitted(fitting: Fitting, evidence: Evidence) -> list[Changes]:
    """Each run of this security's days that the student made a fit to."""
    if not (evidence.run and fitting.ticker):
        return []
    return _stretches_of(evidence.run, fitting.but(rows=(None, None)).returns())


@remembered_for_the_submission
def _stretches_of(run: Run, whole: Column) -> list[Changes]:
    rows = set()
    for fitted in (made.returns for made in fits_made(run)[:20]):
        if not 2 < len(fitted) < len(whole):
            continue
        ratios = (whole.values[1:] / whole.values[:-1])[: len(whole) - len(fitted) + 1]
        starts = np.flatnonzero(np.isclose(ratios, fitted.values[1] / fitted.values[0], 1e-7))
        rows |= {(int(at), int(at) + len(fitted)) for at in starts if is_multiple(fitted, whole[at : at + len(fitted)])}
    return [{"rows": each} for each in sorted(rows)]


def _with_or_without_z(*ways: Changes) -> list[Changes]:
    return [*ways, *({**way, "residuals": FROM_OWN_SIGMA} for way in ways)]


OTHER_DISTRIBUTION = Mistake(
    "other-distribution",
    "method",
    'comes from a fit with dist="{dist}", not "{asked[dist]}"',
    "Check which distribution this fit was given, and which fit you read the answer from.",
    _other_distributions,
    traits=Trait.OTHER_WORK,
)
OTHER_MODEL = Mistake(
    "other-model",
    "method",
    "comes from another model: {model}",
    "Check `vol` and the orders. In arch, `o` is the asymmetric term, and it is 0 unless you set it.",
    _other_models,
    traits=Trait.OTHER_WORK | Trait.ALONE,
)
DEMEANED = Mistake(
    "demeaned",
    "method",
    "comes from returns with their mean subtracted",
    "The course takes the mean to be zero, and fits the returns as they are.",
    [{"demeaned": True}],
    credit=0.5,
)
SCALED_TWICE = Mistake(
    "scaled-twice",
    "units",
    "comes from returns that were multiplied by 100 twice",
    "The fitting function does the scaling, so it should be given decimals.",
    [{"unit": 100}],
    credit=0.25,
    traits=Trait.ALONE,
)
OTHER_MEAN = Mistake(
    "other-mean",
    "method",
    "comes from a fit with a model for the mean: {mean}",
    "The course's models have a mean of zero.",
    credit=0.5,
)
OTHER_SCALE = Mistake(
    "criteria-on-other-scale",
    "units",
    "is not on the percentage scale",
    "AIC and BIC shift with the scale of the returns. The course reports those of the fit to 100 times them.",
    [{"criteria": "decimal"}, {"scale": 1000}, {"scale": 10}],
    credit=0.5,
    traits=Trait.OTHER_WORK,
)
DECIMAL_FIT = FIT_ON_DECIMALS.also(Trait.OTHER_WORK)  # 6.ex7 asks for one.
OTHER_STRETCH = replace(OTHER_SAMPLE, fitted=stretches_fitted)
FITTING = (
    CONSTANT_MEAN,
    OTHER_DISTRIBUTION,
    DECIMAL_FIT,
    DEMEANED,
    OTHER_SECURITY,
    OTHER_STRETCH,
    SIMPLE_RETURNS,
    OTHER_MODEL,
    SCALED_TWICE,
    OTHER_MEAN,
    ALTERED_RETURNS,
)

SIGMA_IN_PERCENT = Mistake(
    "sigma-in-percent",
    "units",
    "has volatility in percent",
    "The fit saw 100 times the returns, so its volatility needs converting back.",
    _with_or_without_z({"sigma_unit": 100}),
    credit=0.5,
    traits=Trait.PRESENTATION | Trait.COMMON,
)
SIGMA_RESCALED = Mistake(
    "sigma-rescaled",
    "units",
    "has {sigma_unit:.4g} times the daily, decimal volatility",
    "Volatility scales with the returns, and only variance with their square. Nothing is annualised.",
    _with_or_without_z(*({"sigma_unit": unit} for unit in (0.01, 10, 1e4, 252**0.5, 250**0.5, 252))),
    credit=0.5,
)
VARIANCE = Mistake(
    "variance-for-sigma",
    "units",
    "has the variance where the volatility belongs",
    "Conditional volatility is a standard deviation.",
    _with_or_without_z(*({"sigma_power": 2, "sigma_unit": unit} for unit in (1, 100, 1e4))),
    credit=0.25,
)
ROOTED_TWICE = Mistake(
    "root-of-sigma",
    "units",
    "has the square root of the volatility",
    "arch's conditional volatility is a standard deviation already.",
    [{"sigma_power": 0.5, "sigma_unit": unit} for unit in (1, 10, 0.1, 100)],
    credit=0.25,
)
SIGMA_EARLY = Mistake(
    "sigma-uses-same-day",
    "look-ahead",
    "has each day's own return in that day's volatility",
    "The variance for day t is built from return t - 1.",
    [{"sigma_lag": -1}],
)
SIGMA_LATE = Mistake(
    "sigma-a-day-late",
    "window",
    "has each day's volatility on the following day",
    "arch's conditional volatility already belongs to the day on its own row.",
    [{"sigma_lag": 1}],
    credit=0.25,
)
MOVING_WINDOW = Mistake(
    "moving-window-volatility",
    "method",
    "is the standard deviation of the last {moving_window} returns, and not the model's volatility",
    "A fitted model has its own `conditional_volatility`.",
    [{"moving_window": days} for days in (5, 10, 20, 21, 22, 25, 30, 50, 60, 63, 90, 100, 250, 252)],
    traits=Trait.ALONE | Trait.MAY_BE_EXTRA,
    where=r"\.rolling\(",
)
VOLATILITY = (SIGMA_IN_PERCENT, SIGMA_RESCALED, VARIANCE, ROOTED_TWICE, SIGMA_EARLY, SIGMA_LATE)

RESIDUALS = (
    Mistake(
        "residuals-not-standardised",
        "method",
        "has residuals that are {residuals}",
        "Divide each day's return by that same day's conditional volatility.",
        [
            {"residuals": how}
            for how in ("raw", "raw, in percent", "over one standard deviation", "z-scores of the returns", "squared")
        ],
    ),
    Mistake(
        "residuals-in-mixed-units",
        "units",
        "has residuals that are {residuals}",
        "Divide a return by a volatility in the same units. The result should have a variance near one.",
        [
            {"residuals": how}
            for how in ("100 times too large", "100 times too small", "over the variance", "over the percent variance")
        ],
        credit=0.5,
    ),
    Mistake(
        "residuals-negated",
        "sign",
        "has the wrong sign",
        "A residual has the sign of its return.",
        [{"residuals": "negated"}],
        credit=0.5,
    ),
)
SWAPPED = Mistake(
    "labels-swapped",
    "method",
    "has {swapped} the wrong way round",
    "Read each figure by its name, not by its position.",
    [{"swapped": "alpha and beta"}, {"swapped": "AIC and BIC"}],
    credit=0.5,
    traits=Trait.WORKING,
)
WHOLE_FIT = (
    *VOLATILITY,
    OMEGA_OVER_100,
    OMEGA_IN_PERCENT,
    *RESIDUALS,
    WEIGHTS_RESCALED,
    SWAPPED,
    *FITTING,
)


def _after_a_right_fit(recipe: Recipe, evidence: Evidence) -> Changes | None:
    """Every fit by arch has been tried by now, so the slip is in what was done with the right one."""
    run = evidence.run
    return {} if run and not run.may_fit_unseen and isinstance(recipe, Fitting) and recipe.may_be_in(run) else None


PERSISTENCE = (
    Mistake(
        "persistence-not-the-sum",
        "method",
        "is not alpha + beta of any of your fits, although the fit that it needs is right",
        "Take alpha and beta from that one fit, by their names, and add only those two.",
        shows_in=_after_a_right_fit,
    ),
    Mistake(
        "persistence-formula",
        "method",
        "is {persistence}",
        "A shock carries over through both the squared return and the previous variance.",
        [
            {"persistence": formula}
            for formula in (
                *("beta alone", "alpha alone", "alpha times beta"),
                *("beta - alpha", "1 - alpha - beta", "omega + alpha + beta", "omega + beta", "omega + alpha"),
                *("decimal omega + beta", "alpha + beta + nu", "omega + alpha + beta + nu"),
            )
        ],
        traits=Trait.WORKING,
    ),
    Mistake(
        "two-fits-mixed",
        "data",
        "adds its own alpha to the beta of a fit to {beta_of[0]}",
        "Take both from the same fit. Check whether a variable still holds another security's results.",
        lambda fitting: [{"beta_of": (way["ticker"], dist)} for way in other_tickers(fitting) for dist in BOTH],
        traits=Trait.ALONE,
    ),
    *FITTING,
)
CRITERIA = (
    OTHER_SCALE,
    Mistake(
        "criteria-formula",
        "method",
        "has AIC and BIC computed with {criteria}",
        "Count every estimated parameter, the distribution's included, or read the criteria from the result.",
        [{"criteria": "one parameter more"}, {"criteria": "one parameter fewer"}],
        credit=0.5,
    ),
    SWAPPED,
    *FITTING,
)
HIGHER_PREFERRED = Mistake(
    "higher-criterion-preferred",
    "method",
    "is not the model that AIC or BIC favours",
    "Both criteria are a penalty minus twice the log-likelihood. Is a large or a small one better?",
)
