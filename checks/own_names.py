"""What both weeks need to know of work under the student's own names: its fits and its units."""

import math
from functools import lru_cache

import numpy as np

from riskgrader.marking.context import Context
from riskgrader.runner.plain import Column, Fitted
from riskgrader.runner.record import Run, Sighting


@lru_cache(maxsize=16)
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


def portfolio_values(context: Context) -> list[float]:
    """The round numbers in the code that could be what the portfolio is worth."""
    program = context.scene.program if context.scene else None
    written = program.numbers if program else {10.0**power for power in range(3, 10)}
    return [value for value in written if 1000 <= value < math.inf and value % 500 == 0]
