"""The fits that a student's run made, and where a value has to stand to be meant as an answer."""

import numpy as np

from riskgrader.authoring import Column, Context, Matches, Run, remembered_with_first
from riskgrader.authoring.extending import Fitted, Leaf, Sighting, column


@remembered_with_first
def fits_made(run: Run) -> list[tuple[Sighting, frozenset[str], Column, Column]]:
    """Each fit by `arch`, with the names of its parameters, the returns that it was given and its volatility."""
    made = []
    for sighting in (sighting for sighting in run.sightings if sighting.site.how == "fitted"):
        fit = sighting.value if isinstance(sighting.value, Fitted) else {}
        parameters, returns, sigma = (fit.get(key) for key in ("params", "returns", "sigma"))
        if isinstance(parameters, Column) and isinstance(returns, Column) and isinstance(sigma, Column):
            made.append((sighting, frozenset(parameters.labels or ()), returns, sigma))
    return made


def is_multiple(series: Column, of: Column) -> bool:
    """Whether they have the same days and are equal but for their units and sign, judged by a sample of the days."""
    if len(series) != len(of):
        return False
    mine, theirs = np.abs(series.values[::37]), np.abs(of.values[::37])
    return bool(np.allclose(mine * theirs.sum() / mine.sum(), theirs, atol=2e-6))


def is_in_a_function(leaf: Leaf, context: Context) -> bool:
    program, lines = context.program, leaf.sighting.lines
    # A likelihood may be written by hand.
    is_fit = leaf.how == "fitted" or isinstance(leaf.value, float) or not fits_made(context.run)
    inside = (f for f in program.functions if f.name != "main") if program and lines and is_fit else ()
    return any(function.cell == lines[-1][0] and lines[-1][1] in function.lines for function in inside)


def is_taken_up(leaf: Leaf, context: Context) -> bool:
    """The notes' function returns residuals with every fit, so they count only where the student picks them out."""
    fitting = {sighting.lines[:-1] for sighting, *_ in fits_made(context.run) if len(sighting.lines) > 1}
    parts = held.values() if isinstance(held := leaf.sighting.value, dict) else ()
    is_with_its_fit = any(isinstance(part, dict | float) for part in parts)
    is_returns = is_multiple(column(leaf), context.market.returns(context.settings.security))
    return (
        leaf.how != "fitted"
        and not is_returns
        and (leaf.is_used or not (is_with_its_fit or leaf.sighting.lines[:-1] in fitting))
    )


def doubt_of_residuals(residuals: Matches, diagnostics: Matches, context: Context) -> str:
    is_contradicted = context.verdicts[residuals].is_other_work and context.verdicts[diagnostics].state == "right"
    return "the right residuals are tested elsewhere in the work" if is_contradicted else ""


def is_drawn(leaf: Leaf, context: Context) -> bool:
    return leaf.how == "drawn"


def is_reported(leaf: Leaf, context: Context) -> bool:
    return leaf.is_used
