"""6.7: standardised residuals."""

from dataclasses import replace
from typing import Any

from riskgrader.checks.fits import COPIED_PARAMETERS
from riskgrader.checks.own_names import fits_made, is_multiple
from riskgrader.checks.week06.correlations import ANY_MEASURE, Autocorrelation
from riskgrader.checks.week06.fit_mistakes import FITTING, RESIDUALS, SIGMA_EARLY, SIGMA_LATE
from riskgrader.checks.week06.fitting import RESIDUAL, Fitting
from riskgrader.checks.week06.own_fits import first, from_fit
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field, series
from riskgrader.marking.leaves import Leaf, column
from riskgrader.marking.matches import Matches, Search
from riskgrader.marking.model import Check
from riskgrader.reference.diagnostics import ljung_box


def workings(context: Context) -> dict[str, Any]:
    statistic, p_value = ljung_box(Fitting(context.market, context.settings.security, dist="t").fit().z ** 2)
    return {"Ljung-Box on z squared, 10 lags": {"statistic": statistic, "p-value": p_value}}


def is_taken_up(leaf: Leaf, context: Context) -> bool:
    """The notes' function returns residuals with every fit, so they count only where the student picks them out."""
    fitting = {sighting.lines[:-1] for sighting, *_ in fits_made(context.run) if len(sighting.lines) > 1}
    is_with_its_fit = isinstance(held := leaf.sighting.value, dict) and any(isinstance(v, dict) for v in held.values())
    is_returns = is_multiple(column(leaf), context.market.returns(context.settings.security))
    return (
        leaf.how != "fitted"
        and not is_returns
        and (leaf.is_used or not (is_with_its_fit or leaf.sighting.lines[:-1] in fitting))
    )


def correlations(context: Context) -> list[Autocorrelation]:
    squared = Autocorrelation(context.market, context.settings.security, dist="t", of="residuals")
    return [replace(squared, transform=t, pairwise=p) for t in ("squares", "plain values") for p in (False, True)]


MISTAKES = [*RESIDUALS, SIGMA_EARLY, SIGMA_LATE, *FITTING]
Z = from_fit(
    "z",
    [Field("z", RESIDUAL, read=series)],
    first,
    ["t"],
    MISTAKES,
    copied=COPIED_PARAMETERS,
    is_reused=True,
    search=Search("standardised residuals", is_daily=True, where=is_taken_up),
)
DIAGNOSTICS = Matches(
    "",
    ANY_MEASURE,
    correlations,
    [replace(mistake, only_repeated=True) for mistake in FITTING],
    search=Search("diagnostic of the residuals", is_optional=True),
    proves=[Z],
    weight=0,
)
CHECK = Check("6.7", [Z], extras=[DIAGNOSTICS], workings=workings, signs=lambda _: "std_resid")
