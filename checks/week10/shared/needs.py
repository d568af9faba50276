"""The fits that a run must have made, to have computed a GARCH forecast."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from riskgrader.authoring.extending import Column, Run
from riskgrader.checks.judging.fits import fits_made
from riskgrader.reference import Floats


class GarchFit(NamedTuple):
    returns: Column | None  # The fit starts on one of these. None if any will do.
    has_mean: bool
    has_nu: bool
    is_by_hand: bool
    has_refits: bool

    def is_met_by(self, run: Run) -> bool:
        if not (run.may_fit_unseen or (run.may_have_garch and not self.is_by_hand)):
            return False
        if self.has_refits and not _may_refit(run):
            return False
        if self.returns is None or not (made := fits_made(run)):
            return True
        form = (self.has_mean, self.has_nu)
        alike = (fit for fit in made if ("mu" in fit.parameters, "nu" in fit.parameters) == form)
        starts, sizes = (np.abs(fit.returns.values[:3]) for fit in alike), np.abs(self.returns.values)
        return any(_is_among(start / unit, sizes) for start in starts for unit in (1, 100, 1000))


def _may_refit(run: Run) -> bool:
    """One line made several fits, or none did and the likelihood may be written by hand."""
    made = Counter(fit.sighting.lines for fit in fits_made(run))
    return max(made.values()) > 2 if made else run.may_fit_unseen or run.is_cut_short


def _is_among(stretch: Floats, values: Floats) -> bool:
    firsts = np.flatnonzero(np.abs(values[: 1 - len(stretch)] - stretch[0]) < 1e-6)
    return any((np.abs(values[at : at + len(stretch)] - stretch) < 1e-6).all() for at in firsts)
