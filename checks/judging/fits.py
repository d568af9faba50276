"""The fits that a student's run made, and where a value has to stand to be meant as an answer."""

import re
from dataclasses import dataclass, field

import numpy as np

from riskgrader.authoring.extending import (
    Column,
    Context,
    Fitted,
    Leaf,
    Run,
    Sighting,
    column,
    remembered_for_the_submission,
)

_MODELS = {
    "GARCH(p: 1, q: 1)": "GARCH",
    "ARCH(p: 1)": "ARCH",
    "GJR-GARCH(p: 1, o: 1, q: 1)": "GJR-GARCH",
    "APARCH(p: 1, o: 1, q: 1, Common Asym: False)": "APARCH",
    "Power ARCH(p: 1, q: 1)": "symmetric APARCH",
}
_DISTRIBUTIONS = {"Normal": "normal", "Standardized Student's t": "t", "Standardized Skew Student's t": "skewt"}
_MEANS = {"Zero Mean": "zero", "Constant Mean": "constant"}


@dataclass(frozen=True)
class MadeFit:
    """A fit by `arch`, in the units that it was made in. Two students' equal fits compare equal."""

    sighting: Sighting = field(compare=False)
    parameters: dict[str, float] = field(hash=False)
    returns: Column  # As they were handed to it.
    sigma: Column
    z: Column
    rescaled_by: float  # By arch itself.
    loglikelihood: float
    model: str
    dist: str
    mean: str

    @property
    def is_on_decimals(self) -> bool:
        return bool(np.nanmedian(self.sigma.values) < 0.1)


@remembered_for_the_submission
def fits_made(run: Run) -> list[MadeFit]:
    made = []
    for sighting in (sighting for sighting in run.sightings if sighting.site.how == "fitted"):
        match sighting.value if isinstance(sighting.value, Fitted) else None:
            case {
                "params": Column(labels=tuple(names)) as estimates,
                "returns": Column() as returns,
                "sigma": Column() as sigma,
                "z": Column() as z,
                "scale": float(scale),
                "loglikelihood": float(loglikelihood),
                "process": str(process),
                "errors": str(errors),
                "mean": str(mean),
            } if len(returns) == len(sigma) == len(z) > 2:
                parameters = dict(zip(names, estimates.values.tolist(), strict=True))
                model = _MODELS.get(process, re.sub(r"\w+: |, Common Asym: \w+", "", process))
                if model == "APARCH" and "delta" not in parameters:
                    model = "APARCH with a fixed power"
                choices = (model, _DISTRIBUTIONS.get(errors, errors), _MEANS.get(mean, mean))
                made.append(MadeFit(sighting, parameters, returns, sigma, z, scale, loglikelihood, *choices))
    return made


@remembered_for_the_submission
def is_multiple(series: Column, of: Column) -> bool:
    """Whether they have the same days and are equal but for their units and sign, judged by a sample of the days."""
    if len(series) != len(of):
        return False
    mine, theirs = np.abs(series.values[::37]), np.abs(of.values[::37])
    return bool((np.abs(mine * theirs.sum() / mine.sum() - theirs) <= 2e-6 + 1e-5 * theirs).all())


def is_in_a_function(leaf: Leaf, context: Context) -> bool:
    program, lines = context.program, leaf.sighting.lines
    # A likelihood may be written by hand.
    is_fit = leaf.how == "fitted" or isinstance(leaf.value, float) or not fits_made(context.run)
    inside = (f for f in program.functions if f.name != "main") if program and lines and is_fit else ()
    return any(function.cell == lines[-1][0] and lines[-1][1] in function.lines for function in inside)


def is_taken_up(leaf: Leaf, context: Context) -> bool:
    """The notes' function returns residuals with every fit, so they count only where the student picks them out."""
    fitting = {fit.sighting.lines[:-1] for fit in fits_made(context.run) if len(fit.sighting.lines) > 1}
    parts = held.values() if isinstance(held := leaf.sighting.value, dict) else ()
    is_with_its_fit = any(isinstance(part, dict | float) for part in parts)
    is_returns = is_multiple(column(leaf), context.market.returns(context.settings.security))
    return (
        leaf.how != "fitted"
        and not is_returns
        and (leaf.is_reported or not (is_with_its_fit or leaf.sighting.lines[:-1] in fitting))
    )


def is_picked_out(leaf: Leaf, context: Context) -> bool:
    """A column of the data file, as it was loaded, is not yet a choice of sample."""
    table, market = leaf.sighting.value, context.market
    is_the_file = isinstance(table, dict) and set(market.tickers) <= table.keys()
    return not (is_the_file and len(column(leaf)) == len(market.dates))


def is_drawn(leaf: Leaf, context: Context) -> bool:
    return leaf.how == "drawn"


def is_reported(leaf: Leaf, context: Context) -> bool:
    return leaf.is_reported
